/* Whether a run lasts until the sound has passed the places that its figures come from. */
#ifndef INS_SCENE_SUMMARY_ARRIVAL_H
#define INS_SCENE_SUMMARY_ARRIVAL_H

#include "input/scene/summary/outcome.h"

/* `user` names what rests on the figures, such as "a report", or is NULL. With one, a run that is too short
 * is refused. */

/* Before a run, sets `edges_lost`, with a warning or a refusal. Samples have a rate and a frequency. */
ins_status ins_check_edges(ins_outcome *outcome, const ins_wave *wave, const char *user, ins_error *err);

/* Likewise, whether a tone has settled. */
ins_status ins_check_rest(const ins_problem *problem, const char *user, bool *settled, ins_error *err);

/* Before a run of the scene's own transducers: the target and each focus. */
ins_status ins_check_arrival(const ins_outcome *outcome, const char *user, ins_error *err);

/* After it: makes the peaks of a material NaN, with a warning, if the sound has not passed their place or a
 * focus in that material, if echoes may still change them, or if the waveform's edges are lost. The first
 * matters to `user` only if every material is `reported`. */
ins_status ins_drop_unfinished_peaks(ins_outcome *outcome, const char *user, bool reported, ins_error *err);

#endif
