/* From a job's options to its problem. */
#ifndef INS_JOB_OPEN_H
#define INS_JOB_OPEN_H

#include "job/leg.h"
#include "job/options.h"
#include "problem/problem.h"

/* The lines of a fingerprint by which a refined run finds its grid again. */
#define INS_POINTS_LINE "--points_per_wavelength"
#define INS_REFINEMENTS_LINE "refinements"

/* Opens the file, the scene or the arrays that the options name, as the inputs of a zeroed problem.
 * `fingerprint` may be NULL. All must outlive the problem. Whatever the result, ins_problem_close must
 * follow. */
ins_status ins_open_problem(const ins_options *options, const ins_monitor *monitor,
                            ins_fingerprint *fingerprint, ins_problem *problem, ins_error *err);

/* For commands that take either a scene or an input file. */
static inline bool ins_names_scene(const char *path)
{
    return ins_has_ending(path, ".yaml") || ins_has_ending(path, ".yml");
}

#endif
