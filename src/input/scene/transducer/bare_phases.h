/* Whether angles without a unit, which are radians, may have been meant as degrees. */
#ifndef INS_SCENE_TRANSDUCER_BARE_PHASES_H
#define INS_SCENE_TRANSDUCER_BARE_PHASES_H

#include <stdbool.h>

/* Starts zeroed but for `frequency`. */
typedef struct {
    double frequency; /* of the drive; may be 0 */
    double largest, last, last_place[3];
    bool begun, fractional, unrounded, jumps;
} ins_bare_phases;

/* In the order of the elements, each with its place. */
void ins_note_bare_phase(ins_bare_phases *phases, double phase, const double place[3]);
bool ins_may_be_degrees(const ins_bare_phases *phases);

#endif
