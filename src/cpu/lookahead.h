/* Memory that will be needed soon. Butterflies leave the memory bus idle, so they fetch it as they go. */
#ifndef INS_CPU_LOOKAHEAD_H
#define INS_CPU_LOOKAHEAD_H

#include <stddef.h>

enum { INS_CACHE_LINE = 64, INS_GRANULE = 4 * INS_CACHE_LINE, INS_MOST_GRANULES = 512 };

typedef struct {
    int fetched, count;
    const char *granules[INS_MOST_GRANULES];
} ins_lookahead;

static inline void ins_expect_nothing(ins_lookahead *ahead)
{
    ahead->fetched = ahead->count = 0;
}

/* Accepts NULL for `memory`. What exceeds the list would not stay in the cache anyway. */
static inline void ins_expect(ins_lookahead *ahead, const void *memory, size_t bytes)
{
    int count = ahead->count;
    for (size_t at = 0; memory && at < bytes && count < INS_MOST_GRANULES; at += INS_GRANULE)
        ahead->granules[count++] = (const char *)memory + at;
    ahead->count = count;
}

static inline __attribute__((always_inline)) void ins_fetch_granule(ins_lookahead *ahead)
{
    if (ahead->fetched == ahead->count)
        return;
    const char *granule = ahead->granules[ahead->fetched++];
#pragma GCC unroll 4
    for (int at = 0; at < INS_GRANULE; at += INS_CACHE_LINE)
        __builtin_prefetch(granule + at, 0, 2);
}

#endif
