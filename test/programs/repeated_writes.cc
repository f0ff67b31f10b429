// A statement has one row. A search is undecided if one may write a place twice, and only then.
#include <gtest/gtest.h>

#include <cassert>

#define COUNT(n)                              \
  do {                                        \
    for (int k = 0; k < 5; ++k) (n) = k * 11; \
  } while (0)
#define COUNT_THROUGH(n) \
  for (int *p = &(n), k = 0; k < 5; ++k) *p = k * 11
#define COUNT_BY_CALL(n) \
  for (int k = 0; k < 4; ++k) add_eleven(&(n))
#define COUNT_BY_JUMP(n)              \
  do {                                \
  again:                              \
    if (((n) += 11) < 44) goto again; \
  } while (0)
#define FALL(n, c) \
  switch (c) {     \
    case 0:        \
      (n) = 22;    \
    default:       \
      (n) = 44;    \
  }
#define CHOOSE(n, c)               \
  do {                             \
    if ((c) > 9) {                 \
      (n) = 22;                    \
      break;                       \
    }                              \
    switch (c) {                   \
      case 1:                      \
        (n) = 22;                  \
        break;                     \
      default:                     \
        (c) ? (n) = 33 : (n) = 44; \
    }                              \
  } while (0)
#define SUM(n)                             \
  do {                                     \
    int sum = 0;                           \
    for (int k = 0; k < 4; ++k) sum += 11; \
    (n) = sum;                             \
  } while (0)
#define CHECK(e)      \
  do {                \
    if (!(e)) return; \
  } while (false && (e))

void add_eleven(int* n) { *n += 11; }

namespace twice {
void loop(int n) { COUNT(n); }  // @loop
void pointer(int n) { COUNT_THROUGH(n); }
void call(int n) { COUNT_BY_CALL(n); }
void jump(int n) { COUNT_BY_JUMP(n); }
void fall(int n) { FALL(n, n); }
void block(int n) {
  int m = ({
    n = 22;
    n = 44;
  });
}
void comma(int n) { n = 22, n = 44; }
}  // namespace twice

namespace once {
void choice(int n) { CHOOSE(n, n); }
void own_variable(int n) { SUM(n); }
void checks(int n) {
  assert(++n == 1);
  CHECK(++n == 2);
  EXPECT_EQ(++n, 3);
  ASSERT_LT(n++, 9);
  EXPECT_NO_THROW(n = 44);
}
}  // namespace once

TEST(Writes, Twice) {
  using namespace twice;
  for (auto function : {loop, pointer, call, jump, fall, block, comma}) function(0);
}
TEST(Writes, Once) {
  using namespace once;
  for (auto function : {choice, own_variable, checks}) function(0);
}

// cmake: find_package(GTest REQUIRED)
// cmake: target_link_libraries(app PRIVATE GTest::gtest_main)
// record: --focus twice --focus once -- --gtest_print_time=0
// $ sensorium watch last --at loop --expr 'n == 22'
// exit 3
// + twice::loop L@loop \(it may write n more than once\)
// $ for f in pointer call jump fall block comma; do sensorium watch last --at $f --expr 'n == 22'; echo "status $?"; done
// 6x status 3
// $ sensorium watch last --at twice --expr 'n == 44'
// + hits: 7
// $ sensorium flow last --value 55 --task Writes.Twice
// exit 3
// + more than once
// $ sensorium watch last --at once --expr 'n == 22'
// exit 1
// $ sensorium flow last --value 22 --task Writes.Once
// exit 1

// Cases are still known if the project asks for the compiler's temporary files.
// record: -D CMAKE_CXX_FLAGS=-save-temps -- --gtest_print_time=0
// $ sensorium info last
// + Writes.Once|passed 2
