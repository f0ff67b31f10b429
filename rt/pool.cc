// Pages come from a list of freed ones, or else from the end of what the file has used. Both are
// taken by compare-and-swap. A page is handed out only once it is mapped and has disk space, which
// are extended in batches, so a store to it cannot fault. The program's frames point into the
// mapping, so it never moves: it grows in place or not at all.
//
// Each page is asked for under a claim, and a weaker claim is refused sooner (abi::SpoolLimit).
// When the disk fills, the last few pages that have space are left to the counts.
#include "rt/pool.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/statfs.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <csignal>
#include <optional>

#include "rt/address_space.h"
#include "rt/proc_stat.h"
#include "rt/system.h"

namespace sensorium::rt {

abi::Header* g_header = nullptr;
abi::Control* g_control = nullptr;

namespace {

using abi::kPageSize;
static_assert(kPageSize % arch::kPageSize == 0, "The kernel backs a spool page by page.");
using abi::Page;

constexpr uint64_t kDefaultMaxBytes = uint64_t{4} << 30;
constexpr uint64_t kSmallestSpool = uint64_t{1} << 20;
constexpr uint64_t kLargestSpool = uint64_t{1} << 40;
constexpr uint64_t kSmallestBatch = 8;
constexpr uint64_t kLargestBatch = 256;
// Pages that only counts may take, so that they outlast a full disk.
constexpr uint64_t kReservePages = 8;
constexpr uint64_t kJournalPages = sizeof(abi::Journal) / kPageSize;
constexpr uint64_t kIndexMask = 0xffffffff;

abi::Control g_default_control;
char g_path[PATH_MAX + 64];
size_t g_directory_length;
uint64_t g_spool_bytes;  // The most that may be mapped.
uint64_t g_mapped_bytes;
bool g_is_growing;
uint64_t g_next_page;
uint64_t g_backed_pages;  // Pages below this have disk space.
// Each list's head is a page's index, under a count of changes that defeats ABA.
uint64_t g_free_pages;
uint64_t g_free_journals;
bool g_disk_full;
uint64_t g_max_bytes;  // --max-bytes, or less if the disk has less: the traces need room too.

Page* PageAt(uint64_t index) { return reinterpret_cast<Page*>(g_header) + index; }
uint64_t IndexOf(const Page* page) { return page == nullptr ? 0 : page - PageAt(0); }

// A store to an unbacked page of a full disk would be SIGBUS; this is an error instead.
bool Back(void* at, uint64_t pages) {
  const long result = Syscall(SYS_madvise, at, pages * kPageSize, MADV_POPULATE_WRITE);
  return result == 0 || result == -EINVAL;  // Linux before 5.14 cannot tell.
}

void AddUndroppableBytes(int64_t bytes) {
  Atomic(g_header->undroppable_bytes) += bytes;
  Atomic(g_control->undroppable_bytes) += bytes;
}

void Charge(uint64_t pages) {
  Atomic(g_header->charged_bytes) += pages * kPageSize;
  Atomic(g_control->spool_bytes) += pages * kPageSize;
  AddUndroppableBytes(static_cast<int64_t>(pages * kPageSize));  // Until claimed.
}

bool GrowMapping(uint64_t bytes) {
  const uint64_t size = g_mapped_bytes;
  if (bytes <= size) return true;
  const uint64_t next = std::min(PageFloor(std::max(bytes, size + size / 2)), g_spool_bytes);
  const auto added = static_cast<int64_t>(next - size);
  AddOwnBytes(added);
  if (Syscall(SYS_mremap, g_header, size, next, 0) < 0) {
    AddOwnBytes(-added);
    return false;
  }
  SetOwnRange(Address(g_header), Address(g_header) + next);
  Atomic(g_mapped_bytes) = next;
  return true;
}

// Nothing if another thread is growing it. Signals wait, since a cancellation or a handler's
// longjmp would keep every thread from ever doing so again.
std::optional<bool> GrowIfAlone(uint64_t bytes) {
  const uint64_t all = UINT64_MAX;
  uint64_t before = 0;
  std::optional<bool> has_grown;
  Syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, arch::kKernelSignalSetSize);
  if (!Atomic(g_is_growing).exchange(true)) {
    has_grown = GrowMapping(bytes);
    Atomic(g_is_growing) = false;
  }
  Syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, 0, arch::kKernelSignalSetSize);
  return has_grown;
}

