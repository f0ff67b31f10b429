// clang-format off
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>
// clang-format on

int days_in(int month);

static void january(void** state) { assert_int_equal(days_in(1), 31); }
static void august(void** state) { assert_int_equal(days_in(8), 31); }

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(january), cmocka_unit_test(august)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
