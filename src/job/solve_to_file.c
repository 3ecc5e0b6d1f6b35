/* All ranks load and step together. The leader alone has the output and saves the checkpoint. */
#include "job/solve_to_file.h"

#include "base/numbers.h"
#include "base/os/clock.h"
#include "base/os/host.h"
#include "base/os/lock.h"
#include "base/text.h"
#include "files/checkpoint.h"
#include "files/output.h"
#include "job/job_files.h"
#include "job/receiver.h"
#include "job/refine.h"
#include "job/report.h"
#include "job/transmissions.h"
#include "problem/report.h"

#include <inttypes.h>

typedef struct {
    ins_options *options; /* a copy, which takes the checkpoint's format and grid, and each transmission */
    const ins_monitor *monitor;
    const ins_log *log;
    bool leads;
    double started, phase_started;
    ins_history history;
    ins_fingerprint fingerprint;
    bool resuming, stepped, finished;
    ins_problem problem;
    ins_transmissions transmissions;
    ins_output *output;
    ins_checkpoint *checkpoint; /* NULL without checkpoints */
} file_run;

static void end_phase(file_run *run, ins_phase phase)
{
    const double now = ins_seconds();
    run->history.seconds[phase] += now - run->phase_started;
    run->phase_started = now;
}

static ins_status claim_files(file_run *run, ins_error *err)
{
    INS_TRY(ins_output_claim(run->options->output, &run->output, err));
    if (!run->options->checkpoint_file)
        return INS_OK;
    INS_TRY(ins_checkpoint_open(run->options->checkpoint_file, false, &run->checkpoint, err));
    const ins_history *found = ins_checkpoint_found(run->checkpoint);
    run->resuming = found != NULL;
    run->history = found ? *found : (ins_history){.run = ins_unique_number() | 1};
    return INS_OK;
}

/* The other ranks read their planes from the checkpoint that the leader has found. */
static ins_status join_resumption(file_run *run, ins_error *err)
{
    ins_ranks *ranks = run->options->ranks;
    ins_paused_grid *paused = &run->options->paused;
    run->options->resumed_format = 0; /* a finer grid starts afresh */
    *paused = (ins_paused_grid){0};
    INS_TRY(ins_broadcast(ranks, 0, &run->resuming, sizeof run->resuming, err));
    if (!run->resuming)
        return INS_OK;
    if (run->leads) {
        ins_checkpoint_points(run->checkpoint, paused->points);
        ins_output_read_paused(run->output, run->history.run, paused);
    }
    INS_TRY(ins_broadcast(ranks, 0, paused, sizeof *paused, err));
    if (!run->leads)
        INS_TRY(ins_checkpoint_open(run->options->checkpoint_file, true, &run->checkpoint, err));
    const ins_history *found = ins_checkpoint_found(run->checkpoint);
    run->options->resumed_format = ins_checkpoint_format(run->checkpoint);
    const int refinements = ins_checkpoint_number(run->checkpoint, INS_REFINEMENTS_LINE);
    if (refinements && !run->options->points_per_wavelength) {
        run->options->refinements = refinements;
        run->options->points_per_wavelength = ins_checkpoint_number(run->checkpoint, INS_POINTS_LINE);
    }
    return ins_expect_same(ranks, found, sizeof *found,
                           "its checkpoint is not that of rank 0; expected a folder that all machines share",
                           err);
}

static ins_status match_checkpoint(const file_run *run, bool complete, ins_error *err)
{
    return run->resuming ? ins_checkpoint_match(run->checkpoint, &run->fingerprint, complete, err) : INS_OK;
}

static ins_status plan_output(file_run *run, ins_error *err)
{
    const ins_options *options = run->options;
    ins_header header = ins_problem_header(&run->problem);
    ins_add_transmissions(&header, run->transmissions);
    INS_TRY(ins_output_plan(run->output, &run->problem.model, &header, options->copy_sensor_mask, err));
    ins_report_problem(&run->problem);
    ins_say(run->log, INS_LOG_INFO, "Output    %s, %s%s", options->output,
            ins_bytes_text(ins_output_bytes(run->output)).text,
            options->compression ? " before compression" : "");
    ins_report_ranks(run->log, &run->problem.model, options->ranks);
    return INS_OK;
}

/* The quick checks come first, so that a mistake is reported at once however large the file. */
static ins_status load(file_run *run, ins_error *err)
{
    INS_TRY(ins_check_named_files(run->options, err));
    if (run->leads)
        INS_TRY(claim_files(run, err));
    INS_TRY(join_resumption(run, err));
    ins_fingerprint *fingerprint = run->options->checkpoint_file ? &run->fingerprint : NULL;
    INS_TRY(ins_open_problem_to_file(run->options, run->monitor, fingerprint, &run->problem, err));
    INS_TRY(match_checkpoint(run, false, err)); /* before another scene is laid on the paused grid */
    INS_TRY(ins_choose_transmissions(run->options, &run->problem, &run->transmissions, err));
    INS_TRY(match_checkpoint(run, false, err));
    INS_TRY(ins_problem_complete(&run->problem, err));
    if (run->leads)
        INS_TRY(plan_output(run, err));
    end_phase(run, INS_LOADING);
    return INS_OK;
}

