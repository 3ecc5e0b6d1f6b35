#include "problem/shocks.h"

#include "problem/loss_band.h"
#include "problem/medium/metal.h"
#include "solver/physics/acoustic/stability.h"

#include <math.h>

/* In a wavelength. The viscosity of a front sets in at half as many. */
enum { POINTS_FOR_A_FRONT = 128 };

bool ins_shocks_ring(double points)
{
    return points < POINTS_FOR_A_FRONT - 0.5;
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
    if (!model->medium.nonlinear || !model->medium.absorbs_shocks)
        return (ins_shocks){0};
    /* In full, these leave a front that overshoots by about as much as its width takes off a sawtooth. */
    const double front = fmax(0, fmin(2 * ins_points_for_drive(problem) / POINTS_FOR_A_FRONT - 1, 1));
    ins_shocks shocks = {.on_all = 1.55 * front, .on_short = 1 - 0.6 * front};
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

/* A gas turns a shock upside down, and an initial pressure starts with a jump. Such a trough is sharp, and
 * the filter would blunt it. On a grid of few points it would weaken the wave itself. The shock at a focus
 * can be too strong for the viscosity, and then rings on any grid. */
bool ins_troughs_ring(const ins_problem *problem)
{
    enum { FEWEST_POINTS = 10 };
    const ins_medium *medium = &problem->model.medium;
    const double points = ins_design_points(problem);
    return problem->request.steepens && medium->absorbs_shocks && !medium->gas_share.read &&
           !problem->request.has_p0 && points >= FEWEST_POINTS &&
           (ins_shocks_ring(points) || problem->model.axis[1].points > 1);
}
