/* What every round does at a point of a band: reading it, taking in sources, and keeping records.
 * A line is the result of an inverse transform, or the input of a forward one. */
#ifndef INS_STAGE_POINT_H
#define INS_STAGE_POINT_H

#include "solver/stage/sums.h"

/* A back end may give cache hints: for fields, for the medium, and for small tables. */
#ifndef INS_LOAD_VALUE
#define INS_LOAD_VALUE(from) (*(from))
#define INS_LOAD_PROPERTY(from) (*(from))
#define INS_LOOK_UP(from) (*(from))
#define INS_STORE_VALUE(to, value) (*(to) = (value))
#endif

#define INS_BAND_ROWS ((int)(INS_PARTS * sizeof(ins_value) / sizeof(float)))

/* A band in one step. Gather it once, outside the loop over x. */
typedef struct {
    const ins_round_data *data;
    ins_index number, offset; /* offset: values before the band in a field */
    ins_index split_offset;   /* floats before it in `split_x` */
    ins_index step;
    int axis; /* of the line, in a separable round; otherwise 0 */
    ins_band own;
    ins_span driven, reached, watched;
    const float *weights; /* of the tones */
    float pattern_gain[2];
} ins_band_view;

INS_POINTWISE float ins_pattern_gain(const ins_injection *sources, ins_index step, int r)
{
    return r < sources->rank && sources->gains ? INS_LOOK_UP(sources->gains + step * sources->rank + r) : 1;
}

INS_POINTWISE ins_band_view ins_view_band(const ins_round_data *data, ins_index band, int axis,
                                          ins_index step)
{
    const ins_span nowhere = {0, 0, 0}, everywhere = {0, 0, data->nx};
    const ins_injection *sources = &data->sources[axis];
    const ins_band_view view = {data,
                                band,
                                band * data->nx * INS_PARTS,
                                band * (data->nx - (data->pml_high - data->pml_low)) * INS_BAND_ROWS,
                                step,
                                axis,
                                data->bands[band],
                                sources->spans ? sources->spans[band] : nowhere,
                                sources->rank ? sources->reach[band] : nowhere,
                                data->watched ? data->watched[band] : everywhere,
                                data->tones.count ? ins_weights_at(&data->tones, step) : 0,
                                {ins_pattern_gain(sources, step, 0), ins_pattern_gain(sources, step, 1)}};
    return view;
}

INS_POINTWISE ins_value ins_load(const float *array, ins_index at)
{
    return INS_LOAD_VALUE((const ins_value *)array + at);
}

INS_POINTWISE void ins_store(float *array, ins_index at, ins_value value)
{
    INS_STORE_VALUE((ins_value *)array + at, value);
}

/* From a place in a field to that in an array of spans. */
INS_POINTWISE ins_index ins_in_spans(ins_span span, ins_index at)
{
    return at + span.shift / (ins_index)(sizeof(ins_value) / sizeof(float));
}

INS_POINTWISE int ins_lies_within(ins_span span, int x)
{
    return (unsigned)(x - span.first) < (unsigned)(span.end - span.first);
}

/* ---- Reading a point ---- */

/* What a round's form says that it reads at a point. Reading is apart from computing, so that a GPU can have
 * several points on their way from memory at once. */
typedef struct {
    int x, part, tile;
    ins_index at; /* in a field */
    ins_value state[INS_STATE_SLOTS], property[INS_PROPERTY_SLOTS], split[3];
    ins_value keep, add;  /* the sources: f <- keep f + add */
    ins_value pattern[2]; /* the first ones, which ins_add_patterns takes into `add` */
    ins_value highest, lowest, squares;
    ins_value tone[2]; /* the sums of the fundamental */
} ins_voxel;

INS_POINTWISE ins_value ins_property(const ins_band_view *band, int slot, const ins_voxel *point)
{
    return INS_LOAD_PROPERTY((const ins_value *)band->own.property[slot + band->axis] + point->x * INS_PARTS +
                             point->part);
}

