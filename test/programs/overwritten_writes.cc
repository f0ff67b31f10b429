// `why` cites no write that a later statement may have undone, and no field that is not there.
#include <vector>

struct Meter {
  int reading;
};

int through_pointer() {
  int n = 1;
  int* alias = &n;
  *alias = 2;  // @alias
  return n;
}

int same_value() {
  int n = 1;
  int* alias = &n;
  *alias = 1;  // @same
  return n;
}

void set_five(int* n) { *n = 5; }
void look(int copy, const int& seen) {}

int same_value_by_call() {
  int lent = 5;  // @lent
  int kept = 5;
  set_five(&lent);  // @loan
  look(kept, kept);
  return lent + kept;
}

int beyond_capture(std::vector<int>& row, int* alias) {
  row[15] = 1;  // @stale
  *alias = 2;
  return row[15];
}

long in_region(int n) {
  long sum = 0;
#pragma omp simd reduction(+ : sum)           // @region
  for (int i = 0; i < n; ++i) sum += i * 3L;  // @summed
  return sum;
}

int read(const Meter* meter) { return meter != nullptr ? meter->reading : 0; }

int main() {
  std::vector<int> row(20);
  const Meter meter{7};
  through_pointer();
  same_value();
  same_value_by_call();
  beyond_capture(row, &row[15]);
  in_region(4);
  read(nullptr);
  read(&meter);
}

// cmake: target_compile_options(app PRIVATE -fopenmp-simd)
// variants: O0 other-clang
// record: --focus through_pointer --focus same_value --focus same_value_by_call --focus beyond_capture --focus in_region
// $ sensorium why last $(sensorium grep last 'RETURN  through_pointer' | grep -o '^e[0-9]*') result
// + \*alias=2 +<- written by .* L@alias  at\b
// - n=1
// $ sensorium why last $(sensorium grep last 'RETURN  same_value ' | grep -o '^e[0-9]*') result
// + =1 +<- .* L@same  at\b
// $ sensorium why last $(sensorium grep last 'RETURN  same_value_by_call' | grep -o '^e[0-9]*') result
// + lent=5 +<- written by .* L@lent +\[matched by value alone\]  at\b
// $ sensorium why last $(sensorium grep last 'RETURN  beyond_capture' | grep -o '^e[0-9]*') result
// + \*alias=2 +<- written by
// - L@stale  at\b
// $ sensorium why last $(sensorium grep last 'RETURN  in_region' | grep -o '^e[0-9]*') result
// + sum=18 +<- written by .* L(@region|@summed)\b
// - result=18.*\n  sum=0
// $ sensorium watch last --at in_region --expr 'sum == 18'
// $ sensorium watch last --at in_region --expr 'sum == 3'
// exit 3
// $ sensorium why last $(sensorium grep last 'read(meter=Meter' | grep -o '^e[0-9]*') 'meter->nope'
// exit 2
// + 'meter->nope' names a field that its object does not have
// $ sensorium why last $(sensorium grep last 'read(meter=null' | grep -o '^e[0-9]*') 'meter->reading'
// exit 1
// + goes through a null
