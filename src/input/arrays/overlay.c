/* Initial pressure, a source and sensors from parameters, in place of those that a problem came with. */
#include "input/arrays/arrays.h"

#include "base/numbers.h"
#include "input/arrays/padding.h"
#include "input/arrays/points.h"
#include "problem/results.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const ins_parameters *parameters;
    int dimensions;
    ins_padding p0;
    ins_point_list source, sensors;
    ins_drive drives[INS_DRIVEN];
    ins_excitation *elements[INS_DRIVEN];
    float *weights[INS_DRIVEN];
    int64_t *sensor_start, *sensor_point;
    float *sensor_weight;
    float *element_table; /* the centres along x, y and z, and then the delays; NULL if none is listed */
} overlay_input;

static bool is_given(const overlay_input *overlay, ins_given_id id)
{
    return overlay->parameters->given[id].count > 0;
}

/* Refuses any of first ... end - 1 without the parameter that gives them a meaning. */
static ins_status refuse_without(const overlay_input *overlay, ins_given_id first, ins_given_id end,
                                 ins_given_id needed, ins_error *err)
{
    const ins_given_id found = ins_first_given(overlay->parameters, first, end);
    if (found == end || is_given(overlay, needed))
        return INS_OK;
    return ins_fail(err, INS_EINPUT, "%s is given without %s", ins_given_name(found), ins_given_name(needed));
}

static ins_status describe_tone(const overlay_input *overlay, ins_given_id id, ins_wave *wave, ins_error *err)
{
    const ins_parameters *parameters = overlay->parameters;
    const int64_t elements = overlay->source.elements;
    if (is_given(overlay, GIVEN_SOURCE_SAMPLE_RATE))
        return ins_fail(err, INS_EINPUT,
                        "source_frequency and source_sample_rate are both given; expected the first for a "
                        "continuous wave, or the second for samples");
    INS_TRY(ins_expect_list(parameters, id, elements, "elements, since source_frequency is given", err));
    INS_TRY(ins_expect_list(parameters, GIVEN_SOURCE_PHASES, elements, "elements", err));
    *wave = (ins_wave){.kind = INS_TONE_WAVE,
                       .frequency = parameters->given[GIVEN_SOURCE_FREQUENCY].doubles[0],
                       .ramp = ins_given_value(&parameters->given[GIVEN_SOURCE_RAMP], 0, INS_OPEN)};
    return INS_OK;
}

static ins_status describe_samples(const overlay_input *overlay, ins_given_id id, ins_wave *wave,
                                   ins_error *err)
{
    const ins_given *given = overlay->parameters->given, *samples = &given[id];
    INS_TRY(refuse_without(overlay, GIVEN_SOURCE_PHASES, GIVEN_SOURCE_RAMP + 1, GIVEN_SOURCE_FREQUENCY, err));
    const int64_t columns = samples->rank == 2 ? samples->shape[0] : 1;
    if (samples->rank == 0 || (columns != 1 && columns != overlay->source.elements)) {
        ins_text wanted;
        snprintf(wanted.text, sizeof wanted.text,
                 "(steps) or (%" PRId64 " elements, steps), or else source_frequency",
                 overlay->source.elements);
        return ins_refuse_shape(overlay->parameters, id, wanted.text, err);
    }
    *wave = (ins_wave){.kind = INS_SAMPLED_WAVE,
                       .samples = samples->singles,
                       .sample_count = samples->count / columns,
                       .columns = columns,
                       .sample_rate = ins_given_value(&given[GIVEN_SOURCE_SAMPLE_RATE], 0, 0)};
    return INS_OK;
}

