#include "cli/print.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

/* The length of the printable UTF-8 character at `text`, or 0 if there is none. */
static int printable_length(const unsigned char *text)
{
    static const uint32_t smallest[] = {0, 0, 0xa0, 0x800, 0x10000}; /* U+0080 to U+009F are controls */
    if (*text < 0x80)
        return (*text >= ' ' && *text != 0x7f) || *text == '\n' || *text == '\t';
    if (*text < 0xc0 || *text >= 0xf8)
        return 0;
    const int length = *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;
    uint32_t code = *text & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    const int surrogate = code >= 0xd800 && code < 0xe000;
    return code >= smallest[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

static void print_escaped(FILE *stream, const unsigned char *text)
{
    while (*text) {
        size_t run = 0;
        for (int length; (length = printable_length(text + run)) > 0;)
            run += (size_t)length;
        fwrite(text, 1, run, stream);
        text += run;
        if (*text)
            fprintf(stream, "\\x%02x", *text++);
    }
}

void ins_cli_print(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = length < 0 ? NULL : malloc((size_t)length + 1);
    if (!text)
        return;
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    print_escaped(stream, (const unsigned char *)text);
    free(text);
}
