/* Lines for the caller's log. */
#ifndef INS_BASE_LOG_H
#define INS_BASE_LOG_H

#include "base/error.h"

typedef struct {
    ins_log_handler *handler; /* may be NULL */
    void *context;
    ins_log_level most; /* the finest level that is passed on */
} ins_log;

void ins_say(const ins_log *log, ins_log_level level, const char *format, ...) INS_PRINTF(3, 4);

#endif
