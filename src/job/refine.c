#include "job/refine.h"

bool ins_solve_again(ins_options *options, ins_attempt *attempt, const ins_log *log, ins_status *status,
                     ins_error *err)
{
    *status = ins_agree(options->ranks, *status, err);
    if (*status == INS_OK || *status == INS_ESTOPPED)
        return false;
    ins_ranks_recover(options->ranks);
    if (ins_broadcast(options->ranks, 0, attempt, sizeof *attempt, err) != INS_OK)
        return false;
    const char *cause = err ? err->message : "it failed";
    const ins_attempt last = *attempt;
    *attempt =
        (ins_attempt){.has_coarser = last.finer_points > 0, .coarser_points = options->points_per_wavelength};
    if (last.finer_points) {
        ins_say(log, INS_LOG_INFO, "Refining  to %d points a wavelength, as %s", last.finer_points, cause);
        options->points_per_wavelength = last.finer_points;
        options->refinements++;
        return true;
    }
    if (last.stepped || !last.has_coarser)
        return false;
    ins_say(log, INS_LOG_WARNING, "the run goes back to the coarser grid, as the finer one failed: %s",
            cause);
    options->points_per_wavelength = last.coarser_points;
    options->refinements = INS_MOST_REFINEMENTS;
    return true;
}
