#include "input/scene/summary/free_field.h"

#include "input/scene/summary/free_pulse.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_MOVES = 400, HALVINGS = 5 };

void ins_along_beam(const ins_frame *beam, const double position[3], double local[3])
{
    for (int a = 0; a < 3; a++)
        local[a] = ins_dot(position, beam->axis[a]) - ins_dot(beam->origin, beam->axis[a]);
}

static ins_frame beam_of(const ins_transducer *transducer)
{
    ins_frame beam = transducer->frame;
    double direction[3];
    for (int a = 0; a < 3; a++) {
        beam.origin[a] = 0;
        for (int e = 0; e < transducer->count; e++)
            beam.origin[a] += transducer->elements[e].frame.origin[a] / transducer->count;
        direction[a] = transducer->focus[a] - beam.origin[a];
    }
    const bool turned = transducer->steered && ins_dot(direction, direction) > 1e-12;
    return turned ? ins_frame_facing(beam.origin, direction) : beam;
}

static double aperture_of(const ins_transducer *transducer, const ins_frame *beam)
{
    double radius = 0;
    for (const ins_element *each = transducer->elements; each < transducer->elements + transducer->count;
         each++) {
        double local[3];
        ins_along_beam(beam, each->frame.origin, local);
        radius = fmax(radius, hypot(local[1], local[2]) + fmax(each->outer, each->height / 2));
    }
    return 2 * radius;
}

/* The way to the top of a lobe: that of a burst's peak pressure if there is one, and otherwise a tone's. */
typedef struct {
    const ins_transducer_set *set;
    const ins_transducer *leading;
    ins_free_pulse *burst;
    double position[3], pressure;
    ins_pulse_figures largest; /* of the burst, at any point on the way */
} ascent;

static bool try_position(ascent *way, const double position[3])
{
    const ins_pulse_figures here =
        way->burst ? ins_free_pulse_at(way->burst, way->leading, position)
                   : (ins_pulse_figures){.peak = ins_free_water_amplitude(way->set, position)};
    way->largest = (ins_pulse_figures){fmax(way->largest.peak, here.peak),
                                       fmax(way->largest.rarefaction, here.rarefaction),
                                       .mean_square = fmax(way->largest.mean_square, here.mean_square)};
    if (!(here.peak > way->pressure))
        return false;
    way->pressure = here.peak;
    memcpy(way->position, position, sizeof way->position);
    return true;
}

static bool try_move(ascent *way, const ins_free_field *field, int axis, double distance)
{
    double position[3], local[3];
    for (int a = 0; a < 3; a++)
        position[a] = way->position[a] + distance * field->beam.axis[axis][a];
    ins_along_beam(&field->beam, position, local);
    return local[0] >= field->wavelength / 2 && try_position(way, position);
}

/* From the field's peak. A lobe is several times as long as it is wide. */
static void climb(ascent *way, const ins_free_field *field)
{
    const int axes = way->set->domain->axisymmetric ? 1 : way->set->domain->dimensions;
    memcpy(way->position, field->peak, sizeof way->position);
    try_position(way, field->peak);
    for (int moves = 0, halvings = 0; moves < MOST_MOVES && halvings < HALVINGS; moves++) {
        bool moved = false;
        for (int axis = 0; axis < axes && !moved; axis++) {
            const double step = ldexp(field->wavelength / (axis ? 8 : 2), -halvings);
            moved = try_move(way, field, axis, -step) || try_move(way, field, axis, step);
        }
        halvings += !moved;
    }
}

/* Any drive but a short pulse keeps its waveform. */
static ins_status find_pulse(const ins_outcome *outcome, const ins_transducer *leading, ins_free_field *field,
                             ins_error *err)
{
    const ins_pulse_figures *drive = &outcome->exposure.drive.figures;
    field->pulse = (ins_pulse_figures){field->pressure * drive->peak, field->pressure * drive->peak,
                                       .mean_square = field->pressure * field->pressure * drive->mean_square};
    ascent way = {outcome->set, .leading = leading};
    INS_TRY(ins_free_pulse_create(outcome, &way.burst, err));
    const double stated = outcome->set->wave->frequency, found = outcome->exposure.drive.frequency;
    if (!way.burst && fabs(found / stated - 1) > 0.05)
        return ins_fail(err, INS_EINPUT,
                        "%s: the drive's samples oscillate at %.4g kHz, but its \"frequency\" is %.4g kHz; "
                        "expected them to agree, since a level and a report take the free field at that",
                        outcome->problem->request.title, 1e-3 * found, 1e-3 * stated);
    if (way.burst) {
        climb(&way, field);
        field->pulse = way.largest;
    }
    free(way.burst);
    return INS_OK;
}

ins_status ins_find_free_field(const ins_outcome *outcome, ins_free_field *field, ins_error *err)
{
    const ins_transducer_set *set = outcome->set;
    const ins_transducer *first = set->transducers;
    while (first < set->transducers + set->count && first->pressure == 0)
        first++;
    *field = (ins_free_field){0};
    if (first == set->transducers + set->count)
        return INS_OK;
    const ins_matter water = ins_transducer_fluid(set, first);
    *field = (ins_free_field){beam_of(first), .wavelength = water.speed / set->wave->frequency,
                              .impedance = water.speed * water.density};
    double apex[3];
    ins_along_beam(&field->beam, first->frame.origin, apex);
    field->exit_plane = apex[0] + first->exit_plane;
    field->aperture = aperture_of(first, &field->beam);
    /* An unfocused beam peaks for the last time at radius^2 / wavelength. */
    const double natural = fmax(field->aperture * field->aperture / 4 / field->wavelength, field->wavelength);
    for (int a = 0; a < 3; a++)
        field->peak[a] =
            first->has_focus ? first->focus[a] : field->beam.origin[a] + natural * field->beam.axis[0][a];
    ascent way = {set, .leading = first};
    climb(&way, field);
    field->pressure = way.pressure;
    memcpy(field->peak, way.position, sizeof field->peak);
    return find_pulse(outcome, first, field, err);
}
