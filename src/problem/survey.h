/* Measurements of a model that its checks rest on. If it has ranks, all of them measure together. */
#ifndef INS_PROBLEM_SURVEY_H
#define INS_PROBLEM_SURVEY_H

#include "base/stop.h"
#include "base/text.h"
#include "problem/wave.h"

enum { INS_SIGNALS_TRIED = 8 }; /* of a source that has many */

/* Sums of squares over some signals. Starts zeroed. */
typedef struct {
    double differences, sums; /* of consecutive samples */
    double energy, held;      /* of the samples, and of their part that the grid holds */
} ins_spectrum;

/* `width` is half the sample rate over the highest frequency that the grid holds. */
void ins_add_to_spectrum(ins_spectrum *spectrum, const ins_series *series, const ins_sinc_kernel *kernel,
                         double width);
ins_spectrum ins_spectrum_of_samples(const ins_wave *wave, double width);
/* The least cutoff that passes nearly all the energy of samples, as a multiple of their stated frequency.
 * What lies above ten times that counts as noise. */
double ins_band_edge(const ins_wave *wave, const atomic_bool *stop);
ins_spectrum ins_spectrum_of_sources(const ins_model *model, double highest_frequency);
/* The root mean square frequency; 0 for silence. */
double ins_spectrum_frequency(const ins_spectrum *spectrum, double sample_rate);

/* The largest value that the sources give a point from this step on, in a few of their signals. */
double ins_signal_peak(const ins_model *model, int64_t first_step);

/* About the highest pressure that a source radiates into a fluid of this speed, in Pa. */
double ins_source_pressure(const ins_model *model, double speed);

/* The highest frequency that the grid holds in every direction, at two points a wavelength. */
double ins_highest_frequency(const ins_model *model, double speed);

/* Such as "(x, y, z) = (3, 4, 5), counting from 1". */
ins_text ins_point_text(const ins_model *model, const int point[3]);

typedef struct {
    int64_t sources, sensors; /* points */
} ins_in_pml;

ins_in_pml ins_count_in_pml(const ins_model *model);

typedef struct {
    double slowest, fastest;
    int slowest_at[3];
} ins_speed_range;

/* Both need room for a plane. The first is for one rank alone. The second gives the largest initial pressure
 * in the PML, as a share of the largest anywhere. */
ins_status ins_survey_speeds(const ins_model *model, float *plane, ins_speed_range *speeds, ins_error *err);
ins_status ins_survey_p0(const ins_model *model, float *plane, double *share, ins_error *err);

#endif
