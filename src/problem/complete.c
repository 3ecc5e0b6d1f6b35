/* Asks the inputs what they want, and makes the choices that they leave open. */
#include "problem/parts.h"
#include "problem/shocks.h"

#include "base/stop.h"
#include "model/share.h"
#include "problem/loss.h"
#include "problem/medium/grids.h"
#include "problem/results.h"
#include "problem/solid.h"

#include <inttypes.h>
#include <string.h>

void ins_problem_add_input(ins_problem *problem, const ins_input_hooks *hooks, void *input)
{
    problem->inputs[problem->input_count].hooks = hooks;
    problem->inputs[problem->input_count++].object = input;
}

ins_sim *ins_problem_take_device(ins_problem *problem)
{
    ins_sim *sim = problem->sim ? problem->sim : problem->spare;
    problem->sim = problem->spare = NULL;
    const bool worth_keeping =
        sim && (ins_sim_describe(sim)->on_gpu || problem->request.kind == INS_FROM_ARRAYS);
    if (worth_keeping && !problem->model.ranks)
        return sim;
    ins_sim_destroy(sim);
    return NULL;
}

void ins_problem_close(ins_problem *problem)
{
    ins_sim_destroy(problem->sim);
    ins_sim_destroy(problem->spare);
    for (int i = problem->input_count - 1; i >= 0; i--)
        if (problem->inputs[i].hooks->close)
            problem->inputs[i].hooks->close(problem->inputs[i].object);
    ins_pool_clear(&problem->medium_pool);
    ins_pool_clear(&problem->source_pool);
    ins_file_list_clear(&problem->files);
    *problem = (ins_problem){0};
}

ins_status ins_problem_describe(ins_problem *problem, ins_error *err)
{
    ins_request *request = &problem->request;
    *request = (ins_request){.start = INS_OPEN, .first_step = INS_OPEN, .harmonics = 1};
    for (int a = 0; a < 3; a++)
        request->axis[a] = (ins_axis){.points = 1, .pml_size = INS_OPEN, .pml_alpha = INS_OPEN};
    for (int i = 0; i < problem->input_count; i++)
        if (problem->inputs[i].hooks->describe)
            INS_TRY(problem->inputs[i].hooks->describe(problem->inputs[i].object, request, err));
    request->results = request->results ? request->results : ins_result_bit("p_raw");
    problem->defaults = ins_defaults_of(request->kind, problem->settings.resumed_format);
    return INS_OK;
}

/* Whether the medium that was laid, and the step, still suit the request. */
static bool still_holds(const ins_problem *problem, const ins_padded_grid *grid)
{
    const ins_request *now = &problem->request, *then = &problem->laid_for;
    const ins_model *model = &problem->model;
    const bool goes_by_frequency =
        ins_is_steady(problem) || problem->defaults->steps_a_period || problem->grids_have_metal;
    bool same = problem->laid && ins_is_steady(problem) == (model->equations == INS_STEADY) &&
                (!goes_by_frequency || ins_main_frequency(now) == problem->laid_frequency) &&
                now->slowest == then->slowest && now->lightest == then->lightest &&
                now->place == then->place && now->dt == then->dt && now->cfl == then->cfl &&
                now->c_ref == then->c_ref && now->no_dispersion == then->no_dispersion &&
                now->no_absorption == then->no_absorption && now->relaxation == then->relaxation &&
                now->compensate == then->compensate && now->alpha_cutoff == then->alpha_cutoff;
    for (int a = 0; a < 3; a++)
        same &= grid->axis[a].points == model->axis[a].points &&
                grid->axis[a].pml_size == model->axis[a].pml_size &&
                grid->axis[a].pml_alpha == model->axis[a].pml_alpha &&
                grid->axis[a].spacing == model->axis[a].spacing &&
                grid->domain.first[a] == problem->domain.first[a] &&
                grid->domain.size[a] == problem->domain.size[a];
    return same && ins_relaxation_holds(problem) && ins_shocks_hold(problem) && ins_solid_holds(problem);
}

static ins_status lay(ins_problem *problem, const ins_padded_grid *grid, ins_error *err)
{
    const ins_request *request = &problem->request;
    ins_model *model = &problem->model;
    problem->spare = ins_problem_take_device(problem);
    ins_pool_clear(&problem->medium_pool);
    problem->laid = problem->announced = false;
    problem->new_grid = true;
    problem->domain = grid->domain;
    *model = (ins_model){
        .title = request->title,
        .equations = ins_is_steady(problem) ? INS_STEADY : INS_ACOUSTIC,
        .axisymmetric = request->axisymmetric,
        .medium = {.no_absorption = request->no_absorption, .no_dispersion = request->no_dispersion},
        .recording.frequency = ins_tone_frequency(request)};
    memcpy(model->axis, grid->axis, sizeof model->axis);
    INS_TRY(ins_share_grid(model, problem->settings.ranks, err));
    INS_TRY(ins_check_size(problem, err));
    for (int i = 0; i < problem->input_count; i++)
        if (problem->inputs[i].hooks->lay)
            INS_TRY(problem->inputs[i].hooks->lay(problem->inputs[i].object, problem, err));
    model->medium.no_dispersion |= request->no_dispersion;
    model->medium.no_absorption |= request->no_absorption;
    model->medium.compensation_cutoff = request->alpha_cutoff;
    INS_TRY(ins_choose_physics(problem, err));
    INS_TRY(ins_complete_solid(problem, err));
    INS_TRY(ins_choose_step(problem, err));
    problem->laid_medium = model->medium;
    if (ins_is_steady(problem) && !ins_has_compressibility(&model->medium))
        INS_TRY(ins_steady_medium_of_grids(problem, err));
    INS_TRY(ins_check_stop(problem->settings.stop, err)); /* the drive's band may have been left unmeasured */
    problem->laid_for = *request;
    problem->laid_frequency = ins_main_frequency(request);
    problem->laid_has_p0 = model->has_p0;
    problem->laid_p0 = model->p0;
    problem->laid = true;
    return INS_OK;
}

