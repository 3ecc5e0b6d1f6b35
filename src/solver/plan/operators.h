/* Tables along each axis that any equation set may use: derivatives, shifts, wavenumbers and mirrors. */
#ifndef INS_PLAN_OPERATORS_H
#define INS_PLAN_OPERATORS_H

#include "solver/plan/grid.h"

typedef struct {
    /* By axis, over its bins. On an axisymmetric grid those of y are the bins of its mirrored line. */
    const ins_complex *to_staggered[3], *from_staggered[3]; /* i k exp(+- i k spacing / 2) */
    const float *theta2[3];                                 /* (theta_per_k k)^2 */
    double largest_theta2;                                  /* over the whole grid */

    int line_length;           /* along the last axis */
    double plane_scale, scale; /* normalise the transforms of a plane stage, and those with a filter's too */

    /* Axisymmetric grids only. */
    const ins_complex *mirror_even, *mirror_odd, *mirror_over_radius, *unmirror;
    const ins_complex *radial_shift; /* exp(-i k dy / 2) */
} ins_operators;

ins_operators ins_make_operators(ins_arena *arena, const ins_model *model, const ins_grid *grid,
                                 double theta_per_k);

/* The bins of a line. A mirrored line is antiperiodic, which moves its wavenumbers by half a bin. */
typedef struct {
    int length;
    double spacing;
    bool mirrored;
} ins_bins;

ins_bins ins_bins_of(const ins_model *model, int axis, bool mirrored);

/* i k exp(i k shift), with the shift in grid spacings: 0 or a half. */
const ins_complex *ins_derivative(ins_arena *arena, ins_bins line, double shift);
/* scale exp(-i k spacing / 2). */
const ins_complex *ins_half_shift(ins_arena *arena, ins_bins line, double scale);
/* The same by a windowed sinc, which is right to 0.1 % from 2.5 points a wavelength on. The exact one rings
 * as 1 / distance from a jump, such as the velocity has at a source. */
const ins_complex *ins_local_half_shift(ins_arena *arena, ins_bins line, double scale);
/* The derivative on the points, from as few neighbours. */
const ins_complex *ins_local_derivative(ins_arena *arena, ins_bins line);
/* That sinc: taps[j] is the weight of each of the two values that are j + 1/2 cells away. */
enum { INS_SHIFT_REACH = 12 };
void ins_find_half_shift_taps(double taps[INS_SHIFT_REACH]);

/* Lays out one value for each index of an axis as ins_profile wants them. */
const float *ins_spread_profile(ins_arena *arena, const ins_grid *grid, int axis, const float *values);

/* How far index i + shift is into the PML, in points. */
double ins_pml_depth(const ins_model *model, int axis, int i, double shift);
/* Whether the PML damps at index i of an axis. */
bool ins_pml_damps(const ins_model *model, int axis, int i);

#endif
