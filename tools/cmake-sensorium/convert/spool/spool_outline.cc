#include "tools/cmake-sensorium/convert/spool/spool_outline.h"

#include <algorithm>
#include <ranges>

namespace sensorium::convert {

InPlaceState InPlaceState::Read(SpoolFile& file, const abi::Thread& thread, bool has_open_segment,
                                bool with_finished_calls) {
  InPlaceState in_place;
  absl::flat_hash_set<uint64_t> open;
  for (const auto& [address, frame] : file.ReadList(thread.top, &abi::Frame::parent)) {
    if (frame.call.depth == 0) break;
    in_place.open_frames.push_back(frame);
    open.insert(frame.call.number);
  }
  // The entry of a call that is still open is only partly written.
  const auto add = [&](const abi::FinishedCall& entry) {
    if (with_finished_calls && entry.calls_at_end != 0 && !open.contains(entry.call.number))
      in_place.finished.push_back(entry);
  };
  for (const auto& [address, tally] :
       file.ReadList(has_open_segment ? thread.used_tallies : nullptr, &abi::Tally::next_used)) {
    add(tally.last);
  }
  for (const auto& [address, tally] : file.ReadList(
           has_open_segment ? thread.used_callers : nullptr, &abi::CallerTally::next_used)) {
    in_place.counts.push_back({tally.function, tally.caller, tally.calls});
  }
  for (const auto& [address, page] :
       file.ReadList(with_finished_calls ? thread.ring : nullptr, &abi::RingPage::next)) {
    std::ranges::for_each(page.calls, add);
  }
  return in_place;
}

ThreadOutline ThreadOutline::Read(SpoolFile& file, const abi::Thread& state) {
  ThreadOutline thread{state, {}, {}, std::nullopt};
  for (const auto& [address, chunk] : file.ReadList(state.focus, &abi::FocusChunk::older))
    thread.focus.push_back(chunk);
  std::ranges::reverse(thread.focus);
  for (const auto& [address, segment] : file.ReadList(state.segment, &abi::Segment::older))
    thread.segments.push_back(segment);
  std::ranges::reverse(thread.segments);
  if (thread.segments.empty()) thread.segments.emplace_back();
  // One that is inside a key destructor has yet to end.
  if (state.ended != 0 && thread.HasOpenSegment() &&
      file.Read(state.top).value_or(abi::Frame{}).call.depth > 0) {
    thread.state.ended = 0;
  }
  return thread;
}

SpoolOutline SpoolOutline::Read(SpoolFile& file) {
  return Read(file, [&](const auto& thread) { return ThreadOutline::Read(file, thread.value); });
}

SpoolOutline SpoolOutline::Read(SpoolFile& file, const ThreadReader& read_thread) {
  SpoolOutline outline;
  outline.header = file.header();
  outline.cases[0] = {};
  for (const auto& [address, state] : file.ReadList(outline.header.cases, &abi::Case::older)) {
    outline.cases[state.index].state = state;
  }
  for (const auto& [address, end] :
       file.ReadList(outline.header.child_ends, &abi::ChildEnd::older)) {
    outline.child_ends.push_back(end);
  }
  for (const auto& [address, start] :
       file.ReadList(outline.header.child_starts, &abi::ChildStart::older)) {
    outline.child_starts.push_back(start);
  }
  for (const auto& [address, sign] : file.ReadList(outline.header.signs, &abi::Sign::older))
    outline.signs.push_back(sign);
  std::ranges::reverse(outline.signs);
  std::map<uint32_t, ThreadOutline> threads;
  for (const auto& located : file.ReadList(outline.header.threads, &abi::Thread::older)) {
    ThreadOutline thread = read_thread(located);
    for (const abi::Segment& segment : thread.segments) {
      CaseOutline& owner = outline.cases[segment.case_index];
      owner.rows += segment.CountedRows();
      owner.bytes += segment.stream.committed;
      owner.weight += segment.Weight();
    }
    for (uint64_t end = thread.state.calls;
         const auto& segment : std::views::reverse(thread.segments))
      outline.cases[segment.case_index].calls +=
          std::exchange(end, segment.calls_at_start) - segment.calls_at_start;
    threads.emplace(located.value.id, std::move(thread));
  }
  for (const auto& [address, count] :
       file.ReadList(outline.header.focus_counts, &abi::FocusCount::older)) {
    outline.statements[count.function] += count.statements;
  }
  for (auto& [id, thread] : threads) outline.threads.push_back(std::move(thread));
  return outline;
}

bool SpoolOutline::HasFailedCase() const {
  return std::ranges::any_of(
      cases, [](const auto& entry) { return entry.second.state.verdict == abi::Verdict::kFailed; });
}

uint64_t SpoolOutline::Calls() const {
  uint64_t calls = 0;
  for (const ThreadOutline& thread : threads) {
    calls += thread.state.calls - thread.segments.front().calls_at_start;
  }
  return calls;
}

uint32_t SpoolOutline::CaseAt(uint64_t ticks) const {
  const abi::Segment* latest = nullptr;
  for (const ThreadOutline& thread : threads) {
    for (const abi::Segment& segment : thread.segments) {
      if (segment.ticks <= ticks && (latest == nullptr || segment.ticks > latest->ticks)) {
        latest = &segment;
      }
    }
  }
  return latest == nullptr ? 0 : latest->case_index;
}

// It is the first record of the first thread.
ProcessDescription ReadDescription(SpoolFile& file, const SpoolOutline& outline) {
  ProcessDescription description;
  if (outline.threads.empty()) return description;
  RecordReader records(file, outline.threads.front().state.kept);
  if (!records.Next() || records.kind() != abi::RecordKind::kProcess) return description;
  ByteReader reader(records.body());
  const auto counts = reader.Take<abi::ProcessRecord>();
  description.exe = reader.TakeText();
  description.cwd = reader.TakeText();
  while (reader.ok() && description.argv.size() < counts.argument_count) {
    description.argv.emplace_back(reader.TakeText());
  }
  for (uint32_t index = 0; reader.ok() && index < counts.variable_count; ++index) {
    const std::string_view variable = reader.TakeText();
    if (const size_t equals = variable.find('='); equals != std::string_view::npos) {
      description.environment.emplace(variable.substr(0, equals), variable.substr(equals + 1));
    }
  }
  return description;
}

uint64_t DiscardCase(SpoolFile& file, uint32_t case_index, abi::Drop cause) {
  uint64_t freed = 0;
  for (auto [address, state] : file.ReadList(file.header().cases, &abi::Case::older)) {
    if (state.index != case_index || state.dropped != 0) continue;
    state.dropped = cause;
    if (!file.Write(address, state)) continue;
    for (const auto& [place, segment] :
         file.ReadList(state.segments, &abi::Segment::next_in_case)) {
      freed += file.Discard(segment.stream);
    }
  }
  freed = std::min(freed, file.header().charged_bytes);
  file.SetChargedBytes(file.header().charged_bytes - freed);
  return freed;
}

}  // namespace sensorium::convert
