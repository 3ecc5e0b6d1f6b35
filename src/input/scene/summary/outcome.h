/* What is known of a finished run. */
#ifndef INS_SCENE_SUMMARY_OUTCOME_H
#define INS_SCENE_SUMMARY_OUTCOME_H

#include "input/scene/summary/peaks.h"
#include "input/scene/summary/reading.h"
#include "input/scene/summary/warming.h"
#include "input/scene/transducer/set.h"

typedef struct {
    const char *text, *description;
    ins_transducer_set *set; /* with the medium, the domain, the wave and the target */
    const ins_problem *problem;
    ins_exposure exposure;
    ins_peak (*peaks)[INS_FIGURES]; /* by material */
    double *steepness;              /* by material, around its peaks */
    ins_reading target;             /* if the scene has one */
    const ins_warming *warming;     /* may be NULL */
    bool edges_lost;                /* the waveform is steeper than the grid can hold */
    bool heat_unknown;              /* a protocol has heated, but the wave is too steep for the grid */
    double beyond_critical;         /* as from ins_share_beyond_critical */
} ins_outcome;

#endif
