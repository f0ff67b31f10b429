#include "query/commands/doctor/json_budget.h"

#include <algorithm>

#include "query/format/json_document.h"

namespace sensorium::query {
namespace {

template <typename List>
bool DropLast(List& list, size_t kept = 0) {
  if (list.size() <= kept) return false;
  list.pop_back();
  return true;
}

bool DropFirst(std::vector<std::string>& lines, size_t kept = 0) {
  if (lines.size() <= kept) return false;
  lines.erase(lines.begin());
  return true;
}

bool DropCall(LeadUp& lead_up, std::vector<EarlierCall>& calls, size_t kept = 0) {
  if (calls.size() <= kept) return false;
  calls.erase(std::ranges::max_element(
      calls, {}, [](const EarlierCall& call) { return std::pair(!call.holds_clue, call.rank); }));
  ++lead_up.calls_past_most;
  return true;
}

bool DropCallOfSuspect(std::vector<ShownSuspect>& suspects, size_t kept = 0) {
  for (size_t index = suspects.size(); index-- > kept;) {
    if (std::exchange(suspects[index].call, std::nullopt)) return true;
  }
  return false;
}

bool DropStep(ValuePath& path, size_t kept = 0) {
  if (path.steps.size() <= kept) return false;
  path.steps.erase(std::ranges::max_element(path.steps, {}, &PathStep::rank));
  ++path.further_steps;
  return true;
}

bool DropOtherFailure(DoctorAnswer& answer, size_t kept = 0) {
  if (!DropLast(answer.others, kept)) return false;
  ++answer.others_not_listed;
  return true;
}

// The first leak stays, with its innermost calls.
bool DropPartOfLeaks(std::optional<Leaks>& leaks) {
  if (!leaks || leaks->found.empty()) return false;
  if (leaks->found.size() == 1) return DropLast(leaks->found.front().stack, 6);
  leaks->other_blocks += leaks->found.back().blocks;
  return DropLast(leaks->found);
}

// Leaves out the one item that is wanted least. False if none is left.
bool DropOne(DoctorAnswer& answer) {
  if (!answer.diagnosis) return DropOtherFailure(answer);
  Diagnosis& found = *answer.diagnosis;
  LeadUp& calls = found.lead_up;
  Highlights& counts = found.highlights;
  auto& suspects = answer.suspects;
  return DropLast(counts.only_here) || DropCallOfSuspect(suspects, kSuspectsInText) ||
         DropCall(calls, calls.deeper, 2) || DropLast(counts.outlying) ||
         DropLast(counts.busiest) || DropLast(found.dropped, 1) || DropOtherFailure(answer, 1) ||
         DropLast(found.test.others) || DropFirst(found.last_output, 2) ||
         DropLast(suspects, 2 * kSuspectsInText) || DropCall(calls, calls.direct, 3) ||
         DropCall(calls, calls.running) || DropCall(calls, calls.deeper) ||
         DropLast(suspects, kSuspectsInText) || DropLast(found.stack, 3) ||
         DropStep(answer.value_path, 6) || DropCallOfSuspect(suspects, 1) ||
         DropLast(found.sanitizer_report) || DropPartOfLeaks(found.leaks) ||
         DropLast(found.other_threads) || DropLast(found.dropped) || DropOtherFailure(answer) ||
         DropCall(calls, calls.direct, 1) || DropFirst(found.last_output) ||
         DropLast(found.stack, 1) || DropCallOfSuspect(suspects) || DropCall(calls, calls.direct) ||
         DropStep(answer.value_path, 2) || DropLast(found.stack) ||
         DropLast(answer.next_commands, 1) || DropStep(answer.value_path) || DropLast(suspects);
}

DoctorAnswer Without(DoctorAnswer answer, int64_t items) {
  answer.budget = 0;
  while (answer.items_omitted < items && DropOne(answer)) ++answer.items_omitted;
  return answer;
}

}  // namespace

DoctorAnswer WithinBudget(const DoctorAnswer& answer) {
  const auto fits = [&](const DoctorAnswer& smaller) {
    // `explain` has the longer name.
    return std::ssize(AnswerDocument("explain", 0, [&](JsonOutput& output) {
             WalkJson(smaller, output);
           })) <= answer.budget;
  };
  int64_t fewest = 0;
  for (int64_t enough = Without(answer, INT64_MAX).items_omitted; fewest < enough;) {
    const int64_t middle = (fewest + enough) / 2;
    if (fits(Without(answer, middle))) {
      enough = middle;
    } else {
      fewest = middle + 1;
    }
  }
  return Without(answer, fewest);
}

}  // namespace sensorium::query
