/* Branch and bound. The grid is cut into blocks, and a block is searched only if its largest value could beat
 * the best so far of a material in it. Within a block the same holds for the cell around each grid point.
 *
 * Every score is in proportion to the pressure: that of the intensity is its square root. */
#include "input/scene/summary/peaks.h"

#include "base/numbers.h"
#include "base/os/parallel.h"
#include "input/scene/summary/interfaces.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = INS_SWEEP_BLOCK, SIDE = BLOCK + 2, LARGEST_BATCH = 128, ZOOMS = 5, MOST_FACES = 16 };
enum { MOST_AROUND = 27, MATERIAL_BITS = 64 };

#define BLOCK_MARGIN 1.3     /* the most that the field exceeds a block's grid points by, between them */
#define FIT_MARGIN 1.06      /* the most that a fit exceeds a cell's bound by */
#define MOST_DROP 1.05       /* the most that the plain interpolation exceeds the field by, at bone */
#define TOLERANCE 1.001      /* a smaller gain is not sought */
#define TIE 0.99             /* so that a plane wave need not be followed everywhere */
#define FIRST_STEP (1.0 / 3) /* of the search in a cell, in spacings */
#define NOT_FOUND (-1.0)

typedef ins_peak material_peaks[INS_FIGURES];

typedef struct {
    float top; /* the largest pressure at its grid points */
    int first[3];
    uint64_t materials; /* as from ins_media_near */
} block;

typedef struct {
    const ins_exposure *exposure;
    const ins_media *media;
    const ins_domain *domain;
    const ins_slab_view *view;
    int material_count;
    double (*gain)[INS_FIGURES]; /* by material: the most score for a pascal of a figure; 0 if it has none */
    material_peaks *best;
    uint64_t walls; /* the rigid materials, if the result is a pressure */

    int across[2]; /* blocks along x and y */
    block *blocks;
    float *rows; /* one for each thread */

    bool between_points;
    double fit_margin; /* FIT_MARGIN between the points, and otherwise 1 */
    const block *batch[LARGEST_BATCH];
    material_peaks *found; /* `best` as each block of the batch has raised it */
} search;

static bool has_material(uint64_t materials, int m)
{
    return materials & ins_material_bit(m);
}

static bool could_beat(const search *in, const ins_peak *best, int m, int figure, double pressure)
{
    return in->gain[m][figure] > 0 && pressure * in->gain[m][figure] > TOLERANCE * best->value;
}

/* The pressure of each figure that it takes to beat the best of one of the materials. */
static void find_thresholds(const search *in, material_peaks *best, uint64_t materials,
                            double thresholds[INS_FIGURES])
{
    for (int f = 0; f < INS_FIGURES; f++) {
        thresholds[f] = INFINITY;
        for (int m = 0; m < in->material_count; m++)
            if (has_material(materials, m) && could_beat(in, &best[m][f], m, f, thresholds[f]))
                thresholds[f] = TOLERANCE * best[m][f].value / in->gain[m][f];
    }
}

static bool any_above(const float figures[INS_FIGURES], const double thresholds[INS_FIGURES])
{
    bool above = false;
    for (int f = 0; f < INS_FIGURES; f++)
        above |= figures[f] > thresholds[f];
    return above;
}

static double score_of(const float figures[INS_FIGURES], int f, const ins_matter *matter)
{
    return f == INS_PULSE_AVERAGE ? figures[f] / sqrt(2 * matter->density * matter->speed) : figures[f];
}

/* The run follows the pulse average only in some blocks, and leaves 0 in the others. Echoes lengthen a
 * pulse, so there it is taken to be at most that of a wave with the drive's shape. */
static bool is_unfollowed(const search *in, const float figures[INS_FIGURES])
{
    return in->exposure->result.count > INS_SQUARES && figures[INS_PULSE_AVERAGE] == 0 &&
           figures[INS_PEAK_PRESSURE] > 0 && in->exposure->drive.figures.peak > 0;
}

