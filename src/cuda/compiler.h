/* Compiles kernels with NVRTC, side by side and in the background, through a cache on disk. */
#ifndef INS_CUDA_COMPILER_H
#define INS_CUDA_COMPILER_H

#include "insonify.h"

typedef struct ins_compiler ins_compiler;
typedef struct ins_compilation ins_compilation; /* belongs to its compiler */

/* Finds an NVRTC that suits the GPU and the driver. `driver_version` is 0 if there is no driver to suit. */
ins_status ins_compiler_open(int sm, int driver_version, ins_compiler **out, ins_error *err);
void ins_compiler_close(ins_compiler *compiler); /* accepts NULL; waits for work in progress */

/* `source` is a few definitions and an #include of an embedded file, such as "cuda/kernels/row.cuh". */
ins_status ins_compiler_start(ins_compiler *compiler, const char *source, ins_compilation **out,
                              ins_error *err);
/* Waits, and gives what cuModuleLoadData takes. It lasts as long as the compiler. */
ins_status ins_compiler_finish(ins_compilation *compilation, const void **image, ins_error *err);

#endif
