/* The grid: the user's domain, its margins, and an absorbing layer around them. */
#include "problem/parts.h"

#include "base/numbers.h"
#include "problem/sinc.h"
#include "solver/fft/line.h"

#include <math.h>

#define PML_ALPHA 2.0
#define MOST_PML 20.0
#define MOST_RADIAL_PML 400.0
#define WATER_SPEED 1500.0
#define SPONGE_WAVELENGTHS 3.25
/* A thinner sponge adds over 0.6 % of error. */
#define LEAST_SPONGE_WAVELENGTHS 2.0
/* A wave this many times faster than the sponge was made for is still stopped. That covers a skull. */
#define SPONGE_SPEED_RANGE 2.25
/* On a grid that many times larger than time stepping's, the steady solver gains too little. */
#define MOST_SPONGE_GROWTH 20.0

/* There is no layer on an axis of symmetry. */
static int ends_of(const ins_request *request, int a)
{
    return request->axisymmetric && a == 1 ? 1 : 2;
}

static double covered(const ins_request *request, int a)
{
    return (double)request->margin[a][0] + request->axis[a].points + request->margin[a][1];
}

/* 0 if no frequency is known. */
static double wavelength_points(const ins_request *request, int a)
{
    const double frequency = ins_design_frequency(request);
    return frequency > 0 ? request->slowest / frequency / request->axis[a].spacing : 0;
}

/* An axis of one point stands for a field that is the same all along it. */
static bool is_periodic(const ins_request *request, int a)
{
    return request->axis[a].pml_size == 0 || request->axis[a].points == 1;
}

/* The least speed at a point on a face across axis a, and an eighth of a wavelength to each side. A plate or
 * a grain that is thinner carries no wave of its own, unless it lies between rigid walls. */
static double speed_around(const ins_request *request, int a, const int point[3], double speed)
{
    const double reach = speed / ins_tone_frequency(request) / 8;
    for (int side = 0; side < 4; side++) {
        const int b = (a + 1 + side / 2) % 3;
        const double at = point[b] + (side % 2 ? reach : -reach) / request->axis[b].spacing;
        int near[3] = {point[0], point[1], point[2]};
        near[b] = (int)fmin(fmax(rint(at), 0), request->axis[b].points - 1);
        speed = fmin(speed, request->speed_at(request->medium, near));
    }
    return speed;
}

/* Tries points a quarter of a wavelength apart, and the edges. Gives no less than `fastest`. */
static double fastest_on_face(const ins_request *request, int a, int index, double fastest)
{
    const int b = (a + 1) % 3, c = (a + 2) % 3;
    const int64_t last[2] = {request->axis[b].points - 1, request->axis[c].points - 1};
    const double apart = fastest / ins_tone_frequency(request) / 4;
    const int steps[2] = {(int)ceil((double)last[0] * fmin(1, request->axis[b].spacing / apart)),
                          (int)ceil((double)last[1] * fmin(1, request->axis[c].spacing / apart))};
    int point[3];
    point[a] = index;
    for (int j = 0; j <= steps[1]; j++)
        for (int i = 0; i <= steps[0]; i++) {
            point[b] = i ? (int)(i * last[0] / steps[0]) : 0;
            point[c] = j ? (int)(j * last[1] / steps[1]) : 0;
            const double speed = request->speed_at(request->medium, point);
            if (speed > fastest && isfinite(speed))
                fastest = fmax(fastest, speed_around(request, a, point, speed));
        }
    return fastest;
}

void ins_survey_faces(ins_request *request)
{
    const double covered_speed = SPONGE_SPEED_RANGE * fmax(request->slowest, WATER_SPEED);
    if (!request->speed_at || ins_tone_frequency(request) == 0 || request->fastest <= covered_speed)
        return;
    for (int a = 0; a < ins_request_dimensions(request); a++)
        request->face_speed[a] =
            fmax(fastest_on_face(request, a, 0, covered_speed),
                 fastest_on_face(request, a, request->axis[a].points - 1, covered_speed));
}

/* In water, or in the medium's material that is most like it. A slow inclusion does not thin the sponge, and
 * a fast one thickens it only if it reaches it. */
static double sponge_wavelength(const ins_request *request, int a)
{
    const double usual = fmax(request->slowest, fmin(request->fastest, WATER_SPEED));
    const double speed = fmax(usual, request->face_speed[a] / SPONGE_SPEED_RANGE);
    return wavelength_points(request, a) * speed / request->slowest;
}

/* The domain's greatest length along the layers of an axis, in the points of that axis. */
static double length_along(const ins_request *request, int a)
{
    const ins_axis *one = &request->axis[(a + 1) % 3], *other = &request->axis[(a + 2) % 3];
    return fmax((one->points - 1) * one->spacing, (other->points - 1) * other->spacing) /
           request->axis[a].spacing;
}

