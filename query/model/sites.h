// `watch --at`: `qualname`, `file`, `file:qualname` or `file:`.

#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "query/model/recording.h"

namespace sensorium::query {

// Where each `:` that is not half of a `::` stands.
std::vector<size_t> LoneColons(std::string_view text);

// What `--focus SPEC` selects; nothing in a trace of another language. Where it names functions,
// their lambdas are left out.
std::set<int64_t> SelectAsFocus(Recording& recording, const std::string& spec);

std::set<int64_t> SelectSites(Recording& recording, const std::string& spec);

// Every recorded function, as `path:qualname` or bare; those most like `spec` first.
std::vector<std::string> ListSites(Recording& recording, const std::string& spec, bool with_files);

}  // namespace sensorium::query
