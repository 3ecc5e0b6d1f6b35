// The pass along the last axis: forward, times a function of k, and back. A block takes INS_COLUMNS columns
// of one filter. On several ranks the spectra hold only one piece, of INS_PIECE columns.
#include "solver/cuda/kernels/fft.cuh"
#include "solver/cuda/kernels/spectrum.cuh"
#include "solver/stage/gain.h"

typedef INS_LINE Last;
typedef Fft<Last, ColumnTile<INS_COLUMNS>> LastFft;

constexpr int points = INS_MIRRORED ? Last::length / 2 : Last::length;
constexpr int rows = INS_3D ? INS_NY : 1, all_columns = rows * INS_WIDTH;
constexpr int columns = INS_PIECE ? INS_PIECE : all_columns;
constexpr ins_index stride = INS_PIECE ? INS_PIECE : INS_3D ? INS_PLANE : INS_PITCH;
constexpr int tiles = (columns + INS_COLUMNS - 1) / INS_COLUMNS;
constexpr int spare = Last::cells(0) * INS_COLUMNS; // from a cell to its twin, for a second input or output

INS_POINTWISE auto reader(const ins_filter_input &input, int column)
{
    const float2 *from = (const float2 *)input.spectrum + column;
    return [=, &input](int j, float2 &) {
        if (!INS_MIRRORED)
            return load_once(from + j * stride);
        const int image = 2 * points - j - input.staggered;
        const int row = j < points ? j : image < points ? image : points - 1;
        return times(load_once(from + row * stride), look_up(input.mirror, j));
    };
}

INS_POINTWISE auto writer(const ins_filter_stage &stage, void *spectrum, int column, bool inside)
{
    float2 *to = (float2 *)spectrum + column;
    return [=, &stage](int j, float2 &, float2 value) {
        const bool needed = !INS_CONFINED || (j >= stage.first_needed && j < stage.end_needed);
        if (inside && needed && (!INS_MIRRORED || j < points))
            store_once(to + j * stride, INS_MIRRORED ? times(value, look_up(stage.unmirror, j)) : value);
    };
}

extern "C" __global__ void __launch_bounds__(INS_THREADS, INS_BLOCKS)
    INS_KERNEL(INS_ARGUMENT ins_filter_arguments args)
{
    const ins_filter_stage &stage = args.stage;
    const unsigned block = args.launch.first_block + blockIdx.x;
    const ins_filter &filter = stage.filter[block / tiles];
    const int wanted = block % tiles * INS_COLUMNS + threadIdx.x % INS_COLUMNS;
    const bool inside = columns % INS_COLUMNS == 0 || wanted < columns;
    const int column = inside ? wanted : columns - 1;
    const int in_grid = INS_PIECE ? stage.piece * INS_PIECE + column : column;
    const Column k = column_at<rows, strip_width>(!INS_PIECE || in_grid < all_columns ? in_grid : 0);
    const float theta2 =
        __ldg(stage.theta2[0] + (k.kx < INS_NX ? k.kx : 0)) + (INS_3D ? __ldg(stage.theta2[1] + k.row) : 0);
    ins_gain gain = filter.gain;
    gain.kind = (ins_gain_kind)INS_GAIN;
    gain.centre = INS_CENTRED ? gain.centre : 0;
    gain.halvings = INS_HALVED ? gain.halvings : 0;

    const Tables tables = {args.tables, 0};
    tables.keep(INS_TWIDDLES);
    if (INS_TWIDDLES)
        __syncthreads();

    await_previous_kernel();
    float2 *cells = lines_of(args.launch);
    const LastFft fft = {{cells}, tables}, spare_fft = {{cells + spare}, tables};
    constexpr bool is_complex = INS_GAIN == INS_GAIN_RESOLVENT;
    const bool two_inputs = is_complex || (INS_INPUTS == 2 && filter.input_count == 2);
    const bool two_outputs = is_complex || (INS_OUTPUTS == 2 && filter.output_count == 2);
    if (two_inputs) {
        spare_fft.forward(reader(filter.input[1], column), [&](int bin, float2 &cell, float2 value) {
            cell = times(value, is_complex ? 0 : filter.input[1].multiplier, bin);
        });
        __syncthreads();
    }
    fft.filter(
        reader(filter.input[0], column),
        [&](auto &bins) {
            if (is_complex) { // the spare cells hold the field's imaginary part
                bins.apply([&](int bin, float2 &cell, float2 value) {
                    float re, im;
                    ins_resolvent_at(gain, theta2 + __ldg(stage.theta2[2] + bin), &re, &im);
                    const float2 other = (&cell)[spare];
                    (&cell)[spare] = re * other + im * value;
                    return re * value - im * other;
                });
                return;
            }
            multiply(bins, INS_INPUT_MULTIPLIERS ? filter.input[0].multiplier : 0);
            if (two_inputs)
                bins.apply([](int, float2 &cell, float2 value) { return value + (&cell)[spare]; });
            bins.apply([&](int bin, float2 &cell, float2 value) {
                value = ins_gain_at(gain, theta2 + __ldg(stage.theta2[2] + bin)) * value;
                if (INS_OUTPUTS == 2)
                    (&cell)[spare] = value;
                return value;
            });
            multiply(bins, INS_OUTPUT_MULTIPLIERS ? filter.output[0].multiplier : 0);
        },
        writer(stage, filter.output[0].spectrum, column, inside));
    if (two_outputs) // each thread reads the spare cells that it wrote, or a barrier has passed since
        spare_fft.inverse(
            InTile(), [&](auto &bins) { multiply(bins, is_complex ? 0 : filter.output[1].multiplier); },
            writer(stage, filter.output[1].spectrum, column, inside));
}
