/* The stages of a time step. Between steps, spectrum 0 holds the pressure and the others are free. */
#include "solver/physics/acoustic/acoustic.h"

#include "solver/physics/rounds.h"

#include <string.h>

typedef struct {
    ins_schedule *schedule;
    const ins_plan *plan;
    const ins_acoustic_tables *tables;
    const ins_acoustic_run *run;
    int features, last_axis;
    int64_t step;
    bool starting, sampled, whole_pressure;
    bool last;         /* of a call */
    bool silent;       /* nothing is recorded */
    bool summed, flux; /* in a window; with an intensity, there or just before */
} builder;

static builder begin(ins_schedule *schedule)
{
    const ins_plan *plan = schedule->plan;
    const ins_acoustic *own = ins_acoustic_of(plan);
    return (builder){schedule,  plan,          &own->tables,
                     &own->run, own->features, .last_axis = plan->grid.dimensions - 1};
}

static ins_plane_stage *add_round(const builder *build, ins_round round)
{
    const ins_acoustic_run *run = build->run;
    ins_plane_stage *stage = ins_add_planes(build->schedule, round);
    ins_round_data *data = &stage->data;
    memcpy(&data->state[INS_VELOCITY], run->velocity, sizeof run->velocity);
    data->state[INS_DENSITY_SUM] = run->density.sum;
    data->state[INS_PRESSURE] = run->pressure;
    data->state[INS_POWER_LOST] = run->sums.heat;
    data->state[INS_GAS_OUTFLOW] = run->gas_outflow;
    data->state[INS_VISCOSITY] = run->viscosity;
    memcpy(&data->state[INS_MEMORY], run->memory, sizeof run->memory);
    data->split_x = run->density.part[0];
    data->pml_low = run->density.pml_low;
    data->pml_high = run->density.pml_high;
    memcpy(data->constant, build->tables->constant, sizeof data->constant);
    return stage;
}

/* Only u_y is odd about an axis of symmetry. */
static ins_filter *add_filter(const builder *build, ins_filter_stage *stage, void *spectrum,
                              ins_quantity quantity, ins_gain gain)
{
    return ins_add_filter(build->schedule, stage, spectrum, quantity == INS_UY, gain);
}

static int64_t values_in(const builder *build, int64_t floats)
{
    return floats / ins_value_rows(&build->plan->platform.traits);
}

/* ---- Sources ---- */

static void connect_spans(const ins_span_sources *sources, ins_injection *injection)
{
    injection->spans = sources->spans;
    injection->keep = sources->stage.keep;
    injection->add = sources->stage.add;
}

/* pattern = inverse(taper cos(theta) forward(source)). */
void ins_add_source_pattern(ins_schedule *schedule, ins_quantity target, int r)
{
    const builder build = begin(schedule);
    const ins_field_sources *sources = &build.run->sources[target];
    void *spectrum = build.plan->spectrum[1];
    ins_add_stage(schedule, INS_STAGE_DRIVE)->as.drive = sources->corrected.stage;

    ins_plane_stage *load = ins_add_planes(schedule, INS_ROUND_OF(load, 0));
    load->output[0] = spectrum;
    connect_spans(&sources->corrected, &load->data.sources[0]);
    const ins_complex *const *taper = build.tables->source_taper;
    add_filter(&build, ins_add_filters(schedule), spectrum, target, build.tables->source_correction)
        ->output[0]
        .multiplier = taper[build.last_axis];

    ins_plane_stage *store = ins_add_planes(schedule, INS_ROUND_OF(store, 0));
    store->input[0].spectrum = spectrum;
    store->input[0].along_x = taper[0];
    store->input[0].along_y = build.last_axis == 2 ? taper[1] : NULL;
    store->data.field[0].values = sources->patterns + r * sources->pattern_floats;
    store->data.watched = sources->reach;
}

static void add_drives(const builder *build)
{
    for (int target = 0; target < INS_DRIVEN; target++) {
        const ins_field_sources *sources = &build->run->sources[target];
        if (build->step < sources->direct.steps)
            ins_add_stage(build->schedule, INS_STAGE_DRIVE)->as.drive = sources->direct.stage;
        if (build->step < sources->corrected_steps && !sources->gains)
            ins_add_source_pattern(build->schedule, target, 0);
    }
}

