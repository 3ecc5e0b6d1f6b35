#include "input/scene/summary/report/risk.h"

#include "input/scene/medium/materials.h"

#define INDEX_LEVEL 1.9

enum { BRAIN, BONE, SKIN, OTHER, GROUPS };

/* The consensus gives no dose for other tissues, so they are held to the lowest. */
static const struct {
    const char *name;
    double dose_level; /* CEM43 minutes */
} groups[GROUPS] = {{"brain", 2}, {"bone", 16}, {"skin", 21}, {"other tissue", 2}};

/* Losses are at 1 MHz, and in proportion to the frequency. docs/safety.md gives the sources. */
static const ins_bone_choice published[INS_BONE_CHOICES - 1] = {
    {"k-Plan", 13.3 * INS_DB_PER_CM, .heat_share = 1},
    {"PRESTUS", 13.3 * INS_DB_PER_CM, .heat_share = 0.28},
    {"BabelBrain, without a CT", 0.8 * 203, .heat_share = 0.16},
    {"Absorption alone (Pinton 2012)", 2.7 * INS_DB_PER_CM, .heat_share = 1},
};

/* -1 for what is no tissue. If nothing is marked as one, everything counts. */
static int group_of(const ins_beam_measures *beam, ins_tissue tissue)
{
    return ins_is_intracranial(tissue)                   ? BRAIN
           : tissue == INS_BONE                          ? BONE
           : tissue == INS_SKIN                          ? SKIN
           : tissue == INS_NO_TISSUE && beam->has_tissue ? -1
                                                         : OTHER;
}

/* CEM43 = the integral of R^(43 - T) dt in minutes, where R is 0.5 from 43 degrees on and 0.25 below. */
static double dose_of_curve(const ins_warming *warming, const float *curve, double factor)
{
    double dose = 0;
    for (int64_t i = 1; i < warming->time_count; i++) {
        const double above = 37 + factor * (curve[i - 1] + curve[i]) / 2 - 43;
        dose += exp2(above < 0 ? 2 * above : above) * (warming->times[i] - warming->times[i - 1]) / 60;
    }
    return dose;
}

/* The rise goes with the square of the pressure. The curve gives how the dose follows. */
static double scale_for_dose(const ins_warming *warming, const ins_warm_spot *spot, double level)
{
    double top = 0;
    for (int64_t i = 0; spot->curve && i < warming->time_count; i++)
        top = fmax(top, spot->curve[i]);
    if (!(top > 0 && spot->rise > 0))
        return INFINITY;
    const double own = dose_of_curve(warming, spot->curve, spot->rise / top);
    const double correction = isfinite(own) && isfinite(spot->dose) ? spot->dose / own : 1;
    double low = 0, high = 64; /* of the rise, in K */
    for (int i = 0; i < 32; i++) {
        const double middle = (low + high) / 2;
        *(correction * dose_of_curve(warming, spot->curve, middle / top) > level ? &high : &low) = middle;
    }
    return sqrt(low / spot->rise);
}

static void add_index(ins_assessment *all, const char *name, const char *place, double index)
{
    all->risks[all->count++] =
        (ins_risk){INS_INDEX_RISK, name, place, index, INDEX_LEVEL, INDEX_LEVEL / index};
}

static void add_heating(const ins_outcome *outcome, const ins_beam_measures *beam, ins_risk_kind kind,
                        int group, ins_assessment *all)
{
    const ins_media *media = outcome->set->media;
    const bool is_rise = kind == INS_RISE_RISK;
    ins_risk risk = {kind, is_rise ? "Temperature rise" : "Thermal dose",       groups[group].name,
                     NAN,  is_rise ? INS_RISE_LEVEL : groups[group].dose_level, INFINITY};
    for (int m = 0; m < ins_media_material_count(media); m++) {
        const ins_warm_spot *spot = &outcome->warming->materials[m];
        const ins_tissue tissue = ins_media_material(media, m)->tissue;
        if (isnan(spot->rise) || group_of(beam, tissue) != group)
            continue;
        if (tissue == INS_BRAIN_OR_SKIN)
            risk.place = "soft tissue, which may be brain or skin";
        risk.value = fmax(risk.value, is_rise ? spot->rise : spot->dose);
        risk.largest_scale =
            fmin(risk.largest_scale, is_rise ? sqrt(risk.level / spot->rise)
                                             : scale_for_dose(outcome->warming, spot, risk.level));
    }
    if (is_rise && group == BONE)
        all->bone_rise = risk.value;
    if (!isnan(risk.value))
        all->risks[all->count++] = risk;
}

/* Heat spreads across a skull within seconds, so the rise follows the power that the whole layer absorbs. */
static void compare_bone(const ins_bone_path *path, double frequency, ins_bone_choice *choices)
{
    const double removed = -expm1(-2 * path->loss);
    choices[0] =
        (ins_bone_choice){"This simulation", path->loss / path->thickness, path->heated / removed, 1, 1};
    for (int i = 1; i < INS_BONE_CHOICES; i++) {
        ins_bone_choice *choice = &choices[i];
        *choice = published[i - 1];
        choice->loss *= 1e-6 * frequency;
        const double loss = choice->loss * path->thickness;
        choice->rise = choice->heat_share * -expm1(-2 * loss) / path->heated;
        choice->pressure = exp(path->loss - loss);
    }
}

void ins_assess(const ins_outcome *outcome, const ins_beam_measures *beam, ins_assessment *all)
{
    const double frequency = outcome->exposure.drive.frequency;
    *all = (ins_assessment){.bone_rise = NAN};
    add_index(all, "MItc", beam->has_brain ? "inside the skull" : "whole domain, as nothing in it is brain",
              ins_mechanical_index(beam->peak.figures[INS_PEAK_RAREFACTION], frequency));
    add_index(all, "MI", "free water, derated",
              ins_mechanical_index(
                  beam->derated_pressure / beam->water.pressure * beam->water.pulse.rarefaction, frequency));
    for (ins_risk_kind kind = INS_RISE_RISK; outcome->warming && kind <= INS_DOSE_RISK; kind++)
        for (int group = 0; group < GROUPS; group++)
            add_heating(outcome, beam, kind, group, all);

    double scales[INS_RISK_KINDS] = {0, INFINITY, INFINITY};
    all->limiting = all->risks;
    for (const ins_risk *risk = all->risks; risk < all->risks + all->count; risk++) {
        scales[risk->kind] =
            (risk->kind == INS_INDEX_RISK ? fmax : fmin)(scales[risk->kind], risk->largest_scale);
        all->limiting = risk->largest_scale < all->limiting->largest_scale ? risk : all->limiting;
    }
    all->consensus_scale = fmin(scales[INS_INDEX_RISK], fmax(scales[INS_RISE_RISK], scales[INS_DOSE_RISK]));
    if (beam->bone.thickness > 0)
        compare_bone(&beam->bone, frequency, all->choices);
}
