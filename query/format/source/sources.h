// The source that the page and `doctor` show: excerpts of the recorded files, masked.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "query/format/source/source_finder.h"
#include "query/format/source/source_text.h"
#include "query/model/recording.h"
#include "query/trace/store/store.h"

namespace sensorium::picture {

// What the rows of the page tell about a function's lines.
struct FunctionUse {
  void Reach(std::optional<int64_t> line) { last_line = std::max(last_line, line.value_or(0)); }
  void Note(const trace::Value& value);
  void NoteAll(std::span<const trace::Value> values);
  // For values that the function's own text may spell there.
  void NoteAtLine(std::span<const trace::Value> values, int64_t line);

  int64_t last_line = 0;
  bool withholds = false;  // It handled a value that was withheld.
  std::set<int64_t> withholding_lines;
  std::set<std::string> digests;  // Of those values.
};

using FunctionUses = std::map<int64_t, FunctionUse>;  // By code id.

struct SourceFile {
  std::string path;  // Relative to the source directory, if it lies there.
  SourceState state = SourceState::kShown;
  std::vector<std::optional<std::string>> lines = {};  // Only those of the excerpts.
};

struct SourceOptions {
  bool wanted = true;
  std::optional<std::string> checkout;  // Is tried before the recorded directory, then the current.
  // Lines that are shown with a few around them, whatever function they are in. By short path.
  std::multimap<std::string, int64_t> lines;
};

struct Sources {
  static Sources Read(const trace::Store& store, query::Recording& recording,
                      const FunctionUses& functions, const SourceOptions& options);

  std::vector<SourceFile> files;
  std::map<int64_t, LineRange> extents;  // By code id, for the files that are shown.
};

}  // namespace sensorium::picture
