/* The field on the line is taken as a sum of known shapes with random sizes, plus the grid's own error near
 * each interface. The weights are those with the least mean square error (kriging). Lengths are in spacings,
 * from the place that is read. The sizes were fitted to fine grids, at flat, tilted and round surfaces. */
#include "input/scene/summary/kinks.h"

#include "base/numbers.h"
#include "input/scene/summary/resample.h"
#include "problem/medium/metal.h"

enum {
    REACH = INS_SWEEP_REACH,
    TAPS = 2 * REACH,
    PARTS = 8,           /* of a spacing, in which the medium is looked at */
    PARTS_AT_METAL = 24, /* so that a foil has its mass */
    MOST_SIDE = REACH * PARTS_AT_METAL,
    KNOWN = TAPS + 2, /* the grid points, and a surface of gas to each side */
    HERE = KNOWN,
    PLACES
};

#define NEAR 3.0           /* a kink that is farther off does no harm */
#define BROAD 1.4          /* to each side of a line, for an interface to count as flat */
#define STRONG_ECHO 0.2    /* reflection coefficients: of an interface that is worth a fit, */
#define ECHO_OF_METAL 0.75 /* and of one with metal */
#define BLUR 0.9           /* nearer than this to a foil, its quiet side takes in the loud one */
#define SHADOW 0.4         /* a ratio of squares */
#define LEAST_ERROR 0.005  /* of any grid point, as a share of the amplitude */

ins_kinks ins_kinks_of(const ins_transducer_set *set, const ins_request *request,
                       const ins_drive_pulse *drive)
{
    const ins_drive *source = request->drives[INS_P];
    const double periods = source && source->wave.kind != INS_TONE_WAVE ? ins_pulse_periods(drive) : INFINITY;
    return (ins_kinks){set,
                       ins_is_the_source(set, request),
                       ins_media_points_for_metal(set->media) > 0,
                       drive->frequency,
                       fmin(0.5 / periods, 1),
                       request->nonlinear || request->has_p0 || drive->frequency == 0};
}

static int parts_of(const ins_kinks *kinks)
{
    return kinks->has_metal ? PARTS_AT_METAL : PARTS;
}

static double impedance_of(const ins_matter *matter)
{
    return matter->speed * matter->density;
}

static double echo_between(const ins_matter *one, const ins_matter *other)
{
    return fabs(impedance_of(one) - impedance_of(other)) / (impedance_of(one) + impedance_of(other));
}

static bool is_gas(const ins_kinks *kinks, const ins_matter *matter)
{
    return matter->silent && !ins_media_material(kinks->set->media, matter->material)->rigid;
}

/* Beyond the domain, the medium goes on as at its edge. */
static ins_matter matter_along(const ins_kinks *kinks, const double index[3], int axis, double distance)
{
    const ins_domain *domain = kinks->set->domain;
    const int first = domain->inner.first[axis], last = first + domain->inner.size[axis] - 1;
    double at[3] = {index[0], index[1], index[2]}, position[3];
    at[axis] = fmin(fmax(at[axis] + distance, domain->axisymmetric && axis == 1 ? -last : first), last);
    ins_domain_point(domain, at, position);
    ins_revolve(domain, position);
    return ins_media_at(kinks->set->media, position);
}

/* ---- Finding a kink ---- */

/* The signed distance to an element's surface, in metres. It is infinite if the nearest place on that is over
 * `margin` beyond its outline. */
static double height_above(const ins_element *element, ins_setting setting, const double position[3],
                           double margin)
{
    double at[3];
    ins_frame_local(&element->frame, position, at);
    if (element->outline >= INS_POINT)
        return setting == INS_ON_LINE && element->outline == INS_POINT ? at[0] : INFINITY;
    const bool strip = element->outline == INS_RECTANGLE && setting == INS_IN_SPACE;
    const double aside = strip ? fabs(at[2]) : hypot(at[1], at[2]), bend = element->curvature;
    const double scale = hypot(1 - bend * at[0], bend * aside), foot = aside / scale;
    const bool over = strip ? fabs(at[1]) < element->outer + margin && foot < element->height / 2 + margin
                            : foot > element->inner - margin && foot < element->outer + margin;
    return !over || bend * (at[0] - margin) > 1 ? INFINITY : bend > 0 ? (1 - scale) / bend : at[0];
}

