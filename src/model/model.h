/* What a simulation is. Knows no file format and no device. SI units unless stated; indices from 0. */
#ifndef INS_MODEL_MODEL_H
#define INS_MODEL_MODEL_H

#include "base/ranks.h"
#include "model/heating.h"
#include "model/medium.h"

#include <stdbool.h>
#include <stdint.h>

enum { INS_MAX_AXIS = 16384, INS_MAX_HARMONICS = 32 };

/* Hands over `count` entries of a list of grid points, so that nobody needs a whole copy. */
typedef struct {
    ins_status (*read)(void *context, int64_t first, int64_t count, int64_t *points, ins_error *err);
    void *context;
} ins_point_reader;

typedef struct {
    int points; /* 1 for z in 2D */
    double spacing;
    int pml_size;
    double pml_alpha; /* Np per grid point */
    /* Factors of the derivative on a non-uniform grid, at the grid points and at the staggered points;
     * `points` values each. NULL on every axis of a uniform grid. */
    const float *stretch, *stretch_staggered;
} ins_axis;

/* The equation set that is solved.
 *
 * INS_STEADY finds the field of a linear, continuous drive at `recording.frequency`, on a uniform 2D or 3D
 * grid. A step is an iteration, and `steps` is their limit. It has no use for dt, p0 or pml_alpha. The PML is
 * a sponge, which should be about 3.3 wavelengths thick and 1.4 of the fastest material in it. c_ref is the
 * background's speed.
 *
 * INS_HEAT has no sound. It uses only the axes, `heating` and the results that are wanted. */
typedef enum { INS_ACOUSTIC, INS_STEADY, INS_HEAT } ins_equation_set;

/* What a source drives or a sensor sees. The first three are also axes. */
typedef enum {
    INS_UX,
    INS_UY,
    INS_UZ,
    INS_P,          /* a source adds to every split density */
    INS_UX_CENTRED, /* velocities moved onto the grid points; sensors only */
    INS_UY_CENTRED,
    INS_UZ_CENTRED,
    INS_IX, /* p u, in W/m^2 */
    INS_IY,
    INS_IZ,
    INS_HEATING, /* the power that absorption removes, in W/m^3 */
    /* Of a model with `heating`, and only on the grid. The rise, in K, has INS_MAX_ALL, INS_FINAL, and as
     * INS_MEAN_ALL the constant rise that gives the same dose. The dose, in minutes, has INS_MEAN_ALL. */
    INS_TEMPERATURE_RISE,
    INS_CEM43,
    INS_QUANTITIES
} ins_quantity;
enum { INS_DRIVEN = INS_P + 1 };

typedef enum {
    INS_SET,          /* Dirichlet */
    INS_ADD,          /* after any INS_SET */
    INS_ADD_CORRECTED /* filtered by cos(c_ref k dt / 2); at most one such source for each target */
} ins_source_mode;

/* Sparse weights times signals. In step n < steps, entry e gives grid point point[e] the value
 * weight[e] * signal[n * stride + column[e]], in kg/m^3 or m/s.
 *
 * In INS_STEADY the target is INS_P and there are two "steps", a and b. The point gains volume at the rate
 * a cos(2 pi f t) + b sin(2 pi f t), in 1/s. A plane that radiates the pressure P has the rate
 * 2 P / (rho0 c0) times a delta function across it. */
typedef struct {
    ins_quantity target;
    ins_source_mode mode;
    int64_t steps;
    int64_t entries;
    const int64_t *point;  /* x + Nx (y + Ny z) */
    const int64_t *column; /* NULL: all 0 */
    const float *weight;   /* NULL: all 1 */
    bool last_wins;        /* of entries that share a point; otherwise they add up */
    bool spread; /* a velocity's entries are taps around the points that were stated (problem/force.h) */
    const float *signal;
    int64_t stride;
    int64_t left_out; /* entries that are not listed, as they lie in the planes of other ranks */
} ins_source;

typedef struct {
    int first[3], size[3];
} ins_box;

/* Entries first ... first + count - 1 of a list, which in a selection are numbered from `at`. */
typedef struct {
    int64_t first, count, at;
} ins_run;

/* Some entries of a list, in their order. Starts zeroed. */
typedef struct {
    int64_t count, run_count;
    ins_run *runs;
} ins_selection;

/* Where fields are sampled: every point of each box in turn, x fastest, or sparse weights. */
typedef struct {
    int64_t count; /* values in one sample; may be 0 */
    int64_t box_count;
    const ins_box *boxes;
    /* Without boxes, value i is the sum of weight[e] * field[point[e]] over start[i] <= e < start[i + 1]. */
    const int64_t *start; /* NULL: entry i alone */
    const int64_t *point;
    const float *weight; /* NULL: all 1 */
    const float
        *radial_weight; /* of a radial velocity, which changes sign across an axis of symmetry; may be NULL */
    ins_point_reader list; /* on several ranks, may stand for `point` */
    /* On several ranks, weighted sensors that lie in the planes of another may be left out of `start`. Then
     * these are the ones that it has, and those of them that every rank has; otherwise both are NULL. */
    const ins_selection *listed, *common;
} ins_sensors;

