#include "input/arrays/parameters.h"

#include "base/numbers.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const ins_rule ins_rule_switch = {0, 1, true, "a switch"};
static const ins_rule grid_index = {0, INS_MAX_AXIS - 1, true, "the index of a grid point"};
static const ins_rule element = {0, INT32_MAX, true, "the number of an element"};
static const ins_rule delay = {0, FLT_MAX, false, "a time of 0 or more, in seconds"};
static const ins_rule frequency = {FLT_MIN, FLT_MAX, false, "a positive frequency in Hz"};
static const ins_rule shear_speed = {0, FLT_MAX, false, "a speed of 0 or more, in m/s"};
static const ins_rule periods = {0, FLT_MAX, false, "0 or more periods"};

/* Each takes the name, the unit, the help and the rule. */
#define ROW(shape, rank, single, name, unit, help, rule)                                                     \
    {                                                                                                        \
        {name, unit, shape, help}, rank, single, &(rule)                                                     \
    }
#define NUMBER(...) ROW("number", 0, false, __VA_ARGS__)
#define BY(things, ...) ROW("number or (" things ")", 1, false, __VA_ARGS__)
#define FIELD(...) ROW("number or grid", 3, true, __VA_ARGS__)
#define POINTS(...) ROW("(points, axes)", 2, false, __VA_ARGS__)
#define SIGNAL(...) ROW("(steps) or (elements, steps)", 2, true, __VA_ARGS__)

