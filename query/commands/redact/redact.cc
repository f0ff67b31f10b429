// `sensorium redact`. A secret that one process was given may show in the trace of another, so
// there are two passes: the first finds the secrets of each invocation, and the second withholds
// them from all its traces. A trace is replaced whole or left as it was.

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <system_error>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "query/base/enum_names.h"
#include "query/base/files.h"
#include "query/command/typed_command.h"
#include "query/format/answer_text.h"
#include "query/format/json_parts.h"
#include "query/model/languages.h"
#include "query/model/recording.h"
#include "query/trace/redact/stored_redaction.h"
#include "query/trace/store/leftovers.h"
#include "query/trace/store/rewrite.h"
#include "query/trace/store/run_index.h"
#include "query/trace/store/store.h"

namespace sensorium::query {

struct RedactedRun {
  enum class Outcome : uint8_t { kRewritten, kModeChanged, kClean, kSkipped, kRefused };

  std::string id;
  Outcome outcome = Outcome::kClean;
  std::vector<std::string> variables = {};
  int64_t values = 0;
  int64_t old_mode = 0;
  std::string refusal = {};
};
SENSORIUM_ENUM_NAMES(RedactedRun::Outcome, {kRewritten, "rewritten"},
                     {kModeChanged, "mode_changed"}, {kClean, "clean"}, {kSkipped, "skipped"},
                     {kRefused, "refused"});

struct RedactAnswer {
  int64_t Count(RedactedRun::Outcome outcome) const {
    return std::ranges::count(runs, outcome, &RedactedRun::outcome);
  }

  ExitStatus status = ExitStatus::kYes;
  std::vector<RedactedRun> runs;
  int64_t files_swept = 0;
  std::optional<int64_t> old_directory_mode;  // If it is not 0700.
  std::optional<std::string> directory_refusal;
  std::string notice;  // For standard error.
};

struct RedactRequest {
  Signature Describe();
  absl::StatusOr<RedactAnswer> Run(const trace::Store& store) const;

  std::optional<std::string> run;
  bool all = false;
  bool dry_run = false;
};

namespace {

using Mode = trace::Database::Mode;
using Outcome = RedactedRun::Outcome;

constexpr fs::perms kOwnerOnly = fs::perms::owner_read | fs::perms::owner_write;

fs::perms ModeOf(const fs::path& path) {
  std::error_code ignored;
  return fs::status(path, ignored).permissions();
}

absl::Status SetMode(const fs::path& path, fs::perms mode) {
  std::error_code error;
  fs::permissions(path, mode, error);
  return error ? absl::PermissionDeniedError("cannot change its mode: " + error.message())
               : absl::OkStatus();
}

class Redaction {
 public:
  Redaction(const trace::Store& store, bool dry_run) : store_(store), dry_run_(dry_run) {
    settings_.enabled = true;
  }

  // Finds what the rule withholds from a trace, which Visit then withholds from its whole
  // invocation. Visit also reports whatever goes wrong here.
  void FindSecrets(const trace::StoredRun& run) {
    const auto recording = Open(run);
    if (!recording.ok()) return;
    const trace::Redactor redactor(settings_, trace::RedactionKey::Load(store_.root()));
    trace::RedactStoredTrace((*recording)->reader().database(), Mode::kRead, redactor,
                             DialectOf(**recording))
        .IgnoreError();
    secrets_[GroupOf(**recording)].insert(redactor.remembered().begin(),
                                          redactor.remembered().end());
  }

  void Visit(const trace::StoredRun& run) {
    RedactedRun& result = answer_.runs.emplace_back(RedactedRun{run.id});
    // Replacing a link would leave the secrets in the file that it leads to.
    std::error_code error;
    const fs::path file = fs::canonical(run.path, error);
    const absl::Status status = error ? absl::NotFoundError(error.message()) : Redact(file, result);
    if (status.ok()) return;
    result.outcome = Outcome::kRefused;
    result.refusal = std::string(status.message());
  }

  void MakeDirectoryPrivate() {
    const fs::path directory = store_.TracesDirectory();
    const fs::perms mode = ModeOf(directory);
    if (mode == fs::perms::unknown || (mode & fs::perms::all) == fs::perms::owner_all) return;
    answer_.old_directory_mode = static_cast<int64_t>(mode);
    const absl::Status status =
        dry_run_ ? absl::OkStatus() : SetMode(directory, fs::perms::owner_all);
    if (!status.ok()) answer_.directory_refusal = std::string(status.message());
  }

