target_sources(insonify_core PRIVATE ../cuda/facts.c)
