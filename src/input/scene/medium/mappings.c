#include "input/scene/medium/mappings.h"

#include "base/numbers.h"
#include "input/scene/keys.h"
#include "input/scene/medium/ct_laws.h"
#include "problem/medium/gas.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_HOUNSFIELD = 100000, MOST_LABEL = 1 << 24, LEAST_SOFT_TISSUE = 15 };

typedef struct {
    const ins_node *type, *within, *mapping, *material;
    const char *files[INS_MOST_SCAN_FILES];
    double centre[3], unit;
} settings;

#define FILE_KEY INS_KEY("file", settings, files[0], INS_KEY_PATH, .flags = INS_REQUIRED)
#define WITHIN_KEY INS_KEY("within", settings, within, INS_KEY_NODE)
static const ins_key common_keys[] = {
    INS_KEY("type", settings, type, INS_KEY_NODE),
    INS_KEY("centre", settings, centre, INS_KEY_VECTOR, .measure = INS_LENGTH),
    {0}};
static const ins_key label_keys[] = {
    FILE_KEY,
    INS_KEY("mapping", settings, mapping, INS_KEY_NODE, .flags = INS_REQUIRED),
    INS_KEY("default", settings, material, INS_KEY_NODE),
    WITHIN_KEY,
    {0}};
static const ins_key hounsfield_keys[] = {
    FILE_KEY, INS_KEY("mapping", settings, mapping, INS_KEY_NODE, .flags = INS_REQUIRED), WITHIN_KEY, {0}};
static const ins_key pressure_keys[] = {
    FILE_KEY, INS_KEY("pressure", settings, unit, INS_KEY_NUMBER, .measure = INS_PRESSURE_UNIT), {0}};
static const ins_key property_keys[] = {
    INS_KEY("speed", settings, files[0], INS_KEY_PATH),
    INS_KEY("density", settings, files[1], INS_KEY_PATH),
    INS_KEY("loss", settings, files[2], INS_KEY_PATH),
    INS_KEY("b_on_a", settings, files[3], INS_KEY_PATH),
    INS_KEY("loss_unit", settings, unit, INS_KEY_NUMBER, .measure = INS_ATTENUATION, .flags = INS_POSITIVE),
    INS_KEY("material", settings, material, INS_KEY_NODE),
    WITHIN_KEY,
    {0}};

/* Also starts a scan of the one file. */
static ins_status read_settings(const ins_node *map, const ins_key *keys, settings *read, ins_scan *scan,
                                ins_error *err)
{
    *read = (settings){.unit = 1};
    INS_TRY(ins_read_tables(map, (const ins_key *[]){keys, common_keys, NULL}, read, err));
    *scan = (ins_scan){1,
                       {{"file", read->files[0], read->unit, &ins_rule_finite}},
                       .centre = ins_node_find(map, "centre") ? read->centre : NULL};
    return INS_OK;
}

/* One line of a mapping. */
typedef struct {
    int value, material;
    const ins_node *node;
} anchor;

typedef struct {
    int count;
    anchor *anchors; /* by rising value */
} mapping;

static int by_value(const void *a, const void *b)
{
    return ((const anchor *)a)->value - ((const anchor *)b)->value;
}

/* Reads `NUMBER: material` lines. */
static ins_status read_mapping(const ins_node *map, int most, ins_materials *materials, mapping *lines,
                               ins_error *err)
{
    if (map->kind != INS_MAP || map->count == 0)
        return ins_node_fail(map, err, "must pair numbers with materials, as in {0: water, 1: skin}");
    lines->count = map->count;
    INS_TAKE(map->document->pool, lines->anchors, map->count, err);
    anchor *next = lines->anchors;
    for (const ins_node *item = map->first; item; item = item->next, next++) {
        double value;
        if (ins_parse_quantity(item->key, INS_PLAIN, 1, &value, NULL) != INS_OK || value != floor(value) ||
            fabs(value) > most)
            return ins_node_fail(item, err, "is not a whole number from %d to %d", -most, most);
        *next = (anchor){.value = (int)value, .node = item};
        INS_TRY(ins_materials_use(materials, item, &next->material, err));
    }
    qsort(lines->anchors, (size_t)map->count, sizeof *next, by_value);
    for (int i = 1; i < map->count; i++)
        if (lines->anchors[i].value == lines->anchors[i - 1].value)
            return ins_node_fail(lines->anchors[i].node, err, "is given twice");
    return INS_OK;
}

