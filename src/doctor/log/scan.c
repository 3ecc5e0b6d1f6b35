/* Runs rules over a log in one pass. The last characters, less white space, are looked up among the hints, so
 * the time does not grow with the number of rules, and a hint is found wherever its line was wrapped. */
#include "doctor/log/log.h"

#include "base/numbers.h"

enum {
    BUCKETS = 1 << 12,
    MAX_MATCHES = 20000, /* of one rule; the first cause is among them */
    LINES_BEFORE = 4,    /* a match may span this much around its hint */
    LINES_AFTER = 3,
    REACH = 500, /* and this many bytes each way */
    PROBE = 16 << 10,
};

typedef struct hint {
    uint64_t characters, mask;
    int rule;
    struct hint *next;
} hint;

typedef struct {
    dr_log *log;
    dr_pool *pool;
    bool (*accept)(const dr_rule *, dr_message *);
    dr_list rules;
    hint *buckets[BUCKETS];
    struct hits {
        const char *first, *last;
    } * hits; /* per rule, where its hints end in the stretch being read */
    struct progress {
        int matches;
        size_t missed, probed,
            quiet; /* the offsets where the last miss and probe end, and hints count again */
    } * progress;  /* per rule */
    bool any_hit;
    const char *lines[LINES_BEFORE + 1]; /* the starts of the last ones, the current one first */
    const char *line_end;
    int number;
} scanner;

static uint32_t bucket_of(uint64_t characters)
{
    return (uint32_t)characters * 2654435761U >> 20;
}

static void add_hints(scanner *s, dr_pool *pool, const dr_rule *rule)
{
    const dr_list words = dr_split(pool, rule->hints, " ");
    for (int i = 0; i < words.count; i++) {
        hint *added = DR_NEW(pool, hint);
        for (const char *c = words.at[i]; *c; c++) {
            added->characters = added->characters << 8 | (unsigned char)*c;
            added->mask = added->mask << 8 | 0xff;
        }
        added->rule = s->rules.count;
        added->next = s->buckets[bucket_of(added->characters)];
        s->buckets[bucket_of(added->characters)] = added;
    }
    dr_push(pool, &s->rules, rule);
}

/* Finds a match that reaches from before the last hit to after the first. */
static bool match_over(dr_pool *pool, const char *pattern, const char *start, const char *end,
                       struct hits hits, dr_match *match)
{
    for (const char *from = start;
         dr_search(pool, pattern, start, end, from, match) && match->start[0] <= hits.last;
         from = match->end[0])
        if (match->end[0] > hits.first)
            return true;
    return false;
}

/* Tries the text with its full lines joined to the next ones, if it has any. */
static bool match_unwrapped(dr_pool *pool, const char *pattern, const char *start, const char *end,
                            struct hits hits, dr_match *match)
{
    if (!memchr(start, '\r', (size_t)(end - start)))
        return false;
    char *const joined = dr_alloc(pool, (size_t)(end - start)), *out = joined;
    struct hits moved = {joined, joined};
    for (const char *at = start; at < end; at++) {
        moved.first = at == hits.first ? out : moved.first;
        moved.last = at == hits.last ? out : moved.last;
        if (*at == '\r')
            at++;
        else
            *out++ = *at;
    }
    return match_over(pool, pattern, joined, out, moved, match);
}

static bool match_either(dr_pool *pool, const char *pattern, const char *start, const char *end,
                         struct hits hits, dr_match *match)
{
    return match_unwrapped(pool, pattern, start, end, hits, match) ||
           match_over(pool, pattern, start, end, hits, match);
}

/* Where false hints crowd, their surroundings overlap. One search far ahead then saves many short ones. */
static void note_miss(scanner *s, int index, const char *start, const char *end)
{
    const dr_rule *rule = s->rules.items[index];
    struct progress *progress = &s->progress[index];
    const char *const text = s->log->text;
    const bool crowded = start < text + progress->missed;
    progress->missed = (size_t)(end - text);
    if (!crowded || progress->missed < progress->probed || s->log->end - start < PROBE)
        return;
    end = start + PROBE;
    progress->probed = (size_t)(end - text);
    if (!match_either(s->pool, rule->pattern, start, end, (struct hits){start, end - 1}, &(dr_match){0}))
        progress->quiet = progress->probed - REACH;
}

