#include "rt/access_log.h"

#include <algorithm>
#include <span>
#include <utility>

#include "rt/abi/probes.h"
#include "rt/focus.h"
#include "rt/journal.h"
#include "rt/rows.h"
#include "rt/sites.h"
#include "rt/system.h"
#include "rt/valgrind.h"

namespace sensorium::rt {
namespace {

using abi::AccessKind;
using abi::AccessStep;
using abi::ChangeKind;
using abi::kMostLoggedBytes;

// How far behind a pointer to something of unknown size changes are looked for.
constexpr uint32_t kWatchedLoanBytes = 256;
constexpr uint32_t kLongestEntry =
    sizeof(abi::AccessEntry) + sizeof(abi::LentChange) + 2 * kMostLoggedBytes;

// libstdc++'s std::string.
struct GnuString {
  uint64_t data;
  uint64_t length;
  uint64_t capacity;
  uint64_t unused;
};

uint32_t Clamped(uint64_t size) {
  return static_cast<uint32_t>(std::min<uint64_t>(size, INT32_MAX));
}

// Holds the gate while one step is logged, if the innermost frame's statements are wanted.
class StepWriter {
 public:
  explicit StepWriter(AccessStep* step) : step_(*step), gate_(t_local.gate) {
    Recorder* recorder = t_local.recorder;
    if (Epoch() == 0 || recorder == nullptr || gate_ == kBusyGate) return;
    const abi::Frame* frame = InnermostFrameIfAny(*recorder->thread);
    if (frame == nullptr || frame->tally == nullptr || frame->tally->focus == nullptr) return;
    if (recorder->accesses.used == 0 && !IsInWindow(*recorder)) return;
    t_local.gate = kBusyGate;
    InOrder();
    recorder_ = recorder;
    abi::AccessPlan& plan = *(reinterpret_cast<abi::AccessPlan*>(step - step->index) - 1);
    plan_ = DescribedId(*recorder, plan);
    if (log().used == 0) log().frame_number = frame->call.number;
  }
  ~StepWriter() {
    if (recorder_ == nullptr) return;
    InOrder();
    t_local.gate = gate_;
    if ((step_.flags & abi::kEndsBatch) != 0) const Probe writes_the_log;
  }
  StepWriter(const StepWriter&) = delete;
  StepWriter& operator=(const StepWriter&) = delete;

  bool is_on() const { return recorder_ != nullptr; }

  void Add(AccessKind kind, std::initializer_list<Bytes> parts) {
    if (log().used + kLongestEntry > sizeof log().bytes) WriteAccesses(*recorder_);
    const abi::AccessEntry entry = {plan_, step_.index & abi::kNoRegister,
                                    static_cast<uint8_t>(kind)};
    char* end = log().bytes + log().used;
    __builtin_memcpy(end, &entry, sizeof entry);
    end += sizeof entry;
    for (const Bytes& part : parts) Copy(std::exchange(end, end + part.size), part.data, part.size);
    InOrder();
    log().used = static_cast<uint32_t>(end - log().bytes);
  }

  // The program has just touched all of it, unless it is a kClear or an argument passed in memory.
  void AddRange(uint64_t address, uint64_t source, uint64_t size) {
    const auto logged = static_cast<uint32_t>(std::min<uint64_t>(size, kMostLoggedBytes));
    const abi::AccessRange range = {address, source, Clamped(size),
                                    step_.kind == AccessKind::kClear ? 0 : logged};
    Add(step_.kind, {BytesOf(range), {Pointer<void>(address), range.logged}});
  }

  void Lend(uint64_t address) {
    if (std::exchange(log().borrower, nullptr) != nullptr) log().loan_count = 0;
    if (log().loan_count + 2 > std::size(log().loans)) return;
    Reading([&] {
      const bool is_unbuilt = (step_.flags & abi::kIsUnbuilt) != 0;
      const bool is_object = (step_.flags & abi::kIsObject) != 0;
      const bool may_be_string = (step_.flags & abi::kMayBeString) != 0;
      const uint32_t watched = step_.size != 0 ? step_.size : kWatchedLoanBytes;
      const Loan& loan = Keep(address, std::min(watched, kWatchedLoanBytes), 0, is_unbuilt);
      GnuString string{};
      if (may_be_string && is_unbuilt) {
        Keep(0, 0, address, true);
      } else if (may_be_string && ReadString(address, string)) {
        const Loan& text = Keep(string.data, string.length + 1, address, false);
        AddLoan(text, text.size);
      } else if (!is_unbuilt) {
        AddLoan(loan, is_object ? loan.kept
                                : std::min<uint32_t>(Length(loan.bytes, loan.kept) + 1, loan.kept));
      }
    });
  }

  void NoteCall() {
    if (std::exchange(log().borrower, &step_) != nullptr) log().loan_count = 0;
  }
  void ForgetLoans() { log().loan_count = 0; }

  void AddChanges() {
    // A call's kResult is the step after it.
    if (log().loan_count == 0 || log().borrower != &step_ - 1) return;
    Reading([&] {
      for (const Loan& loan : std::span(log().loans, log().loan_count))
        loan.string != 0 ? AddChangeOfString(loan) : AddChangeOfBytes(loan);
    });
    ForgetLoans();
  }

 private:
  AccessLog& log() { return recorder_->accesses; }

  template <typename Read>
  void Reading(Read read) {
    SilenceValgrind(true);
    recorder_->memory.Begin();
    recorder_->memory.Guarded(read);
    SilenceValgrind(false);
  }

