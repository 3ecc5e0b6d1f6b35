// The transforms of solver/fft/line.h, for a tile of lines in a block's shared memory.
//
// Points enter through load(index, cell) and leave through store(index, cell, value), where `cell` is the
// point's own place in the tile. So the first and last level can work straight on global memory. The caller
// puts a barrier between a transform and any other use of the cells.
#ifndef INS_CUDA_KERNELS_FFT_CUH
#define INS_CUDA_KERNELS_FFT_CUH

#include "solver/cuda/kernels/line.cuh"

#define INS_BUTTERFLY INS_POINTWISE
#define INS_USES_RADIX(radix) ((INS_RADICES >> (radix)) & 1)
#include "solver/fft/butterflies.h"

template <int RADIX>
struct Radix {
};
#define INS_OVERLOAD(radix)                                                                                  \
    template <class Real>                                                                                    \
    INS_POINTWISE void dft(Radix<radix>, Real *re, Real *im)                                                 \
    {                                                                                                        \
        ins_dft##radix(re, im);                                                                              \
    }
INS_USED_RADICES(INS_OVERLOAD)

// Neighbouring threads take neighbouring columns, so that global memory is read in runs.
template <int COLUMNS>
struct ColumnTile {
    static constexpr int spread = COLUMNS; // between a line's cells
    float2 *cells;

    template <int BUTTERFLIES, class Visit>
    INS_METHOD void each(int, Visit visit) const
    {
        float2 *line = cells + threadIdx.x % COLUMNS;
        share_out<BUTTERFLIES, INS_THREADS / COLUMNS, 1>(threadIdx.x / COLUMNS,
                                                         [&](int i) { visit(line, i); });
    }
};

template <int ROWS>
struct RowTile {
    static constexpr int spread = 1;
    float2 *cells;

    template <int BUTTERFLIES, class Visit>
    INS_METHOD void each(int line_cells, Visit visit) const
    {
        share_out<ROWS * BUTTERFLIES, INS_THREADS, 1>(
            threadIdx.x, [&](unsigned i) { visit(cells + i / BUTTERFLIES * line_cells, i % BUTTERFLIES); });
    }
};

struct InTile {
    INS_METHOD float2 operator()(int, float2 &cell) const
    {
        return cell;
    }
    INS_METHOD void operator()(int, float2 &cell, float2 value) const
    {
        cell = value;
    }
};

struct OneBin {
    int bin;
    float2 &cell;
    float2 value;

    template <class Function>
    INS_METHOD void apply(Function function)
    {
        value = function(bin, cell, value);
    }
};

template <class Change>
INS_POINTWISE float2 changed(Change change, int bin, float2 &cell, float2 value)
{
    OneBin one = {bin, cell, value};
    change(one);
    return one.value;
}

INS_POINTWISE auto unchanged()
{
    return [](auto &) {};
}

// A missing table multiplies by 1.
template <class Bins>
INS_POINTWISE void multiply(Bins &bins, const ins_complex *table)
{
    if (table)
        bins.apply([&](int bin, float2 &, float2 value) { return times(value, look_up(table, bin)); });
}

template <class L, class Tile>
struct Fft {
    Tile tile;
    Tables tables;

    template <class Load, class Store>
    INS_METHOD void forward(Load load, Store store) const
    {
        if constexpr (L::bluestein) {
            bluestein(load, store);
        } else {
            descend<0>(load);
            innermost([&](auto &at) {
                at.read(outer_or_tile<L::last == 0>(load), false), at.dft(), at.write(store, false);
            });
        }
    }

    // `change` is as in `filter`, and acts on the bins as they are loaded.
    template <class Load, class Change, class Store>
    INS_METHOD void inverse(Load load, Change change, Store store) const
    {
        if constexpr (L::bluestein) { // swapping the real and imaginary parts reverses a transform
            bluestein(
                [&](int bin, float2 &cell) { return swapped(changed(change, bin, cell, load(bin, cell))); },
                [&](int n, float2 &cell, float2 value) { store(n, cell, swapped(value)); });
        } else {
            innermost([&](auto &at) {
                at.read(load, false);
                change(at);
                at.swap(), at.dft(), at.write(outer_or_tile<L::last == 0>(store), true);
            });
            ascend<L::last - 1>(store);
        }
    }

    // Forward, change, inverse. change(bins) calls bins.apply(f) for each f(bin, cell, value) that gives new
    // values. So it can decide once for all the bins of a thread which ones to apply.
    template <class Load, class Change, class Store>
    INS_METHOD void filter(Load load, Change change, Store store) const
    {
        if constexpr (L::bluestein) {
            forward(load,
                    [&](int bin, float2 &cell, float2 value) { cell = changed(change, bin, cell, value); });
            __syncthreads();
            inverse(InTile(), unchanged(), store);
        } else {
            convolve(load, change, store);
        }
    }

    // The levels from FIRST on, `change`, and back. The last level goes forward and back without leaving the
    // registers.
    template <int FIRST = 0, class Load, class Change, class Store>
    INS_METHOD void convolve(Load load, Change change, Store store) const
    {
        descend<FIRST>(load);
        innermost([&](auto &at) {
            at.read(outer_or_tile<L::last == 0>(load), false), at.dft();
            change(at);
            at.swap(), at.dft(), at.write(outer_or_tile<L::last == 0>(store), true);
        });
        ascend<L::last - 1, FIRST>(store);
    }

