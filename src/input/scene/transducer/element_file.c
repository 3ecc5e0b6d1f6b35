/* The elements of an array, from a CSV file. Whatever could have been meant to count is either used or
 * refused. */
#include "base/numbers.h"
#include "input/scene/csv.h"
#include "input/scene/transducer/bare_phases.h"
#include "input/scene/transducer/entry.h"

#include <string.h>

enum { X, Y, Z, NX, NY, NZ, AMPLITUDE, DELAY, PHASE, ENABLED, QUANTITIES };
enum { LABEL = -1, UNKNOWN = -2 };

static const char *const names[] = {"x",         "y",     "z",     "nx",      "ny", "nz",
                                    "amplitude", "delay", "phase", "enabled", NULL};
static const ins_measure measures[QUANTITIES] = {
    [X] = INS_LENGTH, [Y] = INS_LENGTH, [Z] = INS_LENGTH, [DELAY] = INS_TIME, [PHASE] = INS_ANGLE};

/* Words that add nothing to a title, as in "element_phase" or "x position". */
static const char *const fillers[] = {"element", "elem", "position", "pos", "centre", "center", NULL};
/* Titles of columns that are not read. */
static const char *const labels[] = {"id",      "name",    "label",    "index", "idx",   "number",
                                     "no",      "nr",      "unnamed",  "note",  "notes", "remark",
                                     "remarks", "comment", "comments", NULL};
/* Off and on, by turns. */
static const char *const switches[] = {"no",       "yes",     "false",    "true",   "off", "on", "n", "y",
                                       "disabled", "enabled", "inactive", "active", "0",   "1",  NULL};

typedef struct {
    int quantity;
    char unit[24];
} meaning;

typedef struct {
    const char *title; /* NULL if the column is read, or is a label */
    const char *first; /* its cell in the first row */
    bool describes;    /* by its title */
} unknown_column;

typedef struct {
    bool measured, first_format;
    int width;
    int column[QUANTITIES];  /* from 1; 0 if there is none */
    double unit[QUANTITIES]; /* 0 if none is given */
    unknown_column *unknown;
    int marked_line, unmarked_line; /* of the last rows with and without the mark of a comment */
    ins_bare_phases phases;
    struct {
        bool linear;   /* some are positive, or have a unit */
        bool inverted; /* some are -1 */
        double other;  /* the last that is neither 0 nor -1 */
    } amplitudes;
} table;

static ins_measure measure_of(const table *head, int quantity)
{
    return head->measured && quantity == AMPLITUDE ? INS_PRESSURE_UNIT : measures[quantity];
}

static meaning read_title(const char *cell)
{
    const ins_title title = ins_split_title(cell);
    const char *words[INS_COUNT(title.words)];
    int count = 0, label_count = 0;
    for (int i = 0; i < ins_min(title.count, INS_COUNT(words)); i++)
        if (ins_find_word(title.words[i], fillers) < 0) {
            words[count++] = title.words[i];
            label_count += ins_find_word(title.words[i], labels) >= 0;
        }
    meaning found = {UNKNOWN, ""};
    if (count == label_count) /* "element" alone is a label */
        found.quantity = *cell ? LABEL : UNKNOWN;
    else if (count <= 2 && ins_find_word(words[0], names) >= 0)
        found.quantity = ins_find_word(words[0], names);
    else if (count == 1 && ins_same_name(words[0], "active"))
        found.quantity = ENABLED;
    if (count == 2)
        memcpy(found.unit, words[1], sizeof found.unit);
    return found;
}

static bool is_header(const ins_csv *csv, const table *head)
{
    bool has[QUANTITIES] = {false};
    for (int i = 0; i < csv->count; i++) {
        const int quantity = read_title(csv->cells[i]).quantity;
        if (quantity >= 0)
            has[quantity] = true;
    }
    return head->measured ? has[X] || has[Y] || has[Z] : has[X] && has[Y];
}

static ins_status set_unit(const ins_csv *csv, int quantity, const char *unit, table *head, ins_error *err)
{
    const double size = ins_unit_size(unit, measure_of(head, quantity)), earlier = head->unit[quantity];
    if (!*unit)
        return INS_OK;
    if (size == 0 || (earlier > 0 && size != earlier))
        return ins_fail(err, INS_EINPUT, "%s:%d: in column %d, \"%.60s\" is %s of %s", csv->path, csv->line,
                        head->column[quantity], unit, size == 0 ? "no unit" : "a second unit",
                        names[quantity]);
    head->unit[quantity] = size;
    return INS_OK;
}

