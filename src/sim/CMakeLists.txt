target_sources(insonify_core PRIVATE footprint.c gather.c growth.c requests.c results.c run.c sim.c state.c steady.c)
