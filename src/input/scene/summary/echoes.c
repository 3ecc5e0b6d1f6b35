#include "input/scene/summary/echoes.h"

#include "base/numbers.h"

#include <stdlib.h>

#define MOST_CHANGE 0.05 /* of a peak */
#define SETTLED 0.01     /* a front below this share of the highest peak is none */
#define WEAK 0.1         /* the reflection between soft tissues, or those and water */
#define MOST_GAIN 2      /* of an echo that a curved surface focuses */
#define CONVERGING 0.25  /* a pulse on its way to a focus has more than this share of the peak so far */

double ins_strongest_reflection(const ins_outcome *outcome)
{
    const ins_media *media = outcome->set->media;
    double least = INFINITY, most = 0, slowest, fastest;
    for (int m = 0; m < ins_media_material_count(media); m++) {
        const ins_material *material = ins_media_material(media, m);
        if (isnan(outcome->peaks[m][INS_PEAK_PRESSURE].value))
            continue;
        least = fmin(least, material->least_impedance);
        most = fmax(most, material->its.speed * material->its.density);
    }
    ins_media_speeds(media, &slowest, &fastest);
    const double ratio = fmax(most / least, fastest / slowest), reflection = (ratio - 1) / (ratio + 1);
    return ins_media_has_silent(media) ? 1 : reflection > MOST_CHANGE ? reflection : 0;
}

static void cover(ins_bounds *box, const double index[3], const double margin[3])
{
    for (int a = 0; a < 3; a++) {
        box->low[a] = fmin(box->low[a], index[a] - margin[a]);
        box->high[a] = fmax(box->high[a], index[a] + margin[a]);
    }
}

static void cover_position(ins_bounds *box, const ins_domain *domain, const double position[3])
{
    double index[3];
    ins_domain_locate(domain, position, index);
    cover(box, index, (double[3]){1, 1, 1});
}

static void cover_interfaces(ins_bounds *box, const ins_transducer_set *set)
{
    enum { CELLS = 24 }; /* along each axis */
    const ins_domain *domain = set->domain;
    ins_voxel_frame frame;
    double voxel_to_scene[3][4];
    const bool anywhere = ins_media_scatters(set->media) || ins_media_material_count(set->media) > 64 ||
                          ins_media_scan(set->media, &frame, voxel_to_scene);
    for (int cell = 0; cell < pow(CELLS, domain->dimensions); cell++) {
        double index[3] = {0}, half[3] = {0}, position[3];
        for (int a = 0, rest = cell; a < 3 && a < domain->dimensions; a++, rest /= CELLS) {
            half[a] = 0.5 * domain->inner.size[a] / CELLS;
            index[a] = domain->inner.first[a] - 0.5 + (2 * (rest % CELLS) + 1) * half[a];
        }
        ins_domain_point(domain, index, position);
        const double radius = domain->spacing * ins_distance(half, (double[3]){0});
        const uint64_t held = anywhere ? UINT64_MAX : ins_media_near(set->media, position, radius);
        if (held & (held - 1))
            cover(box, index, half);
    }
}

/* In grid points, the box around the transducers, the interfaces, the peaks and the target. Sound that has
 * left it does not come back, except across the axis of symmetry or around a periodic grid. Another source
 * than the transducers may lie anywhere. */
static ins_bounds box_of_echoes(const ins_outcome *outcome, bool anywhere)
{
    const ins_transducer_set *set = outcome->set;
    const ins_domain *domain = set->domain;
    ins_bounds box = {0};
    for (int a = 0; a < 3; a++) {
        const bool periodic = anywhere || domain->pml[a] == 0, radial = domain->axisymmetric && a == 1;
        box.low[a] = periodic || radial ? -INFINITY : INFINITY;
        box.high[a] = periodic ? INFINITY : -INFINITY;
    }
    for (const ins_transducer *each = set->transducers; each < set->transducers + set->count; each++)
        for (const ins_element *element = each->elements; element < each->elements + each->count; element++) {
            const ins_bounds its = ins_element_extent(element, ins_setting_of(domain));
            for (int c = 0; c < 8; c++)
                cover_position(&box, domain,
                               (double[3]){(c & 1 ? its.high : its.low)[0], (c & 2 ? its.high : its.low)[1],
                                           (c & 4 ? its.high : its.low)[2]});
        }
    cover_interfaces(&box, set);
    for (int m = 0; m < ins_media_material_count(set->media); m++)
        if (!isnan(outcome->peaks[m][INS_PEAK_PRESSURE].value))
            cover(&box, outcome->peaks[m][INS_PEAK_PRESSURE].index, (double[3]){1, 1, 1});
    if (set->target.given)
        cover_position(&box, domain, set->target.position);
    return box;
}

/* Of the part of a box that lies in the domain, in m. */
static double diagonal_of(const ins_bounds *box, const ins_domain *domain)
{
    double diagonal = 0;
    for (int a = 0; a < 3 && a < domain->dimensions; a++) {
        const int first = domain->inner.first[a], last = first + domain->inner.size[a] - 1;
        const double side = fmin(box->high[a], last) - fmax(box->low[a], first);
        diagonal = hypot(diagonal, domain->axisymmetric && a == 1 ? 2 * side : side);
    }
    return diagonal * domain->spacing;
}

static bool lies_in(const ins_bounds *box, int axis, int index)
{
    return index >= box->low[axis] && index <= box->high[axis];
}

