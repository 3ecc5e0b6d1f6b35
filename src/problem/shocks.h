/* How a grid carries a shock. Its band cuts the shock off, which then rings. A front without ripple is five
 * points wide, and on a coarse grid that would weaken the harmonics, the intensity and the heating. So only a
 * fine grid gets one. On a coarse grid the ripple stays, and is kept out of the recorded rarefaction. */
#ifndef INS_PROBLEM_SHOCKS_H
#define INS_PROBLEM_SHOCKS_H

#include "problem/problem.h"

/* A shock forms where the shock parameter, sigma, reaches 1. That is only estimated, so this lies below. */
#define INS_SHOCK_SIGMA 0.8
/* In a wavelength: what it takes at a shock to give the rarefaction, the intensity, and a plane wave's peak.
 */
enum { INS_POINTS_FOR_TROUGHS = 10, INS_POINTS_FOR_INTENSITY = 24, INS_POINTS_FOR_A_SHOCK = 144 };

/* At a position of a scene, or the greatest for NULL. 0 if the medium is linear or the drive is not known. */
double ins_shock_parameter(const ins_problem *problem, const double *position);

/* The points a wavelength that give a wave's peak compression and heating. Infinite for a beam's shock. */
double ins_points_for_steep_wave(double sigma, bool plane);

/* Whether the problem's grid has those, and whether it has the fewer that give the intensity. */
bool ins_grid_shows_peak(const ins_problem *problem, double sigma);
bool ins_grid_shows_intensity(const ins_problem *problem, double sigma);

/* Says what the grid does not show, and what would help. */
void ins_warn_of_shocks(const ins_problem *problem);

/* The viscosity for the problem's grid and drive. All 0 in a linear medium. */
ins_shocks ins_shocks_for(const ins_problem *problem);

/* Whether the viscosity that was chosen still suits the request. */
bool ins_shocks_hold(const ins_problem *problem);

/* Whether the least pressures must be recorded without the ripple of shocks. */
bool ins_troughs_ring(const ins_problem *problem);

/* The factor that makes up for that at the trough of a plane wave's sawtooth. It errs high. */
double ins_sawtooth_factor(const ins_problem *problem, double sigma);

#endif
