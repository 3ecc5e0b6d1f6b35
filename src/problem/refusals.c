/* The checks that are cheap enough to make while a problem is completed. */
#include "problem/parts.h"

#include "base/os/host.h"
#include "problem/survey.h"

#define SLOWEST_SOUND 50.0
#define FASTEST_SOUND 20000.0
#define DENSEST_MATTER 25000.0
#define FASTEST_GAS 1400.0

ins_status ins_check_request(const ins_problem *problem, ins_error *err)
{
    const ins_request *request = &problem->request;
    if (request->compensate != (request->alpha_cutoff > 0))
        return ins_fail(
            err, INS_EINPUT,
            "%s compensate and %s need each other: without a cutoff, noise would grow without bound",
            ins_option_text(problem, "--alpha_mode"), ins_option_text(problem, "--alpha_cutoff"));
    if (request->slowest > 0 && (request->slowest < SLOWEST_SOUND || request->fastest > FASTEST_SOUND))
        INS_TRY(ins_object(problem, INS_ITEM_SPEED, err, "reaches %g; expected a speed from %g to %g m/s",
                           request->slowest < SLOWEST_SOUND ? request->slowest : request->fastest,
                           SLOWEST_SOUND, FASTEST_SOUND));
    if (request->kind == INS_FROM_ARRAYS && request->heaviest > fmax(DENSEST_MATTER, 25 * request->lightest))
        return ins_refuse(problem, INS_ITEM_DENSITY, err,
                          "reaches %g; expected at most %g kg/m^3, since more sound would pass and not less. "
                          "For a wall, use a scene and its material \"rigid\"",
                          request->heaviest, DENSEST_MATTER);
    if (request->kind == INS_FROM_ARRAYS && !request->has_solid && request->lightest < INS_DENSEST_GAS &&
        request->heaviest > 100 * request->lightest)
        return ins_refuse(
            problem, INS_ITEM_DENSITY, err,
            "reaches %g and the source lies in a gas, or most of it, so the grid would put many times the "
            "true pressure into the denser matter; expected a scene, which takes that as a wall",
            request->heaviest);
    if (request->heaviest > 0 && request->heaviest < INS_DENSEST_GAS && request->slowest > FASTEST_GAS)
        ins_warn(problem, INS_ITEM_DENSITY,
                 "is at most %g kg/m^3, as in a gas, but no gas carries sound at %g m/s", request->heaviest,
                 request->slowest);
    for (int a = 0; a < 3; a++)
        if (request->drives[INS_UX + a] && request->axis[a].points == 1)
            return ins_refuse(problem, INS_ITEM_DRIVE, err,
                              "is a velocity along %c, where the grid has one point, so it radiates nothing; "
                              "expected another axis",
                              'x' + a);
    const double tone = ins_tone_frequency(request), multiple = tone > 0 ? request->frequency / tone : 0;
    const double nearest = request->nonlinear ? fmax(1, round(multiple)) : 1;
    if (multiple > 0 && fabs(multiple / nearest - 1) > 1e-6)
        return ins_refuse(problem, INS_ITEM_FREQUENCY, err,
                          "is %g Hz, but %s is %g Hz; expected the same, or none", request->frequency,
                          ins_item_text(problem, INS_ITEM_DRIVE_FREQUENCY), tone);
    return INS_OK;
}

/* Before the medium is surveyed, which takes long. A run needs at least four fields more than it has axes. If
 * two are too much for a host, its GPU will not do either. A k-Wave file needs no survey, and the simulation
 * refuses it at once. */
