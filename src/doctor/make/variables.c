/* Assigning and expanding make's variables. */
#include "doctor/make/make.h"

#include <stdlib.h>

const char *dr_make_scan(dr_pool *pool, const char *text, const char *stops)
{
    const char *at = text;
    for (int depth = 0; *at && (depth || !strchr(stops, *at)); at++)
        depth += *at == '(' || *at == '{' ? 1 : (*at == ')' || *at == '}') && depth ? -1 : 0;
    dr_spend(pool, (size_t)(at - text));
    return at;
}

void dr_make_set(dr_make *make, const char *name, const char *value)
{
    dr_make_variable *variable = DR_NEW(make->pool, dr_make_variable);
    variable->value = value;
    dr_set(make->pool, &make->variables, name, variable);
}

static const dr_make_variable *look_up(dr_make *make, const char *name)
{
    const dr_make_variable *variable = dr_get(make->pool, &make->variables, name);
    const char *inherited = !variable && make->build.input->setup.local ? getenv(name) : NULL;
    if (!inherited)
        return variable;
    dr_make_set(make, name, inherited);
    return dr_get(make->pool, &make->variables, name);
}

const char *dr_make_value(dr_make *make, const char *name)
{
    const dr_make_variable *variable = look_up(make, name);
    if (!variable && (make->incomplete || !dr_is_known(name)))
        return DR_UNKNOWN;
    const char *value = !variable             ? ""
                        : variable->recursive ? dr_make_expand(make, variable->value)
                                              : variable->value;
    return dr_mark_if_empty(make->pool, name, value);
}

/* What stands between the brackets of $(...). */
static const char *expand_reference(dr_make *make, const char *inside)
{
    dr_pool *pool = make->pool;
    const size_t length = strspn(inside, "abcdefghijklmnopqrstuvwxyz-");
    if (length && inside[length] && strchr(DR_SPACE, inside[length])) {
        const char *arguments = inside + length + strspn(inside + length, DR_SPACE);
        const char *result = dr_make_call(make, dr_copy(pool, inside, length), arguments);
        return result ? result : DR_UNKNOWN;
    }
    const char *name = dr_make_plain(make, inside);
    dr_match match;
    if (!strchr(name, ':') || !dr_find(pool, "^([^:]*+):([^=]*+)=(.*)$", name, &match))
        return dr_make_value(make, name);
    const char *from = dr_group(pool, &match, 2), *stem = strchr(from, '%') ? "" : "%";
    return dr_make_substitute(pool, dr_format(pool, "%s%s", stem, from),
                              dr_format(pool, "%s%s", stem, match.start[3]),
                              dr_unmarked(pool, dr_make_value(make, dr_group(pool, &match, 1))));
}

static const char *closing_bracket(const char *open)
{
    const char close = *open == '(' ? ')' : '}';
    const char *at = open + 1;
    for (int depth = 0; *at && (depth || *at != close); at++)
        depth += (*at == *open) - (*at == close);
    return at;
}

const char *dr_make_expand(dr_make *make, const char *text)
{
    dr_pool *pool = make->pool;
    dr_buffer out = {.pool = pool};
    dr_descend(pool, "variables");
    for (const char *dollar; (dollar = strchr(text, '$')) && dollar[1];) {
        dr_put_bytes(&out, text, (size_t)(dollar - text));
        text = dollar + 2;
        if (dollar[1] == '(' || dollar[1] == '{') {
            const char *close = closing_bracket(dollar + 1);
            dr_put(&out, expand_reference(make, dr_copy(pool, text, (size_t)(close - text))));
            text = close + (*close != 0);
        } else {
            dr_put(&out, dollar[1] == '$' ? "$" : dr_make_value(make, dr_copy(pool, dollar + 1, 1)));
        }
    }
    dr_put(&out, text);
    dr_ascend(pool);
    return dr_text(&out);
}

const char *dr_make_plain(dr_make *make, const char *text)
{
    return dr_unmarked(make->pool, dr_make_expand(make, text));
}

/* `how` is the character before "=": one of : + ? ! or none. */
static dr_make_variable assigned(dr_make *make, const char *name, char how, const char *value)
{
    dr_pool *pool = make->pool;
    const dr_make_variable *old = look_up(make, name);
    if (how == '?' && (old || make->incomplete))
        return old ? *old : (dr_make_variable){.value = DR_UNKNOWN};
    if (how == '!')
        return (dr_make_variable){.value = dr_output_of(pool, dr_make_plain(make, value))};
    if (make->active == DR_MAYBE) {
        const char *before = how == '+' || !old ? "" : dr_make_value(make, name);
        value = dr_either(pool, before, dr_make_expand(make, value));
    }
    if (how != '+')
        return (dr_make_variable){how == ':' ? dr_make_expand(make, value) : value, how != ':', false};
    const dr_make_variable base =
        old ? *old : (dr_make_variable){make->incomplete ? DR_UNKNOWN : "", true, false};
    const char *more = base.recursive ? value : dr_make_expand(make, value);
    return (dr_make_variable){dr_extend(pool, &make->growing, name, base.value, " ", more), base.recursive,
                              false};
}

bool dr_make_assign(dr_make *make, const char *line)
{
    dr_pool *pool = make->pool;
    const char *sign = dr_make_scan(pool, line, ":=");
    const char *equals = sign + strspn(sign, ":");
    if (*equals != '=')
        return false;
    if (sign == equals && sign > line && strchr("+?!", sign[-1]))
        sign--;
    const dr_list words =
        dr_split(pool, dr_make_plain(make, dr_copy(pool, line, (size_t)(sign - line))), DR_SPACE);
    const char *name = dr_item(words, words.count - 1);
    const bool override = dr_index_of(words, "override") >= 0;
    const dr_make_variable *old = look_up(make, name);
    if (old && old->overridden && !override)
        return true;
    dr_make_variable *variable = DR_NEW(pool, dr_make_variable);
    *variable = assigned(make, name, sign == equals ? 0 : *sign, equals + 1 + strspn(equals + 1, " \t"));
    variable->overridden = override;
    dr_set(pool, &make->variables, name, variable);
    return true;
}
