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

enum { FEWEST_SAMPLES = 8 }; /* whose shape tells anything */

/* What a title says of its column. An axis is a column of times or row numbers, and AXIS may be either. */
typedef enum { ANYTHING, MAYBE_ROW_NUMBERS, AXIS, ROW_NUMBERS, TIMES } content;

typedef struct {
    content titled;
    int line, row_width; /* of the row that has that title */
    double time_unit;    /* 0 if none is given */
    char unit[24];       /* of the samples; empty if none is given */
    bool is_axis;
} column;

typedef struct {
    ins_csv csv;
    bool plain; /* every number is a sample, as it was for checkpoints of format 1 */
    int width, axes;
    column *columns;
    int titles;            /* cells in the last row of text above the samples */
    int times_line;        /* of the last row with a time's title */
    int doubtful_line;     /* of the last title, if that may be a mistyped sample */
    int lost_line;         /* of the first row among the samples that is empty or a comment */
    int unsorted;          /* a column whose last title has a lower number than the one before; 0 if none */
    bool only_times;       /* the last title is a time's, and alone in its row */
    bool whole_with_point; /* some sample is written like "0.0" */
    int64_t rows;
    double *values; /* [rows][width] */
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
    if (!*number || strpbrk(end, DIGITS) || (number > cell && strchr(INS_LETTERS "_", number[-1])) ||
        ins_unit_size(after.words[0], INS_FREQUENCY) > 0 || ins_unit_size(after.words[0], INS_TIME) > 0 ||
        ins_unit_size(after.words[0], INS_LENGTH) > 0)
        return false;
    return end > point || (cell + strcspn(cell, INS_LETTERS "#") > number && strlen(end) <= strlen(" kPa"));
}

/* As "ch2" after "ch10", where the titles were sorted as text. */
static bool counts_back(const char *before, const char *title)
{
    const size_t name = strspn(title, INS_LETTERS " _");
    return name > 0 && strncmp(before, title, name) == 0 && strspn(title + name, DIGITS) > 0 &&
           strtol(title + name, NULL, 10) < strtol(before + name, NULL, 10);
}

/* A number that tells units of samples apart, such as "V", "mV" and "kPa"; 0 for any other word. */
static int sample_unit(const char *word)
{
    static const char *const units[] = {"volt", "volts", "V", "Pa", "bar", "psi", NULL};
    enum { VOLT = 2 };
    const size_t micro = strspn(word, "µμ");
    const int prefix = micro ? 'u' : *word == 'K' ? 'k' : strchr("numhkM", *word) ? *word : 0;
    const int unit = ins_find_word(word + (micro ? micro : prefix != 0), units);
    return unit < 0 ? 0 : 256 * ins_max(unit, VOLT) + prefix;
}

/* Notes what a cell above the samples says of its column. pandas and R leave the first title empty. */
static void read_title(reader *in, int i)
{
    static const char *const times[] = {"t", "time", "times", "timestamp", "seconds", NULL};
    static const char *const indices[] = {"index", "idx", NULL};
    static const char *const counters[] = {"n", "i", "no", "row", "sample", "unnamed", NULL};
    const ins_csv *csv = &in->csv;
    const ins_title title = ins_split_title(csv->cells[i]);
    column *below = &in->columns[i];
    const double unit =
        title.count && title.count <= 2 ? ins_unit_size(title.words[title.count - 1], INS_TIME) : 0;
    const bool time = ins_find_word(title.words[0], times) >= 0 && (title.count == 1 || unit > 0);
    const bool untitled = i == 0 && !*csv->cells[i] && in->titles != csv->count;
    const content titled = time                                           ? TIMES
                           : ins_find_word(title.words[0], indices) >= 0  ? ROW_NUMBERS
                           : ins_find_word(title.words[0], counters) >= 0 ? MAYBE_ROW_NUMBERS
                           : untitled                                     ? AXIS
                                                                          : ANYTHING;
    in->only_times = time && csv->count == 1;
    if (csv->count > 1 && titled != ANYTHING) {
        if (time || below->titled != TIMES || below->row_width != csv->count)
            *below = (column){titled, csv->line, csv->count, .time_unit = below->time_unit};
        in->times_line = time ? csv->line : in->times_line;
    }
    if (below->titled == TIMES && unit > 0)
        below->time_unit = unit;
    for (int word = 0; word < ins_min(title.count, INS_COUNT(title.words)) && csv->count > 1; word++)
        if (sample_unit(title.words[word]))
            memcpy(below->unit, title.words[word], sizeof below->unit);
}

