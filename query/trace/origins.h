// The graph of where values came from: "Origins" in docs/trace-format.md.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "query/base/enum_names.h"

namespace sensorium::trace {

// Something that happened within a statement. They are numbered from 1 in the order of time.
struct Origin {
  enum class Kind : uint8_t {
    kWrite,     // `detail` tells apart those of one line.
    kArgument,  // `detail` is its place among the arguments.
    kResult,
    kBranch,
    kFoundChanged,    // By a call of code that logs nothing; `detail` is 1 if that is traced.
    kUnloggedResult,  // Of a traced function that is not focused.
    kAlreadyThere,    // It was read, and no write had been logged that gave it this value.
    kAllocated,
    kFreed,
    kDeclared,  // Without a value.
    kMoment,    // Of a failure or a raise; `detail` is the thread. Its inputs were in use then.
  };
  enum Flag : uint16_t {
    kIsCopy = 1,       // It has the value of its first input.
    kIsTemporary = 2,  // The source has no name for it.
    kIsLocal = 4,
    kByLibrary = 8,
    kInTestCode = 16,
    kUnchanged = 32,       // The bytes had this value before.
    kIsMove = 64,          // A container took its elements to a new block.
    kAfterUnlogged = 128,  // Traced code that logs nothing ran, or rows were lost, since the last.
    kUnlinked = 256,       // An argument whose caller logs nothing.
    kHasMoreInputs = 512,
    kOverwritten = 1024,     // A kAlreadyThere that differs from the last logged write.
    kInInitialisers = 2048,  // Of a constructor, before its body.
  };

  struct Input {
    // Nearest first. The last is in no trace: it is of all inputs of a call that is not focused.
    enum class Role : uint8_t { kValue, kChoice, kAddress, kGiven };

    uint32_t origin : 29;
    Role role : 2;
    bool is_by_value : 1;  // Code that logs nothing may have written the same value since.
  };

  bool Has(Flag flag) const { return (flags & flag) != 0; }
  bool WritesMemory() const { return size != 0; }

  Kind kind = Kind::kWrite;
  uint16_t flags = 0;
  uint32_t detail = 0;
  uint32_t code_id = 0;
  uint32_t line = 0;
  uint32_t size = 0;
  uint64_t address = 0;
  int64_t since_event = 0;  // The frame's own event at which the statement began.
  int64_t after_event = 0;
  uint32_t first_input = 0;  // In its OriginBlock.
  uint32_t input_count = 0;
};
SENSORIUM_ENUM_NAMES(Origin::Input::Role, {kValue, "value"}, {kChoice, "choice"},
                     {kAddress, "address"}, {kGiven, "given"});

inline constexpr uint32_t kMostOrigins = (1 << 29) - 1;

// One row of `cpp_origins`.
struct OriginBlock {
  static constexpr size_t kMostSize = 512;

  static std::optional<OriginBlock> Decode(uint32_t first, std::string_view text);
  std::string Encode() const;

  void Add(Origin origin, std::span<const Origin::Input> its_inputs);
  std::span<const Origin::Input> InputsOf(const Origin& origin) const {
    return std::span(inputs).subspan(origin.first_input, origin.input_count);
  }

  uint32_t first = 1;
  std::vector<Origin> origins = {};
  std::vector<Origin::Input> inputs = {};
};

}  // namespace sensorium::trace
