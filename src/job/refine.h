/* Solves a scene again, on a finer grid, if its wave has grown too steep for the default one. */
#ifndef INS_JOB_REFINE_H
#define INS_JOB_REFINE_H

#include "job/options.h"

/* Starts zeroed. The leader's caller sets the first two after each attempt. */
typedef struct {
    int finer_points; /* the problem's */
    bool stepped;     /* it came to its last step, or to a pause */
    bool has_coarser; /* the attempt before it did so too, with these points: */
    int64_t coarser_points;
} ins_attempt;

/* On all ranks, after an attempt that gave `status`. If there is to be another, sets its grid in `options`.
 * A finer grid that fails gives way to the one before it. */
bool ins_solve_again(ins_options *options, ins_attempt *attempt, const ins_log *log, ins_status *status,
                     ins_error *err);

#endif
