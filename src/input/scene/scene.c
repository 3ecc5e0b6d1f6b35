#include "input/scene/scene.h"

#include "base/numbers.h"
#include "base/os/file.h"
#include "files/export.h"
#include "input/scene/csv.h"
#include "input/scene/parts.h"
#include "model/share.h"
#include "problem/defaults.h"
#include "problem/medium/gas.h"
#include "problem/time_zero.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT_VERSION = 1 };

typedef struct {
    int version;
    const char *description;
    const ins_node *domain, *time, *medium, *initial_pressure, *drive, *transducers, *record, *level, *target,
        *placement, *protocol, *transmissions;
} sections;

#define KEY(name, ...) INS_KEY(#name, sections, name, __VA_ARGS__)
static const ins_key keys[] = {KEY(version, INS_KEY_WHOLE, .flags = INS_REQUIRED),
                               KEY(description, INS_KEY_TEXT),
                               KEY(domain, INS_KEY_NODE),
                               KEY(time, INS_KEY_NODE),
                               KEY(medium, INS_KEY_NODE),
                               KEY(initial_pressure, INS_KEY_NODE),
                               KEY(drive, INS_KEY_NODE),
                               KEY(transducers, INS_KEY_LIST),
                               KEY(transmissions, INS_KEY_LIST),
                               KEY(record, INS_KEY_NODE),
                               KEY(level, INS_KEY_NODE),
                               KEY(target, INS_KEY_NODE),
                               KEY(placement, INS_KEY_NODE),
                               KEY(protocol, INS_KEY_NODE),
                               {0}};

static ins_status parse(ins_scene *scene, ins_error *err)
{
    const ins_scene_options *options = &scene->options;
    const char *path = options->path;
    scene->document = (ins_document){.name = path ? path : "scene",
                                     .folder = options->folder ? options->folder : "",
                                     .pool = &scene->pool,
                                     .files = &scene->problem->files,
                                     .stop = scene->settings.stop,
                                     .first_format = scene->settings.resumed_format == 1,
                                     .transmission = *options->transmission};
    if (path) {
        INS_TRY(ins_declare_input(&scene->problem->files, "scene", path, err));
        if (!(scene->document.folder =
                  ins_pool_text(&scene->pool, path, (size_t)(ins_path_name(path) - path))))
            return ins_fail(err, INS_ENOMEM, "no memory to open %s", path);
    }
    char *text = NULL;
    size_t size = options->text ? strlen(options->text) : 0;
    if (!options->text)
        INS_TRY(ins_read_text(&scene->pool, path, INS_MAX_SCENE_BYTES, &text, &size, err));
    scene->text = text ? text : options->text;
    if (strlen(scene->text) < size)
        return ins_fail(err, INS_EINPUT, "%s is %s; expected a scene, saved as UTF-8 text",
                        scene->document.name,
                        strncmp(scene->text, "\x89HDF", 4) == 0 ? "an HDF5 file" : "UTF-16 or not text");
    if (strncmp(scene->text, "\xef\xbb\xbf", 3) == 0)
        scene->text += 3;
    return ins_node_parse(&scene->document, scene->text, strlen(scene->text), &scene->root, err);
}

/* The version comes first: another one has other keys. */
static ins_status read_sections(const ins_node *root, sections *given, ins_error *err)
{
    const ins_node *version = ins_node_find(root, "version");
    double number = FORMAT_VERSION;
    if (version)
        INS_TRY(ins_read_number(version, INS_PLAIN, 0, &number, err));
    if (number != FORMAT_VERSION)
        return ins_node_fail(version, err,
                             "is %g; expected %d, the format that insonify " INS_VERSION " reads", number,
                             FORMAT_VERSION);
    return ins_read_keys(root, keys, given, err);
}

static ins_status read_scene(ins_scene *scene, ins_error *err)
{
    sections given = {.description = ""};
    INS_TRY(parse(scene, err));
    INS_TRY(read_sections(scene->root, &given, err));
    scene->description = given.description;
    INS_TRY(ins_scene_read_domain(scene, given.domain, err));
    INS_TRY(ins_scene_read_drive(scene, given.drive, err));
    INS_TRY(ins_scene_read_time(scene, given.time, err));
    const ins_media_settings medium = {.frequency = scene->drive.frequency,
                                       .continuous = scene->drive.kind == INS_TONE_WAVE,
                                       .threads = scene->settings.placement.threads,
                                       .exported = scene->options.exported};
    INS_TRY(
        ins_media_read(&scene->document, given.medium, given.initial_pressure, medium, &scene->media, err));
    scene->transducers = (ins_transducer_set){
        .media = scene->media, .domain = &scene->domain, .wave = &scene->drive, .settings = &scene->settings};
    INS_TRY(
        ins_transducer_set_read(&scene->transducers, given.transducers, given.target, given.placement, err));
    INS_TRY(ins_scene_read_transmissions(scene, given.transmissions, err));
    INS_TRY(ins_scene_read_record(scene, given.record, err));
    INS_TRY(ins_protocol_read(given.protocol, &scene->transducers, &scene->protocol, err));
    const ins_summary_settings summary = {
        .root = scene->root, .text = scene->text, .transducers = &scene->transducers};
    return ins_summary_read(&summary, &scene->summary, err);
}

