/* The history of a field at one place between the grid points. */
#ifndef INS_STAGE_TRACE_H
#define INS_STAGE_TRACE_H

#include "solver/stage/sums.h"

/* Item i sums the `area` points of one plane, so that each value belongs to one rank. */
typedef struct {
    int planes, area;
    const ins_index *at; /* below 0 in the planes of other ranks */
    const float *weight, *field;
    float *values; /* [step][plane] */
} ins_trace_map;

INS_POINTWISE void ins_trace_item(const ins_trace_map *map, ins_index plane, ins_clock clock)
{
    const ins_index first = plane * map->area;
    if (map->at[first] < 0)
        return;
    float sum = 0;
    for (ins_index i = first; i < first + map->area; i++)
        sum += map->weight[i] * map->field[map->at[i]];
    map->values[clock.step * map->planes + plane] = sum;
}

#endif
