#include "input/scene/csv.h"

#include "base/fingerprint.h"
#include "base/numbers.h"
#include "base/os/contents.h"
#include "base/os/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

ins_status ins_read_text(ins_pool *pool, const char *path, size_t limit, char **text, size_t *size,
                         ins_error *err)
{
    ins_contents contents = {0};
    int code = ins_contents_read(path, limit, &contents);
    *size = contents.size;
    if (!code && *size > limit)
        code = EFBIG;
    if (!code && !(*text = ins_pool_text(pool, *size ? contents.bytes : "", *size)))
        code = ENOMEM;
    ins_contents_release(&contents);
    if (code == EFBIG)
        return ins_fail(err, INS_EINPUT, "%s is larger than %zu MiB, which is the limit", path, limit >> 20);
    return code ? ins_fail(err, INS_EIO, "%s cannot be read: %s", path, ins_file_problem(code)) : INS_OK;
}

bool ins_starts_as_number(const char *cell)
{
    cell += strncmp(cell, "−", strlen("−")) == 0 ? strlen("−") : *cell == '-' || *cell == '+';
    cell += *cell == '.';
    return *cell >= '0' && *cell <= '9';
}

/* The separator of a line that holds numbers. Spaces count only if they are between two numbers. */
static char separator_of(const char *line, size_t length)
{
    bool quoted = false;
    for (size_t i = 0; i < length; quoted ^= line[i++] == '"')
        if (line[i] == ';' && !quoted)
            return ';';
    const char *start = line + strspn(line, " \t"), *gap = start + strcspn(start, " \t\r\n");
    const char *tab = start + strcspn(start, "\t\r\n");
    if (*tab == '\t' && tab + strspn(tab, " \t") < line + length && tab[-1] != ',')
        return '\t';
    return !memchr(line, ',', length) && *gap == ' ' && ins_starts_as_number(gap + strspn(gap, " ")) ? ' '
                                                                                                     : ',';
}

/* The last row with a digit decides, since a title may hold any punctuation. */
static char find_separator(const char *text)
{
    char separator = ',';
    for (size_t length; *text; text += length + strspn(text + length, "\r\n")) {
        length = strcspn(text, "\r\n");
        const char *start = text + strspn(text, " \t\"");
        if (strcspn(text, "0123456789\r\n") < length && (*start != '#' || ins_starts_as_number(start + 1)))
            separator = separator_of(text, length);
    }
    return separator;
}

/* A quoted cell may hold line breaks, which become spaces. A quote that does not enclose a whole cell, such
 * as a ditto mark or one for inches, is left alone. */
static void join_quoted_lines(char *text)
{
    static const char between[] = ",;\t\r\n";
    for (char *cell = text; *cell; cell += strcspn(cell, between), cell += strspn(cell, between)) {
        cell += strspn(cell, " ");
        if (*cell != '"' || strchr("\r\n", cell[1]))
            continue;
        char *end = strchr(cell + 1, '"');
        while (end && end[1] == '"')
            end = strchr(end + 2, '"');
        for (; end && strchr(between, end[1]) && cell < end; cell++)
            if (*cell == '\r' || *cell == '\n')
                *cell = ' ';
    }
}

ins_status ins_csv_open(ins_pool *pool, const char *path, ins_csv *csv, ins_error *err)
{
    size_t size;
    *csv = (ins_csv){.path = path, .most_rows = 1};
    INS_TRY(ins_read_text(pool, path, INS_MAX_CSV_BYTES, &csv->rest, &size, err));
    if (strlen(csv->rest) < size)
        return ins_fail(err, INS_EINPUT, "%s is UTF-16 or not text; expected CSV, saved as UTF-8", path);
    csv->hash = ins_hash(csv->rest, size, 0);
    if (strncmp(csv->rest, "\xef\xbb\xbf", 3) == 0)
        csv->rest += 3;
    join_quoted_lines(csv->rest);
    csv->separator = find_separator(csv->rest);
    for (const char *at = csv->rest; *at; at++)
        csv->most_rows += *at == '\n' || (*at == '\r' && at[1] != '\n');
    INS_TAKE(pool, csv->cells, INS_MAX_CSV_COLUMNS, err);
    return INS_OK;
}

