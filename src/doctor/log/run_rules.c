/* Messages from the loader, the driver, the CUDA runtime and nvidia-smi. */
#include "doctor/log/log.h"

#include "base/numbers.h"

static bool name_the_target(dr_message *message)
{
    const dr_setup *setup = &message->log->input->setup;
    if (setup->gpu_count == 1)
        message->fix = dr_format(
            message->pool, "Rebuild with %s, using %s. Run the doctor on the binary to see what it has.",
            dr_gencode(message->pool, setup->gpus[0]), dr_toolkits_for(message->pool, setup->gpus[0]));
    return true;
}

/* If the versions are known, that finding says more than the message. */
static bool name_the_driver(dr_message *message)
{
    dr_input *input = message->log->input;
    if (message->cause)
        dr_check_driver_for_toolkit(input, message->place, input->setup.toolkit);
    if (input->reported[DR_DRIVER_TOO_OLD])
        message->cause = NULL;
    return true;
}

static bool in_release_build(dr_message *message)
{
    const char *own = dr_look_ahead(message, "(?i)(\\brelease\\b|\\\\debug\\\\)");
    return own ? *own != '\\' : dr_look_back(message, "(?i)\\b(release)\\b(?! \\d)") != NULL;
}

/* The runtime's numbers since CUDA 10.1. Each stands for the first rule of its kind. */
static bool by_error_number(dr_message *message)
{
    static const struct {
        const char *numbers;
        dr_kind kind;
    } errors[] = {
        {"34", DR_DRIVER_MISSING},
        {"35 36", DR_DRIVER_TOO_OLD},
        {"46", DR_DEVICES_BUSY},
        {"98 209", DR_NO_CODE_FOR_GPU},
        {"100 101 802", DR_NO_DEVICE},
        {"222", DR_PTX_NEWER_THAN_DRIVER},
        {"803 804", DR_DRIVER_LIBRARY_MISMATCH},
    };
    if (dr_look_ahead(message,
                      "^[^\\r\\n]*+\\s*(->)")) /* deviceQuery gives the words next, and they decide */
        return false;
    for (int i = 0; i < INS_COUNT(errors); i++)
        for (const dr_rule *rule = dr_run_rules;
             rule->hints && dr_among(message->group[1], errors[i].numbers); rule++)
            if (rule->kind == errors[i].kind) {
                message->group[1] = dr_format(message->pool, "CUDA error %s", message->group[1]);
                return dr_conclude(message, rule->kind, rule->cause, rule->fix);
            }
    return false;
}

// clang-format off
/* "gpu01: task 0: Out Of Memory" is about the host's memory. */
#define NOT_SLURM "(?!(?<=\\d:\\x20)Out Of Memory)"
#define FREE_MEMORY_FIX "Make the problem smaller, or free the GPU: nvidia-smi lists the processes that hold its memory."