/* A layer reflects sound that grazes it. In a domain of length X and width W, the echo on the middle line
 * stays near 2 % or below if the layer's thickness L has L (L / 2 + W) >= 2 X scale. The scale is the
 * wavelength for a layer that is not matched. All are in points. */
static double layer_for_grazing(const ins_request *request, int a, double width, double scale)
{
    return sqrt(width * width + 4 * length_along(request, a) * scale) - width;
}

static double sponge_points(const ins_request *request, int a)
{
    /* The layers at the two ends meet, as the grid is periodic, and may share a point. */
    const double wavelength = sponge_wavelength(request, a);
    const double least = fmax(SPONGE_WAVELENGTHS * wavelength,
                              layer_for_grazing(request, a, request->axis[a].points, wavelength));
    const double wanted = ceil(2 * least - 1e-6) / 2;
    return is_periodic(request, a) ? 0 : fmax(fmax(wanted, INS_REACH), request->axis[a].pml_size);
}

static double usual_pml(const ins_problem *problem)
{
    return problem->defaults->pml[ins_request_dimensions(&problem->request) - 2];
}

/* How many times finer the grid is than the default, or 1. */
static double refinement(const ins_problem *problem, int a)
{
    const double finer = wavelength_points(&problem->request, a) / INS_POINTS_PER_WAVELENGTH;
    return problem->defaults->first_format ? 1 : fmax(1, finer);
}

/* In dB, along an axis: the least on a few parallel lines, so that only a barrier counts. */
static double loss_across(const ins_request *request, int a)
{
    enum { LINES = 3 }; /* along each other axis */
    const int b = (a + 1) % 3, c = (a + 2) % 3;
    double least = INFINITY;
    for (int line = 0; line < LINES * LINES; line++) {
        int point[3];
        point[b] = (2 * (line % LINES) + 1) * request->axis[b].points / (2 * LINES);
        point[c] = (2 * (line / LINES) + 1) * request->axis[c].points / (2 * LINES);
        double sum = 0;
        for (point[a] = 0; point[a] < request->axis[a].points && sum < least; point[a]++)
            sum += request->loss_at(request->medium, point, ins_design_frequency(request));
        least = fmin(least, sum);
    }
    return 20 / log(10) * least * request->axis[a].spacing;
}

/* Sound that wraps round the grid is about 70 dB down after a sponge, and 90 dB after a PML of 10 points. */
bool ins_has_barrier(const ins_request *request, int a)
{
    enum { MOST_DECIBELS = 50 };
    return request->loss_at && ins_design_frequency(request) > 0 && loss_across(request, a) > MOST_DECIBELS;
}

/* Along a radius the layer is not perfectly matched, and has to be a few wavelengths thick. An initial
 * pressure holds waves of any length, so its layer is as thick as the domain is large. */
static double radial_pml_points(const ins_request *request)
{
    const double frequency = ins_main_frequency(request), spacing = request->axis[1].spacing;
    const double wavelength = frequency > 0 ? request->slowest / frequency / spacing : 0;
    const double radius = request->axis[1].points;
    const double for_drive = fmax(MOST_PML * wavelength / INS_POINTS_PER_WAVELENGTH,
                                  layer_for_grazing(request, 1, 2 * radius, wavelength));
    const double wanted = fmax(for_drive, request->has_p0 ? fmax(length_along(request, 1), radius) : 0);
    return fmin(fmax(ceil(wanted - 1e-6), MOST_PML), MOST_RADIAL_PML);
}

/* On a finer grid the layer keeps its thickness in metres. Along a straight axis it is perfectly matched, and
 * needs over 20 points only for sound that grazes it. */
static double pml_points(const ins_problem *problem, int a)
{
    const ins_request *request = &problem->request;
    if (is_periodic(request, a) || request->axis[a].pml_size > 0)
        return is_periodic(request, a) ? 0 : request->axis[a].pml_size;
    if (ends_of(request, a) == 1)
        return problem->defaults->first_format ? MOST_PML : radial_pml_points(request);
    const double usual = fmin(ceil(usual_pml(problem) * refinement(problem, a) - 1e-6), MOST_PML);
    /* Its echo goes as exp(-0.8 L angle), whatever the wavelength. That calls for L (2 L + W) >= 5 X. */
    const double grazed = ceil(layer_for_grazing(request, a, request->axis[a].points / 4.0, 5.0 / 8));
    return problem->defaults->first_format ? usual
                                           : fmax(ins_has_barrier(request, a) ? MOST_PML : usual, grazed);
}

