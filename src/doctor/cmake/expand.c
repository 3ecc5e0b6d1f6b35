/* CMake's variables, conditions and generator expressions. */
#include "doctor/cmake/cmake.h"

#include <stdlib.h>

/* Stands for what CMake or a package would set. NULL if nothing would. */
static const char *set_out_of_sight(dr_cmake *cmake, const char *name)
{
    dr_pool *pool = cmake->pool;
    const int toolkit = cmake->build.input->setup.toolkit;
    if (toolkit &&
        dr_among(name, "CMAKE_CUDA_COMPILER_VERSION CUDA_VERSION CUDAToolkit_VERSION CUDA_VERSION_STRING"))
        return dr_format(pool, "%d.%d", INS_CUDA_MAJOR(toolkit), INS_CUDA_MINOR(toolkit));
    if (toolkit && dr_among(name, "CUDA_VERSION_MAJOR CUDAToolkit_VERSION_MAJOR"))
        return dr_format(pool, "%d", INS_CUDA_MAJOR(toolkit));
    if (cmake->incomplete || !dr_is_known(name))
        return DR_UNKNOWN;
    if (dr_matches(pool, "^(CMAKE_CUDA|CUDA_NVCC)_(FLAGS|ARCHITECTURES)|^CMAKE_BUILD_TYPE$|^CUDA_ARCH", name))
        return NULL;
    if (dr_matches(pool,
                   "^(CMAKE_|PROJECT_|MSVC|(WIN32|UNIX|APPLE|LINUX|MINGW)$)|_(FOUND|SOURCE_DIR|BINARY_DIR)$",
                   name))
        return DR_OPAQUE;
    const char *lower = dr_lower(pool, name);
    for (int i = 0; i < cmake->packages.count; i++) {
        dr_spend(pool, 0);
        if (dr_starts(lower, cmake->packages.at[i]))
            return DR_OPAQUE;
    }
    return NULL;
}

const char *dr_cmake_get(dr_cmake *cmake, const char *name)
{
    const char *value = dr_get(cmake->pool, &cmake->variables, name);
    return value ? value : set_out_of_sight(cmake, name);
}

const char *dr_cmake_text(dr_cmake *cmake, const char *name)
{
    const char *value = dr_cmake_get(cmake, name);
    return value ? value : "";
}

void dr_cmake_set(dr_cmake *cmake, const char *name, const char *value)
{
    if (cmake->active == DR_MAYBE)
        value = dr_either(cmake->pool, dr_cmake_text(cmake, name), value ? value : "");
    dr_set(cmake->pool, &cmake->variables, name, value);
}

void dr_cmake_append(dr_cmake *cmake, const char *name, const char *separator, const char *more)
{
    dr_pool *pool = cmake->pool;
    const char *old = dr_cmake_text(cmake, name);
    if (cmake->active == DR_MAYBE)
        more = dr_format(pool, "%s%s", *separator ? "" : " ", dr_either(pool, more, ""));
    dr_set(pool, &cmake->variables, name, dr_extend(pool, &cmake->growing, name, old, separator, more));
}

/* Expands up to the end, or in a name up to its closing brace. Returns where it stopped. */
static const char *expand(dr_cmake *cmake, const char *at, bool in_name, dr_buffer *out)
{
    dr_pool *pool = cmake->pool;
    dr_descend(pool, "variables");
    while (*at && !(in_name && *at == '}')) {
        const bool environment = dr_starts(at, "$ENV{");
        if (environment || dr_starts(at, "${") || dr_starts(at, "$CACHE{")) {
            dr_buffer inner = {.pool = pool};
            at = expand(cmake, strchr(at, '{') + 1, true, &inner);
            at += *at != 0;
            const char *name = dr_unmarked(pool, dr_text(&inner));
            const char *value = !environment                      ? dr_cmake_text(cmake, name)
                                : dr_equal(name, "HOME")          ? DR_OPAQUE
                                : cmake->build.input->setup.local ? getenv(name)
                                                                  : NULL;
            dr_put(out, dr_mark_if_empty(pool, name, value ? value : ""));
        } else if (*at == '\\' && at[1]) {
            dr_put_bytes(out, strchr("nt", at[1]) ? " " : at + 1, at[1] != '\n');
            at += 2;
        } else {
            dr_put_bytes(out, at++, 1);
        }
    }
    dr_ascend(pool);
    return at;
}

dr_list dr_cmake_expand(dr_cmake *cmake, dr_list words, bool keep_quotes)
{
    dr_pool *pool = cmake->pool;
    dr_list arguments = {0};
    for (int i = 0; i < words.count; i++) {
        const char *word = words.at[i];
        dr_buffer out = {.pool = pool};
        dr_put(&out, keep_quotes && *word != ' ' ? "\"" : "");
        if (*word == '[')
            dr_put(&out, word + 1);
        else
            expand(cmake, word + 1, false, &out);
        const dr_list parts = *word == ' ' ? dr_split(pool, dr_text(&out), ";") : (dr_list){0};
        for (int p = 0; p < parts.count; p++)
            if (*dr_unmarked(pool, parts.at[p]))
                dr_push(pool, &arguments, parts.at[p]);
        if (*word != ' ')
            dr_push(pool, &arguments, dr_text(&out));
    }
    return arguments;
}

dr_truth dr_cmake_truth(dr_pool *pool, const char *value)
{
    value = dr_unmarked(pool, value);
    if (!dr_is_known(value))
        return DR_MAYBE;
    return dr_truth_of(!dr_matches(pool, "(?i)^(0|off|no?|false|ignore|)$|notfound$", value));
}

