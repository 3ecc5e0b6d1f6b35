#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void ins_explain(ins_error *err, const char *format, ...)
{
    if (!err)
        return;
    ins_error written;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(written.message, sizeof written.message, format, arguments);
    va_end(arguments);
    *err = written;
}
