// Each run is a set of streams: the main thread, the tasks and the other threads. Streams with the
// same name and hash are equal without being read, and of the rest the first two with one name are
// searched for where they part. Hashes leave out files and initialisers, which are compared beside
// them. Where hashes cannot be compared only the stored steps count, and a gap in them is a
// refusal.

#include "query/commands/diff/comparison.h"

#include <algorithm>
#include <limits>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "query/base/escape.h"
#include "query/base/list.h"
#include "query/commands/diff/side.h"
#include "query/commands/diff/stream_pairs.h"
#include "query/model/checkouts.h"

namespace sensorium::query {
namespace {

constexpr int64_t kAllSteps = std::numeric_limits<int64_t>::max();
constexpr size_t kUnequalCountsNamed = 4;
constexpr char kOtherOverloads[] =
    "the hashes do not compare, since only one run has some function as an overload";

// A thread's name holds that of the case which started it, or one of its starters.
std::vector<Stream> ThreadsStartedIn(const Side& side, const std::string& task) {
  std::vector<Stream> threads;
  for (const Stream& thread : side.other_threads()) {
    if (absl::StrContains(thread.name.value_or(""), "/" + task + "#")) threads.push_back(thread);
  }
  return threads;
}

std::vector<std::string> Labels(const std::vector<Stream>& streams) {
  std::vector<std::string> labels;
  for (const Stream& stream : streams) {
    labels.push_back(
        absl::StrCat(stream.name.value_or(StreamLabel(stream)), " (", stream.steps, " step(s))"));
  }
  return labels;
}

std::vector<std::string> Without(const std::set<std::string>& names,
                                 const std::set<std::string>& others) {
  std::vector<std::string> rest;
  std::ranges::set_difference(names, others, std::back_inserter(rest));
  return rest;
}

// Format 4 has a namesake with another hash on both lists, and so do the traces of other recorders.
StreamTally TallyOf(StreamPairs pairs, int64_t equal_namesakes, bool pairs_by_name) {
  std::vector<std::string> other_calls;
  if (pairs_by_name) {
    const std::vector<StreamPair> namesakes = PairByName(pairs.only_in_a, pairs.only_in_b);
    for (const StreamPair& pair : namesakes) other_calls.push_back(pair.first.name.value_or(""));
    pairs.MarkPaired(namesakes);
  }
  return {std::ssize(pairs.equal) + equal_namesakes, Labels(pairs.only_in_a),
          Labels(pairs.only_in_b), std::move(other_calls)};
}

// The names that A called more often in one file and B in another. Initialisers are in the counts
// and may have run on one side alone, but that can only add calls.
std::vector<Move> CallsInOtherFiles(const std::vector<CountDifference>& unequal) {
  std::map<std::string, std::string> more_in_a;  // The first such file, by name.
  std::map<std::string, std::string> more_in_b;
  for (const CountDifference& count : unequal) {
    (count.calls_in_a > count.calls_in_b ? more_in_a : more_in_b)
        .emplace(count.qualname, count.file);
  }
  std::vector<Move> moves;
  for (const auto& [qualname, file] : more_in_a) {
    if (more_in_b.contains(qualname)) moves.push_back({qualname, file, more_in_b[qualname]});
  }
  return moves;
}

// One site may run several times: for each thread, or for each object with a once_flag.
std::map<std::string, std::set<std::string>> HashesBySite(const Side& side, const Stream& stream) {
  std::map<std::string, std::set<std::string>> hashes;
  for (const trace::InitialiserRow& row : side.reader().All<trace::InitialiserRow>()) {
    const trace::Segment* segment = side.recording().outline().FindSegment(row.segment_id);
    if (!stream.TaskId() || (segment != nullptr && segment->task_id == stream.id))
      hashes[std::string(row.site)].emplace(row.hash);
  }
  return hashes;
}

// Those that ran during the streams if these are tasks, and otherwise all.
InitialiserComparison CompareInitialisers(const Side& a, const Stream& in_a, const Side& b,
                                          const Stream& in_b) {
  const auto of_a = HashesBySite(a, in_a);
  const auto of_b = HashesBySite(b, in_b);
  InitialiserComparison comparison;
  for (const auto& [site, mine] : of_a) {
    const auto theirs = of_b.find(site);
    if (theirs == of_b.end()) continue;
    ++comparison.compared;
    if (!std::ranges::includes(mine, theirs->second) &&
        !std::ranges::includes(theirs->second, mine)) {
      comparison.differing.push_back(site);
    }
  }
  comparison.on_one_side = std::ssize(of_a) + std::ssize(of_b) - 2 * comparison.compared;
  return comparison;
}

// The later ones may only follow from the first, as when a case crashes and main never returns.
void SortByTime(std::vector<Divergence>& divergences) {
  std::ranges::sort(divergences, {}, [](const Divergence& found) {
    const auto event_of = [](const Branch& branch) {
      return branch.step ? branch.step->event_id : kAllSteps;
    };
    const bool is_in_gap = !found.a.step && !found.a.ended && !found.common.empty();
    return std::pair(is_in_gap ? found.common.back().event_id : event_of(found.a),
                     event_of(found.b));
  });
}

class Comparer {
 public:
  Comparer(Side& a, Side& b, const CompareOptions& options) : a_(a), b_(b), options_(options) {
    result_.hashes_all_calls = a.hashes_all_calls();
    if (options.values) result_.values.emplace();
  }

