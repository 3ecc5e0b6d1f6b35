#include "input/scene/summary/report/beam.h"

#include "base/numbers.h"
#include "base/os/parallel.h"
#include "base/stop.h"

#include <stdlib.h>
#include <string.h>

enum {
    WATER_REACH = 80,  /* samples to each side of the peak in free water */
    VOLUME_REACH = 32, /* the same across the beam for a volume; twice as many along it */
    MOST_GROWTHS = 4
};

#define DERATING (0.3 / 20 * 100 / 1e6) /* 0.3 dB/(cm MHz), in decades of pressure per m and Hz */
#define BONE_STEP 20e-6

static const int decibels[INS_FOCAL_LEVELS] = {-3, -6};
static const double shares[INS_FOCAL_LEVELS] = {0.70710678, 0.5};

typedef struct {
    const ins_outcome *outcome;
    const ins_domain *domain;
    const ins_media *media;
    ins_beam_measures *beam;
    ins_pool pool;
    ins_raster lines[3];
} survey;

ins_raster ins_raster_along(const ins_frame *beam, const double centre[3], const int size[3],
                            const double step[3])
{
    ins_raster raster = {.size = {size[0], size[1], size[2]}};
    for (int a = 0; a < 3; a++) {
        raster.to_scene[a][3] = centre[a];
        for (int along = 0; along < 3; along++) {
            raster.to_scene[a][along] = step[along] * beam->axis[along][a];
            raster.to_scene[a][3] -= raster.to_scene[a][along] * (size[along] - 1) / 2;
        }
    }
    return raster;
}

static int axes_of(const ins_domain *domain)
{
    return ins_setting_of(domain) == INS_IN_PLANE ? 2 : 3;
}

static void position_of(const survey *in, const ins_raster *raster, int64_t i, double position[3])
{
    const int64_t row = i / raster->size[0], plane = row / raster->size[1];
    const double point[3] = {(double)(i % raster->size[0]), (double)(row % raster->size[1]), (double)plane};
    ins_raster_position(raster, in->domain, point, position);
}

static bool is_sought(const survey *in, int material)
{
    return !in->beam->has_brain || ins_is_intracranial(ins_media_material(in->media, material)->tissue);
}

/* ---- Lengths and widths ---- */

static ins_status make_lines(survey *in, const double centre[3], const int reach[3], const double step[3],
                             ins_error *err)
{
    const int axes = axes_of(in->domain);
    for (int a = 0; a < axes; a++) {
        int size[3] = {1, 1, 1};
        size[a] = 2 * reach[a] + 1;
        in->lines[a] = ins_raster_along(&in->beam->water.beam, centre, size, step);
        INS_TAKE(&in->pool, in->lines[a].values, size[a], err);
    }
    return INS_OK;
}

/* A standing wave cuts a focus into slices, half a wavelength apart along the beam. They count as one. Gives
 * the most samples from one point of a region to the next. */
static int longest_stride(const survey *in, int axis, double step)
{
    return axis == 0 ? 1 + (int)(in->beam->water.wavelength / 2 / step) : 1;
}

/* In samples from the middle of a line. NaN marks the edge of the domain. */
static double distance_to_fall(const float *middle, int reach, ptrdiff_t way, int stride,
                               ins_focal_region *region)
{
    int last = 0;
    for (int i = 1; i <= reach && i <= last + stride; i++)
        last = middle[way * i] >= region->threshold ? i : last;
    if (last == reach || isnan(middle[way * (last + 1)])) {
        region->cut_off = true;
        return last;
    }
    const double inside = fmax(middle[way * last], region->threshold);
    return last + (inside - region->threshold) / (inside - middle[way * (last + 1)]);
}

static void measure_lines(const survey *in, double peak, const double step[3], ins_focal_region *regions)
{
    for (int level = 0; level < INS_FOCAL_LEVELS; level++) {
        ins_focal_region *region = &regions[level];
        *region =
            (ins_focal_region){decibels[level], shares[level] * peak, {[2] = {NAN, NAN}}, .volume = NAN};
        for (int a = 0; a < axes_of(in->domain); a++) {
            const int reach = in->lines[a].size[a] / 2;
            for (int side = 0; side < 2; side++)
                region->extent[a][side] =
                    step[a] * distance_to_fall(in->lines[a].values + reach, reach, 2 * side - 1,
                                               longest_stride(in, a, step[a]), region);
        }
    }
}

/* ---- In free water ---- */

static void fill_water_lines(void *context, int64_t first, int64_t end, int thread)
{
    (void)thread;
    const survey *in = context;
    for (int64_t i = first; i < end && !ins_stop_requested(in->outcome->exposure.result.stop); i++)
        for (int a = 0; a < axes_of(in->domain); a++) {
            double position[3];
            position_of(in, &in->lines[a], i, position);
            in->lines[a].values[i] = (float)ins_free_water_amplitude(in->outcome->set, position);
        }
}

