/* The part of CUDA C++ that the kernels use, for a host compiler. It is read before a kernel's source. */
#include "module.h"

#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define __global__
#define __device__
#define __host__
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __align__(bytes) __attribute__((aligned(bytes)))

typedef decltype(sizeof 0) size_t;

struct alignas(8) float2 {
    float x, y;
};
struct alignas(16) float4 {
    float x, y, z, w;
};
struct alignas(8) int2 {
    int x, y;
};

inline float2 make_float2(float x, float y)
{
    return {x, y};
}

inline float4 make_float4(float x, float y, float z, float w)
{
    return {x, y, z, w};
}

static emulated_state emulated;
static const emulated_index &threadIdx = emulated.thread, &blockIdx = emulated.block;
static const emulated_index &blockDim = emulated.block_size, &gridDim = emulated.grid_size;

#define __syncthreads() emulated.barrier(__FILE__, __LINE__)

inline void __threadfence()
{
}

/* Only `extern __shared__ float2 ins_shared[]` is emulated: on a local array this attribute is an error. */
#define __shared__ __attribute__((visibility("hidden")))
#define ins_shared (*emulated_shared)
__shared__ float2 ins_shared[];

/* Follows the kernel's `void`. It ends that declaration early, to record the bound in one of its own. */
#define EMULATED_FIRST(first, ...) first
#define __launch_bounds__(...)                                                                               \
    emulated_unused();                                                                                       \
    constexpr unsigned emulated_bound(int)                                                                   \
    {                                                                                                        \
        return EMULATED_FIRST(__VA_ARGS__, 0);                                                               \
    }                                                                                                        \
    extern "C" void

constexpr unsigned emulated_bound(...)
{
    return 1024;
}

template <class T>
T __ldg(const T *address)
{
    return *address;
}

template <class T>
void __stcg(T *address, T value)
{
    *address = value;
}

#define __ldcs __ldg
#define __ldcg __ldg
#define __stcs __stcg

template <class T>
T min(T a, T b)
{
    return b < a ? b : a;
}

template <class T>
T max(T a, T b)
{
    return a < b ? b : a;
}

/* Threads change over only at barriers, so any operation is atomic. */
template <class T>
T emulated_exchange(T *address, T value)
{
    const T old = *address;
    *address = value;
    return old;
}

inline unsigned atomicAdd(unsigned *address, unsigned value)
{
    return emulated_exchange(address, *address + value);
}

inline unsigned atomicMax(unsigned *address, unsigned value)
{
    return emulated_exchange(address, max(*address, value));
}

extern "C" {
float sqrtf(float), fabsf(float), sinf(float), cosf(float), expf(float), exp2f(float), log2f(float);
float fmaxf(float, float), fminf(float, float), powf(float, float), fmaf(float, float, float);
int printf(const char *, ...);
}

#define __builtin_assume(claim) ((claim) ? (void)0 : __builtin_trap())
#define __log2f log2f
#define __sinf sinf
#define __cosf cosf
#define __fdividef(a, b) ((a) / (b))
#define rsqrtf(x) (1.0f / sqrtf(x))
#define __float_as_uint(x) __builtin_bit_cast(unsigned, float(x))
#define __uint_as_float(x) __builtin_bit_cast(float, unsigned(x))
