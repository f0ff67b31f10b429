// A capture has no names or sizes of its own, only tags and bytes in the order in which
// rt/capture.cc walked the plan. This makes the same walk, and appends a value for each part;
// pointers and wrappers add to the value behind them and get none of their own. A capture that does
// not fit its plan gives one unread value, never a part of one.
#include "tools/cmake-sensorium/convert/values/values.h"

#include <algorithm>
#include <cstring>

namespace sensorium::convert {
namespace {

using abi::Tag;
using abi::TypeKind;
using Kind = DecodedValue::Kind;
using Wide = unsigned __int128;

constexpr int kDeepestNesting = 64;  // A damaged plan may hold a cycle.

bool IsSigned(const TypePlan& type) { return (type.layout.flags & abi::kIsSigned) != 0; }

// `width` bits from bit `first`, with the sign carried into the rest.
Wide Bits(std::string_view bytes, uint32_t first, uint32_t width, bool is_signed) {
  Wide bits = 0;
  std::memcpy(&bits, bytes.data(), std::min(bytes.size(), sizeof bits));
  if (width == 0 || first + width > 128) return 0;
  bits <<= 128 - first - width;
  return is_signed ? static_cast<Wide>(static_cast<__int128>(bits) >> (128 - width))
                   : bits >> (128 - width);
}

void SetScalar(DecodedValue& value, const TypePlan& type, std::string_view bytes) {
  value.number = Bits(bytes, 0, 8 * type.layout.size, IsSigned(type));
  value.kind = Kind::kScalar;
  if (type.layout.kind == TypeKind::kAddress) {
    value.kind = value.number == 0 ? Kind::kNull : Kind::kAddress;
    value.pointee = nullptr;
    value.address = static_cast<uint64_t>(value.number);
    if (value.pointer == 0) value.pointer = value.address;
  }
  if (type.layout.kind == TypeKind::kNullptr) value.kind = Kind::kNull;
}

void NotePointer(DecodedValue& value, const TypePlan& pointer) {
  if (value.first_address == 0) value.first_address = value.address;
  if (value.pointer != 0 || (pointer.layout.flags & abi::kIsReference) != 0) return;
  value.pointer = value.address;
  value.step = pointer.element != nullptr ? pointer.element->layout.size : pointer.layout.stride;
}

// All that is known of the target is its address.
void SetUnfollowed(DecodedValue& value, const TypePlan& pointer, uint64_t address) {
  const bool is_reference = (pointer.layout.flags & abi::kIsReference) != 0;
  const bool is_object = pointer.element != nullptr && pointer.element->family != 0;
  value.kind = is_object ? Kind::kObject : is_reference ? Kind::kUnread : Kind::kAddress;
  value.type = value.pointee = pointer.element;
  value.number = value.address = address;
  NotePointer(value, pointer);
  value.was_followed = false;
  value.is_held |= !is_reference;
  value.is_rvalue = (pointer.layout.flags & abi::kIsRvalue) != 0;
  value.indirection =
      is_reference ? DecodedValue::Indirection::kReference : DecodedValue::Indirection::kPointer;
}

class Decoder {
 public:
  Decoder(std::string_view capture, std::vector<DecodedValue>& values)
      : reader_(capture), values_(values) {}

  bool ok() const { return reader_.ok(); }

  void Add(const TypePlan* type, const NamedPlan* field, uint64_t address = 0) {
    const size_t index = values_.size();
    const std::string_view start = reader_.rest();
    values_.emplace_back().field = field;
    values_[index].own = at_ = address;
    values_[index].own_size = type != nullptr ? type->layout.size : 0;
    Fill(index, type);
    values_[index].extent = values_.size() - index;
    values_[index].captured = {start.begin(), reader_.rest().begin()};
  }

