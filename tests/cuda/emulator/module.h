/* What passes between the fake NVRTC, a kernel that it compiled, and the fake driver. C and C++. */
#ifndef EMULATOR_MODULE_H
#define EMULATOR_MODULE_H

typedef struct {
    unsigned x, y, z;
} emulated_index;

/* The driver sets this before it lets a thread run. */
typedef struct {
    emulated_index thread, block, block_size, grid_size;
    void (*barrier)(const char *file, int line);
} emulated_state;

/* A compiled kernel is a shared library that exports one of these, as `emulated_kernel`. */
typedef struct {
    const char *name;
    unsigned argument_bytes;
    unsigned most_threads; /* from __launch_bounds__ */
    void (*run)(const void *argument);
    emulated_state *state;
    void *shared; /* the address of its pointer to shared memory */
} emulated_module;

/* An image is this, then the shared library. */
typedef struct {
    char magic[8];
    int architecture, is_ptx, compiler_version;
    unsigned bytes;
} emulated_image;

#define EMULATED_MAGIC "emulate"

#endif
