#include "solver/plan/sources.h"

#include "base/numbers.h"
#include "model/share.h"
#include "solver/plan/low_rank.h"
#include "solver/plan/reach.h"

#include <math.h>

typedef struct {
    int64_t place, entry;
    int source;
} placed_entry;

/* A source whose signals are on the device. */
typedef struct {
    const ins_source *source;
    const float *signal;
    int64_t stride, steps;
} feed;

static int64_t column_of(const ins_source *source, int64_t entry)
{
    return source->column ? source->column[entry] : 0;
}

static float weight_of(const ins_source *source, int64_t entry)
{
    return source->weight ? source->weight[entry] : 1;
}

/* The part of a source's signals that the run uses. */
static ins_matrix signals_of(const ins_model *model, const ins_source *source)
{
    int64_t width = 0;
    for (int64_t entry = 0; entry < source->entries; entry++)
        width = ins_max(width, column_of(source, entry) + 1);
    const int64_t steps = source->entries + source->left_out ? ins_min(source->steps, model->steps) : 0;
    return (ins_matrix){source->signal, steps, width, source->stride};
}

static feed upload_signals(ins_arena *arena, const ins_source *source, ins_matrix signals)
{
    const int64_t length =
        signals.rows && signals.width ? (signals.rows - 1) * signals.stride + signals.width : 0;
    return (feed){source, ins_arena_copy(arena, signals.values, length, sizeof(float)), signals.stride,
                  signals.rows};
}

/* Puts the spans one after another, and gives the floats in them all. */
static int64_t join_spans(const ins_grid *grid, ins_span *spans)
{
    const int64_t rows = grid->layout.band_rows;
    int64_t floats = 0;
    for (int64_t band = 0; spans && band < grid->bands; band++) {
        spans[band].shift = floats - band * grid->band_floats - spans[band].first * rows;
        floats += (spans[band].end - spans[band].first) * rows;
    }
    return floats;
}

/* Covers the entries with spans, turns their places in a field into places in those, and gives the floats in
 * all the spans. */
static int64_t lay_out_spans(const ins_grid *grid, placed_entry *entries, int64_t count, ins_span *spans)
{
    for (int64_t i = 0; i < count; i++)
        ins_cover_place(grid, spans, entries[i].place);
    const int64_t floats = join_spans(grid, spans);
    for (placed_entry *entry = entries; entry < entries + count; entry++)
        entry->place += spans[entry->place / grid->band_floats].shift;
    return floats;
}

/* Lists the entries that lie in this rank's planes, and gives their number. */
static int64_t place_entries(const ins_grid *grid, const feed *feeds, int feed_count, placed_entry *entries)
{
    int64_t count = 0;
    for (int i = 0; i < feed_count; i++)
        for (int64_t entry = 0; entry < feeds[i].source->entries; entry++) {
            entries[count] =
                (placed_entry){ins_place_of_point(grid, feeds[i].source->point[entry]), entry, i};
            count += entries[count].place >= 0;
        }
    return count;
}

/* A counting sort, so entries that share a place stay in their order. */
static placed_entry *sort_by_place(ins_arena *arena, int64_t floats, const placed_entry *entries,
                                   int64_t count)
{
    int64_t *next = ins_arena_scratch(arena, floats + 1, sizeof *next);
    placed_entry *sorted = ins_arena_scratch(arena, count, sizeof *sorted);
    if (!ins_arena_ok(arena))
        return NULL;
    for (int64_t i = 0; i < count; i++)
        next[entries[i].place + 1]++;
    for (int64_t place = 0; place < floats; place++)
        next[place + 1] += next[place];
    for (int64_t i = 0; i < count; i++)
        sorted[next[entries[i].place]++] = entries[i];
    return sorted;
}

