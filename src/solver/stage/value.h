/* The numbers that physics is written in, so that one formula serves every device.
 *
 *   ins_value   a field at one x of neighbouring rows: two floats on a GPU, a vector in the CPU's inner
 * loops, and otherwise one float. Values have + - * / among themselves, and a float may multiply one.
 *   INS_PARTS   the values that make up the rows of a band at one x
 *   ins_real    a function of the wavenumber: a vector in the CPU's inner loops, and otherwise a float
 *
 *   ins_all(f)                       f in every row
 *   ins_where_less(a, b, yes, no)    a < b ? yes : no, row by row
 *   ins_may_exceed(a, b)             false only if no row has a > b; it lets a GPU save a store
 *   ins_rows_from(a, b, row)         the rows of a from `row` on, then those of b; `row` is a constant
 *   ins_exp2(x)                      2^x, for |x| < 126
 *   ins_power(x, exponent, at_zero)  x^exponent for x > 0, and at_zero for x = 0; of an ins_real only */
#ifndef INS_STAGE_VALUE_H
#define INS_STAGE_VALUE_H

#ifndef __cplusplus
#include <math.h>
#endif

#if defined(__cplusplus) /* ---- A GPU's kernel ---- */

#define INS_POINTWISE static __device__ __forceinline__
#define INS_UNROLL _Pragma("unroll")
#define INS_PARTS 1
typedef float2 ins_value;
typedef float ins_real;

#define INS_ROW_BY_ROW(symbol)                                                                               \
    INS_POINTWISE float2 operator symbol(float2 a, float2 b)                                                 \
    {                                                                                                        \
        return make_float2(a.x symbol b.x, a.y symbol b.y);                                                  \
    }
INS_ROW_BY_ROW(+)
INS_ROW_BY_ROW(-)
INS_ROW_BY_ROW(*)
INS_ROW_BY_ROW(/)

INS_POINTWISE float2 operator*(float a, float2 b)
{
    return make_float2(a * b.x, a * b.y);
}

INS_POINTWISE float2 ins_all(float value)
{
    return make_float2(value, value);
}

INS_POINTWISE float ins_where_less(float a, float b, float yes, float no)
{
    return a < b ? yes : no;
}

INS_POINTWISE float2 ins_where_less(float2 a, float2 b, float2 yes, float2 no)
{
    return make_float2(a.x < b.x ? yes.x : no.x, a.y < b.y ? yes.y : no.y);
}

INS_POINTWISE int ins_may_exceed(float2 a, float2 b)
{
    return a.x > b.x || a.y > b.y;
}

INS_POINTWISE float2 ins_rows_from(float2 a, float2 b, int row)
{
    return row ? make_float2(a.y, b.x) : a;
}

INS_POINTWISE float ins_exp2(float x)
{
    return exp2f(x);
}

INS_POINTWISE float2 ins_exp2(float2 x)
{
    return make_float2(exp2f(x.x), exp2f(x.y));
}

INS_POINTWISE float ins_power(float x, float exponent, float at_zero)
{
    return x > 0 ? exp2f(exponent * __log2f(x)) : at_zero;
}

#elif defined(INS_LANES) /* ---- The CPU's inner loops, with vectors of that many floats ---- */

#define INS_POINTWISE static inline __attribute__((always_inline))
#define INS_UNROLL _Pragma("GCC unroll 16")
#define INS_PARTS 2
typedef float ins_value __attribute__((vector_size(4 * INS_LANES)));
typedef int ins_mask __attribute__((vector_size(4 * INS_LANES)));
typedef ins_value ins_real;

enum { INS_MANTISSA_BITS = 23 };

INS_POINTWISE ins_value ins_all(float value)
{
    return value - (ins_value){0};
}

INS_POINTWISE ins_value ins_by_mask(ins_mask which, ins_value if_set, ins_value otherwise)
{
    return (ins_value)((which & (ins_mask)if_set) | (~which & (ins_mask)otherwise));
}

INS_POINTWISE ins_value ins_where_less(ins_value a, ins_value b, ins_value yes, ins_value no)
{
    return ins_by_mask(a < b, yes, no);
}

