// No write is seen, only its effect: a buffer is taken to be written from its start to the last
// unit that differs from what was there at entry. That may fall short, where the call wrote what
// was there already, so such text is marked as cut. Text that the function ends with a NUL is
// whole.
#include "tools/cmake-sensorium/convert/values/outputs.h"

#include <algorithm>
#include <optional>
#include <span>

#include "absl/strings/match.h"

namespace sensorium::convert {
namespace {

using abi::Tag;
using abi::TypeKind;

// Where no length is known, so many unchanged bytes end the buffer: other variables lie beyond.
constexpr size_t kLongestUnchangedRun = 8;

struct Buffer {
  Buffer(std::string_view capture, uint32_t unit_size) : stride(unit_size) {
    ByteReader reader(capture);
    if (reader.Take<Tag>() != Tag::kOutput) return;
    address = reader.Take<uint64_t>();
    if (reader.Take<Tag>() != Tag::kHere) return;
    length = reader.Take<uint64_t>();
    bytes = reader.Take(size_t{reader.Take<uint8_t>()} * stride);
  }

  size_t size() const { return bytes.size() / stride; }
  std::string_view Unit(size_t index) const { return bytes.substr(index * stride, stride); }
  bool IsZero(size_t index) const {
    return index < size() && Unit(index).find_first_not_of('\0') == std::string_view::npos;
  }
  size_t FirstZero() const {
    size_t index = 0;
    while (index < size() && !IsZero(index)) ++index;
    return index;
  }

