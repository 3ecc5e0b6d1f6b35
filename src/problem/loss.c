#include "problem/loss.h"

#include "base/numbers.h"
#include "model/geometry.h"
#include "model/share.h"
#include "problem/loss_band.h"
#include "problem/medium/grids.h"
#include "problem/parts.h"
#include "problem/shocks.h"
#include "solver/physics/acoustic/relaxation.h"

#include <math.h>

#define WANTED_MISFIT 0.025
#define DEEP_LOSS 50 /* dB */
#define WORST_QUIET_MISFIT 0.06
enum { EXPONENT_BINS = 9 };

#define BIN_WIDTH (INS_HIGHEST_RELAXED_EXPONENT / (EXPONENT_BINS - 1))

/* Of the voxels whose exponent is nearest to each of equal steps from 0 to 2. */
typedef struct {
    double alpha_coeff[EXPONENT_BINS]; /* the largest */
    double share[EXPONENT_BINS];       /* of the grid's mean alpha_coeff */
} loss_survey;

static ins_status survey_planes(const ins_model *model, ins_pool *scratch, loss_survey *found, ins_error *err)
{
    const ins_medium *medium = &model->medium;
    const ins_range own = ins_own_planes(model);
    const bool uniform = !medium->alpha_coeff.read && !medium->exponent.read;
    const int64_t area = uniform ? 1 : ins_plane_points(model);
    const double per_point = 1 / ((double)area * model->axis[2].points);
    float *alpha, *exponent;
    INS_TAKE(scratch, alpha, area, err);
    INS_TAKE(scratch, exponent, area, err);
    for (int z = own.first; z < own.end; z++) {
        INS_TRY(ins_read_planes(&medium->alpha_coeff, (ins_range){z, z + 1}, area, alpha, err));
        INS_TRY(ins_read_planes(&medium->exponent, (ins_range){z, z + 1}, area, exponent, err));
        for (int64_t i = 0; i < area; i++) {
            const int64_t bin =
                ins_max(0, ins_min((int64_t)(exponent[i] / BIN_WIDTH + 0.5), EXPONENT_BINS - 1));
            found->alpha_coeff[bin] = alpha[i] > found->alpha_coeff[bin] ? alpha[i] : found->alpha_coeff[bin];
            found->share[bin] += alpha[i] * per_point;
        }
    }
    INS_TRY(ins_combine(model->ranks, INS_SUM_DOUBLES, found->share, EXPONENT_BINS, err));
    return ins_combine(model->ranks, INS_MAX_DOUBLES, found->alpha_coeff, EXPONENT_BINS, err);
}

static ins_status survey_loss(const ins_model *model, loss_survey *found, ins_error *err)
{
    ins_pool scratch = {0};
    *found = (loss_survey){0};
    const ins_status status = survey_planes(model, &scratch, found, err);
    ins_pool_clear(&scratch);
    return status;
}

static double longest_side(const ins_model *model)
{
    double longest = 0;
    for (int a = 0; a < ins_dimensions(model); a++)
        longest = fmax(longest, model->axis[a].points * model->axis[a].spacing);
    return longest;
}

/* ---- Relaxation ---- */

static double fastest_of(const ins_problem *problem)
{
    return problem->request.fastest > 0 ? problem->request.fastest : problem->model.c_ref;
}

/* The most loss in a bin, as Im k / Re k at the centre of the band. */
static double steepest(const ins_problem *problem, const loss_survey *survey, int bin, double exponent)
{
    const double centre = problem->model.medium.relaxation.centre;
    return survey->alpha_coeff[bin] * INS_NEPERS_PER_DB_CM * pow(centre / 1e6, exponent) *
           fastest_of(problem) / (2 * INS_PI * centre);
}

