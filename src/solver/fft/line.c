#include "solver/fft/line.h"

#include "base/error.h"
#include "base/numbers.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

/* ---- The choice of radices ---- */

/* Additions and multiply-adds in each generated butterfly. */
static const short operations[INS_MAX_RADIX + 1] = {0,   0,   4,   12,  16,  32,  36,  60,  52,  80,   84,
                                                    140, 96,  192, 148, 156, 144, 320, 196, 396, 208,  264,
                                                    324, 572, 252, 352, 436, 380, 352, 896, 372, 1020, 376};

enum { TWIDDLE_OPERATIONS = 4 };

/* In padded transforms: two, and the multiplications around them. */
static const float convolution_cost = 2.4f;

typedef struct {
    ins_line line;
    float cost;
} candidate;

bool ins_coprime(int a, int b)
{
    return b ? ins_coprime(b, a % b) : a == 1;
}

static bool is_prime(int number)
{
    for (int factor = 2; factor * factor <= number; factor++)
        if (number % factor == 0)
            return false;
    return true;
}

/* For a level on blocks of `block` points. Large butterflies crowd the registers, which favours balanced
 * radices. */
static float level_cost(int radix, int block, const ins_line_costs *costs)
{
    if (costs->measured)
        return costs->level_cost + costs->measured(radix, block);
    const int arithmetic = operations[radix] + (radix < block ? TWIDDLE_OPERATIONS * (radix - 1) : 0);
    return costs->level_cost + (float)(arithmetic + 2) / (float)radix + 0.1f * (float)radix;
}

static bool is_better(const candidate *a, const candidate *b, int fewest_levels)
{
    const int64_t a_levels = ins_min(a->line.levels, fewest_levels);
    const int64_t b_levels = ins_min(b->line.levels, fewest_levels);
    return a_levels != b_levels ? a_levels > b_levels : a->cost < b->cost;
}

/* Tries every way to finish `partial` with rising radices whose product is `rest`. */
static void factorise(candidate partial, int rest, const ins_line_costs *costs, candidate *best)
{
    const int level = partial.line.levels;
    if (rest == 1 && is_better(&partial, best, costs->fewest_levels))
        *best = partial;
    if (level == INS_MAX_LEVELS)
        return;
    const bool padded = partial.line.padded > partial.line.length;
    const int64_t limit = ins_min(rest, costs->measured && !padded ? INS_MAX_PRIME : INS_MAX_RADIX);
    for (int radix = level ? partial.line.radix[level - 1] : 2; radix <= limit; radix++) {
        if (rest % radix || (radix > costs->largest_radix && !is_prime(radix)))
            continue;
        candidate longer = partial;
        longer.line.radix[longer.line.levels++] = radix;
        longer.cost += (float)partial.line.padded * level_cost(radix, rest, costs);
        factorise(longer, rest / radix, costs, best);
    }
}

/* Has no levels and an infinite cost if `padded` has a prime factor that is too large. */
static candidate best_levels(int length, int padded, const ins_line_costs *costs)
{
    const ins_line empty = {.length = length, .padded = padded};
    candidate best = {empty, INFINITY};
    factorise((candidate){empty, 0}, padded, costs, &best);
    return best;
}

ins_line ins_plan_line(int length, const ins_line_costs *costs)
{
    if (length == 1)
        return (ins_line){.length = 1, .padded = 1, .levels = 1, .radix = {1}};
    const candidate plain = best_levels(length, length, costs);
    if (plain.line.levels && ins_largest_factor(length) <= INS_MAX_RADIX)
        return plain.line;
    candidate best = {plain.line, INFINITY};
    for (int padded = 2 * length - 1; padded < 3 * length || isinf(best.cost); padded++) {
        const candidate other = best_levels(length, padded, costs);
        if (other.cost < best.cost)
            best = other;
    }
    return plain.cost < convolution_cost * best.cost ? plain.line : best.line;
}

/* ---- Tables ---- */

int ins_line_twiddles_at(const ins_line *line, int level)
{
    int at = 0;
    for (int s = 0, block = line->padded; s < level; block /= line->radix[s++])
        at += block;
    return at;
}

int ins_line_chirp_at(const ins_line *line)
{
    return ins_line_twiddles_at(line, line->levels - 1);
}

int ins_line_kernel_at(const ins_line *line)
{
    return ins_line_chirp_at(line) + line->length;
}

