/* A job that ends in a file: a simulation, the export of a scene, or kernels for the cache. */
#ifndef INS_JOB_FILE_RUN_H
#define INS_JOB_FILE_RUN_H

#include "job/leg.h"
#include "job/options.h"

ins_status ins_run_files(const ins_options *options, ins_monitor *monitor, bool *finished, ins_error *err);

#endif
