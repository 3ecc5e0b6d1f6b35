/* What sound travels through. */
#ifndef INS_MODEL_MEDIUM_H
#define INS_MODEL_MEDIUM_H

#include "model/solid.h"
#include "model/volume.h"

/* The power law and Stokes loss are k-Wave's, and have one exponent for the whole grid. */
typedef enum { INS_LOSSLESS, INS_POWER_LAW, INS_STOKES, INS_RELAXATION } ins_loss;

enum { INS_MOST_MEMORIES = 4 };
#define INS_NEPERS_PER_DB_CM 11.512925464970229 /* 1 dB/cm in Np/m */
#define INS_HIGHEST_RELAXED_EXPONENT 2.0

/* How relaxation follows each voxel's power law. The problem chooses it. */
typedef struct {
    double frequency;                /* at which c0 is the phase speed, in Hz */
    double band[2];                  /* the lowest and the highest frequency that are fitted */
    double centre;                   /* in the band; there the speed is met exactly */
    int memories;                    /* fields of state; a wider band takes more */
    double rates[INS_MOST_MEMORIES]; /* the frequencies at which they relax */
    /* Below this exponent the memories do without Stokes loss, which would shorten the step. */
    double least_viscous_exponent;
    bool tapers_sources; /* at the edge of the band, since so little sound gets through */
} ins_relaxation;

/* The viscosity that absorbs shocks. The problem chooses it. */
typedef struct {
    double on_all, on_short; /* its weight on every wave, and what a wave of two points adds on each axis */
    double most;             /* over c0 spacing, before those weights */
} ins_shocks;

typedef struct {
    ins_volume c0, rho0, rho0_staggered[3];
    bool nonlinear;
    ins_volume b_on_a;
    /* The nonlinear term is centred in time, and harmonics beyond the grid turn into heat. k-Wave's scheme
     * does neither. */
    bool centred_nonlinearity, absorbs_shocks;
    ins_shocks shocks;

    ins_loss loss;
    ins_volume alpha_coeff;            /* dB / (MHz^y cm) */
    double alpha_power;                /* y, in k-Wave's schemes */
    bool no_absorption, no_dispersion; /* leave out that term of the power law */
    /* If above 0, the power law amplifies as much as it would absorb, for time reversal. Both its terms fade
     * out from half this frequency up to it, in Hz. */
    double compensation_cutoff;
    ins_volume exponent; /* y, from 0 to 2, with relaxation */
    ins_relaxation relaxation;

    /* The share of each cell that is gas, from 0 to 1, which reflects as a free surface. There the other
     * properties are those of the nearest liquid or solid. */
    ins_volume gas_share;

    ins_solid solid; /* where there is one, the properties above are those of the nearest fluid */

    /* The steady solver reads only rho0, gas_share and these, in 1/Pa: the real and the imaginary part of
     * k^2 / (rho omega^2), with k = omega / c + i alpha. Band-limiting may leave either below 0. */
    ins_volume compressibility, compressibility_loss;
    bool has_metal; /* which sets how it iterates, and never its answer */
} ins_medium;

#endif
