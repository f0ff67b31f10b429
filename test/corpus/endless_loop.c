// Question: where is the test stuck when ctest kills it?
// Answer: in the loop of free_slot, which makes no calls: a step of 4 visits only slots 1 and 5,
// and both are taken. The trace stops there, so it cannot rule anything out.
// Cause: insert

#include <stdio.h>

enum { kSlots = 8 };

static int table[kSlots];

static int free_slot(int slot, int step) {
  while (table[slot] != 0) slot = (slot + step) % kSlots;  // @loop
  return slot;
}

static void insert(int id) { table[free_slot(id % kSlots, 4)] = id; }

int main(void) {
  insert(9);
  insert(17);
  insert(25);
  insert(30);
  puts("all inserted");
  return 0;
}

// cmake: set_tests_properties(app PROPERTIES TIMEOUT 2)
// $ cmake-sensorium test --timeout-scale 1
// exit 8
// $ sensorium doctor
// + INCOMPLETE
// + (?i)time.?out|timed out
// + insert\(id=25\)
// + free_slot\(slot=1, step=4\)
// + (L|:)@loop\b
// $ sensorium grep last id=30
// exit 3
// $ sensorium exceptions last
// exit 3
