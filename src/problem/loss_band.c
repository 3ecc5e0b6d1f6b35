/* The band is where the drive's spectrum exceeds 3 % of its peak. An initial pressure may hold any wave that
 * fits the grid, and harmonics reach up to the grid's limit. */
#include "problem/loss_band.h"

#include "base/numbers.h"
#include "problem/medium/metal.h"
#include "problem/parts.h"
#include "problem/survey.h"

#include <complex.h>

#define WIDEST_BAND 256.0
#define FAINT 1e-3 /* of the peak's power */
#define UNIT_FREQUENCY 1e6
enum { BINS_AN_OCTAVE = 4, BINS = 12 * BINS_AN_OCTAVE, PERIODS_A_WINDOW = 8 };

/* The power density at `cycles` a sample, through overlapping Hann windows of a few periods. */
static double power_density(const ins_series *series, double cycles)
{
    const int64_t half = (int64_t)ceil(PERIODS_A_WINDOW / (2 * cycles));
    const double complex turn = cexp(2 * INS_PI * I * cycles), window_turn = cexp(INS_PI * I / (double)half);
    double power = 0;
    for (int64_t start = -half; start < series->count; start += half) {
        const int64_t first = ins_max(start, 0);
        double complex sum = 0, carrier = 1,
                       window = cexp(INS_PI * I * (double)(first - start) / (double)half);
        for (int64_t n = first; n < ins_min(start + 2 * half, series->count); n++) {
            sum += (1 - creal(window)) * series->values[n * series->stride] * carrier;
            carrier *= turn;
            window *= window_turn;
        }
        power += creal(sum * conj(sum));
    }
    return power;
}

/* Leaves `band` as it is if the signals tried are silent below `top`, or after a request to stop. */
static void band_of_samples(const ins_wave *wave, double rate, double top, const atomic_bool *stop,
                            double band[2])
{
    enum { MOST_SAMPLES_TRIED = 1 << 16 };
    const int64_t tried = ins_min(ins_min(INS_SIGNALS_TRIED, wave->columns),
                                  1 + MOST_SAMPLES_TRIED / ins_max(1, wave->sample_count));
    double frequency[BINS], power[BINS] = {0}, peak = 0;
    for (int bin = 0; bin < BINS; bin++) {
        if (ins_stop_requested(stop))
            return;
        frequency[bin] = fmin(top, rate / 2) * exp2(-(double)bin / BINS_AN_OCTAVE);
        for (int64_t k = 0; k < tried; k++) {
            const ins_series series = {wave->samples + (2 * k + 1) * wave->columns / (2 * tried),
                                       wave->sample_count, wave->columns};
            power[bin] += power_density(&series, frequency[bin] / rate);
        }
        peak = fmax(peak, power[bin]);
    }
    for (int bin = 0, met = 0; bin < BINS; bin++)
        if (power[bin] > FAINT * peak) {
            band[0] = frequency[bin];
            band[1] = met++ ? band[1] : frequency[bin];
        }
}

static void band_of_wave(const ins_wave *wave, double dt, double top, const atomic_bool *stop, double band[2])
{
    if (wave->kind == INS_SAMPLED_WAVE) {
        band_of_samples(wave, ins_sample_rate(wave, dt), top, stop, band);
        return;
    }
    const double spread =
        wave->kind == INS_TONE_WAVE ? 0 : (wave->envelope == INS_RECTANGULAR ? 5 : 2.5) / wave->cycles;
    band[0] = wave->frequency * fmax(1 - spread, fmin(0.25, wave->cycles / 12));
    band[1] = fmax(wave->frequency, fmin(wave->frequency * (1 + spread), top));
}

double ins_points_for_drive(const ins_problem *problem)
{
    const ins_request *request = &problem->request;
    const ins_drive *drive = ins_first_drive(request);
    if (!drive || ins_design_frequency(request) > 0)
        return ins_design_points(problem);
    const double edge = ins_highest_frequency(&problem->model, request->slowest);
    double band[2] = {INFINITY, 0};
    band_of_wave(&drive->wave, request->dt, edge, problem->settings.stop, band);
    return 4 * edge / (band[0] + band[1]);
}

ins_relaxation ins_loss_band(const ins_problem *problem)
{
    const ins_request *request = &problem->request;
    const ins_model *model = &problem->model;
    const double speed = request->slowest > 0 ? request->slowest
                         : request->c_ref > 0 ? request->c_ref
                                              : model->c_ref;
    const double top = ins_highest_frequency(model, speed) * 2 / 3; /* three points a wavelength */
    double diagonal = 0;
    for (int a = 0; a < ins_dimensions(model); a++)
        diagonal = hypot(diagonal, model->axis[a].points * model->axis[a].spacing);
    const double bottom = fmin(speed / diagonal, top); /* longer waves leave before they lose anything */

    double band[2] = {INFINITY, 0};
    for (int target = 0; target < INS_DRIVEN; target++) {
        double its[2] = {INFINITY, 0};
        if (request->drives[target] && request->loss_band[1] == 0)
            band_of_wave(&request->drives[target]->wave, request->dt, top, problem->settings.stop, its);
        band[0] = fmin(band[0], its[0]);
        band[1] = fmax(band[1], its[1]);
    }
    if (request->has_p0 || band[1] == 0)
        band[0] = fmin(band[0], bottom);
    if (request->has_p0 || band[1] == 0 || request->nonlinear)
        band[1] = fmax(band[1], top);
    band[0] = fmax(band[0], fmax(band[1] / WIDEST_BAND, fmin(bottom, band[1] / 10)));

    for (int end = 0; request->loss_band[1] > 0 && end < 2; end++)
        band[end] = request->loss_band[end];

    const double stated =
        request->speed_frequency > 0 ? request->speed_frequency : ins_design_frequency(request);
    const ins_drive *drive = ins_first_drive(request);
    const double carrier = drive ? drive->wave.frequency : 0;
    return (ins_relaxation){.frequency = stated > 0 ? stated : UNIT_FREQUENCY,
                            .band = {band[0], band[1]},
                            .centre =
                                carrier >= band[0] && carrier <= band[1] ? carrier : sqrt(band[0] * band[1])};
}
