// Replays one thread's logged steps (rt/abi/accesses.h), and writes the origins that they make.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "rt/abi/spool.h"
#include "tools/cmake-sensorium/convert/origins/access_plans.h"
#include "tools/cmake-sensorium/convert/origins/pending_call.h"
#include "tools/cmake-sensorium/convert/spool/spool_file.h"

namespace sensorium::convert {

// A focused frame, at the time of some row.
struct FramePosition {
  uint64_t number = 0;
  uint32_t depth = 0;
  uint32_t code_id = 0;
  uint32_t return_line = 0;
  bool is_in_initialisers = false;
  int64_t since_event = 0;
  int64_t after_event = 0;
};

class AccessReplay {
 public:
  AccessReplay(OriginLog& log, const AccessPlans& plans) : log_(log), plans_(plans) {}

  // For a kAccesses row. Returns false if it makes no sense.
  bool AddSteps(const abi::Row& row, const FramePosition& frame, std::string_view body);
  void AddHeapChange(const abi::Row& row, const abi::Block& block, int64_t after_event);
  // Notes what the open frames are using, at a failure or a raise.
  void AddMoment(uint32_t thread, uint32_t depth, int64_t after_event);
  // The frames that deep have ended.
  void EndFrames(uint32_t depth);

 private:
  // A call of a focused function, or of library code for the nearest such call below it.
  struct Activation {
    const AccessPlan* plan = nullptr;
    size_t owner = 0;  // Where that call is on the stack.
    FramePosition frame = {};
    std::vector<Sources> registers = {};
    Sources inherited = {};  // What decided that it was called.
    PendingCall call = {};
    const abi::AccessStep* last_step = nullptr;
    Sources last_value = {};  // Of the last load or branch.
    bool is_linked = false;
    bool was_entered = false;
  };
  struct FreedBlock {
    Region region;
    uint64_t sequence;
  };

  void Enter(const AccessPlan& plan, const FramePosition& frame);
  bool Resume(const AccessPlan& plan, const FramePosition& frame);
  void Push(const AccessPlan& plan, const FramePosition& frame);
  bool Apply(abi::AccessKind kind, const abi::AccessStep& step, ByteReader& reader);

  void Read(const abi::AccessStep& step, Region region);
  void Write(const abi::AccessStep& step, Region region, uint64_t source);
  void Branch(const abi::AccessStep& step);
  void Choose(const abi::AccessStep& step);
  void Lend(const abi::AccessStep& step, Region region);
  void Call(const abi::AccessStep& step);
  void TakeResult(const abi::AccessStep& step);
  void Return(const abi::AccessStep& step);
  void MarkFreedBlocks();

  trace::Origin OriginOf(trace::Origin::Kind kind, const abi::AccessStep& step) const;
  // Its value, and the addresses that it used.
  Sources InputsOf(const abi::AccessStep& step) const;
  // The last of the branches that decide whether it runs; null if there is none.
  static const Sources* OwnControlOf(const Activation& activation, const abi::AccessStep& step);
  static Sources ControlOf(const Activation& activation, const abi::AccessStep& step);
  void SetRegister(const abi::AccessStep& step, Sources sources);

  OriginLog& log_;
  const AccessPlans& plans_;
  std::vector<Activation> stack_;
  std::vector<FreedBlock> freed_;  // By the pending call, which may have copied from them.
  uint64_t last_read_ = 0;         // Its address.
  uint32_t serial_ = 0;
  uint32_t time_ = 0;
  uint64_t thread_calls_ = 0;
  int64_t after_event_ = 0;
};

}  // namespace sensorium::convert
