// The X pass on a tile of INS_BANDS bands: inverse transforms, the physics, forward transforms.
// A band is two rows, which travel as the real and the imaginary part of one line.
#ifndef INS_CUDA_KERNELS_ROWS_CUH
#define INS_CUDA_KERNELS_ROWS_CUH

#include "solver/cuda/kernels/fft.cuh"
#include "solver/cuda/kernels/group.cuh"

#define INS_LOAD_VALUE load_once
#define INS_STORE_VALUE store_once
#define INS_LOAD_PROPERTY(from) (INS_STREAMING ? __ldcs(from) : __ldg(from)) // shared bands stay in L1
#define INS_LOOK_UP __ldg

#include INS_ROUND_HEADER

INS_POINTWISE float *present_if(bool present, float *field)
{
    __builtin_assume(!present || field);
    return present ? field : 0;
}

// The stage's data, with what this kernel was compiled without as constants. A separable round has
// INS_SEPARATE_LINES that are updated one by one, and the masks have a bit for each.
INS_POINTWISE ins_round_data specialised(const ins_round_data &general)
{
    ins_round_data data = general;
    data.nx = INS_NX;
    data.tones.count = INS_TONE_SUMS;
    INS_UNROLL
    for (int i = 0; i < INS_SEPARATE_LINES; i++) {
        data.sources[i].rank = INS_PATTERN_MASK >> i & 1 ? general.sources[i].rank : 0;
        data.sources[i].spans = INS_DRIVEN_MASK >> i & 1 ? general.sources[i].spans : 0;
        data.field[i].values = present_if(INS_STORED_MASK >> i & 1, general.field[i].values);
        data.field[i].highest = present_if(INS_HIGHEST_MASK >> i & 1, general.field[i].highest);
        data.field[i].lowest = present_if(INS_LOWEST_MASK >> i & 1, general.field[i].lowest);
        data.field[i].squares = present_if(INS_SQUARES_MASK >> i & 1, general.field[i].squares);
    }
    return data;
}

// One thread's share of one band.
struct Band {
    typedef INS_X_LINE X;
    static constexpr int threads = INS_THREADS / INS_BANDS, bins = INS_NX / 2 + 1;
    static constexpr int line_cells = X::cells(0), field_cells = INS_BANDS * line_cells;

    const ins_round_data &data;
    Tables tables;
    float2 *cells; // of its first line
    int thread;
    ins_index number;
    bool two_rows;

    // Rows with spectra A and B give the line A + i B, and conj A + i conj B at the mirrored bin.
    // row(field) is the first row's spectrum; `multiplier` is for field 0.
    template <class Row>
    INS_METHOD void gather(Row row, const ins_complex *multiplier, bool needed) const
    {
        struct Bin {
            float2 a[INS_INPUTS + 1], b[INS_INPUTS + 1];
        };
        read_then_use<bins, 3>(
            [&](int k) {
                Bin bin;
                INS_UNROLL
                for (int field = 0; field < INS_INPUTS; field++) {
                    bin.a[field] = needed ? load_from_l2(row(field) + k) : ins_all(0);
                    bin.b[field] = needed && two_rows ? load_from_l2(row(field) + INS_PITCH + k) : ins_all(0);
                }
                return bin;
            },
            [&](int k, Bin bin) {
                const bool real = k == 0 || 2 * k == INS_NX;
                float2 *cell = cells + X::cell_of_bin(tables, k),
                       *image = cells + X::cell_of_bin(tables, real ? k : INS_NX - k);
                bin.a[0] = times(bin.a[0], multiplier, k);
                bin.b[0] = times(bin.b[0], multiplier, k);
                INS_UNROLL
                for (int field = 0; field < INS_INPUTS; field++) {
                    const float2 a = bin.a[field], b = bin.b[field];
                    cell[field * field_cells] =
                        real ? make_float2(a.x, b.x) : make_float2(a.x - b.y, a.y + b.x);
                    if (!real)
                        image[field * field_cells] = make_float2(a.x + b.y, b.x - a.y);
                }
            });
    }

