/* An XML document as a tree, by Expat. */
#ifndef INS_DOCTOR_XML_H
#define INS_DOCTOR_XML_H

#include "doctor/session.h"

typedef struct dr_element {
    const char *name;
    dr_place place;
    dr_list attributes; /* name, value, name, value... */
    dr_list children;
    dr_buffer text;
    struct dr_element *parent;
} dr_element;

const dr_element *dr_parse_xml(dr_input *input, const char *file, const char *text);
const char *dr_attribute(const dr_element *element, const char *name); /* "" if absent */

#endif
