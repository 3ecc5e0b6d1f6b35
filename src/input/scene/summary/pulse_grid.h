/* How fine a grid the peaks of a pulse need, and a target at gas. */
#ifndef INS_SCENE_SUMMARY_PULSE_GRID_H
#define INS_SCENE_SUMMARY_PULSE_GRID_H

#include "base/stop.h"
#include "input/scene/medium/media.h"
#include "input/scene/summary/drive_pulse.h"
#include "input/scene/transducer/target.h"

/* Both are in points a wavelength. `drive` is the wave as measured. */
ins_status ins_points_for_pulse(const ins_wave *wave, const ins_drive_pulse *drive, const ins_media *media,
                                int dimensions, const atomic_bool *stop, double *points, ins_error *err);
double ins_points_for_target(const ins_target *target, const ins_media *media, double wavelength);

#endif
