/* The loops over a band around physics/pointwise.h. */
#include "cpu/simd/vector.h"

#define INS_POINTWISE INS_INLINE
#define INS_PARTS 2
typedef ins_vector ins_value;

INS_INLINE void ins_raise(float *array, ins_index at, ins_value value)
{
    ins_value *kept = (ins_value *)array + at;
    *kept = ins_select(value > *kept, value, *kept);
}

INS_INLINE void ins_reduce(float *array, ins_index at, ins_value value)
{
    ins_value *kept = (ins_value *)array + at;
    *kept = ins_select(value < *kept, value, *kept);
}

#include "physics/pointwise.h"

#define EACH_VALUE(physics)                                                                                  \
    for (int x = 0; x < (physics)->nx; x++)                                                                  \
    INS_UNROLL for (int part = 0; part < INS_PARTS; part++)

INS_INLINE ins_value *value_of(float *line, int x, int part)
{
    return (ins_value *)line + x * INS_PARTS + part;
}

INS_INLINE void update_velocity(const ins_band_update *update, int features, int axis)
{
    const ins_row_physics *physics = &update->stage->physics;
    const ins_band_view band = ins_view_band(physics, update->band, axis, update->step);
    EACH_VALUE(physics)
    {
        ins_value *value = value_of(update->lines[0], x, part);
        *value = ins_step_velocity(physics, features, &band, axis, x, part, *value);
    }
}

INS_INLINE void update_density(const ins_band_update *update, int features)
{
    const ins_row_physics *physics = &update->stage->physics;
    const ins_band_view band = ins_view_band(physics, update->band, 0, update->step);
    const bool third = features & INS_FEATURE_3D && !update->merged;
    EACH_VALUE(physics)
    {
        ins_value *first = value_of(update->lines[0], x, part), *second = value_of(update->lines[1], x, part);
        ins_value line[3] = {*first, *second, third ? *value_of(update->lines[2], x, part) : ins_all(0)};
        ins_step_density(physics, features, &band, x, part, line);
        *first = line[0];
        if (features & INS_FEATURE_POWER_LAW)
            *second = line[1];
    }
}

INS_INLINE void update_others(const ins_band_update *update, int features, ins_row_kind kind)
{
    const ins_row_physics *physics = &update->stage->physics;
    const ins_band_view band = ins_view_band(physics, update->band, 0, update->step);
    EACH_VALUE(physics)
    {
        ins_value *value = value_of(update->lines[0], x, part);
        if (kind == INS_ROW_ABSORPTION)
            *value = ins_step_absorption(physics, features, &band, x, part, *value,
                                         *value_of(update->lines[1], x, part));
        else if (kind == INS_ROW_LOAD)
            *value = ins_fetch(physics, features, &band, x, part);
        else
            ins_emit(physics, &band, x, part, *value);
    }
}

void INS_IN_SET(ins_update)(const ins_band_update *update)
{
    const int features = update->stage->features;
    switch (update->stage->kind) {
    case INS_ROW_VELOCITY: update_velocity(update, features, update->axis); break;
    case INS_ROW_DENSITY: update_density(update, features); break;
    case INS_ROW_ABSORPTION: update_others(update, features, INS_ROW_ABSORPTION); break;
    default: update_others(update, features, update->stage->kind);
    }
}

bool INS_IN_SET(ins_may_merge)(const ins_plane_stage *stage, ins_index band)
{
    const ins_band_view view = ins_view_band(&stage->physics, band, 0, 0);
    return ins_may_merge_divergence(stage->features, &view);
}
