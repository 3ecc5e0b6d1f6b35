/* The model's recording, as tables and running results on the device. */
#ifndef INS_PLAN_RECORDER_H
#define INS_PLAN_RECORDER_H

#include "model/recording.h"
#include "solver/plan/sensors.h"

/* What the host fetches after each batch of steps. */
typedef struct {
    unsigned peak;  /* of the guarded field, as ins_peak_stage has it */
    float series[]; /* a row for each step of the batch: one series after another */
} ins_outbox;

typedef struct {
    ins_planned_sensors sensors;
    /* INS_SERIES points into the outbox. INS_RMS holds sums of squares, and a tone the coefficients of its
     * cosine and sine. The equation set enters the means, the tones and the final fields. */
    float *result[INS_QUANTITIES][INS_STATISTICS];
    float *sensed_ripple[2]; /* INS_RUN_RIPPLE and the next on the sensors, after a run; or NULL */
    bool too_steep;          /* for the grid, in some part of a finished run */
    bool timeless;           /* the results are not summed over steps, and tones count their time from 0 */
    ins_outbox *outbox;
    int64_t row_floats, rows;
} ins_recorder;

ins_recorder ins_make_recorder(ins_arena *arena, const ins_model *model, const ins_grid *grid);

static inline size_t ins_outbox_bytes(const ins_recorder *recorder, int64_t rows)
{
    return sizeof(ins_outbox) + (size_t)(rows * recorder->row_floats) * sizeof(float);
}

#endif
