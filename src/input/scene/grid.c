/* The section `domain`: its spacing, and the room that the weights of what lies at its edges need. */
#include "base/numbers.h"
#include "input/scene/parts.h"
#include "input/scene/summary/resolution.h"
#include "problem/defaults.h"
#include "problem/shocks.h"

#include <stdio.h>

#define POINTS_FOR_A_HARMONIC 3.0
enum { HARMONICS_IN_3D = 4, MOST_HARMONICS = 8 }; /* that the default grid is refined for */
enum { MOST_ON_A_LINE = 14400 };                  /* points in all */

#define KEY(name, ...) INS_KEY(#name, ins_domain_request, name, __VA_ARGS__)
static const ins_key keys[] = {
    INS_KEY("x", ins_domain_request, range[0], INS_KEY_PAIR, .measure = INS_LENGTH),
    INS_KEY("y", ins_domain_request, range[1], INS_KEY_PAIR, .measure = INS_LENGTH),
    INS_KEY("z", ins_domain_request, range[2], INS_KEY_PAIR, .measure = INS_LENGTH),
    KEY(axisymmetric, INS_KEY_SWITCH),
    KEY(spacing, INS_KEY_NUMBER, .measure = INS_LENGTH, .flags = INS_POSITIVE),
    KEY(points_per_wavelength, INS_KEY_NUMBER, .flags = INS_POSITIVE),
    KEY(pml, INS_KEY_WHOLE, .flags = INS_NOT_NEGATIVE),
    KEY(pml_alpha, INS_KEY_NUMBER, .flags = INS_NOT_NEGATIVE),
    KEY(dimensions, INS_KEY_WHOLE),
    KEY(depth, INS_KEY_NUMBER, .measure = INS_LENGTH, .flags = INS_POSITIVE),
    KEY(margin, INS_KEY_NUMBER, .measure = INS_LENGTH, .flags = INS_NOT_NEGATIVE),
    KEY(grid_points, INS_KEY_LIST),
    {0}};

static const char *const axis_names[] = {"x", "y", "z"};

/* A domain has either ranges, or the keys of one that fits itself. */
static ins_status check_kind(const ins_domain_request *request, ins_error *err)
{
    static const char *const of_fitted[] = {"dimensions", "depth", "margin"};
    for (int i = 0; !request->fitted && i < INS_COUNT(of_fitted); i++) {
        const ins_node *item = ins_node_find(request->node, of_fitted[i]);
        if (item)
            return ins_node_fail(item, err,
                                 "applies only to a domain that fits itself, which has no \"x\" and \"y\"");
        const bool needed =
            i == 0 || (i == 1 && (request->axisymmetric || ins_node_find(request->node, "z")));
        if (needed && !ins_node_find(request->node, axis_names[i]))
            return ins_node_fail(request->node, err, "lacks the key \"%s\"", axis_names[i]);
    }
    if (request->dimensions != 2 && request->dimensions != 3)
        return ins_node_fail(ins_node_find(request->node, "dimensions"), err, "is %d; expected 2 or 3",
                             request->dimensions);
    return INS_OK;
}

ins_status ins_scene_read_domain(ins_scene *scene, const ins_node *node, ins_error *err)
{
    ins_domain_request *request = &scene->request;
    *request = (ins_domain_request){.node = node ? node : scene->root,
                                    .pml_alpha = INS_OPEN,
                                    .pml = INS_OPEN,
                                    .dimensions = 3,
                                    .margin = INS_OPEN};
    if (node)
        INS_TRY(ins_read_keys(node, keys, request, err));
    request->fitted = !ins_node_find(node, "x") && !ins_node_find(node, "y") && !ins_node_find(node, "z") &&
                      !request->axisymmetric;
    INS_TRY(check_kind(request, err));
    INS_TRY(ins_one_key_of(node, "spacing", "points_per_wavelength", false, err));
    const int dimensions = request->fitted            ? request->dimensions
                           : ins_node_find(node, "z") ? 3
                           : ins_node_find(node, "y") ? 2
                                                      : 1;
    for (int a = 0; !request->fitted && a < dimensions; a++)
        if (request->range[a][0] >= request->range[a][1])
            return ins_node_fail(ins_node_find(node, axis_names[a]), err,
                                 "runs from %g to %g m; expected the lower bound first", request->range[a][0],
                                 request->range[a][1]);
    if (request->axisymmetric && dimensions == 3)
        return ins_node_fail(ins_node_find(node, "z"), err,
                             "is given; an axisymmetric domain has only x and y");
    if (request->axisymmetric && request->range[1][0] != 0)
        return ins_node_fail(ins_node_find(node, "y"), err, "starts at %g m; expected 0, as it is the radius",
                             request->range[1][0]);
    scene->document.dimensions = dimensions;
    scene->domain = (ins_domain){.dimensions = dimensions, .axisymmetric = request->axisymmetric};
    return INS_OK;
}

