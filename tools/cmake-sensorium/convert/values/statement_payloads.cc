// A statement's row has what it assigned, and the variables that the runtime found changed. The
// frame keeps each variable's last reading, and a payload says only what is new: `deltas` for the
// assigned places and then the observed ones, and `known` for a variable that is read for the first
// time. So a reader gets a frame's state by applying its payloads in order.
//
// Some values come in rows of their own before their statement's, because they may be gone by its
// end; they wait here until then. If statements are missing before a row, all that was known is
// forgotten and the payload says `after_gap`.
#include "tools/cmake-sensorium/convert/values/statement_payloads.h"

#include <algorithm>
#include <span>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "query/base/json_reader.h"
#include "tools/cmake-sensorium/convert/values/scalar_text.h"

namespace sensorium::convert {
namespace {

using trace::NameJudgement;
using Kind = DecodedValue::Kind;

constexpr char kUnspelled[] = "(...)";
constexpr size_t kLongestKey = 60;

bool Uses(const StatementPlan& statement, abi::CellId id, abi::CellUse how) {
  return std::ranges::any_of(statement.uses,
                             [&](const abi::Use& use) { return use.cell == id && use.use == how; });
}

void MarkUninitialised(std::vector<DecodedValue>& object, const std::string& fields) {
  for (size_t index = 1; index < object.size(); index += object[index].extent) {
    DecodedValue& held = object[index];
    if (held.field != nullptr && absl::StrContains(fields, " " + held.field->name + " ")) {
      held = {.kind = Kind::kUninitialised,
              .extent = held.extent,
              .field = held.field,
              .text = {},
              .captured = {}};
    }
  }
}

bool IsVariable(const CellPlan& cell) { return cell.layout.kind < abi::CellKind::kPlace; }

}  // namespace

void StatementPayloads::ReadEntries(FocusedFrame& frame, ByteReader reader) {
  entries_.clear();
  written_.clear();
  while (!reader.rest().empty()) {
    const auto head = reader.Take<abi::CellEntry>();
    std::string_view capture = TakeCapture(reader);
    if (!reader.ok() || head.cell >= frame.plan.cells.size()) {
      ++unreadable_rows_;
      return;
    }
    if (std::optional<std::string> written = frame.variables.Written(head.cell, capture))
      capture = written_.emplace_back(*std::move(written));
    frame.addresses[head.cell] = head.address;
    entries_.push_back({head.cell, head.is_assigned != 0, capture});
  }
}

void StatementPayloads::AddEarlyValue(FocusedFrame& frame, std::string_view body) {
  ReadEntries(frame, ByteReader(body));
  for (const Entry& entry : entries_) {
    if (frame.return_site && !entry.is_assigned && IsVariable(frame.plan.cells[entry.id])) {
      frame.after_return.push_back({entry.id, std::string(entry.capture), "", json_.HeapTime()});
      continue;
    }
    if (!frame.plan.cells[entry.id].unset_fields.empty()) {
      frame.variables.Bind(entry.id) = {entry.id, std::string(entry.capture), true, true};
      continue;
    }
    // Only a statement's last write to a place is kept, also from a loop inside a macro.
    std::string place = entry.is_assigned ? PlaceOf(frame, entry.id) : "";
    std::erase_if(frame.early, [&](const auto& earlier) {
      return earlier.id == entry.id || (!place.empty() && earlier.place == place);
    });
    frame.early.push_back(
        {entry.id, std::string(entry.capture), std::move(place), json_.HeapTime()});
  }
}

void StatementPayloads::PutStatement(FocusedFrame& frame, const StatementPlan& statement,
                                     bool outcome, std::string_view body) {
  ByteReader reader(body);
  const auto completed = reader.Take<uint32_t>();
  if (std::exchange(frame.completed, completed) + 1 != completed) {
    frame.variables.Forget();
    json_.PutTrue("after_gap");
  }
  frame.return_site.reset();
  frame.after_return.clear();
  frame.variables.EnterScope(statement.layout.scope);
  ReadEntries(frame, reader);
  PutKnown(frame, statement);

  places_.clear();
  json_.Open("deltas");
  for (const FocusedFrame::EarlyValue& early : frame.early) {
    const auto is_later_reading = [&](const Entry& entry) {
      return entry.is_assigned && PlaceOf(frame, entry.id) == early.place;
    };
    if (Uses(statement, early.id, abi::CellUse::kAssigned) &&
        std::ranges::none_of(entries_, is_later_reading))
      PutEarly(frame, early);
  }
  for (const Entry& entry : entries_) {
    if (entry.is_assigned) PutAssigned(frame, entry);
  }
  const size_t assigned = places_.size();
  for (const Entry& entry : entries_) {
    if (!entry.is_assigned && !entry.is_told) PutObserved(frame, entry);
  }
  PutRestored(frame, statement);
  json_.Close();
  if (statement.layout.kind == abi::StatementKind::kCondition) PutCondition(frame, statement);
  frame.early.clear();

  json_.PutList("observed", std::span(places_).subspan(assigned));
  json_.PutList("unbound", frame.variables.unbound());
  json_.PutList("shadows", frame.variables.shadows());
  if ((statement.layout.flags & abi::kHasOutcome) != 0)
    json_.PutJson("outcome", outcome ? "true" : "false");
}

void StatementPayloads::PutReturn(FocusedFrame& frame) {
  if (!frame.return_site) return;
  json_.PutNumber("site", *frame.return_site);
  std::erase_if(frame.early, [](const auto& early) { return early.place.empty(); });
  if (frame.early.empty() && frame.after_return.empty()) return;
  places_.clear();
  json_.Open("deltas");
  for (const FocusedFrame::EarlyValue& early : frame.early) PutEarly(frame, early);
  const size_t assigned = places_.size();
  for (const FocusedFrame::EarlyValue& late : frame.after_return) {
    if (frame.variables.Find(late.id) != nullptr)
      json_.AsReadAt(late.read_at, [&] { PutObserved(frame, {late.id, false, late.capture}); });
  }
  json_.Close();
  json_.PutList("observed", std::span(places_).subspan(assigned));
}

void StatementPayloads::PutCondition(const FocusedFrame& frame, const StatementPlan& statement) {
  if (const std::string& text = TextOf(statement); !text.empty()) {
    json_.Open("text");
    json_.Put("k", "str");
    json_.PutMessage("v", text);
    json_.Close();
  }
  bool is_open = false;
  for (const FocusedFrame::EarlyValue& early : frame.early) {
    const CellPlan& cell = frame.plan.cells[early.id];
    // One from a condition that an exception left is not this one's.
    if ((cell.layout.flags & abi::kIsOperand) == 0 ||
        cell.layout.offset != &statement - frame.plan.statements.data())
      continue;
    if (!std::exchange(is_open, true)) json_.Open("operands");
    json_.AsReadAt(early.read_at, [&] {
      json_.PutValue(cell.value.name, DecodeCapture(cell.value, early.capture, values_),
                     cell.value.judgement);
    });
  }
  if (is_open) json_.Close();
}

// What a secret is compared with is a secret too, so a condition that names one loses its literals.
const std::string& StatementPayloads::TextOf(const StatementPlan& statement) {
  const auto [known, is_new] = texts_.try_emplace(&statement);
  std::string& text = known->second;
  if (!is_new) return text;
  text = JsonReader().Parse(statement.detail)["text"].Text().value_or("");
  text = redactor_.RedactExpression(text).value_or(text);
  return text;
}

// A variable that is read for the first time has not changed, unless a call was given it.
void StatementPayloads::PutKnown(FocusedFrame& frame, const StatementPlan& statement) {
  FrameVariables& variables = frame.variables;
  for (Entry& entry : entries_) {
    if (entry.is_assigned || !IsVariable(frame.plan.cells[entry.id])) continue;
    FrameVariables::Variable* variable = variables.Find(entry.id);
    const bool is_news = variable == nullptr &&
                         !Uses(statement, entry.id, abi::CellUse::kHandedOver) &&
                         std::ranges::count(entries_, entry.id, &Entry::id) == 1;
    if (!is_news && !(variables.IsHidden(entry.id) &&
                      (variable == nullptr || variable->capture != entry.capture)))
      continue;
    if (variable == nullptr) variable = &variables.Bind(entry.id);
    variable->capture = entry.capture;
    variable->is_untold = entry.is_told = true;
  }
  bool is_open = false;
  for (FrameVariables::Variable& variable : variables.variables()) {
    if (!variable.is_untold || variables.IsHidden(variable.id)) continue;
    if (!std::exchange(is_open, true)) json_.Open("known");
    const CellPlan& cell = frame.plan.cells[variable.id];
    DecodeCapture(cell.value, variable.capture, values_, frame.addresses[variable.id]);
    if (variable.is_unbuilt) MarkUninitialised(values_, cell.unset_fields);
    json_.PutValue(cell.value.name, values_.front(), cell.value.judgement);
    variable.is_untold = variable.is_unbuilt = false;
  }
  if (is_open) json_.Close();
}

void StatementPayloads::PutAssigned(FocusedFrame& frame, const Entry& entry) {
  const CellPlan& cell = frame.plan.cells[entry.id];
  if (!IsVariable(cell)) return PutPlace(frame, entry.id, PlaceOf(frame, entry.id), entry.capture);
  FrameVariables::Variable* variable = frame.variables.Find(entry.id);
  if (variable == nullptr) variable = &frame.variables.Bind(entry.id);
  variable->capture = entry.capture;
  variable->is_untold = frame.variables.IsHidden(entry.id);
  if (!variable->is_untold) PutPlace(frame, entry.id, cell.value.name, entry.capture);
}

void StatementPayloads::PutObserved(FocusedFrame& frame, const Entry& entry) {
  const CellPlan& cell = frame.plan.cells[entry.id];
  if (!IsVariable(cell)) return;
  FrameVariables::Variable* variable = frame.variables.Find(entry.id);
  if (variable == nullptr) return PutAssigned(frame, entry);
  bool is_stale = false;
  changes_.Find(
      cell.value, variable->capture, entry.capture,
      [&](std::string_view place, const DecodedValue& value, NameJudgement judgement) {
        const auto early = std::ranges::find(frame.early, place, &FocusedFrame::EarlyValue::place);
        is_stale |= early != frame.early.end() && !value.captured.ends_with(early->capture);
        PutDelta(place, value, judgement);
      },
      frame.addresses[entry.id]);
  // A place that was read early may have changed again, and a row can name it only once.
  if (is_stale) PutPlace(frame, entry.id, cell.value.name, entry.capture);
  variable->capture = entry.capture;
}

// A place that was read early and then got its old value back leaves its variable unchanged.
void StatementPayloads::PutRestored(FocusedFrame& frame, const StatementPlan& statement) {
  for (const FocusedFrame::EarlyValue& early : frame.early) {
    for (const FrameVariables::Variable& variable : frame.variables.variables()) {
      const CellPlan& cell = frame.plan.cells[variable.id];
      if (!absl::StrContains(early.place, cell.value.name) ||
          frame.variables.IsHidden(variable.id) ||
          Uses(statement, variable.id, abi::CellUse::kFreed))
        continue;
      const DecodedValue* part = PartAt(DecodeCapture(cell.value, variable.capture, values_),
                                        cell.value.name, early.place);
      if (part != nullptr && part->kind == Kind::kScalar &&
          !part->captured.ends_with(early.capture))
        PutPlace(frame, variable.id, cell.value.name, variable.capture);
    }
  }
}

void StatementPayloads::PutEarly(const FocusedFrame& frame, const FocusedFrame::EarlyValue& early) {
  json_.AsReadAt(early.read_at, [&] { PutPlace(frame, early.id, early.place, early.capture); });
}

void StatementPayloads::PutPlace(const FocusedFrame& frame, abi::CellId id,
                                 const std::string& place, std::string_view capture) {
  const CellPlan& cell = frame.plan.cells[id];
  NameJudgement judgement = cell.value.judgement;
  if (const size_t key = place.rfind("[\""); key != std::string::npos) {
    judgement = std::max(judgement, redactor_.JudgeName(place.substr(key)));
  }
  const DecodedValue& value = DecodeCapture(cell.value, capture, values_, frame.addresses[id]);
  if (cell.bit_field.empty()) return PutDelta(place, value, judgement);
  for (const DecodedValue* inner = value.begin(); inner != value.end(); inner = inner->end()) {
    if (inner->field != nullptr && inner->field->name == cell.bit_field)
      return PutDelta(place, *inner, judgement);
  }
  PutDelta(place, {}, judgement);
}

void StatementPayloads::PutDelta(std::string_view place, const DecodedValue& value,
                                 NameJudgement judgement) {
  if (std::ranges::find(places_, place) != places_.end()) return;
  places_.emplace_back(place);
  json_.PutValue(place, value, judgement);
}

std::string StatementPayloads::PlaceOf(const FocusedFrame& frame, abi::CellId id) {
  std::string place = frame.plan.cells[id].value.name;
  size_t hole = 0;
  for (abi::CellId index = id + 1; (hole = place.find(abi::kIndexHole, hole)) != std::string::npos;
       ++index) {
    const auto read = std::ranges::find(frame.early, index, &FocusedFrame::EarlyValue::id);
    place.replace(hole, 1,
                  read == frame.early.end()
                      ? kUnspelled
                      : IndexText(frame.plan.cells[index].value, read->capture));
  }
  return place;
}

std::string StatementPayloads::IndexText(const NamedPlan& index, std::string_view capture) {
  const DecodedValue& value = DecodeCapture(index, capture, values_);
  if (value.kind == Kind::kScalar && index.judgement != NameJudgement::kWithholdAll) {
    const std::string_view enumerator =
        value.type->layout.kind == abi::TypeKind::kEnum ? EnumeratorName(value) : "";
    return enumerator.empty() ? NumberText(value) : std::string(enumerator);
  }
  const bool is_short_text =
      value.kind == Kind::kText && value.number == value.text.size() && value.number <= kLongestKey;
  if (!is_short_text || trace::WithholdsText(index.judgement, value.text)) return kUnspelled;
  return absl::StrCat("\"", absl::Utf8SafeCEscape(json_.Scrubbed(value.text)), "\"");
}

}  // namespace sensorium::convert
