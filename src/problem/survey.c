#include "problem/survey.h"

#include "base/numbers.h"
#include "model/geometry.h"
#include "model/recording.h"
#include "model/share.h"

#include <stdio.h>

/* For s = cos(w n + phase), the sum of (s[n] - s[n - 1])^2 over that of (s[n] + s[n - 1])^2 is tan^2(w / 2).
 * What the grid holds is found with a low-pass filter, at just enough places. */
void ins_add_to_spectrum(ins_spectrum *spectrum, const ins_series *series, const ins_sinc_kernel *kernel,
                         double width)
{
    for (int64_t n = 1; n < series->count; n++) {
        const double now = series->values[n * series->stride],
                     before = series->values[(n - 1) * series->stride];
        spectrum->differences += (now - before) * (now - before);
        spectrum->sums += (now + before) * (now + before);
    }
    const int64_t skip = (int64_t)fmax(1, fmin(width / 1.5, (double)series->count));
    double all = 0, held = 0;
    for (int64_t n = 0; n < series->count; n++)
        all += (double)series->values[n * series->stride] * series->values[n * series->stride];
    for (int64_t n = -skip * 2 * INS_REACH; width > 1 && n < series->count + skip * 2 * INS_REACH; n += skip)
        held += (double)skip * pow(ins_series_at(series, kernel, (double)n, width), 2);
    spectrum->energy += all;
    spectrum->held += width > 1 ? held : all;
}

ins_spectrum ins_spectrum_of_samples(const ins_wave *wave, double width)
{
    ins_spectrum spectrum = {0};
    ins_sinc_kernel kernel;
    ins_kernel_fill(&kernel);
    const int64_t tried = ins_min(INS_SIGNALS_TRIED, wave->columns);
    for (int64_t k = 0; k < tried; k++) {
        const ins_series series = {wave->samples + (2 * k + 1) * wave->columns / (2 * tried),
                                   wave->sample_count, wave->columns};
        ins_add_to_spectrum(&spectrum, &series, &kernel, width);
    }
    return spectrum;
}

double ins_band_edge(const ins_wave *wave, const atomic_bool *stop)
{
    const double least = 1.5, most = 10, left_out = 0.025, width = wave->sample_rate / (2 * wave->frequency);
    const ins_spectrum all = ins_spectrum_of_samples(wave, width / most);
    double edge = least;
    while (edge < most && !ins_stop_requested(stop) &&
           ins_spectrum_of_samples(wave, width / edge).held < all.held - left_out * all.energy)
        edge *= 1.1;
    return edge;
}

ins_spectrum ins_spectrum_of_sources(const ins_model *model, double highest_frequency)
{
    ins_spectrum spectrum = {0};
    ins_sinc_kernel kernel;
    if (model->source_count)
        ins_kernel_fill(&kernel);
    for (int i = 0; i < model->source_count; i++) {
        const ins_source *source = &model->sources[i];
        const int64_t tried = ins_min(source->column ? INS_SIGNALS_TRIED : 1, source->entries);
        for (int64_t k = 0; k < tried; k++) {
            const int64_t entry = (2 * k + 1) * source->entries / (2 * tried);
            const ins_series series = {source->signal + (source->column ? source->column[entry] : 0),
                                       source->steps, source->stride};
            ins_add_to_spectrum(&spectrum, &series, &kernel, 1 / (2 * highest_frequency * model->dt));
        }
    }
    ins_combine(model->ranks, INS_SUM_DOUBLES, &spectrum, sizeof spectrum / sizeof(double), NULL);
    return spectrum;
}

double ins_spectrum_frequency(const ins_spectrum *spectrum, double sample_rate)
{
    return atan2(sqrt(spectrum->differences), sqrt(spectrum->sums)) * sample_rate / INS_PI;
}

double ins_highest_frequency(const ins_model *model, double speed)
{
    double widest = 0;
    for (int a = 0; a < ins_dimensions(model); a++) {
        const ins_axis *axis = &model->axis[a];
        for (int i = 0; axis->points > 1 && i < (axis->stretch ? axis->points : 1); i++)
            widest = fmax(widest, axis->spacing / (axis->stretch ? fabsf(axis->stretch[i]) : 1));
    }
    return speed / (2 * widest);
}

ins_text ins_point_text(const ins_model *model, const int point[3])
{
    ins_text out;
    snprintf(out.text, sizeof out.text,
             ins_dimensions(model) == 3 ? "(x, y, z) = (%d, %d, %d), counting from 1"
                                        : "(x, y) = (%d, %d), counting from 1",
             point[0] + 1, point[1] + 1, point[2] + 1);
    return out;
}

/* Of those in this rank's planes. */
static int64_t count_outside(const ins_model *model, const ins_box *box, const int64_t *points, int64_t count)
{
    int64_t outside = 0;
    for (int64_t e = 0; e < count; e++) {
        int point[3];
        ins_locate(model, points[e], point);
        outside += !ins_box_holds(box, point) && ins_owns_point(model, points[e]);
    }
    return outside;
}

typedef struct {
    const ins_model *model;
    const ins_box *inside;
    int64_t outside;
} census;

static ins_status count_block(void *context, int64_t first, int64_t count, int64_t *points, ins_error *err)
{
    (void)first, (void)err;
    census *so_far = context;
    so_far->outside += count_outside(so_far->model, so_far->inside, points, count);
    return INS_OK;
}

