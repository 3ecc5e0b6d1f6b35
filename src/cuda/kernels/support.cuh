// What every kernel needs: complex arithmetic, cache hints and the clock.
#ifndef INS_CUDA_KERNELS_SUPPORT_CUH
#define INS_CUDA_KERNELS_SUPPORT_CUH

#include "cuda/kernels/arguments.h"

#define INS_POINTWISE static __device__ __forceinline__
#define INS_METHOD __device__ __forceinline__
#define INS_UNROLL _Pragma("unroll")

// Lets a kernel index its argument where it lies, and not in a copy for each thread.
#if __CUDA_ARCH__ >= 700 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1107
#define INS_ARGUMENT const __grid_constant__
#else
#define INS_ARGUMENT const
#endif

extern __shared__ float2 ins_shared[];

INS_POINTWISE float2 operator+(float2 a, float2 b)
{
    return make_float2(a.x + b.x, a.y + b.y);
}

INS_POINTWISE float2 operator-(float2 a, float2 b)
{
    return make_float2(a.x - b.x, a.y - b.y);
}

INS_POINTWISE float2 operator*(float a, float2 b)
{
    return make_float2(a * b.x, a * b.y);
}

INS_POINTWISE float2 times(float2 a, float2 b)
{
    return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

INS_POINTWISE float2 look_up(const ins_complex *table, int at)
{
    return __ldg((const float2 *)table + at);
}

// A missing table multiplies by 1.
INS_POINTWISE float2 times(float2 value, const ins_complex *table, int at)
{
    return table ? times(value, look_up(table, at)) : value;
}

// For data that is not needed again until the whole grid has passed. If that is more than L2 holds, it should
// be the first to leave.
INS_POINTWISE float2 load_once(const float2 *from)
{
    return INS_STREAMING ? __ldcs(from) : *from;
}

INS_POINTWISE void store_once(float2 *to, float2 value)
{
    if (INS_STREAMING)
        __stcs(to, value);
    else
        *to = value;
}

INS_POINTWISE void prefetch_sector(const void *address)
{
#ifdef __CUDA_ARCH__
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#else
    (void)address;
#endif
}

INS_POINTWISE ins_clock clock_of(const ins_launch_arguments &launch)
{
    ins_clock clock = launch.clock;
    if (launch.origin) {
        clock.step += launch.origin->step;
        clock.row += launch.origin->row;
    }
    return clock;
}

// The block's room for its lines.
INS_POINTWISE float2 *lines_of(const ins_launch_arguments &launch)
{
    return INS_WORKSPACE ? (float2 *)launch.workspace + (ins_index)blockIdx.x * INS_WORKSPACE : ins_shared;
}

// Calls visit(i) for i = thread, thread + THREADS, ... below COUNT.
template <int COUNT, int THREADS, int UNROLLED, class Visit>
INS_POINTWISE void share_out(int thread, Visit visit)
{
    constexpr int rounds = (COUNT + THREADS - 1) / THREADS, unrolled = rounds <= UNROLLED ? rounds : UNROLLED;
#pragma unroll unrolled
    for (int round = 0; round < rounds; round++) {
        const int i = thread + round * THREADS;
        if ((round + 1) * THREADS <= COUNT || i < COUNT)
            visit(i);
    }
}

#endif