/* What is kept of a quantity: on the sensors, or on the whole grid from INS_MAX_ALL on. */
typedef enum {
    INS_SERIES,
    INS_RMS,
    INS_MAX,
    INS_MIN,
    INS_MEAN,
    INS_INTEGRAL, /* over time: the mean times the window's duration */
    INS_TONE,     /* amplitude and phase at the frequency, then those of each further harmonic */
    INS_MAX_ALL = INS_TONE + 2 * INS_MAX_HARMONICS,
    INS_MIN_ALL,
    INS_MEAN_ALL,
    INS_INTEGRAL_ALL,
    INS_TONE_ALL,
    INS_FINAL = INS_TONE_ALL + 2 * INS_MAX_HARMONICS,
    /* Of the pressure, with `exposure`. They cover the run from step 0, and no output holds them. */
    INS_RUN_MAX,
    INS_RUN_MIN,
    INS_RUN_SQUARES, /* the mean of p^2: over the pulse with `materials_near`, or else over the tones' window
                      */
    /* If `steep` is measured: the ripple, and the greatest size of the pressure. */
    INS_RUN_RIPPLE,
    INS_RUN_GREATEST,
    INS_STATISTICS
} ins_statistic;

/* A place whose pressure is kept in every step from 0 on, and which no output holds. The weight of a point is
 * the product of those along the axes. */
enum { INS_TRACE_TAPS = 8 };
typedef struct {
    bool wanted; /* only in time stepping */
    int index[3][INS_TRACE_TAPS];
    float weight[3][INS_TRACE_TAPS];
} ins_trace;

/* What a run gives of a wave that is too steep for its grid (model/steepness.h). */
typedef struct {
    bool measured;            /* otherwise all is 0 */
    double points;            /* in a wavelength of the drive; 0 if that is not known */
    double highest_frequency; /* that the grid carries in all of the medium */
    double per_pascal;        /* 1 / the pressure from which steepening may fill the band */
    double wall_density;      /* a rigid wall's inside is denser than this; 0 without one */
    bool smooth_troughs;      /* the pressure's minima leave out the ripple of shocks */
    bool heating_holds;       /* even there */
    bool kept;                /* results are the grid's own there, and not NaN */
    ins_box domain;           /* the part of the grid that is judged */
} ins_steep_recording;

/* Where a tone has arrived in full when its last window opens. Elsewhere the window holds silence or the
 * ramp. */
typedef struct {
    const bool *missed_sensors; /* by their numbers; NULL if it has arrived everywhere */
    ins_box sources;
    double path; /* that it has gone from there, in m; below 0 if it is still rising */
} ins_arrival;

typedef struct {
    ins_sensors sensors;
    ins_trace trace;
    int64_t first_step;     /* the first that is sampled */
    int64_t window_start;   /* no window starts before this step, nor before first_step */
    int64_t held_from;      /* the step from which signals keep their final strength; 0 if it is not known */
    int64_t fading_steps;   /* the last ones of the run, in which they fade or have run out */
    int64_t snapshot_steps; /* the pressure on the grid is kept after step 1, and then this often; or 0 */
    bool continuous;    /* the drive is stated as a tone, so a trace too is measured over the last window */
    bool rms_in_window; /* rms values cover the last window, as means do, and not every sampled step */
    /* Centred velocities have only INS_SERIES. Intensity, on all axes or none, and heating have only means,
     * and nothing else has. Only the pressure has tones (ins_want_tones). Nothing of z is wanted in 2D. */
    bool wanted[INS_QUANTITIES][INS_STATISTICS];
    bool velocities_on_grid; /* every velocity result is moved onto the grid points; k-Wave's are staggered */
    bool exposure;           /* time stepping keeps the INS_RUN_ results, for the safety figures */
    ins_steep_recording steep;
    ins_arrival arrival;
    double frequency;        /* of the tones, in Hz; 0 if there is none */
    double steady_tolerance; /* the run ends once the amplitude changes by less; 0 to do every step */
    /* For the exposure to a pulse; otherwise NULL. Gives a bit for each material whose peaks are sought
     * within a radius of a place, both in grid points. The pulse average is 0 where it was not followed
     * (pulse_history.h). */
    uint64_t (*materials_near)(const void *context, const double index[3], double radius);
    const void *materials_context;
} ins_recording;

/* Owns nothing: whoever builds it keeps the arrays and readers alive as long as a simulation uses it. */
typedef struct {
    const char *title; /* names the model in messages, such as its file */
    ins_equation_set equations;
    ins_axis axis[3];
    bool axisymmetric; /* 2D only: y is the radius */
    int64_t steps;
    double dt, c_ref;
    bool doubtful_step; /* dt is above the safe limit, so a finished run is tested for instability */
    ins_medium medium;
    bool has_p0;
    ins_volume p0;
    int source_count;
    const ins_source *sources;
    ins_recording recording;
    const ins_heat_model *heating; /* may be NULL; with sound, INS_HEATING must be wanted on the grid */
    ins_ranks *ranks;              /* two or more that each have some planes (model/share.h), or NULL */
} ins_model;

static inline int ins_dimensions(const ins_model *model)
{
    return model->axis[2].points > 1 ? 3 : 2;
}

static inline int64_t ins_plane_points(const ins_model *model)
{
    return (int64_t)model->axis[0].points * model->axis[1].points;
}

#endif
