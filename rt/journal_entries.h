// Writing a thread's journal (rt/abi/journal.h), which is all that nearly every call does.
// rt/thread.h explains the gate. Each function here has one store that commits it, the cursor's.
#pragma once

#include <cstdint>

#include "rt/abi/journal.h"
#include "rt/system.h"
#include "rt/thread.h"

namespace sensorium::rt {

// The token is 0 if the journal cannot take the call.
template <typename... Word>
__attribute__((always_inline)) inline abi::Activation WriteEntry(const abi::Site& site,
                                                                 Word... words) {
  const uint32_t epoch = Epoch();
  if (t_local.gate != epoch) [[unlikely]]
    return {};
  t_local.gate = kBusyGate;
  InOrder();
  abi::Thread& thread = *t_local.thread;
  const uint32_t function = site.id;
  const uint64_t cursor = thread.cursor;
  if (!t_local.recorder->is_counted[function] || cursor >= thread.limit) [[unlikely]] {
    t_local.gate = epoch;
    return {};
  }
  const uint64_t token = cursor + abi::TokenOf(1, 1);
  if (token == 0) __builtin_unreachable();  // This spares the caller its test.
  abi::JournalEntry& entry = thread.journal->At(abi::NumberOf(token));
  entry.function = function;
  entry.call_line = thread.line;
  entry.token = token;
  [[maybe_unused]] uint64_t* word = entry.words;
  ((*word++ = words), ...);
  InOrder();
  thread.cursor = token;
  InOrder();
  thread.line = 0;
  InOrder();
  t_local.gate = epoch;
  return {&thread.line, token};
}

// False unless the call is this thread's, unsettled and innermost.
__attribute__((always_inline)) inline bool WriteResult(abi::Activation call, uint64_t result) {
  const uint32_t epoch = Epoch();
  if (t_local.gate != epoch) [[unlikely]]
    return false;
  t_local.gate = kBusyGate;
  InOrder();
  abi::Thread& thread = *t_local.thread;
  const uint64_t cursor = thread.cursor;
  if (call.line != &thread.line || call.token < thread.floor ||
      abi::DepthOf(call.token) != abi::DepthOf(cursor)) [[unlikely]] {
    t_local.gate = epoch;
    return false;
  }
  abi::JournalEntry& entry = thread.journal->At(abi::NumberOf(call.token));
  entry.result = result;
  InOrder();
  thread.cursor = cursor - 1;
  InOrder();
  thread.line = entry.call_line;
  InOrder();
  t_local.gate = epoch;
  return true;
}

}  // namespace sensorium::rt
