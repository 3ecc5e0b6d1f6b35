/* What an output file says about the simulation that it came from. */
#ifndef INS_IO_HEADER_H
#define INS_IO_HEADER_H

#include <stdbool.h>

enum { INS_MAX_SCALARS = 48 };

typedef struct {
    const char *name;
    bool whole;
    double value;
} ins_scalar;

typedef struct {
    const char *description;
    int scalar_count;
    ins_scalar scalars[INS_MAX_SCALARS];
} ins_header;

#endif
