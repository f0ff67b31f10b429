// Writes a run in the JSON trace-event format, which the Perfetto UI opens.
//
// Slices are pairs of `B` and `E`, never an `X`: Perfetto keeps the file's order among events of
// one time only while it has met no `X`, and shows a `B` without its `E` as a slice that did not
// end.

#include "query/commands/export/export.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "query/base/json_writer.h"
#include "query/command/typed_command.h"
#include "query/format/picture/call_words.h"
#include "query/format/picture/failure_list.h"
#include "query/format/picture/timeline.h"
#include "query/model/activation.h"
#include "query/model/failed_tests.h"
#include "query/model/recording.h"

namespace sensorium::query {
namespace {

using picture::BareEvent;
using picture::Index;
using picture::ListedFailure;
using picture::Slice;
using trace::EventKind;

constexpr int64_t kProcess = 1;
constexpr RowStyle kStyle = {.arguments = 16};

// With no digit lost.
std::string Microseconds(int64_t ns) { return absl::StrFormat("%d.%03d", ns / 1000, ns % 1000); }

// For an event that begins no slice. Null if it is shown only as the edge of one.
const char* CategoryOfInstant(EventKind kind) {
  switch (kind) {
    case EventKind::kCall:
      return "call";
    case EventKind::kRaise:
    case EventKind::kHandled:
      return "exception";
    case EventKind::kLine:
      return "statement";
    case EventKind::kReturn:
    case EventKind::kYield:
    case EventKind::kResume:
      break;
  }
  return nullptr;
}

class Exporter {
 public:
  Exporter(Recording& recording, const picture::Sink& sink)
      : recording_(recording),
        reader_(recording.reader()),
        sink_(sink),
        frame_index_(recording),
        timeline_(picture::Timeline::Of(frame_index_)),
        failures_(picture::ListFailures(recording)),
        threads_(frame_index_.threads().size()) {}

  ExportTally Write() && {
    CountGaps();
    sink_("{\"traceEvents\":[");
    WriteNames();
    WriteTasks();
    WriteEvents();
    sink_("\n],\"metadata\":");
    json_.Object([&] {
      json_.Field("run", recording_.header().id);
      json_.Field("caveats", picture::Caveats(recording_));
      json_.Field("calls_not_stored", tally_.calls_not_stored);
      json_.Field("untimed_calls_left_out", tally_.untimed_calls);
      json_.Field("deep_calls_left_out", tally_.deep_calls);
    });
    sink_(json_.Take() + "}\n");
    return tally_;
  }

 private:
  struct Thread {
    std::vector<const Slice*> stack;  // Of those that were written.
    int64_t last_ns = 0;
  };

  // A thread's track has its index and one. Those for tasks come after them.
  void Emit(const char* phase, int64_t track, std::optional<int64_t> ns, const auto& write_fields) {
    json_.Object([&] {
      json_.Field("ph", phase);
      json_.Field("pid", kProcess);
      json_.Field("tid", track + 1);
      if (ns) json_.Field("ts", [&] { json_.Raw(Microseconds(*ns)); });
      write_fields();
    });
    sink_(std::exchange(separator_, ",\n"));
    sink_(json_.Take());
  }

  void Label(const char* category, const std::string& name, const auto& write_arguments) {
    json_.Field("cat", category);
    json_.Field("name", name);
    json_.Field("args", [&] { json_.Object(write_arguments); });
  }

  void Name(const char* what, int64_t track, const std::string& name) {
    Emit("M", track, std::nullopt,
         [&] { Label("__metadata", what, [&] { json_.Field("name", name); }); });
  }

  void CountGaps() {
    if (const auto& truncation = recording_.header().truncation)
      tally_.calls_not_stored = truncation->calls_elided.value_or(0);
    for (const trace::GapRow& gap : reader_.Gaps({}))
      gaps_under_[gap.frame_id.value_or(0)] += gap.calls;
    for (const trace::Segment& segment : recording_.outline().segments())
      gaps_of_task_[segment.task_id.value_or(0)] += segment.calls - segment.stored_calls;
  }

  void WriteNames() {
    const RunHeader& run = recording_.header();
    const std::vector<std::string>& argv = recording_.meta().argv;
    Name("process_name", 0,
         absl::StrCat(argv.empty() ? "?" : std::filesystem::path(argv[0]).filename().string(),
                      " (run ", run.id, run.incomplete ? ", INCOMPLETE" : "",
                      run.truncation ? ", TRUNCATED" : "", ")"));
    for (const int64_t id : frame_index_.threads())
      Name("thread_name", tally_.threads++, picture::ThreadName(recording_, id));
  }

