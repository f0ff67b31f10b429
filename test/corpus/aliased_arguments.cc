// Question: why is the square of 3+2i not 5+12i?
// Answer: square gives multiply one object as its inputs and its output, so the new real part
// feeds the imaginary one, which becomes 20.
// Cause: square

#include <cstdio>

struct Complex {
  Complex(int re, int im) : re(re), im(im) {}
  int re;
  int im;
};

void multiply(const Complex& left, const Complex& right, Complex& product) {
  product.re = left.re * right.re - left.im * right.im;
  product.im = left.re * right.im + left.im * right.re;
}

void square(Complex& value) { multiply(value, value, value); }

int main() {
  Complex value(3, 2);
  square(value);
  std::printf("%d%+di\n", value.re, value.im);
  return value.re == 5 && value.im == 12 ? 0 : 1;
}

// record:
// exit 1
// $ sensorium doctor
// + multiply\(left=Complex#1\b.*right=Complex#1\b.*product=Complex#1\b
// $ sensorium frame last --fn multiply
// + out: product.*re=5.*im=20
