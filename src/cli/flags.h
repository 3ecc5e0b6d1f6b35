/* k-Wave's command line, read as GNU getopt_long reads it, with the library's options. */
#ifndef INS_CLI_FLAGS_H
#define INS_CLI_FLAGS_H

#include "base/ranks.h"

typedef struct {
    bool help, version, has_scene;
    const char *input, *output; /* as last given, even on a line with a mistake */
    const char *stray;          /* the first word that is no flag */
    const char *last_stray;
    const char *added; /* INSONIFY_FLAGS, unless it is unset or blank */
    char added_text[4096], added_words[4096];
} ins_cli_request;

/* Sets the job's options from `count` words and then from INSONIFY_FLAGS, and reports the first mistake. */
ins_status ins_cli_read_flags(int count, char **words, ins_job *job, ins_ranks *ranks,
                              ins_cli_request *request, ins_error *err);

void ins_cli_list_flags(void);

/* For a command with options of its own: takes "--name value" or "--name=value". Gives how many words that
 * was, or 0 if it is another option. */
int ins_cli_take_value(char **words, const char *name, const char **value);

#endif
