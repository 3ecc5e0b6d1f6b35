/* The passes of a line transform. Each lane is a line of its own, so they read as scalar code. */
#include "cpu/simd/vector.h"
#include "fft/streamed_butterflies.h"

typedef ins_vector ins_real;

/* x86 works out base + 8 place + offset for free, but compilers spend an instruction to share the sum between
 * the halves of a point. This hides from them that the two places are the same. */
#ifdef __x86_64__
#define FORGET(place, after) __asm__("" : "+r"(place), "+v"(after))
#else
#define FORGET(place, after) (void)0
#endif

INS_INLINE ins_point load(const float *in, size_t place)
{
    ins_real re = ((const ins_point *)(in + 2 * place))->re;
    FORGET(place, re);
    return (ins_point){re, ((const ins_point *)(in + 2 * place))->im};
}

INS_INLINE void store(float *out, size_t place, ins_real re, ins_real im)
{
    ((ins_point *)(out + 2 * place))->re = re;
    FORGET(place, im);
    ((ins_point *)(out + 2 * place))->im = im;
}

/* The granules that one butterfly fetches. */
typedef struct {
    int count;
    const char *granules[INS_EXTRA_RADIX / 4];
} errand;

INS_INLINE errand next_errand(const ins_lookahead *ahead, uint32_t *cursor, int radix)
{
    errand next = {.count = ins_fetch_slots(radix, INS_LANES)};
    INS_UNROLL
    for (int slot = 0; slot < next.count; slot++, *cursor += ahead->pace)
        next.granules[slot] = ahead->granules[*cursor >> INS_CURSOR_SHIFT];
    return next;
}

/* Half the lines go with the loads and half with the stores, since several in a row stall the core. */
INS_INLINE void fetch(const errand *task, int j, int half)
{
    if (j < 2 * task->count)
        __builtin_prefetch(task->granules[j / 2] + (2 * half + j % 2) * INS_CACHE_LINE, 0, 2);
}

/* ---- Small radices, unrolled ---- */

#define LOAD_PLAIN(real, j, imaginary)                                                                       \
    fetch(&task, j, 0);                                                                                      \
    const ins_point real##_point = load(in, from[j]);                                                        \
    const ins_real real = real##_point.re, imaginary = real##_point.im
#define LOAD_WEIGHTED(real, j, imaginary)                                                                    \
    fetch(&task, j, 0);                                                                                      \
    const ins_point real##_point = ins_times(load(in, from[j]), factors[j]);                                 \
    const ins_real real = real##_point.re, imaginary = real##_point.im
#define STORE(j, real, imaginary) fetch(&task, j, 1), store(out, to[j], real, imaginary)

#define DEFINE_RADIX(R)                                                                                      \
    static void radix_##R(const ins_pass *pass, const ins_complex *factors, const float *in, float *out,     \
                          ins_lookahead *ahead)                                                              \
    {                                                                                                        \
        const uint32_t *from = pass->from, *to = pass->to, *end = from + (R)*pass->count;                    \
        uint32_t cursor = ahead->cursor;                                                                     \
        if (factors)                                                                                         \
            for (; from < end; from += (R), to += (R), factors += (R)) {                                     \
                const errand task = next_errand(ahead, &cursor, R);                                          \
                INS_DFT##R(LOAD_WEIGHTED, STORE)                                                             \
            }                                                                                                \
        for (; from < end; from += (R), to += (R)) {                                                         \
            const errand task = next_errand(ahead, &cursor, R);                                              \
            INS_DFT##R(LOAD_PLAIN, STORE)                                                                    \
        }                                                                                                    \
        ahead->cursor = cursor;                                                                              \
    }

#define EACH_UNROLLED(X)                                                                                     \
    X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16) X(32)
EACH_UNROLLED(DEFINE_RADIX)

/* ---- Larger primes: bins k and p - k from sums over x_j + x_(p-j) and x_j - x_(p-j) ---- */

typedef struct {
    ins_point even, odd;
} pair;

INS_INLINE ins_point weighted(const float *in, const uint32_t *from, const ins_complex *factors, int j)
{
    const ins_point x = load(in, from[j]);
    return factors ? ins_times(x, factors[j]) : x;
}

/* Enough independent sums to hide the latency of a multiply-add, and few enough for 16 registers. */
INS_INLINE void sum_bins(const ins_point *first, const pair *pairs, int half, const ins_complex *roots,
                         pair *sums)
{
    INS_UNROLL
    for (int k = 0; k < INS_LOOPED_BINS; k++) {
        ins_put(&sums[k].even, first->re, first->im);
        ins_put(&sums[k].odd, ins_all(0), ins_all(0));
    }
    for (const pair *x = pairs; x < pairs + half; x++, roots += INS_LOOPED_BINS) {
        INS_UNROLL
        for (int k = 0; k < INS_LOOPED_BINS; k++) {
            sums[k].even.re += roots[k].re * x->even.re;
            sums[k].even.im += roots[k].re * x->even.im;
        }
        INS_UNROLL
        for (int k = 0; k < INS_LOOPED_BINS; k++) {
            sums[k].odd.re += roots[k].im * x->odd.re;
            sums[k].odd.im += roots[k].im * x->odd.im;
        }
    }
}

static void looped_prime(const ins_pass *pass, const ins_complex *factors, const float *in, float *out,
                         ins_lookahead *ahead)
{
    const int prime = pass->radix, half = prime / 2;
    const uint32_t *from = pass->from, *to = pass->to;
    for (int i = 0; i < pass->count; i++, from += prime, to += prime) {
        const ins_complex *own = factors ? factors + i * prime : NULL;
        const ins_point first = weighted(in, from, own, 0);
        pair pairs[INS_LARGEST_LOOPED / 2];
        for (int j = 1; j <= half; j++) {
            const ins_point a = weighted(in, from, own, j), b = weighted(in, from, own, prime - j);
            ins_put(&pairs[j - 1].even, a.re + b.re, a.im + b.im);
            ins_put(&pairs[j - 1].odd, a.re - b.re, a.im - b.im);
        }
        for (int block = 0; block <= half; block += INS_LOOPED_BINS) {
            pair sums[INS_LOOPED_BINS];
            const errand task = next_errand(ahead, &ahead->cursor, 2 * INS_LOOPED_BINS);
            INS_UNROLL
            for (int line = 0; line < 4 * task.count; line++)
                fetch(&task, line / 2, line % 2);
            sum_bins(&first, pairs, half, pass->roots + block * half, sums);
            INS_UNROLL
            for (int k = 0; k < INS_LOOPED_BINS; k++) {
                const pair *sum = &sums[k];
                const int bin = block + k;
                if (bin > half)
                    break;
                store(out, to[bin ? prime - bin : 0], sum->even.re + sum->odd.im, sum->even.im - sum->odd.re);
                store(out, to[bin], sum->even.re - sum->odd.im, sum->even.im + sum->odd.re);
            }
        }
    }
}

#define NAME_RADIX(R) [R] = radix_##R,

ins_butterflies *INS_IN_SET(ins_butterflies_of)(int radix)
{
    static ins_butterflies *const unrolled[INS_LARGEST_LOOPED + 1] = {EACH_UNROLLED(NAME_RADIX)};
    return unrolled[radix] ? unrolled[radix] : looped_prime;
}