static float *make_ones(ins_arena *arena, int64_t count)
{
    float *ones = ins_arena_scratch(arena, count, sizeof *ones);
    for (int64_t i = 0; ones && i < count; i++)
        ones[i] = 1;
    return ins_arena_copy(arena, ones, count, sizeof *ones);
}

static ins_span_sources make_drive(ins_arena *arena, const ins_grid *grid, const feed *feeds, int feed_count)
{
    ins_span_sources drive = {0};
    int64_t count = 0;
    for (int i = 0; i < feed_count; i++) {
        count += feeds[i].source->entries;
        drive.steps = ins_max(drive.steps, feeds[i].steps);
    }
    if (drive.steps == 0)
        return drive;
    placed_entry *entries = ins_arena_scratch(arena, count, sizeof *entries);
    ins_drive_term *terms = ins_arena_scratch(arena, count, sizeof *terms);
    ins_index *at = ins_arena_scratch(arena, count, sizeof *at),
              *start = ins_arena_scratch(arena, count + 1, sizeof *start);
    ins_span *spans = ins_arena_scratch(arena, grid->bands, sizeof *spans);
    if (!ins_arena_ok(arena))
        return drive;

    count = place_entries(grid, feeds, feed_count, entries);
    const int64_t floats = lay_out_spans(grid, entries, count, spans);
    entries = sort_by_place(arena, floats, entries, count);
    int64_t points = 0, kept = 0;
    for (int64_t i = 0; entries && i < count; i++) {
        const placed_entry *entry = &entries[i];
        const feed *from = &feeds[entry->source];
        if (from->source->last_wins && i + 1 < count && entry[1].place == entry->place &&
            entry[1].source == entry->source)
            continue;
        terms[kept++] =
            (ins_drive_term){from->signal + column_of(from->source, entry->entry), from->stride, from->steps,
                             weight_of(from->source, entry->entry), from->source->mode == INS_SET};
        if (points == 0 || at[points - 1] != entry->place)
            at[points++] = entry->place;
        start[points] = kept;
    }
    drive.spans = ins_arena_copy(arena, spans, grid->bands, sizeof *spans);
    drive.stage = (ins_drive_stage){.count = points,
                                    .at = ins_arena_copy(arena, at, points, sizeof *at),
                                    .start = ins_arena_copy(arena, start, points + 1, sizeof *start),
                                    .terms = ins_arena_copy(arena, terms, kept, sizeof *terms),
                                    .keep = make_ones(arena, floats),
                                    .add = ins_arena_take(arena, floats, sizeof(float))};
    return drive;
}

static void plan_corrected(ins_arena *arena, const ins_model *model, const ins_grid *grid,
                           const ins_source *source, ins_matrix signals, ins_field_sources *planned)
{
    ins_factors factors;
    planned->corrected_steps = signals.rows;
    planned->rank = 1;
    const bool rows_overlap = signals.width > signals.stride; /* as do the delayed copies of one waveform */
    if (!rows_overlap && ins_factorise(arena, signals, &factors)) {
        planned->rank = factors.rank;
        planned->gains = ins_arena_copy(arena, factors.gains, signals.rows * factors.rank, sizeof(float));
        signals = (ins_matrix){factors.basis, factors.rank, signals.width, signals.width};
    }
    const feed only = upload_signals(arena, source, signals);
    planned->corrected = make_drive(arena, grid, &only, 1);
    ins_span *reach = ins_arena_scratch(arena, grid->bands, sizeof *reach);
    ins_find_reach(arena, model, grid, source, reach);
    planned->pattern_floats = join_spans(grid, reach);
    planned->reach = ins_arena_copy(arena, reach, grid->bands, sizeof *reach);
    planned->patterns =
        ins_arena_take(arena, ins_max(1, planned->rank * planned->pattern_floats), sizeof(float));
}