/* pandas and R leave the title of their row numbers empty, and make one up when they read the file again. */
static bool is_row_numbers(const char *cell, int column)
{
    return (column == 0 && !*cell) || strncmp(cell, "Unnamed: 0", strlen("Unnamed: 0")) == 0 ||
           strcmp(cell, "...1") == 0;
}

/* Whether a title such as "cable name" says that its text is no setting. */
static bool describes(const char *cell)
{
    static const char *const kinds[] = {"description", "info", "serial", "tag",  "model",
                                        "group",       "ring", "row",    "side", NULL};
    const ins_title title = ins_split_title(cell);
    const char *last = title.words[ins_max(ins_min(title.count, INS_COUNT(title.words)) - 1, 0)];
    return ins_find_word(last, kinds) >= 0 ||
           (ins_find_word(last, labels) >= 0 && ins_find_word(last, switches) < 0);
}

static ins_status add_column(const ins_csv *csv, int column, table *head, ins_error *err)
{
    const char *cell = csv->cells[column];
    const meaning found = read_title(cell);
    const bool unknown = found.quantity == UNKNOWN && !is_row_numbers(cell, column);
    head->unknown[column] = (unknown_column){unknown ? cell : NULL, .describes = describes(cell)};
    const bool once_a_label =
        found.quantity == ENABLED || ins_same_name(ins_split_title(cell).words[0], "element");
    if (found.quantity < 0 || (once_a_label && head->first_format))
        return INS_OK;
    if (head->column[found.quantity])
        return ins_fail(err, INS_EINPUT, "%s:%d: columns %d and %d are both %s; expected one", csv->path,
                        csv->line, head->column[found.quantity], column + 1, names[found.quantity]);
    head->column[found.quantity] = column + 1;
    return set_unit(csv, found.quantity, found.unit, head, err);
}

static const char *cell_of(const ins_csv *csv, const table *head, int quantity)
{
    return head->column[quantity] && head->column[quantity] <= csv->count
               ? csv->cells[head->column[quantity] - 1]
               : "";
}

/* Passes a row of units, if there is one. An amplitude that is a plain factor may say so, as in "a.u.". */
static ins_status read_units(ins_csv *csv, table *head, ins_error *err)
{
    static const char *const ratios[] = {"1", "a", "au", "arb", "rel", "relative", "none", NULL};
    const int axis = head->column[X] ? X : head->column[Y] ? Y : Z;
    if (ins_unit_size(ins_split_title(cell_of(csv, head, axis)).words[0], INS_LENGTH) == 0)
        return INS_OK;
    for (int i = 0; i < QUANTITIES; i++) {
        const ins_title unit = ins_split_title(cell_of(csv, head, i));
        if (measure_of(head, i) != INS_PLAIN ||
            (i == AMPLITUDE && !head->first_format && ins_find_word(unit.words[0], ratios) < 0))
            INS_TRY(set_unit(csv, i, unit.words[0], head, err));
    }
    return ins_csv_next(csv, err);
}

static ins_status read_titles(ins_csv *csv, table *head, ins_error *err)
{
    *head = (table){head->measured, head->first_format, csv->count, .unknown = head->unknown,
                    .phases = head->phases};
    for (int column = 0; column < csv->count; column++)
        INS_TRY(add_column(csv, column, head, err));
    return ins_csv_next(csv, err);
}

/* Ends on the first element's row. NumPy writes the header as a comment, but a comment may also describe the
 * header that follows it. */
static ins_status read_header(ins_csv *csv, int dimensions, table *head, ins_error *err)
{
    csv->keeps_comments = true;
    int stray_line = 0; /* of a row of numbers, as sorting puts above the header */
    for (;;) {
        INS_TRY(ins_csv_next(csv, err));
        if (!csv->count || is_header(csv, head))
            break;
        const int numbers = ins_csv_count_numbers(csv, INS_LENGTH);
        if (!stray_line && numbers > 1 && 2 * numbers > csv->count && strncmp(csv->cells[0], "# ", 2) != 0)
            stray_line = csv->line;
    }
    if (csv->count && stray_line && !head->first_format)
        return ins_fail(
            err, INS_EINPUT,
            "%s:%d: this row of numbers is above the header; expected it below, or \"# \" before a title",
            csv->path, stray_line);
    const bool in_comment = csv->count && *csv->cells[0] == '#';
    csv->keeps_comments = false;
    INS_TRY(read_titles(csv, head, err));
    if (in_comment && is_header(csv, head))
        INS_TRY(read_titles(csv, head, err));
    if (head->measured && !(head->column[AMPLITUDE] && head->column[PHASE]))
        return ins_fail(
            err, INS_EINPUT,
            "%s has no column %s; expected a header such as \"x (mm), y (mm), amplitude (kPa), phase (deg)\"",
            csv->path, names[head->column[AMPLITUDE] ? PHASE : AMPLITUDE]);
    const bool directed = head->column[NX] || head->column[NY] || head->column[NZ];
    for (int a = 0; a < dimensions && !head->measured; a++)
        if (!head->column[X + a] || (directed && !head->column[NX + a]))
            return ins_fail(err, INS_EINPUT, "%s has no column %s; expected a header such as \"%s\"",
                            csv->path, names[head->column[X + a] ? NX + a : X + a],
                            dimensions == 3 ? "x (mm), y (mm), z (mm)" : "x (mm), y (mm)");
    return read_units(csv, head, err);
}

