/* What the window of amplitudes and means holds: whether samples are a tone, and where a tone has arrived. */
#include "problem/parts.h"

#include "model/geometry.h"
#include "problem/hold.h"
#include "problem/survey.h"

#include <math.h>

#define RISEN_RAMP 0.9   /* the share of a raised cosine that it takes to get there */
#define LOUD_ENTRY 0.25  /* of a source's largest weight; the tails of a spread surface are below it */
#define LEAST_FADE 0.1   /* in periods */
#define FEWEST_STEPS 4   /* in a period */
#define MOST_CHANGE 0.02 /* of a tone from one period to the next */

/* In samples, if the last few periods up to sample `last` repeat each other; otherwise 0. */
static double period_before(const ins_series *series, int64_t last)
{
    double rises[INS_STEADY_PERIODS + 1] = {0}; /* through 0, from the last one back */
    int count = 0;
    for (int64_t n = last; n > 0 && count < INS_COUNT(rises); n--) {
        const double before = series->values[(n - 1) * series->stride],
                     now = series->values[n * series->stride];
        if (before < 0 && now >= 0)
            rises[count++] = (double)n - now / (now - before);
    }
    const double period = count == INS_COUNT(rises) ? (rises[0] - rises[count - 1]) / (count - 1) : 0;
    if (period == 0 || (double)last - rises[0] > period + 1)
        return 0;
    ins_sinc_kernel kernel;
    ins_kernel_fill(&kernel);
    double change = 0, energy = 0;
    for (int64_t n = (int64_t)rises[count - 2]; n <= last; n++) {
        const double now = series->values[n * series->stride];
        change += pow(now - ins_series_at(series, &kernel, (double)n - period, 1), 2);
        energy += now * now;
    }
    return change < MOST_CHANGE * MOST_CHANGE * energy ? period : 0;
}

/* Of samples that are a steady tone when the run ends; otherwise 0. */
static double frequency_at_end(const ins_model *model, const ins_drive *drive)
{
    const double rate = ins_sample_rate(&drive->wave, model->dt);
    const double last = floor(((double)(model->steps - 1) * model->dt - ins_latest_delay(drive)) * rate);
    if (last < 0 || last > (double)drive->wave.sample_count + 1 + rate * model->dt)
        return 0;
    const ins_series series = ins_loudest_series(&drive->wave);
    const double period = period_before(&series, ins_min((int64_t)last, series.count - 1));
    const double steps = period / rate / model->dt,
                 sampled = (double)(model->steps - model->recording.first_step);
    return steps > FEWEST_STEPS && sampled >= INS_STEADY_PERIODS * steps ? rate / period : 0;
}

static bool wants(const ins_recording *recording, ins_statistic statistic)
{
    bool any = false;
    for (int quantity = 0; quantity < INS_QUANTITIES; quantity++)
        any |= recording->wanted[quantity][statistic];
    return any;
}

/* Samples that go on to the end are a tone, and its results are taken there. Those that end are a pulse,
 * whose spectrum is taken over all of the run. */
static ins_status choose_window_of_samples(ins_problem *problem, const ins_drive *drive, bool *tone,
                                           ins_error *err)
{
    ins_model *model = &problem->model;
    ins_recording *recording = &model->recording;
    const bool as_in_kwave = !drive || problem->request.exported, watched = recording->steady_tolerance > 0;
    const bool of_pulse =
        model->heating || wants(recording, INS_INTEGRAL) || wants(recording, INS_INTEGRAL_ALL);
    const bool rms = !as_in_kwave && wants(recording, INS_RMS);
    if (!rms && !ins_uses_window(recording))
        return INS_OK;
    const double found = as_in_kwave || of_pulse ? 0 : frequency_at_end(model, drive);
    recording->frequency = recording->frequency > 0 ? recording->frequency : found;
    const bool open = problem->request.first_step == INS_OPEN && problem->request.start == INS_OPEN;
    if (recording->frequency == 0)
        return INS_OK;
    ins_hold hold;
    INS_TRY(ins_find_hold(problem, &hold, err));
    const int64_t first = ins_last_periods(model);
    const bool lasts =
        found > 0 ||
        (first > 0 && (hold.to_end || ins_signal_peak(model, first) > ins_signal_peak(model, 0) / 2));
    *tone = watched || found > 0 || (open && lasts);
    recording->held_from = watched || lasts ? (int64_t)hold.from : 0;
    if (!*tone)
        return INS_OK;
    recording->window_start = watched ? 0 : first;
    const int64_t fading = model->steps - (int64_t)ceil(hold.until);
    /* A signal may well be a sample or two short. */
    recording->fading_steps = (double)fading * model->dt * recording->frequency > LEAST_FADE ? fading : 0;
    problem->samples_end =
        watched && (as_in_kwave ? recording->fading_steps && !lasts : recording->fading_steps || !lasts);
    recording->rms_in_window = rms;
    return INS_OK;
}

