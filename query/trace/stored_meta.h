// The `meta` table as the JSON that it holds. Commands use run_meta.h; this is for the keys that
// only another recorder writes, and for showing any key as it is.

#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "query/base/json_reader.h"
#include "query/trace/sqlite.h"

namespace sensorium::trace {

// The rows as the members of one object. A value that is not JSON is reported to the database as
// damage. The `skipped` keys, a list in SQL, are present but null.
std::shared_ptr<const JsonNode> ReadMetaTable(Database& database, const std::string& skipped = "");

// An absent node if the text is not JSON.
std::shared_ptr<const JsonNode> ParseShared(std::string_view json);

std::map<std::string_view, const JsonNode*> MembersByName(const JsonNode& object);

// What `info` shows as it is stored. Each recorder has caps of its own.
inline constexpr std::array kShownForEveryRecorder = {"pid", "ppid", "driver_version"};
inline constexpr std::array kShownForCpp = {
    "exe",      "root",        "build_dir",          "build_type",
    "retain",   "max_bytes",   "exit_self_reported", "parent_run",
    "mpi_rank", "refocus_task"};
const JsonNode& ShownCaps(const JsonNode& meta);
std::map<std::string_view, const JsonNode*> ShownRedaction(const JsonNode& meta);
std::map<std::string_view, const JsonNode*> ShownOtherKeys(const JsonNode& meta);

// Any value in a few words: `text`, `3`, `[a, b]`, `x=1 y=2`, or `?` if it is absent.
std::string InWords(const JsonNode& value);

}  // namespace sensorium::trace
