/* The section `level`, which scales all transducers alike. */
#ifndef INS_SCENE_SUMMARY_LEVEL_H
#define INS_SCENE_SUMMARY_LEVEL_H

#include "input/scene/summary/outcome.h"

typedef struct {
    const ins_node *node; /* its one key; NULL if the scene has no level */
    bool at_target, is_intensity;
    double value;
} ins_level;

/* `section` may be NULL. */
ins_status ins_level_read(const ins_node *section, const ins_transducer_set *set, ins_level *level,
                          ins_error *err);

/* Meets a level in free water, and checks that one at the target can be met afterwards. */
ins_status ins_level_before_run(const ins_level *level, const ins_outcome *run, ins_error *err);

/* Meets a level at the target, by scaling the finished run. */
ins_status ins_level_after_run(const ins_level *level, ins_outcome *run, ins_error *err);

#endif