static ins_status read_titles(reader *in, ins_error *err)
{
    const ins_csv *csv = &in->csv;
    const bool all_text = *csv->cells[0] != '#' && ins_csv_count_numbers(csv, INS_PLAIN) == 0;
    in->doubtful_line = in->unsorted = 0;
    for (int i = 0; i < csv->count; i++) {
        if (is_missing_value(csv->cells[i]) && (csv->count == 1 || is_missing_value(csv->cells[!i])))
            return ins_fail(err, INS_EINPUT, "%s:%d: column %d is \"%.60s\"; expected a number", csv->path,
                            csv->line, i + 1, csv->cells[i]);
        if (all_text && may_be_sample(csv->cells[i]))
            in->doubtful_line = csv->line;
        if (all_text && i > 0 && counts_back(csv->cells[i - 1], csv->cells[i]))
            in->unsorted = i;
        read_title(in, i);
    }
    in->titles = csv->count;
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
        int words = 0; /* before the first number */
        while (words < csv->count - 1 && !ins_starts_as_number(csv->cells[words]) &&
               !is_missing_value(csv->cells[words]))
            words++;
        if (numbered && !(words > 0 && counts_columns(csv, in->plain ? 1 : words)))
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
    /* A word in a title of the whole file says nothing of a column. */
    for (column *each = in->columns; each < in->columns + in->width; each++)
        if (each->row_width != in->width || (each->titled == TIMES && each->line != in->times_line))
            each->titled = ANYTHING, each->time_unit = 0;
    return INS_OK;
}

static void note_lost_row(reader *in, int usual_blank_lines)
{
    const ins_csv *csv = &in->csv;
    const bool blank = in->width == 1 && in->rows > 1 && csv->blank_lines != usual_blank_lines;
    const bool lost = csv->lost_row && (in->rows > 0 || in->titles == in->width || in->titles == 0);
    if (!in->lost_line && (blank || lost))
        in->lost_line = lost ? csv->lost_row : csv->line - 1;
}

static ins_status read_rows(reader *in, const atomic_bool *stop, ins_error *err)
{
    ins_csv *csv = &in->csv;
    double *value = in->values;
    for (int usual_blank_lines = 0; csv->count; in->rows++) {
        usual_blank_lines = in->rows == 1 ? csv->blank_lines : usual_blank_lines; /* if it is double spaced */
        INS_TRY(ins_check_stop(stop, err));
        note_lost_row(in, usual_blank_lines);
        if (csv->count != in->width)
            return ins_fail(err, INS_EINPUT, "%s:%d: there are %d columns; expected %d, as above%s",
                            csv->path, csv->line, csv->count, in->width,
                            csv->separator == ',' ? ", and a point for decimals" : "");
        for (int i = 0; i < csv->count; i++, value++) {
            INS_TRY(ins_csv_number(csv, i, NULL, INS_PLAIN, 1, value, err));
            if (!isfinite((float)*value))
                return ins_fail(err, INS_EINPUT, "%s:%d: column %d is %g; expected less than 3e38", csv->path,
                                csv->line, i + 1, *value);
            in->whole_with_point |= *value == floor(*value) && strchr(csv->cells[i], '.');
        }
        INS_TRY(ins_csv_next(csv, err));
    }
    return INS_OK;
}

/* How far a column has risen since the first row. */
static double rise(const reader *in, int i, int64_t row)
{
    return in->values[row * in->width + i] - in->values[i];
}

/* The step by which a column rises in each row, give or take its rounding; 0 if it does not. */
static double even_step(const reader *in, int i)
{
    const double step = rise(in, i, in->rows - 1) / (double)ins_max(in->rows - 1, 1);
    for (int64_t row = 0; row < in->rows; row++)
        if (fabs(rise(in, i, row) - (double)row * step) >= 0.26 * step)
            return 0;
    return step;
}

/* Whether a column goes one way from end to end, unlike sound. So do times that are uneven or reversed. */
static bool runs_one_way(const reader *in, int i)
{
    const double all = rise(in, i, in->rows - 1);
    for (int64_t row = 1; row < in->rows; row++)
        if ((rise(in, i, row) - rise(in, i, row - 1)) * all < 0)
            return false;
    return fabs(rise(in, i, in->rows / 2) - all / 2) < 0.3 * fabs(all);
}

static bool is_constant(const reader *in, int i)
{
    for (int64_t row = 1; row < in->rows; row++)
        if (rise(in, i, row) != 0)
            return false;
    return true;
}

