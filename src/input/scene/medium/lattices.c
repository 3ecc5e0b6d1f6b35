#include "input/scene/medium/lattices.h"

#include "base/numbers.h"
#include "input/scene/medium/sample.h"

#define FINEST_PITCH 0.125 /* of voxels that are filtered as they are, in grid points */
#define MOST_SKEW 0.005    /* across the domain, in voxels */

/* One axis of the grid in a volume: cell c of the lattice is voxel first + c direction along `axis`. */
typedef struct {
    int axis, first, direction;
} voxel_walk;

typedef struct {
    ins_painting *painting; /* in the grid's frame */
    ins_domain domain;
    ins_lattice_axis axis[3];
    ins_mix_cache *caches; /* by thread */
    int k;                 /* the plane in hand */

    int *regions, region_count; /* that may show in it */
    int *lists;                 /* room for each thread's */

    const ins_voxels *voxels;
    voxel_walk walks[3];
} source;

ins_neighbourhood ins_domain_box(const ins_domain *domain)
{
    ins_neighbourhood box = {0};
    for (int axis = 0; axis < domain->dimensions; axis++) {
        box.low[axis] = ins_domain_position(domain, axis, domain->inner.first[axis]);
        box.high[axis] = box.low[axis] + (domain->inner.size[axis] - 1) * domain->spacing;
    }
    return box;
}

static ins_status make_source(const ins_painting *painting, ins_mixer mixer, const ins_domain *domain,
                              const ins_laying *laying, source **out, ins_error *err)
{
    source *from;
    INS_TAKE(laying->pool, from, 1, err);
    from->domain = *domain;
    ins_voxels *voxels;
    INS_TAKE(laying->pool, from->painting, 1, err);
    *from->painting = *painting;
    INS_TAKE(laying->pool, from->painting->regions, painting->count, err);
    INS_TAKE(laying->pool, voxels, painting->count, err);
    for (int i = 0; i < painting->count; i++)
        from->painting->regions[i] = ins_region_on(domain, &painting->regions[i], &voxels[i]);
    INS_TAKE(laying->pool, from->regions, painting->count, err);
    INS_TAKE(laying->pool, from->caches, laying->threads, err);
    for (int thread = 0; thread < laying->threads; thread++) {
        from->caches[thread].palette = &painting->palette;
        from->caches[thread].mixer = mixer;
    }
    *out = from;
    return INS_OK;
}

static double sample_position(const source *from, int axis, int index)
{
    return axis < from->domain.dimensions
               ? ins_domain_position(&from->domain, axis, from->axis[axis].first + index / 2.0)
               : 0;
}

static ins_status select_samples(void *context, int k, ins_error *err)
{
    (void)err;
    source *from = context;
    ins_neighbourhood box = ins_domain_box(&from->domain);
    box.low[2] = box.high[2] = sample_position(from, 2, k);
    box.margin = 0.501 * from->domain.spacing;
    from->region_count =
        ins_visible_regions(from->painting, NULL, from->painting->count, &box, from->regions);
    from->k = k;
    return INS_OK;
}

static int read_samples(void *context, int j, int thread, ins_cell_span *spans)
{
    const source *from = context;
    ins_sample_row row = {
        from->painting,
        {sample_position(from, 0, 0), sample_position(from, 1, j), sample_position(from, 2, from->k)},
        from->domain.spacing / 2,
        &from->caches[thread],
        .spans = spans};
    ins_sample_along(&row, from->axis[0].count, from->regions, from->region_count,
                     from->lists + (int64_t)thread * INS_SAMPLE_LISTS * from->painting->count);
    return row.span_count;
}

/* The outermost samples are half a spacing inside, so that a region which ends with the domain fills them. */
static ins_status use_samples(source *from, const ins_laying *laying, ins_lattice *lattice, ins_error *err)
{
    const ins_box *inner = &from->domain.inner;
    for (int axis = 0; axis < 3; axis++) {
        const bool mirrored = axis == 1 && from->domain.axisymmetric;
        const int inset = inner->size[axis] > 1, first = mirrored ? 0 : 2 * inner->first[axis] + inset;
        const int last = 2 * (inner->first[axis] + inner->size[axis] - 1) - inset;
        from->axis[axis] = (ins_lattice_axis){ins_is_uniform(from->painting) ? 1 : last - first + 1,
                                              first / 2.0, 0.5, mirrored};
    }
    for (int i = 0; i < from->painting->count; i++)
        if (from->painting->regions[i].voxels)
            ins_voxels_measure(from->painting->regions[i].voxels);
    INS_TAKE(laying->pool, from->lists, (int64_t)laying->threads * INS_SAMPLE_LISTS * from->painting->count,
             err);
    *lattice = (ins_lattice){
        {from->axis[0], from->axis[1], from->axis[2]}, true, select_samples, read_samples, from};
    return INS_OK;
}

ins_status ins_sampled_lattice(const ins_painting *painting, ins_mixer mixer, const ins_domain *domain,
                               const ins_laying *laying, ins_lattice *lattice, ins_error *err)
{
    source *from;
    INS_TRY(make_source(painting, mixer, domain, laying, &from, err));
    return use_samples(from, laying, lattice, err);
}