ins_status ins_scene_check_inside(const ins_scene *scene, const ins_node *node, const ins_element *elements,
                                  int count, ins_error *err)
{
    for (int e = 0; e < count && !scene->request.fitted; e++) {
        const ins_bounds extent = ins_element_extent(&elements[e], ins_setting_of(&scene->domain));
        for (int a = 0; a < INS_COUNT(axis_names); a++) { /* along an axis that is lacking, all is 0 */
            const double *range = scene->request.range[a], slack = 1e-6 * (range[1] - range[0]);
            const bool low_fits = extent.low[a] >= range[0] - slack;
            if (low_fits && extent.high[a] <= range[1] + slack)
                continue;
            char which[32] = "";
            if (count > 1)
                snprintf(which, sizeof which, " with element %d", e + 1);
            return ins_node_fail(node, err,
                                 "reaches %s = %.4g mm%s; expected it within the domain, %g to %g mm",
                                 axis_names[a], 1e3 * (low_fits ? extent.high[a] : extent.low[a]), which,
                                 1e3 * range[0], 1e3 * range[1]);
        }
    }
    return INS_OK;
}

static ins_status check_transducers(const ins_scene *scene, ins_error *err)
{
    const ins_transducer_set *set = &scene->transducers;
    for (const ins_transducer *each = set->transducers; each < set->transducers + set->count; each++) {
        const ins_element focus = ins_point_element(each->focus);
        const ins_node *focus_node = ins_node_find(each->node, "focus");
        if (!each->searched)
            INS_TRY(ins_scene_check_inside(scene, each->node, each->elements, each->count, err));
        INS_TRY(ins_scene_check_inside(scene, focus_node ? focus_node : each->node, &focus,
                                       each->focusing == INS_FOCUS_MEDIUM, err));
    }
    const ins_element target = ins_point_element(set->target.position);
    return ins_scene_check_inside(scene, set->target.node, &target, set->target.given, err);
}

/* A finer grid costs little in 1D. It lowers the ripple beside a source, in which a plane wave peaks, and
 * shows the peaks of a pulse in a foil and at a shock. */
static double points_for_line(const ins_scene *scene, double sigma)
{
    enum { FEWEST = 12 };
    const double for_metal =
        ins_media_points_for_metal(scene->media) * (scene->drive.kind == INS_TONE_WAVE ? 1 : 2);
    return fmax(sigma > INS_SHOCK_SIGMA ? INS_POINTS_FOR_A_SHOCK : FEWEST, for_metal);
}

/* The domain's length, area or volume, in a unit of length. */
static double size_in(const ins_scene *scene, double unit)
{
    double size = 1;
    for (int a = 0; a < 3 && a < scene->domain.dimensions; a++)
        size *= (scene->request.range[a][1] - scene->request.range[a][0]) / unit;
    return size;
}

/* The default points a wavelength: the most that the figures, the harmonics or the medium asks for.
 * `harmonics` is 0 if none are to be carried. */
