/* The derivatives that come of the medium. The solver's ln rho and K are means of those of the domain's
 * cells, so the derivatives by them are gathered back to the cells, and then taken to speed, density and
 * loss. */
#include "problem/gradient/adjoint.h"

#include "base/numbers.h"
#include "model/geometry.h"
#include "problem/gradient/separable.h"
#include "problem/medium/steady.h"
#include "solver/physics/steady/sponge.h"

#include <math.h>

/* Of J, over the scale of lambda. */
typedef struct {
    float *real, *imaginary; /* by the parts of K, over omega^2 */
    float *log_density;      /* NULL if it is not needed */
} sensitivities;

static ins_status read_field(ins_adjoint *adjoint, const ins_volume *volume, float *values, ins_error *err)
{
    const ins_model *model = &adjoint->problem->model;
    return ins_read_planes(volume, (ins_range){0, model->axis[2].points}, ins_plane_points(model), values,
                           err);
}

/* Of lambda p. */
static void multiply(const ins_adjoint *adjoint, int64_t i, float product[2])
{
    const ins_phasors *p = &adjoint->pressure, *lambda = &adjoint->lambda;
    product[0] = lambda->real[i] * p->real[i] - lambda->imaginary[i] * p->imaginary[i];
    product[1] = lambda->real[i] * p->imaginary[i] + lambda->imaginary[i] * p->real[i];
}

/* dJ = omega^2 Re(lambda p (dK + sigma d|K| - tau d(ln rho) / (rho c_ref^2))). The solver takes a loss below
 * 0 as 0. `spare` is a field. */
static ins_status vary_locally(ins_adjoint *adjoint, float *spare, const sensitivities *by, ins_error *err)
{
    const ins_model *model = &adjoint->problem->model;
    const float k0_squared = (float)pow(adjoint->omega / model->c_ref, 2), *density = spare;
    INS_TRY(read_field(adjoint, &model->medium.compressibility, by->real, err));
    INS_TRY(read_field(adjoint, &model->medium.compressibility_loss, by->imaginary, err));
    if (by->log_density)
        INS_TRY(read_field(adjoint, &model->medium.rho0, spare, err));
    ins_sponge *along[3];
    for (int a = 0; a < 3; a++) {
        INS_TAKE(&adjoint->pool, along[a], model->axis[a].points, err);
        for (int i = 0; i < model->axis[a].points; i++)
            along[a][i] = ins_sponge_at(model, a, i);
    }
    int64_t i = 0;
    for (int z = 0; z < model->axis[2].points; z++)
        for (int y = 0; y < model->axis[1].points; y++)
            for (int x = 0; x < model->axis[0].points; x++, i++) {
                const float real = by->real[i], loss = by->imaginary[i] > 0 ? by->imaginary[i] : 0;
                const ins_sponge sponge =
                    ins_sponge_overlap(along[0][x], ins_sponge_overlap(along[1][y], along[2][z]));
                float product[2], by_size = 0;
                multiply(adjoint, i, product);
                if (sponge.relative[1] > 0)
                    by_size = (sponge.relative[0] * product[0] - sponge.relative[1] * product[1]) /
                              sqrtf(real * real + loss * loss);
                by->real[i] = product[0] + by_size * real;
                by->imaginary[i] = by->imaginary[i] < 0 ? 0 : by_size * loss - product[1];
                if (by->log_density)
                    by->log_density[i] = k0_squared *
                                         (sponge.fixed[1] * product[1] - sponge.fixed[0] * product[0]) /
                                         density[i];
            }
    return INS_OK;
}

/* Adds sign * outer * laplacian(a inner) to `sum`. NULL stands for 1. */
static ins_status add_term(ins_adjoint *adjoint, float *const work[3], float sign, const float *outer,
                           const float *inner, float *sum, ins_error *err)
{
    const float *a = work[0];
    for (int64_t i = 0; i < adjoint->points; i++) {
        work[1][i] = inner ? a[i] * inner[i] : a[i];
        work[2][i] = 0;
    }
    INS_TRY(ins_add_laplacian(adjoint->problem, work[1], work[2], &adjoint->pool, err));
    for (int64_t i = 0; i < adjoint->points; i++)
        sum[i] += sign * a[i] / 2 * (outer ? outer[i] : 1) * work[2][i];
    return INS_OK;
}

/* With da = -a d(ln rho) / 2, the derivative by ln rho gains
 * a / 2 Re(lambda p laplacian(a) + laplacian(a lambda p) - lambda laplacian(a p) - p laplacian(a lambda)). */
