#include "input/scene/transducer/set.h"

#include "input/scene/keys.h"
#include "input/scene/transducer/entry.h"
#include "input/scene/transducer/search.h"
#include "input/scene/transducer/steps.h"

#include <stdio.h>
#include <string.h>

/* The output's vectors with a value for each element. */
enum { X, Y, Z, PRESSURE, PHASE, DELAY, OWNER, COLUMNS };

static ins_status check_drive(const ins_wave *wave, const ins_transducer *transducer, ins_error *err)
{
    const ins_node *node = transducer->node;
    if (wave->kind == INS_NO_WAVE && (transducer->pressure != 0 || transducer->focal_pressure > 0))
        return ins_node_fail(node, err, "has a pressure, but the scene lacks the key \"drive\"");
    if (transducer->focal_pressure > 0 && wave->frequency == 0)
        return ins_node_fail(ins_node_find(node, "focal_pressure"), err,
                             "needs a \"frequency\" in the drive");
    for (int e = 0; e < transducer->count; e++)
        if (transducer->stated[e].phase != 0 && wave->kind == INS_SAMPLED_WAVE)
            return ins_node_fail(node, err,
                                 "has a phase, which samples from a file cannot take; expected delays");
    return INS_OK;
}

/* The index of the transducer that a key names, or their count. */
static int named_by(const ins_transducer_set *set, const char *key)
{
    int index = 0;
    for (const ins_node *entry = set->entries->first; entry && !ins_names_transducer(key, entry, index);
         entry = entry->next)
        index++;
    return index;
}

/* A transmission of a lone transducer may give that one's keys without naming it. */
static bool is_unnamed(const ins_transducer_set *set, const ins_node *transmission)
{
    return set->entries->count == 1 && transmission->first && named_by(set, transmission->first->key) == 1;
}

static ins_status apply_changes(const ins_node *changes, const ins_node *stated, const ins_node **node,
                                ins_error *err)
{
    for (const ins_node *change = changes ? changes->first : NULL; change; change = change->next)
        if (ins_names_transducer(change->key, stated, stated->index))
            INS_TRY(ins_overlay(*node, change, *node, node, err));
    return INS_OK;
}

/* Reads a copy of each entry with its changes, so that all of it is in the document's pool. `read` starts
 * empty. */
static ins_status read_entries(ins_transducer_set *read, const ins_document *document,
                               const ins_node *changes, const ins_node *transmission, ins_error *err)
{
    const ins_node *list = read->entries;
    const ins_surroundings around = {ins_setting_of(read->domain),
                                     read->media,
                                     &read->target,
                                     read->wave->frequency,
                                     read->settings->log,
                                     .leveled = list && ins_node_find(list->parent, "level")};
    INS_TAKE(&read->pool, read->transducers, list ? list->count : 0, err);
    for (const ins_node *stated = list ? list->first : NULL; stated; stated = stated->next) {
        const ins_node *node;
        INS_TRY(ins_check_stop(read->settings->stop, err));
        INS_TRY(ins_node_copy(stated, document, &node, err));
        INS_TRY(apply_changes(changes, stated, &node, err));
        INS_TRY(transmission && is_unnamed(read, transmission)
                    ? ins_overlay(node, transmission, node, &node, err)
                    : apply_changes(transmission, stated, &node, err));
        ins_transducer *transducer = &read->transducers[read->count++];
        INS_TRY(ins_transducer_parse(node, &around, transducer, err));
        INS_TRY(check_drive(read->wave, transducer, err));
        INS_TRY(ins_search_claim(read, transducer, err));
        if ((read->element_count += transducer->count) > INS_MAX_ELEMENTS)
            return ins_node_fail(node, err, "brings the elements to more than %d, which is the limit",
                                 INS_MAX_ELEMENTS);
        for (const ins_transducer *other = read->transducers; transducer->name && other < transducer; other++)
            if (other->name && ins_same_name(other->name, transducer->name))
                return ins_node_fail(node, err, "is named \"%.60s\", as is the one on line %d",
                                     transducer->name, other->node->line);
    }
    return INS_OK;
}

/* Gives each transducer its part of the list of elements. */
static void share_elements(ins_transducer_set *set)
{
    ins_element *next = set->elements;
    for (ins_transducer *each = set->transducers; each < set->transducers + set->count; each++) {
        each->elements = memcpy(next, each->stated, (size_t)each->count * sizeof *next);
        next += each->count;
    }
    set->aimed = set->loaded = set->surveyed = false;
}

