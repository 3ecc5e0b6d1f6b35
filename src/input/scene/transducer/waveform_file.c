/* A row that is dropped shifts all later samples, and a column of times that is kept becomes an element's
 * signal. So whatever could be read in two ways is refused. */
#include "input/scene/transducer/waveform_file.h"

#include "base/numbers.h"
#include "base/stop.h"
#include "input/scene/csv.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

typedef struct {
    ins_csv csv;
    bool plain; /* every number is a sample, as it was for checkpoints of format 1 */
    int width;
    int titles;            /* cells in the last row of text above the samples */
    int axis;              /* the column that is titled as times or row numbers; -1 if there is none */
    int axis_row_width;    /* of the row that has that title */
    bool timed;            /* that title is a time's */
    double time_unit;      /* 0 if none is given */
    int doubtful_line;     /* of the last title, if that may be a mistyped sample */
    int unsorted;          /* a column whose last title has a lower number than the one before; 0 if none */
    bool only_times;       /* the last title is a time's, and alone in its row */
    bool whole_with_point; /* some sample is written like "0.0" */
    int64_t rows;
    float *samples;
    double *steps; /* the values of the axis or, if there is none, of the first column */
} reader;

typedef enum { NO_DECIMAL_COMMAS, DECIMAL_COMMAS, EITHER } commas;

/* One column with decimal commas looks like two of whole numbers, but for such rows as "-0,5", "1,05" or "2".
 */
static commas find_decimal_commas(const char *text)
{
    bool any = false, certain = false;
    for (; *text; text += strcspn(text, "\r\n"), text += strspn(text, "\r\n")) {
        if (!ins_starts_as_number(text))
            continue;
        const char *comma = text + strspn(text, "+-" DIGITS), *end = comma;
        if (*comma == ',' && strspn(comma + 1, DIGITS) > 0)
            end += 1 + strspn(comma + 1, DIGITS);
        any |= end > comma;
        certain |= end == comma || strncmp(text, "-0,", 3) == 0 || (comma[1] == '0' && end > comma + 2);
        if (*end == 'e' || *end == 'E')
            end += 1 + strspn(end + 1, "+-" DIGITS);
        if (*end && *end != '\r' && *end != '\n' &&
            (any || *end != ' ')) /* a title may start with a number */
            return NO_DECIMAL_COMMAS;
    }
    return !any ? NO_DECIMAL_COMMAS : certain ? DECIMAL_COMMAS : EITHER;
}

static bool is_missing_value(const char *cell)
{
    static const char *const words[] = {"nan",      "-nan",      "na",   "n/a",  "<na>",
                                        "null",     "none",      "inf",  "-inf", "+inf",
                                        "infinity", "-infinity", "#n/a", "?",    NULL};
    const size_t length = strlen(cell);
    const bool spreadsheet_error = *cell == '#' && cell[1] != ' ' && strchr("!?", cell[length - 1]);
    return ins_find_word(cell, words) >= 0 || spreadsheet_error;
}

/* Such as "about 0.25", "0 V" or "(0)". A title may have a whole number, as "Channel 1" has, or one that is a
 * frequency, a time or a length. */
static bool may_be_sample(const char *cell)
{
    if (strncmp(cell, "０", 3) >= 0 && strncmp(cell, "９", 3) <= 0)
        return true;
    const char *number = cell + strcspn(cell, DIGITS), *point = number + strspn(number, DIGITS), *end = point;
    if (*point && strchr(".,", *point) && strspn(point + 1, DIGITS))
        end += 1 + strspn(point + 1, DIGITS);
    if (*end && strchr("eE", *end) && ins_starts_as_number(end + 1))
        end += 1 + strspn(end + 1, "+-" DIGITS);
    const ins_title after = ins_split_title(end);
    if (!*number || strpbrk(end, DIGITS) || (number > cell && strchr(LETTERS "_", number[-1])) ||
        ins_unit_size(after.words[0], INS_FREQUENCY) > 0 || ins_unit_size(after.words[0], INS_TIME) > 0 ||
        ins_unit_size(after.words[0], INS_LENGTH) > 0)
        return false;
    return end > point || (cell + strcspn(cell, LETTERS "#") > number && strlen(end) <= strlen(" kPa"));
}

/* As "ch2" after "ch10", where the titles were sorted as text. */
static bool counts_back(const char *before, const char *title)
{
    const size_t name = strspn(title, LETTERS " _");
    return name > 0 && strncmp(before, title, name) == 0 && strspn(title + name, DIGITS) > 0 &&
           strtol(title + name, NULL, 10) < strtol(before + name, NULL, 10);
}