 private:
  void Fill(size_t index, const TypePlan* type) {
    if (type == nullptr || ++nesting_ > kDeepestNesting) return reader_.Fail();
    values_[index].type = type;
    if (type->layout.kind == TypeKind::kWrapper) {
      at_ = at_ == 0 || (type->layout.flags & abi::kIsIndirect) != 0 ? 0
                                                                     : at_ + type->layout.first_at;
      Fill(index, type->element);
      if (!type->unit.empty()) values_[index].text = type->unit;
    } else if (const auto tag = reader_.Take<Tag>(); tag == Tag::kHere) {
      FillPresent(index, *type);
    } else if (tag == Tag::kRange || tag == Tag::kOutput) {
      FillRange(index, *type, tag);
    } else if (tag == Tag::kElsewhere) {
      values_[index].elements = reader_.Take<uint64_t>();
      Fill(index, type);
    } else if (tag == Tag::kGuessed) {
      values_[index].is_guessed = true;
      Fill(index, type);
    } else if (tag == Tag::kBase) {
      FillPresent(index, *type);
      values_[index].is_partial = true;
    } else if (tag == Tag::kDerived) {
      FillDerived(index, *type);
    } else {
      FillAbsent(values_[index], *type, tag);
    }
    --nesting_;
  }

  void FillAbsent(DecodedValue& value, const TypePlan& type, Tag tag) {
    if (tag == Tag::kNull) value.kind = Kind::kNull;
    if (tag == Tag::kUnreadable) value.kind = Kind::kUnreadable;
    if (tag != Tag::kNotFollowed && tag != Tag::kUninitialised) return;
    const auto address = reader_.Take<uint64_t>();
    if (type.layout.kind == TypeKind::kPointer || type.layout.kind == TypeKind::kCString ||
        type.layout.kind == TypeKind::kAddress) {
      SetUnfollowed(value, type, address);
    } else if (type.family != 0) {
      value.kind = Kind::kObject;
      value.number = address;
      value.was_followed = false;
    }
    if (tag == Tag::kUninitialised) value.kind = Kind::kUninitialised;
  }

  void FillPresent(size_t index, const TypePlan& type) {
    const TypeKind kind = type.layout.kind;
    DecodedValue& value = values_[index];  // Good only until another is added.
    if (abi::IsScalar(kind)) return FillScalar(value, type);
    if (kind == TypeKind::kCString) return FillCString(value, type);
    if (abi::IsText(kind)) {
      value.is_counted = kind == TypeKind::kCharArray && type.layout.extent != abi::Extent::kFixed;
      NoteRow(value, kind == TypeKind::kCharArray ? at_ : value.elements, type.layout.stride);
      return FillText(value, type.layout.stride);
    }
    if (kind == TypeKind::kSpan) NoteRow(value, value.elements, type.layout.stride);
    if (kind == TypeKind::kArray && at_ != 0)
      NoteRow(value, at_ + type.layout.first_at, type.layout.stride);
    if (abi::IsContainer(kind)) return FillContainer(value, type);
    if (kind == TypeKind::kRecord) return FillObject(index, type);
    if (kind == TypeKind::kChoice) return FillChoice(index, type);
    if (kind == TypeKind::kStatus) return FillStatus(index, type);
    if (kind == TypeKind::kErrorCode) return FillErrorCode(value);
    FillPointer(value, type);
    Fill(index, type.element);
  }

  static void NoteRow(DecodedValue& value, uint64_t first, uint32_t stride) {
    if (first == 0 || (value.type->layout.flags & abi::kFromBack) != 0) return;
    value.first_element = first;
    value.stride = stride;
  }

  void FillDerived(size_t index, const TypePlan& pointer) {
    FillPointer(values_[index], pointer);
    const auto module = reader_.Take<uint32_t>();
    const auto found = pointer.derived->find({module, reader_.Take<abi::TableRef>()});
    if (found == pointer.derived->end()) return reader_.Fail();
    Fill(index, found->second);
    DecodedValue& value = values_[index];
    value.pointee = value.type;
    value.address = static_cast<uint64_t>(value.number);
  }

