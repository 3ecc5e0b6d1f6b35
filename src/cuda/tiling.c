#include "cuda/tiling.h"

#include "base/error.h"
#include "base/numbers.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    WARP = 32,
    SECTOR = 4, /* complex numbers */
    REGISTERS = 1 << 16,
    MOST_THREADS = 512,
    PLAIN_SHARED_BYTES = 48 << 10,
    /* Fewer blocks than this leave multiprocessors idle on a large card. */
    ENOUGH_BLOCKS = 256
};

int ins_tune(const char *name, int usual)
{
    char key[40];
    snprintf(key, sizeof key, "T_%s", name);
    return getenv(key) ? atoi(getenv(key)) : usual;
}

/* Shared memory of a multiprocessor, in KB. An architecture that is not listed gets the least of its era. */
static int shared_kilobytes(int sm)
{
    switch (sm) {
    case 70: return 96;
    case 80:
    case 87: return 164;
    case 90:
    case 100:
    case 103: return 228;
    default: return sm >= 80 ? 100 : 64;
    }
}

ins_geometry ins_make_geometry(const int points[3], int sm)
{
    const char *plain = getenv("INSONIFY_GPU_PLAIN");
    const int bins = points[0] / 2 + 1;
    ins_geometry geometry = {
        .points = {points[0], points[1], points[2]},
        .width = bins < 6 * SECTOR ? bins : (int)ins_round_up(bins, SECTOR),
        .pitch = bins < 6 * SECTOR
                     ? bins
                     : (int)ins_round_up(bins, bins < 16 * SECTOR ? SECTOR : ins_tune("pitch", 16)),
        .resident_shared_bytes = (size_t)shared_kilobytes(sm) << 10};
    geometry.shared_bytes = sm < 70 || (plain && strcmp(plain, "1") == 0)
                                ? PLAIN_SHARED_BYTES
                                : geometry.resident_shared_bytes - 1024;
    geometry.plane = ins_round_up((int64_t)geometry.pitch * points[1], 4 * SECTOR);
    /* A group has enough columns and rows that few threads of its last tiles idle. */
    const int64_t for_columns = ins_divide_up(ins_tune("gcols", 120), geometry.width),
                  for_rows = ins_divide_up(64, points[1]);
    geometry.group_planes =
        (int)ins_min(points[2], ins_max(ins_max(for_columns, for_rows), (1 << 14) / geometry.plane));
    geometry.groups = (int)ins_divide_up(points[2], geometry.group_planes);
    geometry.streaming = ins_tune("stream", geometry.plane * points[2] > 1 << 20);
    geometry.chained = points[2] > 1 && ins_tune("chain", 1);
    return geometry;
}

/* ---- Lines ---- */

static bool is_small(const ins_geometry *geometry)
{
    return geometry->plane * geometry->points[2] < ins_tune("small", 1 << 19);
}

/* A small grid waits on latency, which more threads with shorter butterflies cut. */
static ins_line plan_line(const ins_geometry *geometry, int length, bool row)
{
    const int largest = is_small(geometry) ? ins_tune("sradix", 8)
                        : row              ? ins_tune("xradix", 24)
                                           : ins_tune("radix", 24);
    const ins_line_costs costs = {.largest_radix = largest, .fewest_levels = row ? 2 : 1, .level_cost = 8};
    return ins_plan_line(length, &costs);
}

static int largest_radix(const ins_line *line)
{
    return line->radix[line->levels - 1];
}

/* As Line::cells in kernels/fft.cuh. */
static size_t line_bytes(const ins_line *line)
{
    size_t cells = 1;
    for (int level = line->levels - 1; level >= 0; level--)
        cells = (cells * (size_t)line->radix[level]) | 1;
    return cells * sizeof(ins_complex);
}

