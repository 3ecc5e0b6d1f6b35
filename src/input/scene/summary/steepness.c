#include "input/scene/summary/steepness.h"

#include "base/numbers.h"
#include "model/steepness.h"
#include "problem/defaults.h"
#include "problem/shocks.h"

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
    place *places; /* the last is where the ripple is greatest */
    int count, field;
} survey;

static void find_greatest(place *at, const ins_domain *domain, ins_range planes, const float *values)
{
    const int *first = domain->inner.first, *size = domain->inner.size;
    for (int64_t z = ins_max(planes.first, first[2]); z < ins_min(planes.end, first[2] + size[2]); z++)
        for (int y = first[1]; y < first[1] + size[1]; y++) {
            const float *row = values + ((z - planes.first) * domain->points[1] + y) * domain->points[0];
            for (int x = first[0]; x < first[0] + size[0]; x++)
                if (row[x] > at->largest[0])
                    *at = (place){{x, y, (double)z}, {row[x]}};
        }
}

static ins_status survey_planes(void *context, ins_range planes, const float *values, ins_error *err)
{
    (void)err;
    const survey *in = context;
    const int *points = in->domain->points;
    if (in->field == 0)
        find_greatest(&in->places[in->count - 1], in->domain, planes, values);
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

/* In the slowest material; 0 if the sound has no frequency, and so no MI. */
static double wavelength_of(const ins_outcome *outcome)
{
    const double frequency = outcome->exposure.drive.frequency;
    return frequency > 0 ? outcome->problem->request.slowest / frequency : 0;
}

/* The places are each material's peak pressure and peak rarefaction, the target, and the greatest ripple. */
static ins_status measure(const ins_outcome *outcome, place *places, int count, ins_error *err)
{
    const ins_transducer_set *set = outcome->set;
    survey in = {set->domain, fmax(2, outcome->problem->model.recording.steep.points / 4), places,
                 .count = count};
    for (int i = 0; i < count - 2; i++)
        places[i] = place_of(&outcome->peaks[i / 2][i % 2 ? INS_PEAK_RAREFACTION : INS_PEAK_PRESSURE]);
    double target[3] = {set->target.position[0], set->target.position[1], set->target.position[2]};
    ins_revolve(set->domain, target);
    ins_domain_locate(set->domain, target, places[count - 2].index);
    for (in.field = 0; in.field < 2; in.field++)
        INS_TRY(ins_sim_read_grid(outcome->problem->sim, INS_P, INS_RUN_RIPPLE + in.field,
                                  (ins_range){0, set->domain->points[2]},
                                  &(ins_volume_sink){survey_planes, &in}, err));
    return INS_OK;
}

/* ---- Judging ---- */

/* The spike of a shock holds so much of a short pulse's energy that it sets the pulse's duration. */
static bool lasts_long(const ins_outcome *outcome)
{
    const ins_drive_pulse *drive = &outcome->exposure.drive;
    return outcome->set->wave->kind == INS_TONE_WAVE ||
           drive->figures.duration * drive->frequency >= SHORT_PERIODS;
}

static bool shows_intensity_of_shocks(const ins_outcome *outcome)
{
    return outcome->problem->model.recording.steep.points + 0.5 > INS_POINTS_FOR_INTENSITY &&
           lasts_long(outcome);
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
    double position[3];
    ins_domain_point(outcome->set->domain, at->index, position);
    return ins_media_gas_near(outcome->set->media, position, WAVELENGTHS_FROM_GAS * wavelength_of(outcome));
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

/* ---- Refining ---- */

static double present_points(const ins_outcome *outcome)
{
    return outcome->problem->request.slowest / outcome->set->wave->frequency / outcome->set->domain->spacing;
}

/* The harmonics of a smooth wave fall off geometrically, so its steepness is about 0.25 q^points. This
 * aims at half the limit. It gives 0 within the limit, and infinity if no affordable grid would get there. */
static double points_for(const ins_outcome *outcome, double steepness, double limit)
{
    const double of_a_shock = 0.25, most = outcome->problem->request.most_points;
    if (steepness <= limit)
        return 0;
    const double fall = log(of_a_shock / steepness) / present_points(outcome); /* for each point */
    return fall * most > log(of_a_shock / (0.8 * limit))
               ? fmin(ceil(log(of_a_shock / (0.5 * limit)) / fall), most)
               : INFINITY;
}

static double points_for_place(const ins_outcome *outcome, const place *at, bool of_peak)
{
    const bool doubted = doubt_of_trough(outcome, at) != NULL,
               filtered = outcome->problem->model.recording.steep.smooth_troughs;
    return of_peak || doubted ? points_for(outcome, steepness_at(at),
                                           doubted && filtered ? INS_RINGING_STEEPNESS : INS_MOST_STEEPNESS)
                              : 0;
}

/* As in the run's own verdict, the ripple is held against the mean of its pressure and the highest. */
static double points_for_maps(const ins_outcome *outcome, const place *places, int count)
{
    const float *at_ripple = places[count - 1].largest;
    double highest = 0;
    for (int i = 0; i < count; i++)
        highest = fmax(highest, places[i].largest[1]);
    return points_for(outcome, fmax(2 * at_ripple[0] / (at_ripple[1] + highest), 1.001 * INS_MOST_STEEPNESS),
                      INS_MOST_STEEPNESS);
}

/* No grid shows a shocked beam's peak. For its MI and its I_SPPA, it gets the grid of one that is foreseen.
 */
static double points_for_shocked_beam(const ins_outcome *outcome)
{
    if (outcome->problem->request.has_p0)
        return 0;
    if (lasts_long(outcome) && outcome->set->domain->dimensions < 3)
        return INS_POINTS_FOR_INTENSITY;
    return present_points(outcome) + 0.5 < INS_POINTS_FOR_TROUGHS ? 2 * INS_POINTS_PER_WAVELENGTH : 0;
}

/* The points a wavelength that would show more; 0 if there are none. */
static int choose_finer_points(const ins_outcome *outcome, const place *places, int count)
{
    const int most = outcome->problem->request.most_points;
    double points = outcome->set->target.given ? points_for_place(outcome, &places[count - 2], true) : 0;
    for (int i = 0; i < count - 2; i++)
        if (!isnan(outcome->peaks[i / 2][INS_PEAK_PRESSURE].value))
            points = fmax(points, points_for_place(outcome, &places[i], i % 2 == 0));
    const double for_maps =
        ins_sim_too_steep(outcome->problem->sim) ? points_for_maps(outcome, places, count) : 0;
    if (most == INS_POINTS_FOR_A_SHOCK && fmax(points, for_maps) > INS_POINTS_FOR_INTENSITY)
        points = most; /* a plane wave's shock is far less steep than a beam's, and easily taken for none */
    else if (isinf(points))
        points = points_for_shocked_beam(outcome);
    else if (isfinite(for_maps))
        points = fmax(points, for_maps);
    return points <= most && points > present_points(outcome) + 0.5 ? (int)points : 0;
}

static ins_status judge(ins_outcome *outcome, bool reported, int *finer_points, ins_pool *scratch,
                        ins_error *err)
{
    const int materials = ins_media_material_count(outcome->set->media), count = 2 * materials + 2;
    place *places;
    INS_TAKE(scratch, places, count, err);
    INS_TRY(measure(outcome, places, count, err));
    *finer_points = outcome->problem->request.most_points ? choose_finer_points(outcome, places, count) : 0;
    if (*finer_points)
        return ins_fail(err, INS_EINPUT, "the wave has grown too steep for %.3g", present_points(outcome));
    for (int m = 0; m < materials; m++)
        if (!isnan(outcome->peaks[m][INS_PEAK_PRESSURE].value))
            INS_TRY(judge_material(outcome, m, &places[2 * (int64_t)m], reported, err));
    double *rarefaction = &outcome->target.figures[INS_PEAK_RAREFACTION];
    outcome->target.steepness = steepness_at(&places[count - 2]);
    *rarefaction *= factor_on_trough(outcome, &places[count - 2], *rarefaction);
    return INS_OK;
}

ins_status ins_judge_steepness(ins_outcome *outcome, bool reported, int *finer_points, ins_error *err)
{
    ins_pool scratch = {0};
    const ins_status status = outcome->problem->model.recording.steep.measured
                                  ? judge(outcome, reported, finer_points, &scratch, err)
                                  : INS_OK;
    ins_pool_clear(&scratch);
    return status;
}
