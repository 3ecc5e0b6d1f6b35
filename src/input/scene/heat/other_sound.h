/* The heating that another run has written, for a sonication from another place. */
#ifndef INS_SCENE_HEAT_OTHER_SOUND_H
#define INS_SCENE_HEAT_OTHER_SOUND_H

#include "input/scene/domain.h"
#include "input/scene/medium/media.h"
#include "input/scene/node.h"
#include "model/header.h"

typedef struct {
    const ins_node *node;
    const char *path;
    const ins_domain *domain;
    const ins_media *media;
} ins_other_sound;

/* The output of a protocol has this number, which changes with the place or density of anything that absorbs.
 */
ins_scalar ins_absorbers_mark(const ins_media *media, const ins_domain *domain);

/* Refuses an output that is not of a protocol with a continuous drive, on the same points and absorbers.
 * `sound` must outlive `loss`. */
ins_status ins_other_sound_open(ins_other_sound *sound, const ins_domain *domain, ins_volume *loss,
                                ins_error *err);

#endif
