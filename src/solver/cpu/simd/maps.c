/* The loop over the items of a map. */
#include "solver/cpu/simd/vector.h"
#include "solver/physics/rounds.h"

void INS_IN_SET(ins_map)(const ins_map_stage *stage, ins_index first, ins_index end, ins_clock clock)
{
    ins_map_items(stage->function, stage, first, end, clock);
}
