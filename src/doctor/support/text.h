/* Strings and lists that live in a pool. */
#ifndef INS_DOCTOR_TEXT_H
#define INS_DOCTOR_TEXT_H

#include "doctor/support/pool.h"

#include <string.h>

#define DR_SPACE " \t\r\n"

char *dr_copy(dr_pool *pool, const char *text, size_t length);
char *dr_format(dr_pool *pool, const char *format, ...) INS_PRINTF(2, 3);
char *dr_trim(dr_pool *pool, const char *text);
char *dr_lower(dr_pool *pool, const char *text);
const char *dr_replace(dr_pool *pool, const char *text, const char *from, const char *to);

static inline bool dr_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static inline bool dr_starts(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool dr_ends(const char *text, const char *end);
bool dr_equal_any_case(const char *a, const char *b);
/* Whether `word` is one of `words`, which are separated by single spaces. */
bool dr_among(const char *word, const char *words);
/* The decimal number that `text` starts with, capped at a million; 0 if there is none. */
int dr_number(const char *text);
/* Compares dotted numbers, as strcmp does. Missing parts count as 0. */
int dr_compare_versions(const char *a, const char *b);
int dr_count_lines(const char *from, const char *to);

/* Paths may come from any system, so both slashes separate. */
const char *dr_base_name(const char *path);
char *dr_folder_of(dr_pool *pool, const char *path); /* with its final slash; "" if there is none */

/* A growing string; starts as {.pool = pool}. */
typedef struct {
    dr_pool *pool;
    char *bytes;
    size_t length, capacity;
} dr_buffer;

void dr_put_bytes(dr_buffer *buffer, const char *bytes, size_t length);
void dr_put(dr_buffer *buffer, const char *text);
void dr_put_item(dr_buffer *buffer, const char *separator, const char *text); /* no separator if first */
const char *dr_text(const dr_buffer *buffer);

/* A growing list of strings or other pointers; starts zeroed. */
typedef struct {
    union {
        const char **at;
        void **items;
    };
    int count, capacity;
} dr_list;

void dr_push(dr_pool *pool, dr_list *list, const void *item);
void dr_push_all(dr_pool *pool, dr_list *list, dr_list more);
dr_list dr_from(dr_list list, int first);                                  /* a view of its tail */
const char *dr_item(dr_list list, int index);                              /* "" out of range */
int dr_index_of(dr_list list, const char *text);                           /* -1 if absent */
dr_list dr_split(dr_pool *pool, const char *text, const char *separators); /* leaves out empty parts */
const char *dr_join(dr_pool *pool, dr_list list, const char *separator);

#endif
