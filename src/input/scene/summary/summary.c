#include "input/scene/summary/summary.h"

#include "base/numbers.h"
#include "input/scene/keys.h"
#include "input/scene/summary/arrival.h"
#include "input/scene/summary/incidence.h"
#include "input/scene/summary/level.h"
#include "input/scene/summary/maps.h"
#include "input/scene/summary/report/report.h"
#include "input/scene/summary/steepness.h"
#include "input/scene/summary/train.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PEAK, PEAK_X, PEAK_Y, PEAK_Z, INTENSITY, INDEX, COLUMNS };
static const char *const column_names[COLUMNS] = {"material_p_peak", "material_x",      "material_y",
                                                  "material_z",      "material_I_SPPA", "material_MI"};

/* An entry of `record.nifti`. */
typedef struct {
    const ins_node *node;
    const char *path;
    bool of_materials;
    ins_channel channel; /* otherwise */
} map;

struct ins_summary {
    ins_outcome outcome;
    ins_level level;
    map *maps;
    int map_count;
    ins_reports reports;
    char *report_json;
    bool train;           /* the drive holds several pulses */
    float *train_squares; /* as from ins_send_pulses_alone */
    int material_count;
    char *material_names;
    float *columns[COLUMNS]; /* by material */
};

/* ---- Reading the scene ---- */

static ins_status read_maps(ins_summary *summary, const ins_node *section, ins_error *err)
{
    if (section->kind != INS_MAP)
        return ins_node_fail(section, err, "is no map; expected one such as {p_max_all: peak.nii.gz}");
    INS_TAKE(section->document->pool, summary->maps, section->count + 1, err);
    for (const ins_node *item = section->first; item; item = item->next) {
        map *entry = &summary->maps[summary->map_count++];
        entry->node = item;
        if (!ins_has_ending(item->text, ".nii") && !ins_has_ending(item->text, ".nii.gz"))
            return ins_node_fail(item, err, "is \"%.60s\"; expected a name that ends in .nii or .nii.gz",
                                 item->text);
        INS_TRY(ins_read_output_path(item, &entry->path, err));
    }
    return INS_OK;
}

static void forget_peaks(ins_summary *summary)
{
    for (int column = 0; column < COLUMNS; column++)
        for (int m = 0; m < summary->material_count; m++)
            summary->columns[column][m] = NAN;
}

static ins_status list_materials(ins_summary *summary, ins_pool *pool, ins_error *err)
{
    const ins_media *media = summary->outcome.set->media;
    const int count = summary->material_count = ins_media_material_count(media);
    size_t size = 1, used = 0;
    for (int m = 0; m < count; m++)
        size += strlen(ins_media_material(media, m)->name) + 1;
    INS_TAKE(pool, summary->material_names, (int64_t)size, err);
    for (int m = 0; m < count; m++)
        used += (size_t)snprintf(summary->material_names + used, size - used, "%s%s", m ? "\n" : "",
                                 ins_media_material(media, m)->name);
    INS_TAKE(pool, summary->outcome.peaks, count, err);
    INS_TAKE(pool, summary->outcome.steepness, count, err);
    for (int column = 0; column < COLUMNS; column++)
        INS_TAKE(pool, summary->columns[column], count, err);
    return INS_OK;
}

ins_status ins_summary_read(const ins_summary_settings *settings, ins_summary **out, ins_error *err)
{
    const ins_node *root = settings->root, *record = ins_node_find(root, "record");
    const ins_node *description = ins_node_find(root, "description"), *maps = ins_node_find(record, "nifti");
    *out = NULL;
    INS_TAKE(root->document->pool, *out, 1, err);
    ins_summary *summary = *out;
    summary->outcome =
        (ins_outcome){settings->text, description ? description->text : "", .set = settings->transducers};
    INS_TRY(ins_level_read(ins_node_find(root, "level"), settings->transducers, &summary->level, err));
    if (maps)
        INS_TRY(read_maps(summary, maps, err));
    INS_TRY(ins_reports_read(root, &summary->reports, err));
    return list_materials(summary, root->document->pool, err);
}

void ins_summary_close(ins_summary *summary)
{
    if (!summary)
        return;
    free(summary->report_json);
    free(summary->train_squares);
}

/* ---- Before a run ---- */

ins_status ins_summary_name_report(ins_summary *summary, const char *name, ins_error *err)
{
    const ins_transducer_set *set = summary->outcome.set;
    INS_TRY(ins_reports_choose(&summary->reports, name, err));
    if (summary->reports.chosen && (set->count == 0 || set->wave->frequency == 0))
        return ins_fail(err, INS_EINPUT, "%s: a report needs a transducer, and a drive with a frequency",
                        summary->reports.document->name);
    return INS_OK;
}

