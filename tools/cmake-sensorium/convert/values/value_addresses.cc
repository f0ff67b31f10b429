// Where a value lies: `own`, `off` and `data` in docs/trace-format.md.
#include <algorithm>

#include "query/trace/payload.h"
#include "tools/cmake-sensorium/convert/values/value_json.h"

namespace sensorium::convert {
namespace {

// What was read, apart from any pointer on the way to it.
trace::Memory ContentOf(const DecodedValue& value) {
  if (value.type == nullptr) return {};
  const bool is_object = value.kind == DecodedValue::Kind::kObject;
  return {is_object ? static_cast<uint64_t>(value.number) : value.address, value.type->layout.size};
}

trace::Memory ElementsOf(const DecodedValue& value) {
  constexpr uint64_t kLongest = uint64_t{1} << 40;
  const bool is_text = value.kind == DecodedValue::Kind::kText;
  if (value.stride == 0 || (!is_text && value.kind != DecodedValue::Kind::kContainer)) return {};
  const uint64_t length =
      value.number < kLongest ? static_cast<uint64_t>(value.number) : abi::kMaxSample;
  return {value.first_element, (length + (is_text && !value.is_counted ? 1 : 0)) * value.stride,
          value.stride};
}

}  // namespace

uint64_t ValueJson::PutAddresses(const DecodedValue& value) {
  const auto put = [&](std::string_view key, uint64_t address, const trace::Memory& memory) {
    Key(key);
    json_.StartArray();
    json_.Number(static_cast<int64_t>(address));
    json_.Number(static_cast<int64_t>(memory.size));
    if (memory.stride != 0) json_.Number(static_cast<int64_t>(memory.stride));
    json_.EndArray();
  };
  const bool is_itself = value.pointer == 0 && (value.own == 0 || value.address != 0);
  const trace::Memory own = is_itself ? ContentOf(value) : trace::Memory{value.own, value.own_size};
  trace::Memory data = ElementsOf(value);
  if (data.size == 0 && value.pointer != 0 && value.pointer == value.address &&
      value.was_followed && value.kind != DecodedValue::Kind::kAddress && value.stride == 0)
    data = ContentOf(value);

  uint64_t base = parts_base_;
  if (own.address != 0 && own.size != 0) {
    const bool is_near = base != 0 && own.address - base < (1U << 20);
    put(is_near ? "off" : "own", own.address - (is_near ? base : 0), own);
    base = own.address;
  }
  if (data.address == 0 || data.size == 0) return base;
  put("data", data.address, data);
  return data.address;
}

}  // namespace sensorium::convert