ins_field_sources ins_plan_sources(ins_arena *arena, const ins_model *model, const ins_grid *grid,
                                   ins_quantity target)
{
    ins_field_sources planned = {0};
    feed *direct = ins_arena_scratch(arena, model->source_count, sizeof *direct);
    int direct_count = 0;
    for (int i = 0; direct && i < model->source_count; i++) {
        const ins_source *source = &model->sources[i];
        if (source->target != target)
            continue;
        const ins_matrix signals = signals_of(model, source);
        if (signals.rows > 0 && source->mode == INS_ADD_CORRECTED)
            plan_corrected(arena, model, grid, source, signals, &planned);
        else if (signals.rows > 0)
            direct[direct_count++] = upload_signals(arena, source, signals);
    }
    planned.direct = make_drive(arena, grid, direct, direct_count);
    return planned;
}

void ins_connect_patterns(const ins_field_sources *sources, ins_injection *injection)
{
    injection->reach = sources->reach;
    injection->patterns = sources->patterns;
    injection->pattern_floats = sources->pattern_floats;
    injection->gains = sources->gains;
    injection->rank = sources->rank;
}

ins_summed_sources ins_sum_sources(ins_arena *arena, const ins_model *model, const ins_grid *grid, int steps)
{
    feed *feeds = ins_arena_scratch(arena, model->source_count, sizeof *feeds);
    int64_t count = 0;
    for (int i = 0; feeds && i < model->source_count; i++) {
        feeds[i].source = &model->sources[i];
        count += model->sources[i].entries;
    }
    placed_entry *entries = ins_arena_scratch(arena, count, sizeof *entries);
    ins_span *spans = ins_arena_scratch(arena, grid->bands, sizeof *spans);
    if (!feeds || !ins_arena_ok(arena))
        return (ins_summed_sources){0};

    count = place_entries(grid, feeds, model->source_count, entries);
    ins_summed_sources summed = {.floats = lay_out_spans(grid, entries, count, spans)};
    float *values = ins_arena_scratch(arena, steps * summed.floats, sizeof *values);
    for (int64_t i = 0; values && i < count; i++) {
        const ins_source *source = &model->sources[entries[i].source];
        const float *signal = source->signal + column_of(source, entries[i].entry);
        for (int step = 0; step < steps && step < source->steps; step++) {
            float *sum = &values[step * summed.floats + entries[i].place];
            *sum += weight_of(source, entries[i].entry) * signal[step * source->stride];
            summed.largest = fabsf(*sum) > summed.largest ? fabsf(*sum) : summed.largest;
        }
    }
    summed.spans = ins_arena_copy(arena, spans, grid->bands, sizeof *spans);
    summed.values = ins_arena_copy(arena, values, steps * summed.floats, sizeof *values);
    return summed;
}

void ins_add_source_norms(ins_arena *arena, const ins_model *model, const ins_source *source, double scale,
                          double *norms)
{
    const ins_matrix signals = signals_of(model, source);
    double *weights = ins_arena_scratch(arena, signals.width, sizeof *weights); /* squared, by column */
    int64_t *columns = ins_arena_scratch(arena, signals.width, sizeof *columns);
    double *squares = ins_arena_scratch(arena, signals.rows, sizeof *squares);
    if (!ins_arena_ok(arena))
        return;
    for (int64_t entry = 0; entry < source->entries; entry++)
        if (ins_owns_point(model, source->point[entry]))
            weights[column_of(source, entry)] += pow(weight_of(source, entry), 2);
    int64_t used = 0;
    for (int64_t i = 0; i < signals.width; i++) {
        columns[used] = i;
        used += weights[i] > 0;
    }
    for (int64_t n = 0; n < signals.rows; n++) {
        const float *row = signals.values + n * signals.stride;
        for (const int64_t *i = columns; i < columns + used; i++)
            squares[n] += weights[*i] * row[*i] * row[*i];
    }
    ins_arena_sum(arena, squares, signals.rows);
    for (int64_t n = 0; n < signals.rows; n++)
        norms[n] += scale * sqrt(squares[n]);
}
