// A way is suspicious if the failing cases take it and the passing ones do not, which Ochiai's
// coefficient measures. Of those that are alike in that, the one first taken nearest to the failure
// comes first; with no passing case that is all there is to go by. A function has the score of its
// best way, and more if the failure happened inside it or it was edited since the test passed.
#include "query/commands/doctor/ranking.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "query/model/failed_tests.h"

namespace sensorium::query {
namespace {

constexpr double kWeightOfLateness = 0.3;
constexpr double kInnermostFrame = 1;
constexpr double kEachCaller = 0.6;  // Has this much of what its callee has.
constexpr double kEditedFunction = 3;
constexpr double kEditedFile = 0.5;

double ScoreOf(const TakenWay& way, const Spectrum& spectrum, double lateness) {
  const auto failing = static_cast<double>(std::max<int64_t>(way.failing, 1));
  const double ochiai =
      failing / std::sqrt(static_cast<double>(std::max<int64_t>(spectrum.failing, 1)) *
                          (failing + static_cast<double>(way.passing)));
  return ochiai * (1 - kWeightOfLateness + (kWeightOfLateness * lateness));
}

std::string WordsFor(const TakenWay& way, const Spectrum& spectrum) {
  if (spectrum.passing == 0) return "";
  const std::string deed =
      way.point.kind == abi::PointKind::kCondition
          ? absl::StrCat("found this condition ", way.was_true ? "true" : "false")
          : "ran this line";
  if (spectrum.passing == 1)
    return absl::StrCat("the one passing case ", way.passing == 0 ? "never " : "also ", deed);
  return absl::StrCat(way.passing == 0 ? "none" : absl::StrCat(way.passing), " of the ",
                      spectrum.passing, " passing cases ", deed);
}

// In the runtime's words, or a sanitizer's.
bool HasOverflowedStack(const trace::Failure& failure) {
  return failure.kind == trace::Failure::Kind::kFatal &&
         (absl::StrContains(failure.text, "stack overflow") ||
          absl::StrContains(failure.text, "stack-overflow"));
}

class Ranker {
 public:
  Ranker(Recording& recording, const Spectrum& spectrum)
      : recording_(recording), spectrum_(spectrum) {}

  void AddWays() {
    for (size_t nth = 0; const TakenWay& way : spectrum_.ways) {
      const double lateness =
          static_cast<double>(++nth) / static_cast<double>(spectrum_.ways.size());
      const WayEvidence evidence = {ScoreOf(way, spectrum_, lateness), WordsFor(way, spectrum_)};
      RankedFunction& function = FunctionOf(way.point.code_id);
      if (way.point.kind == abi::PointKind::kCondition) {
        ranking_.conditions[{function.suspect.file, way.point.line, way.point.column}]
                           [way.was_true ? 1 : 0] = evidence;
      }
      if (evidence.score <= function.score) continue;
      function.score = evidence.score;
      function.suspect.line = way.point.line;
      function.suspect.evidence = {evidence.words.empty()
                                       ? "no case passed, so it is ranked by how late it first ran"
                                       : evidence.words};
    }
  }

  // Where the stack ran out is chance. So the functions of the recursion count alike, and what they
  // were calling just then does not count. False if no function that is ranked recurses.
  bool AddRecursion(std::span<const StackFrame> stack) {
    std::set<std::string> repeated;
    for (const StackFrame& frame : stack)
      repeated.insert(frame.callers_folded.functions.begin(), frame.callers_folded.functions.end());
    const auto is_repeated = [&](const StackFrame& frame) {
      return repeated.contains(recording_.reader().CodeOf(frame.activation.frame.code_id).qualname);
    };
    std::set<const RankedFunction*> seen;
    size_t end = 0;
    for (size_t index = 1; index < stack.size(); ++index) {
      const int64_t code_id = stack[index].activation.frame.code_id;
      // With its callee repeated too, its line is that of a call which recurses.
      if (spectrum_.test_code.contains(code_id) || !is_repeated(stack[index]) ||
          !is_repeated(stack[index - 1])) {
        continue;
      }
      end = index + 1;
      RankedFunction& function = FunctionOf(code_id);
      if (!seen.insert(&function).second) continue;
      function.score += kInnermostFrame;
      if (stack[index].line > 0) MoveTo(function.suspect, stack[index].line.value_or(0));
      function.suspect.evidence.emplace_back("it is in the recursion that overflowed the stack");
    }
    if (seen.empty()) return false;
    AddStack(stack.subspan(end), "at the failure", std::move(seen));
    return true;
  }

