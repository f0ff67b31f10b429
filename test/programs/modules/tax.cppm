export module tax;

int Rate() { return 20; }
inline int One() { return 1; }

export int Gross(int net) {
  int extra = net * Rate() / 100;
  return net + extra;
}

export inline int Twice(int n) {
  int doubled = n * (One() + 1);
  return doubled;
}

export template <typename T>
T Half(T n) {
  return n / 2;
}

export struct Till {
  int coins;
  inline int Count() const { return coins; }
};
