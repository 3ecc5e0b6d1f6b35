target_sources(insonify_core PRIVATE geometry.c recording.c stability.c validate.c)
