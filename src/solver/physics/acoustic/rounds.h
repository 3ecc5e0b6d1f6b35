/* A time step of the first-order k-space scheme, at one point. P is the PML's damping over half a step. With
 * none of the features from INS_FEATURE_CENTRED on, it is k-Wave's. */
#ifndef INS_ACOUSTIC_ROUNDS_H
#define INS_ACOUSTIC_ROUNDS_H

#include "solver/stage/point.h"

enum { /* features */
       INS_FEATURE_3D = 1,
       INS_FEATURE_NONLINEAR = 2,
       INS_FEATURE_STOKES = 4,
       INS_FEATURE_POWER_LAW = 8,
       INS_FEATURE_STRETCHED = 16,
       INS_FEATURE_STARTING = 32, /* the step that starts from p0 */
       INS_FEATURE_HEATED = 64,   /* a step whose heating is recorded */
       INS_FEATURE_CENTRED = 128, /* the nonlinear term, in time */
       INS_FEATURE_SHOCKS = 256,  /* are absorbed */
       INS_FEATURE_GAS = 512,
       INS_FEATURE_TERM = 1024 /* times the number of terms of relaxation */
};

enum { INS_TERM_SLOTS = 5 };

enum {                                     /* state */
       INS_VELOCITY,                       /* along x, then y and z */
       INS_DENSITY_SUM = INS_VELOCITY + 3, /* the sum of the split densities */
       INS_PRESSURE,
       INS_POWER_LOST,  /* by absorption in this step, in W/m^3 */
       INS_GAS_OUTFLOW, /* the density that a gas takes up in a step */
       INS_VISCOSITY,   /* that absorbs shocks, over c0^2 spacing */
       INS_MEMORY       /* of each term of relaxation but the first */
};

enum {         /* properties */
       INS_C0, /* with relaxation, the speed at zero frequency */
       INS_RHO0,
       INS_NONLINEARITY, /* (B/A) / (2 rho0) */
       INS_TAU,          /* -2 alpha c0^(y - 1) */
       INS_MOBILITY,     /* dt / rho0 at the staggered points of x, then y and z */
       INS_GAS_SHARE = INS_MOBILITY + 3,
       INS_WEIGHT /* of each term of relaxation */
};

enum { /* constants */
       INS_DT,
       INS_ABSORPTION, /* the loss is tau (absorption L1 + dispersion c0 L2) */
       INS_DISPERSION,
       INS_GAS_STIFFNESS,   /* pi dt / spacing */
       INS_VISCOSITY_DECAY, /* in a step */
       INS_MOST_VISCOSITY,  /* over c0 spacing */
       INS_FRONT,           /* the share of the viscosity that all waves feel, times spacing / dt */
       INS_PLANE_SCALE,     /* of a line that has passed no filter */
       INS_DECAY            /* of each memory in a step */
};

#define INS_ACOUSTIC_ROUNDS(X) X(initial) X(velocity) X(density) X(absorption) X(shocks)

#define INS_STEEPENING (INS_FEATURE_NONLINEAR | INS_FEATURE_CENTRED | INS_FEATURE_SHOCKS)

/* clang-format off */
#define INS_TERMS(X, features, count) X(density, (features) | (count) * INS_FEATURE_TERM)
#define INS_EACH_LOSS(X, features)                                                                           \
    X(density, features) X(density, (features) | INS_FEATURE_STOKES) X(density, (features) | INS_FEATURE_POWER_LAW)
#define INS_EACH_HEATED(X, features)                                                                         \
    X(density, (features) | INS_FEATURE_STOKES) X(density, (features) | INS_FEATURE_POWER_LAW)               \
    INS_TERMS(X, features, 2) INS_TERMS(X, features, 3) INS_TERMS(X, (features) | INS_STEEPENING, 3)