/* Looks for the title of a column of times or row numbers, and for the unit of the times. */
static ins_status read_titles(reader *in, ins_error *err)
{
    static const char *const times[] = {"t", "time", "times", "timestamp", "seconds", NULL};
    static const char *const indices[] = {"index", "idx", "n", "i", "no", "row", "unnamed", NULL};
    const ins_csv *csv = &in->csv;
    const bool all_text = *csv->cells[0] != '#' && ins_csv_count_numbers(csv, INS_PLAIN) == 0;
    in->doubtful_line = in->unsorted = 0;
    in->titles = csv->count;
    for (int i = 0; i < csv->count; i++) {
        if (is_missing_value(csv->cells[i]) && (csv->count == 1 || is_missing_value(csv->cells[!i])))
            return ins_fail(err, INS_EINPUT, "%s:%d: column %d is \"%.60s\"; expected a number", csv->path,
                            csv->line, i + 1, csv->cells[i]);
        if (all_text && may_be_sample(csv->cells[i]))
            in->doubtful_line = csv->line;
        const ins_title title = ins_split_title(csv->cells[i]);
        const double unit =
            title.count && title.count <= 2 ? ins_unit_size(title.words[title.count - 1], INS_TIME) : 0;
        const bool time = ins_find_word(title.words[0], times) >= 0 && (title.count == 1 || unit > 0);
        in->only_times = time && csv->count == 1;
        if (all_text && i > 0 && counts_back(csv->cells[i - 1], csv->cells[i]))
            in->unsorted = i;
        if (csv->count > 1 &&
            (time || (i == 0 && !in->timed && ins_find_word(title.words[0], indices) >= 0))) {
            in->axis = i;
            in->axis_row_width = csv->count;
            in->timed = time;
        }
        if (i == in->axis && in->timed && unit > 0)
            in->time_unit = unit;
    }
    return INS_OK;
}

/* Whether the cells from `first` on count up from 0 or 1, as the titles that pandas gives to columns do. */
static bool counts_columns(const ins_csv *csv, int first)
{
    double value, start = *csv->cells[first] == '1';
    for (int i = first; i < csv->count; i++)
        if (csv->cells[i][strspn(csv->cells[i], DIGITS)] ||
            ins_csv_number(csv, i, NULL, INS_PLAIN, 1, &value, NULL) != INS_OK || value != start + i - first)
            return false;
    return true;
}

/* Ends on the first row that may be samples. */
static ins_status read_header(reader *in, ins_error *err)
{
    ins_csv *csv = &in->csv;
    csv->keeps_comments = true;
    for (;;) {
        INS_TRY(ins_csv_next(csv, err));
        if (!csv->count)
            return ins_fail(err, INS_EINPUT, "%s has no numbers; expected a sample in each row", csv->path);
        const bool comment = *csv->cells[0] == '#' && csv->cells[0][1] == ' ';
        const bool numbered = !comment && ins_csv_count_numbers(csv, INS_PLAIN) > 0;
        if (numbered && !(csv->count > 1 && !ins_starts_as_number(csv->cells[0]) &&
                          !is_missing_value(csv->cells[0]) && counts_columns(csv, 1)))
            break;
        if (!in->plain)
            INS_TRY(read_titles(in, err));
    }
    csv->keeps_comments = false;
    in->width = csv->count;
    if (in->width == in->titles && in->doubtful_line)
        return ins_fail(
            err, INS_EINPUT,
            "%s:%d: this row may be a title or a sample; expected a plain number, or \"# \" before a title",
            csv->path, in->doubtful_line);
    if (in->width == in->titles && in->unsorted)
        return ins_fail(err, INS_EINPUT,
                        "%s: the title of column %d has a lower number than the one before; expected the "
                        "columns in the elements' order, or \"# \" before the titles if they are",
                        csv->path, in->unsorted + 1);
    if (in->titles > in->width && csv->width >= in->titles)
        return ins_fail(err, INS_EINPUT, "%s:%d: column %d has a title but is empty; expected a number",
                        csv->path, csv->line, in->width + 1);
    if (in->axis_row_width != in->width) /* it was a word in a title of the whole file */
        in->axis = -1, in->timed = false;
    return INS_OK;
}

static ins_status check_nothing_lost(const reader *in, int usual_blank_lines, ins_error *err)
{
    const ins_csv *csv = &in->csv;
    const bool blank = in->width == 1 && in->rows > 1 && csv->blank_lines != usual_blank_lines;
    const bool lost = csv->lost_row && (in->rows > 0 || in->titles == in->width || in->titles == 0);
    if (in->plain || in->axis >= 0 || (!blank && !lost))
        return INS_OK;
    return ins_fail(
        err, INS_EINPUT,
        "%s:%d: a row among the samples is empty or a comment; expected 0 for silence, or no such row",
        csv->path, lost ? csv->lost_row : csv->line - 1);
}

