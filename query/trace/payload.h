// What an event's JSON holds, decoded. docs/trace-format.md describes the JSON.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "query/base/enum_names.h"

namespace sensorium::trace {

// Where a pointer points, within an object that has an identity.
struct Interior {
  std::string type;
  int64_t oid = 0;
  int64_t offset = 0;
};

// Where a pointer points, and the size of what it is declared to point at (0 if unknown).
struct Pointer {
  int64_t address = 0;
  int64_t step = 1;
};

// Where the life of what a pointer points at ended.
struct LifeEnd {
  int64_t frame_id = 0;
  std::string function;
  std::optional<int64_t> line;
  bool is_end_of_frame = false;  // It was a variable of that call, which has finished.
};

// Some of the program's memory.
struct Memory {
  uint64_t address = 0;
  uint64_t size = 0;
  uint64_t stride = 0;  // If it is a row of elements.
};

// One captured value.
struct Value {
  enum class Kind : uint8_t {
    kUnread,
    kNone,
    kBool,
    kNumber,
    kText,
    kSequence,
    kMap,
    kObject,
    kFormatted,
  };

  bool IsAggregate() const {
    return kind == Kind::kSequence || kind == Kind::kMap || kind == Kind::kObject;
  }

  Kind kind = Kind::kUnread;
  std::string name;  // Of the argument, field or place that held it.

  // A number's own digits, so that none is lost; a text; how a null is spelled; why a value was
  // not read; or, for a value withheld by name, its digest.
  std::string text;
  std::string type;
  std::string label;  // A number's enumerator, or its unit if it has no type.
  std::optional<int64_t> oid;
  std::optional<int64_t> length;
  std::optional<Interior> inside;
  std::optional<LifeEnd> ended;    // If it is freed or destroyed, and the place is known.
  std::optional<Pointer> pointer;  // If it was behind one. An object has its `oid` instead.
  // In a trace with a focus: the bytes that its name stands for, and those of its elements or of
  // what it points at.
  std::optional<Memory> own;
  std::optional<Memory> data;

  // Fields, or the sample of a container. A map's keys and values alternate.
  std::vector<Value> parts;
  bool has_parts = false;  // They were captured, even if there are none.

  bool truth = false;
  bool is_character = false;
  bool clipped = false;       // Its text, fields or sample.
  bool text_clipped = false;  // Tells an object's cut text from its cut fields.
  bool held = false;          // It was behind a pointer, or in a wrapper such as `optional`.
  bool rvalue = false;        // It was behind an rvalue reference.
  bool destroyed = false;     // It, or the object or the frame that it is inside.
  bool freed = false;         // What lay behind it was freed memory, and was left out.
  bool escaped = false;       // `text` already spells backslashes and bad bytes as escapes.
  bool withheld = false;
  bool guessed = false;  // Its length, its union's member or its being an output rests on names.
  bool stale = false;    // Its bytes may never have been written.
};
SENSORIUM_ENUM_NAMES(Value::Kind, {kUnread, "unread"}, {kNone, "none"}, {kBool, "bool"},
                     {kNumber, "number"}, {kText, "text"}, {kSequence, "sequence"}, {kMap, "map"},
                     {kObject, "object"}, {kFormatted, "formatted"});

struct Exception {
  std::string kind;
  std::string type;
  std::optional<std::string> message;  // Absent if it could not be read.
  std::optional<int64_t> serial;
  std::optional<int64_t> cause = {};  // The serial of the exception that led to a fatal ending.
  bool clipped = false;
  bool escaped = false;
  std::optional<int64_t> oid = {};     // Python: its address.
  std::optional<int64_t> signal = {};  // C: its number.
  std::string location = {};           // Rust: `file:line`, with a column for a panic.
};

// Rust: a row's part in the travels of one `Err`.
struct ChainLink {
  std::optional<int64_t> serial;
  std::optional<int64_t> hop;
  bool translated = false;
  std::string terminal;  // On its last row.
};

struct Payload {
  std::vector<Value> bindings;  // A CALL's arguments, a RETURN's out-parameters.
  bool bindings_unread = false;

  // Of a LINE, and of a focused function's RETURN: "Statements" in docs/trace-format.md.
  std::optional<int64_t> site;
  std::vector<Value> deltas;
  std::vector<std::string> observed;
  std::vector<Value> known;
  std::vector<std::string> unbound;
  std::vector<std::string> shadows;
  std::optional<bool> condition;  // Its outcome.
  std::optional<Value> condition_text;
  std::vector<Value> operands;  // Of a condition, as it read them.
  bool after_gap = false;

  std::optional<Value> result;
  std::optional<Exception> exception;  // Raised, handled or thrown into a resumed frame.
  std::string how;                     // It was raised or handled.
  std::optional<ChainLink> chain;
  std::string handler;  // What a catch clause does with the exception; empty if not recorded.
  bool kept = false;    // The exception outlived its handler.
  std::optional<int64_t> left_by;  // The serial of an exception that came out of the clause.
  std::string awaiting;
  std::optional<int64_t> call_line;
  std::optional<int64_t> caller_code;   // Of a root's caller that has no frame.
  std::optional<int64_t> parent_frame;  // Of a call that has no frame itself.
  std::string unframed;                 // What kind of function such a call is of.
  bool untimed = false;
  bool indirect = false;
  bool inherited = false;
  bool apart = false;  // No step of its segment's hash.
};

// Whether the row is untimed and has lost by it: of an object it has at most the identity.
bool LacksValues(const Payload& payload);

// Both give nothing for text that is not the JSON they expect. Empty text is an empty payload.
std::optional<Payload> DecodePayload(std::string_view json);
std::optional<Exception> DecodeException(std::string_view json);

// The same in place, for the paths that read every event. `payload` must be empty.
bool DecodePayloadInto(std::string_view json, Payload& payload);

}  // namespace sensorium::trace
