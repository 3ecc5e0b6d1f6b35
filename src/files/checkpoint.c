#include "files/checkpoint.h"

#include "base/numbers.h"
#include "files/array.h"
#include "files/layout.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define FORMAT_ATTRIBUTE "insonify_checkpoint_version"

/* The formats are laid out alike. They differ in the defaults with which a scene's run began. */
static const char *const format_names[] = {"", "1", "2"};
enum { NEWEST_FORMAT = INS_COUNT(format_names) - 1 };

/* The dataset "history". */
enum { RUN, STEPS_DONE, MICROSECONDS, CHECKSUM = MICROSECONDS + INS_PHASES, HISTORY_WORDS };

struct ins_checkpoint {
    ins_staged staged;
    ins_file_layout layout; /* the history, then the values and the checksums of each item */
    /* The checkpoint that was found, until it has been restored. */
    ins_file *found;
    hid_t found_id;
    char *fingerprint;
    int format; /* 0 if none was found */
    ins_history history;
    const atomic_bool *stop; /* heeded while it is restored */
    XXH3_state_t *list_hash; /* of the list that is on its way */
};

static ins_slot history_slot(void)
{
    return (ins_slot){"history", true, 1, .extent = {HISTORY_WORDS}};
}

static ins_status fail_damaged(const char *part, ins_error *err)
{
    return ins_fail(err, INS_EINPUT, "its %s is damaged", part);
}

static ins_status read_format(hid_t file, int *format, ins_error *err)
{
    const ins_text type = ins_h5_read_label(file, "file_type"),
                   version = ins_h5_read_label(file, FORMAT_ATTRIBUTE);
    if (strcmp(type.text, "checkpoint") != 0)
        return ins_fail(err, INS_EINPUT, "its file_type is \"%s\"; expected \"checkpoint\"", type.text);
    if (!version.text[0])
        return ins_fail(err, INS_EINPUT, "k-Wave wrote it, and only k-Wave can finish that run");
    for (*format = NEWEST_FORMAT; *format > 0; --*format)
        if (strcmp(version.text, format_names[*format]) == 0)
            return INS_OK;
    return ins_fail(err, INS_EINPUT, "%s wrote it in format %s; expected a format from 1 to %d",
                    ins_h5_read_label(file, "created_by").text, version.text, NEWEST_FORMAT);
}

static ins_status read_history(ins_checkpoint *checkpoint, const char *path, ins_error *err)
{
    INS_TRY(ins_h5_open(path, &checkpoint->found_id, err));
    INS_TRY(read_format(checkpoint->found_id, &checkpoint->format, err));
    const int code = ins_file_open(path, INS_FILE_READ, &checkpoint->found);
    if (code)
        return ins_fail(err, INS_EIO, "%s", ins_file_problem(code));
    uint64_t words[HISTORY_WORDS];
    ins_slot slot = history_slot();
    if (!ins_layout_locate(&(ins_file_layout){.slots = &slot, .slot_count = 1}, checkpoint->found_id) ||
        ins_file_read(checkpoint->found, slot.offset, words, sizeof words) != 0 ||
        words[CHECKSUM] != ins_hash(words, CHECKSUM * sizeof *words, 0))
        return fail_damaged("history", err);
    checkpoint->history = (ins_history){.run = words[RUN], .steps_done = (int64_t)words[STEPS_DONE]};
    for (int phase = 0; phase < INS_PHASES; phase++)
        checkpoint->history.seconds[phase] = 1e-6 * (double)words[MICROSECONDS + phase];
    checkpoint->fingerprint = ins_h5_read_text(checkpoint->found_id, "fingerprint");
    if (!checkpoint->fingerprint)
        return fail_damaged("fingerprint", err);
    /* Format 1 has its numbers as the caller's locale prints them. */
    for (char *comma; checkpoint->format == 1 && (comma = strchr(checkpoint->fingerprint, ','));)
        *comma = '.';
    return INS_OK;
}

