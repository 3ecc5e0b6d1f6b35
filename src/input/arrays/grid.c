/* The grid, the medium and the time axis of a problem, from parameters. */
#include "input/arrays/arrays.h"

#include "base/numbers.h"
#include "files/export.h"
#include "input/arrays/padding.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    float slowest, fastest, lightest;
} medium_range;

typedef struct {
    const ins_parameters *parameters;
    int dimensions;           /* 1 to 3; a line is a 2D grid of one row */
    medium_range without_gas; /* zero until it is needed */
    ins_padding sound_speed, density, staggered[3], alpha_coeff, exponent, b_on_a, shear_speed, shear_loss;
    float coordinates[3][INS_MAX_AXIS];
} array_input;

static const float water_density = 1000; /* kg/m^3 */

static ins_status describe_grid(array_input *input, ins_request *request, ins_error *err)
{
    static const ins_given_id by_axis[] = {GIVEN_SPACING, GIVEN_ORIGIN, GIVEN_PML_SIZE, GIVEN_PML_ALPHA};
    const ins_parameters *parameters = input->parameters;
    const ins_given *given = parameters->given;
    int size[3];
    INS_TRY(ins_given_grid(parameters, size, &input->dimensions, err));
    INS_TRY(ins_require_given(parameters, GIVEN_SPACING, "", err));
    for (int i = 0; i < INS_COUNT(by_axis); i++)
        INS_TRY(ins_expect_list(parameters, by_axis[i], input->dimensions, "axes", err));
    request->axisymmetric = ins_given_value(&given[GIVEN_AXISYMMETRIC], 0, 0) > 0;
    if (request->axisymmetric && input->dimensions != 2)
        return ins_fail(err, INS_EINPUT, "axisymmetric is 1 on a %dD grid; expected a 2D grid of (x, radius)",
                        input->dimensions);
    for (int a = 0; a < 3; a++) {
        request->axis[a] = (ins_axis){.points = 1, .spacing = given[GIVEN_SPACING].doubles[0]};
        if (a < input->dimensions)
            request->axis[a] =
                (ins_axis){.points = size[a],
                           .spacing = ins_given_value(&given[GIVEN_SPACING], a, 0),
                           .pml_size = (int)ins_given_value(&given[GIVEN_PML_SIZE], a, INS_OPEN),
                           .pml_alpha = ins_given_value(&given[GIVEN_PML_ALPHA], a, INS_OPEN)};
    }
    return INS_OK;
}

/* Whether most points of the source lie in a gas. */
static bool starts_in_gas(const array_input *input)
{
    const ins_given *points = &input->parameters->given[GIVEN_SOURCE_POINTS];
    const ins_given *density = &input->parameters->given[GIVEN_DENSITY];
    const int64_t count = points->count / input->dimensions;
    int64_t in_gas = 0;
    for (int64_t i = 0; i < count; i++) {
        double at = 0;
        for (int a = input->dimensions - 1; a >= 0; a--)
            at = at * (double)density->shape[a] + points->doubles[a * count + i];
        in_gas += at >= 0 && at < (double)density->count && density->singles[(int64_t)at] < INS_DENSEST_GAS;
    }
    return 2 * in_gas > count;
}

/* Whether nearly all of an initial pressure lies in gas. */
static bool p0_is_in_gas(const array_input *input)
{
    const ins_given *given = input->parameters->given, *p0 = &given[GIVEN_P0],
                    *density = &given[GIVEN_DENSITY];
    double squares[2] = {0}; /* outside the gas, and in it */
    for (int64_t i = 0; p0->count == density->count && i < p0->count; i++)
        squares[density->singles[i] < INS_DENSEST_GAS] += (double)p0->singles[i] * p0->singles[i];
    return squares[1] > 100 * squares[0];
}

static void measure_without_gas(array_input *input)
{
    const ins_given *speed = &input->parameters->given[GIVEN_SOUND_SPEED];
    const ins_given *density = &input->parameters->given[GIVEN_DENSITY];
    medium_range range = {speed->highest, speed->lowest, density->highest};
    for (int64_t i = 0; i < density->count; i++) {
        if (density->singles[i] < INS_DENSEST_GAS)
            continue;
        const float c = speed->singles[i < speed->count ? i : 0];
        range.slowest = c < range.slowest ? c : range.slowest;
        range.fastest = c > range.fastest ? c : range.fastest;
        range.lightest = density->singles[i] < range.lightest ? density->singles[i] : range.lightest;
    }
    input->without_gas = range;
}

