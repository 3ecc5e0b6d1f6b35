/* Reading a scene's medium, and asking it questions that need no grid. */
#include "input/scene/medium/media.h"

#include "base/numbers.h"
#include "input/scene/keys.h"
#include "input/scene/medium/lattices.h"

#include "input/scene/medium/airborne.h"
#include "input/scene/medium/contrast.h"
#include "input/scene/medium/loss.h"
#include "input/scene/medium/regions.h"
#include "input/scene/medium/state.h"

#include <string.h>

#define UNDRIVEN_FREQUENCY 1e6

typedef struct {
    const ins_node *background, *materials, *regions;
    double frequency, exponent;
    bool shear;
} section;

static const ins_key medium_keys[] = {
    INS_KEY("background", section, background, INS_KEY_NODE),
    INS_KEY("materials", section, materials, INS_KEY_NODE),
    INS_KEY("regions", section, regions, INS_KEY_NODE),
    INS_KEY("frequency", section, frequency, INS_KEY_NUMBER, .measure = INS_FREQUENCY, .flags = INS_POSITIVE),
    INS_KEY("shear", section, shear, INS_KEY_SWITCH),
    INS_KEY("exponent", section, exponent, INS_KEY_NUMBER, .flags = INS_NOT_NEGATIVE),
    {0}};

static ins_status read_section(const ins_node *medium, section *read, ins_error *err)
{
    if (medium && medium->kind == INS_SCALAR)
        read->background = *medium->text ? medium : NULL;
    else if (medium)
        INS_TRY(ins_read_keys(medium, medium_keys, read, err));
    if (read->exponent > 3)
        return ins_node_fail(ins_node_find(medium, "exponent"), err, "is %g; expected 0 to 3",
                             read->exponent);
    return INS_OK;
}

static void survey_paints(ins_media *media)
{
    ins_material *used = media->materials.used;
    media->unlabelled = -1;
    for (int i = 0; i < media->medium.palette.count; i++) {
        const ins_paint *paint = &media->medium.palette.paints[i];
        ins_material *material = &used[paint->material];
        const float impedance = sqrtf(paint->density / paint->compressibility);
        if (!paint->gas && impedance < material->least_impedance)
            material->least_impedance = impedance;
        media->medium.scatters |= used[paint->made_of].scatterers.strength > 0;
        media->has_gas |= paint->gas;
        media->has_rigid |= paint->rigid;
        media->has_solid |= paint->shear_speed > 0;
        media->has_dense |= !paint->gas && !paint->rigid;
        media->unlabelled = material->tissue == INS_BRAIN_OR_SKIN ? paint->material : media->unlabelled;
    }
    for (int i = 0; media->unlabelled >= 0 && i < media->medium.count; i++)
        media->labels = media->medium.regions[i].label_count ? &media->medium.regions[i] : media->labels;
}

/* Whether it is all in balls or rods, which no later region cuts into. */
static bool metal_is_round(const ins_painting *painting)
{
    const ins_region *region = painting->regions + painting->count;
    for (int i = painting->palette.count - 1; i >= 0; i--) {
        const ins_paint *paint = &painting->palette.paints[i];
        if (paint->rigid || sqrtf(paint->density / paint->compressibility) < INS_METAL_IMPEDANCE)
            continue;
        if (region == painting->regions || (--region)->paint != i || region->shape_surfaces != 1 ||
            !region->surfaces[0].sphere)
            return false;
    }
    return true;
}

static void survey_dense_paints(ins_media *media)
{
    const ins_palette *palette = &media->medium.palette;
    ins_metal_survey metals = {0};
    float lightest = INFINITY, heaviest = 0, least_slowness2 = INFINITY;
    bool strays = false;
    for (const ins_paint *paint = palette->paints; paint < palette->paints + palette->count; paint++) {
        const bool stray = ins_is_stray_metal(media, paint);
        strays |= stray;
        if (paint->gas || paint->rigid || stray)
            continue;
        lightest = fminf(lightest, paint->density);
        heaviest = fmaxf(heaviest, paint->density);
        least_slowness2 = fminf(least_slowness2, paint->density * paint->compressibility);
        if (paint->shear_speed == 0)
            ins_note_matter(&metals, sqrtf(paint->density / paint->compressibility), paint->density);
    }
    metals.round = ins_meets_metal(metals) && metal_is_round(&media->medium);
    metals.contrast = ins_great_contrast(media);
    media->metals = metals;
    media->lightest = heaviest > 0 ? lightest : 0;
    media->heaviest = heaviest;
    media->fastest = strays ? rint(100 / sqrt((double)least_slowness2)) / 100 : 0; /* as it was stated */
}

