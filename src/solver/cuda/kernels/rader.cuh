// Rader's transform of a line of ROWS times a prime p points.
//
// The line is an array of ROWS rows of p, with no twiddle factors between its two axes (Good and Thomas).
// Along a row, with the points in the order g^q and the bins in the order g^-q, the transform is a cyclic
// convolution of p - 1 points. Point 0 and bin 0 of each row stand apart, in a cell after the others.
// solver/cuda/lines.c works out what lies where, and fft.cuh includes this file.
#ifndef INS_CUDA_KERNELS_RADER_CUH
#define INS_CUDA_KERNELS_RADER_CUH

template <int ROWS, class Row>
struct RaderLine {
    static constexpr int prime = Row::length + 1, length = ROWS * prime,
                         twiddles = Row::twiddles_at(Row::last);
    static constexpr int last = Row::last, apart = Row::cells(0), row_cells = apart + 2;

    static __device__ constexpr int cells(int)
    {
        return (ROWS * row_cells) | 1;
    }
    INS_POINTWISE const ins_rader_place *places(Tables tables)
    {
        return (const ins_rader_place *)(tables.all + twiddles);
    }
    INS_POINTWISE int cell_of_point(Tables tables, unsigned point)
    {
        return __ldg(&places(tables)[point].cell_of_point);
    }
    INS_POINTWISE int cell_of_bin(Tables tables, unsigned bin)
    {
        return __ldg(&places(tables)[bin].cell_of_bin);
    }
};

template <int ROWS, class Row, class Tile>
struct Fft<RaderLine<ROWS, Row>, Tile> {
    typedef RaderLine<ROWS, Row> L;
    Tile tile;
    Tables tables;

    template <class Load, class Store>
    INS_METHOD void forward(Load load, Store store) const
    {
        transform<false>(load, store);
    }

    template <class Load, class Change, class Store>
    INS_METHOD void inverse(Load load, Change change, Store store) const
    {
        transform<true>([&](int bin, float2 &cell) { return changed(change, bin, cell, load(bin, cell)); },
                        store);
    }

    // Each thread goes on with the cells that it has written.
    template <class Load, class Change, class Store>
    INS_METHOD void filter(Load load, Change change, Store store) const
    {
        forward(load, [&](int bin, float2 &cell, float2 value) { cell = changed(change, bin, cell, value); });
        transform<true>(InTile(), store);
    }

  private:
    // The rows of a tile's lines, as the lines of a tile.
    struct Rows {
        static constexpr int spread = Tile::spread;
        Tile tile;

        template <int BUTTERFLIES, class Visit>
        INS_METHOD void each(int, Visit visit) const
        {
            tile.template each<ROWS * BUTTERFLIES>(L::cells(0), [&](float2 *line, unsigned i) {
                visit(line + i / BUTTERFLIES * (L::row_cells * spread), i % BUTTERFLIES);
            });
        }
    };

    // The first level's butterfly at one place of every row. One more, after the last, takes the points that
    // stand apart, and zeros.
    struct Outermost {
        static constexpr int radix = Row::radix(0), span = Row::points(1), cell_step = Row::cells(1);
        bool whole;
        int first;
        float2 *first_cell;
        float re[ROWS][radix], im[ROWS][radix];

