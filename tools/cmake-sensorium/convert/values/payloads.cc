#include "tools/cmake-sensorium/convert/values/payloads.h"

#include <algorithm>

#include "tools/cmake-sensorium/convert/values/outputs.h"

namespace sensorium::convert {

using trace::NameJudgement;
using Kind = DecodedValue::Kind;

namespace {

// Not an error that a getter hands out by reference, or one inside an optional.
bool IsError(const DecodedValue& result, const TypePlan& declared) {
  if (result.type != &declared) return false;
  return result.kind == Kind::kLabelled ||
         (result.number != 0 &&
          (result.kind == Kind::kStatus ||
           (result.kind == Kind::kErrorCode && declared.name == "std::error_code")));
}

}  // namespace

void Payloads::PutCapturedArguments(const FunctionPlan& function, std::string_view captures,
                                    std::string_view entry) {
  ByteReader before(entry.empty() ? captures : entry);
  ByteReader now(captures);
  json_.Open("args");
  for (const NamedPlan& parameter : function.parameters) {
    const std::string_view was = TakeCapture(before);
    const std::string_view is = TakeCapture(now);
    const std::string written = IsOutputBuffer(is) ? WrittenPart(parameter, was, is, false) : "";
    DecodeCapture(parameter, written.empty() ? is : written, values_);
    if (written.empty()) HideUnwritten(parameter, was, values_);
    json_.PutValue(parameter.name, values_.front(), parameter.judgement);
  }
  json_.Close();
}

void Payloads::FindChanges(const NamedPlan& parameter, std::string_view was, std::string_view is,
                           Changes::Report report) {
  if (IsOutputBuffer(is))
    return changes_.Find(parameter, was, WrittenPart(parameter, was, is, true), report);
  const bool is_output_range = (parameter.slot_flags & abi::kIsOutput) != 0 &&
                               is.starts_with(static_cast<char>(abi::Tag::kRange));
  if (!is_output_range || was == is) return changes_.Find(parameter, was, is, report);
  DecodeCapture(parameter, is, values_);
  HideUnwritten(parameter, was, values_);
  report(parameter.name, values_.front(), parameter.judgement);
}

void Payloads::PutArgumentWords(const FunctionPlan& function, std::string_view words) {
  // With too many arguments, the last word was the address of the rest.
  const size_t known = function.parameters.size() > abi::kWords ? abi::kWords - 1 : abi::kWords;
  ByteReader reader(words.substr(0, known * sizeof(uint64_t)));
  bool any_unread = false;
  json_.Open("args");
  for (const NamedPlan& parameter : function.parameters) {
    DecodeWord(parameter, reader.Take<uint64_t>(), values_);
    DecodedValue& value = values_.front();
    if (!reader.ok()) value = {};
    if (function.role == abi::Role::kConstructor && (parameter.slot_flags & abi::kIsThis) != 0) {
      value.kind = Kind::kUninitialised;
    }
    any_unread |= value.kind == Kind::kUnread;
    json_.PutValue(parameter.name, value, parameter.judgement);
  }
  json_.Close();
  if (any_unread) json_.PutJson("unread", R"(["locals"])");
}

bool Payloads::PutCapturedResults(const FunctionPlan& function, std::string_view entry,
                                  std::string_view exit) {
  ByteReader before(entry);
  ByteReader after(exit);
  bool is_error = false;
  if (const NamedPlan& result = function.result; result.type != nullptr) {
    const DecodedValue& value = DecodeCapture(result, TakeCapture(after), values_);
    json_.PutValue("value", value, result.judgement);
    is_error = IsError(value, *result.type);
  }
  bool has_changes = false;
  const auto put_change = [&](std::string_view place, const DecodedValue& value,
                              NameJudgement judgement) {
    if (!std::exchange(has_changes, true)) json_.Open("out");
    json_.PutValue(place, value, judgement);
  };
  for (const NamedPlan& parameter : function.parameters) {
    const std::string_view was = TakeCapture(before);
    if ((parameter.slot_flags & abi::kIsOut) == 0) continue;
    const std::string_view is = TakeCapture(after);
    // What a destructor leaves is no output: it only tells that object from a later one.
    if (function.role == abi::Role::kDestructor) break;
    if (before.ok() && after.ok()) FindChanges(parameter, was, is, put_change);
  }
  if (has_changes) json_.Close();
  return is_error;
}

void Payloads::PutResultWord(const FunctionPlan& function, std::optional<uint64_t> word) {
  if (const NamedPlan& result = function.result; result.type != nullptr) {
    json_.PutValue("value", word ? DecodeWord(result, *word, values_) : DecodedValue{},
                   result.judgement);
  }
}

const DecodedValue* Payloads::ObjectLeftBy(const FunctionPlan& destructor, std::string_view exit) {
  ByteReader reader(exit);
  const std::string_view capture = TakeCapture(reader);
  if (!reader.ok() || destructor.parameters.empty()) return nullptr;
  return &DecodeCapture(destructor.parameters.front(), capture, values_);
}

uint64_t Payloads::ObjectIn(std::string_view captures_or_words, bool is_captured) {
  ByteReader reader(captures_or_words);
  if (is_captured) {
    reader = ByteReader(TakeCapture(reader));
    reader.Take<abi::Tag>();
  }
  return reader.Take<uint64_t>();
}

}  // namespace sensorium::convert
