/* Measures each point's ripple (model/steepness.h). It is taken in time, since a wave keeps its frequencies
 * in a faster medium and at any angle, and since sources and interfaces add none. The filter is a second
 * difference, and then another with a notch at the drive. */
#ifndef INS_ACOUSTIC_RIPPLE_H
#define INS_ACOUSTIC_RIPPLE_H

#include "solver/stage/point.h"

enum { INS_RIPPLE_TAPS = 4 };

typedef struct {
    const float *pressure;
    float *earlier; /* fields of the last samples, as a ring */
    float *ripple, *greatest;
    ins_index field_floats;
    unsigned stride;    /* steps between samples */
    float weight[3];    /* of the outer samples, the inner ones and the middle one */
    float per_pascal;   /* 1 / the pressure from which the ripple counts in full */
    float wall_density; /* from this on, a point lies inside a wall and has no ripple */
    float *density;     /* NULL without walls */
} ins_ripple_map;

/* An item is an ins_value of each field. */
INS_POINTWISE void ins_ripple_item(const ins_ripple_map *map, ins_index item, ins_clock clock)
{
    if ((unsigned)clock.step % map->stride != 0)
        return;
    const unsigned sample = (unsigned)clock.step / map->stride;
    const ins_value now = ins_load(map->pressure, item), ripple = ins_load(map->ripple, item);
    const ins_value before = ins_load(map->greatest, item), greatest = ins_larger(before, ins_size(now));
    ins_value past[INS_RIPPLE_TAPS];
    INS_UNROLL
    for (unsigned i = 0; i < INS_RIPPLE_TAPS; i++)
        past[i] = ins_load(map->earlier + (sample + i) % INS_RIPPLE_TAPS * map->field_floats, item);
    ins_store(map->earlier + sample % INS_RIPPLE_TAPS * map->field_floats, item, now);
    const ins_value fast =
        map->weight[0] * (now + past[0]) + map->weight[1] * (past[1] + past[3]) + map->weight[2] * past[2];
    ins_value share = ins_size_up_to(map->per_pascal * greatest, ins_all(1));
    if (map->density)
        share = ins_where_less(ins_load(map->density, item), ins_all(map->wall_density), share, ins_all(0));
    const ins_value found = share * share * ins_size(fast);
    if (ins_may_exceed(greatest, before))
        ins_store(map->greatest, item, greatest);
    if (sample >= INS_RIPPLE_TAPS &&
        ins_may_exceed(found, ripple)) /* an initial pressure starts with a jump */
        ins_store(map->ripple, item, ins_larger(found, ripple));
}

#endif
