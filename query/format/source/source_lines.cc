#include "query/format/source/source_lines.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "query/format/source/sources.h"
#include "query/model/activation.h"
#include "query/model/tables/scans.h"

namespace sensorium::picture {
namespace {

constexpr int64_t kFramesSearched = 32;
constexpr int64_t kRowsSearchedInFrame = 256;

// What its newest calls were given, gave back, wrote and passed on.
void NoteWithheldIn(trace::Reader& reader, int64_t code_id, FunctionUse& use) {
  const auto load = [&](int64_t id) {
    return query::LoadActivation(reader, reader.FindFrame(id).value_or(trace::Frame()));
  };
  for (query::FrameScan frame(reader,
                              {.code_id = code_id, .newest_first = true, .most = kFramesSearched});
       frame.Next();) {
    const query::Activation call = load(frame.id());
    use.NoteAll(call.call.bindings);
    if (call.result) use.NoteAll(call.result->bindings);
    if (call.result && call.result->result) use.Note(*call.result->result);
    for (query::FrameScan callee(reader, {.parent_id = frame.id(), .most = kRowsSearchedInFrame});
         callee.Next();) {
      const trace::Payload given = load(callee.id()).call;
      use.NoteAtLine(given.bindings, given.call_line.value_or(0));
    }
    query::EventScan row(reader, {.inside_frame = frame.id()});
    for (int64_t read = 0; read < kRowsSearchedInFrame && row.Next(); ++read)
      use.NoteAtLine(row.Decode().deltas, row.line().value_or(0));
  }
}

}  // namespace

std::vector<std::optional<std::string>> ReadSourceLines(const trace::Store& store,
                                                        query::Recording& recording,
                                                        const std::vector<WantedLine>& wanted) {
  const bool withholds = recording.details().stamp().values > 0;
  FunctionUses functions;
  SourceOptions options;
  for (const WantedLine& each : wanted) {
    options.lines.emplace(each.file, each.line);
    if (!each.code_id) continue;
    const auto [use, is_new] = functions.try_emplace(*each.code_id);
    use->second.Reach(each.line);
    if (is_new && withholds) NoteWithheldIn(recording.reader(), *each.code_id, use->second);
  }
  const Sources sources = Sources::Read(store, recording, functions, options);
  std::vector<std::optional<std::string>> lines;
  for (const WantedLine& each : wanted) {
    const auto file = std::ranges::find(sources.files, each.file, &SourceFile::path);
    const bool is_there =
        file != sources.files.end() && each.line >= 1 && each.line <= std::ssize(file->lines);
    std::optional<std::string>& line =
        lines.emplace_back(is_there ? file->lines[each.line - 1] : std::nullopt);
    if (line) absl::StripAsciiWhitespace(&*line);
  }
  return lines;
}

}  // namespace sensorium::picture
