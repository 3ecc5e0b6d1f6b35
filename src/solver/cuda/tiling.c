#include "solver/cuda/tiling.h"

#include "base/error.h"
#include "base/numbers.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    WARP = 32,
    REGISTERS = 1 << 16, /* of a multiprocessor */
    FEWEST_THREADS = 128,
    ROW_THREADS = 192,
    MOST_THREADS = 512,
    ENOUGH_BLOCKS = 256 /* fewer leave multiprocessors idle on a large card */
};

/* ---- Tiles ---- */

/* Wide tiles read memory in long runs, but `share` blocks should fit a multiprocessor, so that some compute
 * while others wait. For that they narrow to a sector, and further only to fit at all. */
static int choose_columns(const ins_geometry *geometry, const ins_line *line, int copies, int64_t all_columns,
                          int share)
{
    const int64_t bytes = copies * (int64_t)ins_line_bytes(line),
                  most_bytes = (int64_t)geometry->shared_bytes;
    const int64_t modest_bytes = ins_min(most_bytes, (int64_t)geometry->resident_shared_bytes / share);
    const int64_t under_half = ins_min(most_bytes, (int64_t)geometry->resident_shared_bytes * 2 / 5);
    int width = INS_CACHE_LINE;
    while (width * ins_threads_for_line(line) <= FEWEST_THREADS && 2 * bytes * width <= modest_bytes)
        width *= 2;
    while (width > 2 * INS_SECTOR && width * bytes > modest_bytes)
        width /= 2;
    while (width > INS_SECTOR && (width * bytes > under_half || all_columns < (int64_t)ENOUGH_BLOCKS * width))
        width /= 2;
    while (bytes <= most_bytes && width * bytes > most_bytes)
        width /= 2;
    return width;
}

static int column_threads(const ins_line *line, int width)
{
    int threads = ins_threads_for_line(line);
    for (int rounds = 2; width * threads > MOST_THREADS; rounds++)
        threads = (int)ins_divide_up(ins_threads_for_line(line), rounds);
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
    const bool rader = ins_is_raders(line);
    append(plan, "#define INS_%s ", name);
    if (rader)
        append(plan, "RaderLine<%d,", ins_rows_of_line(line));
    append(plan, "Line<%d", rader ? line->padded : line->length);
    for (int level = 0; level < line->levels; level++)
        append(plan, ",%d", line->radix[level]);
    append(plan, rader ? ">>\n" : ">\n");
}

static void define_radices(ins_kernel_plan *plan)
{
    int64_t used = 0;
    bool rader = false;
    for (const ins_line *line = plan->line; line < plan->line + INS_COUNT(plan->line); line++) {
        for (int level = 0; level < line->levels; level++)
            used |= INT64_C(1) << line->radix[level];
        rader |= ins_is_raders(line);
        used |= (int64_t)rader << ins_rows_of_line(line);
    }
    define(plan, "RADER", rader);
    define(plan, "RADICES", used);
    append(plan, "#define INS_USED_RADICES(X)");
    for (int radix = 1; radix <= INS_MAX_RADIX; radix++)
        if (used >> radix & 1)
            append(plan, " X(%d)", radix);
    append(plan, "\n");
}

static void finish_source(ins_kernel_plan *plan, const ins_geometry *geometry, const char *file,
                          bool streaming)
{
    append(plan, "#define INS_KERNEL %s\n", plan->name);
    define(plan, "THREADS", plan->threads);
    define(plan, "PLAIN", geometry->plain);
    define(plan, "STREAMING", streaming);
    define(plan, "WORKSPACE", (int64_t)(plan->workspace_bytes / sizeof(ins_complex)));
    append(plan, "#include \"solver/cuda/kernels/%s.cuh\"\n", file);
}

/* What a kernel with transforms asks of a multiprocessor. */
typedef struct {
    const char *file;
    size_t bytes;   /* of a block's lines */
    int64_t blocks; /* in a launch */
    int kept;       /* registers for each point of a butterfly, beside the point itself */
    bool chained, light;
} demand;

/* As many as fit without spilling a butterfly. A chained kernel gains more from one more block than it loses
 * by spilling a few words, if its round is light or it would have only two. A launch of few blocks leaves
 * each more registers. */
