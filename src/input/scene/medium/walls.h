/* A thin rigid layer, shell or plate would leak, so it grows on the side away from the sound. */
#ifndef INS_SCENE_MEDIUM_WALLS_H
#define INS_SCENE_MEDIUM_WALLS_H

#include "input/scene/medium/painting.h"

/* Makes each wall `least` thick, also one that later shapes leave thin. Their surfaces move with the wall's,
 * so that what lies behind it does not hide what it gains, and a hole through it stays open. */
void ins_thicken_walls(ins_painting *painting, double least);

#endif
