// An origin's inputs are all earlier than it. So one sweep from the last to the first finds every
// origin that the starts came from, each by its shortest way, and holds only those that are still
// wanted. The time is linear in the trace, and the steps are bounded by the lines of source.
//
// Distance is what ranks the steps. Following the value itself is short, a condition that chose it
// is longer, and a pointer or an index that led to it longer still. A line that has been met before
// adds nothing, so a loop's start is as near as the loop. What happens within one statement is one
// step.
#include "query/model/origin/slice.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

namespace sensorium::query {
namespace {

using trace::Origin;
using InputRole = Origin::Input::Role;

constexpr int64_t kCopyDistance = 1;
constexpr int64_t kValueDistance = 3;
constexpr int64_t kChoiceDistance = 3;
constexpr int64_t kConditionDistance = 6;
constexpr int64_t kAddressDistance = 12;
// Past this many origins that are wanted at once, only values are followed; past twice, none.
constexpr size_t kMostWanted = 400'000;

// The way by which an origin is wanted.
struct Way {
  int64_t distance = 0;
  std::optional<size_t> parent = {};
  InputRole role = InputRole::kValue;
  bool is_by_value = false;
  int64_t copies = 0;
  int64_t repeats = 0;
  int64_t statement = 0;  // That of the origin which wants it.
};

struct LineRuns {
  std::vector<size_t> steps;
  int64_t least_distance = INT64_MAX;
  int64_t runs = 0;
  int64_t last_statement = 0;
};

class Sweep {
 public:
  Sweep(Origins& origins, const SliceRules& rules) : origins_(origins), rules_(rules) {}

  std::vector<SliceStep> Run(const std::vector<FoundOrigin>& starts) && {
    for (const FoundOrigin& start : starts)
      wanted_[start.id] = {.is_by_value = start.is_by_value, .statement = rules_.shown_statement};
    while (!wanted_.empty() && (steps_.empty() || !rules_.stops_at_first)) {
      const auto next = wanted_.extract(std::prev(wanted_.end()));
      const auto block = origins_.BlockOf(next.key());
      if (block == nullptr) continue;
      const Origin& origin = block->origins[next.key() - block->first];
      Way onwards = Visit(next.key(), origin, next.mapped());
      if (origin.kind == Origin::Kind::kUnloggedResult ||
          (origin.kind == Origin::Kind::kFoundChanged && origin.detail != 0))
        onwards.role = InputRole::kGiven;
      if (origin.Has(Origin::kHasMoreInputs)) NoteLack(onwards);
      // Why a container grew has no bearing on its elements.
      for (const Origin::Input input : block->InputsOf(origin)) {
        if (!origin.Has(Origin::kIsMove) || input.role == InputRole::kValue) Want(input, onwards);
      }
    }
    for (const auto& [line, met] : lines_) {
      for (const size_t index : met.steps) steps_[index].runs = met.runs;
    }
    return NearestFirst();
  }

 private:
  void NoteLack(const Way& way) {
    if (way.parent) steps_[*way.parent].lacks_inputs = true;
  }

  void Want(Origin::Input input, Way way) {
    if (rules_.stops_at_first && input.role != InputRole::kValue) return;
    if (wanted_.size() >= (input.role == InputRole::kValue ? 2 : 1) * kMostWanted)
      return NoteLack(way);
    if (input.role == InputRole::kAddress) way.distance += kAddressDistance;
    // A check's own workings choose between constants, such as its verdicts.
    if (input.role == InputRole::kChoice && way.parent) way.distance += kChoiceDistance;
    way.role = std::max(way.role, InputRole{input.role});
    way.is_by_value |= input.is_by_value;
    const auto [known, is_new] = wanted_.try_emplace(OriginId{input.origin}, way);
    if (!is_new && way.distance < known->second.distance) known->second = way;
  }

