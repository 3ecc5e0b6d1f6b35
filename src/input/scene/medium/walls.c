#include "input/scene/medium/walls.h"

#include "base/stop.h"
#include "input/scene/medium/media.h"
#include "input/scene/medium/state.h"
#include "problem/medium/rigid.h"

#define ROUNDING 1e-9
enum { THINNEST_FILM = 2 }; /* in grid points. The grid widens a thinner one, but to both sides */

/* 1 if two surfaces are parallel planes or concentric spheres, -1 if planes with opposite vectors, else 0. */
static double alignment(const ins_surface *one, const ins_surface *other)
{
    const double *a = one->vector, *b = other->vector, cosine = ins_dot(a, b);
    if (one->sphere || other->sphere)
        return one->sphere == other->sphere &&
               fabs(a[0] - b[0]) + fabs(a[1] - b[1]) + fabs(a[2] - b[2]) < ROUNDING;
    return fabs(cosine) > 1 - ROUNDING ? round(cosine) : 0;
}

/* How far an aligned surface lies inside a face. */
static double depth_of(const ins_surface *surface, const ins_surface *face)
{
    return face->sign * (face->offset - alignment(surface, face) * surface->offset);
}

static bool faces_as(const ins_surface *surface, const ins_surface *face)
{
    return alignment(surface, face) * surface->sign * face->sign > 0;
}

/* Whether a shape ends at one of the wall's edges, so that it is not behind the face. */
static bool lies_beside(const ins_region *shape, const ins_region *wall, const ins_surface *face)
{
    for (const ins_surface *edge = wall->surfaces; edge < wall->surfaces + wall->shape_surfaces; edge++)
        for (const ins_surface *end = shape->surfaces; end < shape->surfaces + shape->shape_surfaces; end++)
            if (!alignment(edge, face) && alignment(end, edge) && !faces_as(end, edge) &&
                depth_of(end, edge) < ROUNDING)
                return true;
    return false;
}

static bool is_rigid(const ins_painting *painting, const ins_region *region)
{
    return painting->palette.paints[region->paint].rigid;
}

static bool may_cut(const ins_painting *painting, const ins_region *shape, const ins_region *wall)
{
    const ins_paint *its = &painting->palette.paints[shape->paint];
    return shape == wall || (!(is_rigid(painting, wall) ? its->rigid : its->gas) && !shape->lens);
}

/* From a face to the wall's other side, or to where a later shape begins, if that is below `least`. */
static double thickness_at(const ins_painting *painting, const ins_region *wall, const ins_surface *face,
                           double least)
{
    for (const ins_region *shape = wall; shape < painting->regions + painting->count; shape++)
        for (int s = may_cut(painting, shape, wall) ? shape->shape_surfaces : 0; s-- > 0;) {
            const ins_surface *surface = &shape->surfaces[s];
            if (!(fabs(fabs(surface->offset) - fabs(face->offset)) < least)) /* a quick way past most */
                continue;
            const double depth = depth_of(surface, face);
            if (alignment(surface, face) && faces_as(surface, face) == (shape != wall) && depth > ROUNDING &&
                depth < least && !lies_beside(shape, wall, face))
                least = depth;
        }
    return least;
}

static void thicken(ins_painting *painting, ins_region *wall, ins_surface face, double least)
{
    double normal[3];
    const double thickness = thickness_at(painting, wall, &face, least);
    const bool inward = -ins_distance_to(&face, painting->sound_start, normal) < thickness / 2;
    const double low = inward ? thickness : thickness - least, high = inward ? least : 0;
    for (ins_region *shape = wall; thickness < least && shape < painting->regions + painting->count; shape++)
        for (int s = may_cut(painting, shape, wall) ? shape->shape_surfaces : 0; s-- > 0;) {
            ins_surface *surface = &shape->surfaces[s];
            const double way = alignment(surface, &face), depth = depth_of(surface, &face);
            if (way && depth > low - ROUNDING && depth < high + ROUNDING && !lies_beside(shape, wall, &face))
                surface->offset = way * (face.offset - face.sign * (inward ? high : low));
        }
}

/* A box that is small across a face is no wall, and keeps its size. */
static bool is_narrow(const ins_region *wall, const ins_surface *face, double least)
{
    for (const ins_surface *pair = wall->surfaces; pair + 1 < wall->surfaces + wall->shape_surfaces;
         pair += 2)
        if (!alignment(pair, face) && pair[1].offset - pair[0].offset < least)
            return true;
    return false;
}

