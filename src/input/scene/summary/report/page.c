#include "input/scene/summary/report/page.h"

#include "base/numbers.h"
#include "input/scene/medium/materials.h"
#include "input/scene/summary/report/chart.h"
#include "input/scene/summary/report/risk.h"
#include "input/scene/summary/report/slices.h"

#include <string.h>

/* The policy forbids scripts and every request, whatever a scene's text may hold. */
static const char head[] =
    "<!DOCTYPE html>\n<html lang=en><meta charset=utf-8>\n"
    "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<meta name=viewport content='width=device-width, initial-scale=1'>\n"
    "<title>Ultrasound exposure report</title>\n<style>\n"
    "body{font:15px/1.5 system-ui,'Segoe "
    "UI',Helvetica,Arial,sans-serif;color:#1c2430;background:#fff;max-width:58em;margin:2.5em auto;padding:0 "
    "1.2em;overflow-wrap:anywhere;print-color-adjust:exact}\n"
    "h1{font-size:1.9em;margin:0}h3{font-size:1em;margin:1.6em 0 .3em}\n"
    "h2{font-size:1.25em;margin:2.2em 0 .6em;padding-bottom:.2em;border-bottom:2px solid #1c2430}\n"
    "h2,h3{break-after:avoid}table,figure,dl,.cards{break-inside:avoid}sub{line-height:0}\n"
    "small,figcaption,dt,.note{color:#556070}figcaption,.note{font-size:.88em}\n"
    ".notice,.verdict{padding:.6em 1em;border-left:4px solid #8893a2;background:#f2f4f7}\n"
    ".verdict{font-size:1.08em}.verdict.within{border-color:#1f7a4d;background:#eaf6ef}\n"
    ".verdict.above{border-color:#b3261e;background:#fcecea}.verdict.partial{border-color:#b07800;background:"
    "#fdf5e0}\n"
    ".cards{display:flex;flex-wrap:wrap;gap:.7em}\n"
    ".cards div{flex:1 1 9em;border:1px solid #d5dae1;border-radius:6px;padding:.5em .9em}\n"
    ".cards b{display:block;font-size:1.5em}\n"
    ".wide{overflow-x:auto}table{border-collapse:collapse;width:100%;margin:.5em "
    "0;overflow-wrap:normal;font-size:.93em;font-variant-numeric:tabular-nums}\n"
    "th,td{text-align:right;padding:.3em .55em;border-bottom:1px solid #dfe3e8}th{vertical-align:bottom}\n"
    "th small{display:block;font-weight:400}tr>:first-child,.left{text-align:left}\n"
    "td.within{color:#1f7a4d}td.above{color:#b3261e;font-weight:700}\n"
    ".bar{width:8em;height:.7em;background:linear-gradient(90deg,#dfe3e8 66%,#1c2430 0 68%,#f6dcd9 0)}\n"
    ".bar div{height:100%;background:currentColor}\n"
    "dl{display:flex;flex-wrap:wrap;gap:.4em 2.2em;margin:.7em 0}dt{font-size:.85em}dd{margin:0}\n"
    "figure{margin:1em 0}svg{display:block;width:100%;max-height:32em}\n"
    ".key{display:flex;flex-wrap:wrap;gap:.1em 1.1em;font-size:.85em;margin:.3em 0}\n"
    ".key i{display:inline-block;width:1.1em;height:.8em;margin-right:.35em;outline:1px solid #0002}\n"
    "pre{background:#f2f4f7;padding:.8em 1em;font-size:.82em;white-space:pre-wrap}\n"
    "@media print{body{font-size:10pt;margin:0;max-width:none}}\n</style>\n";

#define MM "mm", 1e-3
#define KPA "kPa", 1e3
#define W_PER_CM2 "W/cm²", 1e4
#define DB_PER_CM "dB/cm", INS_DB_PER_CM
#define PERCENT "%", 1e-2
#define NO_UNIT NULL, 1
#define I_SPPA "I<sub>SPPA</sub>"
#define I_SPTA "I<sub>SPTA</sub>"

