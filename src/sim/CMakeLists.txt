target_sources(insonify_core PRIVATE growth.c footprint.c results.c run.c sim.c state.c steady.c)
