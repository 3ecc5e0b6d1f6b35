/* What a scene's medium holds, for the files of this folder. */
#ifndef INS_SCENE_MEDIUM_STATE_H
#define INS_SCENE_MEDIUM_STATE_H

#include "input/scene/medium/region_tree.h"
#include "problem/medium/metal.h"

struct ins_media {
    const ins_document *document;
    const ins_node *node; /* may be NULL */
    ins_materials materials;
    ins_painting medium, pressure;
    ins_region_tree tree;        /* of the medium */
    struct ins_media *thickened; /* a copy with the rigid walls as they were last laid; may be NULL */
    bool other_sound;            /* an initial pressure, or a caller's source at another frequency */
    bool single_frequency;       /* linear, with a continuous drive */
    double exponent;             /* as the scene sets it; NaN if it does not */
    bool exported;
    bool has_gas, has_rigid, has_dense; /* some paints are, or are neither */
    float lightest, heaviest;           /* of those that are neither, without stray metal */
    double fastest;                     /* of those, if there is stray metal; otherwise 0 */
    bool has_solid;
    uint64_t beyond;          /* a bit for each material that is known to lie outside the domain */
    ins_metal_survey metals;  /* among the fluids in the domain */
    bool airborne;            /* the sound travels in a gas, which so is more than a reflector */
    bool dense_is_rigid;      /* and all other matter is taken as a wall */
    int unlabelled;           /* the material of a CT's soft tissue, or -1 */
    const ins_region *labels; /* the last volume of them, if there is such tissue to name */
};

const ins_paint *ins_media_paint_at(const struct ins_media *media, const double position[3]);

static inline ins_laying ins_laying_on(const struct ins_media *media, const ins_domain *domain, int threads)
{
    return (ins_laying){{domain->points[0], domain->points[1], domain->points[2]},
                        threads > 1 ? threads : 1,
                        media->document->stop,
                        media->document->pool};
}

/* In a gas, metal is rigid or refused, unless the scene is exported. */
static inline ins_metal_survey ins_metals_of(const struct ins_media *media)
{
    return (media->airborne && media->exported) || media->materials.first_format ? (ins_metal_survey){0}
                                                                                 : media->metals;
}

static inline bool ins_is_stray_metal(const struct ins_media *media, const ins_paint *paint)
{
    return media->beyond & ins_material_bit(paint->material) && !paint->rigid && paint->shear_speed == 0 &&
           sqrtf(paint->density / paint->compressibility) >= INS_METAL_IMPEDANCE;
}

/* The mix of a paint that only reflects; false for any other. */
static inline bool ins_wall_mix(const ins_paint *paint, bool gas_reflects, ins_mix *mix)
{
    *mix = (ins_mix){{[INS_MIX_GAS] = paint->gas && gas_reflects, [INS_MIX_RIGID] = paint->rigid}};
    return paint->rigid || (paint->gas && gas_reflects);
}

/* The first paint, from the background on, that is a fluid with sound in it; failing that, water. */
static inline const ins_paint *ins_first_fluid(const struct ins_media *media)
{
    static const ins_paint water = {.compressibility = 1 / 2.25e9F, .density = 1000};
    const ins_palette *palette = &media->medium.palette;
    for (const ins_paint *paint = palette->paints; paint < palette->paints + palette->count; paint++)
        if (!paint->rigid && paint->shear_speed == 0 && (!paint->gas || media->airborne))
            return paint;
    return &water;
}

#endif