static ins_matter matter_at(const ins_scene *scene, const int point[3])
{
    double own[3], position[3];
    for (int a = 0; a < 3; a++)
        own[a] = scene->request.range[a][0] + point[a] * scene->problem->request.axis[a].spacing;
    ins_domain_to_scene(&scene->domain, own, position);
    return ins_media_at(scene->media, position);
}

static double loss_at(const void *scene, const int point[3], double frequency)
{
    (void)frequency; /* the medium is stated at the drive's */
    const ins_matter matter = matter_at(scene, point);
    return matter.silent ? 0 : matter.loss;
}

static double speed_at(const void *context, const int point[3])
{
    const ins_scene *scene = context;
    const ins_matter matter = matter_at(scene, point);
    return ins_media_material(scene->media, matter.material)->rigid ? INFINITY : matter.speed;
}

static void describe_medium(const ins_scene *scene, ins_request *request)
{
    const ins_node *p0 = ins_node_find(scene->root, "initial_pressure");
    ins_scene_describe_speeds(scene, request);
    request->loss_at = loss_at;
    request->speed_at = speed_at;
    request->medium = scene;
    request->medium_frequency = scene->drive.frequency;
    request->made_for_tone = scene->drive.kind == INS_TONE_WAVE;
    request->heterogeneous = ins_media_material_count(scene->media) > 1 ||
                             request->slowest < request->fastest || ins_media_scatters(scene->media);
    request->nonlinear = ins_media_nonlinear(scene->media);
    for (int m = 0; m < ins_media_material_count(scene->media); m++)
        request->b_on_a = fmax(request->b_on_a, ins_media_material(scene->media, m)->its.b_on_a);
    request->lightest = ins_media_lightest(scene->media);
    request->has_wall = ins_media_has_rigid(scene->media);
    request->has_solid = ins_media_has_solid(scene->media);
    request->has_p0 = p0 && p0->count > 0;
    const ins_matter background = ins_media_background(scene->media);
    if (scene->drive.kind != INS_TONE_WAVE)
        request->needs_stepping = "the drive is not continuous";
    else if (request->slowest < request->fastest &&
             background.speed * background.density < INS_GAS_IMPEDANCE && !background.silent)
        request->needs_stepping = "the sound travels in a gas beside denser matter";
}

static ins_status describe(void *context, ins_request *request, ins_error *err)
{
    ins_scene *scene = context;
    const ins_drive *drive = &scene->transducers.drive;
    request->kind = INS_FROM_SCENE;
    request->title = scene->document.name;
    request->results = scene->results;
    request->band = scene->band;
    request->snapshot_steps = scene->snapshot_steps;
    INS_TRY(ins_summary_name_report(scene->summary, *scene->options.report, err));
    INS_TRY(ins_scene_change_transducers(scene, request, err));
    describe_medium(scene, request);
    INS_TRY(ins_scene_describe_domain(scene, request, err));
    if (!request->needs_stepping && ins_media_has_contrast(scene->media)) /* of what lies in the domain */
        request->needs_stepping = "the materials differ greatly in density";
    request->drives[INS_P] = drive->element_count ? drive : NULL;
    ins_name_item(request, INS_ITEM_DRIVE, scene->root, "drive", "the drive");
    ins_name_item(request, INS_ITEM_DRIVE_FREQUENCY, ins_node_find(scene->root, "drive"), "frequency",
                  "drive.frequency");
    ins_scene_describe_time(scene, request);
    ins_protocol_describe(scene->protocol, request);
    return INS_OK;
}

