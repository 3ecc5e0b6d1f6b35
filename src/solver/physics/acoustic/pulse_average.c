#include "solver/physics/acoustic/acoustic.h"

#include "base/numbers.h"
#include "model/geometry.h"
#include "solver/physics/rounds.h"
#include "solver/plan/execute.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { GROUPS = 256, TURNS = INS_SNAPSHOTS_A_REVIEW, MOST_A_BLOCK = 150 };

/* The most that a wave travels between snapshots: a fifteenth of a period, at 6 points a wavelength. */
#define CELLS_A_SNAPSHOT 0.4
/* A block is followed once its integral may reach this share of the largest in its group. It is below 10 %,
 * so that one which overtakes the others later has been followed in time. */
#define LEAST_SHARE 0.04f
/* Or its power this share, as a short pulse may be the most intense with little energy. */
#define LEAST_POWER 0.1f
/* What arrives next door may be this much stronger here: an echo doubles the pressure. */
#define MOST_GAIN 4
/* Two gaps between snapshots are joined if together they have under this share of the integral or of the
 * pulse's length. Twice these shares save almost half of the room, and cost up to 1.5 %. */
#define JOINED_RISE 0.004f
#define JOINED_LENGTH 0.025f

static ins_pulse_history *history_of(const ins_plan *plan)
{
    return &ins_acoustic_of(plan)->run.history;
}

static int block_count(const ins_pulse_history *history)
{
    return (int)history->snapshot.count;
}

static int64_t snapshot_words(const ins_pulse_history *history)
{
    return (int64_t)history->room * history->survey.blocks.depth * INS_BLOCK_AREA / 2;
}

static int64_t plane_items(const ins_pulse_history *history)
{
    return (int64_t)block_count(history) * history->survey.blocks.depth;
}

static int64_t review_steps(const ins_pulse_history *history)
{
    return (int64_t)history->snapshot.stride * TURNS;
}

/* ---- Setting up ---- */

/* A block needs up to about a hundred snapshots. A small grid gets those for all of its blocks, and a large
 * one two fields' worth, which follow a beam. */
static int room_for(int blocks, int depth)
{
    enum { LEAST_A_BLOCK = 4, SMALL_BYTES = 1 << 28 };
    const int small = SMALL_BYTES / (depth * INS_BLOCK_AREA * (int)sizeof(ins_packed));
    return (int)ins_max(ins_min((int64_t)MOST_A_BLOCK * blocks, small), (int64_t)LEAST_A_BLOCK * blocks);
}

void ins_allocate_history(ins_plan *plan)
{
    const ins_model *model = plan->model;
    ins_pulse_history *history = history_of(plan);
    ins_arena *arena = &plan->current;
    if (!model->recording.materials_near)
        return;
    ins_blocks blocks = {.depth = plan->grid.dimensions == 3 ? INS_BLOCK_SIDE : 1,
                         .first_plane = plan->grid.planes.first,
                         .layout = plan->grid.layout,
                         .integral = plan->recorder.result[INS_P][INS_RUN_SQUARES]};
    int count = 1;
    for (int a = 0; a < 3; a++)
        count *= blocks.across[a] = (int)ins_divide_up(model->axis[a].points, INS_BLOCK_SIDE);
    history->room = room_for(count, blocks.depth);
    blocks.snapshots =
        ins_arena_take(arena, (int64_t)history->room * blocks.depth, INS_BLOCK_AREA * sizeof(ins_packed));
    const double stride = floor(CELLS_A_SNAPSHOT * ins_finest_spacing(model) / (model->c_ref * model->dt));
    history->survey = (ins_survey_map){blocks, ins_arena_take(arena, count, 2 * sizeof(float))};
    history->snapshot = (ins_snapshot_map){blocks, (unsigned)count, (unsigned)fmin(fmax(stride, 1), 1e6),
                                           ins_arena_take(arena, count, TURNS * sizeof(int))};
    history->records = ins_arena_keep(arena, count, sizeof *history->records);
    history->links = ins_arena_keep(arena, history->room + 1, sizeof *history->links);
    history->group = ins_arena_keep(arena, count, sizeof *history->group);
    history->source_steps = ins_arena_keep(arena, count, sizeof *history->source_steps);
}

