insonify_test(test_memory_runs test_memory_runs.c)

insonify_test(example_plane_wave ${PROJECT_SOURCE_DIR}/examples/c/plane_wave.c)
set_tests_properties(example_plane_wave PROPERTIES FAIL_REGULAR_EXPRESSION "saw 0 ")
