#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace sensorium {

// What `convert`, a function or a member, makes of each item.
template <typename Items, typename Convert>
auto Mapped(const Items& items, const Convert& convert) {
  std::vector<std::decay_t<std::invoke_result_t<Convert, decltype(*items.begin())>>> mapped;
  for (const auto& item : items) mapped.push_back(std::invoke(convert, item));
  return mapped;
}

template <typename Map>
auto KeysOf(const Map& map) {
  return Mapped(map, &Map::value_type::first);
}

}  // namespace sensorium

namespace sensorium::text {

// `a, b, +3 more`
inline std::string ShortList(const std::vector<std::string>& items, size_t most) {
  const auto shown = static_cast<std::ptrdiff_t>(std::min(items.size(), most));
  std::string list = absl::StrJoin(items.begin(), items.begin() + shown, ", ");
  if (items.size() > most) absl::StrAppend(&list, ", +", items.size() - most, " more");
  return list;
}

}  // namespace sensorium::text
