// Gives functions their ids, and copies their plans into the spool at their first call: the library
// that holds them may be unloaded before the spool is read.
#pragma once

#include "rt/abi/probes.h"
#include "rt/thread.h"

namespace sensorium::rt {

// Null if there is no room.
abi::Tally* NewTally(Recorder& recorder, abi::Site* site);

inline abi::Tally* TallyOf(Recorder& recorder, abi::Site* site) {
  abi::Tally* tally = recorder.tallies[site->id];
  return tally != nullptr ? tally : NewTally(recorder, site);
}

// The id in the plan, which has been copied into the spool; or 0.
uint32_t DescribedId(Recorder& recorder, abi::AccessPlan& plan);

// A forked child keeps its parent's ids, but its spool has none of the plans.
void ForgetDescribedSites();

}  // namespace sensorium::rt
