target_sources(insonify_core PRIVATE stability.c validate.c)