/* One for each butterfly of the level with most, unless that would leave a third of them idle in another. */
static int threads_for(const ins_line *line)
{
    const int most = line->padded / line->radix[0], fewest = line->padded / largest_radix(line);
    return 2 * most < 3 * fewest ? most : (int)ins_max(fewest, ins_divide_up(most, 2));
}

/* A block should leave room for a few more, which compute while it waits for memory. */
static size_t modest_bytes(const ins_geometry *geometry)
{
    return (size_t)ins_min((int64_t)geometry->shared_bytes,
                           (int64_t)geometry->resident_shared_bytes / ins_tune("share", 3) - 1024);
}

/* Wide tiles read memory in long runs. They narrow to a sector to stay modest, and further only to fit. */
static int choose_columns(const ins_geometry *geometry, const ins_line *line, int copies, int64_t all_columns,
                          int width)
{
    const size_t bytes = (size_t)copies * line_bytes(line);
    const int threads = threads_for(line);
    while (width * threads < 128 && 2 * width * bytes <= modest_bytes(geometry))
        width *= 2;
    while (width > SECTOR && width % 2 == 0 &&
           (width * bytes > modest_bytes(geometry) || all_columns < (int64_t)ENOUGH_BLOCKS * width))
        width /= 2;
    if (all_columns < ENOUGH_BLOCKS * SECTOR)
        width = ins_tune("narrow", width);
    if (2 * bytes <= geometry->shared_bytes)
        while (width * bytes > geometry->shared_bytes)
            width /= 2;
    return width;
}

static int column_threads(const ins_line *line, int width)
{
    int threads = threads_for(line);
    for (int rounds = 2; width * threads > MOST_THREADS; rounds++)
        threads = (int)ins_divide_up(threads_for(line), rounds);
    return width * threads;
}

/* ---- Source ---- */

INS_PRINTF(2, 3) static void append(ins_kernel_plan *plan, const char *format, ...)
{
    const size_t used = strlen(plan->source);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(plan->source + used, sizeof plan->source - used, format, arguments);
    va_end(arguments);
}

static void define(ins_kernel_plan *plan, const char *name, int64_t value)
{
    append(plan, "#define INS_%s %lld\n", name, (long long)value);
}

static void define_line(ins_kernel_plan *plan, const char *name, const ins_line *line)
{
    append(plan, "#define INS_%s %d", name, line->length);
    for (int level = 0; level < line->levels; level++)
        append(plan, ",%d", line->radix[level]);
    append(plan, "\n");
}

static void define_radices(ins_kernel_plan *plan)
{
    int64_t used = 0;
    for (int i = 0; i < INS_COUNT(plan->line); i++)
        for (int level = 0; level < plan->line[i].levels; level++)
            used |= INT64_C(1) << plan->line[i].radix[level];
    define(plan, "RADICES", used);
    append(plan, "#define INS_USED_RADICES(X)");
    for (int radix = 1; radix <= INS_MAX_RADIX; radix++)
        if (used >> radix & 1)
            append(plan, " X(%d)", radix);
    append(plan, "\n");
}

static void finish_source(ins_kernel_plan *plan, const char *file, bool streaming)
{
    append(plan, "#define INS_KERNEL %s\n", plan->name);
    define(plan, "THREADS", plan->threads);
    define(plan, "HINTS", ins_tune("hints", 1));
    define(plan, "STREAMING", streaming);
    define(plan, "WORKSPACE", (int64_t)(plan->workspace_bytes / sizeof(ins_complex)));
    append(plan, "#include \"cuda/kernels/%s.cuh\"\n", file);
}

