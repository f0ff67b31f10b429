// Capture plans: how to read a function's arguments and result. The plugin writes them, the runtime
// copies bytes by them, and the converter decodes those bytes by them. docs/spool-format.md gives
// the grammar of a capture.
#pragma once

#include <cstdint>

namespace sensorium::abi {

// A translation unit has one type table: Types, Members and NUL-ended strings, each named by its
// offset. Offset 0 is an empty string, and means "none".
using TableRef = uint32_t;

struct TableHead {
  uint32_t empty_text;
  // The names, one to a line, of the classes that this unit constructs without a probe running.
  TableRef made_unseen;
  TableRef classes;  // In the order of their hashes.
  uint32_t class_count;
};

// A class that the runtime may know only by its type_info: one that is derived from a polymorphic
// class, or one that holds an exception's message.
struct Class {
  uint64_t hash;     // ClassHash of its mangled name.
  TableRef type;     // What such a derived class is shown as, or 0.
  TableRef message;  // The type of the text at `message_at`, or 0.
  uint32_t message_at;
  TableRef fixed_message;  // The literal that what() returns, or 0.
  bool is_local;           // Another unit may have another class of this name.
  bool is_whole;           // This unit sees that what() adds nothing to the message.
  uint8_t unused[6];
};

constexpr uint64_t ClassHash(const char* name, uint64_t length) {
  uint64_t hash = 0xcbf29ce484222325;  // FNV-1a
  for (uint64_t index = 0; index < length; ++index) {
    hash = (hash ^ static_cast<uint8_t>(name[index])) * 0x100000001b3;
  }
  return hash;
}

enum class TypeKind : uint8_t {
  kOpaque,  // Nothing is read.
  // Scalars: `size` bytes.
  kSigned,
  kUnsigned,
  kBool,
  kChar,
  kFloat,
  kEnum,     // `members` are the enumerators.
  kNullptr,  // std::nullptr_t, whose bytes mean nothing.
  kAddress,  // A pointer that is followed only as a range.
  // Text, in units of `stride` bytes. A field of the first two kinds, like one of kPointer or
  // kAddress, may have an extent that another field gives.
  kCString,       // A pointer to units that end at a NUL.
  kCharArray,     // `count` units in place, or fewer if there is a NUL.
  kText,          // A pointer at `first_at`, and an extent.
  kLibcxxString,  // libc++'s string, short or long.
  // One value inside another.
  kPointer,    // To `element`.
  kWrapper,    // `element` at `first_at`. With `unit`, a duration.
  kChoice,     // The member whose index is the number at `extent_at`.
  kRecord,     // Every member, or one of a union's. `count` is a hash of its name.
  kErrorCode,  // A number at `first_at` and a category at `next_at`.
  kStatus,     // absl::Status; if it is OK and there is an `element`, that at `value_at`.
  // Containers of `element`; a map also has `mapped`, at `mapped_at` from each key.
  kArray,        // Elements in place from `first_at`.
  kSpan,         // A pointer at `first_at`.
  kBits,         // vector<bool>.
  kLinked,       // A first node at `first_at`; nodes have `next_at` and `value_at`.
  kTree,         // The leftmost node at `first_at`; nodes have `next_at` (left) and the rest.
  kGnuDeque,     // Two iterators from `first_at`; `count` elements to a block.
  kLibcxxDeque,  // The block list at `first_at`, the start at `next_at`.
};

constexpr bool IsScalar(TypeKind kind) {
  return kind >= TypeKind::kSigned && kind <= TypeKind::kAddress;
}
constexpr bool IsText(TypeKind kind) {
  return kind >= TypeKind::kCString && kind <= TypeKind::kLibcxxString;
}
constexpr bool IsContainer(TypeKind kind) { return kind >= TypeKind::kArray; }

// Where a container's or a text's length comes from.
enum class Extent : uint8_t {
  kFixed,       // `count`.
  kCounted,     // The number of `extent_size` bytes at `extent_at`.
  kEndPointer,  // The pointer at `extent_at`.
  kUnknown,     // Only by walking.
  kScaled,      // `count` times the number at `extent_at`.
  kProduct,     // The number at `extent_at` times that at `next_at`.
  kBeforeData,  // The number at `extent_at` from the first element, as in the old ABI's string.
  kEndIndex,    // The number at `extent_at` less that at `next_at`.
};

// Where the first element of a kText or a kSpan lies.
enum class Start : uint8_t {
  kPointer,     // The pointer at `first_at`.
  kInPlace,     // At `first_at`.
  kOffset,      // As far from the object as the number at `first_at` says.
  kBeginIndex,  // In the array at `first_at`, at the index at `next_at`.
};

enum TypeFlag : uint16_t {
  kIsSigned = 1,     // A character or an enum.
  kIsReference = 2,  // A pointer that is spelled as a reference.
  kCostsNoHop = 4,   // A pointer whose target is part of the value, such as unique_ptr.
  kFromBack = 8,     // A stack: the sample starts at its top.
  kHasMoreMembers = 16,
  kHasDestructor = 32,  // One with a body in this unit, so the end of an object can be seen.
  kIsRvalue = 64,       // A reference that is spelled `&&`.
  kIsPolymorphic = 128,
  kIsUnion = 256,
  kIsBytes = 512,        // An array or a range of them is text that a zero does not end.
  kStopsAtNul = 1024,    // Its extent is only the most that the text can have.
  kPartlyFilled = 2048,  // An array of `count` elements, of which its extent are in use.
  kIsIndirect = 4096,    // A wrapper whose `element` lies behind the pointer at `first_at`.
  kIsGuessed = 8192,     // Only their names pair it with the field that gives its extent.
};

struct Type {
  TypeKind kind;
  Extent extent;
  uint8_t extent_size;
  Start start;
  uint16_t flags;
  uint16_t unused;
  uint32_t size;
  TableRef name;
  TableRef family;  // A record's innermost base at offset 0: what an object's identity goes by.
  TableRef unit;
  TableRef element;
  TableRef mapped;
  TableRef members;
  uint32_t member_count;
  uint32_t count;
  uint32_t stride;
  uint32_t first_at;
  int32_t extent_at;
  uint32_t mapped_at;
  uint32_t value_at;
  uint32_t next_at;
  uint32_t right_at;
  uint32_t parent_at;
  TableRef selector;    // Of a union.
  uint32_t class_hash;  // Of a kIsPolymorphic record: the low half of its Class::hash.
};

// Of a pointer: whether a range of what it points at is text, rather than a container.
constexpr bool PointsAtText(const Type& pointer) {
  return pointer.kind != TypeKind::kPointer || (pointer.flags & kIsBytes) != 0;
}

enum class UnionBasis : uint8_t {
  kTag,
  kUse,      // The function uses it, or every member covers the same bytes.
  kGuess,    // Its bytes may never have been written.
  kTagName,  // A tag, whose value only names pair with this member.
};

// Chooses the one member of a union that is read: by its tag's value; or else the one that the
// function uses (Function::union_uses); or else `otherwise`. Followed by `case_count` UnionCases.
struct UnionSelector {
  uint64_t tag_mask;  // Of the bytes at `tag_at`.
  int32_t tag_at;     // From the union.
  uint8_t case_count;
  uint8_t tag_size;
  uint8_t otherwise;  // It may be kNoAlternative.
  UnionBasis otherwise_basis;
};

struct UnionCase {
  uint64_t tag;  // Its bits, where the mask has them.
  uint32_t member;
  UnionBasis basis;
  uint8_t unused[3];
};

struct UnionUse {
  uint32_t union_id;  // Its Type::count.
  uint32_t member;
};

struct Member {
  TableRef name;  // 0 for an anonymous union or struct, whose members are its holder's.
  TableRef type;
  uint64_t value;  // A field's offset, or an enumerator's value.
  // For a field of a virtual base: where the vtable holds that base's offset. Otherwise 0.
  int32_t base_offset_at;
  uint16_t first_bit;
  uint16_t bit_width;  // 0 unless it is a bit-field.
};

enum SlotFlag : uint32_t {
  kInWord = 1,  // The probe is given the value itself, not its address.
  kIsOut = 2,   // Read again at exit.
  kIsThis = 4,
  // These say what the function does with what the argument points at.
  kIsUnused = 8,       // It writes there, and reads nothing that it has not written.
  kIsOutput = 16,      // It fills the whole, so none of it need have been written at entry.
  kWritesNul = 32,     // It ends the text that it writes.
  kAlwaysWrites = 64,  // On every path.
  kMayBeInput = 128,   // Nothing but names says that it is an output.
};

// An argument or a result.
struct Slot {
  TableRef name;
  TableRef type;  // 0 for a result of void.
  uint32_t flags;
  TableRef overwritten = 0;  // The fields that are assigned before they are read, between spaces.
};

enum class RangeKind : uint8_t {
  kLength,     // The argument `bound` counts the elements.
  kCapacity,   // Text ends at a NUL, or after that many.
  kEnd,        // The argument `bound` points past the last.
  kFixed,      // There are `count`.
  kAtLeast,    // There are `count`, and perhaps more.
  kUntilNull,  // Pointers, as in argv.
  kOpen,       // Text with no bound but its NUL.
};

// An argument that points at several elements. Arguments are numbered as their Slots are.
struct Range {
  uint8_t pointer;
  uint8_t bound;
  RangeKind kind;
  bool is_guessed;  // Only names pair it with `bound`.
  uint32_t count;   // With kLength: so many are read, whatever `bound` is.
};

enum class Role : uint8_t { kFunction, kConstructor, kDestructor, kCoroutine };

// Followed by `parameter_count` Slots and the NUL-ended qualified name.
struct Function {
  uint32_t size;  // With all that follows.
  TableRef file;
  TableRef file_digest;  // The SHA-256 of what was compiled, in hex, or 0 if it could not be read.
  TableRef signature;    // In C++: `(int, char*) const`.
  uint32_t line;
  Role role;
  bool is_main : 1;
  bool is_overloaded : 1;  // And so its signature is part of its hash.
  bool is_in_test_file : 1;
  uint16_t parameter_count;
  Slot result;
  TableRef focus;        // Its FocusPlan (statements.h), or 0 if it was compiled without a focus.
  TableRef fields_used;  // The names of the fields that its body mentions, between spaces.
  TableRef ranges;
  TableRef union_uses;
  uint16_t range_count;
  uint16_t union_use_count;
  TableRef branches;   // JSON for the trace; the runtime never reads it.
  uint32_t text_hash;  // Of its source, which tells whether it has been edited.

