target_sources(insonify_core PRIVATE recording.c stability.c validate.c)
