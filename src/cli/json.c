#include "cli/json.h"

#include <stdlib.h>
#include <string.h>

json_t *ins_cli_json_text(const char *bytes)
{
    json_t *string = bytes ? json_string(bytes) : json_null();
    char *copy = string || !bytes ? NULL : malloc(strlen(bytes) + 1);
    if (!copy)
        return string;
    for (char *out = copy; (*out = *bytes & 0x80 ? '?' : *bytes); out++)
        bytes++;
    string = json_string(copy);
    free(copy);
    return string;
}

void ins_cli_json_print(json_t *document)
{
    json_dumpf(document, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(9));
    printf("\n");
    json_decref(document);
}
