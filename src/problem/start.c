/* Starts the simulations of a problem: the main one, and trials. */
#include "problem/parts.h"

#include "base/stop.h"
#include "problem/check.h"
#include "problem/report.h"
#include "problem/shocks.h"

static ins_status ready(ins_problem *problem, ins_error *err)
{
    if (problem->sim)
        return ins_sim_restart(problem->sim, err);
    ins_sim *spare = problem->spare;
    problem->spare = NULL;
    return ins_sim_replace(spare, &problem->model, &problem->settings.placement, &problem->sim, err);
}

static void discard(ins_problem *problem)
{
    ins_sim_destroy(problem->sim);
    problem->sim = NULL;
    problem->announced = false;
}

ins_status ins_problem_start(ins_problem *problem, ins_error *err)
{
    const ins_log *log = problem->settings.log;
    INS_TRY(ins_check_sensors(problem, err));
    for (int i = 0; i < problem->input_count; i++)
        if (problem->inputs[i].hooks->prepare)
            INS_TRY(problem->inputs[i].hooks->prepare(problem->inputs[i].object, problem, err));
    INS_TRY(ready(problem, err));
    const ins_sim_info *device = ins_sim_describe(problem->sim);
    if (problem->announced)
        ins_say(log, INS_LOG_INFO, "Reusing   the medium on %s", device->device);
    else
        ins_report_device(log, device);
    for (int i = 0; !problem->announced && i < problem->input_count; i++)
        if (problem->inputs[i].hooks->started)
            INS_TRY(problem->inputs[i].hooks->started(problem->inputs[i].object, problem, err));
    problem->announced = true;
    ins_findings findings;
    INS_TRY(ins_problem_check(problem, device, &findings, err));
    problem->stability = findings.stability;
    problem->model.doubtful_step = findings.doubtful_step;
    return INS_OK;
}

bool ins_still_rings(const ins_problem *problem, ins_error *cause)
{
    const double most_change = 0.01, change = ins_sim_unrest(problem->sim);
    const ins_request *request = &problem->request;
    if (request->duration > 0 || request->steps > 0 || request->step_limit > 0 || change < most_change ||
        ins_tone_frequency(request) == 0 || problem->defaults->first_format)
        return false;
    ins_explain(cause, "the field still rings after %.4g us, and changes by %.2g %% in %d periods",
                1e6 * (double)problem->model.steps * problem->model.dt, 100 * change, INS_STEADY_PERIODS);
    return true;
}

/* Such a tone gives no results over a window. Its others are right, so the run fails only if it has none. */
static ins_status check_settled(const ins_problem *problem, ins_error *err)
{
    const ins_recording *recording = &problem->model.recording;
    ins_error cause;
    if (problem->samples_end && ins_sim_steps_done(problem->sim) == problem->model.steps) {
        ins_warn(problem, INS_ITEM_DRIVE,
                 "ends before the field is steady, so amplitudes, phases, means and rms values are NaN; give "
                 "more samples");
        ins_sim_leave_out_window(problem->sim);
    }
    if (recording->arrival.missed_sensors && recording->arrival.path < 0)
        ins_sim_leave_out_window(problem->sim);
    if (!ins_still_rings(problem, &cause))
        return INS_OK;
    bool lost = false, kept = recording->snapshot_steps > 0;
    for (int quantity = 0; quantity < INS_QUANTITIES; quantity++)
        for (int statistic = 0; statistic < INS_STATISTICS; statistic++)
            *(ins_is_over_window(recording, statistic) ? &lost : &kept) |=
                recording->wanted[quantity][statistic];
    if (lost && !kept)
        return ins_fail(err, INS_EINPUT,
                        "%s, so its amplitudes would be wrong; expected " INS_REMEDY_FOR_RINGING,
                        cause.message);
    if (lost)
        ins_say(problem->settings.log, INS_LOG_WARNING,
                "%s, so its amplitudes, phases and means are NaN; give " INS_REMEDY_FOR_RINGING,
                cause.message);
    ins_sim_leave_out_window(problem->sim);
    return INS_OK;
}

ins_status ins_problem_conclude(ins_problem *problem, ins_error *err)
{
    INS_TRY(check_settled(problem, err));
    ins_status status = INS_OK;
    for (int i = 0; i < problem->input_count && status == INS_OK; i++)
        if (problem->inputs[i].hooks->conclude)
            status = problem->inputs[i].hooks->conclude(problem->inputs[i].object, problem, err);
    if (!problem->finer_points)
        ins_warn_of_steepness(problem);
    return status == INS_ESTOPPED
               ? ins_fail(err, status, "stopped after the time loop, while its results were worked out")
               : status;
}

typedef struct {
    const ins_problem *problem;
    const ins_trial *trial;
} listener;

static ins_status pass_samples(void *context, const ins_samples *samples, ins_error *err)
{
    const listener *to = context;
    return to->trial->samples(to->trial->context, &to->problem->model, samples, err);
}

static bool go_on(void *context, int64_t steps_done)
{
    (void)steps_done;
    return !ins_stop_requested(((const listener *)context)->problem->settings.stop);
}

static ins_status run_trial(ins_problem *problem, const ins_trial *trial, ins_pool *pool, ins_source *source,
                            ins_error *err)
{
    ins_model *model = &problem->model;
    ins_request request = problem->request;
    for (int target = 0; target < INS_DRIVEN; target++)
        request.drives[target] = target == INS_P ? trial->drive : NULL;
    request.duration = request.frequency = 0;
    request.steps = request.step_limit = request.first_step = 0;
    request.exported = model->has_p0 = false;
    request.heterogeneous &= trial->in_full; /* or else only the first arrival of a pulse counts */
    model->medium.nonlinear &= trial->in_full;
    model->recording = trial->recording;
    model->source_count = 1;
    model->sources = source;
    INS_TRY(ins_choose_duration(problem, &request, model, err));
    INS_TRY(ins_make_source(problem, model, trial->drive, INS_P, pool, source, err));
    INS_TRY(ready(problem, err));
    listener to = {problem, trial};
    INS_TRY(ins_sim_run(problem->sim, model->steps,
                        &(ins_observer){trial->samples ? pass_samples : NULL, go_on, &to}, err));
    INS_TRY(ins_check_stop(ins_sim_finished(problem->sim) ? NULL : problem->settings.stop, err));
    if (!ins_sim_finished(problem->sim))
        return ins_fail(err, INS_ESTOPPED, "another rank was told to stop");
    if (!ins_leads(model->ranks))
        return ins_sim_serve(problem->sim, err);
    if (trial->read)
        INS_TRY(trial->read(trial->context, problem->sim, err));
    return ins_sim_dismiss(problem->sim, err);
}

/* A simulation refers to the problem's model, so the trial borrows that. */
ins_status ins_problem_try(ins_problem *problem, const ins_trial *trial, ins_error *err)
{
    const ins_model main_run = problem->model;
    ins_pool pool = {0};
    ins_source source;
    if (main_run.medium.nonlinear)
        discard(problem);
    const ins_status status = run_trial(problem, trial, &pool, &source, err);
    if (main_run.medium.nonlinear)
        discard(problem);
    problem->model = main_run;
    ins_pool_clear(&pool);
    return status;
}
