// `sensorium exceptions`: what became of each raise, in one run or in all those of an invocation.

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "query/command/typed_command.h"
#include "query/format/answer_text.h"
#include "query/format/json_parts.h"
#include "query/format/raises.h"
#include "query/model/asked_runs.h"
#include "query/model/language/value_text.h"
#include "query/model/raise_groups.h"
#include "query/model/recording.h"
#include "query/model/scope.h"

namespace sensorium::query {

// What ended a process.
struct Uncaught {
  std::string run;
  trace::Exception exception;
};

struct ExceptionsAnswer {
  ExitStatus status = ExitStatus::kYes;
  AskedRuns asked;
  std::vector<Uncaught> uncaught;
  std::vector<lang::Aside> asides;

  int64_t raised = 0;
  int64_t skipped = 0;  // By --after.
  EnumCounts<lang::Disposition> tally;
  std::vector<std::pair<std::string, int64_t>>
      ambiguous_by_reason;      // Where the language tallies them.
  int64_t rows_not_stored = 0;  // Raises and catches that the recorder left out.

  std::vector<RaiseGroup> page;
  int64_t shapes_omitted = 0;
  std::string continuation;
  std::optional<Shortfall> shortfall;
};

struct ExceptionsRequest {
  static constexpr int64_t kDefaultLimit = 50;

  Signature Describe();
  absl::StatusOr<ExceptionsAnswer> Run(const trace::Store& store) const;

  std::string run;
  std::optional<std::string> task;
  std::optional<std::string> after;
  int64_t limit = kDefaultLimit;
};

namespace {

std::optional<std::string> RefusalOf(Recording& recording, const AskedRuns& asked) {
  const lang::RaiseRules rules = recording.language().raise_rules();
  const RunHeader& first = asked.runs.front();
  const std::string run = recording.header().id;
  const std::string language(recording.language().name());
  if (first.language != &recording.language()) {
    return absl::StrCat("`exceptions` merges runs of one language, but ", first.id, " is ",
                        std::string(first.language->name()), " and ", run, " is ", language,
                        "; nothing was checked, so ask each run by its id");
  }
  if (asked.invocation && !rules.spans_invocations) {
    return absl::StrCat("`exceptions` has no rules for an invocation in ", language,
                        "; nothing was checked, so ask each run by its id, such as ", run);
  }
  if (!rules.capability) return std::nullopt;
  return recording.RefusalFor("exceptions", *rules.capability);
}

// Counts add up over processes. Items are places in the source, which the processes share.
void Merge(const lang::Aside& aside, std::vector<lang::Aside>& asides) {
  const auto known = std::ranges::find(asides, aside.label, &lang::Aside::label);
  if (known == asides.end()) return asides.push_back(aside);
  for (const std::string& item : aside.items) {
    if (std::ranges::count(known->items, item) == 0) known->items.push_back(item);
  }
  known->count = known->items.empty() ? known->count + aside.count : std::ssize(known->items);
}

class Collector {
 public:
  Collector(const ExceptionsRequest& request, int64_t after, bool is_invocation)
      : request_(request), after_(after), is_invocation_(is_invocation) {}

  absl::Status Visit(Recording& recording) {
    const absl::StatusOr<Scope> scope = Scope::Select(recording, request_.task, std::nullopt);
    // In an invocation, most processes do not have the case.
    if (!scope.ok()) return is_invocation_ ? absl::OkStatus() : scope.status();
    has_scope_ = true;
    if (scope->Header().is_about_whole_case) runs_with_whole_case_.insert(recording.header().id);

    bool ending_is_in_scope = !request_.task;
    const auto add = [&](const lang::Raise& raise) {
      if (!scope->HasEvent(raise.origin.thread_id, raise.origin.id)) return;
      ending_is_in_scope |= raise.verdict.disposition == lang::Disposition::kUncaught;
      Add(recording, raise);
    };
    recording.language().VisitRaises(recording.reader(), recording.outline(),
                                     {scope->first_event_id(), scope->last_event_id()}, add);
    if (const auto ending = recording.meta().Uncaught(); ending && ending_is_in_scope) {
      answer_.uncaught.push_back({recording.header().id, *ending});
    }
    for (const lang::Aside& aside : recording.language().AsidesOnRaises(recording.reader())) {
      Merge(aside, answer_.asides);
    }
    if (!answer_.shortfall) answer_.shortfall = scope->FindShortfall();
    for (const trace::Loss& loss : recording.meta().losses) {
      if (loss.name == trace::Loss::kRaisesNotStored)
        answer_.rows_not_stored += loss.count.value_or(0);
      if (is_invocation_ && loss.name == trace::Loss::kProcessesDropped) {
        if (!answer_.shortfall) answer_.shortfall.emplace();
        answer_.shortfall->losses[loss.name] = loss.count.value_or(0);
      }
    }
    return absl::OkStatus();
  }