  void Sweep(const fs::path& directory) {
    std::error_code ignored;
    if (!swept_.insert(Resolved(directory)).second) return;
    for (const fs::path& file : trace::AbandonedFilesIn(directory)) {
      if (dry_run_ || fs::remove(file, ignored)) ++answer_.files_swept;
    }
  }

  RedactAnswer Finish() && {
    if (answer_.Count(Outcome::kRefused) > 0 || answer_.directory_refusal) {
      answer_.status = ExitStatus::kWrongCall;
    } else if (answer_.Count(Outcome::kRewritten) + answer_.Count(Outcome::kModeChanged) == 0 &&
               !answer_.old_directory_mode) {
      answer_.status = ExitStatus::kNo;
    }
    if (dry_run_) answer_.notice = "dry run: nothing was changed";
    return std::move(answer_);
  }

 private:
  static std::string GroupOf(const Recording& recording) {
    return recording.meta().invocation.value_or(recording.header().id);
  }

  static absl::StatusOr<std::unique_ptr<Recording>> Open(const trace::StoredRun& run) {
    return Recording::Open({run, run.id, {}});
  }

  static trace::RedactionDialect DialectOf(const Recording& recording) {
    return {recording.language().SparesEverydayWords(), recording.language().UnitResult()};
  }

  static bool IsBeingWritten(const trace::StoredRun& run) {
    return lang::MayBeUnfinishedFile(trace::MetaOf({run, run.id, {}})) &&
           trace::IsOpenElsewhere(run.path);
  }

  absl::Status Redact(const fs::path& file, RedactedRun& result) {
    result.old_mode = static_cast<int64_t>(ModeOf(file));
    Sweep(file.parent_path());
    SENSORIUM_TRY(trace::CheckNoOtherRewrite(file));
    const bool is_being_written = IsBeingWritten({result.id, file});
    SENSORIUM_ASSIGN(auto recording, Open({result.id, file}));
    if (is_being_written) {
      result.outcome = Outcome::kSkipped;
      return absl::OkStatus();
    }
    const trace::RedactionDialect dialect = DialectOf(*recording);
    const auto known = KnownIn(GroupOf(*recording));
    trace::Redactor redactor(settings_, trace::RedactionKey::Load(store_.root()));
    redactor.Spread(known);
    const auto found =
        trace::RedactStoredTrace(recording->reader().database(), Mode::kRead, redactor, dialect);
    SENSORIUM_TRY(recording->reader().status());
    if (!found.ok()) return found.status();
    recording.reset();

    result.variables = found->variables;
    result.values = found->values;
    if (found->changes) {
      result.outcome = Outcome::kRewritten;
      return dry_run_ ? absl::OkStatus() : Rewrite(file, dialect, known);
    }
    if (ModeOf(file) == kOwnerOnly) return absl::OkStatus();
    result.outcome = Outcome::kModeChanged;
    if (dry_run_) return absl::OkStatus();
    for (const fs::path& companion : trace::CompanionsOf(file))
      SetMode(companion, kOwnerOnly).IgnoreError();
    return SetMode(file, kOwnerOnly);
  }

  // The traces of an invocation come together, so one is kept at a time.
  std::shared_ptr<const trace::KnownSecrets> KnownIn(const std::string& group) {
    if (known_ == nullptr || group != known_group_)
      known_ = std::make_shared<trace::KnownSecrets>(secrets_[known_group_ = group]);
    return known_;
  }

  absl::Status Rewrite(const fs::path& file, trace::RedactionDialect dialect,
                       std::shared_ptr<const trace::KnownSecrets> known) {
    trace::Redactor redactor(settings_, trace::RedactionKey::LoadOrCreate(store_.root()));
    redactor.Spread(std::move(known));
    index_.Forget(file.stem());  // It has the command line.
    absl::Status status = trace::RewriteTrace(file, [&](trace::Database& copy) {
      return trace::RedactStoredTrace(copy, Mode::kWrite, redactor, dialect).status();
    });
    if (status.ok()) return status;
    return {status.code(), absl::StrCat("the rewrite failed (", status.message(),
                                        "), and the trace is as it was")};
  }

