// A plane stage: Y-, X and Y+ in one launch, each block doing one tile of one of them.
//
// Blocks are numbered so that Y- works on a group of planes while X works `lag` groups behind it, and Y+ as
// far behind X. What they hand on passes through a small ring, which stays in L2. A block waits only for
// blocks of lower numbers, and those have started before it.
#include "cuda/kernels/rows.cuh"

constexpr int groups = (INS_NZ + INS_GROUP_PLANES - 1) / INS_GROUP_PLANES;
constexpr int plane_bands = (INS_NY + 1) / 2;
constexpr int column_tiles = (INS_GROUP_PLANES * INS_WIDTH + INS_COLUMNS - 1) / INS_COLUMNS; // of one field
constexpr int inverse_tiles = INS_3D ? INS_INPUTS * column_tiles : 0;
constexpr int forward_tiles = INS_3D ? INS_OUTPUTS * column_tiles : 0;
constexpr int row_tiles = (INS_GROUP_PLANES * plane_bands + INS_BANDS - 1) / INS_BANDS;
constexpr int last_role = INS_OUTPUTS ? INS_ROLE_FORWARD_Y : INS_ROLE_ROWS;
constexpr int last_role_tiles = INS_OUTPUTS ? forward_tiles : row_tiles;

struct Group {
    const ins_plane_arguments &args;
    int number;

    INS_METHOD bool has_plane(int plane) const
    {
        return plane < INS_GROUP_PLANES &&
               (INS_NZ % INS_GROUP_PLANES == 0 || number * INS_GROUP_PLANES + plane < INS_NZ);
    }

    INS_METHOD float2 *in_spectrum(const void *spectrum, int plane) const
    {
        return (float2 *)spectrum + (ins_index)(number * INS_GROUP_PLANES + plane) * INS_PLANE;
    }

    INS_METHOD float2 *in_ring(int field, int plane) const
    {
        const int slot =
            number - (int)((unsigned long long)number * args.ring_reciprocal >> 31) * args.ring_groups;
        return (float2 *)args.ring + (ins_index)((slot * 3 + field) * INS_GROUP_PLANES + plane) * INS_PLANE;
    }

    INS_METHOD void poll(int role, unsigned tiles) const
    {
        const volatile unsigned *finished = args.finished + number * INS_ROLES + role;
        while (*finished < tiles) {
        }
    }

    INS_METHOD void await(int role, int tiles) const
    {
        if (!INS_CHAINED || number < 0)
            return;
        if (threadIdx.x == 0) {
            poll(role, tiles);
            if (INS_FENCED)
                __threadfence();
        }
        __syncthreads();
    }

    // Until the group that had this part of the ring has left it.
    INS_METHOD void await_ring() const
    {
        Group{args, number - args.ring_groups}.await(last_role, last_role_tiles);
    }

    INS_METHOD void finish(int role) const
    {
        if (!INS_CHAINED)
            return;
        __syncthreads();
        if (threadIdx.x == 0) {
            unsigned *finished = args.finished + number * INS_ROLES + role;
#if __CUDA_ARCH__ >= 700 && !INS_FENCED
            asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(finished) : "memory");
#else
            __threadfence();
            atomicAdd(finished, 1u);
#endif
        }
    }
};

template <bool INVERSE>
INS_POINTWISE void column_tile(Group group, unsigned tile)
{
    constexpr int fields = (INVERSE ? INS_INPUTS : INS_OUTPUTS) ? (INVERSE ? INS_INPUTS : INS_OUTPUTS) : 1;
    const ins_plane_arguments &args = group.args;
    const Fft<Line<INS_Y_LINE>, ColumnTile<INS_COLUMNS>> fft = {{lines_of(args.launch)}, args.y_tables};
    const int field = tile % fields;
    const Column<INS_GROUP_PLANES> column(tile / fields * INS_COLUMNS + threadIdx.x % INS_COLUMNS);
    const bool inside = group.has_plane(column.row);
    const int plane = inside ? column.row : 0, kx = column.kx;
    float2 *ring = group.in_ring(field, plane) + kx;
    if (INVERSE) {
        const float2 *from = group.in_spectrum(args.stage.input[field].spectrum, plane) + kx;
        const ins_complex *multiplier = args.stage.input[field].along_y;
        group.await_ring();
        fft.inverse([&](int k, float2 &) { return load_once(from + k * INS_PITCH); },
                    [&](auto &bins) { multiply(bins, multiplier); },
                    [&](int y, float2 &, float2 value) {
                        if (inside)
                            hand_on(ring + y * INS_PITCH, value);
                    });
    } else {
        float2 *to = group.in_spectrum(args.stage.output[field], plane) + kx;
        group.await(INS_ROLE_ROWS, row_tiles);
        fft.forward([&](int y, float2 &) { return load_handed_on(ring + y * INS_PITCH); },
                    [&](int k, float2 &, float2 value) {
                        if (inside)
                            store_once(to + k * INS_PITCH, value);
                    });
    }
    group.finish(INVERSE ? INS_ROLE_INVERSE_Y : INS_ROLE_FORWARD_Y);
}

