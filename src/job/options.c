#include "job/options.h"

#include "base/numbers.h"
#include "base/os/parallel.h"
#include "base/text.h"
#include "model/validate.h"

#include <errno.h>
#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_THREADS = 1024 };

typedef enum { SWITCH, RESULT, PATH, TEXT, NUMBER, REAL, ARCHITECTURE, CHOICE } option_kind;

typedef struct {
    ins_option about; /* a CHOICE lists its words in `value`, between bars */
    option_kind kind;
    size_t offset;
    int64_t least, most; /* a REAL lies strictly between them */
} option;

#define AT(member) offsetof(ins_options, member)
#define FILES "Files"
#define DEVICE "Device"
#define RESULTS "Results (--p_raw if none is named)"
#define SAMPLING "Sampling"
#define PHYSICS "Physics"
#define CHECKPOINTS "Checkpoints"
#define LOG "Log"
/* k-Wave's solvers have the first kind too. */
#define RECORD(name, letter, help)                                                                           \
    {                                                                                                        \
        {name, NULL, help, RESULTS, letter, true}, RESULT, AT(results), 0, 0                                 \
    }
#define ANSWER(name, help)                                                                                   \
    {                                                                                                        \
        {name, NULL, help, RESULTS, 0, false}, RESULT, AT(results), 0, 0                                     \
    }

