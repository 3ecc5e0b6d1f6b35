/* The commands that set variables. */
#include "doctor/cmake/cmake.h"

static void run_set(dr_cmake *cmake, dr_list arguments)
{
    dr_pool *pool = cmake->pool;
    const char *name = dr_item(arguments, 0);
    dr_list values = dr_from(arguments, 1);
    const int cache = dr_index_of(values, "CACHE"), parent = dr_index_of(values, "PARENT_SCOPE");
    const bool forced = dr_index_of(values, "FORCE") >= 0 || dr_index_of(values, "INTERNAL") >= 0;
    if (cache >= 0 && !forced && dr_get(pool, &cmake->variables, name))
        return;
    values.count = cache >= 0 ? cache : parent >= 0 ? parent : values.count;
    const char *value = values.count ? dr_join(pool, values, ";") : NULL;
    if (parent < 0)
        dr_cmake_set(cmake, name, value);
    if ((parent >= 0 || cache >= 0) && cmake->for_parent) {
        dr_push(pool, cmake->for_parent, name);
        dr_push(pool, cmake->for_parent,
                cmake->active == DR_YES || !value ? value : dr_either(pool, value, ""));
    }
}

/* For a command that is not evaluated: any word that looks like a variable may be its result. */
static void forget_results(dr_cmake *cmake, dr_list arguments, const char *mark)
{
    for (int i = 0; i < arguments.count; i++)
        if (dr_matches(cmake->pool, "^[A-Za-z_]\\w*$", arguments.at[i]))
            dr_set(cmake->pool, &cmake->variables, arguments.at[i], mark);
}

static void run_list(dr_cmake *cmake, dr_list arguments)
{
    dr_pool *pool = cmake->pool;
    const char *how = dr_item(arguments, 0), *name = dr_item(arguments, 1);
    const dr_list rest = dr_from(arguments, 2);
    if (dr_among(how, "APPEND PREPEND")) {
        dr_cmake_append(cmake, name, ";", dr_join(pool, rest, ";"));
    } else if (dr_equal(how, "REMOVE_ITEM")) {
        const dr_list items = dr_split(pool, dr_cmake_text(cmake, name), ";");
        dr_list kept = {0};
        dr_spend(pool, (size_t)items.count * (size_t)rest.count);
        for (int i = 0; i < items.count; i++)
            if (dr_index_of(rest, items.at[i]) < 0)
                dr_push(pool, &kept, items.at[i]);
        dr_cmake_set(cmake, name, dr_join(pool, kept, ";"));
    } else if (dr_among(how, "GET LENGTH FIND JOIN SUBLIST")) {
        dr_cmake_set(cmake, dr_item(arguments, arguments.count - 1), DR_UNKNOWN);
    } else if (!dr_among(how, "REMOVE_DUPLICATES SORT REVERSE")) {
        forget_results(cmake, dr_from(arguments, 1), DR_UNKNOWN);
    }
}

static void run_string(dr_cmake *cmake, dr_list arguments)
{
    dr_pool *pool = cmake->pool;
    const char *how = dr_item(arguments, 0), *second = dr_item(arguments, 1);
    if (dr_equal(how, "APPEND"))
        dr_cmake_append(cmake, second, "", dr_join(pool, dr_from(arguments, 2), ""));
    else if (dr_equal(how, "CONCAT"))
        dr_cmake_set(cmake, second, dr_join(pool, dr_from(arguments, 2), ""));
    else if (dr_equal(how, "REPLACE"))
        dr_cmake_set(cmake, dr_item(arguments, 3),
                     dr_replace(pool, dr_unmarked(pool, dr_join(pool, dr_from(arguments, 4), ";")), second,
                                dr_item(arguments, 2)));
    else
        forget_results(cmake, dr_from(arguments, 1), DR_UNKNOWN);
}

static void run_glob(dr_cmake *cmake, dr_list arguments)
{
    dr_list files = {0};
    for (int i = 2; i < arguments.count; i++)
        dr_push(cmake->pool, &files, dr_matching_files(cmake->pool, arguments.at[i]));
    dr_cmake_set(cmake, dr_item(arguments, 1), dr_join(cmake->pool, files, ";"));
}

bool dr_cmake_variable_command(dr_cmake *cmake, const char *name, dr_list arguments)
{
    dr_pool *pool = cmake->pool;
    const char *first = dr_item(arguments, 0);
    if (dr_equal(name, "set"))
        run_set(cmake, arguments);
    else if (dr_equal(name, "unset"))
        dr_cmake_set(cmake, first, NULL);
    else if (dr_equal(name, "option") && !dr_get(pool, &cmake->variables, first))
        dr_cmake_set(cmake, first, arguments.count > 2 ? arguments.at[2] : "OFF");
    else if (dr_equal(name, "list"))
        run_list(cmake, arguments);
    else if (dr_equal(name, "string"))
        run_string(cmake, arguments);
    else if (dr_equal(name, "file") && dr_starts(first, "GLOB"))
        run_glob(cmake, arguments);
    else if (dr_among(name, "find_package pkg_check_modules pkg_search_module cmake_parse_arguments"))
        dr_push(pool, &cmake->packages, dr_starts(first, "CUDA") ? "cuda" : dr_lower(pool, first));
    else if (dr_matches(pool,
                        "^(find_|check_(?!language)|get_filename|aux_source|cmake_path|cmake_dependent)",
                        name))
        forget_results(cmake, arguments, DR_OPAQUE);
    else if (dr_matches(pool,
                        "^(get_|try_|file$|math$|execute_process|separate_arguments|cuda_(select|detect))",
                        name))
        forget_results(cmake, arguments, DR_UNKNOWN);
    else
        return false;
    return true;
}
