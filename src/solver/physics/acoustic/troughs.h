/* The least pressure, without the ripple that runs ahead of a shock. That ripple is a wave of two points. A
 * causal filter of each point's own pressure takes it out: a low-pass of second order with a notch,
 *
 *     (1 + s^2) / (1 + damping s / corner + s^2 / corner^2),   with s = i f / (the ripple's frequency).
 *
 * It rings only after a shock, where the pressure is high. It would weaken a short pulse, so it is used only
 * where the wave has been steep. */
#ifndef INS_ACOUSTIC_TROUGHS_H
#define INS_ACOUSTIC_TROUGHS_H

#include "solver/stage/point.h"

#define INS_TROUGH_CORNER 0.46f
#define INS_TROUGH_DAMPING 1.25f

typedef struct {
    const float *pressure, *ripple, *greatest;
    float *state[2]; /* of two trapezoidal integrators */
    float *lowest;   /* may be NULL, as may the next */
    float *filtered; /* for sensors to read */
    float rate;      /* the corner times tan(pi dt (the ripple's frequency)) */
    float share;     /* 1 / (1 + rate (damping + rate)) */
    float most_steepness;
} ins_trough_map;

/* An item is an ins_value of each field. */
INS_POINTWISE void ins_trough_item(const ins_trough_map *map, ins_index item, ins_clock clock)
{
    (void)clock;
    const ins_value first = ins_load(map->state[0], item), second = ins_load(map->state[1], item);
    const ins_value lowest = map->lowest ? ins_load(map->lowest, item) : ins_all(0);
    const ins_value pressure = ins_load(map->pressure, item);
    const ins_value high = map->share * (pressure - (INS_TROUGH_DAMPING + map->rate) * first - second);
    const ins_value band = first + map->rate * high, low = second + map->rate * band;
    const ins_value filtered =
        ins_where_less(map->most_steepness * ins_load(map->greatest, item), ins_load(map->ripple, item),
                       low + INS_TROUGH_CORNER * INS_TROUGH_CORNER * high, pressure);
    ins_store(map->state[0], item, band + map->rate * high);
    ins_store(map->state[1], item, low + map->rate * band);
    if (map->lowest && ins_may_exceed(lowest, filtered))
        ins_store(map->lowest, item, ins_where_less(filtered, lowest, filtered, lowest));
    if (map->filtered)
        ins_store(map->filtered, item, filtered);
}

#endif
