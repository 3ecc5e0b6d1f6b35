/* The scheme is p'' = -K L p with K = rho c^2 and L = -div(1 / rho) grad. With Stokes loss it is stable while
 * the eigenvalues of K (dt^2 + 2 tau dt) sinc^2(c_ref k dt / 2) L stay below 4. The taps of a staggered
 * spectral derivative alternate in sign, so a chequerboard of signs makes every entry of L positive. Then for
 * any positive v no eigenvalue exceeds the largest (K L v) / v (Collatz and Wielandt), and power iteration
 * tightens that bound. The sinc is taken at the corner of k-space, where the fastest mode lies. Relaxation
 * counts at its fastest speed, and a gas adds its spring to the diagonal. */
#include "solver/physics/acoustic/stability.h"

#include "base/error.h"
#include "base/numbers.h"
#include "base/os/parallel.h"
#include "model/geometry.h"
#include "model/share.h"
#include "solver/physics/acoustic/relaxation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TAPS = 4, CORE_PLANES = 24, HALO = 4, MOST_ROUNDS = 16 };
enum { STIFFNESS, RELAXATION, SPRING, MODE, MOBILITY, FLUX = MOBILITY + 3, ARRAYS = FLUX + 3 };
#define ROUNDING 1.0001 /* a uniform medium at c_ref is exactly on the limit */

typedef struct {
    const ins_model *model;
    int threads;
    double k_max, longest; /* the step at which c_ref k_max dt / 2 is a right angle */
    float taps[3][TAPS];   /* in units of k_max */

    int nz;                    /* planes that need judging */
    int first_z, planes, halo; /* the window in hand, with its halo at both ends */
    float *arrays[ARRAYS];
    double dt; /* that weighs the loss in this round */
    ins_stability *by_thread;
    float *rows; /* one for each thread */
    ins_relaxer *relaxer;
    double *misfits; /* by thread */
} estimator;

double ins_widest_spacing(const ins_model *model)
{
    double spacing = model->axis[0].spacing;
    for (int axis = 1; axis < 3; axis++)
        spacing = model->axis[axis].points > 1 ? fmax(spacing, model->axis[axis].spacing) : spacing;
    return spacing;
}

static int wrapped(int index, int count)
{
    return (index % count + count) % count;
}

static void make_taps(estimator *e)
{
    double bands[3] = {0}, rest = 0.5;
    for (int axis = 0; axis < ins_dimensions(e->model); axis++) {
        const ins_axis *its = &e->model->axis[axis];
        double stretch = its->stretch ? 0 : 1;
        for (int i = 0; its->stretch && i < its->points; i++)
            stretch = fmax(stretch, fmaxf(fabsf(its->stretch[i]), fabsf(its->stretch_staggered[i])));
        bands[axis] = its->points > 1 ? stretch * INS_PI / its->spacing : 0;
    }
    e->k_max = hypot(hypot(bands[0], bands[1]), bands[2]);
    e->longest = INS_PI / (e->model->c_ref * e->k_max);
    /* Tap m on each side is 4 / (pi (2 m + 1))^2 of the band. The last also takes all that lie beyond it. */
    for (int m = 0; m < TAPS; m++) {
        const double share = m < TAPS - 1 ? 4 / pow(INS_PI * (2 * m + 1), 2) : rest;
        rest -= share;
        for (int axis = 0; axis < 3; axis++)
            e->taps[axis][m] = (float)(share * bands[axis] / e->k_max);
    }
}

static ins_status read_window(const estimator *e, const ins_volume *volume, float *values, ins_error *err)
{
    const int64_t points = ins_plane_points(e->model);
    const int nz = e->model->axis[2].points;
    for (int64_t i = 0; !volume->read && i < points * e->planes; i++)
        values[i] = volume->uniform;
    for (int done = 0, count; volume->read && done < e->planes; done += count) {
        const int z = wrapped(e->first_z + done, nz);
        count = (int)ins_min(e->planes - done, nz - z);
        INS_TRY(volume->read(volume->context, (ins_range){z, z + count}, values + done * points, err));
    }
    return INS_OK;
}

/* p = c^2 (stiffening rho + viscous d rho / dt), for the shortest wave. */
typedef struct {
    double stiffening, viscous;
} response;