/* A gas beside denser matter only reflects, and so does not count, unless the sound starts in it. */
static medium_range measure_medium(array_input *input)
{
    const ins_given *speed = &input->parameters->given[GIVEN_SOUND_SPEED];
    const ins_given *density = &input->parameters->given[GIVEN_DENSITY];
    if (density->lowest >= INS_DENSEST_GAS || density->highest < INS_DENSEST_GAS || starts_in_gas(input) ||
        p0_is_in_gas(input))
        return (medium_range){speed->lowest, speed->highest,
                              density->count ? density->lowest : water_density};
    if (input->without_gas.slowest == 0)
        measure_without_gas(input);
    return input->without_gas;
}

/* A field of the wrong shape is refused only later, so the point may lie outside it. */
static double value_at(const ins_given *field, const int point[3])
{
    const int64_t at = point[0] + field->shape[0] * (point[1] + field->shape[1] * point[2]);
    return ins_given_value(field, ins_min(at, field->count - 1), 0);
}

static double loss_at(const void *parameters, const int point[3], double frequency)
{
    const ins_given *given = ((const ins_parameters *)parameters)->given;
    return value_at(&given[GIVEN_ALPHA_COEFF], point) * 5 * log(10) *
           pow(frequency / 1e6, value_at(&given[GIVEN_ALPHA_POWER], point));
}

static double speed_at(const void *parameters, const int point[3])
{
    return value_at(&((const ins_parameters *)parameters)->given[GIVEN_SOUND_SPEED], point);
}

static ins_status describe_medium(array_input *input, ins_request *request, ins_error *err)
{
    const ins_parameters *parameters = input->parameters;
    const ins_given *given = parameters->given;
    INS_TRY(ins_require_given(parameters, GIVEN_SOUND_SPEED, "", err));
    if (given[GIVEN_ALPHA_COEFF].count)
        INS_TRY(ins_require_given(parameters, GIVEN_ALPHA_POWER, ", since alpha_coeff is given", err));
    if (given[GIVEN_SHEAR_LOSS].count) {
        INS_TRY(ins_require_given(parameters, GIVEN_SHEAR_SPEED, ", since shear_loss is given", err));
        INS_TRY(ins_require_given(parameters, GIVEN_ALPHA_COEFF, ", since shear_loss is given", err));
    }
    const ins_given *band = &given[GIVEN_LOSS_BAND];
    if (band->count && (band->count != 2 || band->doubles[0] > band->doubles[1]))
        return ins_fail(err, INS_EINPUT,
                        "loss_band is no range; expected its lowest and its highest frequency");
    for (int end = 0; end < 2; end++)
        request->loss_band[end] = ins_given_value(band, end, 0);
    request->speed_frequency = ins_given_value(&given[GIVEN_SPEED_FREQUENCY], 0, 0);
    request->loss_at = given[GIVEN_ALPHA_COEFF].count ? loss_at : NULL;
    request->speed_at = speed_at;
    request->medium = parameters;
    request->has_solid = given[GIVEN_SHEAR_SPEED].highest > 0;
    const medium_range range = measure_medium(input);
    request->slowest = range.slowest;
    request->fastest = range.fastest;
    request->lightest = range.lightest;
    request->heaviest = given[GIVEN_DENSITY].count ? given[GIVEN_DENSITY].highest : water_density;
    request->nonlinear = given[GIVEN_BONA].count > 0;
    request->b_on_a = given[GIVEN_BONA].highest;
    for (ins_given_id id = GIVEN_SOUND_SPEED; id <= GIVEN_SHEAR_LOSS; id++)
        request->heterogeneous |= given[id].lowest < given[id].highest;
    return INS_OK;
}

static ins_status describe_time(const ins_parameters *parameters, ins_request *request, ins_error *err)
{
    const ins_given *given = parameters->given;
    if (given[GIVEN_STEPS].count && given[GIVEN_DURATION].count)
        return ins_fail(err, INS_EINPUT, "steps and duration are both given; expected one of them");
    const bool has_signal =
        ins_first_given(parameters, GIVEN_SOURCE_UX, GIVEN_SOURCE_P + 1) <= GIVEN_SOURCE_P;
    if (has_signal && !given[GIVEN_SOURCE_FREQUENCY].count && !given[GIVEN_SOURCE_SAMPLE_RATE].count)
        INS_TRY(
            ins_require_given(parameters, GIVEN_DT, ", or else source_sample_rate, to time the signal", err));
    request->c_ref = ins_given_value(&given[GIVEN_C_REF], 0, 0);
    request->dt = ins_given_value(&given[GIVEN_DT], 0, 0);
    request->duration = ins_given_value(&given[GIVEN_DURATION], 0, 0);
    request->steps = (int64_t)ins_given_value(&given[GIVEN_STEPS], 0, 0);
    return INS_OK;
}

