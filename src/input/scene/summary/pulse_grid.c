#include "input/scene/summary/pulse_grid.h"

#include "input/scene/summary/drive_pulse.h"
#include "input/scene/summary/edges.h"
#include "problem/defaults.h"
#include "problem/survey.h"

#include <math.h>

#define FAST 1.5 /* bone is over this many times as fast as soft tissue */

/* A short pulse reaches far above its carrier, and its upper part errs at an interface: most of all at gas or
 * a wall, which reflect all of it. The numbers keep the pulse average there within 5 % of a fine grid's. */
ins_status ins_points_for_pulse(const ins_wave *wave, const ins_media *media, const atomic_bool *stop,
                                double *points, ins_error *err)
{
    enum { FOR_ONE_CYCLE = 8, FOR_ABRUPT_CYCLE = 7, FOR_ABRUPT_ECHO = 9, MORE_FOR_FULL_ECHO = 2, MOST = 12 };
    *points = 0;
    if (wave->kind == INS_TONE_WAVE || wave->frequency == 0)
        return INS_OK;
    double slowest, fastest;
    ins_media_speeds(media, &slowest, &fastest);
    const bool full_echo = ins_media_has_silent(media);
    ins_drive_pulse drive;
    INS_TRY(ins_measure_drive(wave, NULL, stop, &drive, err));
    if (drive.pulses == 0)
        return INS_OK;
    const double periods = drive.figures.duration * drive.frequency / drive.pulses;
    const bool echoes = full_echo || fastest > FAST * slowest;
    if (echoes)
        *points = fmin(fmax(round(5 + 3 / periods), INS_POINTS_PER_WAVELENGTH) +
                           (full_echo ? MORE_FOR_FULL_ECHO : 0),
                       MOST);
    else if (periods < 0.7 && slowest < fastest)
        *points = FOR_ONE_CYCLE;
    /* An abrupt burst's start, middle and end each leave their own standing wave. The map of the extremes has
     * the highest of them, so it has kinks, and peaks that are narrower than any wave's. */
    if (drive.abrupt)
        *points = fmax(*points, echoes ? FOR_ABRUPT_ECHO : periods < 1.5 ? FOR_ABRUPT_CYCLE : 0);
    if (wave->kind == INS_BURST_WAVE && wave->cycles < 1) /* its length then sets its band */
        *points = fmax(*points, round(INS_POINTS_PER_WAVELENGTH / wave->cycles));
    /* Samples may oscillate faster than their stated frequency, which the wavelength goes by. */
    *points = floor(fmax(*points, INS_POINTS_PER_WAVELENGTH) * fmax(1, drive.frequency / wave->frequency));
    /* They may also hold a second tone, sweep, or have steep edges. */
    if (wave->kind == INS_SAMPLED_WAVE) {
        *points = fmax(*points, floor((echoes ? 4 : 2.7) * ins_band_edge(wave, stop)));
        INS_TRY(ins_points_for_edges(wave, stop, points, err));
    }
    /* Metal needs its points for most of the band, which in one cycle reaches twice the carrier. */
    *points = fmax(*points, round(ins_media_points_for_metal(media) * fmin(1.25 / periods, 2)));
    return ins_check_stop(stop, err);
}

/* A scanned skull has steps and thin layers. A pulse's extremes cannot be fitted across them as a tone's
 * amplitude is, and at 6 points its peak there can be 7 % low. */
double ins_points_for_scan(const ins_wave *wave, const ins_media *media, int dimensions, double wavelengths)
{
    enum { IN_PLANE = 12, IN_SPACE = 9, MOST_IN_PLANE = 1000000, MOST_IN_SPACE = 50000000 };
    double slowest, fastest;
    ins_media_speeds(media, &slowest, &fastest);
    if (wave->kind == INS_TONE_WAVE || fastest <= FAST * slowest ||
        !ins_media_scan_may_exceed(media, FAST * slowest))
        return 0;
    return dimensions == 3 ? fmin(IN_SPACE, floor(cbrt(MOST_IN_SPACE / wavelengths)))
                           : fmin(IN_PLANE, floor(sqrt(MOST_IN_PLANE / wavelengths)));
}

/* Just before gas the pressure is near 0, and at 6 points it can be 11 % off. */
double ins_points_for_target(const ins_target *target, const ins_media *media, double wavelength)
{
    enum { AT_GAS = 9 };
    const double radius = wavelength / INS_POINTS_PER_WAVELENGTH;
    return target->given && ins_media_gas_near(media, target->position, radius) ? AT_GAS : 0;
}
