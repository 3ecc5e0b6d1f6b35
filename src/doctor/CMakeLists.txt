# The doctor is a library of its own, so that a program that only simulates links none of these.
find_package(PkgConfig REQUIRED)
pkg_check_modules(DOCTOR REQUIRED IMPORTED_TARGET GLOBAL libpcre2-8 expat jansson libzstd liblz4)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(insonify_doctor STATIC ${sources})
target_link_libraries(insonify_doctor PUBLIC insonify_core PkgConfig::DOCTOR)
