/* Each signal is measured in overlapping blocks of a few periods, from its end backwards: over its silence
 * and its fade, and then along its last plateau to where that begins. */
#include "problem/hold.h"

#include "base/numbers.h"
#include "problem/parts.h"
#include "problem/survey.h"

#include <math.h>

#define LEAST_TOLERANCE 1e-3
#define MOST_WOBBLE 0.3
#define BLIND_HOPS 0.75 /* at each end of a block, where its weights hide a change */
enum {
    HOPS_A_BLOCK = 3,  /* weights of sin^4 then leave out every harmonic */
    STEPS_A_HOP = 8,   /* at the least, which keeps aliases out too */
    PLATEAU_BLOCKS = 6 /* a fade changes within so many */
};

typedef struct {
    double value, square, cosine, sine; /* weighted sums over a block */
} block_sums;

/* One column of a source's signals. Times are in its rows. */
typedef struct {
    float peak;
    block_sums sums;
    double phase;          /* of the block after this one */
    double strength, turn; /* the plateau's means: its amplitude, and its gain of phase in a hop */
    double rest;           /* and the share of that amplitude which is not the tone's */
    double blocks;         /* in the plateau so far */
    double begin, end;     /* of the plateau */
    double quiet;          /* from then on it is silent; 0 if it always is */
    bool found;
} track;

typedef struct {
    const ins_problem *problem;
    double period, hop; /* in steps; a hop is a whole number of periods */
    double settling;    /* about the fewest steps in which a run can be found steady */
    double tolerance;
    bool lenient;   /* it grows with what a block holds beside the tone: noise, or a second tone */
    track **tracks; /* for each source */
} scan;

/* Takes the block that ends at row `end`. */
static void follow(track *it, const scan *by, double end, double rows)
{
    const block_sums *sums = &it->sums;
    const double strength = sqrt(2 * fmax(0, sums->square - sums->value * sums->value));
    const double least = by->tolerance * it->peak;
    if (it->blocks == 0 && strength <= least)
        return;
    const double tone = 2 * hypot(sums->cosine, sums->sine);
    const double rest = strength > tone ? sqrt(1 - pow(tone / strength, 2)) : 0;
    const double tolerance =
        fmax(by->tolerance, by->lenient ? fmin(1.5 * fmin(rest, 2 * it->rest), MOST_WOBBLE) : 0);
    const bool has_phase = tone > strength / 2;
    const double phase = has_phase ? atan2(sums->sine, sums->cosine) : 0;
    const double turn = remainder(phase - it->phase - it->turn, 2 * INS_PI); /* beyond the mean */
    const bool holds = fabs(strength - it->strength) <= tolerance * it->strength &&
                       (it->blocks == 1 || fabs(turn) <= 2 * tolerance);
    it->found = !holds && (it->blocks >= PLATEAU_BLOCKS || strength < it->strength - least);
    if (it->found)
        return;
    it->quiet = fmax(it->quiet, end);
    it->phase = phase;
    it->begin = end - (HOPS_A_BLOCK - BLIND_HOPS) * by->hop;
    if (holds) {
        it->turn += turn / it->blocks++;
        it->strength += (strength - it->strength) / it->blocks;
        it->rest += (rest - it->rest) / it->blocks;
    } else {
        it->blocks = 1;
        it->strength = strength;
        it->rest = rest;
        it->end = end < rows ? end - BLIND_HOPS * by->hop : rows;
    }
}

static void sum_block(const scan *by, const ins_source *source, double end, track *tracks)
{
    const double length = HOPS_A_BLOCK * by->hop;
    for (int64_t c = 0; c < source->stride; c++)
        tracks[c].sums = (block_sums){0};
    for (int64_t n = (int64_t)fmax(0, ceil(end - length)); (double)n < end; n++) {
        const double sine = sin(INS_PI * (end - (double)n) / length),
                     angle = 2 * INS_PI * (double)n / by->period;
        const double weight = 8 / (3 * length) * (sine * sine) * (sine * sine), x = cos(angle),
                     y = sin(angle);
        const float *row = source->signal + n * source->stride;
        for (int64_t c = 0; c < source->stride; c++) {
            block_sums *sums = &tracks[c].sums;
            const double value = weight * row[c];
            sums->value += value;
            sums->square += value * row[c];
            sums->cosine += value * x;
            sums->sine += value * y;
        }
    }
}

/* Entries that share a signal read it from different rows on. */
static int64_t first_row(const ins_source *source, int64_t entry)
{
    return source->column ? source->column[entry] / source->stride : 0;
}