static const ins_element *nearest_source(const ins_transducer_set *set, const double position[3])
{
    const ins_element *nearest = NULL;
    const double spacing = set->domain->spacing;
    double least = NEAR * spacing;
    for (const ins_element *each = set->elements; each < set->elements + set->element_count; each++) {
        const double *origin = each->frame.origin, reach = 2 * (each->outer + each->height + NEAR * spacing);
        if (each->amplitude == 0 || fabs(position[0] - origin[0]) > reach ||
            fabs(position[1] - origin[1]) > reach || fabs(position[2] - origin[2]) > reach)
            continue;
        const double height = fabs(height_above(each, ins_setting_of(set->domain), position, spacing));
        nearest = height < least ? each : nearest;
        least = fmin(least, height);
    }
    return nearest;
}

/* Where the line meets the source; not finite if it does not. */
static double source_along(const ins_kinks *kinks, const ins_element *source, const double index[3], int axis)
{
    const ins_domain *domain = kinks->set->domain;
    double height[2], position[3];
    if (!source)
        return INFINITY;
    for (int i = 0; i < 2; i++) {
        double at[3] = {index[0], index[1], index[2]};
        at[axis] += i;
        ins_domain_point(domain, at, position);
        height[i] = height_above(source, ins_setting_of(domain), position, TAPS * domain->spacing);
    }
    return height[0] / (height[0] - height[1]);
}

/* How far it is to the first interface that is worth a fit, or `most` if that is nearer. */
static double interface_along(const ins_kinks *kinks, ins_fit_purpose purpose, const double index[3],
                              int axis, double most)
{
    const ins_matter own = matter_along(kinks, index, axis, 0);
    const int parts = parts_of(kinks);
    for (int i = 0; (i + 0.5) / parts < most; i++)
        for (int side = -1; side <= 1; side += 2) {
            const ins_matter other = matter_along(kinks, index, axis, side * (i + 0.5) / parts);
            if (other.silent || own.silent
                    ? purpose == INS_FIT_TARGET && is_gas(kinks, &other) != is_gas(kinks, &own)
                    : echo_between(&own, &other) > (purpose == INS_FIT_SQUARES ? ECHO_OF_METAL : STRONG_ECHO))
                return (i + 0.5) / parts;
        }
    return most;
}

/* A wire, a bubble or a corner bends the field in ways that one line does not show. */
static bool is_broad(const ins_kinks *kinks, ins_fit_purpose purpose, const double index[3], int axis)
{
    for (int n = 0; n < 2 * kinks->set->domain->dimensions; n++) {
        double beside[3] = {index[0], index[1], index[2]};
        beside[n / 2] += n % 2 ? BROAD : -BROAD;
        if (n / 2 != axis && interface_along(kinks, purpose, beside, axis, REACH) == REACH)
            return false;
    }
    return true;
}

ins_crossing ins_find_crossing(const ins_kinks *kinks, ins_fit_purpose purpose, const double index[3])
{
    ins_crossing found = {purpose, -1, NULL, 1};
    if (!kinks->set || (purpose == INS_FIT_SQUARES && !kinks->has_metal))
        return found;
    const ins_domain *domain = kinks->set->domain;
    double position[3], least = NEAR;
    ins_domain_point(domain, index, position);
    if (kinks->radiates && purpose != INS_FIT_SQUARES)
        found.source = nearest_source(kinks->set, position);
    const uint64_t materials = ins_media_near(kinks->set->media, position, NEAR * domain->spacing);
    for (int a = 0; a < domain->dimensions; a++) {
        double distance = fmin(least, fabs(source_along(kinks, found.source, index, a)));
        const double face =
            materials & (materials - 1) ? interface_along(kinks, purpose, index, a, distance) : distance;
        if (face < distance && is_broad(kinks, purpose, index, a))
            distance = face;
        found.axis = distance < least ? a : found.axis;
        least = distance;
    }
    if (found.axis >= 0)
        found.most_gain = found.source || kinks->has_metal ? 1.25 : 1.06;
    return found;
}

/* ---- The fit ---- */

typedef struct {
    int per_spacing, side; /* the parts in a spacing, and to each side */
    ins_matter own;
    ins_matter parts[2]
                    [MOST_SIDE]; /* outward, to lower and to higher indices; the last fluid goes on in gas */
    double at[PLACES];
    bool known[KNOWN];
    double slowest, impedance; /* the last sets the size of the odd waves */
    double turn;               /* omega times the spacing, in m/s */
    double lacking[TAPS];      /* the share by which the grid's values are low in the liquid at a metal */
    double covariance[PLACES][PLACES];
} line;

