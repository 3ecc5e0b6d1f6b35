#include "input/scene/summary/edges.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Each for a period. */
enum {
    MOST_POINTS = 20,    /* of a default grid */
    FEW_SAMPLES = 16,    /* a default grid can carry the whole band of no more */
    SHORTEST_LAGS = 32,  /* a step that the wave itself makes in such a lag, as from an offset, is no jump */
    WORKING_SAMPLES = 64 /* more are averaged */
};

/* Shares of a peak. */
#define DEFAULT_ERROR 0.015 /* that the default grid aims at */
#define MOST_ERROR 0.05
#define MOST_NOISE 0.05
#define QUIET 0.2

/* One column at a time, at a rate that suits the comparison. */
typedef struct {
    const ins_wave *wave;
    const atomic_bool *stop;
    int64_t finer, coarser; /* the rate is the wave's times the first, over the second */
    double period;          /* in these samples */
    int64_t shortest_lag, margin, count, end;
    float *sent, *held, *taps; /* a margin of zeros lies at each end of the first two */
    ins_sinc_kernel kernel;
} bench;

static void take_column(bench *at, int64_t column)
{
    const ins_series series = {at->wave->samples + column, at->wave->sample_count, at->wave->columns};
    memset(at->sent, 0, (size_t)at->count * sizeof *at->sent);
    for (int64_t n = 0; at->finer > 1 && n < at->count; n++)
        at->sent[n] =
            (float)ins_series_at(&series, &at->kernel, (double)(n - at->margin) / (double)at->finer, 1);
    for (int64_t n = 0; at->finer == 1 && n < series.count; n++)
        at->sent[at->margin + n / at->coarser] += series.values[n * series.stride] / (float)at->coarser;
}

/* The standard deviation of white noise or rounding. Sixth differences take out a smooth wave and multiply
 * the variance by 924. A quarter of them are below 0.32 deviations, also if the rest lie at edges. With
 * few samples all may lie at edges, so only quiet stretches count. */
static double noise_of(const bench *at, double peak)
{
    static const float weights[] = {1, -6, 15, -20, 15, -6, 1};
    enum { OCTAVES = 24, BINS_AN_OCTAVE = 8 };
    int64_t bins[OCTAVES * BINS_AN_OCTAVE] = {0}, all = 0;
    const int64_t step = ins_max(at->finer, at->shortest_lag);
    for (int64_t n = at->margin; n < at->count - at->margin; n += step) {
        float difference = 0;
        bool counts = at->sent[n] != 0; /* padding has no noise */
        for (int i = 0; i < INS_COUNT(weights); i++) {
            const float value = at->sent[n + (i - 3) * step];
            difference += weights[i] * value;
            counts &= at->finer == 1 || fabsf(value) < QUIET * peak;
        }
        if (!counts)
            continue;
        const double octaves = log2(MOST_NOISE * peak * 0.32 * sqrt(924) / fabsf(difference));
        bins[(int)fmin(fmax(octaves * BINS_AN_OCTAVE, 0), INS_COUNT(bins) - 1)]++;
        all++;
    }
    int bin = INS_COUNT(bins) - 1;
    for (int64_t below = bins[bin]; bin > 0 && 4 * below < all;)
        below += bins[--bin];
    return MOST_NOISE * peak * exp2(-(double)bin / BINS_AN_OCTAVE);
}

static void add_scaled(float *restrict sum, const float *restrict values, float factor, int64_t count)
{
    for (int64_t n = 0; n < count; n++)
        sum[n] += factor * values[n];
}

/* Leaves in `held` what the taps pass. */
static void filter(bench *at, int64_t reach)
{
    enum { BLOCK = 2048 };
    memset(at->held, 0, (size_t)at->count * sizeof *at->held);
    for (int64_t n = reach; n < at->count - reach && !ins_stop_requested(at->stop); n += BLOCK)
        for (int64_t i = -reach; i <= reach; i++)
            add_scaled(at->held + n, at->sent + n + i, at->taps[llabs(i)],
                       ins_min(BLOCK, at->count - reach - n));
}

/* The greatest rise and the greatest fall over a lag. */
static void find_changes(const float *signal, int64_t count, int64_t lag, float most[2])
{
    most[0] = most[1] = 0;
    for (int64_t n = lag; n < count; n++) {
        const float change = signal[n] - signal[n - lag];
        most[0] = change > most[0] ? change : most[0];
        most[1] = -change > most[1] ? -change : most[1];
    }
}

/* Shares by which a grid's peaks are too low, and too low or too high. */
typedef struct {
    double low, off;
} peak_error;