static void locate_block(const ins_blocks *blocks, int block, int at[3])
{
    for (int a = 0; a < 3; block /= blocks->across[a++])
        at[a] = block % blocks->across[a];
}

/* The radius reaches two points past a block, as peaks are interpolated. */
static void group_blocks(const ins_plan *plan, ins_pulse_history *history)
{
    const ins_recording *recording = &plan->model->recording;
    const int dimensions = plan->grid.dimensions;
    const double half = (INS_BLOCK_SIDE - 1) / 2.0;
    uint64_t materials[GROUPS] = {0};
    for (int block = 0, groups = 1; block < block_count(history); block++) {
        int at[3], group = 0;
        double middle[3];
        locate_block(&history->survey.blocks, block, at);
        for (int a = 0; a < 3; a++)
            middle[a] = a < dimensions ? at[a] * INS_BLOCK_SIDE + half : 0;
        const uint64_t own =
            recording->materials_near(recording->materials_context, middle, sqrt(dimensions) * half + 2);
        while (group < groups - 1 && materials[group] != own)
            group++;
        if (materials[group] != own && groups < GROUPS)
            materials[group = groups++] = own;
        history->group[block] = (unsigned char)group;
    }
}

static void find_sources(ins_plan *plan, ins_pulse_history *history)
{
    const ins_model *model = plan->model;
    const int *across = history->survey.blocks.across, nx = model->axis[0].points, ny = model->axis[1].points;
    for (const ins_source *source = model->sources; source < model->sources + model->source_count; source++)
        for (int64_t e = 0; e < source->entries; e++) {
            const int64_t x = source->point[e] % nx / INS_BLOCK_SIDE, row = source->point[e] / nx;
            const int64_t y = row % ny / INS_BLOCK_SIDE, z = row / ny / INS_BLOCK_SIDE;
            double *steps = &history->source_steps[x + across[0] * (y + across[1] * z)];
            *steps = fmax(*steps, (double)source->steps);
        }
    plan->current.status = ins_combine(plan->platform.ranks, INS_MAX_DOUBLES, history->source_steps,
                                       block_count(history), &plan->current.error);
}

/* ---- Keeping a block's snapshots ---- */

/* Frees the snapshot that `from` names, and puts the one before in its place. */
static void drop_snapshot(ins_pulse_history *history, ins_block_record *record, int *from)
{
    const int snapshot = *from;
    *from = history->links[snapshot].earlier;
    history->links[snapshot].earlier = history->links[0].earlier;
    history->links[0].earlier = snapshot;
    record->held--;
}

/* Enters the block's new sum, and drops the snapshots that tell too little. The first and the last stay. */
static void thin_snapshots(ins_pulse_history *history, ins_block_record *record, float sum, int steps_done,
                           float slack)
{
    ins_snapshot_link *links = history->links;
    const int interval = (int)review_steps(history);
    const float rise = sum - record->sum;
    record->sum = sum;
    record->fastest_rise = fmaxf(record->fastest_rise, rise);
    for (int s = record->latest; s && links[s].steps > steps_done - interval; s = links[s].earlier)
        links[s].sum = sum - rise * (float)(steps_done - links[s].steps) / (float)interval;
    const float length = record->fastest_rise > 0 ? (float)interval * (sum / record->fastest_rise) : 0;
    for (ins_snapshot_link *later = &links[record->latest]; record->latest && later->earlier;) {
        ins_snapshot_link *middle = &links[later->earlier];
        const ins_snapshot_link *before = &links[middle->earlier];
        if (middle->earlier && (later->sum - before->sum <= slack * JOINED_RISE * sum ||
                                (float)(later->steps - before->steps) < slack * JOINED_LENGTH * length))
            drop_snapshot(history, record, &later->earlier);
        else
            later = middle;
    }
}

