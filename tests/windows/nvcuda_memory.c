/* The fake nvcuda.dll's memory: enough for a run to get as far as its kernels. */
#include "../cuda/emulator/emulator.h"

#include <stdlib.h>

cu_result cuDeviceTotalMem_v2(size_t *bytes, int device)
{
    (void)device;
    *bytes = (size_t)setting("EMULATOR_MEMORY_MB", 8192) << 20;
    return 0;
}

cu_result cuMemGetInfo_v2(size_t *free_bytes, size_t *bytes)
{
    cuDeviceTotalMem_v2(free_bytes, 0);
    return cuDeviceTotalMem_v2(bytes, 0);
}

cu_result cuMemAlloc_v2(void **memory, size_t bytes)
{
    return (*memory = calloc(bytes, 1)) ? 0 : CU_OUT_OF_MEMORY;
}

cu_result cuMemAllocHost_v2(void **memory, size_t bytes)
{
    return cuMemAlloc_v2(memory, bytes);
}
