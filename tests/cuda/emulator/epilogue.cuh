/* Read after a kernel's source: describes it to the fake driver. */
#define EMULATED_QUOTE(name) #name
#define EMULATED_NAME(name) EMULATED_QUOTE(name)

template <class Argument>
Argument emulated_argument_of(void (*)(Argument));
typedef decltype(emulated_argument_of(INS_KERNEL)) emulated_argument;
static_assert(sizeof(emulated_argument) <= 4096, "a kernel's arguments are limited to 4 KB");

static void emulated_run(const void *argument)
{
    INS_KERNEL(*static_cast<const emulated_argument *>(argument));
}

extern "C" __attribute__((visibility("default"))) const emulated_module emulated_kernel = {
    EMULATED_NAME(INS_KERNEL), sizeof(emulated_argument), emulated_bound(0), emulated_run, &emulated,
    &emulated_shared};
