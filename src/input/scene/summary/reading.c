#include "input/scene/summary/reading.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "input/scene/summary/interfaces.h"

#include <stdlib.h>
#include <string.h>

static float pressure_of(const void *exposure, const float values[INS_MAX_CHANNELS])
{
    float figures[INS_FIGURES];
    ins_exposure_figures(exposure, values, figures);
    return figures[INS_PEAK_PRESSURE];
}

ins_status ins_sample_pressure(const ins_exposure *exposure, const ins_raster *rasters, int count,
                               ins_error *err)
{
    for (const ins_raster *raster = rasters; raster < rasters + count; raster++)
        for (int64_t i = 0; i < ins_raster_count(raster); i++)
            raster->values[i] = NAN;
    return ins_resample(&exposure->result, (ins_measurement){pressure_of, exposure}, rasters, count, err);
}

typedef struct {
    const ins_exposure *exposure;
    const ins_media *media;
    bool beside_wall;
    ins_axis_taps taps;
    double index[3];
    float figures[INS_FIGURES];
} probe;

static ins_status read_probe(void *context, const ins_slab_view *view, ins_error *err)
{
    (void)err;
    probe *at = context;
    float values[INS_MAX_CHANNELS];
    if (at->beside_wall)
        ins_sample_beside_wall(at->media, view, at->index, values);
    else
        ins_view_sample_with(view, &at->taps, at->index, values);
    ins_exposure_figures(at->exposure, values, at->figures);
    return INS_OK;
}

static ins_axis_taps taps_for_target(const ins_kinks *kinks, const double index[3])
{
    const ins_crossing crossing = ins_find_crossing(kinks, INS_FIT_TARGET, index);
    return ins_fit_taps(kinks, &crossing, NULL, index);
}

ins_trace ins_trace_for(const ins_kinks *kinks, const double position[3])
{
    const ins_media *media = kinks->set->media;
    const ins_domain *domain = kinks->set->domain;
    if (!ins_domain_covers(domain, position))
        return (ins_trace){0};
    const bool beside_wall = ins_is_beside_wall(media, ins_rigid_materials(media), domain, position);
    double index[3];
    ins_domain_locate(domain, position, index);
    if (beside_wall) {
        ins_clear_wall(media, domain, index);
        return ins_trace_at(domain, INS_NARROW_KERNEL, index);
    }
    ins_trace trace = ins_trace_at(domain, INS_WIDE_KERNEL, index);
    const ins_axis_taps taps = taps_for_target(kinks, index);
    _Static_assert(sizeof taps.weights == sizeof *trace.weight, "both cover the same points");
    if (taps.axis >= 0)
        memcpy(trace.weight[taps.axis], taps.weights, sizeof taps.weights);
    return trace;
}

ins_status ins_measure_trace(ins_sim *sim, const ins_model *model, ins_pulse_figures *figures, ins_error *err)
{
    const int64_t steps = ins_sim_steps_done(sim);
    float *trace = NULL;
    INS_TRY(ins_renew((void *)&trace, (double)model->steps, sizeof *trace, "the target's waveform", err));
    const ins_status status = ins_sim_read_trace(sim, trace, err);
    *figures = ins_measure_pulse(trace, steps, 1 / model->dt);
    if (model->recording.continuous) {
        const int64_t window = ins_min(ins_first_window(model).steps, steps);
        figures->mean_square = ins_sum_of_squares(trace + steps - window, window) / (double)window;
    }
    free(trace);
    return status;
}

ins_status ins_read_at(const ins_exposure *exposure, const ins_model *model, const ins_media *media,
                       const double position[3], ins_reading *reading, ins_error *err)
{
    const ins_domain *domain = exposure->result.domain;
    probe at = {exposure, media, ins_is_beside_wall(media, ins_rigid_materials(media), domain, position),
                .taps.axis = -1, .figures = {NAN, NAN, NAN}};
    ins_domain_locate(domain, position, at.index);
    const bool traced = model->recording.trace.wanted, rings = model->recording.steep.smooth_troughs;
    if (ins_domain_covers(domain, position) && (!traced || rings)) {
        if (exposure->result.phasor)
            at.taps = taps_for_target(&exposure->kinks, at.index);
        const int below = (int)floor(at.index[2]);
        INS_TRY(ins_sweep(&exposure->result, (ins_range){below, below + 2}, read_probe, &at, err));
    }
    if (traced) {
        ins_pulse_figures own;
        INS_TRY(ins_measure_trace(exposure->result.sim, model, &own, err));
        at.figures[INS_PEAK_PRESSURE] = (float)own.peak;
        if (!rings) /* only the map's troughs leave out the ripple of shocks */
            at.figures[INS_PEAK_RAREFACTION] = (float)own.rarefaction;
        at.figures[INS_PULSE_AVERAGE] =
            (float)sqrt(2 * (exposure->alone_at_target > 0 ? exposure->alone_at_target : own.mean_square));
    }
    const ins_matter matter = ins_media_at(media, position);
    /* No sound enters gas or a wall, whatever the grid holds there. A wall's very face has its pressure. */
    const bool silent =
        matter.silent && (!at.beside_wall || ins_media_near(media, position, 0.1 * domain->spacing) ==
                                                 ins_material_bit(matter.material));
    for (int f = 0; f < INS_FIGURES; f++)
        reading->figures[f] = silent && !isnan(at.figures[f]) ? 0 : at.figures[f];
    reading->figures[INS_PULSE_AVERAGE] *=
        reading->figures[INS_PULSE_AVERAGE] / (2 * matter.density * matter.speed);
    reading->material = matter.material;
    memcpy(reading->position, position, sizeof reading->position);
    return INS_OK;
}
