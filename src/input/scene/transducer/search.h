/* Finding where on the scalp a transducer gives the target the most pressure. docs/placement.md lists the
 * keys. */
#ifndef INS_SCENE_TRANSDUCER_SEARCH_H
#define INS_SCENE_TRANSDUCER_SEARCH_H

#include "input/scene/transducer/scalp.h"

typedef struct {
    ins_frame frame;
    double gain; /* the amplitude at the target for a surface pressure of 1 */
    int cell;    /* of the scalp, over which it was first put */
} ins_ranked_pose;

typedef struct ins_search {
    const ins_node *node;
    const char *name, *file, *map;
    int transducer; /* its index */
    int wanted;     /* poses */
    double gap, side[3], within;

    /* What it found, in its own pool. */
    ins_pool pool;
    ins_scalp scalp;
    int tried_count, best_count;
    ins_ranked_pose *tried, *best;
    float *vectors; /* of the output; NULL until the poses are ranked */
} ins_search;

/* Before the transducers are read. The search lives in the document's pool. */
ins_status ins_search_read(ins_transducer_set *set, const ins_node *node, ins_error *err);

/* Says whether the search is to place a transducer, and refuses one that it cannot place. */
ins_status ins_search_claim(const ins_transducer_set *set, ins_transducer *transducer, ins_error *err);

/* Moves the transducer to the best pose. In a dry run, to the first that clears the head. */
ins_status ins_search_run(const ins_transducer_set *set, ins_problem *problem, ins_error *err);

/* search_output.c */
/* Does nothing unless poses have been ranked. */
ins_status ins_search_report(const ins_transducer_set *set, bool writes, ins_error *err);
void ins_search_set_pressure(const ins_search *search, double surface_pressure);
void ins_search_header(const ins_search *search, ins_header *header);

#endif
