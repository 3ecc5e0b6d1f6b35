/* What the report shows of a protocol's heating. SI units; rises are in K above 37 degrees Celsius. */
#ifndef INS_SCENE_SUMMARY_WARMING_H
#define INS_SCENE_SUMMARY_WARMING_H

#include "input/scene/summary/sweep.h"
#include "model/heating.h"

/* The hottest point of a material, or the target. */
typedef struct {
    double rise, dose; /* the largest, the dose in CEM43 minutes; NaN if there is no such point */
    double position[3];
    const float *curve; /* the rise at each of the times; may be NULL */
} ins_warm_spot;

typedef struct {
    int sonication_count;
    const ins_sonication *sonications;
    int64_t time_count;
    const float *times;             /* rising, from 0 to the end of the cooling */
    const ins_warm_spot *materials; /* by number */
    ins_warm_spot target;
    ins_grid_result rise; /* dT_max_all, with one channel */
    bool unknown;         /* the wave is too steep for the grid to give its heating */
    const char *method;   /* a sentence or two, with the boundary condition */
} ins_warming;

#endif
