file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(insonify_core PRIVATE ${sources})
