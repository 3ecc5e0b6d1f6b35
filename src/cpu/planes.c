/* A plane stage: Y-, then X with the physics, then Y+, a sheet at a time so that it stays in the cache. */
#include "base/error.h"
#include "base/numbers.h"
#include "cpu/device.h"

#include <stdlib.h>
#include <string.h>

/* A set of lines on one sheet in one step. */
typedef struct {
    const ins_plane_job *job;
    const ins_line_set *set;
    ins_index step;
    int sheet;
    float *scratch;
} sheet_task;

static int planes_of(const ins_cpu_grid *grid, int sheet)
{
    return (int)ins_min(grid->sheet_planes, grid->nz - sheet * grid->sheet_planes);
}

static int64_t spectrum_offset(const ins_cpu_grid *grid, int sheet, int column)
{
    return column * grid->column_floats + (int64_t)sheet * grid->sheet_planes * grid->plane_floats;
}

static float *scratch_column(const sheet_task *task, int line, int column)
{
    const ins_cpu_grid *grid = &task->job->device->grid;
    return task->scratch + line * grid->sheet_floats + column * grid->sheet_column_floats;
}

/* ---- What to fetch meanwhile ---- */

/* The task after this one, if sheets or, in 2D, bands are taken in order. */
static sheet_task following(sheet_task task, int *band)
{
    if (++task.set == task.job->sets + task.job->set_count) {
        task.set = task.job->sets;
        *(task.job->device->grid.flat ? band : &task.sheet) += 1;
    }
    return task;
}

/* Share `share` of `shares` of a sheet of a spectrum, which may be NULL. */
static void expect_sheet(const ins_cpu_grid *grid, const void *spectrum, int sheet, int share, int shares,
                         ins_lookahead *ahead)
{
    if (!spectrum || sheet == grid->sheets)
        return;
    const int parts = shares / grid->columns;
    const int64_t floats = planes_of(grid, sheet) * grid->plane_floats / parts;
    ins_expect(ahead,
               (const float *)spectrum + spectrum_offset(grid, sheet, share / parts) + share % parts * floats,
               (size_t)floats * sizeof(float));
}

static void expect_field(const ins_row_physics *physics, const float *field, ins_index band, int band_rows,
                         ins_lookahead *ahead)
{
    const size_t floats = (size_t)physics->nx * band_rows;
    ins_expect(ahead, field ? field + band * floats : NULL, floats * sizeof(float));
}

/* What the physics will read in a band. */
static void expect_band(const sheet_task *task, ins_index band, ins_lookahead *ahead)
{
    const ins_plane_stage *stage = task->job->stage;
    const ins_row_physics *physics = &stage->physics;
    const int axis = task->set->first_input, rows = task->job->device->grid.band_rows;
    const ins_band *data = &physics->bands[band];
    unsigned properties = 0;
    if (stage->kind == INS_ROW_VELOCITY) {
        properties = 1u << (INS_MOBILITY + axis);
    } else if (stage->kind == INS_ROW_DENSITY || stage->kind == INS_ROW_ABSORPTION) {
        const bool ends = stage->kind == INS_ROW_ABSORPTION || !(stage->features & INS_FEATURE_POWER_LAW);
        properties = (stage->kind == INS_ROW_DENSITY) << INS_RHO0 | ends << INS_C0 |
                     ends << INS_NONLINEARITY | ends << INS_TAU;
        expect_field(physics, physics->density, band, rows, ahead);
    }
    if (stage->kind == INS_ROW_VELOCITY || stage->kind == INS_ROW_LOAD || !physics->watched)
        expect_field(physics, physics->field[axis].values, band, rows, ahead);
    for (int p = 0; p < INS_PROPERTIES; p++)
        if (properties >> p & 1 && (band == 0 || data->property[p] != data[-1].property[p]))
            expect_field(physics, data->property[p], 0, rows, ahead);
    for (int r = 0; stage->kind != INS_ROW_ABSORPTION && r < physics->sources[axis].rank; r++)
        expect_field(physics, physics->sources[axis].patterns + r * physics->field_floats, band, rows, ahead);
    expect_field(physics, physics->field[axis].highest, band, rows, ahead);
    expect_field(physics, physics->field[axis].lowest, band, rows, ahead);
    for (int k = 0; k < ins_min(physics->tones.count, 2); k++)
        expect_field(physics, physics->tones.values + k * physics->field_floats, band, rows, ahead);
    if (stage->kind != INS_ROW_DENSITY)
        return;
    const size_t split_floats = (size_t)(physics->nx - physics->pml_high + physics->pml_low) * rows;
    if (split_floats)
        ins_expect(ahead, physics->split_x + band * split_floats, split_floats * sizeof(float));
    expect_field(physics, data->split[0], 0, rows, ahead);
    expect_field(physics, data->split[1], 0, rows, ahead);
}

