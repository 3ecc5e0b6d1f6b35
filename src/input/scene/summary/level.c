#include "input/scene/summary/level.h"

#include "input/scene/keys.h"
#include "input/scene/summary/free_field.h"
#include "model/geometry.h"

/* A target that gets less than this share of the transducers' own pressure is not in the beam. */
#define LEAST_GAIN 1e-3
/* A smaller number without a unit was surely meant as kPa or W/cm^2. */
#define LEAST_BARE_PRESSURE 1e4
#define LEAST_BARE_INTENSITY 1e3

#define KEY(name, unit)                                                                                      \
    INS_KEY(name, ins_level, value, INS_KEY_NUMBER, .measure = (unit), .flags = INS_POSITIVE)
static const ins_key keys[] = {KEY("free_water_pressure", INS_PRESSURE_UNIT),
                               KEY("free_water_intensity", INS_INTENSITY_UNIT),
                               KEY("target_pressure", INS_PRESSURE_UNIT),
                               KEY("target_intensity", INS_INTENSITY_UNIT),
                               {0}};

ins_status ins_level_read(const ins_node *section, const ins_transducer_set *set, ins_level *level,
                          ins_error *err)
{
    *level = (ins_level){0};
    if (!section)
        return INS_OK;
    INS_TRY(ins_read_keys(section, keys, level, err));
    if (section->count != 1)
        return ins_node_fail(section, err, "has %d keys; expected one, as in {target_pressure: 500 kPa}",
                             section->count);
    int key = 0;
    while (!ins_node_find(section, keys[key].name))
        key++;
    level->node = section->first;
    level->at_target = key / 2;
    level->is_intensity = key % 2;
    const double least_bare = level->is_intensity ? LEAST_BARE_INTENSITY : LEAST_BARE_PRESSURE;
    double bare;
    if (ins_parse_quantity(level->node->text, INS_PLAIN, 1, &bare, NULL) == INS_OK && bare < least_bare)
        return ins_node_fail(
            level->node, err, "is %g, which without a unit is in %s; expected a unit, as in \"%g %s\"", bare,
            level->is_intensity ? "W/m^2" : "Pa", bare, level->is_intensity ? "W/cm^2" : "kPa");
    if (set->count == 0 || set->wave->frequency == 0)
        return ins_node_fail(section, err, "needs a transducer, and a drive with a frequency");
    if (level->at_target && !set->target.given)
        return ins_node_fail(level->node, err, "needs a \"target\" in the scene");
    return INS_OK;
}

static double factor_for(const ins_level *level, double pressure, double intensity)
{
    return level->is_intensity ? sqrt(level->value / intensity) : level->value / pressure;
}

static double strongest_surface(const ins_transducer_set *set)
{
    double strongest = 0;
    for (int e = 0; e < set->element_count; e++)
        strongest = fmax(strongest, fabs(set->elements[e].amplitude));
    return strongest;
}

static void scale_transducers(const ins_level *level, ins_transducer_set *set, double factor)
{
    ins_transducer_set_scale(set, factor);
    ins_say(set->settings->log, INS_LOG_INFO, "Level     %.5g kPa at the surface, for %.5g %s %s",
            1e-3 * strongest_surface(set), level->value * (level->is_intensity ? 1e-4 : 1e-3),
            level->is_intensity ? "W/cm^2" : "kPa", level->at_target ? "at the target" : "in free water");
}

static ins_status check_scalable(const ins_level *level, const ins_outcome *run, ins_error *err)
{
    const ins_model *model = &run->problem->model;
    bool series = model->recording.snapshot_steps > 0;
    for (int quantity = 0; quantity < INS_QUANTITIES; quantity++)
        series |= model->recording.wanted[quantity][INS_SERIES];
    const char *obstacle = model->medium.nonlinear        ? "the medium is nonlinear"
                           : run->problem->request.has_p0 ? "there is an initial pressure"
                           : series                       ? "time series or snapshots are recorded"
                                                          : NULL;
    if (obstacle)
        return ins_node_fail(level->node, err,
                             "is met by scaling the finished run, which cannot be done as %s; expected "
                             "free_water_pressure or free_water_intensity",
                             obstacle);
    if (!ins_domain_covers(run->set->domain, run->set->target.position))
        return ins_node_fail(level->node, err, "cannot be met: the target lies outside the domain");
    return INS_OK;
}

ins_status ins_level_before_run(const ins_level *level, const ins_outcome *run, ins_error *err)
{
    if (!level->node)
        return INS_OK;
    if (level->at_target)
        return check_scalable(level, run, err);
    ins_free_field field;
    INS_TRY(ins_find_free_field(run, &field, err));
    if (!(field.pressure > 0 && field.pulse.peak > 0))
        return ins_node_fail(level->node, err, "cannot be met: no transducer radiates");
    scale_transducers(level, run->set,
                      factor_for(level, field.pulse.peak, field.pulse.mean_square / field.impedance));
    return INS_OK;
}

ins_status ins_level_after_run(const ins_level *level, ins_outcome *run, ins_error *err)
{
    if (!level->at_target)
        return INS_OK;
    double *figures = run->target.figures;
    const double pressure = figures[INS_PEAK_PRESSURE];
    const double surface = strongest_surface(run->set) * run->exposure.drive.figures.peak;
    if (!(pressure > LEAST_GAIN * surface))
        return ins_node_fail(
            level->node, err,
            "cannot be met: the target gets %.3g Pa for %.3g Pa at the surface; expected it in the beam",
            pressure, surface);
    const double factor = factor_for(level, pressure, figures[INS_PULSE_AVERAGE]);
    for (int f = 0; f < INS_FIGURES; f++)
        figures[f] *= f == INS_PULSE_AVERAGE ? factor * factor : factor;
    scale_transducers(level, run->set, factor);
    ins_sim_scale(run->exposure.result.sim, factor);
    float *squares = run->exposure.result.channels[INS_SQUARES].values;
    for (int64_t i = 0;
         squares && i < ins_plane_points(&run->problem->model) * run->problem->model.axis[2].points; i++)
        squares[i] *= (float)(factor * factor);
    return INS_OK;
}
