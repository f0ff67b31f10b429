// `why --line`, from the ways that conditions went and from their rows.
int sort(int size, int weight, int kind) {
  int fee = 0;
  if (size > 900) fee += 1;         // @other
  if (size < 0 || weight < 0)       // @bad
    return -1;                      // @refuse
  for (int n = 0; n < size; ++n) {  // @loop
    if (n == weight) continue;      // @skip
    fee += 2;                       // @each
  }
  if (size > 2 && weight > 50) {  // @heavy
    fee += 10;                    // @dear
  } else {
    fee += 1;  // @cheap
  }
  switch (kind) {  // @switch
    case 1:
      fee += 5;  // @one
      break;
    case 2:
      fee += 6;  // @two
      break;
  }
  return fee;
}
int unused(void) {
  return 1;  // @unused
}

void test_small(void) { sort(3, 1, 1); }
void test_broken(void) { sort(4, -7, 2); }
void test_nothing(void) {}

int main(void) {
  test_small();
  test_broken();
  test_nothing();
}

// record: --test-fn 'test_*'
// $ sensorium why last --line why_line.c:@dear --task test_small
// + did not run$
// + why_line.c:@heavy if \(size > 2 && weight > 50\).* was false +<- kept it from running$
// + refocus \S+ --focus sort --task test_small$
// - why_line.c:@other|why_line.c:@loop
// $ sensorium why last --line why_line.c:@cheap --task test_small
// + was let run by its conditions$
// $ sensorium why last --line why_line.c:@cheap --task test_broken
// + did not run$
// + why_line.c:@bad .* was true +<- leads to the jump at L@refuse$
// - why_line.c:@heavy
// $ sensorium why last --line why_line.c:@two --task test_small
// + why_line.c:@switch .*never went to its case +<- kept it from running$
// $ sensorium why last --line why_line.c:@each --task test_nothing
// + its function was not called$
// $ sensorium why last --line why_line.c:@unused
// + in no traced function that was called$
// $ sensorium why last --line why_lime.c:3
// exit 2
// + closest files are: \S*why_line.c
// $ sensorium why last --line why_line.c
// exit 2
// $ sensorium why last e1
// exit 2
// record: --test-fn 'test_*' --focus sort
// $ sensorium why last --line why_line.c:@each --task test_small
// + ran 2 time\(s\)
// + why_line.c:@loop e\d+ +n < size is true, with n=2, size=3
// + why_line.c:@skip e\d+ +n == weight is false, with n=2, weight=1 +\(it was sometimes true and sometimes false\)
// - refocus
// $ sensorium why last --line why_line.c:@one --task test_broken
// + did not run$
// + size < 0 \|\| weight < 0 is true, with size=4, weight=-7 +<- leads to the jump
