#include "query/lang/c.h"

#include <filesystem>

namespace sensorium::lang {

// The other recorder has no focus, and its binaries lack our probes, so the target is built anew.
std::optional<std::string> C::RerecordCommand(const trace::Meta& meta, const Wish& wish) const {
  std::vector<std::string> rest = meta["argv"].Texts();
  if (rest.empty()) return std::nullopt;
  rest.front() = std::filesystem::path(meta["exe"].Text().value_or(rest.front())).filename();
  if (rest.size() > 1) rest.insert(rest.begin() + 1, "--");
  return FocusedCommand(meta, wish, meta["cwd"].Text(), {"cmake-sensorium", "run"}, rest);
}

}  // namespace sensorium::lang
