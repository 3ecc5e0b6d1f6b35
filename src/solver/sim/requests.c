/* The leader decides what is read from a simulation, and tells the other ranks. */
#include "solver/sim/internal.h"

#include "base/numbers.h"
#include "solver/physics/heat/task.h"

#include <string.h>

static ins_status announce(ins_sim *sim, ins_sim_request *request, ins_error *err)
{
    request->left_out =
        request->quantity >= INS_TEMPERATURE_RISE
            ? !sim->is_warmed
            : (sim->window_left_out && ins_is_over_window(&sim->plan.model->recording, request->statistic)) ||
                  (sim->extremes_left_out && ins_is_extreme(request->statistic));
    request->scale = sim->scale;
    return ins_broadcast(sim->plan.platform.ranks, 0, request, sizeof *request, err);
}

ins_status ins_sim_read_sensors(ins_sim *sim, ins_quantity quantity, ins_statistic statistic,
                                ins_sample_sink sink, ins_error *err)
{
    ins_sim_request request = {INS_ASK_SENSORS, quantity, .statistic = statistic};
    INS_TRY(announce(sim, &request, err));
    return ins_answer_sensors(sim, &request, sink, err);
}

ins_status ins_sim_read_grid(ins_sim *sim, ins_quantity quantity, ins_statistic statistic, ins_range planes,
                             const ins_volume_sink *sink, ins_error *err)
{
    ins_sim_request request = {INS_ASK_GRID, quantity, statistic, .planes = planes};
    INS_TRY(announce(sim, &request, err));
    return ins_answer_grid(sim, &request, sink, err);
}

ins_status ins_sim_read_phasor(ins_sim *sim, int harmonic, int part, ins_range planes,
                               const ins_volume_sink *sink, ins_error *err)
{
    ins_sim_request request = {INS_ASK_GRID, INS_P, INS_TONE_ALL + 2 * harmonic + part, true,
                               .planes = planes};
    INS_TRY(announce(sim, &request, err));
    return ins_answer_grid(sim, &request, sink, err);
}

void ins_sim_scale(ins_sim *sim, double factor)
{
    sim->scale = factor;
}

void ins_sim_leave_out_window(ins_sim *sim)
{
    sim->window_left_out = true;
}

void ins_sim_leave_out_extremes(ins_sim *sim)
{
    sim->extremes_left_out = true;
}

ins_status ins_sim_warm(ins_sim *sim, double gain, const atomic_bool *stop, ins_error *err)
{
    ins_sim_request request = {INS_ASK_HEAT, .gain = gain};
    INS_TRY(announce(sim, &request, err));
    return ins_answer_heat(sim, &request, NULL, stop, err);
}

ins_status ins_sim_trace_heat(ins_sim *sim, const ins_heat_curves *curves, const atomic_bool *stop,
                              ins_error *err)
{
    ins_sim_request request = {INS_ASK_HEAT, .item = curves->count};
    if (curves->count == 0)
        return INS_OK;
    INS_TRY(announce(sim, &request, err));
    INS_TRY(ins_answer_heat(sim, &request, curves->places, stop, err));
    ins_read_heat_curves(&ins_heat_sim(sim)->plan, curves->samples, curves->times, curves->rises);
    for (int place = 0; curves->doses && place < curves->count; place++)
        curves->doses[place] = ins_dose_at_probe(&ins_heat_sim(sim)->plan, place);
    return INS_OK;
}

ins_status ins_sim_save(ins_sim *sim, int item, const ins_volume_sink *sink, ins_error *err)
{
    ins_sim_request request = {INS_ASK_STATE, .item = item};
    INS_TRY(announce(sim, &request, err));
    return ins_answer_state(sim, &request, sink, err);
}

typedef struct {
    const ins_sim *sim;
    float *values;
} trace_reader;

static ins_status sum_planes(void *context, ins_range part, const float *values, ins_error *err)
{
    (void)err;
    const trace_reader *to = context;
    const ins_plan *plan = &to->sim->plan;
    const int planes = plan->recorder.sensors.trace.planes;
    const int64_t end = ins_min((int64_t)part.end * INS_LIST_PLANE, plan->model->steps * planes);
    for (int64_t i = (int64_t)part.first * INS_LIST_PLANE; i < end; i++)
        to->values[i / planes] += (float)to->sim->scale * *values++;
    return INS_OK;
}

ins_status ins_sim_read_trace(ins_sim *sim, float *values, ins_error *err)
{
    int item = 0;
    while (strcmp(ins_sim_state_item(sim, item).name, INS_TRACE_STATE) != 0)
        item++;
    trace_reader to = {.sim = sim};
    to.values = values;
    return ins_sim_save(sim, item, &(ins_volume_sink){sum_planes, &to}, err);
}

ins_status ins_sim_dismiss(ins_sim *sim, ins_error *err)
{
    return announce(sim, &(ins_sim_request){.kind = INS_ASK_NOTHING}, err);
}

ins_status ins_sim_serve(ins_sim *sim, ins_error *err)
{
    for (ins_sim_request request = {0};;) {
        INS_TRY(announce(sim, &request, err));
        switch (request.kind) {
        case INS_ASK_NOTHING: return INS_OK;
        case INS_ASK_SENSORS: INS_TRY(ins_answer_sensors(sim, &request, (ins_sample_sink){0}, err)); break;
        case INS_ASK_GRID: INS_TRY(ins_answer_grid(sim, &request, NULL, err)); break;
        case INS_ASK_HEAT: INS_TRY(ins_answer_heat(sim, &request, NULL, NULL, err)); break;
        case INS_ASK_STATE: INS_TRY(ins_answer_state(sim, &request, NULL, err)); break;
        }
    }
}
