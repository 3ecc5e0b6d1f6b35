/* What a grid shows of a wave that has steepened. A run measures each point's ripple: the greatest size of
 * the part of its pressure at the top of the grid's band. The steepness is that over the greatest size of the
 * pressure. docs/loss.md gives the errors behind these limits. */
#ifndef INS_MODEL_STEEPNESS_H
#define INS_MODEL_STEEPNESS_H

#include "model/model.h"

#include <math.h>

#define INS_RINGING_STEEPNESS 0.0275     /* from which troughs are filtered. Beside a gas, that blunts them */
#define INS_MOST_STEEPNESS 0.055         /* at which the extremes and the heating hold */
#define INS_MOST_STEEPNESS_OF_MEANS 0.09 /* the intensity, and a rarefaction that has passed no filter */

/* In a wavelength: what it takes at a shock to give these. */
enum { INS_POINTS_FOR_TROUGHS = 10, INS_POINTS_FOR_PLANE_HEATING = 16, INS_POINTS_FOR_INTENSITY = 24 };

#define INS_FOCAL_ASYMMETRY 1.8 /* a focus has more compression over rarefaction, and a round trough */

/* A sawtooth's trough lies at its shock, so the filter of troughs cuts it short by up to 3.7 / points. Its
 * peak rings 20 to 30 % high. This gives the lesser of those two bounds, or for another wave 1. */
static inline double ins_sawtooth_factor(const ins_model *model, double steepness, double peak,
                                         double rarefaction)
{
    const double of_sawtooth = 0.16, ratio = peak / rarefaction, points = model->recording.steep.points;
    return steepness > of_sawtooth && ratio < INS_FOCAL_ASYMMETRY
               ? fmax(1, fmin(1.03 + 3.7 / points, ratio / (1.305 - 1.25 / points)))
               : 1;
}

#endif
