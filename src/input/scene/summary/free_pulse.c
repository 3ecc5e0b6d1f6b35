#include "input/scene/summary/free_pulse.h"

#include "base/numbers.h"
#include "problem/wave.h"

#include <stdlib.h>
#include <string.h>

/* Lengths are in samples. A pulse of more cycles keeps its waveform. */
enum {
    MOST_CYCLES = 64,
    LEAD = 2 * INS_PULSE_SAMPLES, /* of the filter */
    TAIL = 3 * INS_PULSE_SAMPLES, /* of a half derivative */
    LONGEST = LEAD + MOST_CYCLES * INS_PULSE_SAMPLES + TAIL,
    ARRIVALS = 128 * INS_PULSE_SAMPLES
};

/* Pairs are complex numbers, and the pressure is the imaginary part of `drive` convolved with `response`. */
struct ins_free_pulse {
    const ins_transducer_set *set;
    bool planar;
    double rate;
    int length;
    float drive[LONGEST][2]; /* the derivative of the burst; in 2D, half of one */
    float response[ARRIVALS][2];
    float pressure[ARRIVALS + LONGEST];
};

/* A burst has a part in cos and one in sin, which an element's phase mixes. Samples take no phase. */
static double drive_at(const ins_outcome *outcome, const ins_sinc_kernel *kernel, int part, double time)
{
    const ins_wave *wave = outcome->set->wave;
    if (wave->kind == INS_BURST_WAVE)
        return ins_wave_at(wave, outcome->problem->defaults, time, -part * INS_PI / 2);
    const ins_series samples = {wave->samples, wave->sample_count, 1};
    return part ? ins_series_at(&samples, kernel, (outcome->exposure.drive.start + time) * wave->sample_rate,
                                1)
                : 0;
}

/* Without what the grid cannot carry: the derivative of an abrupt start is sharper than that. */
static void fill_drive(ins_free_pulse *pulse, const ins_outcome *outcome)
{
    const ins_transducer_set *set = pulse->set;
    const double speed = ins_transducer_fluid(set, set->transducers).speed;
    const double width = fmax(1, pulse->rate * set->domain->spacing / speed);
    const ins_series burst = {pulse->pressure, pulse->length, 1};
    ins_sinc_kernel kernel;
    ins_kernel_fill(&kernel);
    for (int part = 0; part < 2; part++) {
        for (int n = 0; n < pulse->length; n++)
            pulse->pressure[n] = n < pulse->length - LEAD - TAIL + 1
                                     ? (float)drive_at(outcome, &kernel, part, n / pulse->rate)
                                     : 0;
        for (int n = 0; n < pulse->length; n++)
            pulse->drive[n][part] = (float)ins_series_at(&burst, &kernel, n - LEAD, width);
    }
}

/* Grunwald and Letnikov's derivative, in place. */
static void differentiate(ins_free_pulse *pulse, double order)
{
    for (int n = pulse->length - 1; n >= 0; n--) {
        double sum[2] = {0}, weight = pow(pulse->rate, order);
        for (int k = 0; k <= n && weight != 0; k++) {
            for (int part = 0; part < 2; part++)
                sum[part] += weight * pulse->drive[n - k][part];
            weight *= (k - order) / (k + 1);
        }
        for (int part = 0; part < 2; part++)
            pulse->drive[n][part] = (float)sum[part];
    }
}

ins_status ins_free_pulse_create(const ins_outcome *outcome, ins_free_pulse **out, ins_error *err)
{
    const ins_wave *wave = outcome->set->wave;
    *out = NULL;
    const double cycles =
        wave->kind == INS_BURST_WAVE ? wave->cycles : outcome->exposure.drive.length * wave->frequency;
    if (wave->kind == INS_TONE_WAVE || cycles > MOST_CYCLES)
        return INS_OK;
    ins_free_pulse *pulse = *out = malloc(sizeof *pulse);
    if (!pulse)
        return ins_fail(err, INS_ENOMEM, "too little memory for the pulse in free water");
    pulse->set = outcome->set;
    pulse->planar = outcome->set->domain->dimensions == 2 && !outcome->set->domain->axisymmetric;
    pulse->rate = INS_PULSE_SAMPLES * wave->frequency;
    pulse->length = LEAD + (int)(cycles * INS_PULSE_SAMPLES) + TAIL;
    fill_drive(pulse, outcome);
    differentiate(pulse, pulse->planar ? 0.5 : 1);
    return INS_OK;
}

/* One element's paths to a point. */
typedef struct {
    ins_free_pulse *pulse;
    const double *point;
    double speed;
    double start; /* of the element's signal, in samples of the response */
    double strength[2];
} paths;

/* A patch gives s'(t - r / c) / (2 pi c r) for its area, and in 2D the root of that factor for its length. */
static void add_path(void *context, const double position[3], double size)
{
    const paths *from = context;
    const double r = ins_distance(position, from->point), spreading = 1 / (2 * INS_PI * from->speed * r);
    const double gain = size * (from->pulse->planar ? sqrt(spreading) : spreading);
    const double arrival = from->start + r / from->speed * from->pulse->rate;
    if (!(arrival >= 0 && arrival < ARRIVALS - 1))
        return;
    const int n = (int)arrival;
    for (int part = 0; part < 2; part++) {
        from->pulse->response[n][part] += (float)((n + 1 - arrival) * gain * from->strength[part]);
        from->pulse->response[n + 1][part] += (float)((arrival - n) * gain * from->strength[part]);
    }
}

/* The response is centred on the leading transducer's first element. What misses it is another pulse. */
static void find_response(ins_free_pulse *pulse, const ins_transducer *leading, const double position[3])
{
    const ins_transducer_set *set = pulse->set;
    const double middle = leading->elements->delay + ins_distance(leading->elements->frame.origin, position) /
                                                         ins_transducer_fluid(set, leading).speed;
    memset(pulse->response, 0, sizeof pulse->response);
    for (const ins_transducer *each = set->transducers; each < set->transducers + set->count; each++) {
        const double speed = ins_transducer_fluid(set, each).speed;
        for (const ins_element *element = each->elements; element < each->elements + each->count; element++) {
            paths from = {
                pulse,
                position,
                speed,
                ARRIVALS / 2.0 + (element->delay - middle) * pulse->rate,
                {element->amplitude * cos(element->phase), element->amplitude * sin(element->phase)}};
            const double spacing =
                fmax(speed / set->wave->frequency / 4, fmax(element->outer, element->height / 2) / 1000);
            if (element->amplitude != 0)
                ins_element_visit(element, pulse->planar ? INS_IN_PLANE : INS_IN_SPACE, spacing, add_path,
                                  &from);
        }
    }
}

ins_pulse_figures ins_free_pulse_at(ins_free_pulse *pulse, const ins_transducer *leading,
                                    const double position[3])
{
    find_response(pulse, leading, position);
    memset(pulse->pressure, 0, sizeof pulse->pressure);
    int first = -1, end = 0;
    for (int m = 0; m < ARRIVALS; m++) {
        const float real = pulse->response[m][0], imaginary = pulse->response[m][1];
        if (real == 0 && imaginary == 0)
            continue;
        first = first < 0 ? m : first;
        end = m + pulse->length;
        for (int n = 0; n < pulse->length; n++)
            pulse->pressure[m + n] += real * pulse->drive[n][1] + imaginary * pulse->drive[n][0];
    }
    return first < 0 ? (ins_pulse_figures){0}
                     : ins_measure_pulse(pulse->pressure + first, end - first, pulse->rate);
}
