#include "query/commands/refocus/licence.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "query/base/digest.h"
#include "query/base/files.h"
#include "query/base/list.h"

namespace sensorium::query {
namespace {

constexpr size_t kShortestDigest = 16;
constexpr size_t kMostFilesOrThreadsNamed = 20;

// Nothing if nobody saw how it ended.
std::optional<std::string> EndingOf(const trace::RunMeta& meta) {
  const auto [own_status, own_signal] = meta.own_ending();
  if (const auto signal = meta.exit_signal ? meta.exit_signal : own_signal)
    return absl::StrCat("signal ", *signal);
  if (const auto status = meta.exit_status ? meta.exit_status : own_status)
    return absl::StrCat(*status);
  return std::nullopt;
}

std::string VerdictsOf(Recording& recording, const std::string& name) {
  std::vector<std::string> verdicts;
  for (const auto& [id, task] : recording.outline().tasks()) {
    if (task.name == name) verdicts.push_back(task.verdict.value_or("unfinished"));
  }
  return absl::StrJoin(verdicts, ", ");
}

}  // namespace

void CheckSources(const trace::RunDetails& original, const std::optional<std::string>& source_dir,
                  Licence& licence) {
  const auto& files = original.source_hashes;
  std::vector<std::string> changed;
  std::vector<std::string> unreadable;
  std::vector<std::string> without_digest;
  for (const auto& [path, recorded] : files) {
    const std::string digest = recorded.value_or("");
    const fs::path file = fs::path(source_dir.value_or("")) / path;
    const auto contents = IsFile(file) ? ReadFile(file) : std::nullopt;
    if (digest.size() < kShortestDigest) {
      without_digest.push_back(path);
    } else if (!contents) {
      unreadable.push_back(path);
    } else if (!Sha256Hex(*contents).starts_with(digest)) {
      changed.push_back(path);
    }
  }
  const size_t reasons_before = licence.reasons.size();
  if (files.empty()) licence.reasons.emplace_back("the original has no source digests");
  for (const auto& [paths, fault] : {std::pair(&changed, "changed since the original"),
                                     {&unreadable, "cannot be read now"},
                                     {&without_digest, "have no usable digest in the original"}}) {
    if (paths->empty()) continue;
    licence.reasons.push_back(absl::StrCat(paths->size(), " source file(s) ", fault, ": ",
                                           text::ShortList(*paths, kMostFilesOrThreadsNamed)));
  }
  if (licence.reasons.size() == reasons_before) {
    licence.verified.push_back(absl::StrCat(files.size(), " source file(s) unchanged by content"));
  }
}

void CheckThreads(const trace::RunMeta& original, const trace::RunMeta& rerun,
                  const std::optional<std::string>& task, Licence& licence) {
  const size_t reasons_before = licence.reasons.size();
  for (const auto& [meta, label] : {std::pair(&original, "the original"), {&rerun, "the rerun"}}) {
    if (meta->Lacks(trace::Capability::kThreads)) {
      licence.unverifiable.push_back(absl::StrCat("threads: ", label, " did not witness them"));
      return;
    }
    if (!meta->live_threads.is_recorded) {
      licence.reasons.push_back(absl::StrCat(label, " has no record of its threads"));
    }
    std::vector<std::string> alive = meta->live_threads;
    // What other cases left running is theirs to answer for.
    if (task && meta == &original) {
      std::erase_if(alive, [&](const std::string& name) {
        return !absl::StrContains(name, "/" + *task + "#") && !absl::StrContains(name, "main/#");
      });
    }
    if (alive.empty()) continue;
    licence.reasons.push_back(absl::StrCat(alive.size(), " thread(s) were alive at the end of ",
                                           label, ": ",
                                           text::ShortList(alive, kMostFilesOrThreadsNamed)));
  }
  if (licence.reasons.size() == reasons_before) {
    licence.verified.emplace_back(task ? "no thread of the case was alive at the end"
                                       : "no other thread was alive at the end of either run");
  }
}

void CheckExit(Recording& original, Recording& rerun, const std::optional<std::string>& task,
               Licence& licence) {
  std::optional<std::string> before = EndingOf(original.meta());
  std::optional<std::string> after = EndingOf(rerun.meta());
  const char* what = "exit status";
  if (task) {
    licence.unverifiable.emplace_back("exit status: the original ran other cases too");
    before = VerdictsOf(original, *task);
    after = VerdictsOf(rerun, *task);
    what = "verdict of the case";
  }
  if (!before || !after) {
    licence.unverifiable.emplace_back("exit status: nobody saw how the process ended");
  } else if (before == after) {
    licence.verified.push_back(absl::StrCat("the same ", what, " (", *before, ")"));
  } else {
    licence.reasons.push_back(absl::StrCat("the ", what, " differs: ", *before,
                                           " in the original, ", *after, " in the rerun"));
  }
}

}  // namespace sensorium::query
