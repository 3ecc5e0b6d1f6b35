/* The acoustic set's fields, and its row of functions for the engine. */
#include "solver/physics/acoustic/equations.h"

#include "base/error.h"
#include "base/numbers.h"
#include "solver/physics/acoustic/acoustic.h"
#include "solver/physics/acoustic/stability.h"
#include "solver/physics/rounds.h"
#include "solver/plan/execute.h"

static ins_needs needs(const ins_model *model)
{
    const int axes = ins_dimensions(model), features = ins_acoustic_features(model);
    int fields = axes + 2 + (int)ins_max(0, ins_terms(features) - 1);
    for (int quantity = 0; quantity < INS_QUANTITIES; quantity++)
        for (int statistic = INS_MAX_ALL; statistic < INS_FINAL; statistic++)
            fields += model->recording.wanted[quantity][statistic];
    return (ins_needs){features, fields, axes, .theta_per_k = model->c_ref * model->dt / 2};
}

static void allocate_centred(ins_plan *plan, ins_acoustic_run *run)
{
    const ins_recording *recording = &plan->model->recording;
    float *shared = NULL;
    bool any = run->sums.centred[0] != NULL;
    for (int axis = 0; axis < plan->grid.dimensions; axis++) {
        if (ins_records_centred(recording, axis, INS_FINAL, INS_FINAL))
            plan->recorder.result[axis][INS_FINAL] = run->centred[axis] =
                ins_take_field(&plan->current, &plan->grid);
        else if (ins_records_centred(recording, axis, recording->sensors.count > 0 ? INS_SERIES : INS_MAX_ALL,
                                     INS_MIN_ALL))
            run->centred[axis] = shared = shared ? shared : ins_take_field(&plan->current, &plan->grid);
        any |= run->centred[axis] != NULL;
    }
    if (any)
        run->centred_spectrum = ins_arena_take_spectrum(&plan->current);
}

static void allocate(ins_plan *plan)
{
    const ins_model *model = plan->model;
    const ins_grid *grid = &plan->grid;
    ins_arena *arena = &plan->current;
    ins_recorder *recorder = &plan->recorder;
    ins_acoustic_run *run = &ins_acoustic_of(plan)->run;
    *run = (ins_acoustic_run){.pressure = ins_take_field(arena, grid)};
    run->density = ins_make_split_field(arena, model, grid, plan->host_bands);
    plan->guarded = run->density.sum;
    recorder->result[INS_P][INS_FINAL] = run->pressure;
    for (int axis = 0; axis < grid->dimensions; axis++)
        recorder->result[axis][INS_FINAL] = run->velocity[axis] = ins_take_field(arena, grid);
    const int features = ins_acoustic_of(plan)->features;
    for (int l = 0; l < ins_terms(features) - 1; l++)
        run->memory[l] = ins_take_field(arena, grid);
    run->gas_outflow = features & INS_FEATURE_GAS ? ins_take_field(arena, grid) : NULL;
    run->viscosity = features & INS_FEATURE_SHOCKS ? ins_take_field(arena, grid) : NULL;

    run->sums = ins_make_window_sums(arena, model, grid, recorder->sensors.stage.count, recorder->result);
    allocate_centred(plan, run);
    ins_allocate_history(plan);
    ins_allocate_steepness(plan);
    for (int target = 0; target < INS_DRIVEN; target++)
        run->sources[target] = ins_plan_sources(arena, model, grid, target);
}

static int patterns_of(const ins_plan *plan, ins_quantity target)
{
    const ins_field_sources *sources = &ins_acoustic_of(plan)->run.sources[target];
    return sources->gains ? sources->rank : 0;
}

