/* Lets long work outside the time loop heed a request to stop, as from Ctrl-C. A check is one load from
 * memory: take one for each plane, row or element, so that the work ends well within a second. */
#ifndef INS_BASE_STOP_H
#define INS_BASE_STOP_H

#include "base/error.h"

#include <stdatomic.h>

/* Safe on any thread: a parallel loop skips its remaining items, and its caller then calls ins_check_stop.
 * `stop` may be NULL. */
static inline bool ins_stop_requested(const atomic_bool *stop)
{
    return stop && atomic_load_explicit(stop, memory_order_relaxed);
}

/* ins_problem_conclude replaces the message for the work that follows the loop. */
static inline ins_status ins_check_stop(const atomic_bool *stop, ins_error *err)
{
    return ins_stop_requested(stop) ? ins_fail(err, INS_ESTOPPED, "stopped before the time loop") : INS_OK;
}

#endif
