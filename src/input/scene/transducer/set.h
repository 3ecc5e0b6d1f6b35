/* All of a scene's transducers, from their entries to the drive of a problem.
 *
 *     read -> (the caller checks that they fit its domain) -> aim -> load -> header
 *
 * After a change, go on from the check again. If there are ranks, all of them make these calls together. */
#ifndef INS_SCENE_TRANSDUCER_SET_H
#define INS_SCENE_TRANSDUCER_SET_H

#include "input/scene/transducer/set_state.h"

/* Reads the sections `transducers`, `target` and `placement`, any of which may be NULL. */
ins_status ins_transducer_set_read(ins_transducer_set *set, const ins_node *transducers,
                                   const ins_node *target, const ins_node *placement, ins_error *err);
void ins_transducer_set_close(ins_transducer_set *set); /* accepts a zeroed one */

/* `text` is a YAML map from a transducer's name, or its number from 1, to keys that replace those of its
 * entry. An item of the scene's `transmissions`, or NULL, is laid over that. They take the place of any
 * earlier change. On a failure nothing changes. */
ins_status ins_transducer_set_change(ins_transducer_set *set, const char *text, const ins_node *transmission,
                                     ins_error *err);
/* Checks that such an item says which transducers it changes. */
ins_status ins_transducer_set_check_transmission(const ins_transducer_set *set, const ins_node *transmission,
                                                 ins_error *err);

/* Checks what they lie in, focuses them in water, and fills `drive` but for its points. Does nothing if that
 * has been done since the last change. */
ins_status ins_transducer_set_aim(ins_transducer_set *set, ins_error *err);

/* Finds the placement, focuses through the medium, and completes `drive`. The first two move and delay
 * elements, so make their sensors afterwards. Their side runs are repeated only after a change to the
 * transducers, the grid or the tolerance for a steady field. */
ins_status ins_transducer_set_load(ins_transducer_set *set, ins_problem *problem, ins_error *err);

/* Multiplies every pressure, until the next aim: in the elements, the transducers, `drive` and the header's
 * vectors. */
void ins_transducer_set_scale(ins_transducer_set *set, double factor);

/* Adds the elements' positions, pressures, phases and delays, and what the search for a placement found. */
void ins_transducer_set_header(const ins_transducer_set *set, ins_header *header);

#endif
