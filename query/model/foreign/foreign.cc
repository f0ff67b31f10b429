#include "query/model/foreign/foreign.h"

#include <algorithm>

#include "query/base/escape.h"
#include "query/model/tables/scans.h"

namespace sensorium::lang {

const Spelling& Foreign::spelling() const {
  static constexpr Spelling kSpelling = {.yes = "True",
                                         .no = "False",
                                         .null = "None",
                                         .quote = '\'',
                                         .no_result = "?",
                                         .switches_quotes = true,
                                         .keeps_rows_whole = true};
  return kSpelling;
}

std::vector<std::string> Foreign::InvocationCommand(const trace::RunListing& meta) const {
  return meta.driver_command;
}

std::optional<trace::Process> Foreign::InvocationEnding(const trace::RunListing& meta) const {
  const JsonNode& ending = (*meta.stored)["harness_exit"];
  if (!ending.IsObject()) return std::nullopt;
  trace::Process process;
  process.exit_status = ending["status"].Int();
  process.exit_signal = ending["signal"].Int();
  process.signal_name = ending["signal"].Text();
  process.exit_status_basis = ending["basis"].Text();
  process.failed = process.exit_status != 0;
  return process;
}

std::vector<int64_t> Foreign::FramesOf(trace::Reader& reader,
                                       const std::function<bool(const trace::Code&)>& is_test) {
  std::vector<int64_t> ids;
  for (const auto& [code_id, code] : reader.AllCode()) {
    if (!is_test(code)) continue;
    for (query::FrameScan frame(reader, {.code_id = code_id}); frame.Next();)
      ids.push_back(frame.id());
  }
  std::ranges::sort(ids);
  return ids;
}

std::string Foreign::FocusedCommand(const trace::RunMeta& meta, const RerecordOptions& wanted,
                                    const std::optional<std::string>& directory,
                                    std::vector<std::string> recorder,
                                    const std::vector<std::string>& rest) {
  std::vector<std::string> specs = meta.focus;
  for (const std::string& spec : wanted.focus) {
    if (std::ranges::count(specs, spec) == 0) specs.push_back(spec);
  }
  for (const std::string& spec : specs) recorder.insert(recorder.end(), {"--focus", spec});
  recorder.insert(recorder.end(), rest.begin(), rest.end());
  return (directory ? "cd " + text::ShellWord(*directory) + " && " : "") +
         text::ShellCommand(recorder);
}

}  // namespace sensorium::lang