  absl::StatusOr<ExceptionsAnswer> Finish(AskedRuns asked) && {
    answer_.asked = std::move(asked);
    for (RunHeader& run : answer_.asked.runs)
      run.is_about_whole_case = runs_with_whole_case_.contains(run.id);
    if (answer_.asked.refusal) {
      answer_.status = ExitStatus::kUndecided;
      return std::move(answer_);
    }
    if (!has_scope_) {
      return absl::NotFoundError(
          absl::StrCat("no task '", request_.task.value_or(""),
                       "' in any run of this invocation; give a test case's whole name"));
    }
    const std::vector<lang::Aside>& asides = answer_.asides;
    if (answer_.raised + answer_.skipped > 0 ||
        (!is_invocation_ && !request_.task &&
         std::ranges::any_of(asides, &lang::Aside::is_of_raises))) {
      answer_.shortfall.reset();
    } else {
      answer_.status = StatusOfEmptyAnswer(
          answer_.shortfall || !answer_.uncaught.empty() ||
          (!is_invocation_ && std::ranges::any_of(asides, &lang::Aside::is_uncaught)));
    }
    const lang::RaiseRules rules = answer_.asked.runs.front().language->raise_rules();
    for (const std::string& reason : rules.tallied_reasons) {
      if (reasons_[reason] > 0) answer_.ambiguous_by_reason.emplace_back(reason, reasons_[reason]);
    }
    CutPage(rules);
    return std::move(answer_);
  }

 private:
  // Shapes gather members from all over the run, so only a longer page can continue them.
  void CutPage(const lang::RaiseRules& rules) {
    answer_.page = std::move(shapes_).Take();
    const int64_t shapes = std::ssize(answer_.page);
    if (shapes <= request_.limit) return;
    answer_.page.erase(answer_.page.begin() + request_.limit, answer_.page.end());
    answer_.shapes_omitted = shapes - request_.limit;
    Suggestion next("exceptions", {answer_.asked.reference()});
    next.Flag("--task", request_.task);
    if (rules.groups_shapes) {
      next.Flag("--after", request_.after).Flag("--limit", shapes);
    } else {
      next.Flag("--limit", request_.limit, ExceptionsRequest::kDefaultLimit)
          .Flag("--after", absl::StrCat("e", answer_.page.back().first.origin.id));
    }
    answer_.continuation = next.Text();
  }

  void Add(Recording& recording, const lang::Raise& raise) {
    if (raise.origin.id <= after_) {
      ++answer_.skipped;
      return;
    }
    ++answer_.raised;
    ++answer_.tally[raise.verdict.disposition];
    if (raise.verdict.disposition == lang::Disposition::kAmbiguous)
      ++reasons_[raise.verdict.reason];
    RaiseGroup& shape = shapes_.Add(recording, raise);
    if (shape.count == 1 && request_.task && !raise.origin.task_id) {
      shape.other_thread = recording.outline().ThreadOf(raise.origin.thread_id).name;
    }
  }

