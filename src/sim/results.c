/* Reading what a run has recorded. */
#include "sim/internal.h"

#include <math.h>

ins_status ins_sim_read_sensors(ins_sim *sim, ins_quantity quantity, ins_statistic statistic, float *values,
                                ins_error *err)
{
    ins_plan *plan = &sim->plan;
    const ins_recording *recording = &plan->model->recording;
    const int64_t samples = sim->steps_done - recording->first_step;
    ins_arena_download(&plan->current, values, plan->recorder.result[quantity][statistic],
                       recording->sensors.count, sizeof *values);
    if (statistic == INS_RMS && samples > 0 && ins_arena_ok(&plan->current))
        for (int64_t i = 0; i < recording->sensors.count; i++)
            values[i] = (float)sqrt(values[i] / (double)samples);
    return ins_arena_settle(&plan->current, err);
}

ins_status ins_sim_read_grid(ins_sim *sim, ins_quantity quantity, ins_statistic statistic,
                             const ins_volume_sink *sink, ins_error *err)
{
    ins_plan *plan = &sim->plan;
    const float *field = statistic != INS_FINAL ? plan->recorder.result[quantity][statistic]
                         : quantity == INS_P    ? plan->fields.pressure
                                                : plan->fields.velocity[quantity];
    ins_download_field(&plan->current, &plan->grid, field, sink);
    return ins_arena_settle(&plan->current, err);
}