static ins_status describe_drive(overlay_input *overlay, ins_quantity target, ins_error *err)
{
    const ins_given_id id = GIVEN_SOURCE_UX + target;
    const ins_given *given = overlay->parameters->given;
    const ins_given *delays = &given[GIVEN_SOURCE_DELAYS], *phases = &given[GIVEN_SOURCE_PHASES];
    const bool tone = is_given(overlay, GIVEN_SOURCE_FREQUENCY);
    ins_drive *drive = &overlay->drives[target];
    *drive = (ins_drive){.imposed = ins_given_value(&given[GIVEN_SOURCE_DIRICHLET], 0, 0) > 0};
    INS_TRY((tone ? describe_tone : describe_samples)(overlay, id, &drive->wave, err));
    drive->element_count =
        ins_max(tone ? given[id].count : drive->wave.columns, ins_max(delays->count, phases->count));
    INS_TRY(ins_renew((void *)&overlay->elements[target], (double)drive->element_count,
                      sizeof(ins_excitation), ins_given_name(id), err));
    for (int64_t e = 0; e < drive->element_count; e++)
        overlay->elements[target][e] =
            (ins_excitation){.amplitude = tone ? ins_given_value(&given[id], e, 0) : 1,
                             .delay = ins_given_value(delays, e, 0),
                             .phase = ins_given_value(phases, e, 0)};
    drive->elements = overlay->elements[target];
    return INS_OK;
}

static ins_status describe_source(overlay_input *overlay, int dimensions, ins_request *request,
                                  ins_error *err)
{
    const ins_parameters *parameters = overlay->parameters;
    const ins_given_id signal = ins_first_given(parameters, GIVEN_SOURCE_UX, GIVEN_SOURCE_P + 1);
    if (signal > GIVEN_SOURCE_P)
        return ins_fail(err, INS_EINPUT,
                        "source_points has no signal; expected source_p, or source_ux, _uy or _uz");
    const ins_given_id off_grid = ins_first_given(parameters, GIVEN_SOURCE_UX + dimensions, GIVEN_SOURCE_P);
    if (off_grid < GIVEN_SOURCE_P)
        return ins_fail(err, INS_EINPUT, "%s is given on a %dD grid; expected source_ux%s",
                        ins_given_name(off_grid), dimensions, dimensions == 2 ? " or source_uy" : "");
    INS_TRY(ins_points_count(parameters, GIVEN_SOURCE_POINTS, dimensions, &overlay->source, err));
    INS_TRY(ins_expect_list(parameters, GIVEN_SOURCE_DELAYS, overlay->source.elements, "elements", err));
    request->shock_parameter = 0;
    request->names[INS_ITEM_DRIVE] = (ins_item_name){.text = ins_given_name(signal)};
    request->names[INS_ITEM_DRIVE_FREQUENCY] =
        (ins_item_name){.text = ins_given_name(GIVEN_SOURCE_FREQUENCY)};
    for (int target = 0; target < INS_DRIVEN; target++) {
        const bool driven = is_given(overlay, GIVEN_SOURCE_UX + target);
        request->drives[target] = driven ? &overlay->drives[target] : NULL;
        if (driven)
            INS_TRY(describe_drive(overlay, target, err));
    }
    return INS_OK;
}

static ins_status describe(void *context, ins_request *request, ins_error *err)
{
    overlay_input *overlay = context;
    INS_TRY(refuse_without(overlay, GIVEN_SOURCE_POINTS, GIVEN_SENSOR_POINTS, GIVEN_SOURCE_POINTS, err));
    INS_TRY(refuse_without(overlay, GIVEN_SENSOR_POINTS, GIVEN_SENSOR_WEIGHTS + 1, GIVEN_SENSOR_POINTS, err));
    int size[3], dimensions = request->axis[2].points > 1 ? 3 : 2;
    if (request->kind == INS_FROM_SCENE && request->axis[1].points == 1)
        dimensions = 1;
    if (request->kind == INS_FROM_ARRAYS)
        INS_TRY(ins_given_grid(overlay->parameters, size, &dimensions, err));
    overlay->dimensions = dimensions;
    if (is_given(overlay, GIVEN_SNAPSHOT_STEPS)) {
        request->snapshot_steps = (int64_t)overlay->parameters->given[GIVEN_SNAPSHOT_STEPS].doubles[0];
        /* Otherwise the default result would call for sensors. */
        if (!request->results && !is_given(overlay, GIVEN_SENSOR_POINTS))
            request->results = ins_result_bit("p_final");
    }
    request->has_p0 |= is_given(overlay, GIVEN_P0);
    if (is_given(overlay, GIVEN_P0) || is_given(overlay, GIVEN_SOURCE_POINTS) ||
        is_given(overlay, GIVEN_SENSOR_POINTS)) {
        request->most_points = 0; /* they count the points of this grid */
        if (request->reserved_grid)
            return ins_fail(
                err, INS_EINPUT,
                "p0, source_points and sensor_points count grid points, but the transmissions have different "
                "default grids; expected points_per_wavelength, or a spacing in the scene");
    }
    if (is_given(overlay, GIVEN_SOURCE_POINTS))
        INS_TRY(describe_source(overlay, dimensions, request, err));
    if (is_given(overlay, GIVEN_SENSOR_POINTS))
        INS_TRY(
            ins_points_count(overlay->parameters, GIVEN_SENSOR_POINTS, dimensions, &overlay->sensors, err));
    return INS_OK;
}

