// The parts of a text that are to be withheld.

#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace sensorium::trace {

inline constexpr char kRedactedMarker[] = "<redacted>";

// Each points into the one text that was searched. They may overlap, and come in any order.
using Spans = std::vector<std::string_view>;

// Puts one marker in place of each run of spans that touch, and gives the result in pieces that end
// where `text` has the offsets in `ends`. A marker goes in the piece in which its run starts.
std::vector<std::string> ReplaceSpans(std::string_view text, Spans spans,
                                      const std::vector<size_t>& ends);

// Whether `stored` is `text`, with markers in place of any parts of it.
bool MayBeRedactionOf(std::string_view stored, std::string_view text);

// One run may withhold what another shows, as when a focus sees more names.
inline bool MayBeSameText(std::string_view one, std::string_view other) {
  return one == other || MayBeRedactionOf(one, other) || MayBeRedactionOf(other, one);
}

}  // namespace sensorium::trace
