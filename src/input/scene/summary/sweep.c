#include "input/scene/summary/sweep.h"

#include "base/numbers.h"
#include "base/os/parallel.h"
#include "problem/sinc.h"

#include <stdlib.h>
#include <string.h>

enum {
    REACH = INS_SWEEP_REACH,
    TAPS = 2 * REACH,
    FRACTIONS = 256,
    SLAB_POINTS = 1 << 23,
    MOST_BLOCKS_HIGH = 4
};

/* Kaiser windows. The first is good to 0.1 % from 4 points a wavelength on. Squares and products have half
 * the wavelength, and the second is good to 1 % from 3 points on. */
#define PHASOR_BETA 6.2
#define SQUARE_BETA 4.2
#define LEAST_LOGGED 1e-30f

/* Lagrange's polynomial through the six nearest points. A temperature falls steeply away from bone, and a
 * sinc would ring there by more than the rise in the tissue beside it. */
static double polynomial_tap(int offset, double fraction)
{
    double tap = offset >= -2 && offset <= 3;
    for (int other = -2; other <= 3; other++)
        tap *= other == offset ? 1 : (fraction - other) / (offset - other);
    return tap;
}

/* Keys's cubic through the four nearest points. */
static double cubic_tap(double offset)
{
    const double x = fabs(offset);
    return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < 2 ? ((2.5 - 0.5 * x) * x - 4) * x + 2 : 0;
}

/* Each row sums to 1, so that a uniform field is kept exactly. */
static void fill_taps(ins_slab_view *view)
{
    const double beta = view->result->phasor ? PHASOR_BETA : SQUARE_BETA;
    const bool diffused = !view->result->phasor && view->result->channels[0].quantity >= INS_TEMPERATURE_RISE;
    for (int fraction = 0; fraction <= FRACTIONS / 2; fraction++) {
        const double part = (double)fraction / FRACTIONS;
        double taps[TAPS], sum = 0;
        for (int i = 0; i < TAPS; i++)
            sum += taps[i] = diffused ? polynomial_tap(i + 1 - REACH, part)
                                      : ins_kaiser_sinc(i + 1 - REACH - part, REACH, beta);
        for (int i = 0; i < TAPS; i++)
            for (int kernel = 0; kernel < INS_KERNELS; kernel++)
                view->taps[kernel][fraction][i] = view->taps[kernel][FRACTIONS - fraction][TAPS - 1 - i] =
                    (float)(kernel == INS_WIDE_KERNEL ? taps[i] / sum : cubic_tap(i + 1 - REACH - part));
    }
}

float ins_decode(ins_encoding encoding, float value)
{
    return encoding == INS_SIGNED_SQUARE ? copysignf(sqrtf(fabsf(value)), value)
           : encoding == INS_LOGARITHM   ? expf(value)
                                         : value;
}

static void encode(ins_encoding encoding, float *values, int count)
{
    for (int x = 0; encoding == INS_SIGNED_SQUARE && x < count; x++)
        values[x] *= fabsf(values[x]);
    for (int x = 0; encoding == INS_LOGARITHM && x < count; x++)
        values[x] = logf(fmaxf(values[x], LEAST_LOGGED));
}

static int clamp(int index, int count)
{
    return index < 0 ? 0 : index < count ? index : count - 1;
}

ins_trace ins_trace_at(const ins_domain *domain, ins_kernel_width kernel, const double index[3])
{
    ins_trace trace = {.wanted = true};
    for (int a = 0; a < 3; a++) {
        const int first = (int)floor(index[a]) + 1 - INS_TRACE_TAPS / 2;
        float sum = 0;
        for (int i = 0, point = first; i < INS_TRACE_TAPS; i++, point++) {
            const double offset = point - index[a];
            trace.index[a][i] = clamp(domain->axisymmetric && a == 1 ? abs(point) : point, domain->points[a]);
            sum += trace.weight[a][i] =
                (float)(kernel == INS_WIDE_KERNEL ? ins_kaiser_sinc(offset, INS_TRACE_TAPS / 2.0, PHASOR_BETA)
                                                  : cubic_tap(offset));
        }
        for (int i = 0; i < INS_TRACE_TAPS; i++)
            trace.weight[a][i] /= sum;
    }
    return trace;
}

/* One channel on its way into a view. */
typedef struct {
    const ins_slab_view *view;
    int channel;
    ins_range wanted;  /* may reach past the grid, whose first and last planes then stand in */
    ins_range offered; /* by the simulation */
    const float *values;
    int first_plane;
} loading;

static void load_rows(void *context, int64_t first, int64_t end, int thread)
{
    (void)thread;
    const loading *load = context;
    const ins_slab_view *view = load->view;
    const ins_domain *domain = view->result->domain;
    const int *points = domain->points, left = view->first[0], width = view->size[0];
    const int from_x = (int)ins_max(left, 0), to_x = (int)ins_min(left + width, points[0]);
    for (int64_t row = first; row < end; row++) {
        const int y = view->first[1] + (int)(row % view->size[1]);
        const int z = load->first_plane + (int)(row / view->size[1]);
        const int64_t plane = clamp(z, points[2]) - load->offered.first;
        const float *from =
            load->values +
            (plane * points[1] + clamp(domain->axisymmetric ? abs(y) : y, points[1])) * points[0];
        float *to = ins_view_at(view, load->channel, left, y, z);
        for (int x = left; x < from_x; x++)
            to[x - left] = from[0];
        memcpy(to + from_x - left, from + from_x, (size_t)(to_x - from_x) * sizeof *to);
        for (int x = to_x; x < left + width; x++)
            to[x - left] = from[points[0] - 1];
        encode(view->result->channels[load->channel].encoding, to, width);
    }
}

