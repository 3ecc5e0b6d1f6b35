// Y- or Y+ on a tile of INS_COLUMNS columns of one field, between its spectrum and the ring.
#ifndef INS_CUDA_KERNELS_COLUMNS_CUH
#define INS_CUDA_KERNELS_COLUMNS_CUH

#include "solver/cuda/kernels/fft.cuh"
#include "solver/cuda/kernels/group.cuh"
#include "solver/cuda/kernels/spectrum.cuh"

template <bool INVERSE>
INS_POINTWISE void column_tile(Group group, unsigned tile)
{
    constexpr int fields = INVERSE ? INS_INPUTS : INS_OUTPUTS;
    const ins_plane_arguments &args = group.args;
    const Fft<INS_Y_LINE, ColumnTile<INS_COLUMNS>> fft = {{lines_of(args.launch)}, y_tables(args)};
    const int field = tile % fields;
    const Column column = column_at<INS_GROUP_PLANES, whole_strips_width>(tile / fields * INS_COLUMNS +
                                                                          threadIdx.x % INS_COLUMNS);
    const bool inside = group.has_plane(column.row);
    const int plane = inside ? column.row : 0, kx = column.kx;
    const StripLine line(kx);
    float2 *ring = group.in_ring(field, plane) + kx;
    if (INVERSE) {
        const float2 *from = group.in_spectrum(args.stage.input[field].spectrum, plane) + line.first;
        const ins_complex *multiplier = args.stage.input[field].along_y;
        // Only the stores need the ring, so the wait follows the loads if a barrier lies between the two.
        const bool needed = INS_GROUP_PLANES > 1 || group.needs_plane(0), waits_late = INS_Y_LINE::last > 0;
        if (!needed || !waits_late)
            group.await_ring();
        if (needed)
            fft.inverse([&](int k, float2 &) { return load_once(from + k * line.stride); },
                        [&](auto &bins) {
                            if (waits_late)
                                group.poll_ring();
                            multiply(bins, multiplier);
                        },
                        [&](int y, float2 &, float2 value) {
                            if (inside && group.needs_band(y))
                                hand_on(ring + y * INS_PITCH, value);
                        });
    } else {
        float2 *to = group.in_spectrum(args.stage.output[field], plane) + line.first;
        group.await(INS_ROLE_ROWS);
        fft.forward([&](int y, float2 &) { return load_from_l2(ring + y * INS_PITCH); },
                    [&](int k, float2 &, float2 value) {
                        if (inside)
                            store_once(to + k * line.stride, value);
                    });
    }
    group.finish(INVERSE ? INS_ROLE_INVERSE_Y : INS_ROLE_FORWARD_Y);
}

#endif
