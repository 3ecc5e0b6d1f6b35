/* What the echoes of the sound that a run has left in the domain may yet do to its figures. */
#ifndef INS_SCENE_SUMMARY_ECHOES_H
#define INS_SCENE_SUMMARY_ECHOES_H

#include "input/scene/summary/outcome.h"

/* The largest coefficient between the materials that the outcome has peaks for, or 0 if it is too small to
 * matter. */
double ins_strongest_reflection(const ins_outcome *outcome);

/* The sound at the end of a run. */
typedef struct {
    bool driven;    /* the drive has outlasted the run */
    bool may_focus; /* it has not crossed the domain, and may be on its way to a focus that is not known */
    double path;    /* how far the slowest wave has gone since the last element showed its figures, in m */
} ins_sound_left;

/* Fills `needed`, for each material and then for the target, with the least peak pressure there that the
 * sound can no longer change by much. */
ins_status ins_bound_echoes(const ins_outcome *outcome, ins_sound_left sound, double *needed, ins_error *err);

#endif
