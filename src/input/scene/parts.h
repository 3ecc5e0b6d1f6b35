/* What the files that make up a scene share. */
#ifndef INS_SCENE_PARTS_H
#define INS_SCENE_PARTS_H

#include "input/scene/heat/protocol.h"
#include "input/scene/keys.h"
#include "input/scene/medium/media.h"
#include "input/scene/options.h"
#include "input/scene/summary/summary.h"

typedef struct ins_scene ins_scene;

/* The section `domain`. What is not given is 0, or INS_OPEN for the PML and the margin. */
typedef struct {
    const ins_node *node, *grid_points;
    double range[3][2];
    bool axisymmetric;
    double spacing, points_per_wavelength, pml_alpha;
    int pml;
    bool fitted; /* the program sets `range`, in the frame of the beam */
    int dimensions;
    double depth, margin;
} ins_domain_request;

/* The section `time`. What is not given is 0. */
typedef struct {
    const ins_node *node;
    int method;
    double step, cfl, duration, until_steady;
} ins_time_request;

/* An entry of `record.sensors`: either a box of grid points, or elements. */
typedef struct {
    int axis; /* across a plane, or -1 for the whole domain */
    const ins_node *plane;
    double level;
    const ins_element *elements;
    int count;
    bool on_transducer;
    ins_box box;
    int64_t first_sensor;
} ins_probe;

/* One coordinate of the sensors, unless they are all boxes. */
typedef struct {
    const ins_scene *scene;
    int axis;
    float *values; /* NULL on several ranks */
} ins_sensor_axis;

struct ins_scene {
    ins_scene_options options;
    ins_problem *problem;
    ins_problem_settings settings; /* the problem's */
    ins_pool pool;
    ins_document document;
    const char *text, *description;
    const ins_node *root;

    ins_domain_request request;
    ins_time_request time;
    ins_domain domain;
    float *coordinates[3];
    float grid_to_scene[4][4];
    ins_media *media;
    ins_wave drive;
    uint64_t drive_hash; /* of its file */
    ins_transducer_set transducers;
    const ins_node *transmissions; /* may be NULL */
    /* Those in force; either may be NULL. */
    char *transducer_changes;
    const ins_node *transmission;
    /* The finest default of all transmissions, or 0, and a hash of the options that it was found for. */
    double shared_spacing;
    uint64_t shared_for;

    uint32_t results;
    ins_band_pass band;
    int snapshot_steps;
    double record_start; /* INS_OPEN if none is given */
    ins_probe *probes;
    int probe_count;
    ins_sensors sensors;
    ins_pool sensor_pool;
    ins_weights sensor_weights;
    ins_selection listed_sensors, common_sensors;
    ins_sensor_axis sensor_axes[3];

    ins_protocol *protocol; /* may be NULL */
    ins_summary *summary;
};

/* Has messages call an item by its key in `map`, which may be NULL, and give its line. */
static inline void ins_name_item(ins_request *request, ins_item item, const ins_node *map, const char *key,
                                 const char *name)
{
    const ins_node *node = ins_node_find(map, key);
    request->names[item] = (ins_item_name){name, node ? node->line : map ? map->line : 0};
}

/* grid.c */
ins_status ins_scene_read_domain(ins_scene *scene, const ins_node *node, ins_error *err);
/* Refuses elements that leave the domain. */
ins_status ins_scene_check_inside(const ins_scene *scene, const ins_node *node, const ins_element *elements,
                                  int count, ins_error *err);
/* The range of the medium that carries the sound of the transducers in force. */
void ins_scene_describe_speeds(const ins_scene *scene, ins_request *request);
/* Also aims the transducers, once they are known to lie inside. */
ins_status ins_scene_describe_domain(ins_scene *scene, ins_request *request, ins_error *err);
/* Takes up the grid that the problem has chosen. */
ins_status ins_scene_take_grid(ins_scene *scene, ins_error *err);

/* fit.c. Bounds are in the grid's frame. */
ins_bounds ins_no_bounds(void);
void ins_scene_cover(const ins_domain *domain, const ins_element *elements, int count, ins_bounds *all);
ins_status ins_scene_fit_domain(ins_scene *scene, double wavelength, double spacing, ins_error *err);

typedef struct {
    double start[3], focus[3];
} ins_beam;
ins_beam ins_beam_of(const ins_transducer *transducer, double wavelength);

/* distortion.c. The transducers must be aimed. */
double ins_scene_shock_parameter(const ins_scene *scene);
int ins_harmonics_grown(double sigma); /* those that matter, the fundamental among them */

/* timing.c */
ins_status ins_scene_read_time(ins_scene *scene, const ins_node *node, ins_error *err);
void ins_scene_describe_time(const ins_scene *scene, ins_request *request);

/* drive.c */
ins_status ins_scene_read_drive(ins_scene *scene, const ins_node *node, ins_error *err);

/* transmissions.c */
ins_status ins_scene_read_transmissions(ins_scene *scene, const ins_node *node, ins_error *err);
/* Takes up the job's changes to the transducers, and the transmission that it has picked. Finds the spacing
 * that all transmissions share. */
ins_status ins_scene_change_transducers(ins_scene *scene, ins_request *request, ins_error *err);

/* record.c */
ins_status ins_scene_read_record(ins_scene *scene, const ins_node *node, ins_error *err);
ins_status ins_scene_make_sensors(ins_scene *scene, ins_error *err);
void ins_scene_free_sensors(ins_scene *scene);
float ins_sensor_position(const void *sensor_axis, int64_t sensor);

#endif
