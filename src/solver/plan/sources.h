/* The model's sources, as tables on the device. */
#ifndef INS_PLAN_SOURCES_H
#define INS_PLAN_SOURCES_H

#include "solver/plan/grid.h"

/* Sources evaluated into spans. */
typedef struct {
    int64_t steps; /* they act while step < steps */
    ins_drive_stage stage;
    const ins_span *spans;
} ins_span_sources;

/* All that drives one field. A corrected source reaches far, through `patterns`. If its signals
 * have a low rank, `corrected` gives pattern r at its step r, and each is filtered once. Otherwise there
 * are no `gains`, and the one pattern is filtered afresh in every step. */
typedef struct {
    ins_span_sources direct, corrected;
    int64_t corrected_steps;
    int rank;
    const ins_span *reach;
    float *patterns; /* each laid out as the spans of `reach` */
    int64_t pattern_floats;
    const float *gains;
} ins_field_sources;

ins_field_sources ins_plan_sources(ins_arena *arena, const ins_model *model, const ins_grid *grid,
                                   ins_quantity target);

void ins_connect_patterns(const ins_field_sources *sources, ins_injection *injection);

/* What all of a model's additive sources give in its first steps, summed on the host. That is quicker to set
 * up than a drive stage, if only a few steps are needed. */
typedef struct {
    const ins_span *spans;
    const float *values; /* laid out as the spans, for one step after another */
    int64_t floats;      /* in all the spans */
    float largest;       /* in size, among this rank's values */
} ins_summed_sources;

ins_summed_sources ins_sum_sources(ins_arena *arena, const ins_model *model, const ins_grid *grid, int steps);

/* Adds, to each of `norms`, `scale` times the L2 norm over the points of what a source injects in that step.
 * `norms` has room for the steps in which the source acts. */
void ins_add_source_norms(ins_arena *arena, const ins_model *model, const ins_source *source, double scale,
                          double *norms);

#endif
