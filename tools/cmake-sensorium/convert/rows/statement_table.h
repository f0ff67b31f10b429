// Numbers and writes the statements of the focused functions that were called.
#pragma once

#include <cstdint>
#include <map>

#include "query/trace/writer.h"
#include "tools/cmake-sensorium/convert/spool/plans.h"

namespace sensorium::convert {

class StatementTable {
 public:
  struct Count {
    const Code* code = nullptr;
    uint64_t completed = 0;
    uint64_t stored = 0;
  };

  // Takes in the functions that it does not have yet. `completed` is by the spool's ids.
  void Update(trace::Writer& writer, const Plans& plans,
              const std::map<uint64_t, uint64_t>& completed);

  int64_t IdOf(const FunctionPlan& function, uint32_t index) const {
    return first_ids_.at(&function) + index;
  }
  void CountStored(const FunctionPlan& function) { ++counts_[function.code->id].stored; }
  const std::map<int64_t, Count>& counts() const { return counts_; }  // By code.

 private:
  absl::flat_hash_map<const FunctionPlan*, int64_t> first_ids_;
  std::map<int64_t, Count> counts_;
  // Each translation unit has a plan of its own for an inline function.
  std::map<int64_t, const FunctionPlan*> written_;
  int64_t last_id_ = 0;
};

}  // namespace sensorium::convert
