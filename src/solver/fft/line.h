/* How a line of any length is transformed: the factors and tables that every back end uses. */
#ifndef INS_FFT_LINE_H
#define INS_FFT_LINE_H

#include "insonify.h"
#include "solver/stage/stages.h"

#include <stdbool.h>
#include <stdint.h>

enum { INS_MAX_RADIX = 32, INS_MAX_PRIME = 97, INS_MAX_LEVELS = 8 };

/* What a back end's butterflies cost: counted in arithmetic operations a point, or measured. */
typedef struct {
    int largest_radix; /* of composite radices */
    int fewest_levels; /* if the length has that many factors */
    float level_cost;  /* of one trip through memory */
    /* Takes the place of the count, if given. It may allow primes up to INS_MAX_PRIME; with one of those
     * above INS_MAX_RADIX, a padded line is tried as well. */
    float (*measured)(int radix, int block);
} ins_line_costs;

/* Forward is decimation in frequency, in place, level by level. Level s works on blocks of
 * L = radix[s] * ... * radix[levels - 1] points: butterfly n < L / radix[s] takes the points n + j L /
 * radix[s], and multiplies its output j by exp(-2 pi i j n / L). Bin j_0 + radix[0] (j_1 + ...) ends at the
 * position with digits j_0, j_1, ..., most significant first. The inverse undoes the levels in reverse.
 *
 * If `padded` exceeds `length`, the levels are those of Bluestein's convolution:
 *   X = chirp * inverse(kernel * forward(chirp * x, padded with zeros)). */
typedef struct {
    int length, padded;
    int levels, radix[INS_MAX_LEVELS];
} ins_line;

ins_line ins_plan_line(int length, const ins_line_costs *costs);

/* The tables lie in one array, which holds `ins_line_table_size` numbers:
 *   twiddles  for each level but the last, L numbers: [j][n]
 *   chirp     exp(-i pi n^2 / length), `length` numbers; Bluestein only
 *   kernel    by position, with the factor 1 / padded; Bluestein only */
int ins_line_twiddles_at(const ins_line *line, int level);
int ins_line_chirp_at(const ins_line *line);
int ins_line_kernel_at(const ins_line *line);
int ins_line_table_size(const ins_line *line);
ins_status ins_line_fill_tables(const ins_line *line, ins_complex *tables, ins_error *err);
/* The kernel of any convolution, from its points exp(-2 pi i turns[n] / whole_turn), or 0 if turns[n] < 0. */
ins_status ins_line_fill_kernel(const ins_line *line, const int *turns, int whole_turn, ins_complex *kernel,
                                ins_error *err);

bool ins_coprime(int a, int b);

/* exp(-2 pi i k / n), for k >= 0. */
ins_complex ins_root_of_unity(int64_t k, int64_t n);

/* The position at which the forward levels leave a bin. */
int ins_line_position(const ins_line *line, int bin);

enum { INS_FAST_FACTOR = 7 };
int ins_largest_factor(int length); /* that is prime; 1 for 1 */

/* The nearest multiple of 4 with no prime factor above INS_FAST_FACTOR, from `length` on upwards (1) or
 * downwards (-1). At least 4. */
int ins_fast_length(int length, int direction);

#endif
