#ifndef INS_SIM_INTERNAL_H
#define INS_SIM_INTERNAL_H

#include "solver/plan/equations.h"
#include "solver/plan/execute.h"
#include "solver/sim/sim.h"

struct ins_sim {
    ins_plan plan;
    ins_sim_info info;
    double scale; /* of the sources, as results are read */
    bool window_left_out, extremes_left_out;
    float *slabs[2]; /* on the host, for reading them */

    /* A model of sound with `heating` has a second simulation on its device. */
    struct ins_sim *heat;
    ins_model heat_model;
    bool is_warmed; /* the results of the heat hold */
};

/* Open and close the plans of a simulation that starts zeroed. Close them after a failure too. */
ins_status ins_open_plans(ins_sim *sim, const ins_model *model, const ins_backend *backend, int gpu,
                          int threads, ins_error *err);
void ins_close_plans(ins_sim *sim);

static inline ins_sim *ins_heat_sim(ins_sim *sim)
{
    return sim->heat ? sim->heat : sim;
}

/* What the leader wants to read. */
typedef struct {
    enum { INS_ASK_NOTHING, INS_ASK_SENSORS, INS_ASK_GRID, INS_ASK_STATE, INS_ASK_HEAT } kind;
    ins_quantity quantity;
    ins_statistic statistic;
    bool cartesian; /* a tone's real and imaginary part take the place of its amplitude and phase */
    int item;       /* of the state; for the heat, the number of probes */
    ins_range planes;
    double scale;
    bool left_out; /* the result does not hold, and reads as NaN */
    double gain;   /* on the source of heat */
} ins_sim_request;

/* Every rank's part in a request. Only the leader has a sink. */
ins_status ins_answer_sensors(ins_sim *sim, const ins_sim_request *request, ins_sample_sink sink,
                              ins_error *err);
ins_status ins_answer_grid(ins_sim *sim, const ins_sim_request *request, const ins_volume_sink *sink,
                           ins_error *err);
ins_status ins_answer_state(ins_sim *sim, const ins_sim_request *request, const ins_volume_sink *sink,
                            ins_error *err);
/* Only the leader has `probes` and `stop`. */
ins_status ins_answer_heat(ins_sim *sim, const ins_sim_request *request, const double (*probes)[3],
                           const atomic_bool *stop, ins_error *err);

#endif
