#include "tools/cmake-sensorium/convert/live/live_spool.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <ranges>
#include <span>
#include <vector>

#include "absl/strings/str_cat.h"

namespace sensorium::convert {
namespace {

constexpr std::chrono::seconds kPatience(5);

template <typename T>
bool HasSameBytes(const T& left, const T& right) {
  return std::ranges::equal(std::as_bytes(std::span(&left, 1)),
                            std::as_bytes(std::span(&right, 1)));
}

template <typename T>
bool HasSameBytes(const std::vector<T>& left, const std::vector<T>& right) {
  return left.size() == right.size() &&
         (left.empty() ||
          std::memcmp(left.data(), right.data(), std::span(left).size_bytes()) == 0);
}

// A thread's line is the program's to write, and changes without any probe. Any of its values is
// true of the same stack.
bool Agree(const ThreadOutline& first, const ThreadOutline& second) {
  abi::Thread first_state = first.state;
  first_state.line = second.state.line;
  const auto is_same_call = [](const abi::Frame& left, const abi::Frame& right) {
    return HasSameBytes(left.call, right.call);
  };
  const auto is_same_stream = [](const abi::Segment& left, const abi::Segment& right) {
    return left.state == right.state && HasSameBytes(left.stream, right.stream);
  };
  return first.in_place && second.in_place && HasSameBytes(first_state, second.state) &&
         HasSameBytes(first.focus, second.focus) &&
         std::ranges::equal(first.segments, second.segments, is_same_stream) &&
         HasSameBytes(first.in_place->counts, second.in_place->counts) &&
         HasSameBytes(first.in_place->finished, second.in_place->finished) &&
         std::ranges::equal(first.in_place->open_frames, second.in_place->open_frames,
                            is_same_call);
}

// Takes whole records off the front until no more than `bytes` are left.
void KeepNewest(std::string& records, uint64_t bytes) {
  ByteReader reader(records);
  while (reader.rest().size() > bytes) reader.Take(reader.Take<abi::RecordHeader>().size);
  records.erase(0, records.size() - reader.rest().size());
}

abi::ClockSample SampleClock() {
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  return {__builtin_ia32_rdtsc(), static_cast<uint64_t>(now.count())};
}

}  // namespace

std::optional<ThreadOutline> LiveSpool::ReadThread(const abi::Thread* address) {
  const std::optional<abi::Thread> state = file_.Read(address);
  if (!state) return std::nullopt;
  ThreadOutline thread = ThreadOutline::Read(file_, *state);
  thread.in_place = !thread.HasInPlaceState() ? InPlaceState{}
                                              : InPlaceState::Read(file_, thread,
                                                                   /*with_finished_calls=*/true);
  return thread;
}

absl::StatusOr<SpoolOutline> LiveSpool::ReadOutline(bool is_running) {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  bool has_settled = true;
  const auto read_settled = [&](const SpoolFile::Located<abi::Thread>& located) {
    // One that has given back its ring changes no more.
    if (located.value.ring == nullptr) return ThreadOutline::Read(file_, located.value);
    std::optional<ThreadOutline> earlier;
    do {
      if (is_running) file_.SetHold(true);  // Again, in case a thread has tired of waiting.
      std::optional<ThreadOutline> later = ReadThread(located.address);
      if (!later) break;
      if (!is_running || (earlier && Agree(*earlier, *later))) return *std::move(later);
      has_settled = has_settled && (!earlier || std::chrono::steady_clock::now() < deadline);
      earlier = std::move(later);
    } while (has_settled);
    has_settled = false;
    return ThreadOutline::Read(file_, {});
  };
  if (is_running) file_.SetHold(true);
  file_.ReadHeaderAgain();
  SpoolOutline outline = SpoolOutline::Read(file_, read_settled);
  if (is_running) {
    outline.header.latest = SampleClock();
    file_.SetHold(false);
  }
  if (has_settled) return outline;
  return absl::UnavailableError(
      absl::StrCat("the threads of process ", outline.header.pid,
                   " could not be read at rest; try again, as the user that it runs as"));
}

std::string LiveSpool::Copy(const abi::Stream& stream, Position& position, uint64_t most_bytes) {
  std::string records;
  if (stream.committed <= position.bytes) return records;
  RecordReader reader(file_, stream, position);
  while (reader.Next()) {
    const abi::RecordHeader header = {static_cast<uint32_t>(reader.body().size()), reader.kind()};
    records.append(reinterpret_cast<const char*>(&header), sizeof header).append(reader.body());
    if (records.size() / 2 > most_bytes) KeepNewest(records, most_bytes);
  }
  position = reader.position();
  KeepNewest(records, most_bytes);
  return records;
}

// Newest first, since the oldest are the next to go.
void LiveSpool::CopyChunks(ThreadOutline& thread, uint64_t most_bytes,
                           SpoolFile::StreamCopies& copies) {
  const abi::FocusChunk* address = thread.state.focus;
  uint64_t bytes = 0;
  for (abi::FocusChunk& chunk : std::views::reverse(thread.focus)) {
    Position& position = chunks_[chunk.serial];
    if (bytes >= most_bytes) position.bytes = chunk.stream.committed;
    std::string records = Copy(chunk.stream, position, UINT64_MAX);
    bytes += records.size();
    if (records.empty() || chunk.serial == 0 ||
        file_.Read(address).value_or(abi::FocusChunk{}).serial != chunk.serial) {
      chunk.stream = {};
    } else {
      copies[chunk.stream.first] = std::move(records);
    }
    address = chunk.older;
  }
  std::erase_if(thread.focus, [](const auto& chunk) { return chunk.stream.committed == 0; });
}

SpoolFile::StreamCopies LiveSpool::CopyStreams(SpoolOutline& outline, uint64_t most_bytes) {
  struct Copied {
    abi::Segment* segment;
    Position* position;
    std::string records = {};
  };
  SpoolFile::StreamCopies copies;
  std::vector<Copied> all;
  for (ThreadOutline& thread : outline.threads) {
    CopyChunks(thread, most_bytes / outline.threads.size(), copies);
    for (abi::Segment& segment : thread.segments)
      all.push_back({&segment, &segments_[{thread.state.id, segment.index}]});
  }
  std::ranges::sort(all, std::greater(), [](const Copied& one) { return one.segment->ticks; });
  uint64_t bytes = 0;
  for (auto& [segment, position, records] : all) {
    if (outline.cases.at(segment->case_index).state.dropped != 0) continue;
    if (bytes >= most_bytes && segment->state != abi::SegmentState::kOpen)
      position->bytes = segment->stream.committed;
    records = Copy(segment->stream, *position, most_bytes);
    bytes += records.size();
  }
  // A case is marked as dropped before its pages go.
  file_.ReadHeaderAgain();
  for (const auto& [address, now] : file_.ReadList(file_.header().cases, &abi::Case::older)) {
    if (outline.cases.contains(now.index)) outline.cases[now.index].state.dropped = now.dropped;
  }
  for (auto& [segment, position, records] : all) {
    if (records.empty() || outline.cases.at(segment->case_index).state.dropped != 0) {
      segment->stream = {};
      segment->rows = 0;
    } else {
      copies[segment->stream.first] = std::move(records);
    }
  }
  return copies;
}

}  // namespace sensorium::convert
