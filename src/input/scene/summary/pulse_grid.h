/* How fine a grid the peaks of a pulse need, and a target at gas. */
#ifndef INS_SCENE_SUMMARY_PULSE_GRID_H
#define INS_SCENE_SUMMARY_PULSE_GRID_H

#include "base/stop.h"
#include "input/scene/medium/media.h"
#include "input/scene/transducer/target.h"
#include "problem/drive.h"

/* In points a wavelength; 0 if any grid will do. */
ins_status ins_points_for_pulse(const ins_wave *wave, const ins_media *media, const atomic_bool *stop,
                                double *points, ins_error *err);
double ins_points_for_target(const ins_target *target, const ins_media *media, double wavelength);

/* The same for a pulse at scanned bone, as far as the grid stays cheap. `wavelengths` is the domain's area or
 * volume, with the wavelength as the unit. */
double ins_points_for_scan(const ins_wave *wave, const ins_media *media, int dimensions, double wavelengths);

#endif
