/* The commands that describe targets, and the compiler commands that follow from them. */
#include "doctor/cmake/cmake.h"

static const char keywords[] =
    "PUBLIC PRIVATE INTERFACE STATIC SHARED MODULE OBJECT WIN32 EXCLUDE_FROM_ALL BEFORE AFTER SYSTEM";

static void add_words(dr_cmake *cmake, dr_list *list, dr_list words)
{
    dr_list kept = {0};
    for (int i = 0; i < words.count; i++)
        if (!dr_among(words.at[i], keywords))
            dr_push(cmake->pool, &kept, words.at[i]);
    if (cmake->active == DR_YES)
        dr_push_all(cmake->pool, list, kept);
    else
        dr_push(cmake->pool, list, dr_either(cmake->pool, dr_join(cmake->pool, kept, " "), ""));
}

static void add_target(dr_cmake *cmake, const char *command, dr_list arguments)
{
    dr_pool *pool = cmake->pool;
    dr_cmake_target *target = DR_NEW(pool, dr_cmake_target);
    *target = (dr_cmake_target){.name = dr_item(arguments, 0),
                                .place = cmake->place,
                                .certain = cmake->active == DR_YES,
                                .is_program = dr_ends(command, "executable"),
                                .by_find_cuda = dr_starts(command, "cuda_")};
    dr_list sources = dr_from(arguments, 1);
    const int options = dr_index_of(sources, "OPTIONS");
    if (options >= 0) {
        add_words(cmake, &target->options, dr_from(sources, options + 1));
        sources.count = options;
    }
    if (dr_among(dr_item(sources, 0), "INTERFACE IMPORTED ALIAS"))
        return;
    add_words(cmake, &target->sources, sources);
    if (target->by_find_cuda) /* FindCUDA takes its flags at once, and no others */
        dr_push(pool, &target->options, dr_replace(pool, dr_cmake_text(cmake, "CUDA_NVCC_FLAGS"), ";", " "));
    else
        dr_push_all(pool, &target->options, cmake->options);
    dr_set(pool, &target->properties, "CUDA_ARCHITECTURES", dr_cmake_get(cmake, "CMAKE_CUDA_ARCHITECTURES"));
    dr_set(pool, &target->properties, "CUDA_SEPARABLE_COMPILATION",
           dr_get(pool, &cmake->variables, "CMAKE_CUDA_SEPARABLE_COMPILATION"));
    cmake->growing = (dr_map){0};
    dr_push(pool, &cmake->targets, target);
    dr_set(pool, &cmake->targets_by_name, target->name, target);
}

static void set_property(dr_cmake *cmake, bool of_targets, dr_list owners, const char *name,
                         const char *value)
{
    dr_pool *pool = cmake->pool;
    if (cmake->active == DR_MAYBE)
        value = DR_UNKNOWN;
    for (int i = 0; i < owners.count; i++) {
        dr_cmake_target *target = dr_get(pool, &cmake->targets_by_name, owners.at[i]);
        if (of_targets && target)
            dr_set(pool, &target->properties, name, value);
        if (!of_targets && dr_among(name, "LANGUAGE HEADER_FILE_ONLY"))
            dr_set(pool, &cmake->source_languages, dr_base_name(owners.at[i]), value);
    }
}

static void set_properties(dr_cmake *cmake, const char *command, dr_list arguments)
{
    const bool single = dr_equal(command, "set_property");
    const bool of_targets =
        single ? dr_equal(dr_item(arguments, 0), "TARGET") : strstr(command, "target") != NULL;
    const int at = dr_index_of(arguments, single ? "PROPERTY" : "PROPERTIES");
    const dr_list owners = {.at = arguments.at, .count = at};
    if (at >= 0 && single)
        set_property(cmake, of_targets, owners, dr_item(arguments, at + 1),
                     dr_index_of(owners, "APPEND") >= 0
                         ? DR_UNKNOWN
                         : dr_join(cmake->pool, dr_from(arguments, at + 2), ";"));
    for (int i = at + 1; at >= 0 && !single && i + 1 < arguments.count; i += 2)
        set_property(cmake, of_targets, owners, arguments.at[i], arguments.at[i + 1]);
}