static void connect_sources(const builder *build, ins_quantity target, ins_injection *injection)
{
    const ins_field_sources *sources = &build->run->sources[target];
    if (build->step < sources->direct.steps)
        connect_spans(&sources->direct, injection);
    if (build->step < sources->corrected_steps)
        ins_connect_patterns(sources, injection);
}

/* ---- Sensors ---- */

/* The extremes of the whole run cover the steps that those of the sampled steps do not. */
static void record_field(const builder *build, ins_quantity quantity, ins_field *field)
{
    float *const *result = build->plan->recorder.result[quantity];
    field->highest = build->sampled && result[INS_MAX_ALL] ? result[INS_MAX_ALL] : result[INS_RUN_MAX];
    field->lowest = build->sampled && result[INS_MIN_ALL] ? result[INS_MIN_ALL] : result[INS_RUN_MIN];
    field->squares = result[INS_RUN_SQUARES];
}

static bool is_sensed(const builder *build, ins_quantity quantity)
{
    float *const *result = build->plan->recorder.result[quantity];
    return build->sampled && build->plan->recorder.sensors.stage.count > 0 &&
           (result[INS_SERIES] || result[INS_RMS] || result[INS_MAX] || result[INS_MIN] ||
            (build->summed && result[INS_TONE]));
}

static ins_sample_stage *add_sensors_of(const builder *build, ins_quantity quantity, const float *field)
{
    const float *radial = build->plan->recorder.sensors.radial_weight;
    ins_sample_stage *stage = ins_add_sensors(build->schedule, field);
    if (radial && (quantity == INS_UY || quantity == INS_UY_CENTRED))
        stage->weight = radial;
    return stage;
}

static void add_sample(const builder *build, ins_quantity quantity, const float *field)
{
    if (!is_sensed(build, quantity))
        return;
    float *const *result = build->plan->recorder.result[quantity];
    ins_sample_stage *stage = add_sensors_of(build, quantity, field);
    stage->series = result[INS_SERIES];
    stage->squares = result[INS_RMS];
    stage->highest = result[INS_MAX];
    stage->lowest = quantity == INS_P && build->run->troughs.pressure ? NULL : result[INS_MIN];
    if (build->summed && quantity == INS_P)
        stage->sums = build->run->sums.sensed.tones;
    if (build->plan->model->recording.rms_in_window) {
        stage->squares = build->summed ? stage->squares : NULL;
        stage->squares_by_window = 1;
        stage->sums.first_step = build->run->sums.window.first_step;
        stage->sums.steps = (int)build->run->sums.window.steps;
    }
}

static void add_trace(const builder *build)
{
    ins_trace_map map = build->plan->recorder.sensors.trace;
    map.field = build->run->pressure;
    if (map.planes)
        ins_add_map(build->schedule, map.planes, INS_MAP_OF(trace, &map));
}

static void add_ripple(const builder *build)
{
    const ins_recorder *recorder = &build->plan->recorder;
    if (!build->run->ripple.pressure)
        return;
    ins_add_map(build->schedule, values_in(build, build->plan->grid.field_floats),
                INS_MAP_OF(ripple, &build->run->ripple));
    for (int i = 0; i < 2 && build->last && recorder->sensed_ripple[i]; i++)
        ins_add_reading(build->schedule, recorder->result[INS_P][INS_RUN_RIPPLE + i],
                        recorder->sensed_ripple[i]);
}

/* Takes the place of the pressure's plain minima. */
static void add_troughs(const builder *build)
{
    ins_trough_map map = build->run->troughs;
    if (!map.pressure)
        return;
    ins_field whole = {0};
    record_field(build, INS_P, &whole);
    map.lowest = whole.lowest;
    ins_add_map(build->schedule, values_in(build, build->plan->grid.field_floats), INS_MAP_OF(trough, &map));
    if (map.filtered && is_sensed(build, INS_P))
        ins_add_sensors(build->schedule, map.filtered)->lowest = build->plan->recorder.result[INS_P][INS_MIN];
}

