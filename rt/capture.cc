// A capture is a walk over a type's plan and the value's bytes together, which writes a tag for
// each part and then the bytes that it has. convert/values/values.cc makes the same walk to read
// it, so the two must change together. The walk always ends: it has a budget of depth, of pointers
// to follow and of bytes, and says where it stopped.
//
// Nothing that it reads is trusted. Each address is checked before it is read, and if a read faults
// all the same, the whole capture is replaced by one that says the value was unreadable.
#include "rt/capture.h"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "rt/abi/probes.h"
#include "rt/classes.h"
#include "rt/container_walk.h"
#include "rt/system.h"

namespace sensorium::rt {

using abi::Tag;
using abi::Type;
using abi::TypeKind;

namespace {

using Block = arch::ByteVector;

// Counts the bytes before a NUL, up to `limit`, reading only aligned blocks, which no page's edge
// cuts.
uint64_t BytesBeforeNul(uint64_t address, uint64_t limit) {
  const auto nuls_at = [](uint64_t block) { return arch::NulMask(*Pointer<const Block>(block)); };
  uint64_t length = 0;
  uint64_t next = sizeof(Block) - address % sizeof(Block);
  uint32_t nuls = nuls_at(address + next - sizeof(Block)) >> address % sizeof(Block);
  while (nuls == 0 && next < limit) {
    nuls = nuls_at(address + next);
    length = std::exchange(next, next + sizeof(Block));
  }
  return nuls == 0 ? limit : std::min<uint64_t>(length + std::countr_zero(nuls), limit);
}

// Whether another field says how much it points at or holds.
bool HasExtent(const Type& type) { return type.extent != abi::Extent::kFixed; }

bool IsGuessed(const Type& type) { return (type.flags & abi::kIsGuessed) != 0; }

bool IsPlainScalar(const Type& type) { return abi::IsScalar(type.kind) && !HasExtent(type); }

}  // namespace

Capturer::Capturer(MemoryReader& memory, const abi::Frame& frame, char* out)
    : memory_(memory), frame_(frame), table_(frame.site->module()->table()), out_(out) {}

void Capturer::Capture(const abi::Slot& slot, uint64_t word, uint32_t hops) {
  char* const start = out_;
  out_ += sizeof(uint16_t);
  limit_ = out_ + abi::kCaptureBytes;
  const uint64_t address = (slot.flags & abi::kInWord) != 0 ? Address(&word) : word;
  memory_.Trust(Address(&word));
  const Budget budget = {abi::kMaxDepth, abi::kMaxWrappers, hops};
  if (!memory_.Guarded([&] { Outermost(slot, address, budget); })) {
    table_ = frame_.site->module()->table();
    out_ = start;
    return Unreadable();
  }
  const auto size = static_cast<uint16_t>(out_ - start - sizeof(uint16_t));
  __builtin_memcpy(start, &size, sizeof size);
}

void Capturer::Uninitialised(uint64_t address, uint32_t bytes) {
  Put<uint16_t>(sizeof(Tag) + sizeof address + bytes);
  Put(Tag::kUninitialised);
  Put(address);
  Copy(out_, Pointer<void>(address), bytes);
  out_ += bytes;
}

void Capturer::Unreadable() {
  Put<uint16_t>(sizeof(Tag));
  Put(Tag::kUnreadable);
}

void Capturer::Outermost(const abi::Slot& slot, uint64_t address, Budget budget) {
  const abi::Function& function = frame_.site->function();
  const Type& type = TypeAt(slot.type);
  uint64_t target = 0;
  // What a derived class adds to this object is still to come or gone, whatever its vtable says.
  if ((slot.flags & abi::kIsThis) != 0 &&
      (function.role == abi::Role::kConstructor || function.role == abi::Role::kDestructor) &&
      type.kind == TypeKind::kPointer && memory_.Word(address, target) &&
      memory_.Readable(target, 1)) {
    Put(Tag::kHere);
    Put(target);
    return Value(type.element, target, {budget.depth, budget.wrappers, budget.hops - 1});
  }
  if (function.range_count != 0 && IsRawPointer(type) && memory_.Word(address, target) &&
      target != 0) {
    if (const ElementRange element_range = ElementRangeAt(memory_, frame_, slot, target);
        element_range.first != 0) {
      return Range(type, element_range, budget);
    }
  }
  Value(slot.type, address, budget);
}

void Capturer::Value(abi::TableRef ref, uint64_t address, Budget budget) {
  const Type& type = TypeAt(ref);
  if (HasExtent(type) && IsRawPointer(type) && FieldRange(type, address, budget)) return;
  if (abi::IsScalar(type.kind)) return Scalar(type, address);
  if (abi::IsText(type.kind)) return Text(type, address);
  if (abi::IsContainer(type.kind)) return Container(type, address, budget);
  switch (type.kind) {
    case TypeKind::kPointer:
      return Pointee(type, address, budget);
    case TypeKind::kWrapper:
      return Wrapper(type, address, budget);
    case TypeKind::kChoice:
      return Choice(type, address, budget);
    case TypeKind::kRecord:
      return Record(type, address, budget);
    case TypeKind::kErrorCode:
      return ErrorCode(type, address);
    case TypeKind::kStatus:
      return Status(type, address, budget);
    default:
      Put(Tag::kNotFollowed);
      return Put(address);
  }
}

bool Capturer::CopyIn(uint64_t address, size_t size) {
  if (size > 0 && !memory_.Readable(address, size)) return false;
  Copy(out_, Pointer<void>(address), size);
  out_ += size;
  return true;
}

inline void Capturer::Scalar(const Type& type, uint64_t address) {
  // Whatever its size, one block holds it, and the scratch space has room for the excess.
  if (address % arch::kPageSize <= arch::kPageSize - sizeof(Block) &&
      memory_.Readable(address, 1)) {
    Put(Tag::kHere);
    __builtin_memcpy(out_, Pointer<void>(address), sizeof(Block));
    out_ += type.size;
    return;
  }
  char* const tag = out_;
  Put(Tag::kHere);
  if (!CopyIn(address, type.size)) *tag = static_cast<char>(Tag::kUnreadable);
}

void Capturer::Pointee(const Type& type, uint64_t address, Budget budget) {
  uint64_t target = 0;
  if (!memory_.Word(address + type.first_at, target)) return Put(Tag::kUnreadable);
  if (target == 0) return Put(Tag::kNull);
  const bool costs_hop = (type.flags & abi::kCostsNoHop) == 0;
  const bool follow = (!costs_hop || budget.hops > 0) && !Full();
  if (follow && !memory_.Readable(target, 1)) return Put(Tag::kUnreadable);
  if (follow && costs_hop) --budget.hops;
  if (follow && (TypeAt(type.element).flags & abi::kIsPolymorphic) != 0)
    return Polymorphic(type, target, budget);
  Put(follow ? Tag::kHere : Tag::kNotFollowed);
  Put(target);
  if (follow) Value(type.element, target, budget);
}

// Before the slots that an object's first word points at lie its type_info and its own offset in
// the whole object. Without RTTI there is no type_info, and nothing tells what the object is.
void Capturer::Polymorphic(const Type& pointer, uint64_t address, Budget budget) {
  const Type& declared = TypeAt(pointer.element);
  const auto as_declared = [&](Tag tag) {
    Put(tag);
    Put(address);
    Value(pointer.element, address, budget);
  };
  uint64_t vtable = 0;
  uint64_t type_info = 0;
  uint64_t offset = 0;
  if (!memory_.Word(address, vtable) || !memory_.Word(vtable - 8, type_info) ||
      !memory_.Word(vtable - 16, offset)) {
    return as_declared(Tag::kHere);  // It is no object at all.
  }
  const FoundClass found = FindClass(memory_, type_info);
  if (found.hash == declared.class_hash) return as_declared(Tag::kHere);
  if (found.plan == nullptr || found.plan->type == 0) return as_declared(Tag::kBase);
  const Type& whole = *reinterpret_cast<const Type*>(found.module->table() + found.plan->type);
  if (whole.count == declared.count) return as_declared(Tag::kHere);
  if (-offset >= whole.size) return as_declared(Tag::kBase);
  Put(Tag::kDerived);
  Put(address);
  Put(found.module->id);
  Put(found.plan->type);
  const char* const own_table = std::exchange(table_, found.module->table());
  Record(whole, address + offset, budget);
  table_ = own_table;
}

// False if the fields give no range, as when one is null or negative.
bool Capturer::FieldRange(const Type& pointer, uint64_t address, Budget budget) {
  ElementRange element_range = {.stops_at_nul = (pointer.flags & abi::kStopsAtNul) != 0,
                                .is_guessed = IsGuessed(pointer)};
  if (!memory_.Word(address + pointer.first_at, element_range.first) || element_range.first == 0 ||
      Full() || !ReadLength(memory_, pointer, address, element_range.first, element_range.length) ||
      !IsPossibleLength(element_range.length, pointer.extent_size)) {
    return false;
  }
  Range(pointer, element_range, budget);
  return true;
}

void Capturer::Range(const Type& pointer, ElementRange element_range, Budget budget) {
  // That an output cannot be reached matters more than that it is one.
  if (element_range.tag == Tag::kOutput && element_range.length > 0 &&
      !memory_.Readable(element_range.first, 1))
    element_range.tag = Tag::kRange;
  if (element_range.is_guessed && element_range.tag == Tag::kRange && !element_range.stops_at_nul &&
      !(pointer.kind == TypeKind::kCString &&
        EndsAtNul(element_range.first, element_range.length, pointer.stride))) {
    Put(Tag::kGuessed);
  }
  Put(element_range.tag);
  Put(element_range.first);
  if (element_range.tag == Tag::kNotFollowed) return;
  if (abi::PointsAtText(pointer)) return TextRange(element_range, pointer.stride);
  Type array{};
  array.kind = TypeKind::kArray;
  array.element = pointer.element;
  array.stride = pointer.stride;
  array.count = std::min<uint64_t>(element_range.length, abi::kMaxSample);
  char* const length = out_ + sizeof(Tag);
  if ((pointer.flags & abi::kCostsNoHop) == 0 && budget.hops > 0) --budget.hops;
  Container(array, element_range.first, budget);
  __builtin_memcpy(length, &element_range.length, sizeof element_range.length);
}

void Capturer::TextRange(ElementRange element_range, uint32_t stride) {
  if (element_range.stops_at_nul && element_range.tag != Tag::kOutput) {
    return BoundedText(element_range.first, element_range.length, stride);
  }
  if (element_range.may_go_on) {
    element_range.length = std::min<uint64_t>(element_range.length, abi::kMaxTextUnits);
    if (!memory_.Readable(element_range.first, element_range.length * stride)) {
      element_range.length = std::min(
          element_range.length, (arch::kPageSize - element_range.first % arch::kPageSize) / stride);
    }
  }
  char* const length = out_ + sizeof(Tag);
  CountedText(element_range.first, element_range.length, stride);
  if (element_range.may_go_on) __builtin_memcpy(length, &abi::kUnknownLength, sizeof(uint64_t));
}

// Nothing can be read at address 0, so the element itself says so if the pointer is bad.
void Capturer::Wrapper(const Type& type, uint64_t address, Budget budget) {
  address += type.first_at;
  if ((type.flags & abi::kIsIndirect) != 0) {
    if (!memory_.Word(address, address)) {
      address = 0;
    } else if (address == 0 && abi::IsContainer(TypeAt(type.element).kind)) {
      Put(Tag::kHere);  // It has allocated nothing yet.
      Put(uint64_t{0});
      return Put(Tag::kStop);
    }
  }
  Value(type.element, address, budget);
}

void Capturer::Choice(const Type& type, uint64_t address, Budget budget) {
  uint64_t index = 0;
  if (!memory_.Number(address + type.extent_at, type.extent_size, index)) {
    return Put(Tag::kUnreadable);
  }
  Put(Tag::kHere);
  if (index >= type.member_count) return Put(abi::kNoAlternative);
  Put(static_cast<uint8_t>(index));
  const abi::Member& alternative = MembersOf(type)[index];
  if (alternative.type != 0) Value(alternative.type, address + alternative.value, budget);
}

void Capturer::Record(const Type& type, uint64_t address, Budget budget) {
  const bool is_union = (type.flags & abi::kIsUnion) != 0;
  const bool is_wrapper = (is_union || type.member_count == 1) && budget.wrappers > 0;
  const bool follow = is_wrapper || budget.depth > 0;
  Put(follow ? Tag::kHere : Tag::kNotFollowed);
  Put(address);
  if (!follow) return;
  --(is_wrapper ? budget.wrappers : budget.depth);
  if (is_union) return Union(type, address, budget);
  const abi::Member* fields = MembersOf(type);
  for (uint32_t index = 0; index < type.member_count; ++index) {
    if (Full()) return Put(Tag::kStop);
    const abi::Member& field = fields[index];
    const Type& held = TypeAt(field.type);
    if (field.base_offset_at != 0 || field.bit_width != 0) {
      Field(field, address, budget);
    } else if (IsPlainScalar(held)) {
      Scalar(held, address + field.value);
    } else {
      Value(field.type, address + field.value, budget);
    }
  }
}

void Capturer::Union(const Type& type, uint64_t address, Budget budget) {
  const auto& selector = *reinterpret_cast<const abi::UnionSelector*>(table_ + type.selector);
  const abi::Function& function = frame_.site->function();
  const char* const uses = frame_.site->module()->table() + function.union_uses;
  uint8_t chosen = selector.otherwise;
  abi::UnionBasis basis = selector.otherwise_basis;
  for (const abi::UnionUse& use :
       std::span(reinterpret_cast<const abi::UnionUse*>(uses), function.union_use_count)) {
    if (use.union_id != type.count || use.member >= type.member_count) continue;
    chosen = use.member;
    basis = abi::UnionBasis::kUse;
  }
  uint64_t tag = 0;
  if (selector.case_count > 0 &&
      memory_.Number(address + selector.tag_at, selector.tag_size, tag)) {
    for (const abi::UnionCase& known :
         std::span(reinterpret_cast<const abi::UnionCase*>(&selector + 1), selector.case_count)) {
      if (known.tag != (tag & selector.tag_mask)) continue;
      chosen = known.member;
      basis = known.basis;
    }
  }
  Put(chosen);
  Put(basis);
  if (chosen != abi::kNoAlternative) Field(MembersOf(type)[chosen], address, budget);
}

void Capturer::Field(const abi::Member& field, uint64_t address, Budget budget) {
  if (field.base_offset_at != 0) {
    uint64_t vtable = 0;
    uint64_t base_offset = 0;
    if (!memory_.Word(address, vtable) ||
        !memory_.Word(vtable + field.base_offset_at, base_offset)) {
      return Put(Tag::kUnreadable);
    }
    address += base_offset;
  }
  address += field.value;
  if (field.bit_width == 0) return Value(field.type, address, budget);
  char* const tag = out_;
  Put(Tag::kHere);
  if (!CopyIn(address, (field.first_bit + field.bit_width + 7) / 8)) {
    *tag = static_cast<char>(Tag::kUnreadable);
  }
}

// The category's name() is the program's code, so its class's mangled name stands in for it.
void Capturer::ErrorCode(const Type& type, uint64_t address) {
  uint64_t code = 0;
  uint64_t category = 0;
  if (!memory_.Number(address + type.first_at, sizeof(int32_t), code) ||
      !memory_.Word(address + type.next_at, category)) {
    return Put(Tag::kUnreadable);
  }
  Put(Tag::kHere);
  Put(static_cast<int32_t>(code));
  uint64_t vtable = 0;
  uint64_t type_info = 0;
  uint64_t name = 0;
  if (!memory_.Word(category, vtable) || !memory_.Word(vtable - 8, type_info) ||
      !memory_.Word(type_info + 8, name)) {
    return Put(Tag::kUnreadable);
  }
  TerminatedText(name, abi::kUnknownLength, 1);
}

// A small word is a code shifted left by two. Any other is a tagged pointer to the code and
// message.
void Capturer::Status(const Type& type, uint64_t address, Budget budget) {
  uint64_t word = 0;
  if (!memory_.Word(address + type.first_at, word)) return Put(Tag::kUnreadable);
  const bool has_message = word >= arch::kPageSize;
  const uint64_t details = word & ~uint64_t{3};
  uint64_t code = word >> 2;
  if (has_message && !memory_.Number(details + type.extent_at, sizeof(int32_t), code)) {
    return Put(Tag::kUnreadable);
  }
  Put(Tag::kHere);
  Put(static_cast<int32_t>(code));
  if (code == 0 && type.element != 0) return Value(type.element, address + type.value_at, budget);
  if (!has_message) return Put(Tag::kNull);
  Value(type.mapped, details + type.mapped_at, budget);
}

void Capturer::Container(const Type& type, uint64_t address, Budget budget) {
  ContainerWalk walk(memory_, type, address);
  const bool has_own_length = (type.flags & abi::kPartlyFilled) == 0;
  if (!walk.Start() || (has_own_length && walk.length() >= kImpossibleLength &&
                        walk.length() != abi::kUnknownLength)) {
    return Put(Tag::kUnreadable);
  }
  if (type.kind != TypeKind::kArray && walk.length() > 0)
    NoteIfElsewhere(type, address, ContainerWalk(walk).Next());
  if (IsGuessed(type) && walk.length() < type.count) Put(Tag::kGuessed);
  Put(Tag::kHere);
  const uint64_t length = has_own_length ? walk.length() : type.count;
  Put(length);
  const uint64_t sample =
      budget.depth == 0 ? 0 : std::min<uint64_t>({walk.length(), length, abi::kMaxSample});
  --budget.depth;
  for (uint64_t index = 0; index < sample && !Full(); ++index) {
    const uint64_t element = walk.Next();
    if (!memory_.Readable(element, 1)) {
      Put(Tag::kUnreadable);
      if (type.mapped != 0) Put(Tag::kUnreadable);
      break;
    }
    if (type.kind == TypeKind::kBits) {
      Put(Tag::kHere);
      Put<uint8_t>(*Pointer<const uint8_t>(element) >> index & 1);
      continue;
    }
    Value(type.element, element, budget);
    if (type.mapped != 0) Value(type.mapped, element + type.mapped_at, budget);
  }
  Put(Tag::kStop);
}

void Capturer::Text(const Type& type, uint64_t address) {
  if (type.kind == TypeKind::kCharArray) return CharArray(type, address);
  uint64_t data = 0;
  uint64_t length = 0;
  if (!ReadStart(memory_, type, address, data)) return Put(Tag::kUnreadable);
  if (type.kind == TypeKind::kCString) {
    if (data == 0) return Put(Tag::kNull);
    const char* const tag = out_;
    TerminatedText(data, abi::kUnknownLength, type.stride);
    if (static_cast<Tag>(*tag) == Tag::kHere) Put(data);
    return;
  }
  if (type.kind == TypeKind::kText) {
    if (!ReadLength(memory_, type, address, data, length)) return Put(Tag::kUnreadable);
  } else if ((data & 1) == 0) {  // libc++'s short form: twice the length, then the text.
    length = (data & 0xff) >> 1;
    data = address + type.stride;
    if (length * type.stride >= type.size) return Put(Tag::kUnreadable);
  } else if (!memory_.Word(address + 8, length) || !memory_.Word(address + 16, data)) {
    return Put(Tag::kUnreadable);
  }
  if (length >= kImpossibleLength) return Put(Tag::kUnreadable);
  if (length > 0) NoteIfElsewhere(type, address, data);
  CountedText(data, length, type.stride);
}

// The converter may know that the elements have been freed.
void Capturer::NoteIfElsewhere(const Type& type, uint64_t address, uint64_t first_element) {
  if (first_element - address < type.size) return;
  Put(Tag::kElsewhere);
  Put(first_element);
}

void Capturer::CharArray(const Type& type, uint64_t address) {
  uint64_t length = 0;
  const bool has_length = HasExtent(type) && ReadLength(memory_, type, address, address, length) &&
                          length <= type.count;
  if (has_length && (type.flags & abi::kStopsAtNul) != 0) {
    BoundedText(address, length, type.stride);
  } else if (has_length || (type.flags & abi::kIsBytes) != 0) {
    const bool is_bytes = (type.flags & abi::kIsBytes) != 0;
    if (has_length && IsGuessed(type) && length < type.count &&
        (is_bytes || !EndsAtNul(address, length, type.stride)))
      Put(Tag::kGuessed);
    CountedText(address, has_length ? length : type.count, type.stride);
  } else {
    TerminatedText(address, type.count, type.stride);
  }
}

// If so the text is the same with its length and without, and a wrong guess at that does no harm.
bool Capturer::EndsAtNul(uint64_t data, uint64_t length, uint32_t stride) {
  if (length > abi::kMaxTextUnits) return false;
  uint64_t unit = 0;
  for (uint64_t index = 0; index <= length && memory_.Number(data + index * stride, stride, unit);
       ++index) {
    if (unit == 0) return index == length;
  }
  return false;
}

// Text that the bound cuts short of its NUL has an unknown length.
void Capturer::BoundedText(uint64_t data, uint64_t most, uint32_t stride) {
  char* const length = out_ + sizeof(Tag);
  TerminatedText(data, most, stride);
  uint64_t next = 0;
  uint64_t units = 0;
  __builtin_memcpy(&units, length, sizeof units);
  if (out_ > length && units == most && memory_.Number(data + most * stride, stride, next) &&
      next != 0) {
    __builtin_memcpy(length, &abi::kUnknownLength, sizeof abi::kUnknownLength);
  }
}

void Capturer::CountedText(uint64_t data, uint64_t length, uint32_t stride) {
  char* const start = out_;
  const auto units = static_cast<uint8_t>(std::min<uint64_t>(length, abi::kMaxTextUnits));
  Put(Tag::kHere);
  Put(length);
  Put(units);
  if (CopyIn(data, size_t{units} * stride)) return;
  out_ = start;
  Put(Tag::kUnreadable);
}

// Text that reaches the limit, or an unreadable page, before its NUL has an unknown length.
void Capturer::TerminatedText(uint64_t data, uint64_t most, uint32_t stride) {
  uint64_t units = 0;
  bool ended = false;
  // Most text is bytes, and ends on the page where it starts.
  if (stride == 1 && memory_.Readable(data, 1)) {
    units = BytesBeforeNul(data, std::min<uint64_t>({most, abi::kMaxTextUnits,
                                                     arch::kPageSize - data % arch::kPageSize}));
  }
  while (!ended && units <= abi::kMaxTextUnits) {
    uint64_t unit = 0;
    if (units < most && !memory_.Number(data + units * stride, stride, unit)) break;
    ended = unit == 0;
    if (!ended) ++units;
  }
  if (!ended && units == 0) return Put(Tag::kUnreadable);
  char* const length = out_ + sizeof(Tag);
  CountedText(data, units, stride);
  if (!ended) __builtin_memcpy(length, &abi::kUnknownLength, sizeof abi::kUnknownLength);
}

}  // namespace sensorium::rt
