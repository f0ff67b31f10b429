// The text under a result's header: kept within a cap, and kept from posing as anything but text.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sensorium::mcp {

// Holds both ends of a text of any length, in memory that the cap bounds.
class CappedText {
 public:
  struct Shown {
    std::string text;
    int64_t bytes_held_back = 0;
  };

  explicit CappedText(size_t cap) : cap_(cap) {}

  void Append(std::string_view text);
  // `other` must have the same cap.
  void Append(const CappedText& other);

  bool empty() const { return bytes_ == 0; }
  bool EndsMidLine() const { return !tail_.empty() && tail_.back() != '\n'; }

  // The whole text, or its two ends around a line that names the `narrowing` fields.
  Shown Show(const std::vector<std::string>& narrowing) const;

 private:
  void AppendEnds(std::string_view head, std::string_view tail);

  size_t cap_;
  std::string head_;  // The first `cap_` bytes.
  std::string tail_;  // The last few KiB, which may overlap the head.
  size_t bytes_ = 0;
  int64_t newlines_ = 0;
};

// Escapes a child's output as it arrives.
class OutputFilter {
 public:
  enum class Speaker : uint8_t {
    kSensorium,  // Its verdicts are real, and it has escaped what it quotes.
    kProgram,    // A line that reads like a header or a verdict gets `| ` in front.
  };

  OutputFilter(Speaker speaker, size_t cap) : speaker_(speaker), text_(cap) {}

  void Feed(std::string_view chunk);
  // Takes in a last line that has no newline.
  const CappedText& Finish();

  const std::string& last_line() const { return last_line_; }

 private:
  void Flush(size_t bytes);

  Speaker speaker_;
  CappedText text_;
  std::string pending_;
  std::string last_line_;
};

}  // namespace sensorium::mcp
