/* Whether a grid holds the edges of a sampled waveform. On the axis of a bowl or a piston the pressure goes
 * as s(t) - s(t - lag), and the lag falls to 0 at a focus. So the grid's band must keep the extremes of that
 * difference, for every lag. */
#ifndef INS_SCENE_SUMMARY_EDGES_H
#define INS_SCENE_SUMMARY_EDGES_H

#include "base/stop.h"
#include "problem/wave.h"

/* Whether a grid of `points` a wavelength is sure to give too low a peak within `duration` seconds. The wave
 * has a sample rate and a frequency. */
ins_status ins_loses_edges(const ins_wave *wave, double points, double duration, const atomic_bool *stop,
                           bool *loses, ins_error *err);

/* Raises the points a wavelength until they hold the edges, unless no affordable grid does. */
ins_status ins_points_for_edges(const ins_wave *wave, const atomic_bool *stop, double *points,
                                ins_error *err);

#endif
