/* The pressure close to a much stiffer material, where the field is not smooth and interpolation errs. */
#ifndef INS_SCENE_SUMMARY_INTERFACES_H
#define INS_SCENE_SUMMARY_INTERFACES_H

#include "input/scene/medium/media.h"
#include "input/scene/summary/exposure.h"

/* A bit for each, as from ins_media_near. */
uint64_t ins_rigid_materials(const ins_media *media);
bool ins_is_beside_wall(const ins_media *media, uint64_t walls, const ins_domain *domain,
                        const double position[3]);

/* Moves a place on the grid that is beside a wall to where the narrow kernel gives its pressure. */
void ins_clear_wall(const ins_media *media, const ins_domain *domain, double index[3]);

/* Takes the place of ins_view_sample there. */
void ins_sample_beside_wall(const ins_media *media, const ins_slab_view *view, const double index[3],
                            float values[INS_MAX_CHANNELS]);

/* Lowers the figures that were interpolated at a place on the grid, whose matter is `own`, to what the points
 * on its own side of an interface support. */
void ins_limit_at_interface(const ins_exposure *exposure, const ins_media *media, const ins_slab_view *view,
                            const double index[3], const ins_matter *own, float figures[INS_FIGURES]);

/* Holds the mean square that was interpolated at a place to the greatest share of the extremes' squares that
 * it has at the points around. */
void ins_limit_pulse_average(const ins_slab_view *view, const double index[3],
                             float values[INS_MAX_CHANNELS]);

#endif
