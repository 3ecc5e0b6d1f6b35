find_package(Threads REQUIRED)
insonify_test(test_sim test_sim.c)
insonify_test(test_parts test_parts.c)
target_link_libraries(test_parts PRIVATE Threads::Threads)
