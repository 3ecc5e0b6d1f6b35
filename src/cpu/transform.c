/* A transform is planned by running it on the places of its points, and noting each butterfly. */
#include "cpu/transform.h"

#include "base/error.h"

#include <stdlib.h>

static const ins_line_costs costs = {.largest_radix = INS_LARGEST_UNROLLED,
                                     .fewest_levels = 1,
                                     .level_cost = 7,
                                     .extra_radix = INS_EXTRA_RADIX,
                                     .largest_prime = INS_LARGEST_LOOPED,
                                     .prime_factor = true};

typedef struct {
    ins_transform *transform;
    const ins_kernels *kernels;
    ins_transform_shape shape;
    ins_line line;
    int *places; /* of each element of the line, followed by as many spare numbers twice over */
} builder;

static ins_complex *looped_roots(int prime)
{
    const int half = prime / 2;
    ins_complex *roots = malloc((size_t)(half + INS_LOOPED_BINS) * half * sizeof *roots), *root = roots;
    for (int block = 0; roots && block <= half; block += INS_LOOPED_BINS)
        for (int j = 1; j <= half; j++)
            for (int bin = block; bin < block + INS_LOOPED_BINS; bin++)
                *root++ = ins_root_of_unity(j * bin, prime);
    return roots;
}

/* An empty pass with room for `points` points; NULL if there is no memory. */
static ins_pass *add_pass(builder *b, int radix, int points, bool weighted)
{
    ins_pass *pass = &b->transform->passes[b->transform->pass_count++];
    const bool looped = radix > INS_LARGEST_UNROLLED && radix != INS_EXTRA_RADIX;
    points *= 1 + b->shape.extra_lines;
    *pass = (ins_pass){.run = b->kernels->butterflies(radix),
                       .radix = radix,
                       .from = calloc((size_t)points, sizeof *pass->from),
                       .to = calloc((size_t)points, sizeof *pass->to),
                       .factors = weighted ? calloc((size_t)points, sizeof *pass->factors) : NULL,
                       .roots = looped ? looped_roots(radix) : NULL};
    const int fetches = looped ? radix / 2 / INS_LOOPED_BINS + 1 : 1;
    b->transform->fetch_slots +=
        points / radix * fetches * ins_fetch_slots(looped ? 2 * INS_LOOPED_BINS : radix, b->kernels->lanes);
    return pass->from && pass->to && (pass->factors || !weighted) && (pass->roots || !looped) ? pass : NULL;
}

/* Between the results of the first pass's butterflies. In a long line, gaps spread the next pass over the
 * cache's sets. */
static int first_spacing(const builder *b)
{
    return b->transform->passes[0].radix | (b->line.padded > 128);
}

/* Notes butterfly k of a block. The very first pass moves its points into the work array, and the others work
 * in place. */
static void add_butterfly(builder *b, ins_pass *pass, int *places, int k, int block)
{
    const int radix = pass->radix, first = pass->count * radix;
    for (int j = 0; j < radix; j++) {
        pass->from[first + j] = (uint32_t)places[j];
        if (pass == b->transform->passes)
            places[j] = b->shape.places ? b->shape.places[places[j]] : pass->count * first_spacing(b) + j;
        pass->to[first + j] = (uint32_t)places[j];
        if (pass->factors)
            pass->factors[first + j] = ins_root_of_unity((int64_t)j * k, block);
    }
    pass->count++;
}

/* Decimation in time, ending with `pass`: turns the places of n elements into those of their bins. Coprime
 * factors need no twiddles (Good and Thomas). */
static void add_block(builder *b, ins_pass *pass, int *places, int n, int *spare)
{
    const int outer = pass->radix, inner = n / outer;
    const bool coprime = ins_coprime(outer, inner);
    for (int j = 0; j < outer; j++) {
        for (int i = 0; i < inner; i++)
            spare[j * inner + i] = places[(j * (coprime ? inner : 1) + i * outer) % n];
        if (inner > 1)
            add_block(b, pass - 1, spare + j * inner, inner, spare + n);
    }
    for (int k = 0; k < inner; k++) {
        int across[INS_LARGEST_LOOPED] = {0};
        for (int j = 0; j < outer; j++)
            across[j] = spare[j * inner + k];
        add_butterfly(b, pass, across, k, n);
        for (int bin = k; bin < n; bin += inner)
            places[bin] = across[coprime ? bin % outer : bin / inner];
    }
}

/* A forward transform of the padded line. Gives its first pass, or NULL if there is no memory. */
static ins_pass *add_levels(builder *b, bool weighted)
{
    ins_pass *first = b->transform->passes + b->transform->pass_count, *last = NULL;
    for (int level = b->line.levels - 1, done = 1; level >= 0; done *= b->line.radix[level--]) {
        const int radix = b->line.radix[level];
        last = add_pass(b, radix, b->line.padded, done == 1 ? weighted : !ins_coprime(radix, done));
        if (!last)
            return NULL;
    }
    if (last)
        add_block(b, last, b->places, b->line.padded, b->places + b->line.padded);
    return first;
}

/* For each place in the work array, the element that is there. Lasts until the next levels are added. */
static const int *elements_by_place(const builder *b, int count)
{
    int *elements = b->places + b->line.padded;
    for (int i = 0; i < count; i++)
        elements[b->places[i]] = i;
    return elements;
}

/* Bluestein's convolution, after its forward levels. Zeros of padding are element 0 times a factor of 0, and
 * the inverse transform is a forward one read backwards. */