static void add_shape(line *fit, double size, const double shape[PLACES])
{
    for (int i = 0; i < PLACES; i++)
        for (int j = 0; j < PLACES; j++)
            fit->covariance[i][j] += size * size * shape[i] * shape[j];
}

static void add_error(line *fit, double at, double size, double width)
{
    for (int i = 0; i < TAPS; i++) {
        const double away = (fit->at[i] - at) / width, error = size / (1 + away * away);
        fit->covariance[i][i] += error * error;
    }
}

/* Adds the two plane waves of a frequency, whose sine of incidence in the slowest matter has this square.
 * With u = p' / rho, they obey u' = -(k^2 - k_along^2) p / rho through every interface. */
static void add_waves(line *fit, double size, double turn, double sine_squared)
{
    const double along = sine_squared / (fit->slowest * fit->slowest);
    for (int odd = 0; odd < 2; odd++) {
        double path[2 * MOST_SIDE + 1], shape[PLACES];
        for (int side = 0; side < 2; side++) {
            const double step = (side ? 1.0 : -1.0) / fit->per_spacing;
            double p = path[fit->side] = !odd, u = odd * fit->turn / fit->impedance;
            for (int i = 0; i < fit->side; i++) {
                const ins_matter *in = &fit->parts[side][i];
                const double pull = turn * turn * (1 / (in->speed * in->speed) - along) / in->density;
                u -= step / 2 * pull * p;
                path[side ? fit->side + i + 1 : fit->side - i - 1] = p += step * in->density * u;
                u -= step / 2 * pull * p;
            }
        }
        for (int i = 0; i < PLACES; i++) {
            const double fine = fit->at[i] * fit->per_spacing + fit->side;
            const int below = (int)ins_min((int)fine, 2 * fit->side - 1);
            shape[i] = path[below] + (fine - below) * (path[below + 1] - path[below]);
        }
        add_shape(fit, size, shape);
    }
}

/* Beyond an interface that is tilted against the line, the field bends otherwise than those waves do. */
static void add_interface(line *fit, double at, const ins_matter *lower, const ins_matter *upper)
{
    const double echo = echo_between(lower, upper), k = fit->turn / fit->slowest;
    const double dip = at + (impedance_of(upper) > impedance_of(lower) ? -0.7 : 0.7);
    for (int i = 0; echo > ECHO_OF_METAL && i < TAPS; i++)
        fit->lacking[i] += 0.05 * echo * fmin(k, 1.1) * exp(-2 * (fit->at[i] - dip) * (fit->at[i] - dip));
    double shape[PLACES];
    for (int i = 0; i < PLACES; i++)
        shape[i] = (fit->at[i] - at) * at > 0 ? 1 - cos(k * (fit->at[i] - at)) : 0;
    add_shape(fit, 1.4 * echo, shape);
    add_error(fit, at, 0.055 * echo, 1.1);
}

/* |x| without the wavenumbers above pi: (2 / pi) (1 / pi + the integral of (1 - cos k x) / k^2 up to pi). */
static double rounded_size(double x)
{
    enum { PANELS = 16 };
    double sum = 1 / INS_PI;
    for (int i = 0; i < PANELS; i++) {
        const double k = INS_PI * (i + 0.5) / PANELS;
        sum += (1 - cos(k * x)) / (k * k) * INS_PI / PANELS;
    }
    return 2 / INS_PI * sum;
}

/* A source adds sin(k |x|), and the grid holds that with its kink rounded off. */
static void add_source(line *fit, double at, double k)
{
    double shape[PLACES];
    for (int i = 0; i < PLACES; i++) {
        const double away = fabs(fit->at[i] - at);
        shape[i] = sin(k * away) + (i < TAPS ? k * (rounded_size(away) - away) : 0);
    }
    add_shape(fit, 2, shape);
}

/* The pressure is 0 at the surface of gas, which lies within half a part of `near`. */
static void add_gas(const ins_kinks *kinks, const double index[3], int axis, double near, line *fit)
{
    enum { HALVINGS = 16 };
    const int side = near > 0;
    double wet = side ? fmax(near - 1.0 / fit->per_spacing, 0) : fmin(near + 1.0 / fit->per_spacing, 0);
    for (int i = 0; i < HALVINGS; i++) {
        const double middle = (wet + near) / 2;
        *(matter_along(kinks, index, axis, middle).silent ? &near : &wet) = middle;
    }
    fit->at[TAPS + side] = near;
    fit->known[TAPS + side] = true;
}

