/* From a drive in Pa or m/s to the source that a solver injects. */
#include "problem/parts.h"

#include "base/numbers.h"
#include "base/stop.h"
#include "problem/force.h"
#include "problem/wave.h"

#include <math.h>

enum {
    MOST_OWN_SAMPLES = 1 << 22, /* beyond this, elements that differ in their delays share one signal */
    SAMPLES_A_STEP = 16         /* of a shared signal that has no carrier to take up the rest of a delay */
};

typedef struct {
    const ins_problem *problem;
    const ins_model *model;
    const ins_drive *drive;
    ins_pool *pool;
    ins_source *source;
    ins_sinc_kernel kernel;
    int64_t *column;
    float *weight;
} maker;

/* What an element of amplitude 1 injects. A sheet that radiates p each way gains volume at 2 p / (rho c) for
 * each unit of area. Time stepping adds that as mass, which the split densities share. */
static double scale_of(const maker *make, double speed, double density)
{
    if (ins_is_steady(make->problem))
        return 2 / (density * speed);
    const double unit = make->source->target == INS_P ? 1 / (ins_dimensions(make->model) * speed * speed) : 1;
    return make->drive->imposed ? unit : unit * 2 * speed * make->model->dt;
}

static ins_status weigh_entries(maker *make, ins_error *err)
{
    const ins_drive *drive = make->drive;
    float(*fluids)[2] = NULL;
    INS_TAKE(make->pool, make->column, drive->entries, err);
    INS_TAKE(make->pool, make->weight, drive->entries, err);
    if (drive->elements[0].speed == 0) {
        INS_TAKE(make->pool, fluids, drive->entries, err);
        INS_TRY(ins_sample_medium(make->problem, drive->point, drive->entries, make->pool, fluids, err));
    }
    for (int64_t i = 0; i < drive->entries; i++) {
        make->column[i] = drive->element && drive->element_count > 1 ? drive->element[i] : 0;
        const ins_excitation *element = &drive->elements[make->column[i]];
        const double scale = fluids ? scale_of(make, fluids[i][0], fluids[i][1])
                                    : scale_of(make, element->speed, element->density);
        make->weight[i] = (float)(element->amplitude * scale * drive->weight[i]);
    }
    make->source->column = make->column;
    make->source->weight = make->weight;
    return INS_OK;
}

static double omega_of(const maker *make)
{
    return 2 * INS_PI * make->drive->wave.frequency;
}

/* Of the element's carrier, as cos(omega t + phase). */
static double phase_of(const maker *make, const ins_excitation *element)
{
    return make->problem->defaults->carrier_phase + element->phase - omega_of(make) * element->delay;
}

/* When the element's envelope or its samples begin. */
static double start_of(const maker *make, const ins_excitation *element)
{
    const bool at_once =
        make->drive->wave.kind == INS_TONE_WAVE && !make->problem->defaults->delays_hold_back;
    return at_once ? 0 : element->delay;
}

/* The value in a step, which need not be whole, of a signal that begins at `start`. */
static float plain_signal_at(const maker *make, int64_t column, double step, double start, double phase)
{
    const ins_wave *wave = &make->drive->wave;
    const double dt = make->model->dt;
    const double time = (step - ins_drive_lag(make->drive, make->source->target)) * dt;
    if (wave->kind != INS_SAMPLED_WAVE)
        return (float)ins_wave_at(wave, make->problem->defaults, time - start,
                                  phase + omega_of(make) * start);
    const ins_series series = {wave->samples + column % wave->columns, wave->sample_count, wave->columns};
    const double rate = wave->sample_rate;
    return (float)ins_series_at(&series, &make->kernel, rate > 0 ? (time - start) * rate : step - start / dt,
                                rate * dt);
}

/* An added source radiates 1 / cos(omega dt / 2) times too much, unless the solver corrects it in space. The
 * mean of the values half a step before and after is the same correction in time. */
static float signal_at(const maker *make, int64_t column, double step, double start, double phase)
{
    if (make->source->mode != INS_ADD)
        return plain_signal_at(make, column, step, start, phase);
    return (plain_signal_at(make, column, step - 0.5, start, phase) +
            plain_signal_at(make, column, step + 0.5, start, phase)) /
           2;
}

static ins_status give_steady_signals(maker *make, ins_error *err)
{
    const int64_t count = make->drive->element_count;
    float *signal;
    INS_TAKE(make->pool, signal, 2 * count, err);
    for (int64_t e = 0; e < count; e++) {
        signal[e] = (float)cos(phase_of(make, &make->drive->elements[e]));
        signal[count + e] = (float)-sin(phase_of(make, &make->drive->elements[e]));
    }
    make->source->steps = 2;
    make->source->signal = signal;
    make->source->stride = count;
    return INS_OK;
}

static ins_status give_own_signals(maker *make, ins_error *err)
{
    const ins_drive *drive = make->drive;
    float *signal;
    INS_TAKE(make->pool, signal, make->source->steps * drive->element_count, err);
    make->source->signal = signal;
    make->source->stride = drive->element_count;
    for (int64_t n = 0; n < make->source->steps; n++) {
        INS_TRY(ins_check_stop(make->problem->settings.stop, err));
        for (int64_t e = 0; e < drive->element_count; e++)
            *signal++ = signal_at(make, e, (double)n, start_of(make, &drive->elements[e]),
                                  phase_of(make, &drive->elements[e]));
    }
    return INS_OK;
}

/* All elements read one table, each from its own offset on. With a carrier, the table has a cosine and a
 * sine, and two entries at each point mix them to the element's exact phase. Without one, it has several
 * samples to a step, and the two entries interpolate between them. */
