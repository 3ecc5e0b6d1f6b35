/* The steady solver's absorbing layer. */
#ifndef INS_STEADY_SPONGE_H
#define INS_STEADY_SPONGE_H

#include "model/model.h"

#define INS_STRONGEST_SPONGE 2.0f

/* The sponge adds relative |k^2| + fixed k0^2 to k^2, where k0 = omega / c_ref. Both are complex. */
typedef struct {
    float relative[2], fixed[2];
} ins_sponge;

/* At index i of an axis. */
ins_sponge ins_sponge_at(const ins_model *model, int axis, int i);

/* Where the layers of two axes overlap. A sum of the real parts would slow the iteration. */
static inline ins_sponge ins_sponge_overlap(ins_sponge a, ins_sponge b)
{
    const float damping = a.relative[1] + b.relative[1];
    ins_sponge both = a.relative[0] > b.relative[0] ? a : b;
    both.relative[1] = damping < INS_STRONGEST_SPONGE ? damping : INS_STRONGEST_SPONGE;
    both.fixed[1] = a.fixed[1] + b.fixed[1];
    return both;
}

#endif