static void expect_next_band(const sheet_task *task, int band, ins_lookahead *ahead)
{
    const ins_cpu_grid *grid = &task->job->device->grid;
    sheet_task next = *task;
    if (grid->flat || ++band == grid->sheet_bands) {
        band = grid->flat ? band : 0;
        next = following(next, &band);
    }
    if (next.sheet < grid->sheets && band < grid->sheet_bands)
        expect_band(&next, (ins_index)next.sheet * grid->sheet_bands + band, ahead);
}

/* ---- The packed Nyquist bin ----
 * Y+ leaves w = dc + i nyquist in lane 0 of column 0. The filter must tell the two apart, so
 * i nyquist = (w(ky) - conj w(-ky)) / 2 moves to strips of its own until Y-. */

static int64_t nyquist_offset(const ins_cpu_grid *grid, int first_ky)
{
    const int strip = first_ky / grid->lanes;
    return strip / grid->nyquist_strips * grid->column_floats +
           (grid->ny + strip % grid->nyquist_strips) * grid->band_rows;
}

static void add_nyquist(const ins_cpu_grid *grid, const float *column, float sign, float *sum)
{
    const int lanes = grid->lanes, ny = grid->ny;
    for (int first = 0; first < ny; first += lanes) {
        const float *strip = column + nyquist_offset(grid, first);
        for (int ky = first; ky < ins_min(first + lanes, ny); ky++) {
            sum[2 * lanes * ky] += sign * strip[ky - first];
            sum[2 * lanes * ky + lanes] += sign * strip[ky - first + lanes];
        }
    }
}

static void extract_nyquist(const ins_cpu_grid *grid, float *column)
{
    const int lanes = grid->lanes, ny = grid->ny;
    for (int first = 0; first < ny; first += lanes) {
        float *strip = column + nyquist_offset(grid, first);
        for (int ky = first; ky < ins_min(first + lanes, ny); ky++) {
            const float *w = column + 2 * lanes * ky, *opposite = column + 2 * lanes * (ky ? ny - ky : 0);
            strip[ky - first] = 0.5f * (w[0] - opposite[0]);
            strip[ky - first + lanes] = 0.5f * (w[lanes] + opposite[lanes]);
        }
    }
    add_nyquist(grid, column, -1, column);
}

/* ---- Y- and Y+ ---- */

static void invert_column(const sheet_task *task, int line, int column, ins_worker *worker)
{
    const ins_device *device = task->job->device;
    const ins_cpu_grid *grid = &device->grid;
    const int input = task->set->first_input + line;
    const float *from = task->job->stage->input[input].spectrum;
    from += spectrum_offset(grid, task->sheet, column);
    float *to = scratch_column(task, line, column),
          *end = to + grid->sheet_bands * grid->band_rows * grid->band_rows;
    const bool packed = grid->packed && column == 0;
    for (int plane = 0; plane < planes_of(grid, task->sheet); plane++) {
        if (packed) {
            memcpy(to, from, (size_t)grid->ny * grid->band_rows * sizeof(float));
            add_nyquist(grid, from, 1, to);
        }
        ins_transform_run(&device->y.inverse, task->job->y_weights[input], packed ? to : from, to,
                          worker->work, &worker->ahead);
        from += grid->plane_floats;
        to += grid->ny * grid->band_rows;
    }
    if (to < end)
        memset(to, 0, (size_t)(end - to) * sizeof(float));
}

