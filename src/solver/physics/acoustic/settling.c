/* Whether the field has settled, and what the user should know about the window. */
#include "solver/physics/acoustic/acoustic.h"

#include "base/error.h"
#include "base/numbers.h"
#include "solver/physics/rounds.h"
#include "solver/plan/execute.h"

#include <inttypes.h>
#include <math.h>

/* By then even the slowest wave of the sources' final strength has crossed the grid, and any echo has come
 * back. */
static int64_t first_comparison(const ins_plan *plan)
{
    return plan->model->recording.held_from + ins_passage_steps(plan->model, plan->slowest_speed);
}

int64_t ins_next_comparison(const ins_plan *plan, int64_t after)
{
    const ins_window window = ins_acoustic_of(plan)->run.sums.window;
    if (plan->model->recording.steady_tolerance == 0)
        return INT64_MAX;
    const int64_t earliest = ins_max(after + 1, first_comparison(plan));
    const int64_t next =
        window.first_step + ins_round_up(ins_max(1, earliest - window.first_step), window.steps);
    return next > plan->model->steps - plan->model->recording.fading_steps ? INT64_MAX : next;
}

ins_status ins_compare_windows(ins_plan *plan, ins_error *err)
{
    ins_acoustic_run *run = &ins_acoustic_of(plan)->run;
    const ins_change_map *map = &run->sums.change;
    ins_schedule schedule;
    ins_add_map(ins_begin(&schedule, plan), map->count, INS_MAP_OF(change, map));
    ins_run_once(plan, &schedule, 0);
    double sums[2]; /* of the change, and of the amplitude */
    ins_sum_pairs(&plan->current, map->squares, map->count, sums);
    /* The first window is compared with zeros, so it too changes by 1. */
    plan->change = sums[1] > 0 ? sqrt(sums[0] / sums[1]) : 1;
    plan->settled = plan->change < plan->model->recording.steady_tolerance;
    return ins_arena_settle(&plan->current, err);
}

void ins_review_window(const ins_plan *plan, const ins_log *log)
{
    const ins_model *model = plan->model;
    const ins_window window = ins_acoustic_of(plan)->run.sums.window;
    if (model->recording.frequency == 0 || !ins_uses_window(&model->recording))
        return;
    const double periods = (double)window.steps * model->dt * model->recording.frequency;
    ins_say(log, INS_LOG_INFO, "Window    %" PRId64 " steps, %.4g periods of %.6g kHz", window.steps, periods,
            1e-3 * model->recording.frequency);
    if (periods < INS_STEADY_PERIODS - 1e-3)
        ins_say(log, INS_LOG_WARNING, "the window has only %.3g periods; %d or more are safer", periods,
                INS_STEADY_PERIODS);
    const int64_t crossing = model->recording.held_from +
                             ins_crossing_steps(model, ins_acoustic_of(plan)->tables.c0.highest, false);
    if (model->recording.steady_tolerance == 0 && window.first_step < crossing)
        ins_say(log, INS_LOG_WARNING,
                "the window starts at step %" PRId64 ", before the wave can have crossed the grid (%" PRId64
                " steps); start it later in a longer run, or run until steady",
                window.first_step + 1, crossing);
}

void ins_review_steadiness(const ins_plan *plan, const ins_log *log)
{
    const ins_window window = ins_acoustic_of(plan)->run.sums.window;
    const double tolerance = plan->model->recording.steady_tolerance;
    if (tolerance == 0)
        return;
    const int64_t needed = ins_max(first_comparison(plan), window.first_step + window.steps) + window.steps;
    if (plan->settled)
        ins_say(log, INS_LOG_INFO, "Steady    after step %" PRId64 ": the amplitude changed by %.2g",
                plan->steps_done, plan->change);
    else if (plan->model->recording.fading_steps)
        ins_say(log, INS_LOG_WARNING,
                "not known to be steady after step %" PRId64 ", from which the sources fade or end",
                plan->model->steps - plan->model->recording.fading_steps);
    else if (plan->steps_done < needed)
        ins_say(log, INS_LOG_WARNING,
                "not known to be steady after all %" PRId64 " steps: it takes %" PRId64
                " to cross the grid and compare two windows",
                plan->steps_done, needed);
    else
        ins_say(log, INS_LOG_WARNING,
                "not steady after all %" PRId64
                " steps: the amplitude still changed by %.2g, and the tolerance is %g; allow a longer run",
                plan->steps_done, plan->change, tolerance);
}