    template <class Row>
    INS_METHOD void scatter(Row row) const
    {
        share_out<INS_WIDTH, threads, 3>(
            thread, [&](int wanted) { // a little past the bins, to fill whole sectors
                const int k = wanted < bins ? wanted : 0;
                const float2 *cell = cells + X::cell_of_bin(tables, k),
                             *mirrored = cells + X::cell_of_bin(tables, k ? INS_NX - k : 0);
                INS_UNROLL
                for (int field = 0; field < INS_OUTPUTS; field++) {
                    const float2 z = 0.5f * cell[field * field_cells],
                                 image = 0.5f * mirrored[field * field_cells];
                    hand_on(row(field) + wanted, make_float2(z.x + image.x, z.y - image.y));
                    if (two_rows)
                        hand_on(row(field) + INS_PITCH + wanted, make_float2(z.y + image.y, image.x - z.x));
                }
            });
    }

    // Asks L2 for what the round will read, so that it arrives during the inverse transforms.
    INS_METHOD void prefetch() const
    {
        const ins_round_form form = INS_ROUND_FORM(INS_FEATURES);
        const ins_band &own = data.bands[number];
        prefetch_field(data.field[0].highest);
        prefetch_field(data.field[0].lowest);
        prefetch_field(data.field[0].squares);
        for (int r = 0; r < data.sources[0].rank; r++) {
            const ins_span reach = data.sources[0].reach[number];
            const float *pattern = data.sources[0].patterns + r * data.sources[0].pattern_floats;
            for (int x = reach.first + 4 * thread; x < reach.end; x += 4 * threads)
                prefetch_sector((const float2 *)pattern + ins_in_spans(reach, number * INS_NX + x));
        }
        for (int k = 0; k < data.tones.count; k++)
            prefetch_band(data.tones.values + k * data.field_floats + number * 2 * INS_NX);
        INS_UNROLL
        for (int slot = 0; slot < INS_STATE_SLOTS; slot++)
            if (of_all_lines(form.state) >> slot & 1)
                prefetch_band(data.state[slot] + number * 2 * INS_NX);
        INS_UNROLL
        for (int slot = 0; slot < INS_PROPERTY_SLOTS; slot++)
            if (of_all_lines(form.properties) >> slot & 1)
                prefetch_band(own.property[slot]);
        if (!form.split_axes)
            return;
        INS_UNROLL
        for (const float *split : own.split)
            if (split)
                prefetch_band(split);
        const int width = INS_NX - (data.pml_high - data.pml_low);
        if (4 * thread < width)
            prefetch_sector((const float2 *)data.split_x + number * width + 4 * thread);
    }

    INS_METHOD void step(ins_index step) const
    {
        const ins_round_form form = INS_ROUND_FORM(INS_FEATURES);
        const ins_band own = data.bands[number]; // for all axes, so that they wait for it only once
        INS_UNROLL
        for (int axis = 0; axis < INS_SEPARATE_LINES; axis++) {
            ins_band_view band = ins_view_band(&data, number, axis, step);
            band.own = own;
            read_then_use<INS_NX, INS_POINTS_AT_ONCE>(
                [&](int x) { return ins_read_voxel(form, &band, x, 0); },
                [&](int x, ins_voxel &point) {
                    float2 *cell = cells + X::cell_of_point(tables, x) + axis * field_cells;
                    ins_value line[INS_LINES];
                    INS_UNROLL
                    for (int i = 0; i < INS_LINES; i++)
                        line[i] = i < form.lines_in ? cell[i * field_cells] : ins_all(0);
                    ins_add_patterns(form, &band, &point);
                    INS_ROUND_STEP(INS_FEATURES, &band, &point, line);
                    ins_record_line(form, &band, &point, line);
                    INS_UNROLL
                    for (int i = 0; i < INS_LINES; i++)
                        if (i < form.lines_out)
                            cell[i * field_cells] = line[i];
                });
        }
    }

