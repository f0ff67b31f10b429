// An exception gets a serial when it is first seen, which is kept in its own header, so it is known
// again after a rethrow or on another thread. A throw in traced code has a probe. Any other is
// first seen at a landing pad: if the thread does not have that exception among those now
// unwinding, a raise is noted there, in the innermost open frame. The pad then closes the frames
// above its own.
//
// The first raises and catches of each line are kept whatever becomes of their case. A later one is
// stored only with its case, and is otherwise counted as a loss; it still goes among the thread's
// recent ones (recent_raises.h), in case a failure follows.
#include "rt/exceptions.h"

#include <iterator>
#include <utility>

#include "rt/abi/probes.h"
#include "rt/exception_layout.h"
#include "rt/pool.h"
#include "rt/recent_raises.h"
#include "rt/rows.h"
#include "rt/stack.h"
#include "rt/steps.h"

namespace sensorium::rt {
namespace {

using abi::Ending;
using abi::RaiseOrigin;

struct SiteCount {
  uint64_t site;
  uint32_t count;
};

uint32_t g_last_serial;
SiteCount g_site_counts[4096];

// Whether this is one of the first raises, or catches, on the innermost frame's present line.
bool IsEarlyAtSite(const abi::Frame& frame, abi::RowKind kind) {
  constexpr size_t kProbes = 16;
  const uint64_t site =
      (frame.site->hash + frame.line) * 2 + (kind == abi::RowKind::kRaise ? 1 : 0);
  for (size_t probe = 0; probe < kProbes; ++probe) {
    SiteCount& entry = g_site_counts[(site + probe) % std::size(g_site_counts)];
    uint64_t holder = 0;
    if (Atomic(entry.site).compare_exchange_strong(holder, site) || holder == site) {
      return entry.count < abi::kRaisesPerSite && Atomic(entry.count)++ < abi::kRaisesPerSite;
    }
  }
  return false;
}

uint32_t SerialFor(char* thrown) {
  uint32_t serial = Atomic(SerialOf(thrown)).load();
  if (serial != 0) return serial;
  const uint32_t fresh = ++Atomic(g_last_serial);
  return Atomic(SerialOf(thrown)).compare_exchange_strong(serial, fresh) ? fresh : serial;
}

// Gives `use` the body of a kException record, whose message lies in the scratch space.
template <typename Use>
void WithDescription(Recorder& recorder, char* thrown, const void* type, Use use) {
  abi::ExceptionRecord record = {SerialFor(thrown), 0, 0};
  size_t length = 0;
  MemoryReader& memory = recorder.memory;
  memory.Begin();
  memory.Guarded([&] {
    const Message message = MessageOf(memory, thrown, type);
    if (!memory.Readable(message.address, 1)) return;
    length = memory.Text(message.address, recorder.scratch, abi::kMaxTextUnits + 1);
    record.has_message = 1;
    record.message_clipped = length > abi::kMaxTextUnits || !message.is_whole ? 1 : 0;
  });
  use({BytesOf(record),
       TextOf(MangledName(type)),
       {recorder.scratch, std::min<size_t>(length, abi::kMaxTextUnits)},
       kEndOfText});
}

void Describe(Recorder& recorder, StreamKind stream_kind, char* thrown, const void* type) {
  if (recorder.described_exception == SerialFor(thrown)) return;
  WithDescription(recorder, thrown, type, [&](std::initializer_list<Bytes> body) {
    if (AppendToStream(recorder, stream_kind, abi::RecordKind::kException, body) &&
        stream_kind != StreamKind::kCase && stream_kind != StreamKind::kFocus) {
      recorder.described_exception = SerialOf(thrown);
    }
  });
}

// Returns whether the row was stored, besides being among the recent ones.
bool Note(Recorder& recorder, abi::RowKind kind, uint8_t detail, char* thrown, const void* type) {
  abi::Thread& thread = *recorder.thread;
  const bool is_apart = StepInFrame(recorder, kind);
  const StreamKind stream_kind =
      IsEarlyAtSite(*thread.top, kind) ? StreamKind::kKept : StreamKind::kCase;
  abi::Row row = NoteRow(recorder, kind, Ticks());
  row.is_apart = is_apart ? 1 : 0;
  row.before = recorder.before;
  row.subject = SerialFor(thrown);
  row.detail = detail;
  bool is_stored = false;
  if ((stream_kind == StreamKind::kKept || recorder.storing) &&
      StoreOpenFrames(recorder, *thread.top, stream_kind)) {
    Describe(recorder, stream_kind, thrown, type);
    is_stored = AppendToStream(recorder, stream_kind, abi::RecordKind::kRow, {BytesOf(row)});
  }
  if (!is_stored) CountLoss(abi::kRaisesNotStored);
  WithDescription(recorder, thrown, type, [&](std::initializer_list<Bytes> body) {
    AddRecentRaise(recorder, row, !is_stored, body);
  });
  return is_stored;
}

UnwindingException* FindUnwinding(Recorder& recorder, const void* unwinder_object, char* thrown) {
  for (UnwindingException& entry : recorder.unwinding) {
    if (entry.unwinder_object == unwinder_object && entry.serial == SerialOf(thrown)) {
      return &entry;
    }
  }
  return nullptr;
}

void Raise(Recorder& recorder, RaiseOrigin origin, const void* unwinder_object, char* thrown,
           const void* type) {
  // Destructors that throw and catch during unwinding must not push out the outer exception.
  UnwindingException* entry =
      &recorder.unwinding[recorder.next_unwinding++ % std::size(recorder.unwinding)];
  for (UnwindingException& other : recorder.unwinding) {
    if (other.unwinder_object == nullptr || other.unwinder_object == unwinder_object)
      entry = &other;
  }
  *entry = {unwinder_object, SerialFor(thrown)};
  if (recorder.thread->top->call.depth > 0)
    Note(recorder, abi::RowKind::kRaise, static_cast<uint8_t>(origin), thrown, type);
}

// An exception that is not C++'s is a thread's exit or cancellation, or another language's.
Ending EndingFor(const void* unwinder_object) {
  if (ThrownObject(unwinder_object) != nullptr) return Ending::kException;
  return *static_cast<const uint64_t*>(unwinder_object) == 0 ? Ending::kThreadExit
                                                             : Ending::kUnrecorded;
}

// Notes a raise that no probe saw, then closes the frames passed that have no landing pads, such as
// C's. Returns what MakeInnermost does.
abi::Frame* Arrive(Recorder& recorder, abi::Activation activation, const void* unwinder_object) {
  char* thrown = ThrownObject(unwinder_object);
  if (thrown != nullptr && FindUnwinding(recorder, unwinder_object, thrown) == nullptr) {
    Raise(recorder, SerialOf(thrown) != 0 ? RaiseOrigin::kRethrow : RaiseOrigin::kUntraced,
          unwinder_object, thrown, TypeOf(thrown));
  }
  abi::Frame* frame = MakeInnermost(recorder, activation, EndingFor(unwinder_object),
                                    thrown == nullptr ? 0 : SerialOf(thrown));
  if (frame != nullptr) EndApartFrom(recorder, frame->call.depth);
  return frame;
}

// Clauses that end before the exception is caught are the ones that it came out of.
void SetLeaving(Recorder& recorder, uint64_t frame_number, uint32_t serial) {
  for (OpenHandler& open : recorder.handlers) {
    if (open.frame_number == frame_number) open.leaving = serial;
  }
}

// Runs `action` unless the call is not being recorded.
template <typename Action>
void InFrame(uint64_t token, Action action) {
  if (token == 0) return;
  const Probe probe(Probe::Entry::kAlways);
  if (probe.recorder() != nullptr) action(*probe.recorder());
}

}  // namespace

uint32_t DescribeCurrentException(Recorder& recorder) {
  recorder.memory.Begin();
  char* thrown = CurrentThrownObject(recorder.memory);
  if (thrown == nullptr) return 0;
  Describe(recorder, StreamKind::kEvidence, thrown, TypeOf(thrown));
  return SerialOf(thrown);
}

}  // namespace sensorium::rt

