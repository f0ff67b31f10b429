// Decodes a capture by its plan. It mirrors rt/capture.cc.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "tools/cmake-sensorium/convert/spool/plans.h"
#include "tools/cmake-sensorium/convert/spool/spool_file.h"

namespace sensorium::convert {

// Values lie in one array, each followed by those inside it.
struct DecodedValue {
  enum class Kind : uint8_t {
    kUnread,
    kUnreadable,
    kUninitialised,
    kOutput,  // Text that the call is given to write, and has not written yet.
    kNull,
    kEmpty,      // An alternative that holds nothing; `text` is its label.
    kAddress,    // `number`
    kScalar,     // `number`, and for a duration its unit in `text`.
    kText,       // `text`; `number` is the true length.
    kObject,     // `number` is its address.
    kLabelled,   // `text` around one value, as std::unexpected.
    kContainer,  // `number` is its length. A map holds keys and values in turn.
    kErrorCode,  // `number`, and the category's mangled name in `text`.
    kStatus,     // `number`, and perhaps a message inside.
  };
  enum class Indirection : uint8_t { kDirect, kPointer, kReference };

  Kind kind = Kind::kUnread;
  Indirection indirection = Indirection::kDirect;
  bool is_partial = false;   // An object without some of its fields.
  bool was_followed = true;  // False for an object of which only the address is known.
  bool is_held = false;      // Behind a pointer, or in a wrapper that could be empty.
  bool is_rvalue = false;    // Behind a reference that is spelled `&&`.
  bool is_stale = false;     // Its bytes may never have been written.
  bool is_guessed = false;  // Its length, its union's member or its being an output rests on names.
  bool has_union = false;   // An object whose fields depend on its value.
  bool is_counted = false;  // Text with a length, and so with no NUL after it.
  uint32_t extent = 1;      // Itself and all inside it.
  const TypePlan* type = nullptr;
  const NamedPlan* field = nullptr;
  const TypePlan* pointee =
      nullptr;                 // What the last pointer on the way to it was declared to mean,
  uint64_t address = 0;        // and where it pointed. 0 if there was none.
  uint64_t pointer = 0;        // The first pointer on the way, which is what its name stands for,
  uint32_t step = 0;           // and the size of what that points at.
  uint64_t first_address = 0;  // Where the first pointer or reference on the way pointed.
  uint64_t elements = 0;       // Where the first lies, if not in the text or container itself.
  uint64_t own = 0;            // Where its name's own bytes lie, if that is known,
  uint32_t own_size = 0;       // and how many they are.
  uint32_t stride = 0;         // If its elements lie in a row from `first_element`.
  uint64_t first_element = 0;
  unsigned __int128 number = 0;
  std::string_view text;
  std::string_view captured;  // Equal bytes are equal values.

  const DecodedValue* begin() const { return this + 1; }
  const DecodedValue* end() const { return this + extent; }
};

// Each result points into `values`, which it replaces, and into the bytes decoded. `address` is
// that of the slot, if it is known.
const DecodedValue& DecodeCapture(const NamedPlan& slot, std::string_view capture,
                                  std::vector<DecodedValue>& values, uint64_t address = 0);
// What a probe's word alone tells: a scalar, a null pointer, or which object is meant.
const DecodedValue& DecodeWord(const NamedPlan& slot, uint64_t word,
                               std::vector<DecodedValue>& values);

// The next of a row's captures, without its length.
inline std::string_view TakeCapture(ByteReader& reader) {
  return reader.Take(reader.Take<uint16_t>());
}

}  // namespace sensorium::convert
