/* Evaluating a build file without running anything leaves some values unknown. Marks stand for them in text;
 * they are control characters, which are removed from the file first. */
#ifndef INS_DOCTOR_UNKNOWN_H
#define INS_DOCTOR_UNKNOWN_H

#include "doctor/support/pattern.h"

#define DR_UNKNOWN "\1" /* any text */
#define DR_OPAQUE "\2"  /* any text that names no GPU target */
#define DR_EMPTY "\3"   /* an empty variable was here; its name follows, up to DR_EMPTY_END */
#define DR_EMPTY_END "\4"

static inline bool dr_is_known(const char *text)
{
    return !strpbrk(text, DR_UNKNOWN DR_OPAQUE);
}

/* The value of a variable, or the mark of an empty one. */
const char *dr_mark_if_empty(dr_pool *pool, const char *name, const char *value);
const char *dr_unmarked(dr_pool *pool, const char *text); /* without the marks of empty variables */
/* Stands for a value that is one of the two, or both. */
const char *dr_either(dr_pool *pool, const char *a, const char *b);
/* Stands for the files that match a pattern such as "*.cu". */
const char *dr_matching_files(dr_pool *pool, const char *pattern);
/* Stands for what a shell command would print. */
const char *dr_output_of(dr_pool *pool, const char *command);

/* In this order, "and" is the minimum and "or" the maximum. */
typedef enum { DR_NO, DR_MAYBE, DR_YES } dr_truth;

static inline dr_truth dr_truth_of(bool value)
{
    return value ? DR_YES : DR_NO;
}

static inline dr_truth dr_not(dr_truth a)
{
    return (dr_truth)(DR_YES - a);
}

static inline dr_truth dr_and(dr_truth a, dr_truth b)
{
    return a < b ? a : b;
}

static inline dr_truth dr_or(dr_truth a, dr_truth b)
{
    return a > b ? a : b;
}

/* Gives the truth of the words between two operators. */
typedef dr_truth dr_test(void *context, dr_list words);
/* Evaluates words joined by AND, OR, NOT and parentheses. */
dr_truth dr_evaluate(dr_pool *pool, dr_list words, dr_test *test, void *context);

#endif
