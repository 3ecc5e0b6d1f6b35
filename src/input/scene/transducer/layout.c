/* The elements of each type of transducer, in its own frame: x is the beam, y the width and z the height. */
#include "base/numbers.h"
#include "input/scene/keys.h"
#include "input/scene/transducer/entry.h"

#include <string.h>

static ins_element pattern_of(const ins_entry *given)
{
    const bool straight = given->element == INS_TYPE_RECTANGLE || given->element == INS_TYPE_LINE;
    const double radius = given->radius_of_curvature + given->elevation_focus; /* at most one is given */
    return (ins_element){
        .outline = given->element == INS_TYPE_RECTANGLE ? INS_RECTANGLE
                   : given->element == INS_TYPE_POINT   ? INS_POINT
                                                        : INS_ROUND,
        .frame = ins_scene_axes,
        .inner = given->inner_diameter / 2,
        .outer = (straight ? given->width + given->length : given->diameter) / 2,
        .height = given->height,
        .curvature = radius > 0 ? 1 / radius : 0,
        .amplitude = 1,
    };
}

static ins_status check_size(const ins_node *node, const ins_element *element, ins_error *err)
{
    const bool rectangle = element->outline == INS_RECTANGLE;
    const double curved = rectangle ? element->height : 2 * element->outer;
    if (element->inner >= element->outer)
        return ins_node_fail(node, err, "has an inner diameter of %g m; expected less than the outer, %g m",
                             2 * element->inner, 2 * element->outer);
    if (curved * element->curvature > 2 + 1e-9)
        return ins_node_fail(node, err, "has a %s of %g m; expected at most twice the %s, %g m",
                             rectangle ? "height" : "diameter", curved,
                             rectangle ? "elevation focus" : "radius of curvature", 2 / element->curvature);
    return INS_OK;
}

static ins_status copy_pattern(ins_entry *given, double count, ins_error *err)
{
    ins_transducer *made = &given->made;
    const ins_element pattern = pattern_of(given);
    if (count < 1 || count > INS_MAX_ELEMENTS)
        return ins_node_fail(made->node, err, "has %.0f elements; expected 1 to %d", count, INS_MAX_ELEMENTS);
    made->count = (int)count;
    INS_TAKE(made->node->document->pool, made->stated, made->count, err);
    for (int e = 0; e < made->count; e++)
        made->stated[e] = pattern;
    return given->rings ? INS_OK : check_size(made->node, &pattern, err);
}

static ins_status lay_rings(ins_entry *given, ins_error *err)
{
    INS_TRY(copy_pattern(given, given->rings->count, err));
    ins_element *element = given->made.stated;
    for (const ins_node *ring = given->rings->first; ring; ring = ring->next, element++) {
        double diameters[2];
        INS_TRY(ins_read_numbers(ring, INS_LENGTH, INS_NOT_NEGATIVE, 2, diameters, err));
        element->inner = diameters[0] / 2;
        element->outer = diameters[1] / 2;
        INS_TRY(check_size(ring, element, err));
    }
    return INS_OK;
}

/* A single element is one row of one. A convex row's pitch is measured along its arc. */
static ins_status lay_rows(ins_entry *given, ins_error *err)
{
    const double radius = given->convex_radius,
                 row_pitch = given->row_pitch > 0 ? given->row_pitch : given->pitch;
    INS_TRY(copy_pattern(given, (double)given->count * given->rows, err));
    if (radius > 0 && given->count * given->pitch > 2 * INS_PI * radius * (1 + 1e-6))
        return ins_node_fail(given->made.node, err,
                             "is %g m long; expected at most once around its convex_radius, %g m",
                             given->count * given->pitch, 2 * INS_PI * radius);
    for (int e = 0; e < given->made.count; e++) {
        const int row = e / given->count;
        const double along = (e % given->count - (given->count - 1) / 2.0) * given->pitch;
        const double angle = radius > 0 ? along / radius : 0;
        const double position[3] = {radius * (cos(angle) - 1), radius > 0 ? radius * sin(angle) : along,
                                    (row - (given->rows - 1) / 2.0) * row_pitch};
        given->made.stated[e].frame = ins_frame_facing(position, (double[]){cos(angle), sin(angle), 0});
    }
    return INS_OK;
}

