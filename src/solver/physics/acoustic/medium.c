/* The medium as the time step reads it: properties, the PML and the functions of k. */
#include "solver/physics/acoustic/acoustic.h"

#include "base/numbers.h"
#include "solver/physics/acoustic/stability.h"
#include "solver/stage/gain.h"

#include <math.h>

int ins_acoustic_features(const ins_model *model)
{
    const ins_medium *medium = &model->medium;
    /* At y = 2 the power law has k^0 and no dispersion: it is Stokes loss, with no transforms. */
    const bool local =
        (medium->loss == INS_STOKES || medium->alpha_power == 2) && medium->compensation_cutoff == 0;
    const int loss = medium->loss == INS_RELAXATION ? (1 + medium->relaxation.memories) * INS_FEATURE_TERM
                     : medium->loss == INS_LOSSLESS || (local && medium->no_absorption) ? 0
                     : local                                                            ? INS_FEATURE_STOKES
                             : INS_FEATURE_POWER_LAW;
    const int nonlinearity = INS_FEATURE_NONLINEAR |
                             (medium->centred_nonlinearity ? INS_FEATURE_CENTRED : 0) |
                             (medium->absorbs_shocks ? INS_FEATURE_SHOCKS : 0);
    return (ins_dimensions(model) == 3 ? INS_FEATURE_3D : 0) | (medium->nonlinear ? nonlinearity : 0) | loss |
           (model->axis[0].stretch ? INS_FEATURE_STRETCHED : 0) |
           (medium->gas_share.read ? INS_FEATURE_GAS : 0);
}

/* ---- Tables ---- */

/* P = exp(-alpha (c_ref dt / 2 spacing) (depth / size)^4). */
static ins_profile make_profile(ins_plan *plan, int axis, bool staggered)
{
    const ins_model *model = plan->model;
    const ins_axis *along = &model->axis[axis];
    const double loss = along->pml_alpha * model->c_ref * model->dt / (2 * along->spacing);
    float *damping = ins_arena_scratch(&plan->lasting, along->points, sizeof *damping);
    for (int i = 0; damping && i < along->points; i++) {
        const double depth = ins_pml_depth(model, axis, i, staggered ? 0.5 : 0);
        damping[i] = depth > 0 ? (float)exp(-loss * pow(depth / along->pml_size, 4)) : 1;
    }
    const float *stretch = staggered ? along->stretch_staggered : along->stretch;
    return (ins_profile){ins_spread_profile(&plan->lasting, &plan->grid, axis, damping),
                         stretch ? ins_spread_profile(&plan->lasting, &plan->grid, axis, stretch) : NULL};
}

/* k^power, as a function of theta^2 = (c_ref k dt / 2)^2, up to any cutoff. */
static ins_gain power_of_k(const ins_plan *plan, double power)
{
    const double theta_per_k = plan->model->c_ref * plan->model->dt / 2;
    return (ins_gain){.kind = INS_GAIN_POWER,
                      .scale = (float)(plan->operators.scale * pow(theta_per_k, -power)),
                      .exponent = (float)(power / 2),
                      .at_zero = power == 0 ? 1.0f : 0.0f,
                      .centre =
                          (float)pow(INS_PI * plan->model->medium.compensation_cutoff * plan->model->dt, 2)};
}

static void make_gains(const ins_plan *plan, ins_acoustic_tables *tables)
{
    enum { MOST_HALVINGS = 30 };
    int halvings = 0;
    while (ldexp(plan->operators.largest_theta2, -2 * halvings) > INS_SINC_REACH && halvings < MOST_HALVINGS)
        halvings++;
    tables->kappa =
        (ins_gain){.kind = INS_GAIN_SINC, .halvings = halvings, .scale = (float)plan->operators.scale};
    tables->source_correction = tables->kappa;
    tables->source_correction.kind = INS_GAIN_COSINE;
    if (plan->model->medium.loss == INS_POWER_LAW) {
        tables->absorption = power_of_k(plan, plan->model->medium.alpha_power - 2);
        tables->dispersion = power_of_k(plan, plan->model->medium.alpha_power - 1);
    }
}

/* The wavenumber of bin m, from 0 to 1 at the edge of the band. */
static double share_of_band(ins_bins line, int m)
{
    const double bin = m + (line.mirrored ? 0.5 : 0);
    return 2 * fmin(bin, line.length - bin) / line.length;
}

/* What a source has at the edge of the band is felt at once everywhere, as 0.04 / (distance in points)^2 of
 * its wave. Behind a lossy layer that would drown the wave itself. Waves of three points lose 0.07 % to the
 * taper. */
