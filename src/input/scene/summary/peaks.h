/* The largest pressure, rarefaction and intensity in each material, between the grid points too. */
#ifndef INS_SCENE_SUMMARY_PEAKS_H
#define INS_SCENE_SUMMARY_PEAKS_H

#include "input/scene/medium/media.h"
#include "input/scene/summary/exposure.h"

typedef struct {
    double value;    /* in Pa, or for the intensity in W/m^2; NaN if the material is not in the domain */
    double index[3]; /* on the grid */
    bool unfollowed; /* the run has no pulse average there. The intensity is then NaN */
} ins_peak;

/* Fills peaks[material][figure]. The result does not depend on the number of threads. */
ins_status ins_find_peaks(const ins_exposure *exposure, const ins_media *media,
                          ins_peak (*peaks)[INS_FIGURES], ins_error *err);

#endif
