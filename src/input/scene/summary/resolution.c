#include "input/scene/summary/resolution.h"

#include "input/scene/summary/edges.h"
#include "problem/defaults.h"
#include "problem/survey.h"

#include <math.h>

#define FAST 1.5 /* bone is over this many times as fast as soft tissue */
enum { FINE = 9, FINEST = 12 };

/* A spacing of the usual grid. */
static double near_distance(const ins_transducer_set *set)
{
    double slowest, fastest;
    ins_media_speeds(set->media, &slowest, &fastest);
    return set->wave->frequency > 0 ? slowest / set->wave->frequency / INS_POINTS_PER_WAVELENGTH : 0;
}

bool ins_is_target_at_gas(const ins_transducer_set *set)
{
    return set->target.given && ins_media_gas_near(set->media, set->target.position, near_distance(set));
}

static bool is_at_interface(const ins_transducer_set *set, const double position[3])
{
    const uint64_t near = ins_media_near(set->media, position, near_distance(set));
    return near & (near - 1);
}

static bool touches_interface(const ins_transducer_set *set)
{
    bool touches = false;
    for (const ins_transducer *each = set->transducers; each < set->transducers + set->count; each++)
        for (int e = 0; e < each->count && !each->searched && !touches; e++)
            touches = is_at_interface(set, each->elements[e].frame.origin);
    return touches;
}

/* A short pulse reaches far above its carrier, and its upper part errs at an interface: most of all at gas or
 * a wall, which reflect all of it. Any pulse's extremes have half the wavelength, and cannot be fitted across
 * bone or a transducer as a tone's amplitude is. Those of an abrupt burst have kinks too, since its start,
 * middle and end each leave their own standing wave. */
static double points_for_pulse(const ins_transducer_set *set, const ins_drive_pulse *drive, bool echoes)
{
    enum { FOR_ABRUPT_CYCLE = 7, FOR_SLOPE = 16, MORE_FOR_FULL_ECHO = 2 };
    const double periods = ins_pulse_periods(drive);
    double slowest, fastest;
    ins_media_speeds(set->media, &slowest, &fastest);
    if (drive->abrupt && set->target.given && is_at_interface(set, set->target.position))
        return ins_is_target_at_gas(set) ? FOR_SLOPE : FINEST;
    /* In a plane it costs little to follow the steps of a scanned skull. */
    if (echoes && set->domain->dimensions < 3 && ins_media_scan_may_exceed(set->media, FAST * slowest))
        return FINEST;
    if (echoes)
        return fmin(
            fmax(round(5 + 3 / periods) + MORE_FOR_FULL_ECHO * ins_media_has_silent(set->media), FINE),
            FINEST);
    if (slowest < fastest && (drive->abrupt || periods < INS_PERIODS_OF_ONE_CYCLE))
        return FINE;
    return drive->abrupt && periods < 1.5 ? FOR_ABRUPT_CYCLE : INS_POINTS_PER_WAVELENGTH;
}

ins_status ins_points_for_figures(const ins_transducer_set *set, const ins_drive_pulse *drive, double *points,
                                  ins_error *err)
{
    const ins_wave *wave = set->wave;
    const atomic_bool *stop = set->settings->stop;
    double slowest, fastest;
    ins_media_speeds(set->media, &slowest, &fastest);
    const bool echoes = ins_media_has_silent(set->media) || fastest > FAST * slowest;
    /* Both may put a figure near a node: that of the target, or of the water behind a transducer. */
    *points =
        ins_is_target_at_gas(set) || (echoes && touches_interface(set)) ? FINE : INS_POINTS_PER_WAVELENGTH;
    if (wave->kind == INS_TONE_WAVE || drive->pulses == 0)
        return INS_OK;
    *points = fmax(*points, points_for_pulse(set, drive, echoes));
    if (wave->kind == INS_BURST_WAVE && wave->cycles < 1) /* its length then sets its band */
        *points = fmax(*points, round(INS_POINTS_PER_WAVELENGTH / wave->cycles));
    /* Samples may oscillate faster than their stated frequency, which the wavelength goes by. */
    *points = floor(*points * fmax(1, drive->frequency / wave->frequency));
    /* They may also hold a second tone, sweep, or have steep edges. */
    if (wave->kind == INS_SAMPLED_WAVE) {
        *points = fmax(*points, floor((echoes ? 4 : 2.7) * ins_band_edge(wave, stop)));
        INS_TRY(ins_points_for_edges(wave, stop, points, err));
    }
    /* Metal needs its points for most of the band. One cycle, or an abrupt end, makes a plate ring far above
     * the carrier. */
    const double band = fmin(drive->abrupt ? INFINITY : 1.2 / ins_pulse_periods(drive), 1.8);
    *points = fmax(*points, round(band * ins_media_points_for_metal(set->media)));
    return ins_check_stop(stop, err);
}
