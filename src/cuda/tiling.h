/* How the stages are cut into blocks, and the source of each kernel. All of it follows from the shape of the
 * grid, the physics and the GPU's architecture, so that one compilation serves any values and any card. */
#ifndef INS_CUDA_TILING_H
#define INS_CUDA_TILING_H

#include "cuda/kernels/arguments.h"
#include "fft/line.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    int points[3];
    int width;     /* columns of a spectrum that are worked on: the bins, up to whole sectors */
    int pitch;     /* complex numbers in a row of a spectrum */
    int64_t plane; /* and in a plane */
    int group_planes, groups;
    bool streaming; /* the fields are far larger than L2 */
    bool chained;
    size_t shared_bytes;          /* that a block may use */
    size_t resident_shared_bytes; /* of all the blocks on a multiprocessor */
} ins_geometry;

ins_geometry ins_make_geometry(const int points[3], int sm);

typedef struct {
    char name[24];
    char source[1280];
    int threads;
    int resident_blocks;                  /* aimed at, on one multiprocessor */
    size_t shared_bytes, workspace_bytes; /* of a block, which has one or the other */
    int tiles;                            /* blocks for one filter, or for one group of planes */
    ins_line line[2];                     /* the filter's, or those along x and y */
} ins_kernel_plan;

ins_kernel_plan ins_plan_filter_kernel(const ins_geometry *geometry, const ins_filter_stage *stage);
ins_kernel_plan ins_plan_plane_kernel(const ins_geometry *geometry, const ins_plane_stage *stage, int roles);
ins_kernel_plan ins_plan_sparse_kernel(void);

int ins_tune(const char *name, int usual);

#endif
