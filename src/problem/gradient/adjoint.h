/* What the files of this folder share.
 *
 * The steady solver solves A p = s, with s = -i omega Q for a source Q of volume, and
 *
 *     A p = -a laplacian(a p) + p a laplacian(a) - omega^2 (K + sigma |K| + tau / (rho c_ref^2)) p
 *
 * where a = 1 / sqrt(rho), K = k^2 / (rho omega^2) is the complex compressibility, and sigma and tau are the
 * sponge. A is symmetric. So if dJ = Re sum(w dp), one more solve A lambda = w gives
 *
 *     dJ = Re sum(lambda (ds - dA p))
 */
#ifndef INS_PROBLEM_GRADIENT_ADJOINT_H
#define INS_PROBLEM_GRADIENT_ADJOINT_H

#include "model/geometry.h"
#include "problem/gradient/gradient.h"
#include "solver/physics/adjoint/task.h"

typedef struct {
    ins_problem *problem;
    const ins_gradient *gradient;
    ins_pool pool;
    int64_t points; /* of the grid */
    double omega;
    ins_phasors pressure, lambda;
    double scale; /* of lambda, which is kept in a range that suits float32 */
} ins_adjoint;

/* The field of the finished simulation. */
ins_status ins_read_phasors(const ins_problem *problem, ins_pool *pool, ins_phasors *field, ins_error *err);

/* Part 0 is the real part of the steady adjoint's source Q = i w, and part 1 its imaginary part. */
ins_status ins_make_tone_source(const ins_problem *problem, const ins_forward_run *forward,
                                const ins_objective *objective, ins_pool *pool, ins_tone_source *source,
                                ins_error *err);

/* Adds what comes of dA to the derivatives by the medium. */
ins_status ins_add_medium_gradient(ins_adjoint *adjoint, ins_error *err);

static inline bool ins_varies_medium(const ins_gradient *gradient)
{
    return gradient->by[INS_BY_SPEED] || gradient->by[INS_BY_DENSITY] || gradient->by[INS_BY_ALPHA];
}

/* The grid point of a cell of the domain. */
static inline int64_t ins_point_of_cell(const ins_problem *problem, int64_t cell)
{
    const int *first = problem->domain.first, *size = problem->domain.size;
    const int64_t row = cell / size[0];
    return first[0] + cell % size[0] + problem->model.axis[0].points * (first[1] + row % size[1]) +
           ins_plane_points(&problem->model) * (first[2] + row / size[1]);
}

static inline int64_t ins_cell_of_point(const ins_problem *problem, int64_t point)
{
    int at[3];
    int64_t cell = 0;
    ins_locate(&problem->model, point, at);
    for (int a = 2; a >= 0; a--)
        cell = cell * problem->domain.size[a] + at[a] - problem->domain.first[a];
    return cell;
}

static inline int64_t ins_cell_count(const ins_problem *problem)
{
    return (int64_t)problem->domain.size[0] * problem->domain.size[1] * problem->domain.size[2];
}

#endif
