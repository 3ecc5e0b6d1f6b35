/* Host memory whose size a user decides. */
#ifndef INS_BASE_MEMORY_H
#define INS_BASE_MEMORY_H

#include "insonify.h"

#include <stddef.h>

/* Zeroed memory for something that `name` needs, in place of what `*memory` held. Refuses what the host has
 * no room for. `memory` is the address of any pointer. */
ins_status ins_renew(void *memory, double count, size_t size, const char *name, ins_error *err);

#endif
