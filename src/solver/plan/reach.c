/* The correction spreads a point along each axis, with tails of a / n^2 at n points from it, where
 * a = (c dt / (2 spacing))^2. Off those lines, at n1 and n2 points along two axes, only a^2 / (3 n1^2 n2^2)
 * is left. So a source reaches the three beams that cross in a box around it. */
#include "solver/plan/reach.h"

#include "base/numbers.h"

#include <math.h>

/* The points by which the box is wider than the source. Outside the beams a point then adds less than 2^-28
 * of its value, a sixteenth of a float's rounding. A tapered source has wider tails, and reaches everywhere.
 */
static double margin_of(const ins_model *model, int dimensions)
{
    double spacing = INFINITY;
    for (int axis = 0; axis < dimensions; axis++)
        spacing = fmin(spacing, model->axis[axis].spacing);
    const double a = pow(model->c_ref * model->dt / (2 * spacing), 2);
    return model->medium.relaxation.tapers_sources ? INFINITY : ceil(pow(a * a / 3 * 0x1p28, 0.25));
}

/* It may stand out past the ends of an axis. */
static void find_box(ins_arena *arena, const ins_model *model, const ins_source *source, double margin,
                     double low[3], double high[3])
{
    int64_t stride = 1;
    for (int axis = 0; axis < 3; stride *= model->axis[axis++].points) {
        int64_t lowest = model->axis[axis].points, highest = 0;
        for (int64_t entry = 0; entry < source->entries; entry++) {
            const int64_t i = source->point[entry] / stride % model->axis[axis].points;
            lowest = ins_min(lowest, i);
            highest = ins_max(highest, i);
        }
        low[axis] = -ins_arena_max(arena, (double)-lowest) - margin;
        high[axis] = ins_arena_max(arena, (double)highest) + margin;
    }
}

/* The grid is periodic. */
static bool lies_between(int i, int points, double low, double high)
{
    return (i >= low && i <= high) || i - points >= low || i + points <= high;
}

void ins_find_reach(ins_arena *arena, const ins_model *model, const ins_grid *grid, const ins_source *source,
                    ins_span *spans)
{
    double low[3], high[3];
    find_box(arena, model, source, margin_of(model, grid->dimensions), low, high);
    const int nx = grid->layout.nx;
    const bool wraps = low[0] < 0 || high[0] >= nx;
    for (int64_t band = 0; spans && band < grid->bands; band++)
        for (int row = 0, y, z; row < grid->layout.band_rows && ins_row_of(grid, band, row, &y, &z); row++) {
            const int inside = lies_between(y, model->axis[1].points, low[1], high[1]) +
                               lies_between(grid->planes.first + z, model->axis[2].points, low[2], high[2]);
            if (inside == 2 || (inside == 1 && wraps))
                ins_widen_span(&spans[band], 0, nx);
            else if (inside == 1 && low[0] <= high[0])
                ins_widen_span(&spans[band], (int)low[0], (int)high[0] + 1);
        }
}
