target_sources(insonify_core PRIVATE error.c)
