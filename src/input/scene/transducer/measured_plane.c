/* A source from a hydrophone's scan of amplitude and phase. A sheet of monopoles would make oblique waves too
 * strong, by 1 / cos(angle). A sheet of dipoles gives the measured pressure on its face, as Rayleigh's second
 * integral says. */
#include "base/numbers.h"
#include "input/scene/transducer/entry.h"

#include <stdlib.h>

/* Of a wavelength. Coarser scans radiate grating lobes. */
#define COARSEST_PITCH 0.7
/* Of a wavelength, between the two poles of a dipole. */
#define POLE_DISTANCE 0.04

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The lines of the scan along one of the table's axes. */
typedef struct {
    int axis, count;
    double middle, pitch;
    bool even;
} scan_lines;

static scan_lines find_lines(const ins_element_table *table, int axis, double *sorted)
{
    const int last = table->count - 1;
    for (int i = 0; i <= last; i++)
        sorted[i] = table->rows[i].position[axis];
    qsort(sorted, (size_t)table->count, sizeof *sorted, compare);
    double widest = 0;
    for (int i = 0; i < last; i++)
        widest = fmax(widest, sorted[i + 1] - sorted[i]);
    scan_lines lines = {axis, 1, (sorted[0] + sorted[last]) / 2, 0, true};
    for (int i = 0; i < last; i++)
        lines.count += sorted[i + 1] - sorted[i] > widest / 4;
    lines.pitch = (sorted[last] - sorted[0]) / (double)ins_max(1, lines.count - 1);
    lines.even = widest <= 1.2 * lines.pitch;
    return lines;
}

/* Finds the table's axes that the scan moves along. */
static ins_status find_grid(const ins_entry *given, const ins_element_table *table, int wanted,
                            double wavelength, scan_lines grid[3], ins_error *err)
{
    double *sorted, places = 1;
    INS_TAKE(given->made.node->document->pool, sorted, table->count, err);
    int found = 0;
    for (int a = 0; a < 3; a++) {
        const scan_lines lines = find_lines(table, a, sorted);
        if (lines.pitch * (lines.count - 1) < wavelength / 20) /* the stage stood still */
            continue;
        if (!lines.even || lines.pitch > COARSEST_PITCH * wavelength)
            return ins_fail(err, INS_EINPUT,
                            "%s has %ssteps of %.4g mm along %c; expected equal ones of at most %.4g mm, "
                            "which is %g wavelengths",
                            given->file, lines.even ? "" : "unequal ", 1e3 * lines.pitch, "xyz"[a],
                            1e3 * COARSEST_PITCH * wavelength, COARSEST_PITCH);
        grid[found++] = lines;
        places *= lines.count;
    }
    if (found != wanted)
        return ins_fail(err, INS_EINPUT, "%s has points along %d axes; expected %s", given->file, found,
                        wanted == 2 ? "a plane, along two" : "a line, along one, in a 2D domain");
    if (table->count > places)
        return ins_fail(err, INS_EINPUT, "%s has %d rows for a grid of %.0f points; expected each point once",
                        given->file, table->count, places);
    return INS_OK;
}

ins_status ins_lay_measured_plane(ins_entry *given, const ins_surroundings *around, ins_error *err)
{
    ins_transducer *made = &given->made;
    if (around->frequency == 0)
        return ins_node_fail(made->node, err,
                             "is a measured plane, which needs a \"frequency\" in the drive");
    const double wavelength = ins_media_background(around->media).speed / around->frequency;
    const bool planar = around->setting == INS_IN_PLANE;
    ins_element_table table;
    scan_lines grid[3];
    INS_TRY(ins_element_table_read(made->node->document, given->file, true, around->frequency, &table, err));
    INS_TRY(find_grid(given, &table, planar ? 1 : 2, wavelength, grid, err));
    double largest = 0;
    for (int e = 0; e < table.count; e++)
        largest = fmax(largest, fabs(table.rows[e].amplitude));
    if (largest == 0)
        return ins_fail(err, INS_EINPUT, "%s has only amplitudes of 0; expected pressures", given->file);
    if (!ins_node_find(made->node, "pressure"))
        made->pressure = largest;
    made->hash ^= table.hash;
    made->count = table.count;
    INS_TAKE(made->node->document->pool, made->stated, made->count, err);
    /* Poles a distance d apart radiate 2 i sin(k d / 2) times what one does. */
    const double size = grid[0].pitch * (planar ? 1 : grid[1].pitch) / (2 * sin(INS_PI * POLE_DISTANCE));
    for (int e = 0; e < table.count; e++) {
        const ins_element_row *row = &table.rows[e];
        made->stated[e] = (ins_element){.outline = INS_DIPOLE,
                                        .frame = ins_scene_axes,
                                        .outer = planar ? size / 2 : sqrt(size / INS_PI),
                                        .height = POLE_DISTANCE * wavelength,
                                        .amplitude = row->amplitude / largest,
                                        .delay = row->delay,
                                        .phase = (given->phase_sign ? -row->phase : row->phase) - INS_PI / 2};
        for (int a = 0; a < (planar ? 1 : 2); a++)
            made->stated[e].frame.origin[1 + a] = row->position[grid[a].axis] - grid[a].middle;
    }
    return INS_OK;
}
