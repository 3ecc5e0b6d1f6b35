/* A scene's thermal values on a grid. They are plain means over cells, since heat has no band to keep to. */
#include "input/scene/medium/media.h"

#include "input/scene/medium/lattices.h"
#include "input/scene/medium/state.h"
#include "problem/medium/average.h"

enum { CAPACITY, PERFUSION, RESISTIVITY, LOSS, HEATING_LOSS };
enum { CONDUCTIVITY_FIELD = RESISTIVITY, SHARE_FIELD = CONDUCTIVITY_FIELD + 3, FIELDS };

/* The band-limited loss, and so the heating, ripples out to 8 points from where it is stated. */
static const ins_weighting cell = {INS_FLAT, .reach = 0.5}, nearby = {INS_SPIKE, .reach = 8};

ins_status ins_media_check_thermal(const ins_media *media, ins_error *err)
{
    for (int i = 0; i < media->materials.used_count; i++) {
        const ins_material *material = &media->materials.used[i];
        if (!material->name_only && isnan(material->thermal.conductivity + material->thermal.heat_capacity))
            return ins_node_fail(media->node, err,
                                 "has the material %.60s, which lacks the key \"%s\" that heating needs. "
                                 "Under \"materials\", give it "
                                 "\"conductivity\" and \"heat_capacity\", or make it \"like\" a tissue",
                                 material->name,
                                 isnan(material->thermal.conductivity) ? "conductivity" : "heat_capacity");
    }
    return INS_OK;
}

static ins_mix thermal_mix(const void *materials, const ins_paint *paint)
{
    const ins_thermal *its = &((const ins_materials *)materials)->used[paint->made_of].thermal;
    return (ins_mix){{[CAPACITY] = (float)(paint->density * its->heat_capacity),
                      [PERFUSION] = (float)its->perfusion,
                      [RESISTIVITY] = (float)(1 / its->conductivity),
                      [LOSS] = paint->loss_over_impedance,
                      [HEATING_LOSS] = (float)(paint->loss_over_impedance * its->heat_share)}};
}

static void combine(const void *context, const float *means, float *fields)
{
    (void)context;
    fields[CAPACITY] = means[CAPACITY];
    fields[PERFUSION] = means[PERFUSION];
    for (int axis = 0; axis < 3; axis++)
        fields[CONDUCTIVITY_FIELD + axis] = 1 / means[CONDUCTIVITY_FIELD + axis];
    fields[SHARE_FIELD] =
        means[SHARE_FIELD] < means[SHARE_FIELD + 1] ? means[SHARE_FIELD] / means[SHARE_FIELD + 1] : 1;
}

ins_status ins_media_lay_thermal(const ins_media *media, const ins_domain *domain, int threads,
                                 ins_thermal_volumes *out, ins_error *err)
{
    INS_TRY(ins_media_check_thermal(media, err));
    bool shares = false;
    for (int i = 0; i < media->materials.used_count; i++)
        shares |= media->materials.used[i].thermal.heat_share < 1;
    const ins_weighting *for_share = shares ? &nearby : &cell;
    const ins_recipe recipe = {FIELDS + 1,
                               FIELDS,
                               {{CAPACITY, &cell, 0},
                                {PERFUSION, &cell, 0},
                                {RESISTIVITY, &cell, 1},
                                {RESISTIVITY, &cell, 2},
                                {RESISTIVITY, &cell, 4},
                                {HEATING_LOSS, for_share, 0},
                                {LOSS, for_share, 0}},
                               .combine = combine};
    const ins_laying laying = ins_laying_on(media, domain, threads);
    ins_volume *volumes[FIELDS] = {&out->capacity,        &out->perfusion,       &out->conductivity[0],
                                   &out->conductivity[1], &out->conductivity[2], &out->heat_share};
    ins_lattice lattice;
    ins_average *average;
    INS_TRY(ins_painting_lattice(&ins_media_as_laid(media)->medium,
                                 (ins_mixer){thermal_mix, &media->materials}, domain, &laying, &lattice,
                                 err));
    INS_TRY(ins_average_create(&lattice, &recipe, &laying, &average, err));
    out->heat_share = (ins_volume){.uniform = 1};
    for (int field = 0; field < FIELDS - !shares; field++)
        INS_TRY(ins_average_field(average, field, volumes[field], err));
    return INS_OK;
}
