/* The physics of a time step at one point of a band, for every back end.
 *
 * The back end defines these first:
 *   INS_POINTWISE               how a function is declared
 *   INS_UNROLL                  unrolls the loop that follows
 *   ins_value                   floats of neighbouring rows, with + - * / among themselves and with a float
 *   INS_PARTS                   values that make up the rows of a band at one x
 *   ins_all(f)                  a value with f in every row
 *   ins_raise(array, at, value) the at-th value of the array <- the larger of the two, row by row
 *   ins_reduce(array, at, value)  the same with the smaller
 *
 * `features` should be a constant where speed matters. A line is the real-space result of an inverse
 * transform, or the input of a forward one. */
#ifndef INS_PHYSICS_POINTWISE_H
#define INS_PHYSICS_POINTWISE_H

#include "physics/stages.h"

/* A back end may give these two cache hints. */
#ifndef INS_LOAD_VALUE
#define INS_LOAD_VALUE(from) (*(from))
#define INS_STORE_VALUE(to, value) (*(to) = (value))
#endif

#define INS_BAND_ROWS ((int)(INS_PARTS * sizeof(ins_value) / sizeof(float)))

/* A band in one step. Gather it once, outside the loop over x. */
typedef struct {
    ins_index number, origin; /* origin: values before the band in a field */
    ins_index step;
    ins_band data;
    ins_span driven, watched;
} ins_band_view;

/* `source` picks among physics->sources: the axis of a velocity, otherwise 0. */
INS_POINTWISE ins_band_view ins_view_band(const ins_row_physics *physics, ins_index band, int source,
                                          ins_index step)
{
    const ins_span nowhere = {0, 0, 0}, everywhere = {0, 0, physics->nx};
    const ins_span *driven = physics->sources[source].spans;
    const ins_band_view view = {band,
                                band * physics->nx * INS_PARTS,
                                step,
                                physics->bands[band],
                                driven ? driven[band] : nowhere,
                                physics->watched ? physics->watched[band] : everywhere};
    return view;
}

INS_POINTWISE ins_value ins_load(const float *array, ins_index at)
{
    return INS_LOAD_VALUE((const ins_value *)array + at);
}

INS_POINTWISE void ins_store(float *array, ins_index at, ins_value value)
{
    INS_STORE_VALUE((ins_value *)array + at, value);
}

INS_POINTWISE int ins_within(ins_span span, int x)
{
    return (unsigned)(x - span.first) < (unsigned)(span.end - span.first);
}

INS_POINTWISE ins_value ins_property(const ins_band_view *band, int property, int x, int part)
{
    return ins_load(band->data.property[property], x * INS_PARTS + part);
}

INS_POINTWISE ins_value ins_along(const float *profile, int axis, const ins_band_view *band, int x, int part)
{
    return axis == 0 ? ins_all(profile[x]) : ins_load(profile, band->number * INS_PARTS + part);
}

/* The sources at a point: f <- keep f + add. */
typedef struct {
    ins_value keep, add;
} ins_forcing;

INS_POINTWISE int ins_is_forced(const ins_injection *sources, const ins_band_view *band, int x)
{
    return sources->rank || ins_within(band->driven, x);
}

INS_POINTWISE ins_forcing ins_forcing_at(const ins_row_physics *physics, const ins_injection *sources,
                                         const ins_band_view *band, int x, int part)
{
    ins_forcing forcing = {ins_all(1), ins_all(0)};
    if (ins_within(band->driven, x)) {
        const int at = (x - band->driven.first) * INS_PARTS + part;
        forcing.keep = ins_load(sources->keep + band->driven.at, at);
        forcing.add = ins_load(sources->add + band->driven.at, at);
    }
    for (int r = 0; r < sources->rank; r++) {
        const float gain = sources->gains ? sources->gains[band->step * sources->rank + r] : 1;
        const float *pattern = sources->patterns + r * physics->field_floats;
        forcing.add = forcing.add + gain * ins_load(pattern, band->origin + x * INS_PARTS + part);
    }
    return forcing;
}

