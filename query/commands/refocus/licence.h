// On which points a rerun is known to agree with its original, beyond the calls that it made.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "query/commands/diff/comparison.h"
#include "query/model/recording.h"

namespace sensorium::query {

// Sentences, each about one check.
struct Licence {
  bool IsGranted() const { return reasons.empty(); }

  std::vector<std::string> verified;
  std::vector<std::string> reasons;  // For withholding it.
  std::vector<std::string> unverifiable;
  std::vector<std::string> exempt;
};

// Against the files as they are now, under `source_dir` if their paths are relative.
void CheckSources(const trace::RunDetails& original, const std::optional<std::string>& source_dir,
                  Licence& licence);
void CheckEnvironment(const trace::Store& store, const trace::RunDetails& original,
                      const trace::RunDetails& rerun, Licence& licence);
void CheckThreads(const trace::RunMeta& original, const trace::RunMeta& rerun,
                  const std::optional<std::string>& task, Licence& licence);

// With a `task`, the original ran other cases too, and only that one's part can be compared.
void CheckOutput(Recording& original, Recording& rerun, const std::optional<std::string>& task,
                 Licence& licence);
void CheckExit(Recording& original, Recording& rerun, const std::optional<std::string>& task,
               Licence& licence);

struct ChildPair {
  std::string original;
  std::string rerun;
  std::string place;
  RunComparison comparison;
  std::optional<std::string> diff_command = {};  // Unless they are the same.
};

// With a `task`, only the children that were started during that case.
std::vector<ChildPair> CheckChildren(Recording& original, Recording& rerun,
                                     const std::optional<std::string>& task, Licence& licence);

}  // namespace sensorium::query
