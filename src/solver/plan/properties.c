#include "solver/plan/properties.h"

#include "base/numbers.h"
#include "base/os/parallel.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { REMEMBERED_BANDS = 1 << 15, CHUNK_FLOATS = 8 << 20 };

typedef struct {
    XXH128_hash_t hash;
    const float *stored;
} known_band;

/* What one thread finds out about one band. */
typedef struct {
    XXH128_hash_t hash[INS_MOST_IN_GROUP];
    ins_value_range bounds[INS_MOST_IN_GROUP]; /* of the values as given */
} band_summary;

typedef struct {
    ins_plan *plan;
    ins_arena *arena;
    const ins_grid *grid;
    const ins_property_group *group;
    ins_slab slab;
    bool bounded; /* the bounds are wanted */

    float *planes[INS_MOST_IN_GROUP], *bands[INS_MOST_IN_GROUP]; /* the slab as given, and as made */
    float *rows;                                                 /* a group of rows for each thread */
    band_summary *summaries;
    known_band *known; /* by hash; a clash forgets the older band, which only costs memory */
    float *chunk;      /* device memory not yet used */
    int64_t chunk_bands, left_bands;
} loader;

static void widen(ins_value_range *bounds, float lowest, float highest)
{
    bounds->lowest = lowest < bounds->lowest ? lowest : bounds->lowest;
    bounds->highest = highest > bounds->highest ? highest : bounds->highest;
}

static void widen_by_row(ins_value_range *bounds, const float *values, int count)
{
    enum { LANES = 8 }; /* independent, so that the compiler vectorises them */
    float lowest[LANES], highest[LANES];
    int x = 0;
    for (int i = 0; i < LANES; i++)
        lowest[i] = highest[i] = values[0];
    for (; x + LANES <= count; x += LANES)
        for (int i = 0; i < LANES; i++) {
            lowest[i] = values[x + i] < lowest[i] ? values[x + i] : lowest[i];
            highest[i] = values[x + i] > highest[i] ? values[x + i] : highest[i];
        }
    for (; x < count; x++)
        widen(bounds, values[x], values[x]);
    for (int i = 0; i < LANES; i++)
        widen(bounds, lowest[i], highest[i]);
}

/* Rows past the end of the grid repeat the last. */
static void derive_row(const loader *load, int64_t band, int row, float *const *rows)
{
    const ins_property_group *group = load->group;
    const ins_layout *layout = &load->grid->layout;
    int y, z;
    ins_row_of(load->grid, load->slab.first_band + band, row, &y, &z);
    z += load->grid->planes.first;
    const int64_t at = ((int64_t)(z - load->slab.planes.first) * layout->ny + y) * layout->nx;
    for (int i = 0; i < group->given_count; i++) {
        if (load->planes[i])
            memcpy(rows[i], load->planes[i] + at, (size_t)layout->nx * sizeof(float));
        for (int x = 0; !load->planes[i] && x < layout->nx; x++)
            rows[i][x] = group->given[i]->uniform;
        if (load->bounded)
            widen_by_row(&load->summaries[band].bounds[i], rows[i], layout->nx);
    }
    if (group->derive)
        group->derive(group->context, y, z, layout->nx, rows);
}

static void derive_bands(void *context, int64_t first, int64_t end, int thread)
{
    const loader *load = context;
    const ins_property_group *group = load->group;
    const int64_t nx = load->grid->layout.nx, band_rows = load->grid->layout.band_rows,
                  floats = nx * band_rows;
    float *rows[INS_MOST_IN_GROUP];
    for (int i = 0; i < INS_MOST_IN_GROUP; i++)
        rows[i] = load->rows + ((int64_t)thread * INS_MOST_IN_GROUP + i) * nx;
    for (int64_t band = first; band < end; band++) {
        for (int i = 0; i < group->given_count; i++)
            load->summaries[band].bounds[i] = (ins_value_range){INFINITY, -INFINITY};
        for (int row = 0; row < band_rows; row++) {
            derive_row(load, band, row, rows);
            for (int i = 0; i < group->count; i++)
                for (int64_t x = 0; x < nx; x++)
                    load->bands[i][band * floats + x * band_rows + row] = rows[i][x];
        }
        for (int i = 0; i < group->count; i++)
            if (!group->field[i])
                load->summaries[band].hash[i] =
                    XXH3_128bits(load->bands[i] + band * floats, (size_t)floats * sizeof(float));
    }
}

/* Sends the `count` new bands that have been gathered at the front of `values`. */
static void flush(loader *load, const float *values, int64_t count)
{
    const int64_t floats = count * load->grid->band_floats;
    ins_arena_upload(load->arena, load->chunk, values, floats, sizeof(float));
    load->chunk = load->chunk ? load->chunk + floats : NULL;
    load->left_bands -= count;
}

