#include "model/recording.h"

#include "base/numbers.h"
#include "model/geometry.h"
#include "model/validate.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* dt comes in single precision, so a whole number of periods may be out by this share. */
static const double rounding = 1e-6;

static const struct {
    const char *name;
    int order;
} quantities[INS_QUANTITIES] = {
    [INS_UX] = {"ux", 1},
    [INS_UY] = {"uy", 1},
    [INS_UZ] = {"uz", 1},
    [INS_P] = {"p", 1},
    [INS_UX_CENTRED] = {"ux_non_staggered", 1},
    [INS_UY_CENTRED] = {"uy_non_staggered", 1},
    [INS_UZ_CENTRED] = {"uz_non_staggered", 1},
    [INS_IX] = {"Ix_avg", 2},
    [INS_IY] = {"Iy_avg", 2},
    [INS_IZ] = {"Iz_avg", 2},
    [INS_HEATING] = {"Q_term", 2},
    [INS_TEMPERATURE_RISE] = {"dT", 0}, /* these two are found after any scaling */
    [INS_CEM43] = {"CEM43", 0},
};

int ins_order_of(ins_quantity quantity)
{
    return quantities[quantity].order;
}

ins_text ins_result_name(ins_quantity quantity, ins_statistic statistic)
{
    static const char *const endings[INS_STATISTICS] = {"",
                                                        "_rms",
                                                        "_max",
                                                        "_min",
                                                        "",
                                                        "_pulse",
                                                        "",
                                                        [INS_MAX_ALL] = "_max_all",
                                                        "_min_all",
                                                        "_all",
                                                        "_pulse_all",
                                                        "_all",
                                                        [INS_FINAL] = "_final",
                                                        "_run_max",
                                                        "_run_min",
                                                        "_run_squares",
                                                        "_ripple",
                                                        "_greatest"};
    const ins_statistic kind = ins_kind_of(statistic);
    const int part = (int)(statistic - kind);
    const char *tone = kind != INS_TONE && kind != INS_TONE_ALL ? "" : part % 2 ? "_phase" : "_amp";
    ins_text name;
    const char *stem = quantities[quantity].name; /* Ix_avg integrates to Ix_pulse */
    const int letters = (int)strcspn(stem, ins_is_integral(statistic) ? "_" : "");
    const int length = snprintf(name.text, sizeof name.text, "%.*s%s%s", letters, stem, tone, endings[kind]);
    if (part >= 2)
        snprintf(name.text + length, sizeof name.text - (size_t)length, "_h%d", 1 + part / 2);
    return name;
}

void ins_want_tones(ins_recording *recording, ins_statistic tone, int harmonics)
{
    for (int part = 0; part < 2 * INS_MAX_HARMONICS; part++)
        recording->wanted[INS_P][tone + part] = part < 2 * harmonics;
}

int ins_harmonics_wanted(const ins_recording *recording, ins_statistic tone)
{
    int harmonics = 0;
    while (harmonics < INS_MAX_HARMONICS && recording->wanted[INS_P][tone + 2 * harmonics])
        harmonics++;
    return harmonics;
}

bool ins_uses_window(const ins_recording *recording)
{
    for (int quantity = 0; quantity < INS_QUANTITIES; quantity++)
        for (int statistic = 0; statistic < INS_STATISTICS; statistic++)
            if (recording->wanted[quantity][statistic] && ins_is_over_window(recording, statistic))
                return true;
    return recording->steady_tolerance > 0;
}

static double period_steps(const ins_model *model)
{
    return 1 / (model->recording.frequency * model->dt);
}

ins_window ins_first_window(const ins_model *model)
{
    const ins_recording *recording = &model->recording;
    const int64_t first = ins_max(recording->first_step, recording->window_start);
    const int64_t sampled = ins_max(1, model->steps - first);
    if (recording->steady_tolerance == 0)
        return (ins_window){first, sampled};
    const double wanted = ceil(INS_STEADY_PERIODS * period_steps(model) * (1 - rounding));
    const int64_t steps = (int64_t)fmax(1, fmin(wanted, (double)sampled));
    return (ins_window){first + sampled % steps, steps};
}

int64_t ins_crossing_steps(const ins_model *model, double speed, bool with_pml)
{
    double squares = 0;
    for (int a = 0; a < ins_dimensions(model); a++) {
        const ins_axis *axis = &model->axis[a];
        const int layers = with_pml ? 0 : model->axisymmetric && a == 1 ? 1 : 2;
        squares += pow((double)ins_max(0, axis->points - layers * axis->pml_size) * axis->spacing, 2);
    }
    return (int64_t)fmin(ceil(sqrt(squares) / (speed * model->dt)), INS_MAX_STEPS);
}

int64_t ins_passage_steps(const ins_model *model, double speed)
{
    return (ins_is_heterogeneous(&model->medium) ? 2 : 1) * ins_crossing_steps(model, speed, true);
}

void ins_blank_sensors(const ins_model *model, const ins_selection *sensors, float *values)
{
    for (int64_t r = 0; r < sensors->run_count; r++)
        for (int64_t i = 0; i < sensors->runs[r].count; i++)
            if (model->recording.arrival.missed_sensors[sensors->runs[r].first + i])
                values[sensors->runs[r].at + i] = NAN;
}

double ins_harmonics_resolved(const ins_model *model)
{
    return floor(period_steps(model) / 2 * (1 - 1 / (double)ins_first_window(model).steps) * (1 + rounding));
}

bool ins_needs_sensors(const ins_recording *recording)
{
    for (int quantity = 0; quantity < INS_QUANTITIES; quantity++)
        for (int statistic = 0; statistic < INS_MAX_ALL; statistic++)
            if (recording->wanted[quantity][statistic])
                return true;
    return false;
}

ins_model ins_model_of_heat(const ins_model *model)
{
    ins_model heat = {model->title,
                      INS_HEAT,
                      .axisymmetric = model->axisymmetric,
                      .steps = INT32_MAX,
                      .heating = model->heating,
                      .ranks = model->ranks};
    for (int axis = 0; axis < 3; axis++)
        heat.axis[axis] = model->axis[axis];
    bool *rise = heat.recording.wanted[INS_TEMPERATURE_RISE];
    rise[INS_MAX_ALL] = rise[INS_MEAN_ALL] = heat.recording.wanted[INS_CEM43][INS_MEAN_ALL] = true;
    return heat;
}
