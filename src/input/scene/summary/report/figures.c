/* jansson's builders take over their arguments and give NULL if one of them is, so a failure rises to the
 * top. */
#include "input/scene/summary/report/figures.h"

#include "base/numbers.h"
#include "input/scene/summary/report/risk.h"
#include "input/scene/summary/steepness.h"

enum { FORMAT_VERSION = 1, MOST_CURVE_POINTS = 1000 };

static const char notice[] =
    "insonify is research software, not a medical device. These figures are simulated, and rest on the "
    "assumptions listed here. Do not base a treatment or a safety decision on them alone.";

typedef struct {
    const ins_outcome *outcome;
    const ins_transducer_set *set;
    const ins_beam_measures *beam;
    ins_assessment assessment;
    double duty; /* the largest I_SPTA over I_SPPA of a train; NaN without a protocol */
} sources;

static json_t *number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *append(json_t *list, json_t *item)
{
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}

static json_t *merge(json_t *object, json_t *more)
{
    const bool merged = json_object_update(object, more) == 0;
    json_decref(more);
    if (!merged)
        json_decref(object);
    return merged ? object : NULL;
}

static json_t *vector(const sources *from, const double values[3])
{
    json_t *list = isnan(values[0]) ? json_null() : json_array();
    for (int a = 0; !isnan(values[0]) && a < from->set->domain->dimensions; a++)
        list = append(list, number(values[a]));
    return list;
}

static json_t *exposure(const sources *from, double steepness, double pressure, double rarefaction,
                        double intensity)
{
    pressure = ins_if_shown(from->outcome, INS_PEAK_PRESSURE, steepness, pressure);
    intensity = ins_if_shown(from->outcome, INS_PULSE_AVERAGE, steepness, intensity);
    return json_pack("{so so so so}", "pressure", number(pressure), "MI",
                     number(ins_mechanical_index(rarefaction, from->outcome->exposure.drive.frequency)),
                     "I_SPPA", number(intensity), "I_SPTA", number(intensity * from->duty));
}

static json_t *reading(const sources *from, const ins_reading *at)
{
    const double *figures = at->figures;
    return merge(json_pack("{so ss}", "position", vector(from, at->position), "material",
                           ins_media_material(from->set->media, at->material)->name),
                 exposure(from, at->steepness, figures[INS_PEAK_PRESSURE], figures[INS_PEAK_RAREFACTION],
                          figures[INS_PULSE_AVERAGE]));
}

static json_t *heating(const ins_warm_spot *spot)
{
    return json_pack("{so so}", "rise", number(spot ? spot->rise : NAN), "CEM43",
                     number(spot ? spot->dose : NAN));
}

static json_t *target(const sources *from)
{
    const ins_warming *warming = from->outcome->warming;
    return from->set->target.given
               ? merge(reading(from, &from->beam->target), heating(warming ? &warming->target : NULL))
               : json_null();
}

/* From the target to the peak. */
static json_t *offset(const sources *from)
{
    const ins_beam_measures *beam = from->beam;
    if (!from->set->target.given)
        return json_null();
    double between[3];
    for (int a = 0; a < 3; a++)
        between[a] = beam->peak.position[a] - beam->target.position[a];
    const ins_frame *axes = &beam->water.beam;
    return json_pack("{so so so so}", "distance", number(sqrt(ins_dot(between, between))), "along_beam",
                     number(ins_dot(between, axes->axis[0])), "across_beam",
                     number(hypot(ins_dot(between, axes->axis[1]), ins_dot(between, axes->axis[2]))),
                     "vector", vector(from, between));
}

