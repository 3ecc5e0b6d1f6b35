find_package(PkgConfig REQUIRED)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET GLOBAL yaml-0.1)

file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(insonify_core PRIVATE ${sources})
target_link_libraries(insonify_core PRIVATE PkgConfig::YAML)

add_subdirectory(medium)