static void start(ins_plan *plan)
{
    const ins_model *model = plan->model;
    float *pressure = ins_acoustic_of(plan)->run.pressure;
    ins_bound_growth(plan,
                     model->has_p0 ? ins_upload_field(&plan->current, &plan->grid, pressure, &model->p0) : 0);
    float *density = ins_acoustic_of(plan)->run.ripple.density;
    if (density)
        ins_upload_field(&plan->current, &plan->grid, density, &model->medium.rho0);
    ins_start_history(plan);
    ins_schedule schedule;
    for (int target = 0; target < INS_DRIVEN; target++)
        for (int r = 0; r < patterns_of(plan, target); r++) {
            ins_add_source_pattern(ins_begin(&schedule, plan), target, r);
            ins_run_once(plan, &schedule, r);
        }
}

static void add_others(ins_schedule *schedule)
{
    for (int target = 0; target < INS_DRIVEN; target++)
        if (patterns_of(schedule->plan, target))
            ins_add_source_pattern(schedule, target, 0);
    const ins_change_map *change = &ins_acoustic_of(schedule->plan)->run.sums.change;
    if (change->count)
        ins_add_map(schedule, change->count, INS_MAP_OF(change, change));
    ins_add_history_reviews(schedule);
    /* Few runs need this step, so it is compiled early only for a cache, whose user may have no compiler. */
    if (schedule->plan->platform.backend->pretends)
        ins_add_silent_step(schedule);
}

/* ---- The state ---- */

static ins_state_kind kind_of(ins_statistic statistic)
{
    return ins_covers_grid(statistic) ? INS_STATE_FIELD : INS_STATE_SENSORS;
}

static void add_flux_history(ins_state_list *list, const ins_flux_map *flux, ins_state_kind kind)
{
    static const char *const names[] = {"p_before_1", "p_before_2", "u_x_before", "u_y_before", "u_z_before"};
    for (int i = 0; flux->count && i < INS_COUNT(names) && i < INS_FLUX_LEAD + flux->axes; i++)
        ins_add_state(list, names[i], kind == INS_STATE_FIELD ? "_all" : "", kind,
                      flux->earlier + i * flux->count);
}

static void add_window_sums(ins_state_list *list, const ins_plan *plan)
{
    const ins_window_sums *sums = &ins_acoustic_of(plan)->run.sums;
    for (int quantity = 0; quantity < INS_QUANTITIES; quantity++)
        for (int statistic = 0; statistic < INS_FINAL; statistic++)
            if (ins_needs_window(statistic) && !ins_is_integral(statistic) &&
                plan->recorder.result[quantity][statistic])
                ins_add_state(list, ins_result_name(quantity, statistic).text, "_sum", kind_of(statistic),
                              plan->recorder.result[quantity][statistic]);
    add_flux_history(list, &sums->sensed.flux, INS_STATE_SENSORS);
    add_flux_history(list, &sums->whole.flux, INS_STATE_FIELD);
    if (sums->change.count)
        ins_add_state(list, "p_amp_before", "", sums->whole.tones.count ? INS_STATE_FIELD : INS_STATE_SENSORS,
                      sums->change.amplitude);
}

static void add_medium_state(ins_state_list *list, const ins_acoustic_run *run)
{
    for (int l = 0; l < INS_MOST_MEMORIES && run->memory[l]; l++)
        ins_add_state(list, "memory_", (const char[]){(char)('1' + l), '\0'}, INS_STATE_FIELD,
                      run->memory[l]);
    if (run->viscosity)
        ins_add_state(list, "viscosity", "", INS_STATE_FIELD, run->viscosity);
    for (int i = 0; i < INS_RIPPLE_TAPS && run->ripple.earlier; i++)
        ins_add_state(list, "p_sample_", (const char[]){(char)('1' + i), '\0'}, INS_STATE_FIELD,
                      run->ripple.earlier + i * run->ripple.field_floats);
    for (int i = 0; i < INS_COUNT(run->troughs.state) && run->troughs.pressure; i++)
        ins_add_state(list, "trough_", i ? "2" : "1", INS_STATE_FIELD, run->troughs.state[i]);
    if (run->gas_outflow) { /* in the PML's corners, the gas's part of the density belongs to no axis */
        ins_add_state(list, "gas_outflow", "", INS_STATE_FIELD, run->gas_outflow);
        ins_add_state(list, "rho", "", INS_STATE_FIELD, run->density.sum);
    }
}

