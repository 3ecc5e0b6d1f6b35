#include "input/scene/heat/other_sound.h"

#include "files/array.h"

#include <math.h>

/* Reads `count` values from `first` on, of a dataset that must have `total`. */
static ins_status read_part(hid_t file, const char *name, int64_t total, int64_t first, int64_t count,
                            float *values, ins_error *err)
{
    ins_array *array;
    INS_TRY(ins_array_open(file, name, INS_AS_FLOAT, &array, err));
    const int64_t found = ins_array_shape(array)->count;
    ins_array_want(array, first, first + count);
    const ins_status status = found == total
                                  ? ins_array_read(array, first, count, values, err)
                                  : ins_fail(err, INS_EINPUT, "%s has %lld values, and this scene's has %lld",
                                             name, (long long)found, (long long)total);
    ins_array_close(array);
    return status;
}

ins_scalar ins_absorbers_mark(const ins_media *media, const ins_domain *domain)
{
    enum { PLACES = 1 << 14 };
    static const double strides[3] = {0.8191725134, 0.6710436067,
                                      0.5497004779}; /* these fill a cube evenly */
    double sum = domain->axisymmetric;
    for (int i = 0; i < PLACES; i++) {
        double index[3] = {0}, position[3];
        for (int a = 0; a < 3 && a < domain->dimensions; a++)
            index[a] = domain->inner.first[a] + fmod(0.5 + i * strides[a], 1) * (domain->inner.size[a] - 1);
        ins_domain_point(domain, index, position);
        const ins_matter matter = ins_media_at(media, position);
        sum += matter.loss > 0 && !matter.silent ? 1e-3 * matter.density * sin(i) : 0;
    }
    return (ins_scalar){"absorbers_mark", .value = sum};
}

static ins_status check_absorbers(hid_t file, const ins_other_sound *sound, ins_error *err)
{
    const ins_scalar own = ins_absorbers_mark(sound->media, sound->domain);
    if (H5Lexists(file, own.name, H5P_DEFAULT) <= 0)
        return ins_fail(err, INS_EINPUT, "its scene has no protocol");
    return fabs(ins_read_scalar(file, own.name) - own.value) < 1e-3
               ? INS_OK
               : ins_fail(err, INS_EINPUT, "its medium absorbs in other places");
}

static ins_status check_points(hid_t file, const ins_domain *domain, ins_error *err)
{
    static const char *const axes[] = {"x", "y", "z"};
    if (ins_read_scalar(file, "time_zero") != -1)
        return ins_fail(err, INS_EINPUT, "its drive is a pulse");
    if (domain->turned || H5Lexists(file, "grid_to_scene", H5P_DEFAULT) > 0)
        return ins_fail(err, INS_EINPUT, "%s domain follows its beam",
                        domain->turned ? "this scene's" : "its");
    for (int a = 0; a < 3 && a < domain->dimensions; a++)
        for (int size = domain->inner.size[a], end = 0; end < 2; end++) {
            const int i = end * (size - 1);
            const double own = ins_domain_position(domain, a, domain->inner.first[a] + i);
            float found;
            INS_TRY(read_part(file, axes[a], size, i, 1, &found, err));
            if (!(fabs(found - own) < 0.01 * domain->spacing))
                return ins_fail(err, INS_EINPUT,
                                "its points end at %s = %.6g mm, and this scene's at %.6g mm", axes[a],
                                1e3 * found, 1e3 * own);
        }
    return INS_OK;
}

static ins_status read_planes(hid_t file, const ins_domain *domain, ins_range planes, float *values,
                              ins_error *err)
{
    const int *size = domain->inner.size;
    const int64_t area = (int64_t)size[0] * size[1], count = area * (planes.end - planes.first);
    INS_TRY(read_part(file, "Q_term_all", area * size[2], area * planes.first, count, values, err));
    for (int64_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return ins_fail(err, INS_EINPUT, "Q_term_all holds %g, as in a run that was paused", values[i]);
    return INS_OK;
}

/* With no planes, it checks the file. */
static ins_status read_loss(void *context, ins_range planes, float *values, ins_error *err)
{
    const ins_other_sound *sound = context;
    ins_error why;
    hid_t file = H5I_INVALID_HID;
    ins_status status = ins_h5_open(sound->path, &file, &why);
    if (status == INS_OK && planes.end == planes.first)
        status = check_points(file, sound->domain, &why);
    if (status == INS_OK && planes.end == planes.first)
        status = check_absorbers(file, sound, &why);
    if (status == INS_OK)
        status = read_planes(file, sound->domain, planes, values, &why);
    ins_h5_release(file);
    if (status != INS_OK)
        ins_node_explain(sound->node, err,
                         "is %s: %s; expected the output of a continuous drive with a protocol, and the same "
                         "\"medium\" and \"domain\" in both scenes, with the ranges and the spacing",
                         sound->path, why.message);
    return status;
}

ins_status ins_other_sound_open(ins_other_sound *sound, const ins_domain *domain, ins_volume *loss,
                                ins_error *err)
{
    float none;
    sound->domain = domain;
    *loss = (ins_volume){.read = read_loss, .context = sound};
    return read_loss(sound, (ins_range){0, 0}, &none, err);
}
