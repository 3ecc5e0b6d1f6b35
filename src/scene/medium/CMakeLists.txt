# Debian's CMake package for nifti_clib names programs that its development package does not install.
find_path(NIFTI_INCLUDE_DIR nifti2_io.h PATH_SUFFIXES nifti REQUIRED)
find_library(NIFTI_LIBRARY nifti2 REQUIRED)
find_library(ZNZ_LIBRARY znz REQUIRED)
find_package(ZLIB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(insonify_core PRIVATE ${sources})
target_include_directories(insonify_core SYSTEM PRIVATE ${NIFTI_INCLUDE_DIR})
target_link_libraries(insonify_core PRIVATE ${NIFTI_LIBRARY} ${ZNZ_LIBRARY} ZLIB::ZLIB)
