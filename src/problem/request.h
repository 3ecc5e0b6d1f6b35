/* A job as the user has stated it, with the choices that were left open. SI units. */
#ifndef INS_PROBLEM_REQUEST_H
#define INS_PROBLEM_REQUEST_H

#include "problem/band.h"
#include "problem/drive.h"

#define INS_DENSEST_GAS 20.0 /* kg/m^3 */

/* Selects a row of problem/defaults.c. */
typedef enum { INS_FROM_FILE, INS_FROM_SCENE, INS_FROM_ARRAYS } ins_input_kind;

typedef enum { INS_METHOD_AUTO, INS_METHOD_STEPPING, INS_METHOD_STEADY } ins_method;

/* What a message may have to name. */
typedef enum {
    INS_ITEM_DOMAIN,
    INS_ITEM_SPACING,
    INS_ITEM_GRID_POINTS,
    INS_ITEM_SPEED,
    INS_ITEM_DENSITY,
    INS_ITEM_EXPONENT,
    INS_ITEM_METHOD,
    INS_ITEM_STEP,
    INS_ITEM_DURATION, /* or the step count, whichever was given */
    INS_ITEM_START,
    INS_ITEM_UNTIL_STEADY,
    INS_ITEM_FREQUENCY, /* of amplitudes */
    INS_ITEM_HARMONICS,
    INS_ITEM_DRIVE,
    INS_ITEM_DRIVE_FREQUENCY,
    INS_ITEM_SENSORS,
    INS_ITEMS
} ins_item;

typedef struct {
    const char *text; /* as the user knows it, such as "time.step" or "dt" */
    int line;         /* in a scene; otherwise 0 */
} ins_item_name;

/* An option's name for a message: its flag on the command line, and without the dashes in C and Python. */
static inline const char *ins_option_name(bool as_flags, const char *flag)
{
    return as_flags ? flag : flag + 2;
}

/* A number is left open if it is 0, or if it is INS_OPEN where 0 has a meaning. */
enum { INS_OPEN = -1 };

typedef struct {
    ins_input_kind kind;
    const char *title; /* names the job in messages, such as its file */
    ins_item_name names[INS_ITEMS];

    /* The domain. `points` leaves out the PML, except in a k-Wave file, and is 1 for z in 2D. pml_size and
     * pml_alpha start as INS_OPEN. */
    ins_axis axis[3];
    bool axisymmetric;
    double length[3];   /* as the user gave it; by default its points times their spacing */
    uint64_t place;     /* changes if the domain moves or turns in its medium */
    int margin[3][2];   /* points to keep between the domain and the PML, below and above */
    int grid_points[3]; /* with margins and PML */
    int most_points; /* a wavelength, up to which a steep wave may be solved again; 0 if the grid is fixed */
    bool reserved_grid; /* it is finer than the scene's default, for the sake of other runs */

    /* What is known of the medium before it is laid. The ranges leave out gas that only reflects, and are 0
     * if it would take a pass over a file to find them. */
    double slowest, fastest, lightest, heaviest;
    bool made_for_tone;      /* the medium and the results are those of a scene with a continuous drive */
    double medium_frequency; /* if the medium holds only at one */
    double speed_frequency;  /* at which its speeds are the phase speeds */
    double loss_band[2];     /* over which relaxation follows the power law, in Hz */
    /* The loss at a point of the domain, in Np/m, given `medium`. May be NULL. */
    double (*loss_at)(const void *medium, const int point[3], double frequency);
    double (*speed_at)(const void *medium, const int point[3]); /* likewise; infinite in a rigid wall */
    const void *medium;
    double face_speed[3]; /* the highest on the two faces across each axis; 0 if none can matter */
    bool heterogeneous, nonlinear, has_solid, has_wall, has_p0;
    double b_on_a;          /* the greatest */
    double shock_parameter; /* the greatest that the drive's beam is foreseen to reach; 0 if not known */
    bool no_dispersion, no_absorption, relaxation, compensate; /* from --alpha_mode */
    double alpha_cutoff;

    /* By the quantity that they drive. They belong to the input. Without any, the sources that `load` puts
     * in the model stand. */
    const ins_drive *drives[INS_DRIVEN];

    ins_method method;
    const char *needs_stepping; /* a reason that only the input knows */
    bool exported; /* it is written as a k-Wave file, which has a fixed duration and k-Wave's scheme */
    double c_ref, dt, cfl, duration;
    int64_t steps;
    int64_t step_limit; /* replaces the step count once all else is chosen */

    uint32_t results;   /* a bit for each row of problem/results.c */
    double start;       /* the time of the first sample; starts as INS_OPEN */
    int64_t first_step; /* in its place, from 0; starts as INS_OPEN */
    double frequency;   /* of amplitudes and means; by default a continuous drive's */
    double steady_tolerance;
    int harmonics;
    int64_t snapshot_steps;
    bool keep_steep;
    int transmissions;  /* that a scene has, if none is picked; this request is then that of the first */
    ins_band_pass band; /* of the sensors */
} ins_request;

/* The first of the drives, or NULL. They share their kind of waveform and its frequency. */
static inline const ins_drive *ins_first_drive(const ins_request *request)
{
    for (int target = INS_DRIVEN - 1; target >= 0; target--)
        if (request->drives[target])
            return request->drives[target];
    return NULL;
}

#endif
