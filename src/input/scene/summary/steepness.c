#include "input/scene/summary/steepness.h"

#include "problem/loss_band.h"
#include "problem/shocks.h"

#define SAWTOOTH_RATIO                                                                                       \
    2.0 /* of compression to rarefaction; a focus with a shock has more, and a round trough */
#define SHORT_PERIODS 1.75 /* of a pulse's duration; a Hann burst of 4 cycles has more */
#define WAVELENGTHS_FROM_GAS 5.0

/* The spike of a shock holds so much of such a pulse's energy that it sets the pulse's duration. */
static bool is_short(const ins_outcome *outcome)
{
    const ins_drive_pulse *drive = &outcome->exposure.drive;
    return outcome->set->wave->kind != INS_TONE_WAVE &&
           drive->figures.duration * drive->frequency < SHORT_PERIODS;
}

double ins_if_shown(const ins_outcome *outcome, int figure, const double position[3], double value)
{
    const double sigma = ins_shock_parameter(outcome->problem, position);
    const bool easier = figure == INS_PULSE_AVERAGE && !is_short(outcome);
    return (easier ? ins_grid_shows_intensity : ins_grid_shows_peak)(outcome->problem, sigma) ? value : NAN;
}

static bool is_near_gas(const ins_outcome *outcome, const double position[3])
{
    const ins_media *media = outcome->set->media;
    const double wavelength = ins_points_for_drive(outcome->problem) * outcome->set->domain->spacing;
    const uint64_t nearby = ins_media_near(media, position, WAVELENGTHS_FROM_GAS * wavelength);
    for (int m = 0; m < ins_media_material_count(media); m++)
        if (nearby & ins_material_bit(m) && ins_media_material(media, m)->silent &&
            !ins_media_material(media, m)->rigid)
            return true;
    return false;
}

/* Why the rarefaction at a position is not known; NULL if it is. */
static const char *doubt_of_trough(const ins_outcome *outcome, const double position[3])
{
    const double sigma = ins_shock_parameter(outcome->problem, position);
    if (ins_grid_shows_peak(outcome->problem, sigma))
        return NULL;
    if (is_near_gas(outcome, position))
        return "a gas nearby turns the peak that the grid does not show into a rarefaction";
    if (sigma <= INS_SHOCK_SIGMA || outcome->model->recording.smooth_troughs)
        return NULL;
    return outcome->problem->request.has_p0 ? "a shock's ripple stays in it if there is an initial pressure"
                                            : "a shock's ripple stays in it below 10 points a wavelength";
}

double ins_safe_rarefaction(const ins_outcome *outcome, const double position[3], double rarefaction,
                            double peak)
{
    if (doubt_of_trough(outcome, position))
        return NAN;
    const double sigma = ins_shock_parameter(outcome->problem, position);
    return rarefaction *
           (peak < SAWTOOTH_RATIO * rarefaction ? ins_sawtooth_factor(outcome->problem, sigma) : 1);
}

static ins_status judge_material(const ins_outcome *outcome, int m, bool reported, ins_error *err)
{
    const ins_log *log = outcome->set->settings->log;
    const char *name = ins_media_material(outcome->set->media, m)->name;
    const ins_peak *peak = &outcome->peaks[m][INS_PEAK_PRESSURE];
    ins_peak *trough = &outcome->peaks[m][INS_PEAK_RAREFACTION];
    double at_peak[3], at_trough[3];
    ins_domain_point(outcome->set->domain, peak->index, at_peak);
    ins_domain_point(outcome->set->domain, trough->index, at_trough);
    if (isnan(ins_if_shown(outcome, INS_PEAK_PRESSURE, at_peak, 0)))
        ins_say(log, INS_LOG_WARNING,
                "the wave in %s is too steep for the grid, so its peak pressure is left out. The grid holds "
                "%.3g MPa",
                name, 1e-6 * peak->value);
    if (isnan(ins_if_shown(outcome, INS_PULSE_AVERAGE, at_peak, 0)))
        ins_say(log, INS_LOG_WARNING,
                "the I_SPPA in %s is left out too; it takes %d points a wavelength, and 4 cycles", name,
                INS_POINTS_FOR_INTENSITY);
    const char *doubt = doubt_of_trough(outcome, at_peak);
    doubt = doubt ? doubt : doubt_of_trough(outcome, at_trough);
    if (doubt && reported)
        return ins_fail(
            err, INS_EINPUT,
            "%s: the MI in %s is not known, as %s; expected that changed, a weaker drive, or no report",
            outcome->problem->request.title, name, doubt);
    const double found = trough->value;
    trough->value = doubt ? NAN : ins_safe_rarefaction(outcome, at_trough, found, peak->value);
    if (doubt)
        ins_say(log, INS_LOG_WARNING, "the MI in %s is left out, as %s", name, doubt);
    else if (trough->value > 1.005 * found)
        ins_say(
            log, INS_LOG_WARNING,
            "the MI in %s is an upper bound: it is raised by %.0f %%, as the grid rounds a sawtooth's trough",
            name, 100 * (trough->value / found - 1));
    return INS_OK;
}

ins_status ins_judge_steepness(const ins_outcome *outcome, bool reported, ins_error *err)
{
    for (int m = 0; m < ins_media_material_count(outcome->set->media); m++)
        if (!isnan(outcome->peaks[m][INS_PEAK_PRESSURE].value))
            INS_TRY(judge_material(outcome, m, reported, err));
    return INS_OK;
}
