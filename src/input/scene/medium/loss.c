#include "input/scene/medium/loss.h"

#include "base/numbers.h"

#define MOST_DISPERSION 0.3

/* k-Wave's power law has one exponent for the whole grid. Each material keeps its loss at the scene's
 * frequency. */
static double common_exponent(const struct ins_media *media, const ins_domain *domain)
{
    const ins_materials *materials = &media->materials;
    if (media->single_frequency || domain->axisymmetric || !materials->lossy)
        return 2;
    double sum = 0, steepest = 0;
    int lossy = 0;
    for (const ins_material *material = materials->used; material < materials->used + materials->used_count;
         material++)
        if (material->its.loss > 0 && !material->name_only) {
            sum += material->exponent;
            steepest = fmax(steepest,
                            material->its.loss * material->its.speed / (2 * INS_PI * materials->frequency));
            lossy++;
        }
    const double exponent = !isnan(media->exponent) ? media->exponent : lossy ? sum / lossy : 2;
    /* Its dispersion, 2 (loss / k) tan(pi y / 2), has poles at 1 and 3, and holds only while it is small. */
    const double gap =
        materials->first_format ? 0.05 : fmax(0.05, 2 / INS_PI * atan(2 * steepest / MOST_DISPERSION));
    return fabs(exponent - 1) < gap ? 1 + gap : fmin(exponent, 3 - gap);
}

/* The least and the greatest exponent of what has a loss. */
static void find_exponents(const struct ins_media *media, double range[2])
{
    range[0] = isnan(media->exponent) ? INFINITY : media->exponent;
    range[1] = isnan(media->exponent) ? 0 : media->exponent;
    for (int i = 0; isnan(media->exponent) && i < media->medium.palette.count; i++) {
        const ins_paint *paint = &media->medium.palette.paints[i];
        if (paint->loss_over_impedance > 0 && paint->shear_speed == 0) {
            range[0] = fmin(range[0], paint->exponent);
            range[1] = fmax(range[1], paint->exponent);
        }
    }
}

ins_loss_model ins_choose_loss(const struct ins_media *media, const ins_domain *domain, bool in_part)
{
    double range[2];
    find_exponents(media, range);
    if (!media->materials.lossy ||
        (media->has_solid && range[0] > range[1])) /* the inside of a rigid wall is damped */
        return (ins_loss_model){!media->has_rigid ? INS_LOSSLESS
                                : media->exported ? INS_STOKES
                                                  : INS_RELAXATION,
                                media->has_rigid && !media->exported ? 1 : 2};
    if (media->exported || media->materials.first_format || in_part ||
        (range[1] > INS_HIGHEST_RELAXED_EXPONENT && !media->single_frequency)) {
        const double exponent = common_exponent(media, domain);
        return (ins_loss_model){exponent == 2 ? INS_STOKES : INS_POWER_LAW, exponent};
    }
    /* At a single frequency, any exponent will do. */
    const bool any =
        media->single_frequency && (!media->other_sound || range[1] > INS_HIGHEST_RELAXED_EXPONENT);
    return (ins_loss_model){INS_RELAXATION, any ? 1 : range[1] - range[0] < 1e-5 ? range[1] : NAN};
}

ins_status ins_check_exponents(const struct ins_media *media, const ins_problem *problem, ins_error *err)
{
    double range[2];
    find_exponents(media, range);
    const bool axisymmetric = problem->model.axisymmetric;
    if (!media->materials.lossy || range[1] <= INS_HIGHEST_RELAXED_EXPONENT || media->single_frequency ||
        media->exported || media->materials.first_format || problem->settings.resumed_format ||
        (!axisymmetric && range[1] - range[0] < 1e-3))
        return INS_OK;
    return ins_fail(err, INS_EINPUT,
                    "%s: a material's loss has the exponent %g, and above 2 %s; expected at most 2%s",
                    problem->request.title, range[1],
                    axisymmetric ? "there is no law for an axisymmetric scene" : "all must have the same one",
                    axisymmetric ? "" : ", or one \"exponent\" for the whole medium");
}

void ins_explain_export(const struct ins_media *media, const ins_domain *domain, const ins_log *log)
{
    double range[2];
    find_exponents(media, range);
    const double exponent = common_exponent(media, domain);
    const double worst = fabs(exponent - range[0]) > fabs(exponent - range[1]) ? range[0] : range[1];
    if (media->materials.lossy && !media->single_frequency && range[0] <= range[1] &&
        fabs(exponent - worst) > 1e-3)
        ins_say(log, INS_LOG_WARNING,
                "a k-Wave file has one exponent of loss, here %.3g. Losses are right at %g kHz; at twice "
                "that, one with the exponent %.3g is off by %+.0f %%",
                exponent, 1e-3 * media->materials.frequency, worst, 100 * (exp2(exponent - worst) - 1));
    if (media->has_gas && !media->airborne)
        ins_say(log, INS_LOG_WARNING,
                "a k-Wave file holds gas as a fluid, whose surface reflects less exactly than in the scene, "
                "and whose thin gaps leak");
    if (media->materials.nonlinear)
        ins_say(log, INS_LOG_WARNING,
                "a k-Wave file has k-Wave's nonlinear term, which is first order in the time step, and does "
                "not absorb shocks");
}
