find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(ZLIB REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(insonify_core PRIVATE ${sources})
target_include_directories(insonify_core SYSTEM PRIVATE ${HDF5_C_INCLUDE_DIRS} ${XXHASH_INCLUDE_DIR})
target_link_libraries(insonify_core PRIVATE ${HDF5_C_LIBRARIES} ZLIB::ZLIB)
