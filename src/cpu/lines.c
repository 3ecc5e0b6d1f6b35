/* The transforms of a device along each axis, and where they keep a line.
 *
 * The order of the bins along x and the last axis is nobody else's concern. So there the forward transform
 * scrambles a line and the inverse unscrambles it, both in place. */
#include "base/error.h"
#include "base/numbers.h"
#include "cpu/device.h"

#include <stdlib.h>

static ins_status plan_pair(const ins_device *device, ins_transform_pair *pair, ins_transform_shape shape,
                            ins_transform_order inverse_order, ins_error *err)
{
    INS_TRY(ins_transform_init(&pair->forward, device->kernels, shape, err));
    shape.inverse = true;
    shape.order = inverse_order;
    return ins_transform_init(&pair->inverse, device->kernels, shape, err);
}

static void free_pair(ins_transform_pair *pair)
{
    ins_transform_free(&pair->forward);
    ins_transform_free(&pair->inverse);
}

static ins_status no_memory(ins_error *err)
{
    return ins_fail(err, INS_ENOMEM, "no memory for the tables of the grid's transforms");
}

static ins_status map_bins(ins_device *device, ins_error *err)
{
    const ins_cpu_grid *grid = &device->grid;
    const ins_transform *x = &device->x.forward;
    const int lanes = grid->lanes, floats = grid->band_rows,
              columns = (int)ins_divide_up(grid->x_bins, lanes);
    ins_bin_map *bins = &device->bins;
    *bins = (ins_bin_map){.count = grid->x_bins,
                          .columns = grid->narrow ? 0 : columns,
                          .places = calloc((size_t)columns * 2 * lanes, sizeof *bins->places),
                          .echo = x->line_points * floats,
                          .nowhere = (x->line_points + 1) * floats,
                          .nyquist = grid->packed ? x->places[grid->nx / 2] : -1};
    if (!bins->places)
        return no_memory(err);
    for (int k = 0; k < columns * lanes; k++) {
        int *place = bins->places + k / lanes * 2 * lanes + k % lanes;
        const bool used = 2 * k <= grid->nx;
        place[0] = used ? x->places[k] : bins->nowhere;
        place[lanes] = used ? x->places[(grid->nx - k) % grid->nx] : bins->nowhere;
    }
    bins->places[lanes] = bins->echo;
    return INS_OK;
}

static ins_status map_elements(const ins_device *device, const ins_transform *transform, int count,
                               int **places, ins_error *err)
{
    *places = calloc((size_t)count, sizeof **places);
    for (int i = 0; *places && i < count; i++)
        (*places)[i] = ins_natural_place(transform, i) * device->grid.band_rows;
    return *places ? INS_OK : no_memory(err);
}

ins_status ins_plan_lines(ins_device *device, ins_error *err)
{
    const ins_cpu_grid *grid = &device->grid;
    const ins_transform_shape x = {.length = grid->nx, .order = INS_SCRAMBLING};
    INS_TRY(plan_pair(device, &device->x, x, INS_UNSCRAMBLING, err));
    INS_TRY(map_bins(device, err));
    INS_TRY(map_elements(device, &device->x.forward, grid->nx, &device->x_places, err));
    const ins_transform_shape last = {.length = grid->flat ? grid->ny : grid->depth,
                                      .order = INS_SCRAMBLING,
                                      .stride = grid->flat ? 0 : grid->piece_plane_floats / grid->band_rows,
                                      .any_phase = true,
                                      .extra_lines = grid->bundle - 1};
    INS_TRY(plan_pair(device, &device->last, last, INS_UNSCRAMBLING, err));
    if (grid->flat)
        return map_elements(device, &device->last.forward, grid->sheet_bands * grid->band_rows,
                            &device->y_places, err);
    const ins_transform_shape y = {.length = grid->ny, .order = INS_IN_ORDER, .stride = 1};
    return plan_pair(device, &device->y, y, INS_IN_ORDER, err);
}

/* The first pass reads each row twice, as ins_filter_input describes. */
static ins_status plan_mirror(const ins_device *device, ins_transform *forward, int staggered, ins_error *err)
{
    const int rows = device->grid.ny;
    int *array = calloc(2 * (size_t)rows, sizeof *array);
    if (!array)
        return no_memory(err);
    for (int j = 0; j < 2 * rows; j++)
        array[j] = device->y_places[j < rows ? j : ins_min(2 * rows - j - staggered, rows - 1)];
    const ins_transform_shape shape = {
        .length = 2 * rows, .order = INS_SCRAMBLING, .array = array, .any_phase = true};
    const ins_status status = ins_transform_init(forward, device->kernels, shape, err);
    free(array);
    return status;
}

ins_status ins_plan_mirrors(ins_device *device, ins_error *err)
{
    free_pair(&device->mirrored);
    ins_transform_free(&device->staggered);
    INS_TRY(plan_mirror(device, &device->mirrored.forward, 0, err));
    INS_TRY(plan_mirror(device, &device->staggered, 1, err));
    const ins_transform_shape inverse = {2 * device->grid.ny, true, INS_UNSCRAMBLING, .stride = 1,
                                         .any_phase = true};
    INS_TRY(ins_transform_init(&device->mirrored.inverse, device->kernels, inverse, err));
    device->has_mirrors = true;
    return INS_OK;
}

void ins_free_lines(ins_device *device)
{
    free_pair(&device->x);
    free_pair(&device->y);
    free_pair(&device->last);
    free_pair(&device->mirrored);
    ins_transform_free(&device->staggered);
    free(device->bins.places);
    free(device->x_places);
    free(device->y_places);
}