void ins_media_confine(ins_media *media, const ins_domain *domain, const double range[3][2], double margin)
{
    const ins_painting *painting = &media->medium;
    if (media->materials.first_format || (!ins_meets_metal(media->metals) && !media->beyond))
        return;
    ins_neighbourhood box = {.margin = margin};
    double middle[3] = {0}, radius = 0;
    for (int a = 0; a < 3 && a < domain->dimensions; a++) {
        box.low[a] = range[a][0];
        box.high[a] = range[a][1];
        middle[a] = (range[a][0] + range[a][1]) / 2;
        radius = hypot(radius, range[a][1] - middle[a]);
    }
    uint64_t found = ins_material_bit(painting->palette.paints[INS_BACKGROUND_PAINT].material);
    for (int i = 0; i < painting->count; i++) {
        ins_voxels voxels;
        const ins_region region = ins_region_on(domain, &painting->regions[i], &voxels);
        if (ins_region_relation(&region, &box) != INS_OUTSIDE)
            found |= region.voxels
                         ? ins_voxels_near(region.voxels, &painting->palette, middle, radius + margin)
                         : ins_material_bit(painting->palette.paints[region.paint].material);
    }
    media->beyond = ~found;
    survey_dense_paints(media);
}

static void set_airborne(ins_media *media, bool airborne)
{
    const bool was_airborne = media->airborne;
    media->airborne = airborne || !media->has_dense;
    if (ins_choose_walls_in_gas(media) || media->airborne != was_airborne)
        survey_dense_paints(media);
    for (ins_material *material = media->materials.used;
         material < media->materials.used + media->materials.used_count; material++)
        material->silent = material->rigid || (material->gas && !media->airborne);
}

const ins_paint *ins_media_paint_at(const ins_media *media, const double position[3])
{
    const ins_region_list list = ins_regions_near(&media->tree, position, 0);
    for (int i = 0; i < list.count; i++) {
        const int paint = ins_region_paint(&media->medium.regions[list.regions[i]], position);
        if (paint >= 0)
            return &media->medium.palette.paints[paint];
    }
    return &media->medium.palette.paints[INS_BACKGROUND_PAINT];
}

void ins_media_sound_is_the_drive(ins_media *media, bool alone)
{
    media->other_sound = !alone;
}

bool ins_media_has_rigid(const ins_media *media)
{
    return media->has_rigid;
}

void ins_media_sound_starts_at(ins_media *media, const double position[3])
{
    const ins_paint *background = &media->medium.palette.paints[INS_BACKGROUND_PAINT];
    memcpy(media->medium.sound_start, position, sizeof media->medium.sound_start);
    set_airborne(media, (background->gas || background->rigid) && ins_media_paint_at(media, position)->gas);
}

ins_status ins_media_read(const ins_document *document, const ins_node *medium,
                          const ins_node *initial_pressure, ins_media_settings settings, ins_media **out,
                          ins_error *err)
{
    section read = {.frequency = UNDRIVEN_FREQUENCY, .exponent = NAN};
    INS_TRY(read_section(medium, &read, err));
    if (settings.frequency > 0 && ins_node_find(medium, "frequency"))
        return ins_node_fail(ins_node_find(medium, "frequency"), err,
                             "is for scenes without a drive; the drive's frequency takes its place");
    ins_media *media;
    INS_TAKE(document->pool, media, 1, err);
    ins_materials *materials = &media->materials;
    *materials =
        (ins_materials){settings.frequency, settings.frequency > 0 ? settings.frequency : read.frequency,
                        .first_format = document->first_format, .shear = read.shear};
    INS_TRY(ins_materials_read(materials, document->pool, read.materials, err));
    int background = read.background ? 0 : ins_materials_use_built_in(materials, "water", false);
    if (read.background)
        INS_TRY(ins_materials_use(materials, read.background, &background, err));
    ins_region_reading reading = {materials, &media->medium,
                                  .work = {.threads = (int)ins_max(settings.threads, 1),
                                           .stop = document->stop,
                                           .pool = document->pool}};
    INS_TRY(ins_read_regions(read.regions, ins_paint_of(materials, background), reading, err));
    INS_TRY(ins_materials_check(materials, medium, err));
    reading.materials = NULL;
    reading.painting = &media->pressure;
    INS_TRY(ins_read_regions(initial_pressure, (ins_paint){.pressure = 0}, reading, err));
    media->document = document;
    media->node = medium;
    media->single_frequency = settings.continuous && settings.frequency > 0 && !materials->nonlinear;
    media->exponent = read.exponent;
    media->exported = settings.exported;
    INS_TRY(ins_region_tree_build(&media->medium, document->pool, &media->tree, err));
    survey_paints(media);
    survey_dense_paints(media);
    set_airborne(media, materials->used[background].gas);
    if (media->pressure.count) {
        double middle[3];
        ins_region_middle(&media->pressure.regions[0], middle);
        ins_media_sound_starts_at(media, middle);
    }
    *out = media;
    return INS_OK;
}

