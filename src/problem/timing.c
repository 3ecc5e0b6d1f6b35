/* The reference speed, the time step, how long a run lasts, and which of its steps a result covers. */
#include "problem/parts.h"

#include "base/numbers.h"
#include "model/geometry.h"
#include "model/validate.h"
#include "problem/results.h"
#include "problem/solid.h"
#include "problem/survey.h"

#include <math.h>

/* A source on an axis of symmetry is out by 0.4 % at this, and by four times as much at the usual one. */
#define AXISYMMETRIC_CFL 0.15
#define STEADY_TOLERANCE 1e-3
#define ROUNDING 1e-6 /* so that a duration of n dt ends on sample n */
enum {
    PASSAGES_TO_SETTLE = 2, /* where the run cannot watch for itself */
    MOST_CROSSINGS = 20,    /* where it can */
    MOST_ITERATIONS = 20000 /* of the steady solver */
};

double ins_cfl(const ins_model *model, double fastest)
{
    return fastest * model->dt / ins_finest_spacing(model);
}

static ins_status estimate_stability(ins_problem *problem, ins_error *err)
{
    INS_TRY(ins_estimate_stability(&problem->model, problem->settings.placement.threads, &problem->stability,
                                   err));
    return ins_limit_solid_step(problem, err);
}

/* The time step is exact at one speed, and the median serves most of the domain. The highest speed is stable
 * at longer steps, so it is taken if the user's step needs that. */
static ins_status choose_reference_speed(ins_problem *problem, ins_error *err)
{
    const ins_request *request = &problem->request;
    ins_model *model = &problem->model;
    model->c_ref = request->c_ref > 0 ? request->c_ref : model->c_ref;
    if (model->c_ref > 0)
        return INS_OK;
    INS_TRY(ins_median_speed(problem, &problem->medium_pool, &model->c_ref, err));
    if (request->dt == 0 || model->equations == INS_STEADY || model->c_ref >= request->fastest)
        return INS_OK;
    INS_TRY(estimate_stability(problem, err));
    if (request->dt > problem->stability.dt) {
        model->c_ref = request->fastest;
        problem->stability.dt = 0;
    }
    return INS_OK;
}

/* The steady solver takes no steps, but its output still has a dt. */
ins_status ins_choose_step(ins_problem *problem, ins_error *err)
{
    const ins_request *request = &problem->request;
    ins_model *model = &problem->model;
    problem->stability.dt = 0;
    INS_TRY(choose_reference_speed(problem, err));
    if (model->equations != INS_STEADY && !problem->defaults->as_given && problem->stability.dt == 0)
        INS_TRY(estimate_stability(problem, err));
    if (request->dt > 0) {
        model->dt = request->dt;
        return INS_OK;
    }
    const double frequency = problem->defaults->steps_a_period ? ins_design_frequency(request) : 0;
    const ins_model unit_step = {.axis = {model->axis[0], model->axis[1], model->axis[2]}, .dt = 1};
    double dt = (request->cfl > 0 ? request->cfl : INS_USUAL_CFL) / ins_cfl(&unit_step, request->fastest);
    if (request->cfl == 0 && model->equations != INS_STEADY)
        dt = fmin(dt, problem->defaults->step_margin * problem->stability.dt);
    if (request->cfl == 0 && frequency > 0)
        dt = fmin(dt, 1 / (problem->defaults->steps_a_period * frequency));
    if (request->cfl == 0 && frequency > 0 && model->axisymmetric && !problem->defaults->first_format)
        dt = fmin(dt, AXISYMMETRIC_CFL / ins_cfl(&unit_step, request->slowest));
    model->dt = frequency > 0 ? 1 / (frequency * ceil(1 / (frequency * dt) - 1e-9)) : dt;
    const double paused = problem->settings.paused.dt;
    if (ins_paused_differs(paused, model->dt))
        model->dt = frequency > 0 ? 1 / (frequency * fmax(1, round(1 / (frequency * paused)))) : paused;
    return INS_OK;
}

/* The time that the slowest wave takes along the domain's diagonal. */
static double crossing_time(const ins_request *request)
{
    double diagonal = 0;
    for (int a = 0; a < ins_request_dimensions(request); a++) {
        const double length =
            request->length[a] > 0 ? request->length[a] : request->axis[a].points * request->axis[a].spacing;
        diagonal = hypot(diagonal, request->axisymmetric && a == 1 ? 2 * length : length);
    }
    return diagonal / request->slowest;
}

/* When the last element has finished its pulse, or has risen to its tone. */
static double drive_time(const ins_problem *problem, const ins_request *request, double dt)
{
    double time = 0;
    for (int target = 0; target < INS_DRIVEN; target++) {
        const ins_drive *drive = request->drives[target];
        if (!drive)
            continue;
        const bool delayed = drive->wave.kind != INS_TONE_WAVE || problem->defaults->delays_hold_back;
        time = fmax(time, (delayed ? ins_latest_delay(drive) : 0) +
                              ins_wave_length(&drive->wave, problem->defaults, dt));
    }
    return time;
}

/* The time for a wave to cross the domain and, if anything there can reflect, to come back. */
static double passage_time(const ins_problem *problem, const ins_request *request)
{
    return (request->heterogeneous && !problem->defaults->first_format ? 2 : 1) * crossing_time(request);
}

ins_run_times ins_times_of(const ins_problem *problem)
{
    const ins_request *request = &problem->request;
    return (ins_run_times){drive_time(problem, request, problem->model.dt), crossing_time(request),
                           passage_time(problem, request)};
}

