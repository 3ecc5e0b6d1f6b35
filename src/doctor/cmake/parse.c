/* Splits a CMake file into statements, and pairs those that make blocks. */
#include "doctor/cmake/cmake.h"

#include <ctype.h>

typedef struct {
    dr_pool *pool;
    dr_place *place; /* of the statement being read */
    const char *at;
} parser;

/* Reads [==[text]==] if one starts here, and returns its text; otherwise NULL. */
static const char *take_brackets(parser *p)
{
    const size_t signs = *p->at == '[' ? strspn(p->at + 1, "=") : 0;
    if (*p->at != '[' || p->at[1 + signs] != '[')
        return NULL;
    const char *text = p->at + signs + 2;
    const char *end = strstr(text, dr_format(p->pool, "]%.*s]", (int)signs, p->at + 1));
    if (!end)
        dr_refuse(p->pool, "a [[ is never closed");
    p->at = end + signs + 2;
    return dr_copy(p->pool, text, (size_t)(end - text));
}

static void skip_blanks(parser *p)
{
    while (*(p->at += strspn(p->at, DR_SPACE "\f")) == '#') {
        p->at++;
        if (!take_brackets(p))
            p->at += strcspn(p->at, "\n");
    }
}

static const char *take_word(parser *p)
{
    const char *start = p->at, *bracketed = take_brackets(p);
    if (bracketed)
        return dr_format(p->pool, "[%s", bracketed);
    const bool quoted = *start == '"';
    bool inside = false; /* quotes, which may also open within a word: -DNAME="a b" */
    for (; *p->at && (inside || !strchr(DR_SPACE "()#", *p->at)); p->at++) {
        if (*p->at == '\\' && p->at[1])
            p->at++;
        else if (*p->at == '"' && !(inside = !inside) && quoted)
            return dr_copy(p->pool, start, (size_t)(p->at++ - start));
    }
    return dr_format(p->pool, " %.*s", (int)(p->at - start), start);
}

static dr_cmake_statement *take_statement(parser *p)
{
    const char *start = p->at;
    while (isalnum((unsigned char)*p->at) || *p->at == '_')
        p->at++;
    dr_cmake_statement *statement = DR_NEW(p->pool, dr_cmake_statement);
    statement->place = *p->place;
    statement->name = dr_lower(p->pool, dr_copy(p->pool, start, (size_t)(p->at - start)));
    p->at += strspn(p->at, " \t");
    if (!*statement->name || *p->at != '(')
        dr_refuse(p->pool, "expected a CMake command, and found \"%.*s\"", (int)(strcspn(start, "\n") % 80),
                  start);
    p->at++;
    for (int depth = 1; depth;) {
        skip_blanks(p);
        if (!*p->at)
            dr_refuse(p->pool, "%s( is never closed", statement->name);
        if (*p->at != '(' && *p->at != ')')
            dr_push(p->pool, &statement->words, take_word(p));
        else if (depth += *p->at++ == '(' ? 1 : -1)
            dr_push(p->pool, &statement->words, p->at[-1] == '(' ? " (" : " )");
    }
    statement->text = dr_copy(p->pool, start, (size_t)(p->at - start));
    return statement;
}

/* `open` holds the statements whose blocks have not ended. */
static void pair(dr_pool *pool, dr_list *open, dr_cmake_statement *statement, int index)
{
    const char *name = statement->name;
    const bool branch = dr_among(name, "elseif else");
    if (branch || dr_among(name, "endif endforeach endwhile endfunction endmacro")) {
        dr_cmake_statement *opener = open->count ? open->items[--open->count] : NULL;
        if (!opener ||
            !dr_among(opener->name, branch || dr_equal(name, "endif") ? "if elseif else" : name + 3))
            dr_refuse(pool, "%s() does not close the block before it", name);
        opener->next = index;
    }
    if (branch || dr_among(name, "if foreach while function macro"))
        dr_push(pool, open, statement);
}

dr_list dr_cmake_parse(dr_input *input, const char *file, const char *text)
{
    dr_pool *pool = input->pool;
    parser p = {pool, &input->reading, text};
    dr_list statements = {0}, open = {0};
    input->reading = (dr_place){file, 1};
    for (skip_blanks(&p); *p.at; skip_blanks(&p)) {
        input->reading.line += dr_count_lines(text, p.at);
        text = p.at;
        dr_cmake_statement *statement = take_statement(&p);
        pair(pool, &open, statement, statements.count);
        dr_push(pool, &statements, statement);
    }
    if (open.count) {
        const dr_cmake_statement *opener = open.items[open.count - 1];
        input->reading = opener->place;
        dr_refuse(pool, "the block of %s() never ends", opener->name);
    }
    return statements;
}