  RunComparison Compare() && {
    result_.refusals = ReasonsNotToCompare(a_, b_);
    if (!options_.against)
      result_.verdict_changes =
          FindVerdictChanges(a_, b_, options_.task, RanSameCommand(a_.recording(), b_.recording()));
    if (options_.task) {
      CompareNamedTasks(*options_.task, options_.against.value_or(*options_.task));
    } else {
      CompareWholeRuns();
    }
    if (a_.hashes_all_calls()) SortByTime(result_.divergences);
    AddNotes();
    if (options_.ignore_moves && result_.refusals.empty()) result_.moves = keys_.moves;
    result_.verdict = Verdict();
    if (options_.finds_results && result_.refusals.empty() && a_.hashes_all_calls() &&
        (CallsDiffer() || !result_.verdict_changes.empty())) {
      // Functions that a fix moved to another file are still to be paired.
      const FunctionKeys keys =
          options_.against ? keys_ : PairFunctions(a_, b_, /*ignore_moves=*/true);
      result_.results =
          CompareResults(a_, b_, keys, std::move(counterparts_), result_.verdict_changes);
    }
    return std::move(result_);
  }

 private:
  bool CallsDiffer() const {
    return !result_.divergences.empty() || result_.tasks.Differs() || result_.threads.Differs();
  }

  CompareVerdict Verdict() const {
    if (!result_.refusals.empty()) return CompareVerdict::kRefused;
    const bool differs = CallsDiffer() || !result_.calls_in_other_files.empty() ||
                         !result_.initialisers.differing.empty() ||
                         (result_.values && result_.values->first);
    return differs ? CompareVerdict::kDiverged : CompareVerdict::kMatch;
  }

  StreamView ViewOfA(const Stream& stream) const { return {a_, stream, keys_.a}; }
  StreamView ViewOfB(const Stream& stream) const { return {b_, stream, keys_.b}; }

  static bool IsEmpty(const StreamView& view) {
    return view.side.hashes_all_calls() ? view.stream.steps == 0
                                        : StepCursor(view).step() == nullptr;
  }

  void CompareWholeRuns() {
    keys_ = PairFunctions(a_, b_, options_.ignore_moves);
    const auto is_idle = [](const Side& side) {
      return side.recording().outline().tasks().empty() &&
             (!side.hashes_all_calls() || side.other_threads().empty());
    };
    if (!options_.allow_empty && is_idle(a_) && is_idle(b_) && IsEmpty(ViewOfA(a_.main_thread())) &&
        IsEmpty(ViewOfB(b_.main_thread()))) {
      result_.refusals.emplace_back("both main streams are empty and neither run had a task");
    }
    if (!result_.refusals.empty()) return;
    result_.relied_on_moves = !keys_.moves.moved.empty() || keys_.moves.module_bodies_dropped > 0;
    ComparePair(counterparts_.emplace_back(a_.main_thread(), b_.main_thread()));
    if (options_.ignore_moves && !a_.hashes_all_calls()) {
      result_.tasks = CompareSets(RehashedTasks(a_, keys_.a), RehashedTasks(b_, keys_.b));
    } else {
      result_.tasks = CompareSets(a_.tasks(), b_.tasks());
    }
    if (!a_.hashes_all_calls()) return;
    result_.threads = CompareSets(a_.other_threads(), b_.other_threads());
    CompareUnhashed(a_.main_thread(), b_.main_thread());
  }

