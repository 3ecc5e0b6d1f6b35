/* The pulse average of a drive whose samples hold several pulses. The standard defines it for one pulse, and
 * in the field one cannot be told from the echoes of the last. So each is also sent alone. */
#ifndef INS_SCENE_SUMMARY_TRAIN_H
#define INS_SCENE_SUMMARY_TRAIN_H

#include "problem/problem.h"

/* `wave` is that of the problem's drive, with its frequency and sample rate, and `recording` asks for the
 * pulse average. On the leading rank, renews `*squares` with the greatest mean of p^2 at each point of the
 * grid, and raises `*traced` to that at the recording's trace. */
ins_status ins_send_pulses_alone(ins_problem *problem, const ins_wave *wave, const ins_recording *recording,
                                 float **squares, double *traced, ins_error *err);

#endif