/* A few samples may rise by chance, so there the column's title or its place must agree. */
static bool is_axis(const reader *in, int i)
{
    const content titled = in->columns[i].titled;
    if (titled >= AXIS)
        return true;
    if (in->width == 1)
        return in->only_times && even_step(in, i) > 0;
    if (in->rows >= FEWEST_SAMPLES)
        return runs_one_way(in, i);
    return (titled == MAYBE_ROW_NUMBERS || (i == in->axes && in->rows > 3)) && even_step(in, i) > 0;
}

/* Whether times this far apart agree with a sample rate, in their unit or, if they have none, in any. */
static bool fits_rate(const reader *in, const column *times, double step, double rate)
{
    for (int power = 0; power <= 9; power += 3) {
        const double unit = times->time_unit > 0 ? times->time_unit : pow(10, -power);
        if (fabs(step * unit * rate - 1) < fmax(1e-3, 0.26 / (double)in->rows))
            return true;
    }
    return false;
}

/* Times with a title give the sample rate, if it is still 0. */
static ins_status check_axis(const reader *in, int i, double *rate, ins_error *err)
{
    const double longest_bare_step = 25e-6; /* s; a longer one cannot hold ultrasound */
    const char *path = in->csv.path;
    const column *axis = &in->columns[i];
    const double step = even_step(in, i);
    if (step == 0)
        return ins_fail(err, INS_EINPUT,
                        "%s: column %d seems to hold times or row numbers, but they do not rise in equal "
                        "steps; expected evenly spaced samples, none of them missing%s",
                        path, i + 1, axis->titled >= AXIS ? "" : ". If it holds samples, end them with a 0");
    if (axis->titled == TIMES && *rate == 0 && axis->time_unit == 0 && step > longest_bare_step)
        return ins_fail(err, INS_EINPUT,
                        "%s: the times in column %d rise by %g in each row, which would be in seconds; "
                        "expected their unit, as in \"time (us)\"",
                        path, i + 1, step);
    if (axis->titled == TIMES && *rate == 0)
        *rate = 1 / (step * (axis->time_unit > 0 ? axis->time_unit : 1));
    if (*rate == 0 || fits_rate(in, axis, step, *rate))
        return INS_OK;
    if (axis->titled == TIMES)
        return ins_fail(
            err, INS_EINPUT,
            "%s: the times in column %d rise by %g in each row; expected them to agree with the sample_rate, "
            "%g Hz, or no sample_rate",
            path, i + 1, step, *rate);
    /* Row numbers may skip, as they do where every other row was kept. */
    const bool row_numbers = axis->titled == AXIS ? in->axes > 1 : axis->titled != ANYTHING;
    if (step == 1 || (step == floor(step) && row_numbers))
        return INS_OK;
    return ins_fail(err, INS_EINPUT,
                    "%s: column %d rises by %g in each row, as times would; expected them to agree with the "
                    "sample_rate, %g Hz",
                    path, i + 1, step, *rate);
}

static ins_status find_axes(reader *in, double *rate, ins_error *err)
{
    for (int i = 0; i < in->width; i++) {
        in->columns[i].is_axis = is_axis(in, i);
        in->axes += in->columns[i].is_axis;
    }
    if (in->axes == in->width)
        return ins_fail(err, INS_EINPUT,
                        "%s has only a column of times or row numbers; expected samples beside it",
                        in->csv.path);
    for (int timed = 1; timed >= 0 && in->rows > 1; timed--)
        for (int i = 0; i < in->width; i++)
            if (in->columns[i].is_axis && (in->columns[i].titled == TIMES) == timed)
                INS_TRY(check_axis(in, i, rate, err));
    if (in->lost_line && !in->axes)
        return ins_fail(
            err, INS_EINPUT,
            "%s:%d: a row among the samples is empty or a comment; expected 0 for silence, or no such row",
            in->csv.path, in->lost_line);
    if (*rate == 0)
        return ins_fail(err, INS_EINPUT,
                        "%s has no column titled like \"time (us)\"; expected one, or the key "
                        "\"sample_rate\" in the drive",
                        in->csv.path);
    return INS_OK;
}

