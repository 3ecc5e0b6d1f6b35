/* What a k-Wave input file does for its problem. */
#include "input/kwave/input_parts.h"

#include "model/geometry.h"

#include <stdlib.h>
#include <string.h>

static ins_status describe(void *context, ins_request *request, ins_error *err)
{
    (void)err;
    const ins_model *given = &((ins_input *)context)->model;
    request->kind = INS_FROM_FILE;
    request->title = given->title;
    request->names[INS_ITEM_SPACING].text = "dx";
    request->names[INS_ITEM_SPEED].text = "c0";
    request->names[INS_ITEM_DENSITY].text = "rho0";
    request->names[INS_ITEM_EXPONENT].text = "alpha_power";
    request->names[INS_ITEM_DURATION].text = "Nt";
    memcpy(request->axis, given->axis, sizeof request->axis);
    request->axisymmetric = given->axisymmetric;
    request->heterogeneous = ins_is_heterogeneous(&given->medium);
    request->nonlinear = given->medium.nonlinear;
    request->has_p0 = given->has_p0;
    request->slowest = request->fastest = given->medium.c0.read ? 0 : given->medium.c0.uniform;
    request->lightest = request->heaviest = given->medium.rho0.read ? 0 : given->medium.rho0.uniform;
    request->c_ref = given->c_ref;
    request->dt = given->dt;
    request->steps = given->steps;
    return INS_OK;
}

static ins_status lay(void *context, ins_problem *problem, ins_error *err)
{
    (void)err;
    const ins_model *given = &((ins_input *)context)->model;
    problem->model.medium = given->medium;
    problem->model.has_p0 = given->has_p0;
    problem->model.p0 = given->p0;
    return INS_OK;
}

/* Only the signals and the sensors that the run needs are read. Fields stay in the file until a simulation
 * asks for them. */
static ins_status load(void *context, ins_problem *problem, ins_error *err)
{
    ins_input *input = context;
    ins_model *given = &input->model, *model = &problem->model;
    if (!input->loaded) {
        given->steps = model->steps;
        memcpy(given->recording.wanted, model->recording.wanted, sizeof given->recording.wanted);
        ins_fingerprint_add(input->settings.fingerprint, "Nt", "%lld", (long long)given->steps);
        INS_TRY(ins_within(given->title, ins_input_load_sensors(input, err), err));
        INS_TRY(ins_within(given->title, ins_input_load_sources(input, err), err));
        input->loaded = true;
    }
    model->recording.sensors = given->recording.sensors;
    model->source_count = given->source_count;
    model->sources = given->sources;
    return INS_OK;
}

static void fill_header(void *context, const ins_problem *problem, ins_header *header)
{
    _Static_assert((int)KW_C0 <= (int)INS_MAX_SCALARS, "a header has room for every scalar");
    (void)problem;
    const ins_input *input = context;
    *header = (ins_header){.description = input->description ? input->description : ""};
    for (kw_dataset dataset = 0; dataset < KW_DATASETS; dataset++) {
        const kw_row *row = &ins_kwave_schema[dataset];
        const double value = dataset == KW_NT                  ? (double)input->model.steps
                             : dataset == KW_AXISYMMETRIC_FLAG ? input->model.axisymmetric
                                                               : input->scalars[dataset];
        if (row->echoed && (input->arrays[dataset] || dataset == KW_AXISYMMETRIC_FLAG))
            header->scalars[header->scalar_count++] = (ins_scalar){row->name, row->rule->whole, value};
    }
}

/* The fields were hashed as the simulation read them, which completes the fingerprint. */
static ins_status started(void *context, ins_problem *problem, ins_error *err)
{
    ins_input *input = context;
    for (kw_dataset dataset = 0; input->settings.fingerprint && dataset < KW_DATASETS; dataset++) {
        uint64_t hash;
        if (!input->fields[dataset])
            continue;
        INS_TRY(ins_field_hash(input->fields[dataset], &hash, err));
        ins_fingerprint_add_hash(input->settings.fingerprint, ins_kwave_schema[dataset].name, hash);
    }
    problem->read_seconds = input->file.seconds;
    return INS_OK;
}

ins_status ins_open_kwave_file(const ins_kwave_options *options, ins_problem *problem, ins_error *err)
{
    static const ins_input_hooks hooks = {describe, lay,     load, fill_header,
                                          NULL,     started, NULL, ins_input_close};
    ins_input *input = calloc(1, sizeof *input);
    if (!input)
        return ins_fail(err, INS_ENOMEM, "no memory to open %s", options->path);
    *input = (ins_input){*options, problem->settings, .files = &problem->files};
    ins_problem_add_input(problem, &hooks, input);
    return ins_input_open(input, err);
}
