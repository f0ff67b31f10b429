#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "query/trace/writer.h"

namespace sensorium::test {

// JSON for a number or a text, and for the payload of a call or a return that holds one.
std::string Num(int64_t number);
std::string Str(const std::string& text);
std::string Args(const std::string& name, const std::string& value);
std::string Result(const std::string& value);

// JSON for a thrown object, and for the payloads of its RAISE and of a HANDLED.
std::string Thrown(int64_t serial, const std::string& type = "Oops",
                   const std::string& message = "bad");
std::string Raised(const std::string& exception);
std::string Handled(const std::string& exception, const std::string& handler, bool kept = false);

// Writes the trace of a run that a test acts out call by call.
class TraceBuilder {
 public:
  explicit TraceBuilder(const std::filesystem::path& path);

  TraceBuilder& Call(const std::string& qualname, const std::string& payload = R"({"args":{}})",
                     const std::string& frame_kind = "function");
  TraceBuilder& Return(const std::string& payload = "");
  TraceBuilder& Unwind(const std::string& exception, int64_t line);

  // `qualname(n=n) -> n + 1`
  TraceBuilder& Leaf(const std::string& qualname, int64_t n);

  // An event inside the innermost frame.
  TraceBuilder& Note(trace::EventKind kind, int64_t line, const std::string& payload);
  TraceBuilder& Gap(const std::string& qualname, int64_t calls);
  TraceBuilder& FailAssertion(const std::string& text, int64_t line);

  // How the process ended, in the innermost frame: `fatal`, `killed` or `exit`. It counts as
  // failed.
  TraceBuilder& End(const std::string& kind, const std::string& text, int64_t line = 0);
  TraceBuilder& ReturnError(const std::string& error, bool discarded);
  TraceBuilder& Print(const std::string& text);

  TraceBuilder& BeginCase(const std::string& name);
  TraceBuilder& EndCase(const std::string& verdict);

  // Goes on with another thread; a new one is started by the innermost frame.
  TraceBuilder& OnThread(int64_t id);

  TraceBuilder& Meta(const std::string& key, nlohmann::json value);

  // Frames still running are left open.
  void Finish();

 private:
  struct OpenFrame {
    trace::FrameRow row;
    std::string kind;
    int64_t segment_id;
  };

  int64_t CodeId(const std::string& qualname);
  trace::SegmentRow& Segment();
  trace::OptionalInt InnermostFrame();
  int64_t AddEvent(trace::EventRow row);
  void Count(int64_t code_id, int64_t calls, int64_t stored);
  void CloseFrame(trace::ClosedBy closed_by, trace::OptionalText exception = {});

  trace::Writer writer_;
  nlohmann::json meta_;
  std::map<std::string, int64_t> code_ids_;
  std::map<int64_t, std::vector<OpenFrame>> stacks_;
  std::vector<trace::SegmentRow> segments_;
  std::map<int64_t, size_t> segment_of_thread_;
  std::map<std::pair<trace::OptionalInt, int64_t>, trace::CountRow> counts_;
  std::map<std::string_view, int64_t> event_counts_;
  trace::OptionalInt task_;
  int64_t thread_ = 1;
  int64_t events_ = 0;
  int64_t frames_ = 0;
  int64_t tasks_ = 0;
  int64_t gaps_ = 0;
  int64_t failures_ = 0;
  int64_t prints_ = 0;
  int64_t calls_left_out_ = 0;
};

}  // namespace sensorium::test