INS_POINTWISE void ins_track_extremes(const ins_field *field, ins_index at, ins_value value)
{
    if (field->highest)
        ins_raise(field->highest, at, value);
    if (field->lowest)
        ins_reduce(field->lowest, at, value);
}

/* Keeps a value that is not part of the state, where something will read it. */
INS_POINTWISE ins_value ins_emit(const ins_row_physics *physics, const ins_band_view *band, int x, int part,
                                 ins_value value)
{
    const ins_index at = band->origin + x * INS_PARTS + part;
    ins_track_extremes(&physics->field[0], at, value);
    if (ins_within(band->watched, x))
        ins_store(physics->field[0].values, at, value);
    return value;
}

/* INS_ROW_VELOCITY: u <- P (P u - dt G / rho0), then the sources. */
INS_POINTWISE ins_value ins_step_velocity(const ins_row_physics *physics, int features,
                                          const ins_band_view *band, int axis, int x, int part,
                                          ins_value gradient)
{
    const ins_index at = band->origin + x * INS_PARTS + part;
    const ins_field *field = &physics->field[axis];
    if (features & INS_FEATURE_STRETCHED)
        gradient = gradient * ins_along(physics->profile[axis].stretch, axis, band, x, part);
    const ins_value kick = ins_property(band, INS_MOBILITY + axis, x, part) * gradient;
    const ins_value damping = ins_along(physics->profile[axis].damping, axis, band, x, part);
    ins_value u = damping * (damping * ins_load(field->values, at) - kick);
    if (physics->starting)
        u = 0.5f * kick;
    if (ins_is_forced(&physics->sources[axis], band, x)) {
        const ins_forcing forcing = ins_forcing_at(physics, &physics->sources[axis], band, x, part);
        u = forcing.keep * u + forcing.add;
    }
    ins_track_extremes(field, at, u);
    ins_store(field->values, at, u);
    return u;
}

/* p = c0^2 (rho + (B/A) rho^2 / (2 rho0) + Q), where `loss` is Q. */
INS_POINTWISE ins_value ins_pressure(int features, const ins_band_view *band, int x, int part,
                                     ins_value density, ins_value loss)
{
    const ins_value c0 = ins_property(band, INS_C0, x, part);
    if (features & INS_FEATURE_NONLINEAR)
        density = density + ins_property(band, INS_NONLINEARITY, x, part) * density * density;
    if (features & (INS_FEATURE_STOKES | INS_FEATURE_POWER_LAW))
        density = density + loss;
    return c0 * c0 * density;
}

/* Where rho_axis is kept apart from the sum, or NULL: it differs from the others only in its own PML. */
INS_POINTWISE float *ins_split_density(const ins_row_physics *physics, const ins_band_view *band, int axis,
                                       int x)
{
    if (axis > 0)
        return band->data.split[axis - 1] ? band->data.split[axis - 1] + x * INS_BAND_ROWS : 0;
    const int gap = physics->pml_high - physics->pml_low;
    if (x >= physics->pml_low && x < physics->pml_high)
        return 0;
    const ins_index column = band->number * (physics->nx - gap) + (x < physics->pml_low ? x : x - gap);
    return physics->split_x + column * INS_BAND_ROWS;
}

/* In a band outside the PML of y and z, only the sum of those two divergence terms matters: a back end
 * may add their spectra, and pass the sum and zero. */
INS_POINTWISE int ins_may_merge_divergence(int features, const ins_band_view *band)
{
    return !(features & INS_FEATURE_STRETCHED) && !band->data.split[0] && !band->data.split[1];
}

/* INS_ROW_DENSITY: rho_a <- P (P rho_a - dt R h_a), then the sources and the equation of state.
 * `line` brings h_a for each axis and takes the outputs. */
