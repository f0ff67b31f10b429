#include "query/commands/flow/lifetime.h"

namespace sensorium::query {

Lifetime Lifetime::Of(trace::Reader& reader, int64_t oid) {
  const std::optional<trace::ObjectRow> own = reader.Find<trace::ObjectRow>(oid);
  if (!own) return {};
  Lifetime life = {std::string(own->type),  own->size, own->constructed_event_id,
                   own->destroyed_event_id, {},        {}};
  for (const trace::ObjectRow& other : reader.ObjectsAround(*own)) {
    if (!other.constructed_event_id) continue;
    if (other.address == own->address)
      life.successors.emplace(*other.constructed_event_id, other.type);
    const trace::OptionalInt ended = other.destroyed_event_id;
    if (other.constructed_event_id < life.constructed_event &&
        (!ended || ended > life.constructed_event)) {
      life.offsets_in_owners.emplace(other.oid, own->address - other.address);
    }
  }
  return life;
}

}  // namespace sensorium::query
