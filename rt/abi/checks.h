// What the pass finds out about a harness that has no listener, and the probes that it adds for it.
// docs/tests.md gives the rules as a user meets them.
#pragma once

#include <cstdint>

namespace sensorium::abi {

// What made a function's call a test case.
enum class CaseSource : uint8_t {
  kFramework,  // Of a function: nothing would.
  kOption,     // --test-fn
  kCallByName,
  kTable,
  kRegistration,
};

// A function's part in its harness.
struct TestRole {
  CaseSource source;
  bool is_test_code : 1;
  bool makes_checks : 1;
  bool is_check_helper : 1;  // It judges its arguments, so its caller has the check's line.
  bool may_be_callback : 1;  // It is a case only if test code calls it.
  bool is_test : 1;          // Test code of any harness, also of one that has a listener.
  uint8_t unused_bits : 3;
};

// A sign is a run of a branch of test code that only a failed check seems to take.
enum class SignRank : uint8_t { kNone, kPossible, kLikely, kSure };

enum SignFlag : uint32_t {
  kJudgesCall = 1,   // The branch was chosen by what a call of test code returned.
  kIsInHelper = 2,   // In a check helper that is traced.
  kOnlyReturns = 4,  // Which is a verdict only if a case or `main` does it.
  kIsSilent = 8,     // It neither prints nor names its place, as in a mock that is told to fail.
};

// Whether a function's titles are its harness's, or only text that it gives the code under test.
enum class TitleTrust : uint8_t { kNotYetSeen, kOfHarness, kOfCodeUnderTest };

// Beyond these, signs that are not sure are taken for the ordinary work of a test.
inline constexpr uint32_t kDoubtfulSignsOfOneWording = 8;  // In one case.
inline constexpr uint32_t kDoubtfulSigns = 2'000;

// Whether a sign was a failure is decided once the process has ended.
struct Sign {
  uint64_t sequence;  // Of its kFailure row.
  uint32_t thread;
  uint32_t case_index;
  uint32_t wording;  // The same for branches that print or count alike.
  SignRank rank;
  bool is_verdict;     // The runner gave it, just after that case returned.
  bool follows_calls;  // Code under test had run in its segment.
  Sign* older;
};

}  // namespace sensorium::abi

// NOLINTBEGIN(bugprone-reserved-identifier): these names must not collide with a program's.
#pragma GCC visibility push(default)
extern "C" {

// Around such a branch. What is printed between the two is its complaint; `text` is what its
// literals say, for a branch that prints nothing.
void __sensorium_sign(uint32_t rank, uint32_t flags, uint32_t wording, const char* text);
void __sensorium_sign_end(uint32_t wording);

// On entering a block of a function that gives its tests titles; null is for one outside them.
// Each such function has its own `trust`.
void __sensorium_title(const char* title, sensorium::abi::TitleTrust* trust);

// After sync_with_stdio(false), from when libstdc++'s `cout` has a buffer of its own.
void __sensorium_unsynced(const void* cout);
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier)