static int64_t cuboid_outside(const ins_box *inside, const ins_box *box)
{
    int64_t all = 1, shared = 1;
    for (int a = 0; a < 3; a++) {
        const int64_t end = ins_min(box->first[a] + box->size[a], inside->first[a] + inside->size[a]);
        all *= box->size[a];
        shared *= ins_max(end - ins_max(box->first[a], inside->first[a]), 0);
    }
    return all - shared;
}

ins_in_pml ins_count_in_pml(const ins_model *model)
{
    const ins_box inside = ins_inside_pml(model);
    const ins_sensors *sensors = &model->recording.sensors;
    ins_in_pml count = {0};
    for (int i = 0; i < model->source_count; i++) {
        const ins_source *source = &model->sources[i];
        bool counted = false; /* the components of a velocity share their points */
        for (int j = 0; j < i; j++)
            counted |= model->sources[j].point == source->point;
        count.sources += counted ? 0 : count_outside(model, &inside, source->point, source->entries);
    }
    const bool sensed = ins_needs_sensors(&model->recording) && sensors->count > 0;
    census listed = {model, &inside, 0};
    if (sensed && !sensors->box_count)
        ins_visit_points(ins_sensor_points(sensors), ins_sensor_entries(sensors), count_block, &listed, NULL);
    int64_t totals[] = {count.sources, listed.outside};
    ins_combine(model->ranks, INS_SUM_WORDS, totals, INS_COUNT(totals), NULL);
    count = (ins_in_pml){totals[0], totals[1]};
    for (int64_t b = 0; sensed && b < sensors->box_count; b++)
        count.sensors += cuboid_outside(&inside, &sensors->boxes[b]);
    return count;
}

ins_status ins_survey_speeds(const ins_model *model, float *plane, ins_speed_range *speeds, ins_error *err)
{
    const int64_t area = ins_plane_points(model);
    *speeds = (ins_speed_range){.slowest = INFINITY};
    for (int z = 0; z < (model->medium.c0.read ? model->axis[2].points : 1); z++) {
        INS_TRY(ins_read_planes(&model->medium.c0, (ins_range){z, z + 1}, area, plane, err));
        for (int64_t i = 0; i < area; i++) {
            speeds->fastest = plane[i] > speeds->fastest ? plane[i] : speeds->fastest;
            if (plane[i] < speeds->slowest) {
                speeds->slowest = plane[i];
                ins_locate(model, z * area + i, speeds->slowest_at);
            }
        }
    }
    return INS_OK;
}

ins_status ins_survey_p0(const ins_model *model, float *plane, double *share, ins_error *err)
{
    const ins_box inside = ins_inside_pml(model);
    const ins_range own = ins_own_planes(model);
    double peaks[2] = {0}; /* anywhere, and in the PML */
    for (int z = own.first; model->has_p0 && z < own.end; z++) {
        INS_TRY(ins_read_planes(&model->p0, (ins_range){z, z + 1}, ins_plane_points(model), plane, err));
        const float *value = plane;
        for (int y = 0; y < model->axis[1].points; y++)
            for (int x = 0; x < model->axis[0].points; x++) {
                const float size = fabsf(*value++);
                peaks[0] = size > peaks[0] ? size : peaks[0];
                if (size > peaks[1] && !ins_box_holds(&inside, (const int[]){x, y, z}))
                    peaks[1] = size;
            }
    }
    INS_TRY(ins_combine(model->ranks, INS_MAX_DOUBLES, peaks, INS_COUNT(peaks), err));
    *share = peaks[0] > 0 ? peaks[1] / peaks[0] : 0;
    return INS_OK;
}

static double weighted_peak(const ins_source *source, int64_t first_step)
{
    const int64_t tried = ins_min(INS_SIGNALS_TRIED, source->entries);
    double peak = 0;
    for (int64_t k = 0; k < tried; k++) {
        const int64_t entry = (2 * k + 1) * source->entries / (2 * tried);
        const float *signal = source->signal + (source->column ? source->column[entry] : 0);
        const double weight = source->weight ? source->weight[entry] : 1;
        for (int64_t n = first_step; n < source->steps; n++)
            peak = fmax(peak, fabs(weight * signal[n * source->stride]));
    }
    return peak;
}

double ins_signal_peak(const ins_model *model, int64_t first_step)
{
    double peak = 0;
    for (int i = 0; i < model->source_count; i++)
        peak = fmax(peak, weighted_peak(&model->sources[i], first_step));
    ins_combine(model->ranks, INS_MAX_DOUBLES, &peak, 1, NULL);
    return peak;
}

/* Undoes the factor 2 dt / (axes c dx) of an added source, or 1 / (axes c^2) of an imposed one. */
double ins_source_pressure(const ins_model *model, double speed)
{
    double peak = 0;
    for (int i = 0; i < model->source_count; i++) {
        const ins_source *source = &model->sources[i];
        const double to_pascals =
            ins_dimensions(model) * speed *
            (source->mode == INS_SET ? speed : model->axis[0].spacing / (2 * model->dt));
        if (source->target == INS_P)
            peak = fmax(peak, to_pascals * weighted_peak(source, 0));
    }
    ins_combine(model->ranks, INS_MAX_DOUBLES, &peak, 1, NULL);
    return peak;
}
