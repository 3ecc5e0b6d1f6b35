#include "doctor/support/map.h"

#include "doctor/support/text.h"

#include <stdint.h>

typedef struct dr_entry {
    const char *key;
    const void *value;
} dr_entry;

/* Open addressing with FNV-1a. Probes count as work, so colliding keys cannot stall the reader. */
static dr_entry *slot_of(dr_pool *pool, const dr_map *map, const char *key)
{
    uint32_t hash = 2166136261U;
    size_t length = 0;
    for (; key[length]; length++)
        hash = (hash ^ (unsigned char)key[length]) * 16777619U;
    for (;; hash++) {
        dr_spend(pool, length);
        dr_entry *entry = &map->entries[hash & (map->capacity - 1)];
        if (!entry->key || dr_equal(entry->key, key))
            return entry;
    }
}

static dr_map resized(dr_pool *pool, const dr_map *map, size_t capacity)
{
    const dr_map copy = {dr_alloc(pool, capacity * sizeof(dr_entry)), map->count, capacity};
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].key)
            *slot_of(pool, &copy, map->entries[i].key) = map->entries[i];
    return copy;
}

void *dr_get(dr_pool *pool, const dr_map *map, const char *key)
{
    return map->count ? (void *)slot_of(pool, map, key)->value : NULL;
}

void dr_set(dr_pool *pool, dr_map *map, const char *key, const void *value)
{
    if (2 * map->count >= map->capacity)
        *map = resized(pool, map, map->capacity ? 2 * map->capacity : 8);
    dr_entry *entry = slot_of(pool, map, key);
    if (!entry->key) {
        entry->key = dr_copy(pool, key, strlen(key));
        map->count++;
    }
    entry->value = value;
}

const char *dr_extend(dr_pool *pool, dr_map *growing, const char *name, const char *old,
                      const char *separator, const char *more)
{
    dr_buffer *buffer = dr_get(pool, growing, name);
    if (!buffer || buffer->bytes != old) {
        dr_set(pool, growing, name, buffer = DR_NEW(pool, dr_buffer));
        buffer->pool = pool;
        dr_put(buffer, old);
    }
    dr_put_item(buffer, separator, more);
    return dr_text(buffer);
}

dr_map dr_map_copy(dr_pool *pool, const dr_map *map)
{
    return resized(pool, map, map->capacity);
}
