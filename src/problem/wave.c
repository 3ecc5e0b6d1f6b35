#include "problem/wave.h"

#include "base/numbers.h"

#include <math.h>

static double ramp_of(const ins_wave *wave, const ins_defaults *defaults)
{
    return wave->ramp < 0 ? defaults->ramp : wave->ramp;
}

double ins_wave_length(const ins_wave *wave, const ins_defaults *defaults, double dt)
{
    switch (wave->kind) {
    case INS_TONE_WAVE: return ramp_of(wave, defaults) / wave->frequency;
    case INS_BURST_WAVE: return wave->cycles / wave->frequency;
    case INS_SAMPLED_WAVE:
        return (double)(wave->sample_count + INS_REACH) *
               (wave->sample_rate > 0 ? 1 / wave->sample_rate : dt);
    default: return 0;
    }
}

double ins_wave_peak(const ins_wave *wave)
{
    float peak = wave->kind != INS_SAMPLED_WAVE;
    for (int64_t i = 0; wave->kind == INS_SAMPLED_WAVE && i < wave->sample_count * wave->columns; i++)
        peak = fabsf(wave->samples[i]) > peak ? fabsf(wave->samples[i]) : peak;
    return peak;
}

/* `part` runs from 0 to 1 over the burst. The Gaussian is cut off at three standard deviations. */
static double burst_envelope(int envelope, double part)
{
    if (part < 0 || part > 1)
        return 0;
    return envelope == INS_HANN       ? pow(sin(INS_PI * part), 2)
           : envelope == INS_GAUSSIAN ? exp(-18 * pow(part - 0.5, 2))
                                      : 1;
}

static double envelope_at(const ins_wave *wave, const ins_defaults *defaults, double periods)
{
    const double ramp = ramp_of(wave, defaults);
    if (wave->kind == INS_BURST_WAVE)
        return burst_envelope(wave->envelope, periods / wave->cycles);
    return periods < 0 ? 0 : periods < ramp ? burst_envelope(INS_HANN, periods / ramp / 2) : 1;
}

/* Of the carrier's part that would jump at an end, what is left out so many periods from there. */
static double jump_left_out(double periods)
{
    return periods < 0.5 ? cos(2 * INS_PI * periods) * pow(cos(INS_PI * periods), 2) : 0;
}

/* A focus differentiates the wave, so a jump would give it a peak without limit. */
double ins_wave_at(const ins_wave *wave, const ins_defaults *defaults, double time, double phase)
{
    const double periods = time * wave->frequency, envelope = envelope_at(wave, defaults, periods);
    if (envelope == 0)
        return 0;
    const double carrier = cos(2 * INS_PI * periods + phase);
    if (wave->kind != INS_BURST_WAVE || wave->envelope != INS_RECTANGULAR || defaults->first_format)
        return envelope * carrier;
    return carrier - cos(phase) * jump_left_out(periods) -
           cos(2 * INS_PI * wave->cycles + phase) * jump_left_out(wave->cycles - periods);
}

static double interpolated(const ins_series *series, const ins_sinc_kernel *kernel, double index)
{
    float taps[2 * INS_REACH];
    const int64_t first = ins_kernel_taps(kernel, index, taps);
    double sum = 0;
    for (int64_t i = ins_max(first, 0); i < ins_min(first + INS_COUNT(taps), series->count); i++)
        sum += taps[i - first] * series->values[i * series->stride];
    return sum;
}

/* The nearest entry of the kernel's table, for |x| < INS_REACH. */
static float kernel_at(const ins_sinc_kernel *kernel, double x)
{
    const double above = ceil(x);
    const int fraction = (int)((above - x) * (INS_COUNT(kernel->taps) - 1) + 0.5);
    return kernel->taps[fraction][ins_max(0, ins_min((int)above + INS_REACH - 1, 2 * INS_REACH - 1))];
}

double ins_series_at(const ins_series *series, const ins_sinc_kernel *kernel, double index, double width)
{
    const double reach = INS_REACH * fmax(width, 1);
    if (!(index > -reach && index < (double)series->count + reach))
        return 0;
    if (width <= 1)
        return index != floor(index)                         ? interpolated(series, kernel, index)
               : index >= 0 && index < (double)series->count ? series->values[(int64_t)index * series->stride]
                                                             : 0;
    const int64_t end = (int64_t)fmin(ceil(index + reach), (double)series->count);
    double sum = 0;
    for (int64_t i = (int64_t)fmax(floor(index - reach) + 1, 0); i < end; i++)
        sum += kernel_at(kernel, ((double)i - index) / width) * series->values[i * series->stride];
    return sum / width;
}

ins_series ins_loudest_series(const ins_wave *wave)
{
    int64_t largest = 0;
    for (int64_t i = 0; i < wave->sample_count * wave->columns; i++)
        largest = fabsf(wave->samples[i]) > fabsf(wave->samples[largest]) ? i : largest;
    return (ins_series){wave->samples + largest % wave->columns, wave->sample_count, wave->columns};
}
