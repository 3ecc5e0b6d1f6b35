/* What the files of this folder share. */
#ifndef INS_PROBLEM_PARTS_H
#define INS_PROBLEM_PARTS_H

#include "problem/defaults.h"
#include "problem/problem.h"

/* wording.c. Messages start with the item, under the name that its input gave it. */
const char *ins_item_text(const ins_problem *problem, ins_item item);
void ins_explain_item(const ins_problem *problem, ins_item item, ins_error *err, const char *format, ...)
    INS_PRINTF(4, 5);
#define ins_refuse(problem, item, err, ...) (ins_explain_item(problem, item, err, __VA_ARGS__), INS_EINPUT)
void ins_warn(const ins_problem *problem, ins_item item, const char *format, ...) INS_PRINTF(3, 4);
/* Refuses a job that cannot give a right result, but only warns of a k-Wave file. */
ins_status ins_object(const ins_problem *problem, ins_item item, ins_error *err, const char *format, ...)
    INS_PRINTF(4, 5);

/* grid.c */
typedef struct {
    ins_axis axis[3];
    ins_box domain;
} ins_padded_grid;
/* Fills face_speed. */
void ins_survey_faces(ins_request *request);

/* Why the steady solver's sponge does not suit the domain; NULL if it does. */
const char *ins_sponge_obstacle(const ins_problem *problem);
/* Whether the medium absorbs so much along an axis that sound which wraps round the grid could outweigh it.
 */
bool ins_has_barrier(const ins_request *request, int axis);
ins_status ins_choose_grid(const ins_problem *problem, ins_padded_grid *grid, ins_error *err);

/* method.c: sets problem->why_stepping. */
ins_status ins_choose_method(ins_problem *problem, ins_error *err);

/* medium.c */
ins_status ins_median_speed(const ins_problem *problem, ins_pool *scratch, double *speed, ins_error *err);
/* Puts the value at points[i] in values[i * stride]. */
ins_status ins_sample_volume(const ins_model *model, const ins_volume *volume, const int64_t *points,
                             int64_t count, ins_pool *scratch, float *values, int stride, ins_error *err);
/* The speed and the density at each of `count` grid points. */
ins_status ins_sample_medium(const ins_problem *problem, const int64_t *points, int64_t count,
                             ins_pool *scratch, float (*fluids)[2], ins_error *err);

/* timing.c */
ins_status ins_choose_step(ins_problem *problem, ins_error *err);
/* Sets the step count and the window of `model`, which `request` asks for. */
ins_status ins_choose_duration(const ins_problem *problem, const ins_request *request, ins_model *model,
                               ins_error *err);
/* The first step of the run's last few periods. */
int64_t ins_last_periods(const ins_model *model);
double ins_cfl(const ins_model *model, double fastest);

/* window.c: once the sources are made. */
ins_status ins_choose_window(ins_problem *problem, ins_error *err);

/* sources.c */
ins_status ins_make_source(const ins_problem *problem, const ins_model *model, const ins_drive *drive,
                           ins_quantity target, ins_pool *pool, ins_source *source, ins_error *err);

/* refusals.c: each as soon as what it judges is known. */
ins_status ins_check_request(const ins_problem *problem, ins_error *err);
ins_status ins_check_size(const ins_problem *problem, ins_error *err);
ins_status ins_check_recording(const ins_problem *problem, ins_error *err);
ins_status ins_check_sensors(const ins_problem *problem, ins_error *err);

/* resolution.c. The design's frequency, or else that of a source's samples; 0 if there is neither. */
double ins_main_frequency(const ins_request *request);
/* Whether the grid carries the sources at the lowest speed. A k-Wave file's must have been loaded. */
ins_status ins_check_resolution(const ins_problem *problem, double slowest, ins_error *err);

static inline bool ins_has_compressibility(const ins_medium *medium)
{
    return medium->compressibility.read || medium->compressibility.uniform != 0;
}

/* The frequency of a continuous drive; otherwise 0. */
static inline double ins_tone_frequency(const ins_request *request)
{
    const ins_drive *drive = ins_first_drive(request);
    return drive && drive->wave.kind == INS_TONE_WAVE ? drive->wave.frequency : 0;
}

/* The frequency that the grid and the step are made for; 0 if there is none. */
static inline double ins_design_frequency(const ins_request *request)
{
    const ins_drive *drive = ins_first_drive(request);
    return request->medium_frequency > 0 ? request->medium_frequency : drive ? drive->wave.frequency : 0;
}

static inline int ins_request_dimensions(const ins_request *request)
{
    return request->axis[2].points > 1 ? 3 : 2;
}

#endif
