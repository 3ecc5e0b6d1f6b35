#define _GNU_SOURCE
#include "os/node.h"

#include <limits.h>
#include <omp.h>
#include <sched.h>
#include <time.h>

/* OMP_PROC_BIND leaves this thread only the first of its cores, so their number counts too. */
int ins_cores_mark(void)
{
    cpu_set_t cores;
    CPU_ZERO(&cores);
    sched_getaffinity(0, sizeof cores, &cores);
    unsigned mark = (unsigned)omp_get_num_procs();
    for (int core = 0; core < CPU_SETSIZE; core++)
        mark = 31 * mark + (CPU_ISSET(core, &cores) != 0);
    return (int)(mark & INT_MAX);
}

void ins_sleep(double seconds)
{
    const time_t whole = (time_t)seconds;
    nanosleep(&(struct timespec){whole, (long)(1e9 * (seconds - (double)whole))}, NULL);
}
