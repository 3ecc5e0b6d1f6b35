/* What the files of the acoustic set share. */
#ifndef INS_ACOUSTIC_ACOUSTIC_H
#define INS_ACOUSTIC_ACOUSTIC_H

#include "solver/physics/acoustic/pulse_history.h"
#include "solver/physics/acoustic/relaxation.h"
#include "solver/physics/acoustic/rounds.h"
#include "solver/physics/acoustic/sums.h"
#include "solver/plan/equations.h"
#include "solver/plan/properties.h"
#include "solver/plan/sources.h"

/* As long as the plan. */
typedef struct {
    ins_profile profile[3], profile_staggered[3];
    /* Half a cell back along an axis: by its whole spectrum, as in k-Wave, and from nearby points only. */
    const ins_complex *centring[3], *local_centring[3];
    ins_gain kappa, source_correction, absorption, dispersion;
    const ins_complex *source_taper[3]; /* or NULL */
    const float *high_pass[3];          /* over the bins of each axis, for shocks; their sum is the filter */
    float constant[INS_CONSTANTS];
    ins_rows lossy;                        /* of the whole grid; tau is 0 outside them */
    ins_relaxer *relaxer;                  /* on the host */
    ins_value_range c0, rho0, alpha_coeff; /* rho0 covers the staggered points too */
} ins_acoustic_tables;

/* Until the next restart. */
typedef struct {
    float *velocity[3];
    float *pressure; /* whole only between runs: during one, spectrum 0 stands for it */
    ins_split_field density;
    float *memory[INS_MOST_MEMORIES], *gas_outflow, *viscosity;
    ins_field_sources sources[INS_DRIVEN];
    ins_window_sums sums;
    ins_pulse_history history;
    ins_ripple_map ripple;  /* all 0 unless it is measured */
    ins_trough_map troughs; /* all 0 unless they are smoothed */
    float *centred[3];      /* the velocities on the grid points; they share a field unless they are kept */
    void *centred_spectrum;

    /* bound[n] is a density that no stable run exceeds in n steps; the last entry holds from then on. */
    double *bound;
    int64_t bound_count;
    double late_level; /* the peak density over its bound, shortly before the end; 0 if not known */
} ins_acoustic_run;

typedef struct {
    int features;
    ins_acoustic_tables tables;
    ins_acoustic_run run;
} ins_acoustic;

static inline ins_acoustic *ins_acoustic_of(const ins_plan *plan)
{
    return plan->own;
}

/* Whether any of these statistics of a velocity is wanted on the grid points. */
static inline bool ins_records_centred(const ins_recording *recording, int axis, ins_statistic first,
                                       ins_statistic last)
{
    bool wanted = first == INS_SERIES && recording->wanted[INS_UX_CENTRED + axis][INS_SERIES];
    for (ins_statistic statistic = first; recording->velocities_on_grid && statistic <= last; statistic++)
        wanted |= recording->wanted[axis][statistic];
    return wanted;
}

/* medium.c */
int ins_acoustic_features(const ins_model *model);
void ins_make_acoustic_tables(ins_plan *plan);
void ins_load_acoustic_medium(ins_plan *plan);

/* schedule.c */
void ins_add_time_step(ins_schedule *schedule, int64_t step, bool whole_pressure);
/* A linear step with no sources, which changes no result but a final velocity. */
void ins_add_silent_step(ins_schedule *schedule);
int64_t ins_next_kind_of_step(const ins_plan *plan, int64_t step);
/* Filters pattern r of a corrected source; to be run as step r. */
void ins_add_source_pattern(ins_schedule *schedule, ins_quantity target, int r);
/* Transforms a pressure field that came from outside, ready for the next step. */
void ins_add_pressure_load(ins_schedule *schedule);

/* growth.c */
void ins_bound_growth(ins_plan *plan, double p0_squares);
ins_status ins_check_growth(ins_plan *plan, float peak, int64_t steps_done, ins_error *err);
/* The next review that it needs, after the steps done. */
int64_t ins_next_look_at_growth(const ins_plan *plan);
/* Gives INS_EUNSTABLE if the run has finished while it was starting to blow up. */
ins_status ins_review_growth(ins_plan *plan, ins_error *err);

/* steepness.c */
void ins_allocate_steepness(ins_plan *plan);
ins_status ins_review_steepness(ins_plan *plan, ins_error *err);

/* settling.c */
int64_t ins_next_comparison(const ins_plan *plan, int64_t after);
ins_status ins_compare_windows(ins_plan *plan, ins_error *err);
void ins_review_window(const ins_plan *plan, const ins_log *log);
void ins_review_steadiness(const ins_plan *plan, const ins_log *log);

#endif