typedef struct {
    float cosine, sine; /* of the tone in the last step */
    ins_bounds box;
    float largest[2]; /* outside the box, and in it */
} departure;

static ins_status find_departure(void *context, const ins_slab_view *view, ins_error *err)
{
    (void)err;
    departure *found = context;
    const ins_box *inner = &view->result->domain->inner;
    for (int z = view->planes.first; z < view->planes.end; z++)
        for (int y = inner->first[1]; y < inner->first[1] + inner->size[1]; y++) {
            const float *rows[INS_MAX_CHANNELS];
            for (int c = 0; c < INS_MAX_CHANNELS; c++)
                rows[c] = ins_view_at(view, c, inner->first[0], y, z);
            const bool row_inside = lies_in(&found->box, 1, y) && lies_in(&found->box, 2, z);
            for (int x = 0; x < inner->size[0]; x++) {
                float *largest = &found->largest[row_inside && lies_in(&found->box, 0, inner->first[0] + x)];
                *largest = fmaxf(*largest,
                                 fabsf(rows[0][x] * found->cosine - rows[1][x] * found->sine - rows[2][x]));
            }
        }
    return INS_OK;
}

/* The last field of a settled tone is that of its amplitude and phase. Where a front has passed during the
 * window, they differ by about half its height. A front that has left the box adds to no peak, but may make a
 * new one. So it counts as that change of a peak which it can just reach. */
static ins_status find_front(const ins_outcome *outcome, ins_bounds box, double *height, ins_error *err)
{
    const ins_model *model = &outcome->problem->model;
    ins_grid_result result = outcome->exposure.result;
    result.channels[result.count++] = (ins_channel){INS_P, INS_FINAL, INS_AS_IT_IS, NULL};
    const double angle =
        2 * INS_PI * model->recording.frequency * model->dt * (double)(ins_sim_steps_done(result.sim) - 1);
    departure found = {(float)cos(angle), (float)sin(angle), box, {0}};
    INS_TRY(ins_sweep(&result, (ins_range){0, result.domain->points[2]}, find_departure, &found, err));
    *height = 2 * fmax(found.largest[1], MOST_GAIN * MOST_CHANGE * found.largest[0]);
    return INS_OK;
}

/* An echo of a drive that goes on adds to every peak. Only a linear tone shows where its fronts are.
 * Otherwise a strong echo must have crossed the box and come back. A weak one is let go: by now it is past
 * every focus, so it spreads as it travels. */
static ins_status bound_lasting(const ins_outcome *outcome, ins_sound_left sound, double *needed,
                                ins_error *err)
{
    const ins_transducer_set *set = outcome->set;
    const int count = ins_media_material_count(set->media);
    const double reflection = sound.may_focus ? 1 : ins_strongest_reflection(outcome);
    const ins_request *request = &outcome->problem->request;
    const ins_bounds box =
        box_of_echoes(outcome, sound.may_focus || request->has_p0 || !ins_is_the_source(set, request));
    double highest = 0,
           front = reflection > WEAK && sound.path < 2 * diagonal_of(&box, set->domain) ? INFINITY : 0;
    for (int m = 0; m < count; m++)
        highest = fmax(highest, outcome->peaks[m][INS_PEAK_PRESSURE].value);
    if (outcome->exposure.result.phasor)
        INS_TRY(find_front(outcome, box, &front, err));
    for (int m = 0; m <= count; m++)
        needed[m] = front < SETTLED * highest ? 0 : fmin(front, reflection * highest) / MOST_CHANGE;
    return INS_OK;
}

/* What is left of a pulse in a material may yet meet its own echo there, and a curved surface may focus that:
 * it is allowed to double. Any other material gets at most the echo. */
static ins_status bound_pulse(const ins_outcome *outcome, ins_sound_left sound, double *needed,
                              ins_error *err)
{
    const double reflection = ins_strongest_reflection(outcome);
    const int count = ins_media_material_count(outcome->set->media);
    ins_peak(*left)[INS_FIGURES] = malloc((size_t)count * sizeof *left);
    if (!left)
        return ins_fail(err, INS_ENOMEM, "too little memory to find the echoes");
    ins_exposure last = {.result = outcome->exposure.result};
    last.result.count = INS_SQUARES;
    last.result.channels[INS_HIGHS] = last.result.channels[INS_LOWS] =
        (ins_channel){INS_P, INS_FINAL, INS_SIGNED_SQUARE, NULL};
    const ins_status status = ins_find_peaks(&last, ins_media_as_laid(outcome->set->media), left, err);
    double echo = 0;
    for (int m = 0; status == INS_OK && m < count; m++)
        echo = fmax(echo, sound.may_focus ? left[m][INS_PEAK_PRESSURE].value / CONVERGING
                                          : fmin(left[m][INS_PEAK_PRESSURE].value,
                                                 reflection * outcome->peaks[m][INS_PEAK_PRESSURE].value));
    for (int m = 0; status == INS_OK && m < count; m++)
        needed[m] =
            fmax(echo, (1 + MOST_GAIN * reflection) * left[m][INS_PEAK_PRESSURE].value) / (1 + MOST_CHANGE);
    needed[count] = echo / (1 + MOST_CHANGE);
    free(left);
    return status;
}

ins_status ins_bound_echoes(const ins_outcome *outcome, ins_sound_left sound, double *needed, ins_error *err)
{
    return (sound.driven ? bound_lasting : bound_pulse)(outcome, sound, needed, err);
}
