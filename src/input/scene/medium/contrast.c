#include "input/scene/medium/contrast.h"

#define LIGHT 700 /* kg/m^3; lung is lighter, and any other tissue heavier */
/* The second lets the densest bone lie beside fat. */
#define GREAT_BESIDE_LIGHT 2
#define GREAT 2.9
#define GREATEST 26

typedef struct {
    const ins_material *lightest, *heaviest;
} extremes;

static extremes find_extremes(const struct ins_media *media, double below_impedance)
{
    extremes found = {0};
    for (int m = 0; m < media->materials.used_count; m++) {
        const ins_material *each = &media->materials.used[m];
        if (each->silent || each->name_only || each->shear_speed > 0 || media->beyond & ins_material_bit(m) ||
            each->its.speed * each->its.density >= below_impedance)
            continue;
        if (!found.lightest || each->its.density < found.lightest->its.density)
            found.lightest = each;
        if (!found.heaviest || each->its.density > found.heaviest->its.density)
            found.heaviest = each;
    }
    return found;
}

static double ratio(extremes found)
{
    return found.lightest ? found.heaviest->its.density / found.lightest->its.density : 1;
}

float ins_great_contrast(const struct ins_media *media)
{
    const extremes soft = find_extremes(media, INS_METAL_IMPEDANCE), all = find_extremes(media, INFINITY);
    const bool has_light = soft.lightest && soft.lightest->its.density < LIGHT;
    return (has_light ? ratio(all) > GREAT_BESIDE_LIGHT : ratio(soft) > GREAT) ? (float)ratio(all) : 0;
}

ins_status ins_check_contrast(const struct ins_media *media, const ins_problem *problem, ins_error *err)
{
    const extremes all = find_extremes(media, INFINITY);
    if (!all.lightest || ins_metals_of(media).contrast <= GREATEST || problem->settings.resumed_format)
        return INS_OK;
    return ins_node_fail(
        media->node, err,
        "has %s, which is %.3g times as dense as %s, and a grid would pass several times too "
        "much sound between them; expected at most %d times. If only the echo matters, make "
        "the first \"rigid\"%s",
        all.heaviest->name, ratio(all), all.lightest->name, GREATEST,
        media->airborne ? "" : " or the second \"air\"");
}
