#include "solver/plan/sensors.h"

#include "base/numbers.h"
#include "model/recording.h"

typedef struct {
    ins_arena *arena;
    const ins_model *model;
    const ins_grid *grid;
    ins_planned_sensors planned;
    ins_span *watched;
    ins_index *at;
} builder;

static void select_sensors(builder *build, int64_t first, int64_t count)
{
    if (ins_arena_ok(build->arena))
        build->arena->status = ins_select(&build->planned.own, first, count, &build->arena->error);
}

static void add_boxes(builder *build, const ins_sensors *sensors)
{
    const ins_grid *grid = build->grid;
    ins_sensor_box *boxes = ins_arena_scratch(build->arena, sensors->box_count, sizeof *boxes);
    int64_t kept = 0;
    for (int64_t i = 0, start = 0; boxes && i < sensors->box_count; i++) {
        const int *first = sensors->boxes[i].first, *size = sensors->boxes[i].size;
        const int low = (int)ins_max(first[2], grid->planes.first),
                  high = (int)ins_min(first[2] + size[2], grid->planes.end);
        const int64_t area = (int64_t)size[0] * size[1];
        if (low < high) {
            boxes[kept++] = (ins_sensor_box){build->planned.own.count,
                                             {first[0], first[1], low - grid->planes.first},
                                             {size[0], size[1], high - low}};
            select_sensors(build, start + (low - first[2]) * area, (high - low) * area);
        }
        start += area * size[2];
        for (int z = low; z < high; z++)
            for (int y = first[1]; y < first[1] + size[1]; y++)
                ins_widen_span(&build->watched[ins_band_of_row(grid, y, z - grid->planes.first)], first[0],
                               first[0] + size[0]);
    }
    build->planned.stage.box_count = kept;
    build->planned.stage.boxes = ins_arena_copy(build->arena, boxes, kept, sizeof *boxes);
}

/* Turns the points in build->at into their places. */
static void place_points(builder *build, int64_t count)
{
    for (int64_t i = 0; build->at && ins_arena_ok(build->arena) && i < count; i++) {
        build->at[i] = ins_place_of_point(build->grid, build->at[i]);
        if (build->at[i] >= 0)
            ins_cover_place(build->grid, build->watched, build->at[i]);
    }
    build->planned.stage.at = ins_arena_copy(build->arena, build->at, count, sizeof *build->at);
}

static ins_status pick_points(void *context, int64_t first, int64_t count, int64_t *points, ins_error *err)
{
    (void)err;
    const builder *build = context;
    ins_pick(&build->planned.own, first, count, points, sizeof *points, build->at);
    return INS_OK;
}

static void add_points(builder *build, const ins_sensors *sensors)
{
    ins_arena *arena = build->arena;
    const ins_point_reader list = ins_sensor_points(sensors);
    if (!build->model->ranks)
        select_sensors(build, 0, sensors->count);
    else if (ins_arena_ok(arena))
        arena->status =
            ins_select_own(&build->planned.own, build->model, list, sensors->count, &arena->error);
    build->at = ins_arena_scratch(arena, build->planned.own.count, sizeof *build->at);
    if (ins_arena_ok(arena))
        arena->status = ins_visit_points(list, sensors->count, pick_points, build, &arena->error);
    place_points(build, build->planned.own.count);
}

static void add_weighted(builder *build, const ins_sensors *sensors)
{
    ins_arena *arena = build->arena;
    ins_planned_sensors *planned = &build->planned;
    const int64_t entries = ins_sensor_entries(sensors);
    for (int64_t i = 0; sensors->listed && i < sensors->listed->run_count; i++)
        select_sensors(build, sensors->listed->runs[i].first, sensors->listed->runs[i].count);
    if (!sensors->listed)
        select_sensors(build, 0, sensors->count);
    build->at = ins_arena_scratch(arena, entries, sizeof *build->at);
    for (int64_t entry = 0; build->at && entry < entries; entry++)
        build->at[entry] = sensors->point[entry];
    place_points(build, entries);
    if (sensors->start)
        planned->stage.start =
            ins_arena_copy(arena, sensors->start, planned->own.count + 1, sizeof *sensors->start);
    if (sensors->weight)
        planned->stage.weight = ins_arena_copy(arena, sensors->weight, entries, sizeof *sensors->weight);
    if (sensors->radial_weight)
        planned->radial_weight = ins_arena_copy(arena, sensors->radial_weight, entries, sizeof(float));
    if (build->model->ranks)
        planned->partial = ins_arena_take(arena, planned->own.count, sizeof *planned->partial);
}

static void add_trace(builder *build, const ins_trace *trace)
{
    enum { TAPS = INS_TRACE_TAPS, AREA = TAPS * TAPS };
    const ins_model *model = build->model;
    const int planes = build->grid->dimensions == 3 ? TAPS : 1, count = planes * AREA;
    ins_index at[TAPS * AREA];
    float weight[TAPS * AREA];
    for (int i = 0; i < count; i++) {
        const int x = i % TAPS, y = i / TAPS % TAPS, z = i / AREA;
        const int64_t row = trace->index[1][y] + (int64_t)model->axis[1].points * trace->index[2][z];
        at[i] = ins_place_of_point(build->grid, trace->index[0][x] + model->axis[0].points * row);
        weight[i] = trace->weight[0][x] * trace->weight[1][y] * (planes > 1 ? trace->weight[2][z] : 1);
        if (at[i] >= 0)
            ins_cover_place(build->grid, build->watched, at[i]);
    }
    ins_trace_map *map = &build->planned.trace;
    *map = (ins_trace_map){planes, AREA, .at = ins_arena_copy(build->arena, at, count, sizeof *at)};
    map->weight = ins_arena_copy(build->arena, weight, count, sizeof *weight);
    map->values = ins_arena_take(build->arena, model->steps, (size_t)planes * sizeof(float));
}

ins_planned_sensors ins_plan_sensors(ins_arena *arena, const ins_model *model, const ins_grid *grid)
{
    const ins_sensors *sensors = &model->recording.sensors;
    builder build = {arena, model, grid, .watched = ins_arena_scratch(arena, grid->bands, sizeof(ins_span))};
    ins_planned_sensors *planned = &build.planned;
    if (build.watched && sensors->count > 0 && ins_needs_sensors(&model->recording)) {
        (sensors->box_count                  ? add_boxes
         : sensors->start || sensors->weight ? add_weighted
                                             : add_points)(&build, sensors);
        if (planned->own.count == 0)
            planned->stage.at = ins_arena_copy(arena, &(ins_index){-1}, 1, sizeof(ins_index));
        planned->stage.count = ins_max(planned->own.count, 1);
        planned->stage.layout = grid->layout;
    }
    if (build.watched && model->recording.trace.wanted)
        add_trace(&build, &model->recording.trace);
    planned->watched = ins_arena_copy(arena, build.watched, grid->bands, sizeof *build.watched);
    return *planned;
}
