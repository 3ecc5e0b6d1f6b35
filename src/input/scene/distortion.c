/* How many harmonics a beam grows in a nonlinear medium, which its grid then has to carry. */
#include "base/numbers.h"
#include "input/scene/parts.h"

enum { STEPS_ALONG_BEAM = 200 };

/* The shock parameter, the integral of beta k p / (rho c^2) from the transducer to its focus. The amplitude
 * on the axis is taken as that of a Gaussian beam with the transducer's gain, less the loss on the way. */
static double shock_parameter(const ins_scene *scene, const ins_transducer *transducer, double wavelength)
{
    ins_beam beam = ins_beam_of(transducer, wavelength);
    const double *ends = scene->request.range[0];
    const bool plane = scene->domain.dimensions == 1; /* such a wave goes on unspread, to the farther end */
    if (plane)
        beam.focus[0] = ends[2 * beam.start[0] < ends[0] + ends[1]];
    const double pressure = fabs(transducer->pressure), distance = ins_distance(beam.start, beam.focus);
    const double gain = pressure > 0 ? fmax(1, transducer->free_water_pressure / pressure) : 1;
    double sigma = 0, nepers = 0;
    for (int i = 0; i < STEPS_ALONG_BEAM; i++) {
        const double part = (i + 0.5) / STEPS_ALONG_BEAM, step = distance / STEPS_ALONG_BEAM;
        double position[3];
        for (int a = 0; a < 3; a++)
            position[a] = beam.start[a] + part * (beam.focus[a] - beam.start[a]);
        const ins_matter matter = ins_media_at(scene->media, position);
        bool inside = !matter.silent;
        for (int a = 0; !scene->request.fitted && a < INS_COUNT(position) && a < scene->domain.dimensions;
             a++)
            inside &= position[a] >= scene->request.range[a][0] && position[a] <= scene->request.range[a][1];
        if (!inside) /* a wall sends a plane wave back, and it goes on steepening */
            return plane && ins_media_material(scene->media, matter.material)->rigid ? 2 * sigma : sigma;
        const double b_on_a = ins_media_material(scene->media, matter.material)->its.b_on_a;
        const double amplitude = pressure * exp(-nepers) / (plane ? 1 : hypot(1 - part, part / gain));
        sigma += (1 + (isnan(b_on_a) ? 0 : b_on_a) / 2) * 2 * INS_PI * scene->drive.frequency * amplitude *
                 step / (matter.density * pow(matter.speed, 3));
        nepers += matter.loss * step;
    }
    return sigma;
}

double ins_scene_shock_parameter(const ins_scene *scene, double wavelength)
{
    const ins_transducer_set *set = &scene->transducers;
    double sigma = 0;
    for (const ins_transducer *each = set->transducers; each < set->transducers + set->count; each++)
        sigma = fmax(sigma, each->searched ? 0 : shock_parameter(scene, each, wavelength));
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
