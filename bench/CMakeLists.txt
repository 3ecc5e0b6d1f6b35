# Built only on request: cmake --build build --target line_transform
add_executable(line_transform EXCLUDE_FROM_ALL line_transform.c)
target_link_libraries(line_transform PRIVATE insonify_core ${CMAKE_DL_LIBS})
