// Gives objects their serials. From a stored constructor to a stored destructor a serial is exact;
// any other object goes by its address and type.
#ifndef TOOLS_CMAKE_SENSORIUM_CONVERT_OBJECTS_H_
#define TOOLS_CMAKE_SENSORIUM_CONVERT_OBJECTS_H_

#include <cstdint>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "query/trace/writer.h"
#include "tools/cmake-sensorium/convert/plans.h"

namespace sensorium::convert {

class Objects {
 public:
  explicit Objects(trace::Writer& writer) : writer_(writer) {}

  int64_t SerialOf(const TypePlan& type, uint64_t address) { return Find(type, address).serial; }
  std::optional<int64_t> SerialIfConstructed(const TypePlan& type, uint64_t address) const;
  // For the outermost constructor and destructor only: those of bases work on the same object.
  void Construct(const TypePlan& type, uint64_t address, int64_t event);
  void Destroy(const TypePlan& type, uint64_t address, int64_t event);
  void Finish();

 private:
  using Key = std::pair<uint64_t, uint32_t>;
  struct Object {
    int64_t serial = 0;
    const TypePlan* type = nullptr;
    trace::OptionalInt constructed;
  };

  Object& Find(const TypePlan& type, uint64_t address);
  void Write(const Object& object, uint64_t address, trace::OptionalInt destroyed);

  trace::Writer& writer_;
  absl::flat_hash_map<Key, Object> living_;
  int64_t last_serial_ = 0;
};

}  // namespace sensorium::convert

#endif  // TOOLS_CMAKE_SENSORIUM_CONVERT_OBJECTS_H_
