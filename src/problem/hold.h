/* When sources that are given as signals keep their final strength and phase. */
#ifndef INS_PROBLEM_HOLD_H
#define INS_PROBLEM_HOLD_H

#include "problem/problem.h"

#define INS_RISEN 0.975 /* of a tone's amplitude */

/* In steps. No signal changes between the first two, which may leave no time at all. */
typedef struct {
    double from, until;
    bool to_end; /* some signal is a steady tone when the run ends */
} ins_hold;

/* Of a model with sources and a frequency; all ranks call it together. For a run until steady, it is the last
 * stretch before the signals fade or run out. For any other, it is the stretch in which the last window
 * opens.
 */
ins_status ins_find_hold(const ins_problem *problem, ins_hold *hold, ins_error *err);

#endif
