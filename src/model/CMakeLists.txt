target_sources(insonify_core PRIVATE geometry.c recording.c share.c stability.c validate.c)
