#include "query/commands/diff/comparison.h"

#include <algorithm>
#include <limits>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "query/base/escape.h"
#include "query/base/list.h"
#include "query/base/text_spans.h"
#include "query/commands/diff/case_roots.h"
#include "query/commands/diff/refusals.h"
#include "query/commands/diff/stream_pairs.h"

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
  labels.reserve(streams.size());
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

bool HasSurplus(const StreamTally& tally) {
  return !tally.only_in_a.empty() || !tally.only_in_b.empty();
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
    if (options_.task) {
      CompareNamedTasks(*options_.task, options_.against.value_or(*options_.task));
    } else {
      CompareWholeRuns();
    }
    if (a_.hashes_all_calls()) SortByTime(result_.divergences);
    AddNotes();
    if (options_.ignore_moves && result_.refusals.empty()) result_.moves = keys_.moves;
    result_.verdict = Verdict();
    return std::move(result_);
  }

 private:
  CompareVerdict Verdict() const {
    if (!result_.refusals.empty()) return CompareVerdict::kRefused;
    const bool differs = !result_.divergences.empty() || HasSurplus(result_.tasks) ||
                         HasSurplus(result_.threads) || !result_.calls_in_other_files.empty() ||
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
    ComparePair({a_.main_thread(), b_.main_thread()});
    if (options_.ignore_moves && !a_.hashes_all_calls()) {
      CompareSets(RehashedTasks(a_, keys_.a), RehashedTasks(b_, keys_.b), result_.tasks);
    } else {
      CompareSets(a_.tasks(), b_.tasks(), result_.tasks);
    }
    if (!a_.hashes_all_calls()) return;
    CompareSets(a_.other_threads(), b_.other_threads(), result_.threads);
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
      CompareSets(of_a, of_b, result_.tasks);
    } else if (ComparePair({of_a[0], of_b[0]})) {
      result_.tasks.equal = 1;
    }
    if (!a_.hashes_all_calls()) return;
    CompareSets(ThreadsStartedIn(a_, name_in_a), ThreadsStartedIn(b_, name_in_b), result_.threads);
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
      if (by_hash && !found) found = UnplacedDivergence(mine);
    }
    return Conclude(ViewOfA(mine), ViewOfB(theirs), std::move(found));
  }

  // The hashes saw a raise or a resumption that has no row.
  static Divergence UnplacedDivergence(const Stream& stream) {
    Divergence found;
    found.stream = StreamLabel(stream);
    return found;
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

  void CompareSets(const std::vector<Stream>& of_a, const std::vector<Stream>& of_b,
                   StreamTally& tally) {
    const StreamPairs pairs = PairStreams(of_a, of_b);
    tally = {std::ssize(pairs.equal), Labels(pairs.only_in_a), Labels(pairs.only_in_b)};
    for (const auto& [mine, theirs] : pairs.equal) {
      Conclude(ViewOfA(mine), ViewOfB(theirs), std::nullopt);
    }
    if (pairs.namesakes.empty()) return;
    if (!keys_.hashes_compare) return CompareNamesakesAsStored(pairs, tally);
    const StreamPair& first = pairs.namesakes.front();
    if (ComparePair(first)) {
      result_.notes.push_back(absl::StrCat("the stored hashes of ", StreamLabel(first.first),
                                           " differ although its stored steps do not"));
    } else if (!first.first.name) {
      result_.divergences.back().stream += absl::StrCat(
          " beside B's t", first.second.id, " (a guide only: nothing says that they are one task)");
    }
  }

  // Up to the first pair that is not the same.
  void CompareNamesakesAsStored(StreamPairs pairs, StreamTally& tally) {
    for (const StreamPair& pair : pairs.namesakes) {
      if (!ComparePair(pair)) break;
      ++tally.equal;
      std::erase_if(pairs.only_in_a, [&](const Stream& one) { return one.id == pair.first.id; });
      std::erase_if(pairs.only_in_b, [&](const Stream& one) { return one.id == pair.second.id; });
    }
    tally.only_in_a = Labels(pairs.only_in_a);
    tally.only_in_b = Labels(pairs.only_in_b);
  }

  void CompareUnhashed(const Stream& in_a, const Stream& in_b) {
    result_.initialisers = CompareInitialisers(a_, in_a, b_, in_b);
    if (!keys_.hashes_compare && !result_.initialisers.differing.empty()) {
      result_.refusals.push_back(
          absl::StrCat("an initialiser is known only by its hash, and ", kOtherOverloads));
    }
    if (!result_.divergences.empty() || HasSurplus(result_.tasks) || HasSurplus(result_.threads)) {
      return;
    }
    result_.calls_in_other_files = CallsInOtherFiles(a_, in_a, b_, in_b, keys_);
    if (result_.calls_in_other_files.empty()) return NoteUnhashedCalls(in_a, in_b);
    for (const auto& [mine, theirs] : equal_pairs_) {
      const std::optional<Divergence> found = FindDivergence(
          ViewOfA(mine), ViewOfB(theirs), keys_.places, Evidence::kStepsOnly, options_.context);
      if (found && found->a.step && found->b.step) return result_.divergences.push_back(*found);
    }
  }

  // When a signal arrives is a matter of timing, so what its handler calls decides no verdict.
  void NoteUnhashedCalls(const Stream& in_a, const Stream& in_b) {
    const std::vector<std::string> unequal = UnequalCounts(a_, in_a, b_, in_b, keys_);
    if (unequal.empty()) return;
    result_.notes.push_back(absl::StrCat(
        "calls outside the compared steps do differ, as in signal handlers or initialisers: ",
        text::ShortList(unequal, kUnequalCountsNamed)));
  }

  // The cases' own functions are in the hashes, so different ones can be compared only as stored.
  void CompareCases(const Stream& mine, const Stream& theirs) {
    CaseRoots of_a = CaseRoots::Of(a_, mine);
    CaseRoots of_b = CaseRoots::Of(b_, theirs);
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
    StreamPairs pairs = PairStreams(ThreadsStartedIn(a_, name), renamed);
    for (const auto& [of_mine, of_theirs] : pairs.equal) {
      Conclude(ViewOfA(of_mine), ViewOfB(of_theirs), std::nullopt);
      ++result_.threads.equal;
    }
    for (const auto& [of_mine, of_theirs] : pairs.namesakes) {
      if (CompareAsStored(ViewOfA(of_mine), ViewOfB(of_theirs))) ++result_.threads.equal;
      std::erase_if(pairs.only_in_a, [&](const Stream& one) { return one.id == of_mine.id; });
      std::erase_if(pairs.only_in_b, [&](const Stream& one) { return one.id == of_theirs.id; });
    }
    result_.threads.only_in_a = Labels(pairs.only_in_a);
    result_.threads.only_in_b = Labels(pairs.only_in_b);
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
    const auto command = [](const Side& side) {
      std::vector<std::string> argv = side.recording().meta().argv;
      if (!argv.empty() && side.hashes_all_calls()) {
        argv[0] = std::filesystem::path(argv[0]).filename();
      }
      return argv;
    };
    if (!std::ranges::equal(command(a_), command(b_), trace::MayBeSameText)) {
      notes.push_back(absl::StrCat("different commands: A ran ", text::ShellCommand(command(a_)),
                                   "; B ran ", text::ShellCommand(command(b_))));
    }
    for (const auto& [side, label] : {std::pair(&a_, "A"), std::pair(&b_, "B")}) {
      if (options_.task) break;
      if (side->main_thread_is_inferred()) {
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
