/* How a stage is cut into blocks, and the source of its kernels. That depends on the geometry, the physics
 * and the kinds of source and output, and on no value or count. */
#ifndef INS_CUDA_TILING_H
#define INS_CUDA_TILING_H

#include "solver/cuda/geometry.h"
#include "solver/cuda/kernels/arguments.h"

typedef struct {
    char name[24];
    char source[2048];
    int threads;
    int resident_blocks;                  /* aimed at, on one multiprocessor */
    size_t shared_bytes, workspace_bytes; /* of a block, which has one or the other */
    int tiles;                            /* blocks for one filter, or for one group of planes */
    ins_line line[2];                     /* the filter's, or those along x and y; no levels if unused */
} ins_kernel_plan;

/* Fills in a stage's kernels, in the order of their launches, and gives their number. */
int ins_plan_kernels(const ins_geometry *geometry, const ins_stage *stage, ins_kernel_plan plans[INS_ROLES]);

#endif
