#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "query/trace/run_meta.h"
#include "query/trace/schema.h"

namespace sensorium::trace {

// Streams one trace into a hidden temporary file beside its destination, which Finish renames. A
// writer destroyed before that leaves nothing behind.
//
// Rows may arrive in any order. After the first error every call does nothing, and status() and
// Finish report it. One thread at a time.
class Writer {
 public:
  // `expected_events` is a rough guess that picks the page size, and whether a second thread helps.
  // `trace_format` is set here; every other meta key, `incomplete` among them, is the caller's.
  explicit Writer(std::filesystem::path destination,
                  std::optional<uint64_t> expected_events = std::nullopt);
  ~Writer();
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  // Each replaces an earlier value.
  void SetMeta(const MetaRows& rows);

  void AddCodeObject(const CodeObjectRow& row);
  void AddFrame(const FrameRow& row);
  void AddEvent(const EventRow& row);
  void AddOutput(const OutputRow& row);
  void AddTask(const TaskRow& row);
  void AddFingerprint(const FingerprintRow& row);
  void AddTaskFingerprint(const TaskFingerprintRow& row);
  void AddThread(const ThreadRow& row);
  void AddCase(const CaseRow& row);
  void AddSegment(const SegmentRow& row);
  void AddRoot(const RootRow& row);
  void AddError(const ErrorRow& row);
  void AddGap(const GapRow& row);
  void AddCount(const CountRow& row);
  void AddCaller(const CallerRow& row);
  void AddFrameEnd(const FrameEndRow& row);
  void AddFailure(const FailureRow& row);
  void AddFailureFrame(const FailureFrameRow& row);
  void AddObject(const ObjectRow& row);
  void AddHeapChange(const HeapRow& row);
  void AddOrigins(const OriginsRow& row);
  void AddStatement(const StatementRow& row);
  void AddCheckpoint(const CheckpointRow& row);
  void AddInitialiser(const InitialiserRow& row);
  void AddFunction(const FunctionRow& row);
  void AddPoint(const PointRow& row);
  void AddWays(const WaysRow& row);

  // The size the file would have if finished now, indexes included, erring on the high side.
  // Cheap enough to ask after every row.
  uint64_t EstimatedBytes();

  // Cheap too, and may be a few rows behind status().
  bool has_failed() const;
  // kResourceExhausted means that the disk is full.
  absl::Status status() const;

  // Builds the indexes and puts the trace in place. Add nothing more to it.
  absl::Status Finish();

  // Begins another trace, as the constructor does.
  void Restart(std::filesystem::path destination, std::optional<uint64_t> expected_events);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace sensorium::trace
