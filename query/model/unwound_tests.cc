#include "query/model/unwound_tests.h"

#include <map>
#include <ranges>
#include <utility>

#include "absl/strings/str_cat.h"
#include "query/model/language/value_text.h"
#include "query/model/recording.h"
#include "query/model/tables/scans.h"

namespace sensorium::query {
namespace {

using trace::Event;
using trace::Failure;
using trace::Frame;

// The last of `calls` that this exception unwound.
std::optional<Frame> LastUnwoundBy(Recording& recording, std::span<const CallerIndex::Call> calls,
                                   const trace::Exception& cause, int64_t thread_id) {
  for (const CallerIndex::Call& call : std::views::reverse(calls)) {
    std::optional<Frame> frame = recording.reader().FindFrame(call.frame_id);
    if (frame && frame->thread_id == thread_id && frame->unwound_by &&
        trace::IsSameException(*frame->unwound_by, cause)) {
      return frame;
    }
  }
  return std::nullopt;
}

std::optional<Event> RaiseIn(trace::Reader& reader, const Frame& frame) {
  EventScan rows(
      reader,
      {.inside_frame = frame.id, .kinds = {trace::EventKind::kRaise}, .newest_first = true});
  while (frame.unwound_by && rows.Next()) {
    Event raise = rows.Read();
    if (raise.payload.exception &&
        trace::IsSameException(*raise.payload.exception, *frame.unwound_by))
      return raise;
  }
  return std::nullopt;
}

// An unwound frame has no last event of its own, so this is the last of the calls it made.
int64_t LastEventUnder(Recording& recording, const Frame& frame) {
  const std::span<const CallerIndex::Call> calls = recording.caller_index().CallsBy(frame.id);
  if (calls.empty()) return frame.call_event_id;
  const std::optional<Frame> last = recording.reader().FindFrame(calls.back().frame_id);
  return last ? last->return_event_id.value_or(last->call_event_id) : calls.back().event_id;
}

std::string TextOf(Recording& recording, const trace::Exception& cause) {
  std::string text;
  AppendException(recording.language(), cause, text);
  return text;
}

Failure FailureUnder(Recording& recording, Frame frame, Failure::Kind kind) {
  const trace::Exception cause = frame.unwound_by.value_or(trace::Exception());
  while (std::optional<Frame> deeper = LastUnwoundBy(
             recording, recording.caller_index().CallsBy(frame.id), cause, frame.thread_id)) {
    frame = *std::move(deeper);
  }
  trace::Reader& reader = recording.reader();
  const std::optional<Event> raise = RaiseIn(reader, frame);
  return {.kind = kind,
          .thread_id = frame.thread_id,
          .frame_id = frame.id,
          .after_event_id = raise ? raise->id : LastEventUnder(recording, frame),
          .file = ShortPath(recording, reader.CodeOf(frame.code_id).file),
          .line = raise ? raise->line : std::nullopt,
          .text = TextOf(recording, cause)};
}

struct TestFrame {
  Frame frame;
  const trace::Task* task;
};

// Where a test is a task, it may have several roots. The first that was unwound stands for it.
std::vector<TestFrame> ReadTests(Recording& recording) {
  trace::Reader& reader = recording.reader();
  std::vector<TestFrame> tests;
  std::map<const trace::Task*, size_t> place_of;
  for (const int64_t id : recording.language().TestFrames(reader)) {
    const std::optional<Frame> frame = reader.FindFrame(id);
    if (!frame) continue;
    const std::optional<Event> call = reader.FindEvent(frame->call_event_id);
    const trace::Task* task = call ? recording.outline().FindTask(call->task_id) : nullptr;
    const size_t place = task != nullptr && recording.language().TasksAreTests()
                             ? place_of.emplace(task, tests.size()).first->second
                             : tests.size();
    if (place == tests.size()) {
      tests.push_back({*frame, task});
    } else if (tests[place].frame.closed_by != trace::ClosedBy::kUnwind) {
      tests[place].frame = *frame;
    }
  }
  return tests;
}

}  // namespace

std::vector<FailedTest> FindUnwoundTests(Recording& recording) {
  std::vector<FailedTest> failed;
  for (const auto& [frame, task] : ReadTests(recording)) {
    if (frame.closed_by != trace::ClosedBy::kUnwind) continue;
    FailedTest& test = failed.emplace_back();
    test.failure = FailureUnder(recording, frame, Failure::Kind::kUnwound);
    test.frame_id = frame.id;
    test.name = task != nullptr && recording.language().TasksAreTests()
                    ? task->name
                    : recording.reader().CodeOf(frame.code_id).qualname;
    if (task == nullptr) continue;
    test.task = *task;
    test.failure.task_id = task->id;
  }
  return failed;
}

int64_t CountTestFrames(Recording& recording) { return std::ssize(ReadTests(recording)); }

std::optional<FailedTest> FailureOfProcess(Recording& recording) {
  const Process& process = recording.meta();
  if (!process.failed) return std::nullopt;
  FailedTest test = {std::nullopt, EndOf(recording, nullptr)};
  const std::optional<trace::Exception> uncaught = recording.meta().Uncaught();
  const std::span<const CallerIndex::Call> roots = recording.caller_index().Roots();
  std::optional<Frame> root =
      uncaught        ? LastUnwoundBy(recording, roots, *uncaught, recording.MainThread())
      : roots.empty() ? std::nullopt
                      : recording.reader().FindFrame(roots.back().frame_id);
  if (root && root->closed_by == trace::ClosedBy::kUnwind) {
    test.failure =
        FailureUnder(recording, *root, uncaught ? Failure::Kind::kFatal : Failure::Kind::kUnwound);
    test.frame_id = root->id;
  } else if (uncaught) {
    test.failure.kind = Failure::Kind::kFatal;
    test.failure.text = TextOf(recording, *uncaught);
  } else {
    test.failure.kind = Failure::Kind::kExit;
    test.failure.text = process.exit_signal   ? absl::StrCat("signal ", *process.exit_signal)
                        : process.exit_status ? absl::StrCat("exit ", *process.exit_status)
                                              : "a failing exit, by the process's own report";
  }
  return test;
}

std::optional<lang::Raise> RaiseThatUnwound(Recording& recording, const Failure& failure) {
  trace::Reader& reader = recording.reader();
  const std::optional<Frame> frame = reader.FindFrame(failure.frame_id);
  const std::optional<Event> raise = frame ? RaiseIn(reader, *frame) : std::nullopt;
  if (!frame || !raise) return std::nullopt;
  return lang::Raise{*raise, reader.CodeOf(frame->code_id).qualname, {}};
}

}  // namespace sensorium::query
