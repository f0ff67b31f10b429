// Counts come from the tables that cover every call, and values and times from the stored calls
// alone, so the answer keeps the two apart. The runs of an invocation are added up by each
// function's name and place.

#include "query/commands/calls/calls.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "query/base/status.h"
#include "query/command/typed_command.h"
#include "query/model/failed_tests.h"
#include "query/model/scope.h"
#include "query/model/sites.h"

namespace sensorium::query {
namespace {

constexpr size_t kSimilarNames = 5;

// `--fn` falls back on a part of a name, which in one process of an invocation could be another
// function than the one that the rest have under the whole name.
bool HasWholeName(Recording& recording, const std::string& name) {
  return !SelectAsFocus(recording, name).empty() ||
         std::ranges::any_of(recording.reader().AllCode(), [&](const auto& entry) {
           return entry.second.qualname == name ||
                  recording.language().FamilyName(entry.second.qualname) == name;
         });
}

template <typename Key, typename Row>
TopRows<Row> TopOf(const std::map<Key, Row>& all, int64_t limit, const auto& rank) {
  std::multimap<std::decay_t<std::invoke_result_t<decltype(rank), const Row&>>, const Row*,
                std::greater<>>
      ranked;
  for (const auto& [key, row] : all) ranked.emplace(std::invoke(rank, row), &row);
  TopRows<Row> top = {{}, std::ssize(all)};
  for (const auto& [place, row] : ranked) {
    if (std::ssize(top.rows) < limit) top.rows.push_back(*row);
  }
  return top;
}

class CallCounter {
 public:
  CallCounter(const CallsRequest& request, bool needs_whole_name)
      : request_(request), needs_whole_name_(needs_whole_name) {}

  absl::Status Add(Recording& recording) {
    const absl::StatusOr<Scope> cases = Scope::Select(recording, request_.task, std::nullopt);
    if (!cases.ok()) {
      no_such_task_.Update(cases.status());
      return absl::OkStatus();
    }
    header_ = cases->Header();
    NoteWhatIsUncounted(recording, *cases);
    if (needs_whole_name_ && !HasWholeName(recording, request_.function.value_or("")))
      return absl::OkStatus();
    SENSORIUM_ASSIGN(const Scope scope, Scope::Select(recording, request_.task, request_.function));
    const int64_t calls = AddCounts(recording, scope);
    if (calls == 0) {
      if (request_.function && answer_.similar.empty())
        answer_.similar = ListSites(recording, *request_.function, /*with_files=*/false);
      return absl::OkStatus();
    }
    const StoredCalls stored = MeasureStoredCalls(recording, scope);
    for (const auto& [code_id, time] : stored.times) {
      if (code_id == 0 || !scope.HasCode(code_id)) continue;
      const auto function = functions_.find(KeyOf(recording, code_id));
      if (function != functions_.end()) function->second.time.Add(time);
    }
    if (const std::optional<Shortfall> shortfall = scope.FindShortfall();
        shortfall && !answer_.rerecord_command) {
      answer_.rerecord_command = shortfall->remedy;
    }
    if (!request_.function) return absl::OkStatus();
    answer_.callers_unknown += std::max<int64_t>(calls - AddCallers(recording, scope, stored), 0);
    const RunHeader& header = recording.header();
    answer_.callers_are_doubtful |= header.nesting_is_doubtful || header.parentage_assumed;
    values_.Add(recording, scope);
    return absl::OkStatus();
  }

  absl::StatusOr<CallsAnswer> Finish(AskedRuns asked) && {
    if (!header_) return no_such_task_;
    if (!asked.invocation) asked.runs.front() = *header_;
    answer_.asked = std::move(asked);
    answer_.function = request_.function;
    answer_.task = request_.task;
    answer_.uncounted.assign(uncounted_.begin(), uncounted_.end());
    for (const auto& [name, count] : losses_)
      answer_.uncounted.push_back(absl::StrCat(count, " lost as ", name));
    answer_.similar.resize(answer_.calls > 0 ? 0 : std::min(answer_.similar.size(), kSimilarNames));
    if (answer_.calls == 0) answer_.status = StatusOfEmptyAnswer(!answer_.uncounted.empty());
    Rank();
    return std::move(answer_);
  }

