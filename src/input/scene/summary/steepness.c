#include "input/scene/summary/steepness.h"

#include "base/numbers.h"
#include "model/steepness.h"

#define SHORT_PERIODS 1.75 /* of a pulse's duration; a Hann burst of 4 cycles has more */
#define WAVELENGTHS_FROM_GAS 5.0

/* ---- Measuring ---- */

/* The surroundings of a place count, since a node has little pressure. */
typedef struct {
    double index[3];
    float largest[2]; /* of the ripple and the pressure */
} place;

typedef struct {
    const ins_domain *domain;
    double radius;
    place *places;
    int count, field;
} survey;

static ins_status survey_planes(void *context, ins_range planes, const float *values, ins_error *err)
{
    (void)err;
    const survey *in = context;
    const int *points = in->domain->points;
    for (place *at = in->places; at < in->places + in->count; at++) {
        int64_t first[3], end[3];
        for (int a = 0; a < 3; a++) {
            first[a] = (int64_t)fmax(ceil(at->index[a] - in->radius), a < 2 ? 0 : planes.first);
            end[a] = (int64_t)fmin(floor(at->index[a] + in->radius) + 1, a < 2 ? points[a] : planes.end);
        }
        for (int64_t z = first[2]; z < end[2]; z++)
            for (int64_t y = first[1]; y < end[1]; y++)
                for (int64_t x = first[0]; x < end[0]; x++)
                    at->largest[in->field] = fmaxf(
                        at->largest[in->field], values[((z - planes.first) * points[1] + y) * points[0] + x]);
    }
    return INS_OK;
}

static double steepness_at(const place *at)
{
    return at->largest[1] > 0 ? at->largest[0] / at->largest[1] : 0;
}

static place place_of(const ins_peak *peak)
{
    return isnan(peak->value) ? (place){0} : (place){{peak->index[0], peak->index[1], peak->index[2]}, {0}};
}

/* The places are each material's peak pressure and peak rarefaction, and then the target. */
static ins_status measure(const ins_outcome *outcome, place *places, int count, ins_error *err)
{
    const ins_transducer_set *set = outcome->set;
    survey in = {set->domain, fmax(2, outcome->problem->model.recording.steep.points / 4), places,
                 .count = count};
    for (int i = 0; i < count - 1; i++)
        places[i] = place_of(&outcome->peaks[i / 2][i % 2 ? INS_PEAK_RAREFACTION : INS_PEAK_PRESSURE]);
    double target[3] = {set->target.position[0], set->target.position[1], set->target.position[2]};
    ins_revolve(set->domain, target);
    ins_domain_locate(set->domain, target, places[count - 1].index);
    for (in.field = 0; in.field < 2; in.field++)
        INS_TRY(ins_sim_read_grid(outcome->problem->sim, INS_P, INS_RUN_RIPPLE + in.field,
                                  (ins_range){0, set->domain->points[2]},
                                  &(ins_volume_sink){survey_planes, &in}, err));
    return INS_OK;
}

/* ---- Judging ---- */

/* The spike of a shock holds so much of a short pulse's energy that it sets the pulse's duration. */
static bool shows_intensity_of_shocks(const ins_outcome *outcome)
{
    const ins_drive_pulse *drive = &outcome->exposure.drive;
    return outcome->problem->model.recording.steep.points + 0.5 > INS_POINTS_FOR_INTENSITY &&
           (outcome->set->wave->kind == INS_TONE_WAVE ||
            drive->figures.duration * drive->frequency >= SHORT_PERIODS);
}

double ins_if_shown(const ins_outcome *outcome, int figure, double steepness, double value)
{
    const bool shown = figure == INS_PULSE_AVERAGE
                           ? steepness <= INS_MOST_STEEPNESS_OF_MEANS || shows_intensity_of_shocks(outcome)
                           : steepness <= INS_MOST_STEEPNESS;
    return shown ? value : NAN;
}

static bool is_near_gas(const ins_outcome *outcome, const place *at)
{
    const ins_media *media = outcome->set->media;
    const double wavelength = outcome->problem->model.recording.steep.points * outcome->set->domain->spacing;
    double position[3];
    ins_domain_point(outcome->set->domain, at->index, position);
    const uint64_t nearby = ins_media_near(media, position, WAVELENGTHS_FROM_GAS * wavelength);
    for (int m = 0; m < ins_media_material_count(media); m++)
        if (nearby & ins_material_bit(m) && ins_media_material(media, m)->silent &&
            !ins_media_material(media, m)->rigid)
            return true;
    return false;
}

