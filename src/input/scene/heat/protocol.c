#include "input/scene/heat/protocol.h"

#include "input/scene/heat/hot_spots.h"
#include "input/scene/heat/other_sound.h"
#include "input/scene/keys.h"
#include "problem/heat.h"
#include "problem/results.h"
#include "problem/wave.h"

#include <string.h>

#define METHOD                                                                                               \
    "Pennes' equation from 37 degrees Celsius, with constant tissue properties. No heat leaves through the " \
    "edges of the domain or into air, and water does not flow."
#define OF_OTHER_SOUNDS                                                                                      \
    " Some sonications take their sound from other runs. The largest drive scales those alike, and their "   \
    "pressures are in the reports of those runs."

typedef struct {
    ins_sonication timing;
    const ins_node *sound;
} sonication_keys;

struct ins_protocol {
    const ins_node *section;
    const ins_transducer_set *set;
    ins_sonication *given, *sonications, *shown; /* the last has the cooling that it took */
    ins_other_sound *sounds;
    ins_volume *losses; /* of those */
    ins_heat_model heating;
    ins_domain box; /* the user's part of the domain */
    ins_hot_spots spots;
    ins_scalar mark;
};

#define TIME(name, ...)                                                                                      \
    INS_KEY(#name, sonication_keys, timing.name, INS_KEY_NUMBER, .measure = INS_TIME, __VA_ARGS__)
static const ins_key keys[] = {TIME(pulse, .flags = INS_POSITIVE),
                               TIME(pulse_interval, .flags = INS_POSITIVE),
                               TIME(train, .flags = INS_POSITIVE),
                               TIME(train_interval, .flags = INS_POSITIVE),
                               INS_KEY("trains", sonication_keys, timing.trains, INS_KEY_NUMBER),
                               TIME(cooling, .flags = INS_NOT_NEGATIVE),
                               INS_KEY("power", sonication_keys, timing.power, INS_KEY_NUMBER),
                               INS_KEY("sound", sonication_keys, sound, INS_KEY_NODE),
                               {0}};

static bool is_continuous(const ins_protocol *protocol)
{
    return protocol->set->wave->kind == INS_TONE_WAVE;
}

static const ins_node *first_entry(const ins_protocol *protocol)
{
    return protocol->section->kind == INS_LIST ? protocol->section->first : protocol->section;
}

/* A drive that is not continuous is itself the pulse, and lasts `firing`. Otherwise that is 0. */
static ins_status complete(ins_protocol *protocol, double firing, ins_error *err)
{
    const int count = protocol->heating.sonication_count;
    const ins_node *entry = first_entry(protocol);
    for (int i = 0; i < count; i++, entry = entry->next) {
        ins_sonication *its = &protocol->sonications[i];
        *its = protocol->given[i];
        if (firing > 0 && fabs(its->pulse - firing) > 0.01 * firing)
            return ins_node_fail(
                ins_node_find(entry, "pulse"), err,
                "is %g s, but a pulse is one firing of the drive, which lasts %g s. Leave it out, or "
                "make the drive continuous",
                its->pulse, firing);
        its->pulse = firing > 0 ? firing : its->pulse;
        const char *key;
        if (ins_complete_sonication(its, i == count - 1, &key, err) == INS_OK)
            continue;
        const ins_node *node = ins_node_find(entry, key);
        return node ? ins_node_fail(node, err, "%s", err ? err->message : "")
                    : ins_node_fail(entry, err, "has a fault: \"%s\" %s", key, err ? err->message : "");
    }
    return INS_OK;
}

/* 0 if the time has a unit, or is not given. */
static double bare_value(const ins_node *time)
{
    double bare;
    return time && ins_parse_quantity(time->text, INS_PLAIN, 1, &bare, NULL) == INS_OK ? bare : 0;
}

/* Papers give pulses and short trains in milliseconds, so a bare 20 may well not mean seconds. */
static ins_status check_unit(const ins_node *time, ins_error *err)
{
    const double bare = bare_value(time);
    if (bare >= 1)
        return ins_node_fail(time, err, "is %g, which would be in seconds; expected \"%g ms\" or \"%g s\"",
                             bare, bare, bare);
    return INS_OK;
}

static ins_status read_sonication(ins_protocol *protocol, const ins_node *entry, ins_sonication *its,
                                  ins_error *err)
{
    sonication_keys given = {INS_OPEN_SONICATION, NULL};
    INS_TRY(ins_read_keys(entry, keys, &given, err));
    INS_TRY(check_unit(ins_node_find(entry, "pulse"), err));
    INS_TRY(check_unit(ins_node_find(entry, "pulse_interval"), err));
    if (bare_value(ins_node_find(entry, "train")) == 0)
        INS_TRY(check_unit(ins_node_find(entry, "train_interval"), err));
    *its = given.timing;
    if (!given.sound)
        return INS_OK;
    if (!is_continuous(protocol))
        return ins_node_fail(given.sound, err,
                             "needs a continuous drive, with the length of its pulses as \"pulse\"");
    int *count = &protocol->heating.other_sound_count;
    ins_other_sound *added = &protocol->sounds[*count];
    added->node = given.sound;
    added->media = protocol->set->media;
    INS_TRY(ins_read_path(given.sound, &added->path, err));
    while (strcmp(protocol->sounds[its->sound++].path, added->path) != 0)
        continue;
    *count += its->sound > *count;
    return INS_OK;
}

ins_status ins_protocol_read(const ins_node *section, const ins_transducer_set *set, ins_protocol **out,
                             ins_error *err)
{
    *out = NULL;
    if (!section)
        return INS_OK;
    ins_pool *pool = section->document->pool;
    const int count = section->kind == INS_LIST ? section->count : 1;
    if (count < 1 || count > INS_MOST_SONICATIONS)
        return ins_node_fail(section, err, "has %d sonications; expected 1 to %d", count,
                             INS_MOST_SONICATIONS);
    if (set->count == 0)
        return ins_node_fail(section, err, "needs a transducer");
    INS_TAKE(pool, *out, 1, err);
    ins_protocol *protocol = *out;
    *protocol = (ins_protocol){section, set, .heating.sonication_count = count};
    INS_TAKE(pool, protocol->given, count, err);
    INS_TAKE(pool, protocol->sonications, count, err);
    INS_TAKE(pool, protocol->shown, count, err);
    INS_TAKE(pool, protocol->sounds, count, err);
    INS_TAKE(pool, protocol->losses, count, err);
    const ins_node *entry = first_entry(protocol);
    for (int i = 0; i < count; i++, entry = entry->next)
        INS_TRY(read_sonication(protocol, entry, &protocol->given[i], err));
    if (is_continuous(protocol))
        INS_TRY(complete(protocol, 0, err));
    INS_TRY(ins_media_check_thermal(set->media, err));
    INS_TRY(ins_hot_spots_prepare(&protocol->spots, set, pool, err));
    protocol->spots.warming.sonication_count = count;
    protocol->spots.warming.sonications = protocol->shown;
    protocol->spots.warming.method = protocol->heating.other_sound_count ? METHOD OF_OTHER_SOUNDS : METHOD;
    protocol->heating.sonications = protocol->sonications;
    protocol->heating.other_sounds = protocol->losses;
    protocol->heating.cools_on = isnan(protocol->given[count - 1].cooling);
    return INS_OK;
}

/* The heat of a firing is all that is absorbed from the first step on. */
void ins_protocol_describe(const ins_protocol *protocol, ins_request *request)
{
    if (!protocol)
        return;
    request->results |= ins_result_bit("Q_term_all");
    if (protocol->heating.other_sound_count) /* they lie on this grid */
        request->most_points = 0;
    if (!is_continuous(protocol) && request->start == INS_OPEN)
        request->start = 0;
}

ins_status ins_protocol_lay(ins_protocol *protocol, ins_model *model, ins_error *err)
{
    if (!protocol)
        return INS_OK;
    const ins_transducer_set *set = protocol->set;
    ins_heat_model *heating = &protocol->heating;
    ins_domain *box = &protocol->box;
    *box = *set->domain;
    for (int a = 0; a < 3; a++) {
        heating->first[a] = box->inner.first[a];
        heating->size[a] = box->points[a] = box->inner.size[a];
        box->origin[a] = ins_domain_position(set->domain, a, heating->first[a]);
        box->inner.first[a] = box->pml[a] = 0;
    }
    for (int i = 0; i < heating->other_sound_count; i++)
        INS_TRY(ins_other_sound_open(&protocol->sounds[i], set->domain, &protocol->losses[i], err));
    protocol->mark = ins_absorbers_mark(set->media, set->domain);
    ins_thermal_volumes volumes;
    INS_TRY(ins_media_lay_thermal(set->media, box, set->settings->placement.threads, &volumes, err));
    heating->capacity = volumes.capacity;
    memcpy(heating->conductivity, volumes.conductivity, sizeof heating->conductivity);
    heating->perfusion = volumes.perfusion;
    heating->source = volumes.heat_share;
    heating->gas_insulates = model->medium.gas_share.read != NULL;
    model->heating = heating;
    return INS_OK;
}

ins_status ins_protocol_load(ins_protocol *protocol, ins_problem *problem, ins_error *err)
{
    if (!protocol)
        return INS_OK;
    ins_recording *recording = &problem->model.recording;
    recording->wanted[INS_TEMPERATURE_RISE][INS_MAX_ALL] = recording->wanted[INS_CEM43][INS_MEAN_ALL] = true;
    ins_hot_spots_forget(&protocol->spots);
    if (!ins_is_the_source(protocol->set, &problem->request))
        return ins_node_fail(protocol->section, err,
                             "needs the scene's transducers, but another source has replaced them");
    if (is_continuous(protocol))
        return INS_OK;
    if (ins_first_window(&problem->model).first_step > 0)
        return ins_node_fail(
            protocol->section, err,
            "needs the heat of the whole pulse, but the recording starts later; expected no start");
    return complete(protocol, ins_wave_length(protocol->set->wave, problem->defaults, problem->model.dt),
                    err);
}

void ins_protocol_header(const ins_protocol *protocol, ins_header *header)
{
    if (!protocol)
        return;
    ins_hot_spots_header(&protocol->spots, header);
    header->scalars[header->scalar_count++] = protocol->mark;
}

ins_status ins_protocol_warm(ins_protocol *protocol, const ins_problem *problem, const ins_warming **warming,
                             ins_error *err)
{
    *warming = protocol ? &protocol->spots.warming : NULL;
    if (!protocol)
        return INS_OK;
    const ins_model *model = &problem->model;
    const ins_steep_recording *steep = &model->recording.steep;
    protocol->spots.warming.unknown = ins_sim_too_steep(problem->sim) && !steep->heating_holds;
    if (protocol->spots.warming.unknown && !steep->kept) {
        ins_say(problem->settings.log, INS_LOG_WARNING,
                "the protocol's rises and doses are left out, as the grid can miss over half of a steep "
                "wave's heat");
        return INS_OK;
    }
    /* The heating is a mean over the run, and the heat of a firing all goes into its pulse. */
    const double gain = is_continuous(protocol) ? 1
                                                : (double)ins_first_window(model).steps * model->dt /
                                                      protocol->sonications[0].pulse;
    INS_TRY(ins_sim_warm(problem->sim, gain, problem->settings.stop, err));
    INS_TRY(ins_hot_spots_find(&protocol->spots, problem, err));
    const int count = protocol->heating.sonication_count;
    memcpy(protocol->shown, protocol->sonications, (size_t)count * sizeof *protocol->shown);
    if (protocol->heating.cools_on)
        protocol->shown[count - 1].cooling +=
            round(protocol->spots.times[INS_CURVE_SAMPLES - 1] - ins_protocol_duration(&protocol->heating));
    return INS_OK;
}