/* Such as "SN0412" or "J2-7", but not a factor such as "x2". */
static bool is_code(const char *cell)
{
    const size_t start = strspn(cell, INS_LETTERS);
    const char *number = cell + start + strspn(cell + start, " _-#");
    return start > (*cell == 'x') && *number >= '0' && *number <= '9' && !strpbrk(number, " .");
}

/* A minus sign or a unit counts even if every row has it. */
static bool is_sign_or_unit(const char *cell)
{
    static const char *const words[] = {"-", "−", "dB", "%", NULL};
    bool found = ins_find_word(cell, words) >= 0;
    for (ins_measure measure = 0; measure < INS_MEASURES && strlen(cell) > 1; measure++)
        found |= ins_unit_size(cell, measure) > 0;
    return found;
}

/* Numbers under an unknown title were meant to count. So may any text that sets some elements apart. */
static ins_status check_unknown_cell(const ins_csv *csv, int column, unknown_column *unknown, ins_error *err)
{
    const char *cell = column < csv->count ? csv->cells[column] : "";
    unknown->first = unknown->first ? unknown->first : cell;
    if (ins_starts_as_number(cell + strspn(cell, "([")))
        return ins_fail(
            err, INS_EINPUT,
            "%s:%d: column %d, \"%.60s\", holds a number; expected the title x, y, z, nx, ny, nz, "
            "amplitude, delay, phase or enabled, or id or note for a column that is not read",
            csv->path, csv->line, column + 1, unknown->title);
    const bool alike = ins_same_name(cell, unknown->first) || (is_code(cell) && is_code(unknown->first));
    if (!unknown->describes && (!alike || is_sign_or_unit(cell)))
        return ins_fail(err, INS_EINPUT,
                        "%s:%d: column %d, \"%.60s\", is \"%.60s\", which may be meant to change the "
                        "element; expected the "
                        "title enabled with yes or no, amplitude with factors such as 1 or -1, or note for a "
                        "column that is not read",
                        csv->path, csv->line, column + 1, unknown->title, cell);
    return INS_OK;
}

/* A label such as "#3" is a number if every row has one, and otherwise switches its row off. */
static ins_status check_other_cells(const ins_csv *csv, table *head, ins_error *err)
{
    static const char *const sums[] = {"total", "totals", "sum", "mean", "average", NULL};
    const char *label = csv->cells[0];
    const bool marked = *label == '#' || *label == '%' || strncmp(label, "//", 2) == 0;
    *(marked ? &head->marked_line : &head->unmarked_line) = csv->line;
    if (head->marked_line && head->unmarked_line)
        return ins_fail(
            err, INS_EINPUT,
            "%s:%d: this row may be a comment; expected \"# \", with a space, before a row that is "
            "left out, or a label without the mark",
            csv->path, head->marked_line);
    for (int column = 0; column < head->width; column++) {
        if (head->unknown[column].title)
            INS_TRY(check_unknown_cell(csv, column, &head->unknown[column], err));
        if (column < csv->count && ins_find_word(csv->cells[column], sums) >= 0)
            return ins_fail(err, INS_EINPUT, "%s:%d: this row is labelled \"%s\"; expected only elements",
                            csv->path, csv->line, csv->cells[column]);
    }
    return INS_OK;
}

static bool is_bare(const ins_csv *csv, const table *head, int quantity)
{
    double value;
    return head->unit[quantity] == 0 &&
           ins_parse_quantity(cell_of(csv, head, quantity), INS_PLAIN, 1, &value, NULL) == INS_OK;
}

static void note_amplitude(const ins_csv *csv, table *head, double value)
{
    head->amplitudes.linear |= value > 0 || !is_bare(csv, head, AMPLITUDE);
    head->amplitudes.inverted |= value == -1;
    if (value != 0 && value != -1)
        head->amplitudes.other = value;
}