ins_status ins_check_size(const ins_problem *problem, ins_error *err)
{
    const ins_problem_settings *settings = &problem->settings;
    const int *size = problem->domain.size, ranks = ins_rank_count(problem->model.ranks);
    const ins_axis *axis = problem->model.axis;
    const double field = (double)sizeof(float) * axis[0].points * axis[1].points * axis[2].points / ranks;
    const double room = (double)ins_host_memory_free(),
                 on_cpu = (ins_dimensions(&problem->model) + 4) * field;
    if (on_cpu <= room || problem->defaults->as_given)
        return INS_OK;
    const bool here =
        !settings->dry_run && !settings->solved_elsewhere && !ins_may_use_gpu(&settings->placement);
    const double bytes = here ? on_cpu : 2 * field;
    if (bytes <= room)
        return INS_OK;
    ins_explain_item(
        problem, INS_ITEM_DOMAIN, err,
        "has %d x %d x %d points, and needs over %s%s; %s is free. Expected a smaller domain, or "
        "fewer points a wavelength",
        size[0], size[1], size[2], ins_bytes_text(bytes).text, ranks > 1 ? " on each rank" : "",
        ins_bytes_text(room).text);
    return INS_ENOMEM;
}

static ins_status check_harmonics(const ins_problem *problem, ins_error *err)
{
    const ins_model *model = &problem->model;
    const ins_request *request = &problem->request;
    if (request->harmonics == 1)
        return INS_OK;
    if (!model->recording.wanted[INS_P][INS_TONE] && !model->recording.wanted[INS_P][INS_TONE_ALL])
        return ins_refuse(problem, INS_ITEM_HARMONICS, err, "needs the result %s or %s",
                          ins_option_text(problem, "--p_amp"), ins_option_text(problem, "--p_amp_all"));
    const double held = request->slowest > 0 ? ins_highest_frequency(model, request->slowest) : INFINITY;
    if (request->nonlinear && request->harmonics * model->recording.frequency >= held)
        return ins_object(problem, INS_ITEM_HARMONICS, err,
                          "is %d, but %s holds waves only below %.4g MHz; expected a finer grid",
                          request->harmonics, ins_item_text(problem, INS_ITEM_SPACING), 1e-6 * held);
    return INS_OK;
}

/* Amplitudes and means need a window of a period, and several steps to each period of every harmonic. */
static ins_status check_window(const ins_problem *problem, ins_error *err)
{
    const ins_model *model = &problem->model;
    const ins_recording *recording = &model->recording;
    const bool sensed = recording->wanted[INS_P][INS_TONE],
               fitted = sensed || recording->wanted[INS_P][INS_TONE_ALL];
    const ins_item frequency = problem->request.frequency > 0 ? INS_ITEM_FREQUENCY : INS_ITEM_DRIVE_FREQUENCY;
    if (recording->frequency == 0 && problem->request.made_for_tone && ins_first_drive(&problem->request))
        return ins_refuse(
            problem, INS_ITEM_DRIVE, err,
            "has samples, but the scene's drive is continuous, so its grid, loss and results are "
            "made for one frequency; expected \"cycles\" or a \"file\" in that drive for a pulse, "
            "or %s if the samples are a tone",
            ins_item_text(problem, INS_ITEM_FREQUENCY));
    if (recording->frequency == 0 && (fitted || recording->steady_tolerance > 0))
        return ins_fail(err, INS_EINPUT, "%s needs %s, in Hz",
                        fitted ? ins_option_text(problem, sensed ? "--p_amp" : "--p_amp_all")
                               : ins_item_text(problem, INS_ITEM_UNTIL_STEADY),
                        ins_item_text(problem, INS_ITEM_FREQUENCY));
    for (int quantity = INS_IX; quantity <= INS_HEATING; quantity++)
        if ((recording->wanted[quantity][INS_INTEGRAL] || recording->wanted[quantity][INS_INTEGRAL_ALL]) &&
            (ins_tone_frequency(&problem->request) > 0 || recording->steady_tolerance > 0))
            return ins_fail(err, INS_EINPUT, "%s needs a pulse, but the drive is continuous; expected %s",
                            quantity == INS_HEATING ? "Q_pulse" : "I_pulse",
                            quantity == INS_HEATING ? "Q_term" : "I_avg");
    if (recording->frequency == 0 || !ins_uses_window(recording))
        return INS_OK;
    const double period = 1 / (recording->frequency * model->dt), resolved = ins_harmonics_resolved(model);
    const int64_t sampled = model->steps - ins_max(recording->first_step, recording->window_start);
    if ((double)sampled < period * (1 - 1e-6)) /* dt may have come in single precision */
        return ins_refuse(problem, frequency, err,
                          "is %g Hz, a period of %.4g steps, but only %lld steps are sampled; expected a "
                          "period at the least, and better %d",
                          recording->frequency, period, (long long)sampled, INS_STEADY_PERIODS);
    if (resolved < 1)
        return ins_refuse(problem, frequency, err, "is %g Hz; expected well below 1 / (2 dt), which is %g Hz",
                          recording->frequency, 0.5 / model->dt);
    if (fitted && resolved < problem->request.harmonics)
        return ins_refuse(problem, INS_ITEM_HARMONICS, err,
                          "is %d; expected at most %.0f, as a period of %g Hz has only %.4g steps",
                          problem->request.harmonics, resolved, recording->frequency, period);
    return INS_OK;
}

