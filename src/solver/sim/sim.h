/* A live simulation: a model planned onto a device. Knows no file format.
 *
 * If the model has ranks, all of them create, restore, run and review it together. Samples, results and the
 * state come to the leader, which alone calls the functions that read them, while the others are in
 * ins_sim_serve. */
#ifndef INS_SIM_SIM_H
#define INS_SIM_SIM_H

#include "base/log.h"
#include "model/recording.h"

#include <stdatomic.h>
#include <stddef.h>

typedef struct ins_sim ins_sim;

typedef enum { INS_DEVICE_AUTO, INS_DEVICE_CPU, INS_DEVICE_GPU } ins_device_choice;

typedef struct {
    ins_device_choice device;
    int gpu;     /* its number, or -1 for the first that is usable */
    int threads; /* 0 for the default */
} ins_placement;

/* Where a simulation runs, for the log. */
typedef struct {
    bool on_gpu;
    char device[160];      /* such as "NVIDIA H100 (sm_90)" or "CPU, AVX2, 2 threads" */
    char kernels[512];     /* where a GPU's have come from */
    ins_error why_not_gpu; /* empty unless INS_DEVICE_AUTO fell back on the CPU */
    int threads;
    int ranks;            /* 1 for a process on its own; the other members are of this rank alone */
    bool in_common;       /* whether their spectra pass through common memory, and not in messages */
    size_t device_bytes;  /* allocated for the simulation */
    double slowest_speed; /* in the medium */
    double sure_step;     /* is stable whatever the layout of the medium; 0 if that is not known */
} ins_sim_info;

/* False if it is sure to be the CPU. */
bool ins_may_use_gpu(const ins_placement *placement);

/* Takes a device, refuses a grid that cannot fit, and reads the medium and p0 plane by plane (again, if a
 * GPU proves too small): a reader's error comes back from here. `model` must be valid (model/validate.h) and
 * outlive the result. */
ins_status ins_sim_create(const ins_model *model, const ins_placement *placement, ins_sim **out,
                          ins_error *err);
/* The same, in place of `old`, which may be NULL, has had the same placement, and needs its model no more. If
 * their grids have the same points, its device, its memory and its kernels are kept. */
ins_status ins_sim_replace(ins_sim *old, const ins_model *model, const ins_placement *placement,
                           ins_sim **out, ins_error *err);
void ins_sim_destroy(ins_sim *sim); /* accepts NULL */

/* Fills the kernel cache for running `model` on GPUs of an architecture (90 for sm_90). Needs no GPU. */
ins_status ins_sim_precompile(const ins_model *model, int sm, ins_error *err);

const ins_sim_info *ins_sim_describe(const ins_sim *sim);
int64_t ins_sim_steps_done(const ins_sim *sim);
int64_t ins_sim_expected_steps(const ins_sim *sim); /* in all, as far as can be told now */
/* Whether it has done all of the model's steps, or has become steady sooner. */
bool ins_sim_finished(const ins_sim *sim);
/* By how much the amplitude last changed, in time stepping that was to settle but has not. Otherwise 0. */
double ins_sim_unrest(const ins_sim *sim);
/* Whether a finished run has grown too steep for its grid. Its extremes and its heating then read as NaN
 * where it did, unless the recording keeps them. */
bool ins_sim_too_steep(const ins_sim *sim);

/* Before a run: logs how its results will be taken, with any warnings. */
void ins_sim_introduce(const ins_sim *sim, const ins_log *log);

/* Returns to step 0 with the model's present sources, p0, recording and step count. The grid, dt and
 * medium must be as they were: they stay on the device, with the kernels. */
ins_status ins_sim_restart(ins_sim *sim, ins_error *err);

/* Consecutive samples of one series. Sample `first + i` is at values + i * stride. A sample comes whole, or
 * on several ranks perhaps in parts, in rising order. If every rank has every sensor, it comes whole to each.
 */
typedef struct {
    ins_quantity quantity;
    int64_t first, count; /* counted from the recording's first step */
    const float *values;
    int64_t stride;
    int64_t first_sensor, sensors;
} ins_samples;

typedef struct {
    ins_status (*write)(void *context, const ins_samples *samples, ins_error *err); /* may be NULL */
    void *context;
} ins_sample_sink;

