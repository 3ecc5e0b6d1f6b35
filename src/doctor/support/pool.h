/* Memory that is freed all at once, with a limit on the work that an input can cause.
 *
 * Nothing here returns failure. Past a limit, or on a damaged input, dr_refuse() leaves for the nearest
 * dr_attempt(). Whatever else needs releasing is handed to dr_defer(), so that nothing leaks on the way. */
#ifndef INS_DOCTOR_POOL_H
#define INS_DOCTOR_POOL_H

#include "base/error.h"

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    DR_MAX_DEPTH = 100,         /* of anything that nests: variables, conditions, includes, elements */
    DR_MAX_WORK = 256 << 20,    /* bytes made or examined while evaluating one input */
    DR_MAX_BUILD_MB = 16,       /* a Makefile, CMake file or project */
    DR_MAX_TEXT_MB = 1024,      /* a log, compile_commands.json, or anything from a pipe */
    DR_MAX_COMMAND = 256 << 10, /* bytes in a command of a log; a longer line is searched for messages only */
};

/* What the pools of one diagnosis have in common. */
typedef struct {
    jmp_buf *escape;
    ins_error refusal;
    struct dr_patterns *patterns;
} dr_shared;

typedef struct {
    dr_shared *shared;
    struct dr_cleanup *cleanups;
    char *free_bytes;
    size_t free_size;
    size_t work;
    int depth;
} dr_pool;

/* Runs `job`; false if it was refused, with the reason in shared->refusal. */
bool dr_attempt(dr_shared *shared, void (*job)(void *), void *context);
_Noreturn void dr_refuse(dr_pool *pool, const char *format, ...) INS_PRINTF(2, 3);

void *dr_alloc(dr_pool *pool, size_t size);           /* zeroed */
void *dr_alloc_unmetered(dr_pool *pool, size_t size); /* not zeroed; for a copy of the input itself */
#define DR_NEW(pool, type) ((type *)dr_alloc(pool, sizeof(type)))

/* Calls release(thing) when the pool is cleared. A NULL thing is a failed allocation. Returns `thing`. */
void *dr_defer(dr_pool *pool, void (*release)(void *), void *thing);
void dr_pool_clear(dr_pool *pool);
/* A pool for short-lived data, which its user clears often. It ends with `parent` at the latest. */
dr_pool *dr_subpool(dr_pool *parent);

void dr_spend(dr_pool *pool, size_t work);
/* Bracket each level of recursion. `what` is plural, as in "variables". */
void dr_descend(dr_pool *pool, const char *what);
void dr_ascend(dr_pool *pool);

#endif
