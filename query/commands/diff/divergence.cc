// The first differing step is kept within bounds. The checkpoints' hashes give the first bounds,
// and a walk over the stored steps of both streams narrows them: a common step at the lower bound
// raises it, and a differing one becomes the upper. They meet unless calls between them were only
// counted.

#include "query/commands/diff/divergence.h"

#include <algorithm>
#include <array>
#include <deque>
#include <limits>
#include <map>
#include <tuple>

#include "absl/strings/str_cat.h"

namespace sensorium::query {
namespace {

constexpr int64_t kNever = std::numeric_limits<int64_t>::max();
constexpr size_t kCountsShown = 8;

// The first differing step lies in [earliest, latest].
struct Bounds {
  int64_t earliest = 0;
  int64_t latest = kNever;
};

// Of each segment that has steps.
std::vector<const std::vector<Checkpoint>*> CheckpointsOf(const StreamView& view) {
  std::vector<const std::vector<Checkpoint>*> lists;
  for (const Stretch& stretch : view.side.StretchesOf(view.stream)) {
    if (stretch.segment == nullptr) continue;
    const std::vector<Checkpoint>& list = view.side.CheckpointsOf(*stretch.segment);
    if (!list.empty() && list.back().step > 0) lists.push_back(&list);
  }
  return lists;
}

// Each segment's hash starts afresh, so they compare only for as long as the segments line up.
Bounds BoundsFromCheckpoints(const StreamView& a, const StreamView& b) {
  const auto segments_of_a = CheckpointsOf(a);
  const auto segments_of_b = CheckpointsOf(b);
  Bounds bounds;
  for (size_t index = 0; index < std::min(segments_of_a.size(), segments_of_b.size()); ++index) {
    const std::vector<Checkpoint>& of_a = *segments_of_a[index];
    const std::vector<Checkpoint>& of_b = *segments_of_b[index];
    const int64_t start = bounds.earliest;
    for (const Checkpoint& mine : of_a) {
      const auto theirs = std::ranges::lower_bound(of_b, mine.step, {}, &Checkpoint::step);
      if (theirs == of_b.end() || theirs->step != mine.step || mine.step == 0) continue;
      if (theirs->hash != mine.hash) return {bounds.earliest, start + mine.step - 1};
      bounds.earliest = start + mine.step;
    }
    if (of_a.back().step != of_b.back().step) break;
  }
  return bounds;
}

// Moves along both streams, in step, until they are known to differ.
class Search {
 public:
  Search(const StreamView& a, const StreamView& b, Bounds bounds, int64_t context)
      : views_{&a, &b},
        cursors_{StepCursor(a), StepCursor(b)},
        bounds_(bounds),
        context_(context) {}

  // False if both came to their ends with every step common.
  bool Run() {
    while (true) {
      const int64_t number = std::min(NextNumber(0), NextNumber(1));
      if (number > bounds_.latest || number == kNever) return true;
      const Step* a = StepAt(0, number);
      const Step* b = StepAt(1, number);
      const bool a_ended = HasEndedBy(0, number);
      const bool b_ended = HasEndedBy(1, number);
      if (a_ended && b_ended) return bounds_.earliest < number;
      const bool same = a != nullptr && b != nullptr && a->SameAs(*b);
      if (a_ended || b_ended || (!same && number >= bounds_.earliest && Differ(a, b))) {
        bounds_.latest = number;
        found_ = true;
        return true;
      }
      if (same && number == bounds_.earliest) ++bounds_.earliest;
      if (a != nullptr && number < bounds_.earliest) Remember(*a);
      if (a != nullptr) cursors_[0].Next();
      if (b != nullptr) cursors_[1].Next();
    }
  }

  Divergence Result(const std::vector<FunctionPlace>& places) const {
    Divergence found;
    found.stream = StreamLabel(views_[0]->stream);
    found.step = std::min(bounds_.earliest, bounds_.latest);
    if (bounds_.latest != kNever) found.latest_step = bounds_.latest;
    for (const Step& step : common_) {
      if (!found.IsExact() || step.number >= found.step - context_) {
        found.common.push_back(ShownStep::Of(views_[0]->side, step));
      }
    }
    found.a = BranchOf(0, found.IsExact());
    found.b = BranchOf(1, found.IsExact());
    if (found.a.rerecord_command || found.b.rerecord_command) AddCounts(places, found);
    return found;
  }

 private:
  // A stream's end counts as a step.
  int64_t NextNumber(int side) const {
    const Step* step = cursors_[side].step();
    return step != nullptr ? step->number : cursors_[side].Length().value_or(kNever);
  }