static void forward_column(const sheet_task *task, int line, int column, ins_worker *worker)
{
    const ins_device *device = task->job->device;
    const ins_cpu_grid *grid = &device->grid;
    const float *from = scratch_column(task, line, column);
    float *to = task->job->stage->output[task->set->first_output + line];
    to += spectrum_offset(grid, task->sheet, column);
    for (int plane = 0; plane < planes_of(grid, task->sheet); plane++) {
        ins_transform_run(&device->y.forward, NULL, from, to, worker->work, &worker->ahead);
        if (grid->packed && column == 0)
            extract_nyquist(grid, to);
        from += grid->ny * grid->band_rows;
        to += grid->plane_floats;
    }
}

/* ---- X ---- */

/* In the scratch sheet; in 2D, which has no pass along y here, in the spectrum itself. */
static ins_band_spectra band_spectra(const sheet_task *task, int line, const void *spectrum, int band)
{
    const ins_cpu_grid *grid = &task->job->device->grid;
    float *first = grid->flat ? (float *)spectrum : scratch_column(task, line, 0);
    return (ins_band_spectra){first + band * grid->band_rows * grid->band_rows, grid->sheet_column_floats,
                              grid->nx, grid->packed};
}

/* Rows that travel as one line leak into each other by rounding, and those past the grid must hold zeros. */
static void clear_spare_rows(const ins_cpu_grid *grid, int rows, float *line)
{
    for (int row = rows; row < grid->band_rows; row++)
        for (int x = 0; x < grid->nx; x++)
            line[x * grid->band_rows + row] = 0;
}

static void clear_spare_spectra(const ins_cpu_grid *grid, int rows, const ins_band_spectra *spectra)
{
    for (int column = 0; column < grid->columns; column++)
        memset(spectra->first + column * spectra->column_floats + rows * grid->band_rows, 0,
               (size_t)(grid->band_rows - rows) * grid->band_rows * sizeof(float));
}

static bool merge_divergence(const sheet_task *task, int band, ins_index number)
{
    const ins_plane_stage *stage = task->job->stage;
    const ins_device *device = task->job->device;
    if (stage->kind != INS_ROW_DENSITY || task->set->inputs != 3 || device->grid.flat ||
        stage->input[1].along_x != stage->input[2].along_x || !device->kernels->may_merge(stage, number))
        return false;
    const int offset = band * device->grid.band_rows * device->grid.band_rows;
    for (int column = 0; column < device->grid.columns; column++)
        device->kernels->add(scratch_column(task, 1, column) + offset,
                             scratch_column(task, 2, column) + offset, device->grid.band_rows);
    return true;
}

static void update_lines(const sheet_task *task, ins_band_update *update)
{
    const ins_kernels *kernels = task->job->device->kernels;
    if (update->stage->kind != INS_ROW_VELOCITY) {
        kernels->update(update);
        return;
    }
    for (int line = 0; line < task->set->inputs; line++) {
        update->axis = task->set->first_input + line;
        update->lines[0] = update->lines[line];
        kernels->update(update);
    }
}

static void advance_band(const sheet_task *task, int band, ins_worker *worker)
{
    const ins_device *device = task->job->device;
    const ins_cpu_grid *grid = &device->grid;
    const ins_plane_stage *stage = task->job->stage;
    const ins_line_set *set = task->set;
    const ins_index number = (ins_index)task->sheet * grid->sheet_bands + band;
    const int rows = (int)ins_max(0, planes_of(grid, task->sheet) * grid->ny - band * grid->band_rows);
    float *const *lines = worker->lines;
    ins_band_update update = {
        stage, number, task->step, 0, {lines[0], lines[1], lines[2]}, merge_divergence(task, band, number)};

    expect_next_band(task, band, &worker->ahead);
    ins_fetch_during(&worker->ahead, (set->inputs - update.merged) * device->x.inverse.fetch_slots +
                                         set->outputs * device->x.forward.fetch_slots);
    for (int i = 0, input = set->first_input; i < set->inputs - update.merged; i++, input++) {
        const ins_band_spectra spectra = band_spectra(task, i, stage->input[input].spectrum, band);
        device->kernels->gather(&spectra, lines[i]);
        ins_transform_run(&device->x.inverse, task->job->x_weights[input], lines[i], lines[i], worker->work,
                          &worker->ahead);
        clear_spare_rows(grid, rows, lines[i]);
    }
    update_lines(task, &update);
    for (int i = 0; i < set->outputs; i++) {
        const ins_band_spectra spectra = band_spectra(task, i, stage->output[set->first_output + i], band);
        const float *values =
            stage->kind != INS_ROW_VELOCITY
                ? lines[i]
                : stage->physics.field[set->first_output + i].values + number * grid->nx * grid->band_rows;
        ins_transform_run(&device->x.forward, NULL, values, lines[i], worker->work, &worker->ahead);
        device->kernels->scatter(&spectra, lines[i]);
        if (grid->flat && rows < grid->band_rows)
            clear_spare_spectra(grid, rows, &spectra);
    }
}

