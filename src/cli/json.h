/* What the commands with --json share. */
#ifndef INS_CLI_JSON_H
#define INS_CLI_JSON_H

#include <jansson.h>

/* JSON holds only UTF-8. In text of another encoding, what is not ASCII becomes "?". NULL becomes null. */
json_t *ins_cli_json_text(const char *bytes);

/* Prints the document on stdout, and releases it. */
void ins_cli_json_print(json_t *document);

#endif