 private:
  using FunctionKey = std::tuple<std::string, std::string, int64_t>;

  static FunctionKey KeyOf(Recording& recording, int64_t code_id) {
    const trace::Code& code = recording.reader().CodeOf(code_id);
    return {code.qualname, ShortPath(recording, code.file), code.first_line};
  }

  void NoteWhatIsUncounted(Recording& recording, const Scope& cases) {
    const Shortfall shortfall = cases.FindShortfall().value_or(Shortfall());
    for (const auto& [name, count] : shortfall.losses) {
      if (name != trace::Loss::kFramesOutOfOrder) losses_[name] += count;
    }
    if (shortfall.unfinished) uncounted_.insert("a recording ended before its process did");
    if (shortfall.is_older) uncounted_.insert("the newest command left no trace");
    if (!request_.task && recording.meta().HasLoss(trace::Loss::kProcessesDropped))
      uncounted_.insert("passing processes were dropped for lack of room");
    if (std::ranges::any_of(recording.meta().Dropped(),
                            [](const trace::DroppedWrites& lost) { return lost.count >= 1; })) {
      uncounted_.insert("the recorder dropped writes");
    }
    const std::optional<CallTotals> totals = cases.Totals();
    if (!totals) {
      if (recording.header().truncation) uncounted_.insert("its recorder left calls out");
      return;
    }
    int64_t by_function = 0;
    for (const trace::CountRow& row : recording.reader().Counts())
      by_function += cases.HasTask(row.task_id) ? row.calls : 0;
    if (by_function < totals->calls) uncounted_.insert("some calls are in no function's count");
  }

  // Returns how many calls it added.
  int64_t AddCounts(Recording& recording, const Scope& scope) {
    std::map<int64_t, CallTotals> by_code;
    std::map<trace::OptionalInt, CallTotals> by_task;
    for (const trace::CountRow& row : recording.reader().Counts()) {
      if (!scope.HasCode(row.code_id) || !scope.HasTask(row.task_id)) continue;
      for (CallTotals* totals : {&by_code[row.code_id], &by_task[row.task_id]}) {
        totals->calls += row.calls;
        totals->stored += row.stored_calls;
      }
    }
    int64_t calls = 0;
    for (const auto& [code_id, totals] : by_code) {
      const FunctionKey key = KeyOf(recording, code_id);
      FunctionTotals& function = functions_[key];
      std::tie(function.function, function.file, function.line) = key;
      function.calls += totals.calls;
      function.stored += totals.stored;
      calls += totals.calls;
      answer_.stored += totals.stored;
    }
    answer_.calls += calls;
    for (const auto& [task_id, totals] : by_task) {
      const trace::Task* task = recording.outline().FindTask(task_id);
      const std::optional<std::string> name =
          task != nullptr ? std::optional(task->name) : std::nullopt;
      const std::optional<std::string> test = name ? std::nullopt : recording.meta().ctest_test;
      CaseCalls& row = cases_.try_emplace({name, test}, CaseCalls{name, test}).first->second;
      row.failed |= task != nullptr &&
                    (task->Failed() || (task->WentWrong() && recording.meta().IsMarkedFailed()));
      row.calls += totals.calls;
      row.stored += totals.stored;
    }
    return calls;
  }

  // Returns how many calls have a known caller. The exact counts are those of a whole run.
  int64_t AddCallers(Recording& recording, const Scope& scope, const StoredCalls& stored) {
    std::map<std::pair<int64_t, int64_t>, int64_t> counted;
    if (!request_.task || IsAllInScope(recording, scope)) {
      for (const trace::CallerRow& row : recording.reader().All<trace::CallerRow>())
        counted[{row.code_id, row.caller_code_id.value_or(0)}] += row.calls;
    }
    int64_t known = 0;
    for (const auto& [codes, calls] : counted.empty() ? stored.by_caller : counted) {
      if (!scope.HasCode(codes.first)) continue;
      CallerCalls caller;
      if (codes.second != 0)
        std::tie(caller.function, caller.file, std::ignore) = KeyOf(recording, codes.second);
      callers_.try_emplace({caller.function, caller.file}, caller).first->second.calls += calls;
      known += calls;
    }
    return known;
  }

