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

static inline double ins_sum_of_squares(const float *values, int64_t count)
{
    double sums[4] = {0}; /* independent, so that the additions overlap */
    const int64_t fours = count - count % 4;
    for (int64_t i = 0; i < fours; i += 4)
        for (int j = 0; j < 4; j++)
            sums[j] += (double)values[i + j] * values[i + j];
    for (int64_t i = fours; i < count; i++)
        sums[0] += (double)values[i] * values[i];
    return sums[0] + sums[1] + sums[2] + sums[3];
}

#endif