using namespace sensorium;      // NOLINT(google-build-using-namespace)
using namespace sensorium::rt;  // NOLINT(google-build-using-namespace)

void __sensorium_throw(uint32_t* line, uint64_t token, void* object, void* type) {
  InFrame(token, [&](Recorder& recorder) {
    auto* thrown = static_cast<char*>(object);
    if (MakeInnermost(recorder, {line, token}, Ending::kUnrecorded, 0) != nullptr) {
      Raise(recorder, RaiseOrigin::kThrow, UnwinderObjectOf(thrown), thrown, type);
    }
  });
}

// A landing pad would tell as much, but none runs if nothing is there to catch it.
void __sensorium_rethrow(uint32_t* line, uint64_t token) {
  InFrame(token, [&](Recorder& recorder) {
    const OpenHandler& open =
        recorder.handlers[(recorder.handler_count - 1) % std::size(recorder.handlers)];
    recorder.memory.Begin();
    if (open.thrown != nullptr && open.thrown == CurrentThrownObject(recorder.memory) &&
        MakeInnermost(recorder, {line, token}, Ending::kUnrecorded, 0) != nullptr) {
      Raise(recorder, RaiseOrigin::kRethrow, open.unwinder_object, open.thrown,
            TypeOf(open.thrown));
    }
  });
}

