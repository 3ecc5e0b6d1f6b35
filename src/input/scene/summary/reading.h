/* The figures at chosen positions. */
#ifndef INS_SCENE_SUMMARY_READING_H
#define INS_SCENE_SUMMARY_READING_H

#include "input/scene/medium/media.h"
#include "input/scene/summary/exposure.h"
#include "input/scene/summary/resample.h"

typedef struct {
    double position[3];
    int material;
    double figures[INS_FIGURES]; /* in Pa, and the last in W/m^2; NaN outside the domain */
    double steepness;            /* of the wave around it */
} ins_reading;

/* What a run must follow, for the figures at a position. It is not wanted outside the domain. */
ins_trace ins_trace_for(const ins_kinks *kinks, const double position[3]);

/* The figures of the waveform that a finished run has followed. A tone's mean square is its last window's. */
ins_status ins_measure_trace(ins_sim *sim, const ins_model *model, ins_pulse_figures *figures,
                             ins_error *err);

/* From the model's trace, which must be for this position, or else from the exposure's maps. */
ins_status ins_read_at(const ins_exposure *exposure, const ins_model *model, const ins_media *media,
                       const double position[3], ins_reading *reading, ins_error *err);

/* Fills the rasters with the peak pressure, and with NaN outside the domain. */
ins_status ins_sample_pressure(const ins_exposure *exposure, const ins_raster *rasters, int count,
                               ins_error *err);

#endif
