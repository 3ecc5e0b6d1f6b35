#include "problem/check.h"

#include "base/numbers.h"
#include "model/geometry.h"
#include "problem/loss.h"
#include "problem/parts.h"
#include "problem/shocks.h"
#include "solver/fft/line.h"

#include <inttypes.h>

/* No transducer comes near this. A signal in Pa that a k-Wave file holds unscaled does, from 70 Pa on. */
#define IMPLAUSIBLE_PRESSURE 5e8

/* Which measurements a run can afford. The costs, in seconds, are rough but fixed, so that a run gives the
 * same warnings however busy the machine is. */
typedef struct {
    bool points, signals, p0, stability;
} affordable;

/* A dry run has no device, and affords all. */
static affordable afford(const ins_model *model, const ins_sim_info *device)
{
    if (!device)
        return (affordable){true, true, true, true};
    const double per_point_step = device->on_gpu ? 2e-11 : 4e-9 / device->threads, unnoticed = 0.005;
    const double per_entry = 1e-8, per_sample = 1e-7, per_point_judged = 7e-7;
    const double points = (double)ins_plane_points(model) * model->axis[2].points / device->ranks;
    const double steps = (double)model->steps / (model->recording.steady_tolerance > 0 ? 10 : 1);
    double budget = unnoticed + 0.01 * points * steps * per_point_step;
    ins_combine(model->ranks, INS_MAX_DOUBLES, &budget, 1, NULL);
    double entries = model->recording.sensors.box_count ? 0 : (double)model->recording.sensors.count,
           samples = 0;
    for (int i = 0; i < model->source_count; i++) {
        entries += (double)(model->sources[i].entries + model->sources[i].left_out);
        samples += (double)model->sources[i].steps * INS_SIGNALS_TRIED;
    }
    return (affordable){entries * per_entry < budget, samples * per_sample < budget,
                        points * per_entry < budget, points * per_point_judged < budget};
}

static void warn_of_sizes(const ins_problem *problem)
{
    for (int a = 0; a < ins_dimensions(&problem->model); a++) {
        const int points = problem->model.axis[a].points, factor = ins_largest_factor(points);
        ins_error size;
        ins_explain(&size, problem->defaults->as_given ? "N%c" : "the size along %c, with the PML,", 'x' + a);
        if (factor > INS_MAX_RADIX)
            ins_say(problem->settings.log, INS_LOG_WARNING,
                    "%s is %d, whose prime factor %d is slow; %d or %d would run faster", size.message,
                    points, factor, ins_fast_length(points, -1), ins_fast_length(points, 1));
    }
}

static void warn_of_pml(const ins_log *log, const ins_findings *found)
{
    if (found->in_pml.sources)
        ins_say(log, INS_LOG_WARNING, "the PML damps %" PRId64 " of the source points",
                found->in_pml.sources);
    if (found->in_pml.sensors)
        ins_say(log, INS_LOG_WARNING, "the PML damps %" PRId64 " of the sensor points",
                found->in_pml.sensors);
    if (found->p0_in_pml > 0.01)
        ins_say(log, INS_LOG_WARNING, "the initial pressure reaches %.0f %% of its peak inside the PML",
                100 * found->p0_in_pml);
}

/* Steps cannot tell a frequency f from 1 / dt - f. If the grid carries that, a source at f excites it too.
 * A pulse reaches up to twice its frequency. */
static double longest_step_for_sources(const ins_model *model, const ins_findings *found)
{
    double highest = 0;
    for (int a = 0; a < 3; a++)
        if (model->axis[a].points > 1)
            highest = hypot(highest, found->speeds.fastest / (2 * model->axis[a].spacing));
    return model->source_count ? 1 / (highest + 2 * found->frequency) : INFINITY;
}

/* The safe step may be too short, but a step twice as long is surely unstable. Even in a uniform medium, the
 * PML can diverge once the shortest wave has under two steps a period. */
static ins_status check_step(const ins_problem *problem, bool runs, ins_findings *found, ins_error *err)
{
    const ins_model *model = &problem->model;
    const ins_stability *limit = &found->stability;
    const double cfl = ins_cfl(model, found->speeds.fastest), most_cfl = 1 / sqrt(ins_dimensions(model));
    int point[3]; /* on the grid that the user sees */
    for (int a = 0; a < 3; a++)
        point[a] =
            (int)ins_max(0, ins_min(limit->point[a] - problem->domain.first[a], problem->domain.size[a] - 1));
    ins_error cause;
    ins_explain(&cause, "makes steps of %.4g ns and the safe step is %.4g ns, so the run %s diverge at %s",
                1e9 * model->dt, 1e9 * limit->dt, model->dt > 2 * limit->dt ? "will" : "may",
                ins_point_text(model, point).text);
    const bool too_long = limit->dt > 0 && model->dt > limit->dt * (1 + 1e-6);
    const bool coarse = cfl > most_cfl && !(limit->dt > 0 && isfinite(limit->dt));
    found->doubtful_step = too_long || coarse; /* a run then finds out for itself */
    if (limit->dt > 0 && model->dt > 2 * limit->dt)
        return ins_object(problem, INS_ITEM_STEP, err, "%s", cause.message) == INS_OK ? INS_OK
                                                                                      : INS_EUNSTABLE;
    const double longest = longest_step_for_sources(model, found);
    if (coarse && model->dt > longest)
        return ins_object(problem, INS_ITEM_STEP, err,
                          "makes steps of %.4g ns, at which the source also excites false waves; expected at "
                          "most %.4g ns",
                          1e9 * model->dt, 1e9 * longest);
    if (too_long && !runs)
        ins_warn(problem, INS_ITEM_STEP, "%s", cause.message);
    else if (coarse)
        ins_warn(problem, INS_ITEM_STEP, "makes a CFL number of %.3g; above %.2g, time stepping is coarse",
                 cfl, most_cfl);
    return INS_OK;
}