/* The labels of SimNIBS's final_tissues.nii.gz, from 0. */
static ins_status read_named_labels(const ins_node *name, ins_materials *materials, mapping *lines,
                                    ins_error *err)
{
    static const char *const simnibs[] = {"water",           "white_matter", "grey_matter", "csf",
                                          "cortical_bone",   "skin",         "eye",         "cortical_bone",
                                          "trabecular_bone", "blood",        "muscle"};
    int choice;
    INS_TRY(ins_read_choice(name, (const char *const[]){"simnibs", NULL}, &choice, err));
    lines->count = INS_COUNT(simnibs);
    INS_TAKE(name->document->pool, lines->anchors, lines->count, err);
    for (int label = 0; label < lines->count; label++)
        lines->anchors[label] =
            (anchor){label, ins_materials_use_built_in(materials, simnibs[label], false), name};
    return INS_OK;
}

typedef struct {
    mapping lines;
    int first_paint; /* then one for each line, and the default's */
    bool has_default;
} label_painter;

static int paint_labels(void *context, const float *const *values, int count, int32_t *paints)
{
    const label_painter *painter = context;
    const anchor *anchors = painter->lines.anchors;
    for (int i = 0; i < count;) {
        /* Labels that were saved with a scale factor are a little off whole numbers. */
        const float value = values[0][i];
        const anchor sought = {.value = fabsf(value) <= MOST_LABEL ? (int)lrintf(value) : 0};
        const anchor *found =
            bsearch(&sought, anchors, (size_t)painter->lines.count, sizeof sought, by_value);
        if (!(found || painter->has_default) || !(fabsf(value - (float)sought.value) <= 0.05F))
            return i;
        const int paint = painter->first_paint + (found ? (int)(found - anchors) : painter->lines.count);
        /* Labels come in long runs: eight at a time, while they equal the eight before. */
        for (paints[i++] = paint;
             i + 8 <= count &&
             memcmp((const void *)&values[0][i], (const void *)&values[0][i - 1], 8 * sizeof value) == 0;
             i += 8)
            for (int n = 0; n < 8; n++)
                paints[i + n] = paint;
        while (i < count && values[0][i] == value)
            paints[i++] = paint;
    }
    return count;
}

ins_status ins_read_labels(const ins_region_reading *reading, ins_error *err)
{
    settings read;
    ins_scan scan;
    ins_palette *palette = &reading->painting->palette;
    label_painter painter = {.first_paint = palette->count};
    INS_TRY(read_settings(reading->map, label_keys, &read, &scan, err));
    INS_TRY(read.mapping->kind == INS_SCALAR
                ? read_named_labels(read.mapping, reading->materials, &painter.lines, err)
                : read_mapping(read.mapping, MOST_LABEL, reading->materials, &painter.lines, err));
    anchor unlisted = {.value = INT32_MIN};
    if ((painter.has_default = read.material != NULL))
        INS_TRY(ins_materials_use(reading->materials, read.material, &unlisted.material, err));
    reading->region->paint = palette->count;
    reading->region->label_count = painter.lines.count + painter.has_default;
    INS_TRY(ins_palette_reserve(palette, reading->region->label_count, reading->work.pool, err));
    for (int i = 0; i < reading->region->label_count; i++) {
        const anchor *line = i < painter.lines.count ? &painter.lines.anchors[i] : &unlisted;
        ins_paint paint = ins_paint_of(reading->materials, line->material);
        paint.label = line->value;
        ins_palette_add(palette, paint);
    }
    scan.files[0].rule = NULL;
    scan.paint = paint_labels;
    scan.context = &painter;
    scan.wanted = painter.has_default
                      ? "a whole number"
                      : "a label that \"mapping\" lists, or a \"default\" material for the others";
    return ins_read_scan(reading, &scan, err);
}

/* Has a paint for each whole Hounsfield unit from `least` to `most`, which also serve beyond them. */
typedef struct {
    int least, most;
    int32_t *paints;
    float lowest, highest; /* of the values met */
} hounsfield_painter;

