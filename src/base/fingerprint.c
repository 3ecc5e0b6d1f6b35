#include "base/fingerprint.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

void ins_fingerprint_add(ins_fingerprint *fingerprint, const char *name, const char *format, ...)
{
    if (!fingerprint)
        return;
    char value[32];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    const size_t used = strlen(fingerprint->text);
    snprintf(fingerprint->text + used, sizeof fingerprint->text - used, "%s%s %s\n", used ? "" : "\n", name,
             value);
}

void ins_fingerprint_add_hash(ins_fingerprint *fingerprint, const char *name, uint64_t hash)
{
    ins_fingerprint_add(fingerprint, name, "#%016" PRIx64, hash);
}

uint64_t ins_hash(const void *bytes, size_t count, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes, count, seed);
}

ins_text ins_fingerprint_value(const char *lines, const char *name)
{
    char key[40];
    snprintf(key, sizeof key, "\n%s ", name);
    const char *line = strstr(lines, key);
    ins_text value = {"absent"};
    if (line)
        sscanf(line + strlen(key), "%31s", value.text);
    return value;
}

/* Compares the values of the names in `names`. */
static ins_status compare_named(const char *names, const char *present, const char *saved, ins_error *err)
{
    char name[32];
    for (; (names = strchr(names, '\n')) && sscanf(names, "%31s", name) == 1; names++) {
        const ins_text now = ins_fingerprint_value(present, name), then = ins_fingerprint_value(saved, name);
        if (strcmp(now.text, then.text) == 0)
            continue;
        if (now.text[0] == '#' || then.text[0] == '#')
            return ins_fail(err, INS_EINPUT, "%s has changed", name);
        return ins_fail(err, INS_EINPUT, "%s was %s and is now %s", name, then.text, now.text);
    }
    return INS_OK;
}

ins_status ins_fingerprint_compare(const ins_fingerprint *present, const char *saved, bool complete,
                                   ins_error *err)
{
    INS_TRY(compare_named(present->text, present->text, saved, err));
    return complete ? compare_named(saved, present->text, saved, err) : INS_OK;
}