int ins_line_table_size(const ins_line *line)
{
    return line->padded != line->length ? ins_line_kernel_at(line) + line->padded : ins_line_chirp_at(line);
}

int ins_line_position(const ins_line *line, int bin)
{
    int position = 0;
    for (int s = 0; s < line->levels; bin /= line->radix[s++])
        position = position * line->radix[s] + bin % line->radix[s];
    return position;
}

/* exp(-2 pi i k / n) */
static double complex root(int64_t k, int64_t n)
{
    const double angle = 2 * INS_PI * (double)(k % n) / (double)n;
    return cos(angle) - I * sin(angle);
}

static ins_complex rounded(double complex value)
{
    return (ins_complex){(float)creal(value), (float)cimag(value)};
}

ins_complex ins_root_of_unity(int64_t k, int64_t n)
{
    return rounded(root(k, n));
}

/* The forward levels from `level` on, for one block, in double precision. */
static void transform_block(const ins_line *line, int level, double complex *x, int block)
{
    const int radix = line->radix[level], span = block / radix;
    double complex roots[INS_MAX_RADIX], in[INS_MAX_RADIX];
    for (int j = 0; j < radix; j++)
        roots[j] = root(j, radix);
    for (int n = 0; n < span; n++) {
        for (int j = 0; j < radix; j++)
            in[j] = x[n + j * span];
        for (int k = 0; k < radix; k++) {
            double complex sum = 0;
            for (int j = 0; j < radix; j++)
                sum += in[j] * roots[j * k % radix];
            x[n + k * span] = sum * root((int64_t)k * n, block);
        }
    }
    for (int at = 0; span > 1 && at < block; at += span)
        transform_block(line, level + 1, x + at, span);
}

ins_status ins_line_fill_kernel(const ins_line *line, const int *turns, int whole_turn, ins_complex *kernel,
                                ins_error *err)
{
    double complex *exact = calloc((size_t)line->padded, sizeof *exact);
    if (!exact)
        return ins_fail(err, INS_ENOMEM, "no memory for the tables of a transform of %d points",
                        line->length);
    for (int n = 0; n < line->padded; n++)
        exact[n] = turns[n] < 0 ? 0 : root(turns[n], whole_turn) / line->padded;
    transform_block(line, 0, exact, line->padded);
    for (int n = 0; n < line->padded; n++)
        kernel[n] = rounded(exact[n]);
    free(exact);
    return INS_OK;
}

/* The kernel is the conjugate of the chirp, on both sides of 0. */
static ins_status fill_convolution(const ins_line *line, ins_complex *tables, ins_error *err)
{
    const int whole_turn = 2 * line->length;
    int *turns = malloc((size_t)line->padded * sizeof *turns);
    if (!turns)
        return ins_fail(err, INS_ENOMEM, "no memory for the tables of a transform of %d points",
                        line->length);
    for (int n = 0; n < line->padded; n++) {
        const int64_t distance = ins_min(n, line->padded - n);
        turns[n] = distance < line->length ? whole_turn - (int)(distance * distance % whole_turn) : -1;
    }
    for (int n = 0; n < line->length; n++)
        tables[ins_line_chirp_at(line) + n] = ins_root_of_unity((int64_t)n * n, whole_turn);
    const ins_status status =
        ins_line_fill_kernel(line, turns, whole_turn, tables + ins_line_kernel_at(line), err);
    free(turns);
    return status;
}

ins_status ins_line_fill_tables(const ins_line *line, ins_complex *tables, ins_error *err)
{
    ins_complex *twiddle = tables;
    for (int s = 0, block = line->padded; s + 1 < line->levels; block /= line->radix[s++])
        for (int j = 0; j < line->radix[s]; j++)
            for (int n = 0; n < block / line->radix[s]; n++)
                *twiddle++ = ins_root_of_unity((int64_t)j * n, block);
    return line->padded > line->length ? fill_convolution(line, tables, err) : INS_OK;
}

int ins_largest_factor(int length)
{
    for (int factor = 2; factor * factor <= length; factor++)
        while (length % factor == 0 && length > factor)
            length /= factor;
    return length;
}

int ins_fast_length(int length, int direction)
{
    length = length > 4 ? length : 4;
    while (length % 4 || ins_largest_factor(length) > INS_FAST_FACTOR)
        length += direction;
    return length;
}
