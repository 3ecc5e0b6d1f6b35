/* Reading what a run has recorded. */
#include "solver/sim/gather.h"

#include "base/error.h"
#include "base/numbers.h"
#include "base/os/parallel.h"
#include "base/phase.h"
#include "model/steepness.h"

#include <math.h>

typedef enum { AS_STORED, HIGHER, LOWER, ROOT, AMPLITUDE, PHASE, REAL_PART, IMAGINARY_PART } conversion;

/* Makes a result from one or two stored arrays, in place of the first. */
typedef struct {
    conversion make;
    const float *stored[2]; /* the second may be NULL */
    float *values[2];
    double factor, samples;
    double angle; /* of a harmonic, at the start of the window */
    /* If the result is left out where the wave was too steep: the ripple and the greatest pressure. */
    float *const *stored_ripple;
    float *ripple[2];
    const ins_model *of_troughs; /* NULL unless it is a filtered rarefaction, which may hold even there */
} reader;

static void read_tone(const ins_plan *plan, const ins_sim_request *request, reader *from)
{
    const ins_model *model = plan->model;
    const int part = (int)(request->statistic - ins_kind_of(request->statistic)), harmonic = 1 + part / 2;
    const int64_t start = plan->recorder.timeless ? 0 : plan->steps_done - ins_first_window(model).steps;
    from->angle = 2 * INS_PI * harmonic * model->recording.frequency * model->dt * (double)start;
    for (int i = 0; i < 2; i++)
        from->stored[i] = plan->recorder.result[request->quantity][request->statistic - part % 2 + i];
    from->make = (request->cartesian ? REAL_PART : AMPLITUDE) + part % 2;
    if (request->cartesian && start == 0) { /* one array is enough */
        from->stored[0] = from->stored[part % 2];
        from->make = AS_STORED;
        from->factor *= part % 2 ? -1 : 1;
    }
}

static void choose_steep_points(ins_plan *plan, const ins_sim_request *request, int64_t count, reader *from)
{
    const ins_model *model = plan->model;
    const ins_statistic statistic = request->statistic;
    const bool least = statistic == INS_MIN || statistic == INS_MIN_ALL;
    const bool heating = request->quantity == INS_HEATING && !model->recording.steep.heating_holds;
    if (!plan->recorder.too_steep || model->recording.steep.kept ||
        !(least || statistic == INS_MAX || statistic == INS_MAX_ALL || heating))
        return;
    from->stored_ripple = ins_covers_grid(statistic) ? &plan->recorder.result[INS_P][INS_RUN_RIPPLE]
                                                     : plan->recorder.sensed_ripple;
    for (int i = 0; i < 2; i++)
        from->ripple[i] = ins_arena_scratch(&plan->current, count, sizeof(float));
    from->of_troughs =
        least && request->quantity == INS_P && model->recording.steep.smooth_troughs ? model : NULL;
}

/* A gas turns a steep wave upside down, and the filter blunts that trough. */
static bool holds(const reader *from, int64_t i)
{
    const double greatest = fabsf(from->ripple[1][i]), rarefaction = -from->values[0][i];
    const double steepness = fabsf(from->ripple[0][i]) / greatest;
    const ins_model *model = from->of_troughs;
    if (!model)
        return !(steepness > INS_MOST_STEEPNESS);
    return model->medium.gas_share.read
               ? !(steepness > INS_RINGING_STEEPNESS) || greatest > INS_FOCAL_ASYMMETRY * rarefaction
               : ins_sawtooth_factor(model, steepness, greatest, rarefaction) == 1;
}

static reader make_reader(const ins_plan *plan, const ins_sim_request *request, float *values, float *spare)
{
    const ins_model *model = plan->model;
    const ins_statistic kind = ins_kind_of(request->statistic);
    float *const *result = plan->recorder.result[request->quantity];
    reader from = {AS_STORED,
                   {result[request->statistic]},
                   .factor = request->left_out ? NAN : pow(request->scale, ins_order_of(request->quantity))};
    from.values[0] = values;
    from.values[1] = spare;
    if (kind == INS_TONE || kind == INS_TONE_ALL) {
        read_tone(plan, request, &from);
    } else if (kind == INS_RMS) {
        const int64_t samples = plan->recorder.timeless ? 1
                                : model->recording.rms_in_window
                                    ? ins_first_window(model).steps
                                    : plan->steps_done - model->recording.first_step;
        from.make = ROOT;
        from.samples = (double)ins_max(samples, 1);
    } else if (kind == INS_RUN_MAX || kind == INS_RUN_MIN) {
        from.stored[1] = result[kind == INS_RUN_MAX ? INS_MAX_ALL : INS_MIN_ALL];
        from.make = !from.stored[1] || from.stored[1] == from.stored[0] ? AS_STORED
                    : kind == INS_RUN_MAX                               ? HIGHER
                                                                        : LOWER;
    } else if (ins_is_integral(kind)) {
        from.factor *= (double)ins_first_window(model).steps * model->dt;
    } else if (kind == INS_RUN_SQUARES) {
        from.factor *=
            from.factor / (model->recording.materials_near ? 1 : (double)ins_first_window(model).steps);
    }
    return from;
}