/* Places the block's `bytes` of lines, and caps its registers so that as many blocks fit as can work well. */
static void finish_transforms(ins_kernel_plan *plan, const ins_geometry *geometry, size_t bytes,
                              const char *file)
{
    *(bytes <= geometry->shared_bytes ? &plan->shared_bytes : &plan->workspace_bytes) = bytes;
    int radix = 1;
    for (int i = 0; i < INS_COUNT(plan->line); i++)
        radix = plan->line[i].levels ? (int)ins_max(radix, largest_radix(&plan->line[i])) : radix;
    const int64_t registers = ins_round_up(ins_max(56, radix * 5 / 2 + ins_tune("regs", 24)), 8);
    const int64_t by_registers = REGISTERS / (registers * ins_round_up(plan->threads, WARP));
    const int64_t by_memory = (int64_t)(geometry->resident_shared_bytes / (plan->shared_bytes + 1024));
    plan->resident_blocks =
        (int)ins_max(1, ins_min(ins_min(by_registers, by_memory), ins_min(16, 1024 / plan->threads)));

    define(plan, "BLOCKS", plan->resident_blocks);
    define(plan, "3D", geometry->points[2] > 1);
    define(plan, "NX", geometry->points[0]);
    define(plan, "NY", geometry->points[1]);
    define(plan, "SMALL", is_small(geometry) && ins_tune("tables", 1));
    define(plan, "WIDTH", geometry->width);
    define(plan, "PITCH", geometry->pitch);
    define(plan, "PLANE", geometry->plane);
    define_radices(plan);
    finish_source(plan, file, geometry->streaming);
}

/* ---- Kernels ---- */

ins_kernel_plan ins_plan_filter_kernel(const ins_geometry *geometry, const ins_filter_stage *stage)
{
    ins_kernel_plan plan = {.name = "filter", .line = {plan_line(geometry, stage->length, false)}};
    int64_t inputs = 1, outputs = 1;
    bool input_multipliers = false, output_multipliers = false;
    for (const ins_filter *filter = stage->filter; filter < stage->filter + stage->filter_count; filter++) {
        inputs = ins_max(inputs, filter->input_count);
        outputs = ins_max(outputs, filter->output_count);
        input_multipliers |= filter->input[0].multiplier != NULL;
        output_multipliers |= filter->output[0].multiplier != NULL;
    }
    const int copies = (int)ins_max(inputs, outputs);
    const int64_t columns = (int64_t)geometry->width * (geometry->points[2] > 1 ? geometry->points[1] : 1);
    const int width = choose_columns(geometry, &plan.line[0], copies, columns, ins_tune("zw", 16));
    plan.threads = column_threads(&plan.line[0], width);
    plan.tiles = (int)ins_divide_up(columns, width);

    define_line(&plan, "LINE", &plan.line[0]);
    define(&plan, "COLUMNS", width);
    define(&plan, "AHEAD", ins_tune("ahead", 0));
    define(&plan, "MIRRORED", stage->unmirror != NULL);
    define(&plan, "INPUTS", inputs);
    define(&plan, "OUTPUTS", outputs);
    define(&plan, "INPUT_MULTIPLIERS", input_multipliers);
    define(&plan, "OUTPUT_MULTIPLIERS", output_multipliers);
    define(&plan, "GAIN", stage->filter[0].gain.kind);
    define(&plan, "HALVED", stage->filter[0].gain.halvings > 0);
    finish_transforms(&plan, geometry, (size_t)(copies * width) * line_bytes(&plan.line[0]), "filter");
    return plan;
}

/* Which sources and extremes there are; see `specialised` in kernels/rows.cuh. */
static void define_presence(ins_kernel_plan *plan, const ins_row_physics *physics)
{
    int ranks = 0, driven = 0, highest = 0, lowest = 0;
    for (int i = 0; i < 3; i++) {
        ranks |= physics->sources[i].rank << 4 * i;
        driven |= (physics->sources[i].spans != NULL) << i;
        highest |= (physics->field[i].highest != NULL) << i;
        lowest |= (physics->field[i].lowest != NULL) << i;
    }
    define(plan, "STARTING", physics->starting);
    define(plan, "RANKS", ranks);
    define(plan, "DRIVEN_MASK", driven);
    define(plan, "HIGHEST_MASK", highest);
    define(plan, "LOWEST_MASK", lowest);
}

