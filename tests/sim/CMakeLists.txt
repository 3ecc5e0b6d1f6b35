insonify_test(test_sim test_sim.c)
