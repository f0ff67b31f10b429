#include "query/trace/payload_text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#include "absl/strings/ascii.h"

namespace sensorium::trace {
namespace {

// Moves past the next `piece`, if there is one. string_view::find would stop at every quote.
bool SkipPast(std::string_view& json, std::string_view piece) {
  const void* found = memmem(json.data(), json.size(), piece.data(), piece.size());
  if (found != nullptr) json = {static_cast<const char*>(found) + piece.size(), json.end()};
  return found != nullptr;
}

}  // namespace

bool Mentions(std::string_view json, std::string_view piece) { return SkipPast(json, piece); }

bool MayBeUntimed(std::string_view json) { return json.find("untimed") != std::string_view::npos; }

// A number that a double cannot hold is stored as a string.
bool MayHoldNumber(std::string_view json, double number) {
  constexpr std::string_view kKey = "v\":";
  for (size_t at = json.find(kKey); at != std::string_view::npos; at = json.find(kKey, at)) {
    at += kKey.size();
    const char* start = json.begin() + at + (json.substr(at).starts_with('"') ? 1 : 0);
    double stored = 0;
    const std::errc error = std::from_chars(start, json.end(), stored).ec;
    if (error == std::errc() ? stored == number : error == std::errc::result_out_of_range)
      return true;
  }
  return false;
}

bool MayHoldObject(std::string_view json, int64_t oid) {
  std::array<char, 32> member = {"\"oid\":"};
  char* end = std::to_chars(member.begin() + std::strlen(member.data()), member.end(), oid).ptr;
  while (SkipPast(json, {member.begin(), end})) {
    if (json.empty() || !absl::ascii_isdigit(json.front())) return true;
  }
  return false;
}

bool MayLackParts(std::string_view json) {
  return std::ranges::any_of(
      std::array{"\"obj\"", "trunc", "redacted", "unread", "guessed", "\"dbg\""},
      [&](const char* word) { return json.find(word) != std::string_view::npos; });
}

std::optional<CaptureCounts> CountCaptures(std::string_view json) {
  CaptureCounts counts;
  for (size_t colon = json.find(':'); colon != std::string_view::npos;
       colon = json.find(':', colon + 1)) {
    const std::string_view key = json.substr(0, colon);
    const std::string_view value = json.substr(colon + 1);
    if (key.ends_with("\"k\"")) {
      counts.captures += value.starts_with('"') ? 1 : 0;
    } else if (key.ends_with("\"trunc\"")) {
      counts.truncated += value.starts_with("true") ? 1 : 0;
    } else if (key.ends_with("\"untimed\"") || value.starts_with(' ')) {
      return std::nullopt;
    }
  }
  return counts;
}

}  // namespace sensorium::trace
