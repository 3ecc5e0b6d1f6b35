/* What a scene's waves travel through, and its initial pressure. docs/media.md lists the keys. The functions
 * that take a const medium may be called from several threads. */
#ifndef INS_SCENE_MEDIUM_MEDIA_H
#define INS_SCENE_MEDIUM_MEDIA_H

#include "base/log.h"
#include "input/scene/domain.h"
#include "input/scene/medium/material.h"
#include "input/scene/medium/nifti.h"
#include "input/scene/node.h"
#include "problem/problem.h"

typedef struct ins_media ins_media;

typedef struct {
    double frequency; /* of the drive; 0 if there is none */
    bool continuous;
    int threads;
    bool exported; /* to a k-Wave file, in which gas is a material like any other */
} ins_media_settings;

/* Reads the sections `medium` and `initial_pressure`, either of which may be NULL, and the volumes that they
 * name. The document's dimensions must be set. The result lives in the document's pool. */
ins_status ins_media_read(const ins_document *document, const ins_node *medium,
                          const ins_node *initial_pressure, ins_media_settings settings, ins_media **out,
                          ins_error *err);

/* Gas only reflects, unless it is both the background and where the sound starts. That is at the initial
 * pressure, or at this point on a transducer. Call it before the speeds are asked for. */
void ins_media_sound_starts_at(ins_media *media, const double position[3]);

/* Before it is laid: whether all the sound has the frequency of the scene's drive. */
void ins_media_sound_is_the_drive(ins_media *media, bool alone);

bool ins_media_has_rigid(const ins_media *media);

/* Once it is laid: the medium with its thin walls as thick as the grid has them. */
const ins_media *ins_media_as_laid(const ins_media *media);

/* From now on, metal counts only if it comes within a margin of these ranges of the domain's axes. */
void ins_media_confine(ins_media *media, const ins_domain *domain, const double range[3][2], double margin);

/* The range of sound speeds, without what only reflects. */
void ins_media_speeds(const ins_media *media, double *slowest, double *fastest);
double ins_media_lightest(const ins_media *media); /* about the least density of those */

/* The points a wavelength that a tone needs for metal, and for a thin solid; 0 if there is none. */
double ins_media_points_for_metal(const ins_media *media);
bool ins_media_has_contrast(const ins_media *media); /* a great one of density, not only at metal */
double ins_media_points_for_solid(const ins_media *media, double wavelength);
/* Those that a grid has in a wavelength of the drive; 0 if there is no drive. */
double ins_media_points_on(const ins_media *media, const ins_domain *domain);

bool ins_media_scatters(const ins_media *media);   /* it has random scatterers */
bool ins_media_has_silent(const ins_media *media); /* which no sound enters */
bool ins_media_nonlinear(const ins_media *media);
bool ins_media_has_solid(const ins_media *media); /* which carries shear waves */

/* The materials that the medium uses, by number from 0. The background is the first. */
int ins_media_material_count(const ins_media *media);
const ins_material *ins_media_material(const ins_media *media, int material);
const char *ins_media_material_name(const ins_media *media, int material);

/* The medium at a position, as stated and not averaged. */
typedef struct {
    int material;
    double speed, density, loss, b_on_a;
    bool silent;         /* as in ins_material; a volume of properties decides it for each voxel */
    double shear_speed;  /* 0 in a fluid */
    double conductivity; /* of heat; NaN if it is not given */
} ins_matter;
ins_matter ins_media_at(const ins_media *media, const double position[3]);
ins_matter ins_media_background(const ins_media *media);

/* Bit (material % 64) of each material that may be within `radius`. */
uint64_t ins_media_near(const ins_media *media, const double position[3], double radius);
bool ins_media_gas_near(const ins_media *media, const double position[3], double radius); /* that reflects */

/* For each surface of a shape within `radius`, the points just to either side of where it is nearest. Counts
 * them, and gives no more than `most`. */
int ins_media_faces(const ins_media *media, const double position[3], double radius, double (*points)[3],
                    int most);

/* The voxels of the medium's first volume, or failing that of the initial pressure's, and where they lie.
 * False if there is none. */
bool ins_media_scan(const ins_media *media, ins_voxel_frame *frame, double voxel_to_scene[3][4]);

/* Whether a volume may hold a sound speed above this. Only labels can rule it out. */
bool ins_media_scan_may_exceed(const ins_media *media, double speed);

/* Moves a position from the world coordinates of the first volume, in metres, to the scene's. Directions are
 * the same in both. False if there is no volume. */
bool ins_media_from_world(const ins_media *media, double position[3]);

/* Warns of regions that lie outside the domain, as those typed in the wrong unit do, and of what an export
 * cannot hold. Refuses a grid that is too coarse for the medium. */
ins_status ins_media_check(const ins_media *media, const ins_domain *domain, const ins_problem *problem,
                           ins_error *err);

/* Lays the medium on a domain: fills `medium`, `c_ref`, `has_p0` and `p0` of a model whose equations and axes
 * are set. The readers follow model->dt, which may be set later, so the model must not move. Refuses a volume
 * whose size shows that its unit is wrong. */
ins_status ins_media_lay(ins_media *media, const ins_domain *domain, int threads, ins_model *model,
                         ins_error *err);

/* The thermal values on a grid. */
typedef struct {
    ins_volume capacity;        /* rho C, in J/(m^3 K); the mean of a cell */
    ins_volume conductivity[3]; /* W/(m K); in series, from a point to the next along each axis */
    ins_volume perfusion;       /* 1/s; the mean of a cell */
    ins_volume heat_share;      /* of the loss nearby; 1 where there is none */
} ins_thermal_volumes;

/* Refuses a material without thermal values. */
ins_status ins_media_check_thermal(const ins_media *media, ins_error *err);

/* On any domain. Makes that check too. */
ins_status ins_media_lay_thermal(const ins_media *media, const ins_domain *domain, int threads,
                                 ins_thermal_volumes *out, ins_error *err);

#endif