/* An added source stands for a surface that is one grid point thick. A velocity's faces along its axis. */
static ins_status place_drive(overlay_input *overlay, const ins_model *model, ins_quantity target,
                              ins_error *err)
{
    const ins_point_list *list = &overlay->source;
    ins_drive *drive = &overlay->drives[target];
    INS_TRY(
        ins_renew((void *)&overlay->weights[target], (double)list->count, sizeof(float), "the source", err));
    float *weights = overlay->weights[target];
    const double thickness = drive->imposed || target == INS_P ? 1 : model->axis[target].spacing;
    for (int64_t i = 0; i < list->count; i++)
        weights[i] =
            (float)(ins_given_value(&overlay->parameters->given[GIVEN_SOURCE_WEIGHTS], i, 1) / thickness);
    if (!drive->imposed && target == INS_P)
        INS_TRY(ins_points_divide_by_thickness(list, model, weights, err));
    drive->entries = list->count;
    drive->point = list->point;
    drive->element = drive->element_count > 1 ? list->element : NULL;
    drive->weight = weights;
    return INS_OK;
}

/* Sorts the points by their sensors, and keeps their order within each. */
static ins_status group_sensors(overlay_input *overlay, ins_sensors *sensors, ins_error *err)
{
    const ins_point_list *list = &overlay->sensors;
    const char *name = ins_given_name(GIVEN_SENSOR_ELEMENTS);
    INS_TRY(
        ins_renew((void *)&overlay->sensor_start, (double)list->elements + 2, sizeof(int64_t), name, err));
    INS_TRY(ins_renew((void *)&overlay->sensor_point, (double)list->count, sizeof(int64_t), name, err));
    INS_TRY(ins_renew((void *)&overlay->sensor_weight, (double)list->count, sizeof(float), name, err));
    /* start[k + 1] is where the next point of sensor k goes, and so ends as the start of sensor k + 1. */
    int64_t *start = overlay->sensor_start;
    for (int64_t i = 0; i < list->count; i++)
        start[list->element[i] + 2]++;
    for (int64_t k = 2; k < list->elements + 2; k++)
        start[k] += start[k - 1];
    for (int64_t i = 0; i < list->count; i++) {
        const int64_t entry = start[list->element[i] + 1]++;
        overlay->sensor_point[entry] = list->point[i];
        overlay->sensor_weight[entry] =
            (float)ins_given_value(&overlay->parameters->given[GIVEN_SENSOR_WEIGHTS], i, 1);
    }
    *sensors = (ins_sensors){.count = list->elements,
                             .start = start,
                             .point = overlay->sensor_point,
                             .weight = overlay->sensor_weight};
    return INS_OK;
}

/* Where the elements are and when they fire, for a source that has been given some. */
static ins_status list_elements(overlay_input *overlay, const ins_problem *problem, ins_error *err)
{
    const int64_t count = overlay->source.elements;
    const ins_header header = ins_problem_header(problem);
    INS_TRY(
        ins_renew((void *)&overlay->element_table, 4 * (double)count, sizeof(float), "the elements", err));
    float *delays = overlay->element_table + 3 * count;
    for (int64_t e = 0; e < count; e++)
        delays[e] = (float)ins_given_value(&overlay->parameters->given[GIVEN_SOURCE_DELAYS], e, 0);
    return ins_points_find_centres(&overlay->source, &problem->model, &header, overlay->element_table, err);
}

