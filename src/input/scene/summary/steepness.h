/* Which figures hold where a wave is too steep for its grid. */
#ifndef INS_SCENE_SUMMARY_STEEPNESS_H
#define INS_SCENE_SUMMARY_STEEPNESS_H

#include "input/scene/summary/outcome.h"

/* The value of the peak pressure or the pulse average at a position, or NaN if the grid does not show it. */
double ins_if_shown(const ins_outcome *outcome, int figure, const double position[3], double value);

/* The rarefaction to give at a position, from what was found: the same, a bound above it, or NaN. */
double ins_safe_rarefaction(const ins_outcome *outcome, const double position[3], double rarefaction,
                            double peak);

/* Makes each material's rarefaction safe, and says what is left out. Refuses a report that lacks one. */
ins_status ins_judge_steepness(const ins_outcome *outcome, bool reported, ins_error *err);

#endif