static ins_status measure_in_water(survey *in, ins_error *err)
{
    ins_beam_measures *beam = in->beam;
    const ins_free_field *water = &beam->water;
    double local[3];
    ins_along_beam(&water->beam, water->peak, local);
    /* A focus is about F wavelengths wide and 7 F^2 long, where F is its distance over the aperture. */
    const double f_number = fmax(0.7, local[0] / fmax(water->aperture, water->wavelength));
    const double across = 2 * f_number * water->wavelength / WATER_REACH;
    const double step[3] = {12 * f_number * f_number * water->wavelength / WATER_REACH, across, across};
    INS_TRY(make_lines(in, water->peak, (int[]){WATER_REACH, WATER_REACH, WATER_REACH}, step, err));
    ins_parallel_for(in->outcome->exposure.result.threads, 2 * WATER_REACH + 1, fill_water_lines, in);
    INS_TRY(ins_check_stop(in->outcome->exposure.result.stop, err));
    float *axial = in->lines[0].values + WATER_REACH;
    for (int i = -WATER_REACH; i < 0 && local[0] + i * step[0] < 0; i++)
        axial[i] = NAN; /* behind the transducer */
    measure_lines(in, water->pressure, step, beam->water_focus);
    for (int i = 0; i * step[0] <= beam->water_focus[1].extent[0][0]; i++) {
        const double depth = fmax(0, local[0] - i * step[0] - water->exit_plane);
        beam->derated_pressure =
            fmax(beam->derated_pressure,
                 axial[-i] * pow(10, -DERATING * depth * in->outcome->exposure.drive.frequency));
    }
    return INS_OK;
}

/* ---- In the body ---- */

static ins_status find_peak(survey *in, ins_error *err)
{
    ins_beam_measures *beam = in->beam;
    ins_peak(*peaks)[INS_FIGURES] = in->outcome->peaks;
    const int count = ins_media_material_count(in->media);
    for (int m = 0; m < count; m++) {
        const ins_tissue tissue =
            isnan(peaks[m]->value) ? INS_NO_TISSUE : ins_media_material(in->media, m)->tissue;
        beam->has_brain |= ins_is_intracranial(tissue);
        beam->has_tissue |= tissue != INS_NO_TISSUE;
    }
    ins_reading *peak = &beam->peak;
    for (int m = 0; m < count; m++) {
        if (!is_sought(in, m))
            continue;
        if (peaks[m]->value > peak->figures[INS_PEAK_PRESSURE]) {
            peak->material = m;
            peak->steepness = in->outcome->steepness[m];
            ins_domain_point(in->domain, peaks[m]->index, peak->position);
        }
        for (int f = 0; f < INS_FIGURES; f++)
            peak->figures[f] = fmax(peak->figures[f], peaks[m][f].value);
    }
    if (!(peak->figures[INS_PEAK_PRESSURE] > 0))
        return ins_fail(err, INS_EINPUT, "there is nothing to report: no sound has reached %s",
                        beam->has_brain ? "the brain" : "the domain");
    const ins_target *target = &in->outcome->set->target;
    if (target->given)
        beam->target = in->outcome->target;
    return INS_OK;
}

/* Pressures outside the skull become 0. Those too low to count are not looked up. */
static ins_status read_sought(const survey *in, const ins_raster *rasters, int count, ins_error *err)
{
    INS_TRY(ins_sample_pressure(&in->outcome->exposure, rasters, count, err));
    const double lowest = shares[INS_FOCAL_LEVELS - 1] * in->beam->peak.figures[INS_PEAK_PRESSURE];
    for (const ins_raster *raster = rasters; raster < rasters + count; raster++)
        for (int64_t i = 0; i < ins_raster_count(raster); i++) {
            if (!(raster->values[i] >= lowest) || i == ins_raster_count(raster) / 2)
                continue;
            double position[3];
            position_of(in, raster, i, position);
            if (!is_sought(in, ins_media_at(in->media, position).material))
                raster->values[i] = 0;
        }
    return INS_OK;
}

/* The points of a raster that are connected to its middle. The region grows as the threshold falls. */
typedef struct {
    ins_raster raster;
    int32_t *members;
    int count;
    bool *taken;
    bool at_edge;
} flood;

static void step_from(flood *region, int member, int axis, int steps, ins_focal_region *focus)
{
    const int *size = region->raster.size, stride = axis == 0 ? 1 : axis == 1 ? size[0] : size[0] * size[1];
    const int along = member / stride % size[axis] + steps, next = member + steps * stride;
    const bool adjacent = abs(steps) == 1;
    if (along < 0 || along >= size[axis]) {
        region->at_edge |= adjacent;
    } else if (isnan(region->raster.values[next])) {
        focus->cut_off |= adjacent;
    } else if (!region->taken[next] && region->raster.values[next] >= focus->threshold) {
        region->taken[next] = true;
        region->members[region->count++] = next;
    }
}

