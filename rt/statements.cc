// The probes of a focused function. At the end of a statement they read what it assigned. If it
// could have changed more, they read every variable in scope, and keep those that differ from their
// last reading.
#include "rt/abi/statements.h"

#include <algorithm>
#include <span>

#include "rt/abi/probes.h"
#include "rt/focus.h"
#include "rt/journal.h"
#include "rt/rows.h"
#include "rt/stack.h"
#include "rt/system.h"

namespace sensorium::rt {
namespace {

using abi::CellCondition;
using abi::CellId;
using abi::CellState;
using abi::CellUse;

// How much of a variable with no initialiser is watched for its first change.
constexpr uint32_t kWatchedBytes = 256;

template <typename T>
const T* At(const abi::Frame& frame, abi::TableRef ref) {
  return reinterpret_cast<const T*>(frame.site->module()->table() + ref);
}

const abi::FocusPlan& PlanOf(const abi::Frame& frame) {
  return *At<abi::FocusPlan>(frame, frame.site->function().focus);
}

uint64_t HashOf(const char* bytes, size_t size) {
  uint64_t lanes[2] = {size, 0};  // Two, so that neither waits for the other's multiplication.
  uint64_t words[2];
  constexpr size_t kStep = sizeof words;
  for (; size >= kStep; size -= kStep, bytes += kStep) {
    __builtin_memcpy(words, bytes, kStep);
    lanes[0] = abi::Folded(lanes[0], words[0]);
    lanes[1] = abi::Folded(lanes[1], words[1]);
  }
  words[0] = words[1] = 0;
  Copy<sizeof(uint64_t)>(words, bytes, size);
  return abi::Folded(abi::Folded(abi::Folded(lanes[0], words[0]), abi::Folded(lanes[1], words[1])),
                     0);
}

// Returns whether it differs from the one before.
bool Remember(CellState& cell, uint64_t hash) {
  const auto low = static_cast<uint32_t>(hash);
  const auto high = static_cast<uint16_t>(hash >> 32);
  const bool differs = cell.hash_low != low || cell.hash_high != high;
  cell.hash_low = low;
  cell.hash_high = high;
  return differs;
}

// Collects one row's entries in the recorder's scratch space.
class CellReader {
 public:
  CellReader(Recorder& recorder, const abi::Frame& frame, abi::FocusState& state)
      : recorder_(recorder),
        frame_(frame),
        cells_(At<abi::Cell>(frame, PlanOf(frame).cells)),
        state_(state),
        end_(recorder.scratch) {
    recorder.memory.Begin();
  }

  void Follow(abi::Use use) {
    CellState& cell = state_.cells()[use.cell];
    if (use.use == CellUse::kFreed) cell.condition = CellCondition::kFreed;
    if (use.use == CellUse::kHandedOver && cell.condition == CellCondition::kUninitialised) {
      cell.condition = CellCondition::kUnread;
    }
    if (use.use == CellUse::kDeclared && (cells_[use.cell].flags & abi::kNoInitialiser) != 0) {
      cell.is_assigned = false;
      cell.condition = CellCondition::kUninitialised;
      Remember(cell, RawHash(use.cell));
      AddUninitialised(use.cell, true);
    }
    if (!cell.is_assigned || use.use == CellUse::kFreed) return;
    if (cells_[use.cell].kind == abi::CellKind::kPlace) last_written_ = cell.address;
    AddAssigned(use.cell);
  }

  // `everything` is for a row that must stand without those before it.
  void ReadAgain(CellId innermost, const abi::Statement& statement, bool everything) {
    for (CellId id = innermost; id != 0; id = cells_[id].outer) {
      const CellState& cell = state_.cells()[id];
      if (cell.is_assigned) {
        AddAssigned(id);  // By a statement that did not complete.
      } else if (IsWanted(id, everything)) {
        AddIfChanged(id, statement, everything);
      }
    }
  }

  void AddAssigned(CellId id) {
    state_.cells()[id].is_assigned = false;
    Add(id, state_.cells()[id].address + cells_[id].offset, true);
  }

