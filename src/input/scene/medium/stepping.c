/* Compressibility and density are cut to the grid's band, the density also at the staggered points. A
 * band-limited step overshoots by a few per cent of its height, so the result is then kept within limits. */
#include "input/scene/medium/stepping.h"

#include "base/numbers.h"
#include "input/scene/medium/lattices.h"
#include "input/scene/medium/loss.h"
#include "input/scene/medium/media.h"
#include "input/scene/medium/scatterers.h"
#include "input/scene/medium/tuning.h"
#include "problem/medium/average.h"
#include "problem/medium/rigid.h"

/* The parts of a mix, and the fields. */
enum { COMPRESSIBILITY, DENSITY, LOSS, B_ON_A, EXPONENT_TIMES_LOSS };
enum { STAGGERED_DENSITY = B_ON_A + 1, FIELDS = STAGGERED_DENSITY + 3, EXPONENT = FIELDS };
/* The first means are the fields under the sinc, the compressibility of their surroundings, and the fields as
 * they are at the point. */
enum { SURROUNDINGS = FIELDS, LOCAL };

/* The inside of a rigid wall is a lossy fluid of this admittance beside its neighbour's. With less, the field
 * in it would be many times that outside. */
#define LEAST_OPEN 0.0035F
#define DAMPED_OPEN 0.03F
#define WALL_DAMPING 0.33 /* loss over wavenumber */

#define GREAT_CONTRAST 25          /* of compressibility; bone in water is 6.4 */
#define LEAST_COMPRESSIBILITY 0.4F /* over the local one */

typedef struct {
    ins_weighting band;
    bool exact_voxels;
} averaging_rule;

/* The wide sinc is the more exact in bone. At a great contrast its ripples would be clipped over more points.
 * The narrow rule is also the one that checkpoints of format 1 were made with, bit for bit. */
static const averaging_rule wide = {{INS_SINC, .reach = 8, .beta = 7, .sharpening = 4, .relative = true},
                                    true};
static const averaging_rule narrow = {{INS_SINC, .reach = 4, .beta = 4, .sharpening = 2, .relative = true},
                                      false};
static const ins_weighting surroundings = {INS_FLAT, .reach = 4.26, .centre = 0.25},
                           local = {INS_TENT, .reach = 0.5}, nearby = {INS_SPIKE, .reach = 8};

typedef struct {
    const struct ins_media *media;
    const averaging_rule *rule;
    const ins_model *model;
    ins_domain domain;
    ins_loss_model loss;
    bool gas_reflects;
    int rigid_means, metal_means, exponent_means; /* where they start among the means; 0 if there are none */
    const ins_paint *fluid;
    ins_metal_rule metal;
    /* For the ends of the grid: whole rows, and their first samples alone. */
    ins_lattice samples, first_samples;
    ins_cell_span *row;
} stepped_medium;

static ins_status make_lattice(const averaging_rule *rule, const ins_painting *painting, ins_mixer mixer,
                               const ins_domain *domain, const ins_laying *laying, ins_lattice *lattice,
                               ins_error *err)
{
    return (rule->exact_voxels ? ins_painting_lattice : ins_sampled_lattice)(painting, mixer, domain, laying,
                                                                             lattice, err);
}

/* At a great contrast the light side's loss must be averaged in full, without the floor on its impedance. */
static float loss_factor(const stepped_medium *medium, float compressibility, float density)
{
    if (ins_metals_of(medium->media).contrast == 0)
        return 1;
    const double speed = 1 / sqrt((double)compressibility * density);
    return (float)(ins_loss_impedance(speed, density) / (speed * density));
}

static ins_mix mix_of(const void *context, const ins_paint *paint)
{
    ins_mix wall;
    if (ins_wall_mix(paint, ((const stepped_medium *)context)->gas_reflects, &wall) || paint->shear_speed > 0)
        return wall;
    const float loss =
        paint->loss_over_impedance * loss_factor(context, paint->compressibility, paint->density);
    return (ins_mix){{paint->compressibility, paint->density, loss, paint->b_on_a,
                      paint->exponent * loss, [INS_MIX_DENSE] = 1}};
}