  const Step* StepAt(int side, int64_t number) const {
    const Step* step = cursors_[side].step();
    return step != nullptr && step->number == number ? step : nullptr;
  }

  bool HasEndedBy(int side, int64_t number) const {
    return cursors_[side].step() == nullptr && NextNumber(side) <= number;
  }

  // A call that only one side stored still differs if the other never made it.
  bool Differ(const Step* a, const Step* b) const {
    if (a != nullptr && b != nullptr) return true;
    const Step& stored = a != nullptr ? *a : *b;
    return stored.kind == trace::EventKind::kCall &&
           !counts_[a != nullptr ? 1 : 0].contains(stored.key);
  }

  void Remember(const Step& step) {
    common_.push_back(step);
    if (std::ssize(common_) > context_) common_.pop_front();
  }

  Branch BranchOf(int side, bool is_exact) const {
    const StreamView& view = *views_[side];
    Branch branch;
    branch.ended = found_ && HasEndedBy(side, bounds_.latest);
    if (const Step* step = found_ ? StepAt(side, bounds_.latest) : nullptr) {
      branch.step = ShownStep::Of(view.side, *step);
      branch.drill_command = DrillCommand(view.side, *step);
    }
    if (!is_exact || (!branch.step && !branch.ended)) {
      branch.rerecord_command = CommandToStoreWhole(view);
    }
    return branch;
  }

  void AddCounts(const std::vector<FunctionPlace>& places, Divergence& found) const {
    found.counts = UnequalCounts(*views_[0], *views_[1], places);
    // A rare call that differs is likelier to be the branch than a busy one that follows from it.
    std::ranges::sort(found.counts, {}, [](const CountDifference& count) {
      return std::tuple(std::min(count.calls_in_a, count.calls_in_b),
                        std::max(count.calls_in_a, count.calls_in_b),
                        std::string_view(count.qualname));
    });
    found.functions_with_other_counts = std::ssize(found.counts);
    found.counts.resize(std::min(found.counts.size(), kCountsShown));
  }

  std::array<const StreamView*, 2> views_;
  std::array<StepCursor, 2> cursors_;
  std::array<std::map<int64_t, int64_t>, 2> counts_ = {views_[0]->CallsByKey(),
                                                       views_[1]->CallsByKey()};
  Bounds bounds_;
  int64_t context_;
  std::deque<Step> common_;
  bool found_ = false;  // The cursors stand at a step that differs.
};

}  // namespace

std::string Branch::Text() const {
  if (step) return step->Text();
  return ended ? "(stream ended)" : "(counted, not stored)";
}

std::optional<Divergence> FindDivergence(const StreamView& a, const StreamView& b,
                                         const std::vector<FunctionPlace>& places,
                                         Evidence evidence, int64_t context) {
  Search search(a, b,
                evidence == Evidence::kStepsAndHashes ? BoundsFromCheckpoints(a, b) : Bounds(),
                context);
  if (!search.Run()) return std::nullopt;
  return search.Result(places);
}

std::vector<CountDifference> UnequalCounts(const StreamView& a, const StreamView& b,
                                           const std::vector<FunctionPlace>& places) {
  std::map<int64_t, int64_t> of_a = a.CallsByKey();
  std::map<int64_t, int64_t> of_b = b.CallsByKey();
  std::vector<CountDifference> unequal;
  for (int64_t key = 0; const FunctionPlace& place : places) {
    if (of_a[key] != of_b[key])
      unequal.push_back({place.qualname, place.file, of_a[key], of_b[key]});
    ++key;
  }
  return unequal;
}

std::optional<std::string> CommandToStoreWhole(const StreamView& view) {
  if (!view.side.hashes_all_calls() || view.side.CallsLeftOut(view.stream) == 0) {
    return std::nullopt;
  }
  Recording& recording = view.side.recording();
  const bool is_task = view.stream.role == Stream::Role::kTask;
  return recording.language().RerecordCommand(
      recording.meta(),
      {.task = is_task ? view.stream.name : std::nullopt,
       .stored_calls = is_task ? view.stream.steps / 2 : recording.meta().calls_total});
}

std::string StreamLabel(const Stream& stream) {
  if (stream.role == Stream::Role::kMainThread) return "";
  const bool is_task = stream.role == Stream::Role::kTask;
  if (stream.name) return absl::StrCat(is_task ? "task " : "thread ", *stream.name);
  return absl::StrCat(is_task ? "unnamed task t" : "thread ", stream.id);
}

}  // namespace sensorium::query