INS_POINTWISE void row_tile(Group group, unsigned tile)
{
    const ins_plane_arguments &args = group.args;
    const ins_plane_stage &stage = args.stage;
    float2 *cells = lines_of(args.launch);
    const unsigned in_tile = threadIdx.x / Band::threads, in_group = tile * INS_BANDS + in_tile;
    const int plane = in_group / plane_bands, y = 2 * (in_group % plane_bands), row_at = y * INS_PITCH;
    const bool inside = in_tile < INS_BANDS && group.has_plane(plane);
    const ins_row_physics physics = specialised(stage.physics);
    const Band band = {physics, cells + in_tile * Band::line_cells, (int)(threadIdx.x % Band::threads),
                       (ins_index)group.number * INS_GROUP_PLANES * plane_bands + in_group,
                       INS_NY % 2 == 0 || y + 1 < INS_NY};
    const auto row = [&](int field, const void *spectrum) {
        return (INS_3D ? group.in_ring(field, plane) : (float2 *)spectrum) + row_at;
    };
    if (INS_PREFETCH && inside)
        band.prefetch();

    if constexpr (INS_INPUTS > 0) {
        group.await(INS_ROLE_INVERSE_Y, inverse_tiles);
        if (inside)
            band.gather([&](int field) { return row(field, stage.input[field].spectrum); },
                        stage.input[0].along_x);
        __syncthreads();
        Fft<Band::X, RowTile<INS_INPUTS * INS_BANDS>>{{cells}, args.x_tables}.inverse(InTile());
        __syncthreads();
    } else {
        group.await_ring();
    }
    if (inside)
        band.step(clock_of(args.launch).step);
    if constexpr (INS_OUTPUTS > 0) {
        __syncthreads();
        Fft<Band::X, RowTile<INS_OUTPUTS * INS_BANDS>>{{cells}, args.x_tables}.forward(InTile(), InTile());
        __syncthreads();
        if (inside)
            band.scatter([&](int field) { return row(field, stage.output[field]); });
    }
    group.finish(INS_ROLE_ROWS);
}

// The last block of a launch waits for all the others, and leaves the counters ready for the next launch.
INS_POINTWISE void clear_counters(const ins_plane_arguments &args)
{
    for (int number = threadIdx.x; number < groups; number += INS_THREADS)
        Group{args, number}.poll(last_role, last_role_tiles);
    __syncthreads();
    for (int i = threadIdx.x; i < groups * INS_ROLES; i += INS_THREADS)
        args.finished[i] = 0;
}

extern "C" __global__ void __launch_bounds__(INS_THREADS, INS_BLOCKS)
    INS_KERNEL(INS_ARGUMENT ins_plane_arguments args)
{
    constexpr unsigned inverse = INS_ROLE_MASK & 1 ? inverse_tiles : 0,
                       rows = INS_ROLE_MASK & 2 ? row_tiles : 0;
    constexpr unsigned forward = INS_ROLE_MASK & 4 ? forward_tiles : 0, tiles = inverse + rows + forward;
    const unsigned block = args.launch.first_block + blockIdx.x, tile = block % tiles;
    const int role = (tile >= inverse) + (tile >= inverse + rows);
    const Group group = {args, args.first_group + (int)(block / tiles) - args.lag[role]};
    constexpr int table_size = Band::X::table_size();
    prefetch_table(args.x_tables, table_size);
    prefetch_table(args.stage.input[0].along_x, Band::bins);
    await_previous_kernel();
    if (INS_CHAINED && block == args.last_block)
        return clear_counters(args);
    if (group.number < 0 || group.number >= groups)
        return;
    if constexpr (inverse > 0)
        if (role == INS_ROLE_INVERSE_Y)
            return column_tile<true>(group, tile);
    if constexpr (forward > 0)
        if (role == INS_ROLE_FORWARD_Y)
            return column_tile<false>(group, tile - inverse - rows);
    if constexpr (rows > 0)
        row_tile(group, tile - inverse);
}
