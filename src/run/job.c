/* The public interface. */
#include "run/file_run.h"

#include <stdlib.h>

struct ins_job {
    ins_options options;
    ins_monitor monitor;
    bool finished;
};

const char *ins_version(void)
{
    return INS_VERSION;
}

ins_status ins_job_create(ins_job **out, ins_error *err)
{
    *out = calloc(1, sizeof **out);
    if (!*out)
        return ins_fail(err, INS_ENOMEM, "no memory for a job");
    (*out)->options = ins_options_default();
    return INS_OK;
}

void ins_job_destroy(ins_job *job)
{
    if (job)
        ins_options_free(&job->options);
    free(job);
}

ins_status ins_job_set(ins_job *job, const char *name, const char *value, ins_error *err)
{
    return ins_options_set(&job->options, name, value, err);
}

void ins_job_on_log(ins_job *job, ins_log_handler *handler, void *context)
{
    job->monitor.log.handler = handler;
    job->monitor.log.context = context;
}

void ins_job_on_progress(ins_job *job, ins_progress_handler *handler, void *context)
{
    job->monitor.progress = handler;
    job->monitor.progress_context = context;
}

ins_status ins_job_run(ins_job *job, ins_error *err)
{
    job->finished = false;
    job->monitor.log.most = (ins_log_level)(INS_LOG_INFO + job->options.verbose);
    ins_status status = ins_options_check(&job->options, err);
    if (status == INS_OK)
        status = ins_run_files(&job->options, &job->monitor, &job->finished, err);
    job->monitor.stop = false;
    return status;
}

bool ins_job_finished(const ins_job *job)
{
    return job->finished;
}

void ins_job_stop(ins_job *job)
{
    job->monitor.stop = true;
}
