#include "doctor/support/pool.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_SIZE = 32 << 10, ALIGNMENT = 8 };

typedef struct dr_cleanup {
    struct dr_cleanup *next;
    void (*release)(void *);
    void *thing;
} dr_cleanup;

bool dr_attempt(dr_shared *shared, void (*job)(void *), void *context)
{
    jmp_buf here;
    jmp_buf *const outer = shared->escape;
    shared->escape = &here;
    if (setjmp(here)) {
        shared->escape = outer;
        return false;
    }
    job(context);
    shared->escape = outer;
    return true;
}

void dr_refuse(dr_pool *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(pool->shared->refusal.message, sizeof pool->shared->refusal.message, format, arguments);
    va_end(arguments);
    longjmp(*pool->shared->escape, 1);
}

void *dr_defer(dr_pool *pool, void (*release)(void *), void *thing)
{
    dr_cleanup *cleanup = thing ? malloc(sizeof *cleanup) : NULL;
    if (!cleanup) {
        if (thing)
            release(thing);
        dr_refuse(pool, "there is too little memory to read it");
    }
    *cleanup = (dr_cleanup){pool->cleanups, release, thing};
    pool->cleanups = cleanup;
    return thing;
}

void *dr_alloc_unmetered(dr_pool *pool, size_t size)
{
    return dr_defer(pool, free, malloc(size));
}

void *dr_alloc(dr_pool *pool, size_t size)
{
    dr_spend(pool, size);
    size = (size / ALIGNMENT + 1) * ALIGNMENT;
    if (size > BLOCK_SIZE / 4)
        return memset(dr_alloc_unmetered(pool, size), 0, size);
    if (size > pool->free_size) {
        pool->free_bytes = dr_alloc_unmetered(pool, BLOCK_SIZE);
        pool->free_size = BLOCK_SIZE;
    }
    pool->free_size -= size;
    return memset(pool->free_bytes + pool->free_size, 0, size);
}

void dr_pool_clear(dr_pool *pool)
{
    for (dr_cleanup *each = pool->cleanups, *next; each; each = next) {
        next = each->next;
        each->release(each->thing);
        free(each);
    }
    *pool = (dr_pool){.shared = pool->shared};
}

static void clear_subpool(void *pool)
{
    dr_pool_clear(pool);
}

dr_pool *dr_subpool(dr_pool *parent)
{
    dr_pool *pool = DR_NEW(parent, dr_pool);
    pool->shared = parent->shared;
    return dr_defer(parent, clear_subpool, pool);
}

void dr_spend(dr_pool *pool, size_t work)
{
    enum { COST_OF_A_STEP = 16 };
    if (work > DR_MAX_WORK || (pool->work += work + COST_OF_A_STEP) > DR_MAX_WORK)
        dr_refuse(pool, "it expands to more than the limit of %d MB", DR_MAX_WORK >> 20);
}

void dr_descend(dr_pool *pool, const char *what)
{
    dr_spend(pool, 0);
    if (++pool->depth > DR_MAX_DEPTH)
        dr_refuse(pool, "its %s refer to themselves, or nest deeper than the limit of %d", what,
                  DR_MAX_DEPTH);
}

void dr_ascend(dr_pool *pool)
{
    pool->depth--;
}
