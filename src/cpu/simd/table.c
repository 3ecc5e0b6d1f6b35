#include "cpu/simd/vector.h"

const ins_kernels INS_IN_SET(ins_kernels) = {
    .name = INS_SET_NAME,
    .lanes = INS_LANES,
    .butterflies = INS_IN_SET(ins_butterflies_of),
    .gather = INS_IN_SET(ins_gather),
    .scatter = INS_IN_SET(ins_scatter),
    .add = INS_IN_SET(ins_add),
    .may_merge = INS_IN_SET(ins_may_merge),
    .update = INS_IN_SET(ins_update),
    .gains = INS_IN_SET(ins_gains),
    .weigh = INS_IN_SET(ins_weigh),
    .multiply = INS_IN_SET(ins_multiply),
    .peak = INS_IN_SET(ins_peak),
};
