#include "input/scene/heat/hot_spots.h"

#include "base/numbers.h"
#include "problem/heat.h"

#include <string.h>

#define TISSUE(kind) (1u << (kind))
enum { AT_TARGET };
static const struct {
    const char *name;
    unsigned tissues;
} output_curves[INS_OUTPUT_CURVES] = {[AT_TARGET] = {"history_dT_target", 0},
                                      {"history_dT_peak", ~0u},
                                      {"history_dT_skin", TISSUE(INS_SKIN)},
                                      {"history_dT_bone", TISSUE(INS_BONE)},
                                      {"history_dT_brain", TISSUE(INS_BRAIN)}};

static const double boiling_rise = 63;

static bool counts_for(const ins_hot_spots *spots, int curve, int material)
{
    return output_curves[curve].tissues & TISSUE(ins_media_material(spots->set->media, material)->tissue);
}

ins_status ins_hot_spots_prepare(ins_hot_spots *spots, const ins_transducer_set *set, ins_pool *pool,
                                 ins_error *err)
{
    const int count = spots->material_count = ins_media_material_count(set->media);
    spots->set = set;
    INS_TAKE(pool, spots->materials, count, err);
    INS_TAKE(pool, spots->peaks, count, err);
    INS_TAKE(pool, spots->rises, count, err);
    INS_TAKE(pool, spots->doses, count, err);
    INS_TAKE(pool, spots->found, count + 1, err);
    INS_TAKE(pool, spots->points, count + 1, err);
    INS_TAKE(pool, spots->values, count + 1, err);
    INS_TAKE(pool, spots->places, count + 1, err);
    INS_TAKE(pool, spots->place_doses, count + 1, err);
    INS_TAKE(pool, spots->times, INS_CURVE_SAMPLES, err);
    INS_TAKE(pool, spots->curves, (int64_t)(count + 1) * INS_CURVE_SAMPLES, err);
    for (int curve = 0; curve < INS_OUTPUT_CURVES; curve++) {
        bool exists = curve == AT_TARGET && set->target.given;
        for (int m = 0; m < count; m++)
            exists |= counts_for(spots, curve, m);
        if (exists)
            INS_TAKE(pool, spots->output_curves[curve], INS_CURVE_SAMPLES, err);
    }
    spots->warming =
        (ins_warming){.time_count = INS_CURVE_SAMPLES, .times = spots->times, .materials = spots->materials};
    return INS_OK;
}

static void forget(float *values, int count)
{
    for (int i = 0; values && i < count; i++)
        values[i] = NAN;
}

void ins_hot_spots_forget(ins_hot_spots *spots)
{
    forget(spots->rises, spots->material_count);
    forget(spots->doses, spots->material_count);
    forget(spots->times, INS_CURVE_SAMPLES);
    for (int curve = 0; curve < INS_OUTPUT_CURVES; curve++)
        forget(spots->output_curves[curve], INS_CURVE_SAMPLES);
}

static void add_vector(ins_header *header, const char *name, int count, const float *values)
{
    if (values)
        header->vectors[header->vector_count++] = (ins_vector){name, count, .values = values};
}

void ins_hot_spots_header(const ins_hot_spots *spots, ins_header *header)
{
    add_vector(header, "material_dT_max", spots->material_count, spots->rises);
    add_vector(header, "material_CEM43", spots->material_count, spots->doses);
    add_vector(header, "history_t", INS_CURVE_SAMPLES, spots->times);
    for (int curve = 0; curve < INS_OUTPUT_CURVES; curve++)
        add_vector(header, output_curves[curve].name, INS_CURVE_SAMPLES, spots->output_curves[curve]);
}

/* ---- Finding them ---- */

static float first_channel(const void *context, const float values[INS_MAX_CHANNELS])
{
    (void)context;
    return values[0];
}

/* The slope of the temperature jumps at the face between two conductors, and a grid rounds that kink off. The
 * face's own temperature then shows 2 / pi^2 (k1 - k2) / (k1 + k2) spacings into the better conductor, k1.
 * This moves a place on the grid there, if it lies at a face. */
static void allow_for_kink(const ins_transducer_set *set, double place[3])
{
    const double reach = 0.15; /* in spacings */
    const int dimensions = set->domain->dimensions;
    double sum = 0, moment[3] = {0};
    for (int corner = 0; corner < 1 << dimensions; corner++) {
        double index[3] = {0}, position[3];
        for (int a = 0; a < dimensions; a++)
            index[a] = place[a] + (corner >> a & 1 ? reach : -reach);
        ins_domain_point(set->domain, index, position);
        ins_revolve(set->domain, position);
        const ins_matter matter = ins_media_at(set->media, position);
        if (matter.silent) /* no heat crosses such a face */
            return;
        sum += matter.conductivity;
        for (int a = 0; a < dimensions; a++)
            moment[a] += corner >> a & 1 ? matter.conductivity : -matter.conductivity;
    }
    for (int a = 0; a < dimensions; a++)
        place[a] += 2 / (INS_PI * INS_PI) * moment[a] / sum;
}