const dr_rule dr_run_rules[] = {
    {"nokernelimage invaliddevicefunction no_binary_for_gpu nobinaryforgpu",
     "(?i)(no kernel image is available|invalid device function|cudaError(?:NoKernelImage\\w*|InvalidDeviceFunction)|"
     "CUDA_ERROR_NO_BINARY_FOR_GPU|no binary for GPU)",
     DR_NO_CODE_FOR_GPU, "The program has no code that this GPU can run (\"$1\").",
     "Rebuild with -gencode arch=compute_XY,code=sm_XY for this GPU. Run the doctor on the binary to see what it has.",
     name_the_target},
    {"symbolnotfound", "(named symbol not found|cudaErrorSymbolNotFound)",
     DR_NO_CODE_FOR_GPU, "A kernel was not found (\"$1\"), as when objects built with -dc have no code for this GPU.",
     "Compile and link every object with -gencode arch=compute_XY,code=sm_XY for this GPU.", name_the_target},
    {"cudacapabilitysm_", "with CUDA capability (sm_\\d+) is not compatible",
     DR_NO_CODE_FOR_GPU, "The library has no code for this $1 GPU.", "Install or make a build that includes $1.", NULL},
    {"unsupportedtoolchain ptx_version ptxversion",
     "(compiled with an unsupported toolchain|CUDA_ERROR_UNSUPPORTED_PTX_VERSION|cudaErrorUnsupportedPtxVersion)",
     DR_PTX_NEWER_THAN_DRIVER, "The program has only PTX for this GPU, of a version that the driver cannot compile (\"$1\").",
     "Rebuild with a cubin for this GPU, update the driver, or build with an older toolkit.", NULL},
    {"orunavailable device_unavailable devicesunavailable",
     "(?i)(busy or unavailable|CUDA_ERROR_DEVICE_UNAVAILABLE|cudaErrorDevicesUnavailable)",
     DR_DEVICES_BUSY,
     "The program says \"$1\". The GPU may be taken, but some programs also say this when they have no code for it.",
     "Run the doctor on the binary. If its code fits, look at the compute mode and the processes in nvidia-smi.", NULL},
    {"e.process e.thread prohibited exclusive_ exclusivep",
     "(?|(?:%|N/A) (E\\. (?:Process|Thread)|Prohibited)\\b|"
     "(?i:Compute Mode\\s*:\\s*<?|,)\\s*(Exclusive[_\\s](?:Process|Thread)|Prohibited))",
     DR_COMPUTE_MODE_RESTRICTED, "A GPU's compute mode is $1, so it does not admit every process.",
     "Use a free GPU, or ask the administrator to run nvidia-smi -c DEFAULT.", NULL},

    {"stublibrary stub_library", "(?i)(driver is a stub library|CUDA_ERROR_STUB_LIBRARY|cudaErrorStubLibrary)",
     DR_DRIVER_MISSING, "The toolkit's stub was loaded in place of the driver (\"$1\").",
     "Take the stubs folder off LD_LIBRARY_PATH and the rpath, and install the driver if there is none.", NULL},
    {"communicatewith drivernotloaded nonvidiadriver driverwasnotdetected findlibnvidia-ml nvidia-smi: 'nvidia-smi'",
     "(?i)(couldn't communicate with the NVIDIA driver|driver not loaded|no NVIDIA driver (?:on|was found)|"
     "NVIDIA Driver was not detected|couldn't find libnvidia-ml|nvidia-smi: (?:command )?not found|"
     "'nvidia-smi' (?:is not recognized|not found))",
     DR_DRIVER_MISSING, "The NVIDIA driver is not installed or not loaded (\"$1\").",
     "Install the driver, or load it with modprobe nvidia; Secure Boot may block it. Start a container with --gpus all.",
     NULL},
    {"isinsufficient insufficientdriver newer_driver newerdriver installedcudadriver systemistooold "
     "insufficientcuda condition:cuda",
     "(?i)(driver version is insufficient|cudaErrorInsufficientDriver|CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER|"
     "cudaErrorCallRequiresNewerDriver|not supported in the installed CUDA driver|NVIDIA driver on your system is too old|"
     "Insufficient CUDA driver|unsatisfied condition: cuda>=[\\d.]*\\d)",
     DR_DRIVER_TOO_OLD, "The driver is older than the program's toolkit needs (\"$1\").",
     "Check that nvidia-smi works at all. Then update the driver, or build with a toolkit no newer than its \"CUDA Version\".",
     name_the_driver},
    {"versionmismatch drivercombination driver_mismatch drivermismatch wasattempted compat_not compatnot apimismatch",
     "(?i)(Driver/library version mismatch|display driver / cuda driver combination|CUDA_ERROR_SYSTEM_DRIVER_MISMATCH|"
     "cudaErrorSystemDriverMismatch|forward compatibility was attempted|CUDA_ERROR_COMPAT_NOT\\w+|cudaErrorCompatNot\\w+|"
     "NVRM: API mismatch)",
     DR_DRIVER_LIBRARY_MISMATCH, "The driver's kernel module and its libraries are of different versions (\"$1\").",
     "Reboot if the driver was updated. Otherwise take cuda-compat off the library path.", NULL},
    {".xxlegacy", "through the NVIDIA (\\d+)\\.xx Legacy",
     DR_DRIVER_DROPPED_GPU, "The installed driver no longer supports this GPU.", "Install a driver of the $1 branch.", NULL},
    {"nocuda-capable no_device nodevice deviceordinal invalid_device invaliddevice nocudagpus",
     "(?i)(no CUDA-capable device|CUDA_ERROR_(?:NO|INVALID)_DEVICE\\b|cudaError(?:No|Invalid)Device\\b|"
     "invalid device ordinal|No devices were found|No CUDA GPUs are available)",
     DR_NO_DEVICE, "The process cannot see the GPU that it asks for (\"$1\").",
     "Check CUDA_VISIBLE_DEVICES, the device number, the job's GPU request and the container's --gpus.", NULL},
    {"notyetinit system_not_ready systemnotready",
     "(system not yet initialized|CUDA_ERROR_SYSTEM_NOT_READY|cudaErrorSystemNotReady)",
     DR_NO_DEVICE, "The GPUs are waiting for the fabric manager (\"$1\").",
     "Run systemctl start nvidia-fabricmanager; its version must be the driver's.", NULL},
    {"outofmemory out_of_memory memoryallocation alloc_failed gpumemory devicememory",
     "(?:(?i:cuda|gpu|device)(?!\\w*Host)|\\bcu(?:Mem|Ctx|fft|blas)|\\.cu\\b).{0,120}?" NOT_SLURM "(?i:out of memory)(?!: Kill)|"
     "(?i:(?:not enough|insufficient|out of) (?:GPU|device) memory)|"
     "(?i:out of memory)(?!: Kill).{0,80}(?:\\.cu\\b|cudaMalloc\\b|on (?:the )?(?:device|GPU))|"
     "CUDA_ERROR_OUT_OF_MEMORY|cudaErrorMemoryAllocation|CU[A-Z_]+_ALLOC_FAILED",
     DR_GPU_OUT_OF_MEMORY, "An allocation on the GPU failed for lack of memory.", FREE_MEMORY_FIX, NULL},
    {"cudamalloc", "\\bcudaMalloc(?:\\(\\))? (?:returned|failed)(?i:[\\x20:=(]|with|error|code|status){1,40}+2\\b(?![.:]\\d)",
     DR_GPU_OUT_OF_MEMORY, "cudaMalloc returned error 2: the GPU lacks the memory.", FREE_MEMORY_FIX, NULL},
    {"cudaerror runtimeerror drivererror cuinit devicecount setdevice",
     "(?:\\b(?i:cuda\\s*(?:runtime |driver )?error)|\\b(?:cuInit|cudaGetDeviceCount|cudaSetDevice)(?:\\(\\w*\\))?)"
     "(?i:[\\x20:=(#,]|error|returned|failed|with|code|status){1,40}+(\\d{2,3})\\b(?![.:]\\d|\\x20?(?:[mun]?s\\b|%|ppm))",
     .refine = by_error_number},

    {"glibc_2. glibcxx_ cxxabi_1", "version [`']((?:GLIBC|GLIBCXX|CXXABI)_[\\d.]+)' not found",
     DR_HOST_RUNTIME_TOO_OLD, "The program needs $1, which this system's libraries predate: it was built on a newer system.",
     "Rebuild it on the oldest system that it must run on. For GLIBCXX, loading a newer gcc's module also works.", NULL},
    {"cannotopenshared =>notfound dynamiclibrary version`lib loadingsharedlibrary",
     "(?|\\b(lib[\\w+.-]+\\.so[\\d.]*): cannot open shared object|\\b(lib[\\w+.-]+\\.so[\\d.]*) => not found|"
     "Error loading shared library (lib[\\w+.-]+): No such|not load dynamic library '([\\w+.-]+)'|version `(lib[\\w.]+)' not found)",
     .refine = dr_missing_shared_library},
    {".dll",
     "(?i)(?|(?<![\\w+.-])([\\w+.-]++(?<=\\.dll))['\"]?(?: (?:is missing|was not found|(?:could |can)?not (?:be )?found|fehlt|"
     "(?:wurde )?nicht gefunden|auf dem Computer fehlt|est introuvable|est manquant|=> not found)|: cannot open shared)|"
     "(?:not (?:find|load|locate)|unable to load|failed to load|error loading|missing|il manque|no se encontr\\S+|falta)"
     "(?: (?:the|module|library|DLL))* ['\"]?(?:\\S*\\\\)?([\\w+.-]+\\.dll))",
     .refine = dr_missing_shared_library},
    {"c0000135 073741515 3221225781 dllloadfailed",
     "(?i)0xc0000135|-1073741515\\b|\\b3221225781\\b|DLL load failed.{0,80}could not be found",
     DR_RUNTIME_LIBRARY_MISSING, "Windows could not find a DLL that the program needs.",
     "Run the doctor on the program to list its DLLs, and put their folders on PATH.", NULL},
    {"debugassertion", "Debug Assertion Failed",
     DR_MSVC_RUNTIME_MISMATCH, "A debug assertion fired in a Release build, so some part of it uses the debug runtime.",
     "Build every part, the CUDA files too, with the same Runtime Library (/MD or /MT) and without _DEBUG.",
     in_release_build},
    {"segmentationfault segmentationviolation sigsegv segfaultat overflowdetected smashingdetected doublefree corrupt "
     "():invalid c0000005 c0000374 073741819 3221225477 3221226356 accessviolation addresssanitizer:",
     "(?i)(segmentation (?:fault|violation)|(?<!for\\x20)\\bSIGSEGV\\b(?! handler)|segfault at|"
     "buffer overflow detected|stack smashing detected|"
     "double free (?:or corruption|detected)|corrupted (?:size vs|double-linked|top size)|"
     "malloc\\(\\): (?:memory )?corrupt\\w+|(?:free|realloc|malloc|munmap_chunk)\\(\\): invalid|heap corruption|"
     "0xc0000(?:005|374)|-1073741819|\\b322122(?:5477|6356)\\b|access violation|ERROR: AddressSanitizer:)",
     DR_HOST_CRASH, "Host code crashed or overwrote its memory (\"$1\").",
     "Fix any other finding first. Then run a build with -Xcompiler -fsanitize=address, or under Valgrind.", NULL},
    {0},
};
// clang-format on