/* ---- A sheet by one thread ---- */

static const void *input_of(const sheet_task *task, int line)
{
    return line < task->set->inputs ? task->job->stage->input[task->set->first_input + line].spectrum : NULL;
}

/* The task's first output, unless it is in the cache for having been an input. */
static const void *unread_output(const sheet_task *task)
{
    const void *output = task->set->outputs ? task->job->stage->output[task->set->first_output] : NULL;
    return output == input_of(task, 0) ? NULL : output;
}

/* A pass along y fetches what the next one reads. The passes left over share the next task's first input. */
static void advance_set(const sheet_task *task, ins_worker *worker)
{
    const ins_device *device = task->job->device;
    const ins_cpu_grid *grid = &device->grid;
    const int inputs = task->set->inputs, outputs = task->set->outputs, columns = grid->columns;
    const sheet_task next = following(*task, NULL);
    const void *output = unread_output(task);
    const int busy = inputs ? inputs - !output : 0, left_over = inputs + outputs - busy;
    for (int pass = 0; pass < inputs + outputs || pass == inputs; pass++) {
        for (int band = 0; pass == inputs && band < grid->sheet_bands; band++)
            advance_band(task, band, worker);
        for (int column = 0; pass < inputs + outputs && column < columns; column++) {
            if (pass < busy)
                expect_sheet(grid, pass + 1 < inputs ? input_of(task, pass + 1) : output, task->sheet, column,
                             columns, &worker->ahead);
            else
                expect_sheet(grid, input_of(&next, 0), next.sheet, (pass - busy) * columns + column,
                             left_over * columns, &worker->ahead);
            ins_fetch_during(&worker->ahead, planes_of(grid, task->sheet) * device->y.forward.fetch_slots);
            if (pass < inputs)
                invert_column(task, pass, column, worker);
            else
                forward_column(task, pass - inputs, column, worker);
        }
    }
}

static void advance_sheet(const void *context, int64_t sheet, ins_worker *worker)
{
    sheet_task task = *(const sheet_task *)context;
    task.sheet = (int)sheet;
    task.scratch = worker->sheets;
    for (task.set = task.job->sets; task.set < task.job->sets + task.job->set_count; task.set++)
        advance_set(&task, worker);
}

static void advance_flat_band(const void *context, int64_t band, ins_worker *worker)
{
    sheet_task task = *(const sheet_task *)context;
    for (task.set = task.job->sets; task.set < task.job->sets + task.job->set_count; task.set++)
        advance_band(&task, (int)band, worker);
}

/* ---- Sheets too few to go round: all threads share each phase, in the scratch of the first ones ---- */

static sheet_task shared_task(const void *context, int64_t item, int items_in_sheet)
{
    sheet_task task = *(const sheet_task *)context;
    task.scratch = task.job->device->team.workers[item / items_in_sheet].sheets;
    task.sheet += (int)(item / items_in_sheet);
    return task;
}

static void invert_shared(const void *context, int64_t item, ins_worker *worker)
{
    const int columns = ((const sheet_task *)context)->job->device->grid.columns;
    const sheet_task task = shared_task(context, item, columns);
    ins_fetch_during(&worker->ahead, 1);
    for (int line = 0; line < task.set->inputs; line++)
        invert_column(&task, line, (int)(item % columns), worker);
}