static void bound_average(const search *in, float figures[INS_FIGURES])
{
    const ins_pulse_figures *drive = &in->exposure->drive.figures;
    figures[INS_PULSE_AVERAGE] =
        (float)(TIE * figures[INS_PEAK_PRESSURE] * sqrt(2 * drive->mean_square) / drive->peak);
}

static bool beats(const material_peaks peaks, const float figures[INS_FIGURES], const ins_matter *matter,
                  double margin)
{
    bool any = false;
    for (int f = 0; f < INS_FIGURES; f++)
        any |= margin * score_of(figures, f, matter) > peaks[f].value;
    return any;
}

static void keep_better(material_peaks peaks, const material_peaks others)
{
    for (int f = 0; f < INS_FIGURES; f++)
        if (others[f].value > peaks[f].value)
            peaks[f] = others[f];
}

/* ---- Within a cell ---- */

/* One material in the cell around a grid point. */
typedef struct {
    int material;
    bool unfollowed;
    const ins_crossing *crossing;
    const ins_peak *best; /* of the material so far */
    material_peaks own;
    bool at_voxels;           /* the material ends in the cell, but at no shape's surface */
    material_peaks unlimited; /* the same without the limit at an interface */
} cell;

/* Only what may beat the best is worth a closer look than the plain interpolation. True if the figures
 * are still to be limited at an interface. */
static bool read_figures(const search *in, const cell *here, const double position[3], const double index[3],
                         const ins_matter *matter, float figures[INS_FIGURES])
{
    const ins_exposure *exposure = in->exposure;
    const bool beside_wall = ins_is_beside_wall(in->media, in->walls, in->domain, position);
    float values[INS_MAX_CHANNELS];
    if (beside_wall)
        ins_sample_beside_wall(in->media, in->view, index, values);
    else
        ins_view_sample(in->view, INS_WIDE_KERNEL, index, values);
    ins_exposure_figures(exposure, values, figures);
    if (exposure->result.count == 1 || !beats(here->best, figures, matter, here->crossing->most_gain))
        return false;
    const ins_axis_taps taps = beside_wall ? (ins_axis_taps){.axis = -1}
                                           : ins_fit_taps(&exposure->kinks, here->crossing, in->view, index);
    if (taps.axis >= 0)
        ins_view_sample_with(in->view, &taps, index, values);
    if (exposure->result.count > INS_SQUARES)
        ins_limit_pulse_average(in->view, index, values);
    /* A fit goes along one line, so it can miss a corner. Only a source or metal calls for a large change. */
    const bool mild = taps.axis >= 0 && !here->crossing->source && !exposure->kinks.has_metal;
    float closer[INS_FIGURES];
    ins_exposure_figures(exposure, values, closer);
    for (int f = 0; f < INS_FIGURES; f++)
        figures[f] = mild ? fmaxf(closer[f], figures[f] / (float)MOST_DROP) : closer[f];
    return taps.axis < 0 && in->material_count > 1;
}

static void note(material_peaks peaks, const float figures[INS_FIGURES], const ins_matter *matter,
                 const double index[3], bool unfollowed)
{
    for (int f = 0; f < INS_FIGURES; f++)
        if (score_of(figures, f, matter) > peaks[f].value)
            peaks[f] = (ins_peak){score_of(figures, f, matter), {index[0], index[1], index[2]}, unfollowed};
}

/* Notes the field at a position if that is in the material, in the domain and in reach of the view. */
static bool try_position(const search *in, cell *here, const double position[3])
{
    double index[3];
    ins_domain_locate(in->domain, position, index);
    if (index[2] <= in->view->planes.first - 0.99 || index[2] >= in->view->planes.end - 0.01 ||
        !ins_is_in_domain(in->domain, index))
        return false;
    const ins_matter matter = ins_media_at(in->media, position);
    if (matter.material != here->material || matter.silent)
        return false;
    float figures[INS_FIGURES];
    const bool to_limit = read_figures(in, here, position, index, &matter, figures);
    if (!here->unfollowed)
        note(here->unlimited, figures, &matter, index, false);
    if (to_limit && beats(here->own, figures, &matter, 1))
        ins_limit_at_interface(in->exposure, in->media, in->view, index, &matter, figures);
    if (here->unfollowed)
        bound_average(in, figures);
    note(here->own, figures, &matter, index, here->unfollowed);
    return true;
}

