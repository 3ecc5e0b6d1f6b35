/* The medium on the device. Real media are mostly uniform or layered, so bands with the same values are
 * stored once: they cost no memory, and their loads hit the cache. */
#ifndef INS_PLAN_PROPERTIES_H
#define INS_PLAN_PROPERTIES_H

#include "solver/plan/plan.h"

enum { INS_MOST_IN_GROUP = 10 };

typedef struct {
    float lowest, highest;
} ins_value_range;

/* Properties that follow from the same volumes of the model. */
typedef struct {
    int given_count, count;
    const ins_volume *given[INS_MOST_IN_GROUP]; /* read a slab at a time, in this order */
    int slot[INS_MOST_IN_GROUP];                /* of each property that is made */
    float *field[INS_MOST_IN_GROUP];            /* if not NULL, it goes to this field and takes no slot */
    /* Turns row (y, z) of the given values, rows[i][x], into the properties, in place. It is called from many
     * threads. NULL keeps the values as they are. */
    void (*derive)(const void *context, int y, int z, int nx, float *const *rows);
    const void *context;
    bool by_position; /* `derive` uses y or z */
    /* If not NULL, gets the rows of the whole grid outside which the last given volume is 0. */
    ins_rows *nonzero;
} ins_property_group;

/* Streams a group to the device, from the lasting arena. `bounds`, unless it is NULL, gets those of each
 * given volume over all ranks. */
void ins_load_properties(ins_plan *plan, const ins_property_group *group, ins_value_range *bounds);

#endif
