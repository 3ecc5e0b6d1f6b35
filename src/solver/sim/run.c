/* The time loop. Steps go to the device in batches; the host deals with each batch during the next. */
#include "solver/sim/gather.h"

#include "base/error.h"
#include "base/numbers.h"
#include "base/os/clock.h"
#include "solver/plan/setup.h"

#include <math.h>
#include <string.h>

/* The check reads one word a point, and a step moves more than thirty. */
enum { STEPS_BETWEEN_CHECKS = 32 };
static const double batch_seconds = 0.02;

typedef struct {
    int64_t first_step, steps;
    int slot;
    bool sampled, last, checked;
} batch;

static ins_status check_peak(ins_sim *sim, unsigned bits, int64_t steps_done, ins_error *err)
{
    float own;
    memcpy(&own, &bits, sizeof own);
    double peak = isnan(own) ? INFINITY : own;
    INS_TRY(ins_combine(sim->plan.platform.ranks, INS_MAX_DOUBLES, &peak, 1, err));
    return sim->plan.equations->check_peak(&sim->plan, (float)peak, steps_done, err);
}

static ins_status deliver(ins_sim *sim, batch done, const ins_observer *observer, ins_error *err)
{
    const ins_plan *plan = &sim->plan;
    const ins_recorder *recorder = &plan->recorder;
    const void *copy;
    INS_TRY(plan->platform.backend->collect(plan->platform.device, done.slot, &copy, err));
    const ins_outbox *outbox = copy;

    if (done.checked)
        INS_TRY(check_peak(sim, outbox->peak, done.first_step + done.steps, err));
    for (int quantity = 0; done.sampled && quantity < INS_QUANTITIES; quantity++) {
        const float *series = recorder->result[quantity][INS_SERIES];
        if (!series)
            continue;
        const ins_samples samples = {quantity, done.first_step - plan->model->recording.first_step,
                                     done.steps, outbox->series + (series - recorder->outbox->series),
                                     .stride = recorder->row_floats};
        INS_TRY(
            ins_gather_samples(plan, samples, (ins_sample_sink){observer->samples, observer->context}, err));
    }
    return INS_OK;
}

static ins_status launch(ins_plan *plan, batch next, ins_error *err)
{
    ins_schedule schedule;
    plan->equations->add_step(ins_begin(&schedule, plan), next.first_step, next.last);
    INS_TRY(ins_run_schedule(plan, &schedule, next.first_step, next.steps, err));
    if (next.checked) {
        ins_add_peak(ins_begin(&schedule, plan));
        INS_TRY(ins_run_schedule(plan, &schedule, 0, 1, err));
    }

    return plan->platform.backend->post(plan->platform.device, next.slot, plan->recorder.outbox,
                                        ins_outbox_bytes(&plan->recorder, next.sampled ? next.steps : 0),
                                        err);
}

/* A batch has one schedule and fits the outbox. The last step goes alone, as it may store more. */
static batch next_batch(const ins_sim *sim, batch previous, int64_t wanted, int64_t until)
{
    const ins_plan *plan = &sim->plan;
    const int64_t step = plan->steps_done, end = ins_min(plan->equations->next_change(plan, step), until - 1);
    const int64_t steps = ins_max(1, ins_min(ins_min(wanted, plan->recorder.rows), end - step));
    const bool last = step == until - 1;
    const bool checked =
        plan->guarded && (last || (step + steps) / STEPS_BETWEEN_CHECKS > step / STEPS_BETWEEN_CHECKS);
    return (batch){step, steps, !previous.slot, step >= plan->model->recording.first_step, last, checked};
}

/* Runs to `pause` or to *limit, which the observer may bring forward. *wanted is the length of a batch. */
static ins_status run_batches(ins_sim *sim, int64_t pause, int64_t *limit, int64_t *wanted,
                              const ins_observer *observer, ins_error *err)
{
    enum { LONGEST_BATCH = 1024 };
    ins_plan *plan = &sim->plan;
    batch pending = {0};
    for (int64_t until; plan->steps_done < (until = ins_min(pause, *limit));) {
        const double began = ins_seconds();
        const batch next = next_batch(sim, pending, *wanted, until);
        INS_TRY(launch(plan, next, err));
        plan->steps_done += next.steps;
        if (pending.steps)
            INS_TRY(deliver(sim, pending, observer, err));
        const bool stopping = observer->progress && !observer->progress(observer->context, next.first_step);
        pending = next;

        double news[] = {stopping, ins_seconds() - began}; /* all ranks must take the same next batch */
        INS_TRY(ins_combine(plan->platform.ranks, INS_MAX_DOUBLES, news, INS_COUNT(news), err));
        if (news[0] > 0)
            *limit = ins_min(*limit, plan->steps_done + 1);
        const double took = news[1];
        if (took < batch_seconds && next.steps == *wanted)
            *wanted = ins_min(2 * *wanted, LONGEST_BATCH);
        else if (took > 4 * batch_seconds)
            *wanted = ins_max(1, *wanted / 2);
    }
    return pending.steps ? deliver(sim, pending, observer, err) : INS_OK;
}

ins_status ins_sim_run(ins_sim *sim, int64_t until, const ins_observer *observer, ins_error *err)
{
    ins_plan *plan = &sim->plan;
    for (int64_t wanted = 1; plan->steps_done < until && !plan->settled;) {
        const int64_t review = plan->equations->next_review ? plan->equations->next_review(plan) : INT64_MAX;
        INS_TRY(run_batches(sim, review, &until, &wanted, observer, err));
        if (plan->steps_done == review)
            INS_TRY(plan->equations->review(plan, err));
    }
    if (observer->progress)
        observer->progress(observer->context, plan->steps_done);
    return INS_OK;
}

void ins_sim_introduce(const ins_sim *sim, const ins_log *log)
{
    if (sim->plan.equations->introduce)
        sim->plan.equations->introduce(&sim->plan, log);
}

ins_status ins_sim_conclude(const ins_sim *sim, const ins_log *log, ins_error *err)
{
    const ins_plan *plan = &sim->plan;
    return plan->equations->conclude && ins_plan_finished(plan) ? plan->equations->conclude(plan, log, err)
                                                                : INS_OK;
}

bool ins_sim_too_steep(const ins_sim *sim)
{
    return sim->plan.recorder.too_steep;
}
