#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace sensorium::trace {

// Decides which payloads go into `strings`: the long ones, from their second appearance. Memory is
// bounded by forgetting, which only ever costs another copy in the file.
class PayloadCompactor {
 public:
  struct Reference {
    int64_t id = 0;       // 0: store the payload inline.
    bool is_new = false;  // The caller has yet to write this row of `strings`.
  };

  Reference Intern(std::string_view payload);

 private:
  std::vector<size_t> seen_hashes_;  // Direct-mapped: a newcomer evicts whatever had its slot.
  std::deque<std::string> bodies_;
  std::unordered_map<std::string_view, int64_t> ids_;  // Keys point into bodies_.
  size_t remembered_bytes_ = 0;
  int64_t last_id_ = 0;
};

}  // namespace sensorium::trace
