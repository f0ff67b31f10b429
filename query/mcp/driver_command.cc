// How cmake-sensorium records a command, which a caller may write as they would without it.

#include <algorithm>
#include <set>

#include "query/base/files.h"
#include "query/base/programs.h"
#include "query/mcp/command_tools.h"

namespace sensorium::mcp {
namespace {

Arguments Joined(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// The user's own build tree, if `program` is where that puts the target of the same name.
std::optional<fs::path> BuildTreeOf(const fs::path& program) {
  fs::path tree = program.parent_path();
  if (!IsDirectory(tree / "CMakeFiles" / (program.filename().string() + ".dir"))) return {};
  while (!IsFile(tree / "CMakeCache.txt")) {
    if (tree == tree.parent_path()) return {};
    tree = tree.parent_path();
  }
  if (IsDirectory(tree / kStateDirectoryName)) return {};
  return tree;
}

Arguments ForCtest(Arguments arguments) {
  Arguments ours = {"test"};
  const auto option = std::ranges::find(arguments, "--test-dir");
  if (arguments.end() - option >= 2) {
    ours.insert(ours.end(), {"-B", option[1]});
    arguments.erase(option, option + 2);
  }
  ours.emplace_back("--");
  return Joined(ours, arguments);
}

}  // namespace

fs::path DriverPath() { return OwnPath().parent_path() / kDriverName; }

Arguments DriverArguments(const Arguments& command, const fs::path& directory) {
  static const std::set<std::string> kSubcommands = {"test", "run", "build", "exec"};
  const fs::path program = command.front();
  Arguments arguments(command.begin() + 1, command.end());
  if (program.filename() == kDriverName) return arguments;
  if (kSubcommands.contains(program)) return command;
  // As they stand, these two would run the user's own build, which has no probes.
  if (program.filename() == "ctest") return ForCtest(arguments);
  if (const auto tree = BuildTreeOf(Normalized(directory / program));
      tree && program.has_parent_path()) {
    return Joined({"run", "-B", *tree, program.filename(), "--"}, arguments);
  }
  return Joined({"exec", "--"}, command);
}

std::optional<std::string> ForeignProgram(const Arguments& command, const fs::path& directory) {
  const Arguments arguments = DriverArguments(command, directory);
  const auto separator = std::ranges::find(arguments, "--");
  if (arguments.end() - separator < 2 || arguments.front() != "exec") return std::nullopt;
  return separator[1];
}

}  // namespace sensorium::mcp
