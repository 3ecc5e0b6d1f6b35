/* A field of the grid on the voxels of a scene's volume. */
#include "scene/medium/parts.h"

#include <string.h>

enum { SCANNER_SPACE = 1 };

typedef struct {
    const ins_domain *domain;
    const float *field;
    ins_voxel_frame frame;
    double shift[3];
} resampling;

/* Linear between the points, and 0 from half a spacing beyond them. */
static float interpolate(const resampling *from, const double position[3])
{
    const ins_box *inner = &from->domain->inner;
    int64_t first = 0, steps[3], stride = 1;
    double shares[3];
    for (int axis = 0; axis < 3; stride *= inner->size[axis++]) {
        const int last = inner->size[axis] - 1;
        const double at = ins_domain_index(from->domain, axis, position[axis]) - inner->first[axis];
        if (!(at >= -0.5 && at <= last + 0.5))
            return 0;
        const double inside = fmin(fmax(at, 0), last);
        first += (int)inside * stride;
        shares[axis] = inside - (int)inside;
        steps[axis] = inside < last ? stride : 0;
    }
    double sum = 0;
    for (int corner = 0; corner < 8; corner++) {
        int64_t place = first;
        double share = 1;
        for (int axis = 0; axis < 3; axis++) {
            place += corner >> axis & 1 ? steps[axis] : 0;
            share *= corner >> axis & 1 ? shares[axis] : 1 - shares[axis];
        }
        sum += share * from->field[place];
    }
    return (float)sum;
}

static ins_status read_voxels(void *context, ins_range planes, float *values, ins_error *err)
{
    (void)err;
    const resampling *from = context;
    for (int k = planes.first; k < planes.end; k++)
        for (int j = 0; j < from->frame.size[1]; j++)
            for (int i = 0; i < from->frame.size[0]; i++) {
                double at[3];
                for (int axis = 0; axis < 3; axis++)
                    at[axis] =
                        ins_affine_row(from->frame.to_world[axis], (double[3]){i, j, k}) + from->shift[axis];
                if (from->domain->axisymmetric) {
                    at[1] = hypot(at[1], at[2]);
                    at[2] = 0;
                }
                *values++ = interpolate(from, at);
            }
    return INS_OK;
}

static ins_voxel_frame frame_of(const ins_domain *domain)
{
    ins_voxel_frame frame = {.space = SCANNER_SPACE};
    for (int axis = 0; axis < 3; axis++) {
        frame.size[axis] = domain->inner.size[axis];
        frame.to_world[axis][axis] = domain->spacing;
        frame.to_world[axis][3] = ins_domain_position(domain, axis, domain->inner.first[axis]);
    }
    return frame;
}

ins_status ins_media_write_nifti(const ins_media *media, const ins_domain *domain, const float *field,
                                 const char *path, ins_error *err)
{
    const ins_voxels *voxels = ins_media_volume(media);
    resampling from = {.domain = domain, .field = field, .frame = voxels ? voxels->frame : frame_of(domain)};
    if (voxels)
        memcpy(from.shift, voxels->shift, sizeof from.shift);
    return ins_nifti_write(path, &from.frame, &(ins_volume){.read = read_voxels, .context = &from}, err);
}
