/* Gradients after time stepping: from the solver's volumes and source back to the domain's cells and the
 * drive. */
#include "problem/gradient/adjoint.h"

#include "base/numbers.h"
#include "model/geometry.h"
#include "problem/force.h"
#include "problem/parts.h"
#include "problem/wave.h"
#include "solver/sim/adjoint.h"

#include <math.h>
#include <string.h>

/* The points that are listened to are the drive's, if its signal or phase is varied, and then the source's,
 * if its weights vary with the medium. Those of a force are its taps. */
typedef struct {
    const ins_problem *problem;
    const ins_gradient *gradient;
    const ins_drive *drive;
    const ins_source *source;
    int64_t drive_points, source_points;
    int taps; /* for each stated point */
    ins_force_taps drive_taps, source_taps;
    float (*fluids)[2];  /* at the stated point of each */
    double *by_element;  /* the derivative by each element's signal in one step */
    double *by_strength; /* by the logarithm of the weight of each of the source's entries */
    ins_sinc_kernel kernel;
    ins_pool pool;
} stepped_gradient;

/* The transpose of ins_series_at. */
static void spread_over_samples(const stepped_gradient *state, int64_t column, double index, double width,
                                double value)
{
    const ins_wave *wave = &state->drive->wave;
    const ins_series one = {&(float){1}, 1, 1};
    float *by = state->gradient->by[INS_BY_SIGNAL] + column;
    const double reach = width <= 1 && index == floor(index) ? 1 : INS_REACH * fmax(width, 1);
    const int64_t end = (int64_t)fmax(0, fmin(ceil(index + reach), (double)wave->sample_count));
    for (int64_t i = (int64_t)fmax(floor(index - reach) + 1, 0); i < end; i++)
        by[i * wave->columns] +=
            (float)(value * ins_series_at(&one, &state->kernel, index - (double)i, width));
}

static void add_element(const stepped_gradient *state, int64_t e, int64_t step, double value)
{
    const ins_wave *wave = &state->drive->wave;
    const ins_excitation *element = &state->drive->elements[e];
    float *const *by = state->gradient->by;
    const double dt = state->problem->model.dt, rate = wave->sample_rate;
    const double time =
        ((double)step - ins_drive_lag(state->drive, state->source->target)) * dt - element->delay;
    if (wave->kind == INS_SAMPLED_WAVE) {
        spread_over_samples(state, e % wave->columns,
                            rate > 0 ? time * rate : (double)step - element->delay / dt, rate * dt, value);
        return;
    }
    const ins_defaults *defaults = state->problem->defaults;
    if (by[INS_BY_SIGNAL])
        by[INS_BY_SIGNAL][e] += (float)(value * ins_wave_at(wave, defaults, time, element->phase));
    if (by[INS_BY_PHASE])
        by[INS_BY_PHASE][e] += (float)(value * element->amplitude *
                                       ins_wave_at(wave, defaults, time, element->phase + INS_PI / 2));
}

/* A signal of 1 on a surface adds 2 dt times its delta function, times this, to each split density or to a
 * velocity. */
static double source_scale(const stepped_gradient *state, double speed)
{
    return state->source->target == INS_P ? 1 / (speed * ins_dimensions(&state->problem->model)) : speed;
}

static void listen(void *context, int64_t step, const float *values)
{
    const stepped_gradient *state = context;
    const ins_model *model = &state->problem->model;
    const ins_drive *drive = state->drive;
    const ins_source *source = state->source;
    for (int64_t i = 0; i < state->drive_points; i++) {
        const int64_t entry = i / state->taps;
        const double weight = drive->weight[entry] * (source->spread ? state->drive_taps.share[i] : 1);
        state->by_element[drive->element ? drive->element[entry] : 0] +=
            weight * values[i] * source_scale(state, state->fluids[i][0]);
    }
    for (int64_t e = 0; state->drive_points && e < drive->element_count; e++) {
        add_element(state, e, step, state->by_element[e] * 2 * model->dt);
        state->by_element[e] = 0;
    }
    for (int64_t i = 0; i < state->source_points; i++)
        state->by_strength[i] +=
            (double)values[state->drive_points + i] * source->weight[i] *
            source->signal[step * source->stride + (source->column ? source->column[i] : 0)];
}