  static bool IsWithinStatement(const Origin& origin, const Way& way) {
    if (origin.kind == Origin::Kind::kMoment) return true;
    if (origin.kind == Origin::Kind::kBranch && origin.Has(Origin::kIsTemporary)) return true;
    const bool is_plain = origin.kind == Origin::Kind::kWrite ||
                          origin.kind == Origin::Kind::kBranch ||
                          origin.kind == Origin::Kind::kAllocated ||
                          (origin.kind == Origin::Kind::kFoundChanged && origin.detail == 0);
    return is_plain && origin.since_event == way.statement &&
           (!origin.Has(Origin::kInInitialisers) || origin.Has(Origin::kIsTemporary) ||
            origin.Has(Origin::kByLibrary));
  }

  bool IsFoldedCopy(const Origin& origin, const Way& way) const {
    if (!origin.Has(Origin::kIsCopy) || origin.Has(Origin::kUnlinked)) return false;
    if (origin.Has(Origin::kIsMove) || origin.Has(Origin::kIsTemporary)) return true;
    const bool is_argument = origin.kind == Origin::Kind::kArgument;
    const bool only_hands_on =
        is_argument || origin.kind == Origin::Kind::kResult || origin.Has(Origin::kIsLocal);
    return rules_.folds_copies ? only_hands_on : is_argument && way.role == InputRole::kAddress;
  }

  static int64_t DistanceOf(const Origin& origin, const Way& way) {
    if (origin.kind == Origin::Kind::kBranch)
      return origin.Has(Origin::kInTestCode) ? kCopyDistance : kConditionDistance;
    // A condition in library code is no step, so what it tested is charged for it.
    const bool was_tested = way.role == InputRole::kChoice && way.parent;
    return (was_tested ? kConditionDistance : 0) +
           (origin.Has(Origin::kIsCopy) ? kCopyDistance : kValueDistance);
  }

  // A library may write one value in many parts.
  static bool IsSameStep(const Origin& one, const Origin& other) {
    return one.since_event == other.since_event &&
           (one.address == other.address || one.Has(Origin::kByLibrary) ||
            one.kind != Origin::Kind::kWrite);
  }

  // Returns the way on to its inputs.
  Way Visit(OriginId id, const Origin& origin, Way way) {
    const bool is_within = IsWithinStatement(origin, way);
    // An argument is made by its caller's statement.
    way.statement = origin.kind == Origin::Kind::kArgument ? 0 : origin.since_event;
    if (is_within) return way;
    if (IsFoldedCopy(origin, way)) {
      ++way.copies;
      return way;
    }
    LineRuns& line = lines_[{origin.code_id, origin.line, origin.kind, origin.detail}];
    if (std::exchange(line.last_statement, origin.since_event) != origin.since_event) ++line.runs;
    const int64_t distance = way.distance + DistanceOf(origin, way);
    for (const size_t index : line.steps) {
      if (IsSameStep(steps_[index].origin, origin) && steps_[index].distance <= distance)
        return {.distance = distance, .parent = index, .statement = way.statement};
    }
    if (std::ssize(line.steps) >= rules_.runs_of_a_line && distance >= line.least_distance) {
      ++way.repeats;
      return way;
    }
    line.least_distance = std::min(line.least_distance, distance);
    line.steps.push_back(steps_.size());
    steps_.push_back({id, origin, way.parent, way.role, distance, way.is_by_value, false,
                      way.copies, way.repeats});
    return {.distance = distance, .parent = line.steps.back(), .statement = way.statement};
  }

  std::vector<SliceStep> NearestFirst() const {
    std::vector<size_t> order(steps_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {},
                      [&](size_t index) { return std::pair(steps_[index].distance, index); });
    std::vector<size_t> places(order.size());
    std::vector<SliceStep> sorted;
    for (const size_t index : order) {
      places[index] = sorted.size();
      SliceStep& step = sorted.emplace_back(steps_[index]);
      if (step.parent) step.parent = places[*step.parent];
    }
    return sorted;
  }

  Origins& origins_;
  const SliceRules& rules_;
  std::map<OriginId, Way> wanted_;
  std::map<std::tuple<uint32_t, uint32_t, Origin::Kind, uint32_t>, LineRuns> lines_;
  std::vector<SliceStep> steps_;
};

}  // namespace

std::vector<SliceStep> Slice(Origins& origins, const std::vector<FoundOrigin>& starts,
                             const SliceRules& rules) {
  return Sweep(origins, rules).Run(starts);
}

}  // namespace sensorium::query
