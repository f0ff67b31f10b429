#include "query/trace/store/run_reference.h"

#include <sys/stat.h>

#include <algorithm>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "query/trace/error_kinds.h"
#include "query/trace/sqlite.h"
#include "query/trace/store/leftovers.h"
#include "query/trace/store/run_index.h"
#include "query/trace/trace_file.h"

namespace sensorium::trace {
namespace {

constexpr size_t kTimeDigits = sizeof("YYYYMMDD-HHMMSS") - 1;

struct Candidate {
  StoredRun run;
  absl::Time modified;
};

// The epoch if there is no such file.
absl::Time ModifiedAt(const std::filesystem::path& path) {
  struct stat info = {};
  stat(path.c_str(), &info);
  return absl::TimeFromTimespec(info.st_mtim);
}

std::vector<Candidate> NewestFirst(const std::vector<StoredRun>& runs) {
  std::vector<Candidate> candidates;
  candidates.reserve(runs.size());
  for (const StoredRun& run : runs) candidates.push_back({run, ModifiedAt(run.path)});
  std::ranges::sort(candidates, [](const Candidate& a, const Candidate& b) {
    return std::tie(a.modified, a.run.id) > std::tie(b.modified, b.run.id);
  });
  return candidates;
}

std::optional<RunListing> ReadMeta(const StoredRun& run) {
  Database database(run.path, Database::Mode::kRead);
  RunListing meta = RunMeta::Read(database);
  if (!database.status().ok()) return std::nullopt;
  return meta;
}

// An invocation's id tells when it began, which saves reading the traces from before it. Names
// can mislead across time zones and dates after a copy, so both must agree.
class InvocationStart {
 public:
  explicit InvocationStart(const std::string& invocation)
      : digits_(invocation.substr(0, kTimeDigits)) {
    if (!absl::ParseTime("%E4Y%m%d-%H%M%S", digits_, absl::LocalTimeZone(), &time_, nullptr)) {
      time_ = absl::InfinitePast();
    }
  }

  bool IsAfter(const Candidate& candidate) const {
    return candidate.run.id < digits_ && candidate.modified < time_;
  }

