// The log is what came out, and the pieces are what this process printed. The two differ: children
// and libc itself print too, a buffer may never be flushed, and a descriptor may lead elsewhere for
// a while. So the pieces are first put in the order that their buffer let them out in, and each
// line of the log is then looked for among their lines. One that is not there keeps the time at
// which it was read.
#include "tools/cmake-sensorium/convert/rows/output_places.h"

#include <unistd.h>

#include <algorithm>
#include <deque>
#include <map>

#include "absl/container/flat_hash_map.h"

namespace sensorium::convert {
namespace {

// A text, and from each offset on the piece that it came from; null if that is not known.
struct SourcedText {
  void Append(std::string_view more, const OutputPiece* piece) {
    if (more.empty()) return;
    if (sources.empty() || sources.rbegin()->second != piece) sources[text.size()] = piece;
    text += more;
  }

  // Calls `take(part, piece)` for each stretch of one source.
  template <typename Take>
  void ForEachPart(size_t start, size_t size, Take take) const {
    for (const size_t end = start + size; start < end;) {
      const auto next = sources.upper_bound(start);
      const size_t stop = next == sources.end() ? end : std::min(end, next->first);
      take(std::string_view(text).substr(start, stop - start), std::prev(next)->second);
      start = stop;
    }
  }

  std::string text;
  std::map<size_t, const OutputPiece*> sources;
};

SourcedText ExpectedText(const std::vector<OutputPiece>& pieces, const std::string& stream) {
  SourcedText expected;
  std::deque<std::pair<std::string_view, const OutputPiece*>> buffer;
  size_t held = 0;
  const auto flush_down_to = [&](size_t rest) {
    while (held > rest) {
      auto& [text, piece] = buffer.front();
      const size_t size = std::min(text.size(), held - rest);
      expected.Append(text.substr(0, size), piece);
      text.remove_prefix(size);
      held -= size;
      if (text.empty()) buffer.pop_front();
    }
  };
  for (const OutputPiece& piece : pieces) {
    if (stream == (piece.record.descriptor == STDOUT_FILENO ? "stderr" : "stdout")) continue;
    if (piece.record.is_buffered != 0) {
      buffer.emplace_back(piece.text, &piece);
      held += piece.text.size();
    } else {
      flush_down_to(piece.record.held);
      expected.Append(piece.text, &piece);
    }
  }
  flush_down_to(0);
  return expected;
}

// With their ends.
std::vector<std::string_view> LinesOf(std::string_view text) {
  std::vector<std::string_view> lines;
  for (; !text.empty(); text.remove_prefix(lines.back().size()))
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
  return lines;
}

SourcedText Match(const SourcedText& expected, const std::string& logged, bool has_gap) {
  absl::flat_hash_map<std::string_view, std::vector<size_t>> starts;
  for (const std::string_view line : LinesOf(expected.text))
    starts[line].push_back(line.data() - expected.text.data());
  SourcedText placed;
  size_t reached = 0;
  for (const std::string_view line : LinesOf(logged)) {
    const std::vector<size_t>& equal = starts[line];
    auto start = std::ranges::lower_bound(equal, reached);
    // A line that somebody else printed may have led too far ahead.
    if (start == equal.end() && equal.size() == 1 && !has_gap) start = equal.begin();
    // Where part of the log is missing, nothing tells equal lines apart.
    if (start == equal.end() || (has_gap && equal.size() > 1)) {
      placed.Append(line, nullptr);
      continue;
    }
    expected.ForEachPart(*start, line.size(),
                         [&](std::string_view part, auto* piece) { placed.Append(part, piece); });
    reached = *start + line.size();
    if (equal.size() == 1) starts.erase(line);
  }
  return placed;
}

}  // namespace

void PlaceOutput(const std::vector<OutputPiece>& pieces, OutputLog& log) {
  if (pieces.empty()) return;
  std::map<std::string, std::string> logged;
  for (const OutputChunk& chunk : log.chunks) logged[chunk.stream] += chunk.data;
  std::map<std::string, SourcedText> placed;
  for (const auto& [stream, text] : logged)
    placed[stream] = Match(ExpectedText(pieces, stream), text, log.dropped_bytes > 0);

  std::map<std::string, size_t> offsets;
  std::vector<OutputChunk> parts;
  for (const OutputChunk& chunk : log.chunks) {
    size_t& offset = offsets[chunk.stream];
    placed[chunk.stream].ForEachPart(
        offset, chunk.data.size(), [&](std::string_view part, const OutputPiece* piece) {
          parts.push_back({chunk.stream, chunk.monotonic_ns, std::string(part)});
          if (piece != nullptr) parts.back().piece = {piece->thread, piece->sequence};
        });
    offset += chunk.data.size();
  }
  log.chunks = std::move(parts);
}

}  // namespace sensorium::convert
