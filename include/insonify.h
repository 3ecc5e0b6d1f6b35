/* insonify: k-space simulation of ultrasound and acoustics. All text is UTF-8. */
#ifndef INSONIFY_H
#define INSONIFY_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __ELF__
#pragma GCC visibility push(default)
#endif

/* Values are never renumbered or reused. */
typedef enum {
    INS_OK = 0,
    INS_EINPUT = 1,    /* a file, value or option is wrong */
    INS_ENOMEM = 2,    /* the host or the GPU has too little memory */
    INS_EIO = 3,       /* a file could not be read or written */
    INS_EDEVICE = 4,   /* the GPU cannot be used */
    INS_EUNSTABLE = 5, /* the fields grew without bound */
    INS_ESTOPPED = 6,  /* the caller asked for a stop */
} ins_status;

/* Why a call failed, as UTF-8. Every function accepts NULL in its place. */
typedef struct {
    char message[1024];
} ins_error;

/* Such as "0.1.0". */
const char *ins_version(void);

/* Describes an option. Only the library makes these, and it may add members at the end. */
typedef struct {
    const char *name;
    const char *value; /* what it takes, such as "FILE" or "N"; NULL for a switch */
    const char *help;
    const char *topic; /* the heading under which it is listed */
    char letter;       /* its short flag, or 0 */
    bool in_kwave;     /* whether k-Wave has --name */
} ins_option;

/* The options from index 0 on, and then NULL. */
const ins_option *ins_option_at(int index);

/* A simulation from a file or arrays, to a file or memory. One thread at a time may use it, ins_job_stop
 * aside. */
typedef struct ins_job ins_job;

ins_status ins_job_create(ins_job **out, ins_error *err);
void ins_job_destroy(ins_job *job); /* accepts NULL */

/* Sets an option, and copies the value. A switch takes NULL or "1" for on, and "0" for off. A scene's
 * text is read now, and not again. */
ins_status ins_job_set(ins_job *job, const char *name, const char *value, ins_error *err);

/* Gives an option its default again. */
ins_status ins_job_unset(ins_job *job, const char *name, ins_error *err);

typedef enum { INS_LOG_WARNING = 0, INS_LOG_INFO = 1, INS_LOG_DETAIL = 2, INS_LOG_DEBUG = 3 } ins_log_level;

/* Receives the log, a line at a time and without the newline. The option "verbose" sets how much. */
typedef void ins_log_handler(void *context, ins_log_level level, const char *line);
void ins_job_on_log(ins_job *job, ins_log_handler *handler, void *context);

/* Called some tens of times a second in the time loop. Without such a handler, progress goes to the log. */
typedef void ins_progress_handler(void *context, int64_t steps_done, int64_t steps, double seconds_left);
void ins_job_on_progress(ins_job *job, ins_progress_handler *handler, void *context);

/* Runs to the end, or to the next checkpoint; resumes if the checkpoint file exists. After a failure,
 * whatever had the name of the output before is still there. */
ins_status ins_job_run(ins_job *job, ins_error *err);

/* Whether the last run completed its output, rather than failing or pausing at a checkpoint. */
bool ins_job_finished(const ins_job *job);

/* Makes the present run, or else the next, give INS_ESTOPPED soon, after saving a checkpoint if those are on.
 * A run past its last step finishes instead. Safe from any thread and from a signal handler. */
void ins_job_stop(ins_job *job);

/* Withdraws a stop that came after a run had ended, so that it does not stop the next. */
void ins_job_clear_stop(ins_job *job);

typedef enum { INS_FLOAT32 = 1, INS_FLOAT64 = 2 } ins_type;

/* A number (rank 0) or an array without gaps. The first index runs fastest: a field has the shape (Nx, Ny,
 * Nz), and is the C array [Nz][Ny][Nx]. */
typedef struct {
    ins_type type;
    int rank;
    const int64_t *shape;
    const void *data;
} ins_values;

/* Describes a parameter of a model. Only the library makes these, and it may add members at the end. */
typedef struct {
    const char *name;
    const char *unit;  /* empty for a pure number */
    const char *shape; /* in words, such as "number or grid" */
    const char *help;
} ins_parameter;

/* The parameters from index 0 on, and then NULL. */
const ins_parameter *ins_parameter_at(int index);

/* Checks and copies the values of a parameter; NULL takes it away. After a failure it is as it was. */
ins_status ins_job_put(ins_job *job, const char *name, const ins_values *values, ins_error *err);

/* Runs from the start to the end, and keeps the results in memory; the option "output" is not used. The
 * medium and the kernels stay on the device for the next such run, unless the grid, the medium, the time
 * step, the method or the device changes. */
ins_status ins_job_run_in_memory(ins_job *job, ins_error *err);

/* For runs of a scene that must share a grid: call this with the settings of each, before any of them runs.
 * Until the grid is released, a default grid is as fine as the finest of theirs. It solves nothing, and
 * forgets the last results. */
ins_status ins_job_reserve_grid(ins_job *job, ins_error *err);
void ins_job_release_grid(ins_job *job);

/* Only the library makes these, and it may add members at the end. */
typedef struct {
    const char *name;
    const char *axes; /* a word for each, such as "sensor t"; a result of that name has its coordinates */
    ins_values values;
    const char *const *labels; /* a name for each value of an axis such as "material"; otherwise NULL */
} ins_result;

/* The results of the last run in memory from index 0 on, or by name, and otherwise NULL. They last until the
 * job runs again or is destroyed. */
const ins_result *ins_job_result_at(const ins_job *job, int index);
const ins_result *ins_job_result(const ins_job *job, const char *name);

/* The report of the last run in memory as JSON, if it was of a scene that makes one; otherwise NULL. It lasts
 * as long as the results. */
const char *ins_job_report(const ins_job *job);

typedef struct {
    const char *name;
    ins_values values;
} ins_named_values;

/* Solves Pennes' equation for a heat source that the caller gives, and keeps the results as a run in memory
 * does. docs/c-api.md names the inputs. Of the job's settings, only the device and the log count. */
ins_status ins_job_heat(ins_job *job, const ins_named_values *inputs, int count, ins_error *err);

/* A caller's objective is a function of the results of a run. */
typedef struct {
    const ins_named_values *derivatives; /* of the objective by results, each in its result's shape */
    int derivative_count;
    const char *const *parameters; /* by which its gradient is wanted */
    int parameter_count;
    double memory; /* the bytes that the field's history may take on the device; 0 for half of what is free */
} ins_gradient_request;

/* Finds the objective's gradient by an adjoint run. It follows a run in memory of a model from parameters,
 * with no setting changed since, and may be called again for another objective. */
ins_status ins_job_gradient(ins_job *job, const ins_gradient_request *request, ins_error *err);

/* The gradient by each parameter in turn, in that parameter's shape, and then NULL. They last until the next
 * gradient or run. */
const ins_result *ins_job_gradient_at(const ins_job *job, int index);

/* Makes a result last, with no copy, until a matching release. Both are safe from any thread. */
void ins_result_retain(const ins_result *result);
void ins_result_release(const ins_result *result);

#ifdef __ELF__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#endif
