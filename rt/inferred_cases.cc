// The pass marks each function that could be a case (llvm-pass/CaseFunctions.cpp). Its call is one
// if no case is running. The pass sees one file at a time, so it may have marked a suite whose
// cases lie elsewhere: that shows when the first of them is called, and the suite is then no case
// at all.
#include "rt/inferred_cases.h"

#include "rt/cases.h"
#include "rt/pool.h"

namespace sensorium::rt {
namespace {

using abi::CaseSource;
using abi::TestRole;

// A function that is run over and over is a loop's body.
constexpr uint16_t kMostCasesOfAFunction = 256;

bool IsCalledAsCase(const abi::Thread& thread, TestRole role) {
  if (!role.may_be_callback) return true;
  if (thread.top->call.depth == 0) return thread.id == 1 && role.makes_checks;
  return thread.top->site->role.is_test_code;
}

bool ShowsSuite(TestRole outer, TestRole inner) {
  if (inner.may_be_callback || !inner.makes_checks) return false;
  return !outer.makes_checks ||
         (inner.source == CaseSource::kTable && outer.source == CaseSource::kCallByName);
}

}  // namespace

bool MayBeCase(TestRole role, const abi::Tally& tally) {
  return role.source != CaseSource::kFramework && g_control->test_fns[0] == '\0' &&
         !HasFramework() && tally.cases != kMostCasesOfAFunction;
}

abi::Frame* RootOfCase(const Recorder& recorder) {
  abi::Frame* frame = recorder.thread->top;
  while (frame->call.depth > 0 && (frame->call.marks & kIsCaseRoot) == 0) frame = frame->parent;
  return frame->call.depth > 0 ? frame : nullptr;
}

bool BeginCaseOfCall(Recorder& recorder, const abi::Site& site, abi::Tally& tally) {
  if (tally.is_named_test != 0)
    return BeginTestFunction(recorder, site.function(), CaseSource::kOption);
  const TestRole role = site.role;
  if (!MayBeCase(role, tally) || !IsCalledAsCase(*recorder.thread, role)) return false;
  if (recorder.current_case->index != 0) {
    const abi::Frame* root = RootOfCase(recorder);
    if (root == nullptr || !ShowsSuite(root->site->role, role)) return false;
    DissolveCase(recorder);
  }
  ++tally.cases;
  return BeginTestFunction(recorder, site.function(), role.source);
}

bool MayYetBeCase(const Recorder& recorder, const abi::Site& site, const abi::Tally& tally) {
  return recorder.current_case->index == 0 && MayBeCase(site.role, tally);
}

}  // namespace sensorium::rt