/* Levels in dB are 0 or less. So are polarities, but they are -1, or 0 for an element that is off. */
static ins_status check_amplitudes(const char *path, const table *head, ins_error *err)
{
    if (head->amplitudes.linear ||
        (head->amplitudes.other == 0 && (head->amplitudes.inverted || head->measured)))
        return INS_OK;
    return ins_fail(
        err, INS_EINPUT, "%s has amplitudes such as %g and none above 0, as if they were in dB; expected %s",
        path, head->amplitudes.other,
        head->measured ? "pressures, under a title such as \"amplitude (kPa)\""
                       : "factors, such as 0.5 for -6 dB. A negative \"pressure\" inverts them all");
}

static ins_status read_row(const ins_csv *csv, table *head, int dimensions, double *values, ins_error *err)
{
    const double longest_bare_delay = 0.01; /* s; 15 m of water */
    if (csv->count > head->width)
        return ins_fail(err, INS_EINPUT,
                        "%s:%d: there are %d columns; expected %d, as in the header. Decimal commas need "
                        "semicolons between the columns",
                        csv->path, csv->line, csv->count, head->width);
    if (!head->first_format)
        INS_TRY(check_other_cells(csv, head, err));
    for (int i = 0; i < ENABLED; i++)
        if (head->column[i])
            INS_TRY(ins_csv_number(csv, head->column[i] - 1, names[i], measure_of(head, i),
                                   head->unit[i] > 0 ? head->unit[i] : 1, &values[i], err));
    const int enabled = head->column[ENABLED] ? ins_find_word(cell_of(csv, head, ENABLED), switches) : 1;
    if (enabled < 0)
        return ins_fail(err, INS_EINPUT,
                        "%s:%d: enabled is \"%.60s\"; expected yes or no, true or false, or 1 or 0",
                        csv->path, csv->line, cell_of(csv, head, ENABLED));
    note_amplitude(csv, head, values[AMPLITUDE]);
    values[AMPLITUDE] *= enabled % 2;
    if (dimensions == 2 && !head->measured && (values[Z] != 0 || values[NZ] != 0))
        return ins_fail(err, INS_EINPUT, "%s:%d: z or nz is not 0; expected 0 in a 2D domain", csv->path,
                        csv->line);
    if (fabs(values[DELAY]) > longest_bare_delay && is_bare(csv, head, DELAY) && !head->first_format)
        return ins_fail(
            err, INS_EINPUT,
            "%s:%d: delay is %g, which would be in seconds; expected its unit, as in \"delay (us)\"",
            csv->path, csv->line, values[DELAY]);
    if (is_bare(csv, head, PHASE))
        ins_note_bare_phase(&head->phases, values[PHASE], values + X);
    return INS_OK;
}

ins_status ins_element_table_read(const ins_document *document, const char *path, bool measured,
                                  double frequency, ins_element_table *elements, ins_error *err)
{
    ins_csv csv;
    table head = {
        .measured = measured, .first_format = document->first_format, .phases.frequency = frequency};
    INS_TRY(ins_csv_open(document->pool, path, &csv, err));
    INS_TAKE(document->pool, head.unknown, INS_MAX_CSV_COLUMNS, err);
    INS_TRY(read_header(&csv, document->dimensions, &head, err));
    *elements = (ins_element_table){.directed = head.column[NX], .hash = csv.hash};
    INS_TAKE(document->pool, elements->rows, ins_min(csv.most_rows, INS_MAX_ELEMENTS), err);
    while (csv.count) {
        if (elements->count == INS_MAX_ELEMENTS)
            return ins_fail(err, INS_EINPUT, "%s has more than %d elements, which is the limit", path,
                            INS_MAX_ELEMENTS);
        double values[QUANTITIES] = {[AMPLITUDE] = 1};
        INS_TRY(read_row(&csv, &head, document->dimensions, values, err));
        elements->rows[elements->count++] = (ins_element_row){{values[X], values[Y], values[Z]},
                                                              {values[NX], values[NY], values[NZ]},
                                                              values[AMPLITUDE],
                                                              values[DELAY],
                                                              values[PHASE],
                                                              csv.line};
        INS_TRY(ins_csv_next(&csv, err));
    }
    if (ins_may_be_degrees(&head.phases) && !head.first_format)
        return ins_fail(err, INS_EINPUT,
                        "%s has phases of up to %g, which would be in radians; expected the title "
                        "\"phase (deg)\" or \"phase (rad)\"",
                        path, head.phases.largest);
    if (!elements->count)
        return ins_fail(err, INS_EINPUT, "%s has no rows below its header", path);
    return head.first_format ? INS_OK : check_amplitudes(path, &head, err);
}