  // Like a C string, it is named by its pointer, so `via` stays as it is.
  void FillRange(size_t index, const TypePlan& pointer, Tag tag) {
    DecodedValue& value = values_[index];
    const bool is_text = abi::PointsAtText(pointer.layout);
    value.is_held = true;
    value.pointee = is_text ? nullptr : pointer.element;
    value.address = reader_.Take<uint64_t>();
    NotePointer(value, pointer);
    NoteRow(value, value.address,
            is_text || pointer.element == nullptr ? pointer.layout.stride
                                                  : pointer.element->layout.size);
    if (tag == Tag::kOutput) {
      value.kind = Kind::kOutput;
    } else if (reader_.Take<Tag>() != Tag::kHere) {
      value.kind = Kind::kUnreadable;
    } else if (is_text) {
      value.is_counted = (pointer.layout.flags & abi::kStopsAtNul) == 0;
      FillText(value, pointer.layout.stride);
    } else {
      FillContainer(value, pointer);
    }
  }

  void FillPointer(DecodedValue& value, const TypePlan& type) {
    at_ = value.address = reader_.Take<uint64_t>();
    value.pointee = type.element;
    NotePointer(value, type);
    const bool is_reference = (type.layout.flags & abi::kIsReference) != 0;
    value.is_held |= !is_reference;
    value.is_rvalue = (type.layout.flags & abi::kIsRvalue) != 0;
    if (value.indirection != DecodedValue::Indirection::kPointer) {
      value.indirection = is_reference ? DecodedValue::Indirection::kReference
                                       : DecodedValue::Indirection::kPointer;
    }
  }

  void FillScalar(DecodedValue& value, const TypePlan& type) {
    const abi::Member* member = value.field == nullptr ? nullptr : &value.field->member;
    if (member == nullptr || member->bit_width == 0) {
      return SetScalar(value, type, reader_.Take(type.layout.size));
    }
    value.kind = Kind::kScalar;
    value.number = Bits(reader_.Take((member->first_bit + member->bit_width + 7) / 8),
                        member->first_bit, member->bit_width, IsSigned(type));
  }

  void FillText(DecodedValue& value, uint32_t stride) {
    value.kind = Kind::kText;
    value.number = reader_.Take<uint64_t>();
    value.text = reader_.Take(size_t{reader_.Take<uint8_t>()} * stride);
    if (stride == 0) reader_.Fail();
  }

  void FillCString(DecodedValue& value, const TypePlan& type) {
    FillText(value, type.layout.stride);
    value.is_held = true;
    value.pointee = nullptr;
    value.address = reader_.Take<uint64_t>();
    NotePointer(value, type);
    NoteRow(value, value.address, type.layout.stride);
  }

  bool TakeStop() {
    if (reader_.rest().empty()) reader_.Fail();
    if (reader_.ok() && static_cast<Tag>(reader_.rest()[0]) != Tag::kStop) return false;
    reader_.Take<Tag>();
    return true;
  }

  void FillContainer(DecodedValue& value, const TypePlan& type) {
    value.kind = Kind::kContainer;
    value.number = reader_.Take<uint64_t>();
    const uint32_t stride = value.stride;
    for (uint64_t next = value.first_element; !TakeStop(); next += stride) {
      Add(type.element, nullptr, next);
      if (type.layout.mapped != 0) Add(type.mapped, nullptr);
    }
  }

  void FillObject(size_t index, const TypePlan& type) {
    values_[index].kind = Kind::kObject;
    values_[index].number = reader_.Take<uint64_t>();
    AddFields(index, type, static_cast<uint64_t>(values_[index].number));
  }

  void AddFields(size_t index, const TypePlan& type, uint64_t address) {
    if ((type.layout.flags & abi::kIsUnion) != 0) return AddUnionMember(index, type, address);
    values_[index].is_partial |= (type.layout.flags & abi::kHasMoreMembers) != 0;
    for (const NamedPlan& field : type.members) {
      if (TakeStop()) {
        values_[index].is_partial = true;
        return;
      }
      AddField(index, field, address);
    }
  }

  // Unless a tag chose it, another member may be the one that was written.
  void AddUnionMember(size_t index, const TypePlan& type, uint64_t address) {
    const auto chosen = reader_.Take<uint8_t>();
    const auto basis = reader_.Take<abi::UnionBasis>();
    values_[index].has_union = true;
    values_[index].is_guessed |= basis == abi::UnionBasis::kTagName;
    values_[index].is_partial |= basis == abi::UnionBasis::kUse || basis == abi::UnionBasis::kGuess;
    if (chosen >= type.members.size()) return;
    const size_t first = values_.size();
    AddField(index, type.members[chosen], address);
    for (size_t added = first; added < values_.size(); added += values_[added].extent) {
      values_[added].is_stale |= basis == abi::UnionBasis::kGuess;
    }
  }