  const ExceptionsRequest& request_;
  int64_t after_;
  bool is_invocation_;
  std::set<std::string> runs_with_whole_case_;
  bool has_scope_ = false;
  RaiseGroups shapes_;
  std::map<std::string, int64_t> reasons_;
  ExceptionsAnswer answer_;
};

constexpr size_t kEndingsListed = 10;
constexpr size_t kItemsListed = 3;

void WriteAside(const lang::Aside& aside, AnswerText& page) {
  if (aside.count == 0) return page.Line(aside.label, ": ", aside.meaning);
  page.Line(aside.label, ": ", aside.count,
            aside.meaning.empty() ? "" : " (" + aside.meaning + ")");
  const size_t listed = std::min(aside.items.size(), kItemsListed);
  for (const std::string& item : std::span(aside.items).first(listed)) page.Line("  ", item);
  if (aside.items.size() > listed)
    page.Line("  and ", aside.items.size() - listed, " others, which `info` lists");
}

void WriteEmpty(const ExceptionsAnswer& answer, AnswerText& page) {
  if (!answer.uncaught.empty() || std::ranges::any_of(answer.asides, &lang::Aside::is_uncaught)) {
    page.Line("no RAISE row says where it came from");
  } else if (std::ranges::any_of(answer.asides, &lang::Aside::is_of_raises)) {
    page.Line("raised (0): nothing else was raised");
  } else {
    page.Line("no exceptions recorded");
  }
  if (answer.shortfall) WriteShortfall(*answer.shortfall, page);
}

void WriteEndings(const ExceptionsAnswer& answer, AnswerText& page) {
  const size_t listed = std::min(answer.uncaught.size(), kEndingsListed);
  for (const Uncaught& ending : std::span(answer.uncaught).first(listed)) {
    std::string exception;
    AppendException(*answer.asked.runs.front().language, ending.exception, exception);
    page.Line("uncaught: ", exception, answer.asked.invocation ? "  [in " + ending.run + "]" : "");
  }
  if (answer.uncaught.size() > listed) {
    page.Line("uncaught: in ", answer.uncaught.size() - listed, " more processes");
  }
}

void WriteTally(const ExceptionsAnswer& answer, AnswerText& page) {
  std::vector<std::string> counts;
  for (const auto& [disposition, name] : kEnumTable<lang::Disposition>) {
    if (answer.tally[disposition] != 0)
      counts.push_back(absl::StrCat(std::string(name), " ", answer.tally[disposition]));
  }
  page.Line("dispositions: ", counts.empty() ? "(none)" : absl::StrJoin(counts, ", "));
  counts.clear();
  for (const auto& [reason, count] : answer.ambiguous_by_reason)
    counts.push_back(absl::StrCat(reason, " ", count));
  if (!counts.empty()) page.Line("ambiguous by reason: ", absl::StrJoin(counts, ", "));
}

}  // namespace

Signature ExceptionsRequest::Describe() {
  return {"exceptions",
          "Say what became of each exception, fatal ending and error value",
          {RunOrInvocationParameter(run),
           TaskParameter(task),
           {"--after", &after, "Only raises after this event", "eN"},
           {"--limit", &limit, "Show at most this many shapes"}},
          {"sensorium exceptions last", "sensorium exceptions last --task Parser.RejectsJunk"}};
}

absl::StatusOr<ExceptionsAnswer> ExceptionsRequest::Run(const trace::Store& store) const {
  SENSORIUM_TRY(CheckAtLeast("--limit", limit, 1));
  SENSORIUM_ASSIGN(const std::optional<int64_t> after_id, ParseId(after, 'e'));
  SENSORIUM_ASSIGN(const trace::ResolvedRuns runs, trace::ResolveRunOrInvocation(store, run));
  if (runs.invocation && after) {
    return absl::InvalidArgumentError(absl::StrCat("--after names an event of one run, and '", run,
                                                   "' is an invocation; give a run id"));
  }
  Collector collector(*this, after_id.value_or(0), runs.invocation.has_value());
  SENSORIUM_ASSIGN(
      AskedRuns asked,
      VisitRuns(runs, [&](Recording& recording) { return collector.Visit(recording); }, RefusalOf));
  return std::move(collector).Finish(std::move(asked));
}

std::string ToText(const ExceptionsAnswer& answer) {
  AnswerText page;
  WriteAskedRunsHeader(answer.asked, page);
  if (answer.asked.refusal) return std::move(page).Text();
  for (const lang::Aside& aside : answer.asides) WriteAside(aside, page);
  WriteEndings(answer, page);
  if (answer.raised + answer.skipped == 0) {
    WriteEmpty(answer, page);
    return std::move(page).Text();
  }
  page.Line("raised (", answer.raised,
            "):", answer.skipped > 0 ? absl::StrCat(" --after skipped ", answer.skipped) : "");
  for (const RaiseGroup& shape : answer.page) {
    WriteRaiseGroup(*answer.asked.runs.front().language, shape, answer.asked.invocation.has_value(),
                    page);
  }
  WriteTally(answer, page);
  if (answer.rows_not_stored > 0) {
    page.Line("not judged: ", answer.rows_not_stored,
              " further raises and catches were not stored");
  }
  if (answer.shapes_omitted > 0) {
    page.Line("... ", answer.shapes_omitted, " more; continue with: ", answer.continuation);
  }
  return std::move(page).Text();
}

static void Describe(const Uncaught& uncaught, JsonObject& out) {
  out.Type("Uncaught", "What ended a process");
  out.Field("run", uncaught.run);
  out.Field("exception", uncaught.exception);
}

static void Describe(const lang::Aside& aside, JsonObject& out) {
  out.Type("Note", "What is counted or noted, and not judged");
  out.Field("label", aside.label);
  out.Sparse("count", aside.count);
  out.Sparse("meaning", aside.meaning);
  out.Field("items", aside.items);
}

void Describe(const ExceptionsAnswer& answer, JsonObject& out) {
  const auto tally = CountsByName(answer.tally);
  const std::map reasons(answer.ambiguous_by_reason.begin(), answer.ambiguous_by_reason.end());
  out.Type("ExceptionsAnswer", "What became of each raise");
  AddAskedRuns(answer.asked, out);
  out.Field("uncaught", answer.uncaught);
  out.Field("notes", answer.asides);
  out.Field("raised", Unless(answer.asked, answer.raised));
  out.Field("skipped", Unless(answer.asked, answer.skipped), "By --after");
  out.Field("dispositions", Unless(answer.asked, tally));
  out.Sparse("ambiguous_by_reason", reasons);
  out.Sparse("rows_not_stored", answer.rows_not_stored, "Raises and catches that were left out");
  out.Field("groups", answer.page);
  out.Field("groups_omitted", answer.shapes_omitted);
  out.Sparse("continuation", answer.continuation, kContinuation);
  out.Field("shortfall", answer.shortfall);
}

template std::unique_ptr<Command> MakeCommand<ExceptionsRequest>();

}  // namespace sensorium::query