static response relaxing_response(const estimator *e, double c, const ins_relaxed *relaxed)
{
    double stiffness = (double)relaxed->speed * relaxed->speed;
    for (int l = 1; l < INS_MOST_TERMS; l++)
        stiffness += relaxed->weight[l];
    /* The fit is that of a short step. A real one takes a few per cent more viscosity for the same loss. */
    return (response){stiffness / (c * c), 1.1 * relaxed->weight[0] * e->relaxer->terms.dt / (c * c)};
}

/* Turns the medium, as read, into K / c_ref^2, tau, the spring over (c_ref k_max)^2, and 1 / rho. */
static void derive(void *context, int64_t first, int64_t end, int thread)
{
    const estimator *e = context;
    const ins_model *model = e->model;
    const ins_medium *medium = &model->medium;
    const double y = medium->alpha_power, power_law = medium->loss == INS_POWER_LAW;
    const double to_tau = 10 * log(10) * pow(1e-6 / (2 * INS_PI), y) * pow(e->k_max, power_law * (y - 2));
    const double dispersion = power_law && !medium->no_dispersion ? -tan(INS_PI * y / 2) * e->k_max : 0;
    const double to_spring = pow(INS_PI / (ins_widest_spacing(model) * e->k_max), 2);
    const ins_shocks *shocks = &medium->shocks;
    double shock_length = shocks->most * shocks->on_all * ins_widest_spacing(model);
    for (int axis = 0; axis < 3; axis++)
        if (model->axis[axis].points > 1)
            shock_length += shocks->most * shocks->on_short * model->axis[axis].spacing;
    float *const *a = e->arrays;
    ins_last_fit last = {0};
    for (int64_t i = first; i < end; i++) {
        const double c = a[STIFFNESS][i], alpha = medium->loss != INS_LOSSLESS ? a[RELAXATION][i] : 0;
        response its = {1, 0};
        if (alpha > 0 && e->relaxer) {
            its = relaxing_response(e, c,
                                    ins_relax_next(e->relaxer, &last, (float)c, (float)alpha, a[FLUX][i]));
            if (last.fit.misfit > e->misfits[thread])
                e->misfits[thread] = last.fit.misfit;
        } else if (alpha > 0) {
            const double tau = to_tau * alpha * (y == 2 ? c : pow(c, y - 1));
            its = (response){dispersion > 0 ? 1 + dispersion * tau * c : 1, medium->no_absorption ? 0 : tau};
        }
        const double ratio = c / model->c_ref;
        a[STIFFNESS][i] = (float)(a[MODE][i] * ratio * ratio * its.stiffening);
        a[RELAXATION][i] = (float)((its.viscous + shock_length / c) / its.stiffening);
        a[SPRING][i] *= (float)(to_spring * ratio * ratio);
        a[MODE][i] = 1;
        for (int axis = 0; axis < ins_dimensions(model); axis++)
            a[MOBILITY + axis][i] = 1 / a[MOBILITY + axis][i];
    }
}

static ins_status load_window(estimator *e, ins_error *err)
{
    const ins_medium *medium = &e->model->medium;
    INS_TRY(read_window(e, &medium->c0, e->arrays[STIFFNESS], err));
    INS_TRY(read_window(e, &medium->rho0, e->arrays[MODE], err));
    if (medium->loss != INS_LOSSLESS)
        INS_TRY(read_window(e, &medium->alpha_coeff, e->arrays[RELAXATION], err));
    if (e->relaxer) /* the fluxes are not yet in use */
        INS_TRY(read_window(e, &medium->exponent, e->arrays[FLUX], err));
    INS_TRY(read_window(e, &medium->gas_share, e->arrays[SPRING], err));
    for (int axis = 0; axis < ins_dimensions(e->model); axis++)
        INS_TRY(read_window(e, &medium->rho0_staggered[axis], e->arrays[MOBILITY + axis], err));
    ins_parallel_for(e->threads, ins_plane_points(e->model) * e->planes, derive, e);
    return INS_OK;
}

static void add_scaled(float *restrict sum, const float *restrict values, float scale, int count)
{
#pragma omp simd
    for (int i = 0; i < count; i++)
        sum[i] += scale * values[i];
}

