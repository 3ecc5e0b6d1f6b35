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

#endif
