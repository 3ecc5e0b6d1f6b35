/* Reads the keys of one transducer, and puts its elements in the scene. */
#include "input/scene/transducer/entry.h"
#include "base/numbers.h"
#include "input/scene/keys.h"
#include "input/scene/transducer/bare_phases.h"
#include "input/scene/transducer/pose.h"

#include <string.h>

#define PRESSURE_BEFORE_LEVELING 100e3 /* Pa */

#define SINGLE_TYPES "bowl", "piston", "rectangle", "point", "arc", "line"
static const char *const element_types[] = {SINGLE_TYPES, NULL};
static const char *const types[] = {SINGLE_TYPES,   "annular_array", "linear_array",   "convex_array",
                                    "matrix_array", "array",         "measured_plane", NULL};
static const char *const origins[] = {"apex", "exit_plane", "focus", NULL};
static const char *const focusings[] = {"geometric", "medium", NULL};
static const char *const phase_signs[] = {"lead", "lag", NULL};

#define KEY(name, ...) INS_KEY(#name, ins_entry, name, __VA_ARGS__)
#define SIZE(name, need) KEY(name, INS_KEY_NUMBER, .measure = INS_LENGTH, .flags = INS_POSITIVE | (need))
static const ins_key common_keys[] = {
    KEY(type, INS_KEY_CHOICE, .flags = INS_REQUIRED, .choices = types),
    KEY(preset, INS_KEY_TEXT),
    INS_KEY("name", ins_entry, made.name, INS_KEY_TEXT),
    KEY(position, INS_KEY_NODE),
    KEY(direction, INS_KEY_VECTOR),
    KEY(aim, INS_KEY_NODE),
    KEY(pose, INS_KEY_NODE),
    INS_KEY("frame", ins_entry, made.in_world, INS_KEY_CHOICE, .choices = ins_frame_names),
    INS_KEY("roll", ins_entry, made.roll, INS_KEY_NUMBER, .measure = INS_ANGLE),
    KEY(origin, INS_KEY_CHOICE, .choices = origins),
    KEY(offset, INS_KEY_NUMBER, .measure = INS_LENGTH),
    INS_KEY("exit_plane", ins_entry, made.exit_plane, INS_KEY_NUMBER, .measure = INS_LENGTH,
            .flags = INS_NOT_NEGATIVE),
    INS_KEY("embedded", ins_entry, made.embedded, INS_KEY_SWITCH),
    INS_KEY("pressure", ins_entry, made.pressure, INS_KEY_NUMBER, .measure = INS_PRESSURE_UNIT),
    INS_KEY("focal_pressure", ins_entry, made.focal_pressure, INS_KEY_NUMBER, .measure = INS_PRESSURE_UNIT,
            .flags = INS_POSITIVE),
    KEY(focus, INS_KEY_NODE),
    SIZE(focal_depth, 0),
    KEY(steering, INS_KEY_NODE),
    INS_KEY("focusing", ins_entry, made.focusing, INS_KEY_CHOICE, .choices = focusings),
    KEY(delay, INS_KEY_NUMBER, .measure = INS_TIME),
    KEY(phase, INS_KEY_NUMBER, .measure = INS_ANGLE),
    KEY(amplitudes, INS_KEY_LIST),
    KEY(delays, INS_KEY_LIST),
    KEY(phases, INS_KEY_LIST),
    {0}};

#define HOLE KEY(inner_diameter, INS_KEY_NUMBER, .measure = INS_LENGTH, .flags = INS_NOT_NEGATIVE)
#define COUNT(name) KEY(name, INS_KEY_WHOLE, .flags = INS_REQUIRED | INS_POSITIVE)
#define WINDOW KEY(apodization, INS_KEY_CHOICE, .choices = ins_apodizations)
#define ELEMENT KEY(element, INS_KEY_CHOICE, .flags = INS_REQUIRED, .choices = element_types), WINDOW
#define ROW ELEMENT, COUNT(count), SIZE(pitch, INS_REQUIRED)
#define TABLE KEY(file, INS_KEY_PATH, .flags = INS_REQUIRED)
enum {
    SPACE = 1 << INS_IN_SPACE,
    PLANE = 1 << INS_IN_PLANE,
    REVOLVED = 1 << INS_IN_HALF_PLANE,
    LINE = 1 << INS_ON_LINE
};

