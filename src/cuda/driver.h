/* The part of NVIDIA's driver API that we use, declared here so that the build needs no toolkit. */
#ifndef INS_CUDA_DRIVER_H
#define INS_CUDA_DRIVER_H

#include <stddef.h>

typedef int cu_result; /* 0 is success */
typedef struct cu_context *cu_context;
typedef struct cu_module *cu_module;
typedef struct cu_function *cu_function;
typedef struct cu_stream *cu_stream;
typedef struct cu_event *cu_event;
typedef struct cu_graph *cu_graph;
typedef struct cu_graph_exec *cu_graph_exec;

enum {
    CU_STREAM_NON_BLOCKING = 1,
    CU_EVENT_DISABLE_TIMING = 2,
    CU_CAPTURE_THREAD_LOCAL = 1,
    CU_FUNCTION_MAX_DYNAMIC_SHARED_BYTES = 8
};

/* X(member, exported symbol, parameters). A device address is 64 bits wide and is passed as a pointer. */
#define INS_CUDA_CALLS(X)                                                                                    \
    X(set_context, cuCtxSetCurrent, (cu_context))                                                            \
    X(memory_info, cuMemGetInfo_v2, (size_t *, size_t *))                                                    \
    X(allocate, cuMemAlloc_v2, (void **, size_t))                                                            \
    X(release, cuMemFree_v2, (void *))                                                                       \
    X(allocate_pinned, cuMemAllocHost_v2, (void **, size_t))                                                 \
    X(release_pinned, cuMemFreeHost, (void *))                                                               \
    X(fill_bytes, cuMemsetD8Async, (void *, unsigned char, size_t, cu_stream))                               \
    X(upload, cuMemcpyHtoDAsync_v2, (void *, const void *, size_t, cu_stream))                               \
    X(download, cuMemcpyDtoHAsync_v2, (void *, const void *, size_t, cu_stream))                             \
    X(create_stream, cuStreamCreate, (cu_stream *, unsigned))                                                \
    X(destroy_stream, cuStreamDestroy_v2, (cu_stream))                                                       \
    X(finish_stream, cuStreamSynchronize, (cu_stream))                                                       \
    X(await_event, cuStreamWaitEvent, (cu_stream, cu_event, unsigned))                                       \
    X(create_event, cuEventCreate, (cu_event *, unsigned))                                                   \
    X(destroy_event, cuEventDestroy_v2, (cu_event))                                                          \
    X(record_event, cuEventRecord, (cu_event, cu_stream))                                                    \
    X(finish_event, cuEventSynchronize, (cu_event))                                                          \
    X(load_module, cuModuleLoadData, (cu_module *, const void *))                                            \
    X(unload_module, cuModuleUnload, (cu_module))                                                            \
    X(find_function, cuModuleGetFunction, (cu_function *, cu_module, const char *))                          \
    X(set_function_attribute, cuFuncSetAttribute, (cu_function, int, int))                                   \
    X(launch, cuLaunchKernel,                                                                                \
      (cu_function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, cu_stream,         \
       void **, void **))                                                                                    \
    X(begin_capture, cuStreamBeginCapture_v2, (cu_stream, int))                                              \
    X(end_capture, cuStreamEndCapture, (cu_stream, cu_graph *))                                              \
    X(instantiate_graph, cuGraphInstantiateWithFlags, (cu_graph_exec *, cu_graph, unsigned long long))       \
    X(destroy_graph, cuGraphDestroy, (cu_graph))                                                             \
    X(destroy_graph_exec, cuGraphExecDestroy, (cu_graph_exec))                                               \
    X(launch_graph, cuGraphLaunch, (cu_graph_exec, cu_stream))

typedef struct {
#define INS_MEMBER(member, symbol, parameters) cu_result(*member) parameters;
    INS_CUDA_CALLS(INS_MEMBER)
#undef INS_MEMBER
} ins_cuda_driver;

#endif
