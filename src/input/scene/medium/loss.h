/* How time stepping models a scene's loss. */
#ifndef INS_SCENE_MEDIUM_LOSS_H
#define INS_SCENE_MEDIUM_LOSS_H

#include "base/log.h"
#include "input/scene/medium/state.h"

typedef struct {
    ins_loss kind;
    double exponent; /* NaN if it differs from point to point */
} ins_loss_model;

/* `in_part` says that a term of k-Wave's power law is to be left out. */
ins_loss_model ins_choose_loss(const struct ins_media *media, const ins_domain *domain, bool in_part);

/* Refuses a run in which an exponent above 2 would change the exponents that the scene states. */
ins_status ins_check_exponents(const struct ins_media *media, const ins_problem *problem, ins_error *err);

/* Says where an exported file differs from the scene. */
void ins_explain_export(const struct ins_media *media, const ins_domain *domain, const ins_log *log);

#endif
