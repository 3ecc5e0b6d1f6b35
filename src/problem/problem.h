/* One problem, whatever it came from. Inputs only translate; this folder makes the open choices, holds every
 * refusal and warning, and starts the simulation.
 *
 *     add inputs -> ins_problem_complete -> ins_problem_start -> run -> ins_problem_conclude
 *
 * If there are ranks, all of them make these calls together. */
#ifndef INS_PROBLEM_PROBLEM_H
#define INS_PROBLEM_PROBLEM_H

#include "base/file_list.h"
#include "base/fingerprint.h"
#include "base/pool.h"
#include "model/header.h"
#include "model/paused.h"
#include "problem/request.h"
#include "solver/physics/acoustic/stability.h"
#include "solver/sim/sim.h"

#include <stdatomic.h>

typedef struct ins_problem ins_problem;

/* What an input does for a problem. Each function gets the input's own object, and may be NULL. A problem has
 * a few inputs, which are called in turn so that the later win: a file, a scene or arrays; then a caller's
 * initial pressure, source and sensors; then the flags. */
typedef struct {
    /* States the job, quickly. Called for each completion, on a fresh request. */
    ins_status (*describe)(void *input, ins_request *request, ins_error *err);
    /* The method and the grid are chosen: fills model.medium, and may set model.p0 and model.c_ref. Called
     * only if `new_grid`. For the steady solver, a medium without compressibility is converted. */
    ins_status (*lay)(void *input, ins_problem *problem, ins_error *err);
    /* The steps are chosen: sets model.recording.sensors and the points of its drives, and may replace
     * model.p0. Called for each completion; what it made before still holds unless `new_grid`. */
    ins_status (*load)(void *input, ins_problem *problem, ins_error *err);
    /* Fills in or amends what the output says of the job. */
    void (*header)(void *input, const ins_problem *problem, ins_header *header);
    /* All inputs are loaded, and the main run is about to start: makes any trials that it needs. */
    ins_status (*prepare)(void *input, ins_problem *problem, ins_error *err);
    /* A new simulation has read the medium. */
    ins_status (*started)(void *input, ins_problem *problem, ins_error *err);
    /* Draws from a finished simulation what the header's vectors still lack. */
    ins_status (*conclude)(void *input, ins_problem *problem, ins_error *err);
    void (*close)(void *input);
} ins_input_hooks;

/* All of these must outlive the problem. */
typedef struct {
    const ins_log *log;
    const atomic_bool *stop;
    ins_placement placement;      /* `threads` is above 0 */
    ins_ranks *ranks;             /* may be NULL */
    ins_fingerprint *fingerprint; /* may be NULL */
    bool as_flags;                /* the user knows options as flags, such as --method */
    bool dry_run;                 /* nothing is solved, not even to focus */
    bool solved_elsewhere;        /* it is only exported, or its kernels are compiled */
    int resumed_format; /* of the checkpoint, or 0; a paused run keeps the defaults that it began with */
    ins_paused_grid paused;
} ins_problem_settings;

enum { INS_MAX_INPUTS = 4 };

/* Starts zeroed but for its settings, and stays where it is. */
struct ins_problem {
    ins_problem_settings settings;
    ins_file_list files; /* that the job reads and writes */
    ins_request request;
    ins_model model;
    ins_sim *sim;             /* NULL before the first start; the problem destroys it */
    ins_sim *spare;           /* an earlier one, whose device the next takes over; may be NULL */
    ins_box domain;           /* the part of the grid that the user sees */
    bool new_grid;            /* the method, the grid or the medium is not that of the last completion */
    bool grids_have_metal;    /* of arrays: their interfaces are then laid by a rule that is not linear */
    const char *why_stepping; /* NULL for the steady solver */
    int finer_points;         /* a wavelength, if the conclusion has failed only for want of them */
    double read_seconds;      /* the part of ins_problem_start that went on reading an input */

