#include "input/scene/summary/arrival.h"

#include "base/memory.h"
#include "input/scene/summary/echoes.h"
#include "input/scene/summary/edges.h"
#include "input/scene/summary/resample.h"
#include "input/scene/summary/resolution.h"
#include "problem/survey.h"
#include "problem/wave.h"

#include <stdlib.h>
#include <string.h>

/* Along a straight line, in the medium as it is stated. */
static double travel_time(const ins_transducer_set *set, const double from[3], const double to[3],
                          double fastest)
{
    enum { STRETCHES = 64 };
    double slowness = 0;
    for (int i = 0; i < STRETCHES; i++) {
        double position[3];
        for (int a = 0; a < 3; a++)
            position[a] = from[a] + (i + 0.5) / STRETCHES * (to[a] - from[a]);
        const ins_matter matter = ins_media_at(set->media, position);
        slowness += 1 / (matter.silent ? fastest : matter.speed) / STRETCHES;
    }
    return slowness * ins_distance(from, to);
}

/* The first sound of a transducer that would reach a place in free water. */
typedef struct {
    const double *place;
    double speed;
    double element_delay; /* of the element that is visited */
    double time, delay, from[3];
} first_arrival;

static void try_point(void *context, const double position[3], double size)
{
    (void)size;
    first_arrival *first = context;
    const double time = first->element_delay + ins_distance(position, first->place) / first->speed;
    if (time >= first->time)
        return;
    first->time = time;
    first->delay = first->element_delay;
    memcpy(first->from, position, sizeof first->from);
}

/* When the sound of the last transducer begins to reach a place. */
static double arrival_time(const ins_outcome *outcome, const double place[3])
{
    const ins_transducer_set *set = outcome->set;
    const bool delayed = set->wave->kind != INS_TONE_WAVE || outcome->problem->defaults->delays_hold_back;
    double latest = 0;
    for (const ins_transducer *each = set->transducers; each < set->transducers + set->count; each++) {
        first_arrival first = {place, ins_transducer_fluid(set, each).speed, .time = INFINITY};
        for (const ins_element *element = each->elements; element < each->elements + each->count; element++) {
            first.element_delay = delayed ? element->delay : 0;
            if (element->amplitude != 0)
                ins_element_visit(element, ins_setting_of(set->domain),
                                  fmax(fmax(element->outer, element->height) / 8, 2 * set->domain->spacing),
                                  try_point, &first);
        }
        if (isfinite(first.time))
            latest = fmax(latest, first.delay +
                                      travel_time(set, first.from, place, outcome->problem->request.fastest));
    }
    return latest;
}

/* A caller's own source may have taken the place of the transducers. */
static const ins_wave *wave_of(const ins_outcome *outcome)
{
    static const ins_wave none = {.kind = INS_NO_WAVE};
    const ins_drive *drive = ins_first_drive(&outcome->problem->request);
    return drive ? &drive->wave : &none;
}

/* When the last column of samples begins to sound. */
static double last_onset(const ins_wave *wave, double dt)
{
    const double silence = INS_SILENT_SHARE * ins_wave_peak(wave);
    int64_t latest = 0;
    for (int64_t column = 0; column < wave->columns; column++) {
        int64_t row = 0;
        while (row < wave->sample_count && fabsf(wave->samples[row * wave->columns + column]) <= silence)
            row++;
        latest = row < wave->sample_count && row > latest ? row : latest;
    }
    return (double)latest * (wave->sample_rate > 0 ? 1 / wave->sample_rate : dt);
}

/* For how long the sound must have been at a place. A tone must have risen before its window opens, and
 * heating takes all of a pulse's energy. */
static double time_to_pass(const ins_outcome *outcome)
{
    const ins_wave *wave = wave_of(outcome);
    const ins_drive_pulse *drive = &outcome->exposure.drive;
    const double length = ins_wave_length(wave, outcome->problem->defaults, outcome->problem->model.dt);
    return wave->kind == INS_TONE_WAVE       ? length + INS_STEADY_PERIODS / wave->frequency
           : outcome->problem->model.heating ? fmin(length, drive->figures.end + drive->figures.duration / 4)
                                             : fmin(length, drive->shown);
}

