/* From what a run has recorded at a point to the figures that safety standards use (IEC 62127-1). */
#ifndef INS_SCENE_SUMMARY_EXPOSURE_H
#define INS_SCENE_SUMMARY_EXPOSURE_H

#include "input/scene/summary/drive_pulse.h"
#include "input/scene/summary/kinks.h"
#include "input/scene/summary/sweep.h"

#include <math.h>

/* At a point, each is in Pa. The intensity is there as the amplitude of the tone that has the same pulse
 * average: I_SPPA is its square over 2 rho c. */
enum { INS_PEAK_PRESSURE, INS_PEAK_RAREFACTION, INS_PULSE_AVERAGE, INS_FIGURES };

typedef struct {
    ins_grid_result result;
    ins_drive_pulse drive;
    ins_kinks kinks;
    double alone_at_target; /* the greatest mean of p^2 that one of several pulses gives there; or 0 */
} ins_exposure;

static inline void ins_exposure_figures(const ins_exposure *exposure, const float *values,
                                        float figures[INS_FIGURES])
{
    if (exposure->result.phasor) {
        const float amplitude = sqrtf(values[0] * values[0] + values[1] * values[1]);
        figures[INS_PEAK_PRESSURE] = figures[INS_PEAK_RAREFACTION] = figures[INS_PULSE_AVERAGE] = amplitude;
        return;
    }
    if (exposure->result.count == 1) {
        figures[INS_PEAK_PRESSURE] = fmaxf(0, ins_decode(exposure->result.channels[0].encoding, values[0]));
        figures[INS_PEAK_RAREFACTION] = figures[INS_PULSE_AVERAGE] = 0;
        return;
    }
    const float high = values[INS_HIGHS] > 0 ? sqrtf(values[INS_HIGHS]) : 0;
    const float low = values[INS_LOWS] < 0 ? sqrtf(-values[INS_LOWS]) : 0;
    figures[INS_PEAK_PRESSURE] = high > low ? high : low;
    figures[INS_PEAK_RAREFACTION] = low;
    /* Without the pulse average, the wave is taken to keep the drive's shape. */
    const ins_pulse_figures *drive = &exposure->drive.figures;
    figures[INS_PULSE_AVERAGE] =
        exposure->result.count > INS_SQUARES ? sqrtf(fmaxf(0, 2 * values[INS_SQUARES]))
        : drive->peak > 0 ? (high + low) / 2 * (float)(sqrt(2 * drive->mean_square) / drive->peak)
                          : 0;
}

/* Raises `squares` to the square of the first figure, from rows of the first two channels. */
static inline void ins_exposure_raise_squares(const ins_exposure *exposure, const float *restrict first,
                                              const float *restrict second, int count,
                                              float *restrict squares)
{
    const bool phasor = exposure->result.phasor;
    for (int x = 0; x < count; x += INS_SWEEP_BLOCK) {
        float own[INS_SWEEP_BLOCK];
        if (phasor)
            for (int i = 0; i < INS_SWEEP_BLOCK; i++)
                own[i] = first[x + i] * first[x + i] + second[x + i] * second[x + i];
        else if (exposure->result.channels[0].encoding == INS_AS_IT_IS)
            for (int i = 0; i < INS_SWEEP_BLOCK; i++)
                own[i] = first[x + i] * first[x + i];
        else
            for (int i = 0; i < INS_SWEEP_BLOCK; i++)
                own[i] = first[x + i] > -second[x + i] ? first[x + i] : -second[x + i];
        for (int i = 0; i < INS_SWEEP_BLOCK; i++)
            squares[x + i] = own[i] > squares[x + i] ? own[i] : squares[x + i];
    }
}

/* MI: the peak rarefaction in MPa over the square root of the frequency in MHz. */
static inline double ins_mechanical_index(double rarefaction, double frequency)
{
    return 1e-6 * rarefaction / sqrt(1e-6 * frequency);
}

#endif
