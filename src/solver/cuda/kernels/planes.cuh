// A plane stage. Each block does a tile of Y-, X or Y+; INS_ROLE_MASK has a bit for each role in this kernel.
//
// A chained kernel has all three, and each block does one tile of each: of Y- in one group of planes, and
// then of X and of Y+ a few groups behind that. What they hand on passes through a small ring, which stays in
// L2. A block waits only for blocks of lower numbers, and those have started before it: CUDA promises no
// order, so the blocks number themselves.
#include "solver/cuda/kernels/group.cuh"
#if INS_ROLE_MASK & 2
#include "solver/cuda/kernels/rows.cuh"
#endif
#if INS_ROLE_MASK & 5
#include "solver/cuda/kernels/columns.cuh"
#endif

template <class Work>
INS_POINTWISE void play(int role, const ins_plane_arguments &args, Work work)
{
    const unsigned block = INS_CHAINED ? own_number() : args.launch.first_block + blockIdx.x;
    const Group group = {args, args.first_group + (int)(block / INS_TILES) - args.lag[role]};
    if (group.number >= 0 && group.number < groups && block % INS_TILES < tiles_of(role))
        work(group, block % INS_TILES);
}

extern "C" __global__ void __launch_bounds__(INS_THREADS, INS_BLOCKS)
    INS_KERNEL(INS_ARGUMENT ins_plane_arguments args)
{
    unsigned number = 0;
    await_previous_kernel();
    if (INS_CHAINED && threadIdx.x == 0)
        number = atomicAdd(args.finished + groups * INS_ROLES, 1u);
    x_tables(args).keep(INS_X_TWIDDLES);
    y_tables(args).keep(INS_TWIDDLES - INS_X_TWIDDLES);
    if (INS_CHAINED && threadIdx.x == 0)
        own_number() = number;
    if (INS_CHAINED || INS_TWIDDLES)
        __syncthreads();
    if (INS_CHAINED && own_number() == args.last_block)
        return clear_counters(args);
#if INS_ROLE_MASK & 1
    play(INS_ROLE_INVERSE_Y, args, [](Group group, unsigned tile) { column_tile<true>(group, tile); });
#endif
#if INS_ROLE_MASK & 2
    play(INS_ROLE_ROWS, args, [](Group group, unsigned tile) { row_tile(group, tile); });
#endif
#if INS_ROLE_MASK & 4
    play(INS_ROLE_FORWARD_Y, args, [](Group group, unsigned tile) { column_tile<false>(group, tile); });
#endif
}
