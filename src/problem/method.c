/* Chooses between the steady solver and time stepping. */
#include "problem/parts.h"
#include "problem/results.h"

#include <math.h>

/* The steady solver takes gas as a free surface, and has not been tried on stronger contrasts than this. */
#define MOST_DENSITY_CONTRAST 50

static const char *results_obstacle(const ins_request *request)
{
    ins_recording recording;
    ins_want_results(&recording, request->results, 1, ins_request_dimensions(request));
    for (int quantity = 0; quantity < INS_QUANTITIES; quantity++)
        for (int statistic = 0; statistic < INS_STATISTICS; statistic++)
            if (recording.wanted[quantity][statistic] && !ins_steady_gives(statistic))
                return "a series or a final field is recorded";
    return request->snapshot_steps  ? "snapshots are taken"
           : request->harmonics > 1 ? "harmonics are recorded"
                                    : NULL;
}

static const char *source_obstacle(const ins_request *request)
{
    const double frequency = ins_tone_frequency(request);
    if (frequency == 0)
        return "the drive is not continuous";
    if (request->has_p0)
        return "there is an initial pressure";
    for (int target = 0; target < INS_DRIVEN; target++)
        if (request->drives[target] && (target != INS_P || request->drives[target]->imposed))
            return target == INS_P ? "the source is imposed" : "the source is a velocity";
    return frequency != ins_design_frequency(request) ? "the medium is stated at another frequency" : NULL;
}

static const char *medium_obstacle(const ins_request *request)
{
    return request->axisymmetric    ? "the grid is axisymmetric"
           : request->nonlinear     ? "the medium is nonlinear"
           : request->has_solid     ? "the medium has a solid"
           : request->compensate    ? "the loss is compensated"
           : request->no_absorption ? "the absorbing term is left out"
           : request->heaviest > MOST_DENSITY_CONTRAST * request->lightest
               ? "the sound travels in a gas beside denser matter"
               : NULL;
}

/* Why the steady solver cannot do the job; NULL if it can. */
static const char *obstacle(const ins_problem *problem)
{
    const ins_request *request = &problem->request;
    const char *why = problem->defaults->as_given       ? "the input is a k-Wave file"
                      : problem->defaults->first_format ? "the run began so"
                      : request->step_limit             ? "a number of steps is given"
                                                        : request->needs_stepping;
    why = why ? why : source_obstacle(request);
    why = why ? why : medium_obstacle(request);
    why = why ? why : results_obstacle(request);
    return why ? why : ins_sponge_obstacle(problem);
}

static bool records_motion(const ins_request *request)
{
    ins_recording recording;
    ins_want_results(&recording, request->results, 1, ins_request_dimensions(request));
    bool wanted = false;
    for (int statistic = 0; statistic < INS_STATISTICS; statistic++)
        wanted |= recording.wanted[INS_UX][statistic] || recording.wanted[INS_IX][statistic];
    return wanted;
}

/* A run of a set length may be meant to show the field as it grows. The steady velocity is a gradient of the
 * pressure, which is not smooth in a wall. */
static const char *preference(const ins_request *request)
{
    if (request->method == INS_METHOD_STEPPING)
        return "it is asked for";
    for (int a = 0; a < ins_request_dimensions(request); a++)
        if (ins_has_barrier(request, a))
            return "the medium absorbs over 50 dB across the domain";
    if (request->has_wall && records_motion(request))
        return "velocity or intensity is recorded, and there is a rigid wall";
    const bool fixed = (request->duration > 0 || request->steps > 0) && request->steady_tolerance == 0;
    return fixed ? "a duration is given" : NULL;
}

ins_status ins_choose_method(ins_problem *problem, ins_error *err)
{
    const ins_request *request = &problem->request;
    const char *why = obstacle(problem);
    if (why && request->method == INS_METHOD_STEADY)
        return ins_refuse(problem, INS_ITEM_METHOD, err, "is \"steady\", but %s; expected \"stepping\"", why);
    problem->why_stepping = why || request->method == INS_METHOD_STEADY ? why : preference(request);
    return INS_OK;
}