  void CompareNamedTasks(const std::string& name_in_a, const std::string& name_in_b) {
    const bool several = options_.allow_repeated_task;
    const std::vector<Stream> of_a = SelectTasks(a_, "A", name_in_a, several, result_.refusals);
    const std::vector<Stream> of_b = SelectTasks(b_, "B", name_in_b, several, result_.refusals);
    if (!result_.refusals.empty()) return;
    keys_ = PairFunctions(a_, b_, options_.ignore_moves);
    if (IsEmpty(ViewOfA(of_a[0])) && IsEmpty(ViewOfB(of_b[0]))) {
      result_.refusals.emplace_back("the task's stream is empty on both sides");
      return;
    }
    if (options_.against) return CompareCases(of_a[0], of_b[0]);
    if (options_.ignore_moves) result_.relied_on_moves = CallsWhatMoved(of_a[0]);
    if (of_a.size() > 1 || of_b.size() > 1) {
      result_.tasks = CompareSets(of_a, of_b);
    } else if (ComparePair(counterparts_.emplace_back(of_a[0], of_b[0]))) {
      result_.tasks.equal = 1;
    }
    if (!a_.hashes_all_calls()) return;
    result_.threads = CompareSets(ThreadsStartedIn(a_, name_in_a), ThreadsStartedIn(b_, name_in_b));
    CompareUnhashed(of_a[0], of_b[0]);
  }

  bool CallsWhatMoved(const Stream& task) {
    const FunctionKeys strict = PairFunctions(a_, b_, /*ignore_moves=*/false);
    const auto has_moved = [&](int64_t code_id) {
      return !keys_.a.contains(code_id) ||
             keys_.places[static_cast<size_t>(keys_.a.at(code_id))] !=
                 strict.places[static_cast<size_t>(strict.a.at(code_id))];
    };
    if (a_.hashes_all_calls()) {
      return std::ranges::any_of(a_.CountsAround(task), [&](const auto& count) {
        return strict.a.contains(count.first) && has_moved(count.first);
      });
    }
    const StreamView view = {a_, task, strict.a};
    for (StepCursor cursor(view); cursor.step() != nullptr; cursor.Next()) {
      if (cursor.step()->key >= 0 && has_moved(cursor.step()->code_id)) return true;
    }
    return false;
  }

  // Returns whether they are the same. Where hashes cover every call they alone decide.
  bool ComparePair(const StreamPair& pair) {
    const auto& [mine, theirs] = pair;
    const bool by_hash = a_.hashes_all_calls();
    if (!keys_.hashes_compare && mine.hash != theirs.hash) {
      return CompareAsStored(ViewOfA(mine), ViewOfB(theirs));
    }
    std::optional<Divergence> found;
    if (!by_hash || mine.hash != theirs.hash || mine.steps != theirs.steps) {
      found = FindDivergence(ViewOfA(mine), ViewOfB(theirs), keys_.places,
                             Evidence::kStepsAndHashes, options_.context);
      // The hashes saw a raise or a resumption that has no row.
      if (by_hash && !found) found.emplace().stream = StreamLabel(mine);
    }
    return Conclude(ViewOfA(mine), ViewOfB(theirs), std::move(found));
  }

  bool Conclude(const StreamView& a, const StreamView& b, std::optional<Divergence> found) {
    if (result_.values) CompareValues(a, b, found ? found->step : kAllSteps, *result_.values);
    if (found) {
      result_.divergences.push_back(*std::move(found));
      return false;
    }
    result_.steps += a.stream.steps;
    equal_pairs_.emplace_back(a.stream, b.stream);
    return true;
  }

  StreamPairs PairAndConcludeEqual(std::vector<Stream> of_a, std::vector<Stream> of_b) {
    StreamPairs pairs(std::move(of_a), std::move(of_b));
    for (const auto& [mine, theirs] : pairs.equal)
      Conclude(ViewOfA(mine), ViewOfB(theirs), std::nullopt);
    return pairs;
  }