#define INS_EACH_FLUID(X, axes)                                                                              \
    INS_EACH_LOSS(X, axes)                                                                                   \
    INS_EACH_LOSS(X, (axes) | INS_FEATURE_NONLINEAR)                                                         \
    INS_TERMS(X, axes, 1) INS_TERMS(X, axes, 2) INS_TERMS(X, axes, 3) INS_TERMS(X, axes, 4)                  \
    INS_TERMS(X, axes, 5)                                                                                    \
    X(density, (axes) | INS_STEEPENING)                                                                      \
    INS_TERMS(X, (axes) | INS_STEEPENING, 2) INS_TERMS(X, (axes) | INS_STEEPENING, 3)                        \
    X(density, (axes) | INS_FEATURE_GAS)                                                                     \
    INS_TERMS(X, (axes) | INS_FEATURE_GAS, 2) INS_TERMS(X, (axes) | INS_FEATURE_GAS, 3)                      \
    INS_EACH_HEATED(X, (axes) | INS_FEATURE_HEATED)
#define INS_ACOUSTIC_FAST_ROUNDS(X)                                                                          \
    X(velocity, 0)                                                                                           \
    INS_EACH_FLUID(X, 0)                                                                                     \
    INS_EACH_FLUID(X, INS_FEATURE_3D)                                                                        \
    X(absorption, INS_FEATURE_POWER_LAW)                                                                     \
    X(absorption, INS_FEATURE_POWER_LAW | INS_FEATURE_NONLINEAR)                                             \
    X(absorption, INS_FEATURE_POWER_LAW | INS_FEATURE_HEATED)                                                \
    X(shocks, 0) X(shocks, INS_FEATURE_HEATED)
/* clang-format on */

INS_POINTWISE int ins_terms(int features)
{
    return features / INS_FEATURE_TERM % 8;
}

INS_POINTWISE int ins_axes(int features)
{
    return features & INS_FEATURE_3D ? 3 : 2;
}

/* ---- The equation of state ---- */

INS_POINTWISE unsigned ins_pressure_properties(int features)
{
    return 1u << INS_C0 | (features & INS_FEATURE_NONLINEAR ? 1u << INS_NONLINEARITY : 0) |
           (features & (INS_FEATURE_STOKES | INS_FEATURE_POWER_LAW) ? 1u << INS_TAU : 0);
}

/* p = c0^2 (rho + (B/A) rho^2 / (2 rho0) + tau loss). */
INS_POINTWISE ins_value ins_pressure(int features, const ins_voxel *point, ins_value density, ins_value loss)
{
    if (features & INS_FEATURE_NONLINEAR)
        density = density + point->property[INS_NONLINEARITY] * density * density;
    if (features & (INS_FEATURE_STOKES | INS_FEATURE_POWER_LAW))
        density = density + point->property[INS_TAU] * loss;
    return point->property[INS_C0] * point->property[INS_C0] * density;
}

/* The work done against the absorbing part of the pressure: -(c0^2 tau L1) div u. */
INS_POINTWISE ins_value ins_heating(const ins_voxel *point, ins_value l1, ins_value divergence)
{
    const ins_value c0 = point->property[INS_C0];
    return ins_all(0) - c0 * c0 * point->property[INS_TAU] * l1 * divergence;
}

/* The pressure of relaxation, from the step's whole change of density: the sum of w e over the terms, where
 * e <- decay e + change. The first term, Stokes loss, has a decay of 0. The mean of w (1 - decay) e^2 / (rho0
 * dt) is exactly the power that a term takes from a wave, at any frequency. */
INS_POINTWISE ins_value ins_relaxing_pressure(int features, const ins_band_view *band, const ins_voxel *point,
                                              ins_value change)
{
    const float *constant = band->data->constant;
    ins_value pressure = point->property[INS_WEIGHT] * change, lost = pressure * change;
    INS_UNROLL
    for (int l = 0; l < INS_TERM_SLOTS - 1; l++) {
        if (l >= ins_terms(features) - 1)
            continue;
        const ins_value memory = constant[INS_DECAY + l] * point->state[INS_MEMORY + l] + change;
        const ins_value term = point->property[INS_WEIGHT + 1 + l] * memory;
        ins_store_state(band, INS_MEMORY + l, point, memory);
        pressure = pressure + term;
        lost = lost + (1 - constant[INS_DECAY + l]) * term * memory;
    }
    if (features & INS_FEATURE_HEATED)
        ins_store_state(band, INS_POWER_LOST, point, lost / (constant[INS_DT] * point->property[INS_RHO0]));
    return pressure;
}

