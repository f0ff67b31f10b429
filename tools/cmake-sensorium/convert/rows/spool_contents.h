// What a spool holds outside its cases' streams: plans, names, counts, and the rows that are kept
// whatever becomes of their case.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "rt/abi/points.h"
#include "tools/cmake-sensorium/convert/origins/access_plans.h"
#include "tools/cmake-sensorium/convert/retention/process_family.h"
#include "tools/cmake-sensorium/convert/spool/output_pieces.h"
#include "tools/cmake-sensorium/convert/spool/plans.h"
#include "tools/cmake-sensorium/convert/spool/spool_file.h"

namespace sensorium::convert {

struct StoredRow {
  // Best first.
  enum class Claim : uint8_t {
    kNearest,  // To a failure on its thread: the stack, the last raises, each function's last call.
    kOthersNearest,  // The same of another thread.
    kRing,
    kOthersRing,
    kFocus,
    kKept,
  };

  abi::Row row;
  std::string body;
  Claim claim = Claim::kKept;
};

// The order of one thread's rows. Two rows that compare equal are the same event.
std::strong_ordering CompareRows(const abi::Row& left, const abi::Row& right);

struct Snapshot {
  abi::SnapshotRecord record;
  std::string captures;
};

struct ThreadContents {
  std::vector<StoredRow> rows;                       // In order, each event once.
  std::vector<std::vector<abi::CountEntry>> counts;  // For each segment.
  std::multimap<uint64_t, Snapshot> snapshots;       // By failure, innermost first.
  absl::flat_hash_map<uint64_t, abi::HandlerEndRecord> handler_ends;  // By sequence.
  std::vector<abi::CheckpointRecord> checkpoints;
  std::vector<std::pair<abi::InitialiserRecord, std::string>> initialisers;
  std::vector<uint32_t> ways;
  std::vector<abi::Frame> open_frames;  // At the end, innermost first.
};

struct CaseName {
  std::string name;
  std::string file;
  uint32_t line = 0;
};

struct ThrownException {
  std::string mangled_type;
  std::optional<std::string> message;
  bool clipped = false;
};

struct SpoolContents {
  explicit SpoolContents(const trace::Redactor& redactor) : plans(redactor) {}

  // Of the evidence for failed assertions, only what the process's cut allows is taken. Loading a
  // running process again leaves its plans and its threads where they are.
  void Load(SpoolFile& file, const Process& process);
  void AddException(std::string_view record);

  Plans plans;
  AccessPlans access_plans;
  std::vector<OutputPiece> output;
  std::deque<ThreadContents> threads;  // As in the outline.
  std::map<uint32_t, CaseName> cases;
  absl::flat_hash_map<uint32_t, abi::PointRecord> points;  // By id.
  absl::flat_hash_map<uint32_t, ThrownException> exceptions;
  uint64_t failures_without_evidence = 0;
  uint64_t unreadable_records = 0;
  uint64_t raises_rescued = 0;  // Of those that the runtime counted as lost.
};

// Whether the end of this thread is evidence: the process died, was killed or failed there.
bool EndsInFailure(const Process& process, const ThreadOutline& thread);

}  // namespace sensorium::convert