INS_POINTWISE void ins_step_density(const ins_row_physics *physics, int features, const ins_band_view *band,
                                    int x, int part, ins_value *line)
{
    const int axes = features & INS_FEATURE_3D ? 3 : 2;
    const ins_index at = band->origin + x * INS_PARTS + part;
    const ins_value rho0 = ins_property(band, INS_RHO0, x, part), before = ins_load(physics->density, at);
    const ins_value gain = physics->dt * (features & INS_FEATURE_NONLINEAR ? rho0 + 2.0f * before : rho0);
    const ins_forcing forcing = ins_forcing_at(physics, &physics->sources[0], band, x, part);

    ins_value divergence = ins_all(0), change = ins_all(0);
    INS_UNROLL
    for (int axis = 0; axis < axes; axis++) {
        ins_value h = line[axis];
        if (features & INS_FEATURE_STRETCHED)
            h = h * ins_along(physics->profile[axis].stretch, axis, band, x, part);
        divergence = divergence + h;
        float *split = ins_split_density(physics, band, axis, x);
        if (split) {
            const ins_value damping = ins_along(physics->profile[axis].damping, axis, band, x, part);
            const ins_value old = ins_load(split, part), damped = damping * (damping * old - gain * h);
            ins_store(split, part, forcing.keep * damped + forcing.add);
            change = change + (damped - old);
        } else {
            change = change - gain * h;
        }
    }
    const ins_value density = forcing.keep * (before + change) + (float)axes * forcing.add;
    ins_store(physics->density, at, density);

    if (features & INS_FEATURE_POWER_LAW) {
        line[0] = rho0 * divergence;
        line[1] = density;
        return;
    }
    const ins_value loss =
        features & INS_FEATURE_STOKES ? ins_property(band, INS_TAU, x, part) * rho0 * divergence : ins_all(0);
    line[0] = ins_emit(physics, band, x, part, ins_pressure(features, band, x, part, density, loss));
}

/* INS_ROW_ABSORPTION: Q = tau L1 - eta L2, where eta = -tau c0 tan(pi y / 2). */
INS_POINTWISE ins_value ins_step_absorption(const ins_row_physics *physics, int features,
                                            const ins_band_view *band, int x, int part, ins_value l1,
                                            ins_value l2)
{
    const ins_value density = ins_load(physics->density, band->origin + x * INS_PARTS + part);
    const ins_value dispersed = physics->dispersion * ins_property(band, INS_C0, x, part) * l2;
    const ins_value loss = ins_property(band, INS_TAU, x, part) * (physics->absorption * l1 + dispersed);
    return ins_emit(physics, band, x, part, ins_pressure(features, band, x, part, density, loss));
}

/* The initial condition: rho_a = p0 / (d c0^2). */
INS_POINTWISE void ins_start_density(const ins_row_physics *physics, int features, const ins_band_view *band,
                                     int x, int part, ins_value p0)
{
    const int axes = features & INS_FEATURE_3D ? 3 : 2;
    const ins_value c0 = ins_property(band, INS_C0, x, part), density = p0 / (c0 * c0);
    ins_store(physics->density, band->origin + x * INS_PARTS + part, density);
    INS_UNROLL
    for (int axis = 0; axis < axes; axis++) {
        float *split = ins_split_density(physics, band, axis, x);
        if (split)
            ins_store(split, part, (1 / (float)axes) * density);
    }
}

/* INS_ROW_LOAD. INS_ROW_STORE is ins_emit. */
INS_POINTWISE ins_value ins_fetch(const ins_row_physics *physics, int features, const ins_band_view *band,
                                  int x, int part)
{
    if (!physics->field[0].values)
        return ins_forcing_at(physics, &physics->sources[0], band, x, part).add;
    const ins_index at = band->origin + x * INS_PARTS + part;
    const ins_value value = ins_load(physics->field[0].values, at);
    ins_track_extremes(&physics->field[0], at, value);
    if (physics->starting)
        ins_start_density(physics, features, band, x, part, value);
    return value;
}

#endif
