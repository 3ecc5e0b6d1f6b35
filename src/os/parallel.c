#include "os/parallel.h"

#include <omp.h>

void ins_parallel_for(int threads, int64_t count, ins_work *work, void *context)
{
#pragma omp parallel num_threads(threads) if (count > 1)
    {
        const int thread = omp_get_thread_num(), team = omp_get_num_threads();
        work(context, count * thread / team, count * (thread + 1) / team, thread);
    }
}

int ins_default_threads(void)
{
    return omp_get_max_threads();
}