static int paint_hounsfield(void *context, const float *const *values, int count, int32_t *paints)
{
    hounsfield_painter *painter = context;
    const double least = painter->least, most = painter->most;
    float lowest = painter->lowest, highest = painter->highest;
#pragma omp simd reduction(min : lowest) reduction(max : highest)
    for (int i = 0; i < count; i++) {
        lowest = values[0][i] < lowest ? values[0][i] : lowest;
        highest = values[0][i] > highest ? values[0][i] : highest;
    }
    for (int i = 0; i < count; i++) {
        const double below_most = values[0][i] < most ? values[0][i] : most;
        paints[i] = painter->paints[(int)((below_most > least ? below_most : least) - least + 0.5)];
    }
    painter->lowest = lowest;
    painter->highest = highest;
    return count;
}

static ins_status start_painter(const ins_region_reading *reading, int least, int most,
                                hounsfield_painter *painter, ins_error *err)
{
    *painter = (hounsfield_painter){least, most, .lowest = INFINITY, .highest = -INFINITY};
    INS_TAKE(reading->work.pool, painter->paints, most - least + 1, err);
    return ins_palette_reserve(&reading->painting->palette, most - least + 2, reading->work.pool, err);
}

/* A mask or labels that are taken for a CT would leave nothing but the material of 0. `first_other` is where
 * another begins. */
static ins_status read_ct(const ins_region_reading *reading, ins_scan *scan, hounsfield_painter *painter,
                          int first_other, ins_error *err)
{
    reading->region->grey_levels = true;
    scan->paint = paint_hounsfield;
    scan->context = painter;
    INS_TRY(ins_read_scan(reading, scan, err));
    const float highest = painter->highest;
    if (reading->materials->first_format || painter->lowest < 0 || painter->lowest > 1 || highest == 0 ||
        highest >= (float)first_other || (highest > 20 && highest != 255))
        return INS_OK;
    return ins_node_fail(ins_node_find(reading->map, "file"), err,
                         "\"%s\" holds only %g to %g; expected Hounsfield units. A mask or a segmentation "
                         "needs \"type: labels\"",
                         scan->files[0].path, painter->lowest, highest);
}

static ins_paint interpolate(const ins_materials *materials, const anchor *low, const anchor *high, int value)
{
    const ins_properties a = ins_material_properties(materials, low->material),
                         b = ins_material_properties(materials, high->material);
    const double t = (double)(value - low->value) / (high->value - low->value), s = 1 - t;
    const ins_properties its = {s * a.speed + t * b.speed, s * a.density + t * b.density,
                                s * a.loss + t * b.loss, s * a.b_on_a + t * b.b_on_a};
    ins_paint paint = ins_paint_with(materials, t < 0.5 ? low->material : high->material, its);
    if (its.loss > 0)
        paint.exponent = (float)((s * a.loss * materials->used[low->material].exponent +
                                  t * b.loss * materials->used[high->material].exponent) /
                                 its.loss);
    return paint;
}

/* Brain and scalp have the same Hounsfield units, so neither name can be trusted. */
static ins_status read_interpolated(const ins_region_reading *reading, const ins_node *map, ins_scan *scan,
                                    ins_error *err)
{
    ins_materials *materials = reading->materials;
    mapping lines;
    hounsfield_painter painter;
    INS_TRY(read_mapping(map, MOST_HOUNSFIELD, materials, &lines, err));
    for (int i = 0; i < lines.count; i++)
        if (materials->used[lines.anchors[i].material].rigid)
            return ins_node_fail(lines.anchors[i].node, err,
                                 "is rigid, and so has no properties to interpolate");
    if (lines.count < 2)
        return ins_node_fail(map, err, "has one entry; expected two or more to interpolate between");
    INS_TRY(
        start_painter(reading, lines.anchors[0].value, lines.anchors[lines.count - 1].value, &painter, err));
    const anchor *low = lines.anchors;
    int first_other = INT32_MAX;
    for (int value = painter.least, before = -1; value <= painter.most; value++) {
        low += value > low[1].value;
        ins_paint paint = interpolate(materials, low, low + 1, value);
        if (value > 0 && before >= 0 && paint.material != before)
            first_other = (int)ins_min(first_other, value);
        before = paint.material;
        paint.hounsfield = value;
        /* Few voxels reach an anchor that is denser than bone. */
        paint.graded = (value != low[0].value && value != low[1].value) || paint.density > 2500;
        const ins_tissue tissue = materials->used[paint.material].tissue;
        if ((tissue == INS_BRAIN || tissue == INS_SKIN) && !reading->materials->first_format)
            paint.material = (int16_t)ins_materials_use_built_in(materials, "soft_tissue", true);
        painter.paints[value - painter.least] = ins_palette_add(&reading->painting->palette, paint);
    }
    return read_ct(reading, scan, &painter, first_other, err);
}

