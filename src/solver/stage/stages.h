/* The stages of a time step, as the plan hands them to a back end.
 *
 * Plain data in the common subset of C11 and CUDA C++, with no system headers. Every pointer is to the
 * device's memory.
 *
 * A real field is stored in bands: `band_rows` rows of the grid, interleaved, so that element (x, row) of a
 * band is at x * band_rows + row. Rows past the end of the grid hold no more than rounding noise.
 * A spectrum is transformed along every axis but the last; its layout is the back end's own. Transforms
 * have the kernel exp(-i k x) and are not normalised. */
#ifndef INS_STAGE_STAGES_H
#define INS_STAGE_STAGES_H

#include "solver/stage/value.h"

typedef long long ins_index;

typedef struct {
    float re, im;
} ins_complex;

/* Weighted sums of a quantity over windows of `steps` steps: sum k <- row[0] sum k + row[1 + k] value. The
 * table has a row for each step of a window, and row[0] is 0 in the first. */
typedef struct {
    float *values; /* one array after another */
    const float *table;
    ins_index first_step;
    int steps, count;
} ins_sums;

/* ---- Plane stages: the physics of a round, between the transforms along x ---- */

/* The GPU's shared memory and the CPU's scratch are sized by INS_LINES, so wider physics takes more stages.
 * Each equation set numbers its own state, properties and constants. */
enum { INS_LINES = 3, INS_STATE_SLOTS = 12, INS_PROPERTY_SLOTS = 16, INS_CONSTANTS = 14 };

/* What a round reads and writes at a point. It follows from the round and its features alone, so in a loop
 * that is compiled for those it is a constant. */
typedef struct {
    int lines_in, lines_out;
    unsigned state, properties; /* a bit for each slot that is read */
    int split_axes;             /* of a split field, which has a part for each axis inside that axis's PML */
    int separable; /* the form is that of one line, and the stage has one for each axis, which is added to
                      every slot */
    int mergeable; /* where nothing is split, lines 1 and 2 may come as their sum and 0 */
    int driven;    /* it reads `keep` and `add` */
    int recorded;  /* it leaves the value that is recorded in line `recorded` - 1; 0 if there is none */
    int tiled;     /* it reads the number of the point's tile */
    int confined;  /* it needs its lines in some rows only */
} ins_round_form;

INS_POINTWISE ins_round_form ins_lines_form(int lines_in, int lines_out)
{
    const ins_round_form form = {lines_in, lines_out, 0, 0, 0, 0, 0, 0, 0, 0, 0};
    return form;
}

/* One of the rounds that physics/rounds.h lists. */
typedef struct {
    char name[24];
    const char *header; /* that defines it */
    int number, features;
    ins_round_form form;
} ins_round;

/* What differs from band to band. */
typedef struct {
    const float *property[INS_PROPERTY_SLOTS]; /* bands with the same values share them */
    float *split[2]; /* the parts of y and z; NULL if no row is in that axis's PML */
} ins_band;

INS_POINTWISE int ins_has_split_rows(const ins_band *band)
{
    return band->split[0] || band->split[1];
}

/* The part of a band, first <= x < end, that holds sources or sensors. */
typedef struct {
    ins_index shift; /* from a point's place in a field to that in an array of all the spans, in floats */
    int first, end;
} ins_span;

/* Sources on one field: f <- keep f + add in the spans, then f += sum of gain[step][r] pattern[r] in the
 * spans of `reach`. */
typedef struct {
    const ins_span *spans; /* NULL: none */
    const float *keep, *add;
    const ins_span *reach;
    const float *patterns; /* `rank` arrays in a row */
    ins_index pattern_floats;
    const float *gains; /* NULL: 1 */
    int rank;
} ins_injection;

/* Where a recorded value is stored, its extremes, and the sum of its squares. Any may be NULL. */
typedef struct {
    float *values, *highest, *lowest, *squares;
} ins_field;

/* Factors along an axis: one for each x, or for y and z one for each row of each band. */
typedef struct {
    const float *damping, *stretch;
} ins_profile;

/* Fields that are kept only in part of the grid. A tile is one ins_value of a whole field, and its place is
 * counted in those. Tile 0 stands for all the rest, and is never written. No band holds rows of two planes.
 */
typedef struct {
    const int *number;                   /* of the tile at each place */
    const int *place;                    /* of each tile */
    ins_index band_values, plane_values; /* of a whole field */
    ins_index stride;                    /* from one tiled field to the next */
    float *state;
    const float *properties;
} ins_tiles;

typedef struct {
    int nx;
    ins_index field_floats;
    const ins_band *bands;
    float *state[INS_STATE_SLOTS];
    float constant[INS_CONSTANTS];
    ins_profile profile[3];
    ins_injection sources[INS_LINES];
    ins_field field[INS_LINES];
    const ins_span *watched; /* where the recorded value is stored; NULL: everywhere */
    ins_sums tones;          /* of the recorded value; in pairs */
    int squares_by_window;   /* the sum of squares starts afresh with each window of the tones */
    float *split_x; /* the split field's part of x in each band: at x < pml_low, then at x >= pml_high */
    int pml_low, pml_high;
    ins_tiles tiles;
} ins_round_data;

/* The rows (y, z) outside which a round's result does not depend on the lines that come in, so that a back
 * end may give it zeros there. z counts from the device's first plane. */
typedef struct {
    int first[2], end[2];
} ins_rows;

INS_POINTWISE int ins_has_row(ins_rows rows, int axis, int index)
{
    return index >= rows.first[axis] && index < rows.end[axis];
}

/* For each plane: inverse transforms along y and x, the round, and forward transforms along x and y. In 2D,
 * those along x alone. An output may be an input; other inputs are left as they are. */