static json_t *focal_regions(const sources *from, const ins_focal_region *regions, const double peak[3])
{
    const bool planar = ins_setting_of(from->set->domain) == INS_IN_PLANE;
    json_t *list = json_array();
    for (const ins_focal_region *region = regions; region < regions + INS_FOCAL_LEVELS; region++) {
        const double(*extent)[2] = region->extent;
        double centre[3] = {peak[0], peak[1], peak[2]};
        for (int i = 0; i < (planar ? 6 : 9); i++)
            centre[i % 3] +=
                (extent[i / 3][1] - extent[i / 3][0]) / 2 * from->beam->water.beam.axis[i / 3][i % 3];
        list = append(list, json_pack("{si so so so so so so sb}", "dB", region->decibels, "threshold",
                                      number(region->threshold), planar ? "area" : "volume",
                                      number(region->volume), "length", number(extent[0][0] + extent[0][1]),
                                      "width", number(extent[1][0] + extent[1][1]), "height",
                                      number(extent[2][0] + extent[2][1]), "centre", vector(from, centre),
                                      "cut_off", region->cut_off));
    }
    return list;
}

static double water_pressure(const sources *from)
{
    return from->beam->water.pulse.peak;
}

static double water_intensity(const sources *from)
{
    const ins_free_field *water = &from->beam->water;
    return water->pulse.mean_square / water->impedance;
}

static json_t *free_water(const sources *from)
{
    const ins_free_field *water = &from->beam->water;
    double local[3];
    ins_along_beam(&water->beam, water->peak, local);
    return json_pack("{so so so so so so so so}", "pressure", number(water_pressure(from)), "I_SPPA",
                     number(water_intensity(from)), "I_SPTA", number(water_intensity(from) * from->duty),
                     "impedance", number(water->impedance), "position", vector(from, water->peak),
                     "from_apex", number(local[0]), "from_exit_plane", number(local[0] - water->exit_plane),
                     "focus", focal_regions(from, from->beam->water_focus, water->peak));
}

static json_t *text_of(const ins_node *map, const char *key)
{
    const ins_node *node = ins_node_find(map, key);
    return node ? json_string(node->text) : json_null();
}

static json_t *drive(const sources *from)
{
    const ins_transducer_set *set = from->set;
    json_t *list = json_array();
    for (const ins_transducer *each = set->transducers; each < set->transducers + set->count; each++) {
        const double curvature = each->elements->outline == INS_ROUND ? each->elements->curvature : 0;
        list = append(list, json_pack("{ss? so so si so so so so so}", "name", each->name, "type",
                                      text_of(each->node, "type"), "preset", text_of(each->node, "preset"),
                                      "elements", each->count, "radius_of_curvature", number(1 / curvature),
                                      "surface_pressure", number(each->pressure), "position",
                                      vector(from, each->frame.origin), "direction",
                                      vector(from, each->frame.axis[0]), "steered_to",
                                      each->steered ? vector(from, each->focus) : json_null()));
    }
    const ins_wave_kind kind = set->wave->kind;
    return json_pack("{so ss so so so}", "frequency", number(set->wave->frequency), "waveform",
                     kind == INS_TONE_WAVE    ? "continuous"
                     : kind == INS_BURST_WAVE ? "tone burst"
                                              : "samples",
                     "pulse_duration", number(from->outcome->exposure.drive.figures.duration), "aperture",
                     number(from->beam->water.aperture), "transducers", list);
}

/* If the simulated waveform is itself a pulse, its own duration counts. */
static double duty_of(const ins_outcome *outcome, const ins_sonication *timing)
{
    return fmin(timing->pulse, outcome->exposure.drive.figures.duration) / timing->pulse_interval;
}

static json_t *protocol(const ins_outcome *outcome)
{
    const ins_warming *warming = outcome->warming;
    json_t *list = json_array();
    for (int i = 0; warming && i < warming->sonication_count; i++) {
        const ins_sonication *timing = &warming->sonications[i];
        const double duty = duty_of(outcome, timing);
        list = append(
            list,
            json_pack("{so so so so so so so so so}", "power", number(timing->power), "pulse",
                      number(timing->pulse), "pulse_interval", number(timing->pulse_interval), "train",
                      number(timing->train), "train_interval", number(timing->train_interval), "trains",
                      number(timing->trains), "cooling", number(timing->cooling), "duty", number(duty),
                      "overall_duty",
                      number(timing->trains > 1 ? duty * timing->train / timing->train_interval : duty)));
    }
    return list;
}