static int count_resident_blocks(const ins_kernel_plan *plan, const ins_geometry *geometry, demand asked)
{
    const int64_t radix = ins_max(ins_points_in_thread(&plan->line[0]), ins_points_in_thread(&plan->line[1]));
    const bool lean =
        radix < 16 || (radix == 16 && asked.chained && asked.light) || plan->threads == MOST_THREADS;
    const int64_t registers = ins_round_up(ins_max(20 + radix * (5 + 2 * asked.kept) / 2, lean ? 64 : 72), 8);
    const int64_t for_thread = REGISTERS / ins_round_up(plan->threads, WARP);
    const bool third = asked.chained && registers > 72 && for_thread / (registers - 8) == 3;
    const int64_t by_memory = (int64_t)(geometry->resident_shared_bytes / (plan->shared_bytes + 1024));
    const int64_t wanted = ins_min(ins_divide_up(2 * asked.blocks, ENOUGH_BLOCKS), 16);
    return (int)ins_max(1, ins_min(third ? 3 : for_thread / registers, ins_min(by_memory, wanted)));
}

/* A block keeps its twiddle factors in shared memory if that costs no other block its place. It pays where
 * acquiring empties L1, and where a convolution's tables crowd it. */
static void keep_twiddles(ins_kernel_plan *plan, const ins_geometry *geometry, bool chained)
{
    const int64_t first = ins_line_chirp_at(&plan->line[0]), all = first + ins_line_chirp_at(&plan->line[1]);
    const size_t bytes = plan->shared_bytes + (size_t)all * sizeof(ins_complex);
    const bool pays = chained || ins_is_convolved(&plan->line[0]) || ins_is_convolved(&plan->line[1]);
    const bool kept = pays && !plan->workspace_bytes && bytes <= geometry->shared_bytes &&
                      (size_t)plan->resident_blocks * (bytes + 1024) <= geometry->resident_shared_bytes;
    plan->shared_bytes = kept ? bytes : plan->shared_bytes;
    define(plan, "TWIDDLES", kept ? all : 0);
    define(plan, "X_TWIDDLES", kept ? first : 0);
}

static void finish_transforms(ins_kernel_plan *plan, const ins_geometry *geometry, demand asked)
{
    plan->shared_bytes = asked.chained ? sizeof(ins_complex) : 0; /* for the block's number */
    const bool fits = asked.bytes + plan->shared_bytes <= geometry->shared_bytes;
    *(fits ? &plan->shared_bytes : &plan->workspace_bytes) += asked.bytes;
    plan->resident_blocks = count_resident_blocks(plan, geometry, asked);
    keep_twiddles(plan, geometry, asked.chained);
    define(plan, "SHARED_CELLS", fits ? (int64_t)(asked.bytes / sizeof(ins_complex)) : 0);
    define(plan, "BLOCKS", plan->resident_blocks);
    define(plan, "3D", geometry->points[2] > 1);
    define(plan, "NX", geometry->points[0]);
    define(plan, "NY", geometry->points[1]);
    define(plan, "WIDTH", geometry->width);
    define(plan, "PITCH", geometry->pitch);
    define(plan, "PLANE", geometry->plane);
    define_radices(plan);
    finish_source(plan, geometry, asked.file, geometry->streaming);
}

/* ---- Kernels ---- */

static ins_kernel_plan plan_filter(const ins_geometry *geometry, const ins_filter_stage *stage)
{
    ins_kernel_plan plan = {.name = "filter", .line = {ins_filter_line(geometry, stage->length)}};
    int64_t inputs = 1, outputs = 1;
    bool input_multipliers = false, output_multipliers = false, centred = false;
    for (const ins_filter *filter = stage->filter; filter < stage->filter + stage->filter_count; filter++) {
        inputs = ins_max(inputs, filter->input_count);
        outputs = ins_max(outputs, filter->output_count);
        centred |= filter->gain.centre != 0;
        input_multipliers |= filter->input[0].multiplier != NULL;
        output_multipliers |= filter->output[0].multiplier != NULL;
    }
    const int copies = (int)ins_max(inputs, outputs);
    const bool convolved = ins_is_convolved(&plan.line[0]);
    const int64_t rows = geometry->points[2] > 1 ? geometry->points[1] : 1;
    const int64_t columns = geometry->piece_columns ? geometry->piece_columns : geometry->width * rows;
    const int width = choose_columns(geometry, &plan.line[0], copies, columns, convolved ? 4 : 3);
    plan.threads = column_threads(&plan.line[0], width);
    plan.tiles = (int)ins_divide_up(columns, width);

    define_line(&plan, "LINE", &plan.line[0]);
    define(&plan, "COLUMNS", width);
    define(&plan, "PIECE", geometry->piece_columns);
    define(&plan, "MIRRORED", stage->unmirror != NULL);
    define(&plan, "INPUTS", inputs);
    define(&plan, "OUTPUTS", outputs);
    define(&plan, "INPUT_MULTIPLIERS", input_multipliers);
    define(&plan, "OUTPUT_MULTIPLIERS", output_multipliers);
    define(&plan, "GAIN", stage->filter[0].gain.kind);
    define(&plan, "CENTRED", centred);
    define(&plan, "CONFINED", stage->confined);
    define(&plan, "HALVED", stage->filter[0].gain.halvings > 0);
    finish_transforms(&plan, geometry,
                      (demand){"filter", (size_t)(copies * width) * ins_line_bytes(&plan.line[0]),
                               INS_LINES * (int64_t)plan.tiles, .kept = outputs == 2 ? 2 : convolved});
    return plan;
}