void ins_media_speeds(const ins_media *media, double *slowest, double *fastest)
{
    const ins_materials *materials = &media->materials;
    const int dense = materials->fastest[1] > 0 && !media->dense_is_rigid;
    *slowest = materials->slowest[dense];
    *fastest = media->fastest > 0 ? fmax(media->fastest, *slowest) : materials->fastest[dense];
    if (media->airborne && !materials->first_format) {
        *slowest = fmin(*slowest, materials->slowest[0]);
        *fastest = fmax(*fastest, materials->fastest[0]);
    }
}

double ins_media_lightest(const ins_media *media)
{
    const double gas_stiffness = 1.4 * 101325; /* rho c^2 */
    return media->airborne || media->lightest == 0 ? gas_stiffness / pow(media->materials.slowest[0], 2)
                                                   : media->lightest;
}

double ins_media_points_on(const ins_media *media, const ins_domain *domain)
{
    double slowest, fastest;
    ins_media_speeds(media, &slowest, &fastest);
    const double frequency = media->materials.drive_frequency;
    return frequency > 0 ? slowest / frequency / domain->spacing : 0;
}

bool ins_media_scatters(const ins_media *media)
{
    return media->medium.scatters;
}

bool ins_media_has_silent(const ins_media *media)
{
    return media->has_rigid || (media->has_gas && !media->airborne);
}

bool ins_media_nonlinear(const ins_media *media)
{
    return media->materials.nonlinear;
}

bool ins_media_has_solid(const ins_media *media)
{
    return media->has_solid;
}

int ins_media_material_count(const ins_media *media)
{
    return media->materials.used_count;
}

const ins_material *ins_media_material(const ins_media *media, int material)
{
    return &media->materials.used[material];
}

const char *ins_media_material_name(const ins_media *media, int material)
{
    return media->materials.used[material].name;
}

/* Labels say which soft tissue a CT shows, even if it hides them. */
static int labelled_material(const ins_media *media, const double position[3])
{
    const int paint = media->labels ? ins_region_paint(media->labels, position) : -1;
    const int material = paint < 0 ? media->unlabelled : media->medium.palette.paints[paint].material;
    return media->materials.used[material].tissue == INS_NO_TISSUE ? media->unlabelled : material;
}

static ins_matter matter_of(const ins_media *media, const ins_paint *paint, int material)
{
    const ins_properties its = ins_properties_of(paint);
    return (ins_matter){material,           (float)its.speed,
                        its.density,        its.loss,
                        its.b_on_a,         paint->rigid || (paint->gas && !media->airborne),
                        paint->shear_speed, media->materials.used[paint->made_of].thermal.conductivity};
}

ins_matter ins_media_at(const ins_media *media, const double position[3])
{
    const ins_paint *paint = ins_media_paint_at(media, position);
    return matter_of(media, paint,
                     paint->material == media->unlabelled ? labelled_material(media, position)
                                                          : paint->material);
}

ins_matter ins_media_background(const ins_media *media)
{
    return matter_of(media, &media->medium.palette.paints[INS_BACKGROUND_PAINT], 0);
}

static ins_neighbourhood ball(const double position[3], double radius)
{
    return (ins_neighbourhood){
        {position[0], position[1], position[2]}, {position[0], position[1], position[2]}, radius};
}

uint64_t ins_media_near(const ins_media *media, const double position[3], double radius)
{
    const ins_palette *palette = &media->medium.palette;
    const ins_neighbourhood around = ball(position, radius);
    const ins_region_list list = ins_regions_near(&media->tree, position, radius);
    uint64_t found = 0;
    bool hidden = false;
    for (int i = 0; i < list.count && !hidden; i++) {
        const ins_region *region = &media->medium.regions[list.regions[i]];
        const ins_relation relation = ins_region_relation(region, &around);
        if (relation != INS_OUTSIDE)
            found |= region->voxels ? ins_voxels_near(region->voxels, palette, position, radius)
                                    : ins_material_bit(palette->paints[region->paint].material);
        hidden = relation == INS_INSIDE;
    }
    if (media->labels && found & ins_material_bit(media->unlabelled))
        found |= ins_voxels_near(media->labels->voxels, palette, position, radius);
    return hidden ? found : found | ins_material_bit(palette->paints[INS_BACKGROUND_PAINT].material);
}

