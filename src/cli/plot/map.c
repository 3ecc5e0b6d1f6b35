/* A field as slices side by side, on one scale. */
#include "cli/plot/figures.h"

#include "base/numbers.h"

#include <math.h>
#include <stdio.h>

enum { MOST_WIDTH = 1000, MOST_HEIGHT = 520, LEAST_SIDE = 130, LEAST_CANVAS = 700 };

typedef struct {
    const ins_plot_request *request;
    const ins_map *map;
    const ins_plot_grid *lattice;
    ins_extremes extremes;
    bool has_peak;
    int point[3];
    double position[3];
    ins_slices slices, bodies;
    char heading[256];
} figure;

static ins_status narrow_search(const figure *f, int a, ins_box *region, ins_error *err)
{
    const ins_plot_grid *lattice = f->lattice;
    const double *range = f->request->within[a];
    const double first = fmax(ins_nearest_index(lattice, a, range[0]), 0);
    const double last = fmin(ins_nearest_index(lattice, a, range[1]), lattice->size[a] - 1);
    if (first > last)
        return ins_fail(err, INS_EINPUT, "%s: --within has %c from %g to %g mm; expected some of %g to %g mm",
                        f->request->file, 'x' + a, range[0], range[1], lattice->origin[a],
                        ins_position(lattice, a, lattice->size[a] - 1));
    region->first[a] = (int)first;
    region->size[a] = (int)(last - first) + 1;
    return INS_OK;
}

static ins_status choose_region(const figure *f, ins_box *region, ins_error *err)
{
    const ins_plot_grid *lattice = f->lattice;
    const int a = f->request->plane_axis;
    for (int each = 0; each < 3; each++)
        INS_TRY(narrow_search(f, each, region, err));
    if (a < 0)
        return INS_OK;
    const double index = ins_nearest_index(lattice, a, f->request->plane_at);
    if (index < 0 || index >= lattice->size[a])
        return ins_fail(err, INS_EINPUT, "%s: --plane is at %c = %g mm; expected from %g to %g mm",
                        f->request->file, "xyz"[a], f -> request -> plane_at, lattice -> origin[a],
                        ins_position(lattice, a, lattice->size[a] - 1));
    region->first[a] = (int)index;
    region->size[a] = 1;
    return INS_OK;
}

static ins_status choose_point(figure *f, ins_error *err)
{
    const ins_map *map = f->map;
    const int *size = f->lattice->size, plane = f->request->plane_axis;
    ins_box region;
    INS_TRY(choose_region(f, &region, err));
    INS_TRY(ins_find_extremes(&map->volume, f->lattice, &region, &f->extremes, err));
    INS_TRY(ins_review_extremes(f->request, &map->subject, &f->extremes, err));
    f->has_peak = map->subject.nature <= INS_POWER;
    int64_t rest = f->extremes.peak_at;
    for (int a = 0; a < 3; rest /= size[a++])
        f->point[a] = f->has_peak ? (int)(rest % size[a]) : size[a] / 2;
    if (map->is_input && !f->has_peak)
        ins_setup_centre(map->setup, f->point);
    if (plane >= 0)
        f->point[plane] = region.first[plane];
    for (int a = 0; a < 3; a++) /* rounded, as the spacing came in single precision */
        f->position[a] = round(1e5 * ins_position(f->lattice, a, f->point[a])) / 1e5 + 0.0;
    return INS_OK;
}

static void report_widths(const figure *f, int decibels)
{
    const double share = pow(10, -decibels / ins_per_decade(&f->map->subject));
    char widths[192] = "";
    for (int a = 0; a < 3; a++) {
        const ins_line_profile profile = ins_profile_along(&f->slices, f->lattice, f->point, a);
        if (profile.count == 1 || a == f->request->plane_axis)
            continue;
        const double width = ins_width_above(&profile, share, f->lattice->pml[a]);
        ins_list_add(widths, sizeof widths, isnan(width) ? "%c past the edge" : "%c %.4g mm", "xyz"[a],
                     width);
    }
    ins_say(&f->request->log, INS_LOG_INFO, "-%d dB     %s", decibels, widths);
}

static void report(figure *f)
{
    const ins_subject *subject = &f->map->subject;
    char place[96] = "", finding[208];
    for (int a = 0; a < f->lattice->dimensions; a++)
        ins_list_add(place, sizeof place, "%.5g", f->position[a]);
    if (f->has_peak)
        snprintf(finding, sizeof finding, "%s at (%s) mm%s", ins_value_text(subject, f->extremes.peak).text,
                 place, f->extremes.not_finite ? ", of what is known" : "");
    else
        snprintf(finding, sizeof finding, "%.4g to %s", f->extremes.least,
                 ins_value_text(subject, f->extremes.most).text);
    ins_say(&f->request->log, INS_LOG_INFO, "%-9s %s", f->has_peak ? "Peak" : "Range", finding);
    snprintf(f->heading, sizeof f->heading, f->has_peak && !f->map->is_input ? "%.40s: %s" : "%.40s",
             subject->name.text, finding);
    for (int decibels = 3; f->has_peak && f->extremes.peak != 0 && !f->extremes.not_finite && decibels <= 6;
         decibels += 3)
        report_widths(f, decibels);
}

