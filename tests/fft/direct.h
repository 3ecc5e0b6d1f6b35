/* The discrete Fourier transform by its definition, in double precision, and lines to try it on. */
#ifndef TESTS_FFT_DIRECT_H
#define TESTS_FFT_DIRECT_H

#include "base/numbers.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static inline void *zeroed(int64_t count, size_t size)
{
    void *memory = calloc((size_t)count + 1, size);
    if (!memory)
        abort();
    return memory;
}

/* Uniform between -1 and 1, and the same on every system. */
static inline float noise(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (float)(state >> 40) / (1 << 23) - 1;
}

/* exp(sign 2 pi i k / n) for each k; the caller frees them. */
static inline double complex *roots_of_unity(int n, int sign)
{
    double complex *roots = zeroed(n, sizeof *roots);
    for (int k = 0; k < n; k++)
        roots[k] = cexp(sign * 2 * INS_PI * I * k / n);
    return roots;
}

static inline double complex direct_bin(const double complex *x, int64_t stride, const double complex *roots,
                                        int n, int bin)
{
    double complex sum = 0;
    for (int j = 0, k = 0; j < n; j++, k = k + bin < n ? k + bin : k + bin - n)
        sum += x[j * stride] * roots[k];
    return sum;
}

/* Every length to 300, then powers, smooth numbers, primes and their neighbours; 0 past the last. */
static inline int length_to_test(int number)
{
    static const int spread[] = {360,  384,  500,  509,  512,  729,  961,   1000,  1024,  1331,  2039,  2048,
                                 2310, 4096, 4099, 6561, 8191, 9409, 12288, 15625, 16381, 16383, 16384, 0};
    return number < 300 ? number + 1 : spread[number - 300];
}

/* Checks every bin of a short line, and about fifty of a long one. */
static inline int bin_step(int length)
{
    return length <= 300 ? 1 : length / 50 | 1;
}

/* An error, as a share of the size of a bin of noise, that single precision explains. */
static inline int too_far(const char *what, int length, double error)
{
    if (error <= 1.5e-6 * sqrt(length))
        return 0;
    printf("%s, length %d: off by %.3g of a typical bin\n", what, length, error / sqrt(length));
    return 1;
}

#endif
