/* A filter stage: forward along the last axis, times the gain, and back, a group of strips at a time. */
#include "base/error.h"
#include "base/numbers.h"
#include "cpu/device.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    int column, first, count;
} strip_group;

static int groups_in_column(const ins_cpu_grid *grid)
{
    return (int)ins_divide_up(grid->strips, INS_STRIP_GROUP);
}

static strip_group group_at(const ins_cpu_grid *grid, int64_t item)
{
    const int groups = groups_in_column(grid), first = (int)(item % groups) * INS_STRIP_GROUP;
    return (strip_group){(int)(item / groups), first, (int)ins_min(INS_STRIP_GROUP, grid->strips - first)};
}

static int64_t strip_offset(const ins_cpu_grid *grid, int column, int strip)
{
    return column * grid->column_floats + (int64_t)strip * grid->band_rows;
}

/* ---- Gains ---- */

static void fill_gains(const ins_filter_job *job, ins_gain gain, int column, int strip, float *gains)
{
    const ins_cpu_grid *grid = &job->device->grid;
    const float *x = job->stage->theta2[0], *y = job->stage->theta2[1];
    const int lanes = grid->lanes, first_ky = (column * grid->nyquist_strips + strip - grid->ny) * lanes;
    float across[INS_MAX_LANES];
    for (int lane = 0; lane < lanes; lane++)
        if (strip < grid->ny)
            across[lane] = x[ins_min(column * lanes + lane, grid->nx / 2)] + (grid->flat ? 0 : y[strip]);
        else
            across[lane] = x[grid->nx / 2] + y[ins_min(first_ky + lane, grid->ny - 1)];
    job->device->kernels->gains(gain, across, job->theta2, job->distinct, gains);
}

static bool same_gain(const ins_gain *a, const ins_gain *b)
{
    return a->kind == b->kind && a->halvings == b->halvings && a->scale == b->scale &&
           a->exponent == b->exponent && a->at_zero == b->at_zero;
}

/* ---- One strip ---- */

static int64_t row_floats(const ins_cpu_grid *grid)
{
    return grid->flat ? grid->band_rows : grid->plane_floats;
}

static void forward_strip(const ins_filter_job *job, const ins_filter_input *input, int64_t offset,
                          float *line, ins_worker *worker)
{
    const ins_cpu_grid *grid = &job->device->grid;
    const float *strip = (const float *)input->spectrum + offset;
    if (job->stage->unmirror) {
        const int length = job->stage->length, rows = length / 2;
        for (int j = 0; j < length; j++) {
            const int64_t row = j < rows ? j : ins_min(length - j - input->staggered, rows - 1);
            memcpy(line + j * grid->band_rows, strip + row * row_floats(grid),
                   grid->band_rows * sizeof(float));
        }
        job->device->kernels->weigh(&(ins_weighing){.count = length, .multiplier = input->mirror}, line,
                                    line);
        strip = line;
    }
    ins_transform_run(&job->transforms->forward, NULL, strip, line, worker->work, &worker->ahead);
}

static void invert_strip(const ins_filter_job *job, float *line, float *strip, ins_worker *worker)
{
    const ins_complex *unmirror = job->stage->unmirror;
    ins_transform_run(&job->transforms->inverse, NULL, line, unmirror ? line : strip, worker->work,
                      &worker->ahead);
    if (unmirror)
        job->device->kernels->weigh(&(ins_weighing){.count = job->stage->length / 2, .multiplier = unmirror},
                                    line, strip);
}

static void filter_strip(const ins_filter_job *job, int number, int64_t offset, const float *gains,
                         ins_worker *worker)
{
    const ins_filter *filter = &job->stage->filter[number];
    const ins_kernels *kernels = job->device->kernels;
    float *line = worker->lines[0], *other = worker->lines[1];
    const ins_weighing first = {job->stage->length, gains, job->which, job->multipliers[number][0], false};
    const ins_weighing second = {job->stage->length, gains, job->which, job->multipliers[number][1],
                                 filter->input_count == 2};

    forward_strip(job, &filter->input[0], offset, line, worker);
    if (filter->output_count == 2) {
        kernels->weigh(&second, line, other);
        invert_strip(job, other, (float *)filter->output[1].spectrum + offset, worker);
    }
    kernels->weigh(&first, line, line);
    if (filter->input_count == 2) {
        forward_strip(job, &filter->input[1], offset, other, worker);
        kernels->weigh(&second, other, line);
    }
    invert_strip(job, line, (float *)filter->output[0].spectrum + offset, worker);
}

/* ---- A group ---- */

