/* What the search for a placement found: in the log, the output's vectors, a list of poses and a map. */
#include "base/memory.h"
#include "files/staged.h"
#include "input/scene/nifti_write.h"
#include "input/scene/transducer/search.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { MATRIX = 16, PER_BEST = MATRIX + 2, PER_TRIED = 4 };

static double matrix_entry(const ins_frame *frame, int row, int column)
{
    return row == 3 ? column == 3 : column == 3 ? frame->origin[row] : frame->axis[column][row];
}

/* The gains, pressures and matrices of the best poses; then x, y, z and the gain of each point of the scalp.
 */
static ins_status fill_vectors(ins_search *search, ins_error *err)
{
    const int64_t best = search->best_count, tried = search->tried_count;
    if (search->vectors)
        return INS_OK;
    INS_TAKE(&search->pool, search->vectors, PER_BEST * best + PER_TRIED * tried, err);
    for (int64_t i = 0; i < best; i++) {
        search->vectors[i] = (float)search->best[i].gain;
        for (int j = 0; j < MATRIX; j++)
            search->vectors[2 * best + MATRIX * i + j] =
                (float)matrix_entry(&search->best[i].frame, j / 4, j % 4);
    }
    for (int64_t i = 0; i < tried; i++) {
        double direction[3], row[PER_TRIED] = {[3] = search->tried[i].gain};
        ins_scalp_direction(&search->scalp, search->tried[i].cell, direction);
        ins_scalp_point(&search->scalp, direction, search->scalp.distance[search->tried[i].cell], row);
        for (int j = 0; j < PER_TRIED; j++)
            search->vectors[PER_BEST * best + j * tried + i] = (float)row[j];
    }
    return INS_OK;
}

void ins_search_set_pressure(const ins_search *search, double surface_pressure)
{
    for (int i = 0; search->vectors && i < search->best_count; i++)
        search->vectors[search->best_count + i] = (float)(search->best[i].gain * fabs(surface_pressure));
}

void ins_search_header(const ins_search *search, ins_header *header)
{
    const int64_t best = search->best_count, tried = search->tried_count;
    const ins_vector vectors[] = {{"placement_gain", .count = best},
                                  {"placement_pressure", .count = best},
                                  {"placement_pose", .count = MATRIX * best},
                                  {"scalp_x", .count = tried},
                                  {"scalp_y", .count = tried},
                                  {"scalp_z", .count = tried},
                                  {"scalp_gain", .count = tried}};
    const float *values = search->vectors;
    for (int i = 0; values && i < INS_COUNT(vectors); values += vectors[i++].count) {
        header->vectors[header->vector_count] = vectors[i];
        header->vectors[header->vector_count++].values = values;
    }
}

static json_t *row_of(const ins_frame *frame, int row)
{
    return json_pack("[ffff]", matrix_entry(frame, row, 0), matrix_entry(frame, row, 1),
                     matrix_entry(frame, row, 2), matrix_entry(frame, row, 3));
}

static ins_status write_poses(const ins_search *search, ins_error *err)
{
    json_t *list = json_array();
    bool whole = true;
    for (const ins_ranked_pose *pose = search->best; pose < search->best + search->best_count; pose++)
        whole &= !json_array_append_new(list, json_pack("{sfs[oooo]}", "gain", pose->gain, "pose",
                                                        row_of(&pose->frame, 0), row_of(&pose->frame, 1),
                                                        row_of(&pose->frame, 2), row_of(&pose->frame, 3)));
    json_t *root = json_pack("{so}", "poses", list);
    char *text = whole ? json_dumps(root, JSON_INDENT(1) | JSON_REAL_PRECISION(9)) : NULL;
    const ins_status status = text ? ins_staged_save("list of poses", search->file, text, strlen(text), err)
                                   : ins_fail(err, INS_ENOMEM, "too little memory to write %s", search->file);
    free(text);
    json_decref(root);
    return status;
}

typedef struct {
    const ins_scalp *scalp;
    ins_voxel_frame frame;
    double to_scene[3][4];
    double thickness; /* of the shell that is painted */
    float *gains;     /* by cell */
} scalp_map;

static ins_status paint_planes(void *context, ins_range planes, float *values, ins_error *err)
{
    const scalp_map *map = context;
    for (int k = planes.first; k < planes.end; k++)
        for (int j = 0; j < map->frame.size[1]; j++)
            for (int i = 0; i < map->frame.size[0]; i++) {
                double position[3], distance;
                for (int a = 0; a < 3; a++)
                    position[a] = ins_affine_row(map->to_scene[a], (double[]){i, j, k});
                const int cell = ins_scalp_cell(map->scalp, position, &distance);
                const bool on_scalp = fabs(distance - map->scalp->distance[cell]) < map->thickness / 2;
                *values++ = on_scalp ? map->gains[ins_cell_of_pose(map->scalp, cell)] : 0;
            }
    return ins_check_stop(map->scalp->set->settings->stop, err);
}

/* On the voxels of the scan or, if there is none or the scene is a slice, on the domain's points. */
static ins_status write_map(const ins_transducer_set *set, ins_search *search, ins_error *err)
{
    const ins_domain *domain = set->domain;
    scalp_map map = {&search->scalp, .frame.space = 1};
    const bool scanned = domain->dimensions == 3 && ins_media_scan(set->media, &map.frame, map.to_scene);
    for (int a = 0; a < 3 && !scanned; a++) {
        map.frame.size[a] = domain->inner.size[a];
        map.frame.to_world[a][a] = domain->spacing;
        map.frame.to_world[a][3] = ins_domain_position(domain, a, domain->inner.first[a]);
    }
    if (!scanned)
        memcpy(map.to_scene, map.frame.to_world, sizeof map.to_scene);
    for (int a = 0; a < 3; a++)
        map.thickness = fmax(map.thickness, 3 * sqrt(ins_dot(map.frame.to_world[a], map.frame.to_world[a])));
    INS_TRY(
        ins_renew((void *)&map.gains, search->scalp.cell_count, sizeof *map.gains, "the scalp's map", err));
    for (int i = 0; i < search->tried_count; i++)
        map.gains[search->tried[i].cell] = (float)search->tried[i].gain;
    const ins_status status =
        ins_write_nifti(search->map, &map.frame, &(ins_volume){.read = paint_planes, .context = &map},
                        set->settings->placement.threads, set->settings->stop, err);
    free(map.gains);
    return status;
}

ins_status ins_search_report(const ins_transducer_set *set, bool writes, ins_error *err)
{
    ins_search *search = set->search;
    if (search->best_count == 0)
        return INS_OK;
    for (int i = 0; i < ins_min(search->best_count, 5); i++) {
        const double *apex = search->best[i].frame.origin, *beam = search->best[i].frame.axis[0];
        ins_say(set->settings->log, INS_LOG_INFO,
                "Pose %d    apex (%.1f, %.1f, %.1f) mm, beam (%.3f, %.3f, %.3f): %.4g times the surface's "
                "pressure at the target",
                i + 1, 1e3 * apex[0], 1e3 * apex[1], 1e3 * apex[2], beam[0], beam[1], beam[2],
                search->best[i].gain);
    }
    INS_TRY(fill_vectors(search, err));
    if (writes && search->file)
        INS_TRY(write_poses(search, err));
    return writes && search->map ? write_map(set, search, err) : INS_OK;
}
