#include "input/scene/summary/train.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "input/scene/summary/drive_pulse.h"
#include "input/scene/summary/reading.h"
#include "model/geometry.h"
#include "problem/wave.h"

#include <math.h>

typedef struct {
    const ins_model *model;
    float *squares;
    double *traced;
} greatest;

static ins_status keep_greater(void *context, ins_range planes, const float *values, ins_error *err)
{
    (void)err;
    const greatest *kept = context;
    const int64_t area = ins_plane_points(kept->model);
    for (int64_t i = planes.first * area; i < planes.end * area; i++)
        kept->squares[i] = fmaxf(kept->squares[i], *values++);
    return INS_OK;
}

static ins_status read_squares(void *context, ins_sim *sim, ins_error *err)
{
    const greatest *kept = context;
    ins_pulse_figures own = {0};
    if (kept->model->recording.trace.wanted)
        INS_TRY(ins_measure_trace(sim, kept->model, &own, err));
    *kept->traced = fmax(*kept->traced, own.mean_square);
    return ins_sim_read_grid(sim, INS_P, INS_RUN_SQUARES, (ins_range){0, kept->model->axis[2].points},
                             &(ins_volume_sink){keep_greater, context}, err);
}

static ins_wave rows_of(const ins_wave *wave, int64_t first, int64_t end)
{
    ins_wave part = *wave;
    part.samples += first * wave->columns;
    part.sample_count = ins_min(end, wave->sample_count) - first;
    return part;
}

static int64_t next_sound(const ins_wave *wave, int64_t row, float silence)
{
    for (; row < wave->sample_count; row++) {
        const ins_wave one = rows_of(wave, row, row + 1);
        if (ins_wave_peak(&one) > silence)
            break;
    }
    return row;
}

static bool is_repeat(const ins_wave *pulse, const ins_wave *earlier, float tolerance)
{
    bool same = pulse->sample_count == earlier->sample_count;
    for (int64_t i = 0; same && i < pulse->sample_count * pulse->columns; i++)
        same = fabsf(pulse->samples[i] - earlier->samples[i]) <= tolerance;
    return same;
}

/* A pulse ends where all columns fall silent, and takes half of the least gap with it to each side. One
 * with a third of the peak cannot be the most intense anywhere. */
ins_status ins_send_pulses_alone(ins_problem *problem, const ins_wave *wave, const ins_recording *recording,
                                 float **squares, double *traced, ins_error *err)
{
    const ins_model *model = &problem->model;
    if (ins_leads(model->ranks))
        INS_TRY(ins_renew((void *)squares, (double)ins_plane_points(model) * model->axis[2].points,
                          sizeof **squares, "the pulse average", err));
    const int64_t gap = (int64_t)ceil(INS_SILENT_PERIODS * wave->sample_rate / wave->frequency);
    const float peak = (float)ins_wave_peak(wave), silence = (float)INS_SILENT_SHARE * peak;
    ins_drive drive = *problem->request.drives[INS_P];
    const ins_trial trial = {&drive, *recording, .in_full = true, .read = read_squares,
                             .context = &(greatest){model, *squares, traced}};
    ins_wave sent = {0};
    for (int64_t first, end = 0; (first = next_sound(wave, end, silence)) < wave->sample_count;) {
        for (int64_t next = end = first; next < ins_min(end + gap, wave->sample_count);) {
            end = next + 1;
            next = next_sound(wave, end, silence);
        }
        const ins_wave pulse = rows_of(wave, first, end);
        if (ins_wave_peak(&pulse) <= peak / 3 || is_repeat(&pulse, &sent, 1e-3f * peak))
            continue;
        ins_say(problem->settings.log, INS_LOG_INFO, "Sending   the pulse at %.4g us alone, for its I_SPPA",
                1e6 * (double)first / wave->sample_rate);
        sent = pulse;
        drive.wave = rows_of(wave, ins_max(first - gap / 2, 0), end + gap / 2);
        INS_TRY(ins_problem_try(problem, &trial, err));
    }
    return INS_OK;
}