static const struct {
    int settings;
    ins_key keys[7];
} kinds[] = {
    [INS_TYPE_BOWL] = {SPACE | REVOLVED,
                       {SIZE(radius_of_curvature, INS_REQUIRED), SIZE(diameter, INS_REQUIRED), HOLE}},
    [INS_TYPE_PISTON] = {SPACE | REVOLVED, {SIZE(diameter, INS_REQUIRED), HOLE}},
    [INS_TYPE_RECTANGLE] = {SPACE,
                            {SIZE(width, INS_REQUIRED), SIZE(height, INS_REQUIRED),
                             SIZE(elevation_focus, 0)}},
    [INS_TYPE_POINT] = {SPACE | PLANE | REVOLVED | LINE, {SIZE(diameter, 0)}},
    [INS_TYPE_ARC] = {PLANE, {SIZE(radius_of_curvature, INS_REQUIRED), SIZE(diameter, INS_REQUIRED)}},
    [INS_TYPE_LINE] = {PLANE, {SIZE(length, INS_REQUIRED)}},
    [INS_TYPE_RINGS] = {SPACE | REVOLVED,
                        {KEY(rings, INS_KEY_LIST, .flags = INS_REQUIRED), SIZE(radius_of_curvature, 0),
                         WINDOW}},
    [INS_TYPE_LINEAR] = {SPACE | PLANE, {ROW}},
    [INS_TYPE_CONVEX] = {SPACE | PLANE, {ROW, SIZE(convex_radius, INS_REQUIRED)}},
    [INS_TYPE_MATRIX] = {SPACE, {ROW, COUNT(rows), SIZE(row_pitch, 0)}},
    [INS_TYPE_TABLE] = {SPACE | PLANE,
                        {ELEMENT, TABLE,
                         INS_KEY("focal_length", ins_entry, made.focal_length, INS_KEY_NUMBER,
                                 .measure = INS_LENGTH, .flags = INS_POSITIVE)}},
    [INS_TYPE_MEASURED] = {SPACE | PLANE,
                           {TABLE, KEY(phase_sign, INS_KEY_CHOICE, .choices = phase_signs), WINDOW}},
};

static ins_status read_kind(const ins_node *map, const char *key, const char *const *choices,
                            ins_setting setting, int *kind, ins_error *err)
{
    static const char *const domains[] = {"a 3D domain", "a 2D domain that is not axisymmetric",
                                          "an axisymmetric domain", "a 1D domain, which has no \"y\""};
    const ins_node *node = ins_node_find(map, key);
    if (!node)
        return ins_node_fail(map, err, "lacks the key \"%s\"", key);
    INS_TRY(ins_read_choice(node, choices, kind, err));
    if (kinds[*kind].settings & 1 << setting)
        return INS_OK;
    ins_node_explain(node, err, "is \"%s\", which does not exist in %s; expected one of:", node->text,
                     domains[setting]);
    for (int i = 0; err && choices[i]; i++)
        if (kinds[i].settings & 1 << setting)
            ins_explain(err, "%s %s", err->message, choices[i]);
    return INS_EINPUT;
}

static ins_status read_keys(const ins_node *node, const ins_surroundings *around, ins_entry *given,
                            ins_error *err)
{
    const ins_setting setting = around->setting;
    static const char *const exclusive[][2] = {
        {"direction", "aim"},     {"pose", "position"},  {"pose", "direction"},  {"pose", "aim"},
        {"focus", "focal_depth"}, {"focus", "steering"}, {"aim", "focal_length"}};
    INS_TRY(read_kind(node, "type", types, setting, &given->type, err));
    const ins_key *tables[4] = {kinds[given->type].keys, common_keys};
    given->element = given->type;
    if (given->type >= INS_TYPE_LINEAR && given->type <= INS_TYPE_TABLE) {
        INS_TRY(read_kind(node, "element", element_types, setting, &given->element, err));
        tables[2] = kinds[given->element].keys;
    }
    INS_TRY(ins_read_tables(node, tables, given, err));
    for (int i = 0; i < INS_COUNT(exclusive); i++)
        INS_TRY(ins_one_key_of(node, exclusive[i][0], exclusive[i][1], false, err));
    static const char *const of_beams[] = {"diameter", "pose",        "focal_pressure",
                                           "focus",    "focal_depth", "steering"};
    for (int i = 0; setting == INS_ON_LINE && i < INS_COUNT(of_beams); i++)
        if (ins_node_find(node, of_beams[i]))
            return ins_node_fail(ins_node_find(node, of_beams[i]), err, "does not apply in a 1D domain");
    if (setting != INS_IN_SPACE && given->made.roll != 0)
        return ins_node_fail(ins_node_find(node, "roll"), err, "applies only in 3D");
    if (around->leveled && !ins_node_find(node, "pressure"))
        given->made.pressure = PRESSURE_BEFORE_LEVELING;
    return ins_one_key_of(node, "pressure", "focal_pressure",
                          !around->leveled && given->type != INS_TYPE_MEASURED, err);
}

