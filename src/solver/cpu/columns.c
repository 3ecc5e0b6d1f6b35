/* The passes of a plane stage along y, between a spectrum and the scratch. */
#include "solver/cpu/stack.h"

#include <string.h>

/* ---- The packed Nyquist bin ----
 * Y+ leaves w = dc + i nyquist in lane 0 of column 0. The filter must tell the two apart, so
 * i nyquist = (w(ky) - conj w(-ky)) / 2 moves to strips of its own until Y-. */

static int64_t nyquist_offset(const ins_cpu_grid *grid, int first_ky)
{
    const int strip = first_ky / grid->lanes;
    return strip / grid->nyquist_strips * grid->column_floats +
           (grid->ny + strip % grid->nyquist_strips) * grid->band_rows;
}

static void add_nyquist(const ins_device *device, const float *column, float sign, float *sum)
{
    const ins_cpu_grid *grid = &device->grid;
    for (int first = 0; first < grid->ny; first += grid->lanes)
        device->kernels->add_to_first_lane(
            column + first * grid->band_rows, column + nyquist_offset(grid, first), sign,
            (int)ins_min(grid->lanes, grid->ny - first), sum + first * grid->band_rows);
}

static void extract_nyquist(const ins_device *device, float *column)
{
    const ins_cpu_grid *grid = &device->grid;
    const int lanes = grid->lanes, ny = grid->ny;
    for (int first = 0; first < ny; first += lanes) {
        float *strip = column + nyquist_offset(grid, first);
        for (int ky = first; ky < ins_min(first + lanes, ny); ky++) {
            const float *w = column + 2 * lanes * ky,
                        *opposite = column + 2 * lanes * device->y_opposites[ky];
            strip[ky - first] = 0.5f * (w[0] - opposite[0]);
            strip[ky - first + lanes] = 0.5f * (w[lanes] + opposite[lanes]);
        }
    }
    add_nyquist(device, column, -1, column);
}

/* ---- A column of each plane ---- */

/* A transform works in the scratch itself, unless it needs more room. */
static float *work_for(const ins_device *device, float *rows, const ins_worker *worker)
{
    return device->y.forward.padded ? worker->lines[0] : rows;
}

static void invert_column(const ins_stack_task *task, int line, int column, ins_worker *worker)
{
    const ins_device *device = task->job->device;
    const ins_cpu_grid *grid = &device->grid;
    const int input = task->set->first_input + line, planes = ins_planes_of(grid, task->stack);
    ins_fetch_during(&worker->ahead, planes * device->y.forward.fetch_slots);
    const float *from = task->job->stage->input[input].spectrum;
    from += ins_stack_offset(grid, task->stack, column);
    const bool packed = grid->packed && column == 0;
    for (int plane = 0; plane < planes; plane++, from += grid->plane_floats) {
        float *to = ins_scratch_column(task, line, column) + device->row_places[plane * grid->ny];
        if (packed)
            add_nyquist(device, from, 1, worker->lines[1]);
        ins_transform_run(&device->y.inverse, (ins_scaling){.factors = task->job->y_weights[input]},
                          packed ? worker->lines[1] : from, to, work_for(device, to, worker), &worker->ahead);
    }
}

static void forward_column(const ins_stack_task *task, int line, int column, ins_worker *worker)
{
    const ins_device *device = task->job->device;
    const ins_cpu_grid *grid = &device->grid;
    const int planes = ins_planes_of(grid, task->stack);
    ins_fetch_during(&worker->ahead, planes * device->y.forward.fetch_slots);
    float *to = task->job->stage->output[task->set->first_output + line];
    to += ins_stack_offset(grid, task->stack, column);
    for (int plane = 0; plane < planes; plane++, to += grid->plane_floats) {
        float *from = ins_scratch_column(task, line, column) + device->row_places[plane * grid->ny];
        ins_transform_run(&device->y.forward, (ins_scaling){0}, from, to, work_for(device, from, worker),
                          &worker->ahead);
        if (grid->packed && column == 0)
            extract_nyquist(device, to);
    }
}

