/* Follows how steep a wave grows, and whether that is too much for its grid (model/steepness.h). */
#include "solver/physics/acoustic/acoustic.h"

#include "base/numbers.h"
#include "model/steepness.h"
#include "solver/physics/acoustic/stability.h"

/* The filter's gain is 1 at the highest frequency that the grid carries in its slowest medium. */
static ins_ripple_map make_ripple(ins_plan *plan, const float *pressure)
{
    const ins_model *model = plan->model;
    const ins_steep_recording *steep = &model->recording.steep;
    const double cells_a_sample = 0.4, cfl = 2 * steep->highest_frequency * model->dt;
    const double stride = fmin(fmax(floor(cells_a_sample / cfl), 1), 1e6),
                 turn = INS_PI * fmin(cfl * stride, 1);
    const double notch_share = steep->points > 0 ? fmin(fmax(2 / steep->points, 1.0 / 3), 0.8) : 1.0 / 3;
    const double top = 2 - 2 * cos(turn), notch = 2 - 2 * cos(notch_share * turn),
                 gain = 1 / (top * (top - notch));
    float **result = plan->recorder.result[INS_P];
    for (int i = 0; i < 2; i++) {
        result[INS_RUN_RIPPLE + i] = ins_take_field(&plan->current, &plan->grid);
        if (model->recording.sensors.count > 0)
            plan->recorder.sensed_ripple[i] =
                ins_arena_take(&plan->current, plan->recorder.sensors.stage.count, sizeof(float));
    }
    return (ins_ripple_map){
        pressure,
        ins_arena_take(&plan->current, plan->grid.field_floats, INS_RIPPLE_TAPS * sizeof(float)),
        result[INS_RUN_RIPPLE],
        result[INS_RUN_GREATEST],
        plan->grid.field_floats,
        (unsigned)stride,
        {(float)gain, (float)(gain * (notch - 4)), (float)(gain * (6 - 2 * notch))},
        (float)steep->per_pascal,
        (float)steep->wall_density,
        steep->wall_density > 0 ? ins_take_field(&plan->current, &plan->grid) : NULL};
}

static ins_trough_map make_troughs(ins_plan *plan, const float *pressure)
{
    const ins_model *model = plan->model;
    const double cfl = fmin(model->c_ref * model->dt / ins_widest_spacing(model), 0.9);
    const double rate = INS_TROUGH_CORNER * tan(INS_PI * cfl / 2);
    ins_trough_map map = {.pressure = pressure,
                          .ripple = plan->recorder.result[INS_P][INS_RUN_RIPPLE],
                          .greatest = plan->recorder.result[INS_P][INS_RUN_GREATEST],
                          .most_steepness = (float)INS_RINGING_STEEPNESS,
                          .rate = (float)rate,
                          .share = (float)(1 / (1 + rate * (INS_TROUGH_DAMPING + rate)))};
    for (int i = 0; i < INS_COUNT(map.state); i++)
        map.state[i] = ins_take_field(&plan->current, &plan->grid);
    if (model->recording.wanted[INS_P][INS_MIN] && model->recording.sensors.count > 0)
        map.filtered = ins_take_field(&plan->current, &plan->grid);
    return map;
}

void ins_allocate_steepness(ins_plan *plan)
{
    ins_acoustic_run *run = &ins_acoustic_of(plan)->run;
    if (plan->model->recording.steep.measured)
        run->ripple = make_ripple(plan, run->pressure);
    if (plan->model->recording.steep.smooth_troughs)
        run->troughs = make_troughs(plan, run->pressure);
}

/* At a node, a little ripple is a large share. So a point's ripple is held against the mean of its own
 * greatest pressure and that of the whole domain. This raises `found`: the most that the latter would have to
 * be, and what it is. */
static void review_planes(const ins_model *model, ins_range planes, const float *ripple,
                          const float *greatest, double found[2])
{
    const int *first = model->recording.steep.domain.first, *size = model->recording.steep.domain.size;
    float excess = (float)found[0], highest = (float)found[1];
    for (int64_t z = ins_max(planes.first, first[2]); z < ins_min(planes.end, first[2] + size[2]); z++)
        for (int y = first[1]; y < first[1] + size[1]; y++) {
            const int64_t row = ((z - planes.first) * model->axis[1].points + y) * model->axis[0].points;
            for (int64_t i = row + first[0]; i < row + first[0] + size[0]; i++) {
                const float own = (float)(2 / INS_MOST_STEEPNESS) * ripple[i] - greatest[i];
                excess = own > excess ? own : excess;
                highest = greatest[i] > highest ? greatest[i] : highest;
            }
        }
    found[0] = excess;
    found[1] = highest;
}

ins_status ins_review_steepness(ins_plan *plan, ins_error *err)
{
    float *const *result = plan->recorder.result[INS_P];
    ins_arena *arena = &plan->current;
    const ins_grid *grid = &plan->grid;
    if (!result[INS_RUN_RIPPLE] || !ins_plan_finished(plan))
        return INS_OK;
    float *bands = ins_scratch_slab(arena, grid);
    float *planes[] = {ins_scratch_slab(arena, grid), ins_scratch_slab(arena, grid)};
    double found[2] = {0};
    for (int number = 0; number < ins_slab_count(grid); number++) {
        const ins_slab slab = ins_slab_at(grid, number);
        for (int i = 0; i < 2; i++) {
            ins_arena_download(arena, bands, result[INS_RUN_RIPPLE + i] + slab.first_band * grid->band_floats,
                               slab.bands * grid->band_floats, sizeof *bands);
            ins_write_slab(arena, grid, slab, NULL, planes[i], bands);
        }
        if (ins_arena_ok(arena))
            review_planes(plan->model, slab.planes, planes[0], planes[1], found);
    }
    INS_TRY(ins_arena_settle(arena, err));
    INS_TRY(ins_combine(plan->platform.ranks, INS_MAX_DOUBLES, found, INS_COUNT(found), err));
    plan->recorder.too_steep = found[0] > found[1];
    return INS_OK;
}
