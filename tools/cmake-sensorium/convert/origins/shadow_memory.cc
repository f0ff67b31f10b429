#include "tools/cmake-sensorium/convert/origins/shadow_memory.h"

namespace sensorium::convert {

ShadowMemory::Line* ShadowMemory::Find(uint64_t number) {
  auto& [recent_number, recent] = recent_[number % recent_.size()];
  if (recent != nullptr && recent_number == number) return recent;
  const auto found = lines_.find(number);
  if (found == lines_.end()) return nullptr;
  recent_number = number;
  return recent = &found->second;
}

ShadowMemory::Byte ShadowMemory::InStretches(uint64_t address) const {
  for (const Stretch& stretch : stretches_) {
    if (address >= stretch.first && address < stretch.end)
      return {.origin = stretch.origin & trace::kMostOrigins};
  }
  return {};
}

ShadowMemory::Byte ShadowMemory::At(uint64_t address) {
  const Line* line = Find(address / kLineBytes);
  return line != nullptr ? (*line)[address % kLineBytes] : InStretches(address);
}

void ShadowMemory::Set(uint64_t address, Byte byte) {
  Line* line = Find(address / kLineBytes);
  if (line == nullptr) {
    // A stretch is of whole lines.
    const Byte background = InStretches(address);
    if (byte.origin == 0 && background.origin == 0) return;
    line = &lines_[address / kLineBytes];
    line->fill(background);
  }
  (*line)[address % kLineBytes] = byte;
}

void ShadowMemory::Write(uint64_t address, uint64_t size, OriginId origin, std::string_view values,
                         bool is_found) {
  constexpr uint64_t kLeastStretch = 2048;
  constexpr size_t kMostStretches = 64;
  const auto write_bytes = [&](uint64_t first, uint64_t end) {
    for (uint64_t index = first; index < end; ++index) {
      const bool has_value = index < values.size();
      Set(address + index, {origin & trace::kMostOrigins, has_value, false, is_found,
                            has_value ? values[index] : '\0'});
    }
  };
  if (size < kLeastStretch + values.size() || address + size < address)
    return write_bytes(0, std::min(size, kLeastStretch + values.size()));
  const uint64_t first = (address + values.size()) / kLineBytes + 1;
  const uint64_t end = (address + size) / kLineBytes;
  write_bytes(0, first * kLineBytes - address);
  write_bytes(end * kLineBytes - address, size);
  recent_ = {};
  if (end - first < lines_.size()) {
    for (uint64_t number = first; number < end; ++number) lines_.erase(number);
  } else {
    absl::erase_if(lines_,
                   [&](const auto& line) { return line.first >= first && line.first < end; });
  }
  std::erase_if(stretches_, [&](const Stretch& older) {
    return older.first >= first * kLineBytes && older.end <= end * kLineBytes;
  });
  stretches_.push_front({first * kLineBytes, end * kLineBytes, origin});
  if (stretches_.size() > kMostStretches) stretches_.pop_back();
}

bool ShadowMemory::EmptyIfFull() {
  constexpr size_t kMostLines = 400'000;  // About 110 MB.
  if (lines_.size() < kMostLines) return false;
  lines_.clear();
  stretches_.clear();
  recent_ = {};
  return true;
}

}  // namespace sensorium::convert
