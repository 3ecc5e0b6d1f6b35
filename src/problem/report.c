#include "problem/report.h"

#include "base/text.h"
#include "model/geometry.h"
#include "problem/results.h"
#include "problem/sinc.h"

#include <inttypes.h>
#include <stdio.h>

static void report_grid(const ins_log *log, const ins_model *model)
{
    const ins_axis *x = &model->axis[0], *y = &model->axis[1], *z = &model->axis[2];
    const char *kind = x->stretch ? ", non-uniform" : "";
    if (ins_dimensions(model) == 3)
        ins_say(log, INS_LOG_INFO, "Grid      %d x %d x %d at %.4g x %.4g x %.4g mm%s", x->points, y->points,
                z->points, 1e3 * x->spacing, 1e3 * y->spacing, 1e3 * z->spacing, kind);
    else
        ins_say(log, INS_LOG_INFO, "Grid      %d x %d at %.4g x %.4g mm%s%s", x->points, y->points,
                1e3 * x->spacing, 1e3 * y->spacing, model->axisymmetric ? ", axisymmetric" : "", kind);
    for (int a = 0; a < ins_dimensions(model); a++)
        ins_say(log, INS_LOG_DETAIL, "PML       %c: %d points, %g Np a point", "xyz"[a],
                model -> axis[a].pml_size, model->axis[a].pml_alpha);
}

static void report_method(const ins_log *log, const ins_problem *problem)
{
    const ins_model *model = &problem->model;
    if (!problem->why_stepping) {
        ins_say(log, INS_LOG_INFO, "Method    the steady solver, at %.6g kHz",
                1e-3 * model->recording.frequency);
        return;
    }
    ins_say(log, INS_LOG_INFO, "Method    time stepping, as %s", problem->why_stepping);
    ins_say(log, INS_LOG_INFO, "Time      %" PRId64 " steps of %.4g ns, %s%.4g us", model->steps,
            1e9 * model->dt, model->recording.steady_tolerance > 0 ? "until steady or " : "",
            1e6 * (double)(model->steps - 1) * model->dt);
}

static void report_medium(const ins_log *log, const ins_model *model)
{
    const ins_medium *medium = &model->medium;
    char loss[64] = "lossless";
    if (medium->loss != INS_LOSSLESS && model->equations == INS_STEADY)
        snprintf(loss, sizeof loss, "absorbing");
    else if (medium->loss == INS_RELAXATION)
        snprintf(loss, sizeof loss, "relaxation (%d memories, %.3g to %.3g MHz)", medium->relaxation.memories,
                 1e-6 * medium->relaxation.band[0], 1e-6 * medium->relaxation.band[1]);
    else if (medium->loss != INS_LOSSLESS)
        snprintf(loss, sizeof loss, "%s absorption (y = %g%s)",
                 medium->loss == INS_STOKES ? "Stokes" : "power-law", medium->alpha_power,
                 medium->no_dispersion             ? ", no_dispersion"
                 : medium->compensation_cutoff > 0 ? ", compensated"
                 : medium->no_absorption           ? ", no_absorption"
                                                   : "");
    ins_say(log, INS_LOG_INFO, "Medium    %s, %s, %s",
            ins_is_heterogeneous(medium) ? "heterogeneous" : "homogeneous",
            medium->nonlinear ? "nonlinear" : "linear", loss);
}

static void report_sources(const ins_log *log, const ins_model *model)
{
    static const char *const targets[INS_DRIVEN] = {"ux", "uy", "uz", "p"};
    static const char *const modes[] = {"dirichlet", "additive-no-correction", "additive"};
    char list[512] = "";
    if (model->has_p0)
        ins_list_add(list, sizeof list, "initial pressure");
    for (int i = 0; i < model->source_count; i++) {
        const ins_source *source = &model->sources[i];
        if (model->equations == INS_STEADY)
            ins_list_add(list, sizeof list, "a tone at %" PRId64 " points", source->entries);
        else
            ins_list_add(list, sizeof list, "%s at %" PRId64 " points for %" PRId64 " steps (%s)",
                         targets[source->target],
                         (source->entries + source->left_out) / (source->spread ? INS_TAPS : 1),
                         source->steps, modes[source->mode]);
    }
    if (*list)
        ins_say(log, INS_LOG_INFO, "Sources   %s", list);
    else
        ins_say(log, INS_LOG_WARNING, "there is no source, so every result will be 0");
}

void ins_report_problem(const ins_problem *problem)
{
    const ins_log *log = problem->settings.log;
    const ins_model *model = &problem->model;
    char results[512];
    ins_list_results(problem->request.results, results, sizeof results);
    report_grid(log, model);
    report_method(log, problem);
    report_medium(log, model);
    report_sources(log, model);
    ins_say(log, INS_LOG_INFO, "Results   %s", results);
    ins_say(log, INS_LOG_DETAIL, "Sensors   %" PRId64 " points, from step %" PRId64,
            model->recording.sensors.count, model->recording.first_step + 1);
}

void ins_report_device(const ins_log *log, const ins_sim_info *device)
{
    ins_say(log, INS_LOG_INFO, "Device    %s", device->device);
    if (device->kernels[0])
        ins_say(log, INS_LOG_DETAIL, "Kernels   from %s", device->kernels);
    if (device->why_not_gpu.message[0])
        ins_say(log, INS_LOG_INFO, "          not on a GPU: %s", device->why_not_gpu.message);
    if (device->ranks > 1)
        ins_say(log, INS_LOG_INFO, "Exchange  %s",
                device->in_common ? "in the memory of one machine" : "by messages");
    ins_say(log, INS_LOG_INFO, "Memory    %s on the %s", ins_bytes_text((double)device->device_bytes).text,
            device->on_gpu ? "GPU" : "host");
}