static double misfit_of(const ins_problem *problem, const ins_volume *exponents, const loss_survey *survey,
                        const ins_relaxation *trial)
{
    double worst = exponents->read ? 0 : ins_misfit_of_choice(trial, exponents->uniform, 0);
    for (int bin = 0; bin < EXPONENT_BINS; bin++) {
        const double exponent = exponents->read ? BIN_WIDTH * bin : exponents->uniform;
        if (survey->alpha_coeff[bin] > 0)
            worst =
                fmax(worst, ins_misfit_of_choice(trial, exponent, steepest(problem, survey, bin, exponent)));
    }
    return worst;
}

/* The fewest memories that fit well enough. Their rates are spaced evenly in the logarithm, and a few first
 * and last rates are tried, as shares of the band's ends. */
static double choose_memories(const ins_problem *problem, ins_medium *medium, const loss_survey *survey)
{
    static const double firsts[] = {1, 0.6, 1.7, 0.35, 0.15}, lasts[] = {0.45, 0.25, 0.75, 1.3, 2.5};
    ins_relaxation trial = medium->relaxation;
    double best = misfit_of(problem, &medium->exponent, survey, &trial);
    for (trial.memories = 1; trial.memories <= INS_MOST_MEMORIES && best > WANTED_MISFIT; trial.memories++)
        for (int i = 0; i < INS_COUNT(firsts) * (trial.memories > 1 ? INS_COUNT(lasts) : 1); i++) {
            const double first = firsts[i % INS_COUNT(firsts)] * trial.band[0];
            const double last = lasts[i / INS_COUNT(firsts)] * trial.band[1];
            for (int l = 0; l < trial.memories; l++)
                trial.rates[l] = l ? first * pow(last / first, l / (trial.memories - 1.0)) : first;
            const double misfit = misfit_of(problem, &medium->exponent, survey, &trial);
            if (misfit < best - 1e-3) { /* of equals, the earlier suits steep loss better */
                best = misfit;
                medium->relaxation = trial;
            }
        }
    return best;
}

/* Stokes loss of time constant tau stiffens the shortest wave by 2 tau / dt. In bone, on a fine grid, that
 * would cost far more steps than another memory costs time. Gives the exponent below which all such loss
 * lies. */
static double least_viscous_exponent(const ins_problem *problem, const loss_survey *survey)
{
    static const double most_stiffening = 0.25;
    const ins_model *model = &problem->model;
    const double omega = 2 * INS_PI * model->medium.relaxation.centre;
    const double dt = INS_USUAL_CFL * ins_widest_spacing(model) / fastest_of(problem);
    double least = 0;
    for (int bin = 0; bin < EXPONENT_BINS; bin++)
        if (2 * steepest(problem, survey, bin, BIN_WIDTH * bin) / omega > most_stiffening * dt)
            least = BIN_WIDTH * (bin + 0.5) + 0.05;
    return least;
}

/* The mean loss at the centre of the band, along the grid's longest side. */
static double decibels_across(const ins_model *model, const loss_survey *survey)
{
    double per_cm = 0;
    for (int bin = 0; bin < EXPONENT_BINS; bin++)
        per_cm += survey->share[bin] * pow(model->medium.relaxation.centre / 1e6, BIN_WIDTH * bin);
    return 100 * per_cm * longest_side(model);
}

static ins_status choose_relaxation(ins_problem *problem, ins_error *err)
{
    ins_medium *medium = &problem->model.medium;
    if (medium->no_absorption || medium->no_dispersion)
        return ins_refuse(problem, INS_ITEM_EXPONENT, err,
                          "differs from point to point; expected one number, since alpha_mode is %s",
                          medium->no_absorption ? "no_absorption" : "no_dispersion");
    medium->relaxation = ins_loss_band(problem);
    if (problem->model.equations == INS_STEADY)
        return INS_OK;
    loss_survey survey;
    INS_TRY(survey_loss(&problem->model, &survey, err));
    medium->relaxation.tapers_sources = decibels_across(&problem->model, &survey) > DEEP_LOSS;
    ins_medium memories_alone = *medium;
    memories_alone.relaxation.least_viscous_exponent = least_viscous_exponent(problem, &survey);
    if (memories_alone.relaxation.least_viscous_exponent > 0 &&
        choose_memories(problem, &memories_alone, &survey) <= WANTED_MISFIT)
        *medium = memories_alone;
    else
        choose_memories(problem, medium, &survey);
    return INS_OK;
}