 private:
  std::string digits_;
  absl::Time time_;
};

StoredRun PickFromInvocation(RunIndex& index, const std::vector<Candidate>& candidates,
                             const std::string& invocation, const StoredRun& newest) {
  const InvocationStart began(invocation);
  const StoredRun* first_failed = nullptr;
  double first_failed_start = 0;
  const StoredRun* newest_top_level = nullptr;
  for (const Candidate& candidate : candidates) {
    if (began.IsAfter(candidate)) continue;
    const RunListing meta = index.Of(candidate.run).meta;
    // A test that ran no traced code has nothing to show, and `doctor` looks at the others too.
    if (meta.invocation != invocation || meta.untraced) continue;
    const double start = meta.start_ts.value_or(0);
    if (meta.IsMarkedFailed() &&
        (first_failed == nullptr ||
         std::tie(start, candidate.run.id) < std::tie(first_failed_start, first_failed->id))) {
      first_failed = &candidate.run;
      first_failed_start = start;
    }
    if (newest_top_level == nullptr && !meta.parent_run) newest_top_level = &candidate.run;
  }
  if (first_failed != nullptr) return *first_failed;
  return newest_top_level != nullptr ? *newest_top_level : newest;
}

// A program started by hand has no invocation, so its family stands in for one.
StoredRun PickFromAncestors(const Store& store, StoredRun run, RunListing meta, size_t max_steps) {
  for (size_t step = 0; step < max_steps && !meta.IsMarkedFailed(); ++step) {
    if (!meta.parent_run || meta.parent_run->find('/') != std::string::npos) break;
    StoredRun parent = {*meta.parent_run, store.TracePath(*meta.parent_run)};
    const std::optional<RunListing> parent_meta = ReadMeta(parent);
    if (!parent_meta) break;
    run = std::move(parent);
    meta = *parent_meta;
  }
  return run;
}

ResolvedRun ByItsId(const StoredRun& run, std::vector<std::string> passed_over = {}) {
  return {run, run.id, std::move(passed_over)};
}

ResolvedRun PickLast(const Store& store, const std::vector<Candidate>& candidates) {
  std::vector<std::string> passed_over;
  for (const auto& [run, modified] : candidates) {
    const std::optional<RunListing> meta = ReadMeta(run);
    if (!meta) {
      passed_over.push_back(run.id);
      continue;
    }
    if (meta->lang != "cpp") return ByItsId(run, passed_over);
    if (!meta->invocation)
      return ByItsId(PickFromAncestors(store, run, *meta, candidates.size()), passed_over);
    RunIndex index(store);
    return ByItsId(PickFromInvocation(index, candidates, *meta->invocation, run), passed_over);
  }
  return ByItsId(candidates.front().run);  // Reading it will say what is wrong.
}

ResolvedRun ResolveLast(const Store& store, const std::vector<StoredRun>& runs) {
  const std::vector<Candidate> candidates = NewestFirst(runs);
  ResolvedRun last = PickLast(store, candidates);
  const std::filesystem::path note = store.root() / kTracelessCommandFile;
  if (ModifiedAt(note) > candidates.front().modified) last.later_command = ReadRegularFile(note);
  // A driver that was killed, or found the disk full, could write no such note.
  for (const std::filesystem::path& spools : LeftoverSpools(store)) {
    if (!last.later_command && ModifiedAt(spools / "invocation.json") > candidates.front().modified)
      last.later_command = "cmake-sensorium";
  }
  return last;
}

std::set<std::string> InvocationsStartingWith(const Store& store, const std::string& prefix) {
  RunIndex index(store);
  std::set<std::string> ids;
  for (const StoredRun& run : store.ListRuns().value_or(std::vector<StoredRun>())) {
    const std::optional<std::string> id = index.Of(run).meta.invocation;
    if (id && id->starts_with(prefix)) ids.insert(*id);
  }
  return ids;
}

absl::StatusOr<ResolvedRun> ResolvePath(const std::string& path) {
  if (!IsFile(path)) {
    return NoSuchTrace(absl::StrCat("no trace file '", path,
                                    "'; give the path of a .db file, or an id that "
                                    "`sensorium runs` lists"));
  }
  return ResolvedRun{{std::filesystem::path(path).stem(), path}, path, {}};
}

}  // namespace

absl::StatusOr<ResolvedRun> ResolveRun(const Store& store, const std::string& reference) {
  if (reference.ends_with(".db") || reference.find('/') != std::string::npos) {
    return ResolvePath(reference);
  }
  // Listing the store for each child of a run would be quadratic.
  if (reference != "last" && !reference.empty() && IsFile(store.TracePath(reference)))
    return ByItsId({reference, store.TracePath(reference)});
  absl::StatusOr<std::vector<StoredRun>> runs = store.ListRuns();
  if (!runs.ok()) return TraceLookupError(std::string(runs.status().message()));
  if (runs->empty()) {
    return TraceLookupError(absl::StrCat(
        "no trace matches '", reference, "': the store ", store.root().string(),
        " is empty; record one with `cmake-sensorium test`, or point SENSORIUM_DIR elsewhere"));
  }
  if (reference == "last") return ResolveLast(store, *runs);

  std::erase_if(*runs, [&](const StoredRun& run) { return !run.id.starts_with(reference); });
  if (runs->empty() || reference.empty()) {
    return NoSuchTrace(absl::StrCat("no trace matches '", reference, "' in ", store.root().string(),
                                    "; `sensorium runs` lists those there are"));
  }
  if (runs->size() == 1) return ByItsId(runs->front());
  return TraceLookupError(absl::StrCat(
      "'", reference, "' matches ", runs->size(), " traces; give one of: ",
      absl::StrJoin(*runs, ", ", [](std::string* out, const StoredRun& run) { *out += run.id; })));
}

std::vector<InvocationMember> MembersOf(const Store& store, const std::string& invocation) {
  std::vector<InvocationMember> members;
  const InvocationStart began(invocation);
  RunIndex index(store);
  for (const Candidate& candidate :
       NewestFirst(store.ListRuns().value_or(std::vector<StoredRun>()))) {
    if (began.IsAfter(candidate)) continue;
    const RunListing meta = index.Of(candidate.run).meta;
    if (meta.invocation == invocation) members.push_back({ByItsId(candidate.run), meta});
  }
  std::ranges::sort(members, {}, [](const InvocationMember& member) {
    return std::pair(member.meta.start_ts.value_or(0), member.run.run.id);
  });
  return members;
}

absl::StatusOr<ResolvedRuns> ResolveRunOrInvocation(const Store& store,
                                                    const std::string& reference) {
  absl::StatusOr<ResolvedRun> run = ResolveRun(store, reference);
  if (run.ok()) return ResolvedRuns{std::nullopt, {*std::move(run)}};
  if (ErrorKind(run.status()) != "NoSuchTrace" || reference.empty()) return run.status();

  const std::set<std::string> ids = InvocationsStartingWith(store, reference);
  if (ids.empty()) return run.status();
  if (ids.size() > 1 && *ids.begin() != reference) {
    return InvocationLookupError(
        absl::StrCat("'", reference, "' matches ", ids.size(),
                     " invocations; give one of: ", absl::StrJoin(ids, ", ")));
  }
  ResolvedRuns resolved = {*ids.begin(), {}};
  for (InvocationMember& member : MembersOf(store, *ids.begin())) {
    resolved.runs.push_back(std::move(member.run));
  }
  if (resolved.runs.empty()) return run.status();
  return resolved;
}

RunListing MetaOf(const ResolvedRun& run) {
  const auto reader = TraceFile::Open(run.run.path);
  return reader.ok() ? (*reader)->meta() : RunMeta();
}

}  // namespace sensorium::trace
