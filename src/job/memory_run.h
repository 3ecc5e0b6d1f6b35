/* Runs whose results stay in memory, and which keep their problem on the device for the next. */
#ifndef INS_JOB_MEMORY_RUN_H
#define INS_JOB_MEMORY_RUN_H

#include "job/memory_results.h"
#include "job/open.h"

/* Starts zeroed, and stays where it is. */
typedef struct {
    ins_problem problem;
    bool open, has_run;
    bool reads_files;
    ins_sim *spare; /* between two problems, keeps a device with its memory and kernels */
    ins_placement placement;
    int64_t benchmark, alpha_mode, transmission; /* the options, as they were when the problem was opened */
    ins_file_list files_read;                    /* by the first problem that has run, once that is closed */
} ins_session;

/* The options and the monitor must be the same objects each time. The options end as they began. After a
 * failure there are no results. */
ins_status ins_run_in_memory(ins_session *session, ins_options *options, ins_monitor *monitor,
                             ins_results *results, ins_error *err);

/* Lowers options->reserved_spacing to the spacing of the scene, if there is one. Lays and solves nothing. */
ins_status ins_session_reserve_grid(ins_session *session, ins_options *options, const ins_monitor *monitor,
                                    ins_error *err);

/* Closes the problem, so that the next run opens its input again. */
void ins_session_change_model(ins_session *session);

/* The same, and frees the device. */
void ins_session_release(ins_session *session);

/* Refuses to open an input again if its files are no longer those that an earlier run has read. */
ins_status ins_session_check_files(const ins_session *session, const ins_options *options, ins_error *err);

/* Releases the session and forgets its files, which leaves it zeroed. */
void ins_session_end(ins_session *session);

#endif
