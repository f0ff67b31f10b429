// A call that is only counted gets no frame. Its probes write one entry in the thread's journal,
// and at its return add the result (rt/journal_entries.h). All else that is known of calls follows
// from the order and the depths of the entries, and is worked out for many at a time when the
// journal is settled: by the runtime (rt/journal.cc), or by the converter for what a process left
// unsettled.
//
// Settling gives a frame to each call that is still open, and such a call returns as a stored one
// does. So unsettled entries never lie outside the innermost frame, and an entry that stays
// valid is that of a call which returned, with all that it called.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "rt/abi/spool.h"

namespace sensorium::abi {

// A token is a call's number and its depth in one word. 0 is that of a call that is not recorded.
inline constexpr int kTokenDepthBits = 16;
inline constexpr uint32_t kDeepestToken = (1U << kTokenDepthBits) - 1;

constexpr uint64_t TokenOf(uint64_t number, uint32_t depth) {
  return number << kTokenDepthBits | std::min(depth, kDeepestToken);
}
constexpr uint64_t NumberOf(uint64_t token) { return token >> kTokenDepthBits; }
constexpr uint32_t DepthOf(uint64_t token) { return token & kDeepestToken; }

struct JournalEntry {
  uint32_t function;
  uint32_t call_line;
  uint64_t token;  // Settling clears its number if the call is still open.
  uint64_t words[kWords];
  uint64_t result;

  Call AsCall(uint64_t number) const {
    Call call = {
        function, call_line & ~kLineOwnerBits, number, {}, DepthOf(token), 0, 0, Ending::kReturn,
        0};
    __builtin_memcpy(call.words, words, sizeof words);
    return call;
  }
};

inline constexpr uint32_t kJournalCalls = 4'096;
inline constexpr uint32_t kMostUnsettledCalls = kJournalCalls / 2;

// The entries of calls that had frames from the start are passed over, and keep older numbers.
struct Journal {
  JournalEntry& At(uint64_t number) { return entries[number % kJournalCalls]; }
  const JournalEntry& At(uint64_t number) const { return entries[number % kJournalCalls]; }

  // For a thread that has made `calls`. Nothing unless that call is here; if it is unsettled, it
  // may still be open.
  std::optional<FinishedCall> Finished(uint64_t number, uint64_t calls) const {
    const JournalEntry& entry = At(number);
    if (number == 0 || NumberOf(entry.token) != number) return std::nullopt;
    const auto is_inside = [&](uint64_t later) {
      return NumberOf(At(later).token) == later && DepthOf(At(later).token) > DepthOf(entry.token);
    };
    uint64_t end = number;
    while (end < calls && is_inside(end + 1)) ++end;
    return FinishedCall{entry.AsCall(number), entry.result, end};
  }

  JournalEntry entries[kJournalCalls];
};

// Of two that end with no call between them, the outer is the later.
constexpr bool EndsLater(const FinishedCall& one, const FinishedCall& other) {
  return std::pair(one.calls_at_end, other.call.depth) >
         std::pair(other.calls_at_end, one.call.depth);
}

// Settled or not.
constexpr uint64_t CallsOf(const Thread& thread) {
  return std::max(thread.calls, NumberOf(thread.cursor));
}

// Entries up to this number may have been overwritten.
constexpr uint64_t CallsBeforeJournal(const Thread& thread) {
  return std::max<uint64_t>(CallsOf(thread), kJournalCalls) - kJournalCalls;
}

// A thread's last calls are those of its journal and its ring that ended after this many began.
constexpr uint64_t CallsBeforeLast(const Thread& thread) {
  constexpr uint64_t kLastCalls = 2'048;
  static_assert(kEvidenceCalls <= kLastCalls && kLastCalls + kMostUnsettledCalls <= kJournalCalls);
  return thread.journal == nullptr ? 0 : std::max(CallsOf(thread), kLastCalls) - kLastCalls;
}

// Takes a thread's hashes through entries, whose depths say how many returns lie between them.
class HashWalk {
 public:
  constexpr HashWalk(Hashes hashes, uint64_t depth) : hashes_(hashes), next_depth_(depth + 1) {}

  constexpr uint64_t depth() const { return next_depth_ - 1; }
  constexpr void Enter(uint64_t depth, uint64_t name_hash) {
    hashes_.AddReturns(next_depth_ - depth);
    hashes_.Fold(name_hash);
    next_depth_ = depth + 1;
  }
  // Then they stay so, and one can stand for both.
  constexpr bool AreHashesEqual() const { return hashes_.thread == hashes_.segment; }
  constexpr void MakeHashesEqual() { hashes_.thread = hashes_.segment; }
  constexpr Hashes AfterReturningTo(uint64_t outer) const {
    Hashes hashes = hashes_;
    hashes.AddReturns(depth() - outer);
    return hashes;
  }

 private:
  Hashes hashes_;
  uint64_t next_depth_;
};

}  // namespace sensorium::abi