  private:
    INS_POINTWISE float2 swapped(float2 value)
    {
        return make_float2(value.y, value.x);
    }

    template <bool OUTERMOST, class Access>
    INS_POINTWISE auto outer_or_tile(Access access)
    {
        if constexpr (OUTERMOST)
            return access;
        else
            return InTile();
    }

    // One butterfly in registers. An inverse holds its values with the real and imaginary parts swapped.
    template <int LEVEL>
    struct Butterfly {
        static constexpr int radix = L::radix(LEVEL), span = L::points(LEVEL + 1);
        static constexpr int index_step = L::padded / radix, cell_step = L::cells(LEVEL + 1) * Tile::spread;
        int number, first_index;
        float2 *first_cell;
        float re[radix], im[radix];

        INS_METHOD Butterfly(float2 *line, unsigned i)
            : number(i), first_index(LEVEL == L::last ? L::first_bin(i) : i),
              first_cell(line + L::cell_of_position(i / span * (span * radix) + i % span) * Tile::spread)
        {
        }
        // Of the point at level 0, and of the bin at the last level.
        INS_METHOD int index(int j) const
        {
            return first_index + j * index_step;
        }
        INS_METHOD float2 &cell(int j) const
        {
            return first_cell[j * cell_step];
        }
        INS_METHOD float2 get(int j, bool swap) const
        {
            return swap ? make_float2(im[j], re[j]) : make_float2(re[j], im[j]);
        }
        INS_METHOD void set(int j, float2 value, bool swap)
        {
            re[j] = swap ? value.y : value.x;
            im[j] = swap ? value.x : value.y;
        }
        INS_METHOD void dft()
        {
            ::dft(Radix<radix>(), re, im);
        }

        template <class Load>
        INS_METHOD void read(Load load, bool swap)
        {
            INS_UNROLL
            for (int j = 0; j < radix; j++)
                set(j, load(index(j), cell(j)), swap);
        }
        template <class Store>
        INS_METHOD void write(Store store, bool swap) const
        {
            INS_UNROLL
            for (int j = 0; j < radix; j++)
                store(index(j), cell(j), get(j, swap));
        }
        template <class Function>
        INS_METHOD void apply(Function function)
        {
            INS_UNROLL
            for (int j = 0; j < radix; j++)
                set(j, function(index(j), cell(j), get(j, false)), false);
        }
        INS_METHOD void swap()
        {
            apply([](int, float2 &, float2 value) { return swapped(value); });
        }
        INS_METHOD void twiddle(Tables tables)
        {
            constexpr int level_at = L::twiddles_at(LEVEL);
            const int first = level_at + (unsigned)number % span;
            INS_UNROLL
            for (int j = 1; j < radix; j++)
                set(j, times(get(j, false), tables.twiddle(first + j * span)), false);
        }
    };

    template <int LEVEL, class Work>
    INS_METHOD void at_level(Work work) const
    {
        constexpr int line_cells = L::cells(0);
        tile.template each<Butterfly<LEVEL>::index_step>(line_cells, [&](float2 *line, int i) {
            __builtin_assume(i >= 0 && i < Butterfly<LEVEL>::index_step);
            Butterfly<LEVEL> at(line, i);
            work(at);
        });
    }

    template <class Work>
    INS_METHOD void innermost(Work work) const
    {
        at_level<L::last>(work);
    }

    // The forward levels from LEVEL on, but for the last.
    template <int LEVEL, class Load>
    INS_METHOD void descend(Load load) const
    {
        if constexpr (LEVEL < L::last) {
            at_level<LEVEL>([&](auto &at) {
                at.read(load, false), at.dft(), at.twiddle(tables), at.write(InTile(), false);
            });
            __syncthreads();
            descend<LEVEL + 1>(InTile());
        }
    }

    // The inverse levels from LEVEL down to FIRST.
    template <int LEVEL, int FIRST = 0, class Store>
    INS_METHOD void ascend(Store store) const
    {
        if constexpr (LEVEL >= FIRST) {
            __syncthreads();
            at_level<LEVEL>([&](auto &at) {
                at.read(InTile(), true), at.twiddle(tables), at.dft(),
                    at.write(outer_or_tile<LEVEL == 0>(store), true);
            });
            ascend<LEVEL - 1, FIRST>(store);
        }
    }

    template <class Load, class Store>
    INS_METHOD void bluestein(Load load, Store store) const
    {
        constexpr int chirp_at = L::twiddles_at(L::last), kernel_at = chirp_at + L::length;
        convolve(
            [&](int n, float2 &cell) {
                return n < L::length ? times(load(n, cell), look_up(tables.all, chirp_at + n))
                                     : make_float2(0, 0);
            },
            [&](auto &at) { multiply(at, tables.all + kernel_at); },
            [&](int n, float2 &cell, float2 value) {
                if (n < L::length)
                    store(n, cell, times(value, look_up(tables.all, chirp_at + n)));
            });
    }
};

#if INS_RADER
#include "solver/cuda/kernels/rader.cuh"
#endif

#endif
