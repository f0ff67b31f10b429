// Reads a spool by the recorded process's addresses. Nothing in it is trusted: it may have been cut
// off, damaged, or left in the middle of a write.
#pragma once

#include <cstdint>
#include <cstring>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "query/base/files.h"
#include "rt/abi/spool.h"

namespace sensorium::convert {

// Takes values off the front of some bytes. Past the end it gives zeros and is no longer ok().
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view Take(size_t size) {
    ok_ = ok_ && size <= rest_.size();
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  template <typename T>
  T Take() {
    T value{};
    if (const std::string_view bytes = Take(sizeof value); ok_) {
      std::memcpy(&value, &bytes.front(), sizeof value);
    }
    return value;
  }
  std::string_view TakeText() {
    const std::string_view text = Take(rest_.find('\0'));
    Take(1);
    return text;
  }

  std::string_view rest() const { return rest_; }
  bool ok() const { return ok_; }
  void Fail() { ok_ = false; }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

class SpoolFile {
 public:
  static absl::StatusOr<SpoolFile> Open(const std::filesystem::path& path);

  const abi::Header& header() const { return header_; }
  uint64_t size() const { return size_; }
  // Whether it is shorter than its writer left it, or something in it led nowhere.
  bool is_cut_off() const { return size_ < header_.file_size || has_broken_link_; }
  void NoteBrokenLink() { has_broken_link_ = true; }

  // For a process that is still writing.
  void ReadHeaderAgain();
  void SetHold(bool is_held);
  // From now on these are the records of the streams that start at those pages.
  using StreamCopies = absl::flat_hash_map<const abi::Page*, std::string>;
  void UseCopies(StreamCopies copies) { copies_ = std::move(copies); }
  const std::string* CopyOf(const abi::Stream& stream) const;

  // Returns how many bytes there were.
  size_t ReadBytes(const void* address, void* to, size_t size);

  template <typename T>
  std::optional<T> Read(const T* address) {
    T value;
    if (ReadBytes(address, &value, sizeof value) != sizeof value) return std::nullopt;
    return value;
  }

  template <typename T>
  std::unique_ptr<T> ReadLarge(const T* address) {
    auto value = std::make_unique_for_overwrite<T>();
    return ReadBytes(address, value.get(), sizeof(T)) == sizeof(T) ? std::move(value) : nullptr;
  }

  template <typename T>
  struct Located {
    const T* address;
    T value;
  };

  // Follows `link` until it is null or comes round again.
  template <typename T>
  std::vector<Located<T>> ReadList(const T* first, T* T::* link) {
    std::vector<Located<T>> items;
    absl::flat_hash_set<const T*> seen;
    Nearby nearby;
    for (const T* address = first; address != nullptr && seen.insert(address).second;) {
      T item;
      if (!ReadNear(nearby, address, &item, sizeof item)) break;
      items.push_back({address, item});
      address = item.*link;
    }
    return items;
  }

  template <typename T>
  bool Write(const T* address, const T& value) {
    return WriteBytes(address, &value, sizeof value);
  }
  // Gives a stream's disk space back, and returns how much.
  uint64_t Discard(const abi::Stream& stream);
  void SetChargedBytes(uint64_t bytes);

 private:
  // The page that was read last, in which a list's next item usually lies.
  struct Nearby {
    uint64_t offset = 0;
    size_t size = 0;
    char bytes[abi::kPageSize];
  };

  SpoolFile() = default;
  bool ReadNear(Nearby& nearby, const void* address, void* to, size_t size);
  bool WriteBytes(const void* address, const void* from, size_t size);
  uint64_t OffsetOf(const void* address) const {
    return reinterpret_cast<uint64_t>(address) - header_.base;
  }

  UniqueFd file_;
  abi::Header header_{};
  uint64_t size_ = 0;
  bool has_broken_link_ = false;
  StreamCopies copies_;
};

class RecordReader {
 public:
  // How far a stream has been read.
  struct Position {
    const abi::Page* page = nullptr;  // That of the last byte.
    uint64_t bytes = 0;
  };

  RecordReader(SpoolFile& file, const abi::Stream& stream);
  // Goes on with a stream that has grown.
  RecordReader(SpoolFile& file, const abi::Stream& stream, Position from);

  // False at the end of the stream, or at the first record that is not all there.
  bool Next();
  // All of a stream that has words and no records, or as much as is there.
  std::vector<uint32_t> Words() &&;
  abi::RecordKind kind() const { return kind_; }
  std::string_view body() const { return body_; }
  Position position() const { return position_; }

 private:
  bool Read(char* to, size_t size);
  bool TurnPage();

  SpoolFile* file_;
  const abi::Page* next_page_;
  uint64_t unread_;
  const std::string* copy_;
  Position position_;
  abi::Page page_;
  size_t page_used_ = 0;
  size_t page_size_ = 0;
  abi::RecordKind kind_{};
  std::string body_;
};

}  // namespace sensorium::convert