static ins_status track_source(const scan *by, const ins_source *source, track *tracks, ins_error *err)
{
    int64_t rows = 0, open = 0;
    for (int64_t e = 0; e < source->entries; e++)
        rows = ins_max(rows, first_row(source, e) + source->steps);
    for (int64_t c = 0; c < source->stride; c++)
        tracks[c] = (track){0};
    for (int64_t n = 0; n < rows; n++) {
        INS_TRY(ins_check_stop(by->problem->settings.stop, err));
        for (int64_t c = 0; c < source->stride; c++) {
            const float size = fabsf(source->signal[n * source->stride + c]);
            open += size > 0 && tracks[c].peak == 0;
            tracks[c].peak = size > tracks[c].peak ? size : tracks[c].peak;
        }
    }
    for (int64_t hops = 0; open > 0 && (double)hops * by->hop < (double)rows; hops++) {
        const double end = (double)rows - (double)hops * by->hop;
        INS_TRY(ins_check_stop(by->problem->settings.stop, err));
        sum_block(by, source, end, tracks);
        for (track *it = tracks; it < tracks + source->stride; it++)
            if (!it->found) {
                follow(it, by, end, (double)rows);
                open -= it->found;
            }
    }
    return INS_OK;
}

/* What is known of the entries of all ranks. Each member is the greatest of its kind. */
typedef struct {
    double last_end, last_length; /* of the plateau that ends last */
    double from, minus_until, to_end;
} summary;

/* Whether a signal has ended for good, so that the others go on without it. One that lasts as long as the
 * last is only ahead of that, and when it runs out, the tone does. */
static bool drops_out(const scan *by, const summary *all, double length, double quiet)
{
    const ins_model *model = &by->problem->model;
    if (model->recording.steady_tolerance == 0)
        return quiet <= (double)ins_last_periods(model);
    return quiet + by->settling < all->last_end && fabs(length - all->last_length) > HOPS_A_BLOCK * by->hop;
}

/* Each round builds on the one before. */
static void sum_up(const scan *by, int round, summary *all)
{
    const ins_model *model = &by->problem->model;
    for (int i = 0; i < model->source_count; i++) {
        const ins_source *source = &model->sources[i];
        for (int64_t e = 0; e < source->entries; e++) {
            const track *it = &by->tracks[i][source->column ? source->column[e] % source->stride : 0];
            const double first = (double)first_row(source, e), quiet = it->quiet - first;
            const double end = fmin(it->end - first, (double)source->steps), length = it->end - it->begin;
            if (quiet <= 0 || (source->weight && source->weight[e] == 0))
                continue;
            all->last_end = fmax(all->last_end, end);
            all->to_end = fmax(all->to_end, end == (double)model->steps && it->blocks >= PLATEAU_BLOCKS);
            if (round == 1 && end == all->last_end)
                all->last_length = fmax(all->last_length, length);
            if (round < 2)
                continue;
            const bool gone = drops_out(by, all, length, quiet);
            all->from = fmax(all->from, gone ? quiet : it->begin - first);
            all->minus_until = gone ? all->minus_until : fmax(all->minus_until, -end);
        }
    }
    ins_combine(model->ranks, INS_MAX_DOUBLES, all, sizeof *all / sizeof(double), NULL);
}

static ins_status scan_sources(const scan *by, ins_hold *hold, ins_error *err)
{
    const ins_model *model = &by->problem->model;
    for (int i = 0; i < model->source_count; i++)
        INS_TRY(track_source(by, &model->sources[i], by->tracks[i], err));
    summary all = {.minus_until = -(double)model->steps};
    for (int round = 0; round < 3; round++)
        sum_up(by, round, &all);
    *hold = (ins_hold){all.from, -all.minus_until, all.to_end > 0};
    return INS_OK;
}

/* Of the sources, in steps. The amplitudes may be those of a harmonic. */
static double period_of(const ins_model *model)
{
    const double frequency = model->recording.frequency;
    const ins_spectrum spectrum = ins_spectrum_of_sources(model, INFINITY);
    const double own = ins_spectrum_frequency(&spectrum, 1 / model->dt);
    return (own > 0 ? fmax(1, round(frequency / own)) : 1) / (frequency * model->dt);
}

/* Noisy signals never hold within the tolerance of a run until steady, and are then judged as in any other.
 */
static ins_status find_hold(const ins_problem *problem, ins_pool *scratch, ins_hold *hold, ins_error *err)
{
    const ins_model *model = &problem->model;
    const double tolerance = model->recording.steady_tolerance, period = period_of(model);
    const double speed = problem->request.slowest > 0 ? problem->request.slowest : model->c_ref;
    scan by = {problem, period, .hop = period * ceil(STEPS_A_HOP / period),
               .settling = (double)ins_passage_steps(model, speed) + 2 * INS_STEADY_PERIODS * period,
               .tolerance = fmax(tolerance, LEAST_TOLERANCE)};
    INS_TAKE(scratch, by.tracks, model->source_count, err);
    for (int i = 0; i < model->source_count; i++)
        INS_TAKE(scratch, by.tracks[i], model->sources[i].stride, err);
    if (tolerance > 0) {
        INS_TRY(scan_sources(&by, hold, err));
        if (hold->until - hold->from > by.settling)
            return INS_OK;
    }
    by.tolerance = fmax(tolerance, 1 - INS_RISEN);
    by.lenient = true;
    return scan_sources(&by, hold, err);
}

ins_status ins_find_hold(const ins_problem *problem, ins_hold *hold, ins_error *err)
{
    ins_pool scratch = {0};
    const ins_status status = find_hold(problem, &scratch, hold, err);
    ins_pool_clear(&scratch);
    return status;
}
