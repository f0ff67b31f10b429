#include "query/trace/redact/text_spans.h"

#include <algorithm>

namespace sensorium::trace {

std::vector<std::string> ReplaceSpans(std::string_view text, Spans spans,
                                      const std::vector<size_t>& ends) {
  const auto start_of = [&](std::string_view span) {
    return static_cast<size_t>(span.data() - text.data());
  };
  std::ranges::sort(spans, {}, start_of);
  std::vector<std::string> pieces;
  size_t done = 0;
  auto span = spans.begin();
  for (const size_t end : ends) {
    std::string& piece = pieces.emplace_back();
    while (span != spans.end() && start_of(*span) < end) {
      piece.append(text, done, start_of(*span) - done).append(kRedactedMarker);
      for (done = start_of(*span); span != spans.end() && start_of(*span) <= done; ++span)
        done = std::max(done, start_of(*span) + span->size());
    }
    if (done < end) piece.append(text, done, end - done);
    done = std::max(done, end);
  }
  return pieces;
}

bool MayBeRedactionOf(std::string_view stored, std::string_view text) {
  constexpr std::string_view kMarker = kRedactedMarker;
  size_t marker = stored.find(kMarker);
  if (marker == std::string_view::npos) return stored == text;
  if (!text.starts_with(stored.substr(0, marker))) return false;
  for (size_t matched = marker; matched != std::string_view::npos;) {
    text.remove_prefix(matched);
    stored.remove_prefix(marker + kMarker.size());
    marker = stored.find(kMarker);
    if (marker == std::string_view::npos) return text.ends_with(stored);
    matched = text.find(stored.substr(0, marker));
    if (matched != std::string_view::npos) matched += marker;
  }
  return false;
}

}  // namespace sensorium::trace
