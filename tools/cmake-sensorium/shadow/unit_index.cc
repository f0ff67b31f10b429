#include "tools/cmake-sensorium/shadow/unit_index.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>

#include "absl/strings/str_split.h"

namespace sensorium::driver {
namespace {

// In a bitstream: enter a block (2 bits) with an id that LLVM does not use (8 bits) and two-bit
// abbreviations (4 bits). The block's length in words follows.
constexpr uint32_t kEnterUnknownBlock = 1U | (127U << 2U) | (2U << 10U);
constexpr uint32_t kMagic = 0x58444e49;  // "INDX"
constexpr size_t kWordBytes = sizeof(uint32_t);

struct Footer {
  uint32_t text_bytes;
  uint32_t magic;
};

std::string Word(size_t value) {
  const auto word = static_cast<uint32_t>(value);
  return {reinterpret_cast<const char*>(&word), kWordBytes};
}

UnitIndex Parse(const std::string& text) {
  UnitIndex index;
  std::string file;
  for (const auto& line : absl::StrSplit(text, '\n', absl::SkipEmpty())) {
    std::string rest(line.substr(1));
    if (line[0] == 'S') {
      index.source = std::move(rest);
    } else if (line[0] == '*') {
      index.focus.push_back(std::move(rest));
    } else if (line[0] == 'T') {
      index.described_types.push_back(std::move(rest));
    } else if (line[0] == '@') {
      file = std::move(rest);
    } else {
      index.functions.push_back({std::move(rest), file, line[0] == '+'});
    }
  }
  return index;
}

}  // namespace

absl::Status AttachIndex(const fs::path& object, std::string text) {
  text.append(kWordBytes - text.size() % kWordBytes, '\n');
  const std::string trailer = Word(kEnterUnknownBlock) +
                              Word((text.size() + sizeof(Footer)) / kWordBytes) + text +
                              Word(text.size()) + Word(kMagic);
  const UniqueFd file(open(object.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (file.valid() && WriteAll(file.get(), trailer)) return absl::OkStatus();
  return absl::ErrnoToStatus(errno, "cannot write " + object.string());
}

std::optional<UnitIndex> ReadIndex(const fs::path& object) {
  const UniqueFd file(open(object.c_str(), O_RDONLY | O_CLOEXEC));
  const off_t end = lseek(file.get(), -off_t{sizeof(Footer)}, SEEK_END);
  Footer footer{};
  if (end < 0 || read(file.get(), &footer, sizeof footer) != sizeof footer ||
      footer.magic != kMagic || footer.text_bytes > end) {
    return std::nullopt;
  }
  std::string text(footer.text_bytes, '\0');
  if (pread(file.get(), text.data(), text.size(), end - footer.text_bytes) != std::ssize(text)) {
    return std::nullopt;
  }
  return Parse(text);
}

}  // namespace sensorium::driver