static const averaging_rule *choose_rule(const stepped_medium *medium)
{
    const ins_palette *palette = &medium->media->medium.palette;
    const float usual = medium->fluid->compressibility;
    bool gentle = !medium->media->materials.first_format;
    for (int i = 0; i < palette->count && gentle; i++) {
        const float its = mix_of(medium, &palette->paints[i]).part[COMPRESSIBILITY];
        gentle = its == 0 || ins_is_stray_metal(medium->media, &palette->paints[i]) ||
                 (its < GREAT_CONTRAST * usual && usual < GREAT_CONTRAST * its);
    }
    return gentle ? &wide : &narrow;
}

static float clamp(float value, float least, float most)
{
    return value < least ? least : value > most ? most : value;
}

/* In a very stiff material, such as any solid in air, the overshoot is many times the value itself, and the
 * local value takes its place. Elsewhere, the caps keep the values positive. */
static void limit(const float *means, float *fields)
{
    const bool stiff = means[SURROUNDINGS] > GREAT_CONTRAST * means[LOCAL + COMPRESSIBILITY];
    for (int field = 0; field < FIELDS; field++) {
        const float own = means[LOCAL + field],
                    least = field == COMPRESSIBILITY ? LEAST_COMPRESSIBILITY : 0.75F;
        fields[field] = stiff             ? own
                        : field == B_ON_A ? means[field]
                        : field == LOSS   ? clamp(means[field], 0, INFINITY)
                                          : clamp(means[field], least * own, 2 * own);
    }
}

/* The inside of a wall has a loss, or it would ring. In k-Wave's schemes that is less, so as to spare the
 * step. */
static void cut_by_walls(const stepped_medium *medium, const float rigid[4], float *fields)
{
    const float open = fmaxf(ins_open_share(rigid[0]), LEAST_OPEN);
    fields[COMPRESSIBILITY] *= open;
    fields[DENSITY] /= open;
    fields[LOSS] *= open;
    if (open < DAMPED_OPEN) {
        const double speed = 1 / sqrt((double)fields[COMPRESSIBILITY] * fields[DENSITY]);
        const double wavenumber = 2 * INS_PI * medium->media->materials.frequency / speed;
        const double loss =
            WALL_DAMPING * wavenumber *
            (medium->loss.kind == INS_RELAXATION ? 1 : fmin(wavenumber * medium->domain.spacing, 1) / 3);
        fields[LOSS] = (float)(loss / ins_loss_impedance(speed, fields[DENSITY]));
    }
    for (int axis = 0; axis < 3; axis++)
        fields[STAGGERED_DENSITY + axis] /= fmaxf(ins_open_share(rigid[1 + axis]), LEAST_OPEN);
}

/* The first means are then the loss and B/A. The loss keeps its ratio to the compressibility. */
static void sharpen(const stepped_medium *medium, const float *means, float *fields)
{
    const float *tents = means + medium->metal_means;
    fields[COMPRESSIBILITY] = ins_stepped_compressibility(&medium->metal, tents);
    fields[DENSITY] = tents[INS_METAL_TENTS];
    fields[LOSS] = means[0] * fields[COMPRESSIBILITY] / tents[0] /
                   loss_factor(medium, fields[COMPRESSIBILITY], fields[DENSITY]);
    fields[B_ON_A] = means[1];
    for (int axis = 0; axis < 3; axis++)
        fields[STAGGERED_DENSITY + axis] =
            ins_density_by_metal(&medium->metal, tents, axis < medium->domain.dimensions ? axis : -1);
}

static void combine(const void *context, const float *means, float *fields)
{
    const stepped_medium *medium = context;
    if (medium->metal_means)
        sharpen(medium, means, fields);
    else
        limit(means, fields);
    fields[EXPONENT] = 2;
    if (medium->rigid_means)
        cut_by_walls(medium, means + medium->rigid_means, fields);
    if (medium->exponent_means) {
        const float weighted = means[medium->exponent_means], loss = means[medium->exponent_means + 1];
        /* Rounded, so that a material has one value throughout. */
        fields[EXPONENT] = weighted < 2 * loss ? rintf(1e4F * weighted / loss) / 1e4F : 2;
    }
}