/* A gas of share phi is a spring too stiff for any wave on the grid to enter: with r = pi c0 / spacing,
 * d rho / dt gains -r^2 phi (integral of rho dt) - 3 r phi^8 rho. The second term stops it ringing. Takes and
 * gives the density after the step. */
INS_POINTWISE ins_value ins_yield_to_gas(const ins_band_view *band, const ins_voxel *point, ins_value density)
{
    const ins_value share = point->property[INS_GAS_SHARE], before = point->state[INS_DENSITY_SUM];
    const ins_value rate = band->data->constant[INS_GAS_STIFFNESS] * point->property[INS_C0];
    const ins_value outflow = point->state[INS_GAS_OUTFLOW] + rate * rate * share * before;
    const ins_value share2 = share * share, share4 = share2 * share2, damping = 1.5f * rate * share4 * share4;
    ins_store_state(band, INS_GAS_OUTFLOW, point, outflow);
    return (density - outflow - damping * before) / (ins_all(1) + damping);
}

/* Takes the pressure in line 0, and gives what the round of shocks needs. */
INS_POINTWISE void ins_hand_to_shocks(const ins_band_view *band, const ins_voxel *point, ins_value change,
                                      ins_value *line)
{
    const ins_value rise = point->property[INS_C0] * point->property[INS_C0] * change;
    ins_store_state(band, INS_PRESSURE, point,
                    line[0] + band->data->constant[INS_FRONT] * point->state[INS_VISCOSITY] * rise);
    line[0] = rise;
    line[1] = change;
}

/* ---- The initial pressure: rho_a = p0 / (d c0^2) in d dimensions ---- */

INS_POINTWISE ins_round_form ins_initial_form(int features)
{
    (void)features;
    ins_round_form form = ins_lines_form(0, 1);
    form.state = 1u << INS_PRESSURE;
    form.properties = 1u << INS_C0;
    return form;
}

INS_POINTWISE void ins_initial_step(int features, const ins_band_view *band, const ins_voxel *point,
                                    ins_value *line)
{
    const ins_value c0 = point->property[INS_C0], density = point->state[INS_PRESSURE] / (c0 * c0);
    ins_store_state(band, INS_DENSITY_SUM, point, density);
    INS_UNROLL
    for (int axis = 0; axis < 3; axis++)
        if (axis < ins_axes(features) && ins_is_split(band, axis, point->x))
            ins_store(ins_split_part(band, axis, point->x), point->part,
                      (1 / (float)ins_axes(features)) * density);
    line[0] = point->state[INS_PRESSURE];
}

/* ---- The velocity, from the pressure's gradient G: u <- P (P u - dt G / rho0), then the sources ---- */

INS_POINTWISE ins_round_form ins_velocity_form(int features)
{
    (void)features;
    ins_round_form form = ins_lines_form(1, 1);
    form.state = 1u << INS_VELOCITY;
    form.properties = 1u << INS_MOBILITY;
    form.separable = form.driven = form.recorded = 1;
    return form;
}

INS_POINTWISE void ins_velocity_step(int features, const ins_band_view *band, const ins_voxel *point,
                                     ins_value *line)
{
    const ins_profile *profile = &band->data->profile[band->axis];
    if (features & INS_FEATURE_STRETCHED)
        line[0] = line[0] * ins_along(profile->stretch, band->axis, band, point);
    const ins_value kick = point->property[INS_MOBILITY] * line[0];
    const ins_value damping = ins_along(profile->damping, band->axis, band, point);
    const ins_value stepped = features & INS_FEATURE_STARTING
                                  ? 0.5f * kick
                                  : damping * (damping * point->state[INS_VELOCITY] - kick);
    line[0] = point->keep * stepped + point->add;
    ins_store_state(band, INS_VELOCITY, point, line[0]);
}

/* ---- The density, from the terms h_a of div u: rho_a <- P (P rho_a - dt R h_a), then the sources ----
 * R is rho0, or rho0 + 2 rho in a nonlinear medium. It gives the pressure, unless a third round follows: then
 * it gives what that needs filtered. */