/* A position, or the word "target". Without a node, it is 0 in the transducer's `frame`. */
static ins_status read_point(const ins_entry *given, const ins_node *node, const ins_surroundings *around,
                             double point[3], ins_error *err)
{
    memset(point, 0, 3 * sizeof *point);
    if (node && ins_same_name(node->text, "target")) {
        memcpy(point, around->target->position, 3 * sizeof *point);
        return around->target->given
                   ? INS_OK
                   : ins_node_fail(node, err, "is \"target\", but the scene lacks that key");
    }
    if (node)
        INS_TRY(ins_read_numbers(node, INS_LENGTH, 0, node->document->dimensions, point, err));
    return ins_leave_world(given->made.node, around->media, given->made.in_world, point, err);
}

/* The frame at the point that the keys place, which need not be the apex. */
static ins_status read_place(ins_entry *given, const ins_surroundings *around, ins_pose *pose, ins_error *err)
{
    if (given->pose)
        return ins_pose_read(given->pose, around->media, given->made.in_world, pose, err);
    double position[3], aim[3], *direction = given->direction;
    INS_TRY(read_point(given, given->position, around, position, err));
    INS_TRY(read_point(given, given->aim, around, aim, err));
    const bool turned = given->aim && given->type != INS_TYPE_TABLE; /* in a table, each element turns */
    for (int a = 0; turned && a < 3; a++)
        direction[a] = aim[a] - position[a];
    if (ins_dot(direction, direction) == 0)
        return ins_node_fail(turned ? given->aim : ins_node_find(given->made.node, "direction"), err,
                             "gives no direction; expected %s",
                             turned ? "a point away from the position" : "not all 0");
    *pose = (ins_pose){.frame = ins_frame_facing(position, direction), .origin = INS_AT_APEX};
    return INS_OK;
}

/* Where the elements of a table face, in its own frame. */
static ins_status aim_elements(ins_entry *given, const ins_surroundings *around, const ins_frame *frame,
                               ins_error *err)
{
    double aim[3];
    given->aims_elements = given->type == INS_TYPE_TABLE && (given->aim || given->made.focal_length > 0);
    given->elements_aim[0] = given->made.focal_length;
    if (!given->aims_elements || !given->aim)
        return INS_OK;
    if (given->origin != INS_AT_APEX)
        return ins_node_fail(given->aim, err,
                             "needs the array's apex as its origin; expected \"focal_length\" in its place");
    INS_TRY(read_point(given, given->aim, around, aim, err));
    ins_frame_local(frame, aim, given->elements_aim);
    given->elements_aim[0] += given->offset;
    return INS_OK;
}

/* The unit vector of the beam in the transducer's frame. */
static ins_status read_steering(const ins_node *node, ins_setting setting, double beam[3], ins_error *err)
{
    double angles[2] = {0};
    if (node && setting == INS_IN_HALF_PLANE)
        return ins_node_fail(node, err, "does not apply in an axisymmetric domain");
    if (node && node->kind == INS_LIST && setting == INS_IN_SPACE)
        INS_TRY(ins_read_numbers(node, INS_ANGLE, 0, 2, angles, err));
    else if (node)
        INS_TRY(ins_read_number(node, INS_ANGLE, 0, angles, err));
    const double largest = fmax(fabs(angles[0]), fabs(angles[1]));
    if (largest >= INS_PI / 2)
        return ins_node_fail(node, err, "is %g deg; expected less than 90 deg. A bare angle is in radians",
                             largest * 180 / INS_PI);
    beam[0] = cos(angles[0]) * cos(angles[1]);
    beam[1] = sin(angles[0]) * cos(angles[1]);
    beam[2] = sin(angles[1]);
    return INS_OK;
}

