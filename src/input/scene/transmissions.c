/* The section `transmissions`, and the changes to the transducers that are in force. */
#include "base/memory.h"
#include "base/stop.h"
#include "input/scene/parts.h"

#include <string.h>

/* No output may replace a file that a transmission names, even if that one is not run. */
static ins_status declare_files(const ins_node *node, ins_error *err)
{
    const char *path;
    if (node->key && (ins_same_name(node->key, "file") || ins_same_name(node->key, "pose")) && *node->text)
        return ins_read_path(node, &path, err);
    for (const ins_node *item = node->first; item; item = item->next)
        INS_TRY(declare_files(item, err));
    return INS_OK;
}

ins_status ins_scene_read_transmissions(ins_scene *scene, const ins_node *node, ins_error *err)
{
    scene->transmissions = node;
    if (!node)
        return INS_OK;
    if (node->count == 0 || scene->transducers.count == 0)
        return ins_node_fail(node, err, "needs at least one item, and a transducer");
    for (const ins_node *item = node->first; item; item = item->next)
        INS_TRY(ins_transducer_set_check_transmission(&scene->transducers, item, err));
    return declare_files(node, err);
}

/* All transmissions share one grid and one output, and none may replace the files of another. */
static ins_status check_shared(const ins_scene *scene, ins_error *err)
{
    const ins_node *record = ins_node_find(scene->root, "record");
    const char *obstacle = scene->request.fitted                     ? "a domain that follows the beam"
                           : ins_node_find(scene->root, "placement") ? "a search for a placement"
                           : ins_node_find(scene->root, "protocol")  ? "a protocol"
                           : ins_node_find(record, "nifti")          ? "NIfTI maps"
                           : ins_node_find(record, "report") || *scene->options.report ? "a report"
                           : scene->options.exported                                   ? "an export"
                                                                                       : NULL;
    return obstacle
               ? ins_node_fail(scene->transmissions, err, "cannot all run together with %s; pick one with %s",
                               obstacle, ins_option_name(scene->options.as_flags, "--transmission"))
               : INS_OK;
}

/* The first stands for all, until one is picked. */
static ins_status pick_transmission(const ins_scene *scene, ins_request *request, const ins_node **picked,
                                    ins_error *err)
{
    const int64_t number = *scene->options.transmission;
    const int count = scene->transmissions ? scene->transmissions->count : 0;
    if (number > count)
        return ins_fail(err, INS_EINPUT, "%s: %s is %lld, but the scene has %d \"transmissions\"",
                        scene->document.name, ins_option_name(scene->options.as_flags, "--transmission"),
                        (long long)number, count);
    *picked = count ? scene->transmissions->first : NULL;
    for (int64_t i = 1; *picked && i < number; i++)
        *picked = (*picked)->next;
    request->transmissions = number ? 0 : count;
    return request->transmissions ? check_shared(scene, err) : INS_OK;
}

static ins_status change(ins_scene *scene, const char *wanted, const ins_node *transmission, ins_error *err)
{
    if (transmission == scene->transmission &&
        strcmp(wanted, scene->transducer_changes ? scene->transducer_changes : "{}") == 0)
        return INS_OK;
    INS_TRY(ins_transducer_set_change(&scene->transducers, wanted, transmission, err));
    scene->transmission = transmission;
    INS_TRY(
        ins_renew((void *)&scene->transducer_changes, (double)strlen(wanted) + 1, 1, "the transducers", err));
    memcpy(scene->transducer_changes, wanted, strlen(wanted) + 1);
    return INS_OK;
}

/* 0 if the transmission is refused. That is reported when it is to run, and does not stop the others. */
static double own_spacing(ins_scene *scene, const char *wanted, const ins_node *transmission,
                          ins_request *request)
{
    ins_error ignored;
    if (change(scene, wanted, transmission, &ignored) != INS_OK)
        return 0;
    ins_scene_describe_speeds(scene, request);
    return ins_scene_describe_domain(scene, request, &ignored) == INS_OK ? request->axis[0].spacing : 0;
}

/* One that runs alone has the same grid as among the others, unless the domain or the transducer moves for
 * it. */
static ins_status share_spacing(ins_scene *scene, const char *wanted, ins_request *request, ins_error *err)
{
    const ins_scene_options *options = &scene->options;
    const ins_domain_request *given = &scene->request;
    const uint64_t key = ins_hash(wanted, strlen(wanted), (uint64_t)*options->harmonics) | 1;
    if (!scene->transmissions || key == scene->shared_for || given->spacing > 0 ||
        given->points_per_wavelength > 0 || *options->points_per_wavelength || given->fitted ||
        scene->transducers.search)
        return INS_OK;
    const ins_request before = *request;
    const ins_log *log = scene->settings.log;
    const double *reserved = options->reserved_spacing;
    scene->settings.log = &(ins_log){0};
    scene->options.reserved_spacing = &(double){0};
    scene->shared_spacing = 0;
    for (const ins_node *item = scene->transmissions->first;
         item && !ins_stop_requested(scene->settings.stop); item = item->next) {
        const double spacing =
            own_spacing(scene, wanted, item, request); /* is no coarser than those so far */
        scene->shared_spacing = spacing > 0 ? spacing : scene->shared_spacing;
        *request = before;
    }
    scene->settings.log = log;
    scene->options.reserved_spacing = reserved;
    scene->transmission = NULL; /* the picked one is read again, with its log */
    scene->shared_for = ins_stop_requested(scene->settings.stop) ? 0 : key;
    return ins_check_stop(scene->settings.stop, err);
}

ins_status ins_scene_change_transducers(ins_scene *scene, ins_request *request, ins_error *err)
{
    const char *wanted = *scene->options.transducer_changes ? *scene->options.transducer_changes : "{}";
    const ins_node *transmission;
    INS_TRY(pick_transmission(scene, request, &transmission, err));
    INS_TRY(share_spacing(scene, wanted, request, err));
    return change(scene, wanted, transmission, err);
}
