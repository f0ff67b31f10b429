// A stream is a chain of pages and a count of committed bytes. A record is written beyond that
// count, which is raised afterwards in one store. So a reader, even after SIGKILL, finds each
// record whole or not at all. A record that runs out of pages half way is never committed, and the
// next one is written over it.
#include "rt/storage.h"

#include <algorithm>
#include <utility>

#include "rt/pool.h"
#include "rt/retention.h"
#include "rt/system.h"

namespace sensorium::rt {
namespace {

using abi::kPageSize;
using abi::Page;

constexpr size_t kPageBytes = sizeof(Page::bytes);
constexpr size_t kAlignment = 16;

uint64_t g_lasting_next;  // An address; at a page's edge there is no room.

constexpr size_t Aligned(size_t size) { return (size + kAlignment - 1) / kAlignment * kAlignment; }

// Writes past a stream's committed end. Pages taken for a record that then fails stay in the chain.
class Cursor {
 public:
  Cursor(abi::Stream& stream, abi::Claim claim)
      : stream_(stream),
        claim_(claim),
        page_(stream.current),
        room_((kPageBytes - stream.committed % kPageBytes) % kPageBytes) {}

  bool Write(Bytes bytes) {
    const auto* from = static_cast<const char*>(bytes.data);
    while (bytes.size > 0) {
      if (room_ == 0 && !TurnPage()) return false;
      const size_t size = std::min(room_, bytes.size);
      Copy(page_->bytes + kPageBytes - room_, from, size);
      from += size;
      room_ -= size;
      bytes.size -= size;
    }
    return true;
  }

  Page* page() const { return page_; }

 private:
  bool TurnPage() {
    Page*& next = page_ == nullptr ? stream_.first : page_->next;
    if (next == nullptr) next = ClaimPage(claim_);
    page_ = next;
    room_ = kPageBytes;
    return page_ != nullptr;
  }

  abi::Stream& stream_;
  abi::Claim claim_;
  Page* page_;
  size_t room_;
};

}  // namespace

Bytes TextOf(const char* text) { return {text, Length(text) + 1}; }

Bytes ClippedTextOf(const char* text, size_t limit) {
  return {text, text == nullptr ? 0 : Length(text, limit)};
}

bool Append(abi::Stream& stream, abi::Claim claim, abi::RecordKind kind,
            std::initializer_list<Bytes> parts) {
  abi::RecordHeader header{0, kind};
  for (const Bytes& part : parts) header.size += part.size;
  // Most records fit the page that is there.
  if (const size_t used = stream.committed % kPageBytes;
      used != 0 && used + sizeof header + header.size <= kPageBytes) {
    char* to = stream.current->bytes + used;
    __builtin_memcpy(to, &header, sizeof header);
    to += sizeof header;
    for (const Bytes& part : parts) Copy(std::exchange(to, to + part.size), part.data, part.size);
    InOrder();
    stream.committed += sizeof header + header.size;
    return true;
  }
  Cursor cursor(stream, claim);
  if (!cursor.Write(BytesOf(header))) return false;
  for (const Bytes& part : parts) {
    if (!cursor.Write(part)) return false;
  }
  InOrder();
  stream.current = cursor.page();
  stream.committed += sizeof header + header.size;
  return true;
}

bool AppendWord(abi::Stream& stream, abi::Claim claim, uint32_t word) {
  Cursor cursor(stream, claim);
  if (!cursor.Write(BytesOf(word))) return false;
  InOrder();
  stream.current = cursor.page();
  stream.committed += sizeof word;
  return true;
}

void Clear(abi::Stream& stream) {
  stream.committed = 0;
  InOrder();
  ReleasePages(std::exchange(stream, {}).first);
}

void* Arena::Allocate(size_t size) {
  if (pages_ == nullptr || used_ + size > kPageSize) {
    Page* page = ClaimPage(abi::Claim::kCounts);
    if (page == nullptr) return nullptr;
    Zero(page, kPageSize);
    page->next = pages_;
    pages_ = page;
    used_ = kAlignment;
  }
  void* memory = reinterpret_cast<char*>(pages_) + used_;
  used_ += Aligned(size);
  return memory;
}

void Arena::Release() {
  ReleasePages(pages_);
  pages_ = nullptr;
}

void* AllocateLasting(size_t size) {
  size = Aligned(size);
  uint64_t next = Atomic(g_lasting_next).load();
  while (next % kPageSize != 0 && next % kPageSize + size <= kPageSize) {
    if (Atomic(g_lasting_next).compare_exchange_weak(next, next + size)) return Pointer<void>(next);
  }
  Page* page = ClaimPage(abi::Claim::kCounts);
  if (page == nullptr) return nullptr;
  Zero(page, kPageSize);
  Atomic(g_lasting_next) = Address(page) + size;
  return page;
}

void ForgetLasting() { g_lasting_next = 0; }

}  // namespace sensorium::rt
