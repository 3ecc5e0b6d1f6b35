#include "job/open.h"

#include "input/arrays/arrays.h"
#include "input/kwave/kwave.h"
#include "input/scene/scene.h"

static ins_status describe_flags(void *options, ins_request *request, ins_error *err)
{
    (void)err;
    ins_options_describe(options, request);
    return INS_OK;
}

static ins_status open_input(const ins_options *options, ins_problem *problem, ins_error *err)
{
    if (options->input) {
        ins_say(problem->settings.log, INS_LOG_INFO, "Input     %s", options->input);
        /* A rerun in memory may ask for results on sensors that the first run had no use for. */
        const ins_kwave_options file = {.path = options->input,
                                        .no_dispersion = ins_options_drop_dispersion(options),
                                        .keep_sensors = options->copy_sensor_mask || options->in_memory};
        return ins_open_kwave_file(&file, problem, err);
    }
    if (!ins_options_name_a_file(options))
        return ins_arrays_open(options->parameters, problem, err);
    if (options->scene)
        ins_say(problem->settings.log, INS_LOG_INFO, "Scene     %s", options->scene);
    const ins_scene_options scene = {.path = options->scene,
                                     .text = options->scene_copy ? options->scene_copy : options->scene_text,
                                     .folder = options->scene_folder,
                                     .report = &options->report,
                                     .exported = options->export,
                                     .as_flags = options->as_flags,
                                     .transducer_changes = &options->transducer_changes,
                                     .harmonics = &options->harmonics,
                                     .points_per_wavelength = &options->points_per_wavelength,
                                     .reserved_spacing = &options->reserved_spacing,
                                     .transmission = &options->transmission};
    return ins_scene_open(&scene, problem, err);
}

ins_status ins_open_problem(const ins_options *options, const ins_monitor *monitor,
                            ins_fingerprint *fingerprint, ins_problem *problem, ins_error *err)
{
    static const ins_input_hooks flags = {.describe = describe_flags};
    problem->settings = (ins_problem_settings){.log = &monitor->log,
                                               .stop = &monitor->stop,
                                               .placement = ins_options_placement(options),
                                               .ranks = options->ranks,
                                               .fingerprint = fingerprint,
                                               .as_flags = options->as_flags,
                                               .dry_run = options->dry_run,
                                               .solved_elsewhere = options->export || options->kernels_for,
                                               .resumed_format = options->resumed_format,
                                               .paused = options->paused};
    INS_TRY(open_input(options, problem, err));
    if (options->parameters)
        INS_TRY(ins_overlay_open(options->parameters, problem, err));
    ins_problem_add_input(problem, &flags, (void *)options);
    if (options->copy_sensor_mask)
        ins_fingerprint_add(fingerprint, "--copy_sensor_mask", "given");
    if (options->points_per_wavelength)
        ins_fingerprint_add(fingerprint, INS_POINTS_LINE, "%d", (int)options->points_per_wavelength);
    if (options->refinements)
        ins_fingerprint_add(fingerprint, INS_REFINEMENTS_LINE, "%d", options->refinements);
    return INS_OK;
}
