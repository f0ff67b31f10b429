#include "rt/output.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "rt/abi/checks.h"
#include "rt/rows.h"
#include "rt/signs.h"
#include "rt/system.h"

namespace sensorium::rt {

const void* g_unsynced_buffer;

namespace {

constexpr size_t kLongestPiece = 64 << 10;
static_assert(kLongestPiece <= sizeof Recorder::scratch);
// Of the spool. Past the first, only complaints are copied.
constexpr uint64_t kOutputBytes = 4 << 20;
constexpr uint64_t kComplaintBytes = 1 << 20;

// The start of libstdc++'s basic_streambuf, and where its `cout` points to that.
struct StreamBuffer {
  const void* vtable;
  const char* get_area[3];
  const char* start;
  const char* next;
};
constexpr size_t kBufferInCout = 240;

uint64_t g_output_bytes;
uint64_t g_complaint_bytes;
size_t g_unsynced_seen;  // How much of that buffer has been copied.

// The thread's newest row, which takes more text for as long as nothing else happens.
struct LastPiece {
  uint64_t calls;
  uint64_t sequence;
  uint32_t depth;
  abi::OutputRecord record;
};
constinit thread_local LastPiece t_last_piece __attribute__((tls_model("initial-exec"))) = {};

const StreamBuffer* UnsyncedBuffer() { return static_cast<const StreamBuffer*>(g_unsynced_buffer); }

bool IsWanted(int descriptor) {
  return (descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO) && Epoch() != 0 &&
         t_local.recorder != nullptr;
}

uint64_t* RoomFor(const Recorder& recorder) {
  if (g_output_bytes < kOutputBytes) return &g_output_bytes;
  return OpenComplaint(recorder) != 0 && g_complaint_bytes < kComplaintBytes ? &g_complaint_bytes
                                                                             : nullptr;
}

void StorePiece(Recorder& recorder, int descriptor, bool is_buffered, Bytes text) {
  char line[512];
  if (text.size <= sizeof line && MayBeUnseenComplaint(recorder, text)) {
    Copy(line, text.data, text.size);
    text.data = line;
    RecordUnseenComplaint(recorder);
  }
  uint64_t* spent = RoomFor(recorder);
  if (spent == nullptr || text.size == 0) return;
  text.size = std::min(text.size, kLongestPiece);
  const size_t held = stdout->_IO_write_ptr - stdout->_IO_write_base + g_unsynced_seen;
  const abi::OutputRecord record = {OpenComplaint(recorder),
                                    is_buffered ? 0 : static_cast<uint32_t>(held),
                                    static_cast<uint16_t>(descriptor), is_buffered};
  abi::Thread& thread = *recorder.thread;
  LastPiece& last = t_last_piece;
  Atomic(*spent) += sizeof(abi::RecordHeader) + text.size;
  if (last.calls == thread.calls && last.sequence == recorder.sequence &&
      last.depth == thread.top->call.depth && last.record == record) {
    Append(thread.kept, abi::Claim::kKept, abi::RecordKind::kMoreOutput, {text});
    return;
  }
  const abi::Row row = NoteRow(recorder, abi::RowKind::kOutput, Ticks());
  Atomic(*spent) += sizeof row + sizeof record;
  if (Append(thread.kept, record.complaint != 0 ? abi::Claim::kEvidence : abi::Claim::kKept,
             abi::RecordKind::kRow, {BytesOf(row), BytesOf(record), text})) {
    last = {thread.calls, recorder.sequence, row.depth, record};
  }
}

}  // namespace

void ResetOutput() {
  g_output_bytes = g_complaint_bytes = 0;
  t_last_piece = {};
}

void NotePrinted(const FILE* stream, Bytes text) {
  if (!IsWanted(stream->_fileno)) return;
  const Probe probe;
  if (probe.recorder() != nullptr)
    StorePiece(*probe.recorder(), stream->_fileno, stream->_fileno == STDOUT_FILENO, text);
}

void NoteWritten(int descriptor, const iovec* parts, size_t size) {
  if (!IsWanted(descriptor)) return;
  const Probe probe;
  for (; probe.recorder() != nullptr && size > 0; ++parts) {
    const Bytes text = {parts->iov_base, std::min(size, parts->iov_len)};
    size -= text.size;
    // The probe has just taken all that was in the buffer, which is about to be emptied.
    if (UnsyncedBuffer() != nullptr && text.data == UnsyncedBuffer()->start) {
      g_unsynced_seen = 0;
    } else {
      StorePiece(*probe.recorder(), descriptor, false, text);
    }
  }
}

// The text is formatted a second time, so that the program's own call stays just as it was.
void NoteFormatted(const FILE* stream, int descriptor, int error, const char* format,
                   va_list arguments) {
  if (!IsWanted(descriptor)) return;
  const Probe probe;
  Recorder* recorder = probe.recorder();
  if (recorder == nullptr || RoomFor(*recorder) == nullptr) return;
  const int error_after = std::exchange(errno, error);  // For %m.
  const int size = Libc_vsnprintf()(recorder->scratch, kLongestPiece, format, arguments);
  errno = error_after;
  StorePiece(*recorder, descriptor, stream != nullptr && descriptor == STDOUT_FILENO,
             {recorder->scratch, std::min<size_t>(std::max(size, 0), kLongestPiece - 1)});
}

void TakeUnsyncedOutput(Recorder& recorder) {
  const char* const start = UnsyncedBuffer()->start;
  const char* const next = UnsyncedBuffer()->next;
  // Another thread may be in the middle of changing them.
  const size_t used =
      start != nullptr && next >= start && next <= start + BUFSIZ ? next - start : 0;
  const size_t seen = Atomic(g_unsynced_seen).exchange(used);
  if (used > seen) StorePiece(recorder, STDOUT_FILENO, true, {start + seen, used - seen});
}

}  // namespace sensorium::rt

void __sensorium_unsynced(const void* cout) {
  using namespace sensorium::rt;  // NOLINT(google-build-using-namespace)
  // The first call makes the buffer, which lasts. After a later one it may be the program's own.
  if (g_unsynced_buffer == nullptr)
    g_unsynced_buffer = *Pointer<const void*>(Address(cout) + kBufferInCout);
}
