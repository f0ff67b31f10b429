// Question: the shares of a bill do not add up. The calls look right, so which statement loses the cent?
// Answer: split subtracts share * people from the total only after it has overwritten the total.
// Cause: split

static int split(int total, int people, int* shares) {
  const int share = total / people;
  total = share * people;  // @overwrite
  const int remainder = total - share * people;
  for (int i = 0; i < people; ++i) shares[i] = share + (i < remainder);
  return remainder;
}

int main(void) {
  int shares[3];
  split(1000, 3, shares);
  return shares[0] + shares[1] + shares[2] != 1000;
}

// $ cmake-sensorium test
// exit 8
// $ sensorium refocus last --focus split
// + ^refocus verdict: MATCH
// + ^licence: verified against
// $ sensorium grep last total= --kind LINE
// + L@overwrite +total=999$
