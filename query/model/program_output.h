// Picks the lines of a program's output that bear on a failure.

#ifndef QUERY_MODEL_PROGRAM_OUTPUT_H_
#define QUERY_MODEL_PROGRAM_OUTPUT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "query/model/recording.h"

namespace sensorium::query {

struct OutputLine {
  std::string text;
  int64_t after_event_id = 0;  // When it was read, which a buffer can make much too late.
};

// A place in the source that a text names, as `cart.cc:12` or `cart.cc(12)`.
struct NamedLine {
  std::string file_name;
  int64_t line = 0;
};

std::vector<NamedLine> LinesNamedIn(const std::string& text);

// Whether a line of output reads like the report of a test that passed.
bool SaysPassed(const std::string& line);

class ProgramOutput {
 public:
  explicit ProgramOutput(Recording& recording);

  // Without the blank ones.
  const std::vector<OutputLine>& lines() const { return lines_; }

  // Indexes of the lines that read like reports of failure, each with the detail that follows it.
  std::vector<size_t> FailureLines() const;

  // The headings of a sanitizer's report, and of each stack its top and the project's first frame.
  std::vector<std::string> SanitizerReport() const;

  // The last `most` lines before a failure, without the test framework's own.
  std::vector<std::string> Before(const trace::Failure& failure, size_t most) const;

 private:
  size_t StartOfSanitizerReport() const;
  size_t EndBefore(const trace::Failure& assertion) const;

  const trace::Outline& outline_;
  std::string root_;
  std::vector<OutputLine> lines_;
};

}  // namespace sensorium::query

#endif  // QUERY_MODEL_PROGRAM_OUTPUT_H_