/* When the last element has sent enough to show its figures. */
static double time_shown(const ins_outcome *outcome)
{
    const ins_wave *wave = wave_of(outcome);
    const double dt = outcome->problem->model.dt;
    const double later = wave->columns > 1 ? last_onset(wave, dt) - outcome->exposure.drive.start : 0;
    return ins_times_of(outcome->problem).drive - ins_wave_length(wave, outcome->problem->defaults, dt) +
           fmax(0, later) + time_to_pass(outcome);
}

/* Whether the sound may have a focus that the scene does not state. */
static bool hides_focus(const ins_outcome *outcome)
{
    const ins_transducer_set *set = outcome->set;
    bool hides = !ins_is_the_source(set, &outcome->problem->request) || outcome->problem->request.has_p0;
    for (const ins_transducer *each = set->transducers; each < set->transducers + set->count; each++)
        hides |= each->count > 1 && each->pressure != 0 && !each->steered &&
                 (set->wave->columns > 1 || ins_node_find(each->node, "delays") ||
                  ins_node_find(each->node, "phases") || ins_node_find(each->node, "file"));
    return hides;
}

/* A run until steady may have ended before its last step. */
static double end_of(const ins_outcome *outcome)
{
    const ins_sim *finished = outcome->exposure.result.sim;
    return (double)(finished ? ins_sim_steps_done(finished) : outcome->problem->model.steps) *
           outcome->problem->model.dt;
}

static const char *duration_name(const ins_problem *problem)
{
    return problem->request.duration > 0 ? problem->request.names[INS_ITEM_DURATION].text : "the run";
}

/* Refuses what rests on the figures, or else warns that they are left out. */
static ins_status complain(const ins_problem *problem, const char *cause, const char *remedy,
                           const char *user, ins_error *err)
{
    if (user)
        return ins_fail(err, INS_EINPUT, "%s: %s, so %s would be wrong; expected %s", problem->request.title,
                        cause, user, remedy);
    ins_say(problem->settings.log, INS_LOG_WARNING, "%s, so its peaks are left out; give %s", cause, remedy);
    return INS_OK;
}

/* `what` names the place. */
static ins_status check_place(const ins_outcome *outcome, const double place[3], const char *what,
                              const char *user, bool *passed, ins_error *err)
{
    const double needed = arrival_time(outcome, place) + time_to_pass(outcome);
    *passed = needed <= end_of(outcome);
    if (*passed)
        return INS_OK;
    ins_error cause;
    ins_explain(&cause, "%s ends at %.4g us, but the sound takes %.4g us to pass %s",
                duration_name(outcome->problem), 1e6 * end_of(outcome), 1e6 * needed, what);
    return complain(outcome->problem, cause.message, "a longer duration, or none", user, err);
}

static bool may_be_short(const ins_problem *problem)
{
    const ins_request *request = &problem->request;
    const ins_drive *drive = ins_first_drive(request);
    const bool stops_early = request->steady_tolerance > 0 && !(drive && drive->wave.kind == INS_TONE_WAVE);
    return problem->model.equations != INS_STEADY && !problem->defaults->first_format &&
           (request->duration > 0 || request->steps > 0 || request->step_limit > 0 || stops_early);
}

static bool focuses_in_domain(const ins_transducer_set *set, const ins_transducer *each)
{
    return each->has_focus && each->pressure != 0 && ins_domain_covers(set->domain, each->focus);
}

/* Series, sums and fields hold the part of the wave within the grid's band, which is a fair result. */
static bool records_only_extremes(const ins_recording *recording)
{
    bool others = recording->snapshot_steps > 0;
    for (int quantity = 0; quantity < INS_QUANTITIES; quantity++)
        for (int statistic = 0; statistic < INS_STATISTICS; statistic++)
            others |= recording->wanted[quantity][statistic] && !ins_is_extreme(statistic);
    return !others;
}