static ins_status check_timing(const ins_problem *problem, const ins_drive *drive, ins_error *err)
{
    const ins_model *model = &problem->model;
    const double end = (double)model->steps * model->dt, frequency = ins_tone_frequency(&problem->request);
    double earliest = frequency > 0 && !problem->defaults->delays_hold_back ? 0 : INFINITY;
    for (int64_t e = 0; earliest > 0 && e < drive->element_count; e++)
        earliest = fmin(earliest, drive->elements[e].delay);
    const double risen = earliest + ins_wave_length(&drive->wave, problem->defaults, model->dt);
    if (earliest >= end && !problem->request.step_limit)
        return ins_object(
            problem, INS_ITEM_DRIVE, err,
            "starts at %.4g us, but the run ends at %.4g us; expected delays in seconds, or a longer run",
            1e6 * earliest, 1e6 * end);
    if (frequency == 0 && problem->request.duration > 0 && drive->wave.kind == INS_BURST_WAVE && risen > end)
        ins_warn(problem, INS_ITEM_DURATION,
                 "ends the run at %.4g us, but the burst lasts until %.4g us, so its peaks may be too low",
                 1e6 * end, 1e6 * risen);
    return INS_OK;
}

ins_status ins_check_recording(const ins_problem *problem, ins_error *err)
{
    const ins_model *model = &problem->model;
    const ins_request *request = &problem->request;
    const ins_drive *drive = ins_first_drive(request);
    if (drive && request->slowest > 0)
        INS_TRY(ins_check_resolution(problem, request->slowest, err));
    INS_TRY(check_harmonics(problem, err));
    if (ins_is_steady(problem))
        return INS_OK;
    if (drive && 2 * drive->wave.frequency * model->dt >= 1)
        return ins_refuse(problem, INS_ITEM_DRIVE_FREQUENCY, err,
                          "is %g Hz; expected less than 1 / (2 dt), %g Hz", drive->wave.frequency,
                          0.5 / model->dt);
    INS_TRY(check_window(problem, err));
    return drive ? check_timing(problem, drive, err) : INS_OK;
}

ins_status ins_check_sensors(const ins_problem *problem, ins_error *err)
{
    const ins_recording *recording = &problem->model.recording;
    if (recording->sensors.count > 0 || problem->defaults->as_given)
        return INS_OK;
    for (int quantity = 0; quantity < INS_QUANTITIES; quantity++)
        for (int statistic = 0; !ins_covers_grid(statistic); statistic++)
            if (recording->wanted[quantity][statistic])
                return ins_refuse(problem, INS_ITEM_SENSORS, err,
                                  "is missing; expected it for the result %s, or only results on the whole "
                                  "grid, such as p_max_all",
                                  ins_result_name(quantity, statistic).text);
    return INS_OK;
}
