/* A device's kernels, from their source to functions that can be launched. */
#include "solver/cuda/device.h"

#include "base/error.h"
#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

ins_status ins_start_kernel(ins_device *device, const ins_kernel_plan *plan, ins_kernel **out, ins_error *err)
{
    for (*out = device->kernels; *out; *out = (*out)->next)
        if (strcmp((*out)->plan.source, plan->source) == 0)
            return INS_OK;
    ins_compilation *compilation;
    INS_TRY(ins_compiler_start(device->compiler, plan->source, &compilation, err));
    *out = malloc(sizeof **out);
    if (!*out)
        return ins_fail(err, INS_ENOMEM, "out of host memory");
    **out = (ins_kernel){.next = device->kernels, .plan = *plan, .compilation = compilation};
    device->kernels = *out;
    return INS_OK;
}

static ins_status upload_tables(ins_device *device, const ins_line *line, void **out, ins_error *err)
{
    const size_t bytes = line->levels ? (size_t)ins_line_table_size(line) * sizeof(ins_complex) : 0;
    if (bytes == 0 || *out)
        return INS_OK;
    ins_complex *tables = malloc(bytes);
    if (!tables)
        return ins_fail(err, INS_ENOMEM, "out of host memory");
    ins_status status = ins_fill_gpu_tables(line, tables, err);
    if (status == INS_OK)
        status = ins_cuda_allocate(device, bytes, out, err);
    if (status == INS_OK)
        status = ins_cuda_upload(device, *out, tables, bytes, err);
    free(tables);
    return status;
}

ins_status ins_load_kernel(ins_device *device, ins_kernel *kernel, ins_error *err)
{
    if (kernel->function)
        return INS_OK;
    for (int i = 0; i < INS_COUNT(kernel->tables); i++)
        INS_TRY(upload_tables(device, &kernel->plan.line[i], &kernel->tables[i], err));
    cu_function function;
    if (!kernel->module)
        INS_TRY(ins_compiler_load(kernel->compilation, &device->gpu, &kernel->module, err));
    INS_CUDA_TRY(device, "loading a kernel", find_function, &function, kernel->module, kernel->plan.name);
    INS_CUDA_TRY(device, "asking for shared memory", set_function_attribute, function,
                 CU_FUNCTION_MAX_DYNAMIC_SHARED_BYTES, (int)kernel->plan.shared_bytes);
    kernel->function = function;
    return INS_OK;
}

void ins_free_kernels(ins_device *device)
{
    while (device->kernels) {
        ins_kernel *kernel = device->kernels;
        device->kernels = kernel->next;
        for (int i = 0; i < INS_COUNT(kernel->tables); i++)
            ins_cuda_release(device, kernel->tables[i]);
        if (kernel->module)
            (void)INS_GPU_CALL(&device->gpu, unload_module, kernel->module);
        free(kernel);
    }
}
