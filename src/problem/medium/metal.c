#include "problem/medium/metal.h"

#include "problem/parts.h"
#include "solver/physics/acoustic/stability.h"

#include <math.h>

#define HEAVY_METAL 9000 /* kg/m^3; copper is lighter, and silver heavier */
/* Points a wavelength, for light and for heavy metal. */
static const int fewest_points[2] = {6, 12}, usual_points[2] = {18, 30};
/* Times the root of another contrast: a blurred face has one side's mass and the other's give, and is that
 * much slower. */
#define POINTS_FOR_CONTRAST 8

enum { USUAL, NARROWEST, WIDEST = INS_METAL_TENTS - 1 };
static const ins_weighting tents[INS_METAL_TENTS] = {{INS_TENT, .reach = 1, .relative = true},
                                                     {INS_TENT, .reach = 0.5, .relative = true},
                                                     {INS_TENT, .reach = 1.5, .relative = true},
                                                     {INS_TENT, .reach = 2, .relative = true},
                                                     {INS_TENT, .reach = 3, .relative = true}};

/* The rows of a rule: what the compressibility gains from its own means, and from the logarithms of the
 * density's; and the same two for the density. */
enum { COMPRESSIBILITY, RETREAT, DENSITY, LOG_DENSITY };

/* validation/metal_fit.py fits these to the exact fields of plates, foils and rods, at many offsets and
 * tilts. Each has the rule on the usual grid, and its change as 12 / points grows by 1. They are for time
 * stepping and the steady solver with light metal, and then for both with heavy metal. The last is for time
 * stepping with another contrast, and changes as the usual points over the grid's grow by 1. */
/* clang-format off */
static const struct {
    ins_metal_rule usual, change;
} rules[5] = {
    {{{{ 0.332F, -0.377F,  0.270F, -0.091F}, {-0.125F,  1.682F, -2.345F,  0.753F},
       {-0.346F, -0.535F,  0.018F, -0.104F}, { 0.391F,  0.287F, -0.968F,  0.403F}}},
     {{{ 0.057F,  0.046F, -0.110F,  0.038F}, { 0.218F,  0.105F,  0.811F, -0.167F},
       { 0.850F, -0.093F,  0.218F, -0.087F}, {-0.465F,  0.472F, -0.250F,  0.025F}}}},
    {{{{ 0.119F, -0.380F,  1.083F, -0.340F}, { 0.287F, -0.495F,  0.058F,  0.144F},
       {-0.178F, -1.616F,  1.939F, -0.408F}, { 0.210F,  1.158F, -1.012F, -0.036F}}},
     {{{ 0.012F, -0.978F,  1.166F, -0.277F}, {-0.373F,  0.989F, -0.584F,  0.246F},
       {-0.323F,  2.217F, -2.246F,  0.874F}, { 0.066F,  0.136F, -0.465F, -0.401F}}}},
    {{{{ 0.612F, -0.451F,  0.270F, -0.078F}, {-0.256F,  1.394F, -2.219F,  0.676F},
       {-0.230F,  0.816F,  0.118F, -0.166F}, { 0.256F, -1.692F, -0.365F,  0.299F}}},
     {{{ 0.460F,  0.198F, -0.061F,  0.030F}, { 0.457F,  0.410F,  0.126F,  0.143F},
       { 0.072F,  0.313F,  0.260F, -0.014F}, { 0.082F,  0.144F, -1.580F,  0.470F}}}},
    {{{{ 0.301F, -1.081F,  1.247F, -0.361F}, { 0.367F, -0.554F,  0.530F, -0.095F},
       { 0.148F, -0.060F, -0.047F,  0.053F}, {-0.066F, -0.274F,  1.173F, -0.558F}}},
     {{{ 0.396F,  0.137F, -0.518F,  0.281F}, { 0.031F,  0.434F,  0.241F, -0.061F},
       {-0.386F,  0.837F, -0.947F,  0.381F}, { 0.179F, -0.426F,  0.510F, -0.612F}}}},
    {{{{ 0.123F, -0.400F,  0.328F, -0.150F}, {-0.005F,  0.032F, -0.043F,  0.021F},
       {-0.696F,  0.272F,  0.093F, -0.036F}, { 1.009F, -1.246F, -0.128F,  0.034F}}},
     {{{-0.161F, -0.134F, -0.256F,  0.064F}, {-0.113F,  0.077F, -0.075F,  0.010F},
       { 0.401F,  0.988F, -0.315F, -0.087F}, {-0.684F, -1.315F,  0.062F,  0.236F}}}}};
/* clang-format on */

static bool is_heavy(ins_metal_survey survey)
{
    return survey.heaviest_metal > HEAVY_METAL;
}

