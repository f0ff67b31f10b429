// The layout of a spool, for its writer and its reader; docs/spool-format.md explains it. Pointers
// are addresses in the recorded process, where the file was mapped at Header::base.
#pragma once

#include <cstdint>

#include "rt/abi/checks.h"
#include "rt/abi/fingerprint.h"
#include "rt/abi/retention.h"
#include "rt/abi/usage.h"

namespace sensorium::abi {

inline constexpr uint64_t kSpoolMagic = 0x4c4f5053'534e4553;  // "SENSSPOL"
inline constexpr uint32_t kSpoolVersion = 13;
inline constexpr char kSpoolSuffix[] = ".spool";
inline constexpr uint32_t kPageSize = 4096;
inline constexpr uint32_t kWords = 5;
inline constexpr uint32_t kAncestors = 5;

// Set in a line that a function stores before a call whose error result it throws away.
inline constexpr uint32_t kDiscardsResult = 1U << 31;
// And before the constructor of a variable that shares its bytes with no other.
inline constexpr uint32_t kMakesVariable = 1U << 30;
inline constexpr uint32_t kLineBits = (1U << 24) - 1;
// Only in a line as the program stores it. After a switch of fibers, it is not the innermost call
// that does.
inline constexpr uint32_t kLineOwnerBits = kMakesVariable - 1 - kLineBits;
constexpr uint32_t LineOwner(uint64_t name_hash) { return (name_hash % 63 + 1) * (kLineBits + 1); }

struct Journal;
struct Site;

struct Page {
  Page* next;
  char bytes[kPageSize - sizeof(void*)];
};

// Records laid end to end over a chain of pages. Bytes past `committed` are not yet a record.
struct Stream {
  Page* first;
  Page* current;
  uint64_t committed;
};

enum class Ending : uint8_t {
  kReturn,
  kReturnUnseen,  // It returned, but the probe had no result.
  kException,
  kLongjmp,
  kThreadExit,
  kYield,
  kAbandoned,
  kUnrecorded,
  kSignal,  // By a fault whose handler never returned. The result is a SignalEndingWord.
  kExit,    // A fault's handler that called exit.
};

// `sequence` is that of the failure row of a signal that was caught, or 0 for a fatal one.
constexpr uint64_t SignalEndingWord(int signal, uint64_t sequence) {
  return sequence << 8 | static_cast<uint8_t>(signal);
}

enum CallFlag : uint8_t {
  kResumed = 1,  // Not a call: words 0 and 1 are the coroutine's first thread and number.
  kInherited = 2,
  kDestroying = 4,  // With kResumed: only so that the coroutine can be closed.
  kApart = 8,       // Under an initialiser or a signal handler, so not in its segment's hash.
};

// What is known of every call. Calls are numbered from 1 on each thread.
struct Call {
  uint32_t function;
  uint32_t call_line;
  uint64_t number;
  uint64_t words[kWords];
  uint32_t depth;  // From 1.
  uint8_t flags;
  uint8_t marks;  // The runtime's own.
  Ending ending;
  uint8_t unused;
};

struct FinishedCall {
  Call call;
  uint64_t result;        // The result's word, or an exception's serial.
  uint64_t calls_at_end;  // 0 if this entry is empty.
};

// The statements that one thread has completed in a focused function.
struct FocusCount {
  uint64_t statements;
  uint64_t function;
  FocusCount* older;
};

// One function in a thread's present segment.
struct Tally {
  uint64_t name_hash;
  uint64_t calls;  // Its first, and the others that the journal did not take.
  Site* site;
  Tally* next_used;
  uint32_t function;
  uint8_t is_never_counted;  // Every call of it does.
  uint8_t is_named_test;     // By --test-fn.
  uint8_t is_test_code;
  uint8_t is_window;
  uint16_t cases;     // How often it was inferred to be one.
  FocusCount* focus;  // Null unless it is focused.
  FinishedCall last;  // But for those that only the journal has.
};

// How often one function called another in a thread's present segment.
struct CallerTally {
  // The number of the last of the journal's entries that `calls` includes.
  uint64_t Newest() const { return calls + others; }