static ins_status resume_output(file_run *run, ins_error *err)
{
    const ins_status status = ins_output_resume(run->output, &run->history,
                                                ins_sim_describe(run->problem.sim), &run->finished, err);
    INS_TRY(ins_checkpoint_refuse(run->checkpoint, status, err));
    ins_say(run->log, INS_LOG_INFO, "Resuming  %s after %s %" PRId64, run->options->checkpoint_file,
            ins_step_word(&run->problem.model), run->history.steps_done);
    return INS_OK;
}

static ins_status prepare_files(file_run *run, ins_error *err)
{
    INS_TRY(run->resuming
                ? resume_output(run, err)
                : ins_output_create(run->output, &run->history, ins_sim_describe(run->problem.sim), err));
    if (run->checkpoint && !run->finished)
        INS_TRY(ins_checkpoint_prepare(run->checkpoint, &run->problem.model, run->problem.sim,
                                       &run->fingerprint, err));
    return INS_OK;
}

static ins_status prepare(file_run *run, ins_error *err)
{
    INS_TRY(ins_problem_start(&run->problem, err));
    INS_TRY(match_checkpoint(run, true, err));
    if (run->resuming)
        INS_TRY(ins_checkpoint_restore(run->checkpoint, &run->problem.model, run->problem.sim,
                                       &run->monitor->stop, err));
    if (run->leads)
        INS_TRY(prepare_files(run, err));
    INS_TRY(ins_broadcast(run->problem.model.ranks, 0, &run->finished, sizeof run->finished, err));
    end_phase(run, INS_PREPARING);
    run->history.seconds[INS_PREPARING] -= run->problem.read_seconds;
    run->history.seconds[INS_LOADING] += run->problem.read_seconds;
    return INS_OK;
}

static ins_status run_steps(file_run *run, ins_error *err)
{
    const ins_options *options = run->options;
    const ins_leg leg = {
        .monitor = run->monitor,
        .model = &run->problem.model,
        .most_steps = options->checkpoint_timesteps,
        .deadline = options->checkpoint_interval ? run->started + (double)options->checkpoint_interval : 0,
        .percent_step = options->progress_interval,
        .samples = run->leads ? ins_output_write_samples : NULL,
        .samples_context = run->output,
        .output = run->output,
    };
    ins_library_lock_give(); /* samples go straight to the file, so other jobs may use HDF5 meanwhile */
    const ins_status status = ins_leg_run_received(&leg, &run->problem, run->checkpoint != NULL, err);
    ins_library_lock_take();
    INS_TRY(status);
    run->history.steps_done = ins_sim_steps_done(run->problem.sim);
    end_phase(run, INS_STEPPING);
    return INS_OK;
}

static ins_status keep_transmission(file_run *run, ins_error *err)
{
    INS_TRY(ins_problem_conclude(&run->problem, err));
    INS_TRY(ins_output_write_results(run->output, run->problem.sim, err));
    return ins_sim_dismiss(run->problem.sim, err);
}

static ins_status next_transmission(file_run *run, ins_error *err)
{
    INS_TRY(run->leads ? keep_transmission(run, err) : ins_sim_serve(run->problem.sim, err));
    end_phase(run, INS_FINISHING);
    ins_say(run->log, INS_LOG_INFO, "Starting  transmission %" PRId64 " of %d", ++run->options->transmission,
            run->transmissions.count);
    INS_TRY(ins_problem_complete(&run->problem, err));
    INS_TRY(ins_problem_start(&run->problem, err));
    const ins_header header = ins_problem_header(&run->problem);
    if (run->leads)
        ins_output_next_transmission(run->output, &header);
    end_phase(run, INS_PREPARING);
    return INS_OK;
}

/* Ends with the last transmission, or with one that is stopped. The output's Nt is that of the longest. */
static ins_status step(file_run *run, ins_error *err)
{
    INS_TRY(run_steps(run, err));
    while (run->options->transmission < run->transmissions.count && ins_sim_finished(run->problem.sim)) {
        const int64_t longest = run->history.steps_done;
        INS_TRY(next_transmission(run, err));
        INS_TRY(run_steps(run, err));
        if (ins_sim_finished(run->problem.sim))
            run->history.steps_done = ins_max(longest, run->history.steps_done);
    }
    return INS_OK;
}

/* The order survives a kill at any point: the output is never behind the checkpoint. The results so far come
 * last, as the checkpoint can give them again. */
