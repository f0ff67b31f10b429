// Decides which calls are test cases where no framework says so.
#pragma once

#include "rt/abi/probes.h"
#include "rt/thread.h"

namespace sensorium::rt {

// Whether any call of this function could begin one.
bool MayBeCase(abi::TestRole role, const abi::Tally& tally);

// Before the call's frame is pushed. Returns whether a case has begun, which ends with that frame.
bool BeginCaseOfCall(Recorder& recorder, const abi::Site& site, abi::Tally& tally);

// Whether a later call in this segment could begin one, if it came from elsewhere.
bool MayYetBeCase(const Recorder& recorder, const abi::Site& site, const abi::Tally& tally);

// The frame whose end is that of the running case, if it is on this thread.
abi::Frame* RootOfCase(const Recorder& recorder);

}  // namespace sensorium::rt
