/* The inner loops, which are compiled once for each instruction set from simd/.
 *
 * They work on points. A point is one element of `lanes` complex lines: a vector of real parts, then one of
 * imaginary parts. Read as real numbers, it is one x of a band of 2 * lanes rows. */
#ifndef INS_CPU_KERNELS_H
#define INS_CPU_KERNELS_H

#include "cpu/lookahead.h"
#include "insonify.h"
#include "physics/stages.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    INS_MAX_LANES = 16,
    INS_LARGEST_UNROLLED = 16,
    INS_EXTRA_RADIX = 32, /* also unrolled; the other large radices are primes, done by loops */
    INS_LARGEST_LOOPED = 97,
    INS_LOOPED_BINS = 3 /* pairs of bins that those loops sum at a time */
};

typedef struct ins_pass ins_pass;

/* Runs a pass. `factors` is NULL, or multiplies the inputs in the order of `from`. */
typedef void ins_butterflies(const ins_pass *pass, const ins_complex *factors, const float *in, float *out,
                             ins_lookahead *ahead);

/* `count` butterflies. Tables place their points, so one loop serves any stride, order or padding. */
struct ins_pass {
    ins_butterflies *run;
    int radix, count;
    uint32_t *from, *to; /* [butterfly][radix], in pairs of floats */
    ins_complex *factors;
    ins_complex *roots; /* of a looped prime: [block of bins][j][bin of the block] */
};

/* The half spectra along x of a band's rows: a column of points for each `lanes` bins, a point for each row.
 */
typedef struct {
    float *first;
    int64_t column_floats;
    int nx;
    bool packed; /* bin 0 also carries i times bin nx / 2 */
} ins_band_spectra;

/* The physics of one band, in place on its lines. A velocity stage does `axis` alone, from lines[0], and
 * leaves its output in the field only. */
typedef struct {
    const ins_plane_stage *stage;
    ins_index band, step;
    int axis;
    float *lines[3];
    bool merged; /* lines[1] holds the sum of the y and z terms of the divergence */
} ins_band_update;

/* out[k] <- gains[which[k]] * multiplier[k] * in[k], plus what `out` held if `adds`. */
typedef struct {
    int count;
    const float *gains; /* vectors */
    const int *which;
    const ins_complex *multiplier; /* may be NULL */
    bool adds;
} ins_weighing;

typedef struct {
    const char *name;
    int lanes;
    ins_butterflies *(*butterflies)(int radix);

    /* Two real rows with spectra A and B travel as one line, A + i B. It has room for nx + 1 points. */
    void (*gather)(const ins_band_spectra *spectra, float *line);
    void (*scatter)(const ins_band_spectra *spectra, float *line);
    void (*add)(float *sum, const float *term, int points);

    bool (*may_merge)(const ins_plane_stage *stage, ins_index band);
    void (*update)(const ins_band_update *update);

    /* Vector i of `gains` <- the gain at theta^2 = across[lane] + along[i]. */
    void (*gains)(ins_gain gain, const float *across, const float *along, int count, float *gains);
    void (*weigh)(const ins_weighing *weighing, const float *in, float *out);
    /* out[i] <- factors[i] * in[i * step], in points */
    void (*multiply)(const float *in, int step, const ins_complex *factors, int count, float *out);
    unsigned (*peak)(const float *values, int64_t count);
} ins_kernels;

/* The sets that this processor can run, from the narrowest; NULL past the last. */
const ins_kernels *ins_usable_kernels(int number);

/* The widest of them, or the one that the environment variable INSONIFY_SIMD names. */
ins_status ins_choose_kernels(const ins_kernels **kernels, ins_error *err);

#endif
