/* Regular expressions, by PCRE2. A pattern must be a string constant: it is compiled once, and known by its
 * address. A space in it stands for any run of white space, line breaks included. */
#ifndef INS_DOCTOR_PATTERN_H
#define INS_DOCTOR_PATTERN_H

#include "doctor/support/text.h"

enum { DR_GROUPS = 6 };

typedef struct {
    const char *start[DR_GROUPS], *end[DR_GROUPS]; /* NULL for a group that took no part */
} dr_match;

void dr_patterns_init(dr_pool *pool);

/* Finds the first match in [text, end) that starts at `from` or later. */
bool dr_search(dr_pool *pool, const char *pattern, const char *text, const char *end, const char *from,
               dr_match *match);
bool dr_find(dr_pool *pool, const char *pattern, const char *text, dr_match *match);
bool dr_matches(dr_pool *pool, const char *pattern, const char *text);
const char *dr_group(dr_pool *pool, const dr_match *match, int group);        /* "" if it took no part */
const char *dr_capture(dr_pool *pool, const char *pattern, const char *text); /* group 1; NULL if no match */

#endif
