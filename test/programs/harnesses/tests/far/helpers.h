typedef struct {
  int failed;
} batch_runner;

void INT_EQ(batch_runner* runner, int got, int wanted);
void numbers(batch_runner* runner, int got, int wanted);
void test_print_summary(batch_runner* runner);
