/* Which figures hold where a wave is too steep for its grid. */
#ifndef INS_SCENE_SUMMARY_STEEPNESS_H
#define INS_SCENE_SUMMARY_STEEPNESS_H

#include "input/scene/summary/outcome.h"

/* Measures the steepness around each material's peaks and the target. Makes their rarefactions safe: the
 * same, a bound above, or NaN. Says what is left out, and refuses a report that lacks a material's MI. If a
 * finer grid can be afforded and would show more, it only sets `finer_points`, and fails. */
ins_status ins_judge_steepness(ins_outcome *outcome, bool reported, int *finer_points, ins_error *err);

/* The value of a peak pressure or a pulse average, or NaN if the grid does not show it. */
double ins_if_shown(const ins_outcome *outcome, int figure, double steepness, double value);

#endif
