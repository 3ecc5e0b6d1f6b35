/* The options of a job. One table in options.c names, parses and describes them. */
#ifndef INS_JOB_OPTIONS_H
#define INS_JOB_OPTIONS_H

#include "input/arrays/parameters.h"
#include "model/paused.h"
#include "problem/request.h"
#include "problem/results.h"
#include "solver/sim/sim.h"

typedef enum {
    INS_WHOLE_LAW,
    INS_NO_DISPERSION,
    INS_NO_ABSORPTION,
    INS_RELAXED,
    INS_COMPENSATE
} ins_alpha_mode;

enum { INS_MOST_REFINEMENTS = 2 };

/* A number that is 0 by default is off. */
typedef struct {
    char *input, *scene, *scene_text, *output, *checkpoint_file, *report, *transducer_changes;
    int64_t device; /* an ins_device_choice */
    int64_t gpu, threads;
    int64_t kernels_for; /* 90 for sm_90 */
    int64_t sampling_start, benchmark, compression;
    int64_t checkpoint_interval, checkpoint_timesteps;
    int64_t verbose, progress_interval;
    int64_t alpha_mode; /* an ins_alpha_mode */
    int64_t method;     /* an ins_method */
    int64_t harmonics, transmission, points_per_wavelength;
    double receive_frequency, receive_bandwidth;
    double frequency, until_steady, alpha_cutoff;
    bool copy_sensor_mask, keep_steep, export, cuda_aware_mpi;
    bool results[INS_RESULT_FLAGS];
    /* The text of the scene as it was when it was named, and the folder of `scene_text` with its separator.
     * Both belong to the job, and may be NULL. */
    const char *scene_copy, *scene_folder;
    bool as_flags;                    /* they come from a command line, so messages name them as flags */
    bool dry_run;                     /* whether the model is only looked at, and nothing is solved */
    const ins_parameters *parameters; /* the job's; may be NULL */
    int resumed_format;               /* of the checkpoint that is resumed, or 0 */
    ins_paused_grid paused;           /* likewise */
    int refinements;                  /* how often the job itself has set `points_per_wavelength` */
    double reserved_spacing;          /* by ins_job_reserve_grid, or 0 */
    bool in_memory;                   /* whether this run writes no output */
    ins_ranks *ranks;                 /* that run the job together; may be NULL */
} ins_options;

/* Whether the model comes from a file or a scene, and not from parameters alone. */
static inline bool ins_options_name_a_file(const ins_options *options)
{
    return options->input || options->scene || options->scene_text;
}

/* Whether the power law's dispersion term is not used, which allows an exponent of 1. */
static inline bool ins_options_drop_dispersion(const ins_options *options)
{
    return options->alpha_mode == INS_NO_DISPERSION || options->alpha_mode == INS_RELAXED;
}

ins_options ins_options_default(void);
void ins_options_free(ins_options *options);

ins_status ins_options_set(ins_options *options, const char *name, const char *value, ins_error *err);

/* Gives an option its default again. */
ins_status ins_options_reset(ins_options *options, const char *name, ins_error *err);

/* Checks the options against each other. */
ins_status ins_options_check(const ins_options *options, ins_error *err);

/* Lays the flags over what the other inputs have stated. */
void ins_options_describe(const ins_options *options, ins_request *request);

/* With the threads above 0. */
ins_placement ins_options_placement(const ins_options *options);

const ins_options *ins_job_options(const ins_job *job);

/* From now on, messages name the job's options as flags. */
void ins_job_use_flags(ins_job *job);

/* Every rank then sets the same options and calls ins_job_run. `ranks` may be NULL. */
void ins_job_share(ins_job *job, ins_ranks *ranks);

#endif