static ins_status pause_run(file_run *run, ins_error *err)
{
    const ins_text done = ins_progress_text(&run->problem.model, run->history.steps_done);
    if (!run->checkpoint)
        return ins_fail(err, INS_ESTOPPED, "stopped after %s; nothing was saved", done.text);
    INS_TRY(ins_output_stamp(run->output, &run->history, ins_sim_describe(run->problem.sim), err));
    INS_TRY(ins_checkpoint_save(run->checkpoint, run->problem.sim, &run->history, err));
    INS_TRY(ins_output_publish(run->output, &run->history, err));
    INS_TRY(ins_output_write_results(run->output, run->problem.sim, err));
    INS_TRY(ins_sim_dismiss(run->problem.sim, err));
    end_phase(run, INS_FINISHING);
    ins_report_times(run->log, &run->history);
    const char *waiting = ins_output_waiting_name(run->output);
    if (waiting)
        ins_say(run->log, INS_LOG_WARNING,
                "%s is the finished result of an earlier run, and stays until this one finishes. The paused "
                "output is %s",
                run->options->output, waiting);
    ins_error where;
    ins_explain(&where, "after %s; the same command resumes from %s", done.text,
                run->options->checkpoint_file);
    if (run->monitor->stop)
        return ins_fail(err, INS_ESTOPPED, "stopped %s", where.message);
    ins_say(run->log, INS_LOG_INFO, "Paused    %s", where.message);
    return INS_OK;
}

/* A side file or a compressed copy that cannot be written fails the run, but must not cost its results. If
 * there is a checkpoint, the same command tries again from there. If not, the output is published first. */
static ins_status finish(file_run *run, ins_error *err)
{
    const ins_sim_info *device = ins_sim_describe(run->problem.sim);
    const ins_packing packing = {(int)run->options->compression, device->threads, &run->monitor->stop};
    ins_error side_error, copy_error;
    const ins_status side = ins_problem_conclude(&run->problem, &side_error);
    if (side != INS_OK && (side != INS_EIO || run->resuming))
        return ins_fail(err, side, "%s", side_error.message);
    INS_TRY(ins_output_write_results(run->output, run->problem.sim, err));
    INS_TRY(ins_sim_dismiss(run->problem.sim, err));
    const bool trimmed = ins_output_end_at(run->output, run->history.steps_done);
    const ins_status copy = packing.level || trimmed ? ins_output_compress(run->output, &packing,
                                                                           &run->history, device, &copy_error)
                                                     : INS_OK;
    if (copy != INS_OK && run->resuming)
        return ins_fail(err, copy, "%s", copy_error.message);
    end_phase(run, INS_FINISHING);
    INS_TRY(ins_output_stamp(run->output, &run->history, device, err));
    INS_TRY(ins_output_publish(run->output, &run->history, err));
    ins_report_times(run->log, &run->history);
    if (side != INS_OK || copy != INS_OK)
        return ins_fail(err, side != INS_OK ? side : copy, "%s. The results are kept in %s%s%s",
                        side != INS_OK ? side_error.message : copy_error.message, run->options->output,
                        copy != INS_OK ? ", uncompressed" : "",
                        copy != INS_OK && trimmed ? "; its series hold zeros after step Nt" : "");
    run->finished = true;
    return INS_OK;
}

static ins_status follow(file_run *run, ins_error *err)
{
    if (run->finished)
        return INS_OK;
    INS_TRY(step(run, err));
    INS_TRY(ins_sim_serve(run->problem.sim, err));
    if (run->monitor->stop && !ins_sim_finished(run->problem.sim))
        return ins_fail(err, INS_ESTOPPED, "rank %d was told to stop", run->problem.model.ranks->rank);
    return INS_OK;
}

static ins_status run_leg(file_run *run, ins_error *err)
{
    INS_TRY(load(run, err));
    INS_TRY(prepare(run, err));
    if (!run->leads)
        return follow(run, err);
    if (!run->finished) {
        INS_TRY(step(run, err));
        run->stepped = true;
        if (!ins_sim_finished(run->problem.sim))
            return pause_run(run, err);
        INS_TRY(finish(run, err));
    }
    if (run->checkpoint)
        INS_TRY(ins_checkpoint_remove(run->checkpoint, err));
    ins_say(run->log, INS_LOG_INFO, "Finished  %s", run->options->output);
    return INS_OK;
}

typedef struct {
    ins_options options;
    const ins_monitor *monitor;
    double started;
    bool finished;
} file_job;

/* An attempt that calls for a finer grid fails, so it publishes nothing. Its checkpoint is of no more use. */
static ins_status run_attempt(void *context, ins_verdict *verdict, ins_error *err)
{
    file_job *job = context;
    file_run run = {&job->options,      job->monitor,
                    &job->monitor->log, ins_leads(job->options.ranks),
                    job->started,       .phase_started = ins_seconds()};
    const ins_status status = run_leg(&run, err);
    const ins_status removed =
        run.problem.finer_points && run.checkpoint ? ins_checkpoint_remove(run.checkpoint, err) : INS_OK;
    *verdict = (ins_verdict){removed == INS_OK ? run.problem.finer_points : 0, run.stepped};
    job->finished = run.finished;
    ins_checkpoint_close(run.checkpoint);
    ins_output_close(run.output);
    ins_problem_close(&run.problem);
    return removed == INS_OK ? status : removed;
}

ins_status ins_solve_to_file(const ins_options *options, ins_monitor *monitor, bool *finished, ins_error *err)
{
    file_job job = {*options, monitor, .started = ins_seconds()};
    const ins_status status = ins_solve_refining(run_attempt, &job, &job.options, &monitor->log, err);
    *finished = job.finished;
    return status;
}
