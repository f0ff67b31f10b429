// The steps are run again on a stack of activations whose registers hold, in place of values, the
// origins that the values came from. A store, an argument, a result and a branch of a focused
// function each make a new origin. Library code makes one only when it writes memory, and that is
// put down to the statement that called it.
//
// Nothing is logged when an exception or a longjmp leaves a function. But each step names its plan,
// so the activations above the one that it belongs to are dropped then. The same finds the place
// again after rows were lost.
#include "tools/cmake-sensorium/convert/origins/access_replay.h"

#include <utility>

namespace sensorium::convert {

using abi::AccessKind;
using abi::AccessStep;
using trace::Origin;

namespace {

bool Has(const AccessStep& step, abi::AccessFlag flag) { return (step.flags & flag) != 0; }

}  // namespace

bool AccessReplay::AddSteps(const abi::Row& row, const FramePosition& frame,
                            std::string_view body) {
  if (std::exchange(serial_, row.subject) + 1 != row.subject) {
    log_.NoteGap();
    stack_.clear();
  }
  ByteReader reader(body);
  const auto first = ByteReader(body).Take<abi::AccessEntry>();
  const AccessPlan* plan = plans_.Find(first.plan);
  const bool is_entered = plan != nullptr && plan->head.is_library == 0 &&
                          static_cast<AccessKind>(first.kind) == AccessKind::kEnter;
  if (row.calls > std::exchange(thread_calls_, row.calls) + (is_entered ? 1 : 0))
    log_.NoteUnloggedCode();
  after_event_ = frame.after_event;
  while (!stack_.empty() && stack_.back().frame.depth >= frame.depth &&
         stack_.back().frame.number != frame.number)
    stack_.pop_back();
  if (!stack_.empty() && stack_.back().frame.number == frame.number)
    stack_[stack_.back().owner].frame = frame;

  while (!reader.rest().empty()) {
    const auto entry = reader.Take<abi::AccessEntry>();
    if (plan == nullptr || plan->head.id != entry.plan) plan = plans_.Find(entry.plan);
    if (plan == nullptr || entry.step >= plan->steps.size()) break;
    const auto kind = static_cast<AccessKind>(entry.kind);
    if (kind != AccessKind::kChange && kind != AccessKind::kResult) MarkFreedBlocks();
    if (kind == AccessKind::kEnter) {
      Enter(*plan, frame);
    } else if (!Resume(*plan, frame)) {
      return true;
    } else if (!Apply(kind, plan->steps[entry.step], reader)) {
      reader.Fail();
      break;
    }
  }
  const bool is_whole = reader.ok() && reader.rest().empty();
  if (!is_whole) log_.NoteGap();
  return is_whole;
}

void AccessReplay::EndFrames(uint32_t depth) {
  while (!stack_.empty() && stack_.back().frame.depth >= depth) stack_.pop_back();
}

void AccessReplay::Push(const AccessPlan& plan, const FramePosition& frame) {
  const bool has_owner = !stack_.empty() && stack_.back().frame.number == frame.number;
  stack_.push_back({.plan = &plan,
                    .owner = has_owner ? stack_.back().owner : stack_.size(),
                    .frame = frame,
                    .registers = std::vector<Sources>(plan.head.register_count)});
}

void AccessReplay::Enter(const AccessPlan& plan, const FramePosition& frame) {
  if (plan.head.is_library == 0) EndFrames(frame.depth);
  const uint32_t callers_depth = frame.depth - (plan.head.is_library != 0 ? 0 : 1);
  const bool has_caller = !stack_.empty() && stack_.back().frame.depth == callers_depth;
  if (!has_caller && callers_depth != 0) log_.NoteUnloggedCode();
  Push(plan, frame);
  Activation& callee = stack_.back();
  callee.was_entered = true;
  if (!has_caller) return;
  PendingCall& call = stack_.end()[-2].call;
  if (call.step == nullptr) return;
  callee.inherited = call.control;
  const bool is_next = call.thread_calls + (plan.head.is_library != 0 ? 0 : 1) == thread_calls_;
  callee.is_linked = is_next && !call.is_linked &&
                     (call.step->detail == 0 ? call.step->size == plan.head.argument_count
                                             : call.step->detail == plan.head.name_hash);
  call.is_linked |= callee.is_linked;
  for (size_t index = 0; index < plan.head.argument_count; ++index) {
    // Code that logs nothing made the call, out of what it was given itself.
    if (!callee.is_linked) callee.registers[index].Add(call.Inputs(), Role::kAddress);
    if (callee.is_linked && index < call.arguments.size())
      callee.registers[index] = call.arguments[index];
  }
}

// False for a step of another focused function, as a coroutine takes after its frame has gone.
bool AccessReplay::Resume(const AccessPlan& plan, const FramePosition& frame) {
  for (size_t index = stack_.size(); index-- > 0 && stack_[index].frame.number == frame.number;) {
    if (stack_[index].plan != &plan) continue;
    stack_.resize(index + 1);
    return true;
  }
  if (plan.head.is_library == 0) {
    if (!stack_.empty() && stack_.back().frame.number == frame.number &&
        stack_[stack_.back().owner].was_entered)
      return false;
    EndFrames(frame.depth);
  }
  Push(plan, frame);
  return true;
}

bool AccessReplay::Apply(AccessKind kind, const AccessStep& step, ByteReader& reader) {
  Activation& activation = stack_.back();
  activation.last_step = &step;
  if (kind != AccessKind::kChange && kind != AccessKind::kResult && activation.call.step != nullptr)
    activation.call = {};  // It threw.
  const auto take_word = [&] {
    return Region{reader.Take<uint64_t>(), step.size, reader.Take(step.size)};
  };
  abi::AccessRange range{};
  const auto take_range = [&] {
    range = reader.Take<abi::AccessRange>();
    return Region{range.address, range.size, reader.Take(range.logged).substr(0, range.size)};
  };
  switch (kind) {
    case AccessKind::kLoad:
    case AccessKind::kRead:
      Read(step, kind == AccessKind::kLoad ? take_word() : take_range());
      break;
    case AccessKind::kStore:
    case AccessKind::kFill:
    case AccessKind::kCopy:
    case AccessKind::kClear: {
      const Region region = kind == AccessKind::kStore ? take_word() : take_range();
      Write(step, region, range.source);
      break;
    }
    case AccessKind::kBranch:
      Branch(step);
      break;
    case AccessKind::kChoice:
      Choose(step);
      break;
    case AccessKind::kLend:
      Lend(step, take_range());
      break;
    case AccessKind::kCall:
      Call(step);
      break;
    case AccessKind::kChange: {
      const auto change = reader.Take<abi::LentChange>();
      const std::string_view now = reader.Take(change.range.logged);
      const bool has_old = change.kind == abi::ChangeKind::kDiffering;
      const std::string_view was = reader.Take(has_old ? change.range.logged : 0);
      if (!reader.ok() || change.range.logged > change.range.size) return false;
      if (activation.call.step == nullptr || activation.call.is_linked) break;
      Origin origin = OriginOf(Origin::Kind::kFoundChanged, *activation.call.step);
      origin.detail = activation.call.thread_calls != thread_calls_ ? 1 : 0;
      if (origin.detail == 0) origin.flags |= Origin::kByLibrary;
      activation.call.ApplyChange(log_, origin, change, now, was);
      break;
    }
    case AccessKind::kResult:
      TakeResult(step);
      break;
    case AccessKind::kReturn:
      Return(step);
      break;
    default:
      return false;
  }
  return reader.ok();
}

Origin AccessReplay::OriginOf(Origin::Kind kind, const AccessStep& step) const {
  const Activation& owner = stack_[stack_.back().owner];
  const bool is_library = stack_.back().plan->head.is_library != 0;
  const uint32_t line = !is_library                  ? step.line
                        : owner.call.step != nullptr ? owner.call.step->line
                                                     : 0;
  const int flags = (is_library ? Origin::kByLibrary : 0) |
                    (owner.plan->head.is_test_code != 0 ? Origin::kInTestCode : 0) |
                    (owner.frame.is_in_initialisers ? Origin::kInInitialisers : 0) |
                    (Has(step, abi::kIsTemporary) ? Origin::kIsTemporary : 0) |
                    (Has(step, abi::kIsPrivate) ? Origin::kIsLocal : 0);
  return {.kind = kind,
          .flags = static_cast<uint16_t>(flags),
          .code_id = owner.frame.code_id,
          .line = line,
          .since_event = owner.frame.since_event,
          .after_event = after_event_};
}

Sources AccessReplay::InputsOf(const AccessStep& step) const {
  const Activation& activation = stack_.back();
  Sources sources;
  for (const auto& [wanted, role] :
       {std::pair(abi::kAsValue, Role::kValue), std::pair(abi::kAsAddress, Role::kAddress)}) {
    for (const abi::AccessInput input : activation.plan->InputsOf(step)) {
      if (input.role != wanted) continue;
      const Sources& given = activation.registers[input.source];
      if (wanted == abi::kAsValue) sources.is_copy = Has(step, abi::kPassesOn) && given.is_copy;
      sources.Add(given, role);
    }
  }
  return sources;
}

const Sources* AccessReplay::OwnControlOf(const Activation& activation, const AccessStep& step) {
  const Sources* last = nullptr;
  for (const abi::AccessInput input : activation.plan->InputsOf(step)) {
    const Sources& branch = activation.registers[input.source];
    if (input.role == abi::kAsChooser) return &branch;
    if (input.role == abi::kAsControl && branch.time > (last == nullptr ? 0 : last->time))
      last = &branch;
  }
  return last;
}

Sources AccessReplay::ControlOf(const Activation& activation, const AccessStep& step) {
  const Sources* own = OwnControlOf(activation, step);
  Sources control;
  control.Add(own != nullptr ? *own : activation.inherited, Role::kChoice);
  return control;
}

void AccessReplay::SetRegister(const AccessStep& step, Sources sources) {
  if (step.target != abi::kNoRegister) stack_.back().registers[step.target] = std::move(sources);
}

// Of a constant, all that there is to ask is why it was this one.
void AccessReplay::Read(const AccessStep& step, Region region) {
  const bool is_constant = Has(step, abi::kIsConstant);
  Sources sources =
      is_constant ? Sources() : log_.Read(OriginOf(Origin::Kind::kWrite, step), region);
  Activation& activation = stack_.back();
  for (const abi::AccessInput input : activation.plan->InputsOf(step)) {
    if (input.role == abi::kAsAddress)
      sources.Add(activation.registers[input.source], is_constant ? Role::kValue : Role::kAddress);
  }
  activation.last_value = sources;
  last_read_ = region.address;
  SetRegister(step, std::move(sources));
}

void AccessReplay::Write(const AccessStep& step, Region region, uint64_t source) {
  const Activation& activation = stack_.back();
  Origin origin = OriginOf(Origin::Kind::kWrite, step);
  if (!origin.Has(Origin::kByLibrary)) origin.detail = step.index;
  if (step.kind == AccessKind::kClear) {
    if (!Has(step, abi::kIsDeclared)) return log_.Clear(region);
    origin.kind = Origin::Kind::kDeclared;
  }
  Sources sources = InputsOf(step);
  if (Has(step, abi::kIsParameter)) {
    origin.kind = Origin::Kind::kArgument;
    origin.detail = step.detail;
    if (!activation.is_linked) origin.flags |= Origin::kUnlinked;
    // It is the caller's line that made it.
    if (const Activation* caller =
            activation.is_linked ? &stack_[stack_.end()[-2].owner] : nullptr) {
      origin.code_id = caller->frame.code_id;
      origin.line = caller->call.step != nullptr ? caller->call.step->line : 0;
      if (caller->plan->head.is_test_code != 0) origin.flags |= Origin::kInTestCode;
    }
  } else if (origin.kind != Origin::Kind::kDeclared) {
    sources.Add(ControlOf(activation, step), Role::kChoice);
  }
  if (step.kind == AccessKind::kCopy && !Has(step, abi::kIsConstant))
    return log_.Copy(origin, region, source, sources);
  if (sources.is_copy && log_.IsGrowth(origin, region.address, last_read_))
    origin.flags |= Origin::kIsMove;
  log_.Write(origin, region, sources);
}

void AccessReplay::Branch(const AccessStep& step) {
  Activation& activation = stack_.back();
  Sources sources = InputsOf(step);
  sources.is_copy = false;
  sources.Add(ControlOf(activation, step), Role::kChoice);
  if (activation.plan->head.is_library == 0) {
    const OriginId branch = log_.Add(OriginOf(Origin::Kind::kBranch, step), sources);
    sources = {};
    sources.Add(branch, Role::kValue);
  }
  sources.time = ++time_;
  activation.last_value = sources;
  SetRegister(step, std::move(sources));
}

// Where the choice is of a constant, as in `a && b`, the condition is all that the value says.
void AccessReplay::Choose(const AccessStep& step) {
  Sources sources = InputsOf(step);
  if (const Sources* control = OwnControlOf(stack_.back(), step))
    sources.Add(*control, Has(step, abi::kIsConstant) ? Role::kValue : Role::kChoice);
  SetRegister(step, std::move(sources));
}

void AccessReplay::Lend(const AccessStep& step, Region region) {
  Sources read;
  if (!Has(step, abi::kIsConstant)) read = log_.Read(OriginOf(Origin::Kind::kWrite, step), region);
  stack_.back().call.loans.push_back(
      {&step, region.address, region.size, std::string(region.values), std::move(read)});
}

void AccessReplay::Call(const AccessStep& step) {
  Activation& activation = stack_.back();
  PendingCall& call = activation.call;
  call.step = &step;
  call.control = ControlOf(activation, step);
  call.thread_calls = thread_calls_;
  call.first_origin = log_.next_id();
  call.arguments.resize(std::min<uint32_t>(step.size, abi::kMostArguments));
  for (const abi::AccessInput input : activation.plan->InputsOf(step)) {
    if (input.role >= call.arguments.size()) continue;
    const Sources& given = activation.registers[input.source];
    call.arguments[input.role].Add(given, Role::kValue);
    call.arguments[input.role].is_copy =
        given.is_copy && (uint64_t{step.passed_on} >> input.role & 1) != 0;
  }
  for (const PendingCall::Loan& loan : call.loans) {
    if (Has(*loan.step, abi::kIsParameter) && loan.step->detail < call.arguments.size())
      call.arguments[loan.step->detail] = loan.read;
  }
  call.FindFirstDifference(log_);
}

void AccessReplay::TakeResult(const AccessStep& step) {
  MarkFreedBlocks();
  PendingCall call = std::exchange(stack_.back().call, {});
  if (call.step != nullptr && !call.is_linked) {
    call.result = call.Inputs();
    for (const PendingCall::Loan& loan : call.loans) {
      if (Has(*loan.step, abi::kIsScalar) && log_.WriterOf(loan.address).inputs().size() == 1 &&
          log_.WriterOf(loan.address).inputs()[0].origin < call.first_origin)
        log_.NoteLoan({loan.address, loan.size, loan.values});
    }
    if (call.thread_calls != thread_calls_ && step.target != abi::kNoRegister) {
      const OriginId result = log_.Add(OriginOf(Origin::Kind::kUnloggedResult, step), call.result);
      call.result = {};
      call.result.Add(result, Role::kValue);
      call.result.is_copy = true;
    }
  }
  stack_.back().last_value = call.result;
  SetRegister(step, std::move(call.result));
}

void AccessReplay::Return(const AccessStep& step) {
  const Activation& activation = stack_.back();
  Sources result = InputsOf(step);
  if (const Sources* control = OwnControlOf(activation, step)) result.Add(*control, Role::kChoice);
  const bool is_library = activation.plan->head.is_library != 0;
  if (!is_library) {
    Origin origin = OriginOf(Origin::Kind::kResult, step);
    if (activation.frame.return_line != 0) origin.line = activation.frame.return_line;
    const OriginId made = log_.Add(origin, result);
    result = {};
    result.Add(made, Role::kValue);
    result.is_copy = true;
  }
  if (activation.is_linked) stack_.end()[-2].call.result = std::move(result);
  if (is_library) stack_.pop_back();
}

void AccessReplay::AddHeapChange(const abi::Row& row, const abi::Block& block,
                                 int64_t after_event) {
  constexpr size_t kMostWaiting = 8;
  after_event_ = after_event;
  const PendingCall* call =
      stack_.empty() || stack_.back().frame.depth != row.depth || stack_.back().call.step == nullptr
          ? nullptr
          : &stack_.back().call;
  if (call == nullptr || freed_.size() == kMostWaiting) MarkFreedBlocks();
  if (static_cast<abi::HeapChange>(row.detail) != abi::HeapChange::kAllocate) {
    const Region freed = {block.address, log_.Free(block.address)};
    return call != nullptr ? freed_.push_back({freed, row.ordinal}) : log_.MarkFreed({}, freed, {});
  }
  const Region region = {block.address, std::min<uint64_t>(block.size, INT32_MAX)};
  if (call == nullptr) return log_.Allocate({}, region, {}, 0);
  Origin origin = OriginOf(Origin::Kind::kWrite, *call->step);
  Sources given = call->Inputs();
  given.Add(call->control, Role::kChoice);
  // A realloc is a free and, in the very next row, an allocation.
  const Region old = !freed_.empty() && freed_.back().sequence + 1 == row.ordinal
                         ? freed_.back().region
                         : Region();
  const uint64_t kept = std::min(old.size, region.size);
  log_.Allocate(origin, region, given, kept);
  origin.flags |= Origin::kIsMove;
  if (kept != 0 && old.address != region.address)
    log_.Copy(origin, {region.address, kept}, old.address, {});
}

void AccessReplay::MarkFreedBlocks() {
  if (freed_.empty()) return;
  const PendingCall* call =
      stack_.empty() || stack_.back().call.step == nullptr ? nullptr : &stack_.back().call;
  Sources given;
  if (call != nullptr) {
    given = call->control;
    given.Add(call->Inputs(), Role::kAddress);
  }
  for (const FreedBlock& block : std::exchange(freed_, {}))
    log_.MarkFreed(call != nullptr ? OriginOf(Origin::Kind::kFreed, *call->step) : Origin(),
                   block.region, given);
}

// The innermost activation's last step is the nearest cause. But a failure is often reported some
// calls away from the check, so what decided each of those calls counts too.
void AccessReplay::AddMoment(uint32_t thread, uint32_t depth, int64_t after_event) {
  constexpr size_t kMostActivations = 12;
  EndFrames(depth + 1);
  if (stack_.empty() || stack_.back().last_step == nullptr) return;
  after_event_ = after_event;
  Sources used;
  for (size_t index = stack_.size(), count = 0; index-- > 0 && count < kMostActivations; ++count) {
    const Activation& activation = stack_[index];
    if (activation.last_step == nullptr) continue;
    const bool is_own = index >= stack_.back().owner;
    if (activation.call.step == nullptr) {
      used.Add(activation.last_value, Role::kValue);
    } else if (!activation.call.is_linked) {
      used.Add(activation.call.Inputs(), is_own ? Role::kValue : Role::kChoice);
    }
    if (const Sources* control = OwnControlOf(activation, *activation.last_step))
      used.Add(*control, is_own ? Role::kValue : Role::kChoice);
  }
  Origin origin = OriginOf(Origin::Kind::kMoment, *stack_.back().last_step);
  origin.detail = thread;
  log_.Add(origin, used);
}

}  // namespace sensorium::convert
