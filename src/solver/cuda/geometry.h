/* How a grid's spectra lie on a GPU, and which forms of kernel suit it. All of it follows from the grid's
 * shape and the GPU's architecture, so that one compilation serves every card of that architecture. */
#ifndef INS_CUDA_GEOMETRY_H
#define INS_CUDA_GEOMETRY_H

#include "solver/cuda/lines.h"
#include "solver/stage/backend.h"

#include <stdbool.h>
#include <stddef.h>

enum { INS_SECTOR = 4, INS_CACHE_LINE = 16 }; /* in complex numbers */

typedef struct {
    int points[3];
    int planes;        /* of this rank */
    int piece_columns; /* that a filter is given on several ranks; otherwise 0 */
    /* In complex numbers; see kernels/spectrum.cuh. The ring has rows like those of a 2D spectrum. */
    int width, pitch;
    int64_t plane;
    int group_planes, groups;
    int ring_groups; /* that the ring has room for */
    ins_line x, y;   /* of a plane stage */

    bool small;                                 /* too small to fill a card, so that it waits on latency */
    bool streaming;                             /* far larger than L2 */
    bool chained;                               /* a plane stage is one launch, not three */
    bool plain;                                 /* nothing newer than sm_60 is used */
    size_t shared_bytes, resident_shared_bytes; /* of one block, and of all on a multiprocessor */
} ins_geometry;

ins_geometry ins_make_geometry(const int points[3], ins_part part, int sm);

ins_pieces ins_gpu_pieces(const ins_geometry *geometry);

size_t ins_gpu_spectrum_bytes(const ins_geometry *geometry);
size_t ins_ring_bytes(const ins_geometry *geometry);

ins_line ins_filter_line(const ins_geometry *geometry, int length);

ins_device_traits ins_gpu_traits(const ins_geometry *geometry); /* all but its name and its free memory */

#endif
