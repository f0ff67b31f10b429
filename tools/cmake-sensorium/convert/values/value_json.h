// Writes decoded values as a trace's JSON. All captured text passes through here, and is redacted
// on the way.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "query/base/json_writer.h"
#include "query/trace/redact/redaction.h"
#include "tools/cmake-sensorium/convert/values/machine_stack.h"
#include "tools/cmake-sensorium/convert/values/objects.h"
#include "tools/cmake-sensorium/convert/values/values.h"

namespace sensorium::convert {

struct CaptureTotals {
  uint64_t clipped = 0;
  uint64_t redacted = 0;
};

class ValueJson {
 public:
  ValueJson(const trace::Redactor& redactor, Objects& objects, const Heap& heap)
      : redactor_(redactor), objects_(objects), heap_(heap) {}

  // A document is one object. The text that End returns lasts until the next Begin.
  void Begin();
  std::string_view End();

  [[gnu::always_inline]] void Key(std::string_view key) { json_.Key(key); }
  void Open(std::string_view key) {
    Key(key);
    json_.StartObject();
  }
  void Close() { json_.EndObject(); }
  // `text` must be UTF-8, and not the program's.
  [[gnu::always_inline]] void Put(std::string_view key, std::string_view text) {
    Key(key);
    json_.String(text);
  }
  void PutNumber(std::string_view key, int64_t number) {
    Key(key);
    json_.Number(number);
  }
  void PutTrue(std::string_view key) {
    Key(key);
    json_.Raw("true");
  }
  void PutJson(std::string_view key, std::string_view json) {
    Key(key);
    json_.Raw(json);
  }
  // An empty list is left out.
  template <typename Texts>
  void PutList(std::string_view key, const Texts& texts) {
    if (texts.empty()) return;
    Key(key);
    json_.StartArray();
    for (const auto& text : texts) json_.String(text);
    json_.EndArray();
  }
  // The program's text, under the content rule.
  void PutMessage(std::string_view key, std::string_view bytes);
  void PutValue(std::string_view key, const DecodedValue& value, trace::NameJudgement judgement) {
    Key(key);
    Write(value, judgement, key);
  }

  // For values that were read before the row that shows them: what was freed since was not then.
  Heap::Time HeapTime() const { return heap_.now(); }
  void AsReadAt(Heap::Time time, absl::FunctionRef<void()> put) {
    read_at_ = time;
    put();
    read_at_ = UINT64_MAX;
  }
  bool IsFreed(const DecodedValue& value) const {
    return heap_.FreeUnder(value, read_at_).row != 0;
  }

  // That of the thread whose values follow.
  void UseStack(MachineStack& stack) { stack_ = &stack; }
  // Its address in a finished frame, or 0.
  uint64_t DeadAddressUnder(const DecodedValue& value) const {
    return stack_ != nullptr ? stack_->DeadAddressUnder(value) : 0;
  }

  // From now on values say where they lie, which is how origins find their names.
  void AddAddresses() { has_addresses_ = true; }

  // The program's text as UTF-8, under the content rule.
  std::string Scrubbed(std::string_view bytes);
  const CaptureTotals& totals() const { return totals_; }
  // Those of which a value was written.
  const absl::flat_hash_set<const TypePlan*>& enums() const { return enums_; }

 private:
  void Write(const DecodedValue& value, trace::NameJudgement judgement, std::string_view key = {});
  // What a pointer means, whatever the bytes there say.
  struct Target {
    std::optional<Objects::Identity> object;
    std::optional<Objects::Interior> interior;

    std::optional<LifeEnd> destroyed() const {
      if (object && object->destroyed) return object->destroyed;
      return interior ? interior->owner.destroyed : std::nullopt;
    }
  };

  void WriteContent(const DecodedValue& value, const Target& target,
                    trace::NameJudgement judgement);
  void WriteFreed(const DecodedValue& value, const Heap::Freeing& freeing);
  void WriteInFinishedFrame(const DecodedValue& value, const LifeEnd& end);
  void WriteEnded(const DecodedValue& value, const Target& target, bool is_at_address,
                  const LifeEnd& end, int64_t free_row);
  void WriteScalar(const DecodedValue& value, bool withhold);
  void WriteText(const DecodedValue& value, trace::NameJudgement judgement);
  void WriteFields(const DecodedValue& value, bool withhold);
  void WriteContainer(const DecodedValue& value, trace::NameJudgement judgement);
  void WriteStatus(const DecodedValue& value, bool withhold);
  void WriteDebugText(std::string_view text, bool withhold);
  void PutIdentity(const DecodedValue& value, const Target& target);
  void PutEnclosing(const Target& target);
  void PutLifeEnd(const LifeEnd& end);
  // Returns the address that its parts are counted from.
  uint64_t PutAddresses(const DecodedValue& value);
  void PutPointer(const DecodedValue& value);
  void PutWithheld(std::string_view key, std::optional<std::string_view> text);
  void PutRedacted(std::string_view by, const std::optional<std::string>& digest);

  const trace::Redactor& redactor_;
  Objects& objects_;
  const Heap& heap_;
  bool has_addresses_ = false;
  uint64_t parts_base_ = 0;
  MachineStack* stack_ = nullptr;
  absl::flat_hash_map<const Code*, std::string> short_names_;
  Heap::Time read_at_ = UINT64_MAX;
  JsonWriter json_;
  CaptureTotals totals_;
  absl::flat_hash_set<const TypePlan*> enums_;
};

}  // namespace sensorium::convert