static bool add_convolution(builder *b, const ins_complex *tables)
{
    const ins_complex *chirp = tables + ins_line_chirp_at(&b->line);
    const ins_complex *kernel = tables + ins_line_kernel_at(&b->line);
    const int length = b->line.length, padded = b->line.padded;
    ins_pass *first = b->transform->passes;
    for (int i = 0; i < padded; i++) {
        const bool padding = first->from[i] >= (uint32_t)length;
        first->factors[i] = padding ? (ins_complex){0, 0} : chirp[first->from[i]];
        first->from[i] = padding ? 0 : first->from[i];
    }

    int *bins = b->places + 3 * padded;
    for (int bin = 0; bin < padded; bin++)
        bins[b->places[bin]] = bin;
    ins_pass *second = add_levels(b, true), *last = second ? add_pass(b, 1, length, true) : NULL;
    if (!last)
        return false;
    for (int i = 0; i < padded; i++)
        second->factors[i] = kernel[ins_line_position(&b->line, bins[second->from[i]])];
    for (int bin = 1; 2 * bin < padded; bin++) {
        const int place = b->places[bin];
        b->places[bin] = b->places[padded - bin];
        b->places[padded - bin] = place;
    }
    for (int bin = 0; bin < length; bin++) {
        last->from[bin] = last->to[bin] = (uint32_t)b->places[bin];
        last->factors[bin] = chirp[bin];
    }
    last->count = length;
    return true;
}

/* Points the two ends at the caller's arrays, and turns places into offsets. */
static void connect(builder *b)
{
    const ins_transform_shape shape = b->shape;
    ins_transform *transform = b->transform;
    const int *bins = elements_by_place(b, shape.length);
    for (int p = 0; p < transform->pass_count; p++) {
        ins_pass *pass = &transform->passes[p];
        for (int i = 0; i < pass->count * pass->radix; i++) {
            int64_t from = pass->from[i], to = pass->to[i];
            if (p == 0) {
                transform->sources[i] = (int)from;
                from = shape.places ? shape.places[from] : from * shape.in_stride;
            }
            if (p == transform->pass_count - 1 && shape.out_stride)
                to = (shape.inverse ? (shape.length - bins[to]) % shape.length : bins[to]) * shape.out_stride;
            pass->from[i] = (uint32_t)(from * b->kernels->lanes);
            pass->to[i] = (uint32_t)(to * b->kernels->lanes);
        }
    }
}

static void add_extra_lines(const builder *b, ins_pass *pass)
{
    const ins_transform *transform = b->transform;
    const bool reads_array = pass == transform->passes && !b->shape.places;
    const bool writes_array = pass == transform->passes + transform->pass_count - 1 && b->shape.out_stride;
    const int points = pass->count * pass->radix;
    pass->count *= 1 + b->shape.extra_lines;
    for (int i = points; i < pass->count * pass->radix; i++) {
        pass->from[i] =
            pass->from[i - points] + (reads_array ? 1 : transform->line_points) * b->kernels->lanes;
        pass->to[i] = pass->to[i - points] + (writes_array ? 1 : transform->line_points) * b->kernels->lanes;
        if (pass->factors)
            pass->factors[i] = pass->factors[i - points];
    }
}

static bool build(builder *b, ins_complex *tables)
{
    const bool convolves = b->line.padded > b->line.length;
    for (int i = 0; i < b->line.padded; i++)
        b->places[i] = i;
    if (!add_levels(b, convolves))
        return false;
    if (convolves && (ins_line_fill_tables(&b->line, tables, NULL) != INS_OK || !add_convolution(b, tables)))
        return false;
    connect(b);
    ins_transform *transform = b->transform;
    transform->line_points = transform->passes[0].count * first_spacing(b);
    transform->work_points = (1 + b->shape.extra_lines) * transform->line_points;
    for (int p = 0; p < transform->pass_count; p++)
        add_extra_lines(b, &transform->passes[p]);
    return true;
}

ins_status ins_transform_init(ins_transform *transform, const ins_kernels *kernels, ins_transform_shape shape,
                              ins_error *err)
{
    const int64_t stride = shape.in_stride > shape.out_stride ? shape.in_stride : shape.out_stride;
    if (((shape.length - 1) * stride + shape.extra_lines) * kernels->lanes > UINT32_MAX)
        return ins_fail(err, INS_EINPUT, "the grid is too large for %s; set INSONIFY_SIMD to a narrower set",
                        kernels->name);
    builder b = {transform, kernels, shape, ins_plan_line(shape.length, &costs), NULL};
    b.places = transform->places = calloc(5 * (size_t)b.line.padded, sizeof *b.places);
    transform->sources = calloc((size_t)b.line.padded, sizeof *transform->sources);
    ins_complex *tables = calloc((size_t)ins_line_table_size(&b.line) + 1, sizeof *tables);
    const bool built = b.places && transform->sources && tables && build(&b, tables);
    free(tables);
    return built ? INS_OK : ins_fail(err, INS_ENOMEM, "no memory for a transform of %d points", shape.length);
}

void ins_transform_free(ins_transform *transform)
{
    for (int p = 0; p < transform->pass_count; p++) {
        free(transform->passes[p].from);
        free(transform->passes[p].to);
        free(transform->passes[p].factors);
        free(transform->passes[p].roots);
    }
    free(transform->sources);
    free(transform->places);
    *transform = (ins_transform){0};
}

ins_complex *ins_transform_weights(const ins_transform *transform, const ins_complex *multiplier)
{
    const ins_pass *first = transform->passes;
    const int count = first->count * first->radix;
    ins_complex *weights = malloc((size_t)count * sizeof *weights);
    for (int i = 0; weights && i < count; i++) {
        const ins_complex weight = multiplier[transform->sources[i]];
        weights[i] = first->factors ? ins_product(first->factors[i], weight) : weight;
    }
    return weights;
}
