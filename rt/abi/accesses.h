// Access plans: the loads, stores, branches and calls of a function, and which of them feed which.
// The pass writes them, the runtime logs the steps that run, and the converter replays that log to
// find where each value came from.
#pragma once

#include <cstdint>

namespace sensorium::abi {

// With what follows each one's AccessEntry in the log.
enum class AccessKind : uint8_t {
  kEnter,
  kLoad,    // The address, then `size` bytes.
  kStore,   // The same.
  kRead,    // An AccessRange, then its first bytes: what is too large for a kLoad.
  kFill,    // The same, for a kStore or a memset.
  kCopy,    // The same, with a source.
  kClear,   // An AccessRange: a variable that has no value yet.
  kBranch,  // It was about to go one of several ways.
  kChoice,  // One of the values that meet in a PHI or a select.
  kLend,    // An AccessRange and its first bytes: what an argument of the next call points at.
  kCall,
  kResult,  // The call returned.
  kChange,  // Not in a plan; the runtime logs it before a kResult. A LentChange.
  kReturn,
};

enum AccessFlag : uint16_t {
  kPassesOn = 1,     // Its value is one of its inputs, unchanged.
  kIsPrivate = 2,    // The memory is a local that nothing else has a way to.
  kIsTemporary = 4,  // The compiler made it, and the source has no name for it.
  kIsParameter = 8,  // A store of an argument; `detail` is its place among the parameters. A kLend
                     // of the argument `detail`, which is passed in memory.
  kIsConstant = 16,  // A load from a constant; a choice of a constant.
  kIsDeclared = 32,  // A kClear at a declaration with no initialiser.
  kEndsBatch = 64,   // Other code or another thread may come next, so the log is written out.
  kIsObject = 128,   // A kLend of `size` bytes. Otherwise it is of text, and `size` is a limit.
  kIsUnbuilt = 256,  // A kLend of an object that the call is to construct.
  kMayBeString = 512,  // A kLend of what may be libstdc++'s string, whose code is prebuilt.
  kIsScalar = 1024,    // A kLend of a variable that the call may set to what it already is.
};

// The part that an input plays, if it is not the argument with that number.
enum AccessRole : uint8_t {
  kMostArguments = 64,
  kAsValue = kMostArguments,
  kAsAddress,
  kAsControl,  // One of the branches that decide whether the step runs.
  kAsChooser,  // The condition of a select.
};

// Each activation has registers, which hold where values came from. Its arguments are the first.
inline constexpr uint32_t kNoRegister = (1 << 24) - 1;

struct AccessInput {
  uint32_t source : 24;  // A register.
  uint32_t role : 8;
};

struct AccessStep {
  uint32_t index;
  uint32_t line;
  uint32_t size;       // For a kCall, how many arguments it has.
  uint32_t detail;     // For a kCall, the hash of its callee's name, or 0 if it is indirect.
  uint32_t passed_on;  // For a kCall: a bit for each argument that is one input, unchanged.
  uint32_t target;     // The register that it sets.
  uint32_t first_input;
  uint16_t input_count;
  uint16_t flags;
  AccessKind kind;
  uint8_t unused[3];
};

// Writable, and followed by its steps and then their inputs.
struct AccessPlan {
  uint32_t id;  // 0 until its first use.
  uint32_t size;
  uint32_t name_hash;
  uint32_t step_count;
  uint32_t register_count;
  uint16_t argument_count;
  uint8_t is_library;  // A copy of untraced code, which works for the focused function above it.
  uint8_t is_test_code;
};

struct AccessEntry {
  uint32_t plan;
  uint32_t step : 24;
  uint32_t kind : 8;
};

struct AccessRange {
  uint64_t address;
  uint64_t source;
  uint32_t size;
  uint32_t logged;  // How many of its bytes follow.
};

enum class ChangeKind : uint64_t {
  kDiffering,  // The range's bytes follow as they are, and then as they were.
  kWhole,      // All of the range was written.
  kMoved,      // From the range's source.
};

struct LentChange {
  ChangeKind kind;
  AccessRange range;
};

inline constexpr uint32_t kMostLoggedBytes = 512;
inline constexpr uint32_t kMostLoans = 6;

}  // namespace sensorium::abi