INS_POINTWISE ins_value ins_along(const float *profile, int axis, const ins_band_view *band,
                                  const ins_voxel *point)
{
    return axis == 0 ? ins_all(INS_LOOK_UP(profile + point->x))
                     : INS_LOOK_UP((const ins_value *)profile + band->number * INS_PARTS + point->part);
}

/* Whether the split field has a part of its own for `axis` here. */
INS_POINTWISE int ins_is_split(const ins_band_view *band, int axis, int x)
{
    return axis > 0 ? band->own.split[axis - 1] != 0 : x < band->data->pml_low || x >= band->data->pml_high;
}

INS_POINTWISE float *ins_split_part(const ins_band_view *band, int axis, int x)
{
    const ins_round_data *data = band->data;
    if (axis > 0)
        return band->own.split[axis - 1] + x * INS_BAND_ROWS;
    const int gap = data->pml_high - data->pml_low;
    return data->split_x + band->split_offset + (x < data->pml_low ? x : x - gap) * INS_BAND_ROWS;
}

/* `values` is laid out as the spans of the band's sources, one of which must hold the point. */
INS_POINTWISE ins_value ins_load_driven(const float *values, const ins_band_view *band,
                                        const ins_voxel *point)
{
    return ins_load(values, ins_in_spans(band->driven, point->at));
}

INS_POINTWISE int ins_has_pattern(const ins_band_view *band, const ins_voxel *point, int r)
{
    return r < band->data->sources[band->axis].rank && ins_lies_within(band->reached, point->x);
}

INS_POINTWISE ins_value ins_load_pattern(const ins_band_view *band, const ins_voxel *point, int r)
{
    const ins_injection *sources = &band->data->sources[band->axis];
    return ins_load(sources->patterns + r * sources->pattern_floats, ins_in_spans(band->reached, point->at));
}

INS_POINTWISE void ins_read_sources(const ins_band_view *band, ins_voxel *point)
{
    const ins_injection *sources = &band->data->sources[band->axis];
    if (ins_lies_within(band->driven, point->x)) {
        point->keep = ins_load_driven(sources->keep, band, point);
        point->add = ins_load_driven(sources->add, band, point);
    }
    INS_UNROLL
    for (int r = 0; r < 2; r++)
        point->pattern[r] = ins_has_pattern(band, point, r) ? ins_load_pattern(band, point, r) : ins_all(0);
}

/* A tone has two patterns, and any more are read here. */
INS_POINTWISE void ins_add_patterns(ins_round_form form, const ins_band_view *band, ins_voxel *point)
{
    if (!form.driven)
        return;
    INS_UNROLL
    for (int r = 0; r < 2; r++)
        if (r < band->data->sources[band->axis].rank)
            point->add = point->add + band->pattern_gain[r] * point->pattern[r];
    for (int r = 2; ins_has_pattern(band, point, r); r++)
        point->add = point->add + ins_pattern_gain(&band->data->sources[band->axis], band->step, r) *
                                      ins_load_pattern(band, point, r);
}

INS_POINTWISE ins_voxel ins_read_voxel(ins_round_form form, const ins_band_view *band, int x, int part)
{
    const ins_round_data *data = band->data;
    const ins_field *field = &data->field[band->axis];
    const ins_value zero = ins_all(0);
    ins_voxel point;
    point.x = x;
    point.part = part;
    point.at = band->offset + x * INS_PARTS + part;
    point.tile = form.tiled ? data->tiles.number[point.at] : 0;
    INS_UNROLL
    for (int slot = 0; slot < INS_STATE_SLOTS; slot++)
        point.state[slot] =
            form.state >> slot & 1 ? ins_load(data->state[slot + band->axis], point.at) : zero;
    INS_UNROLL
    for (int slot = 0; slot < INS_PROPERTY_SLOTS; slot++)
        point.property[slot] = form.properties >> slot & 1 ? ins_property(band, slot, &point) : zero;
    INS_UNROLL
    for (int axis = 0; axis < 3; axis++)
        point.split[axis] = axis < form.split_axes && ins_is_split(band, axis, x)
                                ? ins_load(ins_split_part(band, axis, x), part)
                                : zero;
    point.highest = field->highest ? ins_load(field->highest, point.at) : zero;
    point.lowest = field->lowest ? ins_load(field->lowest, point.at) : zero;
    point.squares = field->squares ? ins_load(field->squares, point.at) : zero;
    INS_UNROLL
    for (int k = 0; k < 2; k++)
        point.tone[k] =
            data->tones.count ? ins_load(data->tones.values + k * data->field_floats, point.at) : zero;
    point.keep = ins_all(1);
    point.add = ins_all(-0.0f); /* adding this zero changes nothing, so a compiler may leave it out */
    if (form.driven)
        ins_read_sources(band, &point);
    return point;
}

