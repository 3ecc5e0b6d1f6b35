/* The CPU's line transform against the direct DFT, on each instruction set of this machine. */
#include "cpu/memory.h"
#include "cpu/transform.h"
#include "fft/direct.h"

static float *new_points(const ins_kernels *kernels, int64_t count)
{
    void *memory;
    if (ins_cpu_allocate((size_t)count * 2 * kernels->lanes * sizeof(float), 1, &memory, NULL) != INS_OK)
        abort();
    return memory;
}

static double complex element(const float *points, int lanes, int64_t at, int lane)
{
    return points[2 * at * lanes + lane] + I * points[(2 * at + 1) * lanes + lane];
}

/* Each bin is compared in one lane, which moves on with the bin. */
static double largest_error(const double complex *lines, const float *out, int lanes,
                            ins_transform_shape shape)
{
    double complex *roots = roots_of_unity(shape.length, shape.inverse ? 1 : -1);
    double error = 0;
    for (int bin = 0; bin < shape.length; bin += bin_step(shape.length)) {
        const int lane = (bin + shape.length) % lanes;
        const double complex exact = direct_bin(lines + lane, lanes, roots, shape.length, bin);
        const double off = cabs(element(out, lanes, bin * shape.out_stride, lane) - exact);
        error = off > error || isnan(off) ? off : error;
    }
    free(roots);
    return error;
}

/* In place if the strides are equal. An inverse transform also takes a multiplier. */
static int check(const ins_kernels *kernels, ins_transform_shape shape)
{
    static ins_lookahead nothing;
    const int lanes = kernels->lanes, length = shape.length;
    ins_transform transform = {0};
    if (ins_transform_init(&transform, kernels, shape, NULL) != INS_OK)
        abort();
    float *in = new_points(kernels, length * shape.in_stride),
          *work = new_points(kernels, transform.work_points);
    float *out = shape.in_stride == shape.out_stride ? in : new_points(kernels, length * shape.out_stride);
    ins_complex *multiplier = zeroed(length, sizeof *multiplier);
    double complex *lines = zeroed((int64_t)length * lanes, sizeof *lines);
    for (int64_t i = 0; i < length * shape.in_stride * 2 * lanes; i++)
        in[i] = noise();
    for (int i = 0; i < length; i++) {
        multiplier[i] = shape.inverse ? (ins_complex){noise(), noise()} : (ins_complex){1, 0};
        for (int lane = 0; lane < lanes; lane++)
            lines[i * lanes + lane] =
                element(in, lanes, i * shape.in_stride, lane) * (multiplier[i].re + I * multiplier[i].im);
    }
    ins_complex *weights = shape.inverse ? ins_transform_weights(&transform, multiplier) : NULL;
    ins_transform_run(&transform, weights, in, out, work, &nothing);
    const double error = largest_error(lines, out, lanes, shape);

    ins_cpu_release(out == in ? NULL : out), ins_cpu_release(in), ins_cpu_release(work);
    free(weights), free(multiplier), free(lines);
    ins_transform_free(&transform);
    return too_far(kernels->name, length, error);
}

int main(void)
{
    int failures = 0;
    for (int set = 0; ins_usable_kernels(set); set++) {
        const ins_kernels *kernels = ins_usable_kernels(set);
        for (int i = 0; length_to_test(i); i++) {
            const int length = length_to_test(i);
            failures += check(kernels, (ins_transform_shape){length, false, i % 2 ? 3 : 1, 1, NULL, 0});
            failures += check(kernels, (ins_transform_shape){length, true, 1, i % 2 ? 1 : 3, NULL, 0});
        }
        printf("%s checked\n", kernels->name);
    }
    return failures > 0;
}
