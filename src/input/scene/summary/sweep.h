/* Passes a result on the grid through memory a few planes at a time, and gives its value between the points.
 */
#ifndef INS_SCENE_SUMMARY_SWEEP_H
#define INS_SCENE_SUMMARY_SWEEP_H

#include "base/stop.h"
#include "input/scene/domain.h"
#include "solver/sim/sim.h"

#include <math.h>

enum {
    INS_MAX_CHANNELS = 3,
    INS_SWEEP_REACH = 4,                  /* of the interpolation to each side, in grid points */
    INS_SWEEP_HALO = INS_SWEEP_REACH + 1, /* planes to each side of a view */
    INS_SWEEP_BLOCK = 8 /* rows are padded to a multiple of this, and slabs are a multiple of it high */
};

/* The form in which a result is smooth enough to interpolate. */
typedef enum {
    INS_AS_IT_IS,
    INS_SIGNED_SQUARE, /* v |v|: an extreme has a kink at each node of a standing wave, and its square has not
                        */
    INS_LOGARITHM
} ins_encoding;

typedef struct {
    ins_quantity quantity;
    ins_statistic statistic;
    ins_encoding encoding;
    float *values; /* on the whole grid, in place of the simulation's; or NULL */
} ins_channel;

/* The channels of a result that is no phasor. The first alone serves for any field that is never negative. */
enum { INS_HIGHS, INS_LOWS, INS_SQUARES };

/* Results of a finished simulation that are read together. */
typedef struct {
    ins_sim *sim;
    const ins_domain *domain;
    int threads;
    const atomic_bool *stop;
    int count;
    ins_channel channels[INS_MAX_CHANNELS];
    bool phasor;  /* the first two channels are instead the real and the imaginary part of the pressure's tone
                   */
    int harmonic; /* of that, from 0 */
} ins_grid_result;

static inline void ins_choose_phasor(ins_grid_result *result, int harmonic)
{
    result->phasor = true;
    result->harmonic = harmonic;
    result->count = 2;
    result->channels[0].encoding = result->channels[1].encoding = INS_AS_IT_IS;
}

/* The narrow kernel is less exact, but takes in only two points to each side. */
typedef enum { INS_WIDE_KERNEL, INS_NARROW_KERNEL, INS_KERNELS } ins_kernel_width;

/* The part of a result that is in memory. Indices are those of the whole grid. */
typedef struct {
    const ins_grid_result *result;
    ins_range planes;      /* it also holds INS_SWEEP_REACH points around them, along each axis */
    int first[2], size[2]; /* of what it holds along x and y */
    int held_planes;
    float *values;
    float taps[INS_KERNELS][257][2 * INS_SWEEP_REACH]; /* by the fraction of a spacing */
} ins_slab_view;

typedef ins_status ins_slab_visitor(void *context, const ins_slab_view *view, ins_error *err);

/* Visits those of the `planes` that lie in the user's domain, in rising order. */
ins_status ins_sweep(const ins_grid_result *result, ins_range planes, ins_slab_visitor *visit, void *context,
                     ins_error *err);

/* The encoded values of a channel from a grid point on along x. */
static inline float *ins_view_at(const ins_slab_view *view, int channel, int x, int y, int z)
{
    const int64_t plane = (int64_t)channel * view->held_planes + (z + INS_SWEEP_HALO) % view->held_planes;
    return view->values + (plane * view->size[1] + y - view->first[1]) * view->size[0] + x - view->first[0];
}

/* The squares of both extremes at a grid point, summed. */
static inline float ins_view_swing(const ins_slab_view *view, const int at[3])
{
    return *ins_view_at(view, INS_HIGHS, at[0], at[1], at[2]) -
           *ins_view_at(view, INS_LOWS, at[0], at[1], at[2]);
}

/* Whether a place on the grid is at most `margin` spacings from the user's domain. */
static inline bool ins_is_near_domain(const ins_domain *domain, const double index[3], double margin)
{
    bool inside = true;
    for (int a = 0; a < 3; a++) {
        const double half = (domain->inner.size[a] - 1) / 2.0;
        inside &= fabs(index[a] - domain->inner.first[a] - half) <= half + margin;
    }
    return inside;
}

static inline bool ins_is_in_domain(const ins_domain *domain, const double index[3])
{
    return ins_is_near_domain(domain, index, 1e-6);
}

/* The encoded value of each channel, less than one spacing from the user's domain and two from the view's
 * planes. */
void ins_view_sample(const ins_slab_view *view, ins_kernel_width kernel, const double index[3],
                     float values[INS_MAX_CHANNELS]);

/* Weights that take the place of a kernel's along one axis, for the points from `first` on. */
typedef struct {
    int axis, first; /* the axis is -1 if there are none */
    float weights[2 * INS_SWEEP_REACH];
    ins_kernel_width across; /* for the other axes */
} ins_axis_taps;

void ins_view_sample_with(const ins_slab_view *view, const ins_axis_taps *taps, const double index[3],
                          float values[INS_MAX_CHANNELS]);

/* The weights of the same interpolation, for a run to follow the pressure at a place. */
ins_trace ins_trace_at(const ins_domain *domain, ins_kernel_width kernel, const double index[3]);

float ins_decode(ins_encoding encoding, float value);

#endif
