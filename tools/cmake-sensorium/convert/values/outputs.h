// Keeps from the trace what lay in an output argument before the call wrote it: such bytes may be
// anything, a secret of an earlier call included.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/cmake-sensorium/convert/values/values.h"

namespace sensorium::convert {

// Whether it holds the bytes of an output buffer, none of which DecodeCapture shows.
bool IsOutputBuffer(std::string_view capture);

// The capture of as much of that buffer as has been written since `entry`, which may be empty.
std::string WrittenPart(const NamedPlan& argument, std::string_view entry, std::string_view now,
                        bool has_returned);

// Of a local array of bytes with no initialiser: what lay there, or nothing for any other capture.
std::string_view BytesBeforeWriting(std::string_view capture);
// Its later capture `now`, up to the last byte that is no longer as `before`.
std::string WrittenBytes(std::string_view before, std::string_view now);

// For any other argument: in what the call is going to overwrite, hides the text and marks the rest
// as stale. What is not as it was in the capture `entry` has been written, and is left alone.
void HideUnwritten(const NamedPlan& argument, std::string_view entry,
                   std::vector<DecodedValue>& values);

}  // namespace sensorium::convert
