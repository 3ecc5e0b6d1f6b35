/* Whether a grid carries its sources. */
#include "problem/parts.h"

#include "base/numbers.h"
#include "problem/survey.h"

/* Points a wavelength. A tone's amplitude is right from the first on, and 5 to 90 % off below it. Behind a
 * face of bone, the error is under 2 % from the last on, and 4 to 12 % on coarser grids. */
#define FEWEST_POINTS 2.75
#define FEWEST_SAFE_POINTS 3.0
#define FEWEST_POINTS_BESIDE_BONE 4.5

/* Shares of a source's energy. */
#define MOST_LOST 0.05
#define MOST_LOST_OF_A_FILE 0.25 /* as a scene gives no peaks without the edges of its waveform */
#define NOTICED 0.03

typedef struct {
    double frequency;
    double lost;  /* the share of the energy that lies above the grid's band */
    double flat;  /* what white noise would lose */
    double sound; /* what is lost and is neither noise nor an impulse; 0 if it is little */
} verdict;

double ins_main_frequency(const ins_request *request)
{
    const ins_drive *drive = ins_first_drive(request);
    if (ins_design_frequency(request) > 0 || !drive)
        return ins_design_frequency(request);
    const ins_spectrum spectrum = ins_spectrum_of_samples(&drive->wave, 1);
    return spectrum.energy > 0 ? ins_spectrum_frequency(&spectrum, ins_sample_rate(&drive->wave, request->dt))
                               : 0;
}

static double share_lost(ins_spectrum spectrum)
{
    return spectrum.energy > 0 ? 1 - spectrum.held / spectrum.energy : 0;
}

static verdict judge_spectrum(ins_spectrum spectrum, double rate, double highest)
{
    return (verdict){ins_spectrum_frequency(&spectrum, rate), share_lost(spectrum), 1 - 2 * highest / rate,
                     0};
}

/* It has one sign, and stands for all that a grid can carry, as an initial pressure does. */
static bool is_impulse(ins_series series)
{
    double sum = 0, size = 0;
    for (int64_t n = 0; n < series.count; n++) {
        sum += series.values[n * series.stride];
        size += fabsf(series.values[n * series.stride]);
    }
    return fabs(sum) > 0.9 * size;
}

/* Noise also fills the top third of the samples' own band, and thrice as much is allowed for. A recording or
 * a gradient may hold all that the grid carries along a diagonal of its fastest part. */
static verdict judge_samples(const ins_problem *problem, const ins_drive *drive, double highest)
{
    const ins_wave *wave = &drive->wave;
    const ins_request *request = &problem->request;
    const double rate = ins_sample_rate(wave, problem->model.dt), width = rate / (2 * highest);
    verdict found = judge_spectrum(ins_spectrum_of_samples(wave, width), rate, highest);
    if (found.lost <= MOST_LOST || is_impulse(ins_loudest_series(wave)))
        return found;
    const double reach = sqrt(ins_dimensions(&problem->model)) * request->fastest / request->slowest;
    found.sound = share_lost(ins_spectrum_of_samples(wave, width / reach)) -
                  9 * found.flat * share_lost(ins_spectrum_of_samples(wave, 1.5));
    return found;
}

/* A longer burst loses less than the longest that is tried. */
static verdict judge_burst(const ins_problem *problem, ins_wave wave, double highest)
{
    enum { SAMPLES_A_CYCLE = 16, MOST_CYCLES = 32 };
    float samples[SAMPLES_A_CYCLE * MOST_CYCLES + 1];
    wave.cycles = fmin(wave.cycles, MOST_CYCLES);
    const double rate = SAMPLES_A_CYCLE * wave.frequency / fmin(wave.cycles, 1);
    wave.samples = samples;
    wave.columns = 1;
    wave.sample_count = (int64_t)(SAMPLES_A_CYCLE * fmax(wave.cycles, 1)) + 1;
    for (int n = 0; n < wave.sample_count; n++)
        samples[n] = (float)ins_wave_at(&wave, problem->defaults, n / rate, problem->defaults->carrier_phase);
    const double lost = share_lost(ins_spectrum_of_samples(&wave, rate / (2 * highest)));
    return (verdict){wave.frequency, lost, 0, lost};
}

ins_status ins_check_resolution(const ins_problem *problem, double slowest, ins_error *err)
{
    const ins_request *request = &problem->request;
    const ins_drive *drive = ins_first_drive(request);
    const double highest = ins_highest_frequency(&problem->model, slowest);
    const bool sampled = !drive || drive->wave.kind == INS_SAMPLED_WAVE;
    const verdict found = !drive    ? judge_spectrum(ins_spectrum_of_sources(&problem->model, highest),
                                                     1 / problem->model.dt, highest)
                          : sampled ? judge_samples(problem, drive, highest)
                          : drive->wave.kind == INS_BURST_WAVE
                              ? judge_burst(problem, drive->wave, highest)
                              : (verdict){.frequency = drive->wave.frequency};
    const double points = 2 * highest / found.frequency;
    /* Noise or an impulse has much of its energy beyond any grid, and is still a fair source. */
    if (sampled ? points <= 2 && found.lost > fmax(0.75, (1 + found.flat) / 2) && !request->keep_steep
                : points < 0.999 * FEWEST_POINTS)
        return ins_object(
            problem, INS_ITEM_SPACING, err,
            "has %.3g points a wavelength at %.4g MHz and %.5g m/s; expected at least %g, and better 6",
            points, 1e-6 * found.frequency, slowest, FEWEST_POINTS);
    ins_error cause;
    ins_explain(&cause, "holds waves up to %.4g MHz, and %.0f %% of the source's energy lies above that",
                1e-6 * highest, 100 * found.lost);
    if (found.sound > (sampled && request->kind == INS_FROM_SCENE ? MOST_LOST_OF_A_FILE : MOST_LOST) &&
        !request->keep_steep)
        return ins_object(problem, INS_ITEM_SPACING, err,
                          "%s; expected a finer grid or a smoother source. %s sends only what the grid holds",
                          cause.message, ins_option_text(problem, "--keep_steep"));
    const bool contrast = request->fastest > 1.5 * slowest;
    if (points > 2 && points < 0.99 * (contrast ? FEWEST_POINTS_BESIDE_BONE : FEWEST_SAFE_POINTS))
        ins_warn(problem, INS_ITEM_SPACING,
                 "has only %.3g points a wavelength at %.4g MHz and %.5g m/s; 6 are safer", points,
                 1e-6 * found.frequency, slowest);
    else if (found.lost > NOTICED)
        ins_warn(problem, INS_ITEM_SPACING, "%s", cause.message);
    return INS_OK;
}