/* Which sources and extremes there are; see `specialised` in kernels/rows.cuh. */
static void define_presence(ins_kernel_plan *plan, const ins_round_data *data)
{
    int patterned = 0, driven = 0, stored = 0, highest = 0, lowest = 0, squares = 0;
    for (int i = 0; i < INS_LINES; i++) {
        patterned |= (data->sources[i].rank > 0) << i;
        driven |= (data->sources[i].spans != NULL) << i;
        stored |= (data->field[i].values != NULL) << i;
        highest |= (data->field[i].highest != NULL) << i;
        lowest |= (data->field[i].lowest != NULL) << i;
        squares |= (data->field[i].squares != NULL) << i;
    }
    define(plan, "PATTERN_MASK", patterned);
    define(plan, "DRIVEN_MASK", driven);
    define(plan, "STORED_MASK", stored);
    define(plan, "HIGHEST_MASK", highest);
    define(plan, "LOWEST_MASK", lowest);
    define(plan, "SQUARES_MASK", squares);
    define(plan, "TONE_SUMS", data->tones.count);
}

static int words_of(const ins_plane_stage *stage)
{
    return __builtin_popcount(stage->round.form.state) + __builtin_popcount(stage->round.form.properties);
}

/* A round with many arrays has too few registers to read several points at once, so it asks L2 ahead.
 * The patterns of a source leave room for only one. */
static void define_round(ins_kernel_plan *plan, const ins_plane_stage *stage)
{
    const ins_round_form *form = &stage->round.form;
    const bool dense = form->split_axes || words_of(stage) > 5;
    append(plan, "#define INS_ROUND_HEADER \"%s\"\n", stage->round.header);
    append(plan, "#define INS_ROUND_FORM ins_%s_form\n", stage->round.name);
    append(plan, "#define INS_ROUND_STEP ins_%s_step\n", stage->round.name);
    define(plan, "FEATURES", stage->round.features);
    define(plan, "SEPARATE_LINES", form->separable ? stage->input_count : 1);
    define(plan, "PREFETCH", dense || stage->data.tones.count);
    define(plan, "POINTS_AT_ONCE", dense ? 2 - (stage->data.sources[0].rank > 0) : form->separable ? 6 : 4);
    define_presence(plan, &stage->data);
}

static int64_t band_bytes_of(const ins_geometry *geometry, const ins_plane_stage *stage)
{
    return ins_max(stage->input_count, stage->output_count) * (int64_t)ins_line_bytes(&geometry->x);
}

/* Gives the bytes of a block's lines. In a chained kernel the y passes have chosen the threads, and take
 * `column_bytes`: rows fill as much, so that all blocks have about as much memory traffic in flight. */
static size_t add_rows(ins_kernel_plan *plan, const ins_geometry *geometry, const ins_plane_stage *stage,
                       int width, int64_t column_bytes)
{
    const int band_threads =
        (int)ins_max(stage->input_count, stage->output_count) * ins_threads_for_line(&geometry->x);
    const int64_t band_bytes = band_bytes_of(geometry, stage);
    const int64_t group_bands = geometry->group_planes * ins_divide_up(geometry->points[1], 2);
    const int64_t modest_bytes =
        ins_min((int64_t)geometry->shared_bytes, (int64_t)geometry->resident_shared_bytes / 4);
    const int64_t threads = ins_max(geometry->chained ? plan->threads : ROW_THREADS,
                                    ins_min(band_threads, MOST_THREADS) / width * width);
    int64_t bands = 1;
    while (2 * bands * ENOUGH_BLOCKS <= group_bands * geometry->groups &&
           ((2 * bands * band_threads <= threads && 2 * bands * band_bytes <= modest_bytes) ||
            (2 * bands * INS_SECTOR <= threads && 2 * bands * band_bytes <= column_bytes)))
        bands *= 2;
    plan->threads =
        (int)(geometry->chained ? threads : ins_round_up(ins_min(bands * band_threads, MOST_THREADS), WARP));
    plan->tiles = (int)ins_max(plan->tiles, ins_divide_up(group_bands, bands));
    plan->line[0] = geometry->x;

    define_line(plan, "X_LINE", &geometry->x);
    define(plan, "BANDS", bands);
    define(plan, "ROW_TILES", ins_divide_up(group_bands, bands));
    define_round(plan, stage);
    return (size_t)(bands * band_bytes);
}