double ins_points_for_metal(ins_metal_survey survey)
{
    return survey.contrast > 0       ? roundf(POINTS_FOR_CONTRAST * sqrtf(survey.contrast))
           : ins_meets_metal(survey) ? usual_points[is_heavy(survey)]
                                     : 0;
}

double ins_design_points(const ins_problem *problem)
{
    const double frequency = ins_design_frequency(&problem->request);
    return frequency > 0 ? problem->request.slowest / frequency / ins_widest_spacing(&problem->model) : 0;
}

ins_status ins_check_metal(const ins_problem *problem, ins_metal_survey survey, ins_error *err)
{
    const double wanted = ins_points_for_metal(survey);
    const double frequency = wanted > 0 ? ins_main_frequency(&problem->request) : 0;
    const double points =
        frequency > 0 ? problem->request.slowest / frequency / ins_widest_spacing(&problem->model) : 0;
    const int fewest = survey.contrast > 0 ? (int)(0.4 * wanted) : fewest_points[is_heavy(survey)];
    if (points <= 2 /* as for noise */ || points > 0.95 * wanted)
        return INS_OK;
    ins_error matter;
    if (survey.contrast > 0)
        ins_explain(&matter, "a material %.3g times as dense as another", survey.contrast);
    else
        ins_explain(&matter, "metal of %g kg/m^3", survey.heaviest_metal);
    if (points < 0.95 * fewest && !survey.round)
        return ins_object(
            problem, INS_ITEM_SPACING, err,
            "has %.3g points a wavelength, so %s could pass several times the sound that it should; "
            "expected at least %d, and better %g.%s",
            points, matter.message, fewest, wanted,
            problem->request.kind == INS_FROM_SCENE ? " If only its echo matters, make it \"rigid\"" : "");
    ins_warn(problem, INS_ITEM_SPACING,
             "has %.3g points a wavelength, so the sound that %s passes or scatters may be far off; %g "
             "are safer",
             points, survey.contrast > 0 ? matter.message : "metal", wanted);
    return INS_OK;
}

ins_metal_rule ins_metal_rule_for(ins_metal_survey survey, double points, bool steady)
{
    const bool other = survey.contrast > 0;
    const int heavy = is_heavy(survey), kind = other ? 4 : 2 * heavy + steady;
    const double usual = ins_points_for_metal(survey);
    const double taken = fmax(points > 0 ? points : usual / 2, other ? usual / 2 : fewest_points[heavy]);
    const float coarseness = (float)(other ? usual / taken - 1 : 12 / taken - 12 / usual);
    ins_metal_rule rule = rules[kind].usual;
    for (int row = 0; row <= LOG_DENSITY; row++)
        for (int i = 0; i < INS_METAL_TENTS - 1; i++)
            rule.weights[row][i] += coarseness * rules[kind].change.weights[row][i];
    return rule;
}

int ins_add_metal_means(ins_recipe *recipe, int compressibility, int density, int staggered_axes)
{
    const int first = recipe->mean_count;
    for (int set = -2; set < staggered_axes; set++)
        for (int i = 0; i < INS_METAL_TENTS; i++)
            recipe->means[recipe->mean_count++] =
                (ins_mean){set == -2 ? compressibility : density, &tents[i], set < 0 ? 0 : 1 << set};
    return first;
}

/* Both are 0 where the medium is uniform. */
static float sharpening(const float *weights, const float *means)
{
    float sum = 0;
    for (int i = 1; i < INS_METAL_TENTS; i++)
        sum += weights[i - 1] * (means[i] - means[USUAL]);
    return sum;
}

static float log_sharpening(const float *weights, const float *means)
{
    float sum = 0;
    for (int i = 1; i < INS_METAL_TENTS; i++)
        sum += weights[i - 1] * logf(means[i] / means[USUAL]);
    return sum;
}

float ins_density_by_metal(const ins_metal_rule *rule, const float *means, int axis)
{
    const float *own = means + (2 + axis) * (ptrdiff_t)INS_METAL_TENTS;
    return fmaxf(own[USUAL] + sharpening(rule->weights[DENSITY], own), 0.3F * own[NARROWEST]) *
           expf(log_sharpening(rule->weights[LOG_DENSITY], own));
}

float ins_stepped_compressibility(const ins_metal_rule *rule, const float *means)
{
    return fmaxf(means[USUAL] + sharpening(rule->weights[COMPRESSIBILITY], means), 0.5F * means[NARROWEST]) *
           expf(log_sharpening(rule->weights[RETREAT], means + INS_METAL_TENTS));
}

/* At one frequency it may be negative. */
float ins_steady_compressibility(const ins_metal_rule *rule, const float *means, float band_limited)
{
    return band_limited + sharpening(rule->weights[COMPRESSIBILITY], means) +
           means[WIDEST] * log_sharpening(rule->weights[RETREAT], means + INS_METAL_TENTS);
}