/* clang-format off */
static const option table[] = {
    {{"input", "FILE", "k-Wave input file", FILES, 'i', false}, PATH, AT(input), 0, 0},
    {{"scene", "FILE", "a scene, in place of an input file", FILES, 0, false}, PATH, AT(scene), 0, 0},
    {{"scene_text", "YAML", "a scene as text", FILES, 0, false}, TEXT, AT(scene_text), 0, 0},
    {{"transducer_changes", "YAML", "keys that replace those of a scene's transducers", FILES, 0, false},
     TEXT, AT(transducer_changes), 0, 0},
    {{"transmission", "N", "run only this one of a scene's transmissions, from 1", FILES, 0, false},
     NUMBER, AT(transmission), 1, INT32_MAX},
    {{"points_per_wavelength", "N", "the grid of a scene that leaves it open", FILES, 0, false},
     NUMBER, AT(points_per_wavelength), 6, 10000},
    {{"export", NULL, "only write the scene as a k-Wave input file", FILES, 0, false}, SWITCH, AT(export), 0, 0},
    {{"output", "FILE", "output file", FILES, 'o', false}, PATH, AT(output), 0, 0},
    {{"report", "FILE", "a scene's report, as an HTML page with JSON beside it", FILES, 0, false},
     PATH, AT(report), 0, 0},
    {{"compression", "N", "deflate level of the output, 0 to 9 (default 0)", FILES, 'c', false},
     NUMBER, AT(compression), 0, 9},
    {{"copy_sensor_mask", NULL, "copy the sensor mask to the output", FILES, 0, true},
     SWITCH, AT(copy_sensor_mask), 0, 0},

    {{"device", "auto|cpu|gpu", "where to run; auto prefers a usable GPU", DEVICE, 0, false},
     CHOICE, AT(device), 0, 0},
    {{"gpu", "N", "which GPU, from 0 (default: the first usable)", DEVICE, 'g', false},
     NUMBER, AT(gpu), 0, INT32_MAX},
    {{"threads", "N", "CPU threads (default: OMP_NUM_THREADS, or all)", DEVICE, 't', false},
     NUMBER, AT(threads), 1, INT64_MAX},
    {{"kernels_for", "sm_XY", "only fill the kernel cache, for such a GPU", DEVICE, 0, false},
     ARCHITECTURE, AT(kernels_for), 10, 999},
    {{"cuda_aware_mpi", NULL, "insonify-mpi: hand GPU memory straight to MPI", DEVICE, 0, false},
     SWITCH, AT(cuda_aware_mpi), 0, 0},

    RECORD("p_raw", 'p', "pressure on the sensors, at each step"),
    RECORD("p_rms", 0, "its root mean square"),
    RECORD("p_max", 0, "its maximum"),
    RECORD("p_min", 0, "its minimum"),
    RECORD("p_max_all", 0, "maximum pressure on the whole grid"),
    RECORD("p_min_all", 0, "minimum pressure on the whole grid"),
    RECORD("p_final", 0, "last pressure on the whole grid"),
    RECORD("u_raw", 'u', "velocity on the sensors, at each step; staggered for -i"),
    RECORD("u_rms", 0, "its root mean square"),
    RECORD("u_max", 0, "its maximum"),
    RECORD("u_min", 0, "its minimum"),
    RECORD("u_max_all", 0, "maximum velocity on the whole grid"),
    RECORD("u_min_all", 0, "minimum velocity on the whole grid"),
    RECORD("u_final", 0, "last velocity on the whole grid"),
    RECORD("u_non_staggered_raw", 0, "as --u_raw, but moved onto the grid points"),
    ANSWER("p_amp", "amplitude and phase at --frequency, on the sensors"),
    ANSWER("p_amp_all", "the same on the whole grid"),
    ANSWER("I_avg", "mean intensity on the sensors, in W/m^2"),
    ANSWER("I_avg_all", "the same on the whole grid"),
    ANSWER("Q_term", "mean absorbed power on the sensors, in W/m^3"),
    ANSWER("Q_term_all", "the same on the whole grid"),
    ANSWER("I_pulse", "pulse intensity integral on the sensors, in J/m^2"),
    ANSWER("I_pulse_all", "the same on the whole grid"),
    ANSWER("Q_pulse", "energy absorbed from a pulse on the sensors, in J/m^3"),
    ANSWER("Q_pulse_all", "the same on the whole grid"),

    {{"sampling_start", "N", "first sampled step, from 1 (default 1)", SAMPLING, 's', false},
     NUMBER, AT(sampling_start), 1, INS_MAX_STEPS},
    {{"benchmark", "N", "run N steps in place of the file's Nt", SAMPLING, 0, true},
     NUMBER, AT(benchmark), 1, INS_MAX_STEPS},
    {{"frequency", "HZ", "frequency of the source, for amplitudes and means", SAMPLING, 0, false},
     REAL, AT(frequency), 0, INT64_MAX},
    {{"harmonics", "N", "amplitudes of the first N harmonics (default 1)", SAMPLING, 0, false},
     NUMBER, AT(harmonics), 1, INS_MAX_HARMONICS},
    {{"until_steady", "TOL", "stop once the amplitude changes by less than TOL", SAMPLING, 0, false},
     REAL, AT(until_steady), 0, 1},
    {{"receive_frequency", "HZ", "pass the series of p through a band around HZ", SAMPLING, 0, false},
     REAL, AT(receive_frequency), 0, INT64_MAX},
    {{"receive_bandwidth", "SHARE", "that band's width at -6 dB, as a share of HZ", SAMPLING, 0, false},
     REAL, AT(receive_bandwidth), 0, 2},

    {{"method", "auto|stepping|steady", "time stepping, or the steady solver for a tone", PHYSICS, 0, false},
     CHOICE, AT(method), 0, 0},
    {{"alpha_mode", "full|no_dispersion|no_absorption|relaxation|compensate", "how loss is modelled", PHYSICS, 0,
      false},
     CHOICE, AT(alpha_mode), 0, 0},
    {{"alpha_cutoff", "HZ", "compensate fades out from half this frequency up to it", PHYSICS, 0, false},
     REAL, AT(alpha_cutoff), 0, INT64_MAX},
    {{"keep_steep", NULL, "give the grid's own extremes and heating at a shock", PHYSICS, 0, false},
     SWITCH, AT(keep_steep), 0, 0},

    {{"checkpoint_file", "FILE", "where to pause; the same command resumes", CHECKPOINTS, 0, true},
     PATH, AT(checkpoint_file), 0, 0},
    {{"checkpoint_interval", "N", "pause after N seconds", CHECKPOINTS, 0, true},
     NUMBER, AT(checkpoint_interval), 1, INT64_MAX},
    {{"checkpoint_timesteps", "N", "pause after N steps", CHECKPOINTS, 0, true},
     NUMBER, AT(checkpoint_timesteps), 1, INT64_MAX},

    {{"verbose", "N", "detail of the log, 0 to 2 (default 0)", LOG, 0, true}, NUMBER, AT(verbose), 0, 2},
    {{"progress_interval", "N", "percent between lines of progress (default 5)", LOG, 'r', false},
     NUMBER, AT(progress_interval), 1, 100},
};
/* clang-format on */