/* Shifts a velocity by half a cell along its own axis, starting from the spectrum of the velocity round. */
static ins_round_data *add_centring(const builder *build, int axis, bool local)
{
    const ins_plan *plan = build->plan;
    const ins_complex *table = (local ? build->tables->local_centring : build->tables->centring)[axis];
    void *spectrum = plan->spectrum[axis];
    if (axis == build->last_axis) {
        ins_filter *shift = add_filter(build, ins_add_filters(build->schedule), spectrum, axis,
                                       (ins_gain){.kind = INS_GAIN_FLAT, .scale = 1});
        shift->output[0].spectrum = spectrum = build->run->centred_spectrum;
        shift->output[0].multiplier = table;
    }
    ins_plane_stage *store = ins_add_planes(build->schedule, INS_ROUND_OF(store, 0));
    store->input[0].spectrum = spectrum;
    store->input[0].along_x = axis == 0 ? table : NULL;
    store->input[0].along_y = axis == 1 && build->last_axis == 2 ? table : NULL;
    store->data.watched = plan->recorder.sensors.watched;
    return &store->data;
}

static void add_velocity_records(const builder *build, int axis)
{
    const ins_recording *recording = &build->plan->model->recording;
    const bool on_grid = recording->velocities_on_grid;
    float *centred = build->run->centred[axis];
    const bool final = build->last && ins_records_centred(recording, axis, INS_FINAL, INS_FINAL);
    if (final ||
        (centred && build->sampled && ins_records_centred(recording, axis, INS_SERIES, INS_MIN_ALL))) {
        ins_round_data *store = add_centring(build, axis, on_grid);
        store->field[0].values = centred;
        store->watched = final ? NULL : store->watched;
        if (on_grid)
            record_field(build, axis, &store->field[0]);
    }
    add_sample(build, axis, on_grid ? centred : build->run->velocity[axis]);
    add_sample(build, INS_UX_CENTRED + axis, centred);
}

/* ---- Intensity and heating ---- */

static void add_flux_velocity(const builder *build, int axis)
{
    const ins_window_sums *sums = &build->run->sums;
    if (!build->flux)
        return;
    ins_round_data *store = add_centring(build, axis, true);
    store->field[0].values = sums->centred[axis];
    store->watched = sums->whole.flux.count ? NULL : store->watched;
    if (!sums->sensed.flux.count)
        return;
    ins_sample_stage *reading = add_sensors_of(build, axis, sums->centred[axis]);
    reading->series = sums->sensed.flux.velocity[axis];
    reading->series_stride = 0;
}

static void add_flux(const builder *build, const ins_flux_map *flux)
{
    if (!build->flux || !flux->count)
        return;
    ins_flux_map map = *flux;
    if (map.pressure)
        ins_add_reading(build->schedule, build->run->pressure, map.pressure);
    else
        map.pressure = build->run->pressure;
    map.sums.count = build->summed;
    ins_add_map(build->schedule, values_in(build, map.count), INS_MAP_OF(flux, &map));
}

static void add_means(const builder *build)
{
    const ins_window_sums *sums = &build->run->sums;
    add_flux(build, &sums->sensed.flux);
    add_flux(build, &sums->whole.flux);
    if (!(build->features & INS_FEATURE_HEATED))
        return;
    if (sums->sensed.heating.count)
        ins_add_sensors(build->schedule, sums->heat)->sums = sums->sensed.heating;
    const ins_mean_map mean = {sums->heat, sums->whole.heating};
    if (mean.sums.count)
        ins_add_map(build->schedule, values_in(build, build->plan->grid.field_floats),
                    INS_MAP_OF(mean, &mean));
}

/* ---- The rounds of a step ---- */