void __sensorium_pad(uint32_t* line, uint64_t token, void* exception) {
  InFrame(token, [&](Recorder& recorder) {
    const uint64_t number = abi::NumberOf(token);
    const abi::Frame* frame = Arrive(recorder, {line, token}, exception);
    char* thrown = ThrownObject(exception);
    if (thrown == nullptr) return;
    SetLeaving(recorder, number, SerialOf(thrown));
    UnwindingException* entry = FindUnwinding(recorder, exception, thrown);
    if (frame != nullptr && entry != nullptr &&
        std::exchange(entry->frame_number, number) != number)
      entry->line = frame->line;
  });
}

void __sensorium_catch(uint32_t* line, uint64_t token, void* exception, uint32_t handler) {
  InFrame(token, [&](Recorder& recorder) {
    const uint64_t number = abi::NumberOf(token);
    char* thrown = ThrownObject(exception);
    SetLeaving(recorder, number, 0);
    OpenHandler& open = recorder.handlers[recorder.handler_count++ % std::size(recorder.handlers)];
    open = {number, exception, thrown, 0, 0, 0, false};
    if (Arrive(recorder, {line, token}, exception) == nullptr || thrown == nullptr) return;
    *FindUnwinding(recorder, exception, thrown) = {};
    open.references = ReferencesTo(thrown);
    open.is_stored = Note(recorder, abi::RowKind::kHandled, static_cast<uint8_t>(handler), thrown,
                          TypeOf(thrown));
    open.sequence = recorder.sequence;
  });
}

void __sensorium_end_catch(uint32_t* /*line*/, uint64_t token) {
  InFrame(token, [&](Recorder& recorder) {
    const uint64_t number = abi::NumberOf(token);
    OpenHandler open{};
    // Deeper handlers may have been left by longjmp.
    while (recorder.handler_count > 0 && open.frame_number != number) {
      OpenHandler& last =
          recorder.handlers[(recorder.handler_count - 1) % std::size(recorder.handlers)];
      if (last.frame_number < number) return;
      open = std::exchange(last, {});
      --recorder.handler_count;
    }
    if (open.frame_number != number || open.sequence == 0) return;
    const abi::HandlerEndRecord end = {open.sequence, open.leaving,
                                       ReferencesTo(open.thrown) > open.references ? 1U : 0U};
    if (end.left_by == 0 && end.held_on == 0) return;
    if (open.is_stored || open.sequence <= recorder.final_sequence) {
      Append(recorder.thread->kept, abi::Claim::kCounts, abi::RecordKind::kHandlerEnd,
             {BytesOf(end)});
    } else {
      AddRecentHandlerEnd(recorder, end);
    }
  });
}

void __sensorium_unwind(uint32_t* line, uint64_t token, void* exception) {
  InFrame(token, [&](Recorder& recorder) {
    abi::Frame* frame = Arrive(recorder, {line, token}, exception);
    if (frame == nullptr) return;
    char* thrown = ThrownObject(exception);
    // It leaves from where the exception came, and not from the brace at which destructors ran.
    const UnwindingException* entry =
        thrown == nullptr ? nullptr : FindUnwinding(recorder, exception, thrown);
    if (entry != nullptr && entry->frame_number == frame->call.number) frame->line = entry->line;
    // A stored frame names what ended it, even if the raise was not stored.
    if (thrown != nullptr && (frame->call.marks & kInCaseStream) != 0) {
      Describe(recorder, (frame->call.marks & kKept) != 0 ? StreamKind::kKept : StreamKind::kCase,
               thrown, TypeOf(thrown));
    }
    if (thrown != nullptr && (frame->call.marks & kInFocusChunk) != 0) {
      Describe(recorder, StreamKind::kFocus, thrown, TypeOf(thrown));
    }
    CloseInnermost(recorder, EndingFor(exception), thrown == nullptr ? 0 : SerialOf(thrown));
  });
}
