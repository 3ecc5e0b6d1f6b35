/* The loops over a band, around the physics of one point. */
#include "base/numbers.h"
#include "solver/cpu/simd/vector.h"
#include "solver/physics/rounds.h"

#include <limits.h>

/* What a loop is compiled for. Whatever is a constant here, the compiler takes out of the physics. */
typedef struct {
    int round, features, axis;
    bool plain; /* with no source points, and leaving the records to `record` */
    bool bare;  /* also with no patterns of sources, nothing split, and lines merged if they can be */
} variant;

INS_INLINE void update_value(variant v, const ins_band_view *band, const ins_band_update *update, int x,
                             int part)
{
    const ins_round_form form = ins_form_of_round(v.round, v.features);
    const int lines_in = form.lines_in - (form.mergeable && (v.bare || update->merged));
    const ptrdiff_t at = update->places[x];
    ins_voxel point = ins_read_voxel(form, band, x, part);
    ins_value line[INS_LINES];
    INS_UNROLL
    for (int i = 0; i < INS_LINES; i++)
        line[i] = i < lines_in ? ins_load(update->lines[i] + at, part) : ins_all(-0.0f);
    ins_step_point(v.round, v.features, band, &point, line);
    INS_UNROLL
    for (int i = 0; i < INS_LINES; i++)
        if (i < form.lines_out || (i == form.recorded - 1 && v.plain))
            ins_store(update->lines[i] + at, part, line[i]);
}

/* Works on copies, which no store can change, so that they stay in registers. */
INS_INLINE void update_stretch(variant v, const ins_band_update *shared, int first, int end)
{
    const ins_band_update update = *shared;
    ins_round_data data = update.stage->data;
    ins_band_view band = ins_view_band(&update.stage->data, update.band, v.axis, update.step);
    band.data = &data;
    if (v.plain) {
        data.tones.count = 0;
        data.field[v.axis] = (ins_field){0};
        band.driven = (ins_span){0, 0, 0};
    }
    if (v.bare) {
        data.sources[v.axis].rank = 0;
        data.pml_low = INT_MIN;
        data.pml_high = INT_MAX;
        band.own.split[0] = band.own.split[1] = NULL;
    }
    for (int x = first; x < end; x++) {
        INS_UNROLL
        for (int part = 0; part < INS_PARTS; part++)
            update_value(v, &band, &update, x, part);
    }
}

/* ---- One loop for each round, whatever its features ---- */

