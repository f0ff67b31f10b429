#include "query/format/source/sources.h"

#include <algorithm>

#include "query/base/escape.h"
#include "query/format/source/source_mask.h"
#include "query/model/failed_tests.h"

namespace sensorium::picture {
namespace {

using State = SourceState;

constexpr size_t kMostBytesShown = 16 << 20;
constexpr size_t kLongestSourceLine = 1000;
constexpr int64_t kLinesAround = 3;

class SourceReader {
 public:
  SourceReader(const trace::Store& store, query::Recording& recording,
               const FunctionUses& functions, const SourceOptions& options)
      : recording_(recording),
        functions_(functions),
        options_(options),
        redactor_(RedactorOf(recording.details().stamp(), store)) {
    for (const auto& [id, use] : functions)
      withheld_.insert(use.digests.begin(), use.digests.end());
    for (const auto& [name, digest] : recording.details().stamp().env)
      withheld_.insert(digest.value_or("null"));
    for (const auto& [path, lines] : recording.details().stamp().source_lines)
      secret_lines_[query::ShortPath(recording, path)] = lines;
  }

  Sources Read() && {
    std::map<std::string, std::vector<int64_t>> code_by_path;
    for (const auto& [path, line] : options_.lines) code_by_path[path];
    for (const auto& [id, use] : functions_)
      code_by_path[query::ShortPath(recording_, recording_.reader().CodeOf(id).file)].push_back(id);
    // Those with a failure in them have the first claim on the room.
    for (const bool has_failure : {true, false}) {
      for (const auto& [path, code_ids] : code_by_path) {
        if (options_.lines.contains(path) == has_failure) Add(path, code_ids);
      }
    }
    return std::move(sources_);
  }

 private:
  void Add(const std::string& path, const std::vector<int64_t>& code_ids) {
    std::string contents;
    SourceFile& file = sources_.files.emplace_back(SourceFile{path, Find(path, contents)});
    if (file.state != State::kShown) return;
    std::vector<std::string> lines = SourceLines(contents);

    std::vector<LineRange> excerpts;
    Withholdings withholdings = {.digests = withheld_, .lines = secret_lines_[path]};
    for (const int64_t id : code_ids) {
      const FunctionUse& use = functions_.at(id);
      const LineRange extent =
          ExtentOfFunction(lines, recording_.reader().CodeOf(id).first_line, use.last_line);
      excerpts.push_back(sources_.extents[id] = extent);
      if (use.withholds) withholdings.functions.push_back(extent);
      withholdings.lines.insert(use.withholding_lines.begin(), use.withholding_lines.end());
    }
    for (auto [wanted, end] = options_.lines.equal_range(path); wanted != end; ++wanted) {
      const int64_t line = std::min(wanted->second, std::ssize(lines));
      const bool is_shown = std::ranges::any_of(excerpts, [&](const LineRange& range) {
        return range.first <= line && line <= range.last;
      });
      if (!is_shown) excerpts.push_back({line - kLinesAround, line + kLinesAround});
    }
    MaskSecrets(redactor_, withholdings, lines);

    file.lines.resize(lines.size());
    for (const auto [first, last] : excerpts) {
      for (int64_t at = std::max<int64_t>(first, 1) - 1; at < std::min(last, std::ssize(lines));
           ++at) {
        if (file.lines[at]) continue;
        bytes_shown_ += file.lines[at].emplace(text::Clipped(lines[at], kLongestSourceLine)).size();
      }
    }
  }

  State Find(const std::string& path, std::string& contents) {
    if (!options_.wanted) return State::kNotWanted;
    if (bytes_shown_ > kMostBytesShown) return State::kTooLarge;
    return finder_.Read(path, contents).state;
  }

  query::Recording& recording_;
  const FunctionUses& functions_;
  const SourceOptions& options_;
  const trace::Redactor redactor_;
  std::set<std::string> withheld_;  // Digests of values.
  std::map<std::string, std::set<int64_t>> secret_lines_;
  SourceFinder finder_{recording_, options_.checkout};
  size_t bytes_shown_ = 0;
  Sources sources_;
};

}  // namespace

void FunctionUse::Note(const trace::Value& value) {
  withholds |= value.withheld || (value.kind == trace::Value::Kind::kText &&
                                  value.text.find(trace::kRedactedMarker) != std::string::npos);
  if (value.withheld && !value.text.empty()) digests.insert(value.text);
  NoteAll(value.parts);
}

void FunctionUse::NoteAll(std::span<const trace::Value> values) {
  for (const trace::Value& value : values) Note(value);
}

void FunctionUse::NoteAtLine(std::span<const trace::Value> values, int64_t line) {
  NoteAll(values);
  // It may then stand in the source as a number.
  const auto is_withheld_scalar = [](const trace::Value& value) {
    return value.withheld && !value.IsAggregate();
  };
  if (std::ranges::any_of(values, is_withheld_scalar)) withholding_lines.insert(line);
}

Sources Sources::Read(const trace::Store& store, query::Recording& recording,
                      const FunctionUses& functions, const SourceOptions& options) {
  return SourceReader(store, recording, functions, options).Read();
}

}  // namespace sensorium::picture
