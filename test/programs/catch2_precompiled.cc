// Catch2 is heard when its header is precompiled, and in a file with none of the usual test macros.
int half(int n) { return n / 2; }

struct Halves {
  void odd() { CHECK(half(7) == 4); }  // @odd
};
METHOD_AS_TEST_CASE(Halves::odd, "odd")

// cmake: find_package(Catch2 REQUIRED)
// cmake: target_link_libraries(app Catch2::Catch2WithMain)
// cmake: target_precompile_headers(app PRIVATE <catch2/catch.hpp>)
// $ cmake-sensorium run app; sensorium doctor
// + FAILED odd.*catch2_precompiled.cc:@odd
// + half\(n=7\) -> 3
