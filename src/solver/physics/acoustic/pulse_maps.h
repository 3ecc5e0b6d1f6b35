/* The device's part in following the integral of p^2 over time (pulse_history.h). */
#ifndef INS_ACOUSTIC_PULSE_MAPS_H
#define INS_ACOUSTIC_PULSE_MAPS_H

#include "solver/physics/acoustic/pulse_window.h"

enum { INS_BLOCK_SIDE = 8, INS_BLOCK_AREA = INS_BLOCK_SIDE * INS_BLOCK_SIDE, INS_SNAPSHOTS_A_REVIEW = 12 };

/* A value of the integral to 0.1 %: the bits of a float, rounded to nine of the mantissa and seven of the
 * exponent. It spans 2^-47 to 2^81, and what is less counts as 0. */
typedef unsigned short ins_packed;
enum { INS_PACKED_SHIFT = 14, INS_PACKED_OFFSET = 80 << 9 };

typedef union {
    float value;
    int bits;
} ins_float_bits;

INS_POINTWISE ins_packed ins_pack(float value)
{
    const ins_float_bits whole = {value};
    const int packed = ((whole.bits >> (INS_PACKED_SHIFT - 1)) + 1) / 2 - INS_PACKED_OFFSET;
    return (ins_packed)(packed > 0 ? packed : 0);
}

INS_POINTWISE float ins_unpack(ins_packed packed)
{
    ins_float_bits whole;
    whole.bits = packed ? (packed + INS_PACKED_OFFSET) << INS_PACKED_SHIFT : 0;
    return whole.value;
}

/* The whole grid, cut into blocks. They are numbered like its points, x fastest. */
typedef struct {
    int across[3];
    int depth;       /* planes of a block: 1 in 2D */
    int first_plane; /* of this rank */
    ins_layout layout;
    float *integral;       /* the sum of p^2 over the steps so far, as a field */
    ins_packed *snapshots; /* each has the integral in one block, x fastest. They are numbered from 1 */
} ins_blocks;

/* The part of one plane of a block that this rank has. Row j starts at integral[start[j]]. */
typedef struct {
    int width, rows;
    ins_index start[INS_BLOCK_SIDE];
} ins_block_plane;

INS_POINTWISE ins_block_plane ins_plane_of_block(const ins_blocks *blocks, int block, int plane)
{
    const ins_layout *layout = &blocks->layout;
    const int x = block % blocks->across[0] * INS_BLOCK_SIDE, line = block / blocks->across[0];
    const int y = line % blocks->across[1] * INS_BLOCK_SIDE;
    const int z = line / blocks->across[1] * blocks->depth + plane - blocks->first_plane;
    ins_block_plane part;
    part.width = layout->nx - x < INS_BLOCK_SIDE ? layout->nx - x : INS_BLOCK_SIDE;
    part.rows = 0;
    for (; z >= 0 && z < layout->nz && part.rows < INS_BLOCK_SIDE && y + part.rows < layout->ny; part.rows++)
        part.start[part.rows] = ins_place_of(layout, x, y + part.rows, z);
    return part;
}

INS_POINTWISE ins_packed *ins_plane_of_snapshot(const ins_blocks *blocks, int snapshot, int plane)
{
    return blocks->snapshots + ((ins_index)(snapshot - 1) * blocks->depth + plane) * INS_BLOCK_AREA;
}

/* Item i leaves the sum and the largest value of the integral in block i, at found[2 i]. */
typedef struct {
    ins_blocks blocks;
    float *found;
} ins_survey_map;

INS_POINTWISE void ins_survey_item(const ins_survey_map *map, ins_index block, ins_clock clock)
{
    (void)clock;
    float sum = 0, largest = 0;
    for (int plane = 0; plane < map->blocks.depth; plane++) {
        const ins_block_plane part = ins_plane_of_block(&map->blocks, (int)block, plane);
        for (int j = 0; j < part.rows; j++) {
            float row_sum = 0, row_largest = 0;
            for (int i = 0; i < part.width; i++) {
                const float value = map->blocks.integral[part.start[j] + i * map->blocks.layout.band_rows];
                row_sum += value;
                row_largest = value > row_largest ? value : row_largest;
            }
            sum += row_sum;
            largest = row_largest > largest ? row_largest : largest;
        }
    }
    map->found[2 * block] = sum;
    map->found[2 * block + 1] = largest;
}