  uint32_t stride;
  uint64_t address = 0;
  uint64_t length = 0;
  std::string_view bytes;
};

// One past the last unit that differs, among the first `most`.
size_t ChangedEnd(const Buffer& entry, const Buffer& now, size_t most, size_t longest_run) {
  const uint64_t moved = (now.address - entry.address) / now.stride;
  size_t end = 0;
  for (size_t index = 0; index < std::min(most, now.size()) && moved < entry.size() &&
                         moved + index < entry.size() && index - end < longest_run;
       ++index) {
    if (now.Unit(index) != entry.Unit(moved + index)) end = index + 1;
  }
  return end;
}

template <typename T>
void AppendRaw(std::string& out, T value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

std::string TextCapture(const Buffer& buffer, size_t units, bool is_whole) {
  std::string capture;
  AppendRaw(capture, units == 0 && !is_whole ? Tag::kOutput : Tag::kRange);
  AppendRaw(capture, buffer.address);
  if (units == 0 && !is_whole) return capture;
  AppendRaw(capture, Tag::kHere);
  AppendRaw<uint64_t>(capture, is_whole ? units : abi::kUnknownLength);
  AppendRaw<uint8_t>(capture, units);
  return capture.append(buffer.bytes.substr(0, units * buffer.stride));
}

bool IsOverwritten(const NamedPlan& argument, const NamedPlan& field) {
  return absl::StrContains(argument.overwritten, " " + field.name + " ");
}

// Setting a buffer's length is all that many an initialiser does for the buffer.
bool LosesItsLength(const NamedPlan& argument, const TypePlan& record, const NamedPlan& field) {
  return field.type != nullptr && field.type->layout.extent != abi::Extent::kFixed &&
         (argument.slot_flags & abi::kIsUnused) != 0 &&
         std::ranges::any_of(record.members, [&](const NamedPlan& other) {
           return other.member.value == field.member.value + field.type->layout.extent_at &&
                  IsOverwritten(argument, other);
         });
}

// `now` is the whole capture that `part` comes from. Text may have moved in it since entry.
void Hide(std::span<DecodedValue> part, std::string_view entry, std::string_view now) {
  const std::string_view captured = part.front().captured;
  const size_t offset = std::min<size_t>(captured.data() - now.data(), entry.size());
  part.front().is_stale |= entry.substr(offset).starts_with(captured);
  for (DecodedValue& value : part) {
    const bool is_character = value.kind == DecodedValue::Kind::kScalar && value.field == nullptr &&
                              value.address == 0 && value.type->layout.size == 1;
    if ((value.kind == DecodedValue::Kind::kText || is_character) &&
        entry.find(value.captured) != std::string_view::npos) {
      value.kind = DecodedValue::Kind::kOutput;
    }
  }
}

}  // namespace

bool IsOutputBuffer(std::string_view capture) {
  return capture.starts_with(static_cast<char>(Tag::kOutput));
}

std::string WrittenPart(const NamedPlan& argument, std::string_view entry, std::string_view now,
                        bool has_returned) {
  if (argument.type == nullptr || argument.type->layout.stride == 0) return std::string(now);
  const Buffer was(entry, argument.type->layout.stride);
  const Buffer is(now, was.stride);
  const bool is_bounded = is.length != abi::kUnknownLength;
  const bool is_text = argument.type->layout.kind == TypeKind::kCString;
  const size_t zero = is.FirstZero();
  const auto has = [&](uint32_t flag) { return (argument.slot_flags & flag) != 0; };
  size_t end = is_bounded ? ChangedEnd(was, is, is.size(), SIZE_MAX)
               : is_text  ? ChangedEnd(was, is, zero + 1, SIZE_MAX)
                          : ChangedEnd(was, is, is.size(), kLongestUnchangedRun);
  if (has(abi::kWritesNul) &&
      (end > zero || (has_returned && (end > 0 || has(abi::kAlwaysWrites)))) &&
      (is_text || !is_bounded)) {
    return TextCapture(is, zero, zero < is.size() || zero == is.length);
  }
  if (end == is.length && !is_text) return TextCapture(is, end, end > 0);
  const bool is_ended =
      is_text && end > 0 && (is.IsZero(end - 1) || is.IsZero(end) || end == is.length);
  while (is_text && end > 0 && is.IsZero(end - 1)) --end;
  return TextCapture(is, end, is_ended);
}

std::string_view BytesBeforeWriting(std::string_view capture) {
  ByteReader reader(capture);
  if (reader.Take<Tag>() != Tag::kUninitialised) return {};
  reader.Take<uint64_t>();
  return reader.rest();
}

std::string WrittenBytes(std::string_view before, std::string_view now) {
  ByteReader reader(now);
  if (reader.Take<Tag>() != Tag::kHere) return std::string(now);
  reader.Take<uint64_t>();
  std::string_view bytes = reader.Take(reader.Take<uint8_t>());
  if (bytes.empty() || bytes.size() != before.size() || bytes.back() != before.back()) {
    return std::string(now);
  }
  while (!bytes.empty() && bytes.back() == before[bytes.size() - 1]) bytes.remove_suffix(1);
  std::string capture;
  AppendRaw(capture, Tag::kHere);
  AppendRaw(capture, abi::kUnknownLength);
  AppendRaw<uint8_t>(capture, bytes.size());
  return capture.append(bytes);
}

void HideUnwritten(const NamedPlan& argument, std::string_view entry,
                   std::vector<DecodedValue>& values) {
  DecodedValue& whole = values.front();
  const bool is_output = (argument.slot_flags & abi::kIsOutput) != 0;
  if ((!is_output && argument.overwritten.empty()) ||
      (whole.kind == DecodedValue::Kind::kNull && whole.address == 0))
    return;
  if (whole.kind == DecodedValue::Kind::kOutput) return;
  if ((argument.slot_flags & abi::kIsUnused) != 0) whole.is_stale = whole.captured == entry;
  if (is_output && whole.extent == 1) return Hide(values, entry, whole.captured);
  for (size_t index = 1; index < values.size(); index += values[index].extent) {
    const NamedPlan* field = values[index].field;
    if (is_output || (field != nullptr && (IsOverwritten(argument, *field) ||
                                           LosesItsLength(argument, *whole.type, *field)))) {
      Hide(std::span(values).subspan(index, values[index].extent), entry, whole.captured);
    }
  }
}

}  // namespace sensorium::convert