static ins_status choose_points(const ins_scene *scene, double wavelength, int64_t harmonics, double *points,
                                ins_error *err)
{
    const ins_media *media = scene->media;
    *points = fmax(fmax(INS_POINTS_PER_WAVELENGTH, POINTS_FOR_A_HARMONIC * (double)harmonics),
                   fmax(ins_media_points_for_metal(media), ins_media_points_for_solid(media, wavelength)));
    if (scene->document.first_format)
        return INS_OK;
    ins_drive_pulse drive;
    double for_figures;
    INS_TRY(ins_measure_drive(&scene->drive, NULL, scene->settings.stop, &drive, err));
    INS_TRY(ins_points_for_figures(&scene->transducers, &drive, &for_figures, err));
    /* A pulse of one cycle has much of its band above the carrier, and that part steepens sooner. */
    const bool wide = harmonics > 1 && ins_pulse_periods(&drive) < INS_PERIODS_OF_ONE_CYCLE;
    *points = fmax(fmax(*points, for_figures), POINTS_FOR_A_HARMONIC * (double)(harmonics + wide));
    return INS_OK;
}

/* The most points a wavelength that a wave near to a shock may cost. */
static double affordable_points(const ins_scene *scene, double wavelength)
{
    static const double most_in_all[] = {1e5, 1e7, 5e7}; /* by the dimensions */
    const int dimensions = scene->domain.dimensions;
    return fmin(floor(pow(most_in_all[dimensions - 1] / size_in(scene, wavelength), 1.0 / dimensions)),
                dimensions == 3 ? POINTS_FOR_A_HARMONIC * MOST_HARMONICS
                                : ins_points_for_steep_beam(INS_SHOCK_SIGMA));
}

/* `points` a wavelength, or more if a spacing above 0 needs them. Rounding must not change a grid. */
static double points_within(double wavelength, double spacing, double points)
{
    return spacing > 0 && spacing < wavelength / points ? round(1e9 * wavelength / spacing) / 1e9 : points;
}

static ins_status choose_spacing(const ins_scene *scene, ins_request *request, ins_error *err)
{
    double *spacing = &request->axis[0].spacing;
    const ins_domain_request *given = &scene->request;
    const double frequency = scene->drive.frequency;
    if (given->spacing == 0 && frequency == 0)
        return ins_node_fail(given->node, err, "lacks the key \"spacing\", and no drive gives a frequency");
    const double wavelength = request->slowest / frequency;
    const bool distorts = frequency > 0 && ins_media_nonlinear(scene->media) && !scene->document.first_format;
    const double sigma = request->shock_parameter = ins_scene_shock_parameter(scene);
    const int most = scene->domain.dimensions == 3 ? HARMONICS_IN_3D : MOST_HARMONICS;
    const int64_t carried =
        distorts ? ins_max(*scene->options.harmonics, ins_min(ins_harmonics_grown(sigma), most)) : 0;
    const bool open = given->spacing == 0 && given->points_per_wavelength == 0;
    if (!open && *scene->options.points_per_wavelength)
        return ins_node_fail(given->node, err, "has a spacing of its own; expected no %s",
                             ins_option_name(scene->options.as_flags, "--points_per_wavelength"));
    const double of_beam = affordable_points(scene, wavelength);
    const double of_line =
        scene->domain.dimensions == 1 ? floor(MOST_ON_A_LINE / size_in(scene, wavelength)) : 0;
    if (open && distorts && !given->grid_points && scene->time.step == 0)
        request->most_points = (int)fmax(of_beam, fmin(of_line, INS_POINTS_FOR_A_SHOCK));
    double points = open ? (double)*scene->options.points_per_wavelength : given->points_per_wavelength;
    if (open && points == 0) {
        INS_TRY(choose_points(scene, wavelength, carried, &points, err));
        points = fmax(points, fmin(points_for_line(scene, sigma), of_line));
        if (ins_points_for_steep_beam(sigma) <= of_beam)
            points = fmax(points, ins_points_for_steep_beam(sigma));
        points = points_within(wavelength, scene->shared_spacing, points);
        const double own = points;
        points = points_within(wavelength, *scene->options.reserved_spacing, own);
        request->reserved_grid = points > own;
    }
    const double paused = scene->settings.paused.spacing;
    if (open && ins_paused_differs(paused, wavelength / points))
        points = round(1e4 * wavelength / paused) / 1e4;
    *spacing = given->spacing > 0 ? given->spacing : wavelength / points;
    double longest = 0;
    for (int a = 0; a < scene->domain.dimensions; a++)
        longest = fmax(longest, given->range[a][1] - given->range[a][0]);
    if (!given->fitted && given->spacing == 0 && *spacing > longest && !scene->document.first_format)
        return ins_node_fail(ins_node_find(ins_node_find(scene->root, "drive"), "frequency"), err,
                             "is %g Hz, so the whole domain is smaller than one grid cell of %.3g m; "
                             "expected a unit, as in \"%g kHz\", or a \"spacing\"",
                             frequency, *spacing, frequency);
    return INS_OK;
}

