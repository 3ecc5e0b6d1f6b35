#include "input/scene/summary/echoes.h"

#include "base/numbers.h"

#include <stdlib.h>

#define MOST_CHANGE 0.05 /* of a peak */
#define SETTLED 0.01     /* a front below this share of the highest peak is none */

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

typedef struct {
    float cosine, sine; /* of the tone in the last step */
    float largest;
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
            for (int x = 0; x < inner->size[0]; x++)
                found->largest = fmaxf(found->largest, fabsf(rows[0][x] * found->cosine -
                                                             rows[1][x] * found->sine - rows[2][x]));
        }
    return INS_OK;
}

/* The last field of a settled tone is that of its amplitude and phase. Where a front has passed during the
 * window, they differ by about half its height. */
static ins_status find_front(const ins_outcome *outcome, double *height, ins_error *err)
{
    const ins_model *model = outcome->model;
    ins_grid_result result = outcome->exposure.result;
    result.channels[result.count++] = (ins_channel){INS_P, INS_FINAL, INS_AS_IT_IS, NULL};
    const double angle =
        2 * INS_PI * model->recording.frequency * model->dt * (double)(ins_sim_steps_done(result.sim) - 1);
    departure found = {(float)cos(angle), (float)sin(angle), 0};
    INS_TRY(ins_sweep(&result, (ins_range){0, result.domain->points[2]}, find_departure, &found, err));
    *height = 2 * found.largest;
    return INS_OK;
}

/* An echo of a drive that goes on adds to every peak. */
static ins_status bound_lasting(const ins_outcome *outcome, double reflection, double *needed, ins_error *err)
{
    const int count = ins_media_material_count(outcome->set->media);
    double highest = 0, front = INFINITY;
    for (int m = 0; m < count; m++)
        highest = fmax(highest, outcome->peaks[m][INS_PEAK_PRESSURE].value);
    if (outcome->exposure.result.phasor)
        INS_TRY(find_front(outcome, &front, err));
    for (int m = 0; m <= count; m++)
        needed[m] = front < SETTLED * highest ? 0 : fmin(front, reflection * highest) / MOST_CHANGE;
    return INS_OK;
}

/* What is left of a pulse in a material may yet meet its own echo there, and a curved surface may focus that:
 * it is allowed to double. Any other material gets at most the echo. */
static ins_status bound_pulse(const ins_outcome *outcome, double reflection, double *needed, ins_error *err)
{
    const int count = ins_media_material_count(outcome->set->media);
    ins_peak(*left)[INS_FIGURES] = malloc((size_t)count * sizeof *left);
    if (!left)
        return ins_fail(err, INS_ENOMEM, "too little memory to find the echoes");
    ins_exposure last = {.result = outcome->exposure.result};
    last.result.count = INS_SQUARES;
    last.result.channels[INS_HIGHS] = last.result.channels[INS_LOWS] =
        (ins_channel){INS_P, INS_FINAL, INS_SIGNED_SQUARE, NULL};
    const ins_status status = ins_find_peaks(&last, outcome->set->media, left, err);
    double echo = 0;
    for (int m = 0; status == INS_OK && m < count; m++)
        echo = fmax(echo, fmin(left[m][INS_PEAK_PRESSURE].value,
                               reflection * outcome->peaks[m][INS_PEAK_PRESSURE].value));
    for (int m = 0; status == INS_OK && m < count; m++)
        needed[m] = fmax(echo, (1 + 2 * reflection) * left[m][INS_PEAK_PRESSURE].value) / (1 + MOST_CHANGE);
    needed[count] = echo / (1 + MOST_CHANGE);
    free(left);
    return status;
}

ins_status ins_bound_echoes(const ins_outcome *outcome, bool driven, double *needed, ins_error *err)
{
    return (driven ? bound_lasting : bound_pulse)(outcome, ins_strongest_reflection(outcome), needed, err);
}