static ins_status read_rows(reader *in, const atomic_bool *stop, ins_error *err)
{
    ins_csv *csv = &in->csv;
    float *next = in->samples;
    for (int usual_blank_lines = 0; csv->count; in->rows++) {
        usual_blank_lines = in->rows == 1 ? csv->blank_lines : usual_blank_lines; /* if it is double spaced */
        INS_TRY(ins_check_stop(stop, err));
        INS_TRY(check_nothing_lost(in, usual_blank_lines, err));
        if (csv->count != in->width)
            return ins_fail(err, INS_EINPUT, "%s:%d: there are %d columns; expected %d, as above%s",
                            csv->path, csv->line, csv->count, in->width,
                            csv->separator == ',' ? ", and a point for decimals" : "");
        for (int i = 0; i < csv->count; i++) {
            double value;
            INS_TRY(ins_csv_number(csv, i, NULL, INS_PLAIN, 1, &value, err));
            if (!isfinite(*next++ = (float)value))
                return ins_fail(err, INS_EINPUT, "%s:%d: column %d is %g; expected less than 3e38", csv->path,
                                csv->line, i + 1, value);
            if (i == ins_max(in->axis, 0))
                in->steps[in->rows] = value;
            in->whole_with_point |= value == floor(value) && strchr(csv->cells[i], '.');
        }
        INS_TRY(ins_csv_next(csv, err));
    }
    return INS_OK;
}

/* The first row whose value in `steps` is off the line through the ends; `rows` if there is none. */
static int64_t first_uneven_row(const reader *in, double step)
{
    int64_t row = 0;
    while (row < in->rows && step > 0 &&
           fabs(in->steps[row] - in->steps[0] - (double)row * step) < 0.26 * step)
        row++;
    return row;
}

/* Whether times this far apart agree with a sample rate, in their unit or, if they have none, in any. */
static bool fits_rate(const reader *in, double step, double rate)
{
    for (int power = 0; power <= 9; power += 3) {
        const double unit = in->time_unit > 0 ? in->time_unit : pow(10, -power);
        if (fabs(step * unit * rate - 1) < fmax(1e-3, 0.26 / (double)in->rows))
            return true;
    }
    return false;
}

/* Finds the column of times or row numbers, if it has no title, and checks it. */
static ins_status check_axis(reader *in, double *rate, ins_error *err)
{
    const char *path = in->csv.path;
    const double step = (in->steps[in->rows - 1] - in->steps[0]) / (double)ins_max(in->rows - 1, 1);
    const bool even = first_uneven_row(in, step) == in->rows;
    if (in->only_times && in->width == 1 && even)
        return ins_fail(err, INS_EINPUT, "%s has only a column of times; expected samples beside it", path);
    if (in->axis < 0 && in->width > 1 && in->rows > 3 && even) {
        in->axis = 0;
        if (step != 1 && *rate > 0 && !fits_rate(in, step, *rate))
            return ins_fail(
                err, INS_EINPUT,
                "%s: column 1 rises by %g in each row, as times would; expected them to agree with the "
                "sample_rate, %g Hz",
                path, step, *rate);
    }
    if (in->axis >= 0 && in->rows > 1 && !even)
        return ins_fail(
            err, INS_EINPUT,
            "%s: the %s in column %d do not rise in equal steps; expected evenly spaced samples, none of "
            "them missing",
            path, in->timed ? "times" : "row numbers", in->axis + 1);
    if (in->timed && in->rows > 1 && *rate == 0)
        *rate = 1 / (step * (in->time_unit > 0 ? in->time_unit : 1));
    else if (in->timed && in->rows > 1 && !fits_rate(in, step, *rate))
        return ins_fail(
            err, INS_EINPUT,
            "%s: the times in column %d rise by %g in each row; expected them to agree with the sample_rate, "
            "%g Hz, or no sample_rate",
            path, in->axis + 1, step, *rate);
    if (*rate == 0)
        return ins_fail(err, INS_EINPUT,
                        "%s has no column titled like \"time (us)\"; expected one, or the key "
                        "\"sample_rate\" in the drive",
                        path);
    return INS_OK;
}

static void drop_axis(reader *in)
{
    float *kept = in->samples;
    for (int64_t i = 0; i < in->rows * in->width; i++)
        if (i % in->width != in->axis)
            *kept++ = in->samples[i];
    in->width--;
}

