/* Solves a scene again, on a finer grid, if its wave has grown too steep for the default one. */
#ifndef INS_JOB_REFINE_H
#define INS_JOB_REFINE_H

#include "base/log.h"
#include "job/options.h"

/* What came of an attempt, on the leading rank. */
typedef struct {
    int finer_points; /* the problem's */
    bool stepped;     /* it came to its last step, or to a pause */
} ins_verdict;

typedef ins_status ins_attempt(void *context, ins_verdict *verdict, ins_error *err);

/* On all ranks: makes attempts, each with its grid set in `options`, which are put back at the end. A finer
 * grid that fails gives way to the one before it. The log gets no warning that an earlier attempt gave. */
ins_status ins_solve_refining(ins_attempt *attempt, void *context, ins_options *options, ins_log *log,
                              ins_error *err);

#endif
