int days_in(int month);

static int drift;

static void test_january(void) { drift ^= days_in(1) - 31; }
static void test_august(void) { drift ^= days_in(8) - 31; }
static void test_september(void) { drift ^= days_in(4) - 30; }

static void (*const all[])(void) = {test_january, test_august, test_september};

int main(void) {
  for (int index = 0; index < 3; ++index) all[index]();
  return drift & 1;
}
