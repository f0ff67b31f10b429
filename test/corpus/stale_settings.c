// Question: the same test passed yesterday, and nothing was edited. Where did today's run go its own way?
// Answer: a settings file was left behind, so shipping_cost calls express_rate and not ground_rate.

#include <stdio.h>

static int wants_express(void) {
  FILE* settings = fopen("../settings", "r");
  return settings != NULL && fgetc(settings) == 'x';
}

static int ground_rate(int grams) { return 300 + grams / 10; }
static int express_rate(int grams) { return 900 + grams / 5; }

static int shipping_cost(int grams) {
  return wants_express() ? express_rate(grams) : ground_rate(grams);
}

int main(void) { return shipping_cost(500) != 350; }

// cmake: set_tests_properties(app PROPERTIES WORKING_DIRECTORY ${CMAKE_BINARY_DIR})
// $ cmake-sensorium test && ls $SENSORIUM_DIR/traces/* > yesterday
// $ echo x > ../settings && cmake-sensorium test
// exit 8
// $ sensorium doctor
// + first difference from when it passed.*CALL express_rate here, e\d+ CALL ground_rate there
// + ^  sensorium diff .* --values$
// - --budget
// $ sensorium diff $(<yesterday) last --values
// exit 1
// + ^verdict: DIVERGED at causal step 4$
// + A: .* ground_rate .*\n  B: .* express_rate
// + RETURN +wants_express .* result=0\n.* result=1$