// The wait has an end, since a debugger may have stopped the thread that is growing it.
bool MapUpTo(uint64_t bytes) {
  constexpr int kMostWaits = 20'000;
  constexpr timespec kPause = {0, 50'000};
  for (int waits = 0; Atomic(g_mapped_bytes).load() < bytes; ++waits) {
    if (const std::optional<bool> has_grown = GrowIfAlone(bytes)) return *has_grown;
    if (waits == kMostWaits) return false;
    Syscall(SYS_nanosleep, &kPause, 0);
  }
  return true;
}

// It starts small, far from other mappings, so that it has room to grow in place. A sanitizer
// leaves no such place, and then all of it is mapped at once.
void* MapFirstTime(long file) {
  constexpr uint64_t kDistance = uint64_t{16} << 40;
  const uint64_t here = PageFloor(Address(&g_header));
  void* const place = Pointer<void>(here > 2 * kDistance ? here - kDistance : here + kDistance);
  for (void* wanted : {place, static_cast<void*>(nullptr)}) {
    g_mapped_bytes = wanted == nullptr ? g_spool_bytes : kSmallestSpool;
    AddOwnBytes(static_cast<int64_t>(g_mapped_bytes));
    void* base = Map(wanted, g_mapped_bytes, MAP_SHARED, file);
    if (base != nullptr && (wanted == nullptr || base == wanted)) {
      SetOwnRange(Address(base), Address(base) + g_mapped_bytes);
      return base;
    }
    if (base != nullptr) Syscall(SYS_munmap, base, g_mapped_bytes);
    AddOwnBytes(-static_cast<int64_t>(g_mapped_bytes));
  }
  return nullptr;
}

bool BackUpTo(uint64_t wanted) {
  uint64_t backed = Atomic(g_backed_pages).load();
  while (backed < wanted) {
    const uint64_t batch = std::min(
        {g_header->charged_bytes / kPageSize / 4, kLargestBatch, g_max_bytes / kPageSize / 128});
    const uint64_t end = std::min(std::max(wanted, backed + std::max(batch, kSmallestBatch)),
                                  g_header->file_size / kPageSize);
    if (end < wanted || Atomic(g_disk_full).load()) return false;
    if (!MapUpTo(end * kPageSize)) return false;
    if (!Back(PageAt(backed), end - backed)) {
      Atomic(g_disk_full) = true;
      return false;
    }
    if (Atomic(g_backed_pages).compare_exchange_strong(backed, end)) {
      Charge(end - backed);
      SampleClock();
      return true;
    }
  }
  return true;
}

Page* TakeFrom(uint64_t& list) {
  uint64_t head = Atomic(list).load();
  while ((head & kIndexMask) != 0) {
    Page* page = PageAt(head & kIndexMask);
    const uint64_t next = IndexOf(Atomic(page->next).load()) & kIndexMask;
    if (Atomic(list).compare_exchange_weak(head, ((head | kIndexMask) + 1) | next)) {
      return page;
    }
  }
  return nullptr;
}

void AddTo(uint64_t& list, Page* first, Page* last) {
  uint64_t head = Atomic(list).load();
  do {
    last->next = (head & kIndexMask) == 0 ? nullptr : PageAt(head & kIndexMask);
  } while (!Atomic(list).compare_exchange_weak(head, ((head | kIndexMask) + 1) | IndexOf(first)));
}

// Returns its first page, and frees the others.
Page* BreakUpFreeJournal() {
  Page* first = TakeFrom(g_free_journals);
  for (uint64_t index = 1; first != nullptr && index < kJournalPages; ++index)
    AddTo(g_free_pages, first + index, first + index);
  return first;
}

Page* TakeNewPages(abi::Claim claim, uint64_t pages) {
  const bool counts = claim == abi::Claim::kCounts;
  const bool at_limit =
      Atomic(g_control->spool_bytes).load() + (pages - 1) * kPageSize >=
      abi::SpoolLimit(claim, g_max_bytes, Atomic(g_control->undroppable_bytes).load());
  uint64_t index = Atomic(g_next_page).load();
  do {
    if (at_limit && !(counts && index < Atomic(g_backed_pages).load())) return nullptr;
    if (!BackUpTo(index + pages + (counts ? 0 : kReservePages))) return nullptr;
  } while (!Atomic(g_next_page).compare_exchange_weak(index, index + pages));
  if (!abi::IsUndroppable(claim)) AddUndroppableBytes(-static_cast<int64_t>(pages * kPageSize));
  return PageAt(index);
}

// Growing a file past RLIMIT_FSIZE would raise SIGXFSZ.
uint64_t AllowedFileSize(uint64_t wanted) {
  rlimit limit{};
  Syscall(SYS_getrlimit, RLIMIT_FSIZE, &limit);
  return PageFloor(std::min<uint64_t>(wanted, limit.rlim_cur));
}

long CreateFile() {
  char* end = AppendText(g_path + g_directory_length, "/");
  end = AppendText(AppendNumber(end, Syscall(SYS_getpid)), "-");
  AppendText(AppendNumber(end, Nanoseconds(CLOCK_MONOTONIC)), abi::kSpoolSuffix);
  return Syscall(arch::kSysOpen, g_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

void FindAncestors() {
  constexpr int kParentField = 4;
  auto pid = static_cast<int32_t>(Syscall(SYS_getppid));
  for (int32_t& ancestor : g_header->ancestors) {
    ancestor = pid;
    if (pid > 1) pid = static_cast<int32_t>(StatField(pid, kParentField));
  }
}

// A driver that was stopped or killed costs one process one wait.
void WaitForRoom() {
  constexpr uint64_t kLongestWaitNs = 2'000'000'000;
  constexpr timespec kPause = {0, 1'000'000};
  const auto is_crowded = [] {
    const int64_t crowded_at = Atomic(g_control->crowded_at).load();
    return crowded_at != 0 && Atomic(g_control->undroppable_bytes).load() > crowded_at;
  };
  if (!is_crowded()) return;
  for (const uint64_t deadline = Nanoseconds(CLOCK_MONOTONIC) + kLongestWaitNs; is_crowded();) {
    Syscall(SYS_nanosleep, &kPause, 0);
    if (Nanoseconds(CLOCK_MONOTONIC) > deadline) Atomic(g_control->crowded_at) = 0;
  }
}

// The descriptor is closed again at once: the program must find every number free.
bool MapNewFile(void* at, uint64_t size, uint64_t first_page) {
  WaitForRoom();
  const long file = CreateFile();
  if (file < 0) return false;
  void* base = nullptr;
  if (size >= kSmallestSpool && Syscall(SYS_ftruncate, file, size) == 0) {
    base =
        at == nullptr ? MapFirstTime(file) : Map(at, g_mapped_bytes, MAP_SHARED | MAP_FIXED, file);
  }
  Syscall(SYS_close, file);
  if (base == nullptr || !Back(base, 1)) {
    if (base != nullptr && at == nullptr) UnmapOwn(base, g_mapped_bytes);
    Syscall(arch::kSysUnlink, g_path);
    return false;
  }
  Syscall(SYS_madvise, base, g_mapped_bytes, MADV_DONTDUMP);
  Syscall(SYS_madvise, base, g_mapped_bytes,
          MADV_RANDOM);  // Read-ahead would only clear unused pages.
  g_next_page = g_backed_pages = first_page;
  g_free_pages = g_free_journals = 0;
  g_disk_full = g_is_growing = false;
  g_header = static_cast<abi::Header*>(base);
  g_header->version = abi::kSpoolVersion;
  g_header->base = Address(base);
  g_header->file_size = size;
  g_header->pid = static_cast<int32_t>(Syscall(SYS_getpid));
  FindAncestors();
  g_header->start_realtime_ns = Nanoseconds(CLOCK_REALTIME);
  SampleClock();
  g_header->start = g_header->latest;
  InOrder();
  g_header->magic = abi::kSpoolMagic;
  Charge(1);
  BackUpTo(first_page + kSmallestBatch);  // Even at the ceiling a process can leave its counts.
  return true;
}

}  // namespace

void OpenControl(const char* path) {
  g_default_control.max_bytes = kDefaultMaxBytes;
  g_control = &g_default_control;
  const long file = path == nullptr ? -1 : Syscall(arch::kSysOpen, path, O_RDWR | O_CLOEXEC);
  if (file < 0) return;
  if (Syscall(SYS_lseek, file, 0, SEEK_END) == sizeof(abi::Control)) {
    auto* control =
        static_cast<abi::Control*>(Map(nullptr, sizeof(abi::Control), MAP_SHARED, file));
    if (control != nullptr && control->magic == abi::kControlMagic) g_control = control;
  }
  Syscall(SYS_close, file);
}

bool OpenSpool(const char* directory) {
  char* end = g_path;
  if (directory[0] != '/') {  // The program may change directory before it forks.
    if (Syscall(SYS_getcwd, g_path, PATH_MAX) < 0) return false;
    end = AppendText(g_path + Length(g_path), "/");
  }
  if (end - g_path + Length(directory) >= PATH_MAX) return false;
  g_directory_length = AppendText(end, directory) - g_path;
  Syscall(arch::kSysMkdir, g_path, 0700);

  g_max_bytes = g_control->max_bytes;
  if (struct statfs disk; Syscall(SYS_statfs, g_path, &disk) == 0 && disk.f_blocks != 0) {
    g_max_bytes = std::min(g_max_bytes, disk.f_bavail * disk.f_bsize + g_control->spool_bytes);
  }

  g_spool_bytes = AllowedFileSize(std::min({g_control->max_bytes, kLargestSpool, MostOwnBytes()}));
  const bool is_open = MapNewFile(nullptr, g_spool_bytes, 1);
  if (!is_open) ++Atomic(g_control->processes_without_spool);
  return is_open;
}

bool ReplaceSpool() {
  if (MapNewFile(g_header, AllowedFileSize(g_spool_bytes), g_next_page)) {
    g_header->forked = 1;
    return true;
  }
  ++Atomic(g_control->processes_without_spool);
  Map(g_header, g_mapped_bytes, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED);
  return false;
}

void DetachSpool() {
  const long file = Syscall(arch::kSysOpen, g_path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  Map(g_header, g_mapped_bytes, MAP_PRIVATE | MAP_NORESERVE | MAP_FIXED, file);
  Syscall(SYS_close, file);
}

bool AdoptPage(const void* address) { return Back(Pointer<void>(PageFloor(Address(address))), 1); }

void TrimSpool() {
  BackUpTo(g_next_page + 2 * kReservePages);  // For whatever still runs.
  const uint64_t size = g_backed_pages * kPageSize;
  if (size >= g_header->file_size) return;
  g_header->file_size = size;
  Syscall(SYS_truncate, g_path, size);
}

Page* TakePage(abi::Claim claim) {
  Page* page = TakeFrom(g_free_pages);
  if (page == nullptr) page = TakeNewPages(claim, 1);
  if (page == nullptr) page = BreakUpFreeJournal();
  if (page != nullptr) Atomic(page->next).store(nullptr, std::memory_order_relaxed);
  return page;
}

void ReleasePages(Page* chain) {
  if (chain == nullptr) return;
  Page* last = chain;
  while (last->next != nullptr) last = last->next;
  AddTo(g_free_pages, chain, last);
}

abi::Journal* TakeJournal() {
  Page* first = TakeFrom(g_free_journals);
  if (first != nullptr) Zero(first, sizeof(abi::Journal));
  if (first == nullptr) first = TakeNewPages(abi::Claim::kRecent, kJournalPages);
  return reinterpret_cast<abi::Journal*>(first);
}

void GiveBackJournal(abi::Journal* journal) {
  auto* first = reinterpret_cast<Page*>(journal);
  AddTo(g_free_journals, first, first);
}

abi::Drop ShortageCause() {
  return Atomic(g_disk_full).load() || g_max_bytes < g_control->max_bytes ? abi::kDiskFull
                                                                          : abi::kOverMaxBytes;
}

uint64_t MaxBytes() { return g_max_bytes; }

void SampleClock() {
  const uint64_t now = Nanoseconds(CLOCK_MONOTONIC);
  g_header->latest = {Ticks(), now};
}

void CountLoss(abi::Loss loss) { ++Atomic(g_header->losses[loss]); }

void NoteDrop(abi::Drop cause) {
  if ((g_header->drops & cause) == 0) Atomic(g_header->drops) |= cause;
}

}  // namespace sensorium::rt
