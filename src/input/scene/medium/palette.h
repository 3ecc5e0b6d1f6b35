/* Every kind of matter in a medium, by number. A shape or a voxel holds only the number of its paint. */
#ifndef INS_SCENE_MEDIUM_PALETTE_H
#define INS_SCENE_MEDIUM_PALETTE_H

#include "input/scene/medium/materials.h"
#include "problem/medium/lattice.h"

typedef struct {
    /* In the form in which time stepping averages them. An initial pressure has only the first. */
    union {
        float compressibility, pressure;
    };
    float density, loss_over_impedance, b_on_a;
    float exponent;
    float shear_speed, shear_loss; /* 0 in a fluid */
    float gap;          /* in a solid, the share of a voxel that it leaves to the fluid beside it */
    int32_t hounsfield; /* in a CT; otherwise 0 */
    int32_t label;      /* in a volume of labels */
    int16_t material;   /* that it counts as */
    int16_t made_of;    /* the material whose thermal values and scatterers it has */
    bool gas, rigid;
    bool graded; /* one of a volume's many values, which pass into one another */
} ins_paint;

typedef struct {
    int count, room;
    ins_paint *paints;
} ins_palette;

/* Makes room for `more` paints, which may move those that there are. */
ins_status ins_palette_reserve(ins_palette *palette, int64_t more, ins_pool *pool, ins_error *err);

/* Gives the new paint's number. */
static inline int ins_palette_add(ins_palette *palette, ins_paint paint)
{
    palette->paints[palette->count] = paint;
    return palette->count++;
}

/* A paint of a used material: with its own properties, and with others. */
ins_paint ins_paint_of(const ins_materials *materials, int material);
ins_paint ins_paint_with(const ins_materials *materials, int material, ins_properties its);

ins_properties ins_properties_of(const ins_paint *paint);

/* Loss over impedance is in proportion to the imaginary compressibility. This impedance has a floor, which
 * keeps a gas's loss from swamping that of its neighbours. */
double ins_loss_impedance(double speed, double density);

/* Turns paints into what one solver averages. */
typedef struct {
    ins_mix (*mix_of)(const void *context, const ins_paint *paint);
    const void *context;
} ins_mixer;

/* One thread's recent mixes. A palette may have a paint for each voxel, so not all are kept. Starts zeroed.
 */
enum { INS_CACHED_MIXES = 4096 };
typedef struct {
    const ins_palette *palette;
    ins_mixer mixer;
    int32_t held[INS_CACHED_MIXES]; /* a paint's number plus 1 */
    ins_mix mixes[INS_CACHED_MIXES];
} ins_mix_cache;

/* Valid until the next call. */
static inline const ins_mix *ins_cached_mix(ins_mix_cache *cache, int paint)
{
    const int slot = paint & (INS_CACHED_MIXES - 1);
    if (cache->held[slot] != paint + 1) {
        cache->held[slot] = paint + 1;
        cache->mixes[slot] = cache->mixer.mix_of(cache->mixer.context, &cache->palette->paints[paint]);
    }
    return &cache->mixes[slot];
}

#endif
