/* Follows objects from the commands that make them to those that link them. */
#include "doctor/build/build.h"

enum { MAX_OBJECTS = 20000 }; /* that are followed; a few show what is wrong with a link */

typedef struct {
    const char *name;
    bool relocatable;
    dr_targets targets;
} dr_object;

static void record(dr_build *build, const char *path, bool relocatable, const dr_targets *targets)
{
    const char *name = dr_base_name(path);
    if (build->recorded++ >= MAX_OBJECTS)
        return;
    dr_object *object = DR_NEW(build->pool, dr_object);
    object->name = dr_copy(build->pool, name, strlen(name));
    object->relocatable = relocatable;
    for (int i = 0; i < targets->count; i++)
        dr_add_target(build->pool, &object->targets, targets->at[i]);
    dr_set(build->pool, &build->objects, name, object);
}

static const dr_object *object_of(const dr_build *build, const char *input)
{
    dr_pool *pool = build->input->pool;
    return dr_get(pool, &build->objects,
                  dr_starts(input, "-l") ? dr_format(pool, "lib%s.a", input + 2) : dr_base_name(input));
}

/* The position of the last input that matches, or -1. nvcc moves every -l behind the files. */
static int position_of(dr_pool *pool, const dr_command *command, const char *pattern)
{
    int last = -1;
    for (int i = 0; i < command->inputs.count; i++) {
        const char *input = command->inputs.at[i];
        const int position = i + (command->tool == DR_NVCC && *input == '-' ? command->inputs.count : 0);
        if (position > last && dr_matches(pool, pattern, input))
            last = position;
    }
    return last;
}

static void check_device_link(dr_build *build, const dr_command *command, const dr_targets *linked,
                              const dr_object *object)
{
    const dr_setup *setup = &build->input->setup;
    dr_pool *pool = build->input->pool;
    dr_buffer flags = {.pool = pool};
    int cubins = 0;
    for (int i = 0; i < object->targets.count; i++) {
        const dr_target target = object->targets.at[i];
        cubins += target.code == DR_CUBIN;
        if (target.code == DR_CUBIN && dr_best_fit(linked, target.sm, NULL) != DR_FITS)
            dr_put_item(&flags, " ", dr_gencode(pool, target.sm));
    }
    bool matters = !setup->gpu_count;
    for (int i = 0; i < setup->gpu_count; i++)
        matters |= dr_best_fit(linked, setup->gpus[i], NULL) != DR_FITS;
    /* Without the toolkit, a lone target may be the very one that the link defaults to. */
    const int lowest = dr_lowest_sm(&object->targets);
    for (int i = 0; !linked->count && cubins == 1 && i < ins_toolkit_count; i++)
        matters &= ins_toolkits[i].default_sm != lowest;
    if (flags.length && matters && !build->input->reported[DR_DEVICE_LINK_ARCH_MISSING])
        dr_report(
            build->input, DR_DEVICE_LINK_ARCH_MISSING, command->place,
            dr_format(pool,
                      "The objects are compiled with -dc for %s, but this link keeps only %s. For other "
                      "GPUs the driver links them again at every start.",
                      dr_target_names(pool, &object->targets),
                      command->targets.count ? dr_target_names(pool, linked) : "the default target"),
            dr_format(pool, "Add %s to the link command.", dr_text(&flags)));
}

/* A linker takes from a library only what the inputs before it need. */
static void check_host_link(dr_build *build, const dr_command *command, const dr_object *object, int position,
                            bool ordered)
{
    dr_pool *pool = build->input->pool;
    const int runtime = position_of(pool, command, "(^-l:?|lib)cudart");
    if (runtime < 0 && !command->more_words && !command->shared)
        build->lacks_runtime = command->place;
    if (runtime >= 0 && runtime < position && ordered && !command->shared)
        dr_report(
            build->input, DR_CUDA_LIBRARY_NOT_LINKED, command->place,
            dr_format(pool, "The link has cudart before %s, so the linker passes over it.", object->name),
            "Move -lcudart behind the objects and archives.");
}