static ins_status write_history(ins_checkpoint *checkpoint, const ins_history *history, ins_error *err)
{
    uint64_t words[HISTORY_WORDS] = {[RUN] = history->run, [STEPS_DONE] = (uint64_t)history->steps_done};
    for (int phase = 0; phase < INS_PHASES; phase++)
        words[MICROSECONDS + phase] = (uint64_t)(1e6 * history->seconds[phase]);
    words[CHECKSUM] = ins_hash(words, CHECKSUM * sizeof *words, 0);
    return ins_staged_write(&checkpoint->staged, checkpoint->layout.slots[0].offset, words, sizeof words,
                            err);
}

static ins_status open_files(ins_checkpoint *checkpoint, const char *path, bool read_only, ins_error *err)
{
    checkpoint->staged = (ins_staged){.role = "checkpoint", .name = path};
    if (read_only)
        return ins_checkpoint_refuse(checkpoint, read_history(checkpoint, path, err), err);
    INS_TRY(ins_staged_claim(&checkpoint->staged, "checkpoint", path, "", err));
    /* An empty file is a name that was reserved, as by mktemp. */
    uint64_t bytes = 0;
    if (ins_path_look(path, &bytes) != INS_PATH_FILE || bytes == 0)
        return INS_OK;
    return ins_checkpoint_refuse(checkpoint, read_history(checkpoint, checkpoint->staged.path, err), err);
}

ins_status ins_checkpoint_open(const char *path, bool read_only, ins_checkpoint **out, ins_error *err)
{
    ins_checkpoint *checkpoint = *out = calloc(1, sizeof *checkpoint);
    const ins_status status = checkpoint && (checkpoint->list_hash = XXH3_createState())
                                  ? open_files(checkpoint, path, read_only, err)
                                  : ins_fail(err, INS_ENOMEM, "no memory for the checkpoint %s", path);
    if (status != INS_OK) {
        ins_checkpoint_close(checkpoint);
        *out = NULL;
    }
    return status;
}

static void close_found(ins_checkpoint *checkpoint)
{
    ins_h5_release(checkpoint->found_id);
    ins_file_close(checkpoint->found);
    checkpoint->found_id = H5I_INVALID_HID;
    checkpoint->found = NULL;
}

void ins_checkpoint_close(ins_checkpoint *checkpoint)
{
    if (!checkpoint)
        return;
    close_found(checkpoint);
    ins_staged_release(&checkpoint->staged);
    free(checkpoint->layout.slots);
    free(checkpoint->fingerprint);
    XXH3_freeState(checkpoint->list_hash);
    free(checkpoint);
}

const ins_history *ins_checkpoint_found(const ins_checkpoint *checkpoint)
{
    return checkpoint->fingerprint ? &checkpoint->history : NULL;
}

int ins_checkpoint_format(const ins_checkpoint *checkpoint)
{
    return checkpoint->format;
}

int ins_checkpoint_number(const ins_checkpoint *checkpoint, const char *name)
{
    const long number = strtol(ins_fingerprint_value(checkpoint->fingerprint, name).text, NULL, 10);
    return number > 0 && number <= INS_MAX_AXIS ? (int)number : 0;
}

void ins_checkpoint_points(const ins_checkpoint *checkpoint, int points[3])
{
    static const char *const fields[] = {"state/p", "state/z_real"}; /* of each method */
    for (int i = 0; i < INS_COUNT(fields); i++) {
        ins_array *field = NULL;
        if (ins_array_open(checkpoint->found_id, fields[i], INS_AS_FLOAT, &field, NULL) == INS_OK) {
            const ins_shape *shape = ins_array_shape(field);
            for (int a = 0; a < 3 && shape->rank == 3; a++)
                points[a] = shape->extent[2 - a] <= INS_MAX_AXIS ? (int)shape->extent[2 - a] : 0;
        }
        ins_array_close(field);
    }
}

ins_status ins_checkpoint_refuse(const ins_checkpoint *checkpoint, ins_status status, ins_error *err)
{
    if (status == INS_EINPUT && err)
        ins_explain(
            err, "cannot resume from the checkpoint %s: %s. To start afresh, name another file or remove it",
            checkpoint->staged.name, err->message);
    return status;
}

ins_status ins_checkpoint_match(const ins_checkpoint *checkpoint, const ins_fingerprint *fingerprint,
                                bool complete, ins_error *err)
{
    const ins_status status = ins_fingerprint_compare(fingerprint, checkpoint->fingerprint, complete, err);
    return ins_checkpoint_refuse(checkpoint, ins_within("it is of another simulation", status, err), err);
}