  const trace::Store& store_;
  bool dry_run_;
  trace::RedactionSettings settings_ = trace::RedactionSettings::From(trace::CurrentEnvironment());
  trace::RunIndex index_{store_};
  std::set<fs::path> swept_;
  std::map<std::string, trace::SecretTexts> secrets_;  // By invocation.
  std::string known_group_;
  std::shared_ptr<const trace::KnownSecrets> known_;
  RedactAnswer answer_;
};

std::string OutcomeText(const RedactedRun& run) {
  if (run.outcome == Outcome::kRefused) return "REFUSED: " + run.refusal;
  if (run.outcome == Outcome::kSkipped) return "in flight (incomplete), skipped";
  const std::string mode =
      absl::StrFormat("mode %o%s", run.old_mode, run.old_mode == kPrivateFile ? "" : " -> 600");
  if (run.outcome != Outcome::kRewritten) return "nothing to redact; " + mode;
  return absl::StrCat("env ", run.variables.size(), " redacted",
                      run.variables.empty() ? "" : " (" + absl::StrJoin(run.variables, ", ") + ")",
                      "; values ", run.values, "; ", mode);
}

std::string Octal(int64_t mode) { return mode == 0 ? "" : absl::StrFormat("%o", mode); }

}  // namespace

Signature RedactRequest::Describe() {
  return {"redact",
          "Withhold likely secrets from traces that are already stored",
          {{"run", &run, "The trace to redact; or give --all", "RUN"},
           {"--all", &all, "Every trace in the store"},
           {"--dry-run", &dry_run, "Say what would change, and change nothing"}},
          {"sensorium redact --all --dry-run", "SENSORIUM_REDACT_NAMES=pin sensorium redact last"},
          Effect::kManages};
}

absl::StatusOr<RedactAnswer> RedactRequest::Run(const trace::Store& store) const {
  if (run.has_value() == all) {
    return absl::InvalidArgumentError("say what to redact in one way: a RUN, or --all");
  }
  Redaction redaction(store, dry_run);
  if (run) {
    SENSORIUM_ASSIGN(const trace::ResolvedRun resolved, trace::ResolveRun(store, *run));
    redaction.FindSecrets(resolved.run);
    redaction.Visit(resolved.run);
    return std::move(redaction).Finish();
  }
  SENSORIUM_ASSIGN(const std::vector<trace::StoredRun> runs, store.ListRuns());
  redaction.MakeDirectoryPrivate();
  redaction.Sweep(store.TracesDirectory());
  for (const trace::StoredRun& each : runs) redaction.FindSecrets(each);
  for (const trace::StoredRun& each : runs) redaction.Visit(each);
  return std::move(redaction).Finish();
}

std::string ToText(const RedactAnswer& answer) {
  AnswerText page;
  for (const RedactedRun& run : answer.runs) page.Line("run ", run.id, ": ", OutcomeText(run));
  page.Line("redacted ", answer.Count(Outcome::kRewritten) + answer.Count(Outcome::kModeChanged),
            " of ", answer.runs.size(), " traces (", answer.Count(Outcome::kClean),
            " already clean, ", answer.Count(Outcome::kSkipped), " skipped, ",
            answer.Count(Outcome::kRefused),
            " refused); spools are not reached, and `cmake-sensorium clean` deletes those");
  if (answer.files_swept > 0)
    page.Line("swept ", answer.files_swept, " temporary file(s) of dead processes");
  if (answer.directory_refusal) {
    page.Line("traces/: REFUSED: ", *answer.directory_refusal);
  } else if (answer.old_directory_mode) {
    page.Line(absl::StrFormat("traces/: mode %o -> 700", *answer.old_directory_mode));
  }
  return std::move(page).Text();
}

static void Describe(const RedactedRun& run, JsonObject& out) {
  out.Type("RedactedRun", "What redaction did to one trace");
  out.Field("id", run.id);
  out.Field("outcome", JsonChoice(run.outcome));
  out.Field("variables", run.variables, "The names of those that were redacted");
  out.Field("values", run.values);
  out.Sparse("old_mode", Octal(run.old_mode), "In octal");
  out.Sparse("refused", run.refusal);
}

void Describe(const RedactAnswer& answer, JsonObject& out) {
  out.Type("RedactAnswer", "What redaction did, or would do");
  out.Field("runs", answer.runs);
  out.Field("files_swept", answer.files_swept);
  out.Sparse("old_directory_mode", Octal(answer.old_directory_mode.value_or(0)), "In octal");
  out.Field("directory_refused", answer.directory_refusal);
}

template std::unique_ptr<Command> MakeCommand<RedactRequest>();

}  // namespace sensorium::query
