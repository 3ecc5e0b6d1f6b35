/* Evaluates CMake files to the commands that their targets would run. */
#ifndef INS_DOCTOR_CMAKE_H
#define INS_DOCTOR_CMAKE_H

#include "doctor/build/build.h"

/* A word keeps its opening quote, or "[" if it is a bracket argument, or else has a space before it. */
typedef struct {
    dr_place place;
    const char *name; /* in lower case */
    const char *text;
    dr_list words;
    int next; /* for a statement that opens a block or a branch: the index of the one that closes it */
} dr_cmake_statement;

typedef struct {
    const char *name;
    dr_place place;
    dr_list sources, options, folders, libraries;
    dr_map properties;
    bool is_program, by_find_cuda;
    bool certain;
} dr_cmake_target;

typedef struct {
    dr_build build;
    dr_pool *pool;
    dr_map variables, growing, functions;
    dr_map targets_by_name, source_languages;
    dr_list targets;          /* of the folder being read */
    dr_list options, folders; /* the same */
    dr_list packages;         /* whose variables are set out of sight */
    dr_list *for_parent;      /* names and values that set(PARENT_SCOPE) leaves */
    dr_place place;           /* of the statement being run */
    dr_truth active;          /* whether it takes effect */
    dr_truth cuda;            /* whether the language is enabled */
    bool leaving;             /* return() was called */
    bool looked_for_cuda;     /* by check_language() */
    bool incomplete;          /* code that was not seen may set any variable */
} dr_cmake;

dr_list dr_cmake_parse(dr_input *input, const char *file, const char *text);
void dr_cmake_run(dr_cmake *cmake, dr_list statements, int first, int end);

const char *dr_cmake_get(dr_cmake *cmake, const char *name);  /* NULL if it is not set */
const char *dr_cmake_text(dr_cmake *cmake, const char *name); /* "" if it is not set */
void dr_cmake_set(dr_cmake *cmake, const char *name, const char *value);
void dr_cmake_append(dr_cmake *cmake, const char *name, const char *separator, const char *more);
/* Expands variables and splits lists. With `keep_quotes`, a quoted word still starts with its quote. */
dr_list dr_cmake_expand(dr_cmake *cmake, dr_list words, bool keep_quotes);
dr_truth dr_cmake_condition(dr_cmake *cmake, dr_list words);
dr_truth dr_cmake_truth(dr_pool *pool, const char *value);
/* Evaluates the $<...> in a list, for CUDA sources. */
const char *dr_cmake_generate(dr_cmake *cmake, const char *text);

/* Each returns whether the command is one of its own. */
bool dr_cmake_variable_command(dr_cmake *cmake, const char *name, dr_list arguments);
bool dr_cmake_target_command(dr_cmake *cmake, const char *name, dr_list arguments);
/* Checks the targets of a folder, once all of it has been read. */
void dr_cmake_check_targets(dr_cmake *cmake);

#endif
