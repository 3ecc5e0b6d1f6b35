/* How a GPU transforms a line: its radices, what it takes of a block, and its tables.
 *
 * Beside the two kinds of line in solver/fft/line.h, a GPU has Rader's (kernels/rader.cuh). Its length is
 * `rows` times a prime, and its levels are those of a convolution of `padded` points, one fewer than that
 * prime. */
#ifndef INS_CUDA_LINES_H
#define INS_CUDA_LINES_H

#include "solver/fft/line.h"

#include <stddef.h>

/* With the radices that cost least, of which the composite ones are at most `largest_radix`. */
ins_line ins_gpu_line(int length, int largest_radix, int fewest_levels);

static inline bool ins_is_convolved(const ins_line *line)
{
    return line->padded != line->length;
}

int ins_rows_of_line(const ins_line *line);     /* 1 unless it is Rader's */
int ins_points_in_thread(const ins_line *line); /* at the level with most */
int ins_threads_for_line(const ins_line *line);
size_t ins_line_bytes(const ins_line *line); /* in shared memory */

/* The tables begin with `ins_line_chirp_at` twiddle factors. */
ins_status ins_fill_gpu_tables(const ins_line *line, ins_complex *tables, ins_error *err);

static inline bool ins_is_raders(const ins_line *line)
{
    return line->padded < line->length;
}

#endif
