/* Turning stages into launches, and replaying them as graphs. */
#include "solver/cuda/device.h"

#include "base/error.h"
#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

enum { KEPT_PROGRAMS = 4, WORKSPACE_BYTES = 256 << 20 };

typedef struct {
    ins_stage stage;
    int kernel_count;
    ins_kernel *kernel[INS_ROLES];
} bound_stage;

struct ins_program {
    ins_program *next;
    cu_graph_exec graph;      /* of graph_steps() steps, once that many are run together */
    bound_stage clock_setter; /* any sparse stage: that kernel also sets the clock */
    int count;
    bound_stage stages[];
};

/* ---- Kernels and their memory ---- */

static ins_status start_kernels(ins_device *device, bound_stage *bound, ins_error *err)
{
    ins_kernel_plan plans[INS_ROLES];
    bound->kernel_count = ins_plan_kernels(&device->geometry, &bound->stage, plans);
    for (int i = 0; i < bound->kernel_count; i++)
        INS_TRY(ins_start_kernel(device, &plans[i], &bound->kernel[i], err));
    return INS_OK;
}

ins_status ins_cuda_prepare(ins_device *device, const ins_stage *stages, int count, ins_error *err)
{
    for (int i = 0; i < count; i++)
        INS_TRY(start_kernels(device, &(bound_stage){.stage = stages[i]}, err));
    return INS_OK;
}

static ins_status provide(ins_device *device, ins_buffer *buffer, size_t bytes, ins_error *err)
{
    if (buffer->memory || bytes == 0)
        return INS_OK;
    buffer->bytes = bytes;
    return ins_cuda_allocate(device, bytes, &buffer->memory, err);
}

static ins_status load_kernels(ins_device *device, const bound_stage *bound, ins_error *err)
{
    for (int i = 0; i < bound->kernel_count; i++) {
        INS_TRY(ins_load_kernel(device, bound->kernel[i], err));
        INS_TRY(provide(device, &device->workspace,
                        bound->kernel[i]->plan.workspace_bytes ? WORKSPACE_BYTES : 0, err));
    }
    return INS_OK;
}

static ins_status load_program(ins_device *device, ins_program *program, ins_error *err)
{
    program->clock_setter.stage.kind = INS_STAGE_PEAK;
    INS_TRY(start_kernels(device, &program->clock_setter, err));
    for (int i = 0; i < program->count; i++)
        INS_TRY(start_kernels(device, &program->stages[i], err));
    INS_TRY(provide(device, &device->ring, ins_ring_bytes(&device->geometry), err));
    INS_TRY(provide(device, &device->finished,
                    ((size_t)device->geometry.groups * INS_ROLES + 1) * sizeof(unsigned), err));
    INS_TRY(provide(device, &device->clock, sizeof(ins_clock), err));
    for (int i = 0; i < program->count; i++)
        INS_TRY(load_kernels(device, &program->stages[i], err));
    return load_kernels(device, &program->clock_setter, err);
}

/* ---- Launches ---- */

/* From sm_90 a launch can get ready while the one before still runs; in a graph, from CUDA 12.3. */
static bool may_overlap(const ins_device *device)
{
    return device->gpu.sm >= 90 && device->gpu.driver_version >= 12030 && device->gpu.cu->launch_with &&
           !device->geometry.plain;
}

/* `launch` begins the kernel's argument. Blocks that need workspace go as many at a time as it has room for.
 */
static ins_status launch_blocks(ins_device *device, const ins_kernel *kernel, int64_t blocks,
                                ins_launch_arguments *launch, ins_error *err)
{
    const ins_kernel_plan *plan = &kernel->plan;
    const int64_t together =
        plan->workspace_bytes ? (int64_t)(WORKSPACE_BYTES / plan->workspace_bytes) : blocks;
    void *arguments[] = {launch};
    cu_launch_attribute overlap = {CU_LAUNCH_OVERLAPS_PREVIOUS, {1}};
    cu_launch_config config = {
        {0, 1, 1}, {(unsigned)plan->threads, 1, 1}, (unsigned)plan->shared_bytes, device->stream, &overlap,
        1};
    launch->workspace = device->workspace.memory;
    for (int64_t first = 0; first < blocks; first += together) {
        launch->first_block = (int)first;
        config.grid[0] = (unsigned)ins_min(together, blocks - first);
        if (may_overlap(device))
            INS_CUDA_TRY(device, "launching a kernel", launch_with, &config, kernel->function, arguments,
                         NULL);
        else
            INS_CUDA_TRY(device, "launching a kernel", launch, kernel->function, config.grid[0], 1, 1,
                         config.block[0], 1, 1, config.shared_bytes, config.stream, arguments, NULL);
    }
    return INS_OK;
}

