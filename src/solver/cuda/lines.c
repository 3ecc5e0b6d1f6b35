#include "solver/cuda/lines.h"

#include "base/error.h"
#include "base/numbers.h"
#include "solver/cuda/kernels/arguments.h"

#include <stdlib.h>
#include <string.h>

enum { LEVEL_COST = 8 }; /* of a trip through shared memory, in operations a point */

/* ---- In a block ---- */

int ins_rows_of_line(const ins_line *line)
{
    return ins_is_raders(line) ? line->length / (line->padded + 1) : 1;
}

int ins_points_in_thread(const ins_line *line)
{
    return line->levels
               ? (int)ins_max(ins_rows_of_line(line) * (int64_t)line->radix[0], line->radix[line->levels - 1])
               : 1;
}

/* One for each butterfly of the level with most, unless that would leave a third of them idle in another. */
int ins_threads_for_line(const ins_line *line)
{
    int64_t most = line->padded / line->radix[0] + ins_is_raders(line), fewest = most;
    for (int level = 1; level < line->levels; level++) {
        const int butterflies = ins_rows_of_line(line) * line->padded / line->radix[level];
        most = ins_max(most, butterflies);
        fewest = ins_min(fewest, butterflies);
    }
    return (int)(2 * most < 3 * fewest ? most : ins_max(fewest, ins_divide_up(most, 2)));
}

/* As `cells` in kernels/line.cuh. */
static int cells_from(const ins_line *line, int level)
{
    return level < line->levels ? (line->radix[level] * cells_from(line, level + 1)) | 1 : 1;
}

static int row_cells(const ins_line *line)
{
    return cells_from(line, 0) + (ins_is_raders(line) ? 2 : 0);
}

size_t ins_line_bytes(const ins_line *line)
{
    return (size_t)((ins_rows_of_line(line) * row_cells(line)) | 1) * sizeof(ins_complex);
}

/* ---- The choice ---- */

/* Rader's method takes half the arithmetic of Bluestein's, but only if the prime less one has small factors.
 * Its first level takes all the rows at once. Where it does not apply, `line` is left as it is. */
static void prefer_rader(ins_line *line, const ins_line_costs *costs)
{
    const int length = line->length, prime = ins_largest_factor(length), rows = length / prime;
    if (length > INS_LONGEST_RADER || ins_largest_factor(prime - 1) > INS_MAX_RADIX)
        return;
    int64_t least = INT64_MAX;
    for (int first = 1; rows * first <= INS_MAX_RADIX; first++) {
        if ((prime - 1) % first)
            continue;
        const ins_line rest = ins_plan_line((prime - 1) / first, costs);
        ins_line other = {length, prime - 1, rest.levels + 1, {first}};
        memcpy(other.radix + 1, rest.radix, sizeof other.radix - sizeof *other.radix);
        const int64_t points = ins_points_in_thread(&other);
        const int64_t cost =
            LEVEL_COST * (2 * (int64_t)other.levels + ins_max(0, points - costs->largest_radix) / 2) + points;
        if (other.levels <= INS_MAX_LEVELS && cost < least)
            least = cost, *line = other;
    }
}

ins_line ins_gpu_line(int length, int largest_radix, int fewest_levels)
{
    ins_line_costs costs = {largest_radix, fewest_levels, LEVEL_COST, NULL};
    ins_line line = ins_plan_line(length, &costs);
    costs.fewest_levels = 1;
    if (ins_is_convolved(&line))
        prefer_rader(&line, &costs);
    return line;
}

/* ---- Tables ---- */

/* The powers of the least number whose powers are all of 1 ... prime - 1. */
static void list_powers(int prime, int *powers)
{
    powers[0] = 1;
    for (int root = 2, q = 0; q < prime - 1; root++)
        for (q = 1; q < prime - 1 && (powers[q] = (int)((int64_t)powers[q - 1] * root % prime)) != 1; q++)
            ;
}

static int cell_of_position(const ins_line *line, int position)
{
    int cell = 0;
    for (int level = line->levels - 1; level >= 0; position /= line->radix[level--])
        cell += position % line->radix[level] * cells_from(line, level + 1);
    return cell;
}

/* Position q of row a holds point prime a + rows g^q, and the bin that leaves the remainders a and g^-q. At
 * the last position, 0 takes the place of those powers. */
static void order_rader(const ins_line *line, const int *powers, ins_rader_place *places)
{
    const int rows = ins_rows_of_line(line), last = line->padded, prime = last + 1;
    for (int q = 0; q < prime; q++)
        for (int turn = 0; turn < rows; turn++) {
            const int bin = (q < last ? powers[(last - q) % last] : 0) + turn * prime, row = bin % rows;
            const int point = (prime * row + rows * (q < last ? powers[q] : 0)) % line->length;
            const int cell =
                row * row_cells(line) + (q < last ? cell_of_position(line, q) : cells_from(line, 0));
            places[row * prime + q].point = (unsigned short)point;
            places[row * prime + q].bin = (unsigned short)bin;
            places[point].cell_of_point = places[bin].cell_of_bin = (unsigned short)cell;
        }
}

/* The kernel is exp(-2 pi i g^-q / prime), and the places stand where Bluestein's chirp would. */
static ins_status fill_rader(const ins_line *line, ins_complex *tables, ins_error *err)
{
    const int last = line->padded;
    int *powers = calloc(2 * (size_t)last, sizeof *powers);
    if (!powers)
        return ins_fail(err, INS_ENOMEM, "out of host memory");
    list_powers(last + 1, powers);
    order_rader(line, powers, (ins_rader_place *)(void *)(tables + ins_line_chirp_at(line)));
    for (int q = 0; q < last; q++)
        powers[last + q] = powers[(last - q) % last];
    const ins_status status =
        ins_line_fill_kernel(line, powers + last, last + 1, tables + ins_line_kernel_at(line), err);
    free(powers);
    return status;
}

/* Threads take the last level's butterflies in the order of their bins, so a kernel is put in that order. */
ins_status ins_fill_gpu_tables(const ins_line *line, ins_complex *tables, ins_error *err)
{
    INS_TRY(ins_line_fill_tables(line, tables, err));
    if (!ins_is_convolved(line))
        return INS_OK;
    if (ins_is_raders(line))
        INS_TRY(fill_rader(line, tables, err));
    ins_complex *kernel = tables + ins_line_kernel_at(line);
    ins_complex *by_position = malloc((size_t)line->padded * sizeof *kernel);
    if (!by_position)
        return ins_fail(err, INS_ENOMEM, "out of host memory");
    memcpy(by_position, kernel, (size_t)line->padded * sizeof *kernel);
    for (int bin = 0; bin < line->padded; bin++)
        kernel[bin] = by_position[ins_line_position(line, bin)];
    free(by_position);
    return INS_OK;
}
