#include "query/trace/payload_compactor.h"

#include <utility>

namespace sensorium::trace {
namespace {

constexpr size_t kMinPayloadBytes = 120;
constexpr size_t kHashSlots = size_t{1} << 15;
constexpr size_t kMaxRememberedBytes = size_t{16} << 20;

}  // namespace

PayloadCompactor::Reference PayloadCompactor::Intern(std::string_view payload) {
  if (payload.size() < kMinPayloadBytes) return {};
  if (seen_hashes_.empty()) seen_hashes_.resize(kHashSlots);
  // Unlike absl::Hash this has no per-process seed, so the same rows always make the same file.
  const size_t hash = std::hash<std::string_view>()(payload);
  if (std::exchange(seen_hashes_[hash % kHashSlots], hash) != hash) return {};
  if (const auto known = ids_.find(payload); known != ids_.end()) return {.id = known->second};

  if (remembered_bytes_ > kMaxRememberedBytes) {
    ids_.clear();
    bodies_.clear();
    remembered_bytes_ = 0;
  }
  remembered_bytes_ += payload.size();
  ids_.emplace(bodies_.emplace_back(payload), ++last_id_);
  return {.id = last_id_, .is_new = true};
}

}  // namespace sensorium::trace