/* Adds a spot at a position to those that are read. */
static void add_spot(ins_hot_spots *spots, ins_warm_spot *spot, const double position[3])
{
    const ins_domain *domain = spots->set->domain;
    const int n = spots->found_count++;
    double *place = spots->places[n], read_at[3];
    memcpy(spot->position, position, sizeof spot->position);
    memcpy(read_at, position, sizeof read_at);
    ins_revolve(domain, read_at);
    ins_domain_locate(domain, read_at, place);
    allow_for_kink(spots->set, place);
    for (int a = 0; a < 3; a++)
        place[a] =
            fmin(fmax(place[a], domain->inner.first[a]), domain->inner.first[a] + domain->inner.size[a] - 1);
    ins_domain_point(domain, place, read_at);
    spots->found[n] = spot;
    spots->points[n] = (ins_raster){{1, 1, 1}, .values = &spots->values[n]};
    for (int a = 0; a < 3; a++)
        spots->points[n].to_scene[a][3] = read_at[a];
}

/* Sets the position and the rise of each spot: where a statistic is largest in each material, and the target.
 */
static ins_status find_spots(ins_hot_spots *spots, ins_statistic statistic, ins_error *err)
{
    const ins_transducer_set *set = spots->set;
    ins_exposure field = {.result = spots->warming.rise};
    field.result.channels[0].statistic = statistic;
    INS_TRY(ins_find_peaks(&field, ins_media_as_laid(set->media), spots->peaks, err));
    spots->found_count = 0;
    for (int m = 0; m < spots->material_count; m++) {
        const ins_peak *peak = &spots->peaks[m][INS_PEAK_PRESSURE];
        double position[3];
        ins_domain_point(set->domain, peak->index, position);
        if (!isnan(peak->value))
            add_spot(spots, &spots->materials[m], position);
    }
    if (set->target.given)
        add_spot(spots, &spots->warming.target, set->target.position);
    INS_TRY(ins_resample(&field.result, (ins_measurement){first_channel, NULL}, spots->points,
                         spots->found_count, err));
    for (int n = 0; n < spots->found_count; n++)
        spots->found[n]->rise = spots->values[n];
    return INS_OK;
}

/* A dose spans too many orders to interpolate, so it is sought as the constant rise that gives it. This
 * leaves the dose of each minute. */
static ins_status find_peaks(ins_hot_spots *spots, ins_error *err)
{
    spots->warming.target = (ins_warm_spot){NAN, NAN, {NAN, NAN, NAN}, NULL};
    for (int m = 0; m < spots->material_count; m++)
        spots->materials[m] = spots->warming.target;
    INS_TRY(find_spots(spots, INS_MEAN_ALL, err));
    for (int n = 0; n < spots->found_count; n++) {
        const double above = spots->found[n]->rise - 6;
        spots->found[n]->dose = exp2(above < 0 ? 2 * above : above);
    }
    return find_spots(spots, INS_MAX_ALL, err);
}

static void fill_output_curves(ins_hot_spots *spots)
{
    for (int curve = 0; curve < INS_OUTPUT_CURVES; curve++) {
        const ins_warm_spot *hottest = curve == AT_TARGET ? &spots->warming.target : NULL;
        for (int m = 0; m < spots->material_count; m++)
            if (counts_for(spots, curve, m) && spots->materials[m].rise > (hottest ? hottest->rise : -1))
                hottest = &spots->materials[m];
        if (hottest && hottest->curve)
            memcpy(spots->output_curves[curve], hottest->curve, INS_CURVE_SAMPLES * sizeof(float));
    }
}

static void log_spot(const ins_transducer_set *set, const char *name, const ins_warm_spot *spot)
{
    if (!spot->curve)
        return;
    char place[96] = "";
    for (int a = 0; a < set->domain->dimensions; a++)
        ins_list_add(place, sizeof place, "%.2f", round(1e5 * spot->position[a]) / 100 + 0.0);
    ins_say(set->settings->log, INS_LOG_INFO, "Heat      %s: up %.4g K at (%s) mm, CEM43 %.3g min", name,
            spot->rise, place, spot->dose);
    if (spot->rise > boiling_rise)
        ins_say(
            set->settings->log, INS_LOG_WARNING,
            "%s passes 100 degrees Celsius. Boiling is not simulated, nor any other change that heat makes",
            name);
}

ins_status ins_hot_spots_find(ins_hot_spots *spots, const ins_problem *problem, ins_error *err)
{
    const ins_transducer_set *set = spots->set;
    ins_sim *sim = problem->sim;
    spots->warming.rise =
        (ins_grid_result){sim,
                          set->domain,
                          set->settings->placement.threads,
                          set->settings->stop,
                          1,
                          .channels = {{INS_TEMPERATURE_RISE, INS_MAX_ALL, INS_AS_IT_IS, NULL}}};
    INS_TRY(find_peaks(spots, err));
    const ins_heat_curves curves = {spots->found_count, INS_CURVE_SAMPLES, (const double(*)[3])spots->places,
                                    spots->times,       spots->curves,     spots->place_doses};
    INS_TRY(ins_sim_trace_heat(sim, &curves, set->settings->stop, err));
    for (int n = 0; n < spots->found_count; n++) {
        ins_warm_spot *spot = spots->found[n];
        spot->curve = spots->curves + (int64_t)n * INS_CURVE_SAMPLES;
        spot->rise = fmax(spot->rise, 0);
        /* Where the rise is steep, the curve can give a higher dose than the field. */
        spot->dose = fmax(spot->dose * spots->times[INS_CURVE_SAMPLES - 1] / 60, spots->place_doses[n]);
    }
    fill_output_curves(spots);
    for (int m = 0; m < spots->material_count; m++) {
        log_spot(set, ins_media_material_name(set->media, m), &spots->materials[m]);
        spots->rises[m] = (float)spots->materials[m].rise;
        spots->doses[m] = (float)spots->materials[m].dose;
    }
    log_spot(set, "the target", &spots->warming.target);
    return INS_OK;
}