/* clang-format off */
static const ins_parameter_row table[GIVEN_COUNT] = {
    [GIVEN_SHAPE] = ROW("(axes)", 1, false, "shape", "",
        "Grid points, without the PML. Default: the shape of a field", ins_rule_points),
    [GIVEN_SPACING] = BY("axes", "spacing", "m", "Distance between grid points. Required", ins_rule_spacing),
    [GIVEN_ORIGIN] = BY("axes", "origin", "m", "Position of the first grid point. Default: 0", ins_rule_finite),
    [GIVEN_AXISYMMETRIC] = NUMBER("axisymmetric", "", "1 makes y the radius of a 2D grid. Default: 0",
        ins_rule_switch),
    [GIVEN_PML_SIZE] = BY("axes", "pml_size", "",
        "Absorbing points added on each side; 0 is periodic. Default: 10 to 30; more if steady, radial or narrow",
        ins_rule_pml_size),
    [GIVEN_PML_ALPHA] = BY("axes", "pml_alpha", "Np/point", "Absorption of the PML. Default: 2",
        ins_rule_pml_alpha),
    [GIVEN_SOUND_SPEED] = FIELD("sound_speed", "m/s", "Speed of sound. Required", ins_rule_speed),
    [GIVEN_DENSITY] = FIELD("density", "kg/m^3", "Density. Default: 1000", ins_rule_density),
    [GIVEN_ALPHA_COEFF] = FIELD("alpha_coeff", "dB/(MHz^y cm)", "Absorption. Default: none",
        ins_rule_alpha_coeff),
    [GIVEN_ALPHA_POWER] = FIELD("alpha_power", "",
        "The exponent y of absorption; as a grid, from 0 to 2. Required with alpha_coeff", ins_rule_alpha_power),
    [GIVEN_BONA] = FIELD("BonA", "", "Nonlinearity B/A. Default: linear", ins_rule_finite),
    [GIVEN_SHEAR_SPEED] = FIELD("shear_speed", "m/s", "Speed of shear waves; 0, the default, is a fluid",
        shear_speed),
    [GIVEN_SHEAR_LOSS] = FIELD("shear_loss", "dB/(MHz^y cm)", "Absorption of shear waves. Default: none",
        ins_rule_alpha_coeff),
    [GIVEN_SPEED_FREQUENCY] = NUMBER("sound_speed_frequency", "Hz",
        "Where sound_speed holds in an absorbing medium. Default: source_frequency, or else 1 MHz", frequency),
    [GIVEN_LOSS_BAND] = ROW("(2)", 1, false, "loss_band", "Hz",
        "The lowest and highest frequency at which absorption must be right. Default: those of the sources",
        frequency),
    [GIVEN_C_REF] = NUMBER("c_ref", "m/s", "Speed at which time stepping is exact. Default: the median, weighted by 1/c^3",
        ins_rule_speed),
    [GIVEN_DT] = NUMBER("dt", "s", "Time step. Default: a CFL number of 0.3, or less if stability needs it",
        ins_rule_dt),
    [GIVEN_STEPS] = NUMBER("steps", "", "Time steps to run", ins_rule_steps),
    [GIVEN_DURATION] = NUMBER("duration", "s",
        "In place of steps. Default: as long as the source and its echoes need", ins_rule_dt),
    [GIVEN_P0] = ROW("grid", 3, true, "p0", "Pa", "Initial pressure, which is not smoothed", ins_rule_finite),
    [GIVEN_SOURCE_POINTS] = POINTS("source_points", "", "Grid indices of the source", grid_index),
    [GIVEN_SOURCE_ELEMENTS] = BY("points", "source_elements", "",
        "The element that drives each point. Default: each point is an element", element),
    [GIVEN_SOURCE_WEIGHTS] = BY("points", "source_weights", "", "Factor of each point's signal. Default: 1",
        ins_rule_finite),
    [GIVEN_SOURCE_UX] = SIGNAL("source_ux", "m/s", "Velocity along x", ins_rule_finite),
    [GIVEN_SOURCE_UY] = SIGNAL("source_uy", "m/s", "Velocity along y", ins_rule_finite),
    [GIVEN_SOURCE_UZ] = SIGNAL("source_uz", "m/s", "Velocity along z", ins_rule_finite),
    [GIVEN_SOURCE_P] = SIGNAL("source_p", "Pa", "Pressure", ins_rule_finite),
    [GIVEN_SOURCE_SAMPLE_RATE] = NUMBER("source_sample_rate", "Hz",
        "Rate of the signals' samples. Default: one for each step, which needs dt", frequency),
    [GIVEN_SOURCE_DELAYS] = BY("elements", "source_delays", "s",
        "Delay of each element, to a fraction of a step. Default: 0", delay),
    [GIVEN_SOURCE_FREQUENCY] = NUMBER("source_frequency", "Hz",
        "Makes a continuous wave; the signals are then amplitudes, number or (elements)", frequency),
    [GIVEN_SOURCE_PHASES] = BY("elements", "source_phases", "rad",
        "Phase of a continuous wave, cos(2 pi f t + phase). Default: 0", ins_rule_finite),
    [GIVEN_SOURCE_RAMP] = NUMBER("source_ramp", "periods",
        "Time over which a continuous wave rises. Default: 2", periods),
    [GIVEN_SOURCE_DIRICHLET] = NUMBER("source_dirichlet", "",
        "1 imposes the signals on the points; 0, the default, adds them", ins_rule_switch),
    [GIVEN_SENSOR_POINTS] = POINTS("sensor_points", "", "Grid indices of the sensors", grid_index),
    [GIVEN_SENSOR_ELEMENTS] = BY("points", "sensor_elements", "",
        "The sensor that sums each point. Default: each point is a sensor", element),
    [GIVEN_SENSOR_WEIGHTS] = BY("points", "sensor_weights", "", "Factor of each point in its sum. Default: 1",
        ins_rule_finite),
    [GIVEN_SNAPSHOT_STEPS] = NUMBER("snapshot_steps", "",
        "Steps between the fields kept in p_snapshots. Default: none are kept", ins_rule_steps),
};
/* clang-format on */

const ins_parameter *ins_parameter_at(int index)
{
    return index >= 0 && index < GIVEN_COUNT ? &table[index].about : NULL;
}

