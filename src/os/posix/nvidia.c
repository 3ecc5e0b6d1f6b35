#define _POSIX_C_SOURCE 200809L
#include "os/nvidia.h"

#include "base/numbers.h"
#include "os/library.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *const ins_nvidia_driver_names[] = {
    "/usr/lib/wsl/lib/libcuda.so.1", /* first, as a Linux driver installed under WSL hides it and cannot work
                                      */
    "libcuda.so.1",
    "/usr/local/nvidia/lib64/libcuda.so.1", /* Kubernetes */
    "/.singularity.d/libs/libcuda.so.1",    /* Apptainer */
    "/run/opengl-driver/lib/libcuda.so.1",  /* NixOS */
    NULL,
};

void ins_nvidia_driver_number(const ins_path *library, char *text, size_t size)
{
    static const char stem[] = "/libcuda.so.";
    const char *found = strstr(library->text, stem), *number = found ? found + strlen(stem) : "";
    snprintf(text, size, "%s", strspn(number, "0123456789") >= 3 ? number : "");
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

const char *ins_nvidia_driver_advice(void)
{
    if (exists("/dev/dxg") || getenv("WSL_DISTRO_NAME"))
        return "Under WSL 2, install NVIDIA's driver in Windows, not in Linux, and run 'wsl --shutdown'";
    if (exists("/.singularity.d"))
        return "Start this container with 'apptainer run --nv'";
    if (exists("/.dockerenv") || exists("/run/.containerenv"))
        return "If the host has an NVIDIA GPU, start this container with '--gpus all'";
    if (exists("/proc/driver/nvidia/version"))
        return "Its kernel module is loaded, so install the driver's CUDA library (libcuda1 or "
               "libnvidia-compute)";
    return "If this machine has an NVIDIA GPU, install its driver; on a cluster, run on a GPU node";
}

typedef struct {
    ins_nvidia_visitor *visit;
    void *context;
} search;

static bool visit_library(void *context, const ins_folder_entry *entry)
{
    const search *s = context;
    return s->visit(s->context, entry->path);
}

static bool visit_folder(void *context, const ins_folder_entry *entry)
{
    return ins_folder_search(entry->path, "libnvrtc.so.[0-9]*", visit_library, context);
}

/* Where the libraries are under the top of a toolkit, a Python or conda environment, or our own archive. */
static bool visit_top(void *context, const ins_folder_entry *entry)
{
    static const char *const layouts[] = {
        ".",
        "lib64",
        "lib",
        "lib/*-linux-gnu",
        "targets/*/lib",
        "nvidia/cu*/lib", /* pip: cuda_nvrtc up to 12, then cu13 */
        "lib*/python3*/*-packages/nvidia/cu*/lib",
    };
    for (int i = 0; i < INS_COUNT(layouts); i++)
        if (!ins_folder_search(entry->path, layouts[i], visit_folder, context))
            return false;
    return true;
}

bool ins_nvidia_search_folder(const char *folder, ins_nvidia_visitor *visit, void *context)
{
    return visit_top(&(search){visit, context}, &(ins_folder_entry){.path = folder});
}

static bool search_top(const search *s, const char *top)
{
    return ins_nvidia_search_folder(top, s->visit, s->context);
}

/* Whether a folder's parent is the top of an installation. Any other parent, such as /tmp, is not trusted. */
static bool is_under_top(const char *folder)
{
    const char *name = strrchr(folder, '/');
    return name && (!strcmp(name, "/bin") || !strcmp(name, "/lib") || !strcmp(name, "/lib64"));
}

static bool search_around_self(search *s)
{
    ins_path path;
    if (!ins_own_path(&path))
        return true;
    bool is_ours = true;
    for (int level = 0; ins_path_to_parent(&path) && *path.text; level++) {
        if ((is_ours || strstr(strrchr(path.text, '/'), "-packages")) && !search_top(s, path.text))
            return false;
        is_ours = level == 0 && is_under_top(path.text);
    }
    return true;
}

static bool search_variables(search *s)
{
    static const char *const tops[] = {"VIRTUAL_ENV", "CONDA_PREFIX", "CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"};
    for (int i = 0; i < INS_COUNT(tops); i++) {
        const char *top = getenv(tops[i]);
        if (top && *top && !search_top(s, top))
            return false;
    }
    return true;
}

static bool search_system_loader(search *s)
{
    static const char *const names[] = {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2",
                                        "libnvrtc.so"};
    for (int i = 0; i < INS_COUNT(names); i++)
        if (!s->visit(s->context, names[i]))
            return false;
    return true;
}

static bool search_list(const search *s, const char *list, bool of_programs)
{
    for (const char *rest = list; rest && *rest; rest += *rest == ':') {
        const size_t length = strcspn(rest, ":");
        ins_path top;
        if (*rest == '/' && ins_path_format(&top, "%.*s", (int)(length - (rest[length - 1] == '/')), rest) &&
            (!of_programs || (is_under_top(top.text) && ins_path_to_parent(&top))) &&
            !search_top(s, top.text))
            return false;
        rest += length;
    }
    return true;
}

/* A toolkit or a Python as `module load` leaves it. */
static bool search_lists(search *s)
{
    return search_list(s, getenv("PATH"), true) && search_list(s, getenv("PYTHONPATH"), false);
}

static bool search_usual_folders(search *s)
{
    static const char *const tops[] = {
        "usr/local/cuda*", "opt/cuda*", "usr/lib/cuda", "opt/nvidia/hpc_sdk/*/*/cuda/*",
        "opt/conda",       "usr/local", "usr",
    };
    static const char *const at_home[] = {".local", ".pyenv/versions/*", "mini[cf]o*3", "anaconda3"};
    const char *home = getenv("HOME");
    for (int i = 0; home && i < INS_COUNT(at_home); i++)
        if (!ins_folder_search(home, at_home[i], visit_top, s))
            return false;
    for (int i = 0; i < INS_COUNT(tops); i++)
        if (!ins_folder_search("", tops[i], visit_top, s))
            return false;
    return true;
}

void ins_nvidia_search(ins_nvidia_visitor *visit, void *context)
{
    static bool (*const steps[])(search *) = {search_around_self, search_variables, search_system_loader,
                                              search_lists, search_usual_folders};
    search s = {visit, context};
    for (int i = 0; i < INS_COUNT(steps); i++)
        if (!steps[i](&s))
            return;
}

void ins_nvidia_builtins_name(int major, int minor, ins_path *name)
{
    ins_path_format(name, "libnvrtc-builtins.so.%d.%d", major, minor);
}