static char *cut_line(ins_csv *csv)
{
    char *line = csv->rest, *end = line + strcspn(line, "\r\n");
    csv->rest = end + (end[0] == '\r' && end[1] == '\n') + (*end != '\0');
    csv->line++;
    *end = '\0';
    return line;
}

/* Where spaces separate the columns, "# x (mm)" is still one title. */
static bool ends_cell(const char *at, char separator)
{
    return *at == separator && (separator != ' ' || (at[-1] != '#' && at[1] != '(' && at[1] != '['));
}

/* Ends the cell at `*line`, and moves that to the next cell or to NULL. */
static char *cut_cell(char **line, char separator)
{
    char *from = *line, *cell = from, *to = cell;
    if (separator == ' ')
        from += strspn(from, " ");
    for (bool quoted = false; *from && (quoted || !ends_cell(from, separator)); from++) {
        quoted ^= *from == '"';
        if (*from != '"')
            *to++ = *from;
    }
    *line = *from ? from + 1 : NULL;
    while (to > cell && (to[-1] == ' ' || to[-1] == '\t'))
        to--;
    *to = '\0';
    return cell + strspn(cell, " \t");
}

ins_status ins_csv_next(ins_csv *csv, ins_error *err)
{
    csv->blank_lines = csv->lost_row = 0;
    for (csv->count = 0; csv->count == 0 && *csv->rest;) {
        char *line = cut_line(csv);
        const char *start = line + strspn(line, " \t\"");
        if (!csv->keeps_comments && strncmp(start, "# ", 2) == 0) {
            start += strspn(start, "# ");
            if (ins_starts_as_number(start) && !start[strspn(start, "0123456789.,;+-eE \t\"")])
                csv->lost_row = csv->line;
            continue;
        }
        if (!line[strspn(line, " \t")]) {
            csv->blank_lines++;
            continue;
        }
        for (int column = 0; line; column++) {
            if (column == INS_MAX_CSV_COLUMNS)
                return ins_fail(err, INS_EINPUT, "%s:%d: more than %d columns, which is the limit", csv->path,
                                csv->line, INS_MAX_CSV_COLUMNS);
            csv->cells[column] = cut_cell(&line, csv->separator);
            csv->count = *csv->cells[column] ? column + 1 : csv->count;
            csv->width = column + 1;
        }
        csv->lost_row = csv->count ? csv->lost_row : csv->line;
    }
    return INS_OK;
}

ins_status ins_csv_number(const ins_csv *csv, int column, const char *name, ins_measure measure,
                          double bare_size, double *value, ins_error *err)
{
    char *cell = column < csv->count ? csv->cells[column] : "", number[24];
    char *comma = strchr(cell, ',');
    /* A decimal comma. In a quoted cell between commas, three digits after it may also be thousands. */
    if (comma && !strchr(cell, '.') && (csv->separator != ',' || strspn(comma + 1, "0123456789") != 3))
        *comma = '.';
    ins_error why;
    if (ins_parse_quantity(cell, measure, bare_size, value, &why) == INS_OK)
        return INS_OK;
    snprintf(number, sizeof number, "column %d", column + 1);
    return ins_fail(err, INS_EINPUT, "%s:%d: %s %s", csv->path, csv->line, name ? name : number, why.message);
}

int ins_csv_count_numbers(const ins_csv *csv, ins_measure measure)
{
    int numbers = 0;
    double value;
    for (int i = 0; i < csv->count; i++)
        numbers += ins_csv_number(csv, i, NULL, measure, 1, &value, NULL) == INS_OK;
    return numbers;
}

ins_title ins_split_title(const char *cell)
{
    static const char between[] = " \t_-.:#/()[]{}";
    ins_title title = {0};
    for (size_t length; *(cell += strspn(cell, between)); cell += length) {
        length = strcspn(cell, between);
        if (length == 2 && strncmp(cell, "in", 2) == 0 && cell[2] == ' ')
            continue;
        if (title.count < INS_COUNT(title.words))
            snprintf(title.words[title.count], sizeof *title.words, "%.*s", (int)length, cell);
        title.count++;
    }
    return title;
}

int ins_find_word(const char *word, const char *const *list)
{
    for (int i = 0; list[i]; i++)
        if (ins_same_name(word, list[i]))
            return i;
    return -1;
}
