/* A pose is tried in each direction from the target, facing it. The best of these are then shifted and tilted
 * for as long as that helps, since the skull bends the beam. */
#include "input/scene/transducer/search.h"

#include "base/os/parallel.h"
#include "base/text.h"
#include "input/scene/keys.h"
#include "input/scene/transducer/entry.h"
#include "input/scene/transducer/reciprocity.h"
#include "input/scene/transducer/steps.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_GAP 2e-3
/* The least angle between the poses that are refined, as seen from the target. Each may then move by less
 * than half. */
#define APART (15 * INS_PI / 180)
enum { DEFAULT_POSES = 5, MOST_POSES = 100, LEAST_REFINED = 8, MOST_ROUNDS = 30 };

#define KEY(name, ...) INS_KEY(#name, ins_search, name, __VA_ARGS__)
static const ins_key keys[] = {INS_KEY("transducer", ins_search, name, INS_KEY_TEXT),
                               INS_KEY("count", ins_search, wanted, INS_KEY_WHOLE, .flags = INS_POSITIVE),
                               KEY(gap, INS_KEY_NUMBER, .measure = INS_LENGTH, .flags = INS_NOT_NEGATIVE),
                               KEY(side, INS_KEY_VECTOR),
                               KEY(within, INS_KEY_NUMBER, .measure = INS_ANGLE, .flags = INS_POSITIVE),
                               KEY(file, INS_KEY_OUTPUT),
                               KEY(map, INS_KEY_OUTPUT),
                               {0}};

/* The first of the keys that an entry has, or NULL. The list ends with NULL. */
static const ins_node *first_key(const ins_node *entry, const char *const *names)
{
    while (*names && !ins_node_find(entry, *names))
        names++;
    return *names ? ins_node_find(entry, *names) : NULL;
}

static const char *const placing[] = {"position", "direction", "aim", "pose", NULL};

static ins_status refuse_placing(const ins_node *key, ins_error *err)
{
    return key ? ins_node_fail(key, err,
                               "is given as well as \"placement\", which finds the pose and keeps its "
                               "\"gap\"; expected only one of them")
               : INS_OK;
}

static ins_status choose_transducer(const ins_transducer_set *set, ins_search *search, ins_error *err)
{
    const ins_node *entry = set->entries ? set->entries->first : NULL;
    for (; entry && search->name && !ins_names_transducer(search->name, entry, search->transducer);
         entry = entry->next)
        search->transducer++;
    if (!entry || (!search->name && entry->next))
        return ins_node_fail(search->node, err,
                             "does not say what to place; expected one transducer in the scene, or the key "
                             "\"transducer\" with a name or a number");
    return refuse_placing(first_key(entry, placing), err);
}

ins_status ins_search_read(ins_transducer_set *set, const ins_node *node, ins_error *err)
{
    ins_search *search;
    INS_TAKE(node->document->pool, search, 1, err);
    const bool sided = ins_node_find(node, "side");
    *search = (ins_search){node, .wanted = DEFAULT_POSES, .gap = DEFAULT_GAP, .side = {1},
                           .within = sided ? INS_PI / 2 : INS_PI};
    set->search = search;
    if (node->kind != INS_SCALAR || *node->text)
        INS_TRY(ins_read_keys(node, keys, search, err));
    if (!set->target.given || set->wave->frequency == 0 || set->domain->axisymmetric)
        return ins_node_fail(node, err, "needs %s",
                             !set->target.given          ? "a \"target\""
                             : set->domain->axisymmetric ? "a domain that is not axisymmetric"
                                                         : "a drive with a \"frequency\"");
    if (search->wanted > MOST_POSES)
        return ins_node_fail(ins_node_find(node, "count"), err, "is %d; expected at most %d", search->wanted,
                             MOST_POSES);
    if (ins_dot(search->side, search->side) == 0)
        return ins_node_fail(ins_node_find(node, "side"), err, "gives no direction; expected not all 0");
    if (ins_node_find(node, "within") && (!sided || search->within > INS_PI))
        return ins_node_fail(
            ins_node_find(node, "within"), err,
            "is %g deg; expected at most 180 deg, and a \"side\" with it. A bare angle is in radians",
            search->within * 180 / INS_PI);
    if (search->map && !ins_has_ending(search->map, ".nii") && !ins_has_ending(search->map, ".nii.gz"))
        return ins_node_fail(ins_node_find(node, "map"), err,
                             "is \"%.60s\"; expected a name that ends in .nii or .nii.gz", search->map);
    return choose_transducer(set, search, err);
}