  StreamTally CompareSets(std::vector<Stream> of_a, std::vector<Stream> of_b) {
    std::ranges::move(PairByName(of_a, of_b), std::back_inserter(counterparts_));
    StreamPairs pairs = PairAndConcludeEqual(std::move(of_a), std::move(of_b));
    std::vector<StreamPair> same_as_stored;  // Up to the first pair that is not the same.
    if (!keys_.hashes_compare) {
      for (const StreamPair& pair : pairs.namesakes) {
        if (!ComparePair(pair)) break;
        same_as_stored.push_back(pair);
      }
    } else if (!pairs.namesakes.empty()) {
      const auto changed = std::ranges::find_if(pairs.namesakes, [&](const StreamPair& pair) {
        return pair.first.name && std::ranges::count(result_.verdict_changes, pair.first.name,
                                                     &VerdictChange::task) > 0;
      });
      ShowDifference(changed != pairs.namesakes.end() ? *changed : pairs.namesakes.front());
    }
    pairs.MarkPaired(same_as_stored);
    return TallyOf(std::move(pairs), std::ssize(same_as_stored), a_.hashes_all_calls());
  }

  void ShowDifference(const StreamPair& pair) {
    if (ComparePair(pair)) {
      result_.notes.push_back(absl::StrCat("the stored hashes of ", StreamLabel(pair.first),
                                           " differ although its stored steps do not"));
    } else if (!pair.first.name) {
      result_.divergences.back().stream += absl::StrCat(
          " beside B's t", pair.second.id, " (a guide only: nothing says that they are one task)");
    }
  }

  void CompareUnhashed(const Stream& in_a, const Stream& in_b) {
    result_.initialisers = CompareInitialisers(a_, in_a, b_, in_b);
    if (!keys_.hashes_compare && !result_.initialisers.differing.empty()) {
      result_.refusals.push_back(
          absl::StrCat("an initialiser is known only by its hash, and ", kOtherOverloads));
    }
    if (CallsDiffer()) return;
    const std::vector<CountDifference> unequal =
        UnequalCounts(ViewOfA(in_a), ViewOfB(in_b), keys_.places);
    result_.calls_in_other_files = CallsInOtherFiles(unequal);
    if (result_.calls_in_other_files.empty()) return NoteUnhashedCalls(unequal);
    for (const auto& [mine, theirs] : equal_pairs_) {
      const std::optional<Divergence> found = FindDivergence(
          ViewOfA(mine), ViewOfB(theirs), keys_.places, Evidence::kStepsOnly, options_.context);
      if (found && found->a.step && found->b.step) return result_.divergences.push_back(*found);
    }
  }

  // When a signal arrives is a matter of timing, so what its handler calls decides no verdict.
  void NoteUnhashedCalls(const std::vector<CountDifference>& counts) {
    if (counts.empty()) return;
    std::vector<std::string> unequal;
    for (const CountDifference& count : counts) {
      unequal.push_back(absl::StrCat(count.qualname, " (", count.calls_in_a, " in A, ",
                                     count.calls_in_b, " in B)"));
    }
    result_.notes.push_back(absl::StrCat(
        "calls outside the compared steps do differ, as in signal handlers or initialisers: ",
        text::ShortList(unequal, kUnequalCountsNamed)));
  }