  // Tasks that overlap, as another language's may, cannot share a track.
  void WriteTasks() {
    std::multimap<int64_t, const trace::Task*> by_start;
    for (const auto& [id, task] : recording_.outline().tasks()) {
      const auto span = timeline_.tasks.find(id);
      const auto start_ns = span == timeline_.tasks.end() ? std::nullopt : span->second.start_ns;
      if (start_ns) {
        by_start.emplace(*start_ns, &task);
      } else {
        ++tally_.untimed_tasks;
      }
    }
    std::vector<int64_t> busy_until;
    for (const auto& [start, task] : by_start) {
      const int64_t lane =
          std::ranges::find_if(busy_until, [&](int64_t end) { return end <= start; }) -
          busy_until.begin();
      if (lane == std::ssize(busy_until)) {
        busy_until.push_back(0);
        Name("thread_name", tally_.threads + lane, task->is_test_case ? "test cases" : "tasks");
      }
      busy_until[lane] = WriteTask(*task, tally_.threads + lane);
    }
  }

  // Returns its end.
  int64_t WriteTask(const trace::Task& task, int64_t track) {
    const picture::TaskSpan& span = timeline_.tasks.at(task.id);
    ++tally_.tasks;
    Emit("B", track, span.start_ns, [&] {
      Label("test", task.Failed() ? "FAILED " + task.name : task.name, [&] {
        json_.Field("task", absl::StrCat("t", task.id));
        if (task.is_test_case) json_.Field("verdict", TaskVerdict(task));
        json_.Field("time", "from its first timed event to its last");
        if (gaps_of_task_[task.id] > 0) json_.Field("calls_not_stored", gaps_of_task_[task.id]);
      });
    });
    if (task.is_test_case && !task.verdict) return std::numeric_limits<int64_t>::max();
    Emit("E", track, span.end_ns, [] {});
    return span.end_ns;
  }

  void WriteEvents() {
    auto slice = timeline_.slices.begin();
    auto failure = failures_.begin();
    for (Index index = 0; index < std::ssize(frame_index_.events()); ++index) {
      const BareEvent& event = frame_index_.events()[index];
      if (slice != timeline_.slices.end() && slice->first_event == index) {
        Begin(*slice++, event);
      } else if (const char* category = CategoryOfInstant(event.kind)) {
        Mark(event, category);
      }
      // A failure that follows a return is outside that frame, but inside one that it unwinds.
      EndSlices(index, /*timed_only=*/true);
      for (; failure != failures_.end() && failure->failure.after_event_id <= event.id; ++failure)
        Mark(*failure);
      EndSlices(index, /*timed_only=*/false);
    }
    for (; failure != failures_.end(); ++failure) Mark(*failure);
  }

  void Begin(const Slice& slice, const BareEvent& first) {
    Thread& thread = threads_[first.thread];
    if (!first.is_timed || std::ssize(thread.stack) >= kDeepestSlice) {
      ++(first.is_timed ? tally_.deep_calls : tally_.untimed_calls);
      return;
    }
    const trace::Code& code = reader_.CodeOf(frame_index_.frames()[slice.frame].code_id);
    ++tally_.slices;
    tally_.untimed_ends += slice.end == Slice::End::kUntimed ? 1 : 0;
    tally_.never_ended += slice.end == Slice::End::kNever ? 1 : 0;
    thread.stack.push_back(&slice);
    thread.last_ns = std::max(thread.last_ns, first.ns);
    Emit("B", first.thread, thread.last_ns, [&] {
      Label(first.kind == EventKind::kCall ? "call" : "resumed", code.qualname,
            [&] { DescribeCall(slice, first, code); });
      LinkSuspensions(slice);
    });
  }

  void DescribeCall(const Slice& slice, const BareEvent& first, const trace::Code& code) {
    const int64_t frame_id = frame_index_.frames()[slice.frame].id;
    Abridger afresh(recording_.language());
    const CallWords words =
        WordsOfCall(LoadActivation(reader_, reader_.FindFrame(frame_id).value_or(trace::Frame())),
                    kStyle, afresh);
    json_.Field("ids", absl::StrCat("f", frame_id, " e", first.id));
    json_.Field("arguments", words.arguments);
    json_.Field("result", words.ending);
    json_.Field("defined", absl::StrCat(ShortPath(recording_, code.file), ":", code.first_line));
    if (slice.end == Slice::End::kUntimed)
      json_.Field("time", "its end was not timed; it is drawn to its last timed event");
    if (const auto gaps = gaps_under_.find(frame_id); gaps != gaps_under_.end())
      json_.Field("calls_not_stored", gaps->second);
  }

