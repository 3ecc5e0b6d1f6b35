#ifndef INS_SIM_INTERNAL_H
#define INS_SIM_INTERNAL_H

#include "plan/plan.h"
#include "sim/sim.h"

struct ins_sim {
    ins_plan plan;
    ins_sim_info info;
    int64_t steps_done;
};

#endif
