// The X pass on a tile of INS_BANDS bands: inverse transforms, the physics, forward transforms.
// A band is two rows, which travel as the real and the imaginary part of one line.
#ifndef INS_CUDA_KERNELS_ROWS_CUH
#define INS_CUDA_KERNELS_ROWS_CUH

#include "cuda/kernels/fft.cuh"

typedef float2 ins_value;
#define INS_PARTS 1

INS_POINTWISE ins_value ins_all(float value)
{
    return make_float2(value, value);
}

INS_POINTWISE ins_value operator*(ins_value a, ins_value b)
{
    return make_float2(a.x * b.x, a.y * b.y);
}

INS_POINTWISE ins_value operator/(ins_value a, ins_value b)
{
    return make_float2(a.x / b.x, a.y / b.y);
}

#define INS_LOAD_VALUE load_once
#define INS_STORE_VALUE store_once

// An extreme seldom changes, so most steps only read it.
INS_POINTWISE void ins_raise(float *array, ins_index at, ins_value value)
{
    const ins_value old = load_once((const ins_value *)array + at);
    if (value.x > old.x || value.y > old.y)
        store_once((ins_value *)array + at, make_float2(fmaxf(old.x, value.x), fmaxf(old.y, value.y)));
}

INS_POINTWISE void ins_reduce(float *array, ins_index at, ins_value value)
{
    const ins_value old = load_once((const ins_value *)array + at);
    if (value.x < old.x || value.y < old.y)
        store_once((ins_value *)array + at, make_float2(fminf(old.x, value.x), fminf(old.y, value.y)));
}

#include "physics/pointwise.h"

// One thread's share of one band.
struct Band {
    typedef Line<INS_X_LINE> X;
    static constexpr int threads = INS_THREADS / INS_BANDS, bins = INS_NX / 2 + 1;
    static constexpr int line_cells = X::cells(0), field_cells = INS_BANDS * line_cells;

    const ins_row_physics &physics;
    float2 *cells; // of its first line
    int thread;
    ins_index number;
    bool two_rows;

    // Rows with spectra A and B give the line A + i B, and conj A + i conj B at the mirrored bin.
    INS_METHOD void gather(int field, const float2 *row, const ins_complex *multiplier) const
    {
        float2 *line = cells + field * field_cells;
        share_out<bins, threads, 4>(thread, [&](int k) {
            const float2 a = times(__ldcg(row + k), multiplier, k);
            const float2 b = times(two_rows ? __ldcg(row + INS_PITCH + k) : ins_all(0), multiplier, k);
            const bool real = k == 0 || 2 * k == INS_NX;
            line[X::cell_of_bin(k)] = real ? make_float2(a.x, b.x) : make_float2(a.x - b.y, a.y + b.x);
            if (!real)
                line[X::cell_of_bin(INS_NX - k)] = make_float2(a.x + b.y, b.x - a.y);
        });
    }

    INS_METHOD void scatter(int field, float2 *row) const
    {
        const float2 *line = cells + field * field_cells;
        share_out<INS_PITCH, threads, 4>(thread, [&](int k) { // the padding too, to fill whole sectors
            const bool padding = k >= bins;
            const float2 z = padding ? ins_all(0) : 0.5f * line[X::cell_of_bin(k)];
            const float2 image = padding ? ins_all(0) : 0.5f * line[X::cell_of_bin(k ? INS_NX - k : 0)];
            row[k] = make_float2(z.x + image.x, z.y - image.y);
            if (two_rows)
                row[INS_PITCH + k] = make_float2(z.y + image.y, image.x - z.x);
        });
    }

    // Asks L2 for what the physics will read, so that it arrives during the inverse transforms.
    INS_METHOD void prefetch() const
    {
        const ins_band &data = physics.bands[number];
        const bool emits = INS_KIND != INS_ROW_VELOCITY;
        INS_UNROLL
        for (int axis = 0; axis < (emits ? 1 : INS_INPUTS); axis++) {
            prefetch_field(emits ? 0 : physics.field[axis].values);
            prefetch_band(emits ? 0 : data.property[INS_MOBILITY + axis]);
            prefetch_field(physics.field[axis].highest);
            prefetch_field(physics.field[axis].lowest);
            for (int r = 0; r < physics.sources[axis].rank; r++)
                prefetch_field(physics.sources[axis].patterns + r * physics.field_floats);
        }
        if (INS_KIND == INS_ROW_DENSITY) {
            prefetch_band(data.property[INS_RHO0]);
            prefetch_band(data.split[0]);
            prefetch_band(data.split[1]);
            const int width = INS_NX - (physics.pml_high - physics.pml_low);
            if (4 * thread < width)
                prefetch_sector((const float2 *)physics.split_x + number * width + 4 * thread);
        }
        if (INS_KIND == INS_ROW_DENSITY || INS_KIND == INS_ROW_ABSORPTION)
            prefetch_field(physics.density);
        if (INS_KIND == (INS_FEATURES & INS_FEATURE_POWER_LAW ? INS_ROW_ABSORPTION : INS_ROW_DENSITY)) {
            prefetch_band(data.property[INS_C0]);
            prefetch_band(data.property[INS_TAU]);
            prefetch_band(data.property[INS_NONLINEARITY]);
        }
    }

    INS_METHOD void step(ins_index step) const
    {
        INS_UNROLL
        for (int axis = 0; axis < (INS_KIND == INS_ROW_VELOCITY ? INS_INPUTS : 1); axis++) {
            const ins_band_view band = ins_view_band(&physics, number, axis, step);
            share_out<INS_NX, threads, INS_PHYSICS_UNROLL>(
                thread, [&](int x) { step_point(&band, axis, x, cells + X::cell_of_point(x)); });
        }
    }

  private:
    INS_METHOD void prefetch_band(const float *values) const
    {
        if (values)
            share_out<(INS_NX + 3) / 4, threads, 1>(
                thread, [&](int sector) { prefetch_sector(values + 8 * sector); });
    }

    INS_METHOD void prefetch_field(const float *field) const
    {
        prefetch_band(field ? field + number * 2 * INS_NX : 0);
    }

    INS_METHOD void step_point(const ins_band_view *band, int axis, int x, float2 *cell) const
    {
        if (INS_KIND == INS_ROW_VELOCITY) {
            cell += axis * field_cells;
            *cell = ins_step_velocity(&physics, INS_FEATURES, band, axis, x, 0, *cell);
        } else if (INS_KIND == INS_ROW_DENSITY) {
            ins_value line[3] = {cell[0], cell[field_cells], cell[(INS_3D ? 2 : 0) * field_cells]};
            ins_step_density(&physics, INS_FEATURES, band, x, 0, line);
            INS_UNROLL
            for (int field = 0; field < INS_OUTPUTS; field++)
                cell[field * field_cells] = line[field];
        } else if (INS_KIND == INS_ROW_ABSORPTION) {
            *cell = ins_step_absorption(&physics, INS_FEATURES, band, x, 0, cell[0], cell[field_cells]);
        } else if (INS_KIND == INS_ROW_LOAD) {
            *cell = ins_fetch(&physics, INS_FEATURES, band, x, 0);
        } else {
            ins_emit(&physics, band, x, 0, *cell);
        }
    }
};

#endif
