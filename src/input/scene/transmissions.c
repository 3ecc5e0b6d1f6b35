/* The section `transmissions`, and the changes to the transducers that are in force. */
#include "base/memory.h"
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

ins_status ins_scene_change_transducers(ins_scene *scene, ins_request *request, ins_error *err)
{
    const char *wanted = *scene->options.transducer_changes ? *scene->options.transducer_changes : "{}";
    const ins_node *transmission;
    INS_TRY(pick_transmission(scene, request, &transmission, err));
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