static ins_status plan_slots(ins_checkpoint *checkpoint, const ins_model *model, const ins_sim *sim,
                             ins_error *err)
{
    if (checkpoint->layout.slots)
        return INS_OK;
    const int items = ins_sim_state_count(sim);
    ins_slot *slots = checkpoint->layout.slots = calloc(1 + 2 * (size_t)items, sizeof *slots);
    if (!slots)
        return ins_staged_status(&checkpoint->staged, ENOMEM, err);
    checkpoint->layout.slot_count = 1 + 2 * items;
    *slots++ = history_slot();
    for (int i = 0; i < items; i++, slots += 2) {
        const ins_state_item item = ins_sim_state_item(sim, i);
        const ins_axis *axis = model->axis;
        slots[0] = item.count
                       ? (ins_slot){.rank = 3, .extent = {1, 1, item.count}}
                       : (ins_slot){.rank = 3, .extent = {axis[2].points, axis[1].points, axis[0].points}};
        slots[1] = (ins_slot){.whole = true, .rank = 1, .extent = {slots[0].extent[0]}};
        snprintf(slots[0].path, sizeof slots->path, "state/%s", item.name);
        snprintf(slots[1].path, sizeof slots->path, "checksums/%s", item.name);
    }
    return INS_OK;
}

/* One item on its way to or from the file. */
typedef struct {
    ins_checkpoint *checkpoint;
    const ins_slot *values, *checksums;
} transfer;

static transfer transfer_of(ins_checkpoint *checkpoint, int item)
{
    return (transfer){checkpoint, &checkpoint->layout.slots[1 + 2 * item],
                      &checkpoint->layout.slots[2 + 2 * item]};
}

static size_t plane_bytes(const transfer *item)
{
    return item->values->extent[1] * item->values->extent[2] * sizeof(float);
}

static bool has_checksum(const transfer *item, uint64_t z, uint64_t hash)
{
    uint64_t checksum;
    return ins_file_read(item->checkpoint->found, item->checksums->offset + z * sizeof checksum, &checksum,
                         sizeof checksum) == 0 &&
           checksum == hash;
}

static ins_status write_checksum(const transfer *item, uint64_t z, uint64_t hash, ins_error *err)
{
    return ins_staged_write(&item->checkpoint->staged, item->checksums->offset + z * sizeof hash, &hash,
                            sizeof hash, err);
}

static ins_status read_planes(void *context, ins_range planes, float *values, ins_error *err)
{
    const transfer *item = context;
    const size_t bytes = plane_bytes(item);
    INS_TRY(ins_check_stop(item->checkpoint->stop, err));
    for (uint64_t z = planes.first; z < (uint64_t)planes.end; z++, values += bytes / sizeof *values)
        if (ins_file_read(item->checkpoint->found, item->values->offset + z * bytes, values, bytes) != 0 ||
            !has_checksum(item, z, ins_hash(values, bytes, z)))
            return fail_damaged(item->values->path, err);
    return INS_OK;
}

static ins_status write_planes(void *context, ins_range planes, const float *values, ins_error *err)
{
    const transfer *item = context;
    const size_t bytes = plane_bytes(item);
    for (uint64_t z = planes.first; z < (uint64_t)planes.end; z++, values += bytes / sizeof *values) {
        INS_TRY(ins_staged_write(&item->checkpoint->staged, item->values->offset + z * bytes, values, bytes,
                                 err));
        INS_TRY(write_checksum(item, z, ins_hash(values, bytes, z), err));
    }
    return INS_OK;
}

/* In the file a list is one plane, with one checksum. */
typedef struct {
    size_t offset, bytes;
    bool last;
} list_part;

static list_part part_of(const transfer *item, ins_range planes)
{
    const int64_t count = (int64_t)item->values->extent[2], first = (int64_t)planes.first * INS_LIST_PLANE;
    const int64_t end = ins_min(count, (int64_t)planes.end * INS_LIST_PLANE);
    return (list_part){(size_t)first * sizeof(float), (size_t)(end - first) * sizeof(float), end == count};
}

