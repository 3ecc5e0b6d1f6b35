/* Checks the settings of a project that all its parts, and the projects beside it, must share. */
#include "doctor/msbuild/project.h"

#include "base/numbers.h"

static const struct {
    const char *name, *product;
    int oldest, newest; /* _MSC_VER */
} toolsets[] = {
    {"v100", "2010", 1600, 1600}, {"v110", "2012", 1700, 1700}, {"v120", "2013", 1800, 1800},
    {"v140", "2015", 1900, 1900}, {"v141", "2017", 1910, 1916}, {"v142", "2019", 1920, 1929},
    {"v143", "2022", 1930, 1949}, {"v145", "2026", 1950, 1959},
};

static const struct {
    const char *library, *flag;
} runtimes[] = {
    {"MultiThreaded", "MT"},
    {"MultiThreadedDebug", "MTd"},
    {"MultiThreadedDLL", "MD"},
    {"MultiThreadedDebugDLL", "MDd"},
};

/* What one configuration of a project builds with. */
typedef struct {
    const char *file, *runtime, *toolset; /* the last two may be NULL */
    bool is_library, whole_program, links_whole_program;
    dr_place runtime_place, link_place;
} part;

/* "MD" from either spelling; NULL if it is inherited or unknown. */
static const char *runtime_of(dr_setting setting)
{
    for (int i = 0; i < INS_COUNT(runtimes); i++)
        if (dr_equal(setting.value, runtimes[i].library) || dr_equal(setting.value, runtimes[i].flag))
            return runtimes[i].flag;
    return NULL;
}

static void check_toolset(const dr_project *project, int toolkit)
{
    const dr_setting toolset = dr_property(project, "PlatformToolset");
    const ins_toolkit_facts *facts = ins_toolkit_facts_of(toolkit);
    const bool allowed =
        strstr(dr_definition(project, "CudaCompile", "AdditionalOptions").value, "-allow-unsupported");
    for (int i = 0; facts && !allowed && i < INS_COUNT(toolsets); i++) {
        const bool too_new = toolsets[i].oldest > facts->max_msvc;
        if (dr_equal(toolset.value, toolsets[i].name) && (too_new || toolsets[i].newest < facts->min_msvc))
            dr_report(project->input, DR_HOST_COMPILER_UNSUPPORTED, toolset.place,
                      dr_format(project->pool, "Toolset %s (Visual Studio %s) is too %s for %s.",
                                toolset.value, toolsets[i].product, too_new ? "new" : "old",
                                dr_toolkit_name(project->pool, toolkit)),
                      too_new ? "Update the toolkit, or choose an older Platform Toolset."
                              : "Choose a newer Platform Toolset.");
    }
}

static void check_items(const dr_project *project, part *whole)
{
    const char *first = NULL; /* the file that sets the standard */
    const char *expected = whole->runtime;
    for (int i = 0; i < project->items.count; i++) {
        const dr_project_item *item = project->items.items[i];
        const bool cuda = dr_equal(item->type, "CudaCompile");
        if ((!cuda && !dr_equal(item->type, "ClCompile")) ||
            dr_equal(dr_metadata(project, item, "ExcludedFromBuild").value, "true"))
            continue;
        whole->whole_program |=
            !cuda && dr_equal(dr_metadata(project, item, "WholeProgramOptimization").value, "true");
        const dr_setting setting = dr_metadata(project, item, cuda ? "Runtime" : "RuntimeLibrary");
        const char *runtime = runtime_of(setting)       ? runtime_of(setting)
                              : *setting.value && !cuda ? NULL
                                                        : whole->runtime;
        if (runtime && !first) {
            first = item->path;
            expected = cuda && whole->runtime ? whole->runtime : runtime;
        }
        if (runtime && !dr_equal(runtime, expected))
            dr_report(project->input, DR_MSVC_RUNTIME_MISMATCH,
                      setting.place.line ? setting.place : item->place,
                      dr_format(project->pool, "In %s, %s is compiled with /%s, and other code with /%s.",
                                project->configuration, item->path, runtime, expected),
                      "Use one Runtime Library for all C++ files, and let CUDA C/C++ > Host > Runtime "
                      "Library inherit it.");
    }
}

