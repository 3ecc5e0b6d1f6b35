#include "job/file_run.h"

#include "base/os/lock.h"
#include "files/export.h"
#include "job/job_files.h"
#include "job/solve_to_file.h"
#include "problem/check.h"
#include "problem/report.h"

#include <inttypes.h>

static ins_status fill_kernel_cache(const ins_options *options, const ins_monitor *monitor,
                                    ins_problem *problem, ins_error *err)
{
    const int sm = (int)options->kernels_for;
    INS_TRY(ins_open_problem(options, monitor, NULL, problem, err));
    INS_TRY(ins_problem_complete(problem, err));
    INS_TRY(ins_sim_precompile(&problem->model, sm, err));
    ins_say(&monitor->log, INS_LOG_INFO, "Cached    the kernels for sm_%d", sm);
    return INS_OK;
}

static ins_status export_scene(const ins_options *options, const ins_monitor *monitor, ins_problem *problem,
                               ins_error *err)
{
    const ins_model *model = &problem->model;
    INS_TRY(ins_ranks_keep(options->ranks, 1, err));
    INS_TRY(ins_check_named_files(options, err));
    INS_TRY(ins_open_problem_to_file(options, monitor, NULL, problem, err));
    INS_TRY(ins_problem_complete(problem, err));
    ins_report_problem(problem);
    ins_findings findings;
    INS_TRY(ins_problem_check(problem, NULL, &findings, err));
    if (model->medium.no_dispersion || model->medium.no_absorption)
        ins_say(&monitor->log, INS_LOG_WARNING, "a k-Wave file cannot leave out a term of the power law");
    const ins_header header = ins_problem_header(problem);
    INS_TRY(ins_export(model, &header, options->output, &monitor->stop, err));
    ins_say(&monitor->log, INS_LOG_INFO, "Exported  %s, to be sampled from step %" PRId64 " (-s)",
            options->output, model->recording.first_step + 1);
    return INS_OK;
}

static void try_cuda_aware_mpi(ins_ranks *ranks, const ins_log *log)
{
    ranks->takes_device_memory = !ranks->transport->lacks_cuda();
    if (!ranks->takes_device_memory)
        ins_say(log, INS_LOG_WARNING, "this MPI is not CUDA-aware, so --cuda_aware_mpi is ignored");
}

static ins_status run_task(const ins_options *options, ins_monitor *monitor, bool *finished, ins_error *err)
{
    const int64_t task[] = {options->kernels_for, options->export, options->input != NULL,
                            options->checkpoint_file != NULL, options->checkpoint_timesteps};
    INS_TRY(ins_expect_same(options->ranks, task, sizeof task,
                            "its flags are not those of rank 0; expected the same on all", err));
    if (!options->kernels_for && !options->export)
        return ins_solve_to_file(options, monitor, finished, err);
    ins_problem problem = {0};
    const ins_status status = options->kernels_for ? fill_kernel_cache(options, monitor, &problem, err)
                                                   : export_scene(options, monitor, &problem, err);
    ins_problem_close(&problem);
    *finished = status == INS_OK && !options->kernels_for;
    return status;
}

ins_status ins_run_files(const ins_options *options, ins_monitor *monitor, bool *finished, ins_error *err)
{
    *finished = false;
    if (options->ranks && options->cuda_aware_mpi)
        try_cuda_aware_mpi(options->ranks, &monitor->log);
    ins_library_lock_take();
    const ins_status status = run_task(options, monitor, finished, err);
    ins_library_lock_give();
    return status;
}