static ins_status load(void *context, ins_problem *problem, ins_error *err)
{
    overlay_input *overlay = context;
    const ins_parameters *parameters = overlay->parameters;
    ins_model *model = &problem->model;
    if (is_given(overlay, GIVEN_P0)) {
        model->has_p0 = overlay->p0.zero_outside = true;
        INS_TRY(ins_pad_volume(parameters, GIVEN_P0, problem, &overlay->p0, &model->p0, err));
    }
    if (is_given(overlay, GIVEN_SOURCE_POINTS))
        INS_TRY(ins_points_place(parameters, GIVEN_SOURCE_POINTS, problem, &overlay->source, err));
    for (int target = 0; target < INS_DRIVEN; target++)
        if (is_given(overlay, GIVEN_SOURCE_UX + target))
            INS_TRY(place_drive(overlay, model, target, err));
    free(overlay->element_table);
    overlay->element_table = NULL;
    if (is_given(overlay, GIVEN_SOURCE_ELEMENTS) || is_given(overlay, GIVEN_SOURCE_DELAYS))
        INS_TRY(list_elements(overlay, problem, err));
    if (!is_given(overlay, GIVEN_SENSOR_POINTS))
        return INS_OK;
    INS_TRY(ins_points_place(parameters, GIVEN_SENSOR_POINTS, problem, &overlay->sensors, err));
    model->recording.sensors =
        (ins_sensors){.count = overlay->sensors.count, .point = overlay->sensors.point};
    const bool summed = is_given(overlay, GIVEN_SENSOR_ELEMENTS) || is_given(overlay, GIVEN_SENSOR_WEIGHTS);
    return summed ? group_sensors(overlay, &model->recording.sensors, err) : INS_OK;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Drops what the header says of sensors and elements that have been replaced, and lists the new elements. */
static void amend_header(void *context, const ins_problem *problem, ins_header *header)
{
    (void)problem;
    int kept = 0;
    for (int i = 0; i < header->vector_count; i++) {
        const char *name = header->vectors[i].name;
        if (!(is_given(context, GIVEN_SENSOR_POINTS) && starts_with(name, "sensor_")) &&
            !(is_given(context, GIVEN_SOURCE_POINTS) && starts_with(name, "element_")))
            header->vectors[kept++] = header->vectors[i];
    }
    header->vector_count = kept;
    static const char *const names[] = {"element_x", "element_y", "element_z", "element_delay"};
    const overlay_input *overlay = context;
    const int64_t count = overlay->source.elements;
    for (int i = 0; overlay->element_table && i < INS_COUNT(names); i++)
        if (i < overlay->dimensions || i == 3)
            header->vectors[header->vector_count++] =
                (ins_vector){names[i], count, .values = overlay->element_table + i * count};
}

static void close_overlay(void *context)
{
    overlay_input *overlay = context;
    ins_points_free(&overlay->source);
    ins_points_free(&overlay->sensors);
    for (int target = 0; target < INS_DRIVEN; target++) {
        free(overlay->elements[target]);
        free(overlay->weights[target]);
    }
    free(overlay->sensor_start);
    free(overlay->sensor_point);
    free(overlay->sensor_weight);
    free(overlay->element_table);
    free(overlay);
}

ins_status ins_overlay_open(const ins_parameters *parameters, ins_problem *problem, ins_error *err)
{
    static const ins_input_hooks hooks = {
        .describe = describe, .load = load, .header = amend_header, .close = close_overlay};
    overlay_input *overlay = calloc(1, sizeof *overlay);
    if (!overlay)
        return ins_fail(err, INS_ENOMEM, "no memory for the source and the sensors");
    overlay->parameters = parameters;
    ins_problem_add_input(problem, &hooks, overlay);
    return INS_OK;
}
