/* The steps that set.c takes, and what they share. */
#ifndef INS_SCENE_TRANSDUCER_STEPS_H
#define INS_SCENE_TRANSDUCER_STEPS_H

#include "input/scene/transducer/set_state.h"

static inline ins_spreader ins_spreader_of(const ins_transducer_set *set)
{
    return (ins_spreader){set->domain, set->settings->placement.threads, set->settings->stop, false};
}

static inline ins_matter ins_element_fluid(const ins_transducer_set *set, const ins_element *element)
{
    return ins_fluid_at(set->media, element, ins_setting_of(set->domain));
}

/* The phase of the carrier, with the delay folded in. */
static inline double ins_carrier_phase(const ins_transducer_set *set, const ins_element *element)
{
    return element->phase - 2 * INS_PI * set->wave->frequency * element->delay;
}

/* free_water.c */
/* Fills `elements` from `stated`, with the delays that focus them and their amplitudes in Pa. One that only
 * stands in, until it has been placed, gets no real focus. */
ins_status ins_focus_in_water(const ins_transducer_set *set, ins_transducer *transducer, bool stands_in,
                              ins_error *err);

/* aberration.c */
/* A point source of 1 Pa at the scene's frequency. Starts zeroed. */
typedef struct {
    ins_drive drive;
    ins_excitation excitation;
    ins_weights weights; /* for the caller to free */
} ins_point_source;
ins_status ins_make_point_source(const ins_transducer_set *set, const double position[3],
                                 ins_point_source *source, ins_error *err);
/* Fills the transducer's `corrections`. */
ins_status ins_focus_through_medium(const ins_transducer_set *set, ins_transducer *transducer,
                                    ins_problem *problem, ins_error *err);

/* contact.c: refuses a transducer in air, or one that cuts into tissue. */
ins_status ins_check_contact(const ins_transducer_set *set, const ins_transducer *transducer, ins_error *err);
/* Once there is a grid: refuses one that lies on a wall or a gas. */
ins_status ins_check_clearance(const ins_transducer_set *set, const ins_transducer *transducer,
                               ins_error *err);
/* The density that the grid has at an element, which differs from its fluid's where it touches tissue. */
double ins_density_around(const ins_transducer_set *set, const ins_element *element, ins_matter fluid);

#endif
