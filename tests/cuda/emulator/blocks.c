/* Runs a kernel: blocks one after another, and each thread of a block as a fiber that yields at barriers. */
#define _GNU_SOURCE
#include "emulator.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { MOST_THREADS = 1024, STACK_BYTES = 1 << 20, GUARD_BYTES = 1 << 16 };

/* A caller must assume that a switch of fibers changes every register that a call may. */
#if __has_attribute(noipa)
#define OPAQUE __attribute__((noipa))
#else
#define OPAQUE __attribute__((noinline))
#endif

/* For __builtin_setjmp. swapcontext would make a system call at every barrier. */
typedef void *resume_point[5];

typedef struct {
    resume_point resume;
    emulated_index index;
    bool has_stack, has_returned;
    const char *file; /* of the barrier that it waits at */
    int line;
} fiber;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static fiber fibers[MOST_THREADS], *running;
static resume_point scheduler;
static const kernel_launch *active;
static char *shared;

OPAQUE static void jump(resume_point to)
{
    __builtin_longjmp(to, 1);
}

OPAQUE static void change_over(resume_point from, resume_point to)
{
    if (!__builtin_setjmp(from))
        jump(to);
}

static void barrier(const char *file, int line)
{
    running->file = file;
    running->line = line;
    change_over(running->resume, scheduler);
}

static void serve(void)
{
    for (;;) {
        change_over(running->resume, scheduler);
        active->kernel->run(active->argument);
        running->has_returned = true;
    }
}

/* Leaves the fiber at the top of its loop, also if a failed launch left it at a barrier. */
OPAQUE static void start_fiber(fiber *f)
{
    static char *stacks[MOST_THREADS];
    const size_t number = (size_t)(f - fibers);
    if (!stacks[number]) {
        stacks[number] = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (stacks[number] == MAP_FAILED || mprotect(stacks[number], GUARD_BYTES, PROT_NONE))
            abort();
    }
    ucontext_t context;
    getcontext(&context);
    /* Staggered, so that the stacks' tops do not compete for one set of the cache. */
    context.uc_stack = (stack_t){.ss_sp = stacks[number], .ss_size = STACK_BYTES - number % 128 * 448};
    context.uc_link = NULL;
    makecontext(&context, serve, 0);
    f->has_stack = true;
    running = f;
    if (!__builtin_setjmp(scheduler))
        setcontext(&context);
}

static emulated_index index_of(size_t number, emulated_index size)
{
    return (emulated_index){number % size.x, number / size.x % size.y, number / size.x / size.y};
}

static size_t count_of(emulated_index size)
{
    return (size_t)size.x * size.y * size.z;
}

static void report_position(const char *what)
{
    const emulated_state *state = active->kernel->state;
    misuse(0, "%s: %s in block (%u, %u, %u), thread (%u, %u, %u)", active->kernel->name, what, state->block.x,
           state->block.y, state->block.z, state->thread.x, state->thread.y, state->thread.z);
}

/* Returns to fault again under the default action, so that a debugger stops at the access. */
static void report_fault(int number, siginfo_t *fault, void *context)
{
    (void)number, (void)context;
    report_position("illegal access");
    misuse(0, "the address is %p", fault->si_addr);
    const long offset = (char *)fault->si_addr - shared;
    if (labs(offset) < STACK_BYTES)
        misuse(0, "that is byte %ld of %u of shared memory", offset, active->shared_bytes);
    describe_address(fault->si_addr);
}

/* Runs every live thread to its next barrier. Gives one that waits there, or NULL if all have returned. */
static const fiber *run_phase(size_t threads, bool in_reverse, cu_result *result)
{
    const fiber *waiting = NULL;
    for (size_t i = 0; i < threads; i++) {
        running = &fibers[in_reverse ? threads - 1 - i : i];
        if (running->has_returned)
            continue;
        active->kernel->state->thread = running->index;
        change_over(scheduler, running->resume);
        if (running->has_returned)
            continue;
        if (waiting && (waiting->line != running->line || waiting->file != running->file)) {
            report_position("a divergent barrier");
            *result = misuse(LAUNCH_FAILED, "it waits at %s:%d, and others at %s:%d", running->file,
                             running->line, waiting->file, waiting->line);
            return NULL;
        }
        waiting = running;
    }
    return waiting;
}

static cu_result run_blocks(void)
{
    const size_t threads = count_of(active->block);
    const bool in_reverse = setting("EMULATOR_REVERSE", 0);
    for (size_t i = 0; i < threads; i++) {
        if (!fibers[i].has_stack)
            start_fiber(&fibers[i]);
        fibers[i].index = index_of(i, active->block);
    }
    cu_result result = 0;
    for (size_t block = 0; block < count_of(active->grid) && !result; block++) {
        active->kernel->state->block = index_of(block, active->grid);
        memset(shared, 0xff, active->shared_bytes);
        for (size_t i = 0; i < threads; i++)
            fibers[i].has_returned = false;
        while (run_phase(threads, in_reverse, &result))
            ;
    }
    if (result)
        memset(fibers, 0, sizeof fibers);
    return result;
}

cu_result run_kernel(const kernel_launch *launch)
{
    enum { SHARED_BYTES = 256 << 10 };
    static char *all_shared;
    pthread_mutex_lock(&lock);
    if (!all_shared && !(all_shared = map_guarded(SHARED_BYTES)))
        abort();
    active = launch;
    shared = all_shared + ((SHARED_BYTES - launch->shared_bytes) & ~15u);
    memcpy(launch->kernel->shared, &shared, sizeof shared);
    *launch->kernel->state =
        (emulated_state){.block_size = launch->block, .grid_size = launch->grid, .barrier = barrier};

    struct sigaction ours = {.sa_sigaction = report_fault, .sa_flags = SA_SIGINFO | SA_RESETHAND}, theirs;
    sigaction(SIGSEGV, &ours, &theirs);
    const cu_result result = run_blocks();
    sigaction(SIGSEGV, &theirs, NULL);
    pthread_mutex_unlock(&lock);
    return result;
}