static ins_status describe(void *context, ins_request *request, ins_error *err)
{
    array_input *input = context;
    request->kind = INS_FROM_ARRAYS;
    request->title = "the arrays";
    request->names[INS_ITEM_DOMAIN].text = ins_given_name(GIVEN_SHAPE);
    request->names[INS_ITEM_SPACING].text = ins_given_name(GIVEN_SPACING);
    request->names[INS_ITEM_SPEED].text = ins_given_name(GIVEN_SOUND_SPEED);
    request->names[INS_ITEM_DENSITY].text = ins_given_name(GIVEN_DENSITY);
    request->names[INS_ITEM_EXPONENT].text = ins_given_name(GIVEN_ALPHA_POWER);
    request->names[INS_ITEM_STEP].text = ins_given_name(GIVEN_DT);
    request->names[INS_ITEM_DURATION].text =
        ins_given_name(input->parameters->given[GIVEN_STEPS].count ? GIVEN_STEPS : GIVEN_DURATION);
    request->names[INS_ITEM_SENSORS].text = ins_given_name(GIVEN_SENSOR_POINTS);
    INS_TRY(describe_grid(input, request, err));
    INS_TRY(describe_medium(input, request, err));
    return describe_time(input->parameters, request, err);
}

/* Leaves `*volume` as it is if the field was not given. */
static ins_status lay_field(const array_input *input, const ins_problem *problem, ins_given_id id,
                            ins_padding *padding, ins_volume *volume, ins_error *err)
{
    return input->parameters->given[id].count
               ? ins_pad_volume(input->parameters, id, problem, padding, volume, err)
               : INS_OK;
}

static ins_status lay_medium(array_input *input, ins_problem *problem, ins_error *err)
{
    const ins_given *given = input->parameters->given;
    ins_medium *medium = &problem->model.medium;
    INS_TRY(lay_field(input, problem, GIVEN_SOUND_SPEED, &input->sound_speed, &medium->c0, err));
    medium->rho0 = (ins_volume){.uniform = water_density};
    INS_TRY(lay_field(input, problem, GIVEN_DENSITY, &input->density, &medium->rho0, err));
    for (int a = 0; a < 3; a++) {
        input->staggered[a].shift[a] = 1;
        medium->rho0_staggered[a] = medium->rho0;
        INS_TRY(
            lay_field(input, problem, GIVEN_DENSITY, &input->staggered[a], &medium->rho0_staggered[a], err));
    }
    medium->nonlinear = given[GIVEN_BONA].count > 0;
    INS_TRY(lay_field(input, problem, GIVEN_BONA, &input->b_on_a, &medium->b_on_a, err));
    INS_TRY(
        lay_field(input, problem, GIVEN_SHEAR_SPEED, &input->shear_speed, &medium->solid.shear_speed, err));
    INS_TRY(lay_field(input, problem, GIVEN_SHEAR_LOSS, &input->shear_loss, &medium->solid.shear_loss, err));
    if (!given[GIVEN_ALPHA_COEFF].count)
        return INS_OK;
    const ins_given *power = &given[GIVEN_ALPHA_POWER];
    INS_TRY(lay_field(input, problem, GIVEN_ALPHA_POWER, &input->exponent, &medium->exponent, err));
    if (medium->exponent.read && power->highest > INS_HIGHEST_RELAXED_EXPONENT)
        return ins_fail(err, INS_EINPUT,
                        "alpha_power reaches %g; expected 0 to 2 where it differs from point to point",
                        power->highest);
    medium->alpha_power = power->highest;
    medium->loss = medium->exponent.read ? INS_RELAXATION : power->highest == 2 ? INS_STOKES : INS_POWER_LAW;
    return lay_field(input, problem, GIVEN_ALPHA_COEFF, &input->alpha_coeff, &medium->alpha_coeff, err);
}

static ins_status lay(void *context, ins_problem *problem, ins_error *err)
{
    array_input *input = context;
    for (int a = 0; a < input->dimensions; a++) {
        const double first = ins_given_value(&input->parameters->given[GIVEN_ORIGIN], a, 0);
        for (int i = 0; i < problem->domain.size[a]; i++)
            input->coordinates[a][i] = (float)(first + i * problem->model.axis[a].spacing);
    }
    return lay_medium(input, problem, err);
}

static void fill_header(void *context, const ins_problem *problem, ins_header *header)
{
    static const char *const names[] = {"x", "y", "z"};
    const array_input *input = context;
    *header = ins_header_of_model(&problem->model, "", &problem->domain);
    for (int a = 0; a < input->dimensions; a++)
        header->vectors[header->vector_count++] =
            (ins_vector){names[a], problem->domain.size[a], .values = input->coordinates[a]};
}

ins_status ins_arrays_open(const ins_parameters *parameters, ins_problem *problem, ins_error *err)
{
    static const ins_input_hooks hooks = {
        .describe = describe, .lay = lay, .header = fill_header, .close = free};
    array_input *input = calloc(1, sizeof *input);
    if (!input)
        return ins_fail(err, INS_ENOMEM, "no memory for a model");
    input->parameters = parameters;
    ins_problem_add_input(problem, &hooks, input);
    return INS_OK;
}
