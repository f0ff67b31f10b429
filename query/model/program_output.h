// Picks the lines of a program's output that bear on a failure.

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "query/model/recording.h"

namespace sensorium::query {

struct OutputLine {
  std::string text;
  int64_t after_event_id = 0;  // Where its first character was printed.
};

// A place in the source that a text names, as `cart.cc:12` or `cart.cc(12)`.
struct NamedLine {
  std::string file_name;
  int64_t line = 0;
};

std::vector<NamedLine> LinesNamedIn(const std::string& text);

// The first and the last event of a case. What it printed lies from the first to before the last.
std::pair<int64_t, int64_t> EventsOf(const trace::Outline& outline, const trace::Task& task);

// What the cases of that name printed, by stream.
std::map<std::string, std::string> OutputOfCase(Recording& recording, const std::string& name);

class ProgramOutput {
 public:
  explicit ProgramOutput(Recording& recording);

  // In the order they were printed, without the blank ones.
  const std::vector<OutputLine>& lines() const { return lines_; }

  // The headings of a sanitizer's report, and of each stack its top and the project's first frame.
  std::vector<std::string> SanitizerReport() const;

  // The last `most` lines before a failure, without the test framework's own.
  std::vector<std::string> Before(const trace::Failure& failure, size_t most) const;

 private:
  size_t StartOfSanitizerReport() const;

  const trace::Outline& outline_;
  std::string root_;
  std::vector<OutputLine> lines_;
};

}  // namespace sensorium::query
