/* A transform of `lanes` lines at a time, of any length, in natural order and not normalised. */
#ifndef INS_CPU_TRANSFORM_H
#define INS_CPU_TRANSFORM_H

#include "cpu/kernels.h"
#include "fft/line.h"

typedef struct {
    int length;
    bool inverse;
    int64_t in_stride,
        out_stride;    /* in points; an out_stride of 0 leaves the result in `work`, out of order */
    const int *places; /* those of such a transform of this length, to start from its result */
    int extra_lines; /* done in the same run, each a point further in the arrays and line_points in `work` */
} ins_transform_shape;

/* The first pass reads the input, the last writes the output, and between them the line is in `work`. */
typedef struct {
    int line_points, work_points;
    int fetch_slots; /* see lookahead.h */
    int pass_count;
    ins_pass passes[2 * INS_MAX_LEVELS + 1];
    int *sources; /* the element of the line behind each input of the first pass */
    int *places;  /* in `work`, of each bin of a forward transform */
} ins_transform;

/* `transform` starts zeroed, and needs ins_transform_free even after a failure. */
ins_status ins_transform_init(ins_transform *transform, const ins_kernels *kernels, ins_transform_shape shape,
                              ins_error *err);
void ins_transform_free(ins_transform *transform);

/* A multiplier for each element of the input, in the form that ins_transform_run takes for one line. The
 * caller frees it. NULL if there is no memory. */
ins_complex *ins_transform_weights(const ins_transform *transform, const ins_complex *multiplier);

/* `weights` may be NULL, and `out` may be `in`. An end that lies in `work` is given as `work`. */
static inline void ins_transform_run(const ins_transform *transform, const ins_complex *weights,
                                     const float *in, float *out, float *work, ins_lookahead *ahead)
{
    const ins_pass *first = transform->passes, *last = first + transform->pass_count - 1;
    first->run(first, weights ? weights : first->factors, in, first == last ? out : work, ahead);
    for (const ins_pass *pass = first + 1; pass <= last; pass++)
        pass->run(pass, pass->factors, work, pass == last ? out : work, ahead);
}

static inline ins_complex ins_product(ins_complex a, ins_complex b)
{
    return (ins_complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

#endif