INS_POINTWISE ins_round_form ins_density_form(int features)
{
    const int power_law = (features & INS_FEATURE_POWER_LAW) != 0, terms = ins_terms(features);
    const int shocks = (features & INS_FEATURE_SHOCKS) != 0, heated = (features & INS_FEATURE_HEATED) != 0;
    ins_round_form form = ins_lines_form(ins_axes(features), 1 + (power_law || (shocks && heated)));
    form.state =
        1u << INS_DENSITY_SUM | ((1u << terms) - 1) >> 1 << INS_MEMORY | (shocks ? 1u << INS_VISCOSITY : 0);
    form.properties = 1u << INS_RHO0 | (power_law ? 0 : ins_pressure_properties(features)) |
                      ((1u << terms) - 1) << INS_WEIGHT;
    if (features & INS_FEATURE_GAS) {
        form.state |= 1u << INS_GAS_OUTFLOW;
        form.properties |= 1u << INS_GAS_SHARE | 1u << INS_C0;
    }
    form.split_axes = ins_axes(features);
    form.mergeable = features & INS_FEATURE_3D && !(features & INS_FEATURE_STRETCHED);
    form.driven = 1;
    form.recorded = !power_law && !shocks;
    return form;
}

INS_POINTWISE void ins_density_step(int features, const ins_band_view *band, const ins_voxel *point,
                                    ins_value *line)
{
    const ins_round_data *data = band->data;
    const ins_value rho0 = point->property[INS_RHO0], before = point->state[INS_DENSITY_SUM];
    ins_value inertia = features & INS_FEATURE_NONLINEAR ? rho0 + 2.0f * before : rho0;
    if (features & INS_FEATURE_CENTRED) /* rho in the middle of the step */
        inertia = inertia - data->constant[INS_DT] * rho0 * (line[0] + line[1] + line[2]);
    const ins_value gain = data->constant[INS_DT] * inertia;
    ins_value divergence = ins_all(-0.0f), change = ins_all(-0.0f);
    INS_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        if (axis >= ins_axes(features))
            continue;
        ins_value h = line[axis];
        if (features & INS_FEATURE_STRETCHED)
            h = h * ins_along(data->profile[axis].stretch, axis, band, point);
        divergence = divergence + h;
        if (ins_is_split(band, axis, point->x)) {
            const ins_value damping = ins_along(data->profile[axis].damping, axis, band, point);
            const ins_value damped = damping * (damping * point->split[axis] - gain * h);
            ins_store(ins_split_part(band, axis, point->x), point->part, point->keep * damped + point->add);
            change = change + (damped - point->split[axis]);
        } else {
            change = change - gain * h;
        }
    }
    const ins_value stepped =
        features & INS_FEATURE_GAS ? ins_yield_to_gas(band, point, before + change) : before + change;
    const ins_value density = point->keep * stepped + (float)ins_axes(features) * point->add;
    ins_store_state(band, INS_DENSITY_SUM, point, density);

    line[0] = rho0 * divergence;
    line[1] = density;
    if (features & INS_FEATURE_HEATED &&
        !ins_terms(features)) /* with a power law, div u waits there for L1 */
        ins_store_state(band, INS_POWER_LOST, point,
                        features & INS_FEATURE_POWER_LAW ? divergence
                                                         : ins_heating(point, line[0], divergence));
    if (!(features & INS_FEATURE_POWER_LAW))
        line[0] = ins_pressure(features, point, density, line[0]);
    if (ins_terms(features))
        line[0] = line[0] + ins_relaxing_pressure(features, band, point, density - before);
    if (features & INS_FEATURE_SHOCKS && features & INS_FEATURE_POWER_LAW) /* it waits there for L1 */
        ins_store_state(band, INS_PRESSURE, point, density - before);
    else if (features & INS_FEATURE_SHOCKS)
        ins_hand_to_shocks(band, point, density - before, line);
}

/* ---- The power law, from the filtered L1 and L2: tau L1 - eta L2, where eta = -tau c0 tan(pi y / 2) ---- */

