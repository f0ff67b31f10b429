#include "tools/cmake-sensorium/convert/rows/fault_line.h"

#include <chrono>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "query/base/files.h"
#include "query/base/process.h"

namespace sensorium::convert {
namespace {

// Debug information puts a name that #line gave under the compiler's working directory.
bool IsSameFile(const std::filesystem::path& named, const std::filesystem::path& file) {
  return Exists(named) ? Resolved(named) == Resolved(file) : named.filename() == file.filename();
}

}  // namespace

std::optional<uint32_t> FaultLine(const std::string& symbolizer, const std::string& binary,
                                  uint64_t offset, const Code& function,
                                  uint64_t start_realtime_ns) {
  const std::chrono::sys_time<std::chrono::nanoseconds> start{
      std::chrono::nanoseconds(start_realtime_ns)};
  if (symbolizer.empty() || ModificationTime(binary) > std::chrono::file_clock::from_sys(start))
    return std::nullopt;
  // Its debug information takes long to unpack, and has no line of the project.
  if (std::filesystem::path(binary).filename().string().starts_with("libc.so")) return 0;
  // It prints file:line:column for each inlined frame, innermost first.
  const absl::StatusOr<CapturedOutput> output =
      CaptureOutput({.arguments = {symbolizer, "--no-debuginfod", "--functions=none",
                                   "--obj=" + binary, absl::StrCat("0x", absl::Hex(offset))}});
  if (!output.ok() || output->text.empty()) return std::nullopt;
  std::optional<uint32_t> otherwise = 0;
  for (const absl::string_view location : absl::StrSplit(output->text, '\n', absl::SkipEmpty())) {
    const absl::string_view file_and_line = location.substr(0, location.rfind(':'));
    const size_t colon = file_and_line.rfind(':');
    uint32_t line = 0;
    if (colon != absl::string_view::npos &&
        absl::SimpleAtoi(file_and_line.substr(colon + 1), &line) &&
        IsSameFile(std::string(file_and_line.substr(0, colon)), function.file)) {
      if (line >= function.line) return line;
      if (line == 0) otherwise.reset();  // The optimiser merged several lines.
    }
  }
  return otherwise;
}

}  // namespace sensorium::convert
