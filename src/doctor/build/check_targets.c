/* Checks a command's GPU targets against its toolkit, each other and the GPUs. */
#include "doctor/build/build.h"

/* The oldest architecture above `sm` that the toolkit has, or 0. */
static int next_supported(int toolkit, int sm)
{
    for (int i = 0; i < ins_arch_count; i++)
        if (ins_archs[i].sm > sm && ins_toolkit_support(toolkit, ins_archs[i].sm) == INS_ARCH_SUPPORTED)
            return ins_archs[i].sm;
    return 0;
}

static int first_toolkit_for(const ins_arch_facts *arch, char suffix)
{
    const int for_suffix = suffix == 'a' ? INS_CUDA(12, 0) : suffix == 'f' ? INS_CUDA(12, 9) : 0;
    return arch->first_toolkit > for_suffix ? arch->first_toolkit : for_suffix;
}

void dr_report_unsupported(dr_input *input, dr_place place, dr_target target, int toolkit)
{
    dr_pool *pool = input->pool;
    const ins_arch_facts *arch = ins_arch_facts_of(target.sm);
    const char *name = dr_target_name(pool, target),
               *by = toolkit ? dr_toolkit_name(pool, toolkit) : "this toolkit";
    const char *why = "does not know",
               *fix = "Correct the target, or update the toolkit if the GPU is newer than it.";
    if (target.sm == 21 && target.code == DR_PTX) {
        fix = "Write arch=compute_20,code=sm_21, with CUDA 8.0 or older: compute_21 never existed.";
    } else if (arch && arch->last_toolkit && (toolkit ? toolkit > arch->last_toolkit : target.sm < 100)) {
        const int oldest = next_supported(toolkit, target.sm);
        why = "has dropped";
        fix = dr_format(pool, "Remove that target%s. To keep it, build with %s.",
                        oldest ? dr_format(pool, ": the next that it has is sm_%d", oldest) : "",
                        dr_toolkits_for(pool, target.sm));
    } else if (arch) {
        why = "predates";
        fix = dr_format(
            pool, "Build with %s or later, or remove that target and embed PTX for the newest that is left.",
            dr_toolkit_name(pool, first_toolkit_for(arch, target.suffix)));
    }
    dr_report(input, DR_ARCH_UNSUPPORTED, place,
              dr_format(pool, "The build asks for %s, which %s %s.", name, by, why), fix);
}

static bool is_unsupported(dr_target target, int toolkit)
{
    const ins_arch_facts *arch = ins_arch_facts_of(target.sm);
    if (!toolkit)
        return false;
    if (!arch) /* in a gap of the table it never existed; beyond the table it is unknown */
        return ins_toolkit_facts_of(toolkit) && target.sm < ins_archs[ins_arch_count - 1].sm;
    return ins_toolkit_support(toolkit, target.sm) == INS_ARCH_DROPPED ||
           toolkit < first_toolkit_for(arch, target.suffix) || (target.sm == 21 && target.code == DR_PTX);
}

static dr_place place_of(dr_build *build, const dr_command *command, dr_target target)
{
    dr_pool *pool = build->input->pool;
    const dr_place by_number =
        dr_locate(build, dr_format(pool, "%d%.1s", target.sm, &target.suffix), command->place);
    return dr_locate(build, dr_target_name(pool, target), by_number);
}

static void check_supported(dr_build *build, const dr_command *command, int toolkit)
{
    const dr_targets *const lists[] = {&command->targets, &command->compiled_for};
    int last_sm = 0;
    for (int l = 0; l < 2 && !last_sm; l++)
        for (int i = 0; i < lists[l]->count; i++) {
            const dr_target target = lists[l]->at[i];
            if (target.sm != last_sm && is_unsupported(target, toolkit)) {
                dr_report_unsupported(build->input, place_of(build, command, target), target, toolkit);
                last_sm = target.sm;
            }
        }
}

static void check_conflict(dr_build *build, const dr_command *command)
{
    const int low = command->lowest_gencode_sm, high = command->arch_sm;
    dr_pool *pool = build->input->pool;
    if (low && low < high && command->tool == DR_NVCC)
        dr_report(
            build->input, DR_ARCH_FLAGS_CONFLICT, dr_locate(build, "-arch", command->place),
            dr_format(pool,
                      "The command has -arch for sm_%d and also -gencode for compute_%d. They add up, so "
                      "the code must still compile for compute_%d.",
                      high, low, low),
            dr_format(pool,
                      "Drop -arch, and change the -gencode to arch=compute_%d,code=sm_%d (in Visual "
                      "Studio: CUDA C/C++ > Device > Code Generation).",
                      high, high));
}

void dr_check_targets(dr_build *build, const dr_command *command, int toolkit, const dr_targets *targets)
{
    dr_input *input = build->input;
    if (!build->from_log) {
        check_supported(build, command, toolkit);
        if (!input->setup.toolkit_is_option && !build->checked_toolkit) {
            dr_check_driver_for_toolkit(input, command->place, toolkit);
            dr_check_toolkit_for_gpus(input, command->place, toolkit, toolkit);
            build->checked_toolkit = toolkit != 0;
        }
    }
    const char *source = dr_cuda_source(command);
    if (!source && (!command->more_words || !command->compiles_only))
        return;
    const char *subject = source && dr_is_known(source) ? source : "Each .cu file";
    check_conflict(build, command);
    if (command->debug && !build->debug_configuration && !input->reported[DR_DEBUG_DEVICE_CODE])
        dr_report(
            input, DR_DEBUG_DEVICE_CODE, dr_locate(build, "-G", command->place),
            dr_format(input->pool, "%s is compiled with -G, so its kernels are not optimised.", subject),
            "Build the Release configuration, or replace -G with -lineinfo, which is enough to profile.");

    /* A log has commands that only probe the compiler, and these name no target. */
    if (command->more_targets || !targets->count || (build->from_log && !command->targets.count))
        return;
    for (int i = 0; i < targets->count; i++)
        if (targets->at[i].code == DR_LTO)
            return;
    const char *names = dr_target_names(input->pool, targets);
    if (dr_get(input->pool, &build->judged, names) || build->judged.count > DR_MAX_TARGETS)
        return;
    dr_set(build->pool, &build->judged, names, build);
    for (int i = 0; i < input->setup.gpu_count; i++)
        dr_check_fit(input,
                     command->targets.count ? place_of(build, command, targets->at[0]) : command->place,
                     subject, targets, input->setup.gpus[i]);
}