  uint64_t journal_key;  // Its CallerKey while it is in the list of `next_in_journal`, or else 0.
  uint64_t name_hash;    // The function's.
  uint64_t calls;
  // It is set first, so that the one store which counts an entry also makes it the newest.
  int64_t others;
  uint32_t function;
  uint32_t caller;  // The nearest traced one, or 0.
  CallerTally* next_used;
  CallerTally* next_in_bucket;
  CallerTally* next_in_journal;
};

// What a pointer into a function's own part of the machine's stack can mean.
enum class StackUse : uint8_t {
  kUnknown,  // Its extent is not fixed: it may be inlined, or it calls alloca.
  kPrivate,  // It lets the address of no variable out.
  kShared,
};

// Where a call lies on the machine's stack. If that is unknown, only the stack pointer at its
// entry.
struct StackExtent {
  uint64_t low;
  uint32_t size;
  StackUse use;
  uint8_t unused[3];
};

// An entry of a thread's shadow stack.
struct Frame {
  Call call;
  Frame* parent;
  Frame* child;
  Site* site;
  Tally* tally;
  uint32_t line;  // The innermost frame has a copy of Thread::line, which may be old.
};

// The calls whose frames were closed last lie in a cycle of these.
struct RingPage {
  RingPage* next;
  uint64_t unused;
  FinishedCall calls[(kPageSize - 16) / sizeof(FinishedCall)];
};

enum class RecordKind : uint32_t {
  kProcess,      // ProcessRecord, then NUL-ended exe, cwd, arguments and variables.
  kAccessPlan,   // An AccessPlan (accesses.h).
  kModule,       // Its id in eight bytes, then its type table.
  kFunction,     // FunctionRecord, then its Function.
  kCase,         // CaseRecord, then NUL-ended name and file.
  kCounts,       // The segment's index in eight bytes, then CountEntries.
  kException,    // ExceptionRecord, then NUL-ended mangled type and message.
  kRow,          // Row, then what its kind says.
  kEvidence,     // The failure's sequence in eight bytes (0 in an Excerpt), then FinishedCalls.
  kHandlerEnd,   // HandlerEndRecord; written only if it has something to say.
  kSnapshot,     // SnapshotRecord, then a capture of each argument.
  kCheckpoint,   // CheckpointRecord.
  kInitialiser,  // InitialiserRecord, then the NUL-ended name of its site.
  kMoreOutput,   // More text for the newest kOutput row.
  kPoint,        // PointRecord.
};

struct RecordHeader {
  uint32_t size;  // Without this header.
  RecordKind kind;
};

enum class RowKind : uint8_t {
  kCall,  // A capture of each argument and a StackExtent, or if untimed or resumed the words.
  // A word; if timed, captures of the result and each kIsOut argument, or the type awaited.
  kEnd,
  kRaise,    // Nothing; in an Excerpt, a byte that is 1 if it was counted as a loss.
  kHandled,  // The same.
  kFailure,  // FailureRecord, then NUL-ended file, sanitizer name, text and title.
  // The activation's completed statements in four bytes, then a CellEntry and a capture for each
  // value read. For a `return`, which is yet to be evaluated, nothing.
  kStatement,
  kValue,     // One CellEntry and capture, for the statement that is running.
  kAccesses,  // AccessEntries, each with what its kind says. The subject numbers these rows.
  kMoment,    // Nothing. It only gives a time to the untimed rows after it.
  kHeap,      // A Block.
  kOutput,    // An OutputRecord, then the text.
};

// The hash of a segment's first steps.
struct Checkpoint {
  uint64_t steps;
  uint64_t hash;
};
inline constexpr Checkpoint kNoCheckpoint = {~uint64_t{0}, 0};

struct OutputRecord {
  uint64_t complaint;  // The sequence of the sign in whose branch it was printed, or 0.
  uint32_t held;       // Unless it is buffered: the bytes before it that were yet to be written.
  uint16_t descriptor;
  uint16_t is_buffered;

