/* Paths and folders. Paths are UTF-8, with '/' between their parts. */
#ifndef INS_OS_FOLDER_H
#define INS_OS_FOLDER_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    char text[4096];
} ins_path;

/* False if the result is too long. The arguments may point into `path`. */
bool ins_path_format(ins_path *path, const char *format, ...) INS_PRINTF(2, 3);
/* Removes the last part. False if there is only one. */
bool ins_path_to_parent(ins_path *path);
/* Makes `name` absolute and free of links. False if it does not exist. */
bool ins_path_locate(const char *name, ins_path *path);
bool ins_path_is_folder(const char *path);

typedef struct {
    const char *path;
    int64_t bytes;
    double age; /* seconds since it was written or touched */
} ins_folder_entry;

typedef bool ins_folder_visitor(void *context, const ins_folder_entry *entry); /* false stops the search */

/* Visits what matches `pattern` under `folder`, last name first. Any part of the pattern may hold wildcards;
 * `folder` is literal. False if the visitor stopped the search. */
bool ins_folder_search(const char *folder, const char *pattern, ins_folder_visitor *visit, void *context);

/* Makes the folder and its parents. True if it is then there and can be written to. */
bool ins_folder_make(const char *folder);

/* Where this user's programs keep their caches. False if there is no such place. */
bool ins_folder_for_caches(ins_path *folder);
/* Makes a folder under the temporary one, named after `name`, that no other user can write to. */
bool ins_folder_private(const char *name, ins_path *folder);

/* The whole of a file of at most `limit` bytes, to be freed; or NULL. */
void *ins_folder_read(const char *path, size_t limit, size_t *bytes);
/* Replaces a file at a stroke. Until then the data is in a file whose name adds a suffix to `path`. */
bool ins_folder_publish(const char *path, const void *data, size_t bytes);
void ins_folder_touch(const char *path);
void ins_folder_remove(const char *path); /* a file */

#endif