  static bool IsAllInScope(Recording& recording, const Scope& scope) {
    for (const trace::CountRow& row : recording.reader().Counts()) {
      if (scope.HasCode(row.code_id) && !scope.HasTask(row.task_id)) return false;
    }
    return true;
  }

  void Rank() {
    const int64_t limit = request_.limit;
    answer_.by_calls = TopOf(functions_, limit, &FunctionTotals::calls);
    if (request_.function) {
      answer_.by_case = TopOf(
          cases_, limit, [](const CaseCalls& row) { return std::pair(row.failed, row.calls); });
      answer_.by_caller = TopOf(callers_, limit, &CallerCalls::calls);
      answer_.values = std::move(values_).Summary(static_cast<size_t>(limit));
      for (const auto& [key, function] : functions_) answer_.time.Add(function.time);
    } else {
      const auto spent = [](const FunctionTotals& row) {
        return row.time.own_ns + row.time.counted_ns;
      };
      answer_.by_time = TopOf(functions_, limit, spent).rows;
      std::erase_if(answer_.by_time, [&](const FunctionTotals& row) { return spent(row) == 0; });
    }
    const int64_t longest =
        std::max({answer_.by_calls.total, answer_.by_case.total, answer_.by_caller.total});
    if (longest <= limit) return;
    answer_.continuation = Suggestion("calls", {answer_.asked.reference()})
                               .Flag("--fn", request_.function)
                               .Flag("--task", request_.task)
                               .Flag("--limit", longest)
                               .Text();
  }

  const CallsRequest& request_;
  const bool needs_whole_name_;
  CallsAnswer answer_;
  std::optional<RunHeader> header_;  // Of the last run that has the task.
  absl::Status no_such_task_;
  std::set<std::string> uncounted_;
  std::map<std::string, int64_t> losses_;
  std::map<FunctionKey, FunctionTotals> functions_;
  std::map<std::pair<std::optional<std::string>, std::optional<std::string>>, CaseCalls> cases_;
  std::map<std::pair<std::optional<std::string>, std::string>, CallerCalls> callers_;
  ValueTally values_;
};

}  // namespace

Signature CallsRequest::Describe() {
  return {"calls",
          "Count a function's calls by case and by caller, with their values and time; or rank "
          "the functions by calls and by time",
          {RunOrInvocationParameter(run),
           FunctionParameter(function),
           TaskParameter(task),
           {"--limit", &limit, "Show at most this many rows of each list"}},
          {"sensorium calls last --fn Cart::total", "sensorium calls last --task Cart.Adds"}};
}

absl::StatusOr<CallsAnswer> CallsRequest::Run(const trace::Store& store) const {
  SENSORIUM_TRY(CheckAtLeast("--limit", limit, 1));
  SENSORIUM_ASSIGN(const trace::ResolvedRuns runs, trace::ResolveRunOrInvocation(store, run));
  bool has_whole_name = false;
  for (const trace::ResolvedRun& each : runs.runs) {
    if (!function || !runs.invocation || has_whole_name) break;
    SENSORIUM_ASSIGN(const auto recording, Recording::Open(each));
    has_whole_name = HasWholeName(*recording, *function);
  }
  CallCounter counter(*this, has_whole_name);
  SENSORIUM_ASSIGN(AskedRuns asked,
                   VisitRuns(runs, [&](Recording& recording) { return counter.Add(recording); }));
  return std::move(counter).Finish(std::move(asked));
}

template std::unique_ptr<Command> MakeCommand<CallsRequest>();

}  // namespace sensorium::query
