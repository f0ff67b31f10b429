#include "query/model/state/frame_state.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "query/base/check.h"

namespace sensorium::query {
namespace {

using trace::Value;
using Step = Place::Step;

// Past this many they are forgotten, and read as not captured.
constexpr size_t kMostBeyondCaptures = 4096;

// A place's key starts with that of every place that holds it.
std::string KeyOf(std::string_view root, Steps steps) {
  std::string key = std::string(root) + '\n';
  for (const Step& step : steps) {
    if (step.kind == Step::Kind::kPointee) continue;
    absl::StrAppend(&key, static_cast<int>(step.kind), step.text.size(), ":", step.text);
  }
  return key;
}

void Replace(Value& target, Value value, bool is_pointee) {
  value.name = std::move(target.name);
  value.held |= is_pointee;
  if (is_pointee && target.pointer) value.pointer = target.pointer;
  if (!value.oid && value.kind == target.kind && is_pointee) value.oid = target.oid;
  target = std::move(value);
}

// A NUL ends one kind of text and not another, so after most writes the text is not known.
void WriteCharacter(Value& text, const Step& step, const Value& character) {
  size_t index = 0;
  int code = 0;
  const bool has_index = step.kind == Step::Kind::kPointee || absl::SimpleAtoi(step.text, &index);
  if (has_index && text.clipped && index >= text.text.size()) return;
  if (has_index && absl::SimpleAtoi(character.text, &code) && code >= 0 && code <= INT8_MAX &&
      std::ranges::all_of(text.text, absl::ascii_isascii) && !text.escaped &&
      index <= text.text.size() && (index == text.text.size()) == (code == 0)) {
    if (code != 0) text.text[index] = static_cast<char>(code);
    return;
  }
  text.kind = Value::Kind::kUnread;
  text.text.clear();
}

// Returns false if the place lies beyond what `whole` has captured; `value` is then left as it was.
bool WriteInto(Value& whole, Steps steps, Value& value, bool is_pointee, bool is_assigned) {
  if (steps.empty()) {
    Replace(whole, std::move(value), is_pointee);
    return true;
  }
  if (whole.withheld) return true;
  const Step& step = steps.front();
  if (whole.kind == Value::Kind::kText && steps.size() == 1 && value.kind == Value::Kind::kNumber) {
    WriteCharacter(whole, step, value);
    return false;
  }
  if (whole.kind == Value::Kind::kUnread && whole.text == "uninitialised") {
    if (step.kind == Step::Kind::kPointee)
      return WriteInto(whole, steps.subspan(1), value, true, is_assigned);
    if (step.kind != Step::Kind::kField) return false;
    whole.kind = Value::Kind::kObject;
    whole.text.clear();
    whole.has_parts = whole.clipped = true;
  }
  if (step.kind == Step::Kind::kField && IsArray(whole))
    return !whole.parts.empty() && WriteInto(whole.parts.front(), steps, value, false, is_assigned);
  const Reached next = Follow(whole, steps.first(1));
  if (next.value == &whole) {
    return !next.character && WriteInto(whole, steps.subspan(1), value, true, is_assigned);
  }
  if (next.value != nullptr) {
    SENSORIUM_DCHECK(next.value >= whole.parts.data() &&
                     next.value < whole.parts.data() + whole.parts.size());
    return WriteInto(whole.parts[next.value - whole.parts.data()], steps.subspan(1), value, false,
                     is_assigned);
  }
  if (whole.kind != Value::Kind::kObject || step.kind != Step::Kind::kField || steps.size() > 1 ||
      (is_assigned && !whole.has_parts)) {
    return false;
  }
  whole.clipped |= !std::exchange(whole.has_parts, true);
  whole.parts.emplace_back(std::move(value)).name = step.text;
  return true;
}

}  // namespace

bool UnpackClosure(std::vector<Value>& arguments) {
  if (arguments.empty() || arguments.front().name != "this") return false;
  const std::string& type = arguments.front().type;
  const size_t lambda = type.rfind("<lambda#");
  if (lambda == std::string::npos || type.find('>', lambda) + 1 != type.size()) return false;
  std::vector<Value> captures = std::move(arguments.front().parts);
  arguments.erase(arguments.begin());
  arguments.insert(arguments.begin(), std::make_move_iterator(captures.begin()),
                   std::make_move_iterator(captures.end()));
  return true;
}

bool IsNameOf(std::string_view name, std::string_view bound) {
  if (!bound.ends_with(name)) return false;
  bound.remove_suffix(name.size());
  return bound.empty() || bound.ends_with("::");
}

FrameState::FrameState(const FoldRules& rules, std::vector<Value> arguments) : rules_(&rules) {
  had_closure_ = rules.has_places && UnpackClosure(arguments);
  for (Value& argument : arguments) Bind(std::move(argument));
}

bool FrameState::IsWanted(std::string_view name) const {
  return rules_->wants_all || (rules_->has_places && name == "this") ||
         std::ranges::any_of(rules_->names,
                             [&](const std::string& wanted) { return IsNameOf(wanted, name); });
}

const Value* FrameState::Innermost(std::string_view name) const {
  const auto found = std::find_if(bindings_.rbegin(), bindings_.rend(),
                                  [&](const Value& binding) { return binding.name == name; });
  return found == bindings_.rend() ? nullptr : &*found;
}

void FrameState::ForgetBeyond(const std::string& key) {
  auto place = beyond_captures_.lower_bound(key);
  while (place != beyond_captures_.end() && place->first.starts_with(key)) {
    place = beyond_captures_.erase(place);
  }
}

void FrameState::Bind(Value value) {
  if (!IsWanted(value.name)) return;
  partly_set_.erase(value.name);
  if (!beyond_captures_.empty()) ForgetBeyond(KeyOf(value.name, {}));
  if (const Value* binding = Innermost(value.name)) {
    bindings_[binding - bindings_.data()] = std::move(value);
  } else {
    bindings_.push_back(std::move(value));
  }
}

void FrameState::Unbind(const std::string& name) {
  const Value* binding = Innermost(name);
  if (binding == nullptr) return;
  bindings_.erase(bindings_.begin() + (binding - bindings_.data()));
  ForgetBeyond(KeyOf(name, {}));
}

void FrameState::Write(Value value, bool is_assigned) {
  const std::string_view root = Place::RootOf(value.name);
  if (root.size() == value.name.size()) return Bind(std::move(value));
  const std::optional<Place> place = IsWanted(root) ? Place::Parse(value.name) : std::nullopt;
  if (!place) return;
  if (Innermost(place->root) == nullptr) bindings_.emplace_back().name = place->root;
  Value& whole = bindings_[Innermost(place->root) - bindings_.data()];
  const auto unknown = std::ranges::find(place->steps, Step::Kind::kExpression, &Step::kind);
  if (!beyond_captures_.empty()) ForgetBeyond(KeyOf(place->root, {place->steps.begin(), unknown}));
  if (whole.kind == Value::Kind::kUnread && whole.text == "uninitialised" && !whole.oid &&
      !whole.pointer)
    partly_set_.insert(place->root);
  Value within = value;
  const bool was_cut = is_assigned && CutToVariablesReach(within, place->steps);
  const bool is_within = WriteInto(whole, place->steps, within, false, is_assigned);
  if ((is_within && !was_cut) || unknown != place->steps.end()) return;
  if (beyond_captures_.size() == kMostBeyondCaptures) beyond_captures_.clear();
  beyond_captures_[KeyOf(place->root, place->steps)] = std::move(value);
}

void FrameState::Forget(const std::string& name) {
  if (Innermost(name) == nullptr) return;
  Value unknown;
  unknown.name = name;
  Bind(std::move(unknown));
}

// What the statement may have changed, and no reading after it covers.
void FrameState::ForgetUnread(const trace::Payload& line, SideEffects side_effects) {
  if (line.after_gap || side_effects > SideEffects::kShared) beyond_captures_.clear();
  if (side_effects == SideEffects::kShared) {
    std::erase_if(beyond_captures_, [&](const auto& place) {
      return std::ranges::any_of(line.deltas, [&](const Value& delta) {
        return !place.first.starts_with(KeyOf(Place::RootOf(delta.name), {}));
      });
    });
  }
  if (side_effects != SideEffects::kPointerWrite) return;
  met_pointer_write_ = true;
  for (const std::string& name : std::exchange(partly_set_, {})) Forget(name);
}

void FrameState::ApplyUnreadReturn(const std::vector<std::string>& may_change,
                                   std::vector<Value> out) {
  for (const std::string& name : may_change) Forget(name);
  // `out` goes by where a pointer pointed at the entry, and the function may have moved it.
  std::erase_if(out, [&](const Value& place) {
    const std::string root(Place::RootOf(place.name));
    const bool is_through_pointer =
        !place.name.starts_with(root) || place.name.starts_with(root + "->");
    if (root == "this" || !is_through_pointer) return false;
    Forget(root);
    return true;
  });
  ApplyOutParameters(std::move(out));
}

void FrameState::ApplyLine(trace::Payload line, SideEffects side_effects) {
  if (!rules_->has_places) {
    for (Value& delta : line.deltas) Bind(std::move(delta));
    for (const std::string& name : line.unbound) Unbind(name);
    return;
  }
  if (line.after_gap) bindings_.clear();
  ForgetUnread(line, side_effects);
  for (const std::string& name : line.unbound) Unbind(name);
  for (const std::string& name : line.shadows) {
    if (IsWanted(name)) bindings_.emplace_back().name = name;
  }
  for (Value& known : line.known) Bind(std::move(known));
  for (Value& delta : line.deltas) {
    const bool is_assigned = std::ranges::count(line.observed, delta.name) == 0;
    Write(std::move(delta), is_assigned);
  }
}

void FrameState::ForgetShadowed() {
  for (Value& binding : bindings_) {
    if (std::ranges::count(bindings_, binding.name, &Value::name) == 1) continue;
    Replace(binding, {}, false);
    ForgetBeyond(KeyOf(binding.name, {}));
  }
}

void FrameState::ApplyOutParameters(std::vector<Value> places) {
  constexpr std::string_view kThroughThis = "this->";
  for (Value& place : places) {
    if (had_closure_ && place.name.starts_with(kThroughThis)) {
      place.name.erase(0, kThroughThis.size());
    }
    Write(std::move(place), /*is_assigned=*/false);
  }
}

Reached FrameState::FindIn(const Value& binding, Steps steps) const {
  Reached reached = Follow(binding, steps);
  if (reached.absence == Absence::kUninitialised && met_pointer_write_)
    reached.absence = Absence::kNotRead;
  if (reached.value != nullptr || beyond_captures_.empty()) return reached;
  for (size_t length = steps.size(); length > 0; --length) {
    const auto found = beyond_captures_.find(KeyOf(binding.name, steps.first(length)));
    if (found != beyond_captures_.end()) return Follow(found->second, steps.subspan(length));
  }
  return reached;
}

Reached FrameState::Find(std::string_view name, Steps steps) const {
  if (const Value* binding = Innermost(name)) return FindIn(*binding, steps);
  if (!rules_->has_places) return {};
  Reached nowhere;
  if (const Value* self = Innermost("this")) {
    // It may be one of the members that were left out.
    if (self->kind == Value::Kind::kObject && (self->clipped || !self->has_parts))
      nowhere.absence = Absence::kBeyondCapture;
    std::vector<Step> through_this = {{Step::Kind::kField, std::string(name)}};
    if (FindIn(*self, through_this).value != nullptr || self->withheld) {
      through_this.insert(through_this.end(), steps.begin(), steps.end());
      return FindIn(*self, through_this);
    }
  }
  const auto is_meant = [&](const Value& binding) { return IsNameOf(name, binding.name); };
  if (std::ranges::count_if(bindings_, is_meant) != 1) return nowhere;
  return FindIn(*std::ranges::find_if(bindings_, is_meant), steps);
}

}  // namespace sensorium::query
