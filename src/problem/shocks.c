#include "problem/shocks.h"

#include "base/numbers.h"
#include "problem/loss_band.h"
#include "problem/parts.h"
#include "problem/results.h"
#include "problem/wave.h"
#include "solver/physics/acoustic/stability.h"

#include <math.h>

/* In a wavelength. The viscosity of a front sets in at half as many. */
enum { POINTS_FOR_A_FRONT = 128 };

#define STEEP_SIGMA 0.6 /* from here on, ripple may reach the troughs */

/* Whether the sound cannot spread, as at most one axis has an absorbing layer. */
static bool is_plane(const ins_model *model)
{
    int open = 0;
    for (int a = 0; a < 3; a++)
        open += model->axis[a].points > 1 && model->axis[a].pml_size > 0;
    return open <= 1 && !model->axisymmetric;
}

/* Of a source whose beam is not known: beta k L p / (rho c^2) over the length of the domain, without loss.
 * On the way to a focus, the mean amplitude is about twice the source's. */
static double rough_shock_parameter(const ins_problem *problem)
{
    const ins_request *request = &problem->request;
    const double impedance = (request->lightest > 0 ? request->lightest : 1000) * request->slowest;
    double pressure = 0, length = 0;
    for (int target = 0; target < INS_DRIVEN; target++) {
        const ins_drive *drive = request->drives[target];
        const double peak = drive ? ins_wave_peak(&drive->wave) * (target == INS_P ? 1 : impedance) : 0;
        for (int64_t e = 0; drive && e < drive->element_count; e++)
            pressure = fmax(pressure, peak * fabs(drive->elements[e].amplitude));
    }
    for (int a = 0; a < 3; a++)
        length = fmax(length, problem->domain.size[a] * problem->model.axis[a].spacing);
    const double wavelength = ins_points_for_drive(problem) * ins_widest_spacing(&problem->model);
    return (is_plane(&problem->model) ? 1 : 2) * (1 + request->b_on_a / 2) * 2 * INS_PI * length /
           wavelength * pressure / (impedance * request->slowest);
}

double ins_shock_parameter(const ins_problem *problem, const double *position)
{
    const ins_request *request = &problem->request;
    const ins_medium *medium = &problem->model.medium;
    if (!medium->nonlinear || !medium->absorbs_shocks || !ins_first_drive(request) || request->slowest == 0)
        return 0;
    return request->shock_at ? request->shock_at(request->medium, position) : rough_shock_parameter(problem);
}

/* Up to the shock, this is where a focus's peak comes within about 2 % of a fine grid's. */
double ins_points_for_steep_wave(double sigma, bool plane)
{
    return sigma <= INS_SHOCK_SIGMA ? ceil(3.2 / (0.882 - sigma)) : plane ? POINTS_FOR_A_FRONT : INFINITY;
}

bool ins_grid_shows_peak(const ins_problem *problem, double sigma)
{
    const double harmless = 0.04; /* the second harmonic is under 2 % */
    return sigma < harmless ||
           ins_points_for_drive(problem) + 0.5 > ins_points_for_steep_wave(sigma, is_plane(&problem->model));
}

bool ins_grid_shows_intensity(const ins_problem *problem, double sigma)
{
    return ins_grid_shows_peak(problem, sigma) ||
           ins_points_for_drive(problem) + 0.5 > fmin(20 * sigma - 6, INS_POINTS_FOR_INTENSITY);
}

void ins_warn_of_shocks(const ins_problem *problem)
{
    const double sigma = ins_shock_parameter(problem, NULL);
    if (ins_grid_shows_peak(problem, sigma))
        return;
    const double wanted = ins_points_for_steep_wave(sigma, is_plane(&problem->model));
    ins_error remedy;
    ins_explain(&remedy, isinf(wanted) ? "no grid shows a beam's shock" : "%g points show them",
                wanted == POINTS_FOR_A_FRONT ? INS_POINTS_FOR_A_SHOCK : wanted);
    ins_warn(
        problem, INS_ITEM_SPACING,
        "has %.3g points a wavelength, and the sound %s strong enough to %s. Where it does, series and "
        "maxima of the pressure can be 30 %% off or more, and the heating under half of the true one; %s",
        ins_points_for_drive(problem), problem->request.shock_at ? "is" : "may be",
        sigma > INS_SHOCK_SIGMA ? "form a shock" : "grow more harmonics than those carry", remedy.message);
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

/* A gas turns a steep wave upside down. The filter would blunt that trough, so it waits for a shock. An
 * initial pressure starts with a jump, and on a grid of few points the filter would weaken the wave itself.
 */
bool ins_troughs_ring(const ins_problem *problem)
{
    const ins_request *request = &problem->request;
    const bool wanted = request->kind == INS_FROM_SCENE ||
                        request->results & (ins_result_bit("p_min") | ins_result_bit("p_min_all"));
    const double sigma = wanted && !request->has_p0 ? ins_shock_parameter(problem, NULL) : 0;
    if (sigma <= (problem->model.medium.gas_share.read ? INS_SHOCK_SIGMA : STEEP_SIGMA))
        return false;
    const double points = ins_points_for_drive(problem) + 0.5;
    return points > INS_POINTS_FOR_TROUGHS && (points <= POINTS_FOR_A_FRONT || !is_plane(&problem->model));
}

/* The trough runs into the shock from sigma = pi / 2 on. The front and the filter are about two points wide,
 * so they reach it sooner, and take what the sawtooth falls by over that width. */
double ins_sawtooth_factor(const ins_problem *problem, double sigma)
{
    if (!problem->model.recording.smooth_troughs || !problem->request.shock_at)
        return 1;
    const double points = ins_points_for_drive(problem), onset = 1.4 - 4 / points;
    return 1 + (0.03 + 3.7 / points) * fmax(0, fmin((sigma - onset) / 0.9, 1));
}
