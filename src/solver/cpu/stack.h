/* The parts of a plane stage's work on one stack. */
#ifndef INS_CPU_STACK_H
#define INS_CPU_STACK_H

#include "base/numbers.h"
#include "solver/cpu/device.h"

/* A set of lines on one stack in one step. */
typedef struct {
    const ins_plane_job *job;
    const ins_line_set *set;
    ins_index step;
    int stack;
    float *scratch;
} ins_stack_task;

static inline int ins_planes_of(const ins_cpu_grid *grid, int stack)
{
    return (int)ins_min(grid->stack_planes, grid->nz - stack * grid->stack_planes);
}

static inline int64_t ins_stack_offset(const ins_cpu_grid *grid, int stack, int column)
{
    return column * grid->column_floats + (int64_t)stack * grid->stack_planes * grid->plane_floats;
}

static inline float *ins_scratch_column(const ins_stack_task *task, int line, int column)
{
    const ins_cpu_grid *grid = &task->job->device->grid;
    return task->scratch + line * grid->stack_floats + column * grid->stack_column_floats;
}

/* Whether the round needs its lines in any of the stack's rows from `first` to `end`. */
static inline bool ins_needs_rows(const ins_stack_task *task, int first, int end)
{
    const ins_plane_stage *stage = task->job->stage;
    const ins_cpu_grid *grid = &task->job->device->grid;
    bool needed = !stage->round.form.confined;
    for (int plane = first / grid->ny; !needed && plane * grid->ny < end; plane++)
        needed = ins_has_row(stage->needed, 1, task->stack * grid->stack_planes + plane) &&
                 first - plane * grid->ny < stage->needed.end[0] &&
                 end - plane * grid->ny > stage->needed.first[0];
    return needed;
}

/* Y- of one of the set's inputs into the scratch, X on a band of it, and Y+ out of it into an output. */
void ins_invert_batch(const ins_stack_task *task, int line, int batch, ins_worker *worker);
void ins_advance_band(const ins_stack_task *task, int band, ins_worker *worker);
void ins_forward_batch(const ins_stack_task *task, int line, int batch, ins_worker *worker);

/* What to fetch during X on a band, and during a batch of pass `pass` along y: the inputs', then the
 * outputs'. Both expect stacks and bands to be taken in order. */
void ins_prefetch_next_band(const ins_stack_task *task, int band, ins_lookahead *ahead);
void ins_prefetch_next_batch(const ins_stack_task *task, int pass, int batch, ins_lookahead *ahead);

#endif
