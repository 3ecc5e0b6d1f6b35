#include "input/scene/medium/contrast.h"

#define LIGHT 700 /* kg/m^3; lung is lighter, and any other tissue heavier */
/* The second lets the densest bone lie beside fat. */
#define GREAT_BESIDE_LIGHT 2
#define GREAT 2.9
#define GREATEST 26

#define GREAT_FOR_SOLID 2.5
#define LIGHTEST_SOLID 0.125 /* of the fluid's density */
enum { POINTS_ACROSS_BONE = 9, MOST_POINTS_FOR_BONE = 12 };
enum { POINTS_ACROSS_FOIL = 5, FEWEST_ACROSS_FOIL = 3, MOST_POINTS_FOR_FOIL = 48 };

/* ---- Fluids ---- */

typedef struct {
    float lightest, heaviest;
} extremes;

static void note(extremes *found, const ins_paint *paint)
{
    found->lightest = fminf(found->lightest, paint->density);
    found->heaviest = fmaxf(found->heaviest, paint->density);
}

float ins_great_contrast(const struct ins_media *media)
{
    const ins_palette *palette = &media->medium.palette;
    extremes all = {INFINITY, 0}, soft = all; /* the second is without metal */
    for (const ins_paint *paint = palette->paints; paint < palette->paints + palette->count; paint++) {
        if (paint->graded || paint->rigid || (paint->gas && !media->airborne) || paint->shear_speed > 0 ||
            media->beyond & ins_material_bit(paint->material))
            continue;
        note(&all, paint);
        if (sqrtf(paint->density / paint->compressibility) < INS_METAL_IMPEDANCE)
            note(&soft, paint);
    }
    const float ratio = all.heaviest / all.lightest;
    const bool great =
        soft.lightest < LIGHT ? ratio > GREAT_BESIDE_LIGHT : soft.heaviest / soft.lightest > GREAT;
    return great ? ratio : 0;
}

/* ---- Shapes that carry shear waves ---- */

/* Its density over the fluid's; 0 if the region is no such shape. */
static double solid_density(const struct ins_media *media, const ins_region *region)
{
    const ins_paint *paint = region->shape_surfaces ? &media->medium.palette.paints[region->paint] : NULL;
    return paint && paint->shear_speed > 0 ? paint->density / ins_first_fluid(media)->density : 0;
}

/* 0 unless it is great. A gas hardly moves any solid, so it has none. */
static double solid_contrast(const struct ins_media *media, const ins_region *region)
{
    const double density = solid_density(media, region), ratio = density > 0 ? fmax(density, 1 / density) : 0;
    return ratio > GREAT_FOR_SOLID && !media->airborne ? ratio : 0;
}

/* In metres. A shape's surfaces come in pairs. */
static double thickness_of(const ins_region *region)
{
    double thinnest = INFINITY;
    for (int s = 1; s < region->shape_surfaces; s += 2)
        thinnest = fmin(thinnest, region->surfaces[s].offset - region->surfaces[s - 1].offset);
    return thinnest;
}

/* The blur of a solid's surface takes mass from a thin sheet, which matters the more the heavier it is. */
double ins_points_for_solids(const struct ins_media *media, double wavelength)
{
    const ins_painting *painting = &media->medium;
    double points = 0;
    for (const ins_region *each = painting->regions; each < painting->regions + painting->count; each++) {
        const double across = solid_density(media, each) > 0 ? wavelength / thickness_of(each) : 0;
        const double contrast = solid_contrast(media, each);
        points = fmax(points, fmin(POINTS_ACROSS_BONE * across, MOST_POINTS_FOR_BONE));
        if (contrast > 0)
            points = fmax(fmax(points, ins_points_for_metal((ins_metal_survey){.contrast = (float)contrast})),
                          fmin(POINTS_ACROSS_FOIL * across, MOST_POINTS_FOR_FOIL));
    }
    return points;
}

static ins_status check_solid(const struct ins_media *media, const ins_region *region, double spacing,
                              ins_error *err)
{
    if (solid_contrast(media, region) == 0)
        return INS_OK;
    if (solid_density(media, region) < LIGHTEST_SOLID)
        return ins_node_fail(
            region->node, err,
            "is a solid with %.2g of the fluid's density, which no grid follows; expected at "
            "least %g, or a material without shear_speed",
            solid_density(media, region), LIGHTEST_SOLID);
    if (thickness_of(region) < 0.99 * FEWEST_ACROSS_FOIL * spacing)
        return ins_node_fail(
            region->node, err,
            "is a solid %.2g grid points thick, with %.2g times the fluid's density, so it could "
            "pass twice the sound that it should; expected at least %d points, or a material "
            "without shear_speed",
            thickness_of(region) / spacing, solid_density(media, region), FEWEST_ACROSS_FOIL);
    return INS_OK;
}

ins_status ins_check_contrast(const struct ins_media *media, const ins_problem *problem, double spacing,
                              ins_error *err)
{
    const float contrast = ins_metals_of(media).contrast;
    if (problem->settings.resumed_format)
        return INS_OK;
    for (int i = 0; i < media->medium.count; i++)
        INS_TRY(check_solid(media, &media->medium.regions[i], spacing, err));
    if (contrast <= GREATEST)
        return INS_OK;
    return ins_node_fail(
        media->node, err,
        "has a material that is %.3g times as dense as another, and a grid would pass several "
        "times too much sound between them; expected at most %d times. If only the echo "
        "matters, make the heavier \"rigid\"%s",
        contrast, GREATEST, media->airborne ? "" : " or the lighter \"air\"");
}