static int points_around(const search *in)
{
    return in->domain->dimensions == 3 ? MOST_AROUND : 9;
}

static void place_around(const search *in, const double centre[3], double step, int n, double position[3])
{
    double index[3] = {0};
    for (int a = 0; a < 3 && a < in->domain->dimensions; a++, n /= 3)
        index[a] = centre[a] + (n % 3 - 1) * step;
    ins_domain_point(in->domain, index, position);
}

/* Three points along each axis. One that misses the material moves onto any of its surfaces close by, which
 * finds layers however thin. */
static void try_around(const search *in, cell *here, const double centre[3], double step)
{
    for (int n = 0; n < points_around(in); n++) {
        double position[3], faces[MOST_FACES][3];
        place_around(in, centre, step, n, position);
        if (try_position(in, here, position))
            continue;
        const int count = ins_media_faces(in->media, position, step * in->domain->spacing, faces, MOST_FACES);
        here->at_voxels |= count == 0;
        for (int i = 0; i < count; i++)
            try_position(in, here, faces[i]);
    }
}

/* Closes in on each figure's maximum for as long as it might be the material's. A wave changes by no more
 * than about its amplitude over one spacing, and the steps that remain add up to twice the next. A fit
 * is slow, so there it counts on a top that is flat or on a surface that it has found. The limit at an
 * interface leaves false tops before a corner, so the search also follows the figures without it. */
static void search_cell(const search *in, cell *here, const double centre[3])
{
    try_around(in, here, centre, FIRST_STEP);
    const double slope = here->crossing->axis < 0 || here->at_voxels ? 2 : 0.4;
    for (int zoom = 1; zoom < ZOOMS; zoom++) {
        const double step = ldexp(FIRST_STEP, -zoom);
        ins_peak from[2 * INS_FIGURES];
        memcpy(from, here->own, sizeof here->own);
        memcpy(from + INS_FIGURES, here->unlimited, sizeof here->unlimited);
        for (int i = 0; i < INS_COUNT(from); i++) {
            if (from[i].value <= 0 || from[i].value * (1 + slope * step) < here->best[i % INS_FIGURES].value)
                continue;
            const double *at = from[i].index;
            try_around(in, here, at, step);
            for (ins_peak *later = from + i + 1; later < from + INS_COUNT(from); later++)
                if (later->index[0] == at[0] && later->index[1] == at[1] && later->index[2] == at[2])
                    later->value = NOT_FOUND;
        }
    }
}

/* How far a field can rise from the middle one of three points, within the two thirds of a spacing that a
 * cell's search reaches. The factor on the parabola's own rise covers a sinusoid of 5 points a wavelength. */
static float rise_between(float before, float middle, float after)
{
    const float slope = (after - before) / 2, bend = 2 * middle - before - after;
    const float climb = (before > after ? before : after) - middle;
    const float bulge = bend <= 0 ? 0 : 2 * fabsf(slope) < bend ? slope * slope / (2 * bend) : bend / 8;
    return (climb > 0 ? 0.8f * climb : 0) + 1.5f * bulge;
}

/* ---- Within a block ---- */

typedef float block_figures[SIDE * SIDE * SIDE][INS_FIGURES]; /* with one point around the block */

static void read_block(const search *in, const int first[3], const int size[3], block_figures figures)
{
    const int halo = in->between_points, depth = in->domain->dimensions == 3 ? halo : 0;
    for (int k = -depth; k < size[2] + depth; k++)
        for (int j = -halo; j < size[1] + halo; j++) {
            const float *rows[INS_MAX_CHANNELS];
            for (int c = 0; c < in->exposure->result.count; c++)
                rows[c] = ins_view_at(in->view, c, first[0], first[1] + j, first[2] + k);
            for (int i = -halo; i < size[0] + halo; i++) {
                float values[INS_MAX_CHANNELS] = {0};
                for (int c = 0; c < in->exposure->result.count; c++)
                    values[c] = rows[c][i];
                ins_exposure_figures(in->exposure, values, figures[i + 1 + SIDE * (j + 1 + SIDE * (k + 1))]);
            }
        }
}