ins_status ins_thicken_walls(ins_painting *painting, double spacing, bool gas_reflects,
                             const ins_laying *laying, ins_error *err)
{
    const ins_region *stated = painting->regions;
    INS_TAKE(laying->pool, painting->regions, painting->count, err);
    for (int i = 0; i < painting->count; i++)
        painting->regions[i] = stated[i];
    for (ins_region *wall = painting->regions; wall < painting->regions + painting->count; wall++) {
        INS_TRY(ins_check_stop(laying->stop, err));
        const ins_paint *paint = &painting->palette.paints[wall->paint];
        const double least = spacing * (paint->rigid                 ? INS_THINNEST_WALL
                                        : paint->gas && gas_reflects ? THINNEST_FILM
                                                                     : 0);
        for (int s = 0; least > 0 && s < wall->shape_surfaces; s++)
            if (!is_narrow(wall, &wall->surfaces[s], least))
                thicken(painting, wall, wall->surfaces[s], least);
    }
    return INS_OK;
}

const ins_media *ins_media_as_laid(const ins_media *media)
{
    return media->thickened ? media->thickened : media;
}

/* ---- Walls that cannot be thickened ---- */

typedef struct {
    const ins_painting *painting;
    const ins_region *wall;
    const ins_domain *domain;
    int axis;
    double index[3];   /* of the line, on the grid */
    int covered, thin; /* the stretches of the wall beside a hidden one, and the thin ones among them */
} crossings;

typedef enum { NO_WALL, HIDDEN, SHOWN } sight;

static sight sight_at(crossings *line, double along)
{
    const ins_paint *paints = line->painting->palette.paints;
    double position[3];
    line->index[line->axis] = along;
    ins_domain_point(line->domain, line->index, position);
    const int own = ins_region_paint(line->wall, position);
    return own < 0 || !paints[own].rigid                             ? NO_WALL
           : paints[ins_painting_at(line->painting, position)].rigid ? SHOWN
                                                                     : HIDDEN;
}

/* Whether the wall's face between two places shows, however thin the rest of it is. */
static bool shows_face(crossings *line, double inside, double outside)
{
    for (int i = 0; i < 12; i++) {
        const double middle = (inside + outside) / 2;
        *(sight_at(line, middle) == NO_WALL ? &outside : &inside) = middle;
    }
    return sight_at(line, inside) == SHOWN;
}

/* Counts each stretch that shows beside a hidden one. At an end of the grid it goes on beyond. */
static void follow_line(crossings *line)
{
    enum { STEPS_A_CELL = 2, LEAST = STEPS_A_CELL * INS_THINNEST_WALL / 2 };
    const double step = 1.0 / STEPS_A_CELL;
    sight before = sight_at(line, 0);
    int shown = before == SHOWN ? LEAST : 0;
    for (int at = 1; at <= STEPS_A_CELL * (line->domain->points[line->axis] - 1); at++) {
        const sight here = sight_at(line, at * step);
        if (here == SHOWN) {
            shown++;
            continue;
        }
        const int inside = here == HIDDEN ? at : at - 1, outside = here == HIDDEN ? at - 1 : at;
        if (shown ? here == HIDDEN || before == HIDDEN
                  : here != before && shows_face(line, inside * step, outside * step)) {
            line->covered++;
            line->thin += shown < LEAST;
        }
        before = here;
        shown = 0;
    }
}

static bool is_left_thin(const ins_painting *painting, const ins_region *wall, const ins_domain *domain,
                         int axis)
{
    const int most_lines = domain->dimensions == 3 ? 32 : 512, u = (axis + 1) % 3, v = (axis + 2) % 3;
    const int *points = domain->points;
    crossings line = {painting, wall, domain, .axis = axis};
    for (int j = 0; j < points[v]; j += 1 + points[v] / most_lines)
        for (int i = 0; i < points[u]; i += 1 + points[u] / most_lines) {
            line.index[u] = i;
            line.index[v] = j;
            follow_line(&line);
        }
    return 4 * line.thin > line.covered;
}

ins_status ins_check_covered_walls(const ins_painting *painting, const ins_domain *domain,
                                   const ins_laying *laying, ins_error *err)
{
    bool under_volume = false;
    for (int i = painting->count - 2; i >= 0; i--) {
        const ins_region *wall = &painting->regions[i];
        under_volume |= wall[1].voxels != NULL;
        for (int axis = 0;
             axis < domain->dimensions && (wall->voxels || (under_volume && is_rigid(painting, wall)));
             axis++) {
            INS_TRY(ins_check_stop(laying->stop, err));
            if (is_left_thin(painting, wall, domain, axis))
                return ins_node_fail(
                    wall->node, err,
                    "is rigid, and later regions leave less than %.3g mm of it, which is %d grid "
                    "points, so sound would pass through; expected it after them in the list, "
                    "more of it uncovered, or a finer grid",
                    1e3 * domain->spacing * INS_THINNEST_WALL / 2, INS_THINNEST_WALL / 2);
        }
    }
    return INS_OK;
}
