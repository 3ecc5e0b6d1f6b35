/* From a scene's medium to the fields of a model. */
#include "input/scene/medium/media.h"

#include "base/numbers.h"
#include "input/scene/medium/contrast.h"
#include "input/scene/medium/grey_levels.h"
#include "input/scene/medium/lattices.h"
#include "input/scene/medium/scatterers.h"
#include "input/scene/medium/stepping.h"
#include "input/scene/medium/walls.h"
#include "problem/medium/rigid.h"
#include "problem/medium/steady.h"

#include <stdlib.h>

enum { SURVEY_POINTS = 15, WALL_LINES = 128 };

double ins_media_points_for_metal(const ins_media *media)
{
    return ins_points_for_metal(ins_metals_of(media));
}

bool ins_media_has_contrast(const ins_media *media)
{
    return ins_metals_of(media).contrast > 0;
}

double ins_media_points_for_solid(const ins_media *media, double wavelength)
{
    return ins_points_for_solids(media, wavelength);
}

static int by_size(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The k-space correction is exact at one speed: let it be the median of those in the domain, gases aside. */
static double reference_speed(const ins_media *media, const ins_domain *domain)
{
    double speeds[SURVEY_POINTS * SURVEY_POINTS * SURVEY_POINTS], slowest, fastest;
    ins_media_speeds(media, &slowest, &fastest);
    if (media->airborne && !media->materials.first_format)
        return ins_properties_of(ins_first_fluid(media)).speed;
    size_t count = 0;
    for (int i = 0; i < INS_COUNT(speeds); i++) {
        double index[3] = {0}, position[3];
        for (int axis = 0, rest = i; axis < domain->dimensions; axis++, rest /= SURVEY_POINTS) {
            const double share = (rest % SURVEY_POINTS + 0.5) / SURVEY_POINTS;
            index[axis] = domain->inner.first[axis] + share * (domain->inner.size[axis] - 1);
        }
        ins_domain_point(domain, index, position);
        const ins_matter matter = ins_media_at(media, position);
        speeds[count] = matter.speed;
        count += matter.speed > 0.999 * slowest && !media->materials.used[matter.material].rigid &&
                 matter.shear_speed == 0;
    }
    qsort(speeds, count, sizeof *speeds, by_size);
    if (count == 0 && media->has_solid)
        return ins_properties_of(ins_first_fluid(media)).speed;
    return count && fastest > slowest ? speeds[count / 2] : slowest;
}

/* Metres that are taken for millimetres shrink a head to a speck, and the reverse leaves one voxel of it. */
static ins_status check_size(const ins_region *region, const ins_domain *domain, ins_error *err)
{
    const ins_voxels *voxels = region->voxels;
    double extent = 0, finest = INFINITY, coarsest = 0, reach = 0;
    for (int axis = 0; axis < 3; axis++) {
        reach = fmax(reach, (domain->inner.size[axis] - 1) * domain->spacing);
        if (voxels->per_metre[axis] == 0 || voxels->frame.size[axis] == 1)
            continue;
        extent = fmax(extent, voxels->frame.size[axis] / voxels->per_metre[axis]);
        finest = fmin(finest, 1 / voxels->per_metre[axis]);
        coarsest = fmax(coarsest, 1 / voxels->per_metre[axis]);
    }
    const bool speck = extent < domain->spacing || (coarsest < domain->spacing / 30 && extent < reach / 30);
    if (extent == 0 || (!speck && finest <= reach))
        return INS_OK;
    return ins_node_fail(
        region->node, err,
        "has voxels of %.3g mm and is %.3g mm across, where the spacing is %.3g mm and the domain is %.3g mm "
        "across. Check the unit that its file states (xyzt_units): without one, lengths are in mm",
        1e3 * finest, 1e3 * extent, 1e3 * domain->spacing, 1e3 * reach);
}

/* Of the stretches of rigid voxels along an axis, whether over a quarter are shorter than `least` voxels. */
static bool has_thin_walls(const ins_voxels *voxels, const ins_palette *palette, int axis, double least)
{
    const int *size = voxels->frame.size, u = (axis + 1) % 3, v = (axis + 2) % 3;
    const int64_t stride[3] = {1, size[0], (int64_t)size[0] * size[1]};
    int64_t thin = 0, all = 0;
    for (int j = 0; j < size[v]; j += 1 + size[v] / WALL_LINES)
        for (int i = 0; i < size[u]; i += 1 + size[u] / WALL_LINES)
            for (int at = 0, length = 0; at <= size[axis]; at++) {
                const int paint =
                    at < size[axis]
                        ? ins_voxel_paint(voxels, at * stride[axis] + i * stride[u] + j * stride[v])
                        : -1;
                const bool rigid = paint >= 0 && palette->paints[paint].rigid;
                all += !rigid && length > 0;
                thin += !rigid && length > 0 && length < least;
                length = rigid ? length + 1 : 0;
            }
    return 4 * thin > all;
}

/* A shape is made thick enough, but a volume cannot be. */
static ins_status check_walls(const ins_media *media, const ins_domain *domain, ins_error *err)
{
    const double least = INS_THINNEST_WALL * domain->spacing / 2;
    for (int i = 0; media->has_rigid && i < media->medium.count; i++) {
        const ins_voxels *voxels = media->medium.regions[i].voxels;
        for (int axis = 0; voxels && axis < 3; axis++)
            if (voxels->frame.size[axis] > 1 &&
                has_thin_walls(voxels, &media->medium.palette, axis, 0.99 * least * voxels->per_metre[axis]))
                return ins_node_fail(
                    media->medium.regions[i].node, err,
                    "has rigid walls thinner than %.3g mm, which is %d grid points, so sound would pass "
                    "through them; expected thicker ones, a finer grid, or shapes in their place",
                    1e3 * least, INS_THINNEST_WALL / 2);
    }
    return INS_OK;
}

static ins_status check_sizes(const ins_media *media, const ins_domain *domain, ins_error *err)
{
    const ins_painting *paintings[] = {&media->medium, &media->pressure};
    for (int p = 0; p < 2 && !media->materials.first_format; p++)
        for (int i = 0; i < paintings[p]->count; i++)
            if (!paintings[p]->regions[i].shape_surfaces)
                INS_TRY(check_size(&paintings[p]->regions[i], domain, err));
    return INS_OK;
}

typedef struct {
    const ins_media *media;
    double density_power;
} steady_mixing;

static ins_mix steady_mix(const void *context, const ins_paint *paint)
{
    const steady_mixing *how = context;
    const ins_properties its = ins_properties_of(paint);
    ins_mix wall;
    return ins_wall_mix(paint, !how->media->airborne, &wall)
               ? wall
               : ins_steady_mix(its.speed, its.density, its.loss, how->media->materials.frequency,
                                how->density_power);
}

static ins_status lay_steady(const ins_media *media, const ins_domain *domain, const ins_laying *laying,
                             ins_model *model, ins_error *err)
{
    double slowest, fastest;
    ins_media_speeds(media, &slowest, &fastest);
    steady_mixing *how;
    INS_TAKE(laying->pool, how, 1, err);
    const ins_metal_survey metals = ins_metals_of(media);
    const double points = ins_media_points_on(media, domain),
                 contrast = media->airborne || ins_meets_metal(media->metals)
                                ? INFINITY
                                : media->heaviest / media->lightest;
    *how = (steady_mixing){media, ins_keeps_sheets(metals) ? 1 : ins_density_power(contrast, points)};
    const ins_steady_contents contents = {steady_mix(how, ins_first_fluid(media)),
                                          media->has_gas && !media->airborne,
                                          media->has_rigid,
                                          how->density_power,
                                          metals,
                                          points};
    model->c_ref = fmin(model->c_ref, 1.1 * slowest); /* the iteration is quickest about the slow materials */
    model->medium =
        (ins_medium){.loss = media->materials.lossy ? INS_STOKES : INS_LOSSLESS, .alpha_power = 2};
    ins_lattice lattice;
    INS_TRY(ins_painting_lattice(&ins_media_as_laid(media)->medium, (ins_mixer){steady_mix, how}, domain,
                                 laying, &lattice, err));
    INS_TRY(ins_add_scatterers(media, domain, laying, INS_STEADY_COMPRESSIBILITY, &lattice, err));
    return ins_lay_steady(ins_is_uniform(&media->medium) ? NULL : &lattice, contents, laying, &model->medium,
                          err);
}

static ins_mix solid_mix(const void *context, const ins_paint *paint)
{
    (void)context;
    const ins_properties its = ins_properties_of(paint);
    const ins_solid_matter solid = {its.density, its.speed, paint->shear_speed, its.loss, paint->shear_loss};
    return paint->shear_speed > 0 ? ins_solid_mix(solid, 1 - paint->gap) : (ins_mix){{0}};
}

/* In metres, of the volumes that may hold a solid; 0 if there are none. Grey levels leave steps of half a
 * voxel. */
static double widest_solid_voxel(const ins_media *media)
{
    uint64_t solids = 0;
    for (int i = 0; i < media->materials.used_count; i++)
        solids |= media->materials.used[i].shear_speed > 0 ? ins_material_bit(i) : 0;
    double widest = 0;
    for (int i = 0; i < media->medium.count; i++) {
        const ins_voxels *voxels = media->medium.regions[i].voxels;
        if (!voxels || !(ins_voxels_materials(voxels, &media->medium.palette) & solids))
            continue;
        for (int axis = 0; axis < 3; axis++)
            if (voxels->per_metre[axis] > 0 && voxels->frame.size[axis] > 1)
                widest =
                    fmax(widest, (media->medium.regions[i].grey_levels ? 0.5 : 1) / voxels->per_metre[axis]);
    }
    return widest;
}

/* The solid has one exponent: that of its lossiest paint, unless the scene sets one. */
static ins_status lay_solid(const ins_media *media, const ins_domain *domain, const ins_laying *laying,
                            ins_solid *solid, ins_error *err)
{
    const ins_palette *palette = &media->medium.palette;
    double most = -1, exponent = 2;
    for (const ins_paint *paint = palette->paints; paint < palette->paints + palette->count; paint++)
        if (paint->shear_speed > 0 && ins_properties_of(paint).loss > most) {
            most = ins_properties_of(paint).loss;
            exponent = paint->exponent;
        }
    for (int i = 0; i < media->medium.count; i++)
        solid->from_grey_levels |= media->medium.regions[i].grey_levels;
    ins_lattice lattice;
    INS_TRY(
        ins_painting_lattice(&media->medium, (ins_mixer){solid_mix, NULL}, domain, laying, &lattice, err));
    INS_TRY(ins_lay_solid(&lattice, widest_solid_voxel(media) / domain->spacing, laying, solid, err));
    solid->frequency = media->materials.frequency;
    solid->exponent = fmin(isnan(media->exponent) ? exponent : media->exponent, INS_HIGHEST_RELAXED_EXPONENT);
    return INS_OK;
}

static ins_status copy_with_thick_walls(ins_media *media, const ins_domain *domain, const ins_laying *laying,
                                        ins_error *err)
{
    ins_media *copy;
    INS_TAKE(laying->pool, copy, 1, err);
    *copy = *media;
    INS_TRY(ins_thicken_walls(&copy->medium, domain->spacing,
                              !media->airborne && !media->materials.first_format, laying, err));
    if (media->has_rigid)
        INS_TRY(ins_check_covered_walls(&copy->medium, domain, laying, err));
    INS_TRY(ins_region_tree_build(&copy->medium, laying->pool, &copy->tree, err));
    media->thickened = copy;
    return INS_OK;
}

ins_status ins_media_lay(ins_media *media, const ins_domain *domain, int threads, ins_model *model,
                         ins_error *err)
{
    const ins_laying laying = ins_laying_on(media, domain, threads);
    INS_TRY(check_sizes(media, domain, err));
    INS_TRY(check_walls(media, domain, err));
    INS_TRY(ins_check_scatterers(media, domain, err));
    media->thickened = NULL;
    if (ins_media_has_silent(media))
        INS_TRY(copy_with_thick_walls(media, domain, &laying, err));

    model->c_ref = reference_speed(media, domain);
    model->has_p0 = media->pressure.count > 0;
    if (model->has_p0)
        INS_TRY(ins_lay_initial_pressure(media, domain, &laying, model, err));
    if (model->equations == INS_STEADY)
        return lay_steady(media, domain, &laying, model, err);
    if (!media->has_solid)
        return ins_lay_for_stepping(media, domain, &laying, model, err);
    ins_media *sharpened;
    INS_TAKE(laying.pool, sharpened, 1, err);
    *sharpened = *ins_media_as_laid(media);
    INS_TRY(ins_sharpen_solids(&ins_media_as_laid(media)->medium, &laying, &sharpened->medium, err));
    INS_TRY(ins_lay_for_stepping(sharpened, domain, &laying, model, err));
    return lay_solid(sharpened, domain, &laying, &model->medium.solid, err);
}
