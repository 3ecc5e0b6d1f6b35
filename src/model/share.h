/* Which planes of a grid, and which entries of a list, belong to a rank. */
#ifndef INS_MODEL_SHARE_H
#define INS_MODEL_SHARE_H

#include "model/model.h"

/* Keeps as many ranks as the model's grid has use for, and sets model->ranks. `ranks` may be NULL. */
ins_status ins_share_grid(ins_model *model, ins_ranks *ranks, ins_error *err);

ins_range ins_planes_of_rank(const ins_model *model, int rank);
ins_range ins_own_planes(const ins_model *model);
bool ins_owns_point(const ins_model *model, int64_t point);

/* Adds entries that follow all that it has. */
ins_status ins_select(ins_selection *selection, int64_t first, int64_t count, ins_error *err);
/* Adds the entries of a list of points that lie in this rank's planes. */
ins_status ins_select_own(ins_selection *selection, const ins_model *model, ins_point_reader list,
                          int64_t count, ins_error *err);
void ins_selection_free(ins_selection *selection);

/* The first run that reaches entry `first` or beyond; run_count if there is none. */
int64_t ins_find_run(const ins_selection *selection, int64_t first);
/* The part of a run that lies within first ... end - 1. */
ins_run ins_clip_run(ins_run run, int64_t first, int64_t end);

/* `block` holds `count` entries of the list, from `first` on. Copies those that are selected to their places.
 */
void ins_pick(const ins_selection *selection, int64_t first, int64_t count, const void *block,
              size_t entry_bytes, void *selected);

/* The entries of `point` and `weight`. */
int64_t ins_sensor_entries(const ins_sensors *sensors);
/* The points of sensors that are not boxes, wherever they are stored. */
ins_point_reader ins_sensor_points(const ins_sensors *sensors);

typedef ins_status ins_points_visitor(void *context, int64_t first, int64_t count, int64_t *points,
                                      ins_error *err);
/* Goes through the first `count` entries of a list, a block at a time, which the visitor may change. */
ins_status ins_visit_points(ins_point_reader list, int64_t count, ins_points_visitor *visit, void *context,
                            ins_error *err);

#endif
