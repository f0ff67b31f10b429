// Shell completion for both programs. A shell's script only asks `PROGRAM --complete WORD...`, so
// what is offered always comes from the declarations that parse the command line.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's own name.
class App;
}  // namespace CLI

namespace sensorium::completion {

using Words = std::vector<std::string>;
// The values worth offering for a placeholder of the help, such as RUN.
using ValuesOf = std::function<Words(const std::string& placeholder)>;

class Completer {
 public:
  // Adds the command `completion SHELL` to `app`, which must outlive this.
  explicit Completer(CLI::App& app, ValuesOf values_of = nullptr);

  // If `arguments` come from a shell's script: what the last of them may become, one to a line.
  std::optional<std::string> Offer(const Words& arguments) const;

  // After parsing: the script, if `completion` was the command.
  std::optional<std::string> Script() const;

 private:
  const CLI::App& app_;
  CLI::App& command_;
  ValuesOf values_of_;
};

}  // namespace sensorium::completion
