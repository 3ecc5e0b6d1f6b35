/* Sound in a gas hardly enters a liquid or a metal, and a grid would put many times its pressure there. */
#ifndef INS_SCENE_MEDIUM_AIRBORNE_H
#define INS_SCENE_MEDIUM_AIRBORNE_H

#include "input/scene/medium/state.h"

/* Makes them rigid while the medium is airborne. Gives whether that has changed. */
bool ins_choose_walls_in_gas(struct ins_media *media);

#endif