/* After every `stride` steps, copies the blocks that have a snapshot due. Item i is plane i / count of block
 * i % count. The planes of other ranks get zeros. */
typedef struct {
    ins_blocks blocks;
    unsigned count, stride;
    const int *due; /* [INS_SNAPSHOTS_A_REVIEW][count]; 0 for none */
} ins_snapshot_map;

INS_POINTWISE void ins_snapshot_item(const ins_snapshot_map *map, ins_index item, ins_clock clock)
{
    if ((unsigned)clock.step % map->stride != map->stride - 1)
        return;
    const int block = (int)((unsigned)item % map->count), plane = (int)((unsigned)item / map->count);
    const ins_index turn = (unsigned)clock.step / map->stride % INS_SNAPSHOTS_A_REVIEW;
    const int snapshot = map->due[turn * map->count + block];
    if (!snapshot)
        return;
    const ins_block_plane part = ins_plane_of_block(&map->blocks, block, plane);
    ins_packed *copy = ins_plane_of_snapshot(&map->blocks, snapshot, plane);
    for (int j = 0; j < INS_BLOCK_SIDE; j++)
        for (int i = 0; i < INS_BLOCK_SIDE; i++)
            copy[j * INS_BLOCK_SIDE + i] =
                j < part.rows && i < part.width
                    ? ins_pack(map->blocks.integral[part.start[j] + i * map->blocks.layout.band_rows])
                    : 0;
}

/* The snapshots of a block form a list, from the latest back. */
typedef struct {
    int earlier; /* 0 for none */
    int steps;   /* that were done when it was taken */
    float sum;   /* over its points, roughly */
} ins_snapshot_link;

/* After the last step, turns the integral into the pulse average of p^2. It is 0 where the snapshots
 * start after 10 % of the integral, or that is too small for them. Items are as above. */
typedef struct {
    ins_blocks blocks;
    int count, stride, steps;
    const int *latest; /* by block */
    const ins_snapshot_link *links;
} ins_pulse_average_map;

INS_POINTWISE float ins_pulse_average_at(const ins_pulse_average_map *map, int latest, int plane, int point,
                                         float total)
{
    float mean = 0;
    for (int round = 0; latest && ins_pack(total / 100) && round < INS_WINDOW_PASSES; round++) {
        ins_window_pass pass = ins_begin_window_pass(mean);
        ins_window_edge later = {(float)map->steps, 1};
        for (int s = latest; s && later.level > 0.1f; s = map->links[s].earlier) {
            if (map->links[s].steps >= map->steps)
                continue;
            const ins_window_edge edge = {(float)map->links[s].steps,
                                          ins_unpack(ins_plane_of_snapshot(&map->blocks, s, plane)[point]) /
                                              total};
            ins_try_window_stretch(&pass, edge, later);
            later = edge;
        }
        if (later.level > 0.1f && later.time > (float)map->stride)
            return 0;
        const ins_window_edge start = {0, 0};
        ins_try_window_stretch(&pass, start, later);
        if (ins_window_mean(&pass) <= mean)
            break;
        mean = ins_window_mean(&pass);
    }
    return mean * total;
}

INS_POINTWISE void ins_pulse_average_item(const ins_pulse_average_map *map, ins_index item, ins_clock clock)
{
    (void)clock;
    const int block = (int)(item % map->count), plane = (int)(item / map->count);
    const ins_block_plane part = ins_plane_of_block(&map->blocks, block, plane);
    for (int j = 0; j < part.rows; j++)
        for (int i = 0; i < part.width; i++) {
            float *value = map->blocks.integral + part.start[j] + i * map->blocks.layout.band_rows;
            *value = ins_pulse_average_at(map, map->latest[block], plane, j * INS_BLOCK_SIDE + i, *value);
        }
}

#endif
