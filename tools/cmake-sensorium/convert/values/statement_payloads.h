// The JSON payloads of LINE events, and what a `return` statement adds to a RETURN's.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "tools/cmake-sensorium/convert/values/changes.h"
#include "tools/cmake-sensorium/convert/values/frame_variables.h"
#include "tools/cmake-sensorium/convert/values/value_json.h"

namespace sensorium::convert {

struct FocusedFrame {
  // An index or a place that was read before the end of its statement.
  struct EarlyValue {
    abi::CellId id;
    std::string capture;
    std::string place;
    Heap::Time read_at;
  };

  const FocusPlan& plan;
  FrameVariables variables;
  uint32_t completed = 0;
  std::vector<uint64_t> addresses = std::vector<uint64_t>(plan.cells.size());  // As last read.
  std::vector<EarlyValue> early = {};
  std::optional<int64_t> return_site = {};
  std::vector<EarlyValue> after_return = {};  // Variables that its calls changed.
};

// Each Put adds keys to the document that `json` has begun.
class StatementPayloads {
 public:
  StatementPayloads(ValueJson& json, const trace::Redactor& redactor)
      : json_(json), redactor_(redactor) {}

  void AddEarlyValue(FocusedFrame& frame, std::string_view body);
  void PutStatement(FocusedFrame& frame, const StatementPlan& statement, bool outcome,
                    std::string_view body);
  void PutReturn(FocusedFrame& frame);

  // Those whose last values could not be read.
  uint64_t unreadable_rows() const { return unreadable_rows_; }

 private:
  struct Entry {
    abi::CellId id;
    bool is_assigned;
    std::string_view capture;
    bool is_told = false;
  };

  void ReadEntries(FocusedFrame& frame, ByteReader reader);
  void PutCondition(const FocusedFrame& frame, const StatementPlan& statement);
  const std::string& TextOf(const StatementPlan& statement);
  void PutKnown(FocusedFrame& frame, const StatementPlan& statement);
  void PutAssigned(FocusedFrame& frame, const Entry& entry);
  void PutObserved(FocusedFrame& frame, const Entry& entry);
  void PutRestored(FocusedFrame& frame, const StatementPlan& statement);
  void PutEarly(const FocusedFrame& frame, const FocusedFrame::EarlyValue& early);
  void PutPlace(const FocusedFrame& frame, abi::CellId id, const std::string& place,
                std::string_view capture);
  void PutDelta(std::string_view place, const DecodedValue& value, trace::NameJudgement judgement);
  std::string PlaceOf(const FocusedFrame& frame, abi::CellId id);
  std::string IndexText(const NamedPlan& index, std::string_view capture);

  ValueJson& json_;
  const trace::Redactor& redactor_;
  Changes changes_{Changes::Sequences::kByElement, json_};
  std::vector<Entry> entries_;
  std::deque<std::string> written_;  // The captures of those that were cut to what is written.
  std::unordered_map<const StatementPlan*, std::string> texts_;
  std::vector<DecodedValue> values_;
  std::vector<std::string> places_;  // Of the present row's deltas.
  uint64_t unreadable_rows_ = 0;
};

}  // namespace sensorium::convert
