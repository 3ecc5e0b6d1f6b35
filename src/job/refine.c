#include "job/refine.h"

#include "base/fingerprint.h"
#include "base/numbers.h"

#include <string.h>

typedef struct {
    ins_log log; /* the caller's */
    uint64_t warnings[64];
    int warned, warned_earlier; /* in all attempts, and in those before this one */
    bool has_coarser;           /* the attempt before this one called for it, and had these points: */
    int64_t coarser_points;
} attempts;

static void pass_line(void *context, ins_log_level level, const char *line)
{
    attempts *past = context;
    if (level == INS_LOG_WARNING) {
        const uint64_t hash = ins_hash(line, strlen(line), 0);
        for (int i = 0; i < past->warned_earlier; i++)
            if (past->warnings[i] == hash)
                return;
        if (past->warned < INS_COUNT(past->warnings))
            past->warnings[past->warned++] = hash;
    }
    past->log.handler(past->log.context, level, line);
}

/* After a failure. Gives false if there is no other grid to try. */
static bool choose_next_grid(attempts *past, ins_verdict verdict, ins_options *options, const char *cause)
{
    if (verdict.finer_points) {
        ins_say(&past->log, INS_LOG_INFO, "Refining  to %d points a wavelength, as %s", verdict.finer_points,
                cause);
        past->coarser_points = options->points_per_wavelength;
        options->points_per_wavelength = verdict.finer_points;
        options->refinements++;
    } else if (past->has_coarser && !verdict.stepped) {
        ins_say(&past->log, INS_LOG_WARNING,
                "the run goes back to the coarser grid, as the finer one failed: %s", cause);
        options->points_per_wavelength = past->coarser_points;
        options->refinements = INS_MOST_REFINEMENTS;
    } else {
        return false;
    }
    past->has_coarser = verdict.finer_points > 0;
    past->warned_earlier = past->warned;
    return true;
}

ins_status ins_solve_refining(ins_attempt *attempt, void *context, ins_options *options, ins_log *log,
                              ins_error *err)
{
    const ins_options given = *options;
    attempts past = {.log = *log};
    if (log->handler)
        *log = (ins_log){pass_line, &past, log->most};
    ins_status status;
    ins_verdict verdict;
    do {
        verdict = (ins_verdict){0};
        options->transmission = given.transmission;
        status = ins_agree(options->ranks, attempt(context, &verdict, err), err);
        if (status == INS_OK || status == INS_ESTOPPED)
            break;
        ins_ranks_recover(options->ranks);
    } while (ins_broadcast(options->ranks, 0, &verdict, sizeof verdict, err) == INS_OK &&
             choose_next_grid(&past, verdict, options, err ? err->message : "it failed"));
    *log = past.log;
    options->transmission = given.transmission;
    options->points_per_wavelength = given.points_per_wavelength;
    options->refinements = given.refinements;
    return status;
}