static void bound_cell(const search *in, float (*point)[INS_FIGURES], float bounds[INS_FIGURES])
{
    for (int f = 0; f < INS_FIGURES; f++) {
        bounds[f] = point[0][f];
        for (int a = 0, stride = 1; in->between_points && a < in->domain->dimensions; a++, stride *= SIDE)
            bounds[f] += rise_between(point[-stride][f], point[0][f], point[stride][f]);
    }
}

static bool has_promise(const search *in, const ins_peak *best, int m, const float bounds[INS_FIGURES],
                        double margin)
{
    bool any = false;
    for (int f = 0; f < INS_FIGURES; f++)
        any |= could_beat(in, &best[f], m, f, margin * bounds[f]);
    return any;
}

typedef struct {
    int count, materials[MOST_AROUND * (1 + MOST_FACES)];
} material_list;

static void list_material_at(const search *in, const double position[3], material_list *list)
{
    const int m = ins_media_at(in->media, position).material;
    for (int i = 0; i < list->count; i++)
        if (list->materials[i] == m)
            return;
    list->materials[list->count++] = m;
}

/* Those that the search of a cell can find. Where several share a bit, this takes the search's first step
 * once for all of them. */
static void list_materials(const search *in, const double centre[3], material_list *list)
{
    list->count = 0;
    for (int m = 0; in->material_count <= MATERIAL_BITS && m < in->material_count; m++)
        list->materials[list->count++] = m;
    const double step = in->between_points * FIRST_STEP;
    for (int n = 0; in->material_count > MATERIAL_BITS && n < (step > 0 ? points_around(in) : 1); n++) {
        double position[3], faces[MOST_FACES][3];
        place_around(in, centre, step, n, position);
        list_material_at(in, position, list);
        const int count = ins_media_faces(in->media, position, step * in->domain->spacing, faces, MOST_FACES);
        for (int i = 0; i < count; i++)
            list_material_at(in, faces[i], list);
    }
}

static void search_point(const search *in, const double index[3], const float bounds[INS_FIGURES],
                         bool unfollowed, material_peaks *best)
{
    double position[3];
    ins_domain_point(in->domain, index, position);
    const double radius = in->between_points * sqrt(in->domain->dimensions) / 2 * in->domain->spacing;
    const uint64_t nearby = in->between_points ? ins_media_near(in->media, position, radius)
                                               : ins_material_bit(ins_media_at(in->media, position).material);
    ins_crossing crossing = {in->exposure->result.phasor ? INS_FIT_PHASOR : INS_FIT_SQUARES, .axis = -1};
    bool looked = false;
    material_list list;
    list_materials(in, index, &list);
    for (int i = 0; i < list.count; i++) {
        const int m = list.materials[i];
        if (!has_material(nearby, m) || !has_promise(in, best[m], m, bounds, in->fit_margin))
            continue;
        if (!looked)
            crossing = ins_find_crossing(&in->exposure->kinks, crossing.purpose, index);
        looked = true;
        if (crossing.axis < 0 && !has_promise(in, best[m], m, bounds, 1))
            continue;
        cell here = {m, unfollowed, &crossing, .best = best[m]};
        for (int f = 0; f < INS_FIGURES; f++)
            here.own[f].value = here.unlimited[f].value = NOT_FOUND;
        if (in->between_points)
            search_cell(in, &here, index);
        else
            try_position(in, &here, position);
        keep_better(best[m], here.own);
    }
}