static uint64_t hash_so_far(const transfer *item, list_part part, const float *values)
{
    XXH3_state_t *state = item->checkpoint->list_hash;
    if (part.offset == 0)
        XXH3_64bits_reset(state);
    XXH3_64bits_update(state, values, part.bytes);
    return XXH3_64bits_digest(state);
}

static ins_status read_list(void *context, ins_range planes, float *values, ins_error *err)
{
    const transfer *item = context;
    const list_part part = part_of(item, planes);
    if (ins_file_read(item->checkpoint->found, item->values->offset + part.offset, values, part.bytes) != 0)
        return fail_damaged(item->values->path, err);
    const uint64_t hash = hash_so_far(item, part, values);
    return !part.last || has_checksum(item, 0, hash) ? INS_OK : fail_damaged(item->values->path, err);
}

static ins_status write_list(void *context, ins_range planes, const float *values, ins_error *err)
{
    const transfer *item = context;
    const list_part part = part_of(item, planes);
    INS_TRY(ins_staged_write(&item->checkpoint->staged, item->values->offset + part.offset, values,
                             part.bytes, err));
    const uint64_t hash = hash_so_far(item, part, values);
    return part.last ? write_checksum(item, 0, hash, err) : INS_OK;
}

ins_status ins_checkpoint_restore(ins_checkpoint *checkpoint, const ins_model *model, ins_sim *sim,
                                  const atomic_bool *stop, ins_error *err)
{
    checkpoint->stop = stop;
    INS_TRY(plan_slots(checkpoint, model, sim, err));
    if (!ins_layout_locate(&checkpoint->layout, checkpoint->found_id))
        return ins_checkpoint_refuse(checkpoint, fail_damaged("list of datasets", err), err);
    const int items = ins_sim_state_count(sim);
    transfer *transfers = calloc((size_t)items, sizeof *transfers);
    ins_volume *readers = calloc((size_t)items, sizeof *readers);
    ins_status status =
        transfers && readers ? INS_OK : ins_fail(err, INS_ENOMEM, "no memory to read a checkpoint");
    for (int i = 0; status == INS_OK && i < items; i++) {
        transfers[i] = transfer_of(checkpoint, i);
        readers[i] = (ins_volume){.read = ins_sim_state_item(sim, i).count ? read_list : read_planes,
                                  .context = &transfers[i]};
    }
    if (status == INS_OK)
        status = ins_sim_restore(sim, checkpoint->history.steps_done, readers, err);
    free(readers);
    free(transfers);
    close_found(checkpoint);
    return ins_checkpoint_refuse(checkpoint, status, err);
}

ins_status ins_checkpoint_prepare(ins_checkpoint *checkpoint, const ins_model *model, ins_sim *sim,
                                  const ins_fingerprint *fingerprint, ins_error *err)
{
    const int format = checkpoint->format ? checkpoint->format : NEWEST_FORMAT;
    const ins_attribute attributes[] = {{"file_type", "checkpoint", 0},
                                        {FORMAT_ATTRIBUTE, format_names[format], 0},
                                        {"created_by", "insonify " INS_VERSION, 0},
                                        {"fingerprint", fingerprint->text, 0}};
    INS_TRY(plan_slots(checkpoint, model, sim, err));
    ins_file_layout layout = checkpoint->layout;
    layout.attributes = attributes;
    layout.attribute_count = INS_COUNT(attributes);
    return ins_layout_create(&layout, &checkpoint->staged, err);
}

ins_status ins_checkpoint_save(ins_checkpoint *checkpoint, ins_sim *sim, const ins_history *history,
                               ins_error *err)
{
    for (int i = 0; i < ins_sim_state_count(sim); i++) {
        transfer item = transfer_of(checkpoint, i);
        const ins_volume_sink sink = {ins_sim_state_item(sim, i).count ? write_list : write_planes, &item};
        INS_TRY(ins_sim_save(sim, i, &sink, err));
    }
    INS_TRY(write_history(checkpoint, history, err));
    return ins_staged_publish(&checkpoint->staged, true, err);
}

ins_status ins_checkpoint_remove(ins_checkpoint *checkpoint, ins_error *err)
{
    close_found(checkpoint);
    checkpoint->staged.ours = true;
    const int code = ins_path_remove(checkpoint->staged.path);
    return ins_staged_status(&checkpoint->staged, code == ENOENT ? 0 : code, err);
}