  const Slot* parameters() const { return reinterpret_cast<const Slot*>(this + 1); }
  const char* name() const { return reinterpret_cast<const char*>(parameters() + parameter_count); }
};

// The first byte of each value in a capture.
enum class Tag : uint8_t {
  kHere,
  kNull,
  kNotFollowed,  // Past a limit; an address follows.
  kUnreadable,
  kUninitialised,  // An address follows.
  kStop,           // In place of a member or an element: no more follow.
  kRange,          // In place of a pointer: its address, then text or a container.
  kOutput,         // The same for the bytes of a kIsOutput argument, written or not.
  kDerived,        // Then a module's id and a type of its table, and such a record.
  kElsewhere,  // Before text or a container: the address of its first element, which is not in it.
  kGuessed,    // Before a range, text or an array: its length is a guess, and may be wrong.
  kBase,  // In place of kHere in a pointer: the object may be of a derived class that is not known.
};

inline constexpr uint64_t kUnknownLength = ~uint64_t{0};
inline constexpr uint8_t kNoAlternative = 0xff;

inline constexpr uint32_t kMaxTextUnits = 200;
inline constexpr uint32_t kMaxSample = 8;
inline constexpr uint32_t kMaxDepth = 3;
// On the way to any one value, so many records with a single member do not count as a level.
inline constexpr uint32_t kMaxWrappers = 6;
inline constexpr uint32_t kMaxMembers = 64;
inline constexpr uint32_t kMaxParameters = 64;
// A capture takes no further member or element once it is this long.
inline constexpr uint32_t kCaptureBytes = 3072;

}  // namespace sensorium::abi
