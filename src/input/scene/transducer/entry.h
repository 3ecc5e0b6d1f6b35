/* The keys of a transducer, and the files that turn them into elements. */
#ifndef INS_SCENE_TRANSDUCER_ENTRY_H
#define INS_SCENE_TRANSDUCER_ENTRY_H

#include "input/scene/transducer/transducer.h"

/* Those before INS_TYPE_RINGS are single elements. Those from INS_TYPE_LINEAR to INS_TYPE_TABLE are made of
 * them. */
enum {
    INS_TYPE_BOWL,
    INS_TYPE_PISTON,
    INS_TYPE_RECTANGLE,
    INS_TYPE_POINT,
    INS_TYPE_ARC,
    INS_TYPE_LINE,
    INS_TYPE_RINGS,
    INS_TYPE_LINEAR,
    INS_TYPE_CONVEX,
    INS_TYPE_MATRIX,
    INS_TYPE_TABLE,
    INS_TYPE_MEASURED
};

/* A size that is not given is 0. */
typedef struct {
    ins_transducer made;
    int type, element, count, origin, apodization, phase_sign;
    double radius_of_curvature, diameter, inner_diameter, width, height, length, elevation_focus;
    double pitch, row_pitch, convex_radius, focal_depth;
    int rows;
    double direction[3], offset, delay, phase;
    bool aims_elements;
    double elements_aim[3]; /* the point that a table's elements face, in its own frame */
    const char *file, *preset;
    const ins_node *position, *aim, *focus, *pose, *steering, *rings, *amplitudes, *delays, *phases;
} ins_entry;

/* layout.c: makes the elements about the origin, facing +x, and sets the default exit plane. */
extern const char *const ins_apodizations[];
ins_status ins_lay_elements(ins_entry *given, const ins_surroundings *around, ins_error *err);

/* element_file.c */
typedef struct {
    double position[3], facing[3], amplitude, delay, phase;
    int line;
} ins_element_row;

typedef struct {
    ins_element_row *rows;
    int count;
    bool directed; /* the rows give `facing` */
    uint64_t hash;
} ins_element_table;

/* In a `measured` table the amplitudes are pressures, and a coordinate that is the same throughout may be
 * left out. `frequency` is the drive's, or 0. */
ins_status ins_element_table_read(const ins_document *document, const char *path, bool measured,
                                  double frequency, ins_element_table *elements, ins_error *err);

/* measured_plane.c */
ins_status ins_lay_measured_plane(ins_entry *given, const ins_surroundings *around, ins_error *err);

/* presets.c: gives an entry that has the keys of its preset too, if it names one. */
ins_status ins_expand_preset(const ins_node **entry, const ins_surroundings *around, ins_error *err);

/* overlay.c */
/* Whether text is the name of an entry, or its number from 1. */
bool ins_names_transducer(const char *text, const ins_node *entry, int index);
/* A copy of a tree that belongs to another document, and so takes its memory from that one's pool. */
ins_status ins_node_copy(const ins_node *node, const ins_document *document, const ins_node **copy,
                         ins_error *err);
/* A map in the place of `place`, with the keys of `over` and those of `under` that they do not replace. A key
 * whose value is null is left out. */
ins_status ins_overlay(const ins_node *under, const ins_node *over, const ins_node *place,
                       const ins_node **merged, ins_error *err);

#endif
