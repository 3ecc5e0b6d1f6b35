/* The targets that -arch, -code and -gencode ask for. */
#include "doctor/build/command.h"

static bool read_virtual(dr_pool *pool, dr_command *command, const char *name, dr_target *target)
{
    if (!dr_parse_target(name, target)) { /* native, all, all-major, or not known */
        command->more_targets = true;
        return false;
    }
    dr_add_target(pool, &command->compiled_for, (dr_target){DR_PTX, target->sm, target->suffix, 0});
    return true;
}

static void read_codes(dr_pool *pool, dr_command *command, const char *codes)
{
    const dr_list names = dr_split(pool, codes, ",[]\"'\\ ");
    for (int i = 0; i < names.count; i++) {
        dr_target target;
        if (dr_parse_target(names.at[i], &target))
            dr_add_target(pool, &command->targets, target);
        else
            command->more_targets = true;
    }
    command->more_targets |= !names.count;
}

void dr_read_gencode(dr_pool *pool, dr_command *command, const char *value)
{
    const char *arch = dr_capture(pool, "arch=([^,]*)", value);
    const char *codes = dr_capture(pool, "code=(.*?)(?:,arch=|$)", value);
    dr_target target;
    if (read_virtual(pool, command, arch ? arch : "", &target) &&
        (!command->lowest_gencode_sm || target.sm < command->lowest_gencode_sm))
        command->lowest_gencode_sm = target.sm;
    read_codes(pool, command, codes ? codes : "");
}

void dr_read_arch(dr_pool *pool, dr_command *command, const char *arch, const char *code)
{
    dr_target target;
    if (!read_virtual(pool, command, arch, &target))
        return;
    command->arch_sm = target.sm;
    if (code) {
        read_codes(pool, command, code);
        return;
    }
    /* -arch=sm_XY embeds a cubin and PTX. For sm_90a, that is the PTX of both compute_90a and compute_90. */
    dr_add_target(pool, &command->targets, target);
    if (target.code != DR_CUBIN)
        return;
    dr_add_target(pool, &command->targets, (dr_target){DR_PTX, target.sm, target.suffix, 0});
    dr_add_target(pool, &command->targets, (dr_target){DR_PTX, target.sm, 0, 0});
}
