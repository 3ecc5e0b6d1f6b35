/* The sums over time that need more than one field, or an earlier value. */
#ifndef INS_ACOUSTIC_MAPS_H
#define INS_ACOUSTIC_MAPS_H

#include "solver/physics/acoustic/pulse_maps.h"
#include "solver/physics/acoustic/ripple.h"
#include "solver/physics/acoustic/troughs.h"
#include "solver/stage/trace.h"

#define INS_ACOUSTIC_MAPS(X)                                                                                 \
    X(mean) X(flux) X(change) X(survey) X(snapshot) X(pulse_average) X(ripple) X(trough) X(trace)

/* An item of these two maps is an ins_value of each array, so the arrays are padded to whole bands. */

typedef struct {
    const float *values;
    ins_sums sums;
} ins_mean_map;

INS_POINTWISE void ins_mean_item(const ins_mean_map *map, ins_index item, ins_clock clock)
{
    const float *weights = ins_weights_at(&map->sums, clock.step);
    ins_value *sum = (ins_value *)map->sums.values + item;
    *sum = weights[0] * *sum + weights[1] * ((const ins_value *)map->values)[item];
}

/* Adds p u to a sum for each axis. A step leaves p at time n and u at n - 1/2, so the products are of pairs
 * half a step apart (`inner`) and three halves apart (`outer`), in both directions. */
typedef struct {
    ins_index count; /* floats of each array */
    int axes;
    float inner, outer;
    float *pressure, *velocity[3];
    float *earlier; /* arrays of p one and two steps ago, then of each u one step ago */
    ins_sums sums;  /* with a count of 0, only `earlier` moves on */
} ins_flux_map;

INS_POINTWISE ins_value *ins_flux_value(const ins_flux_map *map, float *arrays, int array, ins_index item)
{
    return (ins_value *)(arrays + array * map->count) + item;
}

/* All is read before anything is written, so that a GPU waits for memory only once. */
INS_POINTWISE void ins_flux_item(const ins_flux_map *map, ins_index item, ins_clock clock)
{
    ins_value *one_ago = ins_flux_value(map, map->earlier, 0, item);
    ins_value *two_ago = ins_flux_value(map, map->earlier, 1, item);
    const ins_value p = *ins_flux_value(map, map->pressure, 0, item), p1 = *one_ago, p2 = *two_ago;
    const float *weights = map->sums.count ? ins_weights_at(&map->sums, clock.step) : 0;
    const float keep = weights ? weights[0] : 1, weight = weights ? weights[1] : 0;
    ins_value u[3], sum[3];
    INS_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        u[axis] = sum[axis] = ins_all(0);
        if (axis >= map->axes)
            continue;
        u[axis] = *ins_flux_value(map, map->velocity[axis], 0, item);
        const ins_value u1 = *ins_flux_value(map, map->earlier, 2 + axis, item);
        const ins_value flux = map->inner * u[axis] * (p + p1) + map->outer * (u[axis] * p2 + u1 * p);
        sum[axis] = keep * *ins_flux_value(map, map->sums.values, axis, item) + weight * flux;
    }
    *one_ago = p;
    *two_ago = p1;
    INS_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        if (axis >= map->axes)
            continue;
        *ins_flux_value(map, map->earlier, 2 + axis, item) = u[axis];
        *ins_flux_value(map, map->sums.values, axis, item) = sum[axis];
    }
}

enum { INS_CHANGE_RUN = 64 };

/* Compares the amplitude of a tone with the one before, and replaces that. Item i covers a run of points, and
 * leaves the sums of squares of the change and of the amplitude at squares[2 i]. */
typedef struct {
    ins_index count, points;
    const float *tone; /* arrays of the cosine's and the sine's coefficient */
    float *amplitude, *squares;
} ins_change_map;

INS_POINTWISE void ins_change_item(const ins_change_map *map, ins_index run, ins_clock clock)
{
    (void)clock;
    float change = 0, size = 0;
    for (ins_index i = run * INS_CHANGE_RUN; i < (run + 1) * INS_CHANGE_RUN && i < map->points; i++) {
        const float cosine = map->tone[i], sine = map->tone[map->points + i];
        const float square = cosine * cosine + sine * sine, amplitude = sqrtf(square);
        change += (amplitude - map->amplitude[i]) * (amplitude - map->amplitude[i]);
        size += square;
        map->amplitude[i] = amplitude;
    }
    map->squares[2 * run] = change;
    map->squares[2 * run + 1] = size;
}

#endif