static ins_status launch_groups(ins_device *device, const ins_kernel *kernel, int64_t blocks,
                                ins_plane_arguments *arguments, ins_error *err)
{
    arguments->x_tables = kernel->tables[0];
    arguments->y_tables = kernel->tables[1];
    arguments->ring_reciprocal = (unsigned)ins_divide_up(INT64_C(1) << 31, arguments->ring_groups);
    return launch_blocks(device, kernel, blocks, &arguments->launch, err);
}

/* Each role trails the one before by a part of the blocks that run at once, so that what it needs is nearly
 * always finished. The ring holds the groups from Y- to Y+ and those that are running, and no more, to stay
 * in L2. */
static ins_status launch_chain(ins_device *device, const ins_kernel *kernel, ins_plane_arguments *arguments,
                               ins_error *err)
{
    const bool all_return = arguments->stage.output_count == INS_LINES; /* which fills the ring most */
    const int percent[INS_ROLES] = {8, 22, all_return ? 100 : 130};
    const int groups = device->geometry.groups, room = arguments->ring_groups;
    const int64_t running = (int64_t)device->gpu.multiprocessors * kernel->plan.resident_blocks;
    int behind = 0;
    for (int role = 0; role < INS_ROLES; role++) {
        arguments->lag[role] = behind;
        behind += (int)ins_min(room < groups ? (room - behind) / (INS_ROLES - role) : groups,
                               ins_divide_up(running * percent[role], INT64_C(100) * kernel->plan.tiles));
    }
    arguments->ring_groups = (int)ins_min(room, behind);
    arguments->last_block = (unsigned)(kernel->plan.tiles * (groups + arguments->lag[INS_ROLES - 1]));
    return launch_groups(device, kernel, arguments->last_block + 1, arguments, err);
}

static ins_status launch_planes(ins_device *device, const bound_stage *bound, ins_launch_arguments launch,
                                ins_error *err)
{
    const ins_geometry *geometry = &device->geometry;
    ins_plane_arguments arguments = {.launch = launch,
                                     .stage = bound->stage.as.planes,
                                     .ring = device->ring.memory,
                                     .finished = device->finished.memory,
                                     .ring_groups = geometry->ring_groups};
    if (geometry->chained)
        return launch_chain(device, bound->kernel[0], &arguments, err);
    for (; arguments.first_group < geometry->groups; arguments.first_group += geometry->ring_groups)
        for (int i = 0; i < bound->kernel_count; i++)
            INS_TRY(launch_groups(device, bound->kernel[i],
                                  (int64_t)bound->kernel[i]->plan.tiles * geometry->ring_groups, &arguments,
                                  err));
    return INS_OK;
}

static ins_status launch_stage(ins_device *device, const bound_stage *bound, ins_launch_arguments launch,
                               ins_error *err)
{
    const ins_stage *stage = &bound->stage;
    const ins_kernel *kernel = bound->kernel[0];
    if (stage->kind == INS_STAGE_PLANES)
        return launch_planes(device, bound, launch, err);
    if (stage->kind == INS_STAGE_FILTER) {
        ins_filter_arguments arguments = {launch, stage->as.filter, kernel->tables[0]};
        return launch_blocks(device, kernel, (int64_t)kernel->plan.tiles * stage->as.filter.filter_count,
                             &arguments.launch, err);
    }
    const int64_t running = (int64_t)device->gpu.multiprocessors * kernel->plan.resident_blocks;
    ins_sparse_arguments arguments = {.launch = launch, .stage = *stage};
    return launch_blocks(device, kernel,
                         ins_min(running, ins_divide_up(ins_items_of(stage), kernel->plan.threads)),
                         &arguments.launch, err);
}

