#include "query/commands/info/info.h"

#include <algorithm>
#include <map>
#include <system_error>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "query/base/files.h"
#include "query/command/typed_command.h"
#include "query/model/activation.h"
#include "query/trace/redact/redaction_key.h"

namespace sensorium::query {
namespace {

constexpr size_t kHotFunctions = 8;
constexpr int64_t kFailuresListed = 10;

bool OthersMayRead(const fs::path& file) {
  using fs::perms;
  std::error_code error;
  const perms permissions = fs::status(file, error).permissions();
  return !error && (permissions & (perms::group_all | perms::others_all)) != perms::none;
}

std::vector<ThreadFingerprint> ReadFingerprints(Recording& recording) {
  std::vector<ThreadFingerprint> fingerprints;
  for (const trace::FingerprintRow& row : recording.reader().All<trace::FingerprintRow>()) {
    std::optional<std::string> name;
    if (row.thread_id == recording.MainThread()) {
      name = recording.MainThreadIsInferred() ? "main, INFERRED from event 1" : "main";
    } else if (recording.reader().NamesThreads()) {
      name = recording.outline().ThreadOf(row.thread_id).name;
    }
    fingerprints.push_back({row.thread_id, name, std::string(row.hash), row.n_events});
  }
  return fingerprints;
}

bool HasOnlyLastLine(Recording& recording, const trace::FailureRow& row) {
  if (row.kind == "assertion") return false;
  const std::vector<trace::Failure>& failures = recording.outline().failures();
  const auto failure = std::ranges::find(failures, row.id, &trace::Failure::id);
  return failure != failures.end() && failure->HasOnlyLastLine();
}

// Endings come first, then each case's first assertion before any second.
void ReadFailures(Recording& recording, InfoAnswer& answer) {
  trace::Reader& reader = recording.reader();
  std::map<trace::OptionalInt, int64_t> count_by_task;
  std::map<std::tuple<bool, int64_t, int64_t>, FailureSummary> listed;
  for (const trace::FailureRow& row : reader.All<trace::FailureRow>()) {
    ++answer.failure_count;
    const std::tuple order(row.kind != "fatal" && row.kind != "killed",
                           count_by_task[row.task_id]++, row.id);
    if (std::ssize(listed) == kFailuresListed) {
      if (order > listed.rbegin()->first) continue;
      listed.erase(std::prev(listed.end()));
    }
    const trace::Task* task = recording.outline().FindTask(row.task_id);
    listed[order] = {.kind = std::string(row.kind),
                     .task = task != nullptr ? std::optional(task->name) : std::nullopt,
                     .frame = FrameLabel(reader, row.frame_id),
                     .file = std::optional<std::string>(row.file),
                     .line = row.line,
                     .has_only_last_line = HasOnlyLastLine(recording, row),
                     .text = std::string(row.text)};
  }
  for (auto& [order, failure] : listed) answer.failures.push_back(std::move(failure));
}

void AddElidedCalls(trace::Reader& reader, std::unordered_map<int64_t, CallTotals>& totals) {
  std::map<std::tuple<std::string, std::string, int64_t>, int64_t> elided;
  for (const trace::Elision& row : reader.details().elisions)
    elided[{row.file, row.qualname, row.firstlineno.value_or(0)}] = row.elided.value_or(0);
  for (const auto& [id, code] : reader.AllCode()) {
    const auto calls = elided.find({code.file, code.qualname, code.first_line});
    if (calls != elided.end()) totals[id].calls += calls->second;
  }
}

std::vector<FunctionCalls> ReadHotFunctions(trace::Reader& reader) {
  std::unordered_map<int64_t, CallTotals> totals;
  for (const trace::CountRow& row : reader.Counts()) {
    CallTotals& total = totals[row.code_id];
    total.calls += row.calls;
    total.stored += row.stored_calls;
  }
  if (!reader.CountsAllCalls()) AddElidedCalls(reader, totals);
  std::vector<std::pair<int64_t, CallTotals>> hottest(std::min(totals.size(), kHotFunctions));
  std::partial_sort_copy(totals.begin(), totals.end(), hottest.begin(), hottest.end(),
                         [](const auto& a, const auto& b) {
                           return a.second.calls != b.second.calls ? a.second.calls > b.second.calls
                                                                   : a.first < b.first;
                         });
  std::vector<FunctionCalls> functions;
  for (const auto& [code_id, total] : hottest) functions.push_back({reader.CodeOf(code_id), total});
  return functions;
}

absl::StatusOr<InfoAnswer> Summarise(Recording& recording, const trace::Store& store) {
  trace::Reader& reader = recording.reader();
  InfoAnswer answer;
  answer.run = recording.header();
  answer.meta = recording.meta();
  answer.details = recording.details();
  answer.key_is_exposed = OthersMayRead(trace::RedactionKey::PathIn(store.root()));
  answer.events = reader.EventCount();
  for (const auto& [kind, name] : kEnumTable<trace::EventKind>)
    answer.events_by_kind[kind] = recording.CountEvents(kind);
  answer.unframed_calls = recording.CountEvents(trace::EventKind::kCall) - reader.FrameCount();
  for (const trace::FocusCount& count : answer.meta.focus_counts)
    answer.focus_counts.push_back({reader.CodeOf(count.code_id), count.statements, count.stored});
  answer.fingerprints = ReadFingerprints(recording);
  for (const auto& [id, task] : recording.outline().tasks()) answer.tasks.push_back(task);
  ReadFailures(recording, answer);
  answer.hot_functions = ReadHotFunctions(reader);
  return answer;
}

}  // namespace

Signature InfoRequest::Describe() {
  return {"info",
          "Summarise a run: how it ended, what failed, and what was and was not recorded",
          {RunParameter(run)},
          {"sensorium info last"}};
}

absl::StatusOr<InfoAnswer> InfoRequest::Run(const trace::Store& store) const {
  return Ask(store, run, [&](Recording& recording) { return Summarise(recording, store); });
}

template std::unique_ptr<Command> MakeCommand<InfoRequest>();

}  // namespace sensorium::query