ins_status ins_transducer_set_read(ins_transducer_set *set, const ins_node *transducers,
                                   const ins_node *target, const ins_node *placement, ins_error *err)
{
    INS_TRY(ins_target_read(target, set->media, &set->target, err));
    set->entries = transducers;
    if (placement)
        INS_TRY(ins_search_read(set, placement, err));
    if (!transducers)
        return INS_OK;
    ins_pool *lasting = transducers->document->pool;
    INS_TRY(read_entries(set, transducers->document, NULL, NULL, err));
    if (set->wave->kind == INS_SAMPLED_WAVE && set->wave->columns > 1 &&
        set->wave->columns != set->element_count)
        return ins_node_fail(transducers, err,
                             "have %d elements, but the drive's file has %lld columns of samples; expected "
                             "one, or one for each element",
                             set->element_count, (long long)set->wave->columns);
    INS_TAKE(lasting, set->elements, set->element_count, err);
    INS_TAKE(lasting, set->excitations, set->element_count + 1, err);
    INS_TAKE(lasting, set->columns, (int64_t)COLUMNS * set->element_count, err);
    share_elements(set);
    return INS_OK;
}

void ins_transducer_set_close(ins_transducer_set *set)
{
    if (set->search)
        ins_pool_clear(&set->search->pool);
    ins_weights_free(&set->weights);
    ins_pool_clear(&set->pool);
}

static ins_status check_changes(const ins_transducer_set *set, const ins_node *changes, ins_error *err)
{
    if (changes->kind != INS_MAP)
        return ins_node_fail(changes, err,
                             "is no map; expected a transducer's name or number, and its new keys");
    for (const ins_node *change = changes->first; change; change = change->next)
        if (named_by(set, change->key) == set->count || change->kind != INS_MAP)
            return ins_fail(err, INS_EINPUT,
                            "the scene has no transducer \"%.60s\" that takes these keys; expected a name, "
                            "or a number from 1 to %d",
                            change->key, set->count);
    return INS_OK;
}

ins_status ins_transducer_set_check_transmission(const ins_transducer_set *set, const ins_node *transmission,
                                                 ins_error *err)
{
    if (transmission->kind != INS_MAP)
        return ins_node_fail(transmission, err,
                             "is no map; expected a transducer's keys, as in {steering: 10 deg}");
    if (is_unnamed(set, transmission) || check_changes(set, transmission, err) == INS_OK)
        return INS_OK;
    return ins_node_fail(transmission, err, "is refused: %s", err ? err->message : "");
}

static ins_status read_changed(const ins_transducer_set *set, ins_transducer_set *changed, const char *text,
                               const ins_node *transmission, ins_error *err)
{
    ins_document *document;
    const ins_node *changes;
    INS_TAKE(&changed->pool, document, 1, err);
    *document = *set->entries->document;
    document->pool = &changed->pool;
    INS_TRY(ins_node_parse(document, text, strlen(text), &changes, err));
    INS_TRY(check_changes(set, changes, err));
    INS_TRY(read_entries(changed, document, changes, transmission, err));
    for (int i = 0; i < set->count; i++)
        if (changed->transducers[i].count != set->transducers[i].count)
            return ins_node_fail(changed->transducers[i].node, err,
                                 "would have %d elements; expected it to keep its %d",
                                 changed->transducers[i].count, set->transducers[i].count);
    document->pool = NULL; /* the pool is about to move, and nothing more is read */
    return INS_OK;
}

ins_status ins_transducer_set_change(ins_transducer_set *set, const char *text, const ins_node *transmission,
                                     ins_error *err)
{
    if (set->count == 0)
        return ins_fail(err, INS_EINPUT, "the scene has no transducer to change");
    ins_transducer_set changed = {set->media,           set->domain, set->wave,
                                  set->settings,        set->target, .entries = set->entries,
                                  .search = set->search};
    const ins_status status = read_changed(set, &changed, text, transmission, err);
    ins_pool_clear(status == INS_OK ? &set->pool : &changed.pool);
    if (status != INS_OK)
        return status;
    set->pool = changed.pool;
    set->transducers = changed.transducers;
    share_elements(set);
    return INS_OK;
}

