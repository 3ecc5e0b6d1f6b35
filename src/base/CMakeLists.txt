target_sources(insonify_core PRIVATE error.c log.c memory.c ranks.c text.c)
