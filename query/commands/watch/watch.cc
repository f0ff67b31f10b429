#include "query/commands/watch/watch.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "query/base/status.h"
#include "query/command/typed_command.h"
#include "query/model/sites.h"

namespace sensorium::query {
namespace {

constexpr size_t kSitesListed = 20;

Suggestion SameQuestion(const WatchAnswer& answer) {
  const WatchRequest& request = answer.request;
  return Suggestion("watch", {answer.run.reference})
      .Flag("--at", request.at)
      .Flag("--expr", request.expression)
      .Flag("--task", request.task)
      .Flag("--limit", request.limit, WatchRequest::kDefaultLimit);
}

// Whether a site that was not captured had a value, for which the predicate may have held.
bool MayHaveHeld(const AbsenceCount& count, const WatchAnswer& answer) {
  if (!lang::DialectOf(*answer.run.language).HasPlaces()) return false;
  if (count.absence == Absence::kNotInScope) return answer.focus.has_value();
  return count.absence > Absence::kNoSuchField && count.absence != Absence::kUninitialised;
}

void Conclude(const WatchFindings& findings, WatchAnswer& answer) {
  const WatchRequest& request = answer.request;
  if (findings.hits > request.limit) {
    answer.continuation =
        SameQuestion(answer)
            .Flag("--misses", request.misses, WatchRequest::kDefaultMisses)
            .Flag("--after", absl::StrCat("e", findings.hit_sites.back().event.id))
            .Text();
  }
  if (findings.hits > 0) return;
  if (findings.margins > request.misses) {
    answer.more_near_misses = SameQuestion(answer)
                                  .Flag("--after", request.after)
                                  .Flag("--misses", findings.margins)
                                  .Text();
  }
  const auto may_have_held = [&](const AbsenceCount& count) { return MayHaveHeld(count, answer); };
  answer.status =
      StatusOfEmptyAnswer(findings.evaluated == 0 || answer.shortfall || answer.line_gaps.Any() ||
                          std::ranges::any_of(findings.absences, may_have_held));
}

absl::StatusOr<WatchAnswer> Watch(Recording& recording, const WatchRequest& request,
                                  int64_t after) {
  SENSORIUM_ASSIGN(
      const Predicate predicate,
      Predicate::Parse(request.expression, lang::DialectOf(recording.language()).HasPlaces()
                                               ? Predicate::Grammar::kCpp
                                               : Predicate::Grammar::kCommon));
  WatchAnswer answer;
  answer.run = recording.header();
  answer.request = request;
  answer.refusal = recording.RefusalFor("watch", trace::Capability::kLine);
  if (answer.refusal) {
    answer.status = ExitStatus::kUndecided;
    return answer;
  }
  SENSORIUM_ASSIGN(Scope scope, Scope::Select(recording, request.task, std::nullopt));
  const std::set<int64_t> code_ids = SelectSites(recording, request.at);
  scope.SelectCode(code_ids);
  answer.run = scope.Header();
  if (code_ids.empty()) {
    if (recording.reader().CountsAllCalls()) answer.shortfall = scope.FindShortfall();
    answer.status = StatusOfEmptyAnswer(answer.shortfall.has_value());
    answer.recorded_sites = ListSites(recording, request.at, true);
    answer.recorded_site_count = std::ssize(answer.recorded_sites);
    answer.recorded_sites.resize(std::min(answer.recorded_sites.size(), kSitesListed));
    return answer;
  }
  const Statements statements(recording);
  WatchFindings findings = WatchSites(recording, scope, statements, predicate, request, after);
  answer.shortfall = scope.FindShortfall(findings.partial_rows);
  answer.line_gaps = statements.GapsOf(code_ids, scope.task_name());
  answer.focus =
      RemedyByFocus(recording, statements, findings.code_without_lines, scope.task_name());
  if (std::ranges::count(findings.absences, Absence::kWithheld, &AbsenceCount::absence) > 0) {
    answer.rerecord = recording.language().RerecordCommand(recording.meta(), {});
  }
  Conclude(findings, answer);
  answer.findings = std::move(findings);
  return answer;
}

}  // namespace

Signature WatchRequest::Describe() {
  return {
      "watch",
      "Test a predicate at each recorded call and statement of some functions",
      {RunParameter(run),
       {"--at", &at, "A function, class or namespace; a file; or file:function", "SITE"},
       {"--expr", &expression,
        "Over arguments, `result` and, under --focus, locals: n > 3 && p->name == \"x\"", "EXPR"},
       TaskParameter(task),
       {"--after", &after, "Only sites after this event", "eN"},
       {"--limit", &limit, "Show at most this many sites where it held"},
       {"--misses", &misses, "If it never held, show this many sites that came closest"}},
      {"sensorium watch last --at Cart::add --expr 'cents < 0'",
       "sensorium watch last --at parse --expr 'result == nullptr && !text.empty()'"}};
}

absl::StatusOr<WatchAnswer> WatchRequest::Run(const trace::Store& store) const {
  SENSORIUM_TRY(Predicate::Parse(expression, Predicate::Grammar::kCpp).status());
  SENSORIUM_TRY(CheckAtLeast("--limit", limit, 1));
  SENSORIUM_TRY(CheckAtLeast("--misses", misses, 1));
  SENSORIUM_ASSIGN(const std::optional<int64_t> after_id, ParseId(after, 'e'));
  return Ask(store, run,
             [&](Recording& recording) { return Watch(recording, *this, after_id.value_or(0)); });
}

template std::unique_ptr<Command> MakeCommand<WatchRequest>();

}  // namespace sensorium::query
