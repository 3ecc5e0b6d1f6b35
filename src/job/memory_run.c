#include "job/memory_run.h"

#include "base/os/lock.h"
#include "job/receiver.h"
#include "job/refine.h"
#include "job/report.h"

typedef struct {
    ins_session *session;
    ins_problem *problem;
    const ins_options *options;
    const ins_monitor *monitor;
    ins_results *results;
    ins_output *output;
} memory_run;

/* Arrays alone touch no library that needs the lock. */
static void hold_libraries(const ins_session *session, bool held)
{
    if (session->reads_files)
        (held ? ins_library_lock_take : ins_library_lock_give)();
}

void ins_session_change_model(ins_session *session)
{
    if (!session->spare)
        session->spare = ins_problem_take_device(&session->problem);
    if (session->has_run && !session->files_read.inputs) {
        session->files_read = session->problem.files;
        session->problem.files = (ins_file_list){0};
    }
    hold_libraries(session, true);
    ins_problem_close(&session->problem);
    hold_libraries(session, false);
    session->open = session->has_run = false;
}

void ins_session_release(ins_session *session)
{
    ins_session_change_model(session);
    ins_sim_destroy(session->spare);
    session->spare = NULL;
}

void ins_session_end(ins_session *session)
{
    ins_session_release(session);
    ins_file_list_clear(&session->files_read);
    *session = (ins_session){0};
}

ins_status ins_session_check_files(const ins_session *session, const ins_options *options, ins_error *err)
{
    const char *path = ins_changed_input(&session->files_read, options->scene_copy ? options->scene : NULL);
    if (!path)
        return INS_OK;
    return ins_fail(err, INS_EINPUT,
                    "%s has changed since an earlier run read it, and this run must read it again; to use it "
                    "as it is now, set %s again",
                    path, options->input ? "input" : "the scene");
}

/* A problem takes up any other option when it is completed again. */
static bool suits(const ins_session *session, const ins_options *options)
{
    const ins_placement now = ins_options_placement(options), *then = &session->placement;
    const bool renames_files =
        session->problem.files.outputs && options->transmission != session->transmission;
    return !renames_files && now.device == then->device && now.gpu == then->gpu &&
           now.threads == then->threads &&
           !(options->input &&
             (options->benchmark != session->benchmark || options->alpha_mode != session->alpha_mode));
}

static ins_status open_problem(const memory_run *run, ins_error *err)
{
    ins_session *session = run->session;
    INS_TRY(ins_session_check_files(session, run->options, err));
    INS_TRY(ins_open_problem(run->options, run->monitor, NULL, run->problem, err));
    session->open = true;
    session->placement = run->problem->settings.placement;
    run->problem->spare = session->spare;
    session->spare = NULL;
    session->benchmark = run->options->benchmark;
    session->alpha_mode = run->options->alpha_mode;
    session->transmission = run->options->transmission;
    return INS_OK;
}

static ins_status prepare(memory_run *run, ins_error *err)
{
    ins_problem *problem = run->problem;
    if (!run->session->open)
        INS_TRY(open_problem(run, err));
    INS_TRY(ins_problem_complete(problem, err));
    ins_report_problem(problem);
    INS_TRY(ins_problem_start(problem, err));
    const ins_header header = ins_problem_header(problem);
    INS_TRY(ins_output_in_memory(&problem->model, &header, &run->output, err));
    return ins_results_prepare(run->results, &problem->model, &header, run->output, err);
}

static ins_status step(memory_run *run, ins_error *err)
{
    ins_sim *sim = run->problem->sim;
    const ins_leg leg = {.monitor = run->monitor,
                         .model = &run->problem->model,
                         .percent_step = run->options->progress_interval,
                         .samples = ins_output_write_samples,
                         .samples_context = run->output,
                         .output = run->output};
    INS_TRY(ins_leg_run_received(&leg, run->problem, false, err));
    if (ins_sim_finished(sim))
        return INS_OK;
    return ins_fail(err, INS_ESTOPPED, "stopped after %s",
                    ins_progress_text(leg.model, ins_sim_steps_done(sim)).text);
}

static ins_status finish(const memory_run *run, ins_error *err)
{
    ins_problem *problem = run->problem;
    INS_TRY(ins_problem_conclude(problem, err));
    INS_TRY(ins_output_write_results(run->output, problem->sim, err));
    if (run->options->refinements && run->options->points_per_wavelength) {
        double *points;
        INS_TRY(ins_results_add(run->results, "refined_points", "", (ins_values){.type = INS_FLOAT64},
                                (void *)&points, err));
        *points = (double)run->options->points_per_wavelength;
    }
    return ins_results_complete(run->results, problem, err);
}

static ins_status run_attempt(void *context, ins_verdict *verdict, ins_error *err)
{
    memory_run run = *(memory_run *)context;
    ins_session *session = run.session;
    if (!suits(session, run.options))
        ins_session_release(session);
    session->reads_files = ins_options_name_a_file(run.options);
    hold_libraries(session, true);
    ins_status status = prepare(&run, err);
    hold_libraries(session, false);
    if (status == INS_OK)
        status = step(&run, err);
    verdict->stepped = status == INS_OK;
    hold_libraries(session, true);
    if (status == INS_OK)
        status = finish(&run, err);
    verdict->finer_points = session->problem.finer_points;
    session->problem.finer_points = 0;
    hold_libraries(session, false);
    ins_output_close(run.output);
    session->has_run |= status == INS_OK;
    if (status != INS_OK)
        ins_results_clear(run.results);
    /* Until a run has succeeded, the remedy for a failure may lie in the files. */
    if (!session->has_run || status == INS_EDEVICE || status == INS_ENOMEM)
        ins_session_release(session);
    return status;
}

ins_status ins_run_in_memory(ins_session *session, ins_options *options, ins_monitor *monitor,
                             ins_results *results, ins_error *err)
{
    memory_run run = {session, &session->problem, options, monitor, .results = results};
    return ins_solve_refining(run_attempt, &run, options, &monitor->log, err);
}

ins_status ins_session_reserve_grid(ins_session *session, ins_options *options, const ins_monitor *monitor,
                                    ins_error *err)
{
    const memory_run run = {session, &session->problem, options, .monitor = monitor};
    if (!options->scene && !options->scene_text)
        return INS_OK;
    if (!suits(session, options))
        ins_session_release(session);
    session->reads_files = true;
    hold_libraries(session, true);
    ins_status status = session->open ? INS_OK : open_problem(&run, err);
    if (status == INS_OK)
        status = ins_problem_describe(run.problem, err);
    hold_libraries(session, false);
    const double spacing = run.problem->request.axis[0].spacing;
    if (status == INS_OK && (options->reserved_spacing == 0 || spacing < options->reserved_spacing))
        options->reserved_spacing = spacing;
    if (status != INS_OK && !session->has_run)
        ins_session_release(session);
    return status;
}