/* ---- Choosing the blocks ---- */

/* A block has two claims to snapshots: the power that it has had, and the power that is arriving. */
enum { PAST, ARRIVING, CLAIMS };

typedef struct {
    int block, wanted; /* snapshots until the next review */
    float claim[CLAIMS];
    float place; /* by which the list is sorted */
    float turn;  /* the snapshots that its group has had when it is served */
} candidate;

static int by_place(const void *a, const void *b)
{
    const candidate *one = a, *other = b;
    return one->place != other->place ? (one->place < other->place ? -1 : 1) : one->block - other->block;
}

/* Gives each block the largest value among itself and the blocks that touch it. */
static void spread_to_neighbours(const ins_blocks *blocks, float *values)
{
    const int count = blocks->across[0] * blocks->across[1] * blocks->across[2];
    for (int a = 0, stride = 1; a < 3; stride *= blocks->across[a++])
        for (int first = 0, line = stride * blocks->across[a]; first < count; first += line) {
            for (int i = first; i < first + line - stride; i++)
                values[i] = values[i + stride] > values[i] ? values[i + stride] : values[i];
            for (int i = first + line - 1; i >= first + stride; i--)
                values[i] = values[i - stride] > values[i] ? values[i - stride] : values[i];
        }
}

static int needs(const ins_pulse_history *history, const candidate *each)
{
    return history->records[each->block].held + each->wanted;
}

/* Cuts the list to what there is room for. Each group has a queue for each claim, with the strongest first,
 * and all queues get equal shares. */
static int ration(const ins_pulse_history *history, candidate *list, int count)
{
    int64_t needed = 0;
    for (int i = 0; i < count; i++)
        needed += needs(history, &list[i]);
    if (needed <= history->room)
        return count;
    for (int claim = 0; claim < CLAIMS; claim++) {
        int taken[GROUPS] = {0};
        for (candidate *each = list; each < list + count; each++)
            each->place = -each->claim[claim];
        qsort(list, (size_t)count, sizeof *list, by_place);
        for (candidate *each = list; each < list + count && each->claim[claim] > 0; each++)
            each->turn =
                fminf(each->turn, (float)(taken[history->group[each->block]] += needs(history, each)));
    }
    for (candidate *each = list; each < list + count; each++)
        each->place = each->turn;
    qsort(list, (size_t)count, sizeof *list, by_place);
    while (needed > history->room)
        needed -= needs(history, &list[--count]);
    return count;
}

/* Frees the snapshots of the blocks that are not listed, and books those that the others will take. */
static void book_snapshots(ins_plan *plan, const candidate *list, int count)
{
    ins_pulse_history *history = history_of(plan);
    const int64_t blocks = block_count(history);
    int *due = ins_arena_scratch(&plan->current, blocks, TURNS * sizeof *due);
    if (!due)
        return;
    int *last_due = due + (TURNS - 1) * blocks;
    for (int i = 0; i < count; i++)
        last_due[list[i].block] = -1;
    for (int block = 0; block < blocks; block++)
        for (ins_block_record *record = &history->records[block]; !last_due[block] && record->latest;)
            drop_snapshot(history, record, &record->latest);
    for (const candidate *each = list; each < list + count; each++)
        for (int turn = TURNS - each->wanted; turn < TURNS; turn++) {
            ins_block_record *record = &history->records[each->block];
            const int snapshot = due[turn * blocks + each->block] = history->links[0].earlier;
            const int64_t steps = plan->steps_done + (int64_t)(turn + 1) * history->snapshot.stride;
            history->links[0].earlier = history->links[snapshot].earlier;
            history->links[snapshot] = (ins_snapshot_link){record->latest, (int)ins_min(steps, INT32_MAX), 0};
            record->latest = snapshot;
            record->held++;
        }
    ins_arena_upload(&plan->current, (int *)history->snapshot.due, due, blocks, TURNS * sizeof *due);
}