/* A first row that counts the columns is their titles. With one or two columns it could be samples, unless
 * other whole numbers are written with a point. */
static ins_status drop_counting_row(reader *in, int line, ins_error *err)
{
    if (in->width == 2 && !in->whole_with_point && in->steps[1] != in->steps[0] + 1)
        return ins_fail(
            err, INS_EINPUT,
            "%s:%d: this row may be samples or the numbers of the columns; expected a header of words",
            in->csv.path, line);
    if (in->width > 2 || in->whole_with_point) {
        in->samples += in->width;
        in->steps++;
        in->rows--;
    }
    return INS_OK;
}

/* Instruments write the count of the samples, their rate or their interval above them. Any other whole number
 * that dwarfs all later samples is no sample either. */
static ins_status check_first_value(const ins_waveform_table *table, const char *path, ins_error *err)
{
    enum { MOST_HEADER_ROWS = 3, FEWEST_SAMPLES = 8, DWARFED = 10 };
    const int64_t rows = table->count;
    if (rows < FEWEST_SAMPLES)
        return INS_OK;
    double peak = 0, step = 0; /* of the rows that are surely samples */
    for (int64_t i = MOST_HEADER_ROWS * table->columns; i < rows * table->columns; i++) {
        peak = fmax(peak, fabsf(table->samples[i]));
        if (i + table->columns < rows * table->columns)
            step = fmax(step, fabsf(table->samples[i + table->columns] - table->samples[i]));
    }
    const double first = table->samples[0], rate = table->sample_rate;
    const double jump = fabs(first - table->samples[MOST_HEADER_ROWS * table->columns]);
    const bool whole = first == floor(first), apart = step > 0 && first > 1.5 * peak && jump > step;
    bool is_rate = fabs(first * rate - 1) < 1e-5 || fabs(first / rate - 1) < 1e-5;
    for (int power = 3; power <= 6 && apart && first != 1; power += 3)
        is_rate |= fabs(first * pow(10, power) / rate - 1) < 1e-5;
    const bool is_count = whole && first <= (double)rows && first >= (double)(rows - MOST_HEADER_ROWS);
    if (!is_rate && !is_count && !(whole && apart && first > DWARFED * fmax(peak, 1)))
        return INS_OK;
    return ins_fail(err, INS_EINPUT,
                    "%s: the first value, %g, may be %s; expected \"# \" before what is no sample, or a "
                    "column of times beside the samples",
                    path, first,
                    is_rate    ? "the sample rate or its interval"
                    : is_count ? "the number of samples"
                               : "a part of the header");
}

ins_status ins_waveform_file_read(const ins_document *document, const char *path, double sample_rate,
                                  ins_waveform_table *table, ins_error *err)
{
    ins_pool *pool = document->pool;
    reader in = {.plain = document->first_format, .axis = -1};
    INS_TRY(ins_csv_open(pool, path, &in.csv, err));
    const commas decimals =
        in.csv.separator == ',' && !in.plain ? find_decimal_commas(in.csv.rest) : NO_DECIMAL_COMMAS;
    if (decimals == DECIMAL_COMMAS)
        in.csv.separator = ';';
    INS_TRY(read_header(&in, err));
    const int first_line = in.csv.line;
    const bool counting = in.titles != in.width && counts_columns(&in.csv, 0);
    INS_TAKE(pool, in.samples, ins_min(in.csv.most_rows * in.width, INS_MAX_CSV_BYTES), err);
    INS_TAKE(pool, in.steps, in.csv.most_rows, err);
    INS_TRY(read_rows(&in, document->stop, err));
    *table = (ins_waveform_table){in.samples, in.rows, in.width, sample_rate, in.csv.hash};
    if (in.plain)
        return INS_OK;
    if (counting && in.rows > 1)
        INS_TRY(drop_counting_row(&in, first_line, err));
    INS_TRY(check_axis(&in, &sample_rate, err));
    if (decimals == EITHER && in.titles != 2 && in.axis < 0)
        return ins_fail(err, INS_EINPUT,
                        "%s may have two columns, or one with decimal commas; expected a title for each of "
                        "two columns, or "
                        "a point for decimals",
                        path);
    if (in.axis >= 0)
        drop_axis(&in);
    const bool one_row = in.rows == 1; /* as MATLAB saves a vector */
    *table = (ins_waveform_table){in.samples, one_row ? in.width : in.rows, one_row ? 1 : in.width,
                                  sample_rate, in.csv.hash};
    return in.axis < 0 ? check_first_value(table, path, err) : INS_OK;
}