ins_status ins_check_edges(ins_outcome *outcome, const ins_wave *wave, const char *user, ins_error *err)
{
    const ins_problem *problem = outcome->problem;
    const ins_model *model = &problem->model;
    const double highest = ins_highest_frequency(model, problem->request.slowest);
    outcome->edges_lost = false;
    if (!problem->settings.resumed_format && wave->kind == INS_BURST_WAVE &&
        wave->envelope == INS_RECTANGULAR && outcome->set->domain->dimensions > 1 &&
        ins_is_target_at_gas(outcome->set))
        return ins_node_fail(
            outcome->set->target.node, err,
            "lies within a sixth of a wavelength of gas. There the abrupt ends of the burst leave a "
            "spike that no grid shows; expected it farther away, or a smooth envelope such as \"hann\"");
    if (wave->kind == INS_SAMPLED_WAVE && wave->frequency > 0 && !problem->defaults->first_format)
        INS_TRY(ins_loses_edges(wave, 2 * highest / wave->frequency, (double)model->steps * model->dt,
                                problem->settings.stop, &outcome->edges_lost, err));
    if (!outcome->edges_lost)
        return INS_OK;
    ins_error cause, remedy;
    ins_explain(
        &cause,
        "the waveform has a jump or an edge, as a square wave has, that is steeper than a grid for up to "
        "%.4g MHz can hold, and a focus turns that slope into pressure",
        1e-6 * highest);
    ins_explain(
        &remedy,
        "samples that are filtered by the transducer's band and start and end near 0, or a finer grid "
        "if they have no jump. %s gives the grid's own maxima and minima",
        ins_option_text(problem, "--keep_steep"));
    if (!user && !problem->request.keep_steep && !problem->request.exported &&
        !problem->settings.resumed_format && records_only_extremes(&model->recording))
        user = "every result";
    return complain(problem, cause.message, remedy.message, user, err);
}

ins_status ins_check_rest(const ins_problem *problem, const char *user, bool *settled, ins_error *err)
{
    ins_error cause;
    *settled = !ins_still_rings(problem, &cause);
    return *settled ? INS_OK : complain(problem, cause.message, INS_REMEDY_FOR_RINGING, user, err);
}

ins_status ins_check_arrival(const ins_outcome *outcome, const char *user, ins_error *err)
{
    const ins_transducer_set *set = outcome->set;
    bool passed;
    if (!user || !may_be_short(outcome->problem))
        return INS_OK;
    if (set->target.given)
        INS_TRY(check_place(outcome, set->target.position, "the target", user, &passed, err));
    for (const ins_transducer *each = set->transducers; each < set->transducers + set->count; each++)
        if (focuses_in_domain(set, each))
            INS_TRY(check_place(outcome, each->focus, "the focus", user, &passed, err));
    return INS_OK;
}

/* With `echoes`, a focus in another material may be mirrored into this one. */
static ins_status check_material(const ins_outcome *outcome, int m, bool echoes, const char *user,
                                 bool *passed, ins_error *err)
{
    const ins_transducer_set *set = outcome->set;
    const char *name = ins_media_material(set->media, m)->name;
    ins_error what;
    for (const ins_transducer *each = set->transducers; *passed && each < set->transducers + set->count;
         each++) {
        if (!focuses_in_domain(set, each))
            continue;
        const bool own = ins_media_at(set->media, each->focus).material == m;
        ins_explain(&what, own ? "the focus in %s" : "the focus, which may be mirrored in %s", name);
        if (own || echoes)
            INS_TRY(check_place(outcome, each->focus, what.message, user, passed, err));
    }
    ins_explain(&what, "the peak in %s", name);
    for (int f = 0; *passed && f < INS_FIGURES; f++) {
        double place[3];
        ins_domain_point(set->domain, outcome->peaks[m][f].index, place);
        if (outcome->peaks[m][f].value > 0 || f == INS_PEAK_PRESSURE)
            INS_TRY(check_place(outcome, place, what.message, user, passed, err));
    }
    return INS_OK;
}

