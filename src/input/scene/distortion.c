/* How many harmonics a beam grows in a nonlinear medium, which its grid then has to carry. */
#include "base/numbers.h"
#include "input/scene/parts.h"
#include "problem/shocks.h"
#include "problem/wave.h"

enum { STEPS_ALONG_BEAM = 400 };

static double gain_of(const ins_transducer *transducer)
{
    return transducer->pressure ? fmax(1, transducer->free_water_pressure / fabs(transducer->pressure)) : 1;
}

/* One that a search will place has no focus yet. It is given one at its centre of curvature, or halfway to
 * its last maximum, with the gain of a wide aperture. */
static ins_transducer as_aimed(const ins_scene *scene, const ins_transducer *transducer)
{
    ins_transducer aimed = *transducer;
    if (!transducer->searched || !transducer->has_focus)
        return aimed;
    aimed.has_focus = false;
    const ins_beam flat = ins_beam_of(&aimed, scene->problem->request.slowest / scene->drive.frequency);
    const double last_maximum = ins_distance(flat.start, flat.focus);
    const double share = transducer->focal_length > 0 ? transducer->focal_length / last_maximum : 0.5;
    const double gain = scene->domain.dimensions == 2 ? 2 / sqrt(share) : INS_PI / share;
    for (int a = 0; a < 3; a++)
        aimed.focus[a] = flat.start[a] + share * (flat.focus[a] - flat.start[a]);
    aimed.has_focus = true;
    aimed.pressure =
        transducer->focal_pressure > 0 ? transducer->focal_pressure / gain : transducer->pressure;
    aimed.free_water_pressure = gain * fabs(aimed.pressure);
    return aimed;
}

/* The wave's peak over a transducer's `pressure`. A level is met only once there is a grid. */
static double scale_of(const ins_scene *scene)
{
    const ins_transducer_set *set = &scene->transducers;
    double strongest = 0; /* the last maximum of an unfocused beam is twice the pressure at its surface */
    for (const ins_transducer *each = set->transducers; each < set->transducers + set->count; each++) {
        const ins_transducer aimed = as_aimed(scene, each);
        strongest = fmax(strongest, fabs(aimed.pressure) * (aimed.has_focus ? gain_of(&aimed) : 2));
    }
    const double level = ins_summary_free_water_level(scene->summary);
    return level > 0 && strongest > 0 ? level / strongest : ins_wave_peak(&scene->drive);
}

/* On the axis, over that at the surface, at some part of the way to the focus. A focused beam is taken as
 * Gaussian. Behind its focus it counts half, as the turn of its phase undoes some steepening. An unfocused
 * beam spreads from its last maximum. */
static double amplitude_at(const ins_scene *scene, const ins_transducer *transducer, double part)
{
    if (scene->domain.dimensions == 1)
        return 1;
    if (part <= 1 || transducer->has_focus)
        return (part <= 1 ? 1 : 0.5) / hypot(1 - part, part / gain_of(transducer));
    return scene->domain.dimensions == 2 && !scene->domain.axisymmetric ? fmin(1.4, 2 / sqrt(part))
                                                                        : 2 * sin(INS_PI / (2 * part));
}

/* The integral of beta k p / (rho c^2) along the beam, with its loss, to the last peak of any material: at
 * the focus, or where the beam enters one behind that. A beam that a search will place is taken to lie in the
 * target's material. */
static double shock_parameter(const ins_scene *scene, const ins_transducer *transducer, double pressure)
{
    ins_beam beam = ins_beam_of(transducer, scene->problem->request.slowest / scene->drive.frequency);
    const double *ends = scene->request.range[0];
    const bool plane = scene->domain.dimensions == 1; /* such a wave goes on unspread, to the farther end */
    if (plane)
        beam.focus[0] = ends[2 * beam.start[0] < ends[0] + ends[1]];
    const double distance = ins_distance(beam.start, beam.focus);
    double reach = transducer->has_focus && !plane ? 2 : 1;
    for (int a = 0; !transducer->has_focus && !plane && a < 3; a++)
        reach = fmax(reach, (scene->request.range[a][1] - scene->request.range[a][0]) / distance);
    const double step = reach * distance / STEPS_ALONG_BEAM;
    const double wanted = transducer->has_focus ? 1 : reach;
    double sigma = 0, at_peak = 0, nepers = 0;
    int last_material = 0;
    for (int i = 0; i < STEPS_ALONG_BEAM; i++) {
        const double part = reach * (i + 0.5) / STEPS_ALONG_BEAM;
        double position[3];
        for (int a = 0; a < 3; a++)
            position[a] = transducer->searched ? scene->transducers.target.position[a]
                                               : beam.start[a] + part * (beam.focus[a] - beam.start[a]);
        const ins_matter matter = ins_media_at(scene->media, position);
        const ins_material *material = ins_media_material(scene->media, matter.material);
        bool inside = !matter.silent;
        for (int a = 0; !scene->request.fitted && a < 3 && a < scene->domain.dimensions; a++)
            inside &= position[a] >= scene->request.range[a][0] && position[a] <= scene->request.range[a][1];
        if (!inside) /* a wall sends a plane wave back, and it goes on steepening */
            return plane && material->rigid ? 2 * sigma : at_peak;
        const double amplitude = pressure * exp(-nepers) * amplitude_at(scene, transducer, part);
        sigma += (1 + (isnan(matter.b_on_a) ? 0 : matter.b_on_a) / 2) * 2 * INS_PI * scene->drive.frequency *
                 amplitude * step / (matter.density * pow(matter.speed, 3));
        at_peak = part <= wanted || matter.material != last_material ? sigma : at_peak;
        last_material = matter.material;
        nepers += matter.loss * step;
    }
    return at_peak;
}

double ins_scene_shock_parameter(const ins_scene *scene)
{
    const ins_transducer_set *set = &scene->transducers;
    if (scene->drive.frequency == 0 || !ins_media_nonlinear(scene->media) || scene->document.first_format)
        return 0;
    const double scale = scale_of(scene);
    double sigma = 0;
    for (const ins_transducer *each = set->transducers; each < set->transducers + set->count; each++) {
        const ins_transducer aimed = as_aimed(scene, each);
        sigma = fmax(sigma, shock_parameter(scene, &aimed, scale * fabs(aimed.pressure)));
    }
    return sigma;
}

int ins_harmonics_grown(double sigma)
{
    /* Where harmonic 2, 3, ... of Fubini's solution reaches 2 % of the wave that set out. */
    static const double onsets[] = {0.04, 0.23, 0.41, 0.54, 0.63, 0.70, 0.76, 0.81};
    int harmonics = 1;
    while (harmonics <= INS_COUNT(onsets) && sigma > onsets[harmonics - 1])
        harmonics++;
    return harmonics;
}
