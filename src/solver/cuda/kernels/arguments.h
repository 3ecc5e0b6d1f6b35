/* What the host passes to each kernel. Plain data, as in solver/stage/stages.h. */
#ifndef INS_CUDA_KERNELS_ARGUMENTS_H
#define INS_CUDA_KERNELS_ARGUMENTS_H

#include "solver/stage/stages.h"

/* Entry i of a table for Rader's transform: the point and the bin at position i, and the cells of point i and
 * of bin i. It is as large as an ins_complex. */
typedef struct {
    unsigned short point, bin, cell_of_point, cell_of_bin;
} ins_rader_place;
enum { INS_LONGEST_RADER = 1 << 14 };

/* The first member of every kernel's argument. */
typedef struct {
    ins_clock clock;
    const ins_clock *graph_clock; /* added to `clock` in a graph, which is replayed with the same arguments */
    ins_complex *workspace; /* for lines too long for shared memory: a part for each block of the launch */
    int first_block;        /* if the blocks take several launches */
} ins_launch_arguments;

typedef struct {
    ins_launch_arguments launch;
    ins_filter_stage stage;
    const ins_complex *tables;
} ins_filter_arguments;

/* The roles of blocks in a plane kernel, in the order in which they meet a group of planes. */
enum { INS_ROLE_INVERSE_Y, INS_ROLE_ROWS, INS_ROLE_FORWARD_Y, INS_ROLES };

typedef struct {
    ins_launch_arguments launch;
    ins_plane_stage stage;
    const ins_complex *x_tables, *y_tables;
    ins_complex *ring; /* planes transformed along x only: [ring_groups][3 fields][planes of a group] */
    unsigned *
        finished; /* tiles, by group and role, and then the blocks that have started; zero between launches */
    int ring_groups;
    unsigned ring_reciprocal; /* 2^31 / ring_groups, rounded up */
    int lag[INS_ROLES];       /* groups by which each role trails the first */
    int first_group;
    unsigned last_block;
} ins_plane_arguments;

/* With `clock` set, the kernel only stores launch.clock there. */
typedef struct {
    ins_launch_arguments launch;
    ins_stage stage;
    ins_clock *clock;
} ins_sparse_arguments;

#endif