static bool try_rule(scanner *s, int index)
{
    const dr_rule *rule = s->rules.items[index];
    const struct hits hits = s->hits[index];
    const char *start = hits.first - ins_min(REACH, hits.first - s->lines[LINES_BEFORE]), *end = hits.last;
    const char *const limit = end + ins_min(REACH, s->log->end - end);
    for (int lines = 0; end < limit && lines <= LINES_AFTER; lines++) {
        const char *stop = memchr(end, '\n', (size_t)(limit - end));
        end = stop ? stop + 1 : limit;
    }
    dr_message message = {
        s->log,     s->pool,           {s->log->input->name, s->number}, s->lines[0], s->line_end,
        hits.first, .kind = rule->kind};
    if (!match_either(s->pool, rule->pattern, start, end, hits, &message.match)) {
        note_miss(s, index, start, end);
        return false;
    }
    /* The line before may be merely the longest, and not wrapped: it is left out if the message can do
     * without. */
    const char *const line = s->lines[0];
    dr_match alone;
    if (!s->log->hard_wrapped && line > start && line[-1] == '\r' &&
        match_either(s->pool, rule->pattern, line, end, hits, &alone))
        message.match = alone;
    s->progress[index].matches++;
    for (int i = 0; i < DR_GROUPS; i++)
        message.group[i] = dr_group(s->pool, &message.match, i);
    return s->accept(rule, &message);
}

static void try_rules(scanner *s)
{
    bool settled = *s->lines[0] == *DR_ECHO;
    for (int i = 0; i < s->rules.count; i++) {
        if (s->hits[i].first && !settled)
            settled = try_rule(s, i);
        s->hits[i].first = NULL;
    }
    s->any_hit = false;
    dr_pool_clear(s->pool);
}

static bool is_wanted(const scanner *s, int rule, const char *at)
{
    return s->progress[rule].matches < MAX_MATCHES && at >= s->log->text + s->progress[rule].quiet;
}

static uint64_t find_hints(scanner *s, const char *at, const char *end, uint64_t last)
{
    for (; at < end; at++) {
        const unsigned char c = (unsigned char)*at;
        if (c <= ' ')
            continue;
        last = last << 8 | (c >= 'A' && c <= 'Z' ? c | 0x20 : c);
        for (const hint *each = s->buckets[bucket_of(last)]; each; each = each->next)
            if ((last & each->mask) == each->characters && is_wanted(s, each->rule, at)) {
                struct hits *hits = &s->hits[each->rule];
                *hits = (struct hits){hits->first ? hits->first : at, at};
                s->any_hit = true;
            }
    }
    return last;
}

void dr_scan(dr_log *log, const dr_rule *const *tables, bool (*accept)(const dr_rule *, dr_message *))
{
    dr_input *input = log->input;
    dr_pool *pool = input->pool;
    scanner *s = DR_NEW(pool, scanner);
    s->log = log;
    s->accept = accept;
    for (; *tables; tables++)
        for (const dr_rule *rule = *tables; rule->hints; rule++)
            add_hints(s, pool, rule);
    s->hits = dr_alloc(pool, (size_t)s->rules.count * sizeof *s->hits);
    s->progress = dr_alloc(pool, (size_t)s->rules.count * sizeof *s->progress);
    input->pool = s->pool = dr_subpool(pool);
    for (int i = 0; i <= LINES_BEFORE; i++)
        s->lines[i] = log->text;

    uint64_t last = 0;
    for (const char *line = log->text; line < log->end; line = s->line_end + 1) {
        memmove(s->lines + 1, s->lines, LINES_BEFORE * sizeof *s->lines);
        s->lines[0] = line;
        s->line_end = line + strcspn(line, "\r\n");
        input->reading.line = ++s->number;
        for (const char *at = line, *stop; at < s->line_end; at = stop) { /* a long line goes in stretches */
            stop = at + ins_min(REACH, s->line_end - at);
            last = find_hints(s, at, stop, last);
            if (s->any_hit)
                try_rules(s);
        }
    }
    input->reading.line = 0;
    input->pool = pool;
}
