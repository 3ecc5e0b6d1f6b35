/* What a transducer's surface lies in. */
#include "base/stop.h"
#include "input/scene/transducer/head.h"
#include "input/scene/transducer/steps.h"

/* Soft tissues and water are within this ratio of each other's impedance. */
#define ALIKE 1.3
/* In grid points. A source that is nearer to a wall or a gas is 15 to 50 % off, or more. */
#define CLEARANCE 0.95

typedef struct {
    const ins_transducer_set *set;
    ins_matter fluid;
    unsigned barred; /* a bit for each kind of tissue that it may not lie in */
    bool embedded;
    enum { CLEAR, IN_TISSUE, ACROSS_BOUNDARY, IN_SILENCE } worst;
    ins_matter found;
    double position[3];
} survey;

static bool is_alike(const ins_matter *one, const ins_matter *other)
{
    const double ratio = one->speed * one->density / (other->speed * other->density);
    return ratio <= ALIKE && ratio >= 1 / ALIKE;
}

static void look(void *context, const double position[3], double size)
{
    survey *seen = context;
    const ins_matter there = ins_media_at(seen->set->media, position);
    const unsigned fault = there.silent     ? IN_SILENCE
                           : seen->embedded ? CLEAR
                           : seen->barred >> ins_media_material(seen->set->media, there.material)->tissue & 1
                               ? IN_TISSUE
                           : !is_alike(&there, &seen->fluid) ? ACROSS_BOUNDARY
                                                             : CLEAR;
    (void)size;
    if (fault <= seen->worst)
        return;
    seen->worst = fault;
    seen->found = there;
    for (int a = 0; a < 3; a++)
        seen->position[a] = position[a];
}

/* An imaging probe may well lie in the first layer of a scan. A bowl, or what has a target, belongs outside.
 */
static unsigned barred_tissues(const ins_transducer_set *set, const ins_element *element)
{
    const bool scanned = ins_has_scan(set->media),
               bowl = element->outline == INS_ROUND && element->curvature > 0;
    if (!ins_has_head(set->media))
        return 0;
    if (set->target.given || (scanned && bowl))
        return ~(1U << INS_NO_TISSUE);
    return scanned ? 1U << INS_BONE | 1U << INS_BRAIN : 0;
}

ins_status ins_check_contact(const ins_transducer_set *set, const ins_transducer *transducer, ins_error *err)
{
    /* A run that was paused in format 1 goes on as it began. */
    if ((transducer->pressure == 0 && transducer->focal_pressure == 0) || set->settings->resumed_format == 1)
        return INS_OK;
    const ins_element *elements = transducer->stated;
    survey seen = {set, .embedded = transducer->embedded || elements->outline == INS_POINT};
    seen.fluid = ins_transducer_fluid(set, transducer);
    seen.barred = barred_tissues(set, elements);
    const double panels = fmax(1, 40 / sqrt(transducer->count));
    for (int e = 0; e < transducer->count; e++) {
        INS_TRY(ins_check_stop(set->settings->stop, err));
        ins_element_visit(&elements[e], ins_setting_of(set->domain),
                          fmax(elements[e].outer, elements[e].height / 2) / panels, look, &seen);
    }
    if (seen.worst == CLEAR)
        return INS_OK;
    ins_node_explain(transducer->node, err, "lies in %s at (%.4g, %.4g, %.4g) mm",
                     ins_media_material_name(set->media, seen.found.material), 1e3 * seen.position[0],
                     1e3 * seen.position[1], 1e3 * seen.position[2]);
    if (err && seen.worst == IN_SILENCE)
        ins_explain(err,
                    "%s, which carries no sound; expected water or gel around it. In a scan, map the air "
                    "outside the body to water",
                    err->message);
    else if (err && seen.worst == IN_TISSUE)
        ins_explain(
            err,
            "%s; expected it outside the head. Move it back, or give \"embedded: true\" if that is meant",
            err->message);
    else if (err)
        ins_explain(err,
                    "%s, and elsewhere in %s; expected it in one fluid. Move it back, or give \"embedded: "
                    "true\" if that is meant",
                    err->message, ins_media_material_name(set->media, seen.fluid.material));
    return INS_EINPUT;
}