  // An arrow leads from each stretch of a coroutine to its next, on whichever thread that runs.
  void LinkSuspensions(const Slice& slice) {
    const bool continues = suspended_.erase(slice.frame) > 0;
    const bool suspends = frame_index_.events()[slice.last_event].kind == EventKind::kYield &&
                          frame_index_.events()[slice.last_event].frame == slice.frame;
    if (suspends) suspended_.insert(slice.frame);
    if (!continues && !suspends) return;
    json_.Field("bind_id", absl::StrCat("0x", absl::Hex(slice.frame + 1)));
    json_.Field("flow_in", continues);
    json_.Field("flow_out", suspends);
  }

  void EndSlices(Index last_event, bool timed_only) {
    const Index index = frame_index_.events()[last_event].thread;
    Thread& thread = threads_[index];
    for (; !thread.stack.empty(); thread.stack.pop_back()) {
      const Slice& slice = *thread.stack.back();
      if (slice.last_event != last_event || slice.end == Slice::End::kNever) return;
      if (timed_only && slice.end != Slice::End::kTimed) return;
      thread.last_ns = std::max(thread.last_ns, slice.end_ns);
      Emit("E", index, thread.last_ns, [] {});
    }
  }

  void Instant(Index thread, int64_t ns, const char* category, const std::string& name,
               const auto& write_arguments) {
    ++tally_.instants;
    threads_[thread].last_ns = std::max(threads_[thread].last_ns, ns);
    Emit("i", thread, threads_[thread].last_ns, [&] {
      json_.Field("s", "t");
      Label(category, name, write_arguments);
    });
  }

  void Mark(const BareEvent& bare, const char* category) {
    const std::optional<trace::Event> event =
        bare.is_timed ? reader_.FindEvent(bare.id) : std::nullopt;
    if (!event) {
      ++tally_.other_events;
      return;
    }
    const std::string function = event->code_id ? reader_.CodeOf(*event->code_id).qualname : "?";
    const std::string words = picture::WordsOfEvent(recording_.language(), *event);
    std::string name = words;
    if (bare.kind == EventKind::kLine) name = absl::StrCat("L", event->line.value_or(0));
    if (bare.kind == EventKind::kCall) name = function + " (unframed)";
    Instant(bare.thread, bare.ns, category, name, [&] {
      json_.Field("ids", absl::StrCat("e", bare.id));
      json_.Field("function", function);
      json_.Field("event", words);
    });
  }

  void Mark(const ListedFailure& listed) {
    const trace::Failure& failure = listed.failure;
    const std::optional<int64_t> ns = TimeBefore(frame_index_, failure);
    if (!ns) {
      ++tally_.other_events;
      return;
    }
    Instant(std::max(frame_index_.FindThread(failure.thread_id), 0), *ns, "failure",
            (listed.test ? "FAILED: " : "") + listed.headline, [&] {
              if (listed.test) json_.Field("test", *listed.test);
              if (const auto frame = FrameLabel(reader_, failure.frame_id))
                json_.Field("in", *frame);
              json_.Field("text", picture::AssertionLines(failure));
              json_.Field("time", "not recorded; it is drawn at the last timed event before it");
            });
  }

  Recording& recording_;
  trace::Reader& reader_;
  const picture::Sink& sink_;
  const picture::FrameIndex frame_index_;
  const picture::Timeline timeline_;
  const std::vector<ListedFailure> failures_;
  std::vector<Thread> threads_;
  std::map<int64_t, int64_t> gaps_under_;  // Calls, by frame id.
  std::map<int64_t, int64_t> gaps_of_task_;
  std::set<Index> suspended_;
  JsonWriter json_{JsonStrings::kPrintable};
  const char* separator_ = "\n";
  ExportTally tally_;
};

}  // namespace

Signature ExportRequest::Describe() {
  return {"export",
          "Write a run's timeline for the Perfetto UI",
          {RunParameter(run),
           {"--perfetto", &perfetto, "The file to write, in the JSON trace-event format", "FILE"}},
          {"sensorium export last --perfetto run.json"},
          Effect::kManages};
}

absl::StatusOr<ExportAnswer> ExportRequest::Run(const trace::Store& store) const {
  return Ask(store, run, [&](Recording& recording) -> absl::StatusOr<ExportAnswer> {
    ExportAnswer answer;
    answer.run = recording.header();
    const auto draw = [&](const picture::Sink& sink) {
      answer.tally = Exporter(recording, sink).Write();
    };
    SENSORIUM_ASSIGN(answer.file, picture::WritePicture(perfetto, store, recording, draw));
    return answer;
  });
}

template std::unique_ptr<Command> MakeCommand<ExportRequest>();

}  // namespace sensorium::query
