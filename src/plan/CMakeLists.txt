find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
target_include_directories(insonify_core SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_sources(insonify_core PRIVATE
    arena.c exchange.c execute.c fields.c fit.c grid.c low_rank.c medium.c operators.c pieces.c plan.c
    recorder.c schedule.c sensors.c sources.c sums.c)
