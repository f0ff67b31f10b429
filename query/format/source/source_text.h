// A source file's lines, and the part of them that the page may show.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sensorium::picture {

// Without a byte order mark, whatever ends them, and with tabs as spaces. A file that is not UTF-8
// is read as Latin-1.
std::vector<std::string> SourceLines(std::string_view contents);

// Lines count from 1.
struct LineRange {
  int64_t first = 0;
  int64_t last = 0;
};

// The lines of a function, with the comment above it. A trace knows only the line of its name and
// the last that was `reached`, so the rest is judged by indentation.
LineRange ExtentOfFunction(const std::vector<std::string>& lines, int64_t named, int64_t reached);

}  // namespace sensorium::picture
