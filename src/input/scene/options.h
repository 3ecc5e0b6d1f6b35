/* What a job says of its scene. */
#ifndef INS_SCENE_OPTIONS_H
#define INS_SCENE_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

/* The texts may be NULL, but for one of the first two. All must outlive the scene. */
typedef struct {
    const char *path;
    const char *text;   /* is used in place of what the file holds */
    const char *folder; /* of relative paths if there is no `path`, with its separator */
    bool exported;
    /* These are read again for each run. */
    char *const *report; /* the page to write */
    char *const *transducer_changes;
    const int64_t *harmonics, *points_per_wavelength;
    const double *reserved_spacing; /* a default grid is no coarser; 0 if there is none */
    const int64_t *transmission;    /* from 1; 0 if none is picked */
    bool as_flags;                  /* messages name options as flags */
} ins_scene_options;

#endif