/* A law is for bone. Labels say where that is, if the region is limited to them. Otherwise a voxel with too
 * few units keeps what the earlier regions have there, or, if there are none, is soft tissue or the
 * background. */
static ins_status read_by_law(const ins_region_reading *reading, const ins_node *name, ins_scan *scan,
                              ins_error *err)
{
    ins_materials *materials = reading->materials;
    ins_palette *palette = &reading->painting->palette;
    int choice;
    hounsfield_painter painter;
    INS_TRY(ins_read_choice(name, ins_ct_law_names, &choice, err));
    INS_TRY(start_painter(reading, 0, INS_HIGHEST_HOUNSFIELD, &painter, err));
    const ins_ct_law *law = &ins_ct_laws[choice];
    const int least = reading->labels ? 0 : law->least_bone;
    const int soft =
        reading->painting->count
            ? INS_PAINT_BENEATH
            : ins_palette_add(palette, ins_paint_of(materials, ins_materials_use_built_in(
                                                                   materials, "soft_tissue", false)));
    const int skull = ins_materials_use_built_in(materials, "skull", false);
    materials->used[skull].law = ins_ct_law_names[choice];
    for (int value = 0; value <= painter.most; value++)
        painter.paints[value] = value >= least ? ins_palette_add(palette, ins_paint_of(materials, skull))
                                : value >= LEAST_SOFT_TISSUE || soft == INS_PAINT_BENEATH
                                    ? soft
                                    : INS_BACKGROUND_PAINT;
    scan->transparent = soft == INS_PAINT_BENEATH;
    INS_TRY(read_ct(reading, scan, &painter, law->least_bone, err));
    const double highest = fmin(rintf(painter.highest), painter.most);
    for (int value = least; value <= fmax(highest, least); value++) {
        ins_ct_voxel voxel = {value, highest, materials->frequency, ins_material_properties(materials, skull),
                              materials->used[skull].exponent};
        law->apply(&voxel);
        ins_materials_note(materials, voxel.its, false);
        ins_paint *paint = &palette->paints[painter.paints[value]];
        *paint = ins_paint_with(materials, skull, voxel.its);
        paint->exponent = (float)voxel.exponent;
        paint->hounsfield = value;
        paint->graded = true;
    }
    return INS_OK;
}

ins_status ins_read_hounsfield(const ins_region_reading *reading, ins_error *err)
{
    settings read;
    ins_scan scan;
    INS_TRY(read_settings(reading->map, hounsfield_keys, &read, &scan, err));
    return (read.mapping->kind == INS_SCALAR ? read_by_law : read_interpolated)(reading, read.mapping, &scan,
                                                                                err);
}

/* Gives a voxel a paint of its own, unless it is like the one before. */
static int append(ins_palette *palette, ins_paint paint)
{
    const ins_paint *last = &palette->paints[palette->count - 1];
    const bool same = last->compressibility == paint.compressibility && last->density == paint.density &&
                      last->loss_over_impedance == paint.loss_over_impedance &&
                      last->b_on_a == paint.b_on_a && last->material == paint.material &&
                      last->gas == paint.gas && last->shear_speed == paint.shear_speed;
    return same ? palette->count - 1 : ins_palette_add(palette, paint);
}

static int paint_pressures(void *palette, const float *const *values, int count, int32_t *paints)
{
    for (int i = 0; i < count; i++)
        paints[i] = append(palette, (ins_paint){.pressure = values[0][i]});
    return count;
}