/* ---- Writing a point ---- */

INS_POINTWISE void ins_store_state(const ins_band_view *band, int slot, const ins_voxel *point,
                                   ins_value value)
{
    ins_store(band->data->state[slot + band->axis], point->at, value);
}

INS_POINTWISE void ins_add_to_tone(const ins_band_view *band, const ins_voxel *point, int k, ins_value sum,
                                   ins_value value)
{
    ins_store(band->data->tones.values + k * band->data->field_floats, point->at,
              /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a view with tones has weights */
              INS_LOOK_UP(band->weights) * sum + INS_LOOK_UP(band->weights + 1 + k) * value);
}

/* Keeps the extremes and the tones of a value, and the value itself where sensors will read it. */
INS_POINTWISE void ins_record(const ins_band_view *band, const ins_voxel *point, ins_value value)
{
    const ins_round_data *data = band->data;
    const ins_field *field = &data->field[band->axis];
    if (field->highest && ins_may_exceed(value, point->highest))
        ins_store(field->highest, point->at, ins_where_less(point->highest, value, value, point->highest));
    if (field->lowest && ins_may_exceed(point->lowest, value))
        ins_store(field->lowest, point->at, ins_where_less(value, point->lowest, value, point->lowest));
    if (field->squares)
        ins_store(field->squares, point->at,
                  /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): as above */
                  (data->tones.count && data->squares_by_window ? INS_LOOK_UP(band->weights) : 1.0f) *
                          point->squares +
                      value * value);
    if (data->tones.count) {
        ins_add_to_tone(band, point, 0, point->tone[0], value);
        ins_add_to_tone(band, point, 1, point->tone[1], value);
    }
    for (int k = 2; k < data->tones.count; k++)
        ins_add_to_tone(band, point, k, ins_load(data->tones.values + k * data->field_floats, point->at),
                        value);
    if (field->values && ins_lies_within(band->watched, point->x))
        ins_store(field->values, ins_in_spans(band->watched, point->at), value);
}

INS_POINTWISE void ins_record_line(ins_round_form form, const ins_band_view *band, const ins_voxel *point,
                                   const ins_value *line)
{
    if (form.recorded)
        ins_record(band, point, form.recorded == 1 ? line[0] : line[1]);
}

/* ---- The two rounds that any equation set may use ---- */

enum { INS_FROM_FIELD = 1 }; /* the one feature of a load */

/* The sources, and with INS_FROM_FIELD state[0] too, become a line. */
INS_POINTWISE ins_round_form ins_load_form(int features)
{
    ins_round_form form = ins_lines_form(0, 1);
    form.state = features & INS_FROM_FIELD ? 1 : 0;
    form.driven = form.recorded = 1;
    return form;
}

INS_POINTWISE void ins_load_step(int features, const ins_band_view *band, const ins_voxel *point,
                                 ins_value *line)
{
    (void)features, (void)band;
    line[0] = point->state[0] + point->add;
}

/* A line is only recorded. */
INS_POINTWISE ins_round_form ins_store_form(int features)
{
    (void)features;
    ins_round_form form = ins_lines_form(1, 0);
    form.recorded = 1;
    return form;
}

INS_POINTWISE void ins_store_step(int features, const ins_band_view *band, const ins_voxel *point,
                                  ins_value *line)
{
    (void)features, (void)band, (void)point, (void)line;
}

#endif
