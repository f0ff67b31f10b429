#include "query/model/origin/derivation.h"

#include <algorithm>
#include <utility>

#include "query/model/failed_tests.h"
#include "query/model/origin/first_step.h"

namespace sensorium::query {

// The slice's steps become a tree under the first, as far as the limit allows.
Derivation Derive(Recording& recording, const Statements& statements, const trace::Frame& frame,
                  const trace::Event& event, const std::string& name, int64_t most_steps) {
  constexpr int64_t kStepsForARun = 6;
  Origins origins(recording.reader());
  StepDescriber describer(recording, statements);
  FirstStep first = FindFirstStep({recording, statements, origins, describer}, frame, event, name);
  const std::vector<SliceStep> slice =
      Slice(origins, first.starts,
            {.runs_of_a_line = static_cast<int>(std::max<int64_t>(most_steps / kStepsForARun, 2)),
             .shown_statement = first.shown_statement});

  std::vector<DerivedStep> steps = {{std::move(first.step)}};
  std::vector<std::vector<size_t>> children(1);
  std::vector<std::optional<size_t>> shown(slice.size());
  for (size_t index = 0; index < slice.size(); ++index) {
    const SliceStep& sliced = slice[index];
    const std::optional<size_t> parent = sliced.parent ? shown[*sliced.parent] : 0;
    if (!parent) continue;
    if (sliced.id == first.origin) {
      shown[index] = 0;
    } else if (std::ssize(steps) >= most_steps) {
      steps[*parent].unexplored += sliced.origin.kind != trace::Origin::Kind::kAlreadyThere ? 1 : 0;
    } else if (std::optional<ValueStep> step = describer.Of(sliced)) {
      // A container's own fields are written apart, and have one name.
      const auto same = std::ranges::find_if(children[*parent], [&](size_t sibling) {
        const DerivedStep& other = steps[sibling];
        return other.event && step->event && other.event->id == step->event->id &&
               other.kind == step->kind && other.place == step->place;
      });
      shown[index] = same != children[*parent].end() ? *same : steps.size();
      if (shown[index] != steps.size()) continue;
      children[*parent].push_back(steps.size());
      children.emplace_back();
      steps.push_back({*std::move(step), steps[*parent].level + 1});
    }
  }

  Derivation derivation = {{}, first.absence, std::move(first.names)};
  for (std::vector<size_t> stack = {0}; !stack.empty();) {
    const size_t index = stack.back();
    stack.pop_back();
    stack.insert(stack.end(), children[index].rbegin(), children[index].rend());
    DerivedStep& step = derivation.steps.emplace_back(std::move(steps[index]));
    if (step.code_id != 0)
      step.file = ShortPath(recording, recording.reader().CodeOf(step.code_id).file);
  }
  return derivation;
}

}  // namespace sensorium::query
