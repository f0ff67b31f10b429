#include "query/base/quantity.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"

namespace sensorium {
namespace {

absl::StatusOr<int64_t> Parse(const std::string& text, const std::map<std::string, int64_t>& units,
                              const char* malformed) {
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto unit = units.find(text.substr(digits));
  if (digits == 0 || unit == units.end()) return absl::InvalidArgumentError(malformed);
  int64_t number = 0;
  if (std::from_chars(text.data(), text.data() + digits, number).ec != std::errc() ||
      number > std::numeric_limits<int64_t>::max() / unit->second) {
    return absl::OutOfRangeError("is too large");
  }
  return number * unit->second;
}

}  // namespace

absl::StatusOr<int64_t> ParseBytes(const std::string& text) {
  return Parse(absl::AsciiStrToUpper(text),
               {{"", 1}, {"K", 1 << 10}, {"M", 1 << 20}, {"G", 1 << 30}}, "is not a size");
}

absl::StatusOr<int64_t> ParseSeconds(const std::string& text) {
  return Parse(text, {{"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86'400}, {"w", 604'800}},
               "is not an age");
}

std::string UtcNow() {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E6SZ", absl::Now(), absl::UTCTimeZone());
}

}  // namespace sensorium
