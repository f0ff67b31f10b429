// Capture plans: how to read a function's arguments and result. The plugin writes them, the runtime
// copies bytes by them, and the converter decodes those bytes by them. docs/spool-format.md gives
// the grammar of a capture.
#ifndef RT_ABI_PLAN_H_
#define RT_ABI_PLAN_H_

#include <cstdint>

namespace sensorium::abi {

// A translation unit has one type table: Types, Members and NUL-ended strings, each named by its
// offset. Offset 0 is an empty string, and means "none".
using TableRef = uint32_t;

struct TableHead {
  uint32_t empty_text;
  // The names, one to a line, of the classes that this unit constructs without a probe running.
  TableRef made_unseen;
};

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
  kAddress,  // A pointer that is never followed.
  // Text, in units of `stride` bytes.
  kCString,       // A pointer to units that end at a NUL.
  kCharArray,     // `count` units in place, or fewer if there is a NUL.
  kText,          // A pointer at `first_at`, and an extent.
  kLibcxxString,  // libc++'s string, short or long.
  // One value inside another.
  kPointer,    // To `element`.
  kWrapper,    // `element` at `first_at`. With `unit`, a duration.
  kChoice,     // The member whose index is the number at `extent_at`.
  kRecord,     // Every member.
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
};

enum TypeFlag : uint8_t {
  kIsSigned = 1,     // A character or an enum.
  kIsReference = 2,  // A pointer that is spelled as a reference.
  kCostsNoHop = 4,   // A pointer whose target is part of the value, such as unique_ptr.
  kFromBack = 8,     // A stack: the sample starts at its top.
  kHasMoreMembers = 16,
  kHasDestructor = 32,  // One that the program wrote, so the end of an object can be seen.
  kIsRvalue = 64,       // A reference that is spelled `&&`.
};

struct Type {
  TypeKind kind;
  uint8_t flags;
  Extent extent;
  uint8_t extent_size;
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
  uint32_t extent_at;
  uint32_t mapped_at;
  uint32_t value_at;
  uint32_t next_at;
  uint32_t right_at;
  uint32_t parent_at;
};

struct Member {
  TableRef name;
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
};

// An argument or a result.
struct Slot {
  TableRef name;
  TableRef type;  // 0 for a result of void.
  uint32_t flags;
};

enum class Role : uint8_t { kFunction, kConstructor, kDestructor, kCoroutine };

// Followed by `parameter_count` Slots and the NUL-ended qualified name.
struct Function {
  uint32_t size;  // With all that follows.
  TableRef file;
  uint32_t line;
  Role role;
  bool is_main;
  uint16_t parameter_count;
  Slot result;
  TableRef focus;        // Its FocusPlan (statements.h), or 0 if it was compiled without a focus.
  TableRef fields_used;  // The names of the fields that its body mentions, between spaces.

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
};

inline constexpr uint64_t kUnknownLength = ~uint64_t{0};
inline constexpr uint8_t kNoAlternative = 0xff;

inline constexpr uint32_t kMaxTextUnits = 200;
inline constexpr uint32_t kMaxSample = 8;
inline constexpr uint32_t kMaxDepth = 3;
inline constexpr uint32_t kMaxMembers = 64;
inline constexpr uint32_t kMaxParameters = 64;
// A capture takes no further member or element once it is this long.
inline constexpr uint32_t kCaptureBytes = 3072;

}  // namespace sensorium::abi

#endif  // RT_ABI_PLAN_H_
