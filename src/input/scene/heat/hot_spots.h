/* The hottest point of each material, and the rise over time there and at the target. */
#ifndef INS_SCENE_HEAT_HOT_SPOTS_H
#define INS_SCENE_HEAT_HOT_SPOTS_H

#include "input/scene/summary/peaks.h"
#include "input/scene/summary/resample.h"
#include "input/scene/summary/warming.h"
#include "input/scene/transducer/set.h"

/* The output has a curve for the target, and for the hottest point of all and of three kinds of tissue. */
enum { INS_OUTPUT_CURVES = 5 };

typedef struct {
    const ins_transducer_set *set;
    int material_count;
    ins_warming warming;
    ins_warm_spot *materials;
    ins_peak (*peaks)[INS_FIGURES];
    /* The spots that lie in the domain, and for each of them: */
    int found_count;
    ins_warm_spot **found;
    double (*places)[3]; /* where it is read, in grid points */
    ins_raster *points;  /* the same in the scene */
    float *values;
    double *place_doses;
    float *curves;

    /* For the output. */
    float *times;
    float *rises, *doses;                    /* by material */
    float *output_curves[INS_OUTPUT_CURVES]; /* NULL if the scene has no such place */
} ins_hot_spots;

ins_status ins_hot_spots_prepare(ins_hot_spots *spots, const ins_transducer_set *set, ins_pool *pool,
                                 ins_error *err);
/* Sets all that the output holds to NaN. */
void ins_hot_spots_forget(ins_hot_spots *spots);
void ins_hot_spots_header(const ins_hot_spots *spots, ins_header *header);

/* After ins_sim_warm. */
ins_status ins_hot_spots_find(ins_hot_spots *spots, const ins_problem *problem, ins_error *err);

#endif