static ins_status load_planes(void *context, ins_range planes, const float *values, ins_error *err)
{
    loading *load = context;
    const ins_grid_result *result = load->view->result;
    load->offered = planes;
    load->values = values;
    load->first_plane =
        planes.first == 0 ? load->wanted.first : (int)ins_max(planes.first, load->wanted.first);
    const int64_t end =
        planes.end == result->domain->points[2] ? load->wanted.end : ins_min(planes.end, load->wanted.end);
    if (end > load->first_plane)
        ins_parallel_for(result->threads, (end - load->first_plane) * load->view->size[1], load_rows, load);
    return ins_check_stop(result->stop, err);
}

static ins_status load(const ins_slab_view *view, ins_range wanted, ins_error *err)
{
    const ins_grid_result *result = view->result;
    const int planes = result->domain->points[2];
    const ins_range on_grid = {clamp(wanted.first, planes), clamp(wanted.end - 1, planes) + 1};
    for (int c = 0; c < result->count; c++) {
        loading channel = {view, c, .wanted = wanted};
        const ins_volume_sink sink = {load_planes, &channel};
        const ins_channel *own = &result->channels[c];
        INS_TRY(own->values ? load_planes(&channel, (ins_range){0, planes}, own->values, err)
                : result->phasor && c < 2
                    ? ins_sim_read_phasor(result->sim, result->harmonic, c, on_grid, &sink, err)
                    : ins_sim_read_grid(result->sim, own->quantity, own->statistic, on_grid, &sink, err));
    }
    return INS_OK;
}

ins_status ins_sweep(const ins_grid_result *result, ins_range planes, ins_slab_visitor *visit, void *context,
                     ins_error *err)
{
    const ins_box *inner = &result->domain->inner;
    const int end = (int)ins_min(planes.end, inner->first[2] + inner->size[2]);
    const int start = (int)ins_max(planes.first, inner->first[2]);
    const int halo = result->domain->dimensions == 3 ? INS_SWEEP_HALO : 0;
    if (start >= end)
        return INS_OK;
    ins_slab_view view = {
        result, .first = {inner->first[0] - REACH, inner->first[1] - REACH},
        .size = {(int)ins_round_up(inner->size[0], INS_SWEEP_BLOCK) + TAPS, inner->size[1] + TAPS}};
    const int64_t area = (int64_t)view.size[0] * view.size[1];
    const int height =
        INS_SWEEP_BLOCK * (1 + clamp((int)(SLAB_POINTS / area / INS_SWEEP_BLOCK) - 1, MOST_BLOCKS_HIGH));
    view.held_planes = (int)ins_min(height, end - start) + 2 * halo;
    view.values = malloc((size_t)(area * view.held_planes * result->count) * sizeof *view.values);
    if (!view.values)
        return ins_fail(err, INS_ENOMEM, "too little memory to read the results on the grid");
    fill_taps(&view);
    ins_status status = INS_OK;
    for (int z = start; status == INS_OK && z < end; z += height) {
        view.planes = (ins_range){z, (int)ins_min(z + height, end)};
        status = load(&view, (ins_range){z == start ? z - halo : z + halo, view.planes.end + halo}, err);
        if (status == INS_OK)
            status = visit(context, &view, err);
    }
    free(view.values);
    return status;
}

/* The weights of the points from `first` on. */
typedef struct {
    int first, count;
    const float *weights;
} stencil;

static stencil stencil_at(const ins_slab_view *view, ins_kernel_width kernel, double index, bool may_shrink)
{
    static const float whole = 1;
    const int fine = (int)((index + 1) * FRACTIONS + 0.5), point = fine / FRACTIONS - 1;
    if (may_shrink && fine % FRACTIONS == 0)
        return (stencil){point, 1, &whole};
    return (stencil){point + 1 - REACH, TAPS, view->taps[kernel][fine % FRACTIONS]};
}

static void sample(const ins_slab_view *view, ins_kernel_width kernel, const ins_axis_taps *taps,
                   const double index[3], float values[INS_MAX_CHANNELS])
{
    stencil along[3];
    for (int a = 0; a < 3; a++)
        along[a] = taps && taps->axis == a ? (stencil){taps->first, TAPS, taps->weights}
                   : a == 2 && view->result->domain->dimensions < 3
                       ? stencil_at(view, kernel, 0, true)
                       : stencil_at(view, kernel, index[a], a > 0);
    const stencil x = along[0], y = along[1], z = along[2];
    for (int c = 0; c < view->result->count; c++) {
        float sums[TAPS] = {0};
        for (int k = 0; k < z.count; k++) {
            const float *row = ins_view_at(view, c, x.first, y.first, z.first + k);
            float in_plane[TAPS] = {0};
            for (int j = 0; j < y.count; j++, row += view->size[0])
#pragma GCC unroll 8
                for (int i = 0; i < TAPS; i++)
                    in_plane[i] += y.weights[j] * row[i];
            for (int i = 0; i < TAPS; i++)
                sums[i] += z.weights[k] * in_plane[i];
        }
        values[c] = 0;
        for (int i = 0; i < TAPS; i++)
            values[c] += x.weights[i] * sums[i];
    }
}

void ins_view_sample(const ins_slab_view *view, ins_kernel_width kernel, const double index[3],
                     float values[INS_MAX_CHANNELS])
{
    sample(view, kernel, NULL, index, values);
}

void ins_view_sample_with(const ins_slab_view *view, const ins_axis_taps *taps, const double index[3],
                          float values[INS_MAX_CHANNELS])
{
    sample(view, taps->across, taps, index, values);
}
