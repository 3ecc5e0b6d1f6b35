/* The pulse average of p^2, from each point's own history.
 *
 * It needs the times at which the integral of p^2 passes 10 % and 90 % of its last value, and only a small
 * run can keep that integral over time on the whole grid. Others keep it, as snapshots, in the blocks of the
 * grid that may yet hold the peak of a material. Every few cells of the wave's travel, a review chooses those
 * anew. All ranks make the same choice, and each fills in its own planes. */
#ifndef INS_ACOUSTIC_PULSE_HISTORY_H
#define INS_ACOUSTIC_PULSE_HISTORY_H

#include "solver/physics/acoustic/pulse_maps.h"
#include "solver/plan/equations.h"

typedef struct {
    int latest, held;   /* its last snapshot, and how many it has */
    float sum;          /* of the integral over its points, at the last review */
    float fastest_rise; /* of that sum, from one review to the next */
} ins_block_record;

/* All 0 unless the recording has `materials_near`. */
typedef struct {
    ins_survey_map survey;
    ins_snapshot_map snapshot;
    int room; /* for snapshots */
    /* On the host. Link 0 starts the list of the snapshots that are free. */
    ins_block_record *records;
    ins_snapshot_link *links;
    unsigned char *group; /* by block: those with the same materials share one, and those with none have 0 */
    double *source_steps; /* by block: for how long a source in it acts */
} ins_pulse_history;

void ins_allocate_history(ins_plan *plan);
void ins_start_history(ins_plan *plan);
/* The last stage of a step, and the stages that run outside the steps. */
void ins_add_snapshots(ins_schedule *schedule);
void ins_add_history_reviews(ins_schedule *schedule);
void ins_list_history(const ins_plan *plan, ins_state_list *list);

/* The steps done at the first review after `after`. The last review leaves the result in INS_RUN_SQUARES. */
int64_t ins_next_history_review(const ins_plan *plan, int64_t after);
ins_status ins_review_history(ins_plan *plan, ins_error *err);

#endif