/* Shifts the delays of the steered transducers alike, until the least is 0 or more. Then those of all. */
static void make_causal(ins_transducer_set *set)
{
    const ins_transducer *end = set->transducers + set->count;
    for (int all = 0; all < 2; all++) {
        double least = 0;
        for (const ins_transducer *each = set->transducers; each < end; each++)
            for (int e = 0; (all || each->steered) && e < each->count; e++)
                least = fmin(least, each->elements[e].delay);
        for (const ins_transducer *each = set->transducers; each < end; each++)
            for (int e = 0; (all || each->steered) && e < each->count; e++)
                each->elements[e].delay -= least;
    }
}

static void fill_columns(const ins_transducer_set *set)
{
    if (set->search)
        ins_search_set_pressure(set->search, set->transducers[set->search->transducer].pressure);
    const bool tone = set->wave->kind == INS_TONE_WAVE;
    for (const ins_transducer *each = set->transducers; each < set->transducers + set->count; each++)
        for (const ins_element *element = each->elements; element < each->elements + each->count; element++) {
            const double *at = element->frame.origin;
            const double phase = (tone ? ins_carrier_phase(set, element) : element->phase) +
                                 (element->outline == INS_DIPOLE ? INS_PI / 2 : 0);
            const double row[COLUMNS] = {at[0],
                                         at[1],
                                         at[2],
                                         element->amplitude,
                                         remainder(phase, 2 * INS_PI),
                                         tone ? 0 : element->delay,
                                         (double)(each - set->transducers + 1)};
            for (int64_t column = 0; column < COLUMNS; column++)
                set->columns[column * set->element_count + (element - set->elements)] = (float)row[column];
        }
}

static ins_excitation excitation_of(const ins_transducer_set *set, const ins_element *element)
{
    const ins_matter fluid = ins_element_fluid(set, element);
    /* Time stepping adds mass, which must make the volume that the fluid's impedance asks for. */
    const double density = ins_density_around(set, element, fluid);
    return (ins_excitation){element->amplitude, element->delay, element->phase,
                            fluid.speed * (fluid.density / density), density};
}

/* Whether the elements differ only in amplitude and phase, as in a tone or an undelayed burst. */
static bool shares_envelope(const ins_transducer_set *set)
{
    bool shares = set->wave->kind == INS_BURST_WAVE && set->element_count > 2;
    for (int e = 0; shares && e < set->element_count; e++)
        shares = set->elements[e].delay == set->elements->delay;
    return shares || set->wave->kind == INS_TONE_WAVE;
}

/* Those need only two signals, however many there are: that of the strongest element, and the same a quarter
 * of a period sooner. The weights take up the rest. */
static void describe_drive(ins_transducer_set *set)
{
    fill_columns(set);
    const ins_element *strongest = set->elements;
    for (int e = 0; e < set->element_count; e++)
        strongest =
            fabs(set->elements[e].amplitude) > fabs(strongest->amplitude) ? &set->elements[e] : strongest;
    set->drive.wave = *set->wave;
    set->drive.elements = set->excitations;
    set->drive.element_count = set->wave->kind == INS_NO_WAVE ? 0 : set->element_count;
    if (shares_envelope(set) && set->element_count > 1) {
        set->drive.element_count = 2;
        set->excitations[0] = set->excitations[1] = excitation_of(set, strongest);
        set->excitations[1].phase += INS_PI / 2;
        return;
    }
    for (int e = 0; e < set->drive.element_count; e++)
        set->excitations[e] = excitation_of(set, &set->elements[e]);
}

/* Until the search has `placed` its transducer, that one only stands in. */
static ins_status aim(ins_transducer_set *set, bool placed, ins_error *err)
{
    for (ins_transducer *each = set->transducers; each < set->transducers + set->count; each++) {
        const bool stands_in = each->searched && !placed;
        if (!stands_in)
            INS_TRY(ins_check_contact(set, each, err));
        INS_TRY(ins_focus_in_water(set, each, stands_in, err));
    }
    make_causal(set);
    describe_drive(set);
    set->aimed = true;
    return INS_OK;
}

ins_status ins_transducer_set_aim(ins_transducer_set *set, ins_error *err)
{
    return set->aimed ? INS_OK : aim(set, false, err);
}

/* A sheet of pressure P adds mass at 2 P / c when it is stepped, and volume at 2 P / (rho c) when it is
 * steady. */
