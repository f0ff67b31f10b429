#include "query/format/source/sources.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/str_replace.h"
#include "query/base/digest.h"
#include "query/base/escape.h"
#include "query/base/files.h"
#include "query/format/source/source_mask.h"
#include "query/model/failed_tests.h"

namespace sensorium::picture {
namespace {

using State = SourceFile::State;

constexpr size_t kShortestDigest = 16;
constexpr uintmax_t kLargestFile = 16 << 20;
constexpr size_t kMostBytesShown = 16 << 20;
constexpr size_t kLongestSourceLine = 1000;
constexpr int64_t kLinesAround = 3;

// Another checkout may differ only in how its lines end.
bool HasDigest(const std::string& contents, const std::string& digest) {
  const auto fits = [&](const std::string& text) { return Sha256Hex(text).starts_with(digest); };
  if (fits(contents)) return true;
  const std::string plain = absl::StrReplaceAll(contents, {{"\r\n", "\n"}});
  return fits(plain) || fits(absl::StrReplaceAll(plain, {{"\n", "\r\n"}}));
}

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
    for (const auto& [path, digest] : recording.details().source_hashes)
      digests_[query::ShortPath(recording, path)] = digest.value_or("");
    for (const auto& [path, lines] : recording.details().stamp().source_lines)
      secret_lines_[query::ShortPath(recording, path)] = lines;
    if (options.checkout) directories_.emplace_back(*options.checkout);
    for (const std::string& root : recording.meta().SourceRoots()) directories_.emplace_back(root);
    directories_.emplace_back(".");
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
    const std::string& digest = digests_[path];
    if (digest.size() < kShortestDigest) return State::kUnhashed;
    if (bytes_shown_ > kMostBytesShown) return State::kTooLarge;
    State state = State::kMissing;
    for (const fs::path& directory : directories_) {
      const fs::path file = directory / path;
      std::error_code error;
      const uintmax_t size = fs::file_size(file, error);  // Only a regular file has one.
      if (error) continue;
      if (size > kLargestFile) {
        state = State::kTooLarge;
      } else if (std::optional<std::string> read = ReadFile(file)) {
        contents = *std::move(read);
        if (HasDigest(contents, digest)) return State::kShown;
        state = State::kEdited;
      }
    }
    return state;
  }

  query::Recording& recording_;
  const FunctionUses& functions_;
  const SourceOptions& options_;
  const trace::Redactor redactor_;
  std::set<std::string> withheld_;  // Digests of values.
  std::map<std::string, std::set<int64_t>> secret_lines_;
  std::map<std::string, std::string> digests_;
  std::vector<fs::path> directories_;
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

const char* SourceFile::Problem() const {
  switch (state) {
    case State::kShown:
      break;
    case State::kMissing:
      return "not found";
    case State::kEdited:
      return "edited since the recording";
    case State::kUnhashed:
      return "the trace has no hash to check it by";
    case State::kTooLarge:
      return "too large for the page";
    case State::kNotWanted:
      return "left out by --no-source";
  }
  return "";
}

Sources Sources::Read(const trace::Store& store, query::Recording& recording,
                      const FunctionUses& functions, const SourceOptions& options) {
  return SourceReader(store, recording, functions, options).Read();
}

}  // namespace sensorium::picture
