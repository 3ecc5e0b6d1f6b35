/* Focusing through the medium: the elements listen to a point source at the focus, and each is then delayed
 * by as much as it heard early. */
#include "base/os/parallel.h"
#include "base/stop.h"
#include "input/scene/transducer/steps.h"
#include "problem/wave.h"

/* A longer burst is focused as a tone is. The echoes within a skull have then built up. */
#define LONGEST_PULSE 10 /* cycles */

typedef struct {
    const ins_transducer_set *set;
    const ins_transducer *transducer;
    ins_series sent; /* of a sampled drive: the loudest column, as an apodization may silence others */
    ins_pool pool;
    ins_point_source source;
    ins_weights sensor_weights;
    double *arrivals; /* at each element; for a tone, but for whole periods */
    /* Of a pulse. */
    double dt, length;
    double slowness;          /* the greatest in the medium, over that of the transducer's fluid */
    int64_t samples, pattern; /* the middle of what is listened for, in `heard` */
    float *heard;             /* [element][sample], and then a row for what is listened for */
} listening;

ins_status ins_make_point_source(const ins_transducer_set *set, const double position[3],
                                 ins_point_source *source, ins_error *err)
{
    const ins_element point = ins_point_element(position);
    const ins_matter there = ins_media_at(set->media, position);
    const ins_spreader spreader = ins_spreader_of(set);
    INS_TRY(ins_spread_elements(&spreader, &point, 1, INS_RADIATING, 0, &source->weights, err));
    source->excitation = (ins_excitation){.amplitude = 1, .speed = there.speed, .density = there.density};
    source->drive = (ins_drive){.wave = {INS_TONE_WAVE, set->wave->frequency, .ramp = -1},
                                .element_count = 1,
                                .elements = &source->excitation,
                                .entries = source->weights.count,
                                .point = source->weights.point,
                                .weight = source->weights.weight};
    return INS_OK;
}

/* For samples, those of a tone burst with the same peak and energy. */
static double cycles_of(const ins_wave *wave, ins_series sent)
{
    double energy = 0, peak = 0;
    for (int64_t n = 0; n < sent.count; n++) {
        const double value = sent.values[n * sent.stride];
        energy += value * value;
        peak = fmax(peak, value * value);
    }
    return peak > 0 ? 2 * energy / peak / wave->sample_rate * wave->frequency : wave->cycles;
}

static ins_status send_pulse(listening *run, ins_error *err)
{
    ins_wave *wave = &run->source.drive.wave;
    *wave = *run->set->wave;
    if (wave->kind == INS_BURST_WAVE) {
        run->length = wave->cycles / wave->frequency;
        return INS_OK;
    }
    float *samples;
    INS_TAKE(&run->pool, samples, wave->sample_count, err);
    for (int64_t n = 0; n < wave->sample_count; n++)
        samples[n] = run->sent.values[n * run->sent.stride];
    wave->samples = samples;
    wave->columns = 1;
    run->length = (double)(wave->sample_count + INS_REACH) / wave->sample_rate;
    return INS_OK;
}

static ins_status keep_samples(void *context, const ins_model *model, const ins_samples *samples,
                               ins_error *err)
{
    listening *run = context;
    if (!run->heard) {
        run->dt = model->dt;
        run->samples = model->steps;
        INS_TAKE(&run->pool, run->heard, run->samples * (run->transducer->count + 1), err);
        const ins_source *sent = model->sources; /* a point radiates the rate of change of this */
        for (int64_t n = 0; n + 1 < sent->steps; n++)
            run->heard[run->samples * run->transducer->count + n] = sent->signal[n + 1] - sent->signal[n];
    }
    float *heard =
        run->heard + samples->first_sensor * run->samples + model->recording.first_step + samples->first;
    for (int64_t n = 0; n < samples->count; n++)
        for (int64_t e = 0; e < samples->sensors; e++)
            heard[e * run->samples + n] = samples->values[n * samples->stride + e];
    return INS_OK;
}

/* Of an element's samples around `centre` with the pattern. */
static double correlation(const listening *run, int64_t element, int64_t centre)
{
    const int64_t half = (int64_t)(run->length / run->dt / 2) + 1, own = run->pattern % run->samples;
    const float *heard = run->heard + element * run->samples + centre, *model = run->heard + run->pattern;
    double sum = 0;
    for (int64_t n = -ins_min(half, ins_min(own, centre));
         n <= half && n + ins_max(own, centre) < run->samples; n++)
        sum += heard[n] * model[n];
    return sum;
}

/* The direct sound is no later than the slowest wave on a straight line, but for a period. An echo may be
 * louder. */
static void time_pulses(void *context, int64_t first, int64_t end, int thread)
{
    const listening *run = context;
    const int64_t own = run->pattern % run->samples, spread = run->samples - (int64_t)(run->length / run->dt);
    const double frequency = run->set->wave->frequency, period = frequency > 0 ? 1 / frequency : run->length;
    (void)thread;
    for (int64_t e = first; e < end && !ins_stop_requested(run->set->settings->stop); e++) {
        const double latest = (run->transducer->times_to_focus[e] * run->slowness + period) / run->dt;
        const int64_t last = ins_min(run->samples - 1, own + (int64_t)fmin((double)spread, latest));
        int64_t best = 1;
        double top = -INFINITY;
        for (int64_t n = ins_max(1, own - spread); n < last; n++) {
            const double match = correlation(run, e, n);
            best = match > top ? n : best;
            top = fmax(top, match);
        }
        const double before = correlation(run, e, best - 1), after = correlation(run, e, best + 1),
                     bend = before - 2 * top + after;
        run->arrivals[e] =
            ((double)best + (bend < 0 ? (before - after) / (2 * bend) : 0)) * run->dt - run->length / 2;
    }
}

