add_subdirectory(emulator)

add_executable(cuda_probe probe.c)
target_link_libraries(cuda_probe PRIVATE insonify_core)
add_dependencies(cuda_probe emulator)
