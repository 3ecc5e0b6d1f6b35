/* Radians go far beyond a turn only if they were computed from distances and not wrapped. Then they have many
 * digits, and differ between two elements by no more than the wavenumber times their distance. Degrees are
 * round numbers, or differ by far more. */
#include "input/scene/transducer/bare_phases.h"

#include "base/numbers.h"
#include "input/scene/transducer/element.h"

#include <math.h>
#include <string.h>

#define SLOWEST_LIQUID 1000.0 /* m/s */
#define TURN (2 * INS_PI)

void ins_note_bare_phase(ins_bare_phases *phases, double phase, const double place[3])
{
    const double turns = phases->frequency * ins_distance(place, phases->last_place) / SLOWEST_LIQUID;
    phases->jumps |= phases->begun && fabs(phase - phases->last) > TURN * (1 + turns);
    phases->fractional |= phase != floor(phase);
    phases->unrounded |= fabs(remainder(phase, 0.01)) > 1e-7;
    phases->largest = fmax(phases->largest, fabs(phase));
    phases->begun = true;
    phases->last = phase;
    memcpy(phases->last_place, place, sizeof phases->last_place);
}

/* The sum of two wrapped phases reaches two turns. */
bool ins_may_be_degrees(const ins_bare_phases *phases)
{
    return phases->largest > (phases->fractional ? 2 * TURN : TURN) && (!phases->unrounded || phases->jumps);
}
