/* The solver takes the density as a potential, and k^2 / rho beside it. Both are cut to the grid's band. */
#include "problem/medium/steady.h"

#include "base/numbers.h"
#include "problem/medium/average.h"
#include "problem/medium/rigid.h"

#include <math.h>

enum { DENSITY, COMPRESSIBILITY = INS_STEADY_COMPRESSIBILITY, LOSS, PARTS };
#define WATER_DENSITY 1000.0F /* densities are relative to it */

#define LEAST_OPEN 1e-3F

const ins_weighting ins_steady_band = {INS_SINC, .reach = 8, .beta = 7, .sharpening = 4};

/* The logarithm keeps the density positive at any contrast. In bone a power leaves
 * less error: near 0.25 at 6 points a wavelength, and 0.75 at 12, on plates and on a real skull. */
double ins_density_power(double contrast, double points_per_wavelength)
{
    return contrast > 4.4 ? 0 : fmin(fmax(1.25 - 6 / points_per_wavelength, 0.25), 0.8);
}

ins_mix ins_steady_mix(double speed, double density, double loss, double frequency, double density_power)
{
    const double slowness = 1 / speed, damping = loss / (2 * INS_PI * frequency);
    return (ins_mix){{[DENSITY] = (float)(density_power > 0 ? pow(density / WATER_DENSITY, density_power)
                                                            : log(density / WATER_DENSITY)),
                      [COMPRESSIBILITY] = (float)((slowness * slowness - damping * damping) / density),
                      [LOSS] = (float)(2 * slowness * damping / density),
                      [INS_MIX_DENSE] = 1}};
}

typedef struct {
    float density_power;
    int metal_means; /* where they start; 0 if there are none */
    ins_metal_rule metal;
} combining;

static void combine(const void *context, const float *means, float *fields)
{
    const combining *how = context;
    const float mean = means[DENSITY], least = 0.1F, power = how->density_power;
    fields[DENSITY] = WATER_DENSITY * (power > 0 ? powf(mean > least ? mean : least, 1 / power) : expf(mean));
    fields[COMPRESSIBILITY] = means[COMPRESSIBILITY];
    fields[LOSS] = means[LOSS];
    if (!how->metal_means)
        return;
    const float *tents = means + how->metal_means;
    fields[DENSITY] = WATER_DENSITY * ins_density_by_metal(&how->metal, tents, -1);
    fields[COMPRESSIBILITY] = ins_steady_compressibility(&how->metal, tents, means[COMPRESSIBILITY]);
}

/* Within a wall the wave is evanescent and damped, so that nothing rings there. */
static void combine_with_walls(const void *context, const float *means, float *fields)
{
    const float open = ins_open_share(means[PARTS]), rest = LEAST_OPEN * (1 - open);
    combine(context, means, fields);
    fields[DENSITY] /= open + rest;
    fields[COMPRESSIBILITY] *= open - 4 * rest;
    fields[LOSS] = open * means[LOSS] + 2 * rest * means[COMPRESSIBILITY];
}

ins_status ins_lay_steady(const ins_lattice *lattice, ins_steady_contents contents, const ins_laying *laying,
                          ins_medium *medium, ins_error *err)
{
    ins_volume *volumes[PARTS] = {&medium->rho0, &medium->compressibility, &medium->compressibility_loss};
    ins_recipe recipe = {PARTS + contents.has_rigid,    PARTS,
                         {[PARTS] = ins_rigid_mean(0)}, contents.has_rigid ? combine_with_walls : combine,
                         .has_gas = contents.has_gas,   .has_rigid = contents.has_rigid,
                         .filling = contents.fluid};
    combining how = {.density_power = (float)contents.density_power};
    float uniform[PARTS];
    combine(&how, contents.fluid.part, uniform);
    medium->gas_share = (ins_volume){0};
    medium->has_metal = ins_meets_metal(contents.metals);
    for (int part = 0; part < PARTS; part++) {
        recipe.means[part] = (ins_mean){part, &ins_steady_band, 0};
        *volumes[part] = (ins_volume){.uniform = uniform[part]};
    }
    if (!lattice)
        return INS_OK;
    if (ins_keeps_sheets(contents.metals)) {
        how.metal = ins_metal_rule_for(contents.metals, contents.points, true);
        how.metal_means = ins_add_metal_means(&recipe, COMPRESSIBILITY, DENSITY, 0);
    }
    combining *kept;
    INS_TAKE(laying->pool, kept, 1, err);
    *kept = how;
    recipe.context = kept;
    ins_average *average;
    INS_TRY(ins_average_create(lattice, &recipe, laying, &average, err));
    for (int part = 0; part < PARTS; part++)
        INS_TRY(ins_average_field(average, part, volumes[part], err));
    ins_average_gas(average, &medium->gas_share);
    return INS_OK;
}
