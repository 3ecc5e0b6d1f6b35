cmake_minimum_required(VERSION 3.18)
project(insonify VERSION 0.1.0 DESCRIPTION "Ultrasound and acoustics simulator" LANGUAGES C)

option(INSONIFY_WERROR "Treat compiler warnings as errors" OFF)
option(INSONIFY_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(INSONIFY_SOLVER_ONLY "Leave out files and the command line, and so HDF5" OFF)
option(INSONIFY_TESTS "Build the C tests" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${INSONIFY_WERROR}>:-Werror>)
if(INSONIFY_SANITIZE)
    # Instrumenting every inlined copy takes minutes, and the instruments provoke false warnings.
    # A target with the property UNSANITIZED keeps the usual flags.
    set(flags -fsanitize=address,undefined -fno-sanitize-recover=all -O1 -g1 -Dalways_inline=unused -Wno-error)
    add_compile_options("$<$<NOT:$<BOOL:$<TARGET_PROPERTY:UNSANITIZED>>>:${flags}>")
    add_link_options(-fsanitize=address,undefined)
endif()

# Each folder adds its files to this library. Generated files go under ${INSONIFY_GENERATED}.
set(INSONIFY_GENERATED ${PROJECT_BINARY_DIR}/generated)
add_library(insonify_core STATIC)
set_target_properties(insonify_core PROPERTIES OUTPUT_NAME insonify)
target_include_directories(insonify_core PUBLIC include src ${INSONIFY_GENERATED})
target_compile_definitions(insonify_core PUBLIC INS_VERSION="${PROJECT_VERSION}")
target_link_libraries(insonify_core PUBLIC m)
if(INSONIFY_SANITIZE)
    add_library(sanitizer_options OBJECT tools/sanitizer_options.c)
    target_link_libraries(insonify_core INTERFACE $<TARGET_OBJECTS:sanitizer_options>)
endif()

add_subdirectory(src)

if(NOT INSONIFY_SOLVER_ONLY AND NOT WIN32)
    add_subdirectory(tools/install)
    add_subdirectory(python)
endif()
add_subdirectory(bench)

if(INSONIFY_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
