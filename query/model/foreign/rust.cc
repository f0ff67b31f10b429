#include "query/model/foreign/rust.h"

#include <map>

#include "absl/strings/str_cat.h"

namespace sensorium::lang {

std::vector<std::string> Rust::InvocationCommand(const trace::RunListing& meta) const {
  std::vector<std::string> argv = (*meta.stored)["cargo_args"].Texts();
  if ((*meta.stored)["cargo_args"].IsPresent()) argv.insert(argv.begin(), "cargo");
  return argv;
}

std::optional<std::string> Rust::RerecordCommand(const trace::RunMeta& meta,
                                                 const RerecordOptions& wanted) const {
  const std::optional<std::string>& root = meta.workspace_root;
  return FocusedCommand(meta, wanted, root ? root : meta.cwd, {"cargo", "sensorium"},
                        (*meta.stored)["cargo_args"].Texts());
}

std::set<int64_t> Rust::CodeMarked(trace::Reader& reader, const char* mark) {
  std::multimap<std::string, std::string> files;  // By qualname.
  for (const JsonNode& site : (*reader.meta().stored)["sites"]) {
    if (site[mark].IsTrue())
      files.emplace(trace::InWords(site["qualname"]), trace::InWords(site["file"]));
  }
  std::set<int64_t> ids;
  for (const auto& [id, code] : reader.AllCode()) {
    for (auto [site, end] = files.equal_range(code.qualname); site != end; ++site) {
      if (code.file == site->second || code.file.ends_with("/" + site->second)) ids.insert(id);
    }
  }
  return ids;
}

std::vector<int64_t> Rust::TestFrames(trace::Reader& reader) const {
  const std::set<int64_t> tests = CodeMarked(reader, "test");
  return FramesOf(reader, [&](const trace::Code& code) { return tests.contains(code.id); });
}

std::vector<std::string> Rust::ToolchainKeys() const { return {"toolchain"}; }

std::vector<std::string> Rust::InfoKeys() const {
  return {"exe",
          "cargo_args",
          "profile",
          "rustc_path",
          "tool_hash",
          "workspace_root",
          "invocation_processes",
          "instrumented_units",
          "uninstrumented",
          "skipped",
          "unreached_files",
          "partial",
          "spawns",
          "panics_unrecorded",
          "panics_outside_frames",
          "err_flow_records",
          "err_flow_outside_frames",
          "closure_frames",
          "manifests_unscoped",
          "wall_start_ts",
          "wall_end_ts"};
}

std::vector<std::string> Rust::InfoNotes(const trace::RunMeta& meta) const {
  const JsonNode& units = (*meta.stored)["units_refused"];
  if (!units["refused"].IsTrue()) return {};
  return {absl::StrCat("units refused: recording was REFUSED at unit ", trace::InWords(units["at"]),
                       "; the calls of that unit and of every later one are missing")};
}

}  // namespace sensorium::lang
