#include "query/model/state/unseen_values.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "query/model/language/dialect.h"
#include "query/model/state/place.h"
#include "query/model/tables/scans.h"
#include "query/trace/payload_text.h"
#include "query/trace/redact/redaction.h"

namespace sensorium::query {
namespace {

using trace::Value;
using Reason = UnseenValue::Reason;

struct Unseen {
  Reason reason;
  UnseenContents contents;
};

bool HasAnyOf(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(
      words, [&](std::string_view word) { return text.find(word) != std::string_view::npos; });
}

void AddKindOf(const Value& value, UnseenContents& contents) {
  const bool is_number = value.kind == Value::Kind::kNumber;
  contents.numbers |= is_number;
  contents.symbols |= is_number && (value.withheld || value.is_character || !value.type.empty() ||
                                    !value.label.empty());
  contents.truths |= value.kind == Value::Kind::kBool;
  contents.text |= value.kind == Value::Kind::kText;
  contents.anything |=
      !is_number && value.kind != Value::Kind::kBool && value.kind != Value::Kind::kText;
}

// The elements after a sample are of its kinds, unless their type has alternatives.
UnseenContents RestOf(const Value& container) {
  UnseenContents contents;
  contents.anything =
      container.parts.empty() ||
      HasAnyOf(container.type, {"variant", "any", "expected", "optional", "*", "_ptr"});
  for (const Value& element : container.parts) AddKindOf(element, contents);
  return contents;
}

std::optional<Unseen> UnseenOfText(std::string_view text, bool is_clipped, bool is_escaped) {
  const size_t withheld = text.find(trace::kRedactedMarker);
  if (!is_clipped && withheld == std::string_view::npos) return std::nullopt;
  return Unseen{is_clipped ? Reason::kClipped : Reason::kWithheld,
                {.text = true, .start = is_escaped ? "" : text.substr(0, withheld)}};
}

// If the guess is wrong, text ends at its NUL, an array goes on, a union holds another member, and
// an output was an input.
UnseenContents BehindGuess(const Value& value) {
  if (value.kind == Value::Kind::kSequence) return RestOf(value);
  if (value.kind == Value::Kind::kObject) return {.anything = true};
  if (value.kind != Value::Kind::kText || value.escaped) return {.text = true};
  const size_t end = std::min(value.text.find('\0'), value.text.find(trace::kRedactedMarker));
  return {.text = true, .start = std::string_view(value.text).substr(0, end)};
}

// Of the value itself, and not of its parts.
std::optional<Unseen> UnseenOf(const Value& value) {
  constexpr Unseen kAnything = {Reason::kBeyondCapture, {.anything = true}};
  if (value.freed || value.destroyed) return std::nullopt;
  if (value.withheld) {
    Unseen unseen = {Reason::kWithheld, {}};
    AddKindOf(value, unseen.contents);
    return unseen;
  }
  if (value.guessed) return Unseen{Reason::kGuessed, BehindGuess(value)};
  switch (value.kind) {
    case Value::Kind::kUnread:  // With a reason, there was no value to read.
      return value.text.empty() ? std::optional(kAnything) : std::nullopt;
    case Value::Kind::kFormatted:
      // A `void*` or a function pointer is all in its address, unless it is looked through.
      if (value.pointer && value.pointer->step == 0) return std::nullopt;
      if (value.text.starts_with("0x")) return kAnything;
      [[fallthrough]];
    case Value::Kind::kText:
      return UnseenOfText(value.text, value.clipped, value.escaped);
    case Value::Kind::kObject:
      return value.clipped || !value.has_parts ? std::optional(kAnything) : std::nullopt;
    case Value::Kind::kSequence:
    case Value::Kind::kMap:
      if (!value.clipped && (value.has_parts || value.length == 0)) return std::nullopt;
      return Unseen{Reason::kBeyondCapture, RestOf(value)};
    default:
      return std::nullopt;
  }
}

// Of a pointer into an array whose length is not known, one element is captured.
std::optional<Unseen> NeighboursOf(const Value& pointer) {
  if (pointer.kind == Value::Kind::kNone || pointer.kind == Value::Kind::kUnread ||
      pointer.kind == Value::Kind::kText || IsArray(pointer))
    return std::nullopt;
  Unseen unseen = {Reason::kBeyondCapture, {}};
  AddKindOf(pointer, unseen.contents);
  return unseen;
}

class EventSearch {
 public:
  using Test = absl::FunctionRef<bool(const UnseenContents&, const trace::Event&)>;

  EventSearch(const trace::Event& event, const std::set<std::string>& walked, Test could_match)
      : event_(event), walked_(walked), could_match_(could_match) {}

