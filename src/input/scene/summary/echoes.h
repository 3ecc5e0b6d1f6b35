/* What the echoes of the sound that a run has left in the domain may yet do to its figures. */
#ifndef INS_SCENE_SUMMARY_ECHOES_H
#define INS_SCENE_SUMMARY_ECHOES_H

#include "input/scene/summary/outcome.h"

/* The largest coefficient between the materials that the outcome has peaks for, or 0 if it is too small to
 * matter. */
double ins_strongest_reflection(const ins_outcome *outcome);

/* Fills `needed`, for each material and then for the target, with the least peak pressure there that no echo
 * can still change by much. `driven` is whether the drive has outlasted the run. */
ins_status ins_bound_echoes(const ins_outcome *outcome, bool driven, double *needed, ins_error *err);

#endif
