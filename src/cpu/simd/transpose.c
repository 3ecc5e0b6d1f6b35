/* Between the columns of a spectrum, whose lanes run along kx, and a band's line, whose lanes run along y.
 *
 * Real rows with spectra A and B make the line L(k) = A + i B, L(nx - k) = conj A + i conj B. */
#include "cpu/simd/vector.h"

#define FOUR_LANES(F, step, first) F(first, step), F(first + 1, step), F(first + 2, step), F(first + 3, step)
#if INS_LANES == 4
#define EACH_LANE(F, step) FOUR_LANES(F, step, 0)
#elif INS_LANES == 8
#define EACH_LANE(F, step) FOUR_LANES(F, step, 0), FOUR_LANES(F, step, 4)
#else
#define EACH_LANE(F, step)                                                                                   \
    FOUR_LANES(F, step, 0), FOUR_LANES(F, step, 4), FOUR_LANES(F, step, 8), FOUR_LANES(F, step, 12)
#endif

#ifdef __clang__
#define SHUFFLE(a, b, F, step) __builtin_shufflevector(a, b, EACH_LANE(F, step))
#else
#define SHUFFLE(a, b, F, step) __builtin_shuffle(a, b, (ins_mask){EACH_LANE(F, step)})
#endif

/* Steps 2 and 1 interleave within groups of four lanes, where shuffles are cheap. Larger ones swap groups. */
#define LOW(lane, step)                                                                                      \
    ((step) < 4 ? ((lane) & ~3) + ((lane)&3) / 2 + ((lane)&1) * INS_LANES                                    \
                : (lane) + ((lane) & (step) ? INS_LANES - (step) : 0))
#define HIGH(lane, step) (LOW(lane, step) + ((step) < 4 ? 2 : (step)))

#define EXCHANGE(v, step)                                                                                    \
    INS_UNROLL                                                                                               \
    for (int row = 0; row < INS_LANES; row++)                                                                \
        if (!(row & (step))) {                                                                               \
            const ins_vector a = (v)[row], b = (v)[row + (step)];                                            \
            (v)[row] = SHUFFLE(a, b, LOW, step);                                                             \
            (v)[row + (step)] = SHUFFLE(a, b, HIGH, step);                                                   \
        }

INS_INLINE void transpose(ins_vector *v)
{
    EXCHANGE(v, 2)
    EXCHANGE(v, 1)
#if INS_LANES >= 8
    EXCHANGE(v, 4)
#endif
#if INS_LANES >= 16
    EXCHANGE(v, 8)
#endif
}

INS_INLINE ins_vector *half_of(ins_point *point, int part)
{
    return part & 1 ? &point->im : &point->re;
}

/* Fills rising[k] and falling[-k] for the bins k of a column. */
INS_INLINE void gather_column(const ins_point *a, ins_point *rising, ins_point *falling)
{
    const ins_point *b = a + INS_LANES;
    INS_UNROLL
    for (int part = 0; part < 4; part++) {
        ins_vector v[INS_LANES];
        INS_UNROLL
        for (int row = 0; row < INS_LANES; row++)
            v[row] = part == 0   ? a[row].re - b[row].im
                     : part == 1 ? b[row].re + a[row].im
                     : part == 2 ? a[row].re + b[row].im
                                 : b[row].re - a[row].im;
        transpose(v);
        INS_UNROLL
        for (int k = 0; k < INS_LANES; k++)
            *half_of(part < 2 ? rising + k : falling - k, part) = v[k];
    }
}

INS_INLINE void scatter_column(ins_point *rows, const ins_point *rising, const ins_point *falling)
{
    INS_UNROLL
    for (int part = 0; part < 4; part++) {
        ins_vector v[INS_LANES];
        INS_UNROLL
        for (int k = 0; k < INS_LANES; k++)
            v[k] = part == 0   ? rising[k].re + falling[-k].re
                   : part == 1 ? rising[k].im - falling[-k].im
                   : part == 2 ? rising[k].im + falling[-k].im
                               : falling[-k].re - rising[k].re;
        transpose(v);
        INS_UNROLL
        for (int row = 0; row < INS_LANES; row++)
            *half_of(rows + part / 2 * INS_LANES + row, part) = 0.5f * v[row];
    }
}

static int bins_of(const ins_band_spectra *spectra)
{
    return spectra->nx / 2 + !spectra->packed;
}

static ins_point *column_at(const ins_band_spectra *spectra, int bin)
{
    return (ins_point *)(spectra->first + bin / INS_LANES * spectra->column_floats);
}

/* A last column with fewer bins than lanes goes through `spare`, since the two ends would meet. */
void INS_IN_SET(ins_gather)(const ins_band_spectra *spectra, float *values)
{
    ins_point *line = (ins_point *)values, spare[2 * INS_LANES], *spare_end = spare + 2 * INS_LANES - 1;
    const int nx = spectra->nx, bins = bins_of(spectra);
    for (int bin = 0; bin < bins; bin += INS_LANES) {
        const bool whole = bin + INS_LANES <= bins;
        gather_column(column_at(spectra, bin), whole ? line + bin : spare,
                      whole ? line + nx - bin : spare_end);
        for (int k = 0; !whole && bin + k < bins; k++) {
            ins_put(line + nx - bin - k, spare_end[-k].re, spare_end[-k].im);
            ins_put(line + bin + k, spare[k].re, spare[k].im);
        }
    }
    if (spectra->packed)
        ins_put(line + nx / 2, 0.5f * (line[0].im - line[nx].im), 0.5f * (line[nx].re - line[0].re));
    ins_put(line, 0.5f * (line[0].re + line[nx].re), 0.5f * (line[0].im + line[nx].im));
}

void INS_IN_SET(ins_scatter)(const ins_band_spectra *spectra, float *values)
{
    ins_point *line = (ins_point *)values, spare[2 * INS_LANES], *spare_end = spare + 2 * INS_LANES - 1;
    const int nx = spectra->nx, bins = bins_of(spectra);
    const ins_vector zero = ins_all(0);
    const ins_vector re = spectra->packed ? line[nx / 2].re : zero,
                     im = spectra->packed ? line[nx / 2].im : zero;
    ins_put(line + nx, line[0].re + im, line[0].im - re);
    ins_put(line, line[0].re - im, line[0].im + re);
    for (int bin = 0; bin < bins; bin += INS_LANES) {
        const bool whole = bin + INS_LANES <= bins;
        for (int k = 0; !whole && k < INS_LANES; k++) {
            const bool used = bin + k < bins;
            ins_put(spare + k, used ? line[bin + k].re : zero, used ? line[bin + k].im : zero);
            ins_put(spare_end - k, used ? line[nx - bin - k].re : zero, used ? line[nx - bin - k].im : zero);
        }
        scatter_column(column_at(spectra, bin), whole ? line + bin : spare,
                       whole ? line + nx - bin : spare_end);
    }
}

void INS_IN_SET(ins_add)(float *sum, const float *term, int points)
{
    for (int i = 0; i < points; i++) {
        ins_point *a = (ins_point *)sum + i;
        const ins_point *b = (const ins_point *)term + i;
        ins_put(a, a->re + b->re, a->im + b->im);
    }
}