/* Called between batches of steps, some tens of times a second, while a GPU works on the next batch. */
typedef struct {
    ins_status (*samples)(void *context, const ins_samples *samples, ins_error *err);
    bool (*progress)(void *context, int64_t steps_done); /* false stops the run within a few steps */
    void *context;
} ins_observer; /* either function may be NULL */

/* Runs until `until` steps are done in all, the field is steady, or the observer stops it after at least one.
 * On return every sample of the steps done has been delivered. Gives INS_EUNSTABLE if the fields have blown
 * up, or the steady solver has not converged. */
ins_status ins_sim_run(ins_sim *sim, int64_t until, const ins_observer *observer, ins_error *err);

/* After a run: if it has finished, logs how, and gives INS_EUNSTABLE if it was starting to blow up. */
ins_status ins_sim_conclude(const ins_sim *sim, const ins_log *log, ins_error *err);

/* Results, between runs. The first gives one sample, of any statistic on the sensors but INS_SERIES. The
 * second gives at least the `planes`. Means and tones hold only once the simulation has finished. */
ins_status ins_sim_read_sensors(ins_sim *sim, ins_quantity quantity, ins_statistic statistic,
                                ins_sample_sink sink, ins_error *err);
ins_status ins_sim_read_grid(ins_sim *sim, ins_quantity quantity, ins_statistic statistic, ins_range planes,
                             const ins_volume_sink *sink, ins_error *err);

/* The real (`part` 0) or imaginary part of amplitude exp(i phase) on the grid. The fundamental is harmonic 0.
 */
ins_status ins_sim_read_phasor(ins_sim *sim, int harmonic, int part, ins_range planes,
                               const ins_volume_sink *sink, ins_error *err);

/* The pressure at the recording's trace, which must be wanted. `values` has room for all of the model's
 * steps, and starts zeroed. */
ins_status ins_sim_read_trace(ins_sim *sim, float *values, ins_error *err);

/* Until a restart, results are read as if the sources had been `factor` times as strong. It must be above 0,
 * and the medium linear. Series have already gone, and are not scaled. Only the leader need call it. */
void ins_sim_scale(ins_sim *sim, double factor);

/* Likewise, makes all results over a window NaN. */
void ins_sim_leave_out_window(ins_sim *sim);

/* Likewise the maxima and minima that are results. */
void ins_sim_leave_out_extremes(ins_sim *sim);

/* Of a model with `heating`: follows its protocol, from the finished and scaled field of the sound if there
 * is any. `gain` is a factor on the source. Until then the rise and the dose read as NaN. Only the leader
 * calls it. `stop` may be NULL. */
ins_status ins_sim_warm(ins_sim *sim, double gain, const atomic_bool *stop, ins_error *err);

typedef struct {
    int count, samples;
    const double (*places)[3]; /* in grid points, within the heated box */
    float *times;              /* from 0 to the end of the protocol, and not evenly spaced */
    float *rises;              /* [place][sample] */
    double *doses;             /* at each place; may be NULL */
} ins_heat_curves;

/* After ins_sim_warm: the rise over time at some places. */
ins_status ins_sim_trace_heat(ins_sim *sim, const ins_heat_curves *curves, const atomic_bool *stop,
                              ins_error *err);

/* The other ranks give the leader what it reads, until it dismisses them. */
ins_status ins_sim_serve(ins_sim *sim, ins_error *err);
ins_status ins_sim_dismiss(ins_sim *sim, ins_error *err);

/* The state: all that a run needs in order to go on, in a form that is the same on every device. It is a
 * list of named items (p, rho_x, u_x, ..., running aggregates), which depends on the model alone. */
typedef struct {
    char name[32];
    int64_t count; /* floats of a list; 0 for a field on the grid */
} ins_state_item;

int ins_sim_state_count(const ins_sim *sim);
ins_state_item ins_sim_state_item(const ins_sim *sim, int item);

/* A list travels in rising order, as planes of this many values; the last may have fewer. */
enum { INS_LIST_PLANE = 1 << 20 };

ins_status ins_sim_save(ins_sim *sim, int item, const ins_volume_sink *sink, ins_error *err);
/* `items` has a reader for each item. */
ins_status ins_sim_restore(ins_sim *sim, int64_t steps_done, const ins_volume *items, ins_error *err);

#endif