ins_status ins_read_pressures(const ins_region_reading *reading, ins_error *err)
{
    settings read;
    ins_scan scan;
    INS_TRY(read_settings(reading->map, pressure_keys, &read, &scan, err));
    scan.paint_each = true;
    scan.paint = paint_pressures;
    scan.context = &reading->painting->palette;
    return ins_read_scan(reading, &scan, err);
}

typedef struct {
    const ins_region_reading *reading;
    int material;
    bool has_gas;
    double light_speeds[2]; /* the least and the greatest, of voxels that would be more gas than not */
} property_painter;

static int paint_properties(void *context, const float *const *values, int count, int32_t *paints)
{
    property_painter *painter = context;
    ins_materials *materials = painter->reading->materials;
    const ins_properties base = ins_material_properties(materials, painter->material);
    for (int i = 0; i < count; i++) {
        const ins_properties its = {
            values[0] ? values[0][i] : base.speed, values[1] ? values[1][i] : base.density,
            values[2] ? values[2][i] : base.loss, values[3] ? values[3][i] : base.b_on_a};
        ins_paint paint = ins_paint_with(materials, painter->material, its);
        paint.rigid = false;
        if ((paint.gas = its.density < INS_HALF_GAS_DENSITY)) {
            paint.shear_speed = 0;
            painter->has_gas |= its.speed * its.density < INS_GAS_IMPEDANCE;
            painter->light_speeds[0] = fmin(painter->light_speeds[0], its.speed);
            painter->light_speeds[1] = fmax(painter->light_speeds[1], its.speed);
        }
        ins_materials_note(materials, its, paint.gas);
        paints[i] = append(&painter->reading->painting->palette, paint);
    }
    return count;
}

/* A few densities are those of materials. Many come from a scan. */
static void mark_if_graded(ins_palette *palette, int first)
{
    float seen[32] = {0};
    int count = 0;
    for (int i = first; i < palette->count && count < INS_COUNT(seen); i++) {
        int at = 0;
        seen[count] = palette->paints[i].density;
        while (seen[at] != seen[count])
            at++;
        count += at == count;
    }
    for (int i = first; count == INS_COUNT(seen) && i < palette->count; i++)
        palette->paints[i].graded = true;
}

ins_status ins_read_properties(const ins_region_reading *reading, ins_error *err)
{
    static const ins_rule *const rules[] = {&ins_material_speeds, &ins_material_densities,
                                            &ins_material_losses, &ins_material_b_on_a};
    settings read;
    ins_scan scan;
    ins_palette *palette = &reading->painting->palette;
    property_painter painter = {reading, .light_speeds = {INFINITY, 0}}; /* material 0 is the background */
    INS_TRY(read_settings(reading->map, property_keys, &read, &scan, err));
    if (read.material)
        INS_TRY(ins_materials_use(reading->materials, read.material, &painter.material, err));
    if (!read.files[0] && !read.files[1] && !read.files[2] && !read.files[3])
        return ins_node_fail(reading->map, err,
                             "names no file; expected \"speed\", \"density\", \"loss\" or \"b_on_a\"");
    for (scan.file_count = 0; scan.file_count < INS_COUNT(rules); scan.file_count++) {
        const int f = scan.file_count;
        scan.files[f] = (ins_scan_file){property_keys[f].name, read.files[f],
                                        rules[f] == &ins_material_losses ? read.unit : 1, rules[f]};
    }
    scan.paint_each = true;
    scan.paint = paint_properties;
    scan.context = &painter;
    const int first_paint = palette->count;
    INS_TRY(ins_read_scan(reading, &scan, err));
    reading->materials->nonlinear |= read.files[3] != NULL;
    mark_if_graded(palette, first_paint);
    if (painter.has_gas || painter.light_speeds[1] == 0)
        return INS_OK;
    /* Without gas, what is light is meant as it is, like lung or foam. */
    for (int i = first_paint; i < palette->count; i++)
        palette->paints[i].gas = false;
    for (int end = 0; end < 2; end++)
        ins_materials_note(reading->materials, (ins_properties){.speed = painter.light_speeds[end]}, false);
    return INS_OK;
}