static ins_status launch_steps(ins_device *device, const ins_program *program, ins_launch_arguments launch,
                               int64_t steps, ins_error *err)
{
    for (; steps > 0; steps--, launch.clock.step++, launch.clock.row++)
        for (int i = 0; i < program->count; i++)
            INS_TRY(launch_stage(device, &program->stages[i], launch, err));
    return INS_OK;
}

/* Enough that the gaps between graphs do not count. */
static int graph_steps(const ins_device *device)
{
    return device->geometry.small ? 64 : 16;
}

static ins_status capture_graph(ins_device *device, ins_program *program, ins_error *err)
{
    cu_graph graph = NULL;
    INS_CUDA_TRY(device, "recording a graph", begin_capture, device->stream, CU_CAPTURE_THREAD_LOCAL);
    ins_status status =
        launch_steps(device, program, (ins_launch_arguments){.graph_clock = device->clock.memory},
                     graph_steps(device), err);
    cu_result result = INS_GPU_CALL(&device->gpu, end_capture, device->stream, &graph);
    if (status == INS_OK && !result)
        result = INS_GPU_CALL(&device->gpu, instantiate_graph, &program->graph, graph, 0);
    if (graph)
        (void)INS_GPU_CALL(&device->gpu, destroy_graph, graph);
    return status != INS_OK ? status : ins_gpu_check(&device->gpu, result, "recording a graph", err);
}

static ins_status replay_graph(ins_device *device, ins_program *program, ins_clock clock, ins_error *err)
{
    if (!program->graph)
        INS_TRY(capture_graph(device, program, err));
    ins_sparse_arguments set_clock = {.launch.clock = clock, .clock = device->clock.memory};
    INS_TRY(launch_blocks(device, program->clock_setter.kernel[0], 1, &set_clock.launch, err));
    INS_CUDA_TRY(device, "launching a graph", launch_graph, program->graph, device->stream);
    return INS_OK;
}

/* ---- Programs ---- */

static void free_programs_from(ins_device *device, ins_program **link)
{
    while (*link) {
        ins_program *program = *link;
        *link = program->next;
        if (program->graph)
            (void)INS_GPU_CALL(&device->gpu, destroy_graph_exec, program->graph);
        free(program);
    }
}

void ins_free_programs(ins_device *device)
{
    free_programs_from(device, &device->programs);
}

static bool runs_stages(const ins_program *program, const ins_stage *stages, int count)
{
    for (int i = 0; program->count == count && i < count; i++)
        if (memcmp((const char *)&program->stages[i].stage, (const char *)&stages[i], sizeof *stages) != 0)
            return false;
    return program->count == count;
}

/* Puts the program for these stages at the front of the device's list. */
static ins_status find_program(ins_device *device, const ins_stage *stages, int count, ins_error *err)
{
    ins_program **link = &device->programs;
    for (int kept = 1; *link && kept < KEPT_PROGRAMS && !runs_stages(*link, stages, count); kept++)
        link = &(*link)->next;
    ins_program *program = *link;
    if (program && runs_stages(program, stages, count)) {
        *link = program->next;
    } else {
        free_programs_from(device, link);
        program = calloc(1, sizeof *program + (size_t)count * sizeof *program->stages);
        if (!program)
            return ins_fail(err, INS_ENOMEM, "out of host memory");
        for (; program->count < count; program->count++)
            memcpy(&program->stages[program->count].stage, &stages[program->count], sizeof *stages);
        const ins_status status = load_program(device, program, err);
        if (status != INS_OK) {
            free(program);
            return status;
        }
    }
    program->next = device->programs;
    device->programs = program;
    return INS_OK;
}

ins_status ins_cuda_run(ins_device *device, const ins_stage *stages, int count, ins_index first_step,
                        ins_index steps, ins_error *err)
{
    INS_TRY(find_program(device, stages, count, err));
    ins_clock clock = {first_step, 0};
    for (const int stride = graph_steps(device); clock.row + stride <= steps;
         clock.step += stride, clock.row += stride)
        INS_TRY(replay_graph(device, device->programs, clock, err));
    return launch_steps(device, device->programs, (ins_launch_arguments){.clock = clock}, steps - clock.row,
                        err);
}
