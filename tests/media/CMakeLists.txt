insonify_test(test_stability test_stability.c)
