#include "os/folder.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool ins_path_format(ins_path *path, const char *format, ...)
{
    ins_path written;
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(written.text, sizeof written.text, format, arguments);
    va_end(arguments);
    *path = written;
    return length >= 0 && (size_t)length < sizeof written.text;
}

bool ins_path_to_parent(ins_path *path)
{
    char *separator = strrchr(path->text, '/');
    if (separator)
        *separator = '\0';
    return separator != NULL;
}
