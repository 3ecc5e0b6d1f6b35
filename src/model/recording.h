/* What follows from a model's recording: the names of its results, and the windows of its sums. */
#ifndef INS_MODEL_RECORDING_H
#define INS_MODEL_RECORDING_H

#include "base/text.h"
#include "model/model.h"

/* Such as "ux_max", "Ix_avg" or "p_phase_all_h2". These are the datasets of an output. */
ins_text ins_result_name(ins_quantity quantity, ins_statistic statistic);

/* In a linear medium, a quantity goes as the strength of the sources to this power. */
int ins_order_of(ins_quantity quantity);

static inline bool ins_covers_grid(ins_statistic statistic)
{
    return statistic >= INS_MAX_ALL;
}

/* INS_TONE or INS_TONE_ALL for an amplitude or a phase of any harmonic; otherwise the statistic itself. */
static inline ins_statistic ins_kind_of(ins_statistic statistic)
{
    const ins_statistic tone = ins_covers_grid(statistic) ? INS_TONE_ALL : INS_TONE;
    return statistic > tone && statistic < INS_FINAL ? tone : statistic;
}

/* Whether a result is a weighted sum over a window, and so means nothing until the window is complete. */
static inline bool ins_needs_window(ins_statistic statistic)
{
    return statistic >= (ins_covers_grid(statistic) ? INS_MEAN_ALL : INS_MEAN) && statistic < INS_FINAL;
}

/* Asks for the pressure's amplitude and phase at the first `harmonics`. `tone` is INS_TONE or INS_TONE_ALL.
 */
void ins_want_tones(ins_recording *recording, ins_statistic tone, int harmonics);
int ins_harmonics_wanted(const ins_recording *recording, ins_statistic tone);

static inline bool ins_is_extreme(ins_statistic statistic)
{
    return statistic == INS_MAX || statistic == INS_MIN || statistic == INS_MAX_ALL ||
           statistic == INS_MIN_ALL;
}

static inline bool ins_is_integral(ins_statistic statistic)
{
    return statistic == INS_INTEGRAL || statistic == INS_INTEGRAL_ALL;
}

/* Whether the steady solver can give a result. Its extremes and rms values are those of the tone. */
static inline bool ins_steady_gives(ins_statistic statistic)
{
    return statistic != INS_SERIES && !ins_is_integral(statistic) && statistic < INS_FINAL;
}

/* The heating alone of a model that has some, with the results that a scene draws from it. */
ins_model ins_model_of_heat(const ins_model *model);

/* How many there are after `steps` steps. */
static inline int64_t ins_snapshot_count(const ins_recording *recording, int64_t steps)
{
    return recording->snapshot_steps && steps > 0 ? 1 + (steps - 1) / recording->snapshot_steps : 0;
}

/* Whether any result is taken on the sensors. */
bool ins_needs_sensors(const ins_recording *recording);

static inline bool ins_is_over_window(const ins_recording *recording, ins_statistic statistic)
{
    return ins_needs_window(statistic) || (statistic == INS_RMS && recording->rms_in_window);
}

/* Whether any result, or the end of the run, depends on a window. */
bool ins_uses_window(const ins_recording *recording);

/* Windows follow each other from `first_step` on, and the last ends with the model's last step. There are
 * several only in a run until steady. */
typedef struct {
    int64_t first_step, steps;
} ins_window;

enum { INS_STEADY_PERIODS = 3 };

ins_window ins_first_window(const ins_model *model);

/* The steps that sound at `speed` takes along the grid's diagonal, with or without the PML. */
int64_t ins_crossing_steps(const ins_model *model, double speed, bool with_pml);
/* Those with the PML, and the way back if anything can reflect. */
int64_t ins_passage_steps(const ins_model *model, double speed);

/* Makes the values of a window NaN at the sensors where its tone has not arrived. */
void ins_blank_sensors(const ins_model *model, const ins_selection *sensors, float *values);

/* The harmonics that a window tells apart from their images beyond the Nyquist frequency. */
double ins_harmonics_resolved(const ins_model *model);

#endif