/* In the transducer's own frame, unless the focus is fixed. Without a focal depth, steering tilts a plane
 * wave. */
static ins_status find_focus(ins_entry *given, const ins_surroundings *around, ins_error *err)
{
    ins_transducer *made = &given->made;
    INS_TRY(read_steering(given->steering, around->setting, made->heading, err));
    if (given->type < INS_TYPE_LINEAR)
        made->focal_length = given->radius_of_curvature;
    const double distance = given->focal_depth > 0 ? given->focal_depth
                            : given->steering      ? 0
                                                   : made->focal_length;
    made->fixed_focus = given->focus;
    made->has_focus = given->focus || distance > 0;
    made->steered = given->focus || given->focal_depth > 0 || ins_node_find(made->node, "focusing");
    if (!made->has_focus && (made->steered || made->focal_pressure > 0))
        return ins_node_fail(made->node, err,
                             "lacks the key \"focus\" or \"focal_depth\", which \"%s\" needs",
                             made->steered ? "focusing" : "focal_pressure");
    if (given->focus)
        return read_point(given, given->focus, around, made->focus, err);
    for (int a = 0; a < 3; a++)
        made->focus[a] = distance * made->heading[a];
    made->focus[0] += given->focal_depth > 0 ? made->exit_plane : 0;
    return INS_OK;
}

static void steer_plane_wave(const ins_transducer *made, const ins_surroundings *around)
{
    double local[3];
    const double speed = ins_fluid_at(around->media, made->stated, around->setting).speed;
    for (int e = 0; e < made->count; e++) {
        ins_frame_local(&made->frame, made->stated[e].frame.origin, local);
        made->stated[e].delay += ins_dot(local, made->heading) / speed;
    }
}

void ins_transducer_move(ins_transducer *transducer, const ins_frame *frame)
{
    for (int e = 0; e < transducer->count; e++)
        transducer->stated[e].frame =
            ins_frame_carried(&transducer->stated[e].frame, &transducer->frame, frame);
    if (!transducer->fixed_focus) {
        double local[3];
        ins_frame_local(&transducer->frame, transducer->focus, local);
        ins_frame_point(frame, local, transducer->focus);
    }
    transducer->frame = *frame;
}

/* Moves the transducer from its own frame to the scene, so that its `origin` is at the pose. */
static ins_status place(ins_entry *given, const ins_pose *pose, ins_error *err)
{
    ins_transducer *made = &given->made;
    double back[3] = {-given->offset};
    if (given->origin == INS_AT_EXIT_PLANE)
        back[0] -= made->exit_plane;
    if (given->origin == INS_AT_FOCUS) {

        if (made->fixed_focus ? made->focal_length == 0 : !made->has_focus)
            return ins_node_fail(
                made->node, err,
                "is placed by its focus, but is flat; expected a \"focal_depth\", or another \"origin\"");
        for (int a = 0; a < 3; a++)
            back[a] -= made->fixed_focus ? made->focal_length * (a == 0) : made->focus[a];
    }
    ins_frame frame = pose->frame;
    ins_frame_point(&pose->frame, back, frame.origin);
    ins_transducer_move(made, &frame);
    return INS_OK;
}

/* Amplitudes multiply those of the elements, and delays and phases add to theirs. */
static ins_status apply_list(const ins_node *list, ins_measure measure, ins_transducer *made, ins_error *err)
{
    double *values;
    if (!list)
        return INS_OK;
    INS_TAKE(list->document->pool, values, made->count, err);
    INS_TRY(ins_read_numbers(list, measure, 0, made->count, values, err));
    for (int e = 0; e < made->count; e++)
        if (measure == INS_PLAIN)
            made->stated[e].amplitude *= values[e];
        else
            *(measure == INS_TIME ? &made->stated[e].delay : &made->stated[e].phase) += values[e];
    return INS_OK;
}