static ins_status vary_density(ins_adjoint *adjoint, float *spare, float *by, ins_error *err)
{
    const ins_phasors *p = &adjoint->pressure, *lambda = &adjoint->lambda;
    float *work[3], *product = spare;
    for (int i = 0; i < 3; i++)
        INS_TAKE(&adjoint->pool, work[i], adjoint->points, err);
    INS_TRY(read_field(adjoint, &adjoint->problem->model.medium.rho0, work[0], err));
    for (int64_t i = 0; i < adjoint->points; i++) {
        float parts[2];
        multiply(adjoint, i, parts);
        product[i] = parts[0];
        work[0][i] = 1 / sqrtf(work[0][i]);
    }
    INS_TRY(add_term(adjoint, work, 1, product, NULL, by, err));
    INS_TRY(add_term(adjoint, work, 1, NULL, product, by, err));
    INS_TRY(add_term(adjoint, work, -1, lambda->real, p->real, by, err));
    INS_TRY(add_term(adjoint, work, 1, lambda->imaginary, p->imaginary, by, err));
    INS_TRY(add_term(adjoint, work, -1, p->real, lambda->real, by, err));
    return add_term(adjoint, work, 1, p->imaginary, lambda->imaginary, by, err);
}

/* A cell has K = (s + i d)^2 / rho. d is its loss in Np/m over omega, and its slowness s is 1 / c and what a
 * power law's dispersion adds. */
static ins_status add_chain_rule(ins_adjoint *adjoint, const sensitivities *by, ins_error *err)
{
    const ins_problem *problem = adjoint->problem;
    const ins_medium *medium = &problem->model.medium;
    const ins_volume exponent = medium->loss == INS_RELAXATION
                                    ? medium->exponent
                                    : (ins_volume){.uniform = (float)medium->alpha_power};
    const ins_volume *volumes[] = {&problem->laid_medium.c0, &problem->laid_medium.rho0, &medium->alpha_coeff,
                                   &exponent};
    const int64_t area = ins_plane_points(&problem->model),
                  cells = ins_cell_count(problem) / problem->domain.size[2];
    const bool lossy = medium->loss != INS_LOSSLESS && !medium->no_absorption;
    double power = NAN, per_alpha = 0;
    const double dispersion =
        medium->loss == INS_POWER_LAW && !medium->no_dispersion ? tan(INS_PI * medium->alpha_power / 2) : 0;
    const double factor = adjoint->scale * adjoint->omega * adjoint->omega;
    float *const *gradient = adjoint->gradient->by, *planes;
    INS_TAKE(&adjoint->pool, planes, INS_COUNT(volumes) * area, err);
    for (int k = 0; k < problem->domain.size[2]; k++) {
        const int z = problem->domain.first[2] + k;
        for (int v = 0; v < INS_COUNT(volumes); v++)
            INS_TRY(ins_read_planes(volumes[v], (ins_range){z, z + 1}, area, planes + v * area, err));
        for (int64_t cell = k * cells; cell < (k + 1) * cells; cell++) {
            const float *given = planes + ins_point_of_cell(problem, cell) - z * area;
            if (lossy && given[3 * area] != power) {
                power = given[3 * area];
                per_alpha =
                    5 * log(10) * pow(problem->model.recording.frequency / 1e6, power) / adjoint->omega;
            }
            const double c = given[0], lightness = 1.0 / given[area], d = per_alpha * given[2 * area];
            const double s = 1 / c + dispersion * d;
            const double real = factor * lightness * by->real[cell],
                         imaginary = factor * lightness * by->imaginary[cell];
            const double by_s = 2 * (real * s + imaginary * d), by_d = 2 * (imaginary * s - real * d);
            if (gradient[INS_BY_SPEED])
                gradient[INS_BY_SPEED][cell] -= (float)(by_s / (c * c));
            if (gradient[INS_BY_ALPHA])
                gradient[INS_BY_ALPHA][cell] += (float)(per_alpha * (by_d + dispersion * by_s));
            if (by->log_density)
                gradient[INS_BY_DENSITY][cell] +=
                    (float)(lightness * (adjoint->scale * by->log_density[cell] - real * (s * s - d * d) -
                                         imaginary * 2 * s * d));
        }
    }
    return INS_OK;
}

ins_status ins_add_medium_gradient(ins_adjoint *adjoint, ins_error *err)
{
    sensitivities by = {0};
    float *spare;
    INS_TAKE(&adjoint->pool, spare, adjoint->points, err);
    INS_TAKE(&adjoint->pool, by.real, adjoint->points, err);
    INS_TAKE(&adjoint->pool, by.imaginary, adjoint->points, err);
    if (adjoint->gradient->by[INS_BY_DENSITY])
        INS_TAKE(&adjoint->pool, by.log_density, adjoint->points, err);
    INS_TRY(vary_locally(adjoint, spare, &by, err));
    if (by.log_density)
        INS_TRY(vary_density(adjoint, spare, by.log_density, err));
    float *const fields[] = {by.real, by.imaginary, by.log_density, NULL};
    for (float *const *field = fields; *field; field++)
        INS_TRY(ins_gather_to_cells(adjoint->problem, &ins_steady_band, *field, spare, &adjoint->pool, err));
    return add_chain_rule(adjoint, &by, err);
}