  bool operator==(const OutputRecord&) const = default;
};

enum class RaiseOrigin : uint8_t { kThrow, kRethrow, kUntraced };

enum class HeapChange : uint8_t {
  kAllocate,
  kFree,
  kUnmap,  // A free that gives the block back to the system.
};

struct Block {
  uint64_t address;
  uint64_t size;    // As asked for. 0 for a free.
  uint64_t usable;  // 0 if the allocator does not tell.
};

// What a catch clause does with its exception.
enum class Handler : uint8_t { kUnknown, kIgnores, kReads, kPasses, kTestFramework };

// Rows of one thread are ordered by `calls`, then the kCall first, then deepest first, then by
// sequence with the kEnd last.
struct Row {
  uint64_t calls;    // The thread's calls so far, this one included.
  uint64_t ordinal;  // kCall and kEnd: the call's number. Otherwise the thread's next sequence.
  uint64_t ticks;    // 0 if untimed.
  uint32_t depth;
  uint32_t line;
  uint32_t subject;  // A function, an exception's serial, a statement or a cell.
  RowKind kind;
  uint8_t detail =
      0;  // CallFlags, an Ending, a RaiseOrigin, a Handler, a HeapChange or an outcome.
  uint16_t is_apart : 1 = 0;     // For a raise or a catch.
  uint16_t heap_epoch : 15 = 0;  // If timed; see rt/allocations.h.
  Checkpoint before = kNoCheckpoint;
};

constexpr uint16_t HeapEpochInRow(uint32_t epoch) { return (epoch + 1) / 2 % (1 << 15); }

// The call's words follow the first, and its result the second.
constexpr Row UntimedCallRow(const Call& call) {
  return {call.number,   call.number,    0,         call.depth, call.call_line,
          call.function, RowKind::kCall, call.flags};
}
constexpr Row UntimedEndRow(const Call& call, uint64_t calls, uint32_t line) {
  return {calls,
          call.number,
          0,
          call.depth,
          line,
          call.function,
          RowKind::kEnd,
          static_cast<uint8_t>(call.ending)};
}

struct CheckpointRecord {
  uint64_t segment;
  Checkpoint checkpoint;
};

struct InitialiserRecord {
  uint32_t segment = 0;
  uint32_t first_function = 0;
  uint64_t hash = 0;
  uint64_t events = 0;
};

struct ProcessRecord {
  uint32_t argument_count;
  uint32_t variable_count;
};

struct FunctionRecord {
  uint32_t id;
  uint32_t module;
  TestRole role;
  uint16_t unused;
};

struct CaseRecord {
  uint32_t index;
  uint32_t line;
};

struct CountEntry {
  uint32_t function;
  uint32_t caller;
  uint64_t calls;
};

struct ExceptionRecord {
  uint32_t serial;
  uint16_t has_message;
  uint16_t message_clipped;
};

struct HandlerEndRecord {
  uint64_t sequence;  // Of the kHandled row.
  uint32_t left_by;   // The serial of an exception that came out of the clause, or 0.
  uint32_t held_on;   // The exception caught outlived the clause.
};

enum class FailureKind : uint32_t {
  kAssertion,
  kSignal,
  kSanitizer,
  kLeftEarly,     // A function that is a case did not return.
  kCaughtSignal,  // A fault whose handler jumped away. It is a raise and no failure.
  kCaughtCrash,   // The same, but the jump left the test: a failure unless the test passed.
  kSign,          // A failure only if the converter believes its Sign.
};

constexpr bool IsCaught(FailureKind kind) {
  return kind == FailureKind::kCaughtSignal || kind == FailureKind::kCaughtCrash;
}

inline constexpr uint64_t kNoAddress = ~uint64_t{0};

struct FailureRecord {
  FailureKind kind;
  uint32_t line;
  uint32_t signal;
  uint32_t exception;    // The serial of the exception that ended the process, or 0.
  uint64_t code_offset;  // With a signal or a sanitizer, `file` is the binary that this lies in.
  uint64_t fault_address = kNoAddress;  // What a bad access was to.
  uint64_t ways = 0;                    // The bytes of its thread's stream of them by then.
};

struct SnapshotRecord {
  uint64_t failure;  // Its sequence.
  uint64_t number;
  uint32_t function;
  uint32_t line;
};

enum class Verdict : uint32_t {
  kRunning,
  kPassed,
  kFailed,
  kSkipped,
  kUnknown,    // A function that is a case returned.
  kLeftEarly,  // It did not, which is a failure if the process failed.
};

struct Segment;

// A test case. Index 0 is everything outside the cases.
struct Case {
  uint32_t index;
  Verdict verdict;
  uint32_t thread;
  uint32_t failures;
  uint64_t stored_events;
  uint64_t heap_rows;
  uint64_t whole_until;  // When a thread first stopped storing it, or 0.
  uint32_t dropped;      // A Drop.
  uint32_t selected;     // Named by --case, so stored whole.
  Case* older;
  Case* next_retained;
  Segment* segments;
  uint64_t cost;
  // It passes by ending the process with this signal, or if that is 0 with this status.
  uint32_t expects_end;
  int32_t expected_signal;
  int32_t expected_status;
  uint32_t sure_signs;
  CaseSource source;
  CaseRoom room;
  uint8_t is_cut_short;  // It outgrew that.
};

// Why calls were not stored, as bits.
enum Drop : uint32_t {
  kOverCaseEvents = 1,
  kOverAllowance = 2,
  kOverFailingCases = 4,
  kOverMaxBytes = 8,
  kDiskFull = 16,
};

enum class SegmentState : uint32_t { kOpen, kClosed, kReleased };

// A stretch of one thread under one case.
struct Segment {
  uint32_t index;  // On its thread.
  uint32_t case_index;
  SegmentState state;
  uint32_t depth_at_start;
  uint64_t calls_at_start;
  uint64_t sequence;
  uint64_t ticks;
  uint64_t hash_at_end;
  uint64_t thread_hash_at_end;
  uint64_t events;  // Causal ones, stored or not; set with the hash when it closes.
  int64_t adjustment_at_start;
  uint64_t rows;  // Without those of the heap.
  uint64_t heap_rows;
  uint64_t roots_weight;  // WeightOfValues for its roots, which are not in its stream.
  uint64_t ways_at_start;
  uint64_t ways_at_failure;  // When its thread learnt that the case had failed; else UINT64_MAX.
  Stream stream;
  Segment* older;
  Segment* next_in_case;