  // Returns whether the value differs from its last reading.
  bool Add(CellId id, uint64_t word, bool is_assigned) {
    if (IsFull()) return false;
    Capturer capturer = Begin(id, is_assigned, word);
    const char* const start = capturer.end();
    capturer.Capture(cells_[id].slot, word, 1);
    end_ = capturer.end();
    CellState& cell = state_.cells()[id];
    const bool was_read = cell.condition == CellCondition::kRead;
    cell.condition = CellCondition::kRead;
    return cells_[id].kind >= abi::CellKind::kPlace ||
           Remember(cell, HashOf(start, end_ - start)) || !was_read;
  }

  const abi::Cell& cell(CellId id) const { return cells_[id]; }
  Bytes entries() const {
    return {recorder_.scratch, static_cast<size_t>(end_ - recorder_.scratch)};
  }

 private:
  bool IsFull() const { return end_ + 2 * kLongestCapture > std::end(recorder_.scratch); }

  bool IsWanted(CellId id, bool everything) const {
    const CellState& cell = state_.cells()[id];
    return cell.address != 0 && cell.condition != CellCondition::kFreed &&
           (everything || (cells_[id].flags & abi::kOnlyAssigned) == 0);
  }

  // Assigning one member of a variable with no initialiser does not make the rest worth showing.
  void AddIfChanged(CellId id, const abi::Statement& statement, bool everything) {
    CellState& cell = state_.cells()[id];
    if (cell.condition == CellCondition::kUninitialised) {
      const bool may_be_whole =
          (cells_[id].flags & abi::kHasNoParts) != 0 || (statement.flags & abi::kMakesCalls) != 0;
      if (!Remember(cell, RawHash(id)) || !may_be_whole) {
        if (everything) AddUninitialised(id, false);
        return;
      }
    }
    char* const before = end_;
    if (Add(id, cell.address, false)) return;
    // A write through a pointer is the number's last write, even if it leaves it as it was.
    const bool was_written =
        cell.address == last_written_ && (cells_[id].flags & abi::kHasNoParts) != 0;
    if (was_written || !everything) end_ = before;
    if (was_written) Add(id, cell.address, true);
  }

  void AddUninitialised(CellId id, bool is_assigned) {
    if (IsFull()) return;
    Capturer capturer = Begin(id, is_assigned, state_.cells()[id].address);
    const abi::Type& type = *At<abi::Type>(frame_, cells_[id].slot.type);
    const bool is_bytes =
        type.kind == abi::TypeKind::kCharArray && (type.flags & abi::kIsBytes) != 0;
    capturer.Uninitialised(state_.cells()[id].address,
                           is_bytes ? std::min(type.count, abi::kMaxTextUnits) : 0);
    end_ = capturer.end();
  }

  Capturer Begin(CellId id, bool is_assigned, uint64_t word) {
    const abi::CellEntry entry = {id, is_assigned ? 1U : 0U, 0,
                                  (cells_[id].slot.flags & abi::kInWord) != 0 ? 0 : word};
    __builtin_memcpy(end_, &entry, sizeof entry);
    return {recorder_.memory, frame_, end_ + sizeof entry};
  }

  // It is a local of a running function, so it can be read as it is.
  uint64_t RawHash(CellId id) const {
    const uint32_t size = At<abi::Type>(frame_, cells_[id].slot.type)->size;
    return HashOf(Pointer<const char>(state_.cells()[id].address), std::min(size, kWatchedBytes));
  }