static ins_status spread_tone(ins_transducer_set *set, const ins_spreader *spreader, bool steady,
                              ins_pool *pool, ins_error *err)
{
    const ins_excitation *signal = set->excitations;
    double(*gains)[2];
    INS_TAKE(pool, gains, set->element_count, err);
    for (int e = 0; e < set->element_count && signal->amplitude != 0; e++) {
        const ins_excitation own = excitation_of(set, &set->elements[e]);
        const double lead =
            own.phase - signal->phase - 2 * INS_PI * set->wave->frequency * (own.delay - signal->delay);
        const double gain = own.amplitude / signal->amplitude * signal->speed / own.speed *
                            (steady ? signal->density / own.density : 1);
        gains[e][0] = gain * cos(lead);
        gains[e][1] = gain * sin(lead);
    }
    return ins_spread_sums(spreader, set->elements, set->element_count, (const double(*)[2])gains,
                           &set->weights, err);
}

static ins_status spread_drive(ins_transducer_set *set, bool steady, ins_error *err)
{
    const ins_spreader spreader = ins_spreader_of(set);
    ins_pool pool = {0};
    set->weights.count = 0; /* its memory serves again */
    const ins_status status = shares_envelope(set)
                                  ? spread_tone(set, &spreader, steady, &pool, err)
                                  : ins_spread_elements(&spreader, set->elements, set->element_count,
                                                        INS_RADIATING, 0, &set->weights, err);
    ins_pool_clear(&pool);
    set->drive.entries = set->weights.count;
    set->drive.point = set->weights.point;
    set->drive.element = set->weights.row;
    set->drive.weight = set->weights.weight;
    return status;
}

static ins_status load(ins_transducer_set *set, ins_problem *problem, ins_error *err)
{
    ins_ranks *ranks = problem->model.ranks;
    if (set->search && !set->surveyed)
        INS_TRY(ins_search_run(set, problem, err));
    if (set->search)
        INS_TRY(ins_agree(ranks, ins_search_report(set, ins_leads(ranks), err), err));
    if (set->search || !set->aimed)
        INS_TRY(aim(set, true, err));
    if (set->drive.element_count == 0)
        return INS_OK;
    for (ins_transducer *each = set->transducers; each < set->transducers + set->count; each++) {
        INS_TRY(ins_check_clearance(set, each, err));
        if (each->focusing == INS_FOCUS_MEDIUM && !set->settings->dry_run && !set->surveyed)
            INS_TRY(ins_focus_through_medium(set, each, problem, err));
        for (int e = 0; e < each->count; e++)
            each->elements[e].delay += each->corrections[e];
    }
    make_causal(set);
    describe_drive(set);
    return spread_drive(set, problem->model.equations == INS_STEADY, err);
}

/* What a side run has found must not enter the choices of the next run, such as its duration. So it is kept
 * aside, and put in again at each load. */
ins_status ins_transducer_set_load(ins_transducer_set *set, ins_problem *problem, ins_error *err)
{
    if (set->loaded && !problem->new_grid)
        return INS_OK;
    const double tolerance = problem->request.steady_tolerance;
    set->surveyed &= !problem->new_grid && tolerance == set->surveyed_tolerance;
    const ins_status status = load(set, problem, err);
    set->surveyed = status == INS_OK;
    set->surveyed_tolerance = tolerance;
    bool lasts = status == INS_OK && !set->search;
    for (const ins_transducer *each = set->transducers; each < set->transducers + set->count; each++)
        lasts &= each->focusing != INS_FOCUS_MEDIUM;
    set->aimed = set->loaded = lasts;
    return status;
}

void ins_transducer_set_scale(ins_transducer_set *set, double factor)
{
    for (ins_transducer *each = set->transducers; each < set->transducers + set->count; each++) {
        each->pressure *= factor;
        each->free_water_pressure *= factor;
    }
    for (int e = 0; e < set->element_count; e++)
        set->elements[e].amplitude *= factor;
    for (int e = 0; e < set->drive.element_count; e++)
        set->excitations[e].amplitude *= factor;
    fill_columns(set);
    set->aimed = set->loaded = false;
}

void ins_transducer_set_header(const ins_transducer_set *set, ins_header *header)
{
    static const char *const names[COLUMNS] = {"element_x",         "element_y",     "element_z",
                                               "element_pressure",  "element_phase", "element_delay",
                                               "element_transducer"};
    for (int64_t column = 0; column < COLUMNS && set->element_count; column++)
        if (column > Z || column < set->domain->dimensions)
            header->vectors[header->vector_count++] = (ins_vector){
                names[column], set->element_count, .values = set->columns + column * set->element_count};
    if (set->search)
        ins_search_header(set->search, header);
}