ins_kernel_plan ins_plan_plane_kernel(const ins_geometry *geometry, const ins_plane_stage *stage, int roles)
{
    static const char *const names[] = {"velocity", "density", "absorption", "load", "store"};
    const bool solid = geometry->points[2] > 1;
    const bool has_columns = solid && (roles & 5), has_rows = roles & 2;
    ins_kernel_plan plan = {.line = {plan_line(geometry, geometry->points[0], true),
                                     plan_line(geometry, solid ? geometry->points[1] : 1, false)}};
    snprintf(plan.name, sizeof plan.name, "%s%d", names[stage->kind], roles);
    const ins_line *x = &plan.line[0], *y = &plan.line[1];
    const int fields = (int)ins_max(stage->input_count, stage->output_count);
    const int64_t group_bands = geometry->group_planes * ins_divide_up(geometry->points[1], 2);

    const int width = solid
                          ? choose_columns(geometry, y, 1, (int64_t)geometry->width * geometry->points[2] * 3,
                                           ins_tune("yw", 16))
                          : 1;
    const int band_threads = fields * threads_for(x);
    const size_t band_bytes = (size_t)fields * line_bytes(x);
    plan.threads = has_columns ? column_threads(y, width) : ins_tune("xthreads", 192);
    plan.threads = (int)ins_max(plan.threads, ins_min(band_threads, MOST_THREADS) / width * width);
    int64_t bands = ins_min(plan.threads / band_threads, (int64_t)(modest_bytes(geometry) / band_bytes));
    bands = ins_max(1, ins_min(bands, group_bands * geometry->groups / ENOUGH_BLOCKS));
    if (ins_tune("pow2", 1))
        while (bands & (bands - 1))
            bands--;
    bands = ins_min(bands, ins_tune("bands", 1000));
    if (!has_columns)
        plan.threads = (int)ins_round_up(ins_min(bands * band_threads, MOST_THREADS), WARP);
    const int64_t column_tiles = ins_divide_up((int64_t)geometry->group_planes * geometry->width, width);
    plan.tiles = (int)((has_rows ? ins_divide_up(group_bands, bands) : 0) +
                       (solid ? column_tiles * ((roles & 1 ? stage->input_count : 0) +
                                                (roles & 4 ? stage->output_count : 0))
                              : 0));

    define_line(&plan, "X_LINE", x);
    define_line(&plan, "Y_LINE", y);
    define(&plan, "NZ", geometry->points[2]);
    define(&plan, "GROUP_PLANES", geometry->group_planes);
    define(&plan, "COLUMNS", has_columns ? width : 1);
    define(&plan, "BANDS", bands);
    define(&plan, "KIND", stage->kind);
    define(&plan, "FEATURES", stage->features);
    define(&plan, "INPUTS", stage->input_count);
    define(&plan, "OUTPUTS", stage->output_count);
    define(&plan, "ROLE_MASK", roles);
    define(&plan, "CHAINED", geometry->chained);
    define(&plan, "FENCED", ins_tune("fenced", 0));
    define(&plan, "PREFETCH", ins_tune("prefetch", 1));
    define(&plan, "POINTS_AT_ONCE",
           stage->kind == INS_ROW_DENSITY ? ins_tune("dpts", 2) : ins_tune("pts", 4));
    define_presence(&plan, &stage->physics);
    const size_t bytes = (size_t)ins_max(has_rows ? bands * (int64_t)band_bytes : 0,
                                         has_columns ? width * (int64_t)line_bytes(y) : 0);
    finish_transforms(&plan, geometry, bytes, "planes");
    return plan;
}

ins_kernel_plan ins_plan_sparse_kernel(void)
{
    ins_kernel_plan plan = {.name = "sparse", .threads = 256, .resident_blocks = 8};
    finish_source(&plan, "sparse", false);
    return plan;
}
