// Writes the rows of stored events.
#pragma once

#include <cstdint>

#include "rt/abi/spool.h"
#include "rt/storage.h"
#include "rt/thread.h"

namespace sensorium::rt {

enum class StreamKind : uint8_t {
  kCase,  // The segment's stream, which goes if its case is dropped.
  kKept,
  kEvidence,  // The kept stream too, with a better claim on its room.
  kFocus,
};

bool AppendToStream(Recorder& recorder, StreamKind stream_kind, abi::RecordKind kind,
                    std::initializer_list<Bytes> parts);

// Stores, with scalars only, those of `frame` and its ancestors that are not yet in that stream.
bool StoreOpenFrames(Recorder& recorder, abi::Frame& frame, StreamKind stream_kind);

struct CallDestinations {
  bool kept;
  bool for_case;
  bool for_focus;
};
void StoreCall(Recorder& recorder, abi::Frame& frame, CallDestinations destinations);
void StoreEnd(Recorder& recorder, const abi::Frame& frame, uint64_t result);

// A row for something that happens in the innermost frame.
abi::Row NoteRow(Recorder& recorder, abi::RowKind kind, uint64_t ticks);

// The frame's arguments as they stand, in the recorder's scratch space.
Bytes CaptureArguments(Recorder& recorder, const abi::Frame& frame, uint32_t hops);

}  // namespace sensorium::rt