static void update_any(const ins_band_update *update, int first, int end)
{
    const ins_round *round = &update->stage->round;
#define ANY(name)                                                                                            \
    case INS_ROUND_##name:                                                                                   \
        update_stretch((variant){INS_ROUND_##name, round->features, update->axis, false, false}, update,     \
                       first, end);                                                                          \
        break;
    switch (round->number) {
        INS_ROUNDS(ANY)
    default: break;
    }
}

/* ---- Loops for the usual variants ---- */

/* A round with no sources and no split field needs only its bare loop. */
INS_INLINE void update_variant(int round, int features, bool bare, const ins_band_update *update, int first,
                               int end)
{
    const ins_round_form form = ins_form_of_round(round, features);
    if (!bare && !form.driven && !form.split_axes && !form.mergeable)
        return;
    if (!form.separable || update->axis == 0)
        update_stretch((variant){round, features, 0, true, bare}, update, first, end);
    else if (update->axis == 1)
        update_stretch((variant){round, features, 1, true, bare}, update, first, end);
    else
        update_stretch((variant){round, features, 2, true, bare}, update, first, end);
}

#define KEY(round, features) ((features) << 8 | (round))
#define VARIANT(name, features)                                                                              \
    case KEY(INS_ROUND_##name, features):                                                                    \
        update_variant(INS_ROUND_##name, features, bare, update, first, end);                                \
        break;
#define LISTED(name, features) case KEY(INS_ROUND_##name, features):

static bool has_variant(const ins_round *round)
{
    switch (KEY(round->number, round->features)) {
        INS_FAST_ROUNDS(LISTED)
        return true;
    default: return false;
    }
}

INS_INLINE void choose_variant(bool bare, const ins_band_update *update, int first, int end)
{
    switch (KEY(update->stage->round.number, update->stage->round.features)) {
        INS_FAST_ROUNDS(VARIANT)
    default: break;
    }
}

__attribute__((noinline)) static void update_plain(const ins_band_update *update, int first, int end)
{
    choose_variant(false, update, first, end);
}

__attribute__((noinline)) static void update_bare(const ins_band_update *update, int first, int end)
{
    choose_variant(true, update, first, end);
}

/* Keeps some of the records of the values that a plain loop has left in a line. */
INS_INLINE void record_some(ins_field field, bool tones, const ins_band_update *shared, int first, int end)
{
    const ins_band_update update = *shared;
    ins_round_data data = update.stage->data;
    ins_band_view band = ins_view_band(&update.stage->data, update.band, 0, update.step);
    band.data = &data;
    data.field[0] = field;
    data.tones.count = tones ? data.tones.count : 0;
    const float *line = update.lines[update.stage->round.form.recorded - 1];
    for (int x = first; x < end; x++) {
        INS_UNROLL
        for (int part = 0; part < INS_PARTS; part++) {
            const ins_voxel point = ins_read_voxel(ins_store_form(0), &band, x, part);
            ins_record(&band, &point, ins_load(line + update.places[x], part));
        }
    }
}

/* Each kind of record has a loop of its own, so that no loop needs a test at each point. */
__attribute__((noinline)) static void record(const ins_band_update *update, int first, int end)
{
    const ins_round_data *data = &update->stage->data;
    const ins_field *field = &data->field[update->axis];
    if (field->highest)
        record_some((ins_field){.highest = field->highest}, false, update, first, end);
    if (field->lowest)
        record_some((ins_field){.lowest = field->lowest}, false, update, first, end);
    if (data->tones.count)
        record_some((ins_field){.squares = field->squares}, true, update, first, end);
    else if (field->squares)
        record_some((ins_field){.squares = field->squares}, false, update, first, end);
    if (!field->values)
        return;
    const ins_span watched = data->watched ? data->watched[update->band] : (ins_span){0, first, end};
    record_some((ins_field){.values = field->values}, false, update, (int)ins_max(first, watched.first),
                (int)ins_min(end, watched.end));
}

/* The bare loop takes as much as it can, which with a split field is what lies between the PMLs of x. */
static void update_without_sources(const ins_band_update *update, int first, int end)
{
    const ins_round_data *data = &update->stage->data;
    const ins_round_form *form = &update->stage->round.form;
    const bool split = form->split_axes && ins_has_split_rows(&data->bands[update->band]);
    int low = form->split_axes ? (int)ins_max(first, data->pml_low) : first;
    int high = form->split_axes ? (int)ins_min(end, data->pml_high) : end;
    const ins_injection *sources = &data->sources[update->axis];
    if (split || update->merged != form->mergeable || (sources->rank && sources->reach[update->band].end) ||
        low >= high)
        low = high = end;
    if (first < low)
        update_plain(update, first, low);
    if (low < high)
        update_bare(update, low, high);
    if (high < end)
        update_plain(update, high, end);
    if (form->recorded)
        record(update, first, end);
}

void INS_IN_SET(ins_update)(const ins_band_update *update)
{
    const ins_round_data *data = &update->stage->data;
    const ins_span *spans = data->sources[update->axis].spans;
    const ins_span general = !has_variant(&update->stage->round) ? (ins_span){0, 0, data->nx}
                             : spans                             ? spans[update->band]
                                                                 : (ins_span){0, 0, 0};
    if (general.first > 0)
        update_without_sources(update, 0, general.first);
    if (general.first < general.end)
        update_any(update, general.first, general.end);
    if (general.end < data->nx)
        update_without_sources(update, general.end, data->nx);
}
