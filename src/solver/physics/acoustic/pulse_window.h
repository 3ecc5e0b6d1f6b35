/* The pulse average of IEC 62127-1 is the mean of p^2 between 10 % and 90 % of its integral. That integral
 * rises in steps, so the mean jumps when one of those levels crosses a step. So the window may also start a
 * little later or end a little earlier, at a price, and the greatest mean counts. It is never below the
 * standard's, and is continuous in the waveform.
 *
 * The greatest ratio is found by Dinkelbach's iteration: each pass values time at the mean of the last one,
 * and chooses the best start and the best end. Levels and means are shares of the whole integral. */
#ifndef INS_ACOUSTIC_PULSE_WINDOW_H
#define INS_ACOUSTIC_PULSE_WINDOW_H

#include "solver/stage/sparse.h"

enum { INS_WINDOW_PASSES = 5 };

typedef struct {
    float time, level;
} ins_window_edge;

typedef struct {
    float mean;              /* of the last pass */
    float time[2], price[2]; /* of the best start and the best end so far */
} ins_window_pass;

/* Of the share that an edge leaves out. A smooth envelope gains less than it pays, and keeps the standard's
 * window. The steep part keeps an echo that is well past the level from being left out. */
INS_POINTWISE float ins_window_price(float share)
{
    return 4 * share + (share > 0.04f ? 20 * (share - 0.04f) : 0);
}

INS_POINTWISE ins_window_pass ins_begin_window_pass(float mean)
{
    const ins_window_pass pass = {mean, {0, 0}, {1e30f, 1e30f}};
    return pass;
}

INS_POINTWISE void ins_try_window_edge(ins_window_pass *pass, ins_window_edge edge)
{
    const int end = edge.level > 0.5f;
    const float price = ins_window_price(end ? 0.9f - edge.level : edge.level - 0.1f);
    const float saved = end ? pass->time[1] - edge.time : edge.time - pass->time[0];
    if (price - pass->price[end] < pass->mean * saved) {
        pass->time[end] = edge.time;
        pass->price[end] = price;
    }
}

/* The integral is linear between two times. */
INS_POINTWISE void ins_try_window_stretch(ins_window_pass *pass, ins_window_edge from, ins_window_edge to)
{
    if (to.level <= 0.1f || from.level >= 0.9f || to.level <= from.level)
        return;
    const float pace = (to.time - from.time) / (to.level - from.level);
    if (to.level > 0.9f) {
        to.time = from.time + pace * (0.9f - from.level);
        to.level = 0.9f;
    }
    if (from.level < 0.1f) {
        from.time += pace * (0.1f - from.level);
        from.level = 0.1f;
    }
    ins_try_window_edge(pass, from);
    ins_try_window_edge(pass, to);
}

INS_POINTWISE float ins_window_mean(const ins_window_pass *pass)
{
    const float rise = 0.8f - pass->price[0] - pass->price[1], length = pass->time[1] - pass->time[0];
    return rise > 0 && length > 0 ? rise / length : 0;
}

#endif