/* In a chained kernel, tiles grow to the `least_bytes` that its rows need anyway. */
static int choose_y_columns(const ins_geometry *geometry, int64_t least_bytes)
{
    const int64_t bytes = (int64_t)ins_line_bytes(&geometry->y), most_bytes = (int64_t)geometry->shared_bytes;
    int width = choose_columns(geometry, &geometry->y, 1, 3 * (int64_t)geometry->width * geometry->planes, 5);
    while (width >= INS_CACHE_LINE && 2 * width <= FEWEST_THREADS &&
           2 * bytes * width <= ins_min(least_bytes, most_bytes))
        width *= 2;
    /* Rows that are not whole sectors are best taken whole. */
    const int whole_rows = geometry->width * (int)ins_max(1, width / geometry->width);
    const int64_t roomy_bytes = ins_min(most_bytes, (int64_t)geometry->resident_shared_bytes / 2);
    return geometry->width % INS_SECTOR && whole_rows * bytes <= roomy_bytes ? whole_rows : width;
}

static ins_kernel_plan plan_planes(const ins_geometry *geometry, const ins_plane_stage *stage, int roles)
{
    const bool inverse = roles & 1 << INS_ROLE_INVERSE_Y, rows = roles & 1 << INS_ROLE_ROWS;
    const bool forward = roles & 1 << INS_ROLE_FORWARD_Y;
    ins_kernel_plan plan = {0};
    snprintf(plan.name, sizeof plan.name, "%s",
             rows      ? stage->round.name
             : inverse ? "inverse_y"
                       : "forward_y");
    int64_t bytes = 0, column_tiles = 0;
    int width = 1;
    if (inverse || forward) {
        width = choose_y_columns(geometry, rows ? band_bytes_of(geometry, stage) : 0);
        column_tiles = ins_divide_up((int64_t)geometry->group_planes * geometry->width, width);
        bytes = width * (int64_t)ins_line_bytes(&geometry->y);
        plan.threads = column_threads(&geometry->y, width);
        plan.tiles = (int)(column_tiles *
                           ins_max(inverse ? stage->input_count : 0, forward ? stage->output_count : 0));
        plan.line[1] = geometry->y;
        define_line(&plan, "Y_LINE", &geometry->y);
        define(&plan, "COLUMNS", width);
    }
    if (rows)
        bytes = ins_max(bytes, (int64_t)add_rows(&plan, geometry, stage, width, bytes));
    else
        define(&plan, "ROW_TILES", 0);
    define(&plan, "COLUMN_TILES", column_tiles);
    define(&plan, "TILES", plan.tiles);
    define(&plan, "NZ", geometry->planes);
    define(&plan, "GROUP_PLANES", geometry->group_planes);
    define(&plan, "INPUTS", inverse || rows ? stage->input_count : 0);
    define(&plan, "OUTPUTS", forward || rows ? stage->output_count : 0);
    define(&plan, "CONFINED", (inverse || rows) && stage->round.form.confined);
    define(&plan, "ROLE_MASK", roles);
    define(&plan, "CHAINED", geometry->chained);
    finish_transforms(&plan, geometry,
                      (demand){"planes", (size_t)bytes, (int64_t)plan.tiles * geometry->groups,
                               .chained = geometry->chained,
                               .light = words_of(stage) <= 5 && !stage->data.tones.count});
    return plan;
}

static int plan_plane_launches(const ins_geometry *geometry, const ins_plane_stage *stage,
                               ins_kernel_plan *plans)
{
    const bool solid = geometry->points[2] > 1;
    const int roles = (solid && stage->input_count) << INS_ROLE_INVERSE_Y | 1 << INS_ROLE_ROWS |
                      (solid && stage->output_count) << INS_ROLE_FORWARD_Y;
    if (geometry->chained) {
        plans[0] = plan_planes(geometry, stage, roles);
        return 1;
    }
    int count = 0;
    for (int role = 0; role < INS_ROLES; role++)
        if (roles & 1 << role)
            plans[count++] = plan_planes(geometry, stage, 1 << role);
    return count;
}

int ins_plan_kernels(const ins_geometry *geometry, const ins_stage *stage, ins_kernel_plan plans[INS_ROLES])
{
    if (stage->kind == INS_STAGE_PLANES)
        return plan_plane_launches(geometry, &stage->as.planes, plans);
    if (stage->kind == INS_STAGE_FILTER) {
        plans[0] = plan_filter(geometry, &stage->as.filter);
    } else {
        plans[0] = (ins_kernel_plan){.name = "sparse", .threads = 256, .resident_blocks = 8};
        if (stage->kind == INS_STAGE_MAP)
            define(plans, "MAP_FUNCTION", stage->as.map.function);
        finish_source(plans, geometry, "sparse", false);
    }
    return 1;
}
