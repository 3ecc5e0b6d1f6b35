/* How a grid carries a shock. Its band cuts the shock off, which then rings. A front without ripple is five
 * points wide, and on a coarse grid that would weaken the harmonics, the intensity and the heating. So only a
 * fine grid gets one. On a coarse grid the ripple stays, and is kept out of the recorded rarefaction. */
#ifndef INS_PROBLEM_SHOCKS_H
#define INS_PROBLEM_SHOCKS_H

#include "problem/problem.h"

/* Whether a shock rings on a grid with so many points a wavelength. */
bool ins_shocks_ring(double points);

/* The viscosity for the problem's grid and drive. All 0 in a linear medium. */
ins_shocks ins_shocks_for(const ins_problem *problem);

/* Whether the viscosity that was chosen still suits the request. */
bool ins_shocks_hold(const ins_problem *problem);

/* Whether the least pressures must be recorded without the ripple of shocks. */
bool ins_troughs_ring(const ins_problem *problem);

#endif
