/* What a plane stage will need next. */
#include "solver/cpu/stack.h"

/* The next set, or after the last the first one of the next stack. */
static ins_stack_task following(ins_stack_task task)
{
    if (++task.set == task.job->sets + task.job->set_count) {
        task.set = task.job->sets;
        task.stack++;
    }
    return task;
}

/* ---- During X ---- */

static void prefetch_field(const float *field, size_t offset, size_t floats, ins_lookahead *ahead)
{
    if (field)
        ins_prefetch(ahead, field + offset, floats * sizeof(float));
}

/* What the round's form says that it will read in a band, and its records. */
static void prefetch_band(const ins_stack_task *task, ins_index band, ins_lookahead *ahead)
{
    const ins_round_data *data = &task->job->stage->data;
    const ins_round_form *form = &task->job->stage->round.form;
    const int axis = task->set->first_input, rows = task->job->device->grid.band_rows;
    const size_t floats = (size_t)data->nx * rows, offset = band * floats;
    const ins_band *own = &data->bands[band];
    const ins_field *field = &data->field[axis];
    for (unsigned slots = form->state << axis; slots; slots &= slots - 1)
        prefetch_field(data->state[__builtin_ctz(slots)], offset, floats, ahead);
    prefetch_field(data->watched ? NULL : field->values, offset, floats, ahead);
    for (unsigned slots = form->properties << axis; slots; slots &= slots - 1) {
        const int slot = __builtin_ctz(slots);
        if (band == 0 || own->property[slot] != own[-1].property[slot])
            prefetch_field(own->property[slot], 0, floats, ahead);
    }
    const ins_injection *sources = &data->sources[axis];
    for (int r = 0; r < sources->rank; r++) {
        const ins_span reach = sources->reach[band];
        prefetch_field(sources->patterns + r * sources->pattern_floats,
                       (size_t)((ins_index)offset + reach.shift + (ins_index)reach.first * rows),
                       (size_t)(reach.end - reach.first) * rows, ahead);
    }
    prefetch_field(field->highest, offset, floats, ahead);
    prefetch_field(field->lowest, offset, floats, ahead);
    prefetch_field(field->squares, offset, floats, ahead);
    for (int k = 0; k < ins_min(data->tones.count, 2); k++)
        prefetch_field(data->tones.values + k * data->field_floats, offset, floats, ahead);
    if (!form->split_axes)
        return;
    const size_t split_floats = (size_t)(data->nx - data->pml_high + data->pml_low) * rows;
    prefetch_field(data->split_x, band * split_floats, split_floats, ahead);
    prefetch_field(own->split[0], 0, floats, ahead);
    prefetch_field(own->split[1], 0, floats, ahead);
}

/* Spectra no larger stay in a cache that is near enough for the processor's own prefetching. */
enum { NEAR_BYTES = 2 << 20 };

/* The inputs of a band in 2D, where no pass along y has brought them. */
static void prefetch_rows(const ins_stack_task *task, int band, ins_lookahead *ahead)
{
    const ins_device *device = task->job->device;
    const ins_cpu_grid *grid = &device->grid;
    for (int line = 0; line < task->set->inputs; line++) {
        const float *first = (const float *)task->job->stage->input[task->set->first_input + line].spectrum +
                             device->row_places[band * grid->band_rows];
        for (int column = 0; column < grid->columns; column++)
            ins_prefetch(ahead, first + column * grid->column_floats,
                         (size_t)grid->band_rows * grid->band_rows * sizeof(float));
    }
}

/* Shorter bands follow each other so soon that the processor sees one stream. */
enum { LEAST_FETCHED_POINTS = 16 };

void ins_prefetch_next_band(const ins_stack_task *task, int band, ins_lookahead *ahead)
{
    const ins_cpu_grid *grid = &task->job->device->grid;
    if (grid->nx < LEAST_FETCHED_POINTS)
        return;
    const bool same_set = !grid->flat && band + 1 < grid->stack_bands;
    const ins_stack_task next = same_set ? *task : following(*task);
    /* In 2D all sets of a band go together, so a band stands where a stack does in 3D. */
    const ins_index number = grid->flat
                                 ? band + next.stack
                                 : (ins_index)next.stack * grid->stack_bands + (same_set ? band + 1 : 0);
    if (number >= (ins_index)grid->stacks * grid->stack_bands)
        return;
    if (grid->flat && ins_spectrum_bytes(grid) > NEAR_BYTES)
        prefetch_rows(&next, (int)number, ahead);
    prefetch_band(&next, number, ahead);
}

/* ---- During Y- and Y+ ---- */

/* Each column of a stack of a spectrum is fetched in `parts`; this is part number `share` of them all. The
 * spectrum may be NULL. */
static void prefetch_stack(const ins_cpu_grid *grid, const void *spectrum, int stack, int share, int parts,
                           ins_lookahead *ahead)
{
    if (!spectrum || stack == grid->stacks || parts < 1)
        return;
    const int64_t floats = ins_planes_of(grid, stack) * grid->plane_floats / parts;
    const float *column = (const float *)spectrum + ins_stack_offset(grid, stack, share / parts);
    ins_prefetch(ahead, column + share % parts * floats, (size_t)floats * sizeof(float));
}

static const void *input_of(const ins_stack_task *task, int line)
{
    return line < task->set->inputs ? task->job->stage->input[task->set->first_input + line].spectrum : NULL;
}

/* The task's first output, unless it is in the cache for having been an input. */
static const void *unread_output(const ins_stack_task *task)
{
    const void *output = task->set->outputs ? task->job->stage->output[task->set->first_output] : NULL;
    return output == input_of(task, 0) ? NULL : output;
}

/* A pass fetches what the next one reads or writes. The passes left over share the next task's first input.
 */
void ins_prefetch_next_batch(const ins_stack_task *task, int pass, int batch, ins_lookahead *ahead)
{
    const ins_cpu_grid *grid = &task->job->device->grid;
    const void *output = unread_output(task);
    const int inputs = task->set->inputs, busy = inputs ? inputs - !output : 0;
    const int parts = grid->batches / grid->columns;
    if (pass < busy) {
        const void *spectrum = pass + 1 < inputs ? input_of(task, pass + 1) : output;
        prefetch_stack(grid, spectrum, task->stack, batch, parts, ahead);
    } else {
        const ins_stack_task next = following(*task);
        prefetch_stack(grid, input_of(&next, 0), next.stack, (pass - busy) * grid->batches + batch,
                       (inputs + task->set->outputs - busy) * parts, ahead);
    }
}