static void store_new_bands(loader *load, int property)
{
    const int64_t floats = load->grid->band_floats;
    float *values = load->bands[property];
    int64_t gathered = 0;
    for (int64_t band = 0; band < load->slab.bands; band++) {
        const XXH128_hash_t hash = load->summaries[band].hash[property];
        known_band *known = &load->known[hash.low64 % REMEMBERED_BANDS];
        if (!known->stored || !XXH128_isEqual(known->hash, hash)) {
            if (gathered == load->left_bands) {
                flush(load, values, gathered);
                gathered = 0;
                load->left_bands = load->chunk_bands;
                load->chunk = ins_arena_take(load->arena, load->chunk_bands * floats, sizeof(float));
                if (!load->chunk)
                    return;
            }
            if (gathered != band)
                memcpy(values + gathered * floats, values + band * floats, (size_t)floats * sizeof(float));
            *known = (known_band){hash, load->chunk + gathered++ * floats};
        }
        load->plan->host_bands[load->slab.first_band + band].property[load->group->slot[property]] =
            known->stored;
    }
    flush(load, values, gathered);
}

static void cover_nonzero_rows(const loader *load)
{
    ins_rows *rows = load->group->nonzero;
    for (int64_t band = 0; rows && band < load->slab.bands; band++) {
        const ins_value_range bounds = load->summaries[band].bounds[load->group->given_count - 1];
        for (int row = 0, at[2];
             (bounds.lowest != 0 || bounds.highest != 0) && row < load->grid->layout.band_rows; row++) {
            ins_row_of(load->grid, load->slab.first_band + band, row, &at[0], &at[1]);
            at[1] += load->grid->planes.first;
            for (int axis = 0; axis < 2; axis++) {
                rows->first[axis] = (int)ins_min(rows->first[axis], at[axis]);
                rows->end[axis] = (int)ins_max(rows->end[axis], at[axis] + 1);
            }
        }
    }
}

static void load_slab(loader *load, ins_value_range *bounds)
{
    const ins_property_group *group = load->group;
    ins_arena *arena = load->arena;
    for (int i = 0; i < group->given_count && ins_arena_ok(arena); i++)
        if (load->planes[i])
            arena->status = group->given[i]->read(group->given[i]->context, load->slab.planes,
                                                  load->planes[i], &arena->error);
    if (!ins_arena_ok(arena))
        return;
    ins_parallel_for(arena->platform->threads, load->slab.bands, derive_bands, load);
    for (int64_t band = 0; band < load->slab.bands; band++)
        for (int i = 0; i < group->given_count; i++)
            widen(&bounds[i], load->summaries[band].bounds[i].lowest,
                  load->summaries[band].bounds[i].highest);
    cover_nonzero_rows(load);
    for (int i = 0; i < group->count; i++)
        if (group->field[i])
            ins_arena_upload(arena, group->field[i] + load->slab.first_band * load->grid->band_floats,
                             load->bands[i], load->slab.bands * load->grid->band_floats, sizeof(float));
        else
            store_new_bands(load, i);
}

void ins_load_properties(ins_plan *plan, const ins_property_group *group, ins_value_range *bounds)
{
    ins_arena *arena = &plan->lasting;
    const ins_grid *grid = &plan->grid;
    loader load = {.plan = plan, .arena = arena, .grid = grid, .group = group, .bounded = bounds != NULL};
    ins_value_range found[INS_MOST_IN_GROUP] = {{0}};
    bool uniform = !group->by_position; /* then one band serves all */
    for (int i = 0; i < group->given_count; i++) {
        load.planes[i] = group->given[i]->read ? ins_scratch_slab(arena, grid) : NULL;
        found[i] = (ins_value_range){INFINITY, -INFINITY};
        uniform &= !group->given[i]->read;
    }
    for (int i = 0; i < group->count; i++) {
        load.bands[i] = ins_scratch_slab(arena, grid);
        uniform &= !group->field[i];
    }
    load.rows = ins_arena_scratch(
        arena, (int64_t)plan->platform.threads * INS_MOST_IN_GROUP * grid->layout.nx, sizeof(float));
    load.summaries = ins_arena_scratch(arena, ins_slab_at(grid, 0).bands, sizeof(band_summary));
    load.known = ins_arena_scratch(arena, REMEMBERED_BANDS, sizeof(known_band));
    load.chunk_bands = uniform ? 1 : ins_max(1, ins_min(grid->bands / 16, CHUNK_FLOATS / grid->band_floats));

    if (group->nonzero)
        *group->nonzero = uniform ? (ins_rows){{0, 0}, {grid->layout.ny, plan->model->axis[2].points}}
                                  : (ins_rows){{INT_MAX, INT_MAX}, {0, 0}};
    for (int number = 0; number < (uniform ? 1 : ins_slab_count(grid)); number++) {
        load.slab = ins_slab_at(grid, number);
        load.slab.bands = uniform ? 1 : load.slab.bands;
        load_slab(&load, found);
    }
    for (int64_t band = 1; uniform && band < grid->bands; band++)
        for (int i = 0; i < group->count; i++)
            plan->host_bands[band].property[group->slot[i]] = plan->host_bands[0].property[group->slot[i]];
    for (int i = 0; bounds && i < group->given_count; i++) {
        bounds[i].lowest = (float)-ins_arena_max(arena, -found[i].lowest);
        bounds[i].highest = (float)ins_arena_max(arena, found[i].highest);
    }
    for (int axis = 0; group->nonzero && axis < 2; axis++) {
        group->nonzero->first[axis] = (int)-ins_arena_max(arena, -group->nonzero->first[axis]);
        group->nonzero->end[axis] = (int)ins_arena_max(arena, group->nonzero->end[axis]);
    }
    ins_arena_upload(arena, plan->bands, plan->host_bands, grid->bands, sizeof *plan->bands);
    ins_arena_free_scratch(arena);
}
