/* How fine a grid the safety figures need. validation/peaks.py holds the numbers to their bounds. */
#ifndef INS_SCENE_SUMMARY_RESOLUTION_H
#define INS_SCENE_SUMMARY_RESOLUTION_H

#include "input/scene/summary/drive_pulse.h"
#include "input/scene/transducer/set_state.h"

/* In points a wavelength. `drive` is the set's wave as measured. */
ins_status ins_points_for_figures(const ins_transducer_set *set, const ins_drive_pulse *drive, double *points,
                                  ins_error *err);

/* Whether the target lies so close to gas that its pressure goes as the slope of the wave. */
bool ins_is_target_at_gas(const ins_transducer_set *set);

#endif
