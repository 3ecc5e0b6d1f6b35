/* The value of a waveform at any time. */
#ifndef INS_PROBLEM_WAVE_H
#define INS_PROBLEM_WAVE_H

#include "problem/defaults.h"
#include "problem/sinc.h"

/* Of a sampled wave, in Hz. Samples without a rate are `dt` apart. */
static inline double ins_sample_rate(const ins_wave *wave, double dt)
{
    return wave->sample_rate > 0 ? wave->sample_rate : 1 / dt;
}

/* In seconds; that of the ramp if it is a tone. Samples without a rate are `dt` apart. */
double ins_wave_length(const ins_wave *wave, const ins_defaults *defaults, double dt);

/* The largest size of a waveform. */
double ins_wave_peak(const ins_wave *wave);

/* Of a tone or a burst, at a time after its start. The carrier is cos(2 pi f time + phase). */
double ins_wave_at(const ins_wave *wave, const ins_defaults *defaults, double time, double phase);

/* `count` values, `stride` apart. All before and after them are 0. */
typedef struct {
    const float *values;
    int64_t count, stride;
} ins_series;

/* Of sampled waves, the column that has the largest sample. */
ins_series ins_loudest_series(const ins_wave *wave);

/* Interpolates at a fractional index. A `width` above 1 first removes what a grid of samples that many times
 * coarser could not hold. */
double ins_series_at(const ins_series *series, const ins_sinc_kernel *kernel, double index, double width);

#endif
