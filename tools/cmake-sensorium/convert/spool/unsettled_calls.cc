#include "tools/cmake-sensorium/convert/spool/unsettled_calls.h"

#include <memory>

#include "rt/abi/journal.h"

namespace sensorium::convert {

UnsettledCalls UnsettledCalls::Settle(SpoolFile& file, abi::Thread& thread) {
  const uint64_t last = abi::NumberOf(thread.cursor);
  if (last <= thread.calls) return {};
  const std::unique_ptr<abi::Journal> journal = file.ReadLarge(thread.journal);
  const std::optional<abi::Frame> outer = file.Read(thread.top);
  if (journal == nullptr || !outer || last - thread.calls > abi::kMostUnsettledCalls) {
    file.NoteBrokenLink();
    return {};
  }
  absl::flat_hash_map<uint32_t, uint64_t> name_hashes;
  for (const auto& [address, tally] : file.ReadList(thread.used_tallies, &abi::Tally::next_used))
    name_hashes[tally.function] = tally.name_hash;
  // It may have been killed while it was settling them.
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, uint64_t> counted;
  for (const auto& [address, tally] :
       file.ReadList(thread.used_callers, &abi::CallerTally::next_used))
    counted[{tally.function, tally.caller}] = tally.Newest();

  UnsettledCalls calls;
  abi::HashWalk walk = {thread.hashes, outer->call.depth};
  // A process that is still running may have gone on, and a damaged file may say anything.
  const auto return_to = [&](uint32_t depth) {
    if (depth < outer->call.depth || depth > walk.depth()) return false;
    calls.open.resize(depth - outer->call.depth);
    return true;
  };
  for (uint64_t number = thread.calls + 1; number <= last; ++number) {
    const abi::JournalEntry& entry = journal->At(number);
    if (!return_to(abi::DepthOf(entry.token) - 1)) return {};
    const abi::Call& caller = calls.open.empty() ? outer->call : calls.open.back();
    if (number > counted[{entry.function, caller.function}])
      calls.counts.push_back({entry.function, caller.function, 1});
    walk.Enter(abi::DepthOf(entry.token), name_hashes[entry.function]);
    calls.open.push_back(entry.AsCall(number));
  }
  if (!return_to(abi::DepthOf(thread.cursor))) return {};
  thread.calls = last;
  thread.hashes = walk.AfterReturningTo(abi::DepthOf(thread.cursor));
  return calls;
}

}  // namespace sensorium::convert
