/* Whether a grid holds the edges of a sampled waveform. A focus differentiates the wave, so the part above
 * the grid's band counts by its amplitude times its frequency, and that of a jump has no bound. */
#ifndef INS_SCENE_SUMMARY_EDGES_H
#define INS_SCENE_SUMMARY_EDGES_H

#include "base/stop.h"
#include "problem/wave.h"

/* Whether the steepest slope of the samples, beyond their noise, is more than a grid holds. `width` is half
 * the sample rate over the grid's highest frequency. Only the first `sent` samples count. */
bool ins_loses_edges(const ins_wave *samples, double width, double sent);

/* The points a wavelength that hold the edges: `least` if that does, or if no affordable grid does. */
double ins_points_for_edges(const ins_wave *samples, double least, const atomic_bool *stop);

#endif
