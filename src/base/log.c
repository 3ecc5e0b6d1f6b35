#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>

void ins_say(const ins_log *log, ins_log_level level, const char *format, ...)
{
    if (!log->handler || level > log->most)
        return;
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    log->handler(log->context, level, line);
}