/* A radial layer that has been thickened keeps its absorption for each metre. */
static double pml_alpha(const ins_problem *problem, int a, int pml_size)
{
    const ins_axis *given = &problem->request.axis[a];
    if (given->pml_alpha != INS_OPEN)
        return given->pml_alpha;
    const bool thickened =
        ends_of(&problem->request, a) == 1 && given->pml_size == INS_OPEN && !problem->request.grid_points[a];
    return PML_ALPHA * (thickened ? fmin(1, MOST_PML / fmin(pml_points(problem, a), pml_size)) : 1);
}

const char *ins_sponge_obstacle(const ins_problem *problem)
{
    const ins_request *request = &problem->request;
    double growth = 1;
    bool absorbs = false;
    for (int a = 0; a < ins_request_dimensions(request); a++) {
        if (is_periodic(request, a))
            continue;
        if (request->axis[a].pml_alpha == 0)
            return "a PML does not absorb";
        const double room = (request->grid_points[a] - covered(request, a)) / 2;
        if (request->grid_points[a] && room < LEAST_SPONGE_WAVELENGTHS * sponge_wavelength(request, a))
            return "the grid's size leaves under two wavelengths for an absorbing layer";
        const double points = request->axis[a].points + 2 * sponge_points(request, a);
        growth *=
            points > INS_MAX_AXIS ? INFINITY : points / (covered(request, a) + 2 * pml_points(problem, a));
        absorbs = true;
    }
    return !absorbs                      ? "the grid is periodic along every axis"
           : growth > MOST_SPONGE_GROWTH ? "the domain is much smaller than a wavelength"
                                         : NULL;
}

/* The thinnest layer, from `least` to 10 points more, that gives the axis the smallest prime factors. */
static int fast_pml(int points, int ends, int least)
{
    enum { CHOICES = 10, GOOD_FACTOR = 5 };
    int best = least;
    for (int size = least; size <= least + CHOICES; size++)
        if (ins_max(GOOD_FACTOR, ins_largest_factor(points + ends * size)) <
            ins_largest_factor(points + ends * best))
            best = size;
    return best;
}

/* The points that a fast size adds go to the layer, unless the user has set a PML. */
static ins_status pad_axis(const ins_problem *problem, int a, ins_padded_grid *grid, ins_error *err)
{
    const ins_request *request = &problem->request;
    const bool steady = ins_is_steady(problem), periodic = is_periodic(request, a);
    const bool open = !periodic && (steady || request->axis[a].pml_size == INS_OPEN);
    const int ends = ends_of(request, a), forced = request->grid_points[a];
    const double layer = forced && open ? (steady ? 0 : usual_pml(problem))
                         : steady       ? sponge_points(request, a)
                                        : pml_points(problem, a);
    /* A sponge begins so gently that the weights of what lies at the edge may reach into it. Its grid then
     * stays the same when a transducer moves. */
    const bool has_margins = !(steady && open && !forced);
    const int inside = has_margins ? (int)covered(request, a) : request->axis[a].points;
    const double least = inside + ends * layer;
    if (least > INS_MAX_AXIS)
        return ins_refuse(problem, INS_ITEM_DOMAIN, err,
                          "takes %.6g grid points along %c, with its PML; expected at most %d", least,
                          "xyz"[a], INS_MAX_AXIS);
    if (forced && forced < least)
        return ins_refuse(problem, INS_ITEM_GRID_POINTS, err,
                          "has %d along %c; expected a whole number from %.0f to %d", forced, "xyz"[a], least,
                          INS_MAX_AXIS);
    ins_axis *axis = &grid->axis[a];
    axis->points = forced                                             ? forced
                   : problem->defaults->pads_grid || (steady && open) ? ins_fast_length((int)least, 1)
                   : open ? inside + ends * fast_pml(inside, ends, (int)layer)
                          : (int)least;
    if (axis->points > INS_MAX_AXIS)
        axis->points = (int)least;
    if (open && !forced && problem->settings.paused.points[a] >= inside + ends)
        axis->points = problem->settings.paused.points[a];
    axis->pml_size = open ? (axis->points - inside) / ends : (int)layer;
    grid->domain.first[a] = (ends - 1) * axis->pml_size + (has_margins ? request->margin[a][0] : 0);
    return INS_OK;
}

ins_status ins_choose_grid(const ins_problem *problem, ins_padded_grid *grid, ins_error *err)
{
    const ins_request *request = &problem->request;
    for (int a = 0; a < 3; a++) {
        ins_axis *axis = &grid->axis[a];
        *axis = request->axis[a];
        grid->domain.first[a] = 0;
        grid->domain.size[a] = axis->points;
        if (problem->defaults->as_given)
            continue;
        if (a == ins_request_dimensions(request)) {
            *axis = (ins_axis){.points = 1, .spacing = request->axis[0].spacing};
            continue;
        }
        INS_TRY(pad_axis(problem, a, grid, err));
        axis->pml_alpha = pml_alpha(problem, a, axis->pml_size);
    }
    return INS_OK;
}