static const char *tissue_name(ins_tissue tissue)
{
    switch (tissue) {
    case INS_SKIN: return "skin";
    case INS_BONE: return "bone";
    case INS_BRAIN: return "brain";
    case INS_BRAIN_OR_SKIN: return "brain or skin";
    case INS_NO_TISSUE: return NULL;
    default: return "other";
    }
}

static json_t *properties(const ins_material *material, bool heated)
{
    const double unused = heated ? 0 : NAN;
    return json_pack("{so so so ss? so so so so}", "speed", number(material->its.speed), "density",
                     number(material->its.density), "loss", number(material->its.loss), "CT_law",
                     material->law, "heat_share", number(material->thermal.heat_share + unused),
                     "conductivity", number(material->thermal.conductivity + unused), "heat_capacity",
                     number(material->thermal.heat_capacity + unused), "perfusion",
                     number(material->thermal.perfusion + unused));
}

static json_t *materials(const sources *from)
{
    const ins_warming *warming = from->outcome->warming;
    json_t *list = json_array();
    for (int m = 0; m < ins_media_material_count(from->set->media); m++) {
        const ins_material *material = ins_media_material(from->set->media, m);
        const ins_peak *peaks = from->outcome->peaks[m];
        if (isnan(peaks->value))
            continue;
        double position[3];
        ins_domain_point(from->set->domain, peaks[INS_PEAK_PRESSURE].index, position);
        json_t *row = json_pack("{ss ss? so}", "name", material->name, "tissue",
                                tissue_name(material->tissue), "position", vector(from, position));
        row = merge(row, exposure(from, from->outcome->steepness[m], peaks[INS_PEAK_PRESSURE].value,
                                  peaks[INS_PEAK_RAREFACTION].value, peaks[INS_PULSE_AVERAGE].value));
        row = merge(row, heating(warming ? &warming->materials[m] : NULL));
        list = append(list, merge(row, properties(material, warming)));
    }
    return list;
}

static json_t *levels(const ins_assessment *assessment)
{
    static const char *const units[INS_RISK_KINDS] = {"", "K", "CEM43 min"};
    json_t *list = json_array();
    for (const ins_risk *risk = assessment->risks; risk < assessment->risks + assessment->count; risk++)
        list = append(list, json_pack("{ss ss so so ss sb so}", "name", risk->name, "in", risk->place,
                                      "value", number(risk->value), "level", number(risk->level), "unit",
                                      units[risk->kind], "within", risk->value <= risk->level,
                                      "largest_scale", number(risk->largest_scale)));
    return list;
}

static json_t *largest_drive(const sources *from)
{
    const ins_risk *limiting = from->assessment.limiting;
    const double scale = limiting->largest_scale * (1 - 1e-5); /* so that rounding cannot cross the level */
    const double at_target = from->set->target.given ? from->beam->target.figures[INS_PEAK_PRESSURE] : NAN;
    return json_pack("{so ss ss so so so so sb sb sb}", "scale", number(scale), "limited_by", limiting->name,
                     "in", limiting->place, "free_water_pressure", number(scale * water_pressure(from)),
                     "free_water_I_SPPA", number(scale * scale * water_intensity(from)), "target_pressure",
                     number(scale * at_target), "consensus_scale", number(from->assessment.consensus_scale),
                     "covers_heating", from->outcome->warming != NULL, "heat_unknown",
                     from->outcome->heat_unknown, "linear", !from->outcome->problem->model.medium.nonlinear);
}

static json_t *bone(const sources *from)
{
    const ins_assessment *all = &from->assessment;
    if (!all->choices->source)
        return json_null();
    json_t *list = json_array();
    double lowest = NAN, highest = NAN;
    for (const ins_bone_choice *choice = all->choices; choice < all->choices + INS_BONE_CHOICES; choice++) {
        const double rise = all->bone_rise * choice->rise;
        lowest = fmin(lowest, rise);
        highest = fmax(highest, rise);
        list = append(
            list, json_pack("{ss so so so so}", "source", choice->source, "loss", number(choice->loss),
                            "heat_share", number(choice->heat_share), "rise", number(rise), "peak_pressure",
                            number(choice->pressure * from->beam->peak.figures[INS_PEAK_PRESSURE])));
    }
    return json_pack("{so so so so s[oo] so}", "beyond_critical_angle",
                     number(from->outcome->beyond_critical), "thickness", number(from->beam->bone.thickness),
                     "loss", number(all->choices->loss), "heat_share", number(all->choices->heat_share),
                     "rise_range", number(lowest), number(highest), "choices", list);
}

