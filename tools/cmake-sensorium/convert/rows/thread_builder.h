// Turns one thread's rows into events and frames.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/cmake-sensorium/convert/origins/access_replay.h"
#include "tools/cmake-sensorium/convert/rows/thread_failures.h"
#include "tools/cmake-sensorium/convert/rows/thread_rows.h"
#include "tools/cmake-sensorium/convert/values/machine_stack.h"

namespace sensorium::convert {

class ThreadBuilder {
 public:
  ThreadBuilder(EventLog& log, size_t index, bool is_cut_off, const std::string& symbolizer);
  ThreadBuilder(const ThreadBuilder&) = delete;
  ThreadBuilder& operator=(const ThreadBuilder&) = delete;

  void Add(const ThreadRows::Item& item, uint64_t ticks);
  // Says how the thread ended, and writes its open frames.
  void Finish();

  // For a trace that ends before the thread does.
  void WriteSegmentSoFar() { timeline_.WriteSegmentSoFar(); }

  const abi::Segment& segment() const { return timeline_.segment(); }
  int64_t last_event() const { return timeline_.last_event(); }
  uint64_t calls() const { return timeline_.calls(); }

 private:
  bool LosesValues(const ThreadRows::Item& item) const;
  void OnCall(abi::Row row, std::string_view body, uint32_t line_flags, bool loses_values);
  void EnterMachineStack(const OpenFrame& frame, std::string_view extent);
  void OnResumption(const abi::Row& row, std::string_view body, const FunctionPlan& function);
  void OnEnd(const abi::Row& row, std::string_view body);
  void EndFrame(OpenFrame& frame, const abi::Row& row, ByteReader body);
  void EndWorkOnObject(const OpenFrame& frame, std::string_view exit_captures);
  void OnReturn(OpenFrame& frame, const abi::Row& row, ByteReader body);
  void OnYield(OpenFrame& frame, std::string_view awaiting);
  void OnRaiseOrCatch(const abi::Row& row);
  void OnHeapChange(const abi::Row& row, std::string_view body);
  void OnAccesses(const abi::Row& row, std::string_view body);
  void OnStatement(const abi::Row& row, std::string_view body);

  OpenFrame& Open(const abi::Row& row, const FunctionPlan& function, uint64_t object,
                  bool is_variable = false);
  void FinishCall(OpenFrame& frame, const abi::Row& row);

  EventLog& log_;
  const ThreadOutline& outline_;
  const ThreadContents& contents_;
  ThreadTimeline timeline_;
  ThreadFailures failures_;
  AccessReplay accesses_{log_.origins, log_.contents.access_plans};
  MachineStack machine_stack_;
};

}  // namespace sensorium::convert