/* a cos(w t - angle) + b sin(w t - angle) is the real part of (a - i b) exp(-i angle) exp(i w t). */
static void convert(void *context, int64_t first, int64_t end, int thread)
{
    (void)thread;
    const reader *from = context;
    float *a = from->values[0];
    const float *b = from->values[1];
    const double factor = from->factor, cosine = factor * cos(from->angle), sine = factor * sin(from->angle);
    if (from->make == PHASE)
        ins_phases(a + first, b + first, from->angle, end - first, a + first);
#define EACH(value)                                                                                          \
    for (int64_t i = first; i < end; i++)                                                                    \
    a[i] = (float)(value)
    switch (from->make) {
    case AS_STORED: EACH(factor * a[i]); break;
    case HIGHER: EACH(factor * (a[i] > b[i] ? a[i] : b[i])); break;
    case LOWER: EACH(factor * (a[i] < b[i] ? a[i] : b[i])); break;
    case ROOT: EACH(factor * sqrt(a[i] / from->samples)); break;
    case AMPLITUDE: EACH(factor * sqrt((double)a[i] * a[i] + (double)b[i] * b[i])); break;
    case PHASE: EACH(isnan(factor) ? factor : 0 - a[i]); break;
    case REAL_PART: EACH(cosine * a[i] - sine * b[i]); break;
    case IMAGINARY_PART: EACH(-sine * a[i] - cosine * b[i]); break;
    }
}

static void read_values(ins_arena *arena, reader *from, int64_t first, int64_t count)
{
    for (int i = 0; i < 2 && count > 0; i++)
        if (i == 0 || (from->stored[i] && from->make != AS_STORED))
            ins_arena_download(arena, from->values[i], from->stored[i] + first, count, sizeof(float));
    if (ins_arena_ok(arena) && (from->make != AS_STORED || from->factor != 1))
        ins_parallel_for(arena->platform->threads, count, convert, from);
    for (int i = 0; i < 2 && count > 0 && from->stored_ripple; i++)
        ins_arena_download(arena, from->ripple[i], from->stored_ripple[i] + first, count, sizeof(float));
    for (int64_t i = 0; from->stored_ripple && ins_arena_ok(arena) && i < count; i++)
        from->values[0][i] = holds(from, i) ? from->values[0][i] : NAN;
}

ins_status ins_answer_sensors(ins_sim *sim, const ins_sim_request *request, ins_sample_sink sink,
                              ins_error *err)
{
    ins_plan *plan = &sim->plan;
    ins_arena *arena = &plan->current;
    const int64_t count = plan->recorder.sensors.stage.count;
    float *values = ins_arena_scratch(arena, count, sizeof *values);
    reader from = make_reader(plan, request, values, ins_arena_scratch(arena, count, sizeof *values));
    choose_steep_points(plan, request, count, &from);
    read_values(arena, &from, 0, count);
    for (int64_t i = 0; from.make == ROOT && ins_arena_ok(arena) && i < count; i++)
        if (isinf(values[i]))
            arena->status = ins_fail(&arena->error, INS_EINPUT,
                                     "%s: %s overflows single precision; expected weaker sources",
                                     plan->model->title, ins_result_name(request->quantity, INS_RMS).text);
    const ins_recording *recording = &plan->model->recording;
    if (recording->arrival.missed_sensors && request->quantity < INS_TEMPERATURE_RISE &&
        ins_is_over_window(recording, request->statistic) && ins_arena_ok(arena))
        ins_blank_sensors(plan->model, &plan->recorder.sensors.own, values);
    const ins_samples sample = {request->quantity, .count = 1, .values = values, .stride = count};
    if (ins_arena_ok(arena))
        arena->status = ins_gather_samples(plan, sample, sink, &arena->error);
    return ins_arena_settle(arena, err);
}

static void read_grid(ins_sim *sim, const ins_sim_request *request, const ins_volume_sink *sink)
{
    ins_arena *arena = &sim->plan.current;
    const ins_grid *grid = &sim->plan.grid;
    const bool of_heat = request->quantity >= INS_TEMPERATURE_RISE;
    reader from =
        make_reader(&(of_heat ? ins_heat_sim(sim) : sim)->plan, request, sim->slabs[0], sim->slabs[1]);
    choose_steep_points(&sim->plan, request, ins_slab_floats(grid), &from);
    for (int number = 0; number < ins_slab_count(grid) && ins_arena_ok(arena); number++) {
        const ins_slab slab = ins_slab_at(grid, number);
        if (!ins_ranges_meet(slab.planes, request->planes))
            continue;
        read_values(arena, &from, slab.first_band * grid->band_floats, slab.bands * grid->band_floats);
        ins_write_slab(arena, grid, slab, sink, sim->slabs[1], sim->slabs[0]);
    }
}

ins_status ins_answer_grid(ins_sim *sim, const ins_sim_request *request, const ins_volume_sink *sink,
                           ins_error *err)
{
    return ins_gather_planes(sim, request, read_grid, sink, err);
}