static void check_static_hdf5(dr_build *build, const dr_command *command, bool ordered)
{
    dr_pool *pool = build->input->pool;
    const bool all_static = dr_index_of(command->words, "-static") >= 0;
    const int hdf5 = position_of(
        pool, command, all_static ? "libhdf5(_serial)?\\.a$|^-lhdf5(_serial)?$" : "libhdf5(_serial)?\\.a$");
    if (hdf5 < 0)
        return;
    const int zlib = position_of(pool, command, "^-lz(lib)?$|libz\\."),
              aec = position_of(pool, command, "^-laec$|libaec\\.");
    const int szip = position_of(pool, command, "^-lsz(ip)?$|libsz(ip)?\\.");
    /* Distributions build HDF5 with szip, and their static szip is a thin layer over libaec. */
    const bool needs_szip = position_of(pool, command, "^/usr/lib.*libhdf5(_serial)?\\.a$") >= 0;
    const bool needs_aec = position_of(pool, command, "^/usr/lib.*libsz\\.a$") >= 0;
    const char *missing = zlib < 0                 ? "zlib"
                          : needs_szip && szip < 0 ? "szip"
                          : needs_aec && aec < 0   ? "libaec"
                                                   : NULL;
    const char *early = zlib >= 0 && zlib < hdf5   ? "zlib comes before HDF5"
                        : szip >= 0 && szip < hdf5 ? "szip comes before HDF5"
                        : aec >= 0 && aec < szip && position_of(pool, command, "lib(aec|sz)\\.a$") >= 0
                            ? "libaec comes before szip"
                            : NULL;
    if (missing || (early && ordered))
        dr_report(build->input, DR_HDF5_STATIC_DEPS_MISSING, command->place,
                  missing ? dr_format(pool, "HDF5 is linked statically without %s, which it calls.", missing)
                          : dr_format(pool, "HDF5 is linked statically, but %s, which calls it.", early),
                  "Add -lsz -laec -lz -ldl -lm after HDF5, in that order.");
}

/* An archive stands for the last member that has device code. */
static void record_archive(dr_build *build, const dr_command *command, const dr_object *member)
{
    for (int i = 0; i < command->inputs.count; i++)
        if (dr_ends(command->inputs.at[i], ".a"))
            record(build, command->inputs.at[i], member->relocatable, &member->targets);
}

static void record_object(dr_build *build, const dr_command *command, const dr_targets *targets)
{
    const char *source = dr_cuda_source(command);
    if (!source || command->tool != DR_NVCC || (build->from_log && !command->relocatable))
        return;
    const char *output = command->output
                             ? command->output
                             : dr_format(build->input->pool, "%.*so", (int)strlen(source) - 2, source);
    record(build, output, command->relocatable, command->targets.count ? targets : &command->targets);
}

void dr_check_link(dr_build *build, const dr_command *command, const dr_targets *targets)
{
    dr_pool *pool = build->input->pool;
    if (command->compiles_only && !command->device_link) {
        record_object(build, command, targets);
        return;
    }
    const bool by_nvcc = command->tool == DR_NVCC;
    const dr_object *last = NULL;
    int position = 0;
    for (int i = 0; i < command->inputs.count; i++) {
        const dr_object *object = object_of(build, command->inputs.at[i]);
        if (!object)
            continue;
        last = object;
        position = i;
        if (object->relocatable && by_nvcc && !command->more_targets)
            check_device_link(build, command, targets, object);
        if (object->relocatable && !by_nvcc && command->tool != DR_ARCHIVER)
            build->lacks_device_link = command->place;
    }
    if (last && command->tool == DR_ARCHIVER)
        record_archive(build, command, last);
    build->links_device_code |= by_nvcc;
    build->links_runtime |= (by_nvcc && !command->device_link) || position_of(pool, command, "cudart") >= 0;
    if (build->from_log || command->tool == DR_ARCHIVER || command->device_link)
        return;
    const char *words = dr_join(pool, command->words, " ");
    const bool ordered =
        !command->more_words && !strstr(words, "start-group") && !strstr(words, "no-as-needed");
    if (last && !by_nvcc)
        check_host_link(build, command, last, position, ordered);
    if (!command->more_words && !command->shared && !strstr(words, "-Wl,-l"))
        check_static_hdf5(build, command, ordered);
}

/* Which rule makes an object can be a guess, so these two are reported only if no link at all is right. */
void dr_finish_build(dr_build *build)
{
    if (build->lacks_runtime.line && !build->links_runtime)
        dr_report(build->input, DR_CUDA_LIBRARY_NOT_LINKED, build->lacks_runtime,
                  "The host compiler links objects that nvcc made, but not the CUDA runtime that they call.",
                  "Add -L$(CUDA_DIR)/lib64 -lcudart after the objects, or link with nvcc.");
    if (build->lacks_device_link.line && !build->links_device_code)
        dr_report(
            build->input, DR_DEVICE_LINK_MISSING, build->lacks_device_link,
            "The host compiler links objects that were compiled with -dc, and nothing device-links them.",
            "Link with nvcc, or add the object that nvcc -dlink makes of them, with the same -gencode "
            "flags.");
}
