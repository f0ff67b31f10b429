// Reads a trace's origins: the writes, arguments, results and branches of its focused functions,
// each with those that it came from.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "query/model/tables/reader.h"
#include "query/trace/origins.h"

namespace sensorium::query {

using OriginId = uint32_t;

struct FoundOrigin {
  OriginId id = 0;
  trace::Origin origin = {};
  bool is_by_value = false;  // Code that logs nothing has run since.
};

class Origins {
 public:
  explicit Origins(trace::Reader& reader);

  bool empty() const { return blocks_.empty(); }

  // Null if the trace does not have it.
  std::shared_ptr<const trace::OriginBlock> BlockOf(OriginId id);

  // Each goes on until `visit` returns false. The first starts just before the event, and the
  // second just after it.
  using Visit = absl::FunctionRef<bool(OriginId, const trace::Origin&)>;
  void VisitBackwards(int64_t before_event, Visit visit);
  void VisitForwards(int64_t after_event, Visit visit);

  // Those that still have some of these bytes at the event, newest first.
  std::vector<FoundOrigin> LastWrites(std::vector<trace::Memory> memory, int64_t before_event);

 private:
  struct Entry {
    OriginId first;
    int64_t after_event;
  };

  trace::Reader& reader_;
  std::vector<Entry> blocks_;
  std::shared_ptr<const trace::OriginBlock> last_read_;
};

bool Overlap(const trace::Memory& memory, const trace::Origin& origin);

}  // namespace sensorium::query
