#include "hidden.h"

struct Cat : Animal {
  int lives = 909;
};

Animal* MakeCat() { return new Cat; }
void Transmit(char*, unsigned long) {}
