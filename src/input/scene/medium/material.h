/* What is known of one material. SI units. */
#ifndef INS_SCENE_MEDIUM_MATERIAL_H
#define INS_SCENE_MEDIUM_MATERIAL_H

#include <stdbool.h>
#include <stdint.h>

/* Safety levels differ by tissue. */
typedef enum {
    INS_NO_TISSUE, /* water, gel, gas, metal */
    INS_SKIN,
    INS_BONE,
    INS_BRAIN,        /* with the fluid around it */
    INS_SOFT_TISSUE,  /* any other */
    INS_BRAIN_OR_SKIN /* soft tissue in a CT without labels: never called brain, but held to its levels */
} ins_tissue;

typedef struct {
    double speed, density;
    double loss; /* of amplitude, in Np/m */
    double b_on_a;
} ins_properties;

typedef struct {
    double conductivity, heat_capacity; /* W/(m K) and J/(kg K); NaN if they are not given */
    double perfusion;                   /* 1/s */
    double heat_share;                  /* the part of the loss that heats */
} ins_thermal;

typedef struct {
    double strength; /* the relative standard deviation of the compressibility; 0 if there are none */
    double size;     /* the side of a cube */
    int seed;
} ins_scatterers;

typedef struct {
    const char *name;
    ins_tissue tissue;
    ins_properties its; /* B/A is NaN if it is not given */
    double frequency;   /* at which the loss holds; 0 for the drive's */
    double exponent;
    ins_thermal thermal;
    ins_scatterers scatterers;
    bool rigid;
    double shear_speed, shear_loss; /* above 0 in a solid; the loss is stated as the other is */
    bool shear_stated;              /* and not assumed of bone */

    /* Of a material in use, whose loss is that at the scene's frequency. */
    bool gas;
    bool silent;            /* no sound enters it: it is rigid, or a gas that only reflects */
    bool taken_as_rigid;    /* only because the sound travels in a gas */
    bool name_only;         /* voxels count as it, but have the properties of others */
    double least_impedance; /* of the voxels that count as it */
    const char *law;        /* the CT law that sets its properties, or NULL */
} ins_material;

/* A material's bit in a set of them, which so may hold others too. */
static inline uint64_t ins_material_bit(int material)
{
    return UINT64_C(1) << (unsigned)material % 64;
}

#endif