static const ins_complex *make_source_taper(ins_plan *plan, ins_bins line)
{
    ins_complex *table = ins_arena_scratch(&plan->lasting, line.length, sizeof *table);
    for (int m = 0; table && m < line.length; m++)
        table[m].re = (float)exp(-pow(share_of_band(line, m) / 0.9, 24));
    return ins_arena_copy(&plan->lasting, table, line.length, sizeof *table);
}

/* Waves of six points and more pass untouched. Includes the factor spacing / dt. */
static const float *make_high_pass(ins_plan *plan, ins_bins line)
{
    float *table = ins_arena_scratch(&plan->lasting, line.length, sizeof *table);
    const double weight = plan->model->medium.shocks.on_short * line.spacing / plan->model->dt;
    for (int m = 0; table && m < line.length; m++)
        table[m] = (float)(weight * pow(fmax(1.5 * share_of_band(line, m) - 0.5, 0), 2));
    return ins_arena_copy(&plan->lasting, table, line.length, sizeof *table);
}

static void make_constants(ins_plan *plan, ins_acoustic_tables *tables)
{
    enum { FADING_POINTS = 64 }; /* the viscosity fades while sound crosses so many */
    _Static_assert((int)INS_TERM_SLOTS == (int)INS_MOST_TERMS, "every term has its slots");
    const ins_model *model = plan->model;
    const ins_medium *medium = &model->medium;
    const double spacing = ins_widest_spacing(model);
    float *constant = tables->constant;
    constant[INS_DT] = (float)model->dt;
    constant[INS_ABSORPTION] = medium->no_absorption ? 0.0f : medium->compensation_cutoff > 0 ? -1.0f : 1.0f;
    constant[INS_DISPERSION] = medium->no_dispersion ? 0 : (float)tan(INS_PI * medium->alpha_power / 2);
    constant[INS_GAS_STIFFNESS] = (float)(INS_PI * model->dt / spacing);
    constant[INS_VISCOSITY_DECAY] = (float)exp(-model->c_ref * model->dt / (FADING_POINTS * spacing));
    constant[INS_MOST_VISCOSITY] = (float)medium->shocks.most;
    constant[INS_FRONT] = (float)(medium->shocks.on_all * spacing / model->dt);
    constant[INS_PLANE_SCALE] = (float)plan->operators.plane_scale;
    if (medium->loss == INS_RELAXATION)
        tables->relaxer = ins_arena_keep(&plan->lasting, 1, sizeof *tables->relaxer);
    if (!tables->relaxer)
        return;
    ins_prepare_relaxer(tables->relaxer, &medium->relaxation, model->dt, model->c_ref);
    for (int l = 0; l < medium->relaxation.memories; l++)
        constant[INS_DECAY + l] = (float)tables->relaxer->terms.decay[1 + l];
}

void ins_make_acoustic_tables(ins_plan *plan)
{
    const ins_model *model = plan->model;
    ins_acoustic_tables *tables = &ins_acoustic_of(plan)->tables;
    ins_acoustic_of(plan)->features = ins_acoustic_features(model);
    for (int axis = 0; axis < plan->grid.dimensions; axis++) {
        const bool filtered = axis == plan->grid.dimensions - 1;
        const ins_bins line = ins_bins_of(model, axis, model->axisymmetric && axis == 1);
        const double scale = plan->operators.plane_scale / (filtered ? line.length : 1);
        tables->centring[axis] = ins_half_shift(&plan->lasting, line, scale);
        tables->local_centring[axis] = ins_local_half_shift(&plan->lasting, line, scale);
        if (model->medium.relaxation.tapers_sources &&
            !line.mirrored) /* along a radius it would change the strength */
            tables->source_taper[axis] = make_source_taper(plan, line);
        if (ins_acoustic_of(plan)->features & INS_FEATURE_SHOCKS)
            tables->high_pass[axis] = make_high_pass(plan, line);
        tables->profile[axis] = make_profile(plan, axis, false);
        tables->profile_staggered[axis] = make_profile(plan, axis, true);
    }
    make_gains(plan, tables);
    make_constants(plan, tables);
}

/* ---- Properties ---- */

