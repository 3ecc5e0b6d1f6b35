target_sources(insonify_core PRIVATE error.c log.c text.c)