/* The fastest rise of the integral at the block's top point, roughly. */
static float power_of(const ins_block_record *record, float top)
{
    return record->sum > 0 ? record->fastest_rise / record->sum * top : 0;
}

/* `sums` and `largest` are those of the integral in each block. A block beside a source that still acts is
 * always a candidate, as nothing foretells its sound. */
static void choose_blocks(ins_plan *plan, const double *sums, const double *largest)
{
    ins_pulse_history *history = history_of(plan);
    const int blocks = block_count(history);
    float *arriving = ins_arena_scratch(&plan->current, blocks, sizeof *arriving);
    float *driven = ins_arena_scratch(&plan->current, blocks, sizeof *driven);
    candidate *list = ins_arena_scratch(&plan->current, blocks, sizeof *list);
    if (!ins_arena_ok(&plan->current))
        return;
    int64_t held = 0;
    for (int b = 0; b < blocks; b++)
        held += history->records[b].held;
    const float slack = held > history->room / 4 * 3 ? 2 : 1;
    /* A material in a shadow may share all its blocks with a loud one. */
    const bool everywhere = history->room == (int64_t)MOST_A_BLOCK * blocks;
    float best[GROUPS] = {0}, strongest[GROUPS] = {0};
    for (int b = 0; b < blocks; b++) {
        const float sum = (float)sums[b], top = (float)largest[b];
        arriving[b] = sum > 0 ? (sum - history->records[b].sum) / sum * top : 0;
        driven[b] =
            history->source_steps[b] > (double)plan->steps_done || (plan->model->has_p0 && !plan->steps_done);
        best[history->group[b]] = fmaxf(best[history->group[b]], top);
        thin_snapshots(history, &history->records[b], sum, (int)plan->steps_done, slack);
        strongest[history->group[b]] =
            fmaxf(strongest[history->group[b]], power_of(&history->records[b], top));
    }
    spread_to_neighbours(&history->survey.blocks, arriving);
    spread_to_neighbours(&history->survey.blocks, driven);
    int count = 0;
    for (int b = 0; b < blocks; b++) {
        const float top = (float)largest[b], least = LEAST_SHARE * best[history->group[b]];
        const float past = power_of(&history->records[b], top);
        const bool strong = fmaxf(past, MOST_GAIN * arriving[b]) > LEAST_POWER * strongest[history->group[b]];
        const bool quiet = arriving[b] < JOINED_RISE * top && driven[b] == 0;
        if (history->group[b] &&
            (everywhere || driven[b] > 0 || strong || top + MOST_GAIN * arriving[b] > least))
            list[count++] =
                (candidate){b, quiet ? 1 : TURNS, {past, quiet ? 0 : arriving[b]}, .turn = FLT_MAX};
    }
    book_snapshots(plan, list, ration(history, list, count));
}

void ins_start_history(ins_plan *plan)
{
    ins_pulse_history *history = history_of(plan);
    const double *nothing = ins_arena_scratch(&plan->current, block_count(history), sizeof *nothing);
    if (!history->room || !ins_arena_ok(&plan->current) || plan->platform.backend->pretends)
        return;
    for (int snapshot = 0; snapshot < history->room; snapshot++)
        history->links[snapshot].earlier = snapshot + 1;
    group_blocks(plan, history);
    find_sources(plan, history);
    choose_blocks(plan, nothing, nothing);
}

/* ---- Reviews ---- */

