/* A header, library or symbol that is missing: its name tells the cause. */
#include "doctor/log/log.h"

typedef struct {
    const char *pattern;
    dr_kind kind;
    const char *cause, *fix; /* $1 is the name, and $2 the pattern's own group */
    bool only_for_hdf5;      /* anything might lack it */
} row;

// clang-format off
#define HDF5_FIX \
    "Install HDF5's development package and use the flags from pkg-config --cflags --libs hdf5; Debian and " \
    "Ubuntu keep it under hdf5/serial."
#define DEPENDENCY_FIX "Add -lsz -laec -lz -ldl -lm after HDF5, in that order (packages libaec-dev and zlib1g-dev)."
#define CUTIL_FIX "Use helper_cuda.h from NVIDIA's cuda-samples, or check errors with cudaGetErrorString."
#define LINK_FIX(library) \
    "Add -l" library " (" library ".lib) after the objects and archives that use it, with the toolkit's lib64 " \
    "folder on the link path."

static const row headers[] = {
    {"(?i)(?:^|/)(?:hdf5\\w*|H5\\w+)\\.h$", DR_HDF5_NOT_FOUND, "HDF5's header $1 is not found.", HDF5_FIX, false},
    {"(?:^|/)(?:cutil\\w*|shrUtils)\\.h$", DR_CUDA_API_REMOVED, "$1 was removed in CUDA 5.0.", CUTIL_FIX, false},
    {"^helper_\\w+\\.h$", DR_HEADER_NOT_FOUND, "$1 is not found: it is part of NVIDIA's samples, not of the toolkit.",
     "Add the Common folder of cuda-samples to the include path.", false},
    {"^(?:cuda(?:_runtime\\w*|_fp16|_bf16)?|cu(?:fft|blas|rand|sparse|solver|Complex)\\w*|nvrtc|device_launch_parameters|"
     "(?:thrust|cub|crt)/.*)\\.",
     DR_HEADER_NOT_FOUND, "CUDA's header $1 is not found.",
     "Add the toolkit's include folder to the host compiler's include path.", false},
    {"^", DR_HEADER_NOT_FOUND, "The header $1 is not found.",
     "Add the folder that holds it, often the source root, to the include path of both nvcc and the host compiler.", false},
    {0},
};

static const row link_libraries[] = {
    {"(?i)^hdf5", DR_HDF5_NOT_FOUND, "The linker cannot find the library $1.", HDF5_FIX, false},
    {"(?i)^(?:sz|aec)", DR_HDF5_STATIC_DEPS_MISSING, "The linker cannot find $1, which static HDF5 calls.",
     DEPENDENCY_FIX, false},
    {"^(?:z|zlib)$", DR_HDF5_STATIC_DEPS_MISSING, "The linker cannot find $1, which static HDF5 calls.", DEPENDENCY_FIX, true},
    {"^cutil", DR_CUDA_API_REMOVED, "The library $1 was removed in CUDA 5.0.", CUTIL_FIX, false},
    {"^cuda$", DR_CUDA_LIBRARY_NOT_LINKED, "The linker cannot find the driver's library.",
     "Add the toolkit's lib64/stubs folder to the link path only.", false},
    {"(?i)^(?:cu(?:da(?:rt|devrt)|fft|blas|rand|sparse|solver|dnn|libos)|nv(?:rtc|ToolsExt|JitLink)|npp|nccl)",
     DR_CUDA_LIBRARY_NOT_LINKED, "The linker cannot find the library $1.",
     "Add the toolkit's lib64 folder (lib\\x64 on Windows) to the link path.", false},
    {0},
};

static const row shared_libraries[] = {
    {"(?i)^(?:libcuda\\.so|libnvidia-|nvcuda\\.dll|nvml\\.dll)", DR_DRIVER_MISSING,
     "$1 is not found: it is part of the NVIDIA driver, not of the toolkit.",
     "Install the driver, run on a node with a GPU, or start the container with --gpus all.", false},
    {"(?i)^cudart(?:32|64)_(1[2-9](?=\\.)|\\d\\d?(?=\\d\\.))", DR_RUNTIME_LIBRARY_MISSING,
     "$1, a runtime of CUDA $2, is not found.",
     "Install exactly that version and put its bin folder on PATH, copy the DLL beside the program, or link cudart_static.",
     false},
    {"(?i)\\.dll$", DR_RUNTIME_LIBRARY_MISSING, "$1 is not found when the program starts.",
     "Install exactly that version and put its folder on PATH, or copy it beside the program, or link statically.", false},
    {"^", DR_RUNTIME_LIBRARY_MISSING, "$1 is not found when the program starts.",
     "Install exactly that version and put its folder on LD_LIBRARY_PATH or in the rpath, or link statically.", false},
    {0},
};