/* Share `share` of `shares` of what a filter touches in a group. */
static void expect_share(const ins_cpu_grid *grid, const ins_filter *filter, strip_group group, int share,
                         int shares, ins_lookahead *ahead)
{
    const void *spectra[3] = {filter->input[0].spectrum};
    int count = 1;
    if (filter->input_count == 2)
        spectra[count++] = filter->input[1].spectrum;
    for (int i = 0; i < filter->output_count; i++)
        if (filter->output[i].spectrum != spectra[0] && filter->output[i].spectrum != spectra[1])
            spectra[count++] = filter->output[i].spectrum;

    const size_t point_bytes = grid->band_rows * sizeof(float);
    for (int i = 0; i < count; i++) {
        const float *first = (const float *)spectra[i] + strip_offset(grid, group.column, group.first);
        if (grid->flat)
            ins_expect(ahead, first, grid->ny * point_bytes);
        else
            for (int z = grid->nz * share / shares; z < grid->nz * (share + 1) / shares; z++)
                ins_expect(ahead, first + z * grid->plane_floats, group.count * point_bytes);
    }
}

static void filter_group(const void *context, int64_t item, ins_worker *worker)
{
    const ins_filter_job *job = context;
    const ins_cpu_grid *grid = &job->device->grid;
    const ins_filter *filters = job->stage->filter;
    const strip_group group = group_at(grid, item);
    for (int f = 0; f < job->stage->filter_count; f++) {
        const bool last = f + 1 == job->stage->filter_count;
        const strip_group next = last ? group_at(grid, item + 1) : group;
        for (int i = 0; i < group.count; i++) {
            float *gains = worker->gains + (int64_t)i * job->distinct * grid->lanes;
            if (f == 0 || !same_gain(&filters[f].gain, &filters[f - 1].gain))
                fill_gains(job, filters[f].gain, group.column, group.first + i, gains);
            ins_expect_nothing(&worker->ahead);
            if (next.column < grid->columns)
                expect_share(grid, &filters[last ? 0 : f + 1], next, i, group.count, &worker->ahead);
            filter_strip(job, f, strip_offset(grid, group.column, group.first + i), gains, worker);
        }
    }
}

void ins_filter_job_run(const ins_filter_job *job)
{
    const ins_cpu_grid *grid = &job->device->grid;
    ins_team_share(&job->device->team, (int64_t)grid->columns * groups_in_column(grid), filter_group, job);
}

/* ---- Set-up ---- */

/* Gains are even in k, so half of them serve: bin k pairs with length - k, or with mirrors length - 1 - k. */
static void find_distinct_theta2(ins_filter_job *job)
{
    const float *theta2 = job->stage->theta2[2];
    const int length = job->stage->length;
    for (int k = 0; k < length; k++) {
        const int opposite = length - k - (job->stage->unmirror != NULL);
        if (opposite < k && theta2[opposite] == theta2[k]) {
            job->which[k] = job->which[opposite];
        } else {
            job->which[k] = job->distinct;
            job->theta2[job->distinct++] = theta2[k];
        }
    }
}

/* Leaves *product NULL if both are. */
static bool multiply(const ins_complex *a, const ins_complex *b, int length, ins_complex **product)
{
    if (!a && !b)
        return true;
    *product = malloc((size_t)length * sizeof **product);
    for (int k = 0; *product && k < length; k++)
        (*product)[k] = a && b ? ins_product(a[k], b[k]) : a ? a[k] : b[k];
    return *product != NULL;
}

ins_status ins_filter_job_init(ins_filter_job *job, const ins_device *device, const ins_filter_stage *stage,
                               ins_error *err)
{
    job->device = device;
    job->stage = stage;
    job->transforms = stage->unmirror ? &device->mirrored : device->grid.flat ? &device->y : &device->z;
    job->theta2 = malloc((size_t)stage->length * sizeof *job->theta2);
    job->which = malloc((size_t)stage->length * sizeof *job->which);
    bool room = job->theta2 && job->which;
    for (int f = 0; room && f < stage->filter_count; f++) {
        const ins_filter *filter = &stage->filter[f];
        for (int path = 0; room && path < filter->input_count * filter->output_count; path++)
            room = multiply(filter->input[path % filter->input_count].multiplier,
                            filter->output[path % filter->output_count].multiplier, stage->length,
                            &job->multipliers[f][path]);
    }
    if (!room)
        return ins_fail(err, INS_ENOMEM, "no memory for the tables of a stage");
    find_distinct_theta2(job);
    return INS_OK;
}

void ins_filter_job_free(ins_filter_job *job)
{
    free(job->theta2);
    free(job->which);
    for (int f = 0; f < INS_COUNT(job->multipliers); f++) {
        free(job->multipliers[f][0]);
        free(job->multipliers[f][1]);
    }
}