/* A last field is no use once the sound has left. So a recording that is played back, as in time reversal,
 * ends with its last sample, and a run that records nothing else ends after one crossing. Otherwise 0. */
static double time_of_last_field(const ins_problem *problem, const ins_request *request, double dt)
{
    const uint32_t last_fields = ins_result_bit("p_final") | ins_result_bit("u_final");
    if (request->kind != INS_FROM_ARRAYS || !(request->results & last_fields))
        return 0;
    const double crossing = crossing_time(request);
    const bool others = request->results & ~last_fields;
    double played = 0;
    bool is_recording = false;
    for (int target = 0; target < INS_DRIVEN; target++) {
        const ins_drive *drive = request->drives[target];
        if (!drive)
            continue;
        const ins_wave *wave = &drive->wave;
        const bool sampled = wave->kind == INS_SAMPLED_WAVE;
        const double length = sampled ? (double)(wave->sample_count - 1) / ins_sample_rate(wave, dt)
                                      : ins_wave_length(wave, problem->defaults, dt);
        played = fmax(played, ins_latest_delay(drive) + length);
        is_recording |= sampled && length > crossing - dt && (drive->imposed || wave->columns > 1);
    }
    return others && !is_recording ? 0 : played > crossing - dt ? played : crossing;
}

static double default_duration(const ins_problem *problem, const ins_request *request, const ins_model *model)
{
    const double passage = passage_time(problem, request), frequency = ins_tone_frequency(request);
    const double begun = drive_time(problem, request, model->dt);
    const double last_field = time_of_last_field(problem, request, model->dt);
    if (frequency == 0)
        return last_field > 0 ? last_field : begun + passage;
    const double window = INS_STEADY_PERIODS / frequency;
    return begun + (model->recording.steady_tolerance > 0 ? MOST_CROSSINGS * (crossing_time(request) + window)
                                                          : PASSAGES_TO_SETTLE * (passage + window));
}

int64_t ins_last_periods(const ins_model *model)
{
    const double steps = ceil(INS_STEADY_PERIODS / model->recording.frequency / model->dt - ROUNDING);
    return (int64_t)fmax(0, (double)model->steps - steps);
}

static ins_status count_steps(const ins_problem *problem, const ins_request *request, ins_model *model,
                              ins_error *err)
{
    model->steps = request->step_limit ? request->step_limit : request->steps;
    if (model->steps)
        return INS_OK;
    const double duration =
        request->duration > 0 ? request->duration : default_duration(problem, request, model);
    const double steps = ceil(duration / model->dt - ROUNDING) + 1; /* the first sample is at t = 0 */
    if (!ins_obeys(steps, &ins_rule_steps) || !ins_obeys(model->dt, &ins_rule_dt))
        return ins_refuse(problem, INS_ITEM_DURATION, err,
                          "takes %.4g steps of %g s to cover %g s; expected at most %d steps", steps,
                          model->dt, duration, INS_MAX_STEPS);
    model->steps = (int64_t)steps;
    return INS_OK;
}

static ins_status choose_first_step(const ins_problem *problem, const ins_request *request, ins_model *model,
                                    ins_error *err)
{
    ins_recording *recording = &model->recording;
    const double last = (double)(model->steps - 1), frequency = ins_tone_frequency(request);
    if (request->first_step >= model->steps)
        return ins_refuse(problem, INS_ITEM_START, err,
                          "is %lld; expected a step from 1 to %lld, which is %s",
                          (long long)request->first_step + 1, (long long)model->steps,
                          request->step_limit ? ins_option_text(problem, "--benchmark") : "Nt");
    if (request->first_step == INS_OPEN && request->start / model->dt - ROUNDING > last)
        return ins_refuse(problem, INS_ITEM_START, err, "is %g s; expected a time before the end, %g s",
                          request->start, last * model->dt);
    const bool at_end = frequency > 0 && recording->steady_tolerance == 0 && problem->defaults->samples_end;
    recording->first_step = request->first_step != INS_OPEN ? request->first_step
                            : request->start != INS_OPEN
                                ? (int64_t)ceil(request->start / model->dt - ROUNDING)
                            : at_end ? ins_last_periods(model)
                                     : 0;
    return INS_OK;
}

ins_status ins_choose_duration(const ins_problem *problem, const ins_request *request, ins_model *model,
                               ins_error *err)
{
    ins_recording *recording = &model->recording;
    const double tone = ins_tone_frequency(request);
    recording->steady_tolerance = request->steady_tolerance;
    if (model->equations == INS_STEADY) {
        recording->frequency = tone;
        recording->first_step = 0;
        model->steps = MOST_ITERATIONS;
        return INS_OK;
    }
    recording->frequency = request->frequency > 0 ? request->frequency : tone;
    const bool open_ended = request->duration == 0 && request->steps == 0 && !request->exported;
    if (tone > 0 && open_ended && recording->steady_tolerance == 0)
        recording->steady_tolerance = STEADY_TOLERANCE;
    INS_TRY(count_steps(problem, request, model, err));
    INS_TRY(choose_first_step(problem, request, model, err));
    if (tone > 0 && !problem->defaults->first_format) {
        const double settled =
            (drive_time(problem, request, model->dt) + passage_time(problem, request)) / model->dt;
        const bool watched = recording->steady_tolerance > 0 && settled < (double)ins_last_periods(model);
        recording->window_start = watched ? (int64_t)settled : ins_last_periods(model);
        recording->continuous = recording->rms_in_window = true;
    }
    return INS_OK;
}