ins_relaxation ins_relaxation_for(const ins_problem *problem, double exponent)
{
    ins_medium uniform = {.exponent.uniform = (float)exponent, .relaxation = ins_loss_band(problem)};
    choose_memories(problem, &uniform, &(loss_survey){0});
    return uniform.relaxation;
}

bool ins_relaxation_holds(const ins_problem *problem)
{
    if (problem->model.medium.loss != INS_RELAXATION)
        return true;
    const ins_relaxation now = ins_loss_band(problem), *then = &problem->model.medium.relaxation;
    return now.frequency == then->frequency && now.centre == then->centre && now.band[0] == then->band[0] &&
           now.band[1] == then->band[1];
}

void ins_warn_of_misfit(const ins_problem *problem, const ins_stability *found)
{
    const double *band = problem->model.medium.relaxation.band;
    if (found->misfit > WORST_QUIET_MISFIT)
        ins_say(problem->settings.log, INS_LOG_WARNING,
                "relaxation cannot follow the power law closely from %.3g to %.3g MHz: in the worst material "
                "the loss is up to %.0f %% off",
                1e-6 * band[0], 1e-6 * band[1], 100 * found->misfit);
}

/* ---- k-Wave's power law ---- */

/* Its dispersion changes the speed by alpha tan(pi y / 2) / k. That is a fair law while it is small, but near
 * y = 1 it has a pole, and below 1 it leaves the longest waves no stiffness. */
static ins_status check_dispersion(const ins_problem *problem, ins_error *err)
{
    static const double near_one = 0.0499, most_change = 0.05, gross_change = 0.25, unstable_change = 0.5;
    const ins_model *model = &problem->model;
    const double y = model->medium.alpha_power;
    if (model->medium.no_dispersion || y >= 2)
        return INS_OK;
    loss_survey survey;
    INS_TRY(survey_loss(model, &survey, err));
    double alpha_coeff = 0;
    for (int bin = 0; bin < EXPONENT_BINS; bin++)
        alpha_coeff = fmax(alpha_coeff, survey.alpha_coeff[bin]);
    const double longest = longest_side(model);
    const double speed = problem->request.c_ref > 0 ? problem->request.c_ref
                         : model->c_ref > 0         ? model->c_ref
                                                    : problem->request.fastest;
    const double nepers = alpha_coeff * INS_NEPERS_PER_DB_CM * pow(1e-6 * speed / longest, y);
    const double change = nepers * longest / (2 * INS_PI) * fabs(tan(INS_PI * y / 2));
    const bool beyond_pole = y > 1 + near_one;
    if (y != 1 && change < (beyond_pole ? gross_change : y > 1 - near_one ? most_change : unstable_change))
        return INS_OK;
    ins_error effect = {"is infinite"};
    if (y != 1)
        ins_explain(&effect,
                    y < 1 && change >= unstable_change ? "makes every step unstable"
                                                       : "changes the speed of sound by %.0f %%",
                    100 * change);
    const char *option = ins_option_text(problem, "--alpha_mode");
    ins_error cause;
    ins_explain(
        &cause,
        "is %g, where the dispersion term tan(pi y / 2) %s; expected another exponent, such as %s, or "
        "%s relaxation, which solves any from 0 to 2, or %s no_dispersion",
        y, effect.message, beyond_pole ? "2" : "1.1", option, option);
    return beyond_pole && change < 1 ? ins_object(problem, INS_ITEM_EXPONENT, err, "%s", cause.message)
                                     : ins_refuse(problem, INS_ITEM_EXPONENT, err, "%s", cause.message);
}