        INS_METHOD Outermost(float2 *line, int i)
            : whole(i < span), first(whole ? i : Row::length),
              first_cell(line + (whole ? Row::cell_of_position(i) : L::apart) * Tile::spread)
        {
        }
        // Calls function(position, cell, re, im).
        template <class Function>
        INS_METHOD void each(Function function)
        {
            INS_UNROLL
            for (int j = 0; j < radix; j++)
                if (j == 0 || whole) {
                    INS_UNROLL
                    for (int row = 0; row < ROWS; row++)
                        function(row * L::prime + first + j * span,
                                 first_cell[(row * L::row_cells + j * cell_step) * Tile::spread], re[row][j],
                                 im[row][j]);
                }
        }
        template <class Load>
        INS_METHOD void read(Load load)
        {
            INS_UNROLL
            for (int i = 0; i < ROWS * radix; i++)
                re[i / radix][i % radix] = im[i / radix][i % radix] = 0;
            each([&](int position, float2 &cell, float &x, float &y) {
                const float2 value = load(position, cell);
                x = value.x, y = value.y;
            });
        }
        template <class Store>
        INS_METHOD void write(Store store)
        {
            each([&](int position, float2 &cell, float x, float y) {
                store(position, cell, make_float2(x, y));
            });
        }
        // With the two parts swapped, these three are those of an inverse.
        INS_POINTWISE void across(float (*x)[radix], float (*y)[radix])
        {
            INS_UNROLL
            for (int j = 0; j < radix; j++) {
                float column[2][ROWS];
                INS_UNROLL
                for (int row = 0; row < ROWS; row++)
                    column[0][row] = x[row][j], column[1][row] = y[row][j];
                dft(Radix<ROWS>(), column[0], column[1]);
                INS_UNROLL
                for (int row = 0; row < ROWS; row++)
                    x[row][j] = column[0][row], y[row][j] = column[1][row];
            }
        }
        INS_POINTWISE void along(float (*x)[radix], float (*y)[radix])
        {
            INS_UNROLL
            for (int row = 0; row < ROWS; row++)
                dft(Radix<radix>(), x[row], y[row]);
        }
        INS_METHOD void twiddle(Tables tables, float (*x)[radix], float (*y)[radix]) const
        {
            INS_UNROLL
            for (int j = 1; j < radix; j++) {
                const float2 factor = tables.twiddle((whole ? first : 0) + j * span);
                INS_UNROLL
                for (int row = 0; row < ROWS; row++) {
                    const float2 value = times(make_float2(x[row][j], y[row][j]), factor);
                    x[row][j] = value.x, y[row][j] = value.y;
                }
            }
        }
    };

    template <class Work>
    INS_METHOD void outermost(Work work) const
    {
        tile.template each<Outermost::span + 1>(L::cells(0), [&](float2 *line, int i) {
            Outermost at(line, i);
            work(at);
        });
    }

    // The inverse is the adjoint: it convolves with the conjugate kernel, and goes across the rows last.
    template <bool INVERSE, class Load, class Store>
    INS_METHOD void transform(Load load, Store store) const
    {
        const auto index = [&](int position, bool of_bin) -> int {
            const ins_rader_place *place = L::places(tables) + position;
            return __ldg(of_bin ? &place->bin : &place->point);
        };
        outermost([&](auto &at) {
            at.read([&](int position, float2 &cell) { return load(index(position, INVERSE), cell); });
            if (!INVERSE)
                at.across(at.re, at.im);
            at.along(at.re, at.im), at.twiddle(tables, at.re, at.im), at.write(InTile());
        });
        __syncthreads();
        Fft<Row, Rows>{{tile}, tables}.template convolve<1>(
            InTile(),
            [&](auto &at) {
                const float2 sum = at.get(0, false);
                at.apply([&](int bin, float2 &, float2 value) {
                    const float2 kernel = look_up(tables.all, L::twiddles + L::length + bin);
                    return times(value, make_float2(kernel.x, INVERSE ? -kernel.y : kernel.y));
                });
                if (at.number ==
                    0) { // the point apart adds to every bin, and the bin apart is the sum of all
                    float2 &apart = at.first_cell[L::apart * Tile::spread];
                    at.set(0, at.get(0, false) + apart, false);
                    apart = apart + sum;
                }
            },
            InTile());
        __syncthreads();
        outermost([&](auto &at) {
            at.read(InTile()), at.twiddle(tables, at.im, at.re), at.along(at.im, at.re);
            if (INVERSE)
                at.across(at.im, at.re);
            at.write([&](int position, float2 &cell, float2 value) {
                store(index(position, !INVERSE), cell, value);
            });
        });
    }
};

#endif
