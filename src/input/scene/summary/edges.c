#include "input/scene/summary/edges.h"

#define MOST_LOST 1.05 /* the steepest slope over the one that is held */
#define WELL_HELD 0.93 /* the allowance for noise brings a smooth wave below this */

typedef struct {
    ins_series series;
    double peak, noise;
    int64_t end;
    ins_sinc_kernel kernel;
} waveform;

static double sample(const waveform *wave, int64_t n)
{
    return n >= 0 && n < wave->series.count ? wave->series.values[n * wave->series.stride] : 0;
}

/* The most by which noise or rounding parts two samples. A third of the third differences are below two
 * standard deviations, also if the wave has many jumps. Padding does not count. */
static double noise_range(const waveform *wave)
{
    const double least = 0.03 * wave->peak, most = 0.7 * wave->peak;
    const double deviations = 1 + 2 * sqrt(log((double)wave->series.count));
    double range = least;
    while (range < most) {
        int64_t lead = 0; /* of the larger differences, over two thirds */
        for (int64_t n = 0; n < wave->series.count; n++) {
            const double third =
                sample(wave, n + 2) - sample(wave, n - 1) - 3 * (sample(wave, n + 1) - sample(wave, n));
            lead += (sample(wave, n) != 0) * (3 * (fabs(third) * deviations > 2 * range) - 2);
        }
        if (lead <= 0)
            return range;
        range *= 1.3;
    }
    return most;
}

static void examine(const ins_wave *samples, double sent, waveform *wave)
{
    wave->series = ins_loudest_series(samples);
    wave->peak = ins_wave_peak(samples);
    wave->noise = noise_range(wave);
    wave->end = (int64_t)fmin(sent, (double)wave->series.count + 1);
    ins_kernel_fill(&wave->kernel);
}

/* The largest change over `lag` samples within `reach` of a place, after a filter of that `width`. */
static double change_near(const waveform *wave, double place, double reach, double lag, double width)
{
    enum { PLACES = 16 };
    double most = 0;
    for (int i = -PLACES; i <= PLACES; i++) {
        const double at = place + reach * i / PLACES;
        most = fmax(most, fabs(ins_series_at(&wave->series, &wave->kernel, at + lag / 2, width) -
                               ins_series_at(&wave->series, &wave->kernel, at - lag / 2, width)));
    }
    return most;
}

/* The steepest slope over what the grid leaves of it. Slopes are taken over a third and two thirds of a cell,
 * so a small step, as from an offset, is no edge. The run starts at the first sample, which is thus a jump.
 */
static double lost_slope(const waveform *wave, double width)
{
    const double third = width / 3;
    double steepest = 0, place = 0;
    if (!(width < INT32_MAX))
        return 0;
    for (int thirds = 1; thirds <= 2; thirds++) {
        const int64_t lag = (int64_t)ceil(thirds * third);
        for (int64_t n = 0; n < wave->end; n++) {
            const double slope = (fabs(sample(wave, n) - sample(wave, n - lag)) - wave->noise) / (double)lag;
            place = slope > steepest ? (double)n - (double)lag / 2 : place;
            steepest = slope > steepest ? slope : steepest;
        }
    }
    if (steepest == 0)
        return 0;
    const double first = fabs(sample(wave, 0));
    const double held = fmax(change_near(wave, place, 2 * width, width / 4, width) * 4, first) / width;
    steepest = fmax(steepest, (change_near(wave, place, 1, third, 1) - wave->noise) / third);
    return fmax(steepest, (first - fmin(wave->noise, wave->peak / 3)) / third) / held;
}

bool ins_loses_edges(const ins_wave *samples, double width, double sent)
{
    waveform wave;
    examine(samples, sent, &wave);
    return lost_slope(&wave, width) > MOST_LOST;
}

double ins_points_for_edges(const ins_wave *samples, double least, const atomic_bool *stop)
{
    enum { MOST_POINTS = 20 };
    const double period = samples->sample_rate / samples->frequency;
    waveform wave;
    examine(samples, INFINITY, &wave);
    double lost = lost_slope(&wave, period / least), chosen = least;
    if (lost > MOST_LOST)
        for (int points = (int)fmin(least, MOST_POINTS) + 2;
             points <= MOST_POINTS && lost > WELL_HELD && !ins_stop_requested(stop); points += 2) {
            lost = lost_slope(&wave, period / points);
            chosen = lost <= MOST_LOST ? points : chosen;
        }
    return chosen;
}