/* Of sources that are bare samples, as in a k-Wave file. */
static ins_status check_signals(const ins_problem *problem, ins_findings *found, ins_error *err)
{
    const ins_model *model = &problem->model;
    const double asked = model->recording.frequency;
    const ins_spectrum spectrum = ins_spectrum_of_sources(model, INFINITY);
    const double frequency = ins_spectrum_frequency(&spectrum, 1 / model->dt);
    found->frequency = asked > 0 ? asked : frequency;
    const bool fitted = ins_harmonics_wanted(&model->recording, INS_TONE) ||
                        ins_harmonics_wanted(&model->recording, INS_TONE_ALL);
    if (fitted && frequency > 0 && !model->medium.nonlinear && fabs(asked / frequency - 1) > 0.1)
        ins_warn(problem, INS_ITEM_FREQUENCY, "is %g Hz, but the source's frequency is about %.3g Hz", asked,
                 frequency);
    const int64_t window = ins_first_window(model).first_step, middle = (window + model->steps) / 2;
    if (fitted && frequency > 0 && ins_signal_peak(model, middle) == 0)
        ins_warn(problem, INS_ITEM_DRIVE,
                 "is silent for over half of the steps that p_amp covers, so that is lower than the "
                 "amplitude of its wave");
    return ins_first_drive(&problem->request) ? INS_OK
                                              : ins_check_resolution(problem, found->speeds.slowest, err);
}

static void note_speeds(const ins_problem *problem, ins_findings *found)
{
    if (problem->request.slowest > 0) {
        found->speeds.slowest = problem->request.slowest;
        found->speeds.fastest = problem->request.fastest;
    }
    found->highest_frequency = ins_highest_frequency(&problem->model, found->speeds.slowest);
}

static ins_status measure(const ins_problem *problem, const ins_sim_info *device, affordable can,
                          ins_pool *scratch, ins_findings *found, ins_error *err)
{
    const ins_model *model = &problem->model;
    float *plane;
    INS_TAKE(scratch, plane, can.p0 ? ins_plane_points(model) : 0, err);
    if (!device)
        INS_TRY(ins_survey_speeds(model, plane, &found->speeds, err));
    note_speeds(problem, found);
    const bool has_pml = problem->defaults->as_given; /* elsewhere it lies outside the user's domain */
    if (can.points && has_pml)
        found->in_pml = ins_count_in_pml(model);
    if (can.p0 && has_pml)
        INS_TRY(ins_survey_p0(model, plane, &found->p0_in_pml, err));
    if (found->stability.dt > 0)
        return INS_OK;
    /* An unstable step spoils results long before the run can see it, so this test is never left out. */
    const int threads = problem->settings.placement.threads;
    return !device || can.stability        ? ins_estimate_stability(model, threads, &found->stability, err)
           : model->dt > device->sure_step ? ins_test_stability(model, threads, &found->stability, err)
                                           : INS_OK;
}

static ins_status check_stepping(const ins_problem *problem, const ins_sim_info *device, ins_findings *found,
                                 ins_error *err)
{
    const ins_model *model = &problem->model;
    const affordable can = afford(model, device);
    ins_pool scratch = {0};
    const ins_status status = measure(problem, device, can, &scratch, found, err);
    ins_pool_clear(&scratch);
    INS_TRY(status);
    if (can.signals && (found->frequency == 0 || !ins_first_drive(&problem->request)))
        INS_TRY(check_signals(problem, found, err));
    INS_TRY(check_step(problem, device != NULL, found, err));
    ins_warn_of_misfit(problem, &found->stability);
    ins_warn_of_shocks(problem);
    const double pressure = can.signals ? ins_source_pressure(model, found->speeds.slowest) : 0;
    if (pressure > IMPLAUSIBLE_PRESSURE)
        ins_warn(
            problem, INS_ITEM_DRIVE, "radiates about %.2g GPa%s", 1e-9 * pressure,
            problem->defaults->as_given
                ? "; if its signal is in Pa, it still has to be scaled by 2 dt / (axes c0 dx), as k-Wave does"
                : "");
    warn_of_pml(problem->settings.log, found);
    return INS_OK;
}

ins_status ins_problem_check(const ins_problem *problem, const ins_sim_info *device, ins_findings *findings,
                             ins_error *err)
{
    *findings = (ins_findings){
        .speeds = {.slowest = device ? device->slowest_speed : 0, .fastest = problem->model.c_ref},
        .frequency = ins_design_frequency(&problem->request),
        .stability = problem->stability};
    if (!device) /* a run has done this before it took one */
        INS_TRY(ins_check_sensors(problem, err));
    if (ins_is_steady(problem)) {
        note_speeds(problem, findings);
        const double cfl = ins_cfl(&problem->model, findings->speeds.fastest);
        if (cfl > 1)
            ins_warn(problem, INS_ITEM_STEP, "makes a CFL number of %.3g, which the steady solver ignores",
                     cfl);
    } else {
        INS_TRY(check_stepping(problem, device, findings, err));
    }
    warn_of_sizes(problem);
    return INS_OK;
}