/* What a checkpoint must share with the run that resumes it, under the names of the flags. */
static void add_fingerprint(const ins_problem *problem)
{
    ins_fingerprint *fingerprint = problem->settings.fingerprint;
    const ins_request *request = &problem->request;
    const ins_recording *recording = &problem->model.recording;
    ins_error flag;
    for (int row = 0; row < INS_RESULT_FLAGS; row++)
        if (request->results >> row & 1) {
            ins_explain(&flag, "--%s", ins_result_flag(row));
            ins_fingerprint_add(fingerprint, flag.message, "given");
        }
    ins_fingerprint_add(fingerprint, "-s", "%" PRId64, recording->first_step + 1);
    if (recording->frequency > 0)
        ins_fingerprint_add(fingerprint, "--frequency", "%.15g", recording->frequency);
    if (request->harmonics > 1)
        ins_fingerprint_add(fingerprint, "--harmonics", "%d", request->harmonics);
    if (recording->steady_tolerance > 0)
        ins_fingerprint_add(fingerprint, "--until_steady", "%.15g", recording->steady_tolerance);
    if (request->compensate)
        ins_fingerprint_add(fingerprint, "--alpha_cutoff", "%.15g", request->alpha_cutoff);
    if (request->no_dispersion || request->no_absorption || request->relaxation)
        ins_fingerprint_add(fingerprint, "--alpha_mode", "%s",
                            request->relaxation      ? "relaxation"
                            : request->no_dispersion ? "no_dispersion"
                                                     : "no_absorption");
    if (ins_is_steady(problem))
        ins_fingerprint_add(fingerprint, "--method", "steady");
}

ins_status ins_problem_choose(ins_problem *problem, ins_error *err)
{
    const ins_request *request = &problem->request;
    ins_model *model = &problem->model;
    ins_padded_grid grid;
    INS_TRY(ins_problem_describe(problem, err));
    INS_TRY(ins_check_request(problem, err));
    ins_survey_faces(&problem->request);
    INS_TRY(ins_choose_method(problem, err));
    INS_TRY(ins_choose_grid(problem, &grid, err));
    if (!still_holds(problem, &grid))
        INS_TRY(lay(problem, &grid, err));
    model->recording = (ins_recording){.frequency = model->recording.frequency,
                                       .snapshot_steps = request->snapshot_steps,
                                       .velocities_on_grid =
                                           !problem->defaults->as_given && !problem->defaults->first_format};
    ins_want_results(&model->recording, request->results, request->harmonics, ins_dimensions(model));
    INS_TRY(ins_choose_duration(problem, request, model, err));
    INS_TRY(ins_check_recording(problem, err));
    add_fingerprint(problem);
    problem->chosen = true;
    return INS_OK;
}

static ins_status make_sources(ins_problem *problem, ins_error *err)
{
    ins_model *model = &problem->model;
    if (!ins_first_drive(&problem->request))
        return INS_OK;
    model->sources = problem->sources;
    model->source_count = 0;
    for (int target = 0; target < INS_DRIVEN; target++)
        if (problem->request.drives[target])
            INS_TRY(ins_make_source(problem, model, problem->request.drives[target], target,
                                    &problem->source_pool, &problem->sources[model->source_count++], err));
    return INS_OK;
}

ins_status ins_problem_complete(ins_problem *problem, ins_error *err)
{
    ins_model *model = &problem->model;
    if (!problem->chosen)
        INS_TRY(ins_problem_choose(problem, err));
    problem->chosen = false;
    ins_pool_clear(&problem->source_pool);
    model->has_p0 = problem->laid_has_p0;
    model->p0 = problem->laid_p0;
    model->source_count = 0;
    for (int i = 0; i < problem->input_count; i++)
        if (problem->inputs[i].hooks->load)
            INS_TRY(problem->inputs[i].hooks->load(problem->inputs[i].object, problem, err));
    problem->new_grid = false;
    model->recording.steep = ins_choose_steep_recording(problem);
    INS_TRY(make_sources(problem, err));
    return ins_choose_window(problem, err);
}

ins_header ins_problem_header(const ins_problem *problem)
{
    ins_header header = {0};
    for (int i = 0; i < problem->input_count; i++)
        if (problem->inputs[i].hooks->header)
            problem->inputs[i].hooks->header(problem->inputs[i].object, problem, &header);
    return header;
}
