/* Rayleigh's integral in free water: a lossless, linear fluid with the speed that is found at the transducer.
 */
#include "base/os/parallel.h"
#include "base/stop.h"
#include "input/scene/transducer/steps.h"

#include <stdlib.h>

/* The integral from one element to a point, and the parts of its mean distance. */
typedef struct {
    const double *point;
    bool planar;
    double wavenumber;
    double real, imaginary, distance, size;
} path_sum;

/* Without their common phase, k exp(-ikr) / (2 pi r) and the first two terms of k H0(kr) / 2 for large kr. */
static void add_path(void *context, const double position[3], double size)
{
    path_sum *sum = context;
    const double r = ins_distance(position, sum->point), k = sum->wavenumber;
    sum->distance += fabs(size) * r;
    sum->size += fabs(size);
    if (k == 0)
        return;
    const double gain = size * (sum->planar ? sqrt(k / (2 * INS_PI * r)) : k / (2 * INS_PI * r));
    const double lag = k * r - (sum->planar ? 1 / (8 * k * r) : 0);
    sum->real += gain * cos(lag);
    sum->imaginary -= gain * sin(lag);
}

static path_sum sum_paths(const ins_transducer_set *set, const ins_element *element, const double point[3],
                          double speed)
{
    const double frequency = set->wave->frequency, size = fmax(element->outer, element->height / 2);
    path_sum sum = {point, ins_setting_of(set->domain) == INS_IN_PLANE,
                    .wavenumber = 2 * INS_PI * frequency / speed};
    const double spacing = sum.wavenumber > 0 ? speed / frequency / 4 : size / 16;
    ins_element_visit(element, sum.planar ? INS_IN_PLANE : INS_IN_SPACE, fmax(spacing, size / 1000), add_path,
                      &sum);
    return sum;
}

/* Adds the element's field to a complex sum, and gives its amplitude. */
static double add_field(const ins_transducer_set *set, const ins_element *element, const path_sum *paths,
                        double field[2])
{
    const double size = element->amplitude * hypot(paths->real, paths->imaginary);
    const double phase = atan2(paths->imaginary, paths->real) + ins_carrier_phase(set, element);
    field[0] += size * cos(phase);
    field[1] += size * sin(phase);
    return fabs(size);
}

ins_matter ins_transducer_fluid(const ins_transducer_set *set, const ins_transducer *transducer)
{
    return ins_element_fluid(set, transducer->stated);
}

double ins_free_water_amplitude(const ins_transducer_set *set, const double position[3])
{
    double field[2] = {0};
    for (const ins_transducer *each = set->transducers; each < set->transducers + set->count; each++) {
        const double speed = ins_transducer_fluid(set, each).speed;
        for (const ins_element *element = each->elements; element < each->elements + each->count; element++)
            if (element->amplitude != 0) {
                const path_sum paths = sum_paths(set, element, position, speed);
                add_field(set, element, &paths, field);
            }
    }
    return hypot(field[0], field[1]);
}

typedef struct {
    const ins_transducer_set *set;
    const ins_transducer *transducer;
    double speed;
    path_sum *paths;
} focusing;

static void focus_elements(void *context, int64_t first, int64_t end, int thread)
{
    const focusing *work = context;
    const ins_transducer *transducer = work->transducer;
    (void)thread;
    for (int64_t e = first; e < end && !ins_stop_requested(work->set->settings->stop); e++) {
        const path_sum *paths = &work->paths[e];
        work->paths[e] = sum_paths(work->set, &transducer->stated[e], transducer->focus, work->speed);
        transducer->times_to_focus[e] = paths->distance / paths->size / work->speed;
        transducer->elements[e].delay -= transducer->steered ? transducer->times_to_focus[e] : 0;
    }
}

/* Steers the elements, and gives the amplitude at the focus for a pressure of 1; 0 if they cancel there. */
static ins_status find_gain(const ins_transducer_set *set, const ins_transducer *transducer, double *gain,
                            ins_error *err)
{
    focusing work = {set, transducer, ins_transducer_fluid(set, transducer).speed,
                     calloc((size_t)transducer->count, sizeof(path_sum))};
    if (!work.paths)
        return ins_fail(err, INS_ENOMEM, "too little memory to focus a transducer");
    ins_parallel_for(set->settings->placement.threads, transducer->count, focus_elements, &work);
    double field[2] = {0}, in_phase = 0;
    for (int e = 0; e < transducer->count; e++)
        in_phase += add_field(set, &transducer->elements[e], &work.paths[e], field);
    free(work.paths);
    *gain = hypot(field[0], field[1]);
    *gain = isfinite(*gain) && *gain > 1e-3 * in_phase ? *gain : 0;
    return ins_check_stop(set->settings->stop, err);
}

ins_status ins_focus_in_water(const ins_transducer_set *set, ins_transducer *transducer, bool stands_in,
                              ins_error *err)
{
    double gain = 0;
    transducer->pressure = transducer->stated_pressure;
    for (int e = 0; e < transducer->count; e++)
        transducer->elements[e] = transducer->stated[e];
    if (stands_in)
        return INS_OK;
    if (transducer->has_focus)
        INS_TRY(find_gain(set, transducer, &gain, err));
    if (transducer->focal_pressure > 0 && gain == 0)
        return ins_node_fail(ins_node_find(transducer->node, "focal_pressure"), err,
                             "cannot be met: the elements cancel at the focus, or it lies on one of them");
    if (transducer->focal_pressure > 0) {
        transducer->pressure = transducer->focal_pressure / gain;
        ins_say(set->settings->log, INS_LOG_INFO,
                "Surface   %.5g kPa on transducer %d, for %.5g kPa at its focus", 1e-3 * transducer->pressure,
                (int)(transducer - set->transducers) + 1, 1e-3 * transducer->focal_pressure);
    }
    transducer->free_water_pressure = fabs(transducer->pressure) * gain;
    for (int e = 0; e < transducer->count; e++)
        transducer->elements[e].amplitude *= transducer->pressure;
    return INS_OK;
}
