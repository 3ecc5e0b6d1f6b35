#include "doctor/build/unknown.h"

const char *dr_mark_if_empty(dr_pool *pool, const char *name, const char *value)
{
    if (value[strspn(value, DR_SPACE)] || !dr_matches(pool, "^[A-Za-z_][\\w.-]*$", name))
        return value;
    return dr_format(pool, DR_EMPTY "%s" DR_EMPTY_END "%s", name, value);
}

const char *dr_unmarked(dr_pool *pool, const char *text)
{
    if (!strchr(text, *DR_EMPTY))
        return text;
    dr_buffer out = {.pool = pool};
    while (*text) {
        const size_t length = strcspn(text, DR_EMPTY);
        dr_put_bytes(&out, text, length);
        text += length;
        text += strcspn(text, DR_EMPTY_END);
        text += *text != 0;
    }
    return dr_text(&out);
}

const char *dr_either(dr_pool *pool, const char *a, const char *b)
{
    const char *both = dr_unmarked(pool, dr_format(pool, "%s %s", a, b));
    const bool has_targets =
        dr_matches(pool, DR_UNKNOWN "|(?<!m)arch|gencode|code=|sm_|compute_|(^|[\\s;])\\d\\d", both);
    if (dr_matches(pool, "(^|[\\s/])nvcc(\\s|$)", both))
        return has_targets ? DR_OPAQUE "/nvcc " DR_UNKNOWN : DR_OPAQUE "/nvcc";
    return has_targets ? DR_UNKNOWN : DR_OPAQUE;
}

const char *dr_matching_files(dr_pool *pool, const char *pattern)
{
    const char *ending = dr_capture(pool, "\\*(\\.\\w+)$", pattern);
    return dr_format(pool, "%s" DR_OPAQUE "%s", ending ? dr_folder_of(pool, pattern) : "",
                     ending ? ending : "");
}

const char *dr_output_of(dr_pool *pool, const char *command)
{
    if (dr_matches(pool, "^\\s*(which|command -v) nvcc\\s*(2>\\S*\\s*)?$", command))
        return DR_OPAQUE "/nvcc";
    if (dr_matches(pool, "^\\s*(find|ls) .*\\*\\.cu\\b", command))
        return DR_OPAQUE ".cu";
    const bool harmless = dr_matches(
        pool, "^\\s*([\\w.-]+-config|pkgconf|uname|pwd|which|find|ls|dirname|realpath|readlink|date|git)\\b",
        command);
    return harmless ? DR_OPAQUE : DR_UNKNOWN;
}

typedef struct {
    dr_pool *pool;
    dr_list words;
    int next;
    dr_test *test;
    void *context;
} condition;

static bool take(condition *c, const char *word)
{
    const bool found = dr_equal(dr_item(c->words, c->next), word);
    c->next += found;
    return found;
}

static dr_truth any_of(condition *c);

static dr_truth operand(condition *c)
{
    dr_truth truth;
    dr_descend(c->pool, "conditions");
    if (take(c, "NOT")) {
        truth = dr_not(operand(c));
    } else if (take(c, "(")) {
        truth = any_of(c);
        take(c, ")");
    } else {
        dr_list words = dr_from(c->words, c->next);
        for (words.count = 0; c->next < c->words.count && !dr_among(c->words.at[c->next], "AND OR )");
             c->next++)
            words.count++;
        truth = c->test(c->context, words);
    }
    dr_ascend(c->pool);
    return truth;
}

static dr_truth all_of(condition *c)
{
    dr_truth truth = operand(c);
    while (take(c, "AND"))
        truth = dr_and(truth, operand(c));
    return truth;
}

static dr_truth any_of(condition *c)
{
    dr_truth truth = all_of(c);
    while (take(c, "OR"))
        truth = dr_or(truth, all_of(c));
    return truth;
}

dr_truth dr_evaluate(dr_pool *pool, dr_list words, dr_test *test, void *context)
{
    condition c = {pool, words, 0, test, context};
    const dr_truth truth = any_of(&c);
    return c.next < words.count ? DR_MAYBE : truth;
}
