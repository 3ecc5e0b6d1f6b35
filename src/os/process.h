/* Other programs on this machine: finding them, running them, and what they would load. */
#ifndef INS_OS_PROCESS_H
#define INS_OS_PROCESS_H

#include "os/folder.h"

/* Finds a program by its path, or a bare name on PATH. */
bool ins_program_find(const char *name, ins_path *path);

/* Runs arguments[0] without a shell; the list ends with NULL. `output` gets the start of what it prints on
 * both streams. Returns its exit status, or -1 if it did not start, was killed, or took longer than
 * `seconds`. */
int ins_program_run(const char *const *arguments, double seconds, char *output, size_t size);

/* Whether the loader would find a shared library, for a program whose own search path is `rpath`. */
bool ins_loader_finds(const char *library, const char *rpath);

/* The C++ compiler that nvcc runs by default, and an option with which it prints its version. */
extern const char *const ins_host_compiler[];

/* Visits each nvcc in the places where toolkits are installed by default. */
void ins_search_installed_nvcc(ins_folder_visitor *visit, void *context);

#endif