/* An unquoted word names a variable, if there is one. */
static const char *operand(dr_cmake *cmake, const char *word)
{
    const bool is_name = dr_matches(cmake->pool, "^[A-Za-z_]\\w*$", word);
    const char *value = is_name ? dr_cmake_get(cmake, word) : NULL;
    return dr_unmarked(cmake->pool, value ? value : word + (*word == '"'));
}

static dr_truth compare(dr_cmake *cmake, dr_list words)
{
    const char *a = operand(cmake, words.at[0]), *how = words.at[1], *b = operand(cmake, words.at[2]);
    if (!dr_is_known(a) || !dr_is_known(b))
        return DR_MAYBE;
    if (dr_equal(how, "IN_LIST"))
        return dr_truth_of(dr_index_of(dr_split(cmake->pool, b, ";"), a) >= 0);
    if (dr_equal(how, "MATCHES")) /* only a pattern that is plain text */
        return dr_matches(cmake->pool, "^\\w+$", b) ? dr_truth_of(strstr(a, b)) : DR_MAYBE;
    if (!dr_matches(cmake->pool, "^(STR|VERSION_)?(LESS|GREATER|EQUAL)", how))
        return DR_MAYBE;
    const int order = dr_starts(how, "STR") ? strcmp(a, b) : dr_compare_versions(a, b);
    return dr_truth_of(strstr(how, order < 0 ? "LESS" : order > 0 ? "GREATER" : "EQUAL"));
}

static dr_truth test(void *context, dr_list words)
{
    dr_cmake *cmake = context;
    const char *first = dr_item(words, 0);
    if (words.count == 3)
        return compare(cmake, words);
    if (words.count == 2 && dr_equal(first, "DEFINED") && !strchr(words.at[1], '{')) {
        const char *value = dr_cmake_get(cmake, words.at[1]);
        return value && !dr_is_known(value) ? DR_MAYBE : dr_truth_of(value);
    }
    if (words.count > 1 || !dr_is_known(first))
        return DR_MAYBE;
    /* Whoever asks the doctor is building with CUDA. */
    if (dr_among(first, "CUDA_FOUND CUDAToolkit_FOUND") ||
        (dr_equal(first, "CMAKE_CUDA_COMPILER") && cmake->looked_for_cuda))
        return DR_YES;
    if (dr_matches(cmake->pool, "(?i)^\"?([1-9]\\d*|on|y(es)?|true)$", first))
        return DR_YES;
    if (*first == '"' || !dr_cmake_truth(cmake->pool, first))
        return DR_NO;
    return dr_cmake_truth(cmake->pool, dr_cmake_text(cmake, first));
}

dr_truth dr_cmake_condition(dr_cmake *cmake, dr_list words)
{
    dr_list arguments = dr_cmake_expand(cmake, words, true);
    for (int i = 0; i < arguments.count; i++)
        arguments.at[i] = dr_unmarked(cmake->pool, arguments.at[i]);
    return dr_evaluate(cmake->pool, arguments, test, cmake);
}

/* The value of $<name:text>. Without a build type, the build is taken to be Release. */
static const char *generated(dr_cmake *cmake, const char *name, const char *text)
{
    static const char *const digits[] = {[DR_NO] = "0", [DR_MAYBE] = DR_OPAQUE, [DR_YES] = "1"};
    dr_pool *pool = cmake->pool;
    const dr_list parts = dr_split(pool, text, ",");
    if (dr_among(name, "0 INSTALL_INTERFACE DEVICE_LINK"))
        return "";
    if (dr_among(name, "1 BUILD_INTERFACE LINK_ONLY"))
        return text;
    if (dr_among(name, "COMPILE_LANGUAGE COMPILE_LANG_AND_ID"))
        return digits[dr_truth_of(dr_index_of(parts, "CUDA") >= 0 && dr_index_of(parts, "Clang") < 0)];
    if (dr_equal(name, "CONFIG") && parts.count)
        return digits[dr_truth_of(
            dr_matches(pool, cmake->build.debug_configuration ? "(?i)debug" : "(?i)release", text))];
    if (!dr_among(name, "AND OR NOT BOOL"))
        return dr_either(pool, text, "");
    dr_truth truth = dr_cmake_truth(pool, dr_item(parts, 0));
    for (int i = 1; i < parts.count; i++)
        truth = (dr_equal(name, "AND") ? dr_and : dr_or)(truth, dr_cmake_truth(pool, parts.at[i]));
    return digits[dr_equal(name, "NOT") ? dr_not(truth) : truth];
}

static const char *generate(dr_cmake *cmake, const char *at, const char *stops, dr_buffer *out)
{
    dr_descend(cmake->pool, "generator expressions");
    while (*at && !strchr(stops, *at)) {
        if (!dr_starts(at, "$<")) {
            dr_put_bytes(out, at++, 1);
            continue;
        }
        dr_buffer name = {.pool = cmake->pool}, text = name;
        at = generate(cmake, at + 2, ":>", &name);
        if (*at == ':')
            at = generate(cmake, at + 1, ">", &text);
        at += *at != 0;
        dr_put(out, generated(cmake, dr_text(&name), dr_text(&text)));
    }
    dr_ascend(cmake->pool);
    return at;
}

const char *dr_cmake_generate(dr_cmake *cmake, const char *text)
{
    dr_buffer out = {.pool = cmake->pool};
    generate(cmake, text, "", &out);
    return dr_text(&out);
}