static ins_status fit_domain(ins_scene *scene, const ins_request *request, double spacing, ins_error *err)
{
    const double frequency = scene->drive.frequency;
    return ins_scene_fit_domain(
        scene, frequency > 0 ? request->slowest / frequency : INS_POINTS_PER_WAVELENGTH * spacing, spacing,
        err);
}

void ins_scene_describe_speeds(const ins_scene *scene, ins_request *request)
{
    const ins_transducer_set *set = &scene->transducers;
    if (set->element_count && !set->transducers[0].searched)
        ins_media_sound_starts_at(scene->media,
                                  ins_element_extent(set->elements, ins_setting_of(&scene->domain)).on);
    ins_media_speeds(scene->media, &request->slowest, &request->fastest);
}

/* Metal beyond the domain must not set the grid or the step. The coarsest grid reaches farthest. */
static ins_status confine_medium(ins_scene *scene, ins_request *request, ins_error *err)
{
    const ins_domain_request *given = &scene->request;
    const double frequency = scene->drive.frequency;
    const double points =
        given->points_per_wavelength > 0 ? given->points_per_wavelength : INS_POINTS_PER_WAVELENGTH;
    const double spacing =
        given->spacing > 0 || frequency == 0 ? given->spacing : request->slowest / frequency / points;
    if (given->fitted && spacing > 0)
        INS_TRY(fit_domain(scene, request, spacing, err));
    ins_media_confine(scene->media, &scene->domain, given->range, (given->fitted ? 2 : 1) * spacing);
    ins_media_speeds(scene->media, &request->slowest, &request->fastest);
    return INS_OK;
}

/* Of all that has band-limited weights, which must stay out of the PML. */
static ins_bounds weighted_extent(const ins_scene *scene)
{
    ins_bounds all = ins_no_bounds();
    const ins_transducer_set *set = &scene->transducers;
    for (int i = 0; i < scene->probe_count; i++)
        if (!scene->probes[i].on_transducer)
            ins_scene_cover(&scene->domain, scene->probes[i].elements, scene->probes[i].count, &all);
    for (const ins_transducer *each = set->transducers; each < set->transducers + set->count; each++) {
        const ins_element focus = ins_point_element(each->focus);
        ins_scene_cover(&scene->domain, &focus, each->focusing == INS_FOCUS_MEDIUM, &all);
        ins_scene_cover(&scene->domain, each->elements, each->count, &all);
        for (int a = 0; each->searched && a < 3; a++) { /* it may end up anywhere */
            all.low[a] = scene->request.range[a][0];
            all.high[a] = scene->request.range[a][1];
        }
    }
    return all;
}

/* `points` is the number asked for, or 0. */
static ins_status describe_axis(const ins_scene *scene, int a, const ins_bounds *weighted, double points,
                                ins_request *request, ins_error *err)
{
    const ins_domain_request *given = &scene->request;
    const double start = given->range[a][0], spacing = request->axis[0].spacing;
    const double inner = ceil((given->range[a][1] - start) / spacing - 1e-6) + 1;
    if (inner > INS_MAX_AXIS)
        return ins_node_fail(
            given->fitted ? given->node : ins_node_find(given->node, axis_names[a]), err,
            "takes %.6g grid points of %g m; expected at most %d. A bare number is in metres", inner, spacing,
            INS_MAX_AXIS);
    if (points > INS_MAX_AXIS || points != floor(points))
        return ins_node_fail(given->grid_points, err, "has %g along %s; expected a whole number up to %d",
                             points, axis_names[a], INS_MAX_AXIS);
    const double below = ceil(INS_REACH - 1e-3 - (weighted->low[a] - start) / spacing);
    const double above = ceil((weighted->high[a] - start) / spacing + INS_REACH - 1e-3) - (inner - 1);
    request->axis[a] = (ins_axis){(int)fmax(2, inner), spacing, given->pml, given->pml_alpha, NULL, NULL};
    request->margin[a][0] = given->axisymmetric && a == 1 ? 0 : (int)fmax(0, below);
    request->margin[a][1] = (int)fmax(0, above);
    request->grid_points[a] = (int)points;
    request->length[a] = given->range[a][1] - start;
    return INS_OK;
}