/* Adds |D| of a field along an axis, for one row: onto the staggered points, or from them. */
static void add_derivative(const estimator *e, const float *field, int axis, bool onto_staggered, int64_t row,
                           float *sum)
{
    const int nx = e->model->axis[0].points, ny = e->model->axis[1].points;
    for (int m = -TAPS; m < TAPS; m++) {
        const int offset = m + onto_staggered, x = axis == 0 ? wrapped(offset, nx) : 0;
        int y = (int)(row % ny) + (axis == 1 ? offset : 0);
        float tap = e->taps[axis][m < 0 ? -1 - m : m];
        if (axis == 1 && e->model->axisymmetric) {
            if (!onto_staggered) /* the term u / r, moved by half a point */
                tap *= fabsf(2 - (float)(row % ny) / ((float)y + 0.5F));
            y = (int)ins_min(y < 0 ? -y - !onto_staggered : y, ny - 1);
        }
        const int64_t z = ins_max(0, ins_min(row / ny + (axis == 2 ? offset : 0), e->planes - 1));
        const float *values = field + (z * ny + wrapped(y, ny)) * nx;
        add_scaled(sum, values + x, tap, nx - x);
        add_scaled(sum + nx - x, values, tap, x);
    }
}

static void find_fluxes(void *context, int64_t first, int64_t end, int thread)
{
    (void)thread;
    const estimator *e = context;
    const int nx = e->model->axis[0].points;
    for (int64_t row = first; row < end; row++)
        for (int axis = 0; axis < ins_dimensions(e->model); axis++) {
            float *flux = memset(e->arrays[FLUX + axis] + row * nx, 0, nx * sizeof *flux);
            const float *mobility = e->arrays[MOBILITY + axis] + row * nx;
            add_derivative(e, e->arrays[MODE], axis, true, row, flux);
#pragma omp simd
            for (int x = 0; x < nx; x++)
                flux[x] *= mobility[x];
        }
}

/* A point is stable while its gain times `elastic + viscous tau`, plus its spring times `sprung`, is at
 * most 1. */
typedef struct {
    float elastic, viscous, sprung;
} load;

static load load_at(const estimator *e, double dt)
{
    const double angle = INS_PI / 2 * dt / e->longest, sine = sin(angle), elastic = sine * sine / ROUNDING;
    return (load){(float)elastic, (float)(2 * elastic / dt), (float)(angle * angle)};
}

static double longest_step(const estimator *e, float gain, float tau, float spring)
{
    double stable = 0, unstable = e->longest;
    for (int i = 0; i < 60 && unstable - stable > 1e-3 * stable; i++) {
        const double middle = (stable + unstable) / 2;
        const load its = load_at(e, middle);
        *(gain * (its.elastic + its.viscous * tau) + spring * its.sprung <= 1 ? &stable : &unstable) = middle;
    }
    return stable;
}

static void step_mode(void *context, int64_t first, int64_t end, int thread)
{
    const estimator *e = context;
    const int nx = e->model->axis[0].points, ny = e->model->axis[1].points;
    const load weighing = load_at(e, e->dt);
    ins_stability *limit = &e->by_thread[thread];
    load now = load_at(e, e->longest);
    float *sum = e->rows + (int64_t)thread * nx;
    for (int64_t row = first; row < end; row++) {
        memset(sum, 0, nx * sizeof *sum);
        for (int axis = 0; axis < ins_dimensions(e->model); axis++)
            add_derivative(e, e->arrays[FLUX + axis], axis, false, row, sum);
        const int z = (int)(row / ny);
        const bool judged = z >= e->halo && z < e->planes - e->halo;
        for (int x = 0; x < nx; x++) {
            const int64_t i = row * nx + x;
            const float force = e->arrays[STIFFNESS][i] * sum[x], tau = e->arrays[RELAXATION][i];
            const float mode = e->arrays[MODE][i], spring = e->arrays[SPRING][i];
            if (judged && force * (now.elastic + now.viscous * tau) + mode * spring * now.sprung > mode) {
                const double dt = fmin(limit->dt, longest_step(e, force / mode, tau, spring));
                *limit = (ins_stability){dt, .point = {x, (int)(row % ny), e->first_z + z}};
                now = load_at(e, dt);
            }
            const float next =
                force * (weighing.elastic + weighing.viscous * tau) + mode * spring * weighing.sprung;
            e->arrays[MODE][i] = next > 1e-12F ? next : 1e-12F;
        }
    }
}

