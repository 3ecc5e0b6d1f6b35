/* The CPU as a device, and the stages that it runs. */
#ifndef INS_CPU_DEVICE_H
#define INS_CPU_DEVICE_H

#include "cpu/grid.h"
#include "cpu/team.h"
#include "cpu/transform.h"
#include "plan/backend.h"

enum {
    INS_STRIP_GROUP = 8 /* neighbours that the filter fetches together, so that memory is read in runs */
};

typedef struct {
    ins_transform forward, inverse;
} ins_transform_pair;

struct ins_device {
    const ins_kernels *kernels;
    ins_cpu_grid grid;
    ins_team team;
    ins_transform_pair x, y, z;  /* in 2D the filter uses y */
    ins_transform_pair mirrored; /* planned when first needed */
    bool has_scratch;
    struct {
        void *copy;
        size_t room;
    } slots[2];
};

/* ---- A plane stage ---- */

/* Lines that meet in the physics, and so are transformed together. */
typedef struct {
    int first_input, inputs, first_output, outputs;
} ins_line_set;

typedef struct {
    const ins_device *device;
    const ins_plane_stage *stage;
    ins_complex *x_weights[3], *y_weights[3];
    int set_count;
    ins_line_set sets[3];
} ins_plane_job;

/* A job starts zeroed, and needs freeing even after a failure. */
ins_status ins_plane_job_init(ins_plane_job *job, const ins_device *device, const ins_plane_stage *stage,
                              ins_error *err);
void ins_plane_job_run(const ins_plane_job *job, ins_index step);
void ins_plane_job_free(ins_plane_job *job);

/* ---- A filter stage ---- */

typedef struct {
    const ins_device *device;
    const ins_filter_stage *stage;
    const ins_transform_pair *transforms;
    int distinct;                   /* values of the line's term of theta^2 */
    float *theta2;                  /* those values */
    int *which;                     /* of them, for each bin */
    ins_complex *multipliers[3][2]; /* of each filter, for each path from an input to an output; or NULL */
} ins_filter_job;

ins_status ins_filter_job_init(ins_filter_job *job, const ins_device *device, const ins_filter_stage *stage,
                               ins_error *err);
void ins_filter_job_run(const ins_filter_job *job);
void ins_filter_job_free(ins_filter_job *job);

/* ---- The other stages ---- */

void ins_run_sparse_stage(const ins_device *device, const ins_stage *stage, ins_clock clock);

#endif
