#include "rt/sites.h"

#include "rt/cases.h"
#include "rt/classes.h"
#include "rt/focus.h"
#include "rt/system.h"
#include "rt/ways.h"

namespace sensorium::rt {
namespace {

uint32_t g_last_id;  // Modules and functions share one series.
bool g_described[kMaxSites];

// Returns 0 once ids have run out.
uint32_t IdOf(uint32_t& slot) {
  uint32_t id = Atomic(slot).load();
  if (id != 0 || Atomic(g_last_id).load() >= kMaxSites) return id;
  const uint32_t fresh = ++Atomic(g_last_id);
  if (fresh >= kMaxSites) return 0;
  return Atomic(slot).compare_exchange_strong(id, fresh) ? fresh : id;
}

// Two threads may both write a description, but none goes on before one is written.
bool Describe(Recorder& recorder, uint32_t id, abi::RecordKind kind, Bytes head, Bytes body) {
  if (id == 0) return false;
  if (Atomic(g_described[id]).load()) return true;
  if (!Append(recorder.thread->kept, abi::Claim::kCounts, kind, {head, body})) return false;
  Atomic(g_described[id]) = true;
  return true;
}

}  // namespace

abi::Tally* NewTally(Recorder& recorder, abi::Site* site) {
  abi::Module& module = *site->module();
  const abi::Function& function = site->function();
  const abi::FunctionRecord record = {IdOf(site->id), IdOf(module.id), site->role, 0};
  const uint64_t module_id = record.module;
  if (!Describe(recorder, record.module, abi::RecordKind::kModule, BytesOf(module_id),
                {module.table(), module.table_size}) ||
      !Describe(recorder, record.id, abi::RecordKind::kFunction, BytesOf(record),
                {&function, function.size})) {
    return nullptr;
  }
  NoteClasses(module);
  abi::Tally*& tally = recorder.tallies[record.id];
  if (tally == nullptr) tally = recorder.arena.New<abi::Tally>();
  if (tally == nullptr) return nullptr;
  tally->function = record.id;
  tally->site = site;
  tally->name_hash = site->hash;
  tally->is_named_test = IsTestFunction(function) ? 1 : 0;
  tally->is_test_code = site->role.is_test_code ? 1 : 0;
  tally->is_never_counted = tally->is_named_test;
  SelectFunction(*site, *tally);
  return tally;
}

uint32_t DescribedId(Recorder& recorder, abi::AccessPlan& plan) {
  const uint32_t id = IdOf(plan.id);
  return Describe(recorder, id, abi::RecordKind::kAccessPlan, {&plan, plan.size}, {}) ? id : 0;
}

void ForgetDescribedSites() {
  ForgetClasses();
  ForgetDescribedPoints();
  Zero(g_described, g_last_id < kMaxSites ? g_last_id + 1 : kMaxSites);
}

}  // namespace sensorium::rt
