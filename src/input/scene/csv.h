/* Tables of numbers, as spreadsheets and scripts save them. */
#ifndef INS_SCENE_CSV_H
#define INS_SCENE_CSV_H

#include "base/pool.h"
#include "input/scene/units.h"

enum { INS_MAX_CSV_BYTES = 64 << 20, INS_MAX_CSV_COLUMNS = 1 << 14 };

typedef struct {
    const char *path;
    uint64_t hash;
    char *rest, separator;
    int64_t most_rows;
    bool keeps_comments; /* rows that start with "# " */
    /* What was passed over on the way to the row at hand. */
    int blank_lines;
    int lost_row; /* the line of a row whose cells are all empty, or of numbers in a comment; 0 if none */
    /* The row at hand. Its cells have no quotes or padding, and the last is not empty. */
    int line, count;
    int width; /* with any empty cells at the end */
    char **cells;
} ins_csv;

/* The whole of a file, with a terminator; at most `limit` bytes. */
ins_status ins_read_text(ins_pool *pool, const char *path, size_t limit, char **text, size_t *size,
                         ins_error *err);

ins_status ins_csv_open(ins_pool *pool, const char *path, ins_csv *csv, ins_error *err);

/* Goes to the next row that is neither empty nor a comment. At the end `count` is 0. */
ins_status ins_csv_next(ins_csv *csv, ins_error *err);

/* A cell of the row at hand. `name` is the column's, or NULL. */
ins_status ins_csv_number(const ins_csv *csv, int column, const char *name, ins_measure measure,
                          double bare_size, double *value, ins_error *err);

int ins_csv_count_numbers(const ins_csv *csv, ins_measure measure); /* in the row at hand */

#define INS_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* Whether a cell starts as a number does. */
bool ins_starts_as_number(const char *cell);

/* The words of a column's title, such as "x", "X (mm)", "x [mm]", "x/mm", "x_mm" or "# x in mm". */
typedef struct {
    int count; /* may be more than are kept */
    char words[6][24];
} ins_title;
ins_title ins_split_title(const char *cell);

/* The place of a word in a list that ends with NULL, in any letter case; -1 if it is not there. */
int ins_find_word(const char *word, const char *const *list);

#endif
