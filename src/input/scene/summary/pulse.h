/* The figures of one waveform, as IEC 62127-1 defines them. */
#ifndef INS_SCENE_SUMMARY_PULSE_H
#define INS_SCENE_SUMMARY_PULSE_H

#include <stdint.h>

enum { INS_PULSE_SAMPLES = 64 /* to a period */ };

typedef struct {
    double peak, rarefaction; /* the largest size of either sign, and of a negative value */
    double duration;          /* 1.25 times that in which the integral of the square rises from 10 to 90 %,
                               * on the short side of any step of it */
    double mean_square;       /* that integral over the duration */
    double end;               /* the time of those 90 % */
} ins_pulse_figures;

/* Silence gives zeros. */
ins_pulse_figures ins_measure_pulse(const float *signal, int64_t count, double sample_rate);

#endif