typedef struct {
    const ins_transducer_set *set;
    const ins_element *element;
    double size, close; /* of the surface, and of its part that lies close to a wall or a gas */
    int material;
} clearance;

/* A surface may end at a wall, so only what lies before and behind it counts. */
static void look_around(void *context, const double position[3], double size)
{
    clearance *seen = context;
    const ins_domain *domain = seen->set->domain;
    const int ways = 2 * (seen->element->outline == INS_POINT ? domain->dimensions : 1);
    seen->size += fabs(size);
    for (int way = 0; way < ways; way++) {
        const double *axis = ways > 2 ? ins_scene_axes.axis[way / 2] : seen->element->frame.axis[0];
        double at[3];
        for (int a = 0; a < 3; a++)
            at[a] = position[a] + (way % 2 ? -CLEARANCE : CLEARANCE) * domain->spacing * axis[a];
        at[1] = domain->axisymmetric ? fabs(at[1]) : at[1];
        const ins_matter there = ins_media_at(seen->set->media, at);
        if (there.silent) {
            seen->close += fabs(size);
            seen->material = there.material;
            return;
        }
    }
}

ins_status ins_check_clearance(const ins_transducer_set *set, const ins_transducer *transducer,
                               ins_error *err)
{
    if (!ins_media_has_silent(set->media) || transducer->pressure == 0 || set->settings->resumed_format)
        return INS_OK;
    clearance seen = {.set = set};
    const double panels = fmax(1, 8 / sqrt(transducer->count));
    for (seen.element = transducer->elements; seen.element < transducer->elements + transducer->count;
         seen.element++)
        ins_element_visit(seen.element, ins_setting_of(set->domain),
                          fmax(seen.element->outer, seen.element->height / 2) / panels, look_around, &seen);
    if (seen.close <= 0.1 * seen.size)
        return INS_OK;
    return ins_node_fail(
        transducer->node, err,
        "lies within %.3g mm of %s, so the grid would blur the two and get its output wrong; "
        "expected more liquid or tissue between them, or a finer grid. A baffle or a backing needs no "
        "region, as "
        "\"pressure\" is already what the face sends forward",
        1e3 * CLEARANCE * set->domain->spacing, ins_media_material_name(set->media, seen.material));
}

typedef struct {
    const ins_transducer_set *set;
    const double *beam;
    ins_matter fluid;
    double size, volume; /* sums over the surface: of 1, and of 1 / density */
} weighing;

/* The surface and an interface are both blurred, together over about 1.6 spacings. */
static void weigh(void *context, const double position[3], double size)
{
    enum { PARTS = 16 };
    weighing *sums = context;
    const ins_domain *domain = sums->set->domain;
    size = fabs(size) * (domain->axisymmetric && position[1] > 0 ? position[1] : 1);
    for (int i = 0; i < PARTS; i++) {
        double at[3];
        for (int a = 0; a < 3; a++)
            at[a] = position[a] + ((i + 0.5) / PARTS - 0.5) * 1.6 * domain->spacing * sums->beam[a];
        const ins_matter there = ins_media_at(sums->set->media, at);
        sums->size += size;
        sums->volume +=
            size / (!there.silent && is_alike(&there, &sums->fluid) ? there : sums->fluid).density;
    }
}

double ins_density_around(const ins_transducer_set *set, const ins_element *element, ins_matter fluid)
{
    const double half = fmax(element->outer, element->height / 2);
    const uint64_t near = ins_media_near(set->media, element->frame.origin, 2 * half + set->domain->spacing);
    if (!(near & (near - 1)) || set->settings->resumed_format == 1)
        return fluid.density;
    weighing sums = {set, element->frame.axis[0], .fluid = fluid};
    ins_element_visit(element, ins_setting_of(set->domain), half / fmax(1, 8 / sqrt(set->element_count)),
                      weigh, &sums);
    return sums.volume > 0 ? sums.size / sums.volume : fluid.density;
}