static const row symbols[] = {
    {"^_*(?:cudaRegisterLinkedBinary|fatbinwrap)", DR_DEVICE_LINK_MISSING,
     "Objects compiled with -dc were never device-linked, so $1 is undefined.",
     "Link with nvcc, or add the object that nvcc -dlink makes; in CMake, set CUDA_SEPARABLE_COMPILATION to ON.", false},
    {"^_*cuda(?:Register|Unregister|InitModule|P(?:op|ush)Call|Malloc|Free|Mem(?:cpy|set|Get|Prefetch|Advise)|"
     "Get(?:Device|LastError|Error|Kernel|Symbol)|Set(?:Device|upArgument)|(?:Device|Stream|Event)[A-Z]|"
     "Launch(?:Kernel|Coop|Host|$)|ConfigureCall|Host(?:Alloc|Reg|Get|Unreg)|PeekAt|Func[GS]et|Graph|Occupancy|"
     "(?:Create|Destroy|Bind|Unbind)(?:Channel|Texture|Surface)|(?:Pointer|Runtime|Driver)Get|Thread(?:Sync|Exit)|Profiler)",
     DR_CUDA_LIBRARY_NOT_LINKED, "$1 is undefined: the CUDA runtime is not linked, or comes too early.",
     LINK_FIX("cudart"), false},
    {"^_*(cu(?:fft|blas|rand|sparse|solver|dnn)|nvrtc)[A-Z]", DR_CUDA_LIBRARY_NOT_LINKED,
     "$1 is undefined: $2 is not linked, or comes too early.", LINK_FIX("$2"), false},
    {"^_*cu(?:Init$|Device|Ctx|Mem|Module|LaunchKernel|GetError|Stream|Event|Driver)", DR_CUDA_LIBRARY_NOT_LINKED,
     "$1 is undefined: the driver's library is not linked.",
     "Add -lcuda (cuda.lib) after the objects, with the toolkit's lib64/stubs folder on the link path.", false},
    {"^_*culibos", DR_CUDA_LIBRARY_NOT_LINKED, "$1 is undefined: NVIDIA's static libraries call culibos.",
     LINK_FIX("culibos"), false},
    {"^_*(?:aec_|SZ_)", DR_HDF5_STATIC_DEPS_MISSING, "$1 is undefined: static HDF5 calls szip, and szip calls libaec.",
     DEPENDENCY_FIX, false},
    {"^_*(?:(?:in|de)flate\\w*|compress2|compressBound|uncompress|crc32|dl(?:open|sym|close|error))$",
     DR_HDF5_STATIC_DEPS_MISSING, "$1 is undefined: static HDF5 calls zlib and libdl.", DEPENDENCY_FIX, true},
    {"^(?:curl_|EVP_|HMAC$|SHA256$)", DR_HDF5_STATIC_DEPS_MISSING, "$1 is undefined: this static HDF5 can read from S3.",
     "Add -lcurl -lcrypto -lsz -laec -lz -ldl -lm after HDF5.", true},
    {"^_*H5(?:open|close|check_version|[A-Z]{1,2}[a-z_])", DR_HDF5_NOT_FOUND,
     "$1 is undefined: HDF5 is not linked, or comes too early.",
     "Add the flags from pkg-config --libs hdf5 after the objects, and -lhdf5_hl before them for H5LT.", false},
    {"^_*(?:CrtDbgReportW?|calloc_dbg|malloc_dbg|free_dbg)$", DR_MSVC_RUNTIME_MISMATCH,
     "$1 is undefined: a part built for the debug runtime is linked with the release one.",
     "Build every object and library with one configuration and one Runtime Library.", false},
    {0},
};
// clang-format on

/* Whether HDF5 is the last library that the linker named. lld names it after the symbol. */
static bool concerns_hdf5(const dr_message *message)
{
    const char *last = dr_look_back(message, "(hdf5|\\bH5[A-Z_]|\\.(?:a|lib)\\((?!H5)|\\.o: [Ii]n function)");
    return (last && *last != '.') || dr_look_ahead(message, "^[^\\r\\n]*+\\s*referenced by (H5)");
}

static bool look_up(dr_message *message, const row *rows)
{
    for (const row *each = rows; each->pattern; each++) {
        const char *group = dr_capture(message->pool, each->pattern, message->group[1]);
        if (group && (!each->only_for_hdf5 || concerns_hdf5(message))) {
            message->group[2] = group;
            return dr_conclude(message, each->kind, each->cause, each->fix);
        }
    }
    return false;
}

bool dr_missing_header(dr_message *message)
{
    return look_up(message, headers);
}

bool dr_missing_link_library(dr_message *message)
{
    return look_up(message, link_libraries);
}

bool dr_missing_shared_library(dr_message *message)
{
    return look_up(message, shared_libraries);
}

bool dr_undefined_symbol(dr_message *message)
{
    return look_up(message, symbols);
}

/* In any language the symbol comes before the function that refers to it, and a C++ one has brackets. */
bool dr_unresolved_external(dr_message *message)
{
    dr_pool *pool = message->pool;
    const char *text = message->group[1], *end = text + strlen(text);
    dr_match match;
    if (dr_search(pool, "\\breferenced|\\b(?i:f[uo]n[ckz])|\\w*+\\(|LNK|функци|函数|関数|함수", text, end,
                  text, &match))
        end = match.start[0];
    for (; dr_search(pool, "(?:__imp_)?(\\w++)", text, end, text, &match); text = match.end[0]) {
        message->group[1] = dr_group(pool, &match, 1);
        if (look_up(message, symbols))
            return true;
    }
    return false;
}