/* The grid rounds the surface off. For long waves it also has it 0.055 points too near. */
static void allow_for_gas(line *fit, double at, double k)
{
    for (int i = 0; i < TAPS; i++)
        fit->at[i] += copysign(0.055, at) * fmax(1 - k * k, 0);
    add_error(fit, at, 0.06 * k, 0.5);
}

/* False if the line has what this fit does not suit: a solid, or gas beside a peak. */
static bool survey_line(const ins_kinks *kinks, const ins_crossing *crossing, const double index[3],
                        line *fit)
{
    const ins_matter own = fit->own = matter_along(kinks, index, crossing->axis, 0);
    double softest = impedance_of(&own), hardest = softest;
    fit->slowest = own.speed;
    for (int side = 0; side < 2; side++) {
        bool ended = false;
        for (int i = 0; i < fit->side; i++) {
            const double at = (side ? 1 : -1) * (i + 0.5) / fit->per_spacing;
            const ins_matter before = i ? fit->parts[side][i - 1] : own;
            const ins_matter next = ended ? before : matter_along(kinks, index, crossing->axis, at);
            if (own.silent || next.shear_speed > 0 ||
                (is_gas(kinks, &next) && crossing->purpose != INS_FIT_TARGET))
                return false;
            if (is_gas(kinks, &next))
                add_gas(kinks, index, crossing->axis, at, fit);
            for (int n = 0; next.silent && n < TAPS; n++)
                fit->known[n] &= fit->at[n] / (fit->known[TAPS + side] ? fit->at[TAPS + side] : at) < 1;
            ended |= next.silent;
            const ins_matter *kept = &fit->parts[side][i];
            fit->parts[side][i] = ended ? before : next;
            fit->slowest = fmin(fit->slowest, kept->speed);
            softest = fmin(softest, impedance_of(kept));
            hardest = fmax(hardest, impedance_of(kept));
        }
    }
    /* Beside gas, the even waves must have room to bend the odd ones, as a tilt or a curve does. */
    const double room = fit->known[TAPS] || fit->known[TAPS + 1] ? 4 : 1;
    fit->impedance = crossing->purpose == INS_FIT_SQUARES ? softest : room * sqrt(softest * hardest);
    return true;
}

static void add_spectrum(const ins_kinks *kinks, line *fit)
{
    const double k = fit->turn / fit->slowest;
    add_waves(fit, 1, fit->turn, 0);
    add_waves(fit, 0.22, fit->turn, 0.5);
    add_waves(fit, 0.2, fit->turn, 1);
    add_waves(fit, 0.05, 1.5 * fit->turn, 0);
    if (kinks->band > 0)
        add_waves(fit, 0.3, (1 + kinks->band) * fit->turn, 0);
    for (int i = 1; kinks->harmonics && i <= 4; i++) /* as in a sawtooth */
        if (0.55 * i > k)
            add_waves(fit, 0.5 * k / (0.55 * i), 0.55 * i * fit->slowest, 0);
}

/* For a random wave with the covariance C, the mean of |p_i|^2 |p_j|^2 is C_ij^2 + C_ii C_jj. */
static void square_covariance(line *fit)
{
    double variance[PLACES];
    for (int i = 0; i < PLACES; i++)
        variance[i] = fit->covariance[i][i];
    for (int i = 0; i < PLACES; i++)
        for (int j = 0; j < PLACES; j++)
            fit->covariance[i][j] = fit->covariance[i][j] * fit->covariance[i][j] + variance[i] * variance[j];
    for (int i = 0; i < TAPS; i++)
        fit->lacking[i] *= 2;
}

/* Gauss-Jordan elimination. The matrix is positive definite. */
static void solve(line *fit, float weights[TAPS])
{
    double(*rows)[PLACES] = fit->covariance;
    for (int i = 0; i < KNOWN; i++)
        rows[i][i] += i < TAPS ? LEAST_ERROR * LEAST_ERROR : 1e-12;
    for (int pivot = 0; pivot < KNOWN; pivot++)
        for (int i = 0; fit->known[pivot] && i < KNOWN; i++) {
            const double factor = i == pivot ? 0 : rows[i][pivot] / rows[pivot][pivot];
            for (int j = pivot; j < PLACES; j++)
                rows[i][j] -= factor * rows[pivot][j];
        }
    for (int i = 0; i < TAPS; i++)
        weights[i] = fit->known[i] ? (float)(rows[i][HERE] / rows[i][i] * (1 + fit->lacking[i])) : 0;
}