/* Tightens the bound for a window until it settles, or is no longer the shortest. */
static void judge_window(estimator *e, ins_stability *limit)
{
    const int64_t rows = (int64_t)e->planes * e->model->axis[1].points;
    ins_stability best = {0};
    e->dt = fmin(limit->dt, e->longest);
    for (int round = 0; round < MOST_ROUNDS && best.dt < limit->dt; round++) {
        for (int thread = 0; thread < e->threads; thread++)
            e->by_thread[thread].dt = INFINITY;
        ins_parallel_for(e->threads, rows, find_fluxes, e);
        ins_parallel_for(e->threads, rows, step_mode, e);
        ins_stability found = e->by_thread[0];
        for (int thread = 1; thread < e->threads; thread++)
            found = e->by_thread[thread].dt < found.dt ? e->by_thread[thread] : found;
        const bool settled = round > 1 && found.dt < 1.01 * best.dt;
        best = found.dt > best.dt ? found : best;
        e->dt = fmin(best.dt, e->longest);
        if (settled)
            break;
    }
    *limit = best.dt < limit->dt ? best : *limit;
}

/* Near `longest` the k-space factor widens the derivative, and this bound holds only at uniform density. */
static bool density_varies(const estimator *e)
{
    const float *mobility = e->arrays[MOBILITY];
    for (int64_t i = 1; i < ins_plane_points(e->model) * e->planes; i++)
        if (mobility[i] != mobility[0])
            return true;
    return false;
}

static bool is_uniform(const ins_medium *medium)
{
    const ins_volume *staggered = medium->rho0_staggered;
    return !medium->c0.read && !medium->rho0.read && !medium->alpha_coeff.read && !staggered[0].read &&
           !staggered[1].read && !staggered[2].read && !medium->exponent.read && !medium->gas_share.read;
}

static ins_status allocate(estimator *e, ins_error *err)
{
    const int64_t floats = ins_plane_points(e->model) * (ins_min(e->nz, CORE_PLANES) + 2 * e->halo);
    bool allocated = (e->by_thread = calloc((size_t)e->threads, sizeof *e->by_thread)) &&
                     (e->rows = calloc((size_t)e->threads * e->model->axis[0].points, sizeof *e->rows));
    allocated = allocated && (e->misfits = calloc((size_t)e->threads, sizeof *e->misfits));
    if (allocated && e->model->medium.loss == INS_RELAXATION)
        allocated = (e->relaxer = calloc(1, sizeof *e->relaxer));
    if (e->relaxer)
        ins_prepare_relaxer(e->relaxer, &e->model->medium.relaxation, 0, e->model->c_ref);
    for (int i = 0; i < ARRAYS && allocated; i++)
        allocated = (e->arrays[i] = calloc((size_t)floats, sizeof(float)));
    return allocated ? INS_OK
                     : ins_fail(err, INS_ENOMEM, "too little memory to estimate the stable time step");
}

/* Those that begin in this rank's planes. */
static ins_status judge_windows(estimator *e, ins_stability *limit, ins_error *err)
{
    const ins_range own = ins_own_planes(e->model);
    for (int z = (int)ins_round_up(own.first, CORE_PLANES); z < ins_min(own.end, e->nz); z += CORE_PLANES) {
        e->first_z = z - e->halo;
        e->planes = (int)ins_min(CORE_PLANES, e->nz - z) + 2 * e->halo;
        INS_TRY(load_window(e, err));
        if (limit->dt > 0.9 * e->longest && density_varies(e))
            limit->dt = 0.9 * e->longest;
        judge_window(e, limit);
    }
    return INS_OK;
}

/* The estimate for a window depends on the limit from the windows before it, and a scene's dt must not depend
 * on the number of ranks. So all ranks start from the limit so far. The first rank that lowers it has what a
 * single process would find, and the ranks after it start again from that. */
