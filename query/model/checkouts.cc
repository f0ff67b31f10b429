#include "query/model/checkouts.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/str_replace.h"
#include "query/trace/redact/text_spans.h"

namespace sensorium::query {
namespace {

std::set<std::pair<std::string, std::string>> CalledFunctionsOf(Recording& recording) {
  std::set<std::pair<std::string, std::string>> functions;
  for (const auto& [id, code] : recording.reader().AllCode()) {
    if (code.qualname != "main")
      functions.emplace(lang::PathFromRoot(recording.meta(), code.file), code.qualname);
  }
  return functions;
}

}  // namespace

std::string WithoutCheckout(std::string text, const trace::RunMeta& meta) {
  for (const auto& [path, word] :
       {std::pair(meta.build_dir, "<build_dir>"), {meta.root, "<root>"}}) {
    if (path && path->size() > 1) text = absl::StrReplaceAll(text, {{*path, word}});
  }
  return text;
}

std::vector<std::string> CommandOf(Recording& recording) {
  std::vector<std::string> argv = recording.meta().argv;
  if (!argv.empty() && recording.reader().NamesProject())
    argv[0] = std::filesystem::path(argv[0]).filename();
  return argv;
}

bool RanSameCommand(Recording& one, Recording& other) {
  const auto is_same = [&](const std::string& mine, const std::string& theirs) {
    return trace::MayBeSameText(WithoutCheckout(mine, one.meta()),
                                WithoutCheckout(theirs, other.meta()));
  };
  return std::ranges::equal(CommandOf(one), CommandOf(other), is_same);
}

bool IsSameProgramElsewhere(Recording& one, Recording& other) {
  const auto name_of = [](const Recording& recording) {
    return std::filesystem::path(recording.meta().exe.value_or("")).filename();
  };
  if (name_of(one) != name_of(other) || one.meta().build_dir == other.meta().build_dir)
    return false;
  const auto mine = CalledFunctionsOf(one);
  const auto theirs = CalledFunctionsOf(other);
  const auto common =
      std::ranges::count_if(mine, [&](const auto& each) { return theirs.contains(each); });
  return 2 * common > std::min(std::ssize(mine), std::ssize(theirs));
}

}  // namespace sensorium::query