  private:
    // use(i, read(i)) for this thread's i below COUNT, with up to AT_ONCE reads in flight.
    template <int COUNT, int AT_ONCE, class Read, class Use>
    INS_METHOD void read_then_use(Read read, Use use) const
    {
        constexpr int rounds = (COUNT + threads - 1) / threads, batches = (rounds + AT_ONCE - 1) / AT_ONCE;
        constexpr int batch = (rounds + batches - 1) / batches, unrolled = batches <= 2 ? batches : 1;
        __builtin_assume(thread >= 0 && thread < threads);
#pragma unroll unrolled
        for (int first = 0; first < batches * batch * threads; first += batch * threads) {
            decltype(read(0)) values[batch];
            INS_UNROLL
            for (int j = 0; j < batch; j++)
                if (batches * batch * threads == COUNT || first + j * threads + thread < COUNT)
                    values[j] = read(first + j * threads + thread);
            INS_UNROLL
            for (int j = 0; j < batch; j++)
                if (batches * batch * threads == COUNT || first + j * threads + thread < COUNT)
                    use(first + j * threads + thread, values[j]);
        }
    }

    // The slots that a separable round reads for any axis.
    INS_POINTWISE unsigned of_all_lines(unsigned slots)
    {
        return slots | slots << (INS_SEPARATE_LINES - 1) / 2 | slots << (INS_SEPARATE_LINES - 1);
    }

    INS_METHOD void prefetch_band(const float *values) const
    {
        share_out<(INS_NX + 3) / 4, threads, 2>(thread,
                                                [&](int sector) { prefetch_sector(values + 8 * sector); });
    }

    INS_METHOD void prefetch_field(const float *field) const
    {
        if (field)
            prefetch_band(field + number * 2 * INS_NX);
    }
};

INS_POINTWISE void row_tile(Group group, unsigned tile)
{
    constexpr int plane_bands = (INS_NY + 1) / 2;
    const ins_plane_arguments &args = group.args;
    const ins_plane_stage &stage = args.stage;
    float2 *cells = lines_of(args.launch);
    const unsigned in_tile = threadIdx.x / Band::threads, in_group = tile * INS_BANDS + in_tile;
    const int plane = in_group / plane_bands, y = 2 * (in_group % plane_bands), row_at = y * INS_PITCH;
    const bool inside = in_tile < INS_BANDS && group.has_plane(plane);
    const ins_round_data data = specialised(stage.data);
    const Band band = {data,
                       x_tables(args),
                       cells + in_tile * Band::line_cells,
                       (int)(threadIdx.x % Band::threads),
                       (ins_index)group.number * INS_GROUP_PLANES * plane_bands + in_group,
                       INS_NY % 2 == 0 || y + 1 < INS_NY};
    const auto row = [&](int field, const void *spectrum) {
        return (INS_3D ? group.in_ring(field, plane) : (float2 *)spectrum) + row_at;
    };
    // With few threads on a multiprocessor, the reads of a round with several lines do not hide its wait for
    // memory.
    constexpr bool few_threads = INS_OUTPUTS > 1 && INS_BLOCKS * INS_THREADS < 1024;
    if (INS_CHAINED && (INS_PREFETCH || few_threads) && inside)
        band.prefetch();

    if constexpr (INS_INPUTS > 0) {
        group.await(INS_ROLE_INVERSE_Y);
        if (inside)
            band.gather([&](int field) { return row(field, stage.input[field].spectrum); },
                        stage.input[0].along_x, group.needs_plane(plane) && group.needs_band(y));
        __syncthreads();
        Fft<Band::X, RowTile<INS_INPUTS * INS_BANDS>>{{cells}, x_tables(args)}.inverse(InTile(), unchanged(),
                                                                                       InTile());
        __syncthreads();
    } else {
        group.await_ring();
    }
    if (inside)
        band.step(clock_of(args.launch).step);
    if constexpr (INS_OUTPUTS > 0) {
        __syncthreads();
        Fft<Band::X, RowTile<INS_OUTPUTS * INS_BANDS>>{{cells}, x_tables(args)}.forward(InTile(), InTile());
        __syncthreads();
        if (inside)
            band.scatter([&](int field) { return row(field, stage.output[field]); });
    }
    group.finish(INS_ROLE_ROWS);
}

#endif