bool ins_media_gas_near(const ins_media *media, const double position[3], double radius)
{
    const uint64_t near = ins_media_near(media, position, radius);
    bool found = false;
    for (int m = 0; m < ins_media_material_count(media); m++) {
        const ins_material *material = ins_media_material(media, m);
        found |= near & ins_material_bit(m) && material->silent && !material->rigid;
    }
    return found;
}

int ins_media_faces(const ins_media *media, const double position[3], double radius, double (*points)[3],
                    int most)
{
    const double aside = 1e-9; /* m */
    const ins_neighbourhood around = ball(position, radius);
    const ins_region_list list = ins_regions_near(&media->tree, position, radius);
    int count = 0;
    for (int i = 0; i < list.count; i++) {
        const ins_region *region = &media->medium.regions[list.regions[i]];
        const ins_relation relation = ins_region_relation(region, &around);
        if (relation == INS_INSIDE)
            break;
        for (int s = 0; relation == INS_ACROSS && s < region->shape_surfaces; s++) {
            double normal[3];
            const double distance = ins_distance_to(&region->surfaces[s], position, normal);
            for (int side = -1; side <= 1 && fabs(distance) <= radius && count < most; side += 2, count++)
                for (int axis = 0; axis < 3; axis++)
                    points[count][axis] = position[axis] - (distance + side * aside) * normal[axis];
        }
    }
    return count;
}

static const ins_voxels *first_volume(const ins_media *media)
{
    const ins_painting *paintings[] = {&media->medium, &media->pressure};
    for (int p = 0; p < 2; p++)
        for (int i = 0; i < paintings[p]->count; i++)
            if (paintings[p]->regions[i].voxels)
                return paintings[p]->regions[i].voxels;
    return NULL;
}

bool ins_media_scan(const ins_media *media, ins_voxel_frame *frame, double voxel_to_scene[3][4])
{
    const ins_voxels *voxels = first_volume(media);
    if (voxels) {
        *frame = voxels->frame;
        memcpy(voxel_to_scene, voxels->to_scene, sizeof voxels->to_scene);
    }
    return voxels != NULL;
}

bool ins_media_scan_may_exceed(const ins_media *media, double speed)
{
    const ins_painting *painting = &media->medium;
    bool may = false;
    for (const ins_region *each = painting->regions; each < painting->regions + painting->count; each++) {
        may |= each->voxels && each->label_count == 0;
        for (int i = 0; i < each->label_count; i++) {
            const ins_paint *paint = &painting->palette.paints[each->paint + i];
            may |= !paint->gas && !paint->rigid && !ins_is_stray_metal(media, paint) &&
                   speed * speed * paint->density * paint->compressibility < 1;
        }
    }
    return may;
}

bool ins_media_from_world(const ins_media *media, double position[3])
{
    const ins_voxels *voxels = first_volume(media);
    for (int axis = 0; voxels && axis < 3; axis++)
        position[axis] += voxels->shift[axis];
    return voxels != NULL;
}

static void warn_of_strays(const ins_painting *painting, const ins_domain *domain, const ins_log *log)
{
    const ins_neighbourhood box = ins_domain_box(domain);
    const ins_region *first = NULL;
    int strays = 0;
    for (int i = 0; i < painting->count; i++) {
        ins_voxels voxels;
        const ins_region region = ins_region_on(domain, &painting->regions[i], &voxels);
        if (ins_region_relation(&region, &box) == INS_OUTSIDE && strays++ == 0)
            first = &painting->regions[i];
    }
    if (!first)
        return;
    ins_error warning;
    ins_node_explain(
        first->node, &warning, "lies outside the domain%s. %s", strays > 1 ? ", as do others" : "",
        first->shape_surfaces ? "A bare number is in metres"
                              : "A volume keeps its world coordinates unless it has a \"centre\"");
    ins_say(log, INS_LOG_WARNING, "%s", warning.message);
}

ins_status ins_media_check(const ins_media *media, const ins_domain *domain, const ins_problem *problem,
                           ins_error *err)
{
    const ins_log *log = problem->settings.log;
    warn_of_strays(&media->medium, domain, log);
    warn_of_strays(&media->pressure, domain, log);
    if (media->exported)
        ins_explain_export(media, domain, log);
    INS_TRY(ins_check_exponents(media, problem, err));
    INS_TRY(ins_check_contrast(media, problem, domain->spacing, err));
    return ins_check_metal(problem, ins_metals_of(media), err);
}
