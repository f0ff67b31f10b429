#include "query/commands/explain/recurrence.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "absl/strings/str_cat.h"
#include "query/base/status.h"
#include "query/commands/whatif/setup.h"

namespace sensorium::query {
namespace {

using experiment::CaseRange;
using experiment::Clock;
using experiment::Report;
using experiment::Runner;
using experiment::Subject;

constexpr size_t kUsualRepeats = 16;
constexpr size_t kMostRepeats = 200;  // For a failure that has not come back yet.

struct Repeats {
  size_t size() const { return failing.size() + passing.size() + others.size(); }

  std::vector<Report> failing;  // As it was recorded.
  std::vector<Report> passing;
  std::vector<Report> others;
};

bool HasPassed(const Subject& subject, const Report& report) {
  return subject.runs_to_end ? report.has_test_passed
                             : report.facts.outcome == abi::Outcome::kPassed;
}

// How many of the runs took each way.
std::map<std::pair<experiment::SourcePoint, bool>, size_t> CountWays(
    const std::vector<Report>& runs) {
  std::map<std::pair<experiment::SourcePoint, bool>, size_t> counts;
  for (const Report& run : runs) {
    for (const experiment::Visit& visit : run.visits) {
      for (const bool way : {false, true}) {
        if (visit.point.kind == abi::PointKind::kCondition && visit.first_time[way ? 1 : 0] != 0)
          ++counts[{visit.point, way}];
      }
    }
  }
  return counts;
}

// A way that all of one sort of run take and none of the other. A failure cuts its run short, so a
// way of the passing runs counts only at a condition that the failing ones came to.
std::optional<Parting> FindParting(const Repeats& repeats) {
  auto failing = CountWays(repeats.failing);
  auto passing = CountWays(repeats.passing);
  std::optional<Parting> first;
  uint64_t first_time = UINT64_MAX;
  for (const experiment::Visit& visit : repeats.failing.front().visits) {
    for (const bool way : {false, true}) {
      const uint64_t time = visit.first_time[way ? 1 : 0];
      const std::pair taken(visit.point, way);
      const std::pair other(visit.point, !way);
      const bool parts = (failing[taken] == repeats.failing.size() && passing[taken] == 0) ||
                         (passing[other] == repeats.passing.size() && failing[other] == 0);
      if (time == 0 || time >= first_time || !parts) continue;
      first = {visit, way};
      first_time = time;
    }
  }
  return first;
}

class RecurrenceSearch {
 public:
  explicit RecurrenceSearch(const Runner& runner) : runner_(runner), subject_(runner.subject()) {}

  absl::StatusOr<Recurrence> Run() && {
    CaseRange cases = subject_.case_name.empty() ? CaseRange::All() : CaseRange::None();
    SENSORIUM_ASSIGN(Repeats repeats, Repeat(cases, kUsualRepeats, /*parts=*/10));
    bool passes_alone = false;
    if (repeats.failing.empty() && cases.IsEmpty()) {
      passes_alone = !repeats.passing.empty() && repeats.others.empty();
      cases = CaseRange::All();
      found_.needs_other_cases = subject_.cases_before > 0;
      SENSORIUM_ASSIGN(repeats, Repeat(cases, kUsualRepeats, /*parts=*/10));
    }
    if (repeats.failing.empty() && !repeats.passing.empty()) {
      SENSORIUM_ASSIGN(repeats, Repeat(cases, kMostRepeats, /*parts=*/3, std::move(repeats)));
    }
    found_.has_recurred = !repeats.failing.empty();
    if (!found_.has_recurred) {
      NoteNoRecurrence(repeats);
    } else if (!repeats.passing.empty()) {
      NoteFlakiness(repeats);
    } else {
      SENSORIUM_TRY(passes_alone ? NamePolluter() : NameFailingCase());
      found_.baseline.emplace(subject_, cases, std::move(repeats.failing.front()));
    }
    return std::move(found_);
  }

