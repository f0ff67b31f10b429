// Question: where does the null pointer that crashes the converter come from?
// Answer: find_unit minds case and returns null for "KM", which to_metres passes on.
// Cause: find_unit

#include <stdio.h>
#include <string.h>

struct unit {
  const char* symbol;
  int metres;
};

static const struct unit units[] = {{"m", 1}, {"km", 1000}, {"nmi", 1852}};

static const struct unit* find_unit(const char* symbol) {
  for (size_t index = 0; index < sizeof units / sizeof *units; ++index) {
    if (strcmp(units[index].symbol, symbol) == 0) return &units[index];
  }
  return NULL;
}

static int scale(const struct unit* unit, int amount) {
  return amount * unit->metres;  // @read
}

static int to_metres(int amount, const char* symbol) { return scale(find_unit(symbol), amount); }

int main(int argc, char** argv) {
  for (int index = 1; index < argc; ++index) printf("%d\n", to_metres(5, argv[index]));
  return 0;
}

// variants: O0 O2
// record: -- nmi KM
// exit 139
// $ sensorium doctor
// + SIGSEGV
// + (L|:)@read\b
// + scale\(unit=nullptr, amount=5\)
// + find_unit\(symbol="KM"\) -> nullptr
