/* One leg of a simulation, from its input and any checkpoint to its output file. */
#ifndef INS_JOB_SOLVE_TO_FILE_H
#define INS_JOB_SOLVE_TO_FILE_H

#include "job/leg.h"
#include "job/options.h"

/* Call it with the library lock held. `finished` is false after a pause or a failure. */
ins_status ins_solve_to_file(const ins_options *options, ins_monitor *monitor, bool *finished,
                             ins_error *err);

#endif
