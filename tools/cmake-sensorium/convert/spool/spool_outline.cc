#include "tools/cmake-sensorium/convert/spool/spool_outline.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "rt/abi/journal.h"

namespace sensorium::convert {
namespace {

std::vector<abi::Frame> ReadOpenFrames(SpoolFile& file, const ThreadOutline& outline) {
  std::vector<abi::Frame> frames;
  for (const abi::Call& call : std::views::reverse(outline.unsettled.open))
    frames.push_back({call, nullptr, nullptr, nullptr, nullptr, 0});
  for (const auto& [address, frame] : file.ReadList(outline.state.top, &abi::Frame::parent)) {
    if (frame.call.depth == 0) break;
    frames.push_back(frame);
  }
  // Up to the first that had a frame, each is at the line that called the one before.
  uint32_t line = outline.state.line & ~abi::kLineOwnerBits;
  for (abi::Frame& frame : frames | std::views::take(outline.unsettled.open.size() + 1))
    frame.line = std::exchange(line, frame.call.call_line);
  return frames;
}

using CallerTallies = std::vector<SpoolFile::Located<abi::CallerTally>>;

std::vector<abi::FinishedCall> ReadLastCalls(SpoolFile& file, const abi::Thread& thread,
                                             const abi::Journal* journal) {
  std::vector<abi::FinishedCall> calls;
  const uint64_t before_last = abi::CallsBeforeLast(thread);
  for (const auto& [address, page] : file.ReadList(thread.ring, &abi::RingPage::next)) {
    std::ranges::copy_if(page.calls, std::back_inserter(calls),
                         [&](const auto& call) { return call.calls_at_end > before_last; });
  }
  for (uint64_t number = abi::CallsBeforeJournal(thread);
       journal != nullptr && number < thread.calls;) {
    const auto call = journal->Finished(++number, thread.calls);
    if (call && call->calls_at_end > before_last) calls.push_back(*call);
  }
  return calls;
}

void AddLastOfEachFunction(SpoolFile& file, const abi::Thread& thread, const abi::Journal* journal,
                           const CallerTallies& callers, std::vector<abi::FinishedCall>& calls) {
  absl::flat_hash_map<uint32_t, size_t> places;
  for (const auto& [address, tally] : file.ReadList(thread.used_tallies, &abi::Tally::next_used)) {
    places[tally.function] = calls.size();
    calls.push_back(tally.last);
  }
  for (const auto& [address, tally] : callers) {
    const auto call =
        journal == nullptr ? std::nullopt : journal->Finished(tally.Newest(), thread.calls);
    if (!call) continue;
    const auto place = places.find(call->call.function);
    if (place != places.end() && abi::EndsLater(*call, calls[place->second]))
      calls[place->second] = *call;
  }
}

}  // namespace

InPlaceState InPlaceState::Read(SpoolFile& file, const ThreadOutline& outline,
                                bool with_finished_calls) {
  const abi::Thread& thread = outline.state;
  InPlaceState in_place = {outline.unsettled.counts, ReadOpenFrames(file, outline), {}};
  const CallerTallies callers = file.ReadList(
      outline.HasOpenSegment() ? thread.used_callers : nullptr, &abi::CallerTally::next_used);
  for (const auto& [address, tally] : callers)
    in_place.counts.push_back({tally.function, tally.caller, tally.calls});
  if (!with_finished_calls) return in_place;
  const auto journal = thread.journal == nullptr ? nullptr : file.ReadLarge(thread.journal);
  in_place.finished = ReadLastCalls(file, thread, journal.get());
  if (outline.HasOpenSegment())
    AddLastOfEachFunction(file, thread, journal.get(), callers, in_place.finished);
  absl::flat_hash_set<uint64_t> open;
  for (const abi::Frame& frame : in_place.open_frames) open.insert(frame.call.number);
  // The entry of a call that is still open is only partly written.
  std::erase_if(in_place.finished, [&](const abi::FinishedCall& entry) {
    return entry.calls_at_end == 0 || open.contains(entry.call.number);
  });
  return in_place;
}

ThreadOutline ThreadOutline::Read(SpoolFile& file, const abi::Thread& state) {
  ThreadOutline thread{state, {}, {}, {}, std::nullopt};
  thread.unsettled = UnsettledCalls::Settle(file, thread.state);
  for (const auto& [address, chunk] : file.ReadList(state.focus, &abi::FocusChunk::older))
    thread.focus.push_back(chunk);
  std::ranges::reverse(thread.focus);
  for (const auto& [address, segment] : file.ReadList(state.segment, &abi::Segment::older))
    thread.segments.push_back(segment);
  std::ranges::reverse(thread.segments);
  if (thread.segments.empty()) thread.segments.emplace_back();
  // One that is inside a key destructor has yet to end.
  if (state.ended != 0 && thread.HasOpenSegment() &&
      (!thread.unsettled.open.empty() ||
       file.Read(state.top).value_or(abi::Frame{}).call.depth > 0)) {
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
      owner.roots_weight += segment.roots_weight;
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
