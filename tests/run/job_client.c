/* Uses the library as a caller would, through its public header alone: job_client INPUT OUTPUT CHECKPOINT.
 * The input must be long enough for a stop to land before its end. */
#include "insonify.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect(condition, #condition)

static ins_error error;

static void expect(bool holds, const char *condition)
{
    if (holds)
        return;
    fprintf(stderr, "failed: %s (last error: %s)\n", condition, error.message);
    exit(1);
}

static void count_line(void *context, ins_log_level level, const char *line)
{
    EXPECT(level <= INS_LOG_INFO && *line && !strchr(line, '\n'));
    ++*(int *)context;
}

static void stop_at_once(void *context, int64_t steps_done, int64_t steps, double seconds_left)
{
    EXPECT(steps_done > 0 && steps_done <= steps && seconds_left >= 0);
    ins_job_stop(context);
}

static void refuse_mistakes(ins_job *job)
{
    EXPECT(ins_job_set(job, "colour", "red", &error) == INS_EINPUT && strstr(error.message, "colour"));
    EXPECT(ins_job_set(job, "threads", "0", NULL) == INS_EINPUT);
    EXPECT(ins_job_set(job, "p_max", "yes", &error) == INS_EINPUT);
    EXPECT(ins_job_run(job, NULL) == INS_EINPUT && !ins_job_finished(job));
    for (int i = 0; ins_option_at(i); i++)
        if (!ins_option_at(i)->value)
            EXPECT(ins_job_set(job, ins_option_at(i)->name, "0", &error) == INS_OK);
}

int main(int argc, char **argv)
{
    ins_job *job = NULL;
    int lines = 0;
    EXPECT(argc == 4 && ins_job_create(&job, &error) == INS_OK);
    refuse_mistakes(job);
    const char *settings[][2] = {{"input", argv[1]},
                                 {"output", argv[2]},
                                 {"checkpoint_file", argv[3]},
                                 {"device", "cpu"},
                                 {"checkpoint_interval", "600"},
                                 {"p_rms", NULL}};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        EXPECT(ins_job_set(job, settings[i][0], settings[i][1], &error) == INS_OK);

    ins_job_stop(job);
    EXPECT(ins_job_run(job, &error) == INS_ESTOPPED && strstr(error.message, "before"));

    ins_job_on_log(job, count_line, &lines);
    ins_job_on_progress(job, stop_at_once, job);
    EXPECT(ins_job_run(job, &error) == INS_ESTOPPED && strstr(error.message, "resumes"));
    EXPECT(!ins_job_finished(job) && lines > 0);

    ins_job_on_progress(job, NULL, NULL);
    EXPECT(ins_job_run(job, &error) == INS_OK && ins_job_finished(job));
    ins_job_destroy(job);
    ins_job_destroy(NULL);
    return 0;
}