/* All of these need a beam that has a width. */
static ins_status check_line(const ins_scene *scene, ins_error *err)
{
    const ins_node *record = ins_node_find(scene->root, "record");
    const ins_node *const refused[] = {ins_node_find(scene->root, "level"),
                                       ins_node_find(scene->root, "placement"),
                                       ins_node_find(scene->root, "protocol"), ins_node_find(record, "nifti"),
                                       ins_node_find(record, "report")};
    for (int i = 0; i < INS_COUNT(refused); i++)
        if (refused[i])
            return ins_node_fail(refused[i], err,
                                 "does not apply in a 1D domain; expected \"y\" in the domain too");
    if (*scene->options.report)
        return ins_node_fail(scene->request.node, err, "is 1D; expected \"y\" too, for a report");
    return INS_OK;
}

ins_status ins_scene_describe_domain(ins_scene *scene, ins_request *request, ins_error *err)
{
    const ins_domain_request *given = &scene->request;
    double points[3] = {0};
    INS_TRY(check_transducers(scene, err));
    INS_TRY(ins_transducer_set_aim(&scene->transducers, err));
    INS_TRY(confine_medium(scene, request, err));
    INS_TRY(choose_spacing(scene, request, err));
    const double spacing = request->axis[0].spacing;
    if (given->fitted)
        INS_TRY(fit_domain(scene, request, spacing, err));
    request->place = ins_hash(given->range, sizeof given->range, 0);
    if (scene->domain.turned)
        request->place = ins_hash(scene->domain.axes, sizeof scene->domain.axes,
                                  ins_hash(scene->domain.pivot, sizeof scene->domain.pivot, request->place));
    if (given->grid_points)
        INS_TRY(ins_read_numbers(given->grid_points, INS_PLAIN, INS_POSITIVE, scene->domain.dimensions,
                                 points, err));
    const ins_bounds weighted = weighted_extent(scene);
    for (int a = 0; a < INS_COUNT(points) && a < scene->domain.dimensions; a++)
        INS_TRY(describe_axis(scene, a, &weighted, points[a], request, err));
    if (scene->domain.dimensions == 1) {
        request->axis[1].spacing = spacing;
        request->grid_points[1] = 1;
        INS_TRY(check_line(scene, err));
    }
    request->axisymmetric = given->axisymmetric;
    const bool spaced = given->spacing > 0;
    ins_name_item(request, INS_ITEM_DOMAIN, given->node, "", "domain");
    ins_name_item(request, INS_ITEM_SPACING, given->node, spaced ? "spacing" : "points_per_wavelength",
                  spaced ? "domain.spacing" : "domain");
    ins_name_item(request, INS_ITEM_GRID_POINTS, given->node, "grid_points", "domain.grid_points");
    return INS_OK;
}

ins_status ins_scene_take_grid(ins_scene *scene, ins_error *err)
{
    const ins_problem *problem = scene->problem;
    ins_domain *domain = &scene->domain;
    domain->spacing = problem->model.axis[0].spacing;
    domain->inner = problem->domain;
    for (int a = 0; a < 3; a++) {
        const double start = scene->request.range[a][0];
        domain->points[a] = problem->model.axis[a].points;
        domain->pml[a] = problem->model.axis[a].pml_size;
        domain->origin[a] = start - domain->inner.first[a] * domain->spacing;
        if (a < domain->dimensions)
            INS_TAKE(&scene->pool, scene->coordinates[a], domain->inner.size[a], err);
        for (int i = 0; a < domain->dimensions && i < domain->inner.size[a]; i++)
            scene->coordinates[a][i] = (float)(start + i * domain->spacing);
        for (int i = 0; i < 3; i++)
            scene->grid_to_scene[i][a] = (float)domain->axes[a][i];
        scene->grid_to_scene[a][3] = (float)domain->pivot[a];
    }
    scene->grid_to_scene[3][3] = 1;
    return INS_OK;
}
