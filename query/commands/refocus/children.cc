// Pairs the descendants of a run with those of its rerun, breadth first, and compares each pair. A
// child that is untraced, unpaired or different withholds the licence.

#include <deque>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "query/base/escape.h"
#include "query/base/files.h"
#include "query/base/list.h"
#include "query/commands/refocus/licence.h"

namespace sensorium::query {
namespace {

constexpr size_t kMostChildrenNamed = 5;

// Run ids by the case, the program and its turn, which stay the same when other cases are left out.
std::map<std::string, std::string> ChildrenOf(const Recording& parent,
                                              const std::optional<std::string>& task) {
  std::map<std::string, int> turns;
  std::map<std::string, std::string> children;
  for (const trace::ChildRun& child : parent.details().child_runs) {
    if (task && child.task != task) continue;
    const std::string name =
        absl::StrCat(child.task ? *child.task + "/" : "", fs::path(child.exe).filename().string());
    children[absl::StrCat(name, "#", ++turns[name])] = child.run_id;
  }
  return children;
}

std::vector<std::string> UntracedChildrenOf(const Recording& parent,
                                            const std::optional<std::string>& task) {
  const trace::RunMeta& meta = parent.meta();
  std::vector<std::string> children;
  if (const int64_t unnoted = meta.audit_errors.value_or(0); unnoted > 0) {
    children.push_back(absl::StrCat(unnoted, " that could not be noted"));
  }
  if (task && !meta.children_tasks.contains(task)) return children;
  for (const trace::Texts& argv : parent.details().children)
    children.push_back(text::ShellCommand(argv));
  if (const int64_t unnamed = meta.spawn_syscalls.value_or(0); unnamed > 0) {
    children.push_back(absl::StrCat(unnamed, " started by a system call"));
  }
  return children;
}

// A trace that was copied from elsewhere has its children beside it or not at all.
std::unique_ptr<Recording> OpenBeside(const Recording& relative, const std::string& id) {
  const fs::path path = fs::path(relative.header().path).parent_path() / (id + ".db");
  const bool by_id = relative.header().reference == relative.header().id;
  auto opened = Recording::Open({{id, path}, by_id ? id : path.string(), {}});
  return opened.ok() ? *std::move(opened) : nullptr;
}

class ChildComparer {
 public:
  ChildComparer(Recording& original, Recording& rerun) : original_(original), rerun_(rerun) {}

  std::vector<ChildPair> Compare(const std::optional<std::string>& task, Licence& licence) && {
    Queue(original_, rerun_, "", task);
    for (; !waiting_.empty(); waiting_.pop_front()) ComparePair(waiting_.front());
    for (const auto& [names, fault] :
         {std::pair(&untraced_, "ran without a trace"),
          {&unpaired_, "have no counterpart"},
          {&differing_, "are not known to have made their counterparts' calls"}}) {
      if (names->empty()) continue;
      licence.reasons.push_back(
          absl::StrCat("child process(es) ", fault, ": ",
                       text::ShortList({names->begin(), names->end()}, kMostChildrenNamed)));
    }
    if (untraced_.empty() && unpaired_.empty() && differing_.empty()) {
      licence.verified.push_back(
          pairs_.empty()
              ? "no child process was seen to start"
              : absl::StrCat(pairs_.size(), " child process(es) made their counterparts' calls"));
    }
    return std::move(pairs_);
  }

 private:
  void Queue(const Recording& original, const Recording& rerun, const std::string& prefix,
             const std::optional<std::string>& task) {
    for (const Recording* parent : {&original, &rerun}) {
      for (std::string& child : UntracedChildrenOf(*parent, task))
        untraced_.insert(std::move(child));
    }
    std::map<std::string, std::string> now = ChildrenOf(rerun, task);
    for (const auto& [place, id] : ChildrenOf(original, task)) {
      const auto counterpart = now.extract(place);
      if (counterpart && seen_.insert(id).second) {
        waiting_.push_back({id, counterpart.mapped(), prefix + place, {}});
      } else {
        unpaired_.insert(absl::StrCat(prefix, place, " (run ", id, " of the original)"));
      }
    }
    for (const auto& [place, id] : now) {
      unpaired_.insert(absl::StrCat(prefix, place, " (run ", id, " of the rerun)"));
    }
  }

  void ComparePair(ChildPair pair) {
    const std::unique_ptr<Recording> original = OpenBeside(original_, pair.original);
    const std::unique_ptr<Recording> rerun = OpenBeside(rerun_, pair.rerun);
    if (original != nullptr && rerun != nullptr) {
      Side a(*original);
      Side b(*rerun);
      CompareOptions options;
      options.finds_results = false;
      options.allow_empty = true;
      pair.comparison = CompareRuns(a, b, options);
    }
    if (original == nullptr || rerun == nullptr || !original->reader().status().ok() ||
        !rerun->reader().status().ok()) {
      unpaired_.insert(absl::StrCat(pair.place, " (the trace of run ", pair.original, " or ",
                                    pair.rerun, " is missing or damaged)"));
      return;
    }
    if (pair.comparison.verdict != CompareVerdict::kMatch) {
      differing_.insert(pair.place);
      pair.diff_command = Suggestion("diff", {original->header().reference, pair.rerun}).Text();
    }
    Queue(*original, *rerun, pair.place + "/", std::nullopt);
    pairs_.push_back(std::move(pair));
  }

  Recording& original_;
  Recording& rerun_;
  std::deque<ChildPair> waiting_;
  std::set<std::string> seen_;
  std::vector<ChildPair> pairs_;
  std::set<std::string> untraced_;
  std::set<std::string> unpaired_;
  std::set<std::string> differing_;
};

}  // namespace

std::vector<ChildPair> CheckChildren(Recording& original, Recording& rerun,
                                     const std::optional<std::string>& task, Licence& licence) {
  if (!original.meta().Has(trace::Capability::kChildren)) {
    licence.unverifiable.emplace_back("children: the original did not witness them");
    return {};
  }
  return ChildComparer(original, rerun).Compare(task, licence);
}

}  // namespace sensorium::query
