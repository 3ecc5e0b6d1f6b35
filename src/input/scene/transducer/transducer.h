/* One entry of a scene's `transducers`, as a list of elements. docs/transducers.md lists the keys. */
#ifndef INS_SCENE_TRANSDUCER_TRANSDUCER_H
#define INS_SCENE_TRANSDUCER_TRANSDUCER_H

#include "input/scene/transducer/element.h"
#include "input/scene/transducer/target.h"

enum { INS_MAX_ELEMENTS = 1 << 16 };

typedef enum { INS_FOCUS_GEOMETRIC, INS_FOCUS_MEDIUM } ins_focusing;

typedef struct {
    const ins_node *node;
    const char *name; /* may be NULL */
    ins_frame frame;  /* its apex, its beam, and the axes of its width and height */
    bool searched;    /* the load will place it within the domain; until then its position means nothing */
    bool embedded;    /* it may lie in tissue */
    int in_world;
    double roll;
    double focal_length; /* from the apex to the centre of curvature; 0 if it is flat */
    double exit_plane;   /* its distance from the apex */

    double pressure;            /* at the surface; worked out if there is a focal pressure */
    double stated_pressure;     /* that, before any level has scaled it */
    double focal_pressure;      /* 0 if none is given */
    double free_water_pressure; /* at the focus; 0 if it has none */

    double heading[3]; /* the direction of the beam after any steering by angle, in its own frame */
    bool has_focus;
    bool fixed_focus; /* the focus is a point of the scene, and does not move with the transducer */
    bool steered;     /* delays are to be added that focus it */
    double focus[3];  /* the centre of curvature unless it is steered */
    int focusing;
    double *times_to_focus; /* in free water, from each element */
    double *corrections;    /* to their delays, once it has been focused through the medium */

    int count;
    ins_element *stated;   /* as its keys give them, with amplitudes relative to `pressure` */
    ins_element *elements; /* as they are driven, with amplitudes in Pa */
    uint64_t hash;         /* of its files */
} ins_transducer;

/* What an entry may refer to. */
typedef struct {
    ins_setting setting;
    const ins_media *media;
    const ins_target *target;
    double frequency; /* 0 if the drive has none */
    const ins_log *log;
    bool leveled; /* the scene sets the level of the drive, so a transducer needs no pressure */
} ins_surroundings;

/* Fills all but `elements`. */
ins_status ins_transducer_parse(const ins_node *node, const ins_surroundings *around,
                                ins_transducer *transducer, ins_error *err);

/* Moves the stated elements as one body. */
void ins_transducer_move(ins_transducer *transducer, const ins_frame *frame);

/* The fluid at an element's rim. */
static inline ins_matter ins_fluid_at(const ins_media *media, const ins_element *element, ins_setting setting)
{
    const ins_bounds extent = ins_element_extent(element, setting);
    return ins_media_at(media, extent.on);
}

#endif
