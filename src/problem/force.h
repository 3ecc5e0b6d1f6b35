/* An added velocity is a force at a grid point. The solver's velocities lie between the points, so the force
 * is spread over those along its axis. */
#ifndef INS_PROBLEM_FORCE_H
#define INS_PROBLEM_FORCE_H

#include "problem/problem.h"
#include "problem/sinc.h"

/* INS_TAPS taps for each stated point in turn. */
typedef struct {
    int64_t *point;
    float *share; /* of the velocity that the stated point would gain */
    float *density;
    float *own_density; /* one for each stated point */
} ins_force_taps;

ins_status ins_spread_force(const ins_problem *problem, int axis, const int64_t *points, int64_t count,
                            ins_pool *pool, ins_force_taps *taps, ins_error *err);

/* The stated point that a tap belongs to. */
static inline int64_t ins_stated_point(const int64_t *tap_points, int64_t tap)
{
    return tap_points[tap - tap % INS_TAPS + INS_REACH];
}

#endif