static ins_status lay_table(ins_entry *given, double frequency, ins_error *err)
{
    ins_element_table table;
    INS_TRY(ins_element_table_read(given->made.node->document, given->file, false, frequency, &table, err));
    INS_TRY(copy_pattern(given, table.count, err));
    given->made.hash ^= table.hash;
    for (int e = 0; e < table.count; e++) {
        const ins_element_row *row = &table.rows[e];
        double facing[3] = {1};
        for (int a = 0; a < 3; a++)
            if (table.directed)
                facing[a] = row->facing[a];
            else if (given->aims_elements)
                facing[a] = given->elements_aim[a] - row->position[a];
        if (ins_dot(facing, facing) == 0)
            return ins_fail(
                err, INS_EINPUT, "%s:%d: the element has no direction; expected %s", given->file, row->line,
                table.directed ? "nx, ny and nz that are not all 0" : "it to lie away from \"aim\"");
        ins_element *element = &given->made.stated[e];
        element->frame = ins_frame_facing(row->position, facing);
        element->amplitude = row->amplitude;
        element->delay = row->delay;
        element->phase = row->phase;
    }
    return INS_OK;
}

enum { RECTANGULAR, HANN, HAMMING, BLACKMAN, TUKEY };
const char *const ins_apodizations[] = {"rectangular", "hann", "hamming", "blackman", "tukey", NULL};

/* `off` is 0 in the middle of the aperture and 1 at its edge. Tukey's window tapers over the outer half. */
static double window(int kind, double off)
{
    switch (kind) {
    case HANN: return 0.5 + 0.5 * cos(INS_PI * off);
    case HAMMING: return 0.54 + 0.46 * cos(INS_PI * off);
    case BLACKMAN: return fmax(0, 0.42 + 0.5 * cos(INS_PI * off) + 0.08 * cos(2 * INS_PI * off));
    case TUKEY: return window(HANN, fmax(0, 2 * off - 1));
    default: return 1;
    }
}

/* Its ends are on the first and the last element, as in NumPy and MATLAB. */
static double window_of_row(int kind, int index, int count)
{
    return count > 2 ? window(kind, fabs(2.0 * index / (count - 1) - 1)) : 1;
}

static double off_axis(const ins_element *element)
{
    return hypot(element->frame.origin[1], element->frame.origin[2]);
}

/* Rows are windowed along their length, and other arrays by the distance from the axis. */
static void apodize(ins_entry *given)
{
    const int kind = given->apodization;
    ins_element *elements = given->made.stated;
    double radius = 0;
    for (int e = 0; e < given->made.count; e++)
        radius = fmax(radius, off_axis(&elements[e]) + elements[e].outer);
    for (int e = 0; e < given->made.count; e++) {
        ins_element *element = &elements[e];
        if (given->type == INS_TYPE_RINGS)
            element->amplitude *= window(kind, (element->inner + element->outer) / 2 / radius);
        else if (given->type >= INS_TYPE_TABLE)
            element->amplitude *= window(kind, off_axis(element) / radius);
        else
            element->amplitude *= window_of_row(kind, e % given->count, given->count) *
                                  window_of_row(kind, e / given->count, given->rows);
    }
}

/* How far the surface reaches in front of the apex. */
static double depth_of(const ins_transducer *made)
{
    double depth = 0;
    for (const ins_element *each = made->stated; each < made->stated + made->count; each++) {
        const double half = each->outline == INS_RECTANGLE ? each->height / 2 : each->outer,
                     sine = fmin(1, half * each->curvature);
        const double sag = half * sine / (1 + sqrt(1 - sine * sine)), ahead = each->frame.axis[0][0];
        depth =
            fmax(depth, each->frame.origin[0] + sag * ahead + each->outer * sqrt(fmax(0, 1 - ahead * ahead)));
    }
    return depth;
}

ins_status ins_lay_elements(ins_entry *given, const ins_surroundings *around, ins_error *err)
{
    INS_TRY(given->type == INS_TYPE_MEASURED ? ins_lay_measured_plane(given, around, err)
            : given->type == INS_TYPE_TABLE  ? lay_table(given, around->frequency, err)
            : given->type == INS_TYPE_RINGS  ? lay_rings(given, err)
                                             : lay_rows(given, err));
    if (given->apodization != RECTANGULAR)
        apodize(given);
    if (!ins_node_find(given->made.node, "exit_plane"))
        given->made.exit_plane = depth_of(&given->made);
    return INS_OK;
}
