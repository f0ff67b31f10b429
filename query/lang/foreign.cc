#include "query/lang/foreign.h"

#include <algorithm>

#include "query/text/escape.h"

namespace sensorium::lang {

const Spelling& Foreign::spelling() const {
  static constexpr Spelling kSpelling = {
      .yes = "True", .no = "False", .null = "None", .quote = '\'', .no_result = "?"};
  return kSpelling;
}

std::vector<std::string> Foreign::InvocationCommand(const trace::Meta& meta) const {
  return meta["driver_command"].Texts();
}

std::string Foreign::FocusedCommand(const trace::Meta& meta, const Wish& wish,
                                    const std::optional<std::string>& directory,
                                    std::vector<std::string> recorder,
                                    const std::vector<std::string>& rest) {
  std::vector<std::string> specs = meta["focus"].Texts();
  for (const std::string& spec : wish.focus) {
    if (std::ranges::count(specs, spec) == 0) specs.push_back(spec);
  }
  for (const std::string& spec : specs) recorder.insert(recorder.end(), {"--focus", spec});
  recorder.insert(recorder.end(), rest.begin(), rest.end());
  return (directory ? "cd " + text::ShellWord(*directory) + " && " : "") +
         text::ShellCommand(recorder);
}

}  // namespace sensorium::lang
