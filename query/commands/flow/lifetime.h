// What the tables of a `cpp` trace say about one object.

#ifndef QUERY_COMMANDS_FLOW_LIFETIME_H_
#define QUERY_COMMANDS_FLOW_LIFETIME_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "query/model/tables/reader.h"

namespace sensorium::query {

struct Lifetime {
  static Lifetime Of(trace::Reader& reader, int64_t oid);

  std::optional<std::string> type;  // As it was constructed, whichever base it is seen through.
  int64_t size = 0;
  trace::OptionalInt constructed_event;
  trace::OptionalInt destroyed_event;

  // By the `oid` of each object that it is a member of, since a pointer into it names one of those.
  std::map<int64_t, int64_t> offsets_in_owners;

  // The types of objects made later at its address, by their constructors' events. A smaller one is
  // left out: it may be a first member.
  std::map<int64_t, std::string> successors;
};

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_FLOW_LIFETIME_H_
