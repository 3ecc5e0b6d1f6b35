// A group of planes on its way through Y-, X and Y+, and the counters by which blocks wait for one another.
#ifndef INS_CUDA_KERNELS_GROUP_CUH
#define INS_CUDA_KERNELS_GROUP_CUH

#include "solver/cuda/kernels/line.cuh"

constexpr int groups = (INS_NZ + INS_GROUP_PLANES - 1) / INS_GROUP_PLANES;
constexpr int last_role = INS_OUTPUTS ? INS_ROLE_FORWARD_Y : INS_ROLE_ROWS;

INS_POINTWISE constexpr int tiles_of(int role) // in one group
{
    return role == INS_ROLE_ROWS ? INS_ROW_TILES
                                 : INS_COLUMN_TILES * (role == INS_ROLE_INVERSE_Y ? INS_INPUTS : INS_OUTPUTS);
}

INS_POINTWISE Tables x_tables(const ins_plane_arguments &args)
{
    return {args.x_tables, 0};
}

INS_POINTWISE Tables y_tables(const ins_plane_arguments &args)
{
    return {args.y_tables, INS_X_TWIDDLES};
}

// Stores for the next role, which reads with load_from_l2.
INS_POINTWISE void hand_on(float2 *to, float2 value)
{
    store_past_l1(to, value, INS_CHAINED && INS_STREAMING ? Eviction::last : Eviction::normal);
}

struct Group {
    const ins_plane_arguments &args;
    int number;

    INS_METHOD bool has_plane(int plane) const
    {
        return plane < INS_GROUP_PLANES &&
               (INS_NZ % INS_GROUP_PLANES == 0 || number * INS_GROUP_PLANES + plane < INS_NZ);
    }

    // Whether the round needs its lines in a plane, and there in the band of row y.
    INS_METHOD bool needs_plane(int plane) const
    {
        return !INS_CONFINED || ins_has_row(args.stage.needed, 1, number * INS_GROUP_PLANES + plane);
    }
    INS_METHOD bool needs_band(int y) const
    {
        return !INS_CONFINED ||
               ((y | 1) >= args.stage.needed.first[0] && (y & ~1) < args.stage.needed.end[0]);
    }

    INS_METHOD float2 *in_spectrum(const void *spectrum, int plane) const
    {
        return (float2 *)spectrum + (ins_index)(number * INS_GROUP_PLANES + plane) * INS_PLANE;
    }

    INS_METHOD float2 *in_ring(int field, int plane) const
    {
        const int turns = (int)((unsigned long long)number * args.ring_reciprocal >> 31);
        const int slot = number - turns * args.ring_groups;
        return (float2 *)args.ring +
               (ins_index)((slot * 3 + field) * INS_GROUP_PLANES + plane) * (INS_PITCH * INS_NY);
    }

    // Acquires what `finish` has released, and the barrier in `await` hands that on to the whole block.
    // Acquiring empties L1 of the tables, so it is not done while waiting.
    INS_METHOD void poll(int role) const
    {
        const volatile unsigned *finished = args.finished + number * INS_ROLES + role;
        while (*finished < (unsigned)tiles_of(role)) {
        }
#if __CUDA_ARCH__ >= 700 && !INS_PLAIN
        unsigned seen;
        asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(finished) : "memory");
#else
        __threadfence();
#endif
    }

    INS_METHOD void await(int role) const
    {
        if (!INS_CHAINED)
            return;
        if (threadIdx.x == 0)
            poll(role);
        __syncthreads();
    }

    // Until the group that had this part of the ring has left it. A barrier must follow.
    INS_METHOD void poll_ring() const
    {
        if (INS_CHAINED && threadIdx.x == 0 && number >= args.ring_groups)
            Group{args, number - args.ring_groups}.poll(last_role);
    }

    INS_METHOD void await_ring() const
    {
        poll_ring();
        if (INS_CHAINED)
            __syncthreads();
    }

    INS_METHOD void finish(int role) const
    {
        if (!INS_CHAINED)
            return;
        __syncthreads();
        if (threadIdx.x != 0)
            return;
        unsigned *finished = args.finished + number * INS_ROLES + role;
#if __CUDA_ARCH__ >= 700 && !INS_PLAIN
        asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(finished) : "memory");
#else
        __threadfence();
        atomicAdd(finished, 1u);
#endif
    }
};

// Of this block, in the order in which the blocks of a launch have started. It is read anew for each role,
// which spares a register.
INS_POINTWISE volatile unsigned &own_number()
{
    return *(volatile unsigned *)(ins_shared + INS_SHARED_CELLS + INS_TWIDDLES);
}

// The last block of a launch waits for all the others, and leaves the counters ready for the next launch.
INS_POINTWISE void clear_counters(const ins_plane_arguments &args)
{
    for (int number = threadIdx.x; number < groups; number += INS_THREADS)
        Group{args, number}.poll(last_role);
    __syncthreads();
    for (int i = threadIdx.x; i <= groups * INS_ROLES; i += INS_THREADS)
        args.finished[i] = 0;
}

#endif
