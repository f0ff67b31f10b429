// All chunks are ranked, and kept in that order while they fit. Those before a failure come first
// and are kept even if they do not fit, as is the very best. Then come a failed process's, then the
// others'. Within each group a chunk ranks by its distance from the nearer end of its thread's
// list, the last a little before the first, so it is the middle of a long run that goes.
#include "tools/cmake-sensorium/convert/retention/focus_cut.h"

#include <algorithm>
#include <tuple>

#include "tools/cmake-sensorium/convert/retention/byte_budget.h"

namespace sensorium::convert {

int64_t EstimatedChunkBytes(const abi::FocusChunk& chunk) {
  const uint64_t bytes = chunk.EventBytes();
  return EstimatedRowBytes(chunk.rows, bytes - std::min(bytes, chunk.rows * sizeof(abi::Row))) +
         EstimatedOriginBytes(chunk.access_bytes);
}

void MakeFocusCut(std::span<const FocusedThread> threads, uint64_t events, int64_t bytes) {
  constexpr size_t kLastChunks = 2;  // The very last may be nearly empty.
  std::vector<std::tuple<bool, bool, size_t, size_t, abi::FocusChunk*>> ranked;
  for (const auto& [chunks, failed] : threads) {
    for (size_t index = 0; index < chunks->size(); ++index) {
      const size_t after = chunks->size() - 1 - index;
      const bool is_evidence =
          (*chunks)[index].claim == abi::ChunkClaim::kEvidence || (failed && after < kLastChunks);
      ranked.emplace_back(!is_evidence, !failed, std::min(2 * after, 2 * index + 3), ranked.size(),
                          &(*chunks)[index]);
    }
  }
  std::ranges::sort(ranked);
  uint64_t spent = 0;
  for (const auto& [is_ordinary, passed, distance, order, chunk] : ranked) {
    spent += chunk->Cost();
    bytes -= EstimatedChunkBytes(*chunk);
    if (is_ordinary && order != std::get<3>(ranked.front()) && (spent > events || bytes < 0))
      chunk->rows = 0;
  }
  for (const FocusedThread& thread : threads) {
    std::erase_if(*thread.chunks, [](const abi::FocusChunk& chunk) { return chunk.rows == 0; });
  }
}

}  // namespace sensorium::convert