 private:
  // After the first, it goes on for at most one of so many parts of the time that is left.
  absl::StatusOr<Repeats> Repeat(CaseRange cases, size_t most, int parts, Repeats repeats = {}) {
    const Clock::time_point end = Clock::now() + (runner_.TimeLeft() / parts);
    std::mutex mutex;
    absl::Status status;
    size_t started = repeats.size();
    Runner::OnAllCores([&] {
      std::unique_lock lock(mutex);
      if (!status.ok() || started == most || (started > 0 && Clock::now() > end)) return false;
      ShowStatus(absl::StrCat("running it unchanged, ", started++, " done"));
      lock.unlock();
      absl::StatusOr<Report> report = runner_.Run(SurveyOf(subject_, cases));
      lock.lock();
      status.Update(report.status());
      if (!report.ok() || (runner_.IsStopped() && !subject_.IsRepeatedBy(*report))) return false;
      ++found_.runs;
      (subject_.IsRepeatedBy(*report) ? repeats.failing
       : HasPassed(subject_, *report) ? repeats.passing
                                      : repeats.others)
          .push_back(*std::move(report));
      return true;
    });
    SENSORIUM_TRY(status);
    return repeats;
  }

  absl::StatusOr<bool> FailsWith(CaseRange cases) {
    ++found_.runs;
    SENSORIUM_ASSIGN(const Report report, runner_.Run(SurveyOf(subject_, cases)));
    return subject_.IsRepeatedBy(report);
  }

  // Halves the range for as long as one half is enough to bring the failure back.
  absl::StatusOr<CaseRange> Narrow(CaseRange cases) {
    while (cases.first < cases.last) {
      const uint32_t middle = cases.first + ((cases.last - cases.first) / 2);
      std::optional<CaseRange> enough;
      for (const CaseRange half : {CaseRange{middle + 1, cases.last}, {cases.first, middle}}) {
        SENSORIUM_ASSIGN(const bool fails, enough ? false : FailsWith(half));
        if (fails) enough = half;
      }
      if (!enough) break;
      cases = *enough;
    }
    return cases;
  }

  const std::string& NameOf(uint32_t id) const { return subject_.cases.at(id - 1); }

  absl::Status NamePolluter() {
    if (subject_.cases_before == 0) {
      found_.findings.emplace_back("passes alone; it fails after the cases of earlier processes");
      return absl::OkStatus();
    }
    SENSORIUM_ASSIGN(const CaseRange cases, Narrow({1, subject_.cases_before}));
    found_.findings.push_back(cases.first == cases.last
                                  ? "passes alone, and fails after " + NameOf(cases.first)
                                  : absl::StrCat("passes alone, and fails after the ",
                                                 cases.last - cases.first + 1, " cases from ",
                                                 NameOf(cases.first), " to ", NameOf(cases.last),
                                                 ", but after neither half of them"));
    return absl::OkStatus();
  }

  // For a process that failed with nothing to tell which of its cases did.
  absl::Status NameFailingCase() {
    if (subject_.cases.empty() || !subject_.runs_to_end) return absl::OkStatus();
    SENSORIUM_ASSIGN(const bool fails_with_none, FailsWith(CaseRange::None()));
    if (fails_with_none) return absl::OkStatus();
    SENSORIUM_ASSIGN(const CaseRange cases,
                     Narrow({1, static_cast<uint32_t>(subject_.cases.size())}));
    SENSORIUM_ASSIGN(const bool fails, cases.first == cases.last ? FailsWith(cases) : false);
    if (fails) {
      found_.findings.push_back(
          absl::StrCat("FAILED ", NameOf(cases.first),
                       ": the test fails when only this case runs, and passes "
                       "when none does"));
    }
    return absl::OkStatus();
  }

  void NoteFlakiness(const Repeats& repeats) {
    found_.is_flaky = true;
    found_.parting = FindParting(repeats);
    found_.findings.push_back(
        absl::StrCat("flaky: unchanged, it failed ", repeats.failing.size(), " of ", repeats.size(),
                     " runs, so a change that passes would prove nothing and none was tried"));
    if (!found_.parting) found_.findings.emplace_back("no one condition tells the two sorts apart");
  }

  void NoteNoRecurrence(const Repeats& repeats) {
    if (repeats.size() == 0) {
      found_.findings.emplace_back("no unchanged run ended in time, so nothing was changed");
      return;
    }
    const Report& sample =
        repeats.others.empty() ? repeats.passing.front() : repeats.others.front();
    found_.findings.push_back(absl::StrCat(
        "under the protection it did not fail the same way in ", repeats.size(),
        " unchanged run(s) (", EndingOf(subject_, sample), "), so no experiment counts"));
  }

  const Runner& runner_;
  const Subject& subject_;
  Recurrence found_;
};

}  // namespace

absl::StatusOr<Recurrence> FindRecurrence(const Runner& runner) {
  return RecurrenceSearch(runner).Run();
}

}  // namespace sensorium::query
