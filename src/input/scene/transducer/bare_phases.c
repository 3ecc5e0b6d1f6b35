/* Radians go far beyond a turn only if they were computed from distances and not wrapped. Then they are not
 * round, and differ between two elements by no more than the wavenumber times their distance. Degrees are
 * round numbers, or differ by far more. */
#include "input/scene/transducer/bare_phases.h"

#include "base/numbers.h"
#include "input/scene/transducer/element.h"

#include <math.h>
#include <string.h>

#define SLOWEST_LIQUID 1000.0 /* m/s */
#define ROUND_STEP 0.05       /* it divides tenths and quarters */
#define TURN (2 * INS_PI)

/* A lone phase has no neighbour to vouch for it, so it needs more than two decimals. */
void ins_note_bare_phase(ins_bare_phases *phases, double phase, const double place[3])
{
    const double turns = phases->frequency * ins_distance(place, phases->last_place) / SLOWEST_LIQUID;
    phases->jumps |= phases->begun && fabs(phase - phases->last) > TURN * (1 + turns);
    phases->fractional |= phase != floor(phase);
    phases->unrounded |= fabs(remainder(phase, phases->begun ? ROUND_STEP : 0.01)) > 1e-7;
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