/* From c0 and alpha_coeff: tau = -2 alpha c0^(y - 1), with alpha in Np / ((rad/s)^y m). */
static void derive_tau(const void *model, int y, int z, int nx, float *const *rows)
{
    (void)y, (void)z;
    const double power = ((const ins_model *)model)->medium.alpha_power;
    const double to_nepers = 100 * pow(1e-6 / (2 * INS_PI), power) * log(10) / 20;
    const float *c0 = rows[0];
    float *alpha = rows[1], speed = 0;
    double factor = 0;
    for (int x = 0; x < nx; x++) {
        if (alpha[x] != 0 && c0[x] != speed) {
            speed = c0[x];
            factor = -2 * to_nepers * pow(speed, power - 1);
        }
        alpha[x] = alpha[x] != 0 ? (float)(factor * alpha[x]) : 0;
    }
}

/* From c0, alpha_coeff and the exponent, to the relaxed speed and the weights. */
static void derive_relaxation(const void *tables, int y, int z, int nx, float *const *rows)
{
    (void)y, (void)z;
    ins_relaxer *relaxer = ((const ins_acoustic_tables *)tables)->relaxer;
    ins_last_fit last = {0};
    for (int x = 0; x < nx; x++) {
        const ins_relaxed *relaxed = ins_relax_next(relaxer, &last, rows[0][x], rows[1][x], rows[2][x]);
        rows[0][x] = relaxed->speed;
        for (int l = 0; l <= relaxer->terms.choice.memories; l++)
            rows[1 + l][x] = relaxed->weight[l];
    }
}

/* From rho0 and B/A. */
static void derive_nonlinearity(const void *model, int y, int z, int nx, float *const *rows)
{
    (void)model, (void)y, (void)z;
    for (int x = 0; x < nx; x++)
        rows[1][x] /= 2 * rows[0][x];
}

static void derive_mobility(const void *model, int y, int z, int nx, float *const *rows)
{
    (void)y, (void)z;
    const float dt = (float)((const ins_model *)model)->dt;
    for (int x = 0; x < nx; x++)
        rows[0][x] = dt / rows[0][x];
}

static void load_speed_and_loss(ins_plan *plan, ins_acoustic_tables *tables)
{
    const ins_medium *medium = &plan->model->medium;
    ins_property_group group = {1,
                                1,
                                {&medium->c0, &medium->alpha_coeff, &medium->exponent},
                                {INS_C0, INS_TAU},
                                .context = plan->model};
    if (medium->loss == INS_RELAXATION) {
        group.given_count = 3;
        group.count = 2 + medium->relaxation.memories;
        for (int l = 0; l < INS_MOST_TERMS; l++)
            group.slot[1 + l] = INS_WEIGHT + l;
        group.derive = derive_relaxation;
        group.context = tables;
    } else if (medium->loss != INS_LOSSLESS) {
        group.given_count = group.count = 2;
        group.derive = derive_tau;
        group.nonzero = &tables->lossy;
    }
    ins_value_range bounds[3] = {0};
    ins_load_properties(plan, &group, bounds);
    tables->c0 = bounds[0];
    tables->alpha_coeff = bounds[1];
    plan->slowest_speed = tables->c0.lowest;
}

void ins_load_acoustic_medium(ins_plan *plan)
{
    const ins_model *model = plan->model;
    const ins_medium *medium = &model->medium;
    const int nonlinear = medium->nonlinear;
    ins_acoustic_tables *tables = &ins_acoustic_of(plan)->tables;
    ins_value_range bounds[2];

    load_speed_and_loss(plan, tables);
    if (medium->gas_share.read)
        ins_load_properties(plan, &(ins_property_group){1, 1, {&medium->gas_share}, .slot = {INS_GAS_SHARE}},
                            NULL);
    ins_load_properties(plan,
                        &(ins_property_group){1 + nonlinear,
                                              1 + nonlinear,
                                              {&medium->rho0, &medium->b_on_a},
                                              {INS_RHO0, INS_NONLINEARITY},
                                              .derive = nonlinear ? derive_nonlinearity : NULL,
                                              model},
                        bounds);
    tables->rho0 = bounds[0];
    for (int axis = 0; axis < plan->grid.dimensions; axis++) {
        ins_load_properties(plan,
                            &(ins_property_group){1,
                                                  1,
                                                  {&medium->rho0_staggered[axis]},
                                                  {INS_MOBILITY + axis},
                                                  .derive = derive_mobility,
                                                  model},
                            bounds);
        tables->rho0 = (ins_value_range){fminf(tables->rho0.lowest, bounds[0].lowest),
                                         fmaxf(tables->rho0.highest, bounds[0].highest)};
    }
    plan->sure_step = ins_sure_step(model, tables->c0.highest, tables->rho0.highest / tables->rho0.lowest,
                                    tables->alpha_coeff.highest);
}