/* When the last column first comes near its own peak. */
static double time_samples_rise(const ins_wave *wave, double dt)
{
    int64_t latest = 0;
    for (const float *column = wave->samples; column < wave->samples + wave->columns; column++) {
        float peak = 0;
        for (int64_t n = 0; n < wave->sample_count; n++)
            peak = fmaxf(peak, fabsf(column[n * wave->columns]));
        int64_t n = 0;
        while (fabsf(column[n * wave->columns]) < INS_RISEN * peak)
            n++;
        latest = ins_max(latest, n);
    }
    return (double)latest / ins_sample_rate(wave, dt);
}

/* Samples may also grow only after the run has ended. */
static double time_risen(const ins_problem *problem, const ins_drive *first)
{
    const double dt = problem->model.dt;
    if (first->wave.kind == INS_TONE_WAVE)
        return ins_times_of(problem).drive -
               (1 - RISEN_RAMP) * ins_wave_length(&first->wave, problem->defaults, dt);
    double time = (double)problem->model.recording.held_from * dt;
    for (int target = 0; target < INS_DRIVEN; target++) {
        const ins_drive *drive = problem->request.drives[target];
        time = drive ? fmax(time, ins_latest_delay(drive) + time_samples_rise(&drive->wave, dt)) : time;
    }
    return time;
}

/* The box around the sources of all ranks. False if they are silent. */
static bool find_sources(const ins_model *model, ins_arrival *arrival)
{
    double ends[2][3]; /* the lower ones are negated */
    for (int a = 0; a < 3; a++)
        ends[0][a] = ends[1][a] = -INFINITY;
    for (const ins_source *source = model->sources; source < model->sources + model->source_count; source++) {
        double largest = 0;
        for (int64_t e = 0; e < source->entries; e++)
            largest = fmax(largest, fabsf(source->weight[e]));
        ins_combine(model->ranks, INS_MAX_DOUBLES, &largest, 1, NULL);
        for (int64_t e = 0; e < source->entries; e++) {
            int point[3];
            ins_locate(model, source->point[e], point);
            for (int a = 0; a < 3 && fabsf(source->weight[e]) > LOUD_ENTRY * largest; a++) {
                ends[0][a] = fmax(ends[0][a], -point[a]);
                ends[1][a] = fmax(ends[1][a], point[a]);
            }
        }
    }
    ins_combine(model->ranks, INS_MAX_DOUBLES, ends, 6, NULL);
    for (int a = 0; a < 3 && isfinite(ends[0][0]); a++) {
        arrival->sources.first[a] = (int)-ends[0][a];
        arrival->sources.size[a] = (int)(ends[0][a] + ends[1][a]) + 1;
    }
    return isfinite(ends[0][0]);
}

/* From the box of the sources to a grid point, in m. */
static double distance_from_sources(const ins_model *model, const int point[3])
{
    const ins_box *box = &model->recording.arrival.sources;
    double squares = 0;
    for (int a = 0; a < 3; a++) {
        const int64_t outside =
            ins_max(box->first[a] - point[a], point[a] - (box->first[a] + box->size[a] - 1));
        squares += outside > 0 ? pow((double)outside * model->axis[a].spacing, 2) : 0;
    }
    return sqrt(squares);
}

static double distance_to_corner(const ins_model *model, const ins_box *box)
{
    double farthest = 0;
    for (int corner = 0; corner < 8; corner++) {
        int point[3];
        for (int a = 0; a < 3; a++)
            point[a] = box->first[a] + (corner >> a & 1) * (box->size[a] - 1);
        farthest = fmax(farthest, distance_from_sources(model, point));
    }
    return farthest;
}

/* A weighted sensor lies where its largest weight does. */
static double distance_to_sensor(const ins_model *model, int64_t i)
{
    const ins_sensors *sensors = &model->recording.sensors;
    int64_t loudest = sensors->start ? sensors->start[i] : i;
    const int64_t end = sensors->start ? sensors->start[i + 1] : i + 1;
    if (loudest == end)
        return 0;
    for (int64_t e = loudest; sensors->weight && e < end; e++)
        loudest = fabsf(sensors->weight[e]) > fabsf(sensors->weight[loudest]) ? e : loudest;
    int point[3];
    ins_locate(model, sensors->point[loudest], point);
    return distance_from_sources(model, point);
}

/* Marks those that the tone has not reached or that lie within `faded`, and gives the distance of the
 * farthest. */
