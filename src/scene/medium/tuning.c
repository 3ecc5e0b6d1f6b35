/* A wave exp(i (k x - omega t)) with k = omega / speed + i loss is put into the solver's equations, and the
 * real and imaginary parts are solved for c0 and tau = 2 alpha c0^(y - 1). */
#include "scene/medium/tuning.h"

#include "base/numbers.h"

#include <complex.h>
#include <math.h>

/* By its series, good to 1e-9 for |x| < 1. */
static double complex sinc(double complex x)
{
    const double complex square = x * x;
    double complex sum = 1;
    for (int n = 10; n > 0; n -= 2)
        sum = 1 - square * sum * (1.0 / (n * (n + 1)));
    return sum;
}

ins_tuned ins_tune(const ins_tuning *tuning, double speed, double loss)
{
    const double omega = 2 * INS_PI * tuning->frequency, y = tuning->exponent, wavenumber = omega / speed;
    /* With more loss than this nothing travels, and no positive stiffness fits. */
    const double complex k = wavenumber + I * fmin(loss, wavenumber / 3);
    /* Too slow a wave for the step, as in a gas, is left as it is. */
    const double dt = fmax(omega, tuning->c_ref * wavenumber) * tuning->dt < 1 ? tuning->dt : 0;
    const double half = omega * dt / 2, time_factor = creal(sinc(half));
    const double complex phase_speed = omega * time_factor / (k * sinc(tuning->c_ref * k * dt / 2));
    const double stiffness = creal(phase_speed * phase_speed), damping = -cimag(phase_speed * phase_speed);

    /* phase_speed^2 = c0^2 + viscosity ((1 - exp(i omega dt)) / dt - c0 k tan(pi y / 2)), where the viscosity
     * is c0^2 tau k^(y - 2). This is solved exactly for y = 2, and otherwise to first order in loss / k. */
    const double tangent = y == 2 ? 0 : tan(INS_PI * y / 2), slope = cimag(k) / wavenumber;
    const double viscosity = damping / (omega * (creal(sinc(2 * half)) + tangent * (y - 1) * slope));
    const double rest = stiffness - viscosity * omega * (half * time_factor * time_factor + (y - 2) * slope);
    const double dispersion = viscosity * wavenumber * tangent / 2;
    const double c0 = dispersion + sqrt(dispersion * dispersion + rest);
    if (!(loss > 0))
        return (ins_tuned){c0, 0};
    const double tau = viscosity / (c0 * c0 * pow(wavenumber, y - 2));
    const double nepers_per_decibel = log(10) / 20, per_megahertz = c0 * 1e-6 / (2 * INS_PI);
    return (ins_tuned){c0, tau * c0 / (2 * 100 * nepers_per_decibel * pow(per_megahertz, y))};
}
