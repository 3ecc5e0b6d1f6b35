/* Choosing a device, and the life of a simulation. */
#include "solver/sim/internal.h"

#include "base/error.h"
#include "base/os/parallel.h"
#include "solver/cuda/driver.h"
#include "solver/physics/sets.h"
#include "solver/plan/setup.h"

#include <stdio.h>
#include <stdlib.h>

ins_status ins_open_plans(ins_sim *sim, const ins_model *model, const ins_backend *backend, int gpu,
                          int threads, ins_error *err)
{
    INS_TRY(ins_plan_open(&sim->plan, model, ins_equations_of(model), backend, gpu, threads, err));
    if (!model->heating || model->equations == INS_HEAT)
        return INS_OK;
    if (!(sim->heat = calloc(1, sizeof *sim->heat)))
        return ins_fail(err, INS_ENOMEM, "no memory for a simulation");
    sim->heat_model = ins_model_of_heat(model);
    return ins_plan_open_beside(&sim->heat->plan, &sim->heat_model, ins_equations_of(&sim->heat_model),
                                &sim->plan, err);
}

void ins_close_plans(ins_sim *sim)
{
    if (sim->heat)
        ins_plan_close(&sim->heat->plan);
    free(sim->heat);
    sim->heat = NULL;
    ins_plan_close(&sim->plan);
}

bool ins_may_use_gpu(const ins_placement *placement)
{
    ins_cuda_driver driver;
    return placement->device == INS_DEVICE_GPU ||
           (placement->device != INS_DEVICE_CPU && ins_cuda_driver_open(&driver, NULL) == INS_OK);
}

static ins_status place(ins_sim *sim, const ins_model *model, const ins_placement *placement, ins_error *err)
{
    ins_sim_info *info = &sim->info;
    info->threads = placement->threads > 0 ? placement->threads : ins_default_threads();
    if (placement->device != INS_DEVICE_CPU) {
        ins_error why = {{0}};
        const ins_status opened =
            ins_open_plans(sim, model, &ins_cuda_backend, placement->gpu, info->threads, &why);
        const ins_status status = ins_agree(model->ranks, opened, &why);
        info->on_gpu = status == INS_OK;
        if (info->on_gpu)
            return INS_OK;
        if (placement->device == INS_DEVICE_GPU || (status != INS_EDEVICE && status != INS_ENOMEM))
            return ins_fail(err, status, "%s", why.message);
        info->why_not_gpu = why;
        ins_ranks_recover(model->ranks);
        ins_close_plans(sim);
    }
    return ins_open_plans(sim, model, &ins_cpu_backend, -1, info->threads, err);
}

/* Completes a simulation whose plan has come to `status`, or else destroys it. */
static ins_status finish(ins_sim *sim, ins_status status, ins_sim **out, ins_error *err)
{
    const ins_model *model = sim->plan.model;
    if (status == INS_OK) {
        for (int i = 0; i < 2; i++)
            sim->slabs[i] =
                ins_arena_pinned(&sim->plan.lasting, ins_slab_floats(&sim->plan.grid), sizeof(float));
        status = ins_arena_settle(&sim->plan.lasting, err);
    }
    if (status != INS_OK) {
        ins_sim_destroy(sim);
        return status;
    }
    snprintf(sim->info.device, sizeof sim->info.device, "%s", sim->plan.platform.traits.description);
    sim->info.device_bytes = sim->plan.platform.used_bytes;
    sim->info.ranks = ins_rank_count(model->ranks);
    sim->info.in_common = sim->plan.platform.part.in_common || sim->plan.exchange.common_bytes;
    if (sim->plan.platform.backend->describe_kernels)
        sim->plan.platform.backend->describe_kernels(sim->plan.platform.device, sim->info.kernels,
                                                     sizeof sim->info.kernels);
    sim->info.slowest_speed = sim->plan.slowest_speed;
    sim->info.sure_step = sim->plan.sure_step;
    sim->scale = 1;
    *out = sim;
    return INS_OK;
}

ins_status ins_sim_create(const ins_model *model, const ins_placement *placement, ins_sim **out,
                          ins_error *err)
{
    *out = NULL;
    ins_sim *sim = calloc(1, sizeof *sim);
    if (!sim)
        return ins_fail(err, INS_ENOMEM, "no memory for a simulation");
    return finish(sim, place(sim, model, placement, err), out, err);
}

ins_status ins_sim_replace(ins_sim *old, const ins_model *model, const ins_placement *placement,
                           ins_sim **out, ins_error *err)
{
    const ins_layout *layout = old ? &old->plan.grid.layout : NULL;
    if (!old || old->heat || model->heating || model->ranks || layout->nx != model->axis[0].points ||
        layout->ny != model->axis[1].points || layout->nz != model->axis[2].points) {
        ins_sim_destroy(old);
        return ins_sim_create(model, placement, out, err);
    }
    *out = NULL;
    const ins_status status =
        finish(old, ins_plan_renew(&old->plan, model, ins_equations_of(model), err), out, err);
    return status == INS_ENOMEM ? ins_sim_create(model, placement, out, err) : status;
}

void ins_sim_destroy(ins_sim *sim)
{
    if (sim)
        ins_close_plans(sim);
    free(sim);
}

const ins_sim_info *ins_sim_describe(const ins_sim *sim)
{
    return &sim->info;
}

int64_t ins_sim_steps_done(const ins_sim *sim)
{
    return sim->plan.steps_done;
}

int64_t ins_sim_expected_steps(const ins_sim *sim)
{
    return sim->plan.expected_steps;
}

double ins_sim_unrest(const ins_sim *sim)
{
    return sim->plan.settled ? 0 : sim->plan.change;
}

bool ins_sim_finished(const ins_sim *sim)
{
    return ins_plan_finished(&sim->plan);
}

ins_status ins_sim_restart(ins_sim *sim, ins_error *err)
{
    sim->window_left_out = sim->extremes_left_out = false;
    sim->scale = 1;
    sim->is_warmed = false;
    const ins_status status = ins_plan_restart(&sim->plan, err);
    sim->info.device_bytes = sim->plan.platform.used_bytes;
    return status;
}
