/* A medium as the steady solver takes it. */
#ifndef INS_PROBLEM_MEDIUM_STEADY_H
#define INS_PROBLEM_MEDIUM_STEADY_H

#include "problem/medium/metal.h"

extern const ins_weighting ins_steady_band;

/* The power of the density that is best averaged, or 0 for its logarithm. `contrast` is the greatest density
 * over the least. */
double ins_density_power(double contrast, double points_per_wavelength);

enum { INS_STEADY_COMPRESSIBILITY = 1 }; /* its place in a mix */

/* Of a liquid or solid. `loss` is in Np/m at the frequency. */
ins_mix ins_steady_mix(double speed, double density, double loss, double frequency, double density_power);

/* Without a sheet of metal, whose mass must be kept, the mean of ln rho does better at a curved surface. */
static inline bool ins_keeps_sheets(ins_metal_survey metals)
{
    return ins_meets_metal(metals) && !metals.round;
}

/* What a lattice of such mixes holds besides. */
typedef struct {
    ins_mix fluid; /* any liquid or solid in it */
    bool has_gas, has_rigid;
    double density_power; /* 1 if it keeps sheets */
    ins_metal_survey metals;
    double points; /* in a wavelength */
} ins_steady_contents;

/* Sets rho0, compressibility, compressibility_loss and gas_share. Without a lattice, they are the fluid's. */
ins_status ins_lay_steady(const ins_lattice *lattice, ins_steady_contents contents, const ins_laying *laying,
                          ins_medium *medium, ins_error *err);

#endif