ins_status ins_search_claim(const ins_transducer_set *set, ins_transducer *transducer, ins_error *err)
{
    transducer->searched = set->search && transducer - set->transducers == set->search->transducer &&
                           !first_key(transducer->node, placing);
    if (!transducer->searched)
        return INS_OK;
    INS_TRY(
        refuse_placing(first_key(transducer->node, (const char *const[]){"origin", "offset", NULL}), err));
    if (transducer->fixed_focus ? ins_distance(transducer->focus, set->target.position) > 1e-6
                                : transducer->focusing == INS_FOCUS_MEDIUM)
        return ins_node_fail(
            transducer->node, err,
            "is focused elsewhere than on the target; with \"placement\", expected \"focus: target\"");
    return INS_OK;
}

typedef struct {
    const ins_transducer_set *set;
    ins_search *search;
    ins_transducer *transducer;
    double wavelength;
    ins_quadrature coarse, fine;
    double overhang; /* how far the surface may reach beyond the coarse points */
    bool covered;    /* the head may bulge into a bare bowl, but not through an exit plane that is given */
    const ins_target_field *field;
    int refined_count;
    bool steady;
} searching;

typedef enum { FITS, TOUCHES_HEAD, LEAVES_DOMAIN } fit;

static fit fit_of_point(const searching *work, const ins_frame *pose, const double local[3])
{
    const ins_domain *domain = work->set->domain;
    double position[3], at[3], distance;
    ins_frame_point(pose, local, position);
    ins_domain_locate(domain, position, at);
    for (int a = 0; a < domain->dimensions; a++) {
        /* Its weights must stay out of a PML. A sponge starts so gently that they may reach into it. */
        const double margin = fmax(work->steady ? 0 : domain->pml[a], 2) + INS_REACH;
        const double overhang = work->overhang / domain->spacing;
        /* The domain's last point may lie beyond the range that was asked for. */
        const int first = domain->inner.first[a], last = first + domain->inner.size[a] - 2;
        if (at[a] - overhang < fmax(margin, first) ||
            at[a] + overhang > fmin(domain->points[a] - 1 - margin, last))
            return LEAVES_DOMAIN;
    }
    const int cell = ins_scalp_cell(&work->search->scalp, position, &distance);
    return distance > work->search->scalp.clear[cell] ? FITS : TOUCHES_HEAD;
}

static fit fit_of(const searching *work, const ins_frame *pose)
{
    fit found = FITS;
    for (int64_t i = work->coarse.count - 1; i >= 0 && found == FITS; i--) { /* the rim first */
        const double *point = work->coarse.points[i];
        found = fit_of_point(work, pose, point);
        if (found == FITS && work->covered)
            found = fit_of_point(work, pose, (double[]){work->transducer->exit_plane, point[1], point[2]});
    }
    return found;
}

static double angle_between(const double a[3], const double b[3])
{
    return acos(fmax(-1, fmin(1, ins_dot(a, b) / sqrt(ins_dot(a, a) * ins_dot(b, b)))));
}

/* Puts the apex at a place, faces it to a point, and backs it off until it clears the head. */
static bool settle(const searching *work, const double apex[3], const double aim[3], ins_frame *pose)
{
    const double beam[3] = {aim[0] - apex[0], aim[1] - apex[1], aim[2] - apex[2]};
    if (ins_dot(beam, beam) == 0 || INS_PI - angle_between(beam, work->search->side) > work->search->within)
        return false;
    const ins_frame facing = ins_frame_facing(apex, beam);
    *pose = ins_frame_rolled(&facing, work->transducer->roll);
    fit found;
    while ((found = fit_of(work, pose)) == TOUCHES_HEAD)
        for (int a = 0; a < 3; a++)
            pose->origin[a] -= work->set->domain->spacing * pose->axis[0][a];
    return found == FITS;
}

