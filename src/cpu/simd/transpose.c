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

INS_INLINE ins_point *point_at(float *line, int place)
{
    return (ins_point *)(line + place);
}

INS_INLINE void gather_column(const ins_point *a, const ins_point *b, const int *places, float *line)
{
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
            *half_of(point_at(line, places[part / 2 * INS_LANES + k]), part) = v[k];
    }
}

INS_INLINE void scatter_column(ins_point *a, ins_point *b, const int *places, float *line)
{
    INS_UNROLL
    for (int part = 0; part < 4; part++) {
        ins_vector v[INS_LANES];
        INS_UNROLL
        for (int k = 0; k < INS_LANES; k++) {
            const ins_point *rising = point_at(line, places[k]),
                            *falling = point_at(line, places[INS_LANES + k]);
            v[k] = part == 0   ? rising->re + falling->re
                   : part == 1 ? rising->im - falling->im
                   : part == 2 ? rising->im + falling->im
                               : falling->re - rising->re;
        }
        transpose(v);
        INS_UNROLL
        for (int row = 0; row < INS_LANES; row++)
            *half_of((part < 2 ? a : b) + row, part) = 0.5f * v[row];
    }
}

INS_INLINE ins_point *rows_at(const ins_band_spectra *spectra, int half, int column)
{
    return (ins_point *)(spectra->halves[half] + column * spectra->column_floats);
}

void INS_IN_SET(ins_gather)(const ins_band_spectra *spectra, float *line)
{
    const ins_bin_map bins = *spectra->bins;
    for (int column = 0; column < bins.columns; column++)
        gather_column(rows_at(spectra, 0, column), rows_at(spectra, 1, column),
                      bins.places + 2 * INS_LANES * column, line);
    ins_point *first = point_at(line, 0);
    const ins_point *echo = point_at(line, bins.echo);
    if (bins.nyquist >= 0)
        ins_put(point_at(line, bins.nyquist), 0.5f * (first->im - echo->im), 0.5f * (echo->re - first->re));
    ins_put(first, 0.5f * (first->re + echo->re), 0.5f * (first->im + echo->im));
}

void INS_IN_SET(ins_scatter)(const ins_band_spectra *spectra, float *line)
{
    const ins_bin_map bins = *spectra->bins;
    ins_put(point_at(line, bins.nowhere), ins_all(0), ins_all(0));
    ins_point *first = point_at(line, 0);
    const ins_point *nyquist = point_at(line, bins.nyquist >= 0 ? bins.nyquist : bins.nowhere);
    ins_put(point_at(line, bins.echo), first->re + nyquist->im, first->im - nyquist->re);
    ins_put(first, first->re - nyquist->im, first->im + nyquist->re);
    for (int column = 0; column < bins.columns; column++)
        scatter_column(rows_at(spectra, 0, column), rows_at(spectra, 1, column),
                       bins.places + 2 * INS_LANES * column, line);
}

void INS_IN_SET(ins_add)(float *sum, const float *term, int points)
{
    for (int i = 0; i < points; i++) {
        ins_point *a = (ins_point *)sum + i;
        const ins_point *b = (const ins_point *)term + i;
        ins_put(a, a->re + b->re, a->im + b->im);
    }
}

#define NUMBER(lane, unused) (lane)

void INS_IN_SET(ins_clear_rows)(float *line, int points, int first_row)
{
    const ins_mask lane = {EACH_LANE(NUMBER, 0)};
    for (ins_point *point = (ins_point *)line; point < (ins_point *)line + points; point++)
        ins_put(point, ins_select(lane < first_row, point->re, ins_all(0)),
                ins_select(lane + INS_LANES < first_row, point->im, ins_all(0)));
}