/* The columns that are left must all be signals, on one scale. */
static ins_status check_signals(const reader *in, ins_error *err)
{
    const char *unit = "";
    int setting = -1; /* a column that repeats one value, such as the gain or the rate */
    bool any_varies = false;
    for (int i = 0; i < in->width; i++) {
        const column *each = &in->columns[i];
        if (each->is_axis)
            continue;
        if (*unit && *each->unit && sample_unit(unit) != sample_unit(each->unit))
            return ins_fail(
                err, INS_EINPUT,
                "%s: column %d is in %s, and an earlier one in %s; expected all samples in one unit",
                in->csv.path, i + 1, each->unit, unit);
        unit = *each->unit ? each->unit : unit;
        if (!is_constant(in, i))
            any_varies = true;
        else if (in->values[i] != 0)
            setting = i;
    }
    if (setting >= 0 && any_varies && in->rows >= FEWEST_SAMPLES)
        return ins_fail(err, INS_EINPUT,
                        "%s: column %d is %g in every row; expected an element's samples, or 0 for silence",
                        in->csv.path, setting + 1, in->values[setting]);
    return INS_OK;
}

static ins_status keep_samples(const reader *in, ins_pool *pool, ins_waveform_table *table, ins_error *err)
{
    const int signals = in->width - in->axes;
    const bool one_row = in->rows == 1 && !in->plain; /* as MATLAB saves a vector */
    float *kept;
    INS_TAKE(pool, kept, in->rows * signals, err);
    table->samples = kept;
    table->count = one_row ? signals : in->rows;
    table->columns = one_row ? 1 : signals;
    for (int64_t i = 0; i < in->rows * in->width; i++)
        if (!in->columns[i % in->width].is_axis)
            *kept++ = (float)in->values[i];
    return INS_OK;
}

/* A first row that counts the columns is their titles. With one or two columns it could be samples, unless
 * other whole numbers are written with a point. */
static ins_status drop_counting_row(reader *in, int line, ins_error *err)
{
    if (in->width == 2 && !in->whole_with_point && rise(in, 0, 1) != 1)
        return ins_fail(
            err, INS_EINPUT,
            "%s:%d: this row may be samples or the numbers of the columns; expected a header of words",
            in->csv.path, line);
    if (in->width > 2 || in->whole_with_point) {
        in->values += in->width;
        in->rows--;
    }
    return INS_OK;
}

/* Instruments write the count of the samples, their rate or their interval above them. Any other whole number
 * that dwarfs all later samples is no sample either. */
static ins_status check_first_value(const ins_waveform_table *table, const char *path, ins_error *err)
{
    enum { MOST_HEADER_ROWS = 3, DWARFED = 10 };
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

static ins_status read_table(const ins_document *document, const char *path, ins_pool *scratch,
                             ins_waveform_table *table, ins_error *err)
{
    reader in = {.plain = document->first_format};
    INS_TRY(ins_csv_open(scratch, path, &in.csv, err));
    INS_TAKE(scratch, in.columns, INS_MAX_CSV_COLUMNS, err);
    table->hash = in.csv.hash;
    const commas decimals =
        in.csv.separator == ',' && !in.plain ? find_decimal_commas(in.csv.rest) : NO_DECIMAL_COMMAS;
    if (decimals == DECIMAL_COMMAS)
        in.csv.separator = ';';
    INS_TRY(read_header(&in, err));
    const int first_line = in.csv.line;
    const bool counting = in.titles != in.width && counts_columns(&in.csv, 0);
    const int64_t most_values = INS_MAX_CSV_BYTES / 2 + in.width; /* each has a digit and a separator */
    INS_TAKE(scratch, in.values, ins_min(in.csv.most_rows * in.width, most_values), err);
    INS_TRY(read_rows(&in, document->stop, err));
    if (in.plain)
        return keep_samples(&in, document->pool, table, err);
    if (counting && in.rows > 1)
        INS_TRY(drop_counting_row(&in, first_line, err));
    INS_TRY(find_axes(&in, &table->sample_rate, err));
    if (decimals == EITHER && in.titles != 2 && !in.axes)
        return ins_fail(err, INS_EINPUT,
                        "%s may have two columns, or one with decimal commas; expected a title for each of "
                        "two columns, or a point for decimals",
                        path);
    INS_TRY(check_signals(&in, err));
    INS_TRY(keep_samples(&in, document->pool, table, err));
    return in.axes ? INS_OK : check_first_value(table, path, err);
}

ins_status ins_waveform_file_read(const ins_document *document, const char *path, double sample_rate,
                                  ins_waveform_table *table, ins_error *err)
{
    ins_pool scratch = {0};
    *table = (ins_waveform_table){.sample_rate = sample_rate};
    const ins_status status = read_table(document, path, &scratch, table, err);
    ins_pool_clear(&scratch);
    return status;
}
