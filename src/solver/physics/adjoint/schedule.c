/* The stages of a step of the adjoint, and of a forward step that fills the tape. */
#include "solver/physics/adjoint/adjoint.h"

#include "solver/physics/rounds.h"

#include <string.h>

static const ins_acoustic *acoustic_of(const ins_adjoint_run *run)
{
    return ins_acoustic_of(run->plan);
}

static ins_plane_stage *find_density_round(ins_schedule *schedule)
{
    ins_stage *stage = schedule->stage;
    while (stage->kind != INS_STAGE_PLANES || stage->as.planes.round.number != INS_ROUND_density)
        stage++;
    return &stage->as.planes;
}

void ins_copy_constants(ins_adjoint_run *run)
{
    ins_schedule schedule;
    ins_add_time_step(ins_begin(&schedule, run->plan), 1, false);
    memcpy(run->constants, find_density_round(&schedule)->data.constant, sizeof run->constants);
}

void ins_add_taped_step(ins_schedule *schedule, const ins_adjoint_run *run, int64_t step, bool last)
{
    ins_add_time_step(schedule, step, last);
    ins_plane_stage *stage = find_density_round(schedule);
    stage->round = INS_ROUND_OF(taped, stage->round.features | (run->features & INS_FEATURE_TAPED_PRESSURE));
    stage->data.state[INS_TAPE] = run->history.tape;
    stage->data.constant[INS_TAPE_STEPS] = run->constants[INS_TAPE_STEPS];
}

static ins_plane_stage *add_round(ins_schedule *schedule, const ins_adjoint_run *run, ins_round round,
                                  void *const *spectra)
{
    const ins_acoustic_tables *tables = &acoustic_of(run)->tables;
    ins_plane_stage *stage = ins_add_planes(schedule, round);
    ins_round_data *data = &stage->data;
    for (int line = 0; line < INS_LINES; line++) {
        stage->input[line].spectrum = line < stage->input_count ? spectra[line] : NULL;
        stage->output[line] = line < stage->output_count ? spectra[line] : NULL;
    }
    data->bands = run->bands;
    memcpy(data->constant, run->constants, sizeof data->constant);
    memcpy(data->profile, round.form.separable ? tables->profile_staggered : tables->profile,
           sizeof data->profile);
    if (round.form.separable) {
        memcpy(&data->state[INS_VELOCITY], run->velocity, sizeof run->velocity);
        memcpy(&data->state[INS_BY_MOBILITY], run->by_mobility, sizeof run->by_mobility);
        return stage;
    }
    memcpy(&data->state[INS_RECALL], run->recall, sizeof run->recall);
    data->state[INS_TAPE] = run->history.tape;
    data->state[INS_CARRY] = run->carry.sum;
    data->state[INS_BY_SOURCE] = run->by_source;
    data->state[INS_BY_FACTOR] = run->by_factor;
    data->split_x = run->carry.part[0];
    data->pml_low = run->carry.pml_low;
    data->pml_high = run->carry.pml_high;
    return stage;
}

/* A round whose input a is the derivative along axis a of the adjoint's spectrum a. */
static ins_plane_stage *add_after_derivatives(ins_schedule *schedule, const ins_adjoint_run *run,
                                              ins_round round, const ins_complex *const derivative[3])
{
    const int last = run->plan->grid.dimensions - 1;
    ins_filter_stage *filters = ins_add_filters(schedule);
    for (int axis = 0; axis <= last; axis++)
        ins_add_filter(schedule, filters, run->spectrum[axis], false, acoustic_of(run)->tables.kappa);
    filters->filter[last].input[0].multiplier = derivative[last];
    ins_plane_stage *stage = add_round(schedule, run, round, run->spectrum);
    stage->input[0].along_x = derivative[0];
    stage->input[1].along_y = last == 2 ? derivative[1] : NULL;
    return stage;
}

