#include "solver/cuda/geometry.h"

#include "base/numbers.h"
#include "solver/cuda/kernels/arguments.h"

#include <stdlib.h>
#include <string.h>

enum { SMALL_RADIX = 8, USUAL_RADIX = 24 };

static bool is_switched_on(const char *variable, bool usually)
{
    const char *value = getenv(variable);
    return value && *value ? strcmp(value, "0") != 0 : usually;
}

/* Shared memory of a multiprocessor, in KB. An architecture that is not listed gets the least of its era. */
static int shared_kilobytes(int sm)
{
    switch (sm) {
    case 70: return 96;
    case 80:
    case 87: return 164;
    case 90:
    case 100:
    case 103:
    case 107:
    case 110: return 228;
    default: return sm >= 80 ? 100 : 64;
    }
}

static void choose_shared_memory(ins_geometry *geometry, int sm)
{
    enum { PLAIN_BYTES = 48 << 10, RESERVED_BYTES = 1 << 10 };

    geometry->plain = sm < 70 || is_switched_on("INSONIFY_GPU_PLAIN", false);
    geometry->resident_shared_bytes = (size_t)shared_kilobytes(sm) << 10;
    geometry->shared_bytes = geometry->plain ? PLAIN_BYTES : geometry->resident_shared_bytes - RESERVED_BYTES;
}

/* Rows are padded to whole sectors and cache lines where that wastes little. */
static void choose_layout(ins_geometry *geometry)
{
    const int bins = geometry->points[0] / 2 + 1, ny = geometry->points[1], nz = geometry->planes;
    geometry->width = bins < 6 * INS_SECTOR ? bins : (int)ins_round_up(bins, INS_SECTOR);
    geometry->pitch = bins < 2 * INS_CACHE_LINE ? geometry->width : (int)ins_round_up(bins, INS_CACHE_LINE);
    geometry->plane = ins_round_up(
        (int64_t)(geometry->points[2] > 1 ? geometry->width : geometry->pitch) * ny, INS_CACHE_LINE);
    geometry->small = geometry->plane * nz < 1 << 18;
    geometry->streaming = is_switched_on("INSONIFY_GPU_STREAMING", geometry->plane * nz > 1 << 20);

    /* A group is large enough that few threads of its last tiles idle. */
    const int64_t planes =
        ins_max(ins_divide_up(7 * INS_CACHE_LINE, geometry->width), (1 << 14) / geometry->plane);
    geometry->group_planes = (int)ins_min(nz, planes);
    geometry->groups = (int)ins_divide_up(nz, geometry->group_planes);
}

/* More threads with shorter butterflies cut the latency of a small grid. Above the usual radix, registers run
 * short. */
ins_line ins_filter_line(const ins_geometry *geometry, int length)
{
    return ins_gpu_line(length, geometry->small ? SMALL_RADIX : USUAL_RADIX, 1);
}

/* A plane stage has many trips through shared memory, so it takes the fewest levels, as even as they can be.
 * Rows take two, since one thread to a row would read across the rows. */
static ins_line plane_line(const ins_geometry *geometry, int length, int fewest_levels)
{
    ins_line best = ins_gpu_line(length, SMALL_RADIX, fewest_levels);
    if (geometry->small)
        return best;
    if (ins_is_convolved(&best))
        return ins_gpu_line(length, USUAL_RADIX, fewest_levels);
    for (int largest = SMALL_RADIX + 1; largest <= INS_MAX_RADIX; largest++) {
        const ins_line other = ins_gpu_line(length, largest, fewest_levels);
        best = other.levels < best.levels ? other : best;
    }
    return best;
}

static int64_t group_bytes(const ins_geometry *geometry)
{
    return (int64_t)sizeof(ins_complex) * 3 * geometry->group_planes * geometry->pitch * geometry->points[1];
}

/* Chaining saves memory traffic, but convolved lines are limited by arithmetic and are better off with a
 * kernel for each pass. Those take the grid in a few equal slabs. */
static void choose_ring(ins_geometry *geometry)
{
    enum { CHAINED_BYTES = 64 << 20, SLAB_BYTES = 192 << 20 };
    const bool convolved = ins_is_convolved(&geometry->x) || ins_is_convolved(&geometry->y);
    geometry->chained = !convolved && geometry->streaming && geometry->points[2] > 1;
    const int64_t slabs = ins_divide_up(geometry->groups * group_bytes(geometry), SLAB_BYTES);
    const int64_t wanted = geometry->chained ? ins_max(INS_ROLES, CHAINED_BYTES / group_bytes(geometry))
                                             : ins_divide_up(geometry->groups, slabs);
    geometry->ring_groups = (int)ins_min(geometry->groups, wanted);
}

ins_geometry ins_make_geometry(const int points[3], ins_part part, int sm)
{
    ins_geometry geometry = {.points = {points[0], points[1], points[2]},
                             .planes = part.ranks ? part.planes : points[2]};
    choose_shared_memory(&geometry, sm);
    choose_layout(&geometry);
    geometry.x = plane_line(&geometry, points[0], 2);
    geometry.y = plane_line(&geometry, points[2] > 1 ? points[1] : 1, 1);
    choose_ring(&geometry);
    if (part.ranks)
        geometry.piece_columns =
            INS_CACHE_LINE * ins_units_in_piece(part, points[2], 1, (int)(geometry.plane / INS_CACHE_LINE),
                                                INS_CACHE_LINE * sizeof(ins_complex));
    return geometry;
}

ins_pieces ins_gpu_pieces(const ins_geometry *geometry)
{
    const size_t plane = (size_t)geometry->plane * sizeof(ins_complex),
                 piece = geometry->piece_columns * sizeof(ins_complex);
    return (ins_pieces){.blocks = 1,
                        .cuts = piece ? (int)ins_divide_up(geometry->plane, geometry->piece_columns) : 1,
                        .plane_stride = plane,
                        .plane_bytes = plane,
                        .piece_bytes = piece,
                        .piece_stride = piece};
}

size_t ins_gpu_spectrum_bytes(const ins_geometry *geometry)
{
    return (size_t)(geometry->plane * geometry->planes) * sizeof(ins_complex);
}

size_t ins_ring_bytes(const ins_geometry *geometry)
{
    return geometry->points[2] > 1 ? (size_t)(geometry->ring_groups * group_bytes(geometry)) : 0;
}

ins_device_traits ins_gpu_traits(const ins_geometry *geometry)
{
    return (ins_device_traits){.band_rows = 2,
                               .stack_planes = 1,
                               .spectrum_bytes = ins_gpu_spectrum_bytes(geometry),
                               .scratch_bytes = ins_ring_bytes(geometry),
                               .pieces = ins_gpu_pieces(geometry)};
}