static ins_status find_taps(stepped_gradient *state, ins_error *err)
{
    const ins_source *source = state->source;
    const int64_t count = state->source_points / INS_TAPS;
    int64_t *stated;
    INS_TAKE(&state->pool, stated, count, err);
    for (int64_t i = 0; i < count; i++)
        stated[i] = ins_stated_point(source->point, i * INS_TAPS);
    INS_TRY(ins_spread_force(state->problem, source->target, stated, count, &state->pool, &state->source_taps,
                             err));
    return ins_spread_force(state->problem, source->target, state->drive->point,
                            state->drive_points / INS_TAPS, &state->pool, &state->drive_taps, err);
}

static ins_status prepare_listening(stepped_gradient *state, ins_adjoint_task *task, ins_error *err)
{
    float *const *by = state->gradient->by;
    const bool spread = state->source->spread;
    state->taps = spread ? INS_TAPS : 1;
    state->drive_points = by[INS_BY_SIGNAL] || by[INS_BY_PHASE] ? state->drive->entries * state->taps : 0;
    state->source_points = by[INS_BY_SPEED] || (spread && by[INS_BY_DENSITY]) ? state->source->entries : 0;
    if (spread)
        INS_TRY(find_taps(state, err));
    const int64_t count = state->drive_points + state->source_points;
    int64_t *points, *stated;
    INS_TAKE(&state->pool, points, count, err);
    INS_TAKE(&state->pool, stated, count, err);
    INS_TAKE(&state->pool, state->fluids, count, err);
    INS_TAKE(&state->pool, state->by_element, state->drive->element_count, err);
    INS_TAKE(&state->pool, state->by_strength, state->source_points, err);
    memcpy(points, spread ? state->drive_taps.point : state->drive->point,
           (size_t)state->drive_points * sizeof *points);
    memcpy(points + state->drive_points, state->source->point, (size_t)state->source_points * sizeof *points);
    for (int64_t i = 0; i < count; i++)
        stated[i] = spread ? ins_stated_point(points, i) : points[i];
    ins_kernel_fill(&state->kernel);
    task->points = points;
    task->point_count = count;
    task->listen = listen;
    task->context = state;
    return ins_sample_medium(state->problem, stated, count, &state->pool, state->fluids, err);
}

/* Takes the derivative by one of the solver's volumes to the domain's cells. */
typedef struct {
    const ins_problem *problem;
    float *by;
    int staggered; /* along this axis, or -1 */
    ins_volume_sink sink;
} gatherer;

/* The medium's edges continue into the PML, so a cell takes the share of every grid point that is nearest to
 * it. `shift` is an axis along which the points count as one further on, or -1. */
static void gather(const gatherer *to, ins_range planes, const float *field, int shift, float share)
{
    const ins_axis *axis = to->problem->model.axis;
    const int *first = to->problem->domain.first, *size = to->problem->domain.size;
    const int offset = first[0] - (shift == 0), low = (int)ins_max(offset, 0), high = offset + size[0];
    for (int z = planes.first; z < planes.end; z++)
        for (int y = 0; y < axis[1].points; y++, field += axis[0].points) {
            const int64_t k = ins_max(0, ins_min(z + (shift == 2) - first[2], size[2] - 1));
            const int64_t j = ins_max(0, ins_min(y + (shift == 1) - first[1], size[1] - 1));
            float *row = to->by + (k * size[1] + j) * size[0];
            for (int x = 0; x < low; x++)
                row[0] += share * field[x];
#pragma omp simd
            for (int x = low; x < high; x++)
                row[x - offset] += share * field[x];
            for (int x = high; x < axis[0].points; x++)
                row[size[0] - 1] += share * field[x];
        }
}

/* A staggered density is the mean of two cells. */
static ins_status gather_medium(void *context, ins_range planes, const float *values, ins_error *err)
{
    (void)err;
    const gatherer *to = context;
    gather(to, planes, values, -1, to->staggered < 0 ? 1 : 0.5F);
    if (to->staggered >= 0)
        gather(to, planes, values, to->staggered, 0.5F);
    return INS_OK;
}

/* The initial pressure is 0 in the PML. */
static ins_status gather_p0(void *context, ins_range planes, const float *values, ins_error *err)
{
    (void)err;
    const gatherer *to = context;
    const int64_t area = ins_plane_points(&to->problem->model), width = to->problem->domain.size[0];
    for (int64_t cell = 0; cell < ins_cell_count(to->problem); cell += width) {
        const int64_t point = ins_point_of_cell(to->problem, cell);
        if (point >= planes.first * area && point < planes.end * area)
            memcpy(to->by + cell, values + (point - planes.first * area), (size_t)width * sizeof *values);
    }
    return INS_OK;
}