/* The source's filter is symmetric. What comes out of it is left in `by_source`, where it is listened to. */
static void add_feedback(ins_schedule *schedule, const ins_adjoint_run *run)
{
    const ins_field_sources *forward = &acoustic_of(run)->run.sources[INS_P];
    void *const *spectra = run->plan->spectrum;
    const bool correlated = run->task->by_rho0 && run->driven == INS_P;
    if (correlated && !forward->gains)
        ins_add_source_pattern(schedule, INS_P, 0);
    ins_plane_stage *load =
        add_round(schedule, run, INS_ROUND_OF(feedback, correlated ? run->features : 0), spectra);
    if (run->driven != INS_P)
        load->data.state[INS_BY_SOURCE] = run->velocity[run->driven];
    if (correlated)
        ins_connect_patterns(forward, &load->data.sources[0]);
    if (!run->listener.count)
        return;
    const ins_acoustic_tables *tables = &acoustic_of(run)->tables;
    const int last = run->plan->grid.dimensions - 1;
    ins_filter *filter =
        ins_add_filter(schedule, ins_add_filters(schedule), spectra[0], false, tables->source_correction);
    filter->output[0].multiplier = tables->source_taper[last];
    ins_plane_stage *store = ins_add_planes(schedule, INS_ROUND_OF(store, 0));
    store->input[0].along_x = tables->source_taper[0];
    store->input[0].along_y = last == 2 ? tables->source_taper[1] : NULL;
    store->data.field[0].values = run->by_source;
    store->data.watched = run->listened;
    ins_add_map(schedule, run->listener.count, INS_MAP_OF(listen, &run->listener));
}

static void add_correlation(ins_schedule *schedule, const ins_adjoint_run *run, int starting)
{
    const ins_plan *plan = run->plan;
    const int last = plan->grid.dimensions - 1;
    add_round(schedule, run, INS_ROUND_OF(replay, run->features | starting), plan->spectrum);
    ins_filter *gradient = ins_add_filter(schedule, ins_add_filters(schedule), plan->spectrum[0], false,
                                          acoustic_of(run)->tables.kappa);
    gradient->output_count = 2;
    gradient->output[1].spectrum = plan->spectrum[last];
    gradient->output[1].multiplier = plan->operators.to_staggered[last];
    void *const spectra[INS_LINES] = {plan->spectrum[0], plan->spectrum[last == 1], plan->spectrum[2]};
    ins_plane_stage *stage = add_round(schedule, run, INS_ROUND_OF(correlation, starting), spectra);
    stage->input[0].along_x = plan->operators.to_staggered[0];
    stage->input[1].along_y = last == 2 ? plan->operators.to_staggered[1] : NULL;
}

static void connect_objective(const ins_adjoint_run *run, ins_quantity quantity, ins_injection *injection)
{
    const ins_span_sources *objective = &run->objective[quantity];
    *injection = (ins_injection){
        .spans = objective->spans, .keep = objective->stage.keep, .add = objective->stage.add};
}

static void add_velocity_round(ins_schedule *schedule, const ins_adjoint_run *run, int starting)
{
    const ins_round round = INS_ROUND_OF(adjoint_velocity, starting);
    ins_plane_stage *stage =
        starting ? add_round(schedule, run, round, run->spectrum)
                 : add_after_derivatives(schedule, run, round, run->plan->operators.to_staggered);
    for (int axis = 0; axis < run->plan->grid.dimensions; axis++)
        connect_objective(run, axis, &stage->data.sources[axis]);
    if (run->task->by_rho0)
        add_correlation(schedule, run, starting);
}

static void add_pressure_round(ins_schedule *schedule, const ins_adjoint_run *run, ins_round round)
{
    ins_plane_stage *stage = add_after_derivatives(schedule, run, round, run->plan->operators.from_staggered);
    connect_objective(run, INS_P, &stage->data.sources[0]);
}

void ins_add_adjoint_step(ins_schedule *schedule, const ins_adjoint_run *run, int64_t step)
{
    for (int quantity = 0; quantity < INS_DRIVEN; quantity++)
        if (run->objective[quantity].spans)
            ins_add_stage(schedule, INS_STAGE_DRIVE)->as.drive = run->objective[quantity].stage;
    if (step == 0 && run->plan->model->has_p0) {
        add_velocity_round(schedule, run, INS_FEATURE_STARTING);
        add_pressure_round(schedule, run, INS_ROUND_OF(adjoint_start, run->features));
        return;
    }
    const bool fed_back = step < run->source_steps;
    const int feedback = fed_back && run->driven == INS_P ? INS_FEATURE_FEEDBACK : 0;
    add_pressure_round(schedule, run, INS_ROUND_OF(adjoint_density, run->features | feedback));
    add_velocity_round(schedule, run, 0);
    if (fed_back)
        add_feedback(schedule, run);
}