/* What the end of a run leaves open. */
typedef struct {
    bool echoes;
    const char *sound; /* in a message */
    double *needed;    /* as from ins_bound_echoes, or all 0 */
} waiting;

/* Without a `material`, it is for the target. */
static ins_status check_echoes(const ins_outcome *outcome, const waiting *wait, int m, double peak,
                               const char *material, const char *user, bool *passed, ins_error *err)
{
    const ins_problem *problem = outcome->problem;
    *passed = !(peak < wait->needed[m]);
    if (*passed)
        return INS_OK;
    ins_error cause;
    ins_explain(&cause, "%s ends at %.4g us, while %s may still change the pressure %s%s",
                duration_name(problem), 1e6 * end_of(outcome), wait->sound,
                material ? "in " : "at the target", material ? material : "");
    return complain(problem, cause.message, "a longer duration, or none", user, err);
}

static ins_status drop_peaks(ins_outcome *outcome, const waiting *wait, const char *user, bool reported,
                             ins_error *err)
{
    const ins_transducer_set *set = outcome->set;
    const int count = ins_media_material_count(set->media);
    const bool by_place =
        may_be_short(outcome->problem) && ins_is_the_source(set, &outcome->problem->request);
    const bool held = !outcome->edges_lost;
    for (int m = 0; m < count; m++) {
        const double peak = outcome->peaks[m][INS_PEAK_PRESSURE].value;
        bool passed = held;
        if (passed && by_place && !isnan(peak))
            INS_TRY(check_material(outcome, m, wait->echoes, reported ? user : NULL, &passed, err));
        if (passed)
            INS_TRY(check_echoes(outcome, wait, m, peak, ins_media_material(set->media, m)->name,
                                 reported || outcome->problem->model.heating ? user : NULL, &passed, err));
        for (int f = 0; !passed && f < INS_FIGURES; f++)
            outcome->peaks[m][f] = (ins_peak){NAN, .index = {NAN, NAN, NAN}};
    }
    if (!set->target.given)
        return INS_OK;
    double *pressure = &outcome->target.figures[INS_PEAK_PRESSURE];
    bool passed = held;
    if (passed && by_place)
        INS_TRY(check_place(outcome, set->target.position, "the target", user, &passed, err));
    if (passed)
        INS_TRY(check_echoes(outcome, wait, count, *pressure, NULL, user, &passed, err));
    *pressure = passed ? *pressure : NAN;
    return INS_OK;
}

/* A default run lasts until the echoes are back. A shorter one is judged by the sound that it has left, and
 * so is any linear tone, which may ring for longer. */
ins_status ins_drop_unfinished_peaks(ins_outcome *outcome, const char *user, bool reported, ins_error *err)
{
    const ins_problem *problem = outcome->problem;
    const ins_run_times times = ins_times_of(problem);
    const double since = end_of(outcome) - time_shown(outcome);
    const ins_sound_left sound = {
        .driven = wave_of(outcome)->kind == INS_TONE_WAVE || end_of(outcome) < times.drive,
        .may_focus = may_be_short(problem) && since < times.crossing && hides_focus(outcome),
        .path = since * problem->request.slowest};
    waiting wait = {.echoes = may_be_short(problem) && ins_strongest_reflection(outcome) > 0 &&
                              (outcome->exposure.result.phasor || since < times.passage),
                    .sound = sound.may_focus ? "sound that is under way" : "echoes"};
    INS_TRY(ins_renew((void *)&wait.needed, ins_media_material_count(outcome->set->media) + 1,
                      sizeof *wait.needed, "the echoes", err));
    ins_status status =
        wait.echoes || sound.may_focus ? ins_bound_echoes(outcome, sound, wait.needed, err) : INS_OK;
    if (status == INS_OK)
        status = drop_peaks(outcome, &wait, user, reported, err);
    free(wait.needed);
    return status;
}
