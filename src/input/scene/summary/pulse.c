#include "input/scene/summary/pulse.h"

#include "base/numbers.h"
#include "solver/physics/acoustic/pulse_window.h"

#include <math.h>

/* In samples. */
static double time_to_reach(const float *signal, int64_t count, double integral)
{
    for (int64_t n = 0; n < count; n++) {
        const double square = (double)signal[n] * signal[n];
        if (square > integral)
            return (double)n + integral / square;
        integral -= square;
    }
    return (double)count;
}

/* As a share of the integral, for each sample. */
static float pulse_average(const float *signal, int64_t count, double integral)
{
    float mean = 0;
    for (int round = 0; round < INS_WINDOW_PASSES; round++) {
        ins_window_pass pass = ins_begin_window_pass(mean);
        double level = 1;
        for (int64_t n = count; n > 0; n--) {
            const ins_window_edge later = {(float)n, (float)level};
            level -= (double)signal[n - 1] * signal[n - 1] / integral;
            ins_try_window_stretch(&pass, (ins_window_edge){(float)(n - 1), (float)level}, later);
        }
        mean = ins_window_mean(&pass);
    }
    return mean;
}

ins_pulse_figures ins_measure_pulse(const float *signal, int64_t count, double sample_rate)
{
    double high = 0, low = 0;
    for (int64_t n = 0; n < count; n++) {
        high = fmax(high, signal[n]);
        low = fmax(low, -signal[n]);
    }
    const double integral = ins_sum_of_squares(signal, count);
    const double end = time_to_reach(signal, count, 0.9 * integral);
    const double samples = integral > 0 ? 1.0 / pulse_average(signal, count, integral) : 0;
    return (ins_pulse_figures){fmax(high, low), low, samples / sample_rate,
                               samples > 0 ? integral / samples : 0, end / sample_rate};
}