  // Returns how many of the first bytes could be read.
  uint32_t ReadBytes(uint64_t address, uint64_t size, char* to) {
    size = std::min<uint64_t>(size, kMostLoggedBytes);
    if (size == 0 || !recorder_->memory.Readable(address, 1)) return 0;
    if (!recorder_->memory.Readable(address, size))
      size = arch::kPageSize - address % arch::kPageSize;
    Copy(to, Pointer<void>(address), size);
    return static_cast<uint32_t>(size);
  }

  bool ReadString(uint64_t address, GnuString& string) {
    constexpr uint64_t kShortCapacity = 15;
    if (ReadBytes(address, sizeof string, reinterpret_cast<char*>(&string)) != sizeof string)
      return false;
    const bool is_short = string.data == address + offsetof(GnuString, capacity);
    return string.length <= (is_short ? kShortCapacity : string.capacity) &&
           string.length < INT32_MAX &&
           recorder_->memory.Readable(string.data + string.length, 1) &&
           *Pointer<const char>(string.data + string.length) == '\0';
  }

  const Loan& Keep(uint64_t address, uint64_t size, uint64_t string, bool is_unbuilt) {
    Loan& loan = log().loans[log().loan_count];
    loan.address = address;
    loan.string = string;
    loan.size = Clamped(size);
    loan.is_unbuilt = is_unbuilt;
    loan.kept = ReadBytes(address, size, loan.bytes);
    ++log().loan_count;
    return loan;
  }

  void AddLoan(const Loan& loan, uint32_t size) {
    const abi::AccessRange range = {loan.address, 0, size, std::min(size, loan.kept)};
    if (range.logged != 0) Add(AccessKind::kLend, {BytesOf(range), {loan.bytes, range.logged}});
  }

  void AddChange(ChangeKind kind, const abi::AccessRange& range, const char* now, const char* was) {
    const abi::LentChange change = {kind, range};
    Add(AccessKind::kChange,
        {BytesOf(change), {now, range.logged}, {was, was == nullptr ? 0 : range.logged}});
  }

  void AddChangeOfBytes(const Loan& loan) {
    char now[kMostLoggedBytes];
    uint32_t end = ReadBytes(loan.address, loan.kept, now);
    if (loan.is_unbuilt)
      return AddChange(ChangeKind::kWhole, {loan.address, 0, end, end}, now, nullptr);
    uint32_t first = 0;
    while (first < end && now[first] == loan.bytes[first]) ++first;
    while (end > first && now[end - 1] == loan.bytes[end - 1]) --end;
    if (first == end) return;
    AddChange(ChangeKind::kDiffering, {loan.address + first, 0, end - first, end - first},
              now + first, loan.bytes + first);
  }

  // The start that it has kept is not written again, though it may have moved.
  void AddChangeOfString(const Loan& loan) {
    GnuString string{};
    if (!ReadString(loan.string, string)) return;
    char now[kMostLoggedBytes];
    const uint32_t size = Clamped(string.length + 1);
    const uint32_t compared = std::min(ReadBytes(string.data, size, now), loan.kept);
    uint32_t same = 0;
    while (same < compared && now[same] == loan.bytes[same]) ++same;
    if (same == kMostLoggedBytes) same = size == loan.size ? size : std::min(size, loan.size) - 1;
    if (same != 0 && string.data != loan.address)
      AddChange(ChangeKind::kMoved, {string.data, loan.address, same, 0}, now, nullptr);
    if (same == size) return;
    const uint32_t logged = ReadBytes(string.data + same, size - same, now);
    AddChange(ChangeKind::kWhole, {string.data + same, 0, size - same, logged}, now, nullptr);
  }

  const AccessStep& step_;
  const uint32_t gate_;
  Recorder* recorder_ = nullptr;
  uint32_t plan_ = 0;
};

}  // namespace

void WriteAccesses(Recorder& recorder) {
  AccessLog& log = recorder.accesses;
  const Bytes steps = {log.bytes, std::exchange(log.used, 0U)};
  ++log.serial;
  abi::Frame& frame = *recorder.thread->top;
  if (frame.call.number != log.frame_number || !PrepareFocusChunk(recorder, frame)) return;
  abi::Row row = NoteRow(recorder, abi::RowKind::kAccesses, Ticks());
  row.subject = log.serial;
  AppendAccessesToFocus(recorder, BytesOf(row), steps);
}

}  // namespace sensorium::rt

using namespace sensorium;      // NOLINT(google-build-using-namespace)
using namespace sensorium::rt;  // NOLINT(google-build-using-namespace)

void __sensorium_access(abi::AccessStep* step, uint64_t address, uint64_t value) {
  StepWriter writer(step);
  if (!writer.is_on()) return;
  switch (step->kind) {
    case AccessKind::kLoad:
    case AccessKind::kStore:
      return writer.Add(step->kind, {BytesOf(address), {&value, step->size}});
    case AccessKind::kLend:
      return writer.Lend(address);
    case AccessKind::kEnter:
      writer.ForgetLoans();
      break;
    case AccessKind::kCall:
      writer.NoteCall();
      break;
    case AccessKind::kResult:
      writer.AddChanges();
      break;
    default:
      break;
  }
  writer.Add(step->kind, {});
}

void __sensorium_access_range(abi::AccessStep* step, uint64_t address, uint64_t source,
                              uint64_t size) {
  StepWriter writer(step);
  if (writer.is_on() && size != 0) writer.AddRange(address, source, size);
}