const ins_option *ins_option_at(int index)
{
    return index >= 0 && index < INS_COUNT(table) ? &table[index].about : NULL;
}

ins_options ins_options_default(void)
{
    return (ins_options){.device = INS_DEVICE_AUTO, .gpu = -1, .harmonics = 1, .progress_interval = 5};
}

void ins_options_free(ins_options *options)
{
    for (const option *row = table; row < table + INS_COUNT(table); row++)
        if (row->kind == PATH || row->kind == TEXT)
            free(*(char **)((char *)options + row->offset));
}

/* The option's name goes before the message. */
static ins_status refuse(const char *value, const char *wanted, ins_error *err)
{
    return value ? ins_fail(err, INS_EINPUT, "is \"%.200s\"; expected %s", value, wanted)
                 : ins_fail(err, INS_EINPUT, "has no value; expected %s", wanted);
}

static ins_status set_switch(const char *value, bool *on, ins_error *err)
{
    if (value && strcmp(value, "0") != 0 && strcmp(value, "1") != 0)
        return refuse(value, "0, 1 or no value", err);
    *on = !value || *value == '1';
    return INS_OK;
}

static ins_status set_text(const option *row, const char *value, char **text, ins_error *err)
{
    if (!value || !*value || (row->kind == PATH && *value == '-'))
        return refuse(value, row->kind == PATH ? "a file name, which does not start with -" : "text", err);
    char *copy = malloc(strlen(value) + 1);
    if (!copy)
        return ins_fail(err, INS_ENOMEM, "does not fit in memory");
    free(*text);
    *text = memcpy(copy, value, strlen(value) + 1);
    return INS_OK;
}

static ins_status set_number(const option *row, const char *value, int64_t *number, ins_error *err)
{
    char *end = NULL;
    errno = 0;
    const int64_t parsed = value ? strtoll(value, &end, 10) : 0;
    if (end != value && !*end && !errno && parsed >= row->least && parsed <= row->most) {
        *number = parsed;
        return INS_OK;
    }
    ins_text wanted;
    if (row->most == INT64_MAX)
        snprintf(wanted.text, sizeof wanted.text, "a whole number of %" PRId64 " or more", row->least);
    else
        snprintf(wanted.text, sizeof wanted.text, "a whole number from %" PRId64 " to %" PRId64, row->least,
                 row->most);
    return refuse(value, wanted.text, err);
}

static ins_status set_real(const option *row, const char *value, double *real, ins_error *err)
{
    char *end = NULL;
    const double parsed = value ? strtod(value, &end) : 0;
    if (end != value && !*end && parsed > (double)row->least && parsed < (double)row->most) {
        *real = parsed;
        return INS_OK;
    }
    ins_text wanted;
    if (row->most == INT64_MAX)
        snprintf(wanted.text, sizeof wanted.text, "a number above %" PRId64 ", with no unit", row->least);
    else
        snprintf(wanted.text, sizeof wanted.text, "a number between %" PRId64 " and %" PRId64, row->least,
                 row->most);
    return refuse(value, wanted.text, err);
}

static ins_status set_architecture(const option *row, const char *value, int64_t *number, ins_error *err)
{
    const char *digits = value && strncmp(value, "sm_", 3) == 0 ? value + 3 : value;
    if (set_number(row, digits, number, NULL) == INS_OK)
        return INS_OK;
    return refuse(value, "a GPU architecture, such as sm_90", err);
}