INS_POINTWISE ins_round_form ins_absorption_form(int features)
{
    const int shocks = (features & INS_FEATURE_SHOCKS) != 0, heated = (features & INS_FEATURE_HEATED) != 0;
    ins_round_form form = ins_lines_form(2, 1 + (shocks && heated));
    form.state = 1u << INS_DENSITY_SUM | (heated ? 1u << INS_POWER_LOST : 0) |
                 (shocks ? 1u << INS_PRESSURE | 1u << INS_VISCOSITY : 0);
    form.properties = ins_pressure_properties(features);
    form.recorded = !shocks;
    form.confined = 1;
    return form;
}

INS_POINTWISE void ins_absorption_step(int features, const ins_band_view *band, const ins_voxel *point,
                                       ins_value *line)
{
    const float *constant = band->data->constant;
    const ins_value loss =
        constant[INS_ABSORPTION] * line[0] + constant[INS_DISPERSION] * point->property[INS_C0] * line[1];
    if (features & INS_FEATURE_HEATED)
        ins_store_state(band, INS_POWER_LOST, point,
                        ins_heating(point, constant[INS_ABSORPTION] * line[0], point->state[INS_POWER_LOST]));
    line[0] = ins_pressure(features, point, point->state[INS_DENSITY_SUM], loss);
    if (features & INS_FEATURE_SHOCKS)
        ins_hand_to_shocks(band, point, point->state[INS_PRESSURE], line);
}

/* ---- Shocks: p gains the viscosity times line 0, which is the high-pass of spacing dp/dt ----
 * The density round has added the share that all waves feel. Line 1 is the change of density, for the
 * heating. */

INS_POINTWISE ins_round_form ins_shocks_form(int features)
{
    const int heated = (features & INS_FEATURE_HEATED) != 0;
    ins_round_form form = ins_lines_form(1 + heated, 1);
    form.state = 1u << INS_PRESSURE | 1u << INS_VISCOSITY | (heated ? 1u << INS_POWER_LOST : 0);
    form.properties = 1u << INS_C0 | 1u << INS_RHO0 | 1u << INS_NONLINEARITY;
    form.recorded = 1;
    return form;
}

#define INS_SHOCK_SENSING 50.0f /* short waves of so small a part of the pressure mean a shock */

/* A shock hands its energy on to ever shorter waves, at a rate that goes as beta p / (rho0 c0^2). It must
 * leave the grid's band as fast, so the viscosity follows the envelope of that rate. It does so only where
 * short waves show that there is a shock. */
INS_POINTWISE void ins_follow_shock(const ins_band_view *band, const ins_voxel *point, ins_value short_waves)
{
    const float *constant = band->data->constant;
    const ins_value rho0 = point->property[INS_RHO0], slowness = ins_all(1) / point->property[INS_C0];
    const ins_value per_pascal =
        0.5f * slowness * slowness * (ins_all(1) / rho0 + point->property[INS_NONLINEARITY]);
    const ins_value sensed = ins_size_up_to(INS_SHOCK_SENSING * per_pascal * slowness * short_waves,
                                            ins_all(constant[INS_MOST_VISCOSITY]));
    const ins_value now = slowness * ins_size_up_to(per_pascal * point->state[INS_PRESSURE], sensed);
    const ins_value faded = constant[INS_VISCOSITY_DECAY] * point->state[INS_VISCOSITY];
    ins_store_state(band, INS_VISCOSITY, point, ins_larger(now, faded));
}

INS_POINTWISE void ins_shocks_step(int features, const ins_band_view *band, const ins_voxel *point,
                                   ins_value *line)
{
    const float *constant = band->data->constant;
    const ins_value c0 = point->property[INS_C0], viscosity = point->state[INS_VISCOSITY];
    if (features & INS_FEATURE_HEATED) {
        const ins_value change = constant[INS_PLANE_SCALE] * line[1];
        const ins_value viscous = viscosity * (line[0] + constant[INS_FRONT] * c0 * c0 * change);
        ins_store_state(band, INS_POWER_LOST, point,
                        point->state[INS_POWER_LOST] +
                            viscous * change / (constant[INS_DT] * point->property[INS_RHO0]));
    }
    ins_follow_shock(band, point, line[0]);
    line[0] = point->state[INS_PRESSURE] + viscosity * line[0];
}

#endif
