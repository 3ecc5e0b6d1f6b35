# The generator runs on the build host, so a cross build compiles it with the host's compiler.
if(CMAKE_CROSSCOMPILING)
    find_program(INSONIFY_HOST_CC NAMES cc gcc clang NO_CMAKE_FIND_ROOT_PATH REQUIRED)
else()
    set(INSONIFY_HOST_CC ${CMAKE_C_COMPILER})
endif()

set(generator ${CMAKE_CURRENT_BINARY_DIR}/make_butterflies)
set(headers ${INSONIFY_GENERATED}/fft/butterflies.h ${INSONIFY_GENERATED}/fft/streamed_butterflies.h)
add_custom_command(
    OUTPUT ${headers}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${INSONIFY_GENERATED}/fft
    COMMAND ${INSONIFY_HOST_CC} -std=c11 ${PROJECT_SOURCE_DIR}/tools/make_butterflies.c -o ${generator} -lm
    COMMAND ${generator} arrays ${INSONIFY_GENERATED}/fft/butterflies.h
    COMMAND ${generator} streams ${INSONIFY_GENERATED}/fft/streamed_butterflies.h
    DEPENDS ${PROJECT_SOURCE_DIR}/tools/make_butterflies.c
    COMMENT "Generating the butterflies")
add_custom_target(butterflies DEPENDS ${headers})

add_dependencies(insonify_core butterflies)
target_sources(insonify_core PRIVATE line.c)
