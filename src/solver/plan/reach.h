/* Where a source that has been corrected by cos(theta) is felt. */
#ifndef INS_PLAN_REACH_H
#define INS_PLAN_REACH_H

#include "solver/plan/grid.h"

/* Fills in `first` and `end` of a zeroed span for each band. */
void ins_find_reach(ins_arena *arena, const ins_model *model, const ins_grid *grid, const ins_source *source,
                    ins_span *spans);

#endif
