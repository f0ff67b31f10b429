#include "query/catalog/catalog.h"

#include <map>

#include "query/catalog/chapter.h"

namespace sensorium::query {
namespace {

std::multimap<int, std::vector<CommandFactory>>& Chapters() {
  static std::multimap<int, std::vector<CommandFactory>> chapters;
  return chapters;
}

}  // namespace

Chapter::Chapter(int position, std::vector<CommandFactory> commands) {
  Chapters().emplace(position, std::move(commands));
}

std::vector<std::unique_ptr<Command>> AllCommands() {
  std::vector<std::unique_ptr<Command>> commands;
  for (const auto& [position, factories] : Chapters()) {
    for (const CommandFactory& make : factories) commands.push_back(make());
  }
  return commands;
}

}  // namespace sensorium::query
