// How much is kept. The runtime and the converter's final cut both go by these numbers, so that the
// runtime drops only what the cut would have dropped.
#pragma once

#include <algorithm>
#include <cstdint>

namespace sensorium::abi {

inline constexpr uint64_t kCaseEvents = 200'000;    // A case is stored whole up to here.
inline constexpr uint64_t kCaseHeapRows = 200'000;  // So are its allocations and frees.
inline constexpr uint64_t kFirstCalls = 16;         // Past those, these calls of each function are.
inline constexpr uint32_t kKeptRoots = 16;          // Frames that outlive their case's stream.
inline constexpr uint64_t kPassingAllowance = 500'000;
inline constexpr uint32_t kFailingCases = 20;
inline constexpr uint32_t kFailuresWithEvidence = 100;
inline constexpr uint32_t kEvidenceCalls = 2'000;
inline constexpr uint64_t kOtherThreadsCalls = 250'000;  // For all of a process's failures.
inline constexpr uint32_t kRaisesPerSite = 1'000;
inline constexpr uint32_t kRecentRaises = 128;  // With catches. A thread keeps up to twice as many.
inline constexpr uint64_t kFocusEvents = 2'000'000;  // The first half, and the last.
inline constexpr uint64_t kFocusChunkRows = 8'192;
inline constexpr uint64_t kCallsPerCheckpoint = 65'536;

// What a passing case takes from the allowance: its events, or up to twice that if its values are
// large.
constexpr uint64_t CaseCost(uint64_t events, uint64_t bytes) {
  constexpr uint64_t kBytesPerEvent = 120;
  constexpr uint64_t kLeast = 16;  // Even the smallest case holds a page.
  const uint64_t cost = std::clamp(bytes / kBytesPerEvent, events, 2 * events);
  return bytes > 0 && cost < kLeast ? kLeast : cost;
}

// Storing a case in case it fails is most of what recording costs. So where a failure can be run
// again, the cases that begin after this much has been stored are stored only if they are small.
inline constexpr uint64_t kSmallSuiteWeight = 210'000;
inline constexpr uint64_t kSmallCaseEvents = 128;
inline constexpr uint32_t kSmallCaseRoots = 4;  // In place of kKeptRoots.
inline constexpr uint64_t kSmallCasesAllowance = 20'000;
// For the small cases of a suite that is not small, and again for the roots of its other cases.
inline constexpr uint64_t kPassingWeight = 50'000;

// How much of a case is stored as it runs. All three end at kCaseEvents.
enum class CaseRoom : uint8_t {
  kAnyWeight,
  kSmallSuite,  // On each thread, kSmallSuiteWeight.
  kSmallCase,   // kSmallCaseEvents, and after those not even each function's first calls.
};

// About the size of these events in a trace, in small events. Values grow as they become text.
constexpr uint64_t WeightOf(uint64_t events, uint64_t bytes) {
  constexpr uint64_t kSmallEventBytes = 128;
  constexpr uint64_t kValueBytesPerWeight = 16;
  return events + (bytes - std::min(bytes, events * kSmallEventBytes)) / kValueBytesPerWeight;
}

// What large values add to the weight of one event of this size.
constexpr uint64_t WeightOfValues(uint64_t bytes) { return WeightOf(1, bytes) - 1; }

// What a page of a spool is wanted for, best claim first.
enum class Claim : uint8_t {
  kCounts,
  kEvidence,  // For a failure.
  kRecent,    // What each thread did last, in case there is a failure.
  kKept,      // Focused functions, raises, catches and root frames.
  kCase,
};

constexpr bool IsUndroppable(Claim claim) { return claim <= Claim::kRecent; }

// Spools stop growing for a claim once they take this much of --max-bytes. A trace is about three
// times its spool, and each claim leaves room for the better ones. The weaker two share out what
// the undroppable bytes leave, or the counts of many processes would alone use up their part.
constexpr uint64_t SpoolLimit(Claim claim, uint64_t max_bytes, int64_t undroppable_bytes) {
  if (claim == Claim::kCounts) return max_bytes;
  const uint64_t for_evidence = max_bytes / 16 * 10;
  if (claim == Claim::kEvidence) return for_evidence;
  if (claim == Claim::kRecent) return for_evidence - std::min<uint64_t>(for_evidence / 4, 64 << 20);
  const uint64_t undroppable =
      std::min<uint64_t>(std::max<int64_t>(undroppable_bytes, 0), for_evidence);
  return undroppable + (for_evidence - undroppable) / 10 * (claim == Claim::kKept ? 5 : 4);
}

// The undroppable bytes beyond which a failure that is yet to come would be short of room, so that
// the spools of passing processes must go.
constexpr uint64_t UndroppableLimit(uint64_t max_bytes) {
  const uint64_t for_evidence = SpoolLimit(Claim::kEvidence, max_bytes, 0);
  return for_evidence - std::min<uint64_t>(for_evidence / 2, 320 << 20);
}

}  // namespace sensorium::abi
