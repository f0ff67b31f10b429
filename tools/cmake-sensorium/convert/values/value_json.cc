#include "tools/cmake-sensorium/convert/values/value_json.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "query/base/utf8.h"
#include "query/trace/qualname.h"
#include "tools/cmake-sensorium/convert/values/scalar_text.h"

namespace sensorium::convert {

using abi::TypeKind;
using trace::NameJudgement;
using Kind = DecodedValue::Kind;

namespace {

// A predicate would take a pointer to zero for null, and a pointer to an object for the object. Of
// `this` and of fields it knows better, and they are most of a trace.
bool MayPassForNoPointer(const DecodedValue& value, NameJudgement judgement, std::string_view key) {
  switch (value.kind) {
    case Kind::kObject:
      return value.field == nullptr && key != "this";
    case Kind::kScalar:
      return value.number == 0 || value.type->layout.kind == TypeKind::kFloat;
    case Kind::kText:
      return value.number == 0 && !trace::WithholdsText(judgement, "");
    default:
      return value.kind == Kind::kContainer || value.kind == Kind::kNull ||
             value.kind == Kind::kEmpty;
  }
}

// A copy that nobody points at has no identity, unless its whole life can be seen.
bool IsPointedAtObject(const DecodedValue& value) {
  return (value.kind == Kind::kObject ||
          (value.kind == Kind::kUninitialised && value.type != nullptr)) &&
         value.indirection != DecodedValue::Indirection::kDirect;
}

// A copy that was stored before this was known has escapes for the bytes that are not UTF-8.
void RememberText(std::string_view text, const trace::Redactor& redactor) {
  redactor.Remember(text);
  if (!IsUtf8(text)) redactor.Remember(Escaped(trace::SpreadPartOf(text)));
}

bool HoldsBytes(const DecodedValue& value) {
  return value.kind == Kind::kContainer && value.type->layout.mapped == 0 &&
         value.type->element != nullptr && value.type->element->layout.size == 1;
}

std::string BytesIn(const DecodedValue& container) {
  std::string bytes;
  for (const DecodedValue* inner = container.begin(); inner != container.end();
       inner = inner->end())
    bytes += static_cast<char>(inner->number);
  return bytes;
}

// What lies in a value that is withheld whole is a secret too, but for a map's keys.
void RememberTextsIn(const DecodedValue& value, const trace::Redactor& redactor) {
  if (value.kind == Kind::kText) {
    const uint32_t stride = value.type->layout.stride;
    return RememberText(stride == 1 ? value.text : FromWideText(value.text, stride), redactor);
  }
  if (HoldsBytes(value)) return RememberText(BytesIn(value), redactor);
  const bool is_map = value.kind == Kind::kContainer && value.type->layout.mapped != 0;
  bool is_key = is_map;
  for (const DecodedValue* inner = value.begin(); inner != value.end(); inner = inner->end()) {
    if (!is_key) RememberTextsIn(*inner, redactor);
    is_key = is_map && !is_key;
  }
}

}  // namespace

void ValueJson::Begin() {
  json_.Clear();
  json_.StartObject();
}

std::string_view ValueJson::End() {
  json_.EndObject();
  return json_.text();
}

std::string ValueJson::Scrubbed(std::string_view bytes) {
  const std::optional<std::string> redacted = redactor_.RedactContent(bytes);
  if (redacted) ++totals_.redacted;
  return AsUtf8(redacted ? *redacted : bytes);
}

void ValueJson::PutMessage(std::string_view key, std::string_view bytes) {
  const std::optional<std::string> redacted = redactor_.RedactContent(bytes);
  if (redacted) bytes = *redacted;
  if (IsUtf8(bytes)) {
    Put(key, bytes);
  } else {
    Put(key, Escaped(bytes));
    PutTrue("escaped");
  }
  if (redacted) PutRedacted("content", std::nullopt);
}

void ValueJson::PutRedacted(std::string_view by, const std::optional<std::string>& digest) {
  ++totals_.redacted;
  Open("redacted");
  Put("by", by);
  digest ? Put("digest", *digest) : PutJson("digest", "null");
  Close();
}

void ValueJson::PutWithheld(std::string_view key, std::optional<std::string_view> text) {
  Put(key, trace::kRedactedMarker);
  PutRedacted("name", text ? redactor_.Digest(*text) : std::nullopt);
}

void ValueJson::Write(const DecodedValue& value, NameJudgement judgement, std::string_view key) {
  Target target;
  if ((value.address | value.elements) != 0) {
    if (const Heap::Freeing freeing = heap_.FreeUnder(value, read_at_); freeing.row != 0)
      return WriteFreed(value, freeing);
    if (const auto end = stack_ != nullptr ? stack_->Follow(value) : std::nullopt)
      return WriteInFinishedFrame(value, *end);
  }
  if (IsPointedAtObject(value)) target.object = objects_.Identify(value);
  if (value.address != 0 && value.kind != Kind::kUninitialised) {
    target.interior = objects_.Enclosing(value.pointee, value.address);
    // What was read during a statement may have been destroyed only by the rest of it.
    if (const std::optional<LifeEnd> end = target.destroyed(); end && read_at_ == UINT64_MAX)
      return WriteEnded(value, target, /*is_at_address=*/true, *end, 0);
  }
  json_.StartObject();
  const uint64_t outer_base = parts_base_;
  if (has_addresses_) parts_base_ = PutAddresses(value);
  WriteContent(value, target, judgement);
  parts_base_ = outer_base;
  if (value.is_held && judgement != NameJudgement::kWithholdAll &&
      MayPassForNoPointer(value, judgement, key)) {
    PutTrue("held");
  }
  if (value.pointer != 0 &&
      (value.kind != Kind::kObject || (value.was_followed && key != "this"))) {
    PutPointer(value);
  }
  if (value.is_stale) PutTrue("stale");
  if (value.is_guessed && value.kind != Kind::kUnreadable) PutTrue("guessed");
  if (value.is_rvalue && value.kind == Kind::kObject) PutTrue("rvalue");
  PutEnclosing(target);
  json_.EndObject();
}

void ValueJson::WriteContent(const DecodedValue& value, const Target& target,
                             NameJudgement judgement) {
  const bool withhold_all = judgement == NameJudgement::kWithholdAll;
  switch (value.kind) {
    case Kind::kUnread:
    case Kind::kUnreadable:
    case Kind::kUninitialised:
    case Kind::kOutput:
      Put("k", "unread");
      if (value.kind == Kind::kUnreadable) Put("why", "unreadable");
      if (value.kind == Kind::kOutput) Put("why", "output");
      if (value.kind == Kind::kUninitialised) Put("why", "uninitialised");
      if (value.kind == Kind::kUninitialised && value.type != nullptr) PutIdentity(value, target);
      break;
    case Kind::kNull:
    case Kind::kEmpty:
      Put("k", "none");
      if (value.kind == Kind::kEmpty) Put("text", value.text);
      break;
    case Kind::kAddress:
      WriteDebugText(absl::StrCat("0x", absl::Hex(static_cast<uint64_t>(value.number))),
                     withhold_all);
      break;
    case Kind::kErrorCode:
      WriteDebugText(ErrorCodeText(value), withhold_all);
      break;
    case Kind::kScalar:
      WriteScalar(value, withhold_all);
      break;
    case Kind::kText:
      WriteText(value, judgement);
      break;
    case Kind::kObject:
    case Kind::kLabelled:
      Put("k", "obj");
      if (value.kind == Kind::kLabelled) Put("type", value.text);
      if (value.kind == Kind::kObject) PutIdentity(value, target);
      WriteFields(value, withhold_all);
      break;
    case Kind::kContainer:
      WriteContainer(value, judgement);
      break;
    case Kind::kStatus:
      WriteStatus(value, withhold_all);
      break;
  }
}

void ValueJson::WriteFreed(const DecodedValue& value, const Heap::Freeing& freeing) {
  // Any further address on the way was itself read from freed memory.
  const bool is_at_address =
      value.address != 0 && heap_.IsFree(value.address) &&
      (value.first_address == value.address || !heap_.IsFree(value.first_address));
  Target target;
  if (is_at_address && IsPointedAtObject(value)) target.object = objects_.Identify(value);
  if (is_at_address) target.interior = objects_.Enclosing(value.pointee, value.address);
  WriteEnded(value, target, is_at_address, freeing.place, freeing.row);
}

void ValueJson::WriteInFinishedFrame(const DecodedValue& value, const LifeEnd& end) {
  const bool is_at_address = DeadAddressUnder(value) == value.address;
  Target target;
  if (is_at_address && IsPointedAtObject(value)) target.object = objects_.IdentifyLast(value);
  if (is_at_address) target.interior = objects_.Enclosing(value.pointee, value.address);
  // A destructor has a line, but may be that of an object which some other call had there.
  const LifeEnd by_destructor = target.destroyed().value_or(LifeEnd());
  const bool is_same = by_destructor.code != nullptr && by_destructor.frame == end.frame;
  WriteEnded(value, target, is_at_address, is_same ? by_destructor : end, 0);
}

// The bytes mean nothing by now, so only what says which they were is written.
void ValueJson::WriteEnded(const DecodedValue& value, const Target& target, bool is_at_address,
                           const LifeEnd& end, int64_t free_row) {
  json_.StartObject();
  if (has_addresses_ && value.indirection != DecodedValue::Indirection::kReference)
    PutAddresses({.own = value.own, .own_size = value.own_size, .text = {}, .captured = {}});
  if (target.object) {
    Put("k", "obj");
    PutIdentity(value, target);
    if (value.is_held) PutTrue("held");
  } else {
    Put("k", "unread");
    Put("why", free_row != 0 ? "freed" : "destroyed");
  }
  if (value.pointer != 0 && (is_at_address || value.pointer == value.first_address))
    PutPointer(value);
  PutEnclosing(target);
  if (free_row == 0 || target.destroyed()) PutTrue("destroyed");
  if (free_row != 0) PutNumber("freed", free_row);
  PutLifeEnd(end);
  json_.EndObject();
}

void ValueJson::PutLifeEnd(const LifeEnd& end) {
  if (end.code == nullptr) return;
  const auto [name, is_new] = short_names_.try_emplace(end.code);
  if (is_new) name->second = trace::WithoutTemplateArguments(end.code->qualname);
  Open("ended");
  Put(end.is_end_of_frame ? "with" : "by", name->second);
  PutNumber("frame", end.frame);
  if (end.line != 0) PutNumber("line", end.line);
  Close();
}

void ValueJson::PutPointer(const DecodedValue& value) {
  PutNumber("ptr", static_cast<int64_t>(value.pointer));
  if (value.step != 1) PutNumber("step", value.step);
}

void ValueJson::PutEnclosing(const Target& target) {
  const std::optional<Objects::Interior>& interior = target.interior;
  if (!interior) return;
  Open("inside");
  Put("type", interior->type->name);
  PutNumber("oid", interior->owner.serial);
  PutNumber("offset", interior->offset);
  Close();
}

void ValueJson::WriteDebugText(std::string_view text, bool withhold) {
  Put("k", "dbg");
  withhold ? PutWithheld("v", text) : PutMessage("v", text);
}

void ValueJson::WriteScalar(const DecodedValue& value, bool withhold) {
  const TypeKind kind = value.type->layout.kind;
  if (kind == TypeKind::kBool) {
    Put("k", "bool");
    return PutJson("v", value.number != 0 ? "true" : "false");
  }
  Put("k", "num");
  const std::string text = NumberText(value);
  if (withhold) redactor_.RememberNumber(text);
  if (withhold || redactor_.IsKnownNumber(text)) return PutWithheld("v", text);
  // Readers take JSON's numbers as doubles, so what a double cannot hold is a string.
  const bool is_number =
      kind != TypeKind::kFloat || std::isfinite(std::strtod(text.c_str(), nullptr));
  is_number ? PutJson("v", text) : Put("v", text);
  if (kind == TypeKind::kChar) PutTrue("char");
  if (!value.text.empty()) Put("unit", value.text);
  if (kind != TypeKind::kEnum) return;
  Put("type", value.type->name);
  enums_.insert(value.type);
  if (const std::string_view name = EnumeratorName(value); !name.empty()) Put("enum", name);
}

void ValueJson::WriteText(const DecodedValue& value, NameJudgement judgement) {
  const uint32_t stride = value.type->layout.stride;
  const bool clipped = value.number > value.text.size() / stride;
  const std::string wide = stride == 1 ? "" : FromWideText(value.text, stride);
  std::string_view text = stride == 1 ? value.text : wide;
  if (clipped && value.text.size() == abi::kMaxTextUnits * stride)
    text = WithoutSplitCharacter(text);
  Put("k", "str");
  if (trace::WithholdsText(judgement, text)) {
    RememberText(text, redactor_);
    return PutWithheld("v", AsUtf8(text));
  }
  PutMessage("v", text);
  if (clipped) {
    ++totals_.clipped;
    PutTrue("trunc");
  }
  if ((clipped || value.is_counted) && value.number != abi::kUnknownLength)
    PutNumber("len", static_cast<int64_t>(value.number));
}

void ValueJson::PutIdentity(const DecodedValue& value, const Target& target) {
  const TypePlan& type = *value.type;
  const auto address = static_cast<uint64_t>(value.number);
  Put("type", type.name);
  if (target.object) return PutNumber("oid", target.object->serial);
  if (type.IsSeenDestroyed()) {
    if (const auto serial = objects_.SerialIfConstructed(type, address)) PutNumber("oid", *serial);
  }
}

void ValueJson::WriteFields(const DecodedValue& value, bool withhold) {
  if (withhold) {
    RememberTextsIn(value, redactor_);
    return PutWithheld("repr", std::nullopt);
  }
  if (value.is_partial) PutTrue("trunc");
  if (!value.was_followed) return;
  Open("fields");
  for (const DecodedValue* inner = value.begin(); inner != value.end(); inner = inner->end()) {
    if (inner->field == nullptr) {
      PutValue("error", *inner, NameJudgement::kKeep);
    } else {
      PutValue(inner->field->name, *inner, inner->field->judgement);
    }
  }
  Close();
}

void ValueJson::WriteContainer(const DecodedValue& value, NameJudgement judgement) {
  const TypePlan& type = *value.type;
  const bool is_map = type.layout.mapped != 0;
  Put("k", is_map ? "map" : "seq");
  // A range is shown as an array of its length.
  type.layout.kind == TypeKind::kPointer
      ? Put("type", absl::StrCat(type.name, "[", static_cast<uint64_t>(value.number), "]"))
      : Put("type", type.name);
  // An array of arrays has the address of its first element, which is not the same object.
  const bool nests = type.layout.kind == TypeKind::kArray && type.element != nullptr &&
                     abi::IsContainer(type.element->layout.kind);
  if (value.address != 0 && !nests) PutNumber("oid", static_cast<int64_t>(value.address));
  value.number == abi::kUnknownLength ? PutJson("len", "null")
                                      : PutNumber("len", static_cast<int64_t>(value.number));
  if (judgement == NameJudgement::kWithholdAll ||
      (HoldsBytes(value) && redactor_.WithholdsBytes(judgement, BytesIn(value)))) {
    RememberTextsIn(value, redactor_);
    return PutRedacted("name", std::nullopt);
  }
  uint64_t shown = 0;
  Key("sample");
  json_.StartArray();
  for (const DecodedValue* inner = value.begin(); inner != value.end();
       inner = inner->end(), ++shown) {
    if (!is_map) {
      Write(*inner, judgement);
      continue;
    }
    const NameJudgement by_key = inner->kind == Kind::kText && inner->type->layout.stride == 1
                                     ? redactor_.JudgeName(inner->text)
                                     : NameJudgement::kKeep;
    json_.StartArray();
    Write(*inner, NameJudgement::kKeep);
    inner = inner->end();
    Write(*inner, std::max(judgement, by_key));
    json_.EndArray();
  }
  json_.EndArray();
  if (shown == value.number) return;
  ++totals_.clipped;
  PutTrue("trunc");
}

void ValueJson::WriteStatus(const DecodedValue& value, bool withhold) {
  const DecodedValue& message = *value.begin();
  const bool has_message = message.kind == Kind::kText && !message.text.empty();
  WriteDebugText(absl::StrCat("Status{", StatusCodeText(value), has_message ? ": " : "",
                              has_message ? AsUtf8(message.text) : "", "}"),
                 withhold);
  if (has_message && message.number > message.text.size() && !withhold) PutTrue("trunc");
}

}  // namespace sensorium::convert