static void search_block(const search *in, const block *here, material_peaks *best)
{
    const ins_box *inner = &in->domain->inner;
    int size[3];
    for (int a = 0; a < 3; a++)
        size[a] = (int)ins_min(BLOCK, (a == 2 ? in->view->planes.end : inner->first[a] + inner->size[a]) -
                                          here->first[a]);
    block_figures figures = {{0}};
    read_block(in, here->first, size, figures);
    for (int k = 0; k < size[2]; k++)
        for (int j = 0; j < size[1]; j++) {
            double thresholds[INS_FIGURES];
            find_thresholds(in, best, here->materials, thresholds);
            for (int f = 0; f < INS_FIGURES; f++)
                thresholds[f] /= in->fit_margin;
            for (int i = 0; i < size[0]; i++) {
                float bounds[INS_FIGURES];
                float(*point)[INS_FIGURES] = &figures[i + 1 + SIDE * (j + 1 + SIDE * (k + 1))];
                const bool unfollowed = is_unfollowed(in, *point);
                bound_cell(in, point, bounds);
                if (unfollowed)
                    bound_average(in, bounds);
                if (any_above(bounds, thresholds))
                    search_point(in, (double[]){here->first[0] + i, here->first[1] + j, here->first[2] + k},
                                 bounds, unfollowed, best);
            }
        }
}

static void search_batch(void *context, int64_t first, int64_t end, int thread)
{
    (void)thread;
    const search *in = context;
    for (int64_t b = first; b < end; b++) {
        material_peaks *best = in->found + b * in->material_count;
        memcpy(best, in->best, (size_t)in->material_count * sizeof *best);
        if (!ins_stop_requested(in->exposure->result.stop))
            search_block(in, in->batch[b], best);
    }
}

/* ---- Within a slab ---- */

static bool is_promising(const search *in, const block *here, double margin)
{
    const float top = (float)margin * here->top;
    double thresholds[INS_FIGURES];
    find_thresholds(in, in->best, here->materials, thresholds);
    /* A square wave has twice the mean square of a tone. */
    return any_above((float[]){top, top, in->exposure->result.phasor ? top : top * sqrtf(2)}, thresholds);
}

/* Each item is a row of blocks along x. A block that is of no interest gets no materials. */
static void survey_blocks(void *context, int64_t first, int64_t end, int thread)
{
    const search *in = context;
    const ins_box *inner = &in->domain->inner;
    const int width = in->across[0] * BLOCK, flat = in->domain->dimensions == 2;
    float *squares = in->rows + (int64_t)thread * width;
    for (int64_t row = first; row < end; row++) {
        const int y = inner->first[1] + BLOCK * (int)(row % in->across[1]);
        const int z = in->view->planes.first + BLOCK * (int)(row / in->across[1]);
        memset(squares, 0, (size_t)width * sizeof *squares);
        for (int k = z; k < ins_min(z + BLOCK, in->view->planes.end); k++)
            for (int j = y; j < ins_min(y + BLOCK, inner->first[1] + inner->size[1]); j++)
                ins_exposure_raise_squares(
                    in->exposure, ins_view_at(in->view, 0, inner->first[0], j, k),
                    ins_view_at(in->view, in->exposure->result.count > 1, inner->first[0], j, k), width,
                    squares);
        for (int x = 0; x < width; x += BLOCK) {
            block *here = &in->blocks[row * in->across[0] + x / BLOCK];
            *here = (block){.first = {inner->first[0] + x, y, z}};
            for (int i = 0; i < BLOCK; i++)
                here->top = squares[x + i] > here->top ? squares[x + i] : here->top;
            here->top = sqrtf(here->top);
            const double half = (BLOCK - 1) / 2.0;
            double middle[3];
            ins_domain_point(in->domain, (double[]){here->first[0] + half, y + half, flat ? z : z + half},
                             middle);
            here->materials =
                ins_media_near(in->media, middle, sqrt(3 - flat) * BLOCK / 2 * in->domain->spacing);
            if (!is_promising(in, here, BLOCK_MARGIN))
                here->materials = 0;
        }
    }
}

static int by_falling_top(const void *a, const void *b)
{
    const block *one = a, *other = b;
    int order = (one->top < other->top) - (one->top > other->top);
    for (int axis = 0; axis < 3 && !order; axis++)
        order = one->first[axis] - other->first[axis];
    return order;
}

