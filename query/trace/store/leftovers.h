// What processes that were killed leave in a store.

#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "query/trace/store/store.h"

namespace sensorium::trace {

// The directories of spools that no running driver will convert.
std::vector<std::filesystem::path> LeftoverSpools(const Store& store);

// One line that names them, and how to convert them.
std::optional<std::string> NoteOnLeftoverSpools(const Store& store);

// The hidden, half-written traces and copies in a directory of traces whose writers are gone.
std::vector<std::filesystem::path> AbandonedFilesIn(const std::filesystem::path& directory);
void RemoveAbandonedFiles(const Store& store);

// Whether another process has the file open, as far as locks and /proc tell. This process must not
// have it open in SQLite, whose locks would be lost.
bool IsOpenElsewhere(const std::filesystem::path& file);

}  // namespace sensorium::trace
