/* The arrays that a run needs in order to go on. Their names are part of the checkpoint format. */
#ifndef INS_PLAN_STATE_H
#define INS_PLAN_STATE_H

#include "solver/plan/split.h"
#include "solver/plan/tiles.h"

#include <stdio.h>

#define INS_TRACE_STATE "p_trace"

typedef enum {
    INS_STATE_FIELD,   /* on the device */
    INS_STATE_TILED,   /* the same, but kept only in tiles */
    INS_STATE_SENSORS, /* on the device, with a value for each of this rank's sensors */
    INS_STATE_NUMBER,  /* `count` words on the host, the same on every rank */
    INS_STATE_SHARED,  /* `count` words on the device. Each rank has a word's value or 0 */
    INS_STATE_PART     /* of a split field; its parts follow each other in the list, from that of x */
} ins_state_kind;

typedef struct {
    char name[32];
    ins_state_kind kind;
    float *values;
    int64_t count; /* 1 unless it is set */
    const ins_split_field *split;
    const ins_tiling *tiling;
    int axis;
} ins_state_entry;

typedef struct {
    int count;
    ins_state_entry entry[128 + 4 * INS_MAX_HARMONICS];
} ins_state_list;

static inline ins_state_entry *ins_add_state(ins_state_list *list, const char *name, const char *suffix,
                                             ins_state_kind kind, float *values)
{
    ins_state_entry *entry = &list->entry[list->count++];
    *entry = (ins_state_entry){.kind = kind, .count = 1};
    entry->values = values;
    snprintf(entry->name, sizeof entry->name, "%.22s%.9s", name, suffix);
    return entry;
}

#endif
