/* Loading an input, and telling by its content how to read it. */
#ifndef INS_DOCTOR_FORMATS_H
#define INS_DOCTOR_FORMATS_H

#include "doctor/session.h"

extern const dr_reader dr_make_reader, dr_cmake_reader, dr_vcxproj_reader, dr_database_reader, dr_log_reader;

/* Sets the input's bytes and reader. */
void dr_load(dr_input *input, const ins_doctor_input *given);

/* Reads a build file that `from` includes. `path` becomes the name to report. NULL if it is not there, or is
 * no part of the project: an absolute path counts only when the project is judged against this machine. */
const char *dr_load_included(dr_input *input, const char *from, const char **path);

#endif