/* With the focus on the target if the head leaves room for that, and otherwise as near as may be. */
static void lay_poses(void *context, int64_t first, int64_t end, int thread)
{
    const searching *work = context;
    const ins_scalp *scalp = &work->search->scalp;
    const ins_transducer *transducer = work->transducer;
    (void)thread;
    for (ins_ranked_pose *pose = work->search->tried + first; pose < work->search->tried + end; pose++) {
        double direction[3], apex[3];
        ins_scalp_direction(scalp, pose->cell, direction);
        const double focal = transducer->fixed_focus ? transducer->focal_length : work->coarse.focus[0];
        ins_scalp_point(scalp, direction, fmax(focal, scalp->clear[pose->cell]), apex);
        if (ins_stop_requested(work->set->settings->stop) ||
            !settle(work, apex, work->set->target.position, &pose->frame))
            pose->cell = -1;
    }
}

static ins_status find_poses(searching *work, ins_error *err)
{
    ins_search *search = work->search;
    const ins_scalp *scalp = &search->scalp;
    INS_TRY(ins_scalp_find(work->set, search->gap + work->overhang, &search->pool, &search->scalp, err));
    INS_TAKE(&search->pool, search->tried, scalp->cell_count, err);
    int count = 0;
    for (int cell = 0; cell < scalp->cell_count; cell++)
        if (ins_cell_of_pose(scalp, cell) == cell && scalp->distance[cell] > 0)
            search->tried[count++].cell = cell;
    ins_parallel_for(work->set->settings->placement.threads, count, lay_poses, work);
    INS_TRY(ins_check_stop(work->set->settings->stop, err));
    for (int i = 0; i < count; i++)
        if (search->tried[i].cell >= 0)
            search->tried[search->tried_count++] = search->tried[i];
    if (search->tried_count == 0)
        return ins_node_fail(search->node, err,
                             "finds no pose that is %g mm clear of the head and within the domain; expected "
                             "a domain with room for the "
                             "transducer, and only the background, %s, around the head",
                             1e3 * search->gap, ins_media_material_name(work->set->media, 0));
    return INS_OK;
}

static void rate_poses(void *context, int64_t first, int64_t end, int thread)
{
    const searching *work = context;
    (void)thread;
    for (int64_t i = first; i < end && !ins_stop_requested(work->set->settings->stop); i++)
        work->search->tried[i].gain =
            ins_gain_at_target(work->field, &work->coarse, &work->search->tried[i].frame, false);
}

/* Moves 0 to 2 shift the pose along its axes. Moves 3 and 4 swing it about the depth of the target. */
static bool try_move(const searching *work, int move, double step, const double first_beam[3],
                     ins_ranked_pose *pose)
{
    double from[3] = {0}, to[3], apex[3], aim[3];
    ins_frame_local(&pose->frame, work->set->target.position, to);
    to[1] = to[2] = 0;
    from[move < 3 ? move : move - 2] = step * (move == 1 || move == 2 ? 1 : 4);
    for (int a = 0; move < 3 && a < 3; a++)
        to[a] += from[a];
    ins_frame_point(&pose->frame, from, apex);
    ins_frame_point(&pose->frame, to, aim);
    ins_ranked_pose moved = *pose;
    if (!settle(work, apex, aim, &moved.frame) ||
        angle_between(moved.frame.axis[0], first_beam) > 0.4 * APART)
        return false;
    moved.gain = ins_gain_at_target(work->field, &work->coarse, &moved.frame, false);
    if (moved.gain <= pose->gain * 1.0005)
        return false;
    *pose = moved;
    return true;
}

/* A compass search. */
static void refine_poses(void *context, int64_t first, int64_t end, int thread)
{
    const searching *work = context;
    const bool planar = work->set->domain->dimensions == 2;
    (void)thread;
    for (ins_ranked_pose *pose = work->search->best + first; pose < work->search->best + end; pose++) {
        const ins_frame start = pose->frame;
        double step = work->wavelength / 4;
        for (int round = 0; round < MOST_ROUNDS && step > work->wavelength / 20; round++) {
            bool moved = false;
            for (int move = 0; move < 5 && !ins_stop_requested(work->set->settings->stop); move++)
                if (!planar || (move != 2 && move != 4))
                    moved |= try_move(work, move, step, start.axis[0], pose) ||
                             try_move(work, move, -step, start.axis[0], pose);
            step /= moved ? 1 : 2;
        }
        if (!ins_stop_requested(work->set->settings->stop))
            pose->gain = ins_gain_at_target(work->field, &work->fine, &pose->frame, true);
    }
}