/* The sample nearest to a grid point. */
static int sample_at(const ins_lattice *samples, int axis, int point)
{
    return ins_lattice_cell(&samples->axis[axis], (int)(2 * (point - samples->axis[axis].first)));
}

/* For `count` staggered points of a row, which face the samples of row y. */
static void join_row(const stepped_medium *medium, const ins_lattice *samples, int y, int count,
                     float *densities)
{
    const ins_cell_span *span = medium->row;
    samples->read_row(samples->context, sample_at(samples, 1, y), 0, medium->row);
    for (int x = 0; x < count; x++) {
        while (span->end <= sample_at(samples, 0, x))
            span++;
        const float wall = medium->fluid->density / LEAST_OPEN;
        densities[x] =
            fmaxf(densities[x], span->mix.part[INS_MIX_RIGID] > 0.5F ? wall : span->mix.part[DENSITY] / 2);
    }
}

/* The grid is periodic, so the last staggered point of an axis lies on an interface with the first point. */
static void join_ends(const void *context, int z, float *plane)
{
    const stepped_medium *medium = context;
    const ins_lattice *samples = &medium->samples, *first = &medium->first_samples;
    const int64_t nx = medium->domain.points[0], ny = medium->domain.points[1], area = nx * ny;
    float *densities = plane + STAGGERED_DENSITY * area;
    first->select_plane(first->context, sample_at(first, 2, z), NULL);
    for (int y = 0; y < ny; y++)
        join_row(medium, first, y, 1, densities + (y + 1) * nx - 1);
    samples->select_plane(samples->context, sample_at(samples, 2, z), NULL);
    if (!medium->domain.axisymmetric)
        join_row(medium, samples, 0, (int)nx, densities + area + (ny - 1) * nx);
    if (medium->domain.dimensions < 3 || z < medium->domain.points[2] - 1)
        return;
    samples->select_plane(samples->context, 0, NULL);
    for (int y = 0; y < ny; y++)
        join_row(medium, samples, y, (int)nx, densities + 2 * area + y * nx);
}

static ins_paint paint_at(const float *fields, int64_t stride)
{
    return (ins_paint){.compressibility = fields[COMPRESSIBILITY * stride],
                       .density = fields[DENSITY * stride],
                       .loss_over_impedance = fields[LOSS * stride]};
}

static void tune(const stepped_medium *medium, const float *fields, int64_t stride, int count, bool loss,
                 float *values)
{
    const ins_materials *materials = &medium->media->materials;
    const ins_model *model = medium->model;
    const ins_tuning tuning = {materials->frequency, model->medium.alpha_power,
                               materials->drive_frequency > 0 ? model->dt : 0, model->c_ref};
    ins_paint last = {.density = 0};
    ins_tuned tuned = {0};
    for (int i = 0; i < count; i++) {
        const ins_paint paint = paint_at(fields + i, stride);
        if (paint.compressibility != last.compressibility || paint.density != last.density ||
            paint.loss_over_impedance != last.loss_over_impedance) {
            const ins_properties its = ins_properties_of(&paint);
            tuned = ins_tune(&tuning, its.speed, its.loss);
            last = paint;
        }
        values[i] = (float)(loss ? tuned.alpha_coeff : tuned.c0);
    }
}

static void derive_speed(const void *medium, const float *fields, int64_t stride, int count, float *values)
{
    tune(medium, fields, stride, count, false, values);
}

static void derive_loss(const void *medium, const float *fields, int64_t stride, int count, float *values)
{
    tune(medium, fields, stride, count, true, values);
}

/* Relaxation takes the speed and the loss as they are stated. */
static void derive_stated_speed(const void *medium, const float *fields, int64_t stride, int count,
                                float *values)
{
    (void)medium;
    for (int i = 0; i < count; i++)
        values[i] = 1 / sqrtf(fields[COMPRESSIBILITY * stride + i] * fields[DENSITY * stride + i]);
}

