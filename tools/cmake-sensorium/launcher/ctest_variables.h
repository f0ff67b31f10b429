// How ctest.cc speaks to test_hooks.cmake and ctest_preload.cc, and they to the launcher.
#pragma once

namespace sensorium::driver {

// No program that ctest starts gets a variable with this prefix.
inline constexpr char kCtestVariablePrefix[] = "SENSORIUM_CTEST_";
inline constexpr char kTimeoutPercentVariable[] = "SENSORIUM_CTEST_TIMEOUT_PERCENT";
// The output by which ctest knows that a test was skipped. Set only under --case.
inline constexpr char kSkipVariable[] = "SENSORIUM_CTEST_SKIP";
// The launcher and its first arguments, each ended by kEndOfWord. Not set if nothing is recorded.
inline constexpr char kLauncherVariable[] = "SENSORIUM_CTEST_LAUNCHER";
inline constexpr char kEndOfWord = '\x1f';
// A test's name, in hexadecimal.
inline constexpr char kTestVariable[] = "SENSORIUM_CTEST_TEST";

// The launcher gets each of a test's variables with this in front, so that none acts on it.
inline constexpr char kForTheTest = '+';

inline constexpr char kCaseAbsentLine[] = "sensorium: this test has no such case";

}  // namespace sensorium::driver