  // The members of an anonymous union or struct are its holder's.
  void AddField(size_t holder, const NamedPlan& field, uint64_t holders_address) {
    const bool has_address = field.member.bit_width == 0 && field.member.base_offset_at == 0;
    if (!field.name.empty())
      return Add(field.type, &field, has_address ? holders_address + field.member.value : 0);
    if (field.type == nullptr || ++nesting_ > kDeepestNesting) return reader_.Fail();
    const auto tag = reader_.Take<Tag>();
    const uint64_t address = tag != Tag::kUnreadable ? reader_.Take<uint64_t>() : 0;
    if (tag == Tag::kHere) {
      AddFields(holder, *field.type, address);
    } else {
      values_[holder].is_partial = true;
    }
    --nesting_;
  }

  void FillChoice(size_t index, const TypePlan& type) {
    const auto chosen = reader_.Take<uint8_t>();
    DecodedValue& value = values_[index];
    if (chosen >= type.members.size()) {
      // Only a variant has a state with no alternative; for the others these are stray bytes.
      const bool is_variant = type.name.starts_with("std::variant");
      value.kind = is_variant ? Kind::kEmpty : Kind::kUnreadable;
      value.text = "valueless";
      return;
    }
    const NamedPlan& alternative = type.members[chosen];
    at_ = 0;
    value.is_held |= alternative.type != nullptr;
    if (alternative.name.empty()) return Fill(index, alternative.type);
    value.kind = alternative.type == nullptr ? Kind::kEmpty : Kind::kLabelled;
    value.text = alternative.name;
    if (alternative.type != nullptr) Add(alternative.type, nullptr);
  }

  void FillErrorCode(DecodedValue& value) {
    const auto code = reader_.Take<int32_t>();
    if (reader_.Take<Tag>() == Tag::kHere) FillText(value, 1);
    value.kind = Kind::kErrorCode;
    value.number = static_cast<Wide>(code);
  }

  void FillStatus(size_t index, const TypePlan& type) {
    const auto code = reader_.Take<int32_t>();
    at_ = 0;
    if (code == 0 && type.element != nullptr) return Fill(index, type.element);
    values_[index].kind = Kind::kStatus;
    values_[index].number = static_cast<Wide>(code);
    Add(type.mapped, nullptr);
  }

  ByteReader reader_;
  std::vector<DecodedValue>& values_;
  uint64_t at_ = 0;  // The address of what is being decoded, or 0.
  int nesting_ = 0;
};

}  // namespace

const DecodedValue& DecodeCapture(const NamedPlan& slot, std::string_view capture,
                                  std::vector<DecodedValue>& values, uint64_t address) {
  values.clear();
  Decoder decoder(capture, values);
  decoder.Add(slot.type, nullptr, address);
  if (!decoder.ok()) values.assign(1, {});
  DecodedValue& value = values.front();
  value.is_guessed |= value.kind == Kind::kOutput && (slot.slot_flags & abi::kMayBeInput) != 0;
  return value;
}

const DecodedValue& DecodeWord(const NamedPlan& slot, uint64_t word,
                               std::vector<DecodedValue>& values) {
  values.assign(1, {});
  DecodedValue& value = values.front();
  if (slot.type == nullptr || (slot.slot_flags & abi::kInWord) == 0) return value;
  const TypePlan& type = *slot.type;
  value.type = &type;
  if (abi::IsScalar(type.layout.kind)) {
    SetScalar(value, type, {reinterpret_cast<const char*>(&word), sizeof word});
  } else if (word == 0 && type.layout.kind != TypeKind::kOpaque) {
    value.kind = Kind::kNull;
  } else if (type.layout.kind == TypeKind::kPointer) {
    SetUnfollowed(value, type, word);
    if (value.kind != Kind::kObject) value.kind = Kind::kUnread;
  }
  return value;
}

}  // namespace sensorium::convert
