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
 * greatest pressure and that of the whole grid. */
ins_status ins_review_steepness(ins_plan *plan, ins_error *err)
{
    enum { PIECE = 1 << 20 };
    float *const *result = plan->recorder.result[INS_P];
    ins_arena *arena = &plan->current;
    if (!result[INS_RUN_RIPPLE] || !ins_plan_finished(plan))
        return INS_OK;
    const int64_t floats = plan->grid.field_floats, piece = ins_min(floats, PIECE);
    float *ripple = ins_arena_scratch(arena, piece, sizeof *ripple);
    float *greatest = ins_arena_scratch(arena, piece, sizeof *greatest);
    float excess = 0, highest = 0;
    for (int64_t at = 0; at < floats; at += piece) {
        const int64_t count = ins_min(piece, floats - at);
        ins_arena_download(arena, ripple, result[INS_RUN_RIPPLE] + at, count, sizeof *ripple);
        ins_arena_download(arena, greatest, result[INS_RUN_GREATEST] + at, count, sizeof *greatest);
        for (int64_t i = 0, end = ins_arena_ok(arena) ? count : 0; i < end; i++) {
            const float own = (float)(2 / INS_MOST_STEEPNESS) * ripple[i] - greatest[i];
            excess = own > excess ? own : excess;
            highest = greatest[i] > highest ? greatest[i] : highest;
        }
    }
    INS_TRY(ins_arena_settle(arena, err));
    double found[] = {excess, highest};
    INS_TRY(ins_combine(plan->platform.ranks, INS_MAX_DOUBLES, found, INS_COUNT(found), err));
    plan->recorder.too_steep = found[0] > found[1];
    return INS_OK;
}
