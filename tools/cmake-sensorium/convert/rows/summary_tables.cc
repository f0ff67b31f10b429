#include "tools/cmake-sensorium/convert/rows/summary_tables.h"

#include <set>

#include "absl/strings/str_cat.h"
#include "query/base/utf8.h"
#include "tools/cmake-sensorium/convert/rows/way_tables.h"

namespace sensorium::convert {
namespace {

struct Fingerprint {
  uint64_t hash = 0;
  uint64_t events = 0;
};

trace::OptionalText VerdictName(abi::Verdict verdict) {
  switch (verdict) {
    case abi::Verdict::kPassed:
      return "passed";
    case abi::Verdict::kFailed:
      return "failed";
    case abi::Verdict::kSkipped:
      return "skipped";
    case abi::Verdict::kUnknown:
      return "unknown";
    case abi::Verdict::kRunning:
    case abi::Verdict::kLeftEarly:
      break;
  }
  return std::nullopt;
}

std::string CaseNameOf(const SpoolContents& contents, uint32_t index) {
  const auto found = contents.cases.find(index);
  return found == contents.cases.end() ? "" : AsUtf8(found->second.name);
}

// The outline of a generated scanner alone would outweigh all else in a small trace.
std::string_view LastLineIn(std::string_view branches) {
  return branches.empty() ? branches : branches.substr(1, branches.find_first_of(",]") - 1);
}

void WriteCheckpointsAndInitialisers(EventLog& log) {
  for (size_t index = 0; index < log.contents.threads.size(); ++index) {
    const uint32_t thread = log.process.outline.threads[index].state.id;
    for (const abi::CheckpointRecord& record : log.contents.threads[index].checkpoints) {
      log.WriteCheckpoint(log.segment_ids[{thread, record.segment}], record.checkpoint,
                          std::nullopt);
    }
    for (const auto& [record, name] : log.contents.threads[index].initialisers) {
      // Only a local static has a name of its own.
      const FunctionPlan* first = log.contents.plans.function(record.first_function);
      const bool is_named = first == nullptr || (name != "call_once" && name != "thread_local");
      log.writer.AddInitialiser(
          {is_named ? AsUtf8(name) : absl::StrCat(name, " ", first->code->qualname),
           log.segment_ids[{thread, record.segment}], HashText(record.hash),
           static_cast<int64_t>(record.events)});
    }
  }
}

// Writes each thread's fingerprint, and returns those of the cases.
std::map<uint32_t, Fingerprint> WriteFingerprints(EventLog& log) {
  const SpoolOutline& outline = log.process.outline;
  std::map<uint32_t, Fingerprint> of_cases;
  for (size_t index = 0; index < outline.threads.size(); ++index) {
    const abi::Thread& thread = outline.threads[index].state;
    const auto depth = static_cast<uint32_t>(log.contents.threads[index].open_frames.size());
    Fingerprint own;
    for (const abi::Segment& segment : outline.threads[index].segments) {
      const bool runs_case = outline.cases.at(segment.case_index).state.thread == thread.id;
      Fingerprint& stream = runs_case ? of_cases[segment.case_index] : own;
      const bool is_open = segment.state == abi::SegmentState::kOpen;
      const abi::Checkpoint end =
          is_open ? abi::Checkpoint{EventsSince(segment, thread.calls, depth, thread.adjustment),
                                    thread.hashes.segment}
                  : abi::Checkpoint{segment.events, segment.hash_at_end};
      log.WriteCheckpoint(log.segment_ids[{thread.id, segment.index}], end, std::nullopt);
      stream.hash = runs_case ? end.hash
                    : is_open ? thread.hashes.thread
                              : segment.thread_hash_at_end;
      stream.events += end.steps;
    }
    log.writer.AddFingerprint({thread.id, HashText(own.hash), static_cast<int64_t>(own.events)});
  }
  return of_cases;
}

void WriteTasks(EventLog& log, std::map<uint32_t, Fingerprint> fingerprints) {
  for (const auto& [index, outline] : log.process.outline.cases) {
    if (index == 0) continue;
    const CaseName& where = log.contents.cases[index];
    const std::string name = AsUtf8(where.name);
    const std::string file = AsUtf8(where.file);
    const trace::OptionalText known_name = name.empty() ? trace::OptionalText() : name;
    log.writer.AddTask({index, known_name, outline.state.thread});
    log.writer.AddCase({index, VerdictName(outline.state.verdict),
                        file.empty() ? trace::OptionalText() : file,
                        where.line == 0 ? trace::OptionalInt() : where.line});
    log.writer.AddTaskFingerprint({index, known_name, HashText(fingerprints[index].hash),
                                   static_cast<int64_t>(fingerprints[index].events)});
  }
}

// A thread is named by its starter, the case it was started in, and its place among those.
void WriteThreads(EventLog& log, const std::vector<uint64_t>& calls, Totals& totals) {
  constexpr size_t kLongestStarter = 200;  // Each thread of a chain would repeat all before it.
  const SpoolOutline& outline = log.process.outline;
  std::map<uint32_t, std::string> names;
  for (size_t index = 0; index < outline.threads.size(); ++index) {
    const abi::Thread& thread = outline.threads[index].state;
    const abi::Origin& origin = thread.origin;
    trace::ThreadRow row{.id = thread.id, .calls = static_cast<int64_t>(calls[index])};
    std::string name = thread.id == 1 ? "main" : "unnamed";
    if (origin.ordinal != 0) {
      const std::string& starter = names[origin.thread];
      name = absl::StrCat(starter.size() > kLongestStarter ? "..." : starter, "/",
                          origin.case_index == 0 ? "" : CaseNameOf(log.contents, origin.case_index),
                          "#", origin.ordinal);
      row.starter_thread_id = origin.thread;
      const int64_t frame = log.starter_frames[{origin.thread, origin.frame_number}];
      if (frame != 0) row.starter_frame_id = frame;
    }
    row.name = names[thread.id] = name;
    log.writer.AddThread(row);
    totals.calls += calls[index];
    if (thread.ended == 0 && thread.id != 1 && thread.id != outline.header.end_thread) {
      totals.live_threads.push_back(name);
    }
  }
}

}  // namespace

Totals WriteSummaryTables(EventLog& log, const std::vector<uint64_t>& calls) {
  for (const Code* code : log.contents.plans.codes()) {
    log.writer.AddCodeObject({code->id, code->file, code->qualname, code->line});
    log.writer.AddFunction({code->id, code->is_test, code->text_hash,
                            log.process.is_only_counted ? LastLineIn(code->branches)
                                                        : std::string_view(code->branches)});
  }
  Totals totals;
  if (!log.process.IsOnlyLookedAt()) {
    totals.by_code = WriteCounts(log);
    for (const auto& [code, count] : totals.by_code) totals.stored += count.stored;
    WriteCheckpointsAndInitialisers(log);
    totals.ways_digest = WriteWays(log);
  }
  WriteTasks(log, WriteFingerprints(log));
  WriteThreads(log, calls, totals);
  return totals;
}

}  // namespace sensorium::convert