/* Each point is the largest of the samples that it stands for, so that no peak is lost. */
static json_t *thinned(const float *values, int64_t count)
{
    const int64_t stride = ins_divide_up(count, MOST_CURVE_POINTS);
    json_t *list = json_array();
    for (int64_t i = 0; i < count; i += stride) {
        float largest = values[i];
        for (int64_t j = i; j < ins_min(i + stride, count); j++)
            largest = fmaxf(largest, values[j]);
        list = append(list, number(largest));
    }
    return list;
}

static json_t *temperature(const sources *from)
{
    const ins_warming *warming = from->outcome->warming;
    if (!warming)
        return json_null();
    const ins_media *media = from->set->media;
    json_t *list = json_array();
    for (int m = -1; m < ins_media_material_count(media); m++) {
        const ins_warm_spot *spot = m < 0 ? &warming->target : &warming->materials[m];
        const ins_material *material = m < 0 ? NULL : ins_media_material(media, m);
        if (spot->curve && !isnan(spot->rise) &&
            (!material || material->tissue != INS_NO_TISSUE || !from->beam->has_tissue))
            list = append(list, json_pack("{ss so so}", "name", material ? material->name : "target",
                                          "position", vector(from, spot->position), "rise",
                                          thinned(spot->curve, warming->time_count)));
    }
    return json_pack("{ss? so so}", "method", warming->method, "time",
                     thinned(warming->times, warming->time_count), "curves", list);
}

static json_t *method(const sources *from)
{
    const ins_domain *domain = from->set->domain;
    const ins_model *model = &from->outcome->problem->model;
    double slowest, fastest;
    ins_media_speeds(from->set->media, &slowest, &fastest);
    const int *size = domain->inner.size;
    return json_pack("{ss ss sb sb so so so}", "solver",
                     model->equations == INS_STEADY ? "steady field" : "time stepping", "geometry",
                     domain->axisymmetric      ? "axisymmetric"
                     : domain->dimensions == 3 ? "3D"
                                               : "2D",
                     "nonlinear", model->medium.nonlinear, "shear", ins_has_solid(&model->medium.solid),
                     "points", vector(from, (double[]){size[0], size[1], size[2]}), "spacing",
                     number(domain->spacing), "points_per_wavelength",
                     number(slowest / from->set->wave->frequency / domain->spacing));
}

json_t *ins_report_figures(const ins_outcome *outcome, const ins_beam_measures *beam)
{
    sources from = {outcome, outcome->set, beam, .duty = NAN};
    ins_assess(outcome, beam, &from.assessment);
    const ins_warming *warming = outcome->warming;
    for (int i = 0; warming && i < warming->sonication_count; i++)
        from.duty =
            fmax(from.duty, warming->sonications[i].power * duty_of(outcome, &warming->sonications[i]));
    json_t *all = json_pack("{si ss ss ss}", "version", FORMAT_VERSION, "program", "insonify " INS_VERSION,
                            "notice", notice, "description", outcome->description);
    all = merge(all, json_pack("{so so so so}", "target", target(&from), "peak", reading(&from, &beam->peak),
                               "offset", offset(&from), "focus",
                               focal_regions(&from, beam->focus, beam->peak.position)));
    all = merge(all, json_pack("{so so so so}", "MItc", number(from.assessment.risks[0].value), "MI",
                               number(from.assessment.risks[1].value), "levels", levels(&from.assessment),
                               "largest_drive", largest_drive(&from)));
    all = merge(all, json_pack("{so so so so}", "materials", materials(&from), "bone", bone(&from), "drive",
                               drive(&from), "free_water", free_water(&from)));
    return merge(all, json_pack("{so so ss so}", "protocol", protocol(outcome), "method", method(&from),
                                "scene", outcome->text, "temperature", temperature(&from)));
}
