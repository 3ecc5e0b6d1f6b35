/* What the choices and the sources need to know of a medium that has been laid. */
#include "problem/parts.h"

#include "base/numbers.h"
#include "model/geometry.h"

#include <math.h>
#include <stdlib.h>

enum { SURVEY_POINTS = 15 }; /* along each axis */

static int by_size(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static int surveyed(const ins_box *box, int axis, int i)
{
    return box->first[axis] + (2 * i + 1) * box->size[axis] / (2 * SURVEY_POINTS);
}

/* Over a length, a wave's phase errs as |c^2 - c_ref^2| / c^3. So each speed counts by 1 / c^3. */
static float weighted_median(const float *sorted, size_t count)
{
    double rest = 0;
    for (size_t i = 0; i < count; i++)
        rest += pow(sorted[i], -3) / 2;
    size_t at = 0;
    while (at + 1 < count && (rest -= pow(sorted[at], -3)) >= 0)
        at++;
    return sorted[at];
}

ins_status ins_median_speed(const ins_problem *problem, ins_pool *scratch, double *speed, ins_error *err)
{
    const ins_model *model = &problem->model;
    const ins_box *domain = &problem->domain;
    float *plane, speeds[SURVEY_POINTS * SURVEY_POINTS * SURVEY_POINTS];
    size_t count = 0;
    INS_TAKE(scratch, plane, ins_plane_points(model), err);
    for (int k = 0; k < (ins_dimensions(model) == 3 ? SURVEY_POINTS : 1); k++) {
        const int z = surveyed(domain, 2, k);
        INS_TRY(
            ins_read_planes(&model->medium.c0, (ins_range){z, z + 1}, ins_plane_points(model), plane, err));
        for (int i = 0; i < SURVEY_POINTS * SURVEY_POINTS; i++) {
            const int64_t y = surveyed(domain, 1, i / SURVEY_POINTS);
            speeds[count] = plane[surveyed(domain, 0, i % SURVEY_POINTS) + y * model->axis[0].points];
            count += speeds[count] > 0.999 * problem->request.slowest; /* leaves out gas */
        }
    }
    qsort(speeds, count, sizeof *speeds, by_size);
    *speed = count ? weighted_median(speeds, count) : problem->request.slowest;
    return INS_OK;
}

/* Reads only the planes that have points. */
ins_status ins_sample_volume(const ins_model *model, const ins_volume *volume, const int64_t *points,
                             int64_t count, ins_pool *scratch, float *values, int stride, ins_error *err)
{
    if (!volume->read) {
        for (int64_t i = 0; i < count; i++)
            values[i * stride] = volume->uniform;
        return INS_OK;
    }
    const int64_t area = ins_plane_points(model);
    int64_t *last, *before; /* each plane's points as a chain, numbered from 1 */
    float *plane;
    INS_TAKE(scratch, last, model->axis[2].points, err);
    INS_TAKE(scratch, before, count + 1, err);
    INS_TAKE(scratch, plane, area, err);
    for (int64_t i = 0; i < count; i++) {
        before[i + 1] = last[points[i] / area];
        last[points[i] / area] = i + 1;
    }
    for (int z = 0; z < model->axis[2].points; z++) {
        if (last[z])
            INS_TRY(volume->read(volume->context, (ins_range){z, z + 1}, plane, err));
        for (int64_t i = last[z]; i; i = before[i])
            values[(i - 1) * stride] = plane[points[i - 1] % area];
    }
    return INS_OK;
}

/* A medium that was laid for the steady solver may have no speeds. */
ins_status ins_sample_medium(const ins_problem *problem, const int64_t *points, int64_t count,
                             ins_pool *scratch, float (*fluids)[2], ins_error *err)
{
    const ins_medium *medium = &problem->laid_medium;
    const bool derived = ins_has_compressibility(medium);
    const ins_volume *volumes[2] = {derived ? &medium->compressibility : &medium->c0, &medium->rho0};
    for (int v = 0; count > 0 && v < (ins_is_steady(problem) ? 2 : 1); v++)
        INS_TRY(ins_sample_volume(&problem->model, volumes[v], points, count, scratch, (float *)fluids + v, 2,
                                  err));
    for (int64_t i = 0; derived && i < count; i++)
        fluids[i][0] = 1 / sqrtf(fabsf(fluids[i][0]) * fluids[i][1]);
    return INS_OK;
}