static void report_domain(const ins_scene *scene)
{
    const ins_domain *domain = &scene->domain;
    char points[48] = "", pml[48] = "", resolution[48] = "";
    for (int a = 0; a < domain->dimensions; a++) {
        ins_list_add(points, sizeof points, "%d", domain->inner.size[a]);
        ins_list_add(pml, sizeof pml, "%d", domain->pml[a]);
    }
    if (scene->drive.frequency > 0)
        snprintf(resolution, sizeof resolution, "; %.3g points a wavelength",
                 scene->problem->request.slowest / scene->drive.frequency / domain->spacing);
    ins_say(scene->settings.log, INS_LOG_INFO, "Domain    (%s) points, within an absorbing layer of (%s)%s",
            points, pml, resolution);
    for (int a = 0; scene->request.fitted && a < domain->dimensions; a++)
        ins_say(scene->settings.log, INS_LOG_INFO, "          %c from %.4g to %.4g mm%s", "xyz"[a],
                1e3 * scene -> request.range[a][0], 1e3 * scene->request.range[a][1],
                !domain->turned ? ""
                : a == 0        ? " along the beam, from the transducer"
                                : " across it");
}

static ins_status lay(void *context, ins_problem *problem, ins_error *err)
{
    ins_scene *scene = context;
    INS_TRY(ins_scene_take_grid(scene, err));
    report_domain(scene);
    const ins_drive *drive = ins_first_drive(&problem->request);
    ins_media_sound_is_the_drive(scene->media, !problem->request.has_p0 && drive &&
                                                   drive->wave.frequency == scene->drive.frequency);
    INS_TRY(
        ins_media_lay(scene->media, &scene->domain, scene->settings.placement.threads, &problem->model, err));
    if (scene->domain.dimensions == 1) /* the model still has a y axis, along which nothing changes */
        problem->model.medium.rho0_staggered[1] = problem->model.medium.rho0;
    INS_TRY(ins_media_check(scene->media, &scene->domain, problem, err));
    return ins_protocol_lay(scene->protocol, &problem->model, err);
}

/* Each plane's hash goes into the next, so ranks take turns. */
static ins_status hash_volume(const ins_model *model, const ins_volume *volume, float *plane, uint64_t *hash,
                              ins_error *err)
{
    const ins_range own = ins_own_planes(model);
    for (int rank = 0; volume->read && rank < ins_rank_count(model->ranks); rank++) {
        for (int z = own.first; rank == ins_rank_of(model->ranks) && z < own.end; z++) {
            INS_TRY(volume->read(volume->context, (ins_range){z, z + 1}, plane, err));
            *hash = ins_hash(plane, (size_t)ins_plane_points(model) * sizeof *plane, *hash);
        }
        INS_TRY(ins_broadcast(model->ranks, rank, hash, sizeof *hash, err));
    }
    return INS_OK;
}

/* What checkpoints of format 1 hold. Its last bits depend on the system's maths library. */
static ins_status hash_laid_medium(ins_scene *scene, uint64_t *hash, ins_error *err)
{
    const ins_model *model = &scene->problem->model;
    const ins_volume *volumes[] = {&model->medium.c0, &model->medium.rho0, &model->medium.b_on_a,
                                   &model->medium.alpha_coeff, &model->p0};
    float *plane;
    INS_TAKE(&scene->pool, plane, ins_plane_points(model), err);
    *hash = 0;
    for (int i = 0; i < INS_COUNT(volumes); i++)
        INS_TRY(hash_volume(model, volumes[i], plane, hash, err));
    return INS_OK;
}

/* What is known once the files that the scene names have been read. */
static ins_status add_fingerprint(ins_scene *scene, ins_error *err)
{
    ins_fingerprint *fingerprint = scene->settings.fingerprint;
    uint64_t files = scene->drive_hash, medium = scene->problem->files.volume_hash;
    for (int i = 0; i < scene->transducers.count; i++)
        files = ins_hash(&scene->transducers.transducers[i].hash, sizeof files, files);
    if (scene->settings.resumed_format == 1)
        INS_TRY(hash_laid_medium(scene, &medium, err));
    if (scene->transmission)
        ins_fingerprint_add(fingerprint, "--transmission", "%d", scene->transmission->index + 1);
    const char *changes = *scene->options.transducer_changes;
    if (changes)
        ins_fingerprint_add_hash(fingerprint, "--transducer_changes", ins_hash(changes, strlen(changes), 0));
    ins_fingerprint_add_hash(fingerprint, "CSV", files);
    ins_fingerprint_add_hash(fingerprint, "medium", medium);
    ins_fingerprint_add(fingerprint, "Nt", "%lld", (long long)scene->problem->model.steps);
    return INS_OK;
}