double ins_summary_free_water_level(const ins_summary *summary)
{
    const ins_level *level = &summary->level;
    if (!level->node || level->at_target)
        return 0;
    const ins_matter water = ins_media_background(summary->outcome.set->media);
    return level->is_intensity ? sqrt(2 * water.density * water.speed * level->value) : level->value;
}

static ins_status find_subject(const ins_summary *summary, map *entry, ins_error *err)
{
    char offered[512] = "";
    ins_channel *channel = &entry->channel;
    entry->of_materials = ins_same_name(entry->node->key, "materials");
    if (entry->of_materials)
        return INS_OK;
    for (channel->quantity = 0; channel->quantity < INS_QUANTITIES; channel->quantity++)
        for (channel->statistic = INS_MAX_ALL; channel->statistic <= INS_FINAL; channel->statistic++) {
            if (!summary->outcome.problem->model.recording.wanted[channel->quantity][channel->statistic])
                continue;
            const ins_text name = ins_result_name(channel->quantity, channel->statistic);
            if (ins_same_name(entry->node->key, name.text))
                return INS_OK;
            ins_list_add(offered, sizeof offered, "%s", name.text);
        }
    ins_list_add(offered, sizeof offered, "materials");
    return ins_node_fail(entry->node, err, "is not recorded on the whole domain; expected one of: %s",
                         offered);
}

/* In the PML there are none. */
static uint64_t materials_near(const void *context, const double index[3], double radius)
{
    const ins_transducer_set *set = context;
    const ins_domain *domain = set->domain;
    const ins_box *inner = &domain->inner;
    for (int a = 0; a < domain->dimensions; a++)
        if (index[a] + radius < inner->first[a] || index[a] - radius > inner->first[a] + inner->size[a] - 1)
            return 0;
    double position[3];
    ins_domain_point(domain, index, position);
    return ins_media_near(set->media, position, radius * domain->spacing);
}

/* A linear tone needs only its amplitude. A run that an earlier release has paused has no more than that, or
 * the extremes of its sampled steps. */
static void choose_records(ins_problem *problem, const ins_wave *wave, ins_outcome *outcome)
{
    const ins_transducer_set *set = outcome->set;
    ins_recording *recording = &problem->model.recording;
    ins_grid_result *result = &outcome->exposure.result;
    const bool *wanted = recording->wanted[INS_P], resumed = problem->settings.resumed_format == 1;
    const bool tone = wave->kind == INS_TONE_WAVE && wanted[INS_TONE_ALL];
    const bool pure_tone = tone && !problem->request.nonlinear && (resumed || !problem->request.has_p0);
    const bool whole_run = recording->exposure = !pure_tone && !resumed;
    recording->materials_near = whole_run && !tone && wave->frequency > 0 ? materials_near : NULL;
    recording->materials_context = set;
    if (whole_run && set->target.given)
        recording->trace = ins_trace_for(&outcome->exposure.kinks, set->target.position);
    if (pure_tone || !(whole_run || wanted[INS_MIN_ALL])) {
        ins_choose_phasor(result, 0);
        return;
    }
    result->channels[INS_HIGHS] =
        (ins_channel){INS_P, whole_run ? INS_RUN_MAX : INS_MAX_ALL, INS_SIGNED_SQUARE, NULL};
    result->channels[INS_LOWS] =
        (ins_channel){INS_P, whole_run ? INS_RUN_MIN : INS_MIN_ALL, INS_SIGNED_SQUARE, NULL};
    result->channels[INS_SQUARES] = (ins_channel){INS_P, INS_RUN_SQUARES, INS_AS_IT_IS, NULL};
    result->count = whole_run && (tone || recording->materials_near) ? INS_SQUARES + 1 : INS_SQUARES;
}

/* A caller's own source may have taken the place of the transducers. */
static ins_wave wave_in_use(const ins_problem *problem, const ins_transducer_set *set)
{
    const ins_drive *drive = ins_first_drive(&problem->request);
    ins_wave wave = drive ? drive->wave : *set->wave;
    if (wave.frequency == 0)
        wave.frequency = set->wave->frequency;
    if (wave.kind == INS_SAMPLED_WAVE && wave.sample_rate == 0)
        wave.sample_rate = 1 / problem->model.dt;
    if (wave.kind == INS_SAMPLED_WAVE && wave.frequency == 0)
        wave.frequency = ins_frequency_of_samples(&wave);
    return wave;
}

static const char *user_of_figures(const ins_summary *summary)
{
    return summary->reports.chosen                   ? "the report"
           : summary->level.at_target                ? "the level"
           : summary->outcome.problem->model.heating ? "the heating"
                                                     : NULL;
}

