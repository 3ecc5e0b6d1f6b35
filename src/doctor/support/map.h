/* A table from strings to pointers, in a pool; starts zeroed. */
#ifndef INS_DOCTOR_MAP_H
#define INS_DOCTOR_MAP_H

#include "doctor/support/pool.h"

typedef struct {
    struct dr_entry *entries;
    size_t count, capacity;
} dr_map;

void *dr_get(dr_pool *pool, const dr_map *map, const char *key); /* NULL if absent */
void dr_set(dr_pool *pool, dr_map *map, const char *key, const void *value);
dr_map dr_map_copy(dr_pool *pool, const dr_map *map);

/* Gives `old` with `more` after it. `growing` keeps a buffer for each name, so that a run of additions takes
 * linear time. As `old` may grow in place, empty `growing` whenever a value comes to be shared. */
const char *dr_extend(dr_pool *pool, dr_map *growing, const char *name, const char *old,
                      const char *separator, const char *more);

#endif
