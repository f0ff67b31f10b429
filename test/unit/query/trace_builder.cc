#include "test/unit/query/trace_builder.h"

#include <gmock/gmock.h>

namespace sensorium::test {

using trace::ClosedBy;
using trace::EventKind;

std::string Num(int64_t number) { return R"({"k":"num","v":)" + std::to_string(number) + "}"; }

std::string Str(const std::string& text) {
  return nlohmann::json{{"k", "str"}, {"v", text}}.dump();
}

std::string Thrown(int64_t serial, const std::string& type, const std::string& message) {
  return nlohmann::json{{"kind", "throw"}, {"type", type}, {"msg", message}, {"serial", serial}}
      .dump();
}

std::string Raised(const std::string& exception) { return R"({"exc":)" + exception + "}"; }

std::string Handled(const std::string& exception, const std::string& handler, bool kept) {
  return R"({"exc":)" + exception + R"(,"handler":")" + handler +
         (kept ? R"(","kept":true})" : "\"}");
}

std::string Args(const std::string& name, const std::string& value) {
  return R"({"args":{")" + name + R"(":)" + value + "}}";
}

std::string Result(const std::string& value) { return R"({"value":)" + value + "}"; }

TraceBuilder::TraceBuilder(const std::filesystem::path& path)
    : writer_(path, 0), meta_(nlohmann::json::parse(R"({
        "incomplete": false, "argv": ["./app", "two words"], "cwd": "/src/build",
        "env_hash": "0123456789abcdef", "start_ts": 100.0, "end_ts": 101.5, "exit_status": 0,
        "exit_status_basis": "waited", "main_thread_ident": 1, "fingerprint_basis": "per-task",
        "truncated_count": 0, "source_hashes": {}, "recorder": "test-recorder 1", "lang": "cpp",
        "capabilities": {"line": true, "stdin": false}, "exe": "/src/build.sensorium/app",
        "driver_command": ["cmake-sensorium", "test"], "driver_cwd": "/src/build",
        "ctest_test": "app"})")) {
  meta_["run_id"] = path.stem();
  writer_.AddThread({.id = 1, .name = "main"});
  writer_.AddFingerprint({.thread_id = 1, .hash = "feed", .n_events = 2});
  stacks_[1];
}

TraceBuilder& TraceBuilder::Call(const std::string& qualname, const std::string& payload,
                                 const std::string& frame_kind) {
  std::vector<OpenFrame>& stack = stacks_[thread_];
  const int64_t code_id = CodeId(qualname);
  const trace::FrameRow row = {
      .id = ++frames_,
      .parent_id = InnermostFrame(),
      .code_id = code_id,
      .call_event_id = AddEvent({.kind = EventKind::kCall, .code_id = code_id, .payload = payload}),
      .depth = std::ssize(stack),
      .thread_id = thread_};
  if (stack.empty() || stack.back().segment_id != Segment().id) {
    writer_.AddRoot({row.id, Segment().id});
  }
  stack.push_back({row, frame_kind, Segment().id});
  Count(code_id, 1, 1);
  return *this;
}

TraceBuilder& TraceBuilder::Return(const std::string& payload) {
  trace::FrameRow& frame = stacks_[thread_].back().row;
  frame.return_event_id = AddEvent({.kind = EventKind::kReturn,
                                    .frame_id = frame.id,
                                    .code_id = frame.code_id,
                                    .payload = payload});
  CloseFrame(ClosedBy::kReturn);
  return *this;
}

TraceBuilder& TraceBuilder::Unwind(const std::string& exception, int64_t line) {
  writer_.AddFrameEnd({stacks_[thread_].back().row.id, line, events_});
  CloseFrame(ClosedBy::kUnwind, exception);
  return *this;
}

TraceBuilder& TraceBuilder::Leaf(const std::string& qualname, int64_t n) {
  return Call(qualname, Args("n", Num(n))).Return(Result(Num(n + 1)));
}

TraceBuilder& TraceBuilder::Note(EventKind kind, int64_t line, const std::string& payload) {
  const trace::FrameRow& frame = stacks_[thread_].back().row;
  AddEvent({.kind = kind,
            .frame_id = frame.id,
            .code_id = frame.code_id,
            .line = line,
            .payload = payload});
  return *this;
}

TraceBuilder& TraceBuilder::Gap(const std::string& qualname, int64_t calls) {
  writer_.AddGap({++gaps_, Segment().id, InnermostFrame(), events_, calls});
  Count(CodeId(qualname), calls, 0);
  calls_left_out_ += calls;
  return *this;
}

TraceBuilder& TraceBuilder::FailAssertion(const std::string& text, int64_t line) {
  writer_.AddFailure({++failures_, "assertion", task_, thread_, InnermostFrame(), events_,
                      "/src/main.cpp", line, text});
  const std::string payload = Args("then", Num(line));
  for (const OpenFrame& frame : stacks_[thread_]) {
    writer_.AddFailureFrame({failures_, frame.row.id, line, payload});
  }
  return *this;
}