static ins_status set_choice(const option *row, const char *value, int64_t *choice, ins_error *err)
{
    const char *word = row->about.value;
    for (int64_t index = 0; value && *word; index++) {
        const size_t length = strcspn(word, "|");
        if (strlen(value) == length && memcmp(word, value, length) == 0) {
            *choice = index;
            return INS_OK;
        }
        word += length + (word[length] == '|');
    }
    return refuse(value, row->about.value, err);
}

static size_t offset_of(const option *row)
{
    int flag = 0;
    while (row->kind == RESULT && strcmp(ins_result_flag(flag), row->about.name) != 0)
        flag++;
    return row->offset + (size_t)flag * sizeof(bool);
}

static ins_status find_option(const char *name, const option **row, ins_error *err)
{
    for (*row = table; *row < table + INS_COUNT(table); ++*row)
        if (strcmp(name, (*row)->about.name) == 0)
            return INS_OK;
    return ins_fail(err, INS_EINPUT, "there is no option \"%.200s\"", name);
}

static ins_status set_member(const option *row, const char *value, void *member, ins_error *err)
{
    switch (row->kind) {
    case SWITCH:
    case RESULT: return set_switch(value, member, err);
    case PATH:
    case TEXT: return set_text(row, value, member, err);
    case NUMBER: return set_number(row, value, member, err);
    case REAL: return set_real(row, value, member, err);
    case ARCHITECTURE: return set_architecture(row, value, member, err);
    default: return set_choice(row, value, member, err);
    }
}

ins_status ins_options_set(ins_options *options, const char *name, const char *value, ins_error *err)
{
    const option *row;
    INS_TRY(find_option(name, &row, err));
    const ins_status status = set_member(row, value, (char *)options + offset_of(row), err);
    if (status != INS_OK && err && options->as_flags && row->about.letter)
        ins_explain(err, "-%c or --%s %s", row->about.letter, name, err->message);
    else if (status != INS_OK && err)
        ins_explain(err, "%s%s %s", options->as_flags ? "--" : "", name, err->message);
    return status;
}

ins_status ins_options_reset(ins_options *options, const char *name, ins_error *err)
{
    const ins_options defaults = ins_options_default();
    const option *row;
    INS_TRY(find_option(name, &row, err));
    void *member = (char *)options + offset_of(row);
    const bool is_text = row->kind == PATH || row->kind == TEXT;
    if (is_text)
        free(*(char **)member);
    const size_t size = is_text                                      ? sizeof(char *)
                        : row->kind == SWITCH || row->kind == RESULT ? sizeof(bool)
                                                                     : sizeof(int64_t);
    memcpy(member, (const char *)&defaults + offset_of(row), size);
    return INS_OK;
}

/* `given` is the first of the parameters. */
static ins_status check_in_memory(const ins_options *options, ins_given_id given, ins_error *err)
{
    if (given < GIVEN_P0 && ins_options_name_a_file(options))
        return ins_fail(err, INS_EINPUT,
                        "%s cannot be changed in a model from a file or a scene; p0, the source and the "
                        "sensors can",
                        ins_given_name(given));
    const char *of_files = options->checkpoint_file                     ? "checkpoint_file"
                           : options->copy_sensor_mask                  ? "copy_sensor_mask"
                           : options->export                            ? "export"
                           : options->kernels_for && options->in_memory ? "kernels_for"
                                                                        : NULL;
    if (of_files && (given < GIVEN_COUNT || options->in_memory))
        return ins_fail(err, INS_EINPUT, "%s cannot be used with %s", of_files,
                        options->in_memory ? "results in memory" : ins_given_name(given));
    return INS_OK;
}

