/* The public interface. */
#include "base/os/locale.h"
#include "base/os/path.h"
#include "input/scene/csv.h"
#include "input/scene/node.h"
#include "job/file_run.h"
#include "job/gradient_run.h"
#include "job/heat_run.h"
#include "job/memory_run.h"

#include <stdlib.h>
#include <string.h>

struct ins_job {
    ins_options options;
    ins_parameters parameters;
    ins_monitor monitor;
    ins_pool scene_pool;
    ins_session session;
    ins_results results;
    ins_gradient_state gradient;
    bool finished;
    bool as_run; /* the results in memory are those of the settings in force */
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
    (*out)->options.parameters = &(*out)->parameters;
    return INS_OK;
}

void ins_job_destroy(ins_job *job)
{
    if (!job)
        return;
    ins_results_clear(&job->results);
    ins_gradient_state_clear(&job->gradient);
    ins_session_end(&job->session);
    ins_pool_clear(&job->scene_pool);
    ins_parameters_free(&job->parameters);
    ins_options_free(&job->options);
    free(job);
}

static bool is_any_of(const char *name, const char *const *names)
{
    while (*names && strcmp(name, *names) != 0)
        names++;
    return *names != NULL;
}

/* A scene is taken as it is when it is named: its text, and the folder in which its files are found. A scene
 * that cannot be read now is left for the run to report. */
static void keep_scene(ins_job *job)
{
    ins_options *options = &job->options;
    ins_pool_clear(&job->scene_pool);
    options->scene_copy = options->scene_folder = NULL;
    char *text;
    size_t size;
    ins_path folder;
    if (options->scene &&
        ins_read_text(&job->scene_pool, options->scene, INS_MAX_SCENE_BYTES, &text, &size, NULL) == INS_OK &&
        strlen(text) == size)
        options->scene_copy = text;
    if (options->scene_text && ins_path_locate(".", &folder) && ins_path_format(&folder, "%s/", folder.text))
        options->scene_folder = ins_pool_text(&job->scene_pool, folder.text, strlen(folder.text));
}

/* An open problem holds on to the names of its files, so it ends with them. */
static ins_status change_option(ins_job *job, const char *name, const char *value, bool reset, ins_error *err)
{
    static const char *const models[] = {"input", "scene", "scene_text", NULL};
    void *locale = ins_locale_enter();
    const ins_status status = reset ? ins_options_reset(&job->options, name, err)
                                    : ins_options_set(&job->options, name, value, err);
    ins_locale_leave(locale);
    job->as_run &= status != INS_OK;
    if (status == INS_OK && is_any_of(name, models)) {
        ins_session_end(&job->session);
        keep_scene(job);
    }
    return status;
}

ins_status ins_job_set(ins_job *job, const char *name, const char *value, ins_error *err)
{
    return change_option(job, name, value, false, err);
}

ins_status ins_job_unset(ins_job *job, const char *name, ins_error *err)
{
    return change_option(job, name, NULL, true, err);
}

ins_status ins_job_put(ins_job *job, const char *name, const ins_values *values, ins_error *err)
{
    bool live = false;
    void *locale = ins_locale_enter();
    const ins_status status = ins_parameters_put(&job->parameters, name, values, &live, err);
    ins_locale_leave(locale);
    job->as_run &= status != INS_OK;
    if (status == INS_OK && !live)
        ins_session_change_model(&job->session);
    return status;
}

const ins_options *ins_job_options(const ins_job *job)
{
    return &job->options;
}

void ins_job_use_flags(ins_job *job)
{
    job->options.as_flags = true;
}

void ins_job_share(ins_job *job, ins_ranks *ranks)
{
    job->options.ranks = ranks;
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

static ins_status run_to_file(ins_job *job, ins_error *err)
{
    ins_session_release(&job->session);
    INS_TRY(ins_session_check_files(&job->session, &job->options, err));
    return ins_run_files(&job->options, &job->monitor, &job->finished, err);
}

/* Forgets the last run. Gives what end_run takes. */
static void *begin_run(ins_job *job)
{
    ins_results_clear(&job->results);
    ins_gradient_state_clear(&job->gradient);
    job->finished = job->as_run = false;
    job->monitor.log.most = (ins_log_level)(INS_LOG_INFO + job->options.verbose);
    return ins_locale_enter();
}

static ins_status end_run(ins_job *job, void *locale, ins_status status)
{
    job->monitor.stop = false;
    ins_locale_leave(locale);
    return status;
}

static ins_status run(ins_job *job, bool in_memory, ins_error *err)
{
    void *locale = begin_run(job);
    job->options.in_memory = in_memory;
    ins_status status = ins_options_check(&job->options, err);
    if (status == INS_OK && in_memory) {
        status = ins_run_in_memory(&job->session, &job->options, &job->monitor, &job->results, err);
        job->finished = job->as_run = status == INS_OK;
    } else if (status == INS_OK) {
        status = run_to_file(job, err);
    }
    return end_run(job, locale, status);
}

ins_status ins_job_heat(ins_job *job, const ins_named_values *inputs, int count, ins_error *err)
{
    void *locale = begin_run(job);
    const ins_problem_settings settings = {.log = &job->monitor.log,
                                           .stop = &job->monitor.stop,
                                           .placement = ins_options_placement(&job->options)};
    const ins_status status = ins_run_heat(&settings, inputs, count, &job->results, err);
    job->finished = status == INS_OK;
    return end_run(job, locale, status);
}

ins_status ins_job_run(ins_job *job, ins_error *err)
{
    return run(job, false, err);
}

ins_status ins_job_run_in_memory(ins_job *job, ins_error *err)
{
    return run(job, true, err);
}

ins_status ins_job_reserve_grid(ins_job *job, ins_error *err)
{
    void *locale = begin_run(job);
    job->options.in_memory = true;
    ins_status status = ins_options_check(&job->options, err);
    if (status == INS_OK)
        status = ins_session_reserve_grid(&job->session, &job->options, &job->monitor, err);
    return end_run(job, locale, status);
}

void ins_job_release_grid(ins_job *job)
{
    job->options.reserved_spacing = 0;
}

ins_status ins_job_gradient(ins_job *job, const ins_gradient_request *request, ins_error *err)
{
    ins_results_clear(&job->gradient.gradients);
    if (!job->as_run)
        return ins_fail(err, INS_EINPUT,
                        "a gradient needs a finished run in memory, with no setting changed since");
    void *locale = ins_locale_enter();
    const ins_status status = ins_run_gradient(&job->gradient, &job->session.problem, &job->parameters,
                                               &job->results, request, err);
    if (status == INS_EDEVICE || status == INS_ENOMEM) {
        ins_session_release(&job->session);
        job->as_run = false;
    }
    return end_run(job, locale, status);
}

static const ins_result *item_at(const ins_results *results, int index)
{
    return index >= 0 && index < results->count ? results->items[index] : NULL;
}

const ins_result *ins_job_gradient_at(const ins_job *job, int index)
{
    return item_at(&job->gradient.gradients, index);
}

const ins_result *ins_job_result_at(const ins_job *job, int index)
{
    return item_at(&job->results, index);
}

const ins_result *ins_job_result(const ins_job *job, const char *name)
{
    return ins_results_find(&job->results, name);
}

const char *ins_job_report(const ins_job *job)
{
    return job->results.report;
}

bool ins_job_finished(const ins_job *job)
{
    return job->finished;
}

void ins_job_stop(ins_job *job)
{
    job->monitor.stop = true;
}

void ins_job_clear_stop(ins_job *job)
{
    job->monitor.stop = false;
}