static void grow(const survey *in, const double step[3], flood *region, ins_focal_region *focus)
{
    for (int n = 0; n < region->count; n++)
        for (int a = 0; a < axes_of(in->domain); a++)
            for (int steps = longest_stride(in, a, step[a]); steps > 0; steps--) {
                step_from(region, region->members[n], a, -steps, focus);
                step_from(region, region->members[n], a, steps, focus);
            }
}

static ins_status measure_volumes(survey *in, ins_error *err)
{
    ins_beam_measures *beam = in->beam;
    const int axes = axes_of(in->domain);
    const int size[3] = {4 * VOLUME_REACH + 1, 2 * VOLUME_REACH + 1, axes == 3 ? 2 * VOLUME_REACH + 1 : 1};
    const int count = size[0] * size[1] * size[2];
    flood region = {.at_edge = true};
    float *values;
    INS_TAKE(&in->pool, values, count, err);
    INS_TAKE(&in->pool, region.members, count, err);
    INS_TAKE(&in->pool, region.taken, count, err);
    for (int growths = 0; region.at_edge && growths < MOST_GROWTHS; growths++) {
        double step[3] = {1, 1, 1};
        for (int a = 0; a < axes; a++) {
            const double *extent = beam->focus[INS_FOCAL_LEVELS - 1].extent[a];
            step[a] = ldexp(3 * fmax(fmax(extent[0], extent[1]), beam->water.wavelength / 2) / (size[a] - 1),
                            growths);
        }
        region.raster = ins_raster_along(&beam->water.beam, beam->peak.position, size, step);
        region.raster.values = values;
        INS_TRY(read_sought(in, &region.raster, 1, err));
        memset(region.taken, 0, (size_t)count * sizeof *region.taken);
        region.taken[region.members[0] = count / 2] = true;
        region.count = 1;
        region.at_edge = false;
        for (int level = 0; level < INS_FOCAL_LEVELS; level++) {
            grow(in, step, &region, &beam->focus[level]);
            beam->focus[level].volume = region.count * step[0] * step[1] * step[2];
            beam->focus[level].cut_off |= region.at_edge && growths == MOST_GROWTHS - 1;
        }
    }
    return INS_OK;
}

static ins_status measure_focus(survey *in, ins_error *err)
{
    const int *size = in->domain->inner.size;
    const int reach = 2 * (size[0] + 2 * size[1] + size[2]);
    const double step[3] = {in->domain->spacing / 2, in->domain->spacing / 2, in->domain->spacing / 2};
    INS_TRY(make_lines(in, in->beam->peak.position, (int[]){reach, reach, reach}, step, err));
    INS_TRY(read_sought(in, in->lines, axes_of(in->domain), err));
    measure_lines(in, in->beam->peak.figures[INS_PEAK_PRESSURE], step, in->beam->focus);
    return measure_volumes(in, err);
}

static void cross_bone(const survey *in, const double end[3], ins_bone_path *path)
{
    const double *start = in->beam->water.beam.origin, length = ins_distance(start, end);
    const int count = 1 + (int)(length / BONE_STEP);
    ins_raster line = {.size = {count, 1, 1}};
    for (int a = 0; a < 3; a++) {
        line.to_scene[a][0] = (end[a] - start[a]) / count;
        line.to_scene[a][3] = start[a] + line.to_scene[a][0] / 2;
    }
    for (int i = 0; i < count; i++) {
        double position[3];
        position_of(in, &line, i, position);
        const ins_matter matter = ins_media_at(in->media, position);
        const ins_material *material = ins_media_material(in->media, matter.material);
        if (material->tissue != INS_BONE)
            continue;
        const double loss = matter.loss * length / count;
        path->heated += material->thermal.heat_share * exp(-2 * path->loss) * -expm1(-2 * loss);
        path->loss += loss;
        path->thickness += length / count;
    }
}

static ins_status measure(survey *in, ins_error *err)
{
    ins_beam_measures *beam = in->beam;
    const ins_transducer_set *set = in->outcome->set;
    INS_TRY(ins_find_free_field(in->outcome, &beam->water, err));
    if (!(beam->water.pressure > 0))
        return ins_fail(err, INS_EINPUT, "there is nothing to report: no transducer radiates");
    INS_TRY(measure_in_water(in, err));
    INS_TRY(find_peak(in, err));
    const double *focus = beam->has_brain ? beam->peak.position : beam->water.peak;
    cross_bone(in, set->target.given ? set->target.position : focus, &beam->bone);
    return measure_focus(in, err);
}

ins_status ins_measure_beam(const ins_outcome *outcome, ins_beam_measures *beam, ins_error *err)
{
    *beam = (ins_beam_measures){0};
    survey in = {outcome, outcome->set->domain, outcome->set->media, .beam = beam};
    const ins_status status = measure(&in, err);
    ins_pool_clear(&in.pool);
    return status;
}
