/* The state of a simulation in a file that any device can resume. docs/files.md gives the format. */
#ifndef INS_FILES_CHECKPOINT_H
#define INS_FILES_CHECKPOINT_H

#include "base/fingerprint.h"
#include "base/stop.h"
#include "files/history.h"
#include "solver/sim/sim.h"

typedef struct ins_checkpoint ins_checkpoint;

/* Makes sure that `path` can be written, and opens the checkpoint that is there, if any. Any other file is
 * refused. With `read_only`, as on ranks that do not lead, there must be one. `path` must outlive the result.
 */
ins_status ins_checkpoint_open(const char *path, bool read_only, ins_checkpoint **out, ins_error *err);
void ins_checkpoint_close(ins_checkpoint *checkpoint); /* accepts NULL */

/* What the checkpoint that was found had done; NULL if there was none. */
const ins_history *ins_checkpoint_found(const ins_checkpoint *checkpoint);

/* The format of the checkpoint that was found, or 0. A run keeps the format that it began with. */
int ins_checkpoint_format(const ins_checkpoint *checkpoint);

/* A count in the fingerprint of the checkpoint that was found; 0 if it has none. */
int ins_checkpoint_number(const ins_checkpoint *checkpoint, const char *name);

/* The grid of its fields. Sets nothing if it has none. */
void ins_checkpoint_points(const ins_checkpoint *checkpoint, int points[3]);

/* As ins_fingerprint_compare, with the checkpoint that was found. */
ins_status ins_checkpoint_match(const ins_checkpoint *checkpoint, const ins_fingerprint *fingerprint,
                                bool complete, ins_error *err);

ins_status ins_checkpoint_restore(ins_checkpoint *checkpoint, const ins_model *model, ins_sim *sim,
                                  const atomic_bool *stop, ins_error *err);

/* Gives `status`, and on a failure says that the checkpoint cannot be resumed and what to do. */
ins_status ins_checkpoint_refuse(const ins_checkpoint *checkpoint, ins_status status, ins_error *err);

/* Takes the disk space for the next save, so that a lack of it shows before the work and not after. */
ins_status ins_checkpoint_prepare(ins_checkpoint *checkpoint, const ins_model *model, ins_sim *sim,
                                  const ins_fingerprint *fingerprint, ins_error *err);

/* Once, after ins_checkpoint_prepare. The earlier checkpoint stays until this one is safely on disk. */
ins_status ins_checkpoint_save(ins_checkpoint *checkpoint, ins_sim *sim, const ins_history *history,
                               ins_error *err);

ins_status ins_checkpoint_remove(ins_checkpoint *checkpoint, ins_error *err);

#endif