static void add_velocity_round(const builder *build)
{
    const ins_plan *plan = build->plan;
    const ins_operators *operators = &plan->operators;
    const int last = build->last_axis;
    /* kappa p serves x and y, whose derivatives are taken as their own passes load it. */
    ins_filter *gradient =
        add_filter(build, ins_add_filters(build->schedule), plan->spectrum[0], INS_P, build->tables->kappa);
    gradient->output_count = 2;
    gradient->output[1].spectrum = plan->spectrum[last];
    gradient->output[1].multiplier = operators->to_staggered[last];

    const int features =
        (build->features & INS_FEATURE_STRETCHED) | (build->starting ? INS_FEATURE_STARTING : 0);
    ins_plane_stage *stage = add_round(build, INS_ROUND_OF(velocity, features));
    stage->input[0].along_x = operators->to_staggered[0];
    if (last == 2) {
        stage->input[1].spectrum = plan->spectrum[0];
        stage->input[1].along_y = operators->to_staggered[1];
    }
    for (int axis = 0; axis <= last; axis++) {
        stage->data.profile[axis] = build->tables->profile_staggered[axis];
        if (!plan->model->recording.velocities_on_grid)
            record_field(build, axis, &stage->data.field[axis]);
        if (!build->starting)
            connect_sources(build, axis, &stage->data.sources[axis]);
    }
    for (int axis = 0; axis <= last; axis++) {
        add_velocity_records(build, axis);
        add_flux_velocity(build, axis);
    }
}

static void record_pressure(const builder *build, ins_round_data *data)
{
    record_field(build, INS_P, &data->field[0]);
    if (build->run->troughs.pressure)
        data->field[0].lowest = NULL;
    if (build->summed)
        data->tones = build->run->sums.whole.tones;
    data->squares_by_window = !build->run->history.room;
}

static void emit_pressure(const builder *build, ins_plane_stage *stage)
{
    if (build->silent)
        return;
    record_pressure(build, &stage->data);
    stage->data.field[0].values = build->run->pressure;
    stage->data.watched = build->whole_pressure ? NULL : build->plan->recorder.sensors.watched;
}

static void add_density_round(const builder *build)
{
    const ins_plan *plan = build->plan;
    const ins_operators *operators = &plan->operators;
    const int last = build->last_axis;
    ins_filter_stage *filters = ins_add_filters(build->schedule);
    for (int axis = 0; axis <= last; axis++)
        add_filter(build, filters, plan->spectrum[axis], axis, build->tables->kappa);
    ins_filter *along_last = &filters->filter[last];
    along_last->input[0].multiplier = operators->from_staggered[last];
    if (plan->model->axisymmetric) { /* h_y = du/dr + u/r */
        along_last->input_count = 2;
        along_last->input[1] = along_last->input[0];
        along_last->input[1].mirror = operators->mirror_over_radius;
        along_last->input[1].multiplier = operators->radial_shift;
    }

    ins_plane_stage *stage = add_round(build, INS_ROUND_OF(density, build->features));
    stage->input[0].along_x = operators->from_staggered[0];
    stage->input[1].along_y = last == 2 ? operators->from_staggered[1] : NULL;
    memcpy(stage->data.profile, build->tables->profile, sizeof stage->data.profile);
    connect_sources(build, INS_P, &stage->data.sources[0]);
    if (stage->round.form.recorded)
        emit_pressure(build, stage);
}

static void add_absorption_round(const builder *build)
{
    const int features = build->features & (INS_FEATURE_POWER_LAW | INS_FEATURE_NONLINEAR |
                                            INS_FEATURE_HEATED | INS_FEATURE_SHOCKS);
    ins_filter_stage *filters = ins_add_filters(build->schedule);
    add_filter(build, filters, build->plan->spectrum[0], INS_P, build->tables->absorption);
    add_filter(build, filters, build->plan->spectrum[1], INS_P, build->tables->dispersion);
    filters->confined = build->last_axis == 2;
    filters->first_needed = build->tables->lossy.first[1];
    filters->end_needed = build->tables->lossy.end[1];

    ins_plane_stage *stage = add_round(build, INS_ROUND_OF(absorption, features));
    stage->needed = build->tables->lossy;
    stage->needed.first[1] -= build->plan->grid.planes.first;
    stage->needed.end[1] -= build->plan->grid.planes.first;
    if (stage->round.form.recorded)
        emit_pressure(build, stage);
}