/* In dB / (MHz^y cm). */
static float coefficient(const struct ins_media *media, double loss, float exponent)
{
    return loss > 0
               ? (float)(loss / INS_DB_PER_CM) * powf((float)(1e6 / media->materials.frequency), exponent)
               : 0;
}

static void derive_stated_loss(const void *context, const float *fields, int64_t stride, int count,
                               float *values)
{
    const stepped_medium *medium = context;
    for (int i = 0; i < count; i++) {
        const ins_paint paint = paint_at(fields + i, stride);

        const float exponent =
            medium->exponent_means ? fields[EXPONENT * stride + i] : (float)medium->loss.exponent;
        values[i] = paint.loss_over_impedance > 0
                        ? coefficient(medium->media, ins_properties_of(&paint).loss, exponent)
                        : 0;
    }
}

static void add_means(stepped_medium *stepped, ins_recipe *recipe)
{
    const ins_metal_survey metals = ins_metals_of(stepped->media);
    if (ins_meets_metal(metals)) {
        stepped->metal =
            ins_metal_rule_for(metals, ins_media_points_on(stepped->media, &stepped->domain), false);
        recipe->means[recipe->mean_count++] = (ins_mean){LOSS, &ins_gas_tents[0], 0};
        recipe->means[recipe->mean_count++] = (ins_mean){B_ON_A, &ins_gas_tents[0], 0};
        stepped->metal_means =
            ins_add_metal_means(recipe, COMPRESSIBILITY, DENSITY, stepped->domain.dimensions);
        return;
    }
    for (int field = 0; field < FIELDS; field++) {
        const int part = field < STAGGERED_DENSITY ? field : DENSITY,
                  staggered = field < STAGGERED_DENSITY ? 0 : 1 << (field - STAGGERED_DENSITY);
        recipe->means[field] = (ins_mean){part, &stepped->rule->band, staggered};
        recipe->means[LOCAL + field] = (ins_mean){part, &local, staggered};
    }
    recipe->means[SURROUNDINGS] = (ins_mean){COMPRESSIBILITY, &surroundings, 0};
    recipe->mean_count = LOCAL + FIELDS;
}

static ins_status make_average(stepped_medium *stepped, const ins_laying *laying, ins_average **average,
                               ins_error *err)
{
    const ins_painting *painting = &ins_media_as_laid(stepped->media)->medium;
    const ins_mixer mixer = {mix_of, stepped};
    const bool rigid = stepped->media->has_rigid, exponents = isnan(stepped->loss.exponent);
    ins_recipe recipe = {.field_count = FIELDS + exponents,
                         .combine = combine,
                         .amend = join_ends,
                         .context = stepped,
                         .has_gas = stepped->gas_reflects && stepped->media->has_gas,
                         .has_rigid = rigid,
                         .has_solid = stepped->media->has_solid,
                         .filling = mix_of(stepped, stepped->fluid),
                         .read_often = !ins_is_uniform(painting)};
    add_means(stepped, &recipe);
    if (exponents) {
        stepped->exponent_means = recipe.mean_count;
        recipe.means[recipe.mean_count++] = (ins_mean){EXPONENT_TIMES_LOSS, &nearby, 0};
        recipe.means[recipe.mean_count++] = (ins_mean){LOSS, &nearby, 0};
    }
    stepped->rigid_means = rigid ? recipe.mean_count : 0;
    for (int i = 0; rigid && i < 4; i++)
        recipe.means[recipe.mean_count++] = ins_rigid_mean(1 << i >> 1);
    ins_lattice lattice;
    INS_TRY(make_lattice(stepped->rule, painting, mixer, &stepped->domain, laying, &lattice, err));
    INS_TRY(ins_add_scatterers(stepped->media, &stepped->domain, laying, COMPRESSIBILITY, &lattice, err));
    INS_TRY(ins_sampled_lattice(painting, mixer, &stepped->domain, laying, &stepped->samples, err));
    ins_domain end = stepped->domain;
    end.inner.size[0] = (int)ins_min(end.inner.size[0], 2);
    INS_TRY(ins_sampled_lattice(painting, mixer, &end, laying, &stepped->first_samples, err));
    INS_TAKE(laying->pool, stepped->row, stepped->samples.axis[0].count, err);
    return ins_average_create(&lattice, &recipe, laying, average, err);
}

