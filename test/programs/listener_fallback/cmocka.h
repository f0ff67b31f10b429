// A version of cmocka that its listener cannot compile with.
#define CMOCKA_H_
#define cmocka_run_group_tests(tests) (tests[0]() + tests[1]())
