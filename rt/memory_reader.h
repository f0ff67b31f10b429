// Reads memory that the program's pointers name, which may be anything at all.
//
// The kernel is asked whether each page is readable, because a fault cannot be caught while the
// program blocks SIGSEGV or has a handler that the runtime never saw. A page that goes away between
// the question and the read does fault, and Guarded recovers from that. The question is skipped for
// what lasting_memory.h lists.
#pragma once

#include <ucontext.h>

#include <bit>
#include <cstddef>
#include <cstdint>

#include "rt/abi/spool.h"
#include "rt/system.h"

namespace sensorium::rt {

class MemoryReader {
 public:
  // Forgets which pages were readable: the program has run since.
  void Begin();
  // For memory that is known to be there, such as a running function's own arguments.
  void Trust(uint64_t address) {
    Slot(address / arch::kPageSize) = Stamp(address / arch::kPageSize);
  }

  // `size` is at most a page.
  bool Readable(uint64_t address, size_t size) {
    const uint64_t first = address / arch::kPageSize;
    const uint64_t last = (address + size - 1) / arch::kPageSize;
    return PageReadable(first) && (first == last || PageReadable(last));
  }

  bool Word(uint64_t address, uint64_t& word) {
    if (!Readable(address, sizeof word)) return false;
    __builtin_memcpy(&word, Pointer<void>(address), sizeof word);
    return true;
  }

  // An unsigned number of up to eight bytes.
  bool Number(uint64_t address, size_t size, uint64_t& number) {
    if (!Readable(address, size)) return false;
    number = 0;
    Copy<sizeof number>(&number, Pointer<void>(address), size);
    return true;
  }

  // Copies at most `limit` bytes up to a NUL or an unreadable page, and returns how many.
  size_t Text(uint64_t address, char* to, size_t limit);

  // Calls `read`, and returns false if it faulted.
  template <typename Read>
  bool Guarded(Read read) {
    return Guard([](void* context) { (*static_cast<Read*>(context))(); }, &read);
  }

  // For the fault handler: if a guarded read faulted, makes the handler return out of that read.
  bool Recover(ucontext_t& context);
  // The program's own signal handler may run during a read, and its faults are its own.
  void** Suspend();
  void Resume(void** recovery) { recovery_ = recovery; }

 private:
  static constexpr size_t kSlots = 64;
  static constexpr int kPageBits = arch::kUserAddressBits - std::countr_zero(arch::kPageSize);

  bool PageReadable(uint64_t page) { return Slot(page) == Stamp(page) || AskKernel(page); }
  uint64_t& Slot(uint64_t page) { return readable_[page % kSlots]; }
  uint64_t Stamp(uint64_t page) const {
    return page >> kPageBits != 0 ? ~uint64_t{0} : generation_ << kPageBits | page;
  }
  bool AskKernel(uint64_t page);
  bool Guard(void (*read)(void*), void* context);

  uint64_t generation_;
  uint64_t readable_[kSlots];
  void** recovery_;
};

}  // namespace sensorium::rt
