#include "input/scene/summary/pulse_grid.h"

#include "input/scene/summary/edges.h"
#include "problem/defaults.h"
#include "problem/survey.h"

#include <math.h>

#define FAST 1.5 /* bone is over this many times as fast as soft tissue */

/* A short pulse reaches far above its carrier, and its upper part errs at an interface: most of all at gas or
 * a wall, which reflect all of it. Any pulse's extremes have half the wavelength, and cannot be fitted across
 * bone or a transducer as a tone's amplitude is. validation/peaks.py tries the numbers. */
ins_status ins_points_for_pulse(const ins_wave *wave, const ins_drive_pulse *drive, const ins_media *media,
                                int dimensions, const atomic_bool *stop, double *points, ins_error *err)
{
    enum { FOR_ABRUPT_CYCLE = 7, FOR_ONE_CYCLE = 8, FOR_ECHO = 9, MORE_FOR_FULL_ECHO = 2, MOST = 12 };
    *points = INS_POINTS_PER_WAVELENGTH;
    if (drive->pulses == 0)
        return INS_OK;
    double slowest, fastest;
    ins_media_speeds(media, &slowest, &fastest);
    const bool full_echo = ins_media_has_silent(media), echoes = full_echo || fastest > FAST * slowest;
    const double periods = ins_pulse_periods(drive);
    /* In a plane it costs little to follow the steps of a scanned skull. */
    if (echoes && dimensions < 3 && ins_media_scan_may_exceed(media, FAST * slowest))
        *points = MOST;
    else if (echoes)
        *points = fmin(fmax(round(5 + 3 / periods) + (full_echo ? MORE_FOR_FULL_ECHO : 0), FOR_ECHO), MOST);
    else if (periods < INS_PERIODS_OF_ONE_CYCLE && slowest < fastest)
        *points = FOR_ONE_CYCLE;
    else if (drive->abrupt && periods < 1.5)
        *points = FOR_ABRUPT_CYCLE;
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
    const double band = fmin(drive->abrupt ? INFINITY : 1.2 / periods, 1.8);
    *points = fmax(*points, round(band * ins_media_points_for_metal(media)));
    return ins_check_stop(stop, err);
}

/* Just before gas the pressure is near 0, and at 6 points it can be 11 % off. */
double ins_points_for_target(const ins_target *target, const ins_media *media, double wavelength)
{
    enum { AT_GAS = 9 };
    const double radius = wavelength / INS_POINTS_PER_WAVELENGTH;
    return target->given && ins_media_gas_near(media, target->position, radius) ? AT_GAS : 0;
}
