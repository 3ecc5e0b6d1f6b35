/* All the pointwise physics, as the back ends see it. An equation set adds its header and a row to each list.
 *
 * A round called `name` has two functions: ins_name_form(features), and
 * ins_name_step(features, band, point, line), where `line` brings the inputs and takes the outputs.
 * A map called `name` has a structure, ins_name_map, and a function, ins_name_item(map, item, clock). */
#ifndef INS_PHYSICS_ROUNDS_H
#define INS_PHYSICS_ROUNDS_H

#include "solver/physics/acoustic/maps.h"
#include "solver/physics/acoustic/rounds.h"
#include "solver/physics/adjoint/rounds.h"
#include "solver/physics/elastic/maps.h"
#include "solver/physics/elastic/rounds.h"
#include "solver/physics/heat/maps.h"
#include "solver/physics/steady/maps.h"
#include "solver/physics/steady/rounds.h"

#define INS_ROUNDS(X)                                                                                        \
    X(load) X(store) INS_ACOUSTIC_ROUNDS(X) INS_STEADY_ROUNDS(X) INS_ADJOINT_ROUNDS(X) INS_ELASTIC_ROUNDS(X)
#define INS_MAPS(X)                                                                                          \
    INS_ACOUSTIC_MAPS(X) INS_STEADY_MAPS(X) INS_HEAT_MAPS(X) INS_ADJOINT_MAPS(X) INS_ELASTIC_MAPS(X)

/* X(name, features) for each variant that the CPU compiles a loop for. Others take a general loop, which is
 * slower. A GPU compiles whatever it is given. */
#define INS_FAST_ROUNDS(X)                                                                                   \
    X(store, 0)                                                                                              \
    INS_ACOUSTIC_FAST_ROUNDS(X)                                                                              \
    INS_STEADY_FAST_ROUNDS(X) INS_ADJOINT_FAST_ROUNDS(X) INS_ELASTIC_FAST_ROUNDS(X)

#define INS_NUMBER_ROUND(name) INS_ROUND_##name,
#define INS_NUMBER_MAP(name) INS_MAP_##name,
enum { INS_ROUNDS(INS_NUMBER_ROUND) };
enum { INS_MAPS(INS_NUMBER_MAP) };

/* A GPU's kernel includes only this, which makes it quicker to compile. */
INS_POINTWISE const char *ins_header_of_round(int round)
{
#define INS_ROUND_CASE(name) case INS_ROUND_##name:
    switch (round) {
        INS_ACOUSTIC_ROUNDS(INS_ROUND_CASE) return "solver/physics/acoustic/rounds.h";
        INS_STEADY_ROUNDS(INS_ROUND_CASE) return "solver/physics/steady/rounds.h";
        INS_ADJOINT_ROUNDS(INS_ROUND_CASE) return "solver/physics/adjoint/rounds.h";
        INS_ELASTIC_ROUNDS(INS_ROUND_CASE) return "solver/physics/elastic/rounds.h";
    default: return "solver/stage/point.h";
    }
}

/* For ins_add_planes and ins_add_map. */
#define INS_ROUND_OF(name, features)                                                                         \
    ((ins_round){#name, ins_header_of_round(INS_ROUND_##name), INS_ROUND_##name, features,                   \
                 ins_##name##_form(features)})
#define INS_MAP_OF(name, arguments) INS_MAP_##name, arguments, sizeof(ins_##name##_map)

INS_POINTWISE ins_round_form ins_form_of_round(int round, int features)
{
#define INS_FORM_CASE(name)                                                                                  \
    case INS_ROUND_##name: return ins_##name##_form(features);
    switch (round) {
        INS_ROUNDS(INS_FORM_CASE)
    default: return ins_lines_form(0, 0);
    }
}

INS_POINTWISE void ins_step_point(int round, int features, const ins_band_view *band, ins_voxel *point,
                                  ins_value *line)
{
    const ins_round_form form = ins_form_of_round(round, features);
    ins_add_patterns(form, band, point);
#define INS_STEP_CASE(name)                                                                                  \
    case INS_ROUND_##name: ins_##name##_step(features, band, point, line); break;
    switch (round) {
        INS_ROUNDS(INS_STEP_CASE)
    default: break;
    }
    ins_record_line(form, band, point, line);
}

INS_POINTWISE void ins_map_items(int function, const ins_map_stage *stage, ins_index first, ins_index end,
                                 ins_clock clock)
{
#define INS_MAP_CASE(name)                                                                                   \
    case INS_MAP_##name:                                                                                     \
        (void)sizeof(char[sizeof(ins_##name##_map) <= sizeof stage->arguments ? 1 : -1]);                    \
        for (ins_index item = first; item < end; item++)                                                     \
            ins_##name##_item((const ins_##name##_map *)(const void *)stage->arguments, item, clock);        \
        break;
    switch (function) {
        INS_MAPS(INS_MAP_CASE)
    default: break;
    }
}

#endif