static ins_status read_pulses(void *context, ins_sim *sim, ins_error *err)
{
    listening *run = context;
    (void)sim;
    const int64_t all = run->samples * run->transducer->count;
    if (run->set->settings->resumed_format == 1) { /* it listened for the loudest sound, however late */
        run->slowness = INFINITY;
        for (int64_t i = 0; i < all; i++)
            run->pattern = fabsf(run->heard[i]) > fabsf(run->heard[run->pattern]) ? i : run->pattern;
    } else {
        run->pattern = all + (int64_t)round(run->length / 2 / run->dt);
        run->length = 2 * (double)(run->pattern - all) * run->dt;
    }
    ins_parallel_for(run->set->settings->placement.threads, run->transducer->count, time_pulses, run);
    return ins_check_stop(run->set->settings->stop, err);
}

static ins_status keep_phases(void *context, const ins_samples *samples, ins_error *err)
{
    const listening *run = context;
    (void)err;
    for (int64_t e = 0; e < samples->sensors; e++)
        run->arrivals[samples->first_sensor + e] =
            -samples->values[e] / (2 * INS_PI * run->set->wave->frequency);
    return INS_OK;
}

static ins_status read_phases(void *context, ins_sim *sim, ins_error *err)
{
    return ins_sim_read_sensors(sim, INS_P, INS_TONE + 1, (ins_sample_sink){keep_phases, context}, err);
}

static ins_status listen(listening *run, bool as_tone, ins_problem *problem, ins_error *err)
{
    const ins_transducer *transducer = run->transducer;
    const ins_spreader spreader = ins_spreader_of(run->set);
    ins_trial trial = {
        .drive = &run->source.drive, .read = as_tone ? read_phases : read_pulses, .context = run};
    INS_TAKE(&run->pool, run->arrivals, transducer->count, err);
    INS_TRY(ins_make_point_source(run->set, transducer->focus, &run->source, err));
    INS_TRY(ins_spread_elements(&spreader, transducer->elements, transducer->count, INS_RECEIVING, 0,
                                &run->sensor_weights, err));
    INS_TRY(ins_weights_as_sensors(&run->sensor_weights, transducer->count, &run->pool,
                                   &trial.recording.sensors, err));
    if (as_tone) {
        ins_want_tones(&trial.recording, INS_TONE, 1);
    } else {
        INS_TRY(send_pulse(run, err));
        run->slowness = ins_transducer_fluid(run->set, transducer).speed / problem->request.slowest;
        trial.recording.wanted[INS_P][INS_SERIES] = true;
        trial.samples = keep_samples;
    }
    INS_TRY(ins_problem_try(problem, &trial, err));
    return ins_broadcast(problem->model.ranks, 0, run->arrivals,
                         (size_t)transducer->count * sizeof *run->arrivals, err);
}

/* A phase leaves the whole periods open. Each element gets the correction that is nearest to their mean. */
static void unwrap(double *corrections, int count, double period)
{
    double sum[2] = {0};
    for (int e = 0; e < count; e++) {
        sum[0] += cos(2 * INS_PI * corrections[e] / period);
        sum[1] += sin(2 * INS_PI * corrections[e] / period);
    }
    const double mean = atan2(sum[1], sum[0]) / (2 * INS_PI) * period;
    for (int e = 0; e < count; e++)
        corrections[e] = mean + remainder(corrections[e] - mean, period);
}

ins_status ins_focus_through_medium(const ins_transducer_set *set, ins_transducer *transducer,
                                    ins_problem *problem, ins_error *err)
{
    const ins_wave *wave = set->wave;
    /* A run that was paused in format 1 must go on with the delays that it began with. */
    const bool resumed = set->settings->resumed_format == 1;
    listening run = {set, transducer, .sent = {wave->samples, wave->sample_count, wave->columns}};
    if (wave->kind == INS_SAMPLED_WAVE && !resumed)
        run.sent = ins_loudest_series(wave);
    const bool as_tone =
        wave->kind == INS_TONE_WAVE || (cycles_of(wave, run.sent) > LONGEST_PULSE && !resumed);
    ins_say(set->settings->log, INS_LOG_INFO, "Focusing  transducer %d, by a run from its focus",
            (int)(transducer - set->transducers) + 1);
    const ins_status status = listen(&run, as_tone, problem, err);
    double *corrections = transducer->corrections;
    for (int e = 0; status == INS_OK && e < transducer->count; e++)
        corrections[e] = transducer->times_to_focus[e] - run.arrivals[e];
    if (status == INS_OK && as_tone && wave->kind != INS_TONE_WAVE)
        unwrap(corrections, transducer->count, 1 / wave->frequency);
    ins_weights_free(&run.source.weights);
    ins_weights_free(&run.sensor_weights);
    ins_pool_clear(&run.pool);
    return status;
}
