# Every call to the operating system is behind a header here, with one folder of sources per system.
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.c posix/*.c)
target_sources(insonify_core PRIVATE ${sources})
target_link_libraries(insonify_core PRIVATE OpenMP::OpenMP_C Threads::Threads ${CMAKE_DL_LIBS})
