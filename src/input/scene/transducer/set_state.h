/* What a set of transducers holds. set.h has its life cycle. */
#ifndef INS_SCENE_TRANSDUCER_SET_STATE_H
#define INS_SCENE_TRANSDUCER_SET_STATE_H

#include "input/scene/transducer/spread.h"
#include "input/scene/transducer/target.h"
#include "input/scene/transducer/transducer.h"
#include "problem/problem.h"

/* Starts zeroed but for its first four members, which must outlive it, and stays where it is. */
typedef struct {
    const ins_media *media;
    const ins_domain *domain; /* only `dimensions` and `axisymmetric` are used before the load */
    const ins_wave *wave;
    const ins_problem_settings *settings;

    ins_target target;
    ins_transducer *transducers;
    int count;
    ins_element
        *elements; /* of all transducers in turn, with amplitudes in Pa. A change does not move them. */
    int element_count;
    ins_drive drive; /* has no elements if the scene is silent */

    /* The rest is private to this folder. */
    const ins_node *entries;
    struct ins_search *search;
    ins_pool pool; /* of what a change replaces */
    ins_excitation *excitations;
    ins_weights weights;
    float *columns; /* of the output */
    bool aimed, loaded;
    bool surveyed;             /* the side runs have been made for these transducers and this grid, */
    double surveyed_tolerance; /* and with this tolerance for a steady field */
} ins_transducer_set;

/* False if the scene is silent, or if a caller's own source has taken the place of the transducers. */
static inline bool ins_is_the_source(const ins_transducer_set *set, const ins_request *request)
{
    return request->drives[INS_P] == &set->drive;
}

/* The steady amplitude in Pa at a position in free water, from all elements as they are driven. The position
 * has three coordinates in an axisymmetric scene too. Safe from several threads at once. */
double ins_free_water_amplitude(const ins_transducer_set *set, const double position[3]);

/* What a transducer lies in. */
ins_matter ins_transducer_fluid(const ins_transducer_set *set, const ins_transducer *transducer);

#endif