#define ins_may_exceed(a, b) 1

INS_POINTWISE ins_value ins_rows_from(ins_value a, ins_value b, int row)
{
#ifdef __clang__ /* which finds the shuffle itself */
    ins_value rows = a;
    for (int i = 0; i < INS_LANES; i++)
        rows[i] = row + i < INS_LANES ? a[row + i] : b[row + i - INS_LANES];
    return rows;
#else
    const union {
        int all[16];
        ins_mask used;
    } lanes = {{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}};
    return __builtin_shuffle(a, b, lanes.used + row);
#endif
}

/* Adding and subtracting 1.5 * 2^23 rounds to a whole number. */
INS_POINTWISE ins_value ins_nearest_whole(ins_value x)
{
    return x + 12582912.0f - 12582912.0f;
}

/* 2^(whole + f) for |f| <= 1/2. */
INS_POINTWISE ins_value ins_exp2_of_parts(ins_value whole, ins_value f)
{
    const ins_mask scale = (__builtin_convertvector(whole, ins_mask) + 127) & 255;
    const ins_value tail =
        9.618129108e-3f + f * (1.333355815e-3f + f * (1.540353039e-4f + f * 1.525273380e-5f));
    return (1.0f + f * (0.6931471806f + f * (0.2402265070f + f * (5.550410866e-2f + f * tail)))) *
           (ins_value)(scale << INS_MANTISSA_BITS);
}

INS_POINTWISE ins_value ins_exp2(ins_value x)
{
    const ins_value whole = ins_nearest_whole(x);
    return ins_exp2_of_parts(whole, x - whole);
}

/* log2 m for m within a factor of sqrt 2 of 1, as a series in s = (m - 1) / (m + 1). */
INS_POINTWISE ins_value ins_log2_near_one(ins_value m)
{
    const ins_value s = (m - 1.0f) / (m + 1.0f), s2 = s * s;
    const ins_value tail = 0.5770780164f + s2 * (0.4121985831f + s2 * 0.3205988980f);
    return s * (2.885390082f + s2 * (0.9617966939f + s2 * tail));
}

/* With x = 2^e m, this is 2^(exponent e + exponent log2 m). The whole part of the first product is taken out
 * before the second is added, so that little is lost to rounding. */
INS_POINTWISE ins_value ins_power(ins_value x, float exponent, float at_zero)
{
    enum { ROOT_HALF_BITS = 0x3f3504f3 };
    const ins_mask e = ((ins_mask)x - ROOT_HALF_BITS) >> INS_MANTISSA_BITS;
    const ins_value m = (ins_value)((ins_mask)x - e * (1 << INS_MANTISSA_BITS));
    const ins_value coarse = __builtin_convertvector(e, ins_value), fine = exponent * ins_log2_near_one(m);
    const ins_value whole = ins_nearest_whole(exponent * coarse + fine);
    return ins_by_mask(x > 0.0f, ins_exp2_of_parts(whole, exponent * coarse - whole + fine),
                       ins_all(at_zero));
}

#else /* ---- Other code on the host ---- */

#define INS_POINTWISE static inline
#define INS_UNROLL
#define INS_PARTS 1
typedef float ins_value, ins_real;

#define ins_all(value) ((float)(value))
#define ins_where_less(a, b, yes, no) ((a) < (b) ? (yes) : (no))
#define ins_may_exceed(a, b) 1
#define ins_rows_from(a, b, row) ((row) ? (b) : (a))
#define ins_exp2 exp2f
#define ins_power(x, exponent, at_zero) ((x) > 0 ? powf(x, exponent) : (at_zero))

#endif

INS_POINTWISE ins_value ins_size(ins_value value)
{
    return ins_where_less(value, ins_all(0), ins_all(0) - value, value);
}

INS_POINTWISE ins_value ins_larger(ins_value a, ins_value b)
{
    return ins_where_less(a, b, b, a);
}

INS_POINTWISE ins_value ins_size_up_to(ins_value value, ins_value most)
{
    return ins_where_less(ins_size(value), most, ins_size(value), most);
}

#endif
