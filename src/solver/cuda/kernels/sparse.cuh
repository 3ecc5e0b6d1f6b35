// The stages without transforms. Threads stride over the items.
#include "solver/cuda/kernels/support.cuh"
#include "solver/stage/sparse.h"
#ifdef INS_MAP_FUNCTION // each map has a kernel of its own
#include "solver/physics/rounds.h"
#endif

constexpr unsigned few_blocks = 64;

INS_POINTWISE void find_peak(const ins_peak_stage &stage, ins_index first, ins_index stride)
{
    unsigned peak = 0;
#pragma unroll 8
    for (ins_index i = first; i < stage.count; i += stride) {
        const unsigned size = __float_as_uint(stage.field[i]) & 0x7fffffffu;
        peak = size > peak ? size : peak;
    }
    if (peak > *(volatile unsigned *)stage.peak)
        atomicMax(stage.peak, peak);
}

extern "C" __global__ void __launch_bounds__(INS_THREADS) INS_KERNEL(INS_ARGUMENT ins_sparse_arguments args)
{
    const ins_index first = (ins_index)blockIdx.x * INS_THREADS + threadIdx.x;
    const ins_index stride = (ins_index)gridDim.x * INS_THREADS;
    await_previous_kernel();
    if (gridDim.x <= few_blocks)
        admit_next_kernel();
    const ins_clock clock = clock_of(args.launch);
    const ins_stage &stage = args.stage;
#ifdef INS_MAP_FUNCTION
#define INS_RUN_MAP(name)                                                                                    \
    if constexpr (INS_MAP_FUNCTION == INS_MAP_##name)                                                        \
        for (ins_index item = first; item < stage.as.map.count; item += stride)                              \
            ins_##name##_item((const ins_##name##_map *)stage.as.map.arguments, item, clock);
    INS_MAPS(INS_RUN_MAP)
#else
    if (args.clock) {
        if (first == 0)
            *args.clock = clock;
    } else if (stage.kind == INS_STAGE_DRIVE) {
        for (ins_index point = first; point < stage.as.drive.count; point += stride)
            ins_drive_point(&stage.as.drive, point, clock);
    } else if (stage.kind == INS_STAGE_SAMPLE) {
        for (ins_index sensor = first; sensor < stage.as.sample.count; sensor += stride)
            ins_sample_point(&stage.as.sample, sensor, clock);
    } else {
        find_peak(stage.as.peak, first, stride);
    }
#endif
}