  // `seen` are the functions further in.
  void AddStack(std::span<const StackFrame> stack, const std::string& moment,
                std::set<const RankedFunction*> seen = {}) {
    const StackFrame* innermost = seen.empty() ? stack.data() : nullptr;
    double bonus = kInnermostFrame * (seen.empty() ? 1 : kEachCaller);
    for (const StackFrame& frame : stack) {
      const int64_t code_id = frame.activation.frame.code_id;
      if (spectrum_.test_code.contains(code_id)) continue;
      RankedFunction& function = FunctionOf(code_id);
      // What only called the case, as `main` does, took no way in it.
      if ((function.score == 0 && &frame != innermost) || !seen.insert(&function).second) continue;
      function.score += std::exchange(bonus, bonus * kEachCaller);
      if (frame.line > 0 && (frame.line == function.suspect.line || spectrum_.passing == 0 ||
                             seen.size() == 1 || function.suspect.evidence.empty())) {
        MoveTo(function.suspect, frame.line.value_or(0));
      }
      function.suspect.evidence.push_back(
          (&frame == innermost ? "it was running " : "it was on the stack ") + moment);
    }
  }

  // An edit outside the functions, as of a constant, may bear on any of its file.
  void AddEdits(const std::map<int64_t, Edit>& edits) {
    std::map<RankedFunction*, Edit> edited;
    std::set<std::string> explained_files;
    for (const auto& [code_id, edit] : edits) {
      const auto found = by_code_.find(code_id);
      if (found == by_code_.end() || found->second->score == 0) continue;
      edited[found->second] = std::max(edited[found->second], edit);
      if (edit == Edit::kFunction) explained_files.insert(found->second->suspect.file);
    }
    for (const auto& [function, edit] : edited) {
      if (edit == Edit::kInFile && explained_files.contains(function->suspect.file)) continue;
      function->score += edit == Edit::kFunction ? kEditedFunction : kEditedFile;
      function->suspect.evidence.insert(function->suspect.evidence.begin(),
                                        absl::StrCat(edit == Edit::kFunction ? "it" : "its file",
                                                     " was edited since the test last passed"));
    }
  }

  Ranking Finish() && {
    for (const int64_t code_id : spectrum_.test_code) {
      const trace::Code& code = recording_.reader().CodeOf(code_id);
      ranking_.test_code.emplace(ShortPath(recording_, code.file),
                                 recording_.language().FamilyName(code.qualname));
    }
    for (auto& [name, function] : functions_) {
      if (function.score > 0) ranking_.functions.push_back(std::move(function));
    }
    std::ranges::sort(ranking_.functions, std::less());
    return std::move(ranking_);
  }

 private:
  // What is said of a way holds only for its own line.
  void MoveTo(trace::Suspect& suspect, int64_t line) const {
    if (line != suspect.line || spectrum_.passing == 0) suspect.evidence.clear();
    suspect.line = line;
  }

  RankedFunction& FunctionOf(int64_t code_id) {
    RankedFunction*& known = by_code_[code_id];
    if (known != nullptr) return *known;
    const trace::Code& code = recording_.reader().CodeOf(code_id);
    const std::string name = recording_.language().FamilyName(code.qualname);
    const std::string file = ShortPath(recording_, code.file);
    known =
        &functions_.try_emplace({file, name}, RankedFunction{{name, file, code.first_line, {}, {}}})
             .first->second;
    return *known;
  }

  Recording& recording_;
  const Spectrum& spectrum_;
  std::map<std::pair<std::string, std::string>, RankedFunction> functions_;
  std::map<int64_t, RankedFunction*> by_code_;
  Ranking ranking_;
};

}  // namespace

Ranking RankFunctions(Recording& recording, const Diagnosis& diagnosis, const Spectrum& spectrum,
                      const std::map<int64_t, Edit>& edits) {
  Ranker ranker(recording, spectrum);
  if (spectrum.ways.empty()) return std::move(ranker).Finish();
  ranker.AddWays();
  const bool was_killed = diagnosis.test.failure.kind == trace::Failure::Kind::kKilled;
  if (!HasOverflowedStack(diagnosis.test.failure) || !ranker.AddRecursion(diagnosis.stack)) {
    ranker.AddStack(diagnosis.stack, diagnosis.stack_is_of_raise ? "at the throw"
                                     : was_killed                ? "when the test was killed"
                                                                 : "at the failure");
  }
  for (const ThreadStack& thread : diagnosis.other_threads)
    ranker.AddStack(thread.stack, "on thread " + thread.name + " when the test was killed");
  if (const std::optional<Leaks>& leaks = diagnosis.leaks;
      leaks && !leaks->found.empty() && !leaks->found.front().stack.empty()) {
    const AllocatingCall& call = leaks->found.front().stack.front();
    ranker.AddStack(ReadStack(recording, call.frame_id, call.line, 0),
                    "when memory that was not freed was allocated");
  }
  ranker.AddEdits(edits);
  return std::move(ranker).Finish();
}

}  // namespace sensorium::query
