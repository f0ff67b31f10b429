// For each byte of the program's memory: the origin that last wrote it and, if known, its value.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>

#include "absl/container/node_hash_map.h"
#include "tools/cmake-sensorium/convert/origins/sources.h"

namespace sensorium::convert {

class ShadowMemory {
 public:
  struct Byte {
    OriginId origin : 29 = 0;
    bool has_value : 1 = false;
    bool is_lent : 1 = false;   // Since then, to a call that may have stored the same value.
    bool is_found : 1 = false;  // It was found changed, and so its neighbours may be written too.
    char value = 0;
  };

  Byte At(uint64_t address);
  // `values` are those of its first bytes.
  void Write(uint64_t address, uint64_t size, OriginId origin, std::string_view values,
             bool is_found = false);
  void Set(uint64_t address, Byte byte);

  // It holds a bounded number of bytes, and is emptied when it has too many.
  bool EmptyIfFull();

 private:
  static constexpr uint64_t kLineBytes = 32;
  using Line = std::array<Byte, kLineBytes>;

  // A write that is too large to note byte by byte. It stands for the lines that are missing.
  struct Stretch {
    uint64_t first;
    uint64_t end;
    OriginId origin;
  };

  Line* Find(uint64_t number);
  Byte InStretches(uint64_t address) const;

  absl::node_hash_map<uint64_t, Line> lines_;
  std::deque<Stretch> stretches_;  // Newest first.
  std::array<std::pair<uint64_t, Line*>, 256> recent_{};
};

}  // namespace sensorium::convert