/* A fit errs by a share of the largest square, which behind a plate is many times the one sought. So there
 * the points that are clear of the metal are joined by straight lines, and the nearest holds up to its face.
 * False if the place is not in such a shadow. */
static bool weigh_in_shadow(const line *fit, const ins_slab_view *view, const double index[3],
                            ins_axis_taps *taps)
{
    const ins_matter *own = &fit->own;
    double face[2] = {-INFINITY, INFINITY};
    for (int side = 0; side < 2; side++)
        for (int i = fit->side - 1; i >= 0; i--)
            if (echo_between(own, &fit->parts[side][i]) > ECHO_OF_METAL)
                face[side] = (side ? i : -i) / (double)fit->per_spacing;
    int at[3] = {(int)lround(index[0]), (int)lround(index[1]), (int)lround(index[2])}, first = TAPS,
        last = -1;
    float near = 0, beyond = 0;
    for (int i = 0; i < TAPS; i++) {
        const double x = fit->at[i];
        at[taps->axis] = taps->first + i;
        if (x > face[0] + BLUR && x < face[1] - BLUR) {
            near = fmaxf(near, ins_view_swing(view, at));
            first = (int)ins_min(first, last = i);
        } else if (x < face[0] || x > face[1]) { /* the metal is loud at its loud face too */
            const ins_matter *there =
                &fit->parts[x > 0][ins_min((int)(fabs(x) * fit->per_spacing), fit->side - 1)];
            beyond =
                fmaxf(beyond, ins_view_swing(view, at) / (impedance_of(there) < INS_METAL_IMPEDANCE ? 1 : 2));
        }
    }
    if (last < 0 || near >= SHADOW * beyond || impedance_of(own) >= INS_METAL_IMPEDANCE)
        return false;
    const double read = fmin(fmax(0, fit->at[first]), fit->at[last]);
    for (int i = 0; i < TAPS; i++)
        taps->weights[i] = (float)fmax(0, 1 - fabs(fit->at[i] - read));
    taps->across = INS_NARROW_KERNEL;
    return true;
}

ins_axis_taps ins_fit_taps(const ins_kinks *kinks, const ins_crossing *crossing, const ins_slab_view *view,
                           const double index[3])
{
    const int axis = crossing->axis;
    if (axis < 0)
        return (ins_axis_taps){.axis = -1};
    ins_axis_taps taps = {axis, .first = (int)floor(index[axis]) + 1 - REACH};
    line fit = {.per_spacing = parts_of(kinks), .side = REACH * parts_of(kinks)};
    for (int i = 0; i < TAPS; i++) {
        fit.at[i] = taps.first + i - index[axis];
        fit.known[i] = true;
    }
    if (!survey_line(kinks, crossing, index, &fit))
        return (ins_axis_taps){.axis = -1};
    if (crossing->purpose == INS_FIT_SQUARES && weigh_in_shadow(&fit, view, index, &taps))
        return taps;
    fit.turn =
        kinks->frequency > 0 ? 2 * INS_PI * kinks->frequency * kinks->set->domain->spacing : fit.slowest / 2;
    const double k = fit.turn / fit.slowest;
    for (int i = TAPS; i < KNOWN; i++)
        if (fit.known[i])
            allow_for_gas(&fit, fit.at[i], k);
    add_spectrum(kinks, &fit);
    for (int i = 1 - fit.side; i < fit.side; i++) {
        const ins_matter *lower = i > 0 ? &fit.parts[1][i - 1] : &fit.parts[0][-i];
        const ins_matter *upper = i < 0 ? &fit.parts[0][-i - 1] : &fit.parts[1][i];
        if (echo_between(lower, upper) > 0)
            add_interface(&fit, (double)i / fit.per_spacing, lower, upper);
    }
    const double source = source_along(kinks, crossing->source, index, axis);
    if (fabs(source) < REACH)
        add_source(&fit, source, k);
    if (crossing->purpose == INS_FIT_SQUARES)
        square_covariance(&fit);
    solve(&fit, taps.weights);
    return taps;
}
