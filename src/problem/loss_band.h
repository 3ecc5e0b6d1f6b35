/* The frequencies over which a problem's loss has to be right. */
#ifndef INS_PROBLEM_LOSS_BAND_H
#define INS_PROBLEM_LOSS_BAND_H

#include "problem/problem.h"

/* Gives the frequency, the band and its centre, and no memories. The grid must have been chosen. */
ins_relaxation ins_loss_band(const ins_problem *problem);

/* The grid's points in a wavelength of the drive, or for samples, of the middle of their band; 0 if there is
 * none. */
double ins_points_for_drive(const ins_problem *problem);

#endif