    /* The rest is private to this folder. */
    struct {
        const ins_input_hooks *hooks;
        void *object;
    } inputs[INS_MAX_INPUTS];
    int input_count;
    const struct ins_defaults *defaults;
    bool chosen, laid, announced, laid_has_p0;
    bool samples_end;     /* before the last window of a run until steady */
    ins_request laid_for; /* what its pointers lead to may have changed since */
    double laid_frequency;
    ins_medium laid_medium; /* as the input gave it */
    ins_volume laid_p0;
    ins_stability stability; /* its dt is 0 until it is needed */
    ins_source sources[INS_DRIVEN];
    ins_pool medium_pool, source_pool;
};

/* Whether the steady solver was chosen. It has no time step, no duration and no window. */
static inline bool ins_is_steady(const ins_problem *problem)
{
    return !problem->why_stepping;
}

/* The name of an option, such as "--method", for a message. */
static inline const char *ins_option_text(const ins_problem *problem, const char *flag)
{
    return ins_option_name(problem->settings.as_flags, flag);
}

/* The problem closes the input, whatever happens later. */
void ins_problem_add_input(ins_problem *problem, const ins_input_hooks *hooks, void *input);
/* Ends the simulation. One on a GPU, or of arrays, is given back, to be the `spare` of a problem with the
 * same placement. Others on a CPU are freed, since laying their next medium takes much host memory. */
ins_sim *ins_problem_take_device(ins_problem *problem);
void ins_problem_close(ins_problem *problem); /* accepts a zeroed one */

/* Only fills problem->request. */
ins_status ins_problem_describe(ins_problem *problem, ins_error *err);

/* The quick part of completing: the method, the grid, the ranks, the time step, the duration and the window.
 * Only for a caller that has something to do before the slow part. */
ins_status ins_problem_choose(ins_problem *problem, ins_error *err);

/* Makes the open choices, and the model's sensors and sources. Call it again to take up changed inputs. */
ins_status ins_problem_complete(ins_problem *problem, ins_error *err);

/* Checks a completed problem, logs its warnings and readies problem->sim. The last simulation is restarted if
 * its grid and medium still hold, and otherwise replaced. */
ins_status ins_problem_start(ins_problem *problem, ins_error *err);

/* Whether a finished tone was to settle within its default duration, and is far from that. If so, says how
 * far. */
bool ins_still_rings(const ins_problem *problem, ins_error *cause);
#define INS_REMEDY_FOR_RINGING "a medium with more loss, or a duration of your own"

/* Once problem->sim has finished, on the leading rank. */
ins_status ins_problem_conclude(ins_problem *problem, ins_error *err);

/* A default run lasts for `drive` and `passage` at the least. */
typedef struct {
    double drive;    /* until the last element has finished its pulse, or has risen to its tone */
    double crossing; /* of the domain's diagonal, by the slowest wave */
    double passage;  /* that, and the way back if anything can reflect */
} ins_run_times;

ins_run_times ins_times_of(const ins_problem *problem);

/* Of a completed problem. Valid until it is completed again or closed. */
ins_header ins_problem_header(const ins_problem *problem);

/* A side run through the same medium and by the same method, such as the linear one that focuses. A tone runs
 * until it is steady, and a pulse until it has crossed the domain. */
typedef struct {
    const ins_drive *drive;  /* of the pressure, and the only source */
    ins_recording recording; /* its sensors and `wanted`, or the exposure */
    bool in_full;            /* it keeps the medium's nonlinearity, and waits for a pulse's echoes */
    /* As in ins_observer, with the trial's model. May be NULL. */
    ins_status (*samples)(void *context, const ins_model *model, const ins_samples *samples, ins_error *err);
    /* Reads the results of the finished run, on the leading rank alone. May be NULL. */
    ins_status (*read)(void *context, ins_sim *sim, ins_error *err);
    void *context;
} ins_trial;

/* From an input's `load` on. The main run then reuses the prepared medium, if it is linear. */
ins_status ins_problem_try(ins_problem *problem, const ins_trial *trial, ins_error *err);

#endif