const char *ins_given_name(ins_given_id id)
{
    return table[id].about.name;
}

ins_given_id ins_first_given(const ins_parameters *parameters, ins_given_id first, ins_given_id end)
{
    while (first < end && !parameters->given[first].count)
        first++;
    return first;
}

ins_status ins_require_given(const ins_parameters *parameters, ins_given_id id, const char *why,
                             ins_error *err)
{
    const ins_parameter *about = &table[id].about;
    if (parameters->given[id].count)
        return INS_OK;
    return ins_fail(err, INS_EINPUT, "%s is missing; expected it%s%s%s", about->name,
                    *about->unit ? ", in " : "", about->unit, why);
}

ins_status ins_given_grid(const ins_parameters *parameters, int size[3], int *dimensions, ins_error *err)
{
    for (ins_given_id id = GIVEN_SHAPE; id <= GIVEN_P0; id++) {
        const ins_given *given = &parameters->given[id];
        if (id == GIVEN_SHAPE ? !given->count : !given->singles || given->count == 1)
            continue;
        const int64_t axes = id == GIVEN_SHAPE ? given->count : given->rank;
        if (axes > 3)
            return ins_fail(err, INS_EINPUT, "shape has %" PRId64 " axes; expected 1, 2 or 3", axes);
        for (int a = 0; a < 3; a++) {
            const int64_t points = a >= axes           ? 1
                                   : id == GIVEN_SHAPE ? (int64_t)given->doubles[a]
                                                       : given->shape[a];
            if (points > INS_MAX_AXIS)
                return ins_fail(err, INS_EINPUT, "%s has %" PRId64 " points along %c; expected at most %d",
                                ins_given_name(id), points, "xyz"[a], INS_MAX_AXIS);
            size[a] = (int)points;
        }
        *dimensions = size[2] > 1 ? 3 : axes > 1 ? 2 : 1;
        return INS_OK;
    }
    return ins_require_given(parameters, GIVEN_SHAPE, ", since no field gives the size of the grid", err);
}

ins_text ins_shape_text(int rank, const int64_t *shape)
{
    char list[80] = "";
    for (int d = 0; d < rank; d++)
        ins_list_add(list, sizeof list, "%" PRId64, shape[d]);
    ins_text text;
    snprintf(text.text, sizeof text.text, "(%s)", list);
    return text;
}

ins_status ins_refuse_shape(const ins_parameters *parameters, ins_given_id id, const char *wanted,
                            ins_error *err)
{
    const ins_given *given = &parameters->given[id];
    return ins_fail(err, INS_EINPUT, "%s has shape %s; expected %s", ins_given_name(id),
                    ins_shape_text(given->rank, given->shape).text, wanted);
}

ins_status ins_expect_list(const ins_parameters *parameters, ins_given_id id, int64_t count,
                           const char *things, ins_error *err)
{
    const ins_given *given = &parameters->given[id];
    if (given->count <= 1 || (given->count == count && given->rank == 1))
        return INS_OK;
    ins_text wanted;
    snprintf(wanted.text, sizeof wanted.text, "a number, or one for each of the %" PRId64 " %s", count,
             things);
    return ins_refuse_shape(parameters, id, wanted.text, err);
}

static ins_status take_shape(const ins_parameter_row *row, const ins_values *values, ins_given *given,
                             ins_error *err)
{
    if (values->type != INS_FLOAT32 && values->type != INS_FLOAT64)
        return ins_fail(err, INS_EINPUT, "%s has type %d; expected INS_FLOAT32 or INS_FLOAT64",
                        row->about.name, (int)values->type);
    bool valid = values->rank >= 0 && values->rank <= row->most_rank;
    double count = 1;
    for (int d = 0; valid && d < 3; d++) {
        given->shape[d] = d < values->rank ? values->shape[d] : 1;
        count *= (double)given->shape[d];
        valid = given->shape[d] > 0 && count < INS_MAX_WHOLE;
    }
    if (!valid)
        return ins_fail(err, INS_EINPUT, "%s has shape %s; expected %s, and not empty", row->about.name,
                        ins_shape_text(values->rank, values->shape).text, row->about.shape);
    given->rank = values->rank;
    given->count = (int64_t)count;
    return INS_OK;
}