static int by_falling_gain(const void *a, const void *b)
{
    const ins_ranked_pose *first = a, *second = b;
    return first->gain != second->gain ? (first->gain < second->gain ? 1 : -1) : first->cell - second->cell;
}

static ins_status rank_poses(void *context, const ins_target_field *field, ins_error *err)
{
    searching *work = context;
    ins_search *search = work->search;
    const int threads = work->set->settings->placement.threads;
    work->field = field;
    ins_parallel_for(threads, search->tried_count, rate_poses, work);
    qsort(search->tried, (size_t)search->tried_count, sizeof *search->tried, by_falling_gain);
    int count = 0;
    for (int i = 0; i < search->tried_count && count < work->refined_count; i++) {
        bool apart = true;
        for (int j = 0; j < count; j++)
            apart &= angle_between(search->tried[i].frame.axis[0], search->best[j].frame.axis[0]) > APART;
        if (apart)
            search->best[count++] = search->tried[i];
    }
    ins_parallel_for(threads, count, refine_poses, work);
    qsort(search->best, (size_t)count, sizeof *search->best, by_falling_gain);
    search->best_count = (int)ins_min(count, search->wanted);
    return ins_check_stop(work->set->settings->stop, err);
}

static ins_status make_surfaces(searching *work, ins_error *err)
{
    const ins_transducer *transducer = work->transducer;
    const ins_domain *domain = work->set->domain;
    for (const ins_element *each = transducer->stated; each < transducer->stated + transducer->count; each++)
        if (fmax(each->outer, each->height / 2) >
            domain->spacing * (domain->points[0] + domain->points[1] + domain->points[2]))
            return ins_node_fail(transducer->node, err,
                                 "is larger than the domain. A bare number is in metres");
    INS_TRY(ins_quadrature_make(work->set, transducer, work->wavelength, &work->search->pool, &work->coarse,
                                err));
    INS_TRY(ins_quadrature_make(work->set, transducer, work->wavelength / 4, &work->search->pool, &work->fine,
                                err));
    /* Gauss points stop short of a rim by 0.21 of their panel, and of a corner by 0.3. */
    work->overhang = (transducer->stated->outline == INS_RECTANGLE ? 0.3 : 0.21) * work->wavelength;
    work->covered = ins_node_find(transducer->node, "exit_plane");
    return INS_OK;
}

ins_status ins_search_run(const ins_transducer_set *set, ins_problem *problem, ins_error *err)
{
    ins_search *search = set->search;
    searching work = {set,
                      search,
                      &set->transducers[search->transducer],
                      ins_media_background(set->media).speed / set->wave->frequency,
                      .refined_count = (int)ins_max(search->wanted, LEAST_REFINED),
                      .steady = problem->model.equations == INS_STEADY};
    ins_pool_clear(&search->pool);
    search->tried_count = search->best_count = 0;
    search->vectors = NULL;
    if (!work.transducer->searched)
        return INS_OK;
    INS_TRY(make_surfaces(&work, err));
    INS_TRY(find_poses(&work, err));
    ins_say(set->settings->log, INS_LOG_INFO,
            "Placing   transducer %d: %d poses clear the head, and a run from the target ranks them",
            search->transducer + 1, search->tried_count);
    if (set->settings->dry_run) {
        ins_transducer_move(work.transducer, &search->tried->frame);
        return INS_OK;
    }
    INS_TAKE(&search->pool, search->best, work.refined_count, err);
    INS_TRY(ins_solve_from_target(set, problem, rank_poses, &work, err));
    ins_ranks *ranks = problem->model.ranks;
    INS_TRY(ins_broadcast(ranks, 0, &search->best_count, sizeof search->best_count, err));
    INS_TRY(ins_broadcast(ranks, 0, search->best, (size_t)search->best_count * sizeof *search->best, err));
    ins_transducer_move(work.transducer, &search->best->frame);
    /* They are listed without the roll, as the key `pose` adds it again. */
    for (int i = 0; i < search->best_count; i++)
        search->best[i].frame = ins_frame_rolled(&search->best[i].frame, -work.transducer->roll);
    return INS_OK;
}
