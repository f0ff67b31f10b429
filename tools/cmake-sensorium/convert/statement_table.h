// Numbers and writes the statements of the focused functions that were called.
#ifndef TOOLS_CMAKE_SENSORIUM_CONVERT_STATEMENT_TABLE_H_
#define TOOLS_CMAKE_SENSORIUM_CONVERT_STATEMENT_TABLE_H_

#include <cstdint>
#include <map>

#include "query/trace/writer.h"
#include "tools/cmake-sensorium/convert/spool_contents.h"

namespace sensorium::convert {

class StatementTable {
 public:
  struct Count {
    const Code* code = nullptr;
    uint64_t completed = 0;
    uint64_t stored = 0;
  };

  StatementTable(trace::Writer& writer, const SpoolContents& contents);

  int64_t IdOf(const FunctionPlan& function, uint32_t index) const {
    return first_ids_.at(&function) + index;
  }
  void CountStored(const FunctionPlan& function) { ++counts_[function.code->id].stored; }
  const std::map<int64_t, Count>& counts() const { return counts_; }  // By code.

 private:
  absl::flat_hash_map<const FunctionPlan*, int64_t> first_ids_;
  std::map<int64_t, Count> counts_;
};

}  // namespace sensorium::convert

#endif  // TOOLS_CMAKE_SENSORIUM_CONVERT_STATEMENT_TABLE_H_