  std::optional<UnseenValue> Run() && {
    const trace::Payload& payload = event_.payload;
    if (payload.bindings_unread ||
        (event_.kind == trace::EventKind::kCall && walked_.contains("*")))
      Offer(Unseen{Reason::kBeyondCapture, {.anything = true}}, "an argument");
    for (const auto* values : {&payload.bindings, &payload.deltas, &payload.known}) {
      for (const Value& value : *values) {
        Visit(value, value.name);
        if (walked_.contains(value.name)) Offer(NeighboursOf(value), value.name + "[...]");
      }
    }
    if (payload.result) Visit(*payload.result, "result");
    if (const std::optional<trace::Exception>& thrown = payload.exception) {
      Offer(thrown->message ? UnseenOfText(*thrown->message, thrown->clipped, thrown->escaped)
                            : Unseen{Reason::kBeyondCapture, {.text = true}},
            "the message");
    }
    return std::move(found_);
  }

 private:
  void Offer(const std::optional<Unseen>& unseen, const std::string& place) {
    if (!found_ && unseen && could_match_(unseen->contents, event_))
      found_ = {event_.id, "", place, unseen->reason};
  }

  void Visit(const Value& value, const std::string& place) {
    Offer(UnseenOf(value), place);
    for (const Value& part : value.parts) {
      if (found_) return;
      const bool is_field = value.kind == Value::Kind::kObject;
      const std::string inner = place + (is_field ? "." + part.name : "[...]");
      Visit(part, inner);
      if (!is_field || !walked_.contains("." + part.name)) continue;
      const bool has_length = IsArray(part) || (part.kind == Value::Kind::kText && part.length);
      Offer(has_length ? Unseen{Reason::kBeyondCapture, BehindGuess(part)} : NeighboursOf(part),
            inner + "[...]");
    }
  }

  const trace::Event& event_;
  const std::set<std::string>& walked_;
  Test could_match_;
  std::optional<UnseenValue> found_;
};

}  // namespace

std::set<std::string> NamesMarked(Recording& recording, int64_t code_id, std::string_view mark) {
  const std::string family =
      recording.language().FamilyName(recording.reader().CodeOf(code_id).qualname);
  std::set<std::string> names;
  for (const std::string& name : recording.header().fields_used.Of(family)) {
    if (name.ends_with(mark)) names.insert(name.substr(0, name.size() - mark.size()));
  }
  return names;
}

LooselyCountedFields::LooselyCountedFields(const RunHeader& run) {
  for (const std::string& word : run.fields_used.OfAll()) {
    if (word.starts_with('.')) names_.insert(word.substr(1, word.find('[') - 1));
  }
}

bool LooselyCountedFields::AreOnTheWay(const std::string& root, Steps steps) const {
  return names_.contains(root) ||
         std::ranges::any_of(steps, [&](const auto& step) { return names_.contains(step.text); });
}

std::optional<Shortfall> FindUnseenValue(
    Recording& recording, const Scope& scope, const UnseenSearch& search,
    absl::FunctionRef<bool(const UnseenContents&, const trace::Event&)> could_match) {
  if (!lang::DialectOf(recording.language()).HasPlaces()) return std::nullopt;
  EventScan scan(recording.reader(),
                 {.first_id = std::max(scope.first_event_id(), search.after + 1),
                  .last_id = scope.last_event_id(),
                  .code_ids = scope.code_ids(),
                  .columns = EventFilter::kBrief});
  std::map<int64_t, std::set<std::string>> walked_by_code;
  while (scan.Next()) {
    const auto [walked, is_new] = walked_by_code.try_emplace(scan.code_id().value_or(0));
    if (is_new && scan.code_id()) walked->second = NamesMarked(recording, walked->first, "[]");
    const bool may_lack_parts = !walked->second.empty() || trace::MayLackParts(scan.Json());
    const bool is_exception = TraitsOf(scan.kind()).is_exception;
    if ((search.kind && *search.kind != EnumName(scan.kind())) ||
        (is_exception && !search.with_exceptions) || !may_lack_parts ||
        !scope.HasEvent(scan.thread_id(), scan.id())) {
      continue;
    }
    const trace::Event event = {.id = scan.id(),
                                .kind = scan.kind(),
                                .frame_id = scan.frame_id(),
                                .code_id = scan.code_id(),
                                .line = {},
                                .task_id = {},
                                .payload = scan.Decode()};
    Shortfall shortfall;
    shortfall.unseen = EventSearch(event, walked->second, could_match).Run();
    if (!shortfall.unseen) continue;
    shortfall.unseen->qualname = QualnameOf(recording.reader(), event);
    return shortfall;
  }
  return std::nullopt;
}

}  // namespace sensorium::query
