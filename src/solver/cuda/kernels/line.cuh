// A line of solver/fft/line.h: its levels, its tables, and where its points lie in shared memory.
#ifndef INS_CUDA_KERNELS_LINE_CUH
#define INS_CUDA_KERNELS_LINE_CUH

#include "solver/cuda/kernels/support.cuh"

// A block may keep INS_TWIDDLES twiddle factors in shared memory, after its lines.
struct Tables {
    const ins_complex *all; // with a convolution's kernel in the order of its bins
    int kept_at;

    // The caller puts a barrier after this.
    INS_METHOD void keep(int count) const
    {
        INS_UNROLL
        for (int first = 0; first < count; first += INS_THREADS)
            if (first + threadIdx.x < count)
                ins_shared[INS_SHARED_CELLS + kept_at + first + threadIdx.x] =
                    look_up(all, first + threadIdx.x);
    }
    INS_METHOD float2 twiddle(int at) const
    {
        return INS_TWIDDLES ? ins_shared[INS_SHARED_CELLS + kept_at + at] : look_up(all, at);
    }
};

template <int LENGTH, int... RADICES>
struct Line {
    static constexpr int length = LENGTH, padded = (1 * ... * RADICES), last = sizeof...(RADICES) - 1;
    static constexpr bool bluestein = padded > length;

    static __device__ constexpr int radix(int level)
    {
        constexpr int radices[] = {RADICES...};
        return radices[level];
    }
    static __device__ constexpr int points(int level) // in one of the level's blocks
    {
        return level > last ? 1 : radix(level) * points(level + 1);
    }
    static __device__ constexpr int cells(int level) // that a block takes: odd, against bank conflicts
    {
        return level > last ? 1 : (radix(level) * cells(level + 1)) | 1;
    }
    static __device__ constexpr int twiddles_at(int level)
    {
        return level == 0 ? 0 : twiddles_at(level - 1) + points(level - 1);
    }

    template <int LEVEL = 0>
    INS_POINTWISE int cell_of_position(unsigned position)
    {
        if constexpr (LEVEL >= last) {
            return position;
        } else {
            constexpr unsigned below = points(LEVEL + 1), stride = cells(LEVEL + 1);
            return position / below * stride + cell_of_position<LEVEL + 1>(position % below);
        }
    }

    template <int LEVEL = 0>
    INS_POINTWISE int cell_of_digits(unsigned bin)
    {
        if constexpr (LEVEL == last) {
            return bin;
        } else {
            constexpr unsigned digits = radix(LEVEL), stride = cells(LEVEL + 1);
            return bin % digits * stride + cell_of_digits<LEVEL + 1>(bin / digits);
        }
    }

    INS_POINTWISE int cell_of_point(Tables, unsigned point)
    {
        return cell_of_position(point);
    }
    INS_POINTWISE int cell_of_bin(Tables, unsigned bin)
    {
        return bluestein ? cell_of_position(bin) : cell_of_digits(bin);
    }

    // The lowest bin of a butterfly of the last level: its number with the digits reversed.
    template <int LEVEL = last - 1>
    INS_POINTWISE int first_bin(unsigned butterfly)
    {
        if constexpr (LEVEL <= 0) {
            return butterfly;
        } else {
            constexpr unsigned digits = radix(LEVEL), weight = padded / points(LEVEL);
            return butterfly % digits * weight + first_bin<LEVEL - 1>(butterfly / digits);
        }
    }
};

#endif
