/* Checked access to little-endian binary data. Reading past the end refuses the input as damaged. */
#ifndef INS_DOCTOR_BYTES_H
#define INS_DOCTOR_BYTES_H

#include "doctor/support/text.h"

#include <stdint.h>

typedef struct {
    dr_pool *pool;
    const char *what; /* as in "the section table" */
    const unsigned char *at;
    uint64_t size;
} dr_bytes;

static inline dr_bytes dr_slice(dr_bytes whole, uint64_t offset, uint64_t size, const char *what)
{
    if (offset > whole.size || size > whole.size - offset)
        dr_refuse(whole.pool, "it is truncated or damaged: %s runs past the end of %s, which has %llu bytes",
                  what, whole.what, (unsigned long long)whole.size);
    return (dr_bytes){whole.pool, what, whole.at + offset, size};
}

static inline dr_bytes dr_rest(dr_bytes whole, uint64_t offset)
{
    return dr_slice(whole, offset, offset < whole.size ? whole.size - offset : 0, whole.what);
}

static inline uint64_t dr_uint(dr_bytes bytes, uint64_t offset, int width)
{
    const unsigned char *at = dr_slice(bytes, offset, (uint64_t)width, "a header").at;
    uint64_t value = 0;
    while (width--)
        value = value << 8 | at[width];
    return value;
}

static inline bool dr_has_at(dr_bytes bytes, uint64_t offset, const char *magic, size_t length)
{
    return offset <= bytes.size && length <= bytes.size - offset &&
           memcmp(bytes.at + offset, magic, length) == 0;
}
/* Whether the characters of a string constant stand at `offset`. */
#define DR_HAS(bytes, offset, magic) dr_has_at(bytes, offset, magic, sizeof(magic) - 1)

/* A copy of the name at `offset`, which ends at a NUL, a newline or the end of the bytes. */
static inline char *dr_name_at(dr_bytes bytes, uint64_t offset)
{
    enum { MAX_LENGTH = 4096 };
    const dr_bytes rest = dr_rest(bytes, offset);
    size_t length = 0;
    while (length < rest.size && length < MAX_LENGTH && rest.at[length] && rest.at[length] != '\n')
        length++;
    return dr_copy(bytes.pool, (const char *)rest.at, length);
}

#endif
