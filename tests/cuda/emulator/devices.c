/* The fake driver's GPUs, contexts and modules. The settings are described in docs/gpu.md. */
#define _GNU_SOURCE
#include "emulator.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct cu_context gpus[16];
static int gpu_count;
static _Thread_local cu_context current;

cu_result misuse(cu_result result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("emulator: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return result;
}

long setting(const char *name, long otherwise)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : otherwise;
}

cu_context current_context(void)
{
    return current && current->holders > 0 ? current : NULL;
}

int most_shared_bytes(const struct cu_context *gpu)
{
    return (gpu->sm == 90 || gpu->sm == 100 ? 227 : gpu->sm >= 80 ? 99 : gpu->sm >= 70 ? 64 : 48) << 10;
}

cu_result cuDriverGetVersion(int *version)
{
    *version = (int)setting("EMULATOR_DRIVER", 13000);
    return 0;
}

static struct cu_context parse_gpu(const char *text)
{
    char *state;
    struct cu_context gpu = {.sm = (int)strtol(text, &state, 10)};
    if (!strncmp(state, ":exclusive", 10))
        gpu.compute_mode = CU_MODE_EXCLUSIVE_PROCESS;
    else if (!strncmp(state, ":busy", 5))
        gpu.compute_mode = CU_MODE_EXCLUSIVE_PROCESS, gpu.refusal = CU_DEVICE_UNAVAILABLE;
    else if (!strncmp(state, ":prohibited", 11))
        gpu.compute_mode = CU_MODE_PROHIBITED, gpu.refusal = CU_DEVICE_UNAVAILABLE;
    else if (!strncmp(state, ":full", 5))
        gpu.refusal = CU_OUT_OF_MEMORY;
    else if (*state == ':')
        gpu.percent_taken = (int)strtol(state + 1, NULL, 10);
    return gpu;
}

cu_result cuInit(unsigned flags)
{
    const cu_result result = flags ? INVALID_VALUE : (cu_result)setting("EMULATOR_INIT_RESULT", 0);
    if (result || gpu_count)
        return result;
    const char *named = getenv("EMULATOR_GPUS"), *list = named ? named : "90";
    for (; *list && gpu_count < (int)(sizeof gpus / sizeof *gpus); list += *list == ',') {
        gpus[gpu_count++] = parse_gpu(list);
        list += strcspn(list, ",");
    }
    return gpu_count ? 0 : CU_NO_DEVICE;
}

cu_result cuGetErrorString(cu_result result, const char **words)
{
    *words = result ? "emulated error" : "no error";
    return 0;
}

cu_result cuDeviceGetCount(int *count)
{
    *count = gpu_count;
    return gpu_count ? 0 : CU_NOT_INITIALIZED;
}

cu_result cuDeviceGet(int *device, int number)
{
    *device = number;
    return number >= 0 && number < gpu_count ? 0 : CU_INVALID_DEVICE;
}

cu_result cuDeviceGetName(char *name, int size, int device)
{
    snprintf(name, (size_t)size, "Emulated sm_%d", gpus[device].sm);
    return 0;
}

cu_result cuDeviceGetAttribute(int *value, int which, int device)
{
    const struct cu_context *gpu = &gpus[device];
    switch (which) {
    case CU_DEVICE_MULTIPROCESSORS: *value = (int)setting("EMULATOR_MULTIPROCESSORS", 4); return 0;
    case CU_DEVICE_COMPUTE_MODE: *value = gpu->compute_mode; return 0;
    case CU_DEVICE_L2_BYTES: *value = (int)setting("EMULATOR_L2_KB", 50 << 10) << 10; return 0;
    case CU_DEVICE_MAJOR: *value = gpu->sm / 10; return 0;
    case CU_DEVICE_MINOR: *value = gpu->sm % 10; return 0;
    case CU_DEVICE_OPT_IN_SHARED_BYTES: *value = most_shared_bytes(gpu); return 0;
    default: return misuse(INVALID_VALUE, "device attribute %d is not emulated", which);
    }
}

cu_result cuDevicePrimaryCtxRetain(cu_context *context, int device)
{
    if (gpus[device].refusal)
        return gpus[device].refusal;
    *context = &gpus[device];
    gpus[device].holders++;
    return 0;
}

cu_result cuDevicePrimaryCtxRelease_v2(int device)
{
    return gpus[device].holders-- > 0 ? 0 : misuse(INVALID_CONTEXT, "a context was released twice");
}

cu_result cuCtxSetCurrent(cu_context context)
{
    current = context;
    return 0;
}

struct cu_module {
    int file; /* stays open, so that no other module gets the same name */
    void *library;
    struct cu_function function;
};

static cu_result check_image(const emulated_image *image)
{
    int driver;
    cuDriverGetVersion(&driver);
    if (memcmp(image->magic, EMULATED_MAGIC, sizeof image->magic) != 0)
        return misuse(CU_INVALID_IMAGE, "this image is not from the emulator's NVRTC");
    if (image->architecture > current->sm || (!image->is_ptx && image->architecture / 10 != current->sm / 10))
        return CU_NO_BINARY_FOR_GPU;
    if (image->is_ptx)
        return image->compiler_version > driver ? CU_UNSUPPORTED_PTX_VERSION : 0;
    return image->compiler_version / 1000 > driver / 1000 ? CU_INVALID_IMAGE : 0;
}

cu_result cuModuleLoadData(cu_module *out, const void *data)
{
    REQUIRE_CONTEXT();
    const emulated_image *image = data;
    const cu_result unfit = check_image(image);
    if (unfit)
        return unfit;
    cu_module module = *out = calloc(1, sizeof *module);
    if (!module)
        return CU_OUT_OF_MEMORY;
    module->file = memfd_create("kernel", MFD_CLOEXEC);
    char name[64];
    snprintf(name, sizeof name, "/proc/%d/fd/%d", getpid(),
             module->file); /* not "self": a debugger reads it */
    if (write(module->file, image + 1, image->bytes) != (ssize_t)image->bytes ||
        !(module->library = dlopen(name, RTLD_NOW)))
        return misuse(CU_INVALID_IMAGE, "cannot load a kernel: %s", dlerror());
    module->function = (struct cu_function){dlsym(module->library, "emulated_kernel"), PLAIN_SHARED_BYTES};
    return 0;
}

cu_result cuModuleUnload(cu_module module)
{
    REQUIRE_CONTEXT();
    dlclose(module->library);
    close(module->file);
    free(module);
    return 0;
}

cu_result cuModuleGetFunction(cu_function *function, cu_module module, const char *name)
{
    *function = &module->function;
    const char *own = module->function.kernel->name;
    return strcmp(name, own) ? misuse(NOT_FOUND, "asked for %s in the module of %s", name, own) : 0;
}

cu_result cuFuncSetAttribute(cu_function function, int which, int value)
{
    REQUIRE_CONTEXT();
    if (which != CU_FUNCTION_MAX_DYNAMIC_SHARED_BYTES)
        return 0; /* the others are hints */
    if (value < 0 || value > most_shared_bytes(current))
        return misuse(INVALID_VALUE, "%s asks for %d bytes of shared memory", function->kernel->name, value);
    function->shared_limit = (unsigned)value;
    return 0;
}
