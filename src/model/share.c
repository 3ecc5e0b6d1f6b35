#include "model/share.h"

#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

ins_status ins_share_grid(ins_model *model, ins_ranks *ranks, ins_error *err)
{
    const int points[3] = {model->axis[0].points, model->axis[1].points, model->axis[2].points};
    INS_TRY(ins_expect_same(ranks, points, sizeof points,
                            "its grid is not that of rank 0; expected the same file on every machine", err));
    INS_TRY(ins_ranks_keep(ranks, points[2], err));
    model->ranks = ins_rank_count(ranks) > 1 ? ranks : NULL;
    return INS_OK;
}

ins_range ins_planes_of_rank(const ins_model *model, int rank)
{
    const int64_t nz = model->axis[2].points, count = ins_rank_count(model->ranks);
    return (ins_range){(int)(nz * rank / count), (int)(nz * (rank + 1) / count)};
}

ins_range ins_own_planes(const ins_model *model)
{
    return ins_planes_of_rank(model, ins_rank_of(model->ranks));
}

bool ins_owns_point(const ins_model *model, int64_t point)
{
    if (!model->ranks)
        return true;
    const ins_range own = ins_own_planes(model);
    return point >= own.first * ins_plane_points(model) && point < own.end * ins_plane_points(model);
}

/* ---- Selections ---- */

ins_status ins_select(ins_selection *selection, int64_t first, int64_t count, ins_error *err)
{
    const int64_t used = selection->run_count;
    if (used && selection->runs[used - 1].first + selection->runs[used - 1].count == first) {
        selection->runs[used - 1].count += count;
    } else {
        const bool full = (used & (used - 1)) == 0; /* the room is a power of two */
        ins_run *runs =
            full ? realloc(selection->runs, (size_t)ins_max(2 * used, 1) * sizeof *runs) : selection->runs;
        if (!runs)
            return ins_fail(err, INS_ENOMEM, "no memory for this rank's share of a list");
        runs[selection->run_count++] = (ins_run){first, count, selection->count};
        selection->runs = runs;
    }
    selection->count += count;
    return INS_OK;
}

typedef struct {
    ins_selection *selection;
    const ins_model *model;
} search;

static ins_status select_block(void *context, int64_t first, int64_t count, int64_t *points, ins_error *err)
{
    const search *job = context;
    for (int64_t i = 0; i < count; i++)
        if (ins_owns_point(job->model, points[i]))
            INS_TRY(ins_select(job->selection, first + i, 1, err));
    return INS_OK;
}

ins_status ins_select_own(ins_selection *selection, const ins_model *model, ins_point_reader list,
                          int64_t count, ins_error *err)
{
    return ins_visit_points(list, count, select_block, &(search){selection, model}, err);
}

void ins_selection_free(ins_selection *selection)
{
    free(selection->runs);
    *selection = (ins_selection){0};
}

int64_t ins_find_run(const ins_selection *selection, int64_t first)
{
    int64_t low = 0;
    for (int64_t high = selection->run_count; low < high;) {
        const int64_t middle = (low + high) / 2;
        if (selection->runs[middle].first + selection->runs[middle].count <= first)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

ins_run ins_clip_run(ins_run run, int64_t first, int64_t end)
{
    const int64_t start = ins_max(run.first, first);
    return (ins_run){start, ins_min(run.first + run.count, end) - start, run.at + start - run.first};
}

void ins_pick(const ins_selection *selection, int64_t first, int64_t count, const void *block,
              size_t entry_bytes, void *selected)
{
    for (int64_t i = ins_find_run(selection, first);
         i < selection->run_count && selection->runs[i].first < first + count; i++) {
        const ins_run run = ins_clip_run(selection->runs[i], first, first + count);
        memcpy((char *)selected + (size_t)run.at * entry_bytes,
               (const char *)block + (size_t)(run.first - first) * entry_bytes,
               (size_t)run.count * entry_bytes);
    }
}

/* ---- Lists of points ---- */

static ins_status copy_points(void *context, int64_t first, int64_t count, int64_t *points, ins_error *err)
{
    (void)err;
    memcpy(points, (const int64_t *)context + first, (size_t)count * sizeof *points);
    return INS_OK;
}

int64_t ins_sensor_entries(const ins_sensors *sensors)
{
    const int64_t rows = sensors->listed ? sensors->listed->count : sensors->count;
    return sensors->start ? sensors->start[rows] : rows;
}

ins_point_reader ins_sensor_points(const ins_sensors *sensors)
{
    return sensors->point ? (ins_point_reader){copy_points, (void *)sensors->point} : sensors->list;
}

ins_status ins_visit_points(ins_point_reader list, int64_t count, ins_points_visitor *visit, void *context,
                            ins_error *err)
{
    enum { BLOCK = 1 << 16 };
    int64_t *points = malloc((size_t)ins_min(count + 1, BLOCK) * sizeof *points);
    ins_status status = points ? INS_OK : ins_fail(err, INS_ENOMEM, "no memory to read a list of points");
    for (int64_t first = 0; status == INS_OK && first < count; first += BLOCK) {
        const int64_t size = ins_min(BLOCK, count - first);
        status = list.read(list.context, first, size, points, err);
        if (status == INS_OK)
            status = visit(context, first, size, points, err);
    }
    free(points);
    return status;
}
