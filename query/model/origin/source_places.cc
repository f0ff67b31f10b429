#include "query/model/origin/source_places.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "absl/strings/str_cat.h"
#include "query/model/predicate/evaluator.h"
#include "query/model/state/frame_state.h"

namespace sensorium::query {
namespace {

using Step = Place::Step;

Place Qualified(const FrameHistory& history, FrameHistory::Moment moment, Place place) {
  const std::vector<std::string> names = history.Names();
  if (std::ranges::count(names, place.root) > 0) return place;
  Place member = {"this", {{Step::Kind::kField, place.root}}};
  if (history.SourceOf(member, moment).value) {
    member.steps.insert(member.steps.end(), place.steps.begin(), place.steps.end());
    return member;
  }
  const auto is_meant = [&](const std::string& name) { return IsNameOf(place.root, name); };
  if (std::ranges::count_if(names, is_meant) == 1)
    place.root = *std::ranges::find_if(names, is_meant);
  return place;
}

std::optional<Step> WorkOutIndex(Recording& recording, const FrameHistory& history,
                                 FrameHistory::Moment moment, const std::string& text) {
  const absl::StatusOr<Predicate> index = Predicate::Parse(text, Predicate::Grammar::kCpp);
  if (!index.ok()) return std::nullopt;
  std::vector<std::string> names;
  for (const Expression* place : index->Places()) names.push_back(place->place.root);
  std::deque<trace::Value> values;
  const auto lookup = [&](const std::string& name, Steps steps) {
    const Place place = Qualified(history, moment, {name, {steps.begin(), steps.end()}});
    std::optional<trace::Value> value = history.SourceOf(place, moment).value;
    return value ? Reached{&values.emplace_back(*std::move(value))} : Reached();
  };
  return Evaluator(recording, names).IndexStep(index->root, lookup);
}

}  // namespace

NamedPlace Extended(NamedPlace whole, Steps steps) {
  for (const Step& step : steps) {
    if (step.kind == Step::Kind::kPointee) {
      whole.name.insert(0, "*");
    } else if (step.kind == Step::Kind::kField) {
      absl::StrAppend(&whole.name, whole.name == "this" ? "->" : ".", step.text);
    } else {
      const char* quote = step.kind == Step::Kind::kKey ? "\"" : "";
      absl::StrAppend(&whole.name, "[", quote, step.text, quote, "]");
    }
    whole.place.steps.push_back(step);
  }
  return whole;
}

std::optional<NamedPlace> ResolvePlace(Recording& recording, const FrameHistory& history,
                                       FrameHistory::Moment moment, const std::string& spelling) {
  const std::optional<Place> parsed = Place::Parse(spelling);
  if (!parsed) return std::nullopt;
  NamedPlace named = {Qualified(history, moment, *parsed), spelling};
  std::vector<Step>& steps = named.place.steps;
  for (size_t i = 0; i < steps.size(); ++i) {
    if (steps[i].kind != Step::Kind::kExpression) continue;
    const size_t at = named.name.find("[" + steps[i].text + "]");
    const std::optional<Step> index = WorkOutIndex(recording, history, moment, steps[i].text);
    if (!index) {
      steps.resize(i);
      return Extended({{named.place.root}, named.place.root}, steps);
    }
    if (at != std::string::npos) {
      named.name.replace(at, steps[i].text.size() + 2, Extended({}, {&*index, 1}).name);
    }
    steps[i] = *index;
  }
  return named;
}

}  // namespace sensorium::query
