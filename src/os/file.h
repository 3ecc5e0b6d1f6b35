/* Files by path and by offset. Paths are UTF-8. An `int` result is 0 or an errno value. */
#ifndef INS_OS_FILE_H
#define INS_OS_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { INS_PATH_ABSENT, INS_PATH_FILE, INS_PATH_FOLDER, INS_PATH_SPECIAL } ins_path_kind;

/* Follows links. Gives the size of a file in `bytes`, which may be NULL. */
ins_path_kind ins_path_look(const char *path, uint64_t *bytes);

/* The path without links, for the caller to free. Only its folder has to exist. */
int ins_path_follow(const char *path, char **resolved);

/* What follows the last separator. */
const char *ins_path_name(const char *path);

/* Differs once a file has been written to or replaced. */
typedef struct {
    bool exists; /* as a plain file */
    uint64_t identity, changed;
} ins_path_stamp;

ins_path_stamp ins_path_stamp_of(const char *path);

/* Whether both are one file, or would be once made. */
bool ins_path_same(const char *a, const char *b);

int ins_path_check_writable(const char *path);
int ins_path_remove(const char *path);

typedef struct ins_file ins_file;

typedef enum {
    INS_FILE_READ,
    INS_FILE_UPDATE, /* to read and write, locked against other runs: EBUSY if one has it */
    INS_FILE_CLAIM   /* the same, but made if absent, and never through a link */
} ins_file_mode;

int ins_file_open(const char *path, ins_file_mode mode, ins_file **out);
void ins_file_close(ins_file *file); /* accepts NULL */

/* Safe from several threads at once. Reading past the end gives ERANGE. */
int ins_file_read(ins_file *file, uint64_t offset, void *bytes, size_t count);
int ins_file_write(ins_file *file, uint64_t offset, const void *bytes, size_t count);

uint64_t ins_file_size(ins_file *file);
int ins_file_resize(ins_file *file, uint64_t bytes);

/* Free bytes on the file's disk; UINT64_MAX if it does not say. */
uint64_t ins_file_room(ins_file *file);

/* Takes disk space for the whole of the file now, where the file system can. */
int ins_file_reserve(ins_file *file);

/* Reports delayed write errors. If `durable`, also waits until the file would survive a power cut. */
int ins_file_flush(ins_file *file, bool durable);

/* Moves the open file from `from` to `to` in one step. It takes the permissions of a file that it replaces.
 */
int ins_file_rename(ins_file *file, const char *from, const char *to, bool durable);

#endif
