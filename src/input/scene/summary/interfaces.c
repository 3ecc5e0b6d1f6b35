#include "input/scene/summary/interfaces.h"

#include "input/scene/summary/resample.h"
#include "problem/defaults.h"
#include "problem/vector.h"

/* In grid points. The grid's field goes on rising into a rigid wall, where the true one levels off. At this
 * distance it has the true value of the wall, at any angle of incidence. */
#define WALL_CLEARANCE 0.32
/* From here on, it has the true value of its own place. */
#define CLEAR_OF_WALL 0.65
/* Values inside the wall mean nothing, and the wide kernel takes them in from this close. */
#define BESIDE_WALL 2.0
/* Nearer than this to bone, interpolation takes in the much stronger field inside it. */
#define FACE_CLEARANCE 0.5
/* Between fluids it errs by no more than this at the default 6 points a wavelength, and without metal by less
 * on a finer grid. In a corner, the field does rise faster than a straight line. */
#define MOST_BLUR 0.045f
#define STIFFER 1.5 /* a ratio of impedances */

typedef struct {
    const ins_media *media;
    const ins_domain *domain;
    const double *index;
} place;

static ins_matter matter_at(const place *from, const double direction[3], double distance, double index[3])
{
    double position[3];
    for (int a = 0; a < 3; a++)
        index[a] = from->index[a] + distance * direction[a];
    ins_domain_point(from->domain, index, position);
    ins_revolve(from->domain, position);
    return ins_media_at(from->media, position);
}

static bool is_stiffer(ins_matter other, const ins_matter *own)
{
    return !other.silent && other.speed * other.density > STIFFER * own->speed * own->density;
}

static bool is_wall_at(const place *from, const double direction[3], double distance)
{
    double index[3];
    return ins_media_material(from->media, matter_at(from, direction, distance, index).material)->rigid;
}

/* Roughly the direction away from a wall that is not clear, as a unit vector. Looks along the axes
 * and the diagonals. False if there is none, or no way out. */
static bool find_way_from_wall(const place *here, double away[3])
{
    away[0] = away[1] = away[2] = 0;
    for (int n = 0; n < (int)pow(3, here->domain->dimensions); n++) {
        double direction[3] = {0}, squares = 0;
        for (int a = 0, rest = n; a < here->domain->dimensions; a++, rest /= 3)
            squares += fabs(direction[a] = rest % 3 - 1);
        const bool wall = squares > 0 && is_wall_at(here, direction, CLEAR_OF_WALL / sqrt(squares));
        for (int a = 0; wall && a < 3; a++)
            away[a] -= direction[a];
    }
    const double length = sqrt(ins_dot(away, away));
    for (int a = 0; length > 0 && a < 3; a++)
        away[a] /= length;
    return length > 0;
}

uint64_t ins_rigid_materials(const ins_media *media)
{
    uint64_t walls = 0;
    for (int m = 0; m < ins_media_material_count(media); m++)
        walls |= ins_media_material(media, m)->rigid ? ins_material_bit(m) : 0;
    return walls;
}

bool ins_is_beside_wall(const ins_media *media, uint64_t walls, const ins_domain *domain,
                        const double position[3])
{
    return walls && walls & ins_media_near(media, position, BESIDE_WALL * domain->spacing);
}

void ins_clear_wall(const ins_media *media, const ins_domain *domain, double index[3])
{
    enum { HALVINGS = 7 };
    const place here = {media, domain, index};
    double away[3], gap = CLEAR_OF_WALL;
    const bool close = find_way_from_wall(&here, away);
    for (int i = 1; close && i <= HALVINGS; i++) {
        const double less = gap - ldexp(CLEAR_OF_WALL, -i);
        gap = is_wall_at(&here, away, -less) ? less : gap;
    }
    const double wanted = hypot(WALL_CLEARANCE, gap * sqrt(1 - pow(WALL_CLEARANCE / CLEAR_OF_WALL, 2)));
    for (int a = 0; a < 3; a++)
        index[a] += (wanted - gap) * away[a];
}

void ins_sample_beside_wall(const ins_media *media, const ins_slab_view *view, const double index[3],
                            float values[INS_MAX_CHANNELS])
{
    double at[3] = {index[0], index[1], index[2]};
    ins_clear_wall(media, view->result->domain, at);
    ins_view_sample(view, INS_NARROW_KERNEL, at, values);
}

/* Roughly the direction away from stiffer matter close by, as a unit vector. False if there is none. */
static bool find_way_out(const place *here, const ins_matter *own, double direction[3])
{
    double index[3], squares = 0;
    for (int a = 0; a < here->domain->dimensions; a++) {
        const double axis[3] = {a == 0, a == 1, a == 2};
        direction[a] = is_stiffer(matter_at(here, axis, -FACE_CLEARANCE, index), own) -
                       is_stiffer(matter_at(here, axis, FACE_CLEARANCE, index), own);
        squares += fabs(direction[a]);
    }
    for (int a = 0; squares > 0 && a < 3; a++)
        direction[a] /= sqrt(squares);
    return squares > 0;
}

/* On the softer side a wave is either flat or near an antinode. So it stays below the straight line through
 * two values farther out. */
void ins_limit_at_interface(const ins_exposure *exposure, const ins_media *media, const ins_slab_view *view,
                            const double index[3], const ins_matter *own, float figures[INS_FIGURES])
{
    const place here = {media, exposure->result.domain, index};
    double direction[3] = {0};
    if (!find_way_out(&here, own, direction))
        return;
    float farther[2][INS_FIGURES];
    for (int i = 0; i < 2; i++) {
        double at[3];
        float values[INS_MAX_CHANNELS];
        const ins_matter matter = matter_at(&here, direction, (i + 1) * FACE_CLEARANCE, at);
        if (matter.silent || is_stiffer(matter, own) || !ins_is_in_domain(here.domain, at))
            return;
        ins_view_sample(view, INS_WIDE_KERNEL, at, values);
        ins_exposure_figures(exposure, values, farther[i]);
    }
    const double fineness =
        exposure->kinks.has_metal ? 1 : ins_media_points_on(media, here.domain) / INS_POINTS_PER_WAVELENGTH;
    const float least = ins_media_has_solid(media) ? 0 : 1 - MOST_BLUR / (float)fmax(1, fineness);
    for (int f = 0; f < INS_FIGURES; f++) {
        const float supported = fmaxf(farther[0][f], 2 * farther[0][f] - farther[1][f]);
        figures[f] = fminf(figures[f], fmaxf(supported, least * figures[f]));
    }
}

/* The map of the pulse average drops to 0 in the blocks that the run has ceased to follow. A sinc overshoots
 * before that step by up to 14 %. */
void ins_limit_pulse_average(const ins_slab_view *view, const double index[3], float values[INS_MAX_CHANNELS])
{
    enum { SIDE = 6 };
    const int dimensions = view->result->domain->dimensions;
    float most = 0;
    bool dropped = false;
    for (int n = 0; n < (int)pow(SIDE, dimensions); n++) {
        int at[3] = {0};
        for (int a = 0, rest = n; a < dimensions; a++, rest /= SIDE)
            at[a] = (int)floor(index[a]) + 1 - SIDE / 2 + rest % SIDE;
        const float swing = ins_view_swing(view, at),
                    mean = *ins_view_at(view, INS_SQUARES, at[0], at[1], at[2]);
        dropped |= mean == 0;
        most = swing > 0 ? fmaxf(most, mean / swing) : most;
    }
    if (dropped)
        values[INS_SQUARES] = fminf(values[INS_SQUARES], most * (values[INS_HIGHS] - values[INS_LOWS]));
}