ins_status ins_summary_load(ins_summary *summary, ins_problem *problem, ins_error *err)
{
    ins_outcome *outcome = &summary->outcome;
    ins_exposure *exposure = &outcome->exposure;
    summary->outcome.problem = problem;
    forget_peaks(summary);
    free(summary->report_json);
    summary->report_json = NULL;
    for (int i = 0; i < summary->map_count; i++)
        INS_TRY(find_subject(summary, &summary->maps[i], err));
    exposure->result = (ins_grid_result){.domain = outcome->set->domain,
                                         .threads = problem->settings.placement.threads,
                                         .stop = problem->settings.stop};
    const bool radiating = ins_is_the_source(outcome->set, &problem->request);
    if ((summary->level.node || summary->reports.chosen) && !radiating)
        return ins_fail(
            err, INS_EINPUT,
            "%s: a level or a report needs the scene's transducers, but another source has replaced them",
            problem->request.title);
    if ((summary->reports.chosen || (summary->level.node && !summary->level.at_target)) &&
        outcome->set->wave->kind == INS_SAMPLED_WAVE && outcome->set->wave->columns > 1)
        return ins_fail(err, INS_EINPUT,
                        "%s: the drive's file has %lld columns, but %s needs one waveform for all elements; "
                        "expected one column, with the elements' \"delays\" and \"amplitudes\"",
                        problem->request.title, (long long)outcome->set->wave->columns,
                        summary->reports.chosen ? "the report" : "a level in free water");
    const ins_wave wave = wave_in_use(problem, outcome->set);
    const ins_log *log = outcome->set->wave->frequency > 0 ? problem->settings.log : NULL;
    INS_TRY(ins_measure_drive(&wave, log, problem->settings.stop, &exposure->drive, err));
    exposure->kinks = ins_kinks_of(outcome->set, &problem->request, &exposure->drive);
    choose_records(problem, &wave, outcome);
    summary->train = exposure->drive.pulses > 1 && problem->model.recording.materials_near &&
                     problem->request.drives[INS_P];
    if (summary->train) /* the side runs follow the pulses */
        problem->model.recording.materials_near = NULL;
    INS_TRY(
        ins_check_edges(outcome, &wave, summary->level.node ? "the level" : user_of_figures(summary), err));
    if (radiating)
        INS_TRY(ins_check_arrival(outcome, user_of_figures(summary), err));
    return ins_level_before_run(&summary->level, outcome, err);
}

ins_status ins_summary_prepare(ins_summary *summary, ins_problem *problem, ins_error *err)
{
    ins_outcome *outcome = &summary->outcome;
    outcome->exposure.alone_at_target = 0;
    if (!summary->train)
        return INS_OK;
    const ins_wave wave = wave_in_use(problem, outcome->set);
    const ins_recording alone = {.trace = problem->model.recording.trace,
                                 .exposure = true,
                                 .materials_near = materials_near,
                                 .materials_context = outcome->set};
    INS_TRY(ins_send_pulses_alone(problem, &wave, &alone, &summary->train_squares,
                                  &outcome->exposure.alone_at_target, err));
    outcome->exposure.result.channels[INS_SQUARES].values = summary->train_squares;
    return INS_OK;
}

void ins_summary_header(const ins_summary *summary, ins_header *header)
{
    header->notes[header->note_count++] = (ins_note){"materials", summary->material_names};
    if (summary->report_json)
        header->notes[header->note_count++] = (ins_note){"report", summary->report_json};
    for (int column = 0; column < COLUMNS; column++)
        if (column > PEAK_Z || column - PEAK_X < summary->outcome.set->domain->dimensions)
            header->vectors[header->vector_count++] = (ins_vector){
                column_names[column], summary->material_count, .values = summary->columns[column]};
}

/* ---- After it ---- */

static ins_text figure_text(double value, int digits, const char *unit)
{
    ins_text out = {"left out"};
    if (!isnan(value))
        snprintf(out.text, sizeof out.text, "%.*g%s", digits, value, unit);
    return out;
}