static const ins_column exposure_columns[] = {
    {"Material", "name", NO_UNIT},     {"Material", "material", NO_UNIT},
    {"Pressure", "pressure", KPA},     {"Position", "position", MM},
    {"MI in situ", "MI", NO_UNIT},     {I_SPPA, "I_SPPA", W_PER_CM2},
    {I_SPTA, "I_SPTA", W_PER_CM2},     {"Rise", "rise", "K", 1},
    {"Dose", "CEM43", "CEM43 min", 1}, {0}};
static const ins_column offset_lines[] = {{"Distance from the target to the peak", "distance", MM},
                                          {"Along the beam (positive is deeper)", "along_beam", MM},
                                          {"Across the beam", "across_beam", MM},
                                          {0}};
static const ins_column focus_columns[] = {{"Level", "dB", "dB", 1},          {"Threshold", "threshold", KPA},
                                           {"Volume", "volume", "mm³", 1e-9}, {"Area", "area", "mm²", 1e-6},
                                           {"Length", "length", MM},          {"Width", "width", MM},
                                           {"Height", "height", MM},          {"Centre", "centre", MM},
                                           {"Cut off", "cut_off", NO_UNIT},   {0}};
static const ins_column largest_lines[] = {{"Factor on this drive's pressure", "scale", NO_UNIT},
                                           {"Pressure in free water", "free_water_pressure", KPA},
                                           {I_SPPA " in free water", "free_water_I_SPPA", W_PER_CM2},
                                           {"Pressure at the target", "target_pressure", KPA},
                                           {0}};
static const ins_column bone_columns[] = {{"Choice", "source", NO_UNIT},
                                          {"Loss", "loss", DB_PER_CM},
                                          {"Share that heats", "heat_share", PERCENT},
                                          {"Rise in bone", "rise", "K", 1},
                                          {"Peak behind it", "peak_pressure", KPA},
                                          {0}};
static const ins_column drive_lines[] = {{"Frequency", "frequency", "kHz", 1e3},
                                         {"Simulated waveform", "waveform", NO_UNIT},
                                         {"Pulse duration", "pulse_duration", "µs", 1e-6},
                                         {"Aperture", "aperture", MM},
                                         {0}};
static const ins_column transducer_columns[] = {{"Name", "name", NO_UNIT},
                                                {"Type", "type", NO_UNIT},
                                                {"Model", "preset", NO_UNIT},
                                                {"Elements", "elements", NO_UNIT},
                                                {"Curvature", "radius_of_curvature", MM},
                                                {"At the surface", "surface_pressure", KPA},
                                                {"Position", "position", MM},
                                                {"Direction", "direction", NO_UNIT},
                                                {"Steered to", "steered_to", MM},
                                                {0}};
static const ins_column water_lines[] = {{"Peak pressure", "pressure", KPA},
                                         {I_SPPA, "I_SPPA", W_PER_CM2},
                                         {I_SPTA, "I_SPTA", W_PER_CM2},
                                         {"Impedance", "impedance", "MRayl", 1e6},
                                         {"From the apex", "from_apex", MM},
                                         {"From the exit plane", "from_exit_plane", MM},
                                         {0}};
static const ins_column protocol_columns[] = {{"Pulse", "pulse", "ms", 1e-3},
                                              {"Pulse interval", "pulse_interval", "ms", 1e-3},
                                              {"Duty", "duty", PERCENT},
                                              {"Train", "train", "s", 1},
                                              {"Train interval", "train_interval", "s", 1},
                                              {"Trains", "trains", NO_UNIT},
                                              {"Overall duty", "overall_duty", PERCENT},
                                              {"Cooling", "cooling", "s", 1},
                                              {"Power", "power", PERCENT},
                                              {0}};
static const ins_column method_lines[] = {{"Solver", "solver", NO_UNIT},
                                          {"Geometry", "geometry", NO_UNIT},
                                          {"Nonlinear", "nonlinear", NO_UNIT},
                                          {"Shear waves", "shear", NO_UNIT},
                                          {"Grid points", "points", NO_UNIT},
                                          {"Spacing", "spacing", "µm", 1e-6},
                                          {"Points a wavelength", "points_per_wavelength", NO_UNIT},
                                          {0}};
