#include "problem/force.h"

#include "model/geometry.h"
#include "problem/parts.h"

/* Velocity j lies at j + 1/2. The radius times a radial velocity is even about the axis. */
static int tap_index(const ins_model *model, int axis, int j)
{
    const int points = model->axis[axis].points;
    return model->axisymmetric && axis == 1 ? (int)ins_min(j < 0 ? -1 - j : j, points - 1)
                                            : (j % points + points) % points;
}

/* A force gives less velocity where the medium is denser. */
ins_status ins_spread_force(const ins_problem *problem, int axis, const int64_t *points, int64_t count,
                            ins_pool *pool, ins_force_taps *taps, ins_error *err)
{
    const ins_model *model = &problem->model;
    const int64_t stride = axis == 0 ? 1 : axis == 1 ? model->axis[0].points : ins_plane_points(model);
    const int64_t total = count * INS_TAPS;
    INS_TAKE(pool, taps->point, total, err);
    INS_TAKE(pool, taps->share, total, err);
    INS_TAKE(pool, taps->density, total, err);
    INS_TAKE(pool, taps->own_density, count, err);
    for (int64_t i = 0; i < total; i++) {
        int at[3];
        ins_locate(model, points[i / INS_TAPS], at);
        const int j = tap_index(model, axis, at[axis] + (int)(i % INS_TAPS) - INS_REACH);
        taps->point[i] = points[i / INS_TAPS] + (j - at[axis]) * stride;
    }
    const ins_medium *medium = &problem->laid_medium;
    INS_TRY(ins_sample_volume(model, &medium->rho0_staggered[axis], taps->point, total, pool, taps->density,
                              1, err));
    INS_TRY(ins_sample_volume(model, &medium->rho0, points, count, pool, taps->own_density, 1, err));
    for (int tap = 0; tap < INS_TAPS; tap++) {
        const double weight = ins_standard_sinc(tap - INS_REACH + 0.5);
        for (int64_t i = tap; i < total; i += INS_TAPS)
            taps->share[i] = (float)(weight * taps->own_density[i / INS_TAPS] / taps->density[i]);
    }
    return INS_OK;
}
