/* A job's log and progress on stdout. A stream that is closed, full or not being read loses lines, and
 * never holds the job up. */
#ifndef INS_CLI_DISPLAY_H
#define INS_CLI_DISPLAY_H

#include "insonify.h"

typedef struct {
    bool bar_shown;
    double bar_drawn_at;
} ins_cli_display;

void ins_cli_display_attach(ins_cli_display *display, ins_job *job, bool may_redraw);

/* The log handler; its context is the display. */
void ins_cli_display_line(void *context, ins_log_level level, const char *line);

/* Takes the bar off the terminal. */
void ins_cli_display_clear(ins_cli_display *display);

#endif
