/* The pass of a plane stage along x: inverse transforms, the physics, and forward transforms of one band. */
#include "solver/cpu/stack.h"

#include <string.h>

/* In the scratch stack; in 2D, which has no pass along y here, in the spectrum itself. */
static void find_spectra(const ins_stack_task *task, int line, const void *spectrum, int band,
                         ins_band_spectra *spectra)
{
    const ins_device *device = task->job->device;
    const ins_cpu_grid *grid = &device->grid;
    const int *places = device->row_places + band * grid->band_rows;
    float *first = grid->flat ? (float *)spectrum : ins_scratch_column(task, line, 0);
    spectra->halves[0] = first + places[0];
    spectra->halves[1] = first + places[grid->lanes];
    spectra->column_floats = grid->stack_column_floats;
    spectra->bins = &device->bins;
}

static void clear_spare_spectra(const ins_cpu_grid *grid, int rows, const ins_band_spectra *spectra)
{
    for (int half = rows / grid->lanes; half < 2; half++) {
        const int used = (int)ins_max(0, rows - half * grid->lanes);
        for (int column = 0; column < grid->columns; column++)
            memset(spectra->halves[half] + column * spectra->column_floats + used * grid->band_rows, 0,
                   (size_t)(grid->lanes - used) * grid->band_rows * sizeof(float));
    }
}

static bool merge_lines(const ins_stack_task *task, int band, ins_index number)
{
    const ins_plane_stage *stage = task->job->stage;
    const ins_device *device = task->job->device;
    if (!stage->round.form.mergeable || device->grid.flat || ins_has_split_rows(&stage->data.bands[number]))
        return false;
    ins_band_spectra sum, term;
    find_spectra(task, 1, NULL, band, &sum);
    find_spectra(task, 2, NULL, band, &term);
    device->kernels->add(&sum, &term);
    return true;
}

static void update_lines(const ins_stack_task *task, ins_band_update *update)
{
    const ins_kernels *kernels = task->job->device->kernels;
    if (!update->stage->round.form.separable) {
        kernels->update(update);
        return;
    }
    for (int line = 0; line < task->set->inputs; line++) {
        update->axis = task->set->first_input + line;
        update->lines[0] = update->lines[line];
        kernels->update(update);
    }
}

static int rows_of(const ins_stack_task *task, int band)
{
    const ins_cpu_grid *grid = &task->job->device->grid;
    return (int)ins_max(0, ins_planes_of(grid, task->stack) * grid->ny - band * grid->band_rows);
}

static void invert_line(const ins_stack_task *task, int band, int line, ins_worker *worker)
{
    const ins_device *device = task->job->device;
    const int input = task->set->first_input + line;
    ins_band_spectra spectra;
    find_spectra(task, line, task->job->stage->input[input].spectrum, band, &spectra);
    float *values = worker->lines[line];
    device->kernels->gather(&spectra, values);
    ins_transform_run(&device->x.inverse, (ins_scaling){.factors = task->job->x_weights[input]}, values,
                      values, values, &worker->ahead);
    /* Rows that travel as one line leak into each other by rounding, and those past the grid would keep
     * noise that a checkpoint does not. */
    if (rows_of(task, band) < device->grid.band_rows)
        device->kernels->clear_rows(values, device->x.inverse.line_points, rows_of(task, band));
}

static void forward_line(const ins_stack_task *task, int band, int line, ins_worker *worker)
{
    const ins_device *device = task->job->device;
    const void *output = task->job->stage->output[task->set->first_output + line];
    ins_band_spectra spectra;
    find_spectra(task, line, output, band, &spectra);
    float *values = worker->lines[line];
    ins_transform_run(&device->x.forward, (ins_scaling){0}, values, values, values, &worker->ahead);
    device->kernels->scatter(&spectra, values);
    if (device->grid.flat && rows_of(task, band) < device->grid.band_rows)
        clear_spare_spectra(&device->grid, rows_of(task, band), &spectra);
}

void ins_advance_band(const ins_stack_task *task, int band, ins_worker *worker)
{
    const ins_device *device = task->job->device;
    const ins_plane_stage *stage = task->job->stage;
    if (rows_of(task, band) == 0)
        return;
    const ins_index number = (ins_index)task->stack * device->grid.stack_bands + band;
    const bool merged = merge_lines(task, band, number);
    const int inputs = task->set->inputs - merged, outputs = task->set->outputs;
    ins_prefetch_next_band(task, band, &worker->ahead);
    const int band_rows = device->grid.band_rows;
    const bool needed = ins_needs_rows(task, band * band_rows, (band + 1) * band_rows);
    ins_fetch_during(&worker->ahead, (needed * inputs + outputs) * device->x.forward.fetch_slots);

    for (int line = 0; line < inputs; line++)
        if (needed)
            invert_line(task, band, line, worker);
        else
            memset(worker->lines[line], 0, (size_t)device->x.inverse.line_points * band_rows * sizeof(float));
    float *const *lines = worker->lines;
    update_lines(task,
                 &(ins_band_update){
                     stage, number, task->step, 0, {lines[0], lines[1], lines[2]}, device->x_places, merged});
    for (int line = 0; line < outputs; line++)
        forward_line(task, band, line, worker);
}
