#include "doctor/support/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

char *dr_copy(dr_pool *pool, const char *text, size_t length)
{
    return memcpy(dr_alloc(pool, length + 1), text, length);
}

char *dr_format(dr_pool *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    const size_t size = length < 0 ? 1 : (size_t)length + 1;
    char *text = dr_alloc(pool, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

char *dr_trim(dr_pool *pool, const char *text)
{
    text += strspn(text, DR_SPACE);
    size_t length = strlen(text);
    while (length && strchr(DR_SPACE, text[length - 1]))
        length--;
    return dr_copy(pool, text, length);
}

char *dr_lower(dr_pool *pool, const char *text)
{
    char *lower = dr_copy(pool, text, strlen(text));
    for (char *c = lower; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return lower;
}

const char *dr_replace(dr_pool *pool, const char *text, const char *from, const char *to)
{
    dr_buffer out = {.pool = pool};
    for (const char *found; *from && (found = strstr(text, from)); text = found + strlen(from)) {
        dr_put_bytes(&out, text, (size_t)(found - text));
        dr_put(&out, to);
    }
    dr_put(&out, text);
    return dr_text(&out);
}

bool dr_ends(const char *text, const char *end)
{
    const size_t length = strlen(text), end_length = strlen(end);
    return length >= end_length && dr_equal(text + length - end_length, end);
}

bool dr_equal_any_case(const char *a, const char *b)
{
    for (; tolower((unsigned char)*a) == tolower((unsigned char)*b); a++, b++)
        if (!*a)
            return true;
    return false;
}

bool dr_among(const char *word, const char *words)
{
    const size_t length = strlen(word);
    for (const char *at = words; length && (at = strstr(at, word)); at++)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

int dr_number(const char *text)
{
    enum { CAP = 1000000 };
    int number = 0;
    for (; isdigit((unsigned char)*text) && number < CAP; text++)
        number = 10 * number + (*text - '0');
    return number < CAP ? number : CAP;
}

static const char *next_part(const char *version)
{
    version += strcspn(version, ".");
    return *version ? version + 1 : version;
}

int dr_compare_versions(const char *a, const char *b)
{
    for (; *a || *b; a = next_part(a), b = next_part(b))
        if (dr_number(a) != dr_number(b))
            return dr_number(a) - dr_number(b);
    return 0;
}

int dr_count_lines(const char *from, const char *to)
{
    int count = 0;
    for (; from < to; from++)
        count += *from == '\n';
    return count;
}

const char *dr_base_name(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        if (*path == '/' || *path == '\\')
            name = path + 1;
    return name;
}

char *dr_folder_of(dr_pool *pool, const char *path)
{
    return dr_copy(pool, path, (size_t)(dr_base_name(path) - path));
}

void dr_put_bytes(dr_buffer *buffer, const char *bytes, size_t length)
{
    if (buffer->length + length >= buffer->capacity) {
        buffer->capacity = 2 * buffer->length + length + 16;
        buffer->bytes = memcpy(dr_alloc(buffer->pool, buffer->capacity), dr_text(buffer), buffer->length);
    }
    memcpy(buffer->bytes + buffer->length, bytes, length);
    buffer->length += length;
}

void dr_put(dr_buffer *buffer, const char *text)
{
    dr_put_bytes(buffer, text, strlen(text));
}

void dr_put_item(dr_buffer *buffer, const char *separator, const char *text)
{
    if (buffer->length)
        dr_put(buffer, separator);
    dr_put(buffer, text);
}

const char *dr_text(const dr_buffer *buffer)
{
    return buffer->bytes ? buffer->bytes : "";
}

void dr_push(dr_pool *pool, dr_list *list, const void *item)
{
    if (list->count >= list->capacity) {
        list->capacity = 2 * list->count + 4;
        const char **larger = dr_alloc(pool, (size_t)list->capacity * sizeof *larger);
        if (list->count)
            memcpy(larger, list->at, (size_t)list->count * sizeof *larger);
        list->at = larger;
    }
    list->at[list->count++] = item;
}

void dr_push_all(dr_pool *pool, dr_list *list, dr_list more)
{
    for (int i = 0; i < more.count; i++)
        dr_push(pool, list, more.at[i]);
}

dr_list dr_from(dr_list list, int first)
{
    return first < list.count ? (dr_list){.at = list.at + first, .count = list.count - first} : (dr_list){0};
}

const char *dr_item(dr_list list, int index)
{
    return index >= 0 && index < list.count ? list.at[index] : "";
}

int dr_index_of(dr_list list, const char *text)
{
    for (int i = 0; i < list.count; i++)
        if (dr_equal(list.at[i], text))
            return i;
    return -1;
}

dr_list dr_split(dr_pool *pool, const char *text, const char *separators)
{
    dr_list parts = {0};
    for (size_t length; *(text += strspn(text, separators)); text += length) {
        length = strcspn(text, separators);
        dr_push(pool, &parts, dr_copy(pool, text, length));
    }
    return parts;
}

const char *dr_join(dr_pool *pool, dr_list list, const char *separator)
{
    dr_buffer out = {.pool = pool};
    for (int i = 0; i < list.count; i++)
        dr_put_item(&out, separator, list.at[i]);
    return dr_text(&out);
}
