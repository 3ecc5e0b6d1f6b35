/* The model's sensors, as tables on the device. */
#ifndef INS_PLAN_SENSORS_H
#define INS_PLAN_SENSORS_H

#include "model/share.h"
#include "solver/plan/grid.h"
#include "solver/stage/trace.h"

/* A rank has the sensors in its planes. If there are none, it has one that reads 0, so that all ranks run the
 * same stages. Weighted sensors may reach across ranks, so every rank has those too. */
typedef struct {
    ins_selection own;      /* which of the model's they are; to be freed */
    float *partial;         /* for weighted sensors on several ranks, a sample of this rank's planes alone */
    ins_sample_stage stage; /* without a field or results; a count of 0 if nothing is sampled */
    const float *radial_weight; /* for uy, in place of the stage's; may be NULL */
    const ins_span *watched;
    ins_trace_map trace; /* without a field; all 0 unless the recording wants it */
} ins_planned_sensors;

ins_planned_sensors ins_plan_sensors(ins_arena *arena, const ins_model *model, const ins_grid *grid);

#endif
