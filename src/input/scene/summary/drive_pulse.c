#include "input/scene/summary/drive_pulse.h"

#include "problem/wave.h"

#include <stdlib.h>

/* In cycles a sample, from the half cycle with the most energy. Each ends where the signal crosses 0, or
 * falls silent. */
static double working_frequency(ins_series series, double silence)
{
    const int64_t count = series.count;
    double start = 0, energy = 0, most = 0, frequency = 0;
    for (int64_t n = 1; n < count; n++) {
        const float last = series.values[(n - 1) * series.stride], next = series.values[n * series.stride];
        const double before = fabsf(last), now = fabsf(next);
        const bool crosses = (last < 0) != (next < 0);
        energy += before * before;
        if (!crosses && n < count - 1 && fmax(before, now) > silence)
            continue;
        const double end = (double)n - (crosses ? now / (before + now) : 0);
        frequency = energy > most ? 0.5 / (end - start) : frequency;
        most = fmax(most, energy);
        start = end;
        energy = 0;
    }
    return frequency;
}

double ins_frequency_of_samples(const ins_wave *wave)
{
    const double silence = INS_SILENT_SHARE * ins_wave_peak(wave);
    return wave->sample_rate * fmin(working_frequency(ins_loudest_series(wave), silence), 0.5);
}

static void check_frequency(const ins_log *log, double stated, double found)
{
    if (found < 0.7 * stated || found > 1.4 * stated)
        ins_say(
            log, INS_LOG_WARNING,
            "the drive's samples oscillate at %.4g kHz, which MI is taken at, but its \"frequency\" is %.4g "
            "kHz. Check that, the sample rate, and whether the samples have an offset",
            1e-3 * found, 1e-3 * stated);
}

static int64_t first_above(const float *signal, int64_t first, int64_t count, double level)
{
    while (first < count && fabsf(signal[first]) <= level)
        first++;
    return first;
}

static int64_t end_of_pulse(const float *signal, int64_t first, int64_t count, double silence)
{
    int64_t end = first + 1;
    for (int64_t n = end; n < count && n - end < (int64_t)INS_SILENT_PERIODS * INS_PULSE_SAMPLES; n++)
        end = fabsf(signal[n]) > silence ? n + 1 : end;
    return end;
}

/* Whether it comes near its peak within a period of silence, going forward or back. */
static bool is_abrupt(const float *signal, int64_t direction, int64_t count, double peak)
{
    int64_t sounding = 0;
    for (int64_t n = 0; n < count && fabsf(signal[n * direction]) < 0.8 * peak; n++)
        sounding += sounding > 0 || fabsf(signal[n * direction]) > INS_SILENT_SHARE * peak;
    return sounding < INS_PULSE_SAMPLES;
}

/* A pulse with under 5 % of the whole energy and a third of the peak does not count. A drive has shown its
 * figures with 90 % of its energy or, if it is as flat as a tone, after some periods in full strength. */
static ins_drive_pulse measure_pulses(const float *signal, int64_t count, double rate,
                                      const atomic_bool *stop)
{
    enum { FLAT_PERIODS = 10 };
    const ins_pulse_figures whole = ins_measure_pulse(signal, count, rate);
    const double integral = whole.mean_square * whole.duration, silence = INS_SILENT_SHARE * whole.peak;
    ins_drive_pulse drive = {.figures = whole, .shown = whole.end};
    double strongest = 0;
    for (int64_t first, end = 0;
         (first = first_above(signal, end, count, silence)) < count && !ins_stop_requested(stop);) {
        end = end_of_pulse(signal, first, count, silence);
        const ins_pulse_figures one = ins_measure_pulse(signal + first, end - first, rate);
        if (one.mean_square * one.duration <= 0.05 * integral && one.peak <= whole.peak / 3)
            continue;
        drive.pulses++;
        if (one.mean_square > strongest) {
            strongest = one.mean_square;
            drive.start = (double)first / rate;
            drive.length = (double)(end - first) / rate;
        }
    }
    if (drive.pulses > 1 && strongest > 0) {
        drive.figures.mean_square = strongest;
        drive.figures.duration = integral / strongest;
    }
    if (drive.figures.mean_square > 0.47 * whole.peak * whole.peak) {
        const int64_t risen = first_above(signal, 0, count, 0.98 * whole.peak);
        drive.shown = fmin(drive.shown, ((double)risen + FLAT_PERIODS * INS_PULSE_SAMPLES) / rate);
        drive.abrupt =
            is_abrupt(signal, 1, count, whole.peak) || is_abrupt(signal + count - 1, -1, count, whole.peak);
    }
    return drive;
}

ins_status ins_measure_drive(const ins_wave *wave, const ins_log *log, const atomic_bool *stop,
                             ins_drive_pulse *drive, ins_error *err)
{
    static const ins_defaults no_ramp = {0}; /* only a tone has one */
    const double length = wave->kind == INS_TONE_WAVE ? 0 : ins_wave_length(wave, &no_ramp, 0);
    *drive =
        (ins_drive_pulse){.figures = {.peak = 1, .rarefaction = 1, .duration = INFINITY, .mean_square = 0.5},
                          .frequency = wave->frequency};
    if (wave->kind == INS_TONE_WAVE || wave->kind == INS_NO_WAVE)
        return INS_OK;
    const bool sampled = wave->kind == INS_SAMPLED_WAVE;
    const double rate = wave->frequency > 0 ? INS_PULSE_SAMPLES * wave->frequency : wave->sample_rate;
    const int64_t count = 1 + (int64_t)(length * rate);
    float *signal = calloc((size_t)count, sizeof *signal);
    if (!signal)
        return ins_fail(err, INS_ENOMEM, "too little memory for the drive's waveform");
    if (sampled) {
        const ins_series series = ins_loudest_series(wave);
        ins_sinc_kernel kernel;
        ins_kernel_fill(&kernel);
        for (int64_t n = 0; n < count && !ins_stop_requested(stop); n++)
            signal[n] = (float)ins_series_at(&series, &kernel, (double)n / rate * wave->sample_rate, 1);
    } else {
        for (int64_t n = 0; n < count; n++)
            signal[n] = (float)ins_wave_at(wave, &no_ramp, (double)n / rate, -INS_PI / 2);
    }
    if (!ins_stop_requested(stop))
        *drive = measure_pulses(signal, count, rate, stop);
    const bool own_frequency = sampled && wave->frequency > 0 && drive->pulses > 0;
    drive->frequency = own_frequency ? rate * working_frequency((ins_series){signal, count, 1},
                                                                INS_SILENT_SHARE * drive->figures.peak)
                                     : wave->frequency;
    if (own_frequency && log)
        check_frequency(log, wave->frequency, drive->frequency);
    free(signal);
    return ins_check_stop(stop, err);
}