static void keep_peak(ins_summary *summary, int m)
{
    const ins_transducer_set *set = summary->outcome.set;
    const ins_peak *peaks = summary->outcome.peaks[m];
    const double steepness = summary->outcome.steepness[m];
    float *const *columns = summary->columns;
    double position[3];
    ins_domain_point(set->domain, peaks[INS_PEAK_PRESSURE].index, position);
    columns[PEAK][m] =
        (float)ins_if_shown(&summary->outcome, INS_PEAK_PRESSURE, steepness, peaks[INS_PEAK_PRESSURE].value);
    char place[96] = "", indices[96] = "";
    for (int a = 0; a < 3 && a < set->domain->dimensions; a++) {
        columns[PEAK_X + a][m] = (float)position[a];
        ins_list_add(place, sizeof place, "%.2f", round(1e5 * position[a]) / 100 + 0.0);
    }
    const double frequency = summary->outcome.exposure.drive.frequency;
    if (frequency > 0) {
        columns[INTENSITY][m] = (float)ins_if_shown(&summary->outcome, INS_PULSE_AVERAGE, steepness,
                                                    peaks[INS_PULSE_AVERAGE].value);
        columns[INDEX][m] = (float)ins_mechanical_index(peaks[INS_PEAK_RAREFACTION].value, frequency);
        snprintf(indices, sizeof indices, ", I_SPPA %.32s, MI %.32s",
                 figure_text(1e-4 * columns[INTENSITY][m], 4, " W/cm^2").text,
                 figure_text(columns[INDEX][m], 3, "").text);
    }
    if (peaks[INS_PULSE_AVERAGE].unfollowed)
        ins_say(set->settings->log, INS_LOG_WARNING,
                "the I_SPPA in %s is left out, as the run could not follow the pulse everywhere that it "
                "may peak. A target gets its own I_SPPA, and a smaller grid has more room for each point",
                ins_media_material_name(set->media, m));
    ins_say(set->settings->log, INS_LOG_INFO, "Peak      %s: %s at (%s) mm%s",
            ins_media_material_name(set->media, m), figure_text(1e-3 * columns[PEAK][m], 5, " kPa").text,
            place, indices);
}

ins_status ins_summary_measure(ins_summary *summary, int *finer_points, ins_error *err)
{
    ins_outcome *outcome = &summary->outcome;
    const ins_transducer_set *set = outcome->set;
    outcome->exposure.result.sim = outcome->problem->sim;
    if (outcome->edges_lost && !outcome->problem->request.keep_steep)
        ins_sim_leave_out_extremes(outcome->problem->sim);
    bool settled;
    INS_TRY(ins_check_rest(outcome->problem, user_of_figures(summary), &settled, err));
    if (!settled)
        return INS_OK;
    if (set->target.given)
        INS_TRY(ins_read_at(&outcome->exposure, &outcome->problem->model, set->media, set->target.position,
                            &outcome->target, err));
    INS_TRY(ins_level_after_run(&summary->level, outcome, err));
    INS_TRY(ins_find_peaks(&outcome->exposure, ins_media_as_laid(set->media), outcome->peaks, err));
    INS_TRY(ins_drop_unfinished_peaks(outcome, user_of_figures(summary), summary->reports.chosen, err));
    INS_TRY(ins_judge_steepness(outcome, summary->reports.chosen, finer_points, err));
    for (int m = 0; m < summary->material_count; m++)
        if (!isnan(outcome->peaks[m][INS_PEAK_PRESSURE].value))
            keep_peak(summary, m);
    outcome->beyond_critical =
        ins_is_the_source(set, &outcome->problem->request) ? ins_share_beyond_critical(set) : NAN;
    if (!isnan(outcome->beyond_critical) && !ins_has_solid(&outcome->problem->model.medium.solid))
        ins_say(outcome->set->settings->log, INS_LOG_INFO,
                "Bone      %.0f %% of the beam meets it beyond the critical angle%s",
                100 * outcome->beyond_critical,
                outcome->beyond_critical < 0.005
                    ? ""
                    : "; \"shear: true\" in the medium adds the shear waves that carry it on");
    const double at_target = outcome->target.figures[INS_PEAK_PRESSURE];
    if (set->target.given &&
        !isnan(ins_if_shown(outcome, INS_PEAK_PRESSURE, outcome->target.steepness, at_target)))
        ins_say(set->settings->log, INS_LOG_INFO, "Target    %.5g kPa, in %s", 1e-3 * at_target,
                ins_media_material(set->media, outcome->target.material)->name);
    return INS_OK;
}

static ins_status write_map(const ins_outcome *outcome, const map *entry, ins_error *err)
{
    const ins_media *media = outcome->set->media;
    ins_grid_result result = outcome->exposure.result;
    result.count = 1;
    result.phasor = false;
    result.channels[0] = entry->channel;
    return (entry->of_materials ? ins_write_material_map : ins_write_map)(&result, media, entry->path, err);
}

ins_status ins_summary_write(ins_summary *summary, const ins_warming *warming, ins_error *err)
{
    const ins_log *log = summary->outcome.set->settings->log;
    summary->outcome.heat_unknown = warming && warming->unknown;
    summary->outcome.warming = summary->outcome.heat_unknown ? NULL : warming;
    for (const map *entry = summary->maps; entry && entry < summary->maps + summary->map_count; entry++) {
        INS_TRY(write_map(&summary->outcome, entry, err));
        ins_say(log, INS_LOG_INFO, "Wrote     %s", entry->path);
    }
    const ins_report_paths *paths = summary->reports.chosen;
    return paths ? ins_report_write(&summary->outcome, paths, &summary->report_json, err) : INS_OK;
}