  // The cases' own functions are in the hashes, so different ones can be compared only as stored.
  void CompareCases(const Stream& mine, const Stream& theirs) {
    counterparts_.emplace_back(mine, theirs);
    CaseRoots of_a = a_.RootsOf(mine);
    CaseRoots of_b = b_.RootsOf(theirs);
    const CaseFunctions own = {Without(of_a.qualnames, of_b.qualnames),
                               Without(of_b.qualnames, of_a.qualnames)};
    keys_ = PairFunctions(a_, b_, options_.ignore_moves, own);
    const bool has_gaps =
        a_.hashes_all_calls() && a_.CallsLeftOut(mine) + b_.CallsLeftOut(theirs) > 0;
    const bool same = has_gaps && own.a.empty() && own.b.empty()
                          ? ComparePair({mine, theirs})
                          : CompareAsStored({a_, mine, keys_.a, std::move(of_a.event_ids)},
                                            {b_, theirs, keys_.b, std::move(of_b.event_ids)});
    if (same) result_.tasks.equal = 1;
    for (Divergence& found : result_.divergences) found.stream.clear();
    if (!a_.hashes_all_calls()) return;

    const std::string& name = mine.name.value_or("");
    std::vector<Stream> renamed = ThreadsStartedIn(b_, theirs.name.value_or(""));
    for (Stream& thread : renamed) {
      thread.name = absl::StrReplaceAll(thread.name.value_or(""),
                                        {{"/" + theirs.name.value_or("") + "#", "/" + name + "#"}});
    }
    StreamPairs pairs = PairAndConcludeEqual(ThreadsStartedIn(a_, name), renamed);
    int64_t same_as_stored = 0;
    for (const auto& [of_mine, of_theirs] : pairs.namesakes) {
      if (CompareAsStored(ViewOfA(of_mine), ViewOfB(of_theirs))) ++same_as_stored;
    }
    pairs.MarkPaired(pairs.namesakes);
    result_.threads = TallyOf(std::move(pairs), same_as_stored, /*pairs_by_name=*/false);
  }

  bool CompareAsStored(const StreamView& a, const StreamView& b) {
    std::optional<Divergence> found =
        FindDivergence(a, b, keys_.places, Evidence::kStepsOnly, options_.context);
    const InitialiserComparison lazy = CompareInitialisers(a_, a.stream, b_, b.stream);
    const bool counts_decide = lazy.compared + lazy.on_one_side == 0 && found &&
                               a.stream.role == Stream::Role::kTask && !found->counts.empty();
    if (found && !found->latest_step && !counts_decide) {
      result_.refusals.push_back(absl::StrCat(
          "from causal step ", found->step, " on, calls were counted and not stored, and ",
          keys_.hashes_compare ? "the hashes of two cases do not compare" : kOtherOverloads));
      for (const Branch* branch : {&found->a, &found->b}) {
        if (!branch->rerecord_command) continue;
        result_.notes.push_back(absl::StrCat("store ", branch == &found->a ? "A" : "B",
                                             " whole with: ", *branch->rerecord_command));
      }
      return false;
    }
    const bool same = Conclude(a, b, std::move(found));
    if (same) result_.steps -= std::ssize(a.skipped);
    return same;
  }

  void AddNotes() {
    std::vector<std::string>& notes = result_.notes;
    if (!RanSameCommand(a_.recording(), b_.recording())) {
      notes.push_back(absl::StrCat("different commands: A ran ",
                                   text::ShellCommand(CommandOf(a_.recording())), "; B ran ",
                                   text::ShellCommand(CommandOf(b_.recording()))));
    }
    for (const auto& [side, label] : {std::pair(&a_, "A"), std::pair(&b_, "B")}) {
      if (options_.task) break;
      if (side->recording().MainThreadIsInferred()) {
        notes.push_back(absl::StrCat(label, " does not record its main thread: thread ",
                                     side->main_thread().id, " is inferred from event 1"));
      }
      const int64_t others = std::max<int64_t>(
          std::ssize(side->other_threads()), side->recording().meta().threads_started.value_or(0));
      if (!side->hashes_all_calls() && others > 0) {
        notes.push_back(
            absl::StrCat(label, " ran ", others,
                         " other thread(s); what they did outside tasks was not compared"));
      }
    }
  }

  Side& a_;
  Side& b_;
  const CompareOptions& options_;
  FunctionKeys keys_;
  std::vector<StreamPair> equal_pairs_;
  std::vector<StreamPair> counterparts_;  // Equal or not.
  RunComparison result_;
};

}  // namespace

std::string VerdictWord(CompareVerdict verdict) { return std::string(EnumName(verdict)); }

ExitStatus StatusOf(CompareVerdict verdict) {
  if (verdict == CompareVerdict::kMatch) return ExitStatus::kYes;
  return verdict == CompareVerdict::kDiverged ? ExitStatus::kNo : ExitStatus::kUndecided;
}

RunComparison CompareRuns(Side& a, Side& b, const CompareOptions& options) {
  return Comparer(a, b, options).Compare();
}

}  // namespace sensorium::query
