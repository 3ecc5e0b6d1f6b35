# Takes the place of zlib's own CMakeLists.txt, which always builds a shared library too.
cmake_minimum_required(VERSION 3.18)
project(zlib LANGUAGES C)
file(GLOB sources *.c)
list(FILTER sources EXCLUDE REGEX "/gz[a-z]+\\.c$")
add_library(z STATIC ${sources})
install(TARGETS z)
install(FILES zlib.h zconf.h TYPE INCLUDE)