static void advance_shared(const void *context, int64_t item, ins_worker *worker)
{
    const int bands = ((const sheet_task *)context)->job->device->grid.sheet_bands;
    const sheet_task task = shared_task(context, item, bands);
    advance_band(&task, (int)(item % bands), worker);
}

static void forward_shared(const void *context, int64_t item, ins_worker *worker)
{
    const int columns = ((const sheet_task *)context)->job->device->grid.columns;
    const sheet_task task = shared_task(context, item, columns);
    ins_fetch_during(&worker->ahead, 1);
    for (int line = 0; line < task.set->outputs; line++)
        forward_column(&task, line, (int)(item % columns), worker);
}

/* The last round of sheets is shared if it would leave many threads idle for long. */
static int sheets_to_share(const ins_cpu_grid *grid, int threads)
{
    enum { LEAST_POINTS = 32768 };
    const int left = grid->sheets % threads, idle = threads - left;
    const bool large = (int64_t)grid->nx * grid->ny * grid->sheet_planes >= LEAST_POINTS;
    return large && 8 * idle > grid->sheets ? left : 0;
}

void ins_plane_job_run(const ins_plane_job *job, ins_index step)
{
    const ins_cpu_grid *grid = &job->device->grid;
    const ins_team *team = &job->device->team;
    sheet_task task = {.job = job, .step = step};
    if (grid->flat) {
        ins_team_share(team, grid->sheet_bands, advance_flat_band, &task);
        return;
    }
    const int shared = sheets_to_share(grid, team->size);
    task.sheet = grid->sheets - shared;
    ins_team_share(team, task.sheet, advance_sheet, &task);
    for (task.set = job->sets; shared && task.set < job->sets + job->set_count; task.set++) {
        ins_team_share(team, (int64_t)shared * grid->columns, invert_shared, &task);
        ins_team_share(team, (int64_t)shared * grid->sheet_bands, advance_shared, &task);
        ins_team_share(team, (int64_t)shared * grid->columns, forward_shared, &task);
    }
}

/* ---- Set-up ---- */

static bool overwrites_input(const ins_plane_stage *stage, int axis, unsigned pending)
{
    for (int other = 0; other < stage->input_count && axis < stage->output_count; other++)
        if (other != axis && pending >> other & 1 && stage->input[other].spectrum == stage->output[axis])
            return true;
    return false;
}

/* Velocities go one at a time, which needs a third of the cache, if some order spares their inputs. */
static bool order_velocities(ins_plane_job *job)
{
    const ins_plane_stage *stage = job->stage;
    unsigned pending = (1u << stage->input_count) - 1;
    for (int round = 0; round < stage->input_count; round++)
        for (int axis = 0; axis < stage->input_count; axis++)
            if (pending >> axis & 1 && !overwrites_input(stage, axis, pending)) {
                job->sets[job->set_count++] = (ins_line_set){axis, 1, axis, axis < stage->output_count};
                pending &= ~(1u << axis);
                break;
            }
    return !pending;
}

ins_status ins_plane_job_init(ins_plane_job *job, const ins_device *device, const ins_plane_stage *stage,
                              ins_error *err)
{
    job->device = device;
    job->stage = stage;
    if (stage->kind != INS_ROW_VELOCITY || !order_velocities(job)) {
        job->set_count = 1;
        job->sets[0] = (ins_line_set){0, stage->input_count, 0, stage->output_count};
    }
    for (int i = 0; i < stage->input_count; i++) {
        const ins_complex *along_x = stage->input[i].along_x;
        const ins_complex *along_y = device->grid.flat ? NULL : stage->input[i].along_y;
        job->x_weights[i] = along_x ? ins_transform_weights(&device->x.inverse, along_x) : NULL;
        job->y_weights[i] = along_y ? ins_transform_weights(&device->y.inverse, along_y) : NULL;
        if ((along_x && !job->x_weights[i]) || (along_y && !job->y_weights[i]))
            return ins_fail(err, INS_ENOMEM, "no memory for the tables of a stage");
    }
    return INS_OK;
}

void ins_plane_job_free(ins_plane_job *job)
{
    for (int i = 0; i < INS_COUNT(job->x_weights); i++) {
        free(job->x_weights[i]);
        free(job->y_weights[i]);
    }
}