ins_status ins_options_check(const ins_options *options, ins_error *err)
{
    const ins_given_id given =
        options->parameters ? ins_first_given(options->parameters, 0, GIVEN_COUNT) : GIVEN_COUNT;
    INS_TRY(check_in_memory(options, given, err));
    const char *dashes = options->as_flags ? "--" : "";
    const int inputs = !!options->input + !!options->scene + !!options->scene_text;
    if (inputs == 0 && given == GIVEN_COUNT && !options->in_memory)
        return ins_fail(err, INS_EINPUT, "no input file is named; expected %s",
                        options->as_flags ? "-i FILE" : "input, scene or parameters");
    if (inputs > 1)
        return ins_fail(err, INS_EINPUT, "more than one input file or scene is given; expected one");
    if (options->input ? options->export : options->copy_sensor_mask)
        return ins_fail(err, INS_EINPUT, "%s%s", dashes,
                        options->input ? "export needs a scene"
                                       : "copy_sensor_mask needs an input file; a scene has no mask");
    const char *of_scenes = options->report                  ? "report"
                            : options->transducer_changes    ? "transducer_changes"
                            : options->transmission          ? "transmission"
                            : options->points_per_wavelength ? "points_per_wavelength"
                                                             : NULL;
    if (of_scenes && !options->scene && !options->scene_text)
        return ins_fail(err, INS_EINPUT, "%s%s needs a scene", dashes, of_scenes);
    if (!options->output && !options->kernels_for && !options->in_memory && !options->dry_run)
        return ins_fail(err, INS_EINPUT, "no output file is named; expected %s",
                        options->as_flags ? "-o FILE" : "output");
    const bool limited = options->checkpoint_interval || options->checkpoint_timesteps;
    if (limited && !options->checkpoint_file)
        return ins_fail(err, INS_EINPUT, "%scheckpoint_%s needs %scheckpoint_file", dashes,
                        options->checkpoint_interval ? "interval" : "timesteps", dashes);
    if (!limited && options->checkpoint_file)
        return ins_fail(err, INS_EINPUT,
                        "%scheckpoint_file needs %scheckpoint_interval or %scheckpoint_timesteps", dashes,
                        dashes, dashes);
    return INS_OK;
}

/* Results add up; otherwise a flag that was given wins, and messages then name the flag. */
void ins_options_describe(const ins_options *options, ins_request *request)
{
    for (int flag = 0; flag < INS_RESULT_FLAGS; flag++)
        request->results |= (uint32_t)options->results[flag] << flag;
    if (options->export) {
        request->method = INS_METHOD_STEPPING;
        request->exported = true;
        request->steady_tolerance = 0;
    } else if (options->method != INS_METHOD_AUTO) {
        request->method = (ins_method)options->method;
        request->names[INS_ITEM_METHOD] = (ins_item_name){0};
    }
    if (options->sampling_start) {
        request->first_step = options->sampling_start - 1;
        request->names[INS_ITEM_START] = (ins_item_name){0};
    }
    request->step_limit = options->benchmark;
    request->frequency = options->frequency;
    request->harmonics = (int)options->harmonics;
    if (options->until_steady > 0)
        request->steady_tolerance = options->until_steady;
    if (options->receive_frequency > 0)
        request->band.frequency = options->receive_frequency;
    if (options->receive_bandwidth > 0)
        request->band.fraction = options->receive_bandwidth;
    request->compensate = options->alpha_mode == INS_COMPENSATE;
    request->alpha_cutoff = options->alpha_cutoff;
    request->keep_steep = options->keep_steep;
    const bool grid_given = options->points_per_wavelength && !options->refinements;
    if (grid_given || options->refinements >= INS_MOST_REFINEMENTS || options->sampling_start ||
        options->benchmark)
        request->most_points = 0;
    request->relaxation = options->alpha_mode == INS_RELAXED;
    request->no_dispersion |= options->alpha_mode == INS_NO_DISPERSION;
    request->no_absorption |= options->alpha_mode == INS_NO_ABSORPTION;
}

ins_placement ins_options_placement(const ins_options *options)
{
    const int threads = options->threads ? (int)ins_min(options->threads, MAX_THREADS)
                        : options->ranks ? options->ranks->threads
                                         : ins_default_threads();
    return (ins_placement){(ins_device_choice)options->device, (int)options->gpu, threads};
}