static ins_status excite(ins_entry *given, ins_error *err)
{
    ins_transducer *made = &given->made;
    for (int e = 0; e < made->count; e++) {
        made->stated[e].delay += given->delay;
        made->stated[e].phase += given->phase;
    }
    INS_TRY(apply_list(given->amplitudes, INS_PLAIN, made, err));
    INS_TRY(apply_list(given->delays, INS_TIME, made, err));
    return apply_list(given->phases, INS_ANGLE, made, err);
}

/* Whether a value, or each of a list, is a number without a unit. */
static bool is_bare(const ins_node *node, const ins_transducer *made, ins_bare_phases *found)
{
    int e = 0;
    for (const ins_node *item = node && node->first ? node->first : node; item;
         item = item == node ? NULL : item->next) {
        double value;
        if (ins_parse_quantity(item->text, INS_PLAIN, 1, &value, NULL) != INS_OK)
            return false;
        ins_note_bare_phase(found, value, made->stated[ins_min(e++, made->count - 1)].frame.origin);
    }
    return node;
}

/* Bare numbers are radians and metres. Refuses those that may have been meant as degrees or millimetres. */
static ins_status check_bare_numbers(const ins_transducer *made, double frequency, ins_error *err)
{
    static const char *const angles[] = {"phase", "phases", "roll"}, *const lengths[] = {
                                                                         "focus", "focal_depth", "aim"};
    double radius = 0;
    for (int e = 0; e < made->count; e++)
        radius = fmax(radius,
                      ins_distance(made->stated[e].frame.origin, made->frame.origin) + made->stated[e].outer);
    const double farthest = fmax(2, 100 * radius) + ins_distance(made->frame.origin, ins_scene_axes.origin);
    for (int i = 0; i < INS_COUNT(angles); i++) {
        const ins_node *angle = ins_node_find(made->node, angles[i]),
                       *length = ins_node_find(made->node, lengths[i]);
        ins_bare_phases turn = {.frequency = frequency}, reach = {0};
        if (is_bare(angle, made, &turn) && ins_may_be_degrees(&turn))
            return ins_node_fail(angle, err,
                                 "has %g, which would be in radians; expected \"%g deg\" or \"%g rad\"",
                                 turn.largest, turn.largest, turn.largest);
        if (is_bare(length, made, &reach) && reach.largest > farthest)
            return ins_node_fail(length, err,
                                 "has %g, which would be in metres; expected \"%g mm\" or \"%g m\"",
                                 reach.largest, reach.largest, reach.largest);
    }
    return INS_OK;
}

ins_status ins_transducer_parse(const ins_node *node, const ins_surroundings *around,
                                ins_transducer *transducer, ins_error *err)
{
    INS_TRY(ins_expand_preset(&node, around, err));
    ins_entry given = {.made = {.node = node, .frame = ins_scene_axes},
                       .count = 1,
                       .rows = 1,
                       .direction = {1},
                       .diameter = INS_POINT_DIAMETER};
    ins_transducer *made = &given.made;
    ins_pose pose;
    INS_TRY(read_keys(node, around, &given, err));
    INS_TRY(read_place(&given, around, &pose, err));
    made->hash = pose.hash + around->target->hash;
    pose.frame = ins_frame_rolled(&pose.frame, made->roll);
    if (!ins_node_find(node, "origin"))
        given.origin = pose.origin;
    INS_TRY(aim_elements(&given, around, &pose.frame, err));
    INS_TRY(ins_lay_elements(&given, around, err));
    INS_TRY(find_focus(&given, around, err));
    INS_TRY(place(&given, &pose, err));
    if (around->setting == INS_IN_HALF_PLANE &&
        (made->frame.origin[1] != 0 || made->frame.axis[0][1] != 0 || made->focus[1] != 0))
        return ins_node_fail(node, err,
                             "is off the axis; in an axisymmetric domain, expected y = 0 in its position, "
                             "direction and focus");
    if (given.pose)
        INS_TRY(ins_pose_check(given.pose, around->media, &pose, given.origin, &made->frame, err));
    if (given.steering && !made->has_focus)
        steer_plane_wave(made, around);
    INS_TRY(excite(&given, err));
    if (!node->document->first_format)
        INS_TRY(check_bare_numbers(made, around->frequency, err));
    INS_TAKE(node->document->pool, made->times_to_focus, made->count, err);
    INS_TAKE(node->document->pool, made->corrections, made->count, err);
    made->stated_pressure = made->pressure;
    *transducer = *made;
    return INS_OK;
}