TraceBuilder& TraceBuilder::End(const std::string& kind, const std::string& text, int64_t line) {
  trace::FailureRow row = {++failures_, kind, task_, thread_, InnermostFrame(),
                           events_,     {},   {},    text};
  if (line > 0) {
    row.file = "/src/main.cpp";
    row.line = line;
  }
  writer_.AddFailure(row);
  return Meta("failed", true).Meta("root", "/src").Meta("incomplete", kind == "killed");
}

TraceBuilder& TraceBuilder::ReturnError(const std::string& error, bool discarded) {
  writer_.AddError({events_ + 1, stacks_[thread_].back().row.id, discarded});
  return Return(Result(R"({"k":"dbg","v":")" + error + "\"}"));
}

TraceBuilder& TraceBuilder::Print(const std::string& text) {
  writer_.AddOutput({++prints_, events_, "merged", text});
  return *this;
}

TraceBuilder& TraceBuilder::BeginCase(const std::string& name) {
  task_ = ++tasks_;
  writer_.AddTask({tasks_, name, 1});
  segment_of_thread_.clear();
  return *this;
}

TraceBuilder& TraceBuilder::EndCase(const std::string& verdict) {
  writer_.AddCase({.task_id = tasks_, .verdict = verdict});
  task_.reset();
  segment_of_thread_.clear();
  return *this;
}

TraceBuilder& TraceBuilder::OnThread(int64_t id) {
  if (!stacks_.contains(id)) {
    writer_.AddThread({id, "main/" + std::to_string(id - 1), thread_, InnermostFrame()});
    stacks_[id];
  }
  thread_ = id;
  return *this;
}

TraceBuilder& TraceBuilder::Meta(const std::string& key, nlohmann::json value) {
  meta_[key] = std::move(value);
  return *this;
}

void TraceBuilder::Finish() {
  constexpr int64_t kLineReached = 99;
  for (auto& [thread, stack] : stacks_) {
    for (thread_ = thread; !stack.empty(); CloseFrame(ClosedBy::kOpen)) {
      writer_.AddFrameEnd({stack.back().row.id, kLineReached, events_});
    }
  }
  if (task_) writer_.AddCase({.task_id = tasks_});
  for (const trace::SegmentRow& segment : segments_) writer_.AddSegment(segment);
  for (const auto& [key, count] : counts_) writer_.AddCount(count);
  const auto set = [&](const std::string& key, const nlohmann::json& value) {
    writer_.SetMeta({{key, value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)}});
  };
  set("event_counts", event_counts_);
  set("calls_total", frames_ + calls_left_out_);
  set("calls_stored", frames_);
  if (calls_left_out_ > 0) {
    set("trace_truncated", true);
    set("trace_limits", {{"hit", {"case_events"}}, {"calls_elided", calls_left_out_}});
  }
  for (const auto& [key, value] : meta_.items()) set(key, value);
  ASSERT_EQ(writer_.Finish(), absl::OkStatus());
}

int64_t TraceBuilder::CodeId(const std::string& qualname) {
  const auto [code, is_new] = code_ids_.emplace(qualname, code_ids_.size() + 1);
  if (is_new) writer_.AddCodeObject({code->second, "/src/main.cpp", qualname, code->second * 10});
  return code->second;
}

trace::SegmentRow& TraceBuilder::Segment() {
  const auto [index, is_new] = segment_of_thread_.emplace(thread_, segments_.size());
  if (is_new) {
    segments_.push_back({.id = std::ssize(segments_) + 1, .thread_id = thread_, .task_id = task_});
  }
  return segments_[index->second];
}

trace::OptionalInt TraceBuilder::InnermostFrame() {
  const std::vector<OpenFrame>& stack = stacks_[thread_];
  return stack.empty() ? trace::OptionalInt() : stack.back().row.id;
}

int64_t TraceBuilder::AddEvent(trace::EventRow row) {
  row.id = ++events_;
  row.ts_ns = events_ * 1000;
  row.thread_id = thread_;
  if (thread_ == 1) row.task_id = task_;
  writer_.AddEvent(row);
  ++event_counts_[EnumName(row.kind)];
  trace::SegmentRow& segment = Segment();
  segment.first_event_id = segment.first_event_id.value_or(events_);
  segment.last_event_id = events_;
  return events_;
}

void TraceBuilder::Count(int64_t code_id, int64_t calls, int64_t stored) {
  trace::CountRow& count = counts_[{task_, code_id}];
  count = {task_, code_id, count.calls + calls, count.stored_calls + stored};
  Segment().calls += calls;
  Segment().stored_calls += stored;
}

void TraceBuilder::CloseFrame(ClosedBy closed_by, trace::OptionalText exception) {
  OpenFrame& frame = stacks_[thread_].back();
  frame.row.closed_by = closed_by;
  frame.row.unwind_exc = exception;
  frame.row.kind = frame.kind;
  writer_.AddFrame(frame.row);
  stacks_[thread_].pop_back();
}

}  // namespace sensorium::test
