/* The loops over a band around physics/pointwise.h. */
#include "cpu/simd/vector.h"

#define INS_POINTWISE INS_INLINE
#define INS_PARTS 2
typedef ins_vector ins_value;

INS_INLINE void ins_raise(ins_value *to, ins_value old, ins_value value)
{
    *to = ins_select(value > old, value, old);
}

INS_INLINE void ins_reduce(ins_value *to, ins_value old, ins_value value)
{
    *to = ins_select(value < old, value, old);
}

#include "physics/pointwise.h"

/* What a loop is compiled for. Whatever is a constant here, the compiler takes out of the physics. */
typedef struct {
    ins_row_kind kind;
    int features, axis;
    bool plain; /* not the first step, and no source point in the stretch of x */
} variant;

INS_INLINE void update_value(variant v, const ins_row_physics *physics, const ins_band_view *band,
                             const ins_band_update *update, int x, int part)
{
    const ptrdiff_t at = (ptrdiff_t)x * INS_PARTS + part;
    ins_value *first = (ins_value *)update->lines[0] + at, *second = (ins_value *)update->lines[1] + at;
    const ins_voxel point = ins_read_voxel(physics, v.kind, v.features, band, v.axis, x, part);
    if (v.kind == INS_ROW_VELOCITY) {
        *first = ins_step_velocity(physics, v.features, band, v.axis, &point, *first);
    } else if (v.kind == INS_ROW_DENSITY) {
        const bool third = v.features & INS_FEATURE_3D && !update->merged;
        ins_value line[3] = {*first, *second, third ? ins_load(update->lines[2], at) : ins_all(0)};
        ins_step_density(physics, v.features, band, &point, line);
        *first = line[0];
        if (v.features & INS_FEATURE_POWER_LAW)
            *second = line[1];
    } else if (v.kind == INS_ROW_ABSORPTION) {
        *first = ins_step_absorption(physics, v.features, band, &point, *first, *second);
    } else if (v.kind == INS_ROW_LOAD) {
        *first = ins_fetch(physics, v.features, band, &point);
    } else {
        ins_emit(physics, band, &point, *first);
    }
}

/* Works on copies, which no store can change, so that they stay in registers. */
INS_INLINE void update_stretch(variant v, const ins_band_update *shared, int first, int end)
{
    const ins_band_update update = *shared;
    ins_row_physics physics = update.stage->physics;
    ins_band_view band = ins_view_band(&update.stage->physics, update.band, v.axis, update.step);
    if (v.plain) {
        physics.starting = 0;
        band.driven = (ins_span){0, 0, 0};
    }
    for (int x = first; x < end; x++) {
        INS_UNROLL
        for (int part = 0; part < INS_PARTS; part++)
            update_value(v, &physics, &band, &update, x, part);
    }
}

static void update_any(const ins_band_update *update, int first, int end)
{
    update_stretch((variant){update->stage->kind, update->stage->features, update->axis, false}, update,
                   first, end);
}

#define PLAIN(kind, features, axis) update_stretch((variant){kind, features, axis, true}, update, first, end)
#define DENSITY_CASE(features)                                                                               \
    case features:                                                                                           \
        PLAIN(INS_ROW_DENSITY, features, 0);                                                                 \
        break;
#define DENSITY_CASES(features) DENSITY_CASE(features) DENSITY_CASE((features) | INS_FEATURE_NONLINEAR)

static void update_plain_density(const ins_band_update *update, int first, int end)
{
    switch (update->stage->features) {
        DENSITY_CASES(0)
        DENSITY_CASES(INS_FEATURE_STOKES)
        DENSITY_CASES(INS_FEATURE_POWER_LAW)
        DENSITY_CASES(INS_FEATURE_3D)
        DENSITY_CASES(INS_FEATURE_3D | INS_FEATURE_STOKES)
        DENSITY_CASES(INS_FEATURE_3D | INS_FEATURE_POWER_LAW)
    default: update_any(update, first, end);
    }
}

static void update_plain(const ins_band_update *update, int first, int end)
{
    const ins_row_kind kind = update->stage->kind;
    if (kind == INS_ROW_DENSITY)
        update_plain_density(update, first, end);
    else if (kind == INS_ROW_VELOCITY && update->axis == 0)
        PLAIN(INS_ROW_VELOCITY, 0, 0);
    else if (kind == INS_ROW_VELOCITY && update->axis == 1)
        PLAIN(INS_ROW_VELOCITY, 0, 1);
    else if (kind == INS_ROW_VELOCITY)
        PLAIN(INS_ROW_VELOCITY, 0, 2);
    else if (kind == INS_ROW_ABSORPTION && update->stage->features & INS_FEATURE_NONLINEAR)
        PLAIN(INS_ROW_ABSORPTION, INS_FEATURE_POWER_LAW | INS_FEATURE_NONLINEAR, 0);
    else if (kind == INS_ROW_ABSORPTION)
        PLAIN(INS_ROW_ABSORPTION, INS_FEATURE_POWER_LAW, 0);
    else
        update_any(update, first, end);
}

void INS_IN_SET(ins_update)(const ins_band_update *update)
{
    const ins_row_physics *physics = &update->stage->physics;
    ins_span special = ins_view_band(physics, update->band, update->axis, update->step).driven;
    if (physics->starting || update->stage->features & INS_FEATURE_STRETCHED)
        special = (ins_span){0, 0, physics->nx};
    if (special.first >= special.end) {
        update_plain(update, 0, physics->nx);
        return;
    }
    update_plain(update, 0, special.first);
    update_any(update, special.first, special.end);
    update_plain(update, special.end, physics->nx);
}

bool INS_IN_SET(ins_may_merge)(const ins_plane_stage *stage, ins_index band)
{
    const ins_band_view view = ins_view_band(&stage->physics, band, 0, 0);
    return ins_may_merge_divergence(stage->features, &view);
}