  // A change of the heap takes far less of a trace than an event does.
  uint64_t CountedRows() const { return rows + heap_rows / 4; }
  uint64_t Weight() const {
    const uint64_t heap_bytes = heap_rows * (sizeof(RecordHeader) + sizeof(Row) + sizeof(Block));
    return WeightOf(rows, stream.committed - std::min(stream.committed, heap_bytes)) + roots_weight;
  }
};

// Who started a thread. `ordinal` counts from 1 for each starter and case; 0 means not recorded.
struct Origin {
  uint32_t thread;
  uint32_t case_index;
  uint64_t frame_number;
  uint64_t ordinal;
};

enum class ChunkClaim : uint64_t { kRecent, kFirst, kEvidence };

// A stretch of one thread's focused calls and statements. It starts with the frames then open.
struct FocusChunk {
  Stream stream = {};
  uint64_t rows = 0;
  ChunkClaim claim = ChunkClaim::kRecent;
  FocusChunk* older = nullptr;
  uint64_t serial = 0;        // Never used twice, and cleared before its pages are given away.
  uint64_t access_bytes = 0;  // Of kAccesses rows, which take far less of a trace.

  uint64_t EventBytes() const {
    return stream.committed - std::min(stream.committed, access_bytes);
  }
  uint64_t Cost() const { return CaseCost(rows, EventBytes()); }
};

// What a thread did last before a failure or its own end, whether or not its case has it.
struct Excerpt {
  // Raises and catches, with the calls around them. The older stream is emptied to take more.
  Stream raises[2];
  Stream calls;       // kEvidence records, written when the thread leaves this excerpt.
  Row moment;         // When its thread learnt of another's failure; otherwise untimed.
  uint32_t is_final;  // It preceded a failure, so it will not change.
  uint32_t case_index;
  Excerpt* older;
  Excerpt* next_ended;
};

struct Thread {
  // A call that is only counted uses these five (journal.h).
  uint32_t line;  // Of the innermost call, written before each call that it makes.
  uint32_t unused[3];
  uint64_t cursor;   // The newest entry's number and the present depth, as a token.
  uint64_t floor;    // Smaller tokens are settled.
  uint64_t limit;    // No entry is written once the cursor is here.
  Journal* journal;  // Null while it has made few calls.
  // The rest is as it was when the journal was last settled.
  Hashes hashes;
  uint64_t calls;
  Frame* top;  // The bottom entry, of depth 0, is no call.
  Tally* used_tallies;
  CallerTally* used_callers;
  RingPage* ring;
  Segment* segment;    // The newest.
  int64_t adjustment;  // Causal events, less the stack's pushes and pops.
  uint32_t id;
  uint32_t ended;  // Its key destructors may still make calls, until its segment is closed.
  Origin origin;
  Stream kept;        // Never dropped.
  Stream ways;        // Words and no records: the first of each way in each segment (points.h).
  FocusChunk* focus;  // The newest.
  Excerpt* excerpt;   // The newest.
  Thread* older;
  int64_t system_id;
  uint64_t cpu_ns;  // Set when it ends, or its process does.
};

// What a wait for a child told this process.
struct ChildEnd {
  int32_t pid;
  int32_t exit_status;  // -1 if it died of a signal.
  int32_t signal;
  uint32_t unused;
  uint64_t ticks;
  ChildEnd* older;
  Usage usage;
};

// A program that this process started, or that replaced it.
struct ChildStart {
  int32_t pid;  // 0 for the shell of system() or popen(); -1 if the exec failed.
  uint32_t command_size;
  uint64_t ticks;
  ChildStart* older;
  char command[232];  // NUL-ended arguments, as many as fit.
};

struct ClockSample {
  uint64_t ticks;
  uint64_t monotonic_ns;
};

enum class ProcessEnd : uint32_t { kNotSeen, kExit, kExec, kSignal, kSanitizer };

// Losses that leave no gap to count them by.
enum Loss : uint32_t {
  kCallsInsideProbes,
  kCallsWithoutRoom,
  kRaisesNotStored,
  kFailuresNotStored,
  kFramesOutOfOrder,
  kThreadsMerged,
  kHeapNotSeen,
  kCallsInVforkChild,
  kWaysNotStored,
  kLossCount,
};

struct Header {
  uint64_t magic;
  uint32_t version;
  uint32_t forked;
  uint64_t base;
  uint64_t file_size;
  uint64_t charged_bytes;     // Its share of Control::spool_bytes.
  int64_t undroppable_bytes;  // And of Control::undroppable_bytes.
  int32_t pid;
  int32_t ancestors[kAncestors];  // Its parent first. Those between it and a recorded one may be
                                  // shells.
  uint64_t start_realtime_ns;
  ClockSample start;
  ClockSample latest;
  Thread* threads;  // The newest.
  Case* cases;      // The newest.
  ChildEnd* child_ends;
  ChildStart* child_starts;
  uint64_t child_starts_lost;
  FocusCount* focus_counts;
  Sign* signs;  // The newest.
  uint32_t threads_started;
  uint32_t drops;
  ProcessEnd end;
  int32_t end_code;  // The exit status or the signal.
  uint32_t end_thread;
  uint32_t hold;  // Set by a reader for which the threads are to stand still.
  Usage usage;    // Set with `end`.
  uint64_t losses[kLossCount];
  uint32_t heap_epoch;  // Odd after a change of the heap that has no row.
};

// The causal events in a segment that began as `segment` says and has come this far.
constexpr uint64_t EventsSince(const Segment& segment, uint64_t calls, uint32_t depth,
                               int64_t adjustment) {
  return 2 * (calls - segment.calls_at_start) + segment.depth_at_start - depth +
         static_cast<uint64_t>(adjustment - segment.adjustment_at_start);
}

}  // namespace sensorium::abi