/* `noise` is the most by which noise parts two samples. */
static peak_error compare(const bench *at, double peak, double noise)
{
    peak_error error = {0};
    for (int64_t lag = at->shortest_lag; lag == 1 || (double)lag <= at->period / 2; lag *= 2) {
        float sent[2], held[2];
        find_changes(at->sent, at->end, lag, sent);
        find_changes(at->held, at->end, lag, held);
        const double allowed = noise * fmin(1, (double)lag / (double)at->finer);
        for (int way = 0; way < 2; way++) {
            const double scale = fmax(sent[way], peak * sin(INS_PI * fmin((double)lag / at->period, 0.5)));
            error.low = fmax(error.low, (sent[way] - held[way] - allowed) / scale);
            error.off = fmax(error.off, (fabsf(sent[way] - held[way]) - allowed) / scale);
        }
    }
    return error;
}

/* A focus adds the columns, so each counts by its peak. */
static peak_error compare_columns(bench *at, double points)
{
    const double width = at->period / points;
    const int64_t reach = (int64_t)(INS_REACH * width);
    peak_error sum = {0};
    double weights = 0;
    if (width <= 1)
        return sum;
    for (int64_t i = 0; i <= reach; i++)
        at->taps[i] = (float)(ins_standard_sinc((double)i / width) / width);
    for (int64_t column = 0; column < at->wave->columns && !ins_stop_requested(at->stop); column++) {
        take_column(at, column);
        double peak = 0;
        for (int64_t n = 0; n < at->count; n++)
            peak = fmax(peak, fabsf(at->sent[n]));
        if (peak == 0)
            continue;
        filter(at, reach);
        const double deviations = 2 * sqrt(log((double)(at->count - 2 * at->margin)));
        const peak_error error = compare(at, peak, deviations * noise_of(at, peak));
        sum = (peak_error){sum.low + peak * error.low, sum.off + peak * error.off};
        weights += peak;
    }
    return weights > 0 ? (peak_error){sum.low / weights, sum.off / weights} : sum;
}

/* `as_interpolated` takes few samples as the smooth curve that is sent. Otherwise only their own differences
 * count. Those are the least that any curve through them has, and do not overshoot at a kink. */
static ins_status find_error(const ins_wave *wave, double points, double duration, bool as_interpolated,
                             const atomic_bool *stop, peak_error *error, ins_error *err)
{
    const double period = fmin(wave->sample_rate / wave->frequency, INT32_MAX);
    bench at = {wave, stop, .finer = 1, .coarser = (int64_t)fmax(1, period / WORKING_SAMPLES)};
    if (as_interpolated && period <= FEW_SAMPLES)
        at.finer = (int64_t)ceil(SHORTEST_LAGS / fmax(period, 2));
    const double rate = (double)at.finer / (double)at.coarser;
    points = fmax(points, 2);
    at.period = period * rate;
    at.shortest_lag = (int64_t)fmax(1, at.period / SHORTEST_LAGS);
    at.margin = INS_REACH * (2 * (int64_t)ceil(at.period / points) + at.finer + at.shortest_lag);
    at.count = (int64_t)ceil((double)wave->sample_count * rate) + 2 * at.margin;
    at.end = (int64_t)fmin((double)at.count, (double)at.margin + duration * wave->sample_rate * rate);
    INS_TRY(ins_renew((void *)&at.sent, (double)(2 * at.count + at.margin), sizeof *at.sent, "the waveform",
                      err));
    at.held = at.sent + at.count;
    at.taps = at.held + at.count;
    ins_kernel_fill(&at.kernel);
    *error = compare_columns(&at, points);
    free(at.sent);
    return ins_check_stop(stop, err);
}

/* The run starts at the first sample, which is thus a jump however few the samples are. */
static bool starts_with_jump(const ins_wave *wave)
{
    double first = 0;
    for (int64_t column = 0; column < wave->columns; column++)
        first += fabsf(wave->samples[column]) / (double)wave->columns;
    return first > QUIET * ins_wave_peak(wave);
}

ins_status ins_loses_edges(const ins_wave *wave, double points, double duration, const atomic_bool *stop,
                           bool *loses, ins_error *err)
{
    peak_error error;
    INS_TRY(find_error(wave, points, duration, false, stop, &error, err));
    *loses = starts_with_jump(wave) || error.low > MOST_ERROR;
    return INS_OK;
}

ins_status ins_points_for_edges(const ins_wave *wave, const atomic_bool *stop, double *points, ins_error *err)
{
    if (starts_with_jump(wave))
        return INS_OK;
    peak_error error;
    double fine = *points;
    INS_TRY(find_error(wave, fine, INFINITY, true, stop, &error, err));
    while (error.off > DEFAULT_ERROR && fine < MOST_POINTS) {
        fine = fmin(fine + (fine < 10 ? 1 : 2), MOST_POINTS);
        INS_TRY(find_error(wave, fine, INFINITY, true, stop, &error, err));
    }
    bool in_vain = false; /* neither grid would give peaks */
    if (error.low > MOST_ERROR)
        INS_TRY(ins_loses_edges(wave, *points, INFINITY, stop, &in_vain, err));
    *points = in_vain ? *points : fine;
    return INS_OK;
}
