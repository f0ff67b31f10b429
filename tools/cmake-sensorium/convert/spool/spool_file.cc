#include "tools/cmake-sensorium/convert/spool/spool_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "absl/strings/str_cat.h"

namespace sensorium::convert {

absl::StatusOr<SpoolFile> SpoolFile::Open(const std::filesystem::path& path) {
  SpoolFile spool;
  spool.file_.Reset(open(path.c_str(), O_RDWR | O_CLOEXEC));
  if (!spool.file_.valid()) spool.file_.Reset(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!spool.file_.valid()) {
    return absl::ErrnoToStatus(errno, absl::StrCat("cannot read ", path.string()));
  }
  spool.size_ = std::max<off_t>(lseek(spool.file_.get(), 0, SEEK_END), 0);
  abi::Header& header = spool.header_;
  const bool has_header = pread(spool.file_.get(), &header, sizeof header, 0) == sizeof header;
  if (!has_header || header.magic != abi::kSpoolMagic) {
    return absl::DataLossError(absl::StrCat(
        path.string(), has_header ? " is damaged or is not a spool" : " is cut off in its header",
        ", so nothing can be recovered; delete it and record again"));
  }
  if (header.version != abi::kSpoolVersion) {
    return absl::FailedPreconditionError(absl::StrCat(
        path.string(), " has spool format ", header.version, " and this release reads ",
        abi::kSpoolVersion, "; convert it with the release that recorded it"));
  }
  return spool;
}

void SpoolFile::ReadHeaderAgain() { std::ignore = pread(file_.get(), &header_, sizeof header_, 0); }

void SpoolFile::SetHold(bool is_held) {
  const uint32_t hold = is_held ? 1 : 0;
  std::ignore = pwrite(file_.get(), &hold, sizeof hold, offsetof(abi::Header, hold));
}

const std::string* SpoolFile::CopyOf(const abi::Stream& stream) const {
  const auto found = copies_.find(stream.first);
  return found == copies_.end() ? nullptr : &found->second;
}

size_t SpoolFile::ReadBytes(const void* address, void* to, size_t size) {
  const uint64_t offset = OffsetOf(address);
  const ssize_t read =
      offset >= size_ ? 0 : pread(file_.get(), to, size, static_cast<off_t>(offset));
  if (read != static_cast<ssize_t>(size)) NoteBrokenLink();
  return std::max<ssize_t>(read, 0);
}

bool SpoolFile::ReadNear(Nearby& nearby, const void* address, void* to, size_t size) {
  const uint64_t within = OffsetOf(address) % abi::kPageSize;
  const uint64_t page = OffsetOf(address) - within;
  if (page < size_ && (nearby.size == 0 || nearby.offset != page)) {
    nearby.offset = page;
    nearby.size = std::max<ssize_t>(
        pread(file_.get(), nearby.bytes, sizeof nearby.bytes, static_cast<off_t>(page)), 0);
  }
  if (nearby.offset != page || within + size > nearby.size)
    return ReadBytes(address, to, size) == size;
  std::memcpy(to, nearby.bytes + within, size);
  return true;
}

bool SpoolFile::WriteBytes(const void* address, const void* from, size_t size) {
  return pwrite(file_.get(), from, size, static_cast<off_t>(OffsetOf(address))) ==
         static_cast<ssize_t>(size);
}

void SpoolFile::SetChargedBytes(uint64_t bytes) {
  header_.charged_bytes = bytes;
  std::ignore = pwrite(file_.get(), &bytes, sizeof bytes, offsetof(abi::Header, charged_bytes));
}

uint64_t SpoolFile::Discard(const abi::Stream& stream) {
  std::vector<uint64_t> offsets;
  const abi::Page* page = stream.first;
  while (page != nullptr &&
         offsets.size() * sizeof page->bytes < std::min(stream.committed, size_)) {
    offsets.push_back(OffsetOf(page));
    if (ReadBytes(page, static_cast<void*>(&page), sizeof(void*)) != sizeof(void*)) return 0;
  }
  std::ranges::sort(offsets);
  uint64_t freed = 0;
  for (size_t first = 0, end = 1; first < offsets.size(); first = end++) {
    while (end < offsets.size() && offsets[end] == offsets[end - 1] + abi::kPageSize) ++end;
    const uint64_t size = (end - first) * abi::kPageSize;
    if (fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                  static_cast<off_t>(offsets[first]), static_cast<off_t>(size)) == 0) {
      freed += size;
    }
  }
  return freed;
}

RecordReader::RecordReader(SpoolFile& file, const abi::Stream& stream)
    : file_(&file),
      next_page_(stream.first),
      unread_(std::min(stream.committed, file.size())),
      copy_(file.CopyOf(stream)) {
  if (copy_ != nullptr) unread_ = copy_->size();
}

RecordReader::RecordReader(SpoolFile& file, const abi::Stream& stream, Position from)
    : RecordReader(file, stream) {
  if (from.bytes == 0) return;
  next_page_ = from.page;
  unread_ = TurnPage() ? unread_ - std::min(unread_, from.bytes) : 0;
  page_used_ = std::min((from.bytes - 1) % sizeof page_.bytes + 1, page_size_);
  position_ = from;
}

bool RecordReader::Next() {
  if (unread_ == 0) return false;
  abi::RecordHeader header{};
  if (Read(reinterpret_cast<char*>(&header), sizeof header) && header.size <= unread_) {
    kind_ = header.kind;
    body_.resize(header.size);
    if (Read(body_.data(), header.size)) return true;
  }
  file_->NoteBrokenLink();
  unread_ = 0;
  return false;
}

std::vector<uint32_t> RecordReader::Words() && {
  std::vector<uint32_t> words;
  for (uint32_t word = 0; Read(reinterpret_cast<char*>(&word), sizeof word);) words.push_back(word);
  return words;
}

bool RecordReader::TurnPage() {
  const size_t read = file_->ReadBytes(next_page_, &page_, sizeof page_);
  if (read <= offsetof(abi::Page, bytes)) return false;
  position_.page = next_page_;
  next_page_ = read == sizeof page_ ? page_.next : nullptr;
  page_size_ = read - offsetof(abi::Page, bytes);
  page_used_ = 0;
  return true;
}

bool RecordReader::Read(char* to, size_t size) {
  if (size > unread_) return false;
  unread_ -= size;
  position_.bytes += size;
  if (copy_ != nullptr) return copy_->copy(to, size, position_.bytes - size) == size;
  while (size > 0) {
    if (page_used_ == page_size_ && !TurnPage()) return false;
    const size_t part = std::min(size, page_size_ - page_used_);
    std::memcpy(to, page_.bytes + page_used_, part);
    page_used_ += part;
    to += part;
    size -= part;
  }
  return true;
}

}  // namespace sensorium::convert
