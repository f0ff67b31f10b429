// `sensorium gc`. The traces are put in one order, the least worth keeping first, and every rule
// deletes from its front. The last in that order and the pinned ones always stay, so the store may
// remain above --max-bytes.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <ranges>
#include <set>
#include <system_error>
#include <tuple>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "query/base/quantity.h"
#include "query/command/typed_command.h"
#include "query/format/answer_text.h"
#include "query/format/json_parts.h"
#include "query/model/recording.h"
#include "query/trace/store/leftovers.h"
#include "query/trace/store/pins.h"
#include "query/trace/store/run_index.h"
#include "query/trace/store/run_reference.h"
#include "query/trace/store/store.h"

namespace sensorium::query {

struct CollectedRun {
  std::string id;
  int64_t bytes = 0;
  std::string rule;                         // The flag that chose it, with its value.
  std::optional<std::string> problem = {};  // Why it is still there.
};

struct GcAnswer {
  ExitStatus status = ExitStatus::kYes;
  bool dry_run = false;
  std::vector<CollectedRun> collected;  // In the order of their deletion.
  int64_t kept = 0;
  int64_t kept_bytes = 0;
  int64_t pinned = 0;
  bool is_still_too_large = false;
};

struct GcRequest {
  Signature Describe();
  absl::StatusOr<GcAnswer> Run(const trace::Store& store) const;

  std::optional<std::string> older_than;
  std::optional<int64_t> keep;
  std::optional<std::string> max_bytes;
  bool dry_run = false;
};

namespace {

using Pins = std::set<std::string>;

enum class Worth : uint8_t { kPassed, kPartOfFailedTest, kFailed };

struct StoredTrace {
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
std::vector<StoredTrace> InOrderOfDeletion(const std::vector<trace::StoredRun>& runs,
                                           const Pins& pins, const std::string& last,
                                           trace::RunIndex& index) {
  std::vector<StoredTrace> traces;
  for (const trace::StoredRun& run : runs) {
    std::error_code error;
    StoredTrace trace = {run, fs::last_write_time(run.path, error), WorthOf(index.Of(run).meta),
                         SizeOf(run.path), pins.contains(run.id)};
    for (const fs::path& companion : trace::CompanionsOf(run.path))
      trace.bytes += SizeOf(companion);
    if (!error) traces.push_back(std::move(trace));
  }
  std::ranges::sort(traces, {}, [&](const StoredTrace& trace) {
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

absl::StatusOr<std::optional<int64_t>> ReadQuantity(
    const char* flag, const std::optional<std::string>& text,
    absl::StatusOr<int64_t> (*parse)(const std::string&), const char* advice) {
  if (!text) return std::nullopt;
  const absl::StatusOr<int64_t> quantity = parse(*text);
  if (quantity.ok()) return *quantity;
  return absl::InvalidArgumentError(
      absl::StrCat(flag, " '", *text, "' ", quantity.status().message(), "; ", advice));
}

absl::StatusOr<Rules> ReadRules(const GcRequest& request) {
  if (!request.older_than && !request.keep && !request.max_bytes) {
    return absl::InvalidArgumentError("give a rule: --older-than 30d, --keep N or --max-bytes 2G");
  }
  SENSORIUM_TRY(CheckAtLeast("--keep", request.keep.value_or(0), 0));
  Rules rules;
  SENSORIUM_ASSIGN(rules.seconds,
                   ReadQuantity("--older-than", request.older_than, ParseSeconds,
                                "give a whole number with s, m, h, d or w, such as 30d"));
  SENSORIUM_ASSIGN(rules.bytes,
                   ReadQuantity("--max-bytes", request.max_bytes, ParseBytes,
                                "give a whole number, perhaps with K, M or G, such as 2G"));
  return rules;
}

void ChooseForDeletion(const GcRequest& request, const Rules& rules,
                       std::vector<StoredTrace>& traces) {
  const auto now = fs::file_time_type::clock::now();
  int64_t total = 0;
  int64_t kept = 0;
  for (StoredTrace& trace : std::views::reverse(traces)) {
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
  for (StoredTrace& trace : traces) {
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

std::string SizeText(int64_t bytes) {
  if (bytes < 1024) return absl::StrCat(bytes, " bytes");
  double size = static_cast<double>(bytes) / 1024;
  std::string_view units = "KMGT";
  for (; size >= 1024 && units.size() > 1; units.remove_prefix(1)) size /= 1024;
  return absl::StrFormat("%.1f%c", size, units.front());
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
    std::vector<StoredTrace> traces = InOrderOfDeletion(runs, pins, last, index);
    ChooseForDeletion(*this, rules, traces);
    for (const StoredTrace& trace : traces) {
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

std::string ToText(const GcAnswer& answer) {
  const char* verb = answer.dry_run ? "would delete " : "deleted ";
  AnswerText page;
  int64_t traces = 0;
  int64_t bytes = 0;
  for (const CollectedRun& run : answer.collected) {
    if (run.problem) {
      page.Line("could not delete ", run.id, ": ", *run.problem);
      continue;
    }
    page.Line(verb, run.id, "  ", SizeText(run.bytes), "  (", run.rule, ")");
    ++traces;
    bytes += run.bytes;
  }
  page.Line(verb, traces, " trace(s), ", SizeText(bytes), "; keeping ", answer.kept, " (",
            answer.pinned, " pinned), ", SizeText(answer.kept_bytes));
  if (answer.is_still_too_large) {
    page.Line(
        "that is still above --max-bytes, since the newest and the pinned traces are never "
        "deleted");
  }
  return std::move(page).Text();
}

static void Describe(const CollectedRun& run, JsonObject& out) {
  out.Type("CollectedRun", "A trace that a rule chose for deletion");
  out.Field("id", run.id);
  out.Field("bytes", run.bytes);
  out.Field("rule", run.rule);
  out.Field("problem", run.problem, "Why it is still there");
}

void Describe(const GcAnswer& answer, JsonObject& out) {
  out.Type("GcAnswer", "What was deleted");
  out.Field("dry_run", answer.dry_run);
  out.Field("collected", answer.collected);
  out.Field("kept", answer.kept);
  out.Field("kept_bytes", answer.kept_bytes);
  out.Field("pinned", answer.pinned);
  out.Field("is_still_too_large", answer.is_still_too_large);
}

template std::unique_ptr<Command> MakeCommand<GcRequest>();

}  // namespace sensorium::query
