/* How a grid carries a shock. Its band cuts the shock off, which then rings. A front without ripple is five
 * points wide, and would weaken the harmonics, the intensity and the heating, and blunt the spike of a focus.
 * So only a plane wave on a fine grid gets one. Elsewhere the ripple stays, and the run measures it. */
#ifndef INS_PROBLEM_SHOCKS_H
#define INS_PROBLEM_SHOCKS_H

#include "problem/problem.h"

/* A shock forms where the shock parameter, sigma, reaches 1. That is only estimated, so this lies below. */
#define INS_SHOCK_SIGMA 0.8
enum { INS_POINTS_FOR_A_SHOCK = 144 }; /* in a wavelength; they give a plane wave's peak */

/* The points a wavelength that give a beam's peak compression and heating. Infinite for a shock. */
double ins_points_for_steep_beam(double sigma);

/* The viscosity for the problem's grid and drive. All 0 in a linear medium. */
ins_shocks ins_shocks_for(const ins_problem *problem);

/* Whether the viscosity that was chosen still suits the request. */
bool ins_shocks_hold(const ins_problem *problem);

/* How the results of a steep wave are recorded, once the sources are loaded. */
ins_steep_recording ins_choose_steep_recording(const ins_problem *problem);

/* Before a run, says if a shock is foreseen that the grid will not show. After it, says what was left out. */
void ins_warn_of_shocks(const ins_problem *problem);
void ins_warn_of_steepness(const ins_problem *problem);

#endif