  Recorder& recorder_;
  const abi::Frame& frame_;
  const abi::Cell* cells_;
  abi::FocusState& state_;
  char* end_;
  uint64_t last_written_ = 0;
};

abi::Row RowFor(Recorder& recorder, abi::RowKind kind, uint32_t subject) {
  abi::Row row = NoteRow(recorder, kind, 0);
  row.subject = subject;
  return row;
}

void StoreStatement(Recorder& recorder, abi::Frame& frame, abi::FocusState& state, uint32_t index,
                    bool outcome) {
  const abi::FocusPlan& plan = PlanOf(frame);
  const abi::Statement& statement = At<abi::Statement>(frame, plan.statements)[index];
  abi::Row row = RowFor(recorder, abi::RowKind::kStatement, index);
  const bool is_return = statement.kind == abi::StatementKind::kReturn;
  if (is_return && !outcome) {
    AppendToFocus(recorder, abi::RecordKind::kRow, {BytesOf(row)});
    return;
  }
  CellReader cell_reader(recorder, frame, state);
  for (const abi::Use use : std::span(At<abi::Use>(frame, statement.uses), statement.use_count)) {
    cell_reader.Follow(use);
  }
  // Destructors ran if a scope has ended.
  const bool everything = state.chunk != recorder.focus_chunk;
  if (is_return) {  // Its value is made: what its calls changed goes with the RETURN.
    cell_reader.ReadAgain(statement.scope, statement, false);
    cell_reader.ReadAgain(plan.last_outside, statement, false);
    row.kind = abi::RowKind::kValue;
    if (cell_reader.entries().size != 0)
      AppendToFocus(recorder, abi::RecordKind::kRow, {BytesOf(row), cell_reader.entries()});
    return;
  }
  if (everything || (statement.flags & abi::kMayChangeOthers) != 0 ||
      state.scope != statement.scope_before) {
    cell_reader.ReadAgain(statement.scope, statement, everything);
    cell_reader.ReadAgain(plan.last_outside, statement, everything);
  }
  state.scope = statement.scope;
  row.ticks = Ticks();
  row.detail = outcome ? 1 : 0;
  const bool is_stored =
      AppendToFocus(recorder, abi::RecordKind::kRow,
                    {BytesOf(row), BytesOf(state.completed), cell_reader.entries()});
  state.chunk = is_stored ? recorder.focus_chunk : 0;
}

// Runs `action` with the function's frame innermost, if its statements are wanted now.
template <typename Action>
void InFocus(abi::Activation activation, abi::FocusState& state, Action action) {
  if (state.is_on == 0 || activation.token == 0) return;
  const Probe probe(Probe::Entry::kAlways);
  Recorder* recorder = probe.recorder();
  if (recorder == nullptr) return;
  abi::Frame* frame = MakeInnermost(*recorder, activation, abi::Ending::kUnrecorded, 0);
  if (frame != nullptr && frame->tally->focus != nullptr) action(*recorder, frame);
}

}  // namespace
}  // namespace sensorium::rt

using namespace sensorium;      // NOLINT(google-build-using-namespace)
using namespace sensorium::rt;  // NOLINT(google-build-using-namespace)

void __sensorium_focus(uint32_t* /*line*/, uint64_t token, abi::FocusState* state) {
  *state = {};
  if (token == 0 || Epoch() == 0) return;
  const abi::Frame* frame = InnermostFrameIfAny(*t_local.thread);
  if (frame == nullptr || frame->tally->focus == nullptr) return;
  // A coroutine may be resumed inside the window.
  if (!IsInWindow(*t_local.recorder) && frame->site->function().role != abi::Role::kCoroutine) {
    return;
  }
  state->is_on = 1;
  for (CellState& cell : std::span(state->cells(), PlanOf(*frame).cell_count)) cell = {};
}

void __sensorium_value(uint32_t* line, uint64_t token, abi::FocusState* state, uint32_t cell,
                       uint64_t word) {
  InFocus({line, token}, *state, [&](Recorder& recorder, abi::Frame* frame) {
    if (!IsInWindow(recorder) || !PrepareFocusChunk(recorder, *frame)) return;
    CellReader cell_reader(recorder, *frame, *state);
    if (cell_reader.cell(cell).kind == abi::CellKind::kIndex) {
      cell_reader.Add(cell, word, false);
    } else {
      cell_reader.AddAssigned(cell);
    }
    const abi::Row row = RowFor(recorder, abi::RowKind::kValue, cell);
    AppendToFocus(recorder, abi::RecordKind::kRow, {BytesOf(row), cell_reader.entries()});
  });
}

void __sensorium_statement(uint32_t* line, uint64_t token, abi::FocusState* state, uint32_t index,
                           uint64_t outcome) {
  InFocus({line, token}, *state, [&](Recorder& recorder, abi::Frame* frame) {
    const abi::Statement& statement = At<abi::Statement>(*frame, PlanOf(*frame).statements)[index];
    const bool has_row = statement.kind != abi::StatementKind::kReturn;
    if (has_row) ++state->completed;
    if (has_row && IsInWindow(recorder)) ++frame->tally->focus->statements;
    if (IsInWindow(recorder) && PrepareFocusChunk(recorder, *frame)) {
      StoreStatement(recorder, *frame, *state, index, outcome != 0);
    } else {
      state->chunk = 0;
    }
  });
}