/* NULL if the variable's derivative is not wanted. */
static const ins_volume_sink *sink_for(const stepped_gradient *state, ins_variable variable, int staggered,
                                       gatherer *to)
{
    *to = (gatherer){state->problem,
                     state->gradient->by[variable],
                     staggered,
                     {variable == INS_BY_P0 ? gather_p0 : gather_medium, to}};
    return to->by ? &to->sink : NULL;
}

/* The cell whose medium a point has, `shift` points further along an axis. */
static int64_t nearest_cell(const ins_problem *problem, int64_t point, int axis, int shift)
{
    const ins_box *domain = &problem->domain;
    int at[3];
    int64_t cell = 0;
    ins_locate(&problem->model, point, at);
    for (int a = 2; a >= 0; a--)
        cell = cell * domain->size[a] +
               ins_max(0, ins_min(at[a] + (a == axis) * shift - domain->first[a], domain->size[a] - 1));
    return cell;
}

/* A source's weights go as 1 / c, or as c. A tap's also goes as its stated point's density over its own. */
static void add_source_strengths(const stepped_gradient *state)
{
    const ins_source *source = state->source;
    float *by_speed = state->gradient->by[INS_BY_SPEED], *by_density = state->gradient->by[INS_BY_DENSITY];
    for (int64_t i = 0; i < state->source_points; i++) {
        const double strength = state->by_strength[i];
        const int64_t cell = ins_cell_of_point(
            state->problem, source->spread ? ins_stated_point(source->point, i) : source->point[i]);
        if (by_speed)
            by_speed[cell] += (float)((source->target == INS_P ? -1 : 1) * strength /
                                      state->fluids[state->drive_points + i][0]);
        if (!by_density || !source->spread)
            continue;
        by_density[cell] += (float)(strength / state->source_taps.own_density[i / INS_TAPS]);
        for (int side = 0; side < 2; side++)
            by_density[nearest_cell(state->problem, source->point[i], source->target, side)] -=
                (float)(strength / (2 * state->source_taps.density[i]));
    }
}

static ins_status differentiate(stepped_gradient *state, const ins_forward_run *forward,
                                const ins_objective *objective, double memory, ins_error *err)
{
    const ins_problem *problem = state->problem;
    const ins_model *model = &problem->model;
    const int64_t sensors = model->recording.sensors.count, first = model->recording.first_step;
    ins_adjoint_task task = {forward->steps, .memory = memory, .stop = problem->settings.stop};
    INS_TRY(ins_make_tone_source(problem, forward, objective, &state->pool, &task.by_tone, err));
    bool varies = task.by_tone.count > 0;
    for (int quantity = 0; quantity < INS_DRIVEN; quantity++) {
        if (!objective->series[quantity])
            continue;
        float *by_series;
        INS_TAKE(&state->pool, by_series, task.steps * sensors, err);
        task.by_series[quantity] = by_series;
        memcpy(by_series + first * sensors, objective->series[quantity],
               (size_t)((task.steps - first) * sensors) * sizeof(float));
        varies = true;
    }
    if (!varies)
        return INS_OK;

    gatherer p0, speed, alpha, density, staggered[3];
    task.by_p0 = sink_for(state, INS_BY_P0, -1, &p0);
    task.by_c0 = sink_for(state, INS_BY_SPEED, -1, &speed);
    task.by_alpha = sink_for(state, INS_BY_ALPHA, -1, &alpha);
    task.by_rho0 = sink_for(state, INS_BY_DENSITY, -1, &density);
    for (int axis = 0; axis < 3; axis++)
        task.by_staggered[axis] = sink_for(state, INS_BY_DENSITY, axis, &staggered[axis]);
    if (state->drive)
        INS_TRY(prepare_listening(state, &task, err));
    INS_TRY(ins_sim_run_adjoint(problem->sim, &task, err));
    add_source_strengths(state);
    return INS_OK;
}

ins_status ins_stepped_gradient(ins_problem *problem, const ins_forward_run *forward,
                                const ins_objective *objective, double memory, const ins_gradient *gradient,
                                ins_error *err)
{
    stepped_gradient state = {problem, gradient, ins_first_drive(&problem->request),
                              .source = problem->model.sources};
    const ins_status status = differentiate(&state, forward, objective, memory, err);
    ins_pool_clear(&state.pool);
    return status;
}
