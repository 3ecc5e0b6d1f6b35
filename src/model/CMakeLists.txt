target_sources(insonify_core PRIVATE validate.c)
