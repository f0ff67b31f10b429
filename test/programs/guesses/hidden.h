struct Animal {
  virtual ~Animal() = default;
  int legs = 4;
};

Animal* MakeCat();
void Transmit(char* bytes, unsigned long size);
