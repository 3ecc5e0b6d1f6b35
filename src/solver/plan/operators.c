#include "solver/plan/operators.h"

#include "base/numbers.h"

#include <math.h>

ins_bins ins_bins_of(const ins_model *model, int axis, bool mirrored)
{
    return (ins_bins){model->axis[axis].points * (mirrored ? 2 : 1), model->axis[axis].spacing, mirrored};
}

static double wavenumber(ins_bins line, int m)
{
    const int signed_bin = (m + line.length / 2) % line.length - line.length / 2;
    return 2 * INS_PI * (signed_bin + (line.mirrored ? 0.5 : 0)) / (line.length * line.spacing);
}

static ins_complex polar(double size, double angle)
{
    return (ins_complex){(float)(size * cos(angle)), (float)(size * sin(angle))};
}

/* With no shift, a real field cannot hold the derivative of the Nyquist bin. */
const ins_complex *ins_derivative(ins_arena *arena, ins_bins line, double shift)
{
    ins_complex *table = ins_arena_scratch(arena, line.length, sizeof *table);
    for (int m = 0; table && m < line.length; m++) {
        const double k = shift == 0 && 2 * m == line.length ? 0 : wavenumber(line, m);
        table[m] = polar(k, INS_PI / 2 + k * shift * line.spacing);
    }
    return ins_arena_copy(arena, table, line.length, sizeof *table);
}

/* A real field cannot hold the Nyquist bin after that shift. */
const ins_complex *ins_half_shift(ins_arena *arena, ins_bins line, double scale)
{
    ins_complex *table = ins_arena_scratch(arena, line.length, sizeof *table);
    for (int m = 0; table && m < line.length; m++)
        if (line.mirrored || 2 * m != line.length)
            table[m] = polar(scale, -wavenumber(line, m) * line.spacing / 2);
    return ins_arena_copy(arena, table, line.length, sizeof *table);
}

void ins_find_half_shift_taps(double taps[INS_SHIFT_REACH])
{
    enum { TAPER = 7 };
    double total = 0;
    for (int j = 0; j < INS_SHIFT_REACH; j++) {
        const double offset = j + 0.5;
        taps[j] = (j % 2 ? -1 : 1) / offset * exp(TAPER * sqrt(1 - pow(offset / INS_SHIFT_REACH, 2)));
        total += 2 * taps[j];
    }
    for (int j = 0; j < INS_SHIFT_REACH; j++)
        taps[j] /= total;
}

const ins_complex *ins_local_half_shift(ins_arena *arena, ins_bins line, double scale)
{
    double taps[INS_SHIFT_REACH];
    ins_find_half_shift_taps(taps);
    ins_complex *table = ins_arena_scratch(arena, line.length, sizeof *table);
    for (int m = 0; table && m < line.length; m++) {
        const double angle = wavenumber(line, m) * line.spacing;
        double response = 0;
        for (int j = 0; j < INS_SHIFT_REACH; j++)
            response += 2 * taps[j] * cos(angle * (j + 0.5));
        table[m] = polar(scale * response, -angle / 2);
    }
    return ins_arena_copy(arena, table, line.length, sizeof *table);
}

const ins_complex *ins_local_derivative(ins_arena *arena, ins_bins line)
{
    enum { TAPER = 7 };
    ins_complex *table = ins_arena_scratch(arena, line.length, sizeof *table);
    for (int j = 1; table && j < INS_SHIFT_REACH; j++) {
        const double tap =
            (j % 2 ? 1.0 : -1.0) / j * exp(TAPER * (sqrt(1 - pow((double)j / INS_SHIFT_REACH, 2)) - 1));
        for (int m = 0; m < line.length; m++)
            table[m].im += (float)(2 * tap * sin(wavenumber(line, m) * line.spacing * j) / line.spacing);
    }
    return ins_arena_copy(arena, table, line.length, sizeof *table);
}

static const float *theta_squared(ins_arena *arena, ins_bins line, double theta_per_k)
{
    float *table = ins_arena_scratch(arena, line.length, sizeof *table);
    for (int m = 0; table && m < line.length; m++)
        table[m] = (float)pow(theta_per_k * wavenumber(line, m), 2);
    return ins_arena_copy(arena, table, line.length, sizeof *table);
}