ins_status ins_lay_for_stepping(const struct ins_media *media, const ins_domain *domain,
                                const ins_laying *laying, ins_model *model, ins_error *err)
{
    ins_medium *medium = &model->medium;
    const ins_loss_model loss =
        ins_choose_loss(media, domain, medium->no_dispersion || medium->no_absorption);
    const bool relaxes = loss.kind == INS_RELAXATION;
    const ins_properties background = ins_material_properties(&media->materials, 0);
    const ins_volume density = {.uniform = (float)background.density};
    const float exponent = isnan(loss.exponent) ? 2 : (float)loss.exponent;
    *medium = (ins_medium){.c0.uniform = (float)background.speed,
                           .rho0 = density,
                           .rho0_staggered = {density, density, density},
                           .nonlinear = media->materials.nonlinear,
                           .b_on_a.uniform = (float)background.b_on_a,
                           .loss = loss.kind,
                           .alpha_coeff.uniform = coefficient(media, background.loss, exponent),
                           .alpha_power = isnan(loss.exponent) ? 2 : loss.exponent,
                           .exponent.uniform = exponent};
    if (ins_is_uniform(&media->medium) && (loss.kind == INS_LOSSLESS || relaxes))
        return INS_OK;

    stepped_medium *stepped;
    ins_average *average;
    INS_TAKE(laying->pool, stepped, 1, err);
    *stepped = (stepped_medium){media,
                                .model = model,
                                .domain = *domain,
                                .loss = loss,
                                .fluid = ins_first_fluid(media),
                                .gas_reflects =
                                    !media->airborne && !media->exported && !media->materials.first_format};
    stepped->rule = choose_rule(stepped);
    INS_TRY(make_average(stepped, laying, &average, err));
    INS_TRY(ins_average_derived(average, relaxes ? derive_stated_speed : derive_speed, stepped, &medium->c0,
                                err));
    if (loss.kind != INS_LOSSLESS)
        INS_TRY(ins_average_derived(average, relaxes ? derive_stated_loss : derive_loss, stepped,
                                    &medium->alpha_coeff, err));
    if (ins_is_uniform(&media->medium))
        return INS_OK;
    if (stepped->exponent_means)
        INS_TRY(ins_average_field(average, EXPONENT, &medium->exponent, err));
    if (medium->nonlinear)
        INS_TRY(ins_average_field(average, B_ON_A, &medium->b_on_a, err));
    for (int axis = 0; axis < domain->dimensions; axis++)
        INS_TRY(ins_average_field(average, STAGGERED_DENSITY + axis, &medium->rho0_staggered[axis], err));
    ins_average_gas(average, &medium->gas_share);
    return ins_average_field(average, DENSITY, &medium->rho0, err);
}

static ins_mix pressure_of(const void *context, const ins_paint *paint)
{
    (void)context;
    return (ins_mix){{paint->pressure}};
}

static void copy_pressure(const void *context, const float *means, float *fields)
{
    (void)context;
    fields[0] = means[0];
}

ins_status ins_lay_initial_pressure(const struct ins_media *media, const ins_domain *domain,
                                    const ins_laying *laying, ins_model *model, ins_error *err)
{
    const ins_recipe recipe = {1, 1, {{0, &narrow.band, 0}}, .combine = copy_pressure};
    ins_lattice lattice;
    ins_average *average;
    INS_TRY(make_lattice(&narrow, &media->pressure, (ins_mixer){pressure_of, NULL}, domain, laying, &lattice,
                         err));
    INS_TRY(ins_average_create(&lattice, &recipe, laying, &average, err));
    return ins_average_field(average, 0, &model->p0, err);
}
