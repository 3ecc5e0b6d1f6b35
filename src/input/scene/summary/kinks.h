/* The pressure has a kink at an interface and at a transducer's surface. A grid rounds that off, and leaves a
 * ripple beside it. Here the points along the axis that crosses it are fitted with the waves that the stated
 * medium allows, which gives other weights to interpolate with. */
#ifndef INS_SCENE_SUMMARY_KINKS_H
#define INS_SCENE_SUMMARY_KINKS_H

#include "input/scene/summary/drive_pulse.h"
#include "input/scene/summary/sweep.h"
#include "input/scene/transducer/set_state.h"

/* What is known of a field. If it is zeroed, nothing is fitted. */
typedef struct {
    const ins_transducer_set *set; /* with the medium and the domain */
    bool radiates;                 /* the set's elements are the source */
    bool has_metal;
    double frequency; /* 0 if there is none */
    double band;      /* its half-width, as a share of that */
    bool harmonics;   /* it may also hold any higher frequency */
} ins_kinks;

ins_kinks ins_kinks_of(const ins_transducer_set *set, const ins_request *request,
                       const ins_drive_pulse *drive);

/* The squares of a pulse's extremes have half the wavelength, so only the fine grid of metal shows enough of
 * them. No peak lies at gas, so only a target is fitted there. */
typedef enum { INS_FIT_TARGET, INS_FIT_PHASOR, INS_FIT_SQUARES } ins_fit_purpose;

typedef struct {
    ins_fit_purpose purpose;
    int axis;                  /* that meets a kink soonest; -1 if none is near */
    const ins_element *source; /* the nearest, or NULL */
    double most_gain;          /* by which a fit may exceed the plain interpolation */
} ins_crossing;

/* It serves for the whole cell around a place on the grid. */
ins_crossing ins_find_crossing(const ins_kinks *kinks, ins_fit_purpose purpose, const double index[3]);

/* Their axis is -1 if the plain weights must do. Only squares need the view. */
ins_axis_taps ins_fit_taps(const ins_kinks *kinks, const ins_crossing *crossing, const ins_slab_view *view,
                           const double index[3]);

#endif