static double value_at(const ins_values *values, int64_t at)
{
    return values->type == INS_FLOAT32 ? ((const float *)values->data)[at]
                                       : ((const double *)values->data)[at];
}

static ins_status refuse_entry(const ins_parameter_row *row, const ins_values *values, const ins_given *given,
                               int64_t at, ins_error *err)
{
    const int64_t *shape = given->shape;
    const int64_t index[3] = {at % shape[0], at / shape[0] % shape[1], at / shape[0] / shape[1]};
    char where[128] = "";
    if (given->rank)
        snprintf(where, sizeof where, " at index %s", ins_shape_text(given->rank, index).text);
    return ins_refuse_value(row->about.name, value_at(values, at), where, row->rule, err);
}

static void copy_singles(const ins_values *values, ins_given *given)
{
    float lowest = FLT_MAX, highest = -FLT_MAX;
    for (int64_t at = 0; at < given->count; at++) {
        const float value = given->singles[at] = (float)value_at(values, at);
        lowest = value < lowest ? value : lowest;
        highest = value > highest ? value : highest;
    }
    given->lowest = lowest;
    given->highest = highest;
}

static ins_status take_values(const ins_parameter_row *row, const ins_values *values, ins_given *given,
                              ins_error *err)
{
    const int64_t count = given->count;
    int64_t bad = 0;
    if (row->single) {
        INS_TRY(ins_renew((void *)&given->singles, (double)count, sizeof(float), row->about.name, err));
        copy_singles(values, given);
        bad = ins_first_bad(given->singles, count, row->rule);
    } else {
        INS_TRY(ins_renew((void *)&given->doubles, (double)count, sizeof(double), row->about.name, err));
        for (int64_t at = 0; at < count; at++)
            given->doubles[at] = value_at(values, at);
        while (bad < count && (!row->rule || ins_obeys(given->doubles[bad], row->rule)))
            bad++;
    }
    return bad == count ? INS_OK : refuse_entry(row, values, given, bad, err);
}

void ins_given_free(ins_given *given)
{
    free(given->singles);
    free(given->doubles);
}

ins_status ins_given_replace(const ins_parameter_row *row, const ins_values *values, ins_given *given,
                             ins_error *err)
{
    ins_given copy = {0};
    ins_status status = values ? take_shape(row, values, &copy, err) : INS_OK;
    if (status == INS_OK && values)
        status = take_values(row, values, &copy, err);
    ins_given_free(status == INS_OK ? given : &copy);
    if (status == INS_OK)
        *given = copy;
    return status;
}

ins_status ins_given_copy(const char *name, const ins_values *values, ins_given *given, ins_error *err)
{
    const ins_parameter_row row = ROW("at most three axes", 3, true, name, "", "", ins_rule_finite);
    return ins_given_replace(&row, values, given, err);
}

ins_status ins_parameters_put(ins_parameters *parameters, const char *name, const ins_values *values,
                              bool *live, ins_error *err)
{
    ins_given_id id = 0;
    while (id < GIVEN_COUNT && strcmp(name, ins_given_name(id)) != 0)
        id++;
    if (id == GIVEN_COUNT)
        return ins_fail(err, INS_EINPUT, "there is no parameter \"%.200s\"", name);
    *live = id >= GIVEN_STEPS;
    return ins_given_replace(&table[id], values, &parameters->given[id], err);
}

void ins_parameters_free(ins_parameters *parameters)
{
    for (int id = 0; id < GIVEN_COUNT; id++)
        ins_given_free(&parameters->given[id]);
}
