/* What a run that is resumed began with. It holds in place of the defaults, which may have changed since. */
#ifndef INS_MODEL_PAUSED_H
#define INS_MODEL_PAUSED_H

#include <math.h>
#include <stdbool.h>

/* All 0 for a new run. */
typedef struct {
    double spacing, dt; /* in single precision, as its output has them */
    int points[3];      /* with the absorbing layer */
} ins_paused_grid;

/* Whether a value of a paused run is known, and is not the one that has been chosen now. */
static inline bool ins_paused_differs(double paused, double chosen)
{
    return paused > 0 && fabs(chosen / paused - 1) > 1e-6;
}

#endif