/* The blocks of a batch do not see each other's finds, so the batches start small. */
static void search_blocks(search *in, int64_t count)
{
    int64_t next = 0;
    for (int most = 1; next < count && !ins_stop_requested(in->exposure->result.stop);
         most = (int)ins_min(4 * most, LARGEST_BATCH)) {
        int size = 0;
        for (; next < count && size < most; next++)
            if (is_promising(in, &in->blocks[next], in->between_points ? BLOCK_MARGIN : 1))
                in->batch[size++] = &in->blocks[next];
        ins_parallel_for(in->exposure->result.threads, size, search_batch, in);
        for (int i = 0; i < size * in->material_count; i++)
            keep_better(in->best[i % in->material_count], in->found[i]);
    }
}

static ins_status search_slab(void *context, const ins_slab_view *view, ins_error *err)
{
    search *in = context;
    in->view = view;
    const int64_t rows = in->across[1] * ins_divide_up(view->planes.end - view->planes.first, BLOCK);
    in->blocks = malloc((size_t)(rows * in->across[0]) * sizeof *in->blocks);
    if (!in->blocks)
        return ins_fail(err, INS_ENOMEM, "too little memory to find the peaks");
    ins_parallel_for(in->exposure->result.threads, rows, survey_blocks, in);
    int64_t count = 0;
    for (int64_t b = 0; b < rows * in->across[0]; b++)
        if (in->blocks[b].materials)
            in->blocks[count++] = in->blocks[b];
    qsort(in->blocks, (size_t)count, sizeof *in->blocks, by_falling_top);
    for (int pass = 0; pass < 2; pass++) {
        in->between_points = pass;
        in->fit_margin =
            pass && (in->exposure->result.phasor || in->exposure->kinks.has_metal) ? FIT_MARGIN : 1;
        search_blocks(in, count);
    }
    free(in->blocks);
    return ins_check_stop(in->exposure->result.stop, err);
}

static ins_status search_grid(search *in, ins_pool *pool, ins_error *err)
{
    for (int a = 0; a < 2; a++)
        in->across[a] = (int)ins_divide_up(in->domain->inner.size[a], BLOCK);
    in->walls = in->exposure->result.count > 1 ? ins_rigid_materials(in->media) : 0;
    INS_TAKE(pool, in->gain, in->material_count, err);
    INS_TAKE(pool, in->found, (int64_t)LARGEST_BATCH * in->material_count, err);
    INS_TAKE(pool, in->rows, (int64_t)in->exposure->result.threads * in->across[0] * BLOCK, err);
    for (int m = 0; m < in->material_count; m++) {
        const ins_material *material = ins_media_material(in->media, m);
        for (int f = 0; f < INS_FIGURES; f++) {
            in->best[m][f] = (ins_peak){.value = NOT_FOUND};
            const bool sought =
                !material->silent && (f == INS_PEAK_PRESSURE || in->exposure->result.count > 1);
            in->gain[m][f] = !sought                  ? 0
                             : f == INS_PULSE_AVERAGE ? 1 / sqrt(2 * material->least_impedance)
                                                      : 1;
        }
    }
    return ins_sweep(&in->exposure->result, (ins_range){0, in->domain->points[2]}, search_slab, in, err);
}

ins_status ins_find_peaks(const ins_exposure *exposure, const ins_media *media,
                          ins_peak (*peaks)[INS_FIGURES], ins_error *err)
{
    search in = {exposure, media, exposure->result.domain, .material_count = ins_media_material_count(media),
                 .best = peaks};
    ins_pool pool = {0};
    const ins_status status = search_grid(&in, &pool, err);
    ins_pool_clear(&pool);
    INS_TRY(status);
    for (int m = 0; m < in.material_count; m++) {
        const bool absent = peaks[m][INS_PEAK_PRESSURE].value < 0 || ins_media_material(media, m)->silent;
        ins_peak *average = &peaks[m][INS_PULSE_AVERAGE];
        average->value = average->unfollowed ? NAN : average->value * average->value;
        for (int f = 0; absent && f < INS_FIGURES; f++)
            peaks[m][f] = (ins_peak){NAN, .index = {NAN, NAN, NAN}};
    }
    return INS_OK;
}