/* Why the rarefaction at a place is not known; NULL if it is. */
static const char *doubt_of_trough(const ins_outcome *outcome, const place *at)
{
    const bool filtered = outcome->problem->model.recording.steep.smooth_troughs;
    if (steepness_at(at) > (filtered ? INS_RINGING_STEEPNESS : INS_MOST_STEEPNESS) &&
        is_near_gas(outcome, at))
        return "a gas nearby turns the peak that the grid does not show into a rarefaction";
    if (steepness_at(at) <= INS_MOST_STEEPNESS_OF_MEANS || filtered)
        return NULL;
    return outcome->problem->request.has_p0 ? "a shock's ripple stays in it if there is an initial pressure"
                                            : "a shock's ripple stays in it below 10 points a wavelength";
}

static double factor_on_trough(const ins_outcome *outcome, const place *at, double rarefaction)
{
    return doubt_of_trough(outcome, at)
               ? NAN
               : ins_sawtooth_factor(&outcome->problem->model, steepness_at(at), at->largest[1], rarefaction);
}

static ins_status judge_material(const ins_outcome *outcome, int m, const place at[2], bool reported,
                                 ins_error *err)
{
    const ins_log *log = outcome->set->settings->log;
    const char *name = ins_media_material(outcome->set->media, m)->name;
    const double steepness = outcome->steepness[m] = steepness_at(&at[0]);
    if (steepness > INS_MOST_STEEPNESS)
        ins_say(log, INS_LOG_WARNING,
                "the wave in %s is too steep for the grid, so its peak pressure is left out. The grid holds "
                "%.3g MPa",
                name, 1e-6 * outcome->peaks[m][INS_PEAK_PRESSURE].value);
    if (isnan(ins_if_shown(outcome, INS_PULSE_AVERAGE, steepness, 0)))
        ins_say(log, INS_LOG_WARNING,
                "the I_SPPA in %s is left out too; it takes %d points a wavelength, and 4 cycles", name,
                INS_POINTS_FOR_INTENSITY);
    const char *doubt = doubt_of_trough(outcome, &at[1]);
    if (!doubt && is_near_gas(outcome, &at[0]))
        doubt = doubt_of_trough(outcome, &at[0]);
    if (doubt && reported)
        return ins_fail(
            err, INS_EINPUT,
            "%s: the MI in %s is not known, as %s; expected that changed, a weaker drive, or no report",
            outcome->problem->request.title, name, doubt);
    double *rarefaction = &outcome->peaks[m][INS_PEAK_RAREFACTION].value;
    const double factor = doubt ? NAN : factor_on_trough(outcome, &at[1], *rarefaction);
    *rarefaction *= factor;
    if (doubt)
        ins_say(log, INS_LOG_WARNING, "the MI in %s is left out, as %s", name, doubt);
    else if (factor > 1.005)
        ins_say(
            log, INS_LOG_WARNING,
            "the MI in %s is an upper bound: it is raised by %.0f %%, as the grid rounds a sawtooth's trough",
            name, 100 * (factor - 1));
    return INS_OK;
}

static ins_status judge(ins_outcome *outcome, bool reported, ins_pool *scratch, ins_error *err)
{
    const int materials = ins_media_material_count(outcome->set->media), count = 2 * materials + 1;
    place *places;
    INS_TAKE(scratch, places, count, err);
    INS_TRY(measure(outcome, places, count, err));
    for (int m = 0; m < materials; m++)
        if (!isnan(outcome->peaks[m][INS_PEAK_PRESSURE].value))
            INS_TRY(judge_material(outcome, m, &places[2 * (int64_t)m], reported, err));
    double *rarefaction = &outcome->target.figures[INS_PEAK_RAREFACTION];
    outcome->target.steepness = steepness_at(&places[count - 1]);
    *rarefaction *= factor_on_trough(outcome, &places[count - 1], *rarefaction);
    return INS_OK;
}

ins_status ins_judge_steepness(ins_outcome *outcome, bool reported, ins_error *err)
{
    ins_pool scratch = {0};
    const ins_status status =
        outcome->problem->model.recording.steep.measured ? judge(outcome, reported, &scratch, err) : INS_OK;
    ins_pool_clear(&scratch);
    return status;
}
