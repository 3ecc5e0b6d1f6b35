#include "input/scene/medium/airborne.h"

/* Whether all that is denser than the gas reflects over 98 % of its pressure. */
static bool only_reflects(const struct ins_media *media)
{
    const ins_materials *materials = &media->materials;
    double hardest_gas = 0, softest = INFINITY;
    for (const ins_material *each = materials->used; each < materials->used + materials->used_count; each++)
        if (each->gas)
            hardest_gas = fmax(hardest_gas, each->its.speed * each->its.density);
        else
            softest = fmin(softest, each->least_impedance);
    return hardest_gas > 0 && softest > 100 * hardest_gas;
}

bool ins_choose_walls_in_gas(struct ins_media *media)
{
    ins_materials *materials = &media->materials;
    const bool walls = media->airborne && media->has_dense && !media->has_solid && !media->exported &&
                       !materials->first_format && only_reflects(media);
    if (walls == media->dense_is_rigid)
        return false;
    media->dense_is_rigid = walls;
    for (ins_material *each = materials->used; each < materials->used + materials->used_count; each++)
        if (walls ? !each->gas && !each->rigid : each->taken_as_rigid)
            each->rigid = each->taken_as_rigid = walls;
    const ins_palette *palette = &media->medium.palette;
    media->has_rigid = false;
    for (ins_paint *paint = palette->paints; paint < palette->paints + palette->count; paint++) {
        paint->rigid = !paint->gas && (walls || materials->used[paint->material].rigid);
        media->has_rigid |= paint->rigid;
    }
    return true;
}
