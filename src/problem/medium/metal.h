/* Lays a medium that has metal in it. Any plain mean blurs the metal's mass into the liquid beside it. That
 * makes a slow layer on each face, which lets up to 2.4 times too much sound through a plate. So the
 * compressibility is drawn back from the mass, and both are sharpened as far as they stay positive.
 * Any other great contrast of density, such as lung or a foam in water, is laid likewise. */
#ifndef INS_PROBLEM_MEDIUM_METAL_H
#define INS_PROBLEM_MEDIUM_METAL_H

#include "problem/medium/average.h"
#include "problem/problem.h"

#define INS_METAL_IMPEDANCE 12.5e6F /* kg / (m^2 s). The densest bone has 11.5e6, and glass 14e6 */

/* What the liquids and solids of a medium hold, gathered by ins_note_matter. Starts zeroed. */
typedef struct {
    float heaviest_metal; /* its density */
    bool has_other;       /* with under half of a metal's impedance */
    float contrast;       /* the greatest density over the least, if matter other than metal makes it great */
    bool round;           /* it is known to form no sheet */
} ins_metal_survey;

static inline void ins_note_matter(ins_metal_survey *survey, float impedance, float density)
{
    survey->has_other |= impedance < INS_METAL_IMPEDANCE / 2;
    if (impedance >= INS_METAL_IMPEDANCE && density > survey->heaviest_metal)
        survey->heaviest_metal = density;
}

/* Metal alone needs no care. */
static inline bool ins_meets_metal(ins_metal_survey survey)
{
    return (survey.has_other && survey.heaviest_metal > 0) || survey.contrast > 0;
}

/* In a wavelength, for what a plate passes to be right to 5 %; 0 without metal. */
double ins_points_for_metal(ins_metal_survey survey);

/* The grid's points in the shortest wavelength of the drive; 0 if its frequency is not known. */
double ins_design_points(const ins_problem *problem);

/* Warns of a grid with fewer, and refuses one with far fewer unless the metal is round. */
ins_status ins_check_metal(const ins_problem *problem, ins_metal_survey survey, ins_error *err);

/* The rule works on the means under tents of five widths. */
enum { INS_METAL_TENTS = 5 };
typedef struct {
    float weights[4][INS_METAL_TENTS - 1];
} ins_metal_rule;

/* `points` is 0 if no wavelength is known. The steady solver has no rule for a survey with a `contrast`. */
ins_metal_rule ins_metal_rule_for(ins_metal_survey survey, double points, bool steady);

/* Appends the means of a compressibility and of a density, and then those of the density at the staggered
 * points of so many axes. Gives the place of the first. */
int ins_add_metal_means(ins_recipe *recipe, int compressibility, int density, int staggered_axes);

/* From those means. `axis` is that of the staggered point, or -1 for the point itself. */
float ins_density_by_metal(const ins_metal_rule *rule, const float *means, int axis);
float ins_stepped_compressibility(const ins_metal_rule *rule, const float *means);
float ins_steady_compressibility(const ins_metal_rule *rule, const float *means, float band_limited);

#endif
