/* Two plans, each with some of the planes, give the series of one plan with all of them. They run on a thread
 * each, and their filter hook gathers the spectra into those of the whole grid. */
#define _POSIX_C_SOURCE 200809L
#include "base/numbers.h"
#include "cpu/grid.h"
#include "plan/schedule.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NX = 20, NY = 16, NZ = 12, CUT = 5, STEPS = 14, SENSORS = 2 * 2 * NZ };

static ins_model model;
static ins_plan whole, parts[2];
static pthread_barrier_t both;

static void require(ins_status status)
{
    if (status != INS_OK)
        abort();
}

static ins_status read_layers(void *context, ins_range planes, float *values, ins_error *err)
{
    (void)context, (void)err;
    for (int z = planes.first; z < planes.end; z++)
        for (int i = 0; i < NX * NY; i++)
            *values++ = 1400.0f + 10.0f * (float)z;
    return INS_OK;
}

static void exchange(const ins_plan *part, bool gathering)
{
    const int lanes = part->site.traits.band_rows / 2;
    const ins_cpu_grid all = ins_lay_out_grid((int[]){NX, NY, NZ}, lanes);
    const ins_cpu_grid own = ins_lay_out_grid((int[]){NX, NY, part->grid.layout.nz}, lanes);
    for (int axis = 0; axis < 3; axis++)
        for (int column = 0; column < all.columns; column++) {
            float *mine = (float *)part->fields.spectrum[axis] + column * own.column_floats;
            float *ours = (float *)whole.fields.spectrum[axis] + column * all.column_floats +
                          part->grid.planes.first * all.plane_floats;
            memcpy(gathering ? ours : mine, gathering ? mine : ours,
                   (size_t)(own.nz * own.plane_floats) * sizeof(float));
        }
}

static void *in_whole(const ins_plan *part, const void *spectrum)
{
    for (int axis = 0; axis < 3; axis++)
        if (spectrum == part->fields.spectrum[axis])
            return whole.fields.spectrum[axis];
    return NULL;
}

static ins_status filter_together(void *context, const ins_filter_stage *filters, ins_error *err)
{
    const ins_plan *part = context;
    exchange(part, true);
    if (pthread_barrier_wait(&both)) { /* in one of the two threads */
        ins_stage stage = {INS_STAGE_FILTER, {.filter = *filters}};
        for (ins_filter *filter = stage.as.filter.filter; filter < stage.as.filter.filter + 3; filter++)
            for (int i = 0; i < 2; i++) {
                filter->input[i].spectrum = in_whole(part, filter->input[i].spectrum);
                filter->output[i].spectrum = in_whole(part, filter->output[i].spectrum);
            }
        require(ins_cpu_backend.run(whole.site.device, &stage, 1, 0, 1, err));
    }
    pthread_barrier_wait(&both);
    exchange(part, false);
    return INS_OK;
}

static void *open_and_run(void *context)
{
    ins_plan *plan = context;
    ins_schedule schedule;
    require(ins_plan_open(plan, &model, &ins_cpu_backend, -1, 1, NULL));
    ins_schedule_step(plan, 0, false, &schedule);
    require(ins_run_schedule(plan, &schedule, 0, STEPS, NULL));
    return NULL;
}

int main(void)
{
    static const float signal[STEPS] = {1, 3, -2, -4, 1, 2, 0, -1};
    static const int64_t points[] = {9 + NX * (8 + NY * 3), 10 + NX * (7 + NY * 8)};
    static const ins_box box = {{11, 6, 0}, {2, 2, NZ}};
    const ins_source source = {.target = INS_P,
                               .mode = INS_ADD_CORRECTED,
                               .steps = STEPS,
                               .entries = 2,
                               .point = points,
                               .signal = signal,
                               .stride = 1};
    const ins_volume density = {.uniform = 1000};
    model = (ins_model){.steps = STEPS,
                        .dt = 2e-8,
                        .c_ref = 1500,
                        .source_count = 1,
                        .sources = &source,
                        .medium = {.c0 = {.read = read_layers},
                                   .rho0 = density,
                                   .rho0_staggered = {density, density, density}},
                        .recording.sensors = {.count = SENSORS, .box_count = 1, .boxes = &box}};
    model.recording.wanted[INS_P][INS_SERIES] = true;
    for (int axis = 0; axis < 3; axis++)
        model.axis[axis] =
            (ins_axis){.points = (int[]){NX, NY, NZ}[axis], .spacing = 1e-4, .pml_size = 3, .pml_alpha = 2};
    open_and_run(&whole);

    pthread_t other;
    pthread_barrier_init(&both, NULL, 2);
    parts[0].part = (ins_part){{0, CUT}, filter_together, &parts[0]};
    parts[1].part = (ins_part){{CUT, NZ}, filter_together, &parts[1]};
    pthread_create(&other, NULL, open_and_run, &parts[1]);
    open_and_run(&parts[0]);
    pthread_join(other, NULL);

    const float *wanted = whole.recorder.outbox->series;
    double squares = 0;
    for (int i = 0; i < STEPS * SENSORS; i++)
        squares +=
            pow(parts[0].recorder.outbox->series[i] + parts[1].recorder.outbox->series[i] - wanted[i], 2);
    const double error = sqrt(squares / ins_sum_of_squares(wanted, (int64_t)STEPS * SENSORS));
    printf("two parts differ from the whole by %.1e\n", error);
    ins_plan_close(&whole), ins_plan_close(&parts[0]), ins_plan_close(&parts[1]);
    return !(error < 1e-5);
}