static ins_status select_voxels(void *context, int k, ins_error *err)
{
    (void)err;
    ((source *)context)->k = k;
    return INS_OK;
}

/* Where the volume ends within the domain, the lattice has one more cell, of the background. */
static int read_voxels(void *context, int j, int thread, ins_cell_span *spans)
{
    const source *from = context;
    const int *size = from->voxels->frame.size, count = from->axis[0].count;
    const voxel_walk *along = &from->walks[0];
    const int64_t strides[3] = {1, size[0], (int64_t)size[0] * size[1]};
    int64_t start = 0;
    bool beyond = false;
    for (int axis = 1; axis < 3; axis++) {
        const voxel_walk *walk = &from->walks[axis];
        const int voxel = walk->first + (axis == 1 ? j : from->k) * walk->direction;
        beyond |= voxel < 0 || voxel >= size[walk->axis];
        start += voxel * strides[walk->axis];
    }
    int found = 0;
    for (int i = 0; i < count; found++) {
        const int voxel = along->first + i * along->direction;
        const int left = along->direction > 0 ? size[along->axis] - voxel : voxel + 1;
        const int64_t place = start + voxel * strides[along->axis];
        const bool outside = beyond || voxel < 0 || voxel >= size[along->axis];
        i += beyond    ? count
             : outside ? 1
                       : ins_voxels_run(from->voxels, place, along->direction * strides[along->axis],
                                        (int)ins_min(left, count - i));
        spans[found] = (ins_cell_span){
            i, *ins_cached_mix(&from->caches[thread],
                               outside ? INS_BACKGROUND_PAINT : ins_voxel_paint(from->voxels, place))};
    }
    return found;
}

/* False unless a voxel index depends on the position along this axis of the grid alone. In 2D, z has the
 * index that depends on neither x nor y. */
static bool align_axis(source *from, int axis, int voxel_axis)
{
    const ins_domain *domain = &from->domain;
    const ins_neighbourhood box = ins_domain_box(domain);
    const double *row = from->voxels->to_voxel[voxel_axis], rate = row[axis] * domain->spacing;
    double middle[3], skew = 0;
    for (int a = 0; a < 3; a++) {
        middle[a] = (box.low[a] + box.high[a]) / 2;
        skew += a == axis ? 0 : fabs(row[a]) * (box.high[a] - box.low[a]);
    }
    if (skew > MOST_SKEW || fabs(rate) > 1 / FINEST_PITCH || (rate == 0 && axis < domain->dimensions))
        return false;
    /* As with samples, the ends are a little inside the domain. */
    const double at = ins_affine_row(row, middle),
                 half = fmax(0, (domain->inner.size[axis] - 1) / 2.0 - 0.25);
    int ends[2];
    for (int end = 0; end < 2; end++)
        ends[end] = (int)fmin(fmax(floor(at + (2 * end - 1) * half * rate + 0.5), -1),
                              from->voxels->frame.size[voxel_axis]);
    const int direction = rate < 0 ? -1 : 1, count = (ends[1] - ends[0]) * direction + 1;
    const double centre = domain->inner.first[axis] + (domain->inner.size[axis] - 1) / 2.0;
    from->walks[axis] = (voxel_walk){voxel_axis, ends[0], direction};
    from->axis[axis] =
        count == 1 ? (ins_lattice_axis){1, .pitch = 1}
                   : (ins_lattice_axis){count, centre + (ends[0] - at) / rate, .pitch = 1 / fabs(rate)};
    return true;
}

static bool align(source *from)
{
    static const int orders[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    for (int i = 0; i < INS_COUNT(orders); i++)
        if (align_axis(from, 0, orders[i][0]) && align_axis(from, 1, orders[i][1]) &&
            align_axis(from, 2, orders[i][2]))
            return true;
    return false;
}

/* The volume that is all that shows, if there is one. It hides others on the same voxels. */
static const ins_voxels *only_volume(const source *from)
{
    const ins_neighbourhood box = ins_domain_box(&from->domain);
    const int count = ins_visible_regions(from->painting, NULL, from->painting->count, &box, from->regions);
    const ins_voxels *top = count ? from->painting->regions[from->regions[0]].voxels : NULL;
    for (int i = 0; i < count; i++) {
        const ins_region *region = &from->painting->regions[from->regions[i]];
        if (!region->voxels || region->shape_surfaces || !ins_same_voxels(region->voxels, top))
            return NULL;
    }
    return top;
}

ins_status ins_painting_lattice(const ins_painting *painting, ins_mixer mixer, const ins_domain *domain,
                                const ins_laying *laying, ins_lattice *lattice, ins_error *err)
{
    source *from;
    INS_TRY(make_source(painting, mixer, domain, laying, &from, err));
    from->voxels = domain->axisymmetric || painting->scatters ? NULL : only_volume(from);
    if (!from->voxels || !align(from))
        return use_samples(from, laying, lattice, err);
    *lattice =
        (ins_lattice){{from->axis[0], from->axis[1], from->axis[2]}, false, select_voxels, read_voxels, from};
    return INS_OK;
}