static const ins_column property_columns[] = {{"Material", "name", NO_UNIT},
                                              {"Counts as", "tissue", NO_UNIT},
                                              {"CT law", "CT_law", NO_UNIT},
                                              {"Speed", "speed", "m/s", 1},
                                              {"Density", "density", "kg/m³", 1},
                                              {"Loss", "loss", DB_PER_CM},
                                              {"Heat share", "heat_share", PERCENT},
                                              {"Conductivity", "conductivity", "W/(m K)", 1},
                                              {"Heat capacity", "heat_capacity", "J/(kg K)", 1},
                                              {"Perfusion", "perfusion", "1/s", 1},
                                              {0}};

static ins_text figure(const json_t *object, const char *key, double unit)
{
    return ins_figure_text(ins_number_in(object, key) / unit);
}

static const char *text(const json_t *object, const char *key)
{
    const char *value = json_string_value(json_object_get(object, key));
    return value ? value : "";
}

static bool holds(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static void put_card(ins_markup *out, const char *title, double value, const char *unit)
{
    if (!isnan(value))
        ins_put(out, "<div><small>%s</small><b>%s %s</b></div>", title, ins_figure_text(value).text, unit);
}

static void put_verdict(ins_markup *out, const json_t *figures, double highest_rise)
{
    const json_t *levels = json_object_get(figures, "levels"),
                 *largest = json_object_get(figures, "largest_drive");
    const double worst =
        json_number_value(json_array_get(json_object_get(json_object_get(figures, "bone"), "rise_range"), 1));
    int above = 0;
    for (size_t i = 0; i < json_array_size(levels); i++)
        above += !holds(json_array_get(levels, i), "within");
    const bool heated = holds(largest, "covers_heating");
    const bool in_doubt = highest_rise <= INS_RISE_LEVEL && worst > INS_RISE_LEVEL;
    const bool accepted = ins_number_in(largest, "consensus_scale") >= 1;
    const bool planar = strcmp(text(json_object_get(figures, "method"), "geometry"), "2D") == 0;
    const bool reserved = above || !heated || in_doubt || planar;
    ins_put(out, "<p class='verdict %s'><b>", !accepted ? "above" : reserved ? "partial" : "within");
    if (above)
        ins_put(out, "%d of the %d figures %s ITRUSST's level of non-significant risk.</b>", above,
                (int)json_array_size(levels), above == 1 ? "exceeds" : "exceed");
    else
        ins_put(out, "Every %sfigure is within ITRUSST's level of non-significant risk.</b>",
                heated ? "" : "mechanical ");
    if (above && accepted)
        ins_put(out, " The consensus's own conditions still hold, as it asks for only one of the two "
                     "indices, and for either the rises or the doses.");
    if (planar)
        ins_put(out, " The simulation is in 2D, which focuses less than a real transducer does.");
    if (!heated)
        ins_put(out, " Heating was not assessed, as %s.",
                holds(largest, "heat_unknown")
                    ? "the wave is too steep for the grid, which can miss over half of it"
                    : "the scene has no protocol");
    if (in_doubt)
        ins_put(out,
                " With the most cautious published values for bone, its rise would be about %s K, which is "
                "above the level.",
                ins_figure_text(worst).text);
    ins_put(out, "</p>\n");
}

static void put_opening(ins_markup *out, const json_t *figures)
{
    const json_t *levels = json_object_get(figures, "levels");
    double rise = NAN;
    for (size_t i = 0; i < json_array_size(levels); i++)
        if (*text(json_array_get(levels, i), "unit") == 'K')
            rise = fmax(rise, ins_number_in(json_array_get(levels, i), "value"));
    ins_put(out, "%s<h1>Ultrasound exposure report</h1>\n<p id=description>", head);
    ins_put_text(out, text(figures, "description"));
    ins_put(out, "</p>\n<p class=notice>%s</p>\n", text(figures, "notice"));
    put_verdict(out, figures, rise);
    ins_put(out, "<div class=cards>");
    put_card(out, "Pressure at the target",
             1e-3 * ins_number_in(json_object_get(figures, "target"), "pressure"), "kPa");
    put_card(out, "Peak of the focus", 1e-3 * ins_number_in(json_object_get(figures, "peak"), "pressure"),
             "kPa");
    put_card(out, "MItc", ins_number_in(figures, "MItc"), "");
    put_card(out, "Highest rise in tissue", rise, "K");
    put_card(out, "Largest drive", ins_number_in(json_object_get(figures, "largest_drive"), "scale"), "×");
    ins_put(out, "</div>\n");
}

static void put_levels(ins_markup *out, const json_t *figures)
{
    const json_t *levels = json_object_get(figures, "levels"),
                 *largest = json_object_get(figures, "largest_drive");
    ins_put(
        out,
        "<h2>Levels of non-significant risk</h2>\n<div class=wide><table id=levels><thead><tr><th>Figure<th "
        "class=left>Where<th>Value<th>Level<th class=left>Unit<th><th><tbody>");
    for (size_t i = 0; i < json_array_size(levels); i++) {
        const json_t *row = json_array_get(levels, i);
        const char *state = holds(row, "within") ? "within" : "above";
        const double share = ins_number_in(row, "value") / ins_number_in(row, "level");
        ins_put(out,
                "\n<tr><td>%s<td class=left>%s<td>%s<td>%s<td class=left>%s<td class=%s><div class=bar><div "
                "style='width:%d%%'></div></div><td class=%s>%s",
                text(row, "name"), text(row, "in"), figure(row, "value", 1).text,
                figure(row, "level", 1).text, text(row, "unit"), state, (int)fmin(100, 1 + 66 * share), state,
                state);
    }
    ins_put(out, "</table></div>\n<p class=note>The levels are those of the ITRUSST consensus on biophysical "
                 "safety (Aubry and others, Brain Stimulation 18, 1896, 2025). They are not safety limits. "
                 "They assume no contrast agent, normal thermoregulation and no vascular vulnerability. MItc "
                 "is the largest simulated rarefaction inside the skull, in MPa, over the root of the "
                 "frequency in MHz. MI takes the pressure in free water, less 0.3 dB/(cm MHz). The consensus "
                 "names no dose for other tissues, which are held to that of brain here.</p>\n<h3>The "
                 "largest drive that keeps every figure within its level</h3>\n");
    ins_put_facts(out, largest_lines, largest);
    ins_put(out,
            "<p class=note>The first figure to reach its level is: %s (%s). The consensus itself asks for "
            "only one of the two indices, and for either the rises or the doses, which would allow a factor "
            "of %s.%s%s</p>\n",
            text(largest, "limited_by"), text(largest, "in"), figure(largest, "consensus_scale", 1).text,
            holds(largest, "covers_heating") ? ""
                                             : " <b>Heating was not simulated, and may allow much less.</b>",
            holds(largest, "linear")
                ? ""
                : " <b>The medium is nonlinear, so these are estimates: simulate that drive.</b>");
}

static void put_exposure(ins_markup *out, const ins_beam_measures *beam, const json_t *figures)
{
    if (json_is_object(json_object_get(figures, "target"))) {
        ins_put(out, "<h3>At the target</h3>\n");
        ins_put_facts(out, exposure_columns, json_object_get(figures, "target"));
    }
    ins_put(out, "<h3>At the peak%s</h3>\n", beam->has_brain ? " inside the skull" : "");
    ins_put_facts(out, exposure_columns, json_object_get(figures, "peak"));
    ins_put_facts(out, offset_lines, json_object_get(figures, "offset"));
    ins_put(out, "<h3>The focus around that peak</h3>\n");
    ins_put_table(out, focus_columns, json_object_get(figures, "focus"));
    ins_put(
        out,
        "<p class=note>−3 dB is half the peak's intensity, and −6 dB is half its pressure. Each region is "
        "the part that is connected to the peak%s, across the gaps of standing waves. Its length runs along "
        "the beam and through the peak, and its width and height across it. A region that is cut off reaches "
        "past the domain, and is larger than stated.</p>\n<h3>The largest values in each material</h3>\n",
        beam->has_brain ? ", inside the skull" : "");
    ins_put_table(out, exposure_columns, json_object_get(figures, "materials"));
    ins_put(
        out,
        "<p class=note>Positions are in the scene's coordinates. Intensities use the local impedance. " I_SPTA
        " is averaged over a train of pulses, and needs a protocol.</p>\n");
}

static void put_bone(ins_markup *out, const json_t *bone, bool has_shear)
{
    if (!json_is_object(bone))
        return;
    ins_put(out,
            "<h2>What was assumed of bone</h2>\n<p>Along its axis the beam crosses %s mm of bone. Its loss, "
            "and the share of that loss which becomes heat, are the least certain values in this simulation, "
            "and published choices differ widely.",
            figure(bone, "thickness", 1e-3).text);
    const json_t *range = json_object_get(bone, "rise_range");
    if (json_is_number(json_array_get(range, 0)))
        ins_put(out,
                " <b>With the same drive, they would put the rise in bone between about %s and %s K.</b>",
                ins_figure_text(json_number_value(json_array_get(range, 0))).text,
                ins_figure_text(json_number_value(json_array_get(range, 1))).text);
    ins_put(out, "</p>\n");
    ins_put_table(out, bone_columns, json_object_get(bone, "choices"));
    ins_put(out, "<p class=note>Only the first row was simulated. The others are estimates, scaled from it "
                 "by the power that a layer of this thickness would absorb and pass on.</p>\n");
    const double beyond = ins_number_in(bone, "beyond_critical_angle");
    if (beyond < 0.005)
        ins_put(out, "<p>None of the beam meets bone beyond the critical angle.</p>\n");
    else if (!isnan(beyond))
        ins_put(out, "<p>About %d %% of the beam meets bone beyond the critical angle. %s</p>\n",
                (int)lround(100 * beyond),
                has_shear ? "The shear waves that it sends into the bone were simulated."
                          : "Bone was simulated as a fluid, which reflects that part. A real skull takes in "
                            "some of it as shear waves, which also heat it.");
}

static void put_setup(ins_markup *out, const json_t *figures)
{
    const json_t *drive = json_object_get(figures, "drive"), *water = json_object_get(figures, "free_water");
    ins_put(out, "<h2>Transducer and drive</h2>\n");
    ins_put_facts(out, drive_lines, drive);
    ins_put_table(out, transducer_columns, json_object_get(drive, "transducers"));
    ins_put(out, "<h3>In free water</h3>\n");
    ins_put_facts(out, water_lines, water);
    ins_put_table(out, focus_columns, json_object_get(water, "focus"));
    ins_put(out, "<p class=note>Calculated for the same drive in lossless, linear water, at its frequency. "
                 "Compare these with the transducer's measured calibration.</p>\n");
    if (json_array_size(json_object_get(figures, "protocol"))) {
        ins_put(out, "<h3>Timing</h3>\n");
        ins_put_table(out, protocol_columns, json_object_get(figures, "protocol"));
    }
    ins_put(out, "<h2>Method</h2>\n<p>Simulated with %s. ", text(figures, "program"));
    ins_put_text(out, text(json_object_get(figures, "temperature"), "method"));
    ins_put(out, "</p>\n");
    ins_put_facts(out, method_lines, json_object_get(figures, "method"));
    ins_put_table(out, property_columns, json_object_get(figures, "materials"));
    ins_put(
        out,
        "<p class=note>Losses are of amplitude, at the drive's frequency. Where a CT sets the properties, "
        "they vary from voxel to voxel about these values.</p>\n<h3>The scene</h3>\n<pre id=scene>\n");
    ins_put_text(out, text(figures, "scene"));
    ins_put(out, "</pre>\n</html>\n");
}

ins_status ins_put_page(ins_markup *out, const ins_outcome *outcome, const ins_beam_measures *beam,
                        const json_t *figures, ins_error *err)
{
    put_opening(out, figures);
    put_levels(out, figures);
    ins_put(out, "<h2>Pressure in the body</h2>\n");
    INS_TRY(ins_put_pressure_slices(out, outcome, beam, err));
    put_exposure(out, beam, figures);
    if (outcome->warming) {
        ins_put(out, "<h2>Heating</h2>\n");
        ins_put_curves(out, json_object_get(figures, "temperature"));
        INS_TRY(ins_put_rise_slices(out, outcome, beam, err));
    }
    put_bone(out, json_object_get(figures, "bone"), holds(json_object_get(figures, "method"), "shear"));
    put_setup(out, figures);
    return INS_OK;
}
