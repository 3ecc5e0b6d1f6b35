/* Finds the output of a paused run, and goes on with it. */
#include "files/array.h"
#include "files/output.h"
#include "files/output_parts.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The slots of one series, which follow each other. */
static ins_file_layout series_of(const ins_output *output, int quantity)
{
    ins_slot *first = output->results[quantity][INS_SERIES];
    return (ins_file_layout){.slots = first, .slot_count = first ? ins_slots_per_result(output) : 0};
}

/* What a file holds of a run. */
typedef struct {
    int64_t steps;   /* -1 if it is not that run's, or its series cannot be written to */
    bool as_planned; /* whether it has all the datasets that are planned; an earlier release wrote fewer */
} holding;

/* Whatever the result, ins_h5_end must follow. */
static bool open_if_of_run(ins_h5_session *session, ins_file *file, uint64_t run)
{
    return ins_h5_begin(session, file, INS_H5_READ) &&
           strtoull(ins_h5_read_label(session->id, INS_RUN_ATTRIBUTE).text, NULL, 10) == run;
}

static void read_paused(ins_file *file, uint64_t run, ins_paused_grid *paused)
{
    ins_h5_session session;
    if (open_if_of_run(&session, file, run)) {
        paused->spacing = ins_read_scalar(session.id, "dx");
        paused->dt = ins_read_scalar(session.id, "dt");
    }
    ins_h5_end(&session, true);
}

void ins_output_read_paused(const ins_output *output, uint64_t run, ins_paused_grid *paused)
{
    ins_file *in_place = NULL;
    if (ins_file_open(output->plain.path, INS_FILE_READ, &in_place) == 0)
        read_paused(in_place, run, paused);
    ins_file_close(in_place);
    if (!output->plain.ours)
        read_paused(output->plain.file, run, paused);
}

static holding examine(ins_output *output, uint64_t run)
{
    ins_h5_session session;
    const double steps =
        open_if_of_run(&session, output->plain.file, run) ? ins_read_scalar(session.id, "t_index") : -1;
    if (steps > 0 && steps < (double)output->steps && steps == ins_read_scalar(session.id, "Nt"))
        output->steps = (int64_t)steps; /* it became steady there */
    holding found = {steps >= 0 && steps <= (double)output->steps ? (int64_t)steps : -1, true};
    if (found.steps >= 0 && found.steps < output->steps && !ins_layout_locate(&output->layout, session.id)) {
        found.as_planned = false;
        for (int quantity = 0; quantity < INS_QUANTITIES; quantity++) {
            const ins_file_layout series = series_of(output, quantity);
            found.steps = ins_layout_locate(&series, session.id) ? found.steps : -1;
        }
    }
    ins_h5_end(&session, true);
    return found;
}

static ins_status copy_slot(ins_output *output, ins_file *from, uint64_t offset, const ins_slot *slot,
                            ins_error *err)
{
    const int64_t count = (int64_t)ins_slot_bytes(slot) / (int64_t)sizeof(float);
    for (int64_t first = 0, size; first < count; first += size) {
        size = ins_min(INS_OUTPUT_BUFFER / sizeof(float), count - first);
        const int code =
            ins_file_read(from, offset + first * sizeof(float), output->buffer, size * sizeof(float));
        INS_TRY(ins_staged_status(&output->plain, code, err));
        INS_TRY(ins_output_write_values(output, slot, first, output->buffer, size, err));
    }
    return INS_OK;
}

static ins_status copy_series(ins_output *output, ins_file *from, const ins_slot *slots, ins_error *err)
{
    for (int quantity = 0; quantity < INS_QUANTITIES; quantity++) {
        const ins_file_layout series = series_of(output, quantity);
        for (const ins_slot *slot = series.slots;
             series.slot_count && slot < series.slots + series.slot_count; slot++)
            INS_TRY(copy_slot(output, from, slots[slot - output->layout.slots].offset, slot, err));
    }
    return INS_OK;
}

/* Makes the file anew with the planned datasets. Only the series need to be carried over: the checkpoint
 * holds the rest. */
static ins_status rebuild(ins_output *output, const ins_history *history, const ins_sim_info *device,
                          ins_error *err)
{
    ins_staged *plain = &output->plain;
    const char *name = plain->name;
    ins_staged_release(plain);
    INS_TRY(ins_staged_claim(plain, "output", name, "", err));
    const size_t bytes = (size_t)output->layout.slot_count * sizeof(ins_slot);
    ins_slot *old_slots = malloc(bytes);
    ins_file *old = NULL;
    ins_status status =
        ins_staged_status(plain, old_slots ? ins_file_open(plain->path, INS_FILE_READ, &old) : ENOMEM, err);
    if (status == INS_OK && old_slots) {
        memcpy(old_slots, output->layout.slots, bytes);
        status = ins_output_create(output, history, device, err);
    }
    if (status == INS_OK && old_slots)
        status = copy_series(output, old, old_slots, err);
    ins_file_close(old);
    free(old_slots);
    INS_TRY(status);
    INS_TRY(ins_output_stamp(output, history, device, err));
    return ins_staged_publish(plain, true, err);
}

ins_status ins_output_resume(ins_output *output, const ins_history *history, const ins_sim_info *device,
                             bool *complete, ins_error *err)
{
    /* The output is still under its temporary name if a finished one has its own, or if the run was killed
     * just after its first checkpoint. */
    const char *name = output->plain.name;
    holding held = output->plain.ours ? (holding){-1, false} : examine(output, history->run);
    if (held.steps < history->steps_done) {
        if (ins_path_look(name, NULL) == INS_PATH_ABSENT)
            return ins_fail(err, INS_EINPUT, "its output %s is gone", name);
        INS_TRY(ins_staged_reopen(&output->plain, err));
        held = examine(output, history->run);
    }
    if (held.steps < 0)
        return ins_fail(err, INS_EINPUT, "%s is not its output, or has been damaged or rewritten", name);
    if (held.steps < history->steps_done)
        return ins_fail(err, INS_EINPUT, "it is at step %" PRId64 ", but its output %s only at step %" PRId64,
                        history->steps_done, name, held.steps);
    *complete = held.steps == output->steps;
    if (*complete || !held.as_planned)
        INS_TRY(ins_staged_publish(&output->plain, true, err));
    return held.as_planned ? ins_output_publish(output, history, err) : rebuild(output, history, device, err);
}
