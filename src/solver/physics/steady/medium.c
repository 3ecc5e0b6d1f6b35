/* The medium as the steady solver reads it: m = (k / k0)^2, with the sponge, the gas and the density's
 * potential. */
#include "solver/physics/steady/steady.h"

#include "solver/physics/steady/sponge.h"
#include "solver/plan/execute.h"
#include "solver/plan/properties.h"

#include <math.h>

/* The real parts slow a wave before it is damped, which cancels most of the echo of one that is long or comes
 * at a slant. The fixed parts stop a wave in a fast material, for which the layer is thin. The numbers give
 * about the least echo where the layer is a wavelength thick or more, as measured along its normal. */
ins_sponge ins_sponge_at(const ins_model *model, int axis, int i)
{
    const int size = axis < ins_dimensions(model) ? model->axis[axis].pml_size : 0;
    if (!size)
        return (ins_sponge){0};
    const double depth = ins_pml_depth(model, axis, i, 0) / size;
    const float damping = INS_STRONGEST_SPONGE * (float)pow(depth, 4);
    const double thickness = size * model->axis[axis].spacing * ins_angular_frequency(model) / model->c_ref;
    const float ramp = (float)pow(depth, 2.5), unit = (float)pow(thickness, -2);
    return (ins_sponge){{0.25f * ramp, damping}, {180 * unit * ramp, 700 * unit * ramp * ramp}};
}

typedef struct {
    const ins_sponge *sponge[3]; /* along each axis */
    float speed2, half_omega;
    float spring; /* (pi / k0 h)^2 */
} conversion;

/* From the compressibility, its loss, rho0 and the share of gas, to the properties in the order of the group.
 */
static void derive_medium(const void *context, int y, int z, int nx, float *const *rows)
{
    const conversion *with = context;
    const ins_sponge across = ins_sponge_overlap(with->sponge[1][y], with->sponge[2][z]);
    for (int x = 0; x < nx; x++) {
        const float loss = rows[1][x] > 0 ? rows[1][x] : 0, density = rows[2][x], gas = rows[3][x];
        const float real = rows[0][x] * density * with->speed2, imaginary = loss * density * with->speed2;
        const ins_sponge sponge = ins_sponge_overlap(with->sponge[0][x], across);
        const float size = sponge.relative[1] > 0 ? sqrtf(real * real + imaginary * imaginary) : 0;
        const float gas2 = gas * gas, gas4 = gas2 * gas2;
        /* A gas is a stiff spring. Its damping removes modes that would otherwise never settle. */
        rows[0][x] = real + sponge.relative[0] * size + sponge.fixed[0] - with->spring * gas;
        rows[1][x] = imaginary + sponge.relative[1] * size + sponge.fixed[1] + with->spring * gas4 * gas4;
        rows[2][x] = sqrtf(density * (float)(1 / INS_UNIT_DENSITY));
        rows[3][x] = with->half_omega * loss;
    }
}

void ins_make_steady_tables(ins_plan *plan)
{
    ins_steady *own = ins_steady_of(plan);
    own->width = 1;
    own->m_real = ins_take_field(&plan->lasting, &plan->grid);
    for (int axis = 0; axis < plan->grid.dimensions; axis++)
        own->derivative[axis] = ins_local_derivative(&plan->lasting, ins_bins_of(plan->model, axis, false));
}

/* The Laplacian is the solver's own, so that a uniform pressure leaves no residual. */
void ins_add_potential(ins_schedule *schedule)
{
    const ins_plan *plan = schedule->plan;
    if (!plan->model->medium.rho0.read)
        return;
    const ins_gain laplacian = {INS_GAIN_SQUARE, .scale = (float)(plan->operators.scale)};
    ins_add_steady_round(schedule, INS_ROUND_OF(lightness, 0));
    ins_add_filter(schedule, ins_add_filters(schedule), plan->spectrum[0], false, laplacian);
    ins_add_steady_round(schedule, INS_ROUND_OF(potential, 0));
}

static double largest_m(ins_plan *plan)
{
    ins_arena *arena = &plan->current;
    ins_schedule schedule;
    unsigned *bits = ins_arena_take(arena, 1, sizeof *bits);
    ins_add_stage(ins_begin(&schedule, plan), INS_STAGE_PEAK)->as.peak =
        (ins_peak_stage){plan->grid.field_floats, ins_steady_of(plan)->m_real, bits};
    ins_run_once(plan, &schedule, 0);
    float own = 0;
    if (!plan->platform.backend->pretends)
        ins_arena_download(arena, &own, bits, 1, sizeof own);
    return ins_arena_max(arena, own);
}

/* Two things take time. A wave crosses the grid in a number of iterations that grows with epsilon. Ripples at
 * a wall, where both m and k^2 are large, die away in a number that goes as their stiffness over epsilon. In
 * metal nothing damps them, so they take longer. */
static double choose_width(ins_plan *plan)
{
    const double least = 0.35, stiffness = 1 / (1 / largest_m(plan) + 1 / plan->operators.largest_theta2);
    const double balance = plan->model->medium.has_metal ? 2.8 : 1.4;
    return fmax(least, balance * sqrt(stiffness / fmax(ins_wavelengths_across(plan->model), 10)));
}

void ins_load_steady_medium(ins_plan *plan)
{
    const ins_model *model = plan->model;
    const ins_medium *medium = &model->medium;
    const double omega = ins_angular_frequency(model);
    conversion with = {.speed2 = (float)pow(model->c_ref, 2), .half_omega = (float)(omega / 2)};
    double spacing = 0;
    for (int axis = 0; axis < 3; axis++) {
        const ins_axis *along = &model->axis[axis];
        ins_sponge *sponge = ins_arena_keep(&plan->lasting, along->points, sizeof *sponge);
        for (int i = 0; sponge && i < along->points; i++)
            sponge[i] = ins_sponge_at(model, axis, i);
        with.sponge[axis] = sponge;
        spacing = along->points > 1 ? fmax(spacing, along->spacing) : spacing;
    }
    with.spring = (float)pow(INS_PI * model->c_ref / (omega * spacing), 2);

    const ins_property_group group = {
        4,
        4,
        {&medium->compressibility, &medium->compressibility_loss, &medium->rho0, &medium->gas_share},
        {0, INS_M_IMAGINARY, INS_ROOT_DENSITY, INS_HEAT_PER_SQUARE},
        {ins_steady_of(plan)->m_real},
        derive_medium,
        &with,
        .by_position = true};
    ins_load_properties(plan, &group, NULL);
    plan->slowest_speed = model->c_ref;

    ins_schedule schedule;
    ins_add_potential(ins_begin(&schedule, plan));
    ins_run_once(plan, &schedule, 0);

    /* From here on, theta^2 is k^2 / epsilon. */
    const double width = ins_steady_of(plan)->width = choose_width(plan);
    plan->operators =
        ins_make_operators(&plan->lasting, model, &plan->grid, model->c_ref / (omega * sqrt(width)));
}
