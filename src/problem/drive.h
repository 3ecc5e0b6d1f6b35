/* Sources as users state them: elements that share a waveform, in Pa or m/s. */
#ifndef INS_PROBLEM_DRIVE_H
#define INS_PROBLEM_DRIVE_H

#include "model/model.h"

typedef enum { INS_NO_WAVE, INS_TONE_WAVE, INS_BURST_WAVE, INS_SAMPLED_WAVE } ins_wave_kind;
typedef enum { INS_HANN, INS_GAUSSIAN, INS_RECTANGULAR } ins_envelope;

/* The waveform s(t). The carrier of a tone or a burst is a sine or a cosine, as the input's defaults say. */
typedef struct {
    ins_wave_kind kind;
    double frequency; /* optional for samples */
    double ramp;      /* periods over which a tone rises; negative for the default */
    double cycles;    /* of a burst */
    int envelope;     /* of a burst: an ins_envelope */

    const float *samples; /* [sample_count][columns] */
    int64_t sample_count;
    int64_t columns;    /* 1, or one for each element */
    double sample_rate; /* 0 if sample n enters in step n, as in k-Wave */
} ins_wave;

/* An element radiates amplitude * s(t - delay), and `phase` advances the carrier of s. */
typedef struct {
    double amplitude, delay, phase;
    double speed, density; /* of the fluid around it; 0 to read them from the grid at each of its points */
} ins_excitation;

typedef struct {
    bool imposed; /* the signal replaces the field at the points, and is not added to it */
    ins_wave wave;
    int64_t element_count; /* 1 if all points share one signal */
    const ins_excitation *elements;

    /* Where the elements lie. These may be set as late as the input's `load`. */
    int64_t entries;
    const int64_t *point;   /* x + Nx (y + Ny z), on the grid with its PML */
    const int64_t *element; /* NULL: all 0 */
    /* The delta function of the element's surface, in 1/m: 1 / spacing on a plane of grid points. If the
     * drive is imposed, a plain factor. */
    const float *weight;
} ins_drive;

static inline double ins_latest_delay(const ins_drive *drive)
{
    double latest = 0;
    for (int64_t e = 0; e < drive->element_count; e++)
        latest = drive->elements[e].delay > latest ? drive->elements[e].delay : latest;
    return latest;
}

/* How many steps before the pressure of a step its source acts. Velocity is half a step behind, and what is
 * added belongs to the middle of the update. */
static inline double ins_drive_lag(const ins_drive *drive, ins_quantity target)
{
    return (target == INS_P ? 0 : 0.5) + (drive->imposed ? 0 : 0.5);
}

#endif