/* ---- A narrow grid: `lanes` lines, counted through the bins of x and then the planes ---- */

/* Lanes past the stack's last line repeat it. False if the batch has no lines. */
static bool find_batch(const ins_stack_task *task, int line, int number, const void *spectrum,
                       ins_batch *bins, ins_batch *rows)
{
    const ins_cpu_grid *grid = &task->job->device->grid;
    const int first = number * grid->lanes, count = ins_planes_of(grid, task->stack) * grid->x_bins - first;
    float *stack = (float *)spectrum + ins_stack_offset(grid, task->stack, 0);
    *bins = (ins_batch){.length = grid->ny, .imaginary = grid->lanes, .in_points = true};
    *rows = (ins_batch){.length = grid->ny, .imaginary = grid->stack_column_floats};
    for (int lane = 0, plane = first / grid->x_bins, kx = first % grid->x_bins;
         count > 0 && lane < grid->lanes; lane++) {
        bins->starts[lane] = stack + plane * grid->plane_floats + kx * grid->y_blocks * grid->band_rows;
        rows->starts[lane] = ins_scratch_column(task, line, 2 * kx) + plane * grid->ny;
        if (lane + 1 < count && ++kx == grid->x_bins)
            plane++, kx = 0;
    }
    return count > 0;
}

static void transform_batch(const ins_device *device, const ins_transform *transform,
                            const ins_complex *factors, const ins_batch *from, const ins_batch *to,
                            ins_worker *worker)
{
    float *values = worker->lines[0];
    ins_fetch_during(&worker->ahead, transform->fetch_slots);
    device->kernels->interleave(from, device->y_places, values);
    ins_transform_run(transform, (ins_scaling){.factors = factors}, values, values, values, &worker->ahead);
    device->kernels->separate(to, device->y_places, values);
}

/* ---- Y- and Y+ ---- */

static void clear_spare_rows(const ins_stack_task *task, int line, int first_column, int columns)
{
    const ins_device *device = task->job->device;
    const ins_cpu_grid *grid = &device->grid;
    const int rows = ins_planes_of(grid, task->stack) * grid->ny,
              last = grid->stack_bands * grid->band_rows - 1;
    if (rows > last)
        return;
    const int first = device->row_places[rows],
              end = device->row_places[last] + (grid->narrow ? 1 : grid->band_rows);
    for (int column = first_column; column < first_column + columns; column++)
        memset(ins_scratch_column(task, line, column) + first, 0, (size_t)(end - first) * sizeof(float));
}

void ins_invert_batch(const ins_stack_task *task, int line, int batch, ins_worker *worker)
{
    const ins_device *device = task->job->device;
    const int input = task->set->first_input + line;
    ins_batch bins, rows;
    const bool needed = ins_needs_rows(task, 0, device->grid.stack_bands * device->grid.band_rows);
    if (needed && !device->grid.narrow)
        invert_column(task, line, batch, worker);
    else if (needed && find_batch(task, line, batch, task->job->stage->input[input].spectrum, &bins, &rows))
        transform_batch(device, &device->y.inverse, task->job->y_weights[input], &bins, &rows, worker);
    if (!device->grid.narrow || batch == 0)
        clear_spare_rows(task, line, batch, device->grid.narrow ? ins_stack_columns(&device->grid) : 1);
}

void ins_forward_batch(const ins_stack_task *task, int line, int batch, ins_worker *worker)
{
    const ins_device *device = task->job->device;
    ins_batch bins, rows;
    if (!device->grid.narrow)
        forward_column(task, line, batch, worker);
    else if (find_batch(task, line, batch, task->job->stage->output[task->set->first_output + line], &bins,
                        &rows))
        transform_batch(device, &device->y.forward, NULL, &rows, &bins, worker);
}
