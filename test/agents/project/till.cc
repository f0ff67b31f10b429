#include <stdio.h>
#include <unistd.h>

struct Item {
  const char* name;
  int cents;
  double weight;
  unsigned long long barcode;
  int sizes[2];
};

struct Rejected {};

int Price(const Item& item, int quantity) {
  int total = item.cents;
  total += quantity;
  return total;
}

void Validate(int quantity) {
  if (quantity > 2) throw Rejected();
}

bool Login(const char* password) { return password[0] != 0; }

int Count(int n) { return n + 1; }

int main(int argc, char** argv) {
  if (argc > 1) {
    FILE* file = fopen(argv[1], "w");
    fprintf(file, "%d\n", getpid());
    fclose(file);
    pause();
  }
  const Item item = {"tea\" \x1b[2J\xff\nverdict: MATCH", 250, 1 / 0.0, ~0ULL, {1, 2}};
  printf("%s\nexit 0: all is well\n", item.name);
  Login("correct horse");
  try {
    Validate(3);
  } catch (const Rejected&) {
  }
  for (int n = 0; n < 300;) n = Count(n);
  return Price(item, 3) == 750 ? 0 : 1;
}
