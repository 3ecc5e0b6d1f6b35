/* A k-Wave output file. Until it is published, whatever had its name stays as it was. */
#ifndef INS_FILES_OUTPUT_H
#define INS_FILES_OUTPUT_H

#include "files/history.h"
#include "files/packing.h"
#include "model/header.h"
#include "model/paused.h"
#include "solver/sim/sim.h"

typedef struct ins_output ins_output;

/* Makes sure that `path` can be written. It must outlive the result. */
ins_status ins_output_claim(const char *path, ins_output **out, ins_error *err);

/* A planned output that is kept in memory. It takes samples and results as a file does, and needs none of a
 * file's other steps. Whatever the result, ins_output_close must follow. */
ins_status ins_output_in_memory(const ins_model *model, const ins_header *header, ins_output **out,
                                ins_error *err);
/* Says where one of its results goes, on the given box if the sensors are boxes. One that is given no place
 * is dropped. */
void ins_output_place(ins_output *output, ins_quantity quantity, ins_statistic statistic, int64_t box,
                      float *values);

void ins_output_place_snapshots(ins_output *output, float *values);

/* Removes what was never published. Accepts NULL. */
void ins_output_close(ins_output *output);

/* Decides the datasets. `model` and the header's texts must outlive the output. */
ins_status ins_output_plan(ins_output *output, const ins_model *model, const ins_header *header,
                           bool with_mask, ins_error *err);

/* From now on, results go to the next of the header's transmissions. The model is still the same object. */
void ins_output_next_transmission(ins_output *output, const ins_header *header);

/* The size of the file before any compression. */
double ins_output_bytes(const ins_output *output);

/* The same, for an output that is never made. */
ins_status ins_output_measure(const ins_model *model, const ins_header *header, bool with_mask, double *bytes,
                              ins_error *err);

/* Starts a new file, and takes all of its disk space. */
ins_status ins_output_create(ins_output *output, const ins_history *history, const ins_sim_info *device,
                             ins_error *err);

/* Sets the spacing and the step, if there is an output of that run. It need only have been claimed. */
void ins_output_read_paused(const ins_output *output, uint64_t run, ins_paused_grid *paused);

/* Goes on with the file that a checkpoint belongs to, unless it turns out to be `complete` already. */
ins_status ins_output_resume(ins_output *output, const ins_history *history, const ins_sim_info *device,
                             bool *complete, ins_error *err);

/* The `samples` function of an ins_observer, whose context is the output. */
ins_status ins_output_write_samples(void *context, const ins_samples *samples, ins_error *err);

/* Writes the snapshot of the step that `sim` has just done. The context is the output. */
ins_status ins_output_write_snapshot(void *context, ins_sim *sim, ins_error *err);

/* Writes all results other than series and snapshots, as they stand. */
ins_status ins_output_write_results(ins_output *output, ins_sim *sim, ins_error *err);

/* Writes the attributes, and last of all t_index. With checkpoints, all that t_index counts is on disk before
 * it is. */
ins_status ins_output_stamp(ins_output *output, const ins_history *history, const ins_sim_info *device,
                            ins_error *err);

/* Gives the file its own name. A paused output never replaces a finished one, but waits under its temporary
 * name, which ins_output_waiting_name then gives in place of NULL. */
ins_status ins_output_publish(ins_output *output, const ins_history *history, ins_error *err);
const char *ins_output_waiting_name(const ins_output *output);

/* For a finished run, which may have ended before the model's last step. Says whether that has shortened any
 * series, in which case only a copy by ins_output_compress is right. Those of transmissions keep their
 * length. */
bool ins_output_end_at(ins_output *output, int64_t steps);

/* For a finished run: goes over to a copy, which is then stamped and published in its stead. After a failure,
 * the plain file still can be. */
ins_status ins_output_compress(ins_output *output, const ins_packing *how, const ins_history *history,
                               const ins_sim_info *device, ins_error *err);

#endif