static double mark_sensors(const ins_model *model, double faded, bool *missed)
{
    const ins_sensors *sensors = &model->recording.sensors;
    const double path = model->recording.arrival.path;
    double farthest = 0;
    for (int64_t b = 0; b < sensors->box_count; b++) {
        const int *first = sensors->boxes[b].first, *size = sensors->boxes[b].size;
        for (int z = first[2]; z < first[2] + size[2]; z++)
            for (int y = first[1]; y < first[1] + size[1]; y++)
                for (int x = first[0]; x < first[0] + size[0]; x++) {
                    const double distance = distance_from_sources(model, (int[]){x, y, z});
                    *missed++ = distance > path || distance < faded;
                }
        farthest = fmax(farthest, distance_to_corner(model, &sensors->boxes[b]));
    }
    ins_run whole = {.count = sensors->count};
    const ins_selection *listed =
        sensors->listed ? sensors->listed : &(ins_selection){.run_count = 1, &whole};
    for (int64_t r = 0; sensors->point && !sensors->box_count && r < listed->run_count; r++)
        for (int64_t i = 0; i < listed->runs[r].count; i++) {
            const double distance = distance_to_sensor(model, listed->runs[r].at + i);
            missed[listed->runs[r].first + i] = distance > path || distance < faded;
            farthest = fmax(farthest, distance);
        }
    ins_combine(model->ranks, INS_MAX_DOUBLES, &farthest, 1, NULL);
    return farthest;
}

static bool has_window_results(const ins_recording *recording, bool on_grid)
{
    bool any = false;
    for (int statistic = 0; statistic < INS_STATISTICS; statistic++)
        any |= ins_covers_grid(statistic) == on_grid && ins_is_over_window(recording, statistic) &&
               wants(recording, statistic);
    return any;
}

/* The slowest wave sets out from the sources once the last of them has risen. */
static ins_status find_arrival(ins_problem *problem, const ins_drive *drive, ins_error *err)
{
    ins_model *model = &problem->model;
    ins_arrival *arrival = &model->recording.arrival;
    const double speed = problem->request.slowest > 0 ? problem->request.slowest : model->c_ref;
    const double opens = (double)(model->steps - ins_first_window(model).steps) * model->dt;
    const double risen = time_risen(problem, drive);
    arrival->path = (opens - risen) * speed;
    if (!find_sources(model, arrival))
        return INS_OK;
    double farthest = distance_to_corner(model, &problem->domain);
    const double fading =
        model->recording.steady_tolerance > 0 ? 0 : (double)model->recording.fading_steps * model->dt;
    const double faded = fading * fmax(speed, problem->request.fastest);
    if (farthest <= arrival->path && faded == 0)
        return INS_OK;
    bool *missed;
    INS_TAKE(&problem->source_pool, missed, model->recording.sensors.count + 1, err);
    arrival->missed_sensors = missed;
    const double to_sensors = mark_sensors(model, faded, missed);
    if (faded > 0 && arrival->path >= 0)
        ins_warn(problem, INS_ITEM_DRIVE,
                 "wavers, fades or ends %.4g us before the run does. Amplitudes, phases, means and rms "
                 "values are NaN at "
                 "sensors within %.4g mm of the sources, and a map is too low there; give more samples of a "
                 "steady tone, a shorter run, or a start for the recording",
                 1e6 * fading, 1e3 * faded);
    const bool on_grid = has_window_results(&model->recording, true);
    farthest = on_grid ? farthest : to_sensors;
    if (farthest > arrival->path && (on_grid || has_window_results(&model->recording, false)))
        ins_warn(
            problem, INS_ITEM_DURATION,
            "opens the window at %.4g us, but the drive changes until %.4g us and then takes %.4g us to "
            "reach %s. Amplitudes, phases, means and rms values %s; give a longer run",
            1e6 * opens, 1e6 * risen, 1e6 * farthest / speed, on_grid ? "all of the domain" : "every sensor",
            arrival->path < 0
                ? "are NaN"
                : "are NaN at the sensors that it has not reached, and a map shows only how far it has come");
    return INS_OK;
}

ins_status ins_choose_window(ins_problem *problem, ins_error *err)
{
    const ins_drive *drive = ins_first_drive(&problem->request);
    const bool stated = ins_tone_frequency(&problem->request) > 0;
    problem->samples_end = false;
    if (ins_is_steady(problem) || problem->settings.resumed_format == 1)
        return INS_OK;
    const ins_drive *sampled = drive && drive->wave.kind == INS_SAMPLED_WAVE ? drive : NULL;
    bool tone = stated;
    if (!stated)
        INS_TRY(choose_window_of_samples(problem, sampled, &tone, err));
    const bool runs_in_full = !problem->request.step_limit && !problem->request.exported;
    return tone && (stated || sampled) && runs_in_full && ins_uses_window(&problem->model.recording)
               ? find_arrival(problem, drive, err)
               : INS_OK;
}