static void list_state(const ins_plan *plan, ins_state_list *list)
{
    static const char *const axes[] = {"x", "y", "z"}, *const quantities[] = {"u_x", "u_y", "u_z", "p"};
    static const char *const statistics[INS_STATISTICS] = {[INS_RMS] = "_squares",
                                                           "_max",
                                                           "_min",
                                                           [INS_MAX_ALL] = "_max_all",
                                                           "_min_all",
                                                           [INS_RUN_MAX] = "_run_max",
                                                           "_run_min",
                                                           "_run_sum2",
                                                           "_ripple",
                                                           "_greatest"};
    const ins_acoustic_run *run = &ins_acoustic_of(plan)->run;
    const int dimensions = ins_dimensions(plan->model);
    for (int axis = 0; axis < dimensions; axis++) {
        ins_state_entry *part = ins_add_state(list, "rho_", axes[axis], INS_STATE_PART, NULL);
        part->split = &run->density;
        part->axis = axis;
    }
    for (int axis = 0; axis < dimensions; axis++)
        ins_add_state(list, quantities[axis], "", INS_STATE_FIELD, run->velocity[axis]);
    ins_add_state(list, quantities[INS_P], "", INS_STATE_FIELD, run->pressure);
    add_medium_state(list, run);
    for (int quantity = 0; quantity < INS_DRIVEN; quantity++)
        for (int statistic = 0; statistic < INS_STATISTICS; statistic++) {
            float *values = plan->recorder.result[quantity][statistic];
            const bool shared =
                statistic >= INS_RUN_MAX && statistic <= INS_RUN_MIN &&
                values == plan->recorder.result[quantity][statistic - INS_RUN_MAX + INS_MAX_ALL];
            if (values && statistics[statistic] && !shared &&
                (ins_covers_grid(statistic) || plan->model->recording.sensors.count > 0))
                ins_add_state(list, quantities[quantity], statistics[statistic], kind_of(statistic), values);
        }
    add_window_sums(list, plan);
    ins_list_history(plan, list);
    const ins_trace_map *trace = &plan->recorder.sensors.trace;
    if (trace->planes)
        ins_add_state(list, INS_TRACE_STATE, "", INS_STATE_SHARED, trace->values)->count =
            plan->model->steps * trace->planes;
}

/* ---- Reviews ---- */

static int64_t next_review(const ins_plan *plan)
{
    const int64_t own = ins_min(ins_next_comparison(plan, plan->steps_done), ins_next_look_at_growth(plan));
    return ins_min(own, ins_next_history_review(plan, plan->steps_done));
}

static ins_status review(ins_plan *plan, ins_error *err)
{
    if (ins_next_comparison(plan, plan->steps_done - 1) == plan->steps_done)
        INS_TRY(ins_compare_windows(plan, err));
    INS_TRY(ins_review_history(plan, err));
    INS_TRY(ins_review_steepness(plan, err));
    return ins_review_growth(plan, err);
}

static ins_status conclude(const ins_plan *plan, const ins_log *log, ins_error *err)
{
    (void)err;
    ins_review_steadiness(plan, log);
    return INS_OK;
}

const ins_equations ins_acoustic_equations = {.own_bytes = sizeof(ins_acoustic),
                                              .needs = needs,
                                              .make_tables = ins_make_acoustic_tables,
                                              .allocate = allocate,
                                              .load_medium = ins_load_acoustic_medium,
                                              .start = start,
                                              .add_step = ins_add_time_step,
                                              .next_change = ins_next_kind_of_step,
                                              .add_others = add_others,
                                              .list_state = list_state,
                                              .add_resumption = ins_add_pressure_load,
                                              .check_peak = ins_check_growth,
                                              .next_review = next_review,
                                              .review = review,
                                              .introduce = ins_review_window,
                                              .conclude = conclude};
