#include "query/commands/gc/gc.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <ranges>
#include <set>
#include <system_error>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "query/base/quantity.h"
#include "query/base/status.h"
#include "query/command/typed_command.h"
#include "query/model/recording.h"
#include "query/trace/error_kinds.h"
#include "query/trace/store/leftovers.h"
#include "query/trace/store/pins.h"
#include "query/trace/store/run_index.h"
#include "query/trace/store/run_reference.h"

namespace sensorium::query {
namespace {

namespace fs = std::filesystem;

using Pins = std::set<std::string>;

enum class Worth : uint8_t { kPassed, kPartOfFailedTest, kFailed };

struct Trace {
  trace::StoredRun run;
  fs::file_time_type modified;
  Worth worth = Worth::kPassed;
  int64_t bytes = 0;
  bool is_protected = false;
  std::optional<std::string> rule = {};
};

int64_t SizeOf(const fs::path& file) {
  std::error_code error;
  const uintmax_t size = fs::file_size(file, error);
  return error ? 0 : static_cast<int64_t>(size);
}

Worth WorthOf(const trace::Process& meta) {
  if (meta.failed) return Worth::kFailed;
  const std::optional<std::string>& verdict = meta.ctest_verdict;
  return verdict == "failed" || verdict == "timeout" ? Worth::kPartOfFailedTest : Worth::kPassed;
}

// What `last` means, unless that passed beside a failed test that ran no traced code.
std::string NewestEvidence(const trace::Store& store) {
  const absl::StatusOr<trace::ResolvedRun> last = trace::ResolveRun(store, "last");
  if (!last.ok()) return "";
  const trace::RunListing meta = trace::MetaOf(*last);
  if (!meta.invocation || meta.IsMarkedFailed()) return last->run.id;
  for (const trace::InvocationMember& member : trace::MembersOf(store, *meta.invocation)) {
    if (member.meta.IsMarkedFailed()) return member.run.run.id;
  }
  return last->run.id;
}

// What passed goes before what failed, and the older before the newer. The one named stays.
std::vector<Trace> InOrderOfDeletion(const std::vector<trace::StoredRun>& runs, const Pins& pins,
                                     const std::string& last, trace::RunIndex& index) {
  std::vector<Trace> traces;
  for (const trace::StoredRun& run : runs) {
    std::error_code error;
    Trace trace = {run, fs::last_write_time(run.path, error), WorthOf(index.Of(run).meta),
                   SizeOf(run.path), pins.contains(run.id)};
    for (const fs::path& companion : trace::CompanionsOf(run.path))
      trace.bytes += SizeOf(companion);
    if (!error) traces.push_back(std::move(trace));
  }
  std::ranges::sort(traces, {}, [&](const Trace& trace) {
    return std::tuple(trace.run.id == last, trace.worth, trace.modified,
                      std::string_view(trace.run.id));
  });
  if (!traces.empty()) traces.back().is_protected = true;
  return traces;
}

struct Rules {
  std::optional<int64_t> seconds;
  std::optional<int64_t> bytes;
};

absl::StatusOr<Rules> ReadRules(const GcRequest& request) {
  if (!request.older_than && !request.keep && !request.max_bytes) {
    return absl::InvalidArgumentError("give a rule: --older-than 30d, --keep N or --max-bytes 2G");
  }
  SENSORIUM_TRY(CheckAtLeast("--keep", request.keep.value_or(0), 0));
  const absl::StatusOr<int64_t> seconds = ParseSeconds(request.older_than.value_or("0s"));
  if (!seconds.ok()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "--older-than '", request.older_than.value_or(""), "' ", seconds.status().message(),
        "; give a whole number with s, m, h, d or w, such as 30d"));
  }
  const absl::StatusOr<int64_t> bytes = ParseBytes(request.max_bytes.value_or("0"));
  if (!bytes.ok()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "--max-bytes '", request.max_bytes.value_or(""), "' ", bytes.status().message(),
        "; give a whole number, perhaps with K, M or G, such as 2G"));
  }
  return Rules{request.older_than ? std::optional(*seconds) : std::nullopt,
               request.max_bytes ? std::optional(*bytes) : std::nullopt};
}

void Condemn(const GcRequest& request, const Rules& rules, std::vector<Trace>& traces) {
  const auto now = fs::file_time_type::clock::now();
  int64_t total = 0;
  int64_t kept = 0;
  for (Trace& trace : std::views::reverse(traces)) {
    const double age = std::chrono::duration<double>(now - trace.modified).count();
    if (!trace.is_protected && rules.seconds && age > static_cast<double>(*rules.seconds)) {
      trace.rule = "--older-than " + request.older_than.value_or("");
    } else if (!trace.is_protected && request.keep && kept >= *request.keep) {
      trace.rule = absl::StrCat("--keep ", *request.keep);
    } else {
      total += trace.bytes;
      ++kept;
    }
  }
  for (Trace& trace : traces) {
    if (!rules.bytes || total <= *rules.bytes || trace.rule || trace.is_protected) continue;
    trace.rule = "--max-bytes " + request.max_bytes.value_or("");
    total -= trace.bytes;
  }
}

// Why it could not be done, if it could not.
std::optional<std::string> Delete(const fs::path& file) {
  std::error_code error;
  fs::remove(file, error);
  if (error) return error.message();
  for (const fs::path& companion : trace::CompanionsOf(file)) fs::remove(companion, error);
  return std::nullopt;
}

}  // namespace

Signature GcRequest::Describe() {
  return {"gc",
          "Delete old traces, but never the newest or a pinned one",
          {{"--older-than", &older_than, "Delete those older than this: 90m, 12h, 30d, 8w", "AGE"},
           {"--keep", &keep, "Keep only N: the newest failures, then the newest of the rest"},
           {"--max-bytes", &max_bytes, "Delete in that order until the rest fit: 500M, 2G", "SIZE"},
           {"--dry-run", &dry_run, "Say what would be deleted, and delete nothing"}},
          {"sensorium gc --older-than 30d --max-bytes 2G", "sensorium gc --keep 100 --dry-run"},
          Effect::kManages};
}

absl::StatusOr<GcAnswer> GcRequest::Run(const trace::Store& store) const {
  SENSORIUM_ASSIGN(const Rules rules, ReadRules(*this));
  GcAnswer answer;
  answer.dry_run = dry_run;
  SENSORIUM_TRY(trace::WithPins(store, [&](const Pins& pins) {
    SENSORIUM_ASSIGN(const std::vector<trace::StoredRun> runs, store.ListRuns());
    if (!dry_run) trace::RemoveAbandonedFiles(store);
    const std::string last = NewestEvidence(store);
    trace::RunIndex index(store);
    std::vector<Trace> traces = InOrderOfDeletion(runs, pins, last, index);
    Condemn(*this, rules, traces);
    for (const Trace& trace : traces) {
      if (trace.rule) {
        answer.collected.push_back({trace.run.id, trace.bytes, *trace.rule,
                                    dry_run ? std::nullopt : Delete(trace.run.path)});
        if (!dry_run) index.Forget(trace.run.id);
        if (!answer.collected.back().problem) continue;
        answer.status = ExitStatus::kWrongCall;
      }
      ++answer.kept;
      answer.kept_bytes += trace.bytes;
      answer.pinned += pins.contains(trace.run.id) ? 1 : 0;
    }
    return absl::OkStatus();
  }));
  answer.is_still_too_large = rules.bytes && answer.kept_bytes > rules.bytes;
  return answer;
}

template std::unique_ptr<Command> MakeCommand<GcRequest>();

}  // namespace sensorium::query
