/* What a checkpoint must share with the run that resumes it: a value or a hash for each dataset and flag. */
#ifndef INS_BASE_FINGERPRINT_H
#define INS_BASE_FINGERPRINT_H

#include "base/error.h"
#include "base/text.h"

#include <stddef.h>

typedef struct {
    char text[8192]; /* a newline, then lines of "name value" */
} ins_fingerprint;

/* Does nothing if `fingerprint` is NULL. */
void ins_fingerprint_add(ins_fingerprint *fingerprint, const char *name, const char *format, ...)
    INS_PRINTF(3, 4);
void ins_fingerprint_add_hash(ins_fingerprint *fingerprint, const char *name, uint64_t hash);

uint64_t ins_hash(const void *bytes, size_t count, uint64_t seed);

/* "absent" if there is no such line. */
ins_text ins_fingerprint_value(const char *lines, const char *name);

/* Says how `present` differs from `saved`. Unless `present` is `complete`, lines that only `saved` has are
 * ignored. */
ins_status ins_fingerprint_compare(const ins_fingerprint *present, const char *saved, bool complete,
                                   ins_error *err);

#endif