static void add_shock_round(const builder *build)
{
    const float *const *high_pass = build->tables->high_pass;
    ins_filter_stage *filters = ins_add_filters(build->schedule);
    filters->theta2[0] = high_pass[0];
    filters->theta2[1] = build->last_axis == 2 ? high_pass[1] : NULL;
    filters->theta2[2] = high_pass[build->last_axis];
    add_filter(build, filters, build->plan->spectrum[0], INS_P,
               (ins_gain){.kind = INS_GAIN_SQUARE, .scale = (float)build->plan->operators.scale});
    emit_pressure(build, add_round(build, INS_ROUND_OF(shocks, build->features & INS_FEATURE_HEATED)));
}

static void add_rounds(const builder *build)
{
    add_velocity_round(build);
    add_density_round(build);
    if (build->features & INS_FEATURE_POWER_LAW)
        add_absorption_round(build);
    if (build->features & INS_FEATURE_SHOCKS)
        add_shock_round(build);
}

void ins_add_silent_step(ins_schedule *schedule)
{
    builder build = begin(schedule);
    build.step = INT64_MAX;
    build.silent = true;
    build.features &= ~INS_STEEPENING;
    add_rounds(&build);
}

static ins_round_data *add_pressure_load(const builder *build)
{
    ins_round_data *data = &ins_add_planes(build->schedule, INS_ROUND_OF(load, INS_FROM_FIELD))->data;
    data->state[0] = build->run->pressure;
    return data;
}

void ins_add_pressure_load(ins_schedule *schedule)
{
    const builder build = begin(schedule);
    add_pressure_load(&build);
}

void ins_add_time_step(ins_schedule *schedule, int64_t step, bool whole_pressure)
{
    builder build = begin(schedule);
    const ins_model *model = build.plan->model;
    const ins_window_sums *sums = &build.run->sums;
    build.step = step;
    build.last = whole_pressure;
    build.starting = step == 0 && model->has_p0;
    build.sampled = step >= model->recording.first_step;
    build.summed = step >= sums->window.first_step;
    build.flux = sums->centred[0] && step >= sums->window.first_step - INS_FLUX_LEAD;
    build.whole_pressure =
        whole_pressure || (build.flux && sums->whole.flux.count) || build.run->ripple.pressure;
    const bool lossy = ins_terms(build.features) ||
                       build.features & (INS_FEATURE_STOKES | INS_FEATURE_POWER_LAW | INS_FEATURE_SHOCKS);
    if (build.summed && sums->heat && lossy)
        build.features |= INS_FEATURE_HEATED;
    if (build.starting) { /* p0 replaces all that the step would have done */
        add_round(&build, INS_ROUND_OF(initial, build.features & INS_FEATURE_3D));
        add_velocity_round(&build);
        record_pressure(&build, add_pressure_load(&build));
    } else {
        add_drives(&build);
        add_rounds(&build);
    }
    add_sample(&build, INS_P, build.run->pressure);
    add_trace(&build);
    add_ripple(&build);
    add_troughs(&build);
    add_means(&build);
    ins_add_snapshots(schedule);
}

static int64_t sooner(int64_t change, int64_t candidate, int64_t step)
{
    return candidate > step && candidate < change ? candidate : change;
}

int64_t ins_next_kind_of_step(const ins_plan *plan, int64_t step)
{
    const ins_acoustic_run *run = &ins_acoustic_of(plan)->run;
    int64_t change = sooner(INT64_MAX, plan->model->has_p0 ? 1 : 0, step);
    change = sooner(change, plan->model->recording.first_step, step);
    change = sooner(change, run->sums.window.first_step, step);
    if (run->sums.centred[0])
        change = sooner(change, run->sums.window.first_step - INS_FLUX_LEAD, step);
    for (int target = 0; target < INS_DRIVEN; target++) {
        change = sooner(change, run->sources[target].direct.steps, step);
        change = sooner(change, run->sources[target].corrected_steps, step);
    }
    return change;
}
