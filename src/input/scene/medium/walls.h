/* A thin layer, shell or plate that is rigid or of gas would leak, so it grows on the side away from the
 * sound. */
#ifndef INS_SCENE_MEDIUM_WALLS_H
#define INS_SCENE_MEDIUM_WALLS_H

#include "input/scene/medium/painting.h"
#include "problem/medium/lattice.h"

/* Gives the painting a copy of its regions, in which each wall is thick enough for the spacing, also one that
 * later shapes leave thin. Their surfaces move with the wall's, so that what lies behind it does not hide
 * what it gains, and a hole through it stays open. */
ins_status ins_thicken_walls(ins_painting *painting, double spacing, bool gas_reflects,
                             const ins_laying *laying, ins_error *err);

/* A volume cannot move with a wall, nor a wall of voxels grow. So this refuses a thickened painting in which
 * either leaves much of a wall under half that thickness. */
ins_status ins_check_covered_walls(const ins_painting *painting, const ins_domain *domain,
                                   const ins_laying *laying, ins_error *err);

#endif