/* Where the two layers overlap, the low one counts. */
double ins_pml_depth(const ins_model *model, int axis, int i, double shift)
{
    const int size = model->axis[axis].pml_size, high = model->axis[axis].points - size;
    if (i < size && !(model->axisymmetric && axis == 1))
        return size - i - shift;
    return i >= high ? i - high + 1 + shift : 0;
}

bool ins_pml_damps(const ins_model *model, int axis, int i)
{
    return model->axis[axis].pml_alpha != 0 && ins_pml_depth(model, axis, i, 0) > 0;
}

const float *ins_spread_profile(ins_arena *arena, const ins_grid *grid, int axis, const float *values)
{
    if (axis == 0 || !values)
        return ins_arena_copy(arena, values, grid->layout.nx, sizeof *values);
    const int rows = grid->layout.band_rows;
    float *by_row = ins_arena_scratch(arena, grid->bands * rows, sizeof *by_row);
    for (int64_t band = 0; by_row && band < grid->bands; band++)
        for (int row = 0, y, z; row < rows; row++) {
            ins_row_of(grid, band, row, &y, &z);
            by_row[band * rows + row] = values[axis == 1 ? y : grid->planes.first + z];
        }
    return ins_arena_copy(arena, by_row, grid->bands * rows, sizeof *by_row);
}

/* A radial field continues past the outer edge with the opposite parity to that about the axis. The line
 * is then antiperiodic, and the factor exp(-i pi j / 2 M) makes it periodic. */
static const ins_complex *mirror(ins_arena *arena, const ins_axis *radial, bool even, bool staggered,
                                 bool over_radius)
{
    const int rows = radial->points;
    ins_complex *table = ins_arena_scratch(arena, 2 * (int64_t)rows, sizeof *table);
    for (int j = 0; table && j < 2 * rows; j++) {
        const int row = j < rows ? j : 2 * rows - j - staggered;
        const double sign = row == rows ? 0 : j >= rows && even ? -1 : 1;
        const double radius = over_radius ? (row + 0.5) * radial->spacing : 1;
        table[j] = polar(sign / radius, -INS_PI * j / (2 * rows));
    }
    return ins_arena_copy(arena, table, 2 * (int64_t)rows, sizeof *table);
}

static void add_radial_tables(ins_arena *arena, const ins_model *model, ins_operators *operators)
{
    const ins_axis *radial = &model->axis[1];
    operators->mirror_even = mirror(arena, radial, true, false, false);
    operators->mirror_odd = mirror(arena, radial, false, true, false);
    operators->mirror_over_radius = mirror(arena, radial, true, true, true);
    operators->radial_shift = ins_half_shift(arena, ins_bins_of(model, 1, true), 1);
    ins_complex *unmirror = ins_arena_scratch(arena, radial->points, sizeof *unmirror);
    for (int j = 0; unmirror && j < radial->points; j++)
        unmirror[j] = polar(1, INS_PI * j / (2 * radial->points));
    operators->unmirror = ins_arena_copy(arena, unmirror, radial->points, sizeof *unmirror);
}

ins_operators ins_make_operators(ins_arena *arena, const ins_model *model, const ins_grid *grid,
                                 double theta_per_k)
{
    ins_operators operators = {0};
    for (int axis = 0; axis < grid->dimensions; axis++) {
        const ins_bins line = ins_bins_of(model, axis, model->axisymmetric && axis == 1);
        operators.to_staggered[axis] = ins_derivative(arena, line, 0.5);
        operators.from_staggered[axis] = ins_derivative(arena, line, -0.5);
        operators.theta2[axis] = theta_squared(arena, line, theta_per_k);
        operators.line_length = line.length;
        operators.largest_theta2 += pow(theta_per_k * wavenumber(line, line.length / 2), 2);
    }
    operators.plane_scale =
        1.0 / (double)(grid->dimensions == 3 ? ins_plane_points(model) : model->axis[0].points);
    operators.scale = operators.plane_scale / operators.line_length;
    if (model->axisymmetric)
        add_radial_tables(arena, model, &operators);
    return operators;
}