static ins_status check_power_law(const ins_problem *problem, ins_error *err)
{
    const ins_medium *medium = &problem->model.medium;
    if (problem->request.relaxation && medium->alpha_power > INS_HIGHEST_RELAXED_EXPONENT)
        return ins_refuse(problem, INS_ITEM_EXPONENT, err, "is %g; expected 0 to 2 with %s relaxation",
                          medium->alpha_power, ins_option_text(problem, "--alpha_mode"));
    if (problem->model.axisymmetric)
        return ins_refuse(problem, INS_ITEM_EXPONENT, err, "is %g; expected %s on an axisymmetric grid",
                          medium->alpha_power,
                          medium->alpha_power > 2 ? "at most 2" : "2, or all terms of the law,");
    /* A scene keeps its own exponent away from the pole. */
    return problem->request.kind == INS_FROM_SCENE ? INS_OK : check_dispersion(problem, err);
}

/* Relaxation cannot be turned round: its memories would have to know the future. */
static ins_status choose_compensation(ins_problem *problem, ins_error *err)
{
    ins_medium *medium = &problem->model.medium;
    if (problem->request.kind == INS_FROM_SCENE || problem->model.axisymmetric ||
        medium->loss == INS_RELAXATION)
        return ins_fail(
            err, INS_EINPUT,
            "%s is compensate, but %s; expected a k-Wave file or arrays, with one alpha_power and "
            "no axis of symmetry",
            ins_option_text(problem, "--alpha_mode"),
            problem->request.kind == INS_FROM_SCENE ? "the input is a scene"
            : problem->model.axisymmetric           ? "the grid is axisymmetric"
                                                    : "alpha_power is a grid");
    if (medium->alpha_power == 2)
        medium->loss = INS_POWER_LAW;
    return medium->loss == INS_POWER_LAW
               ? check_dispersion(problem, err)
               : ins_refuse(problem, INS_ITEM_EXPONENT, err, "is %g; expected 2 with Stokes loss",
                            medium->alpha_power);
}

ins_status ins_choose_physics(ins_problem *problem, ins_error *err)
{
    const ins_request *request = &problem->request;
    ins_medium *medium = &problem->model.medium;
    const bool as_in_kwave =
        problem->defaults->as_given || problem->defaults->first_format || request->exported;
    medium->centred_nonlinearity = medium->absorbs_shocks = !as_in_kwave;
    medium->shocks = ins_shocks_for(problem);
    if (request->relaxation) /* a file has been read as if without it, so that any exponent passes */
        medium->no_dispersion = false;
    problem->grids_have_metal = false;
    if (request->kind == INS_FROM_ARRAYS && problem->model.equations != INS_STEADY && medium->rho0.read &&
        request->lightest >= INS_DENSEST_GAS)
        INS_TRY(ins_stepped_medium_of_grids(problem, err));

    if (medium->compensation_cutoff > 0 && medium->loss != INS_LOSSLESS)
        return choose_compensation(problem, err);

    /* A scene has made this choice as it laid its medium. */
    const bool relaxes =
        request->kind == INS_FROM_FILE ? request->relaxation : request->kind == INS_FROM_ARRAYS;
    const bool has_one_exponent =
        medium->loss == INS_POWER_LAW || (medium->loss == INS_STOKES && medium->alpha_power == 2);
    if (relaxes && has_one_exponent && !medium->no_absorption && !medium->no_dispersion &&
        medium->alpha_power <= INS_HIGHEST_RELAXED_EXPONENT) {
        medium->loss = INS_RELAXATION;
        medium->exponent = (ins_volume){.uniform = (float)medium->alpha_power};
    }
    return medium->loss == INS_RELAXATION  ? choose_relaxation(problem, err)
           : medium->loss == INS_POWER_LAW ? check_power_law(problem, err)
                                           : INS_OK;
}
