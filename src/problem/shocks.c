#include "problem/shocks.h"

#include "base/numbers.h"
#include "model/steepness.h"
#include "problem/loss_band.h"
#include "problem/parts.h"
#include "problem/results.h"
#include "problem/survey.h"
#include "solver/physics/acoustic/stability.h"

#include <math.h>

enum { WALL_OVER_FLUID = 30 };     /* in density; no metal reaches it */
enum { POINTS_FOR_A_FRONT = 128 }; /* in a wavelength */

static bool absorbs_shocks(const ins_model *model)
{
    return model->medium.nonlinear && model->medium.absorbs_shocks;
}

/* Whether the sound cannot spread, as at most one axis has an absorbing layer. */
static bool is_plane(const ins_model *model)
{
    int open = 0;
    for (int a = 0; a < 3; a++)
        open += model->axis[a].points > 1 && model->axis[a].pml_size > 0;
    return open <= 1 && !model->axisymmetric;
}

static bool has_clean_fronts(const ins_problem *problem)
{
    return is_plane(&problem->model) && ins_points_for_drive(problem) + 0.5 > POINTS_FOR_A_FRONT;
}

/* Up to the shock, this is where a focus's peak comes within about 2 % of a fine grid's. */
double ins_points_for_steep_beam(double sigma)
{
    return sigma <= INS_SHOCK_SIGMA ? ceil(3.2 / (0.882 - sigma)) : INFINITY;
}

/* The step that the user has set, as a CFL number; 0 if it is open. */
static double given_cfl(const ins_problem *problem)
{
    const ins_request *request = &problem->request;
    return request->dt > 0 ? request->dt * request->fastest / ins_widest_spacing(&problem->model)
                           : request->cfl;
}

ins_shocks ins_shocks_for(const ins_problem *problem)
{
    const ins_model *model = &problem->model;
    if (!absorbs_shocks(model))
        return (ins_shocks){0};
    /* These leave a front that overshoots by about as much as its width takes off a sawtooth. */
    const ins_shocks front = {.on_all = 1.55, .on_short = 0.4};
    ins_shocks shocks = has_clean_fronts(problem) ? front : (ins_shocks){.on_short = 1};
    /* The shortest wave may take half the viscosity that the usual step bears. A longer step bears less. */
    const int axes = (model->axis[0].points > 1) + (model->axis[1].points > 1) + (model->axis[2].points > 1);
    const double room = given_cfl(problem) > 0.35 ? 0.02 * axes : 0.06 * (4 - axes);
    shocks.most = room / (shocks.on_all + axes * shocks.on_short);
    return shocks;
}

bool ins_shocks_hold(const ins_problem *problem)
{
    const ins_shocks now = ins_shocks_for(problem), *then = &problem->model.medium.shocks;
    return now.on_all == then->on_all && now.most == then->most;
}

/* Short pulses and sharp edges fill the band too. So ripple counts only at pressures that can have made it:
 * this is the part that the grid's shortest wave gives to its second harmonic over the grid's length, beta k
 * L p / (2 rho c^2). */
static double steepening_per_pascal(const ins_problem *problem)
{
    const ins_axis *axis = problem->model.axis;
    const double longest = fmax(axis[0].points, fmax(axis[1].points, axis[2].points));
    return (1 + problem->request.b_on_a / 2) * INS_PI * longest /
           (2 * problem->request.lightest * pow(problem->request.slowest, 2));
}

/* The filter of troughs would weaken the wave itself on a grid of few points, and any wave of an initial
 * pressure. It also blunts a steep wave that a gas has turned upside down, so there it waits for a shock. */
ins_steep_recording ins_choose_steep_recording(const ins_problem *problem)
{
    const ins_request *request = &problem->request;
    if (!absorbs_shocks(&problem->model) || has_clean_fronts(problem))
        return (ins_steep_recording){0};
    const double points = request->has_p0 ? 0 : ins_points_for_drive(problem);
    const bool minima = request->kind == INS_FROM_SCENE ||
                        request->results & (ins_result_bit("p_min") | ins_result_bit("p_min_all"));
    const bool mild_beside_gas = problem->model.medium.gas_share.read && request->shock_parameter > 0 &&
                                 request->shock_parameter <= INS_SHOCK_SIGMA;
    return (ins_steep_recording){
        true,
        points,
        ins_highest_frequency(&problem->model, request->slowest),
        steepening_per_pascal(problem),
        request->has_wall ? WALL_OVER_FLUID * request->lightest : 0,
        .smooth_troughs = minima && !mild_beside_gas && points + 0.5 > INS_POINTS_FOR_TROUGHS,
        .heating_holds = is_plane(&problem->model) && points + 0.5 > INS_POINTS_FOR_PLANE_HEATING,
        .kept = request->keep_steep,
        .domain = problem->domain};
}

void ins_warn_of_shocks(const ins_problem *problem)
{
    if (problem->model.recording.steep.measured && problem->request.shock_parameter > 1)
        ins_warn(problem, INS_ITEM_SPACING,
                 "has %.3g points a wavelength, and the sound is strong enough to form a shock. Where it "
                 "does, the "
                 "run will give no peak pressure",
                 ins_points_for_drive(problem));
}

void ins_warn_of_steepness(const ins_problem *problem)
{
    const ins_steep_recording *steep = &problem->model.recording.steep;
    if (!ins_sim_too_steep(problem->sim))
        return;
    ins_error results, remedy;
    ins_explain(&results,
                steep->kept ? "extremes%s are the grid's own, as %s asks, and can be 30 %% off or more"
                            : "extremes%s are NaN; %s gives the grid's own, which can be 30 %% off or more",
                steep->heating_holds ? "" : " and heating", ins_option_text(problem, "--keep_steep"));
    ins_explain(&remedy,
                is_plane(&problem->model) ? "A plane wave's shock takes %d points a wavelength"
                                          : "Try half the spacing; but no grid shows a beam's shock, and the "
                                            "ends of a rectangular burst form one at a focus",
                INS_POINTS_FOR_A_SHOCK);
    ins_warn(problem, INS_ITEM_SPACING,
             "is too coarse for the wave, which has grown steep. Where it has, series ring, and %s. %s",
             results.message, remedy.message);
}