static ins_status share_signal(maker *make, double latest, ins_error *err)
{
    const ins_drive *drive = make->drive;
    ins_source *source = make->source;
    const bool carried = drive->wave.kind != INS_SAMPLED_WAVE;
    const double dt = make->model->dt;
    const int64_t rate = carried || latest == 0 ? 1 : SAMPLES_A_STEP, parts = carried ? 2 : 1;
    const int64_t span = (int64_t)ceil(fmin(latest / dt, (double)source->steps) * (double)rate);
    const int64_t rows = source->steps * rate + span + 1;
    float *table, *weight;
    int64_t *point, *column;
    INS_TAKE(make->pool, table, rows * parts, err);
    for (int64_t i = 0; i < rows * parts; i++) {
        const int64_t row = i / parts - span;
        INS_TRY(ins_check_stop(make->problem->settings.stop, err));
        table[i] = signal_at(make, 0, (double)row / (double)rate, 0, -INS_PI / 2 * (double)(i % parts));
    }
    INS_TAKE(make->pool, point, 2 * drive->entries, err);
    INS_TAKE(make->pool, column, 2 * drive->entries, err);
    INS_TAKE(make->pool, weight, 2 * drive->entries, err);
    source->entries = 0;
    for (int64_t i = 0; i < drive->entries; i++) {
        const ins_excitation *element = &drive->elements[make->column[i]];
        const double late = start_of(make, element) / dt * (double)rate,
                     whole = carried ? round(late) : ceil(late);
        const double phase = phase_of(make, element) + omega_of(make) * whole * dt;
        const double shares[2] = {carried ? cos(phase) : 1 - (whole - late),
                                  carried ? -sin(phase) : whole - late};
        for (int part = 0; part < (shares[1] == 0 ? 1 : 2) && whole <= (double)span; part++) {
            point[source->entries] = drive->point[i];
            column[source->entries] = (span - (int64_t)whole) * parts + part;
            weight[source->entries++] = (float)(shares[part] * make->weight[i]);
        }
    }
    source->point = point;
    source->column = column;
    source->weight = weight;
    source->signal = table;
    source->stride = rate * parts;
    return INS_OK;
}

/* An imposed signal goes on as 0 to the end of the run, so that its points stay a wall. */
static ins_status give_signals(maker *make, ins_error *err)
{
    const ins_drive *drive = make->drive;
    const ins_wave *wave = &drive->wave;
    const ins_model *model = make->model;
    ins_source *source = make->source;
    double latest = 0;
    for (int64_t e = 0; e < drive->element_count; e++)
        latest = fmax(latest, start_of(make, &drive->elements[e]));
    const double length =
        ceil((latest + ins_wave_length(wave, make->problem->defaults, model->dt)) / model->dt) + 1;
    const bool lasts = wave->kind == INS_TONE_WAVE || drive->imposed,
               sampled = wave->kind == INS_SAMPLED_WAVE;
    source->steps = lasts ? model->steps : (int64_t)fmin((double)model->steps, length);
    if (sampled && wave->sample_rate == 0 && latest == 0 && !(lasts && wave->sample_count < model->steps)) {
        source->steps = ins_min(source->steps, wave->sample_count);
        source->signal = wave->samples;
        source->stride = wave->columns;
        source->column = wave->columns > 1 ? make->column : NULL;
        return INS_OK;
    }
    ins_kernel_fill(&make->kernel);
    const bool can_share = !drive->imposed && drive->element_count > (sampled ? SAMPLES_A_STEP : 2) &&
                           !(sampled && wave->columns > 1);
    const bool long_run = can_share && latest > 0 && source->steps * drive->element_count > MOST_OWN_SAMPLES;
    if (long_run) /* with many delays, the correction in space would take a transform in every step */
        source->mode = INS_ADD;
    if (long_run || (can_share && latest == 0))
        return share_signal(make, latest, err);
    return give_own_signals(make, err);
}

static ins_status spread_velocity(maker *make, ins_error *err)
{
    ins_source *source = make->source;
    ins_force_taps taps;
    int64_t *column;
    INS_TRY(ins_spread_force(make->problem, source->target, source->point, source->entries, make->pool, &taps,
                             err));
    source->entries *= INS_TAPS;
    INS_TAKE(make->pool, column, source->entries, err);
    for (int64_t i = 0; i < source->entries; i++) {
        column[i] = source->column ? source->column[i / INS_TAPS] : 0;
        taps.share[i] *= source->weight[i / INS_TAPS];
    }
    source->point = taps.point;
    source->column = column;
    source->weight = taps.share;
    source->spread = true;
    return INS_OK;
}

ins_status ins_make_source(const ins_problem *problem, const ins_model *model, const ins_drive *drive,
                           ins_quantity target, ins_pool *pool, ins_source *source, ins_error *err)
{
    maker make = {.problem = problem, .model = model, .drive = drive, .pool = pool, .source = source};
    const bool steady = ins_is_steady(problem);
    *source = (ins_source){.target = target,
                           .mode = drive->imposed ? INS_SET
                                   : steady       ? INS_ADD
                                                  : INS_ADD_CORRECTED,
                           .entries = drive->entries,
                           .point = drive->point,
                           .last_wins = drive->imposed};
    INS_TRY(weigh_entries(&make, err));
    INS_TRY(steady ? give_steady_signals(&make, err) : give_signals(&make, err));
    const bool is_force = target != INS_P && !drive->imposed && model->recording.velocities_on_grid;
    return is_force ? spread_velocity(&make, err) : INS_OK;
}
