#include "doctor/msbuild/xml.h"

#include <expat.h>

/* The handlers must return to Expat, which cannot be freed from inside one. So each runs as an attempt of its
 * own, and a refusal stops the parser. */
typedef struct {
    dr_input *input;
    XML_Parser parser;
    dr_element *current;
    const char *text, **attributes; /* of the event being handled */
    size_t length;
    bool refused;
} builder;

static int line_of(XML_Parser parser)
{
#if XML_MAJOR_VERSION > 2 || XML_MINOR_VERSION >= 9
    return (int)XML_GetCurrentLineNumber64(parser);
#else
    return (int)XML_GetCurrentLineNumber(parser);
#endif
}

static void handle(builder *b, void (*job)(void *))
{
    b->input->reading.line = line_of(b->parser);
    if (!b->refused && !dr_attempt(b->input->pool->shared, job, b)) {
        b->refused = true;
        XML_StopParser(b->parser, XML_FALSE);
    }
}

static void add_element(void *context)
{
    builder *b = context;
    dr_pool *pool = b->input->pool;
    dr_descend(pool, "elements");
    dr_element *element = DR_NEW(pool, dr_element);
    *element =
        (dr_element){dr_trim(pool, b->text), b->input->reading, .text = {.pool = pool}, .parent = b->current};
    for (const char **each = b->attributes; *each; each++)
        dr_push(pool, &element->attributes, dr_trim(pool, *each));
    dr_push(pool, &b->current->children, element);
    b->current = element;
}

static void add_text(void *context)
{
    builder *b = context;
    dr_put_bytes(&b->current->text, b->text, b->length);
}

static void refuse_doctype(void *context)
{
    dr_refuse(((builder *)context)->input->pool, "it has a DOCTYPE, which MSBuild does not allow");
}

static void XMLCALL on_start(void *context, const char *name, const char **attributes)
{
    builder *b = context;
    b->text = name;
    b->attributes = attributes;
    handle(b, add_element);
}

static void XMLCALL on_end(void *context, const char *name)
{
    builder *b = context;
    (void)name;
    if (b->refused)
        return;
    b->current = b->current->parent;
    dr_ascend(b->input->pool);
}

static void XMLCALL on_text(void *context, const char *text, int length)
{
    builder *b = context;
    b->text = text;
    b->length = (size_t)length;
    handle(b, add_text);
}

static void XMLCALL on_doctype(void *context, const char *name, const char *system, const char *id,
                               int subset)
{
    (void)name, (void)system, (void)id, (void)subset;
    handle(context, refuse_doctype);
}

static void free_parser(void *parser)
{
    XML_ParserFree(parser);
}

const dr_element *dr_parse_xml(dr_input *input, const char *file, const char *text)
{
    dr_pool *pool = input->pool;
    dr_element *document = DR_NEW(pool, dr_element);
    document->text.pool = pool;
    builder b = {input, dr_defer(pool, free_parser, XML_ParserCreate("UTF-8")), .current = document};
    XML_SetUserData(b.parser, &b);
    XML_SetElementHandler(b.parser, on_start, on_end);
    XML_SetCharacterDataHandler(b.parser, on_text);
    XML_SetStartDoctypeDeclHandler(b.parser, on_doctype);
    const char *start = text + strspn(text, DR_SPACE); /* XML forbids blank lines before its declaration */
    start = dr_starts(start, "<?xml") ? start : text;
    input->reading.file = file;
    const bool parsed = XML_Parse(b.parser, start, (int)strlen(start), XML_TRUE) == XML_STATUS_OK;
    if (b.refused)
        dr_refuse(pool, "%s", dr_trim(&input->session->pool, pool->shared->refusal.message));
    input->reading.line = line_of(b.parser);
    if (!parsed)
        dr_refuse(pool, "it is not valid XML in UTF-8: %s", XML_ErrorString(XML_GetErrorCode(b.parser)));
    return document->children.items[0];
}

const char *dr_attribute(const dr_element *element, const char *name)
{
    for (int i = 0; i + 1 < element->attributes.count; i += 2)
        if (dr_equal(element->attributes.at[i], name))
            return element->attributes.at[i + 1];
    return "";
}