static ins_status judge_on_all_ranks(estimator *e, ins_stability *limit, ins_error *err)
{
    ins_ranks *ranks = e->model->ranks;
    const int count = ins_rank_count(ranks), rank = ins_rank_of(ranks);
    INS_TRY(allocate(e, err));
    for (int settled = 0; settled < count;) {
        ins_stability found = *limit;
        if (rank >= settled)
            INS_TRY(judge_windows(e, &found, err));
        double from_end = found.dt < limit->dt ? count - rank : 0;
        INS_TRY(ins_combine(ranks, INS_MAX_DOUBLES, &from_end, 1, err));
        if (from_end == 0)
            break;
        const int first = count - (int)from_end;
        INS_TRY(ins_broadcast(ranks, first, &found, sizeof found, err));
        *limit = found;
        settled = first + 1;
    }
    limit->misfit = 0;
    for (int thread = 0; thread < e->threads; thread++)
        limit->misfit = fmax(limit->misfit, e->misfits[thread]);
    return ins_combine(ranks, INS_MAX_DOUBLES, &limit->misfit, 1, err);
}

/* Lowers `limit`. */
static ins_status estimate(const ins_model *model, int threads, ins_stability *limit, ins_error *err)
{
    estimator e = {.model = model, .threads = (int)ins_max(threads, 1)};
    e.nz = is_uniform(&model->medium) ? 1 : model->axis[2].points;
    e.halo = e.nz > 1 ? HALO : 0;
    make_taps(&e);
    const ins_status status = e.k_max > 0 ? judge_on_all_ranks(&e, limit, err) : INS_OK;
    for (int i = 0; i < ARRAYS; i++)
        free(e.arrays[i]);
    free(e.by_thread);
    free(e.rows);
    free(e.relaxer);
    free(e.misfits);
    const ins_status agreed = ins_agree(model->ranks, status, err);
    ins_ranks_recover(model->ranks); /* for callers that can do without the estimate */
    return agreed;
}

ins_status ins_estimate_stability(const ins_model *model, int threads, ins_stability *limit, ins_error *err)
{
    *limit = (ins_stability){.dt = INFINITY};
    return estimate(model, threads, limit, err);
}

ins_status ins_test_stability(const ins_model *model, int threads, ins_stability *limit, ins_error *err)
{
    *limit = (ins_stability){.dt = model->dt};
    INS_TRY(estimate(model, threads, limit, err));
    limit->dt = limit->dt < model->dt ? limit->dt : INFINITY;
    return INS_OK;
}

double ins_safe_step(const ins_model *model, double fastest, int threads)
{
    const double resolved = ins_finest_spacing(model) / (fastest * sqrt(ins_dimensions(model)));
    ins_stability limit;
    ins_error ignored;
    const ins_status status = ins_estimate_stability(model, threads, &limit, &ignored);
    return status == INS_OK && limit.dt > 0 ? fmin(limit.dt, resolved) : resolved;
}

/* The most by which densities that span a ratio r can raise the eigenvalue: the bound above, with v =
 * sqrt(rho). The two nearest taps have the share s of a derivative's weight. The density on a face between
 * two voxels is taken to be at least their harmonic mean. */
static double gain_of_contrast(double r)
{
    const double s = 8 / (INS_PI * INS_PI);
    const double own_face = (1 + 1 / r) / 2 * (s * (r + sqrt(r)) / 2 + (1 - s) * r);
    const double other_face = fmax(own_face, s * sqrt(r) + (1 - s) * r);
    return s * own_face + (1 - s) * other_face;
}

/* It is that of a uniform medium with the worst of every property. */
double ins_sure_step(const ins_model *model, float fastest, float contrast, float most_loss)
{
    enum { FEW_POINTS = 8 };
    ins_model worst = *model;
    ins_medium *medium = &worst.medium;
    worst.ranks = NULL;
    medium->c0 = (ins_volume){.uniform = fastest};
    medium->rho0 = (ins_volume){.uniform = (float)gain_of_contrast(contrast)};
    medium->alpha_coeff = (ins_volume){.uniform = most_loss};
    for (int axis = 0; axis < 3; axis++) {
        medium->rho0_staggered[axis] = (ins_volume){.uniform = 1};
        if (!worst.axis[axis].stretch)
            worst.axis[axis].points = (int)ins_min(worst.axis[axis].points, FEW_POINTS);
    }
    return medium->exponent.read || medium->gas_share.read ? 0 : ins_safe_step(&worst, fastest, 1);
}
