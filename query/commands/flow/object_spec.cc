// Finds the capture that `flow --object` names.

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "query/base/list.h"
#include "query/base/status.h"
#include "query/commands/flow/flow.h"
#include "query/model/activation.h"
#include "query/model/language/dialect.h"
#include "query/model/language/value_text.h"
#include "query/model/sites.h"
#include "query/model/state/frame_state.h"
#include "query/model/tables/scans.h"

namespace sensorium::query {
namespace {

using trace::Value;

constexpr size_t kOtherCallsListed = 5;
constexpr size_t kNamesListed = 20;

struct ObjectSpec {
  std::string text;
  std::optional<int64_t> event_id;
  std::string qualname;
  std::string name;
};

absl::StatusOr<ObjectSpec> ParseObjectSpec(const std::string& text) {
  const std::vector<size_t> colons = LoneColons(text);
  if (colons.empty() || colons.back() == 0 || colons.back() + 1 == text.size()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "--object '", text, "' is malformed; write eN:name or qualname:name, such as e12:this"));
  }
  ObjectSpec spec = {text, std::nullopt, text.substr(0, colons.back()),
                     text.substr(colons.back() + 1)};
  if (const auto id = ParseId(spec.qualname, 'e'); id.ok()) spec.event_id = *id;
  return spec;
}

std::set<int64_t> CodeNamed(Recording& recording, const std::string& qualname) {
  std::set<int64_t> ids;
  for (const auto& [id, code] : recording.reader().AllCode()) {
    if (code.qualname == qualname || recording.language().FamilyName(code.qualname) == qualname) {
      ids.insert(id);
    }
  }
  return ids;
}

void FindFirstCall(Recording& recording, Scope scope, const ObjectSpec& spec,
                   ObjectOrigin& origin) {
  scope.SelectCode(CodeNamed(recording, spec.qualname));
  for (EventScan scan(recording.reader(), {.first_id = scope.first_event_id(),
                                           .last_id = scope.last_event_id(),
                                           .kinds = {trace::EventKind::kCall},
                                           .code_ids = scope.code_ids(),
                                           .columns = EventFilter::kThread});
       scan.Next();) {
    if (!scope.HasEvent(scan.thread_id(), scan.id())) continue;
    if (origin.calls++ == 0) {
      origin.event_id = scan.id();
    } else if (origin.other_calls.size() < kOtherCallsListed) {
      origin.other_calls.push_back(scan.id());
    }
  }
  if (origin.calls > 0) return;
  origin.shortfall = scope.FindShortfall();
  origin.not_found = absl::StrCat("no stored call of '", spec.qualname, "'");
  if (scope.code_ids() == std::set<int64_t>()) {
    absl::StrAppend(&origin.not_found, "; give a whole name, such as: ",
                    text::ShortList(ListSites(recording, spec.qualname, false), kNamesListed));
  }
}

// With the result of the event's activation as `return`.
std::vector<Value> CapturesAt(trace::Reader& reader, const trace::Event& event) {
  std::vector<Value> captures = event.payload.bindings;
  for (const auto* more : {&event.payload.known, &event.payload.deltas}) {
    captures.insert(captures.end(), more->begin(), more->end());
  }
  std::optional<Value> result = event.payload.result;
  if (const auto frame = result ? std::nullopt : FrameOfEvent(reader, event)) {
    const Activation activation = LoadActivation(reader, *frame);
    if (activation.result) result = activation.result->result;
  }
  if (result) captures.emplace_back(*std::move(result)).name = "return";
  return captures;
}

std::optional<Value> FindNamed(std::vector<Value> captures, const std::string& name,
                               bool has_places) {
  const auto found = std::ranges::find(captures, name, &Value::name);
  if (found != captures.end()) return *found;
  std::optional<Place> place = has_places ? Place::Parse(name) : std::nullopt;
  if (!place) return std::nullopt;
  if (place->root == "result" && std::ranges::count(captures, "result", &Value::name) == 0) {
    place->root = "return";
  }
  const FoldRules rules = {.has_places = true, .names = {place->root}};
  const FrameState state(rules, std::move(captures));
  const Reached reached = state.Find(place->root, place->steps);
  return reached.value != nullptr ? std::optional(reached.Copy()) : std::nullopt;
}

absl::Status CheckIdentity(const lang::Language& language, const ObjectSpec& spec, int64_t event_id,
                           const Value& value) {
  const std::string what =
      absl::StrCat("--object '", spec.text, "': ", spec.name, " at e", event_id);
  if (value.withheld) {
    return absl::InvalidArgumentError(absl::StrCat(
        what, " was redacted by name; record again with SENSORIUM_REDACT_ALLOW=", spec.name));
  }
  if (value.oid) return absl::OkStatus();
  std::string shown;
  AppendValue(language, value, Detail::kBrief, shown);
  return absl::InvalidArgumentError(absl::StrCat(
      what, " is ", shown, value.IsAggregate() ? ", captured as a copy" : ", a primitive",
      " with no identity; follow it with --value"));
}

}  // namespace

absl::StatusOr<ObjectOrigin> FindObject(Recording& recording, const Scope& scope,
                                        const std::string& text) {
  SENSORIUM_ASSIGN(const ObjectSpec spec, ParseObjectSpec(text));
  ObjectOrigin origin;
  origin.event_id = spec.event_id.value_or(0);
  if (!spec.event_id) FindFirstCall(recording, scope, spec, origin);
  if (!origin.not_found.empty()) return origin;
  const std::optional<trace::Event> event = recording.reader().FindEvent(origin.event_id);
  if (!event) {
    origin.not_found = absl::StrCat("no event e", origin.event_id);
    return origin;
  }
  const std::vector<Value> captures = CapturesAt(recording.reader(), *event);
  std::optional<Value> value =
      FindNamed(captures, spec.name, lang::DialectOf(recording.language()).HasPlaces());
  if (!value) {
    const auto names = Mapped(captures, &Value::name);
    origin.not_found = absl::StrCat(
        "'", spec.name, "' was not captured at e", event->id,
        ", which has: ", names.empty() ? "no names" : text::ShortList(names, kNamesListed));
    return origin;
  }
  if (event->payload.untimed && value->kind == Value::Kind::kUnread && !value->oid) {
    origin.not_found = absl::StrCat("'", spec.name, "' was not read at e", event->id);
    origin.shortfall = scope.FindShortfall(1);
    return origin;
  }
  SENSORIUM_TRY(CheckIdentity(recording.language(), spec, event->id, *value));
  origin.object = std::move(value);
  return origin;
}

}  // namespace sensorium::query