bool dr_cmake_target_command(dr_cmake *cmake, const char *name, dr_list arguments)
{
    dr_cmake_target *target = dr_get(cmake->pool, &cmake->targets_by_name, dr_item(arguments, 0));
    const dr_list rest = dr_from(arguments, 1);
    if (dr_among(name, "add_executable add_library cuda_add_executable cuda_add_library"))
        add_target(cmake, name, arguments);
    else if (dr_among(name, "set_property set_target_properties set_source_files_properties"))
        set_properties(cmake, name, arguments);
    else if (dr_equal(name, "add_compile_options"))
        add_words(cmake, &cmake->options, arguments);
    else if (dr_among(name, "include_directories link_directories cuda_include_directories"))
        add_words(cmake, &cmake->folders, arguments);
    else if (!target)
        return false;
    else if (dr_equal(name, "target_sources"))
        add_words(cmake, &target->sources, rest);
    else if (dr_equal(name, "target_compile_options") && !target->by_find_cuda)
        add_words(cmake, &target->options, rest);
    else if (dr_among(name, "target_include_directories target_link_directories"))
        add_words(cmake, &target->folders, rest);
    else if (dr_equal(name, "target_link_libraries"))
        add_words(cmake, &target->libraries, rest);
    return true;
}

static dr_list evaluated(dr_cmake *cmake, dr_list list)
{
    return dr_split(cmake->pool, dr_cmake_generate(cmake, dr_join(cmake->pool, list, ";")), ";");
}

static const char *property(dr_cmake *cmake, const dr_cmake_target *target, const char *name)
{
    const char *value = dr_get(cmake->pool, &target->properties, name);
    return value ? dr_unmarked(cmake->pool, value) : "";
}

/* 80 gives a cubin and PTX, 80-real a cubin, and 80-virtual PTX. */
static void add_architectures(dr_pool *pool, dr_list *words, const char *architectures)
{
    const dr_list list = dr_split(pool, architectures, "; ");
    for (int i = 0; i < list.count && dr_cmake_truth(pool, list.at[i]); i++) {
        dr_match match;
        if (!dr_find(pool, "^(\\d+[af]?)(?:(-real)|(-virtual))?$", list.at[i], &match)) {
            dr_push(pool, words, DR_UNKNOWN);
            continue;
        }
        const char *sm = dr_group(pool, &match, 1);
        dr_push(pool, words,
                dr_format(pool, "-gencode=arch=compute_%s,code=%s,%s", sm,
                          match.start[3] ? "" : dr_format(pool, "sm_%s", sm),
                          match.start[2] ? "" : dr_format(pool, "compute_%s", sm)));
    }
}

static void add_flags(dr_pool *pool, dr_list *words, const char *flags)
{
    const dr_list commands =
        dr_split_shell(pool, dr_starts(flags, "SHELL:") ? flags + strlen("SHELL:") : flags);
    for (int i = 0; i < commands.count; i++)
        dr_push_all(pool, words, *(dr_list *)commands.items[i]);
}

static const char *compiler_of(dr_cmake *cmake, const dr_cmake_target *target)
{
    const char *root = dr_get(cmake->pool, &cmake->variables, "CUDA_TOOLKIT_ROOT_DIR");
    const char *compiler = dr_get(cmake->pool, &cmake->variables, "CMAKE_CUDA_COMPILER");
    if (target->by_find_cuda)
        compiler = root ? dr_format(cmake->pool, "%s/bin/nvcc", root) : NULL;
    return compiler && dr_is_known(compiler) ? compiler : DR_OPAQUE "/nvcc";
}

static dr_list compile_command(dr_cmake *cmake, const dr_cmake_target *target, const char *source)
{
    dr_pool *pool = cmake->pool;
    dr_list words = {0}, folders = evaluated(cmake, cmake->folders);
    dr_push(pool, &words, compiler_of(cmake, target));
    const char *host = dr_get(pool, &cmake->variables,
                              target->by_find_cuda ? "CUDA_HOST_COMPILER" : "CMAKE_CUDA_HOST_COMPILER");
    if (host)
        dr_push(pool, &words, dr_format(pool, "-ccbin=%s", host));
    if (!target->by_find_cuda) {
        dr_push(pool, &words, "-forward-unknown-to-host-compiler");
        add_flags(pool, &words, dr_cmake_text(cmake, "CMAKE_CUDA_FLAGS"));
        add_flags(pool, &words, dr_cmake_text(cmake, "CMAKE_CUDA_FLAGS_RELEASE"));
        add_architectures(pool, &words, property(cmake, target, "CUDA_ARCHITECTURES"));
    }
    const dr_list options = evaluated(cmake, target->options);
    for (int i = 0; i < options.count; i++)
        add_flags(pool, &words, options.at[i]);
    dr_push_all(pool, &folders, evaluated(cmake, target->folders));
    for (int i = 0; i < folders.count; i++)
        dr_push(pool, &words, dr_format(pool, "-I%s", folders.at[i]));
    dr_push(pool, &words, "-c");
    dr_push(pool, &words, source);
    return words;
}

