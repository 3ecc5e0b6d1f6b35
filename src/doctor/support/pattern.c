#include "doctor/support/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdint.h>

enum { SLOTS = 1021 }; /* a prime, well above the number of patterns in the program */

typedef struct dr_patterns {
    dr_pool *pool;
    pcre2_match_data *found;
    struct {
        const char *pattern;
        pcre2_code *code;
    } slots[SLOTS];
} dr_patterns;

static void free_found(void *found)
{
    pcre2_match_data_free(found);
}

static void free_code(void *code)
{
    pcre2_code_free(code);
}

void dr_patterns_init(dr_pool *pool)
{
    dr_patterns *patterns = DR_NEW(pool, dr_patterns);
    patterns->pool = pool;
    patterns->found = dr_defer(pool, free_found, pcre2_match_data_create(DR_GROUPS, NULL));
    pool->shared->patterns = patterns;
}

static pcre2_code *compile(dr_pool *pool, const char *pattern)
{
    int error;
    size_t offset;
    const char *spaced = dr_format(pool, "(*LF)%s", dr_replace(pool, pattern, " ", "\\s++"));
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)spaced, PCRE2_ZERO_TERMINATED, 0, &error, &offset, NULL);
    if (!code)
        dr_refuse(pool, "the pattern %s does not compile (PCRE2 error %d)", pattern, error);
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE); /* where there is no JIT, matching is merely slower */
    return dr_defer(pool, free_code, code);
}

static pcre2_code *code_of(dr_patterns *patterns, const char *pattern)
{
    size_t at = (uintptr_t)pattern % SLOTS;
    while (patterns->slots[at].pattern && patterns->slots[at].pattern != pattern)
        at = (at + 1) % SLOTS;
    if (!patterns->slots[at].pattern) {
        patterns->slots[at].code = compile(patterns->pool, pattern);
        patterns->slots[at].pattern = pattern;
    }
    return patterns->slots[at].code;
}

bool dr_search(dr_pool *pool, const char *pattern, const char *text, const char *end, const char *from,
               dr_match *match)
{
    dr_patterns *patterns = pool->shared->patterns;
    const int groups = pcre2_match(code_of(patterns, pattern), (PCRE2_SPTR)text, (size_t)(end - text),
                                   (size_t)(from - text), 0, patterns->found, NULL);
    if (groups < 0)
        return false;
    const size_t *offsets = pcre2_get_ovector_pointer(patterns->found);
    for (int i = 0; i < DR_GROUPS; i++) {
        const bool took_part = (i < groups || !groups) && offsets[2 * i] != PCRE2_UNSET;
        match->start[i] = took_part ? text + offsets[2 * i] : NULL;
        match->end[i] = took_part ? text + offsets[2 * i + 1] : NULL;
    }
    return true;
}

bool dr_find(dr_pool *pool, const char *pattern, const char *text, dr_match *match)
{
    const size_t length = strlen(text);
    dr_spend(pool, length / 4);
    return dr_search(pool, pattern, text, text + length, text, match);
}

bool dr_matches(dr_pool *pool, const char *pattern, const char *text)
{
    dr_match match;
    return dr_find(pool, pattern, text, &match);
}

const char *dr_group(dr_pool *pool, const dr_match *match, int group)
{
    const char *start = match->start[group];
    return start ? dr_copy(pool, start, (size_t)(match->end[group] - start)) : "";
}

const char *dr_capture(dr_pool *pool, const char *pattern, const char *text)
{
    dr_match match;
    return dr_find(pool, pattern, text, &match) ? dr_group(pool, &match, 1) : NULL;
}
