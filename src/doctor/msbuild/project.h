/* A Visual Studio project, evaluated for one configuration as MSBuild does. */
#ifndef INS_DOCTOR_PROJECT_H
#define INS_DOCTOR_PROJECT_H

#include "doctor/build/build.h"
#include "doctor/msbuild/xml.h"

/* A property, a piece of metadata or an import. Maps of them have keys in lower case. */
typedef struct {
    const char *value;
    dr_place place;
} dr_setting;

typedef struct {
    const char *type, *path;
    dr_place place;
    dr_map metadata; /* its own */
} dr_project_item;

typedef struct {
    dr_input *input;
    dr_pool *pool;
    const char *configuration; /* "Release|x64" */
    dr_map properties;
    dr_map definitions; /* "type.name": metadata for every item of the type */
    dr_list items, imports;
    dr_list deferred; /* groups that are read once every property is known */
    bool incomplete;  /* an imported file is missing, and may set anything */
} dr_project;

dr_project dr_evaluate_project(dr_input *input, const dr_element *root, const char *configuration);

/* These give a setting whose value is "" if there is none. */
dr_setting dr_property(const dr_project *project, const char *name);
dr_setting dr_definition(const dr_project *project, const char *type, const char *name);
dr_setting dr_metadata(const dr_project *project, const dr_project_item *item,
                       const char *name); /* own, or its type's */

/* The checks of toolsets, runtimes and link-time code generation. */
void dr_check_msvc(const dr_project *project, int toolkit, bool debug);

#endif