static void survey_blocks(ins_plan *plan)
{
    const ins_pulse_history *history = history_of(plan);
    ins_arena *arena = &plan->current;
    const int64_t blocks = block_count(history);
    float *found = ins_arena_scratch(arena, blocks, 2 * sizeof *found);
    double *sums = ins_arena_scratch(arena, blocks, sizeof *sums);
    double *largest = ins_arena_scratch(arena, blocks, sizeof *largest);
    ins_schedule schedule;
    ins_add_map(ins_begin(&schedule, plan), blocks, INS_MAP_OF(survey, &history->survey));
    ins_run_once(plan, &schedule, 0);
    ins_arena_download(arena, found, history->survey.found, blocks, 2 * sizeof *found);
    for (int64_t b = 0; ins_arena_ok(arena) && b < blocks; b++) {
        sums[b] = found[2 * b];
        largest[b] = found[2 * b + 1];
    }
    ins_arena_sum(arena, sums, blocks);
    if (ins_arena_ok(arena))
        arena->status = ins_combine(plan->platform.ranks, INS_MAX_DOUBLES, largest, blocks, &arena->error);
    choose_blocks(plan, sums, largest);
}

static void find_pulse_averages(ins_plan *plan)
{
    const ins_pulse_history *history = history_of(plan);
    ins_arena *arena = &plan->current;
    int *latest = ins_arena_scratch(arena, block_count(history), sizeof *latest);
    for (int b = 0; latest && b < block_count(history); b++)
        latest[b] = history->records[b].latest;
    const ins_pulse_average_map map = {
        history->survey.blocks,
        block_count(history),
        (int)history->snapshot.stride,
        (int)plan->steps_done,
        ins_arena_copy(arena, latest, block_count(history), sizeof *latest),
        ins_arena_copy(arena, history->links, history->room + 1, sizeof *history->links)};
    ins_schedule schedule;
    ins_add_map(ins_begin(&schedule, plan), plane_items(history), INS_MAP_OF(pulse_average, &map));
    ins_run_once(plan, &schedule, 0);
}

int64_t ins_next_history_review(const ins_plan *plan, int64_t after)
{
    const ins_pulse_history *history = history_of(plan);
    return history->room ? ins_min(ins_round_up(after + 1, review_steps(history)), plan->model->steps)
                         : INT64_MAX;
}

ins_status ins_review_history(ins_plan *plan, ins_error *err)
{
    if (history_of(plan)->room && ins_plan_finished(plan))
        find_pulse_averages(plan);
    else if (ins_next_history_review(plan, plan->steps_done - 1) == plan->steps_done)
        survey_blocks(plan);
    return ins_arena_settle(&plan->current, err);
}

/* ---- Stages and state ---- */

void ins_add_snapshots(ins_schedule *schedule)
{
    const ins_pulse_history *history = history_of(schedule->plan);
    if (history->room)
        ins_add_map(schedule, plane_items(history), INS_MAP_OF(snapshot, &history->snapshot));
}

void ins_add_history_reviews(ins_schedule *schedule)
{
    const ins_pulse_history *history = history_of(schedule->plan);
    if (!history->room)
        return;
    ins_add_map(schedule, block_count(history), INS_MAP_OF(survey, &history->survey));
    ins_add_map(schedule, plane_items(history), INS_MAP_OF(pulse_average, &(ins_pulse_average_map){0}));
}

void ins_list_history(const ins_plan *plan, ins_state_list *list)
{
    const ins_pulse_history *history = history_of(plan);
    const int64_t blocks = block_count(history), word = sizeof(float);
    if (!history->room)
        return;
    ins_add_state(list, "snapshots", "", INS_STATE_SHARED, (void *)history->survey.blocks.snapshots)->count =
        snapshot_words(history);
    ins_add_state(list, "snapshots_due", "", INS_STATE_SHARED, (void *)history->snapshot.due)->count =
        blocks * TURNS;
    ins_add_state(list, "snapshot_links", "", INS_STATE_NUMBER, (void *)history->links)->count =
        (history->room + 1) * (int64_t)sizeof *history->links / word;
    ins_add_state(list, "snapshot_blocks", "", INS_STATE_NUMBER, (void *)history->records)->count =
        blocks * (int64_t)sizeof *history->records / word;
}