static void check_ltcg(const dr_project *project, const part *compiled, const part *linked)
{
    if (compiled->whole_program && !linked->is_library && !linked->links_whole_program)
        dr_report(project->input, DR_MSVC_LTCG_MISSING, linked->link_place,
                  dr_format(project->pool,
                            "In %s, %s compiles with /GL, but the link has no /LTCG, so it starts twice.",
                            project->configuration, compiled->file),
                  "Set Linker > Optimization > Link Time Code Generation to Use, or turn Whole Program "
                  "Optimization off.");
}

/* Projects that are diagnosed together are taken to link their static libraries. */
static void check_pair(const dr_project *project, const part *library, const part *user)
{
    if (!library->is_library || user->is_library)
        return;
    check_ltcg(project, library, user);
    const bool runtimes_differ =
        library->runtime && user->runtime && !dr_equal(library->runtime, user->runtime);
    /* From v140 on, toolsets can be mixed. */
    const bool toolsets_differ = library->toolset && user->toolset &&
                                 !dr_equal(library->toolset, user->toolset) &&
                                 ins_min(dr_number(library->toolset + 1), dr_number(user->toolset + 1)) < 140;
    if (runtimes_differ || toolsets_differ)
        dr_report(project->input, DR_MSVC_RUNTIME_MISMATCH, library->runtime_place,
                  dr_format(project->pool, "In %s, %s is built with %s, but %s with %s.",
                            project->configuration, library->file,
                            runtimes_differ ? library->runtime : library->toolset, user->file,
                            runtimes_differ ? user->runtime : user->toolset),
                  "Build every project with one toolset and one Runtime Library.");
}

static part *describe(const dr_project *project, bool debug)
{
    dr_pool *pool = project->pool;
    const dr_setting runtime = dr_definition(project, "ClCompile", "RuntimeLibrary");
    const dr_setting link = dr_definition(project, "Link", "LinkTimeCodeGeneration");
    const dr_setting compile = dr_definition(project, "ClCompile", "WholeProgramOptimization");
    const char *toolset = dr_property(project, "PlatformToolset").value;
    const char *debug_libraries = dr_property(project, "UseDebugLibraries").value;
    /* The property turns on both /GL and /LTCG, unless the compiler or the linker says otherwise. */
    const bool both = dr_equal(dr_property(project, "WholeProgramOptimization").value, "true");
    part *whole = DR_NEW(pool, part);
    *whole = (part){
        .file = project->input->name,
        .runtime = runtime_of(runtime),
        .toolset = dr_matches(pool, "^v\\d+$", toolset) ? toolset : NULL,
        .is_library = dr_equal(dr_property(project, "ConfigurationType").value, "StaticLibrary"),
        .whole_program = both && !*compile.value,
        .links_whole_program = *link.value ? !dr_equal(link.value, "Default") : both || project->incomplete,
        .runtime_place = runtime.place,
        .link_place = link.place.line ? link.place : compile.place,
    };
    if (!*runtime.value && !project->incomplete && (*debug_libraries || !debug))
        whole->runtime = dr_equal(debug_libraries, "true") ? "MDd" : "MD";
    whole->links_whole_program |=
        dr_matches(pool, "(?i)[/-]LTCG", dr_definition(project, "Link", "AdditionalOptions").value);
    return whole;
}

void dr_check_msvc(const dr_project *project, int toolkit, bool debug)
{
    part *whole = describe(project, debug);
    check_toolset(project, toolkit);
    check_items(project, whole);
    check_ltcg(project, whole, whole);

    dr_session *session = project->input->session;
    dr_list *others = dr_get(&session->pool, &session->projects, project->configuration);
    if (!others)
        dr_set(&session->pool, &session->projects, project->configuration,
               others = DR_NEW(&session->pool, dr_list));
    for (int i = 0; i < others->count; i++) {
        dr_spend(project->pool, 0);
        check_pair(project, others->items[i], whole);
        check_pair(project, whole, others->items[i]);
    }
    dr_push(&session->pool, others, whole);
}
