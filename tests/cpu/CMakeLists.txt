insonify_test(test_cpu_stages test_stages.c)
