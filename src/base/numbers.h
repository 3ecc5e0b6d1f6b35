/* Small arithmetic used everywhere. */
#ifndef INS_BASE_NUMBERS_H
#define INS_BASE_NUMBERS_H

#include <stdint.h>

#define INS_PI 3.14159265358979323846
#define INS_COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

static inline int64_t ins_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t ins_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t ins_divide_up(int64_t value, int64_t unit)
{
    return (value + unit - 1) / unit;
}

static inline int64_t ins_round_up(int64_t value, int64_t unit)
{
    return ins_divide_up(value, unit) * unit;
}

#endif
