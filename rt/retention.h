// Gives back the pages of finished cases that the final cut cannot want, or that a better claim
// needs.
#pragma once

#include "rt/abi/retention.h"
#include "rt/abi/spool.h"

namespace sensorium::rt {

void StartRetention(abi::Case* outside);
// Takes a page, dropping finished cases if need be. Null if none is left to drop.
abi::Page* ClaimPage(abi::Claim claim);
// For a case that begins now. The name is null for the calls outside any.
abi::CaseRoom RoomForCase(const char* name);
void AddStoredWeight(const abi::Segment& over);
void RetainCase(abi::Case& finished);
// Called for a segment's own thread, which may come to close it after its case was dropped.
void ReleaseIfDropped(abi::Segment& closed, abi::Case& owner);

}  // namespace sensorium::rt