/* A liquid has twice the pressure of a wave in the gas before it, which a wall does not show. */
static ins_status check_probes(const ins_scene *scene, ins_error *err)
{
    for (const ins_probe *probe = scene->probes; probe < scene->probes + scene->probe_count; probe++)
        for (int e = 0; ins_media_has_rigid(scene->media) && e < probe->count; e++) {
            const double *at = probe->elements[e].frame.origin;
            const ins_material *material =
                ins_media_material(scene->media, ins_media_at(scene->media, at).material);
            if (material->taken_as_rigid)
                return ins_fail(
                    err, INS_EINPUT,
                    "%s: the sensor at (%.4g, %.4g, %.4g) mm lies in %s, into which sound from a gas is not "
                    "followed; expected it in the gas",
                    scene->document.name, 1e3 * at[0], 1e3 * at[1], 1e3 * at[2], material->name);
        }
    return INS_OK;
}

static ins_status load(void *context, ins_problem *problem, ins_error *err)
{
    ins_scene *scene = context;
    if (problem->new_grid || !scene->transducers.loaded)
        ins_scene_free_sensors(scene);
    if (scene->settings.fingerprint)
        INS_TRY(add_fingerprint(scene, err));
    INS_TRY(ins_transducer_set_load(&scene->transducers, problem, err));
    if (scene->sensors.count == 0)
        INS_TRY(ins_scene_make_sensors(scene, err));
    INS_TRY(check_probes(scene, err));
    problem->model.recording.sensors = scene->sensors;
    INS_TRY(ins_protocol_load(scene->protocol, problem, err));
    return ins_summary_load(scene->summary, problem, err);
}

static void add_vector(ins_header *header, const char *name, int64_t count, const float *values)
{
    if (values)
        header->vectors[header->vector_count++] = (ins_vector){name, count, .values = values};
}

static void fill_header(void *context, const ins_problem *problem, ins_header *out)
{
    const ins_scene *scene = context;
    static const char *const axes[] = {"x", "y", "z"}, *const sensors[] = {"sensor_x", "sensor_y",
                                                                           "sensor_z"};
    ins_header header = ins_header_of_model(&problem->model, scene->description, &scene->domain.inner);
    header.notes[header.note_count++] = (ins_note){"scene", scene->text};
    for (int a = 0; a < INS_COUNT(axes); a++) {
        add_vector(&header, axes[a], scene->domain.inner.size[a], scene->coordinates[a]);
        const ins_sensor_axis *along = &scene->sensor_axes[a];
        if (along->scene)
            header.vectors[header.vector_count++] =
                (ins_vector){sensors[a], scene->sensors.count, along->values, ins_sensor_position, along};
    }
    if (scene->domain.turned)
        add_vector(&header, "grid_to_scene", 16, scene->grid_to_scene[0]);
    const double time_zero = ins_time_zero(problem);
    if (!isnan(time_zero) && !problem->defaults->first_format) /* whose paused outputs have no room for it */
        header.scalars[header.scalar_count++] = (ins_scalar){"time_zero", .value = time_zero};
    ins_summary_header(scene->summary, &header);
    ins_protocol_header(scene->protocol, &header);
    ins_transducer_set_header(&scene->transducers, &header);
    *out = header;
}

static ins_status prepare(void *context, ins_problem *problem, ins_error *err)
{
    const ins_scene *scene = context;
    return ins_summary_prepare(scene->summary, problem, err);
}

static ins_status conclude(void *context, ins_problem *problem, ins_error *err)
{
    const ins_scene *scene = context;
    const ins_warming *warming;
    INS_TRY(ins_summary_measure(scene->summary, &problem->finer_points, err));
    INS_TRY(ins_protocol_warm(scene->protocol, problem, &warming, err));
    return ins_summary_write(scene->summary, warming, err);
}

static void close_scene(void *context)
{
    ins_scene *scene = context;
    ins_summary_close(scene->summary);
    ins_transducer_set_close(&scene->transducers);
    ins_scene_free_sensors(scene);
    ins_pool_clear(&scene->pool);
    free(scene->transducer_changes);
    free(scene);
}

ins_status ins_scene_open(const ins_scene_options *options, ins_problem *problem, ins_error *err)
{
    static const ins_input_hooks hooks = {describe, lay,  load,     fill_header,
                                          prepare,  NULL, conclude, close_scene};
    ins_scene *scene = calloc(1, sizeof *scene);
    if (!scene)
        return ins_fail(err, INS_ENOMEM, "no memory for a scene");
    scene->options = *options;
    scene->problem = problem;
    scene->settings = problem->settings;
    ins_problem_add_input(problem, &hooks, scene);
    INS_TRY(read_scene(scene, err));
    ins_fingerprint_add_hash(scene->settings.fingerprint, "scene",
                             ins_hash(scene->text, strlen(scene->text), 0));
    return INS_OK;
}
