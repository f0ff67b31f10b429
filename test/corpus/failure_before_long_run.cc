// Question: why does the first case fail, in a suite that goes on to make millions of calls?
// Answer: bucket_of keeps the sign of a negative hash, and gives -3 for -19.
// Cause: bucket_of

#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

int hash_id(int id) { return id * 3 + 2; }

int bucket_of(int hash, int buckets) { return hash % buckets; }

int place(int id) { return bucket_of(hash_id(id), 16); }

TEST_CASE("negative ids have a bucket") {
  CHECK(place(-7) >= 0);  // @check
}

TEST_CASE("buckets fill evenly") {
  int in_first = 0;
  for (int id = 0; id < 1'600'000; ++id) in_first += place(id) == 0;
  CHECK(in_first == 100'000);
}

// $ cmake-sensorium test
// exit 8
// $ sensorium doctor
// + negative ids have a bucket
// + (L|:)@check\b
// + bucket_of\(hash=-19, buckets=16\) -> -3
//
// The failing case is whole, so "no" is certain there. In the long case it is not.
// $ sensorium grep last id=800000 --task 'negative ids have a bucket'
// exit 1
// $ sensorium grep last id=800000 --task 'buckets fill evenly'
// exit 3
// + cmake-sensorium
