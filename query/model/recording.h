#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "query/base/status.h"
#include "query/model/caller_index.h"
#include "query/model/language/language.h"
#include "query/model/tables/outline.h"
#include "query/model/tables/reader.h"
#include "query/trace/store/run_reference.h"

namespace sensorium::query {

using trace::Process;

// That calls were counted and not stored.
struct Truncation {
  std::optional<int64_t> calls_elided;
  std::vector<std::string> limits_hit;
  bool gaps_count_resumptions = false;
};

// What every answer about one run starts with.
struct RunHeader {
  std::string id;
  std::string path;
  std::string reference;  // For suggested commands.
  std::vector<std::string> passed_over;
  const lang::Language* language = nullptr;
  bool incomplete = false;
  std::optional<Truncation> truncation;
  bool parentage_assumed = false;
  bool nesting_is_doubtful = false;  // Calls ended out of order, as those of fibers do.
  bool is_from_second_run = false;
  // The run of a program that had not ended when this trace was made.
  std::optional<std::string> snapshot_of = {};
  std::optional<std::string> later_command = {};  // Newer than `last`, and left no trace.
  // The answer is about a test case that was stored whole, which `truncation` does not concern.
  bool is_about_whole_case = false;
  trace::FieldsUsed fields_used = {};
  std::string source_dir = {};  // Short paths start from it.
};

// One run, ready to be asked.
class Recording {
 public:
  static absl::StatusOr<std::unique_ptr<Recording>> Open(const trace::ResolvedRun& run);

  const RunHeader& header() const { return header_; }
  // For an answer about these test cases, or about the one in which an event lies.
  RunHeader HeaderForCases(const std::set<int64_t>& task_ids);
  RunHeader HeaderAt(int64_t thread_id, int64_t event_id);
  const lang::Language& language() const { return *header_.language; }
  const trace::RunMeta& meta() const { return reader_->meta(); }
  const trace::RunDetails& details() const { return reader_->details(); }
  trace::Reader& reader() { return *reader_; }
  const trace::Outline& outline();

  const CallerIndex& caller_index();

  // The thread of the first event, where the trace does not say.
  int64_t MainThread() const { return main_thread_; }
  bool MainThreadIsInferred() const { return !meta().main_thread_ident; }

  // Why `command` cannot be answered, if the trace lacks a capability that it needs.
  std::optional<std::string> RefusalFor(const std::string& command,
                                        trace::Capability capability) const;

  // How many events of this kind the trace holds.
  int64_t CountEvents(trace::EventKind kind);

 private:
  Recording(RunHeader header, std::unique_ptr<trace::Reader> reader);

  RunHeader header_;
  std::unique_ptr<trace::Reader> reader_;
  std::optional<trace::Outline> outline_;
  std::optional<CallerIndex> caller_index_;
  int64_t main_thread_ = 1;
};

// Puts `question` to the run that `reference` names. If the trace proves damaged on the way, that
// takes the place of whatever the question came to.
template <typename Question>
std::invoke_result_t<Question, Recording&> Ask(const trace::Store& store,
                                               const std::string& reference,
                                               const Question& question) {
  SENSORIUM_ASSIGN(const trace::ResolvedRun run, trace::ResolveRun(store, reference));
  SENSORIUM_ASSIGN(const std::unique_ptr<Recording> recording, Recording::Open(run));
  auto answer = question(*recording);
  SENSORIUM_TRY(recording->reader().status());
  return answer;
}

}  // namespace sensorium::query