static bool is_shown(const figure *f, int normal)
{
    const ins_image *image = &f->slices.across[normal];
    const int chosen = f->request->plane_axis;
    return image->size[0] > 1 && image->size[1] > 1 && (chosen < 0 || chosen == normal);
}

/* The same scale on every axis, unless that would leave a sliver. Gives the box around the panels. */
static ins_canvas_frame arrange(const figure *f, ins_panel panels[3])
{
    double across = 0, tallest = 0;
    for (int normal = 0; normal < 3; normal++) {
        ins_panel *panel = &panels[normal];
        ins_panel_fit(panel, &f->slices.across[normal]);
        across += is_shown(f, normal) * (panel->high[0] - panel->low[0]);
        tallest = fmax(tallest, is_shown(f, normal) * (panel->high[1] - panel->low[1]));
    }
    const double per_mm = fmin(MOST_WIDTH / across, MOST_HEIGHT / tallest);
    ins_canvas_frame all = {.top = INS_TOP_MARGIN};
    for (int normal = 2; normal >= 0; normal--) {
        ins_panel *panel = &panels[normal];
        if (!is_shown(f, normal))
            continue;
        panel->frame = (ins_canvas_frame){all.width + INS_LEFT_MARGIN, all.top,
                                          (int)fmax(per_mm * (panel->high[0] - panel->low[0]), LEAST_SIDE),
                                          (int)fmax(per_mm * (panel->high[1] - panel->low[1]), LEAST_SIDE)};
        all.width = panel->frame.left + panel->frame.width;
        all.height = (int)ins_max(all.height, panel->frame.height);
    }
    return all;
}

static void draw_slice(const figure *f, int normal, ins_panel *panel, const ins_scale *scale,
                       ins_canvas *canvas)
{
    const ins_colour outline = {110, 215, 225};
    const ins_map *map = f->map;
    canvas->clip = panel->frame;
    ins_draw_image(canvas, panel, &f->slices.across[normal], scale, f->has_peak);
    if (f->bodies.across[normal].values)
        ins_draw_contour(canvas, panel, &f->bodies.across[normal], 0.5, outline);
    if (map->is_input)
        ins_setup_draw(map->setup, canvas, panel, normal, f->point[normal]);
    for (int which = 0; which < 2; which++)
        snprintf(panel->labels[which].text, sizeof(ins_text), "%c (mm)",
                 "xyz"[ins_axis_in_plane(normal, which)]);
    if (f->lattice->dimensions == 3)
        snprintf(panel->title.text, sizeof(ins_text), "%c = %.5g mm", "xyz"[normal], f -> position[normal]);
    ins_draw_axes(canvas, panel);
}

static ins_status draw_slices(figure *f, const ins_scale *scale, ins_canvas *canvas, ins_error *err)
{
    ins_panel panels[3] = {0};
    const ins_canvas_frame all = arrange(f, panels);
    if (f->map->setup && f->map->subject.nature != INS_PROPERTY)
        INS_TRY(ins_setup_cut_bodies(f->map->setup, f->position, &f->bodies, err));
    INS_TRY(ins_canvas_create(canvas, (int)ins_max(all.width + INS_BAR_MARGIN, LEAST_CANVAS),
                              all.top + all.height + INS_BOTTOM_MARGIN, err));
    for (int normal = 0; normal < 3; normal++)
        if (is_shown(f, normal))
            draw_slice(f, normal, &panels[normal], scale, canvas);
    ins_draw_colour_bar(canvas, &all, scale);
    if (f->map->is_input)
        ins_setup_draw_legend(canvas);
    return INS_OK;
}

/* For a field, or a cut through one, that is only a line. */
static ins_status draw_profile(const figure *f, const ins_scale *scale, ins_canvas *canvas, ins_error *err)
{
    static const char *const labels[] = {"x (mm)", "y (mm)", "z (mm)"};
    int axis = 0;
    for (int a = 0; a < 3; a++)
        axis = f->lattice->size[a] > 1 && a != f->request->plane_axis ? a : axis;
    const ins_line_profile line = ins_profile_along(&f->slices, f->lattice, f->point, axis);
    return ins_draw_curves(&(ins_curves){line.values, 1, line.stride},
                           &(ins_abscissa){labels[axis], line.count, line.origin, line.spacing}, scale,
                           canvas, err);
}

static ins_status draw(figure *f, ins_canvas *canvas, ins_error *err)
{
    INS_TRY(choose_point(f, err));
    INS_TRY(ins_cut(&f->map->volume, f->lattice, f->point, &f->slices, err));
    report(f);
    const ins_scale scale =
        ins_scale_for(&f->map->subject, f->extremes.least, f->extremes.most, f->request->decibels);
    const bool has_area = is_shown(f, 0) || is_shown(f, 1) || is_shown(f, 2);
    INS_TRY(has_area ? draw_slices(f, &scale, canvas, err) : draw_profile(f, &scale, canvas, err));
    ins_draw_heading(canvas, f->heading);
    return INS_OK;
}

ins_status ins_draw_map(const ins_plot_request *request, const ins_map *map, ins_canvas *canvas,
                        ins_error *err)
{
    figure f = {.request = request, .map = map, .lattice = &map->lattice};
    const ins_status status = draw(&f, canvas, err);
    ins_slices_free(&f.slices);
    ins_slices_free(&f.bodies);
    return status;
}
