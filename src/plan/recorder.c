#include "plan/recorder.h"

#include "base/numbers.h"

#include <float.h>

enum { OUTBOX_FLOATS = 1 << 20, FILL_FLOATS = 1 << 20 };

static void add_boxes(ins_arena *arena, const ins_sensors *sensors, const ins_grid *grid, ins_span *watched,
                      ins_sample_stage *stage)
{
    ins_sensor_box *boxes = ins_arena_draft(arena, sensors->box_count, sizeof *boxes);
    for (int64_t i = 0, start = 0; boxes && i < sensors->box_count; i++) {
        const int *first = sensors->boxes[i].first, *size = sensors->boxes[i].size;
        const int first_plane = first[2] - grid->planes.first;
        boxes[i] = (ins_sensor_box){start, {first[0], first[1], first_plane}, {size[0], size[1], size[2]}};
        start += (int64_t)size[0] * size[1] * size[2];
        for (int z = (int)ins_max(first_plane, 0); z < ins_min(first_plane + size[2], grid->layout.nz); z++)
            for (int y = first[1]; y < first[1] + size[1]; y++)
                ins_widen_span(&watched[ins_band_of_row(grid, y, z)], first[0], first[0] + size[0]);
    }
    stage->box_count = sensors->box_count;
    stage->boxes = ins_arena_copy(arena, boxes, sensors->box_count, sizeof *boxes);
}

static void add_points(ins_arena *arena, const ins_sensors *sensors, const ins_grid *grid, ins_span *watched,
                       ins_sample_stage *stage)
{
    const int64_t entries = sensors->start ? sensors->start[sensors->count] : sensors->count;
    ins_index *at = ins_arena_draft(arena, entries, sizeof *at);
    for (int64_t entry = 0; at && entry < entries; entry++) {
        at[entry] = ins_place_of_point(grid, sensors->point[entry]);
        if (at[entry] >= 0)
            ins_cover_place(grid, watched, at[entry]);
    }
    stage->at = ins_arena_copy(arena, at, entries, sizeof *at);
    if (sensors->start)
        stage->start = ins_arena_copy(arena, sensors->start, sensors->count + 1, sizeof *sensors->start);
    if (sensors->weight)
        stage->weight = ins_arena_copy(arena, sensors->weight, entries, sizeof *sensors->weight);
}

static bool uses_sensors(const ins_recording *recording, int first_quantity, int end_quantity)
{
    for (int quantity = first_quantity; quantity < end_quantity; quantity++)
        for (int statistic = 0; !ins_covers_grid(statistic); statistic++)
            if (recording->wanted[quantity][statistic])
                return recording->sensors.count > 0;
    return false;
}

static void add_sensors(ins_arena *arena, const ins_recording *recording, const ins_grid *grid,
                        ins_recorder *recorder)
{
    ins_span *watched = ins_arena_draft(arena, grid->bands, sizeof *watched);
    if (watched && uses_sensors(recording, 0, INS_QUANTITIES)) {
        recorder->sensors = (ins_sample_stage){.count = recording->sensors.count, .layout = grid->layout};
        (recording->sensors.box_count ? add_boxes : add_points)(arena, &recording->sensors, grid, watched,
                                                                &recorder->sensors);
    }
    recorder->watched = ins_arena_copy(arena, watched, grid->bands, sizeof *watched);
}

static void add_outbox(ins_arena *arena, const ins_model *model, ins_recorder *recorder)
{
    const ins_recording *recording = &model->recording;
    for (int quantity = 0; quantity < INS_QUANTITIES; quantity++)
        recorder->row_floats += recording->wanted[quantity][INS_SERIES] ? recording->sensors.count : 0;
    recorder->rows = ins_max(1, ins_min(model->steps, OUTBOX_FLOATS / ins_max(1, recorder->row_floats)));
    recorder->sensors.series_stride = recorder->row_floats;
    recorder->outbox = ins_arena_take(
        arena, 1, sizeof(ins_outbox) + (size_t)(recorder->rows * recorder->row_floats) * sizeof(float));
    for (int64_t quantity = 0, at = 0; recorder->outbox && quantity < INS_QUANTITIES; quantity++)
        if (recording->wanted[quantity][INS_SERIES]) {
            recorder->result[quantity][INS_SERIES] = recorder->outbox->series + at;
            at += recording->sensors.count;
        }
}

static float *make_aggregate(ins_arena *arena, ins_statistic statistic, int64_t count)
{
    float *aggregate = ins_arena_take(arena, count, sizeof *aggregate);
    if (statistic == INS_RMS)
        return aggregate;
    const int64_t piece = ins_min(count, FILL_FLOATS);
    float *start = ins_arena_draft(arena, piece, sizeof *start);
    for (int64_t i = 0; start && i < piece; i++)
        start[i] = statistic == INS_MAX || statistic == INS_MAX_ALL ? -FLT_MAX : FLT_MAX;
    for (int64_t at = 0; start && at < count; at += piece)
        ins_arena_upload(arena, aggregate + at, start, ins_min(piece, count - at), sizeof *start);
    return aggregate;
}

ins_recorder ins_make_recorder(ins_arena *arena, const ins_model *model, const ins_grid *grid)
{
    const ins_recording *recording = &model->recording;
    ins_recorder recorder = {0};
    add_sensors(arena, recording, grid, &recorder);
    add_outbox(arena, model, &recorder);
    for (int quantity = 0; quantity < INS_QUANTITIES; quantity++)
        for (int statistic = INS_RMS; statistic < INS_FINAL; statistic++)
            if (recording->wanted[quantity][statistic] && !ins_needs_window(statistic))
                recorder.result[quantity][statistic] = make_aggregate(
                    arena, statistic,
                    ins_covers_grid(statistic) ? grid->field_floats : recording->sensors.count);
    recorder.sums = ins_make_window_sums(arena, model, grid, recorder.result);
    if (uses_sensors(recording, INS_UX_CENTRED, INS_IX))
        recorder.centred_field = ins_arena_take(arena, grid->field_floats, sizeof(float));
    if (recorder.centred_field || recorder.sums.centred[0])
        recorder.centred_spectrum = ins_arena_take(arena, 1, arena->site->traits.spectrum_bytes);
    return recorder;
}
