/* What the figures need to know of the drive's own waveform. */
#ifndef INS_SCENE_SUMMARY_DRIVE_PULSE_H
#define INS_SCENE_SUMMARY_DRIVE_PULSE_H

#include "base/log.h"
#include "base/stop.h"
#include "input/scene/summary/pulse.h"
#include "problem/drive.h"

#include <math.h>

/* Pulses are parted by so many periods below this share of the peak. */
enum { INS_SILENT_PERIODS = 2 };
#define INS_SILENT_SHARE 0.02

typedef struct {
    /* A tone has the figures of its amplitude. Of several pulses, the mean square is the strongest one's, and
     * the duration is that which gives the integral of all. */
    ins_pulse_figures figures;
    double frequency;     /* for MI: the carrier, or that of the samples; 0 if the wave states none */
    int pulses;           /* that silence parts */
    double start, length; /* of the strongest one, in s */
    bool abrupt;          /* it is as flat as a tone, and starts or ends within a period */
    double shown;         /* the time that it takes to show its figures */
} ins_drive_pulse;

/* The duration of each pulse, in periods. A Hann burst of one cycle has less than the constant. */
#define INS_PERIODS_OF_ONE_CYCLE 0.7
static inline double ins_pulse_periods(const ins_drive_pulse *drive)
{
    return drive->pulses > 0 ? drive->figures.duration * drive->frequency / drive->pulses : INFINITY;
}

/* That of the strongest half cycle in a wave of samples that have a rate; 0 for silence. */
double ins_frequency_of_samples(const ins_wave *wave);

/* Samples must have a rate. If `log` is given, warns if they do not fit the wave's frequency. */
ins_status ins_measure_drive(const ins_wave *wave, const ins_log *log, const atomic_bool *stop,
                             ins_drive_pulse *drive, ins_error *err);

#endif
