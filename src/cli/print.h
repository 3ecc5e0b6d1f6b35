/* Printing text that may come from a user, a file or a driver. */
#ifndef INS_CLI_PRINT_H
#define INS_CLI_PRINT_H

#include "base/error.h"

#include <stdio.h>

/* As fprintf, but bytes that are not UTF-8, and control characters other than newline and tab, come out
 * as \xNN: no text can command the terminal, or break a client that decodes the stream. */
void ins_cli_print(FILE *stream, const char *format, ...) INS_PRINTF(2, 3);

#endif