typedef struct {
    ins_round round;
    int input_count, output_count;
    struct {
        const void *spectrum;
        const ins_complex *along_x, *along_y; /* Hermitian multipliers over all bins, or NULL */
    } input[INS_LINES];
    void *output[INS_LINES];
    ins_round_data data;
    ins_rows needed; /* only if the round's form is `confined` */
} ins_plane_stage;

/* ---- The pass along the last axis ---- */

/* Functions of theta^2, which is k^2 in the units that an equation set has chosen. */
typedef enum {
    INS_GAIN_FLAT,     /* 1 */
    INS_GAIN_SINC,     /* sin(theta) / theta */
    INS_GAIN_COSINE,   /* cos(theta) */
    INS_GAIN_POWER,    /* (theta^2)^exponent */
    INS_GAIN_SQUARE,   /* theta^2 */
    INS_GAIN_DECAY,    /* ((1 - exp(-theta^2)) / theta^2)^exponent */
    INS_GAIN_RESOLVENT /* 1 / (1 + i (theta^2 - centre)), the only complex one */
} ins_gain_kind;

typedef struct {
    ins_gain_kind kind;
    int halvings; /* of theta, before the series of a sine or a cosine applies */
    float scale;
    float exponent, at_zero; /* at_zero stands for a power at k = 0 */
    float centre;            /* for a power, the theta^2 of its cutoff, or 0 */
} ins_gain;

/* An input of a filter. With a `mirror` table the column of M rows is extended to a line of 2 M:
 * point j is mirror[j] times row (j < M ? j : min(2 M - j - staggered, M - 1)). */
typedef struct {
    const void *spectrum;
    const ins_complex *mirror;
    int staggered;
    const ins_complex *multiplier; /* over the bins of the line, or NULL */
} ins_filter_input;

/* output = inverse(multiplier * gain * sum of multiplier * forward(input)). Either count may be 2. If
 * both are, the spectra are the real and the imaginary part of one field, the gain is complex, and there are
 * no multipliers. An output may be an input of the same filter, and of no other in the stage. */
typedef struct {
    int input_count, output_count;
    ins_filter_input input[2];
    ins_gain gain;
    struct {
        void *spectrum;
        const ins_complex *multiplier;
    } output[2];
} ins_filter;

typedef struct {
    int length;                  /* of the line: the last axis, or twice that with mirrors */
    const float *theta2[3];      /* terms of theta^2 over the bins of x, of y (3D only) and of the line */
    const ins_complex *unmirror; /* with mirrors, output row j < M is unmirror[j] times point j */
    int piece;                   /* on several ranks, the piece of the spectra that is given (pieces.h) */
    int confined, first_needed, end_needed; /* in 3D, if no other planes of the outputs will be read */
    int filter_count;
    ins_filter filter[3];
} ins_filter_stage;

/* ---- Sparse stages: one independent item for each source point or sensor ---- */

typedef struct {
    const float *signal; /* at step 0 */
    ins_index stride, steps;
    float weight;
    int sets; /* a Dirichlet source */
} ins_drive_term;

/* Evaluates the sources of a field into the `keep` and `add` of an injection. */
typedef struct {
    ins_index count;
    const ins_index *at, *start; /* point i is element at[i], and has terms start[i] ... start[i + 1] - 1 */
    const ins_drive_term *terms;
    float *keep, *add;
} ins_drive_stage;

/* Where grid point (x, y, z) is in a field. A stack is a run of planes whose rows share bands. */
typedef struct {
    int nx, ny, nz;
    int band_rows, stack_planes, stack_bands;
} ins_layout;

typedef struct {
    ins_index start; /* its first sensor */
    int first[3], size[3];
} ins_sensor_box;

typedef struct {
    ins_index count;
    ins_layout layout;
    ins_index box_count;
    const ins_sensor_box *boxes;
    const ins_index *start,
        *at; /* as in ins_sensors, with places in the field, or -1, for points; no `at`: all */
    const float *weight;
    const float *field;
    float *series; /* the row of the first step of a run; this and the three aggregates may be NULL */
    ins_index series_stride;
    float *squares, *highest, *lowest;
    ins_sums sums; /* if it has windows, `squares` may start afresh with each */
    int squares_by_window;
} ins_sample_stage;

/* One of the maps that physics/rounds.h lists, for each of `count` independent items. */
typedef struct {
    int function;
    ins_index count;
    ins_index arguments[32]; /* room for that function's own structure */
} ins_map_stage;

/* *peak <- the largest of itself and the bits of |field[i]|, which order as floats do, with NaN on top. */
typedef struct {
    ins_index count;
    const float *field;
    unsigned *peak;
} ins_peak_stage;

typedef enum {
    INS_STAGE_PLANES,
    INS_STAGE_FILTER,
    INS_STAGE_DRIVE,
    INS_STAGE_SAMPLE,
    INS_STAGE_MAP,
    INS_STAGE_PEAK
} ins_stage_kind;

typedef struct {
    ins_stage_kind kind;
    union {
        ins_plane_stage planes;
        ins_filter_stage filter;
        ins_drive_stage drive;
        ins_sample_stage sample;
        ins_map_stage map;
        ins_peak_stage peak;
    } as;
} ins_stage;

/* The items of a stage that has no transforms. */
INS_POINTWISE ins_index ins_items_of(const ins_stage *stage)
{
    return stage->kind == INS_STAGE_DRIVE    ? stage->as.drive.count
           : stage->kind == INS_STAGE_SAMPLE ? stage->as.sample.count
           : stage->kind == INS_STAGE_MAP    ? stage->as.map.count
                                             : stage->as.peak.count;
}

/* `row` counts the steps of one call to a back end's run. */
typedef struct {
    ins_index step, row;
} ins_clock;

#endif