static void check_compile(dr_cmake *cmake, const dr_cmake_target *target, const char *source)
{
    dr_pool *pool = cmake->pool;
    const dr_command *command =
        dr_check_words(&cmake->build, target->place, compile_command(cmake, target, source));
    if (command && command->relocatable && target->is_program && !target->by_find_cuda &&
        !cmake->incomplete && !dr_cmake_truth(pool, property(cmake, target, "CUDA_SEPARABLE_COMPILATION")) &&
        !dr_cmake_truth(pool, property(cmake, target, "CUDA_RESOLVE_DEVICE_SYMBOLS")))
        dr_report(
            cmake->build.input, DR_DEVICE_LINK_MISSING, target->place,
            dr_format(pool,
                      "A flag makes the device code of %s relocatable, but CMake is not told to link it.",
                      target->name),
            "Set the target's CUDA_SEPARABLE_COMPILATION property to ON, in place of the flag.");
}

/* Libraries given by path or name. Another target may bring any libraries of its own. */
static void check_libraries(dr_cmake *cmake, const dr_cmake_target *target)
{
    dr_pool *pool = cmake->pool;
    const dr_list libraries = evaluated(cmake, target->libraries);
    dr_list words = {0};
    dr_push(pool, &words, "c++");
    for (int i = 0; i < libraries.count; i++) {
        const char *name = libraries.at[i];
        const bool is_target = strstr(name, "::") || dr_get(pool, &cmake->targets_by_name, name);
        dr_push(pool, &words,
                is_target                          ? DR_OPAQUE
                : dr_matches(pool, "^\\w+$", name) ? dr_format(pool, "-l%s", name)
                                                   : name);
    }
    dr_check_words(&cmake->build, target->place, words);
}

static void check_target(dr_cmake *cmake, const dr_cmake_target *target)
{
    dr_pool *pool = cmake->pool;
    dr_input *input = cmake->build.input;
    const dr_list sources = evaluated(cmake, target->sources);
    const char *compiled = NULL;
    for (int i = 0; i < sources.count; i++) {
        const char *source = dr_unmarked(pool, sources.at[i]), *file = dr_base_name(source);
        if (!dr_ends(source, ".cu"))
            continue;
        const char *language = dr_get(pool, &cmake->source_languages, file);
        const char *shown = dr_is_known(source) ? source : dr_is_known(file) ? file : "Each .cu file";
        if (language && dr_among(language, "C CXX"))
            dr_report(input, DR_CUDA_COMPILED_AS_HOST, dr_locate(&cmake->build, "LANGUAGE", target->place),
                      dr_format(pool, "%s has its LANGUAGE set to %s, so the host compiler gets it.", shown,
                                language),
                      "Remove that property, and enable the CUDA language.");
        else if (!language && !target->by_find_cuda && !cmake->cuda && !cmake->incomplete)
            dr_report(
                input, DR_CU_FILE_NOT_BUILT, dr_locate(&cmake->build, file, target->place),
                dr_format(pool,
                          "%s is a source of %s, but the CUDA language is not enabled, so CMake skips it.",
                          shown, target->name),
                "Add CUDA to the languages of project(), or call enable_language(CUDA).");
        else if (!compiled)
            compiled = source;
    }
    if (compiled) /* its sources share their flags */
        check_compile(cmake, target, compiled);
    if (target->is_program)
        check_libraries(cmake, target);
}

void dr_cmake_check_targets(dr_cmake *cmake)
{
    cmake->build.debug_configuration = dr_equal_any_case(dr_cmake_text(cmake, "CMAKE_BUILD_TYPE"), "Debug");
    for (int i = 0; i < cmake->targets.count; i++) {
        const dr_cmake_target *target = cmake->targets.items[i];
        if (target->certain)
            check_target(cmake, target);
    }
}
