/* Contrasts of density beyond that of bone in tissue, such as lung, a foam, or a resin filled with tungsten.
 */
#ifndef INS_SCENE_MEDIUM_CONTRAST_H
#define INS_SCENE_MEDIUM_CONTRAST_H

#include "input/scene/medium/state.h"

/* The greatest density over the least, of the fluids that carry sound in the domain. It is 0 unless that is
 * great, or if only metal in ordinary tissue makes it so. */
float ins_great_contrast(const struct ins_media *media);

/* In a wavelength, for the shapes that carry shear waves; 0 if there are none. */
double ins_points_for_solids(const struct ins_media *media, double wavelength);

/* Refuses one that the grid cannot follow, also of a solid. */
ins_status ins_check_contrast(const struct ins_media *media, const ins_problem *problem, double spacing,
                              ins_error *err);

#endif
