#include <CppUTest/TestHarness_c.h>
#include <check.h>
