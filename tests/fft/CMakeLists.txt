insonify_test(test_line test_line.c)
insonify_test(test_transform test_transform.c)
