/* What is drawn from a scene's run: the peaks in each material, maps and the report. It also sets the level
 * of the drive. docs/safety.md defines the figures.
 *
 *     read -> load -> prepare -> (the run) -> measure -> (heating) -> write
 *
 * A further run goes on from the load again. The last two are for the leading rank. */
#ifndef INS_SCENE_SUMMARY_SUMMARY_H
#define INS_SCENE_SUMMARY_SUMMARY_H

#include "input/scene/summary/warming.h"
#include "input/scene/transducer/set.h"

typedef struct ins_summary ins_summary;

/* All of these must outlive the summary. */
typedef struct {
    const ins_node *root;            /* of the scene */
    const char *text;                /* of the scene */
    ins_transducer_set *transducers; /* read; the medium, the domain and the wave are taken from it */
} ins_summary_settings;

/* Reads `level`, `record.nifti` and `record.report`, and declares the files that it will write. Whatever the
 * result, ins_summary_close must follow. */
ins_status ins_summary_read(const ins_summary_settings *settings, ins_summary **out, ins_error *err);
void ins_summary_close(ins_summary *summary); /* accepts NULL */

/* For the next runs, in place of `record.report`. NULL goes back to that. */
ins_status ins_summary_name_report(ins_summary *summary, const char *name, ins_error *err);

/* About the peak pressure that `level` asks for in free water; 0 if it asks for none. */
double ins_summary_free_water_level(const ins_summary *summary);

/* Once the transducers are loaded and the model's recording is known, and before the sources are made. Adds
 * to that recording what the figures need. */
ins_status ins_summary_load(ins_summary *summary, ins_problem *problem, ins_error *err);

/* On all ranks, once the sources are made: the side runs that a train of pulses needs. */
ins_status ins_summary_prepare(ins_summary *summary, ins_problem *problem, ins_error *err);

/* Adds the peaks by material, and the report's figures once they are written. */
void ins_summary_header(const ins_summary *summary, ins_header *header);

/* Scales the results to the level wanted at the target, if there is one. Then finds and logs the peaks.
 * `finer_points` is as for ins_judge_steepness. */
ins_status ins_summary_measure(ins_summary *summary, int *finer_points, ins_error *err);

/* Writes the maps and the report. `warming` is NULL without a protocol. */
ins_status ins_summary_write(ins_summary *summary, const ins_warming *warming, ins_error *err);

#endif
