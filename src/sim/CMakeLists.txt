target_sources(insonify_core PRIVATE results.c run.c sim.c state.c steady.c)
