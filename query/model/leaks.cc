// The heap's rows are replayed by address, which leaves the blocks that had not been freed at the
// failure. Not all of those are leaks: statics and buffers are never freed, a harness may clean up
// afterwards, and a test's own allocator may keep what it is given back. So the blocks are grouped
// by the calls that made them and sorted into ranks, and only the best rank is listed:
//
//   1. those that the complaint names, by address, size or line;
//   2. those that were neither freed later nor given back;
//   3. those that were freed after the failure;
//   4. those that were given back to the program's allocator.

#include "query/model/leaks.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "query/model/activation.h"
#include "query/model/program_output.h"
#include "query/model/tables/scans.h"
#include "re2/re2.h"

namespace sensorium::query {
namespace {

constexpr size_t kDeepestAllocatingCall = 24;
constexpr size_t kMostLeaks = 20;

struct LeakComplaint {
  trace::Failure failure;
  std::string text;
};

// A check may say it in a name, as `leaked_bytes() == 0` does. Output must say it in a word, since
// that also has the names of other cases.
std::optional<LeakComplaint> FindLeakComplaint(Recording& recording, const FailedTest& test) {
  static const RE2 kInCheck(
      "(?i)leak|(not|never|un) ?freed|still allocated|blocks allocated|allocated here",
      RE2::Latin1);
  static const RE2 kInOutput(
      R"((?i)(^|[^\w./])leak(s|ed|Sanitizer)?\b|(not|never) freed|allocated here)", RE2::Latin1);
  const std::string name = test.task ? test.task->name : "";
  const auto says = [&](std::string text, const RE2& words) {
    static const RE2 kPath(R"(\S*\.(c|cc|cpp|cxx|h|hh|hpp)\b)", RE2::Latin1);
    RE2::GlobalReplace(&text, kPath, "");
    if (!name.empty()) absl::StrReplaceAll({{name, ""}}, &text);
    return RE2::PartialMatch(text, words);
  };
  std::optional<LeakComplaint> complaint;
  std::vector<trace::Failure> failures = test.others;
  failures.insert(failures.begin(), test.failure);
  for (const trace::Failure& failure : failures) {
    if (!complaint && says(failure.text, kInCheck)) complaint = {failure, failure.text};
  }
  int64_t first = 0;
  int64_t end = INT64_MAX;
  if (test.task) {
    first = EventsOf(recording.outline(), *test.task).first;
    for (const trace::Segment& segment : recording.outline().segments()) {
      if (segment.task_id > test.task->id)
        end = std::min(end, segment.first_event_id.value_or(end));
    }
  }
  std::string printed;
  const ProgramOutput output(recording);
  for (const OutputLine& line : output.lines()) {
    if (line.after_event_id < first || line.after_event_id >= end) continue;
    if (!printed.empty() || says(line.text, kInOutput)) absl::StrAppend(&printed, "\n", line.text);
  }
  if (!complaint && !printed.empty()) complaint = {test.failure, ""};
  if (complaint) complaint->text += printed;
  return complaint;
}

// What a complaint says of the blocks.
class NamedBlocks {
 public:
  explicit NamedBlocks(const std::string& text) : lines_(LinesNamedIn(text)) {
    static const RE2 kAddress("0x([0-9a-fA-F]{6,15})\\b", RE2::Latin1);
    static const RE2 kBytes(R"(\b(\d{1,15}) [bB]yte)", RE2::Latin1);
    int64_t number = 0;
    for (re2::StringPiece rest = text; RE2::FindAndConsume(&rest, kAddress, RE2::Hex(&number));)
      addresses_.insert(number);
    for (re2::StringPiece rest = text; RE2::FindAndConsume(&rest, kBytes, &number);)
      sizes_.insert(number);
  }

  bool HasAddressIn(int64_t address, int64_t size) const {
    const auto next = addresses_.lower_bound(address);
    return next != addresses_.end() && *next - address < size;
  }

  bool HasSize(int64_t bytes) const { return sizes_.contains(bytes); }

  bool HasLineOf(const Leak& leak) const {
    const AllocatingCall& call = leak.stack.front();
    const std::string file_name = std::filesystem::path(call.file).filename();
    return std::ranges::any_of(lines_, [&](const NamedLine& named) {
      return named.line == call.line && named.file_name == file_name;
    });
  }

 private:
  std::vector<NamedLine> lines_;
  std::set<int64_t> addresses_;
  std::set<int64_t> sizes_;
};

class LeakFinder {
 public:
  LeakFinder(Recording& recording, const FailedTest& test, const LeakComplaint& complaint)
      : recording_(recording),
        reader_(recording.reader()),
        task_id_(test.task ? trace::OptionalInt(test.task->id) : std::nullopt),
        failure_(complaint.failure),
        named_(complaint.text) {}

  Leaks Find() && {
    ReplayHeap();
    ReadFreeingCalls();
    for (Block& block : blocks_) Trace(block);
    std::map<std::tuple<std::vector<int64_t>, bool, bool>, Leak> groups;
    for (const Block& block : blocks_) {
      if (block.path.empty()) continue;
      // Passing it to an outer layer, such as a node's destructor, is not giving it back.
      const bool is_given_back =
          block.given_to && block.given_layer == lowest_layers_[block.path.front()];
      Leak& leak = groups[{block.path, block.is_freed_later, is_given_back}];
      if (leak.blocks++ == 0) Describe(block, is_given_back, leak);
      leak.bytes += block.size;
      leak.is_named |= named_.HasAddressIn(block.address, block.size);
      leak.may_be_freed_unseen |= block.row_id < last_unseen_row_;
    }
    Leaks leaks;
    for (auto& [key, leak] : groups) {
      leak.is_named |= named_.HasSize(leak.bytes);
      leaks.found.push_back(std::move(leak));
    }
    // A report's stacks also have the lines of callers, which may have allocated for themselves.
    if (std::ranges::none_of(leaks.found, &Leak::is_named)) {
      for (Leak& leak : leaks.found) leak.is_named = named_.HasLineOf(leak);
    }
    KeepBestRank(leaks);
    return leaks;
  }

 private:
  struct Block {
    int64_t row_id = 0;
    int64_t address = 0;
    int64_t size = 0;
    int64_t after_event_id = 0;
    const trace::Segment* segment = nullptr;
    int64_t frame_id = 0;
    trace::OptionalInt line;
    bool is_freed_later = false;
    std::vector<int64_t> path = {};    // A function and its line for each call, innermost first.
    trace::OptionalInt given_to = {};  // The CALL of a function that frees.
    size_t given_layer = 0;            // Which of the allocating calls returned its argument.
  };
  struct Caller {
    int64_t code_id = 0;
    int64_t call_event_id = 0;
    trace::OptionalInt return_event_id;
    trace::OptionalInt parent_id;
    trace::OptionalInt line_in_parent;
  };

  // A framework's own work in a case lies under a frame that began before the case did.
  bool IsRunners(const trace::Segment* segment, trace::OptionalInt frame_id) {
    if (segment == nullptr || !frame_id) return true;
    return recording_.outline().OwnerOf(*segment) != nullptr &&
           CallerAt(*frame_id).call_event_id < segment->first_event_id.value_or(INT64_MAX);
  }

  void ReplayHeap() {
    const int64_t moment = failure_.after_event_id;
    std::map<int64_t, Block> live;
    const auto end = [&](auto block, bool is_later) {
      if (is_later) blocks_.emplace_back(block->second).is_freed_later = true;
      return live.erase(block);
    };
    for (const trace::HeapRow& row : reader_.All<trace::HeapRow>()) {
      const int64_t address = row.address.value_or(0);
      const trace::Segment* segment = recording_.outline().FindSegment(row.segment_id.value_or(0));
      if (row.kind == "unseen") {
        if (row.after_event_id < moment || !task_id_) last_unseen_row_ = row.id;
      } else if (row.kind == "free") {
        if (const auto block = live.find(address); block != live.end()) {
          end(block, row.after_event_id > moment ||
                         (row.after_event_id == moment && IsRunners(segment, row.frame_id)));
        }
      } else {
        // What it overlaps was freed unseen.
        const int64_t size = std::clamp<int64_t>(row.size.value_or(0), 0, INT64_MAX >> 20);
        auto old = live.lower_bound(address);
        if (old != live.begin() && address - std::prev(old)->first < std::prev(old)->second.size)
          --old;
        while (old != live.end() && old->first - address < std::max<int64_t>(size, 1))
          old = end(old, task_id_ && row.after_event_id > moment &&
                             old->second.row_id > last_unseen_row_);
        // The check that failed allocates for its own message.
        const bool is_of_check =
            row.after_event_id == moment && row.frame_id == failure_.frame_id &&
            failure_.kind == trace::Failure::Kind::kAssertion && row.line >= failure_.line;
        if (address <= 0 || segment == nullptr || !row.frame_id || row.after_event_id > moment ||
            is_of_check || (task_id_ && segment->task_id != task_id_)) {
          continue;
        }
        live[address] = {row.id,  address,       size,    row.after_event_id,
                         segment, *row.frame_id, row.line};
      }
    }
    for (const auto& [address, block] : live) blocks_.push_back(block);
    std::ranges::sort(blocks_, {}, &Block::row_id);
  }

  static trace::OptionalInt AddressIn(const trace::Value& value) {
    return value.pointer ? trace::OptionalInt(value.pointer->address) : std::nullopt;
  }

  // Notes the pointers that were given to functions with freeing names.
  void ReadFreeingCalls() {
    static const RE2 kFrees("(?i)(free|dealloc|release|delete|destroy)[^:]*$", RE2::Latin1);
    std::set<int64_t> code_ids;
    for (const auto& [id, code] : reader_.AllCode()) {
      if (RE2::PartialMatch(recording_.language().FamilyName(code.qualname), kFrees))
        code_ids.insert(id);
    }
    if (blocks_.empty() || code_ids.empty()) return;
    for (EventScan call(reader_, {.first_id = blocks_.front().after_event_id,
                                  .last_id = failure_.after_event_id,
                                  .kinds = {trace::EventKind::kCall},
                                  .code_ids = code_ids});
         call.Next();) {
      const trace::Payload payload = call.Decode();
      for (const trace::Value& argument : payload.bindings) {
        const trace::OptionalInt address = AddressIn(argument);
        if (!address || argument.name == "this") continue;
        freeing_calls_[*address] = call.id();
        // What follows an untyped pointer is its size or its owner; before it, its allocator.
        if (argument.kind == trace::Value::Kind::kFormatted) break;
      }
    }
  }

  const Caller& CallerAt(int64_t frame_id) {
    const auto [entry, is_new] = callers_.try_emplace(frame_id);
    if (const auto frame = is_new ? reader_.FindFrame(frame_id) : std::nullopt) {
      const std::optional<trace::Event> call = reader_.FindEvent(frame->call_event_id);
      const bool is_direct = call && !call->payload.indirect;
      entry->second = {frame->code_id, frame->call_event_id, frame->return_event_id,
                       frame->parent_id, is_direct ? call->payload.call_line : std::nullopt};
    }
    return entry->second;
  }

  // The frames that were open in the block's case, each with its line.
  std::vector<std::pair<int64_t, trace::OptionalInt>> StackOf(const Block& block) {
    std::vector<std::pair<int64_t, trace::OptionalInt>> stack;
    trace::OptionalInt line = block.line;
    for (trace::OptionalInt id = block.frame_id;
         id && stack.size() < kDeepestAllocatingCall && !IsRunners(block.segment, id);) {
      stack.emplace_back(*id, line);
      const Caller& caller = CallerAt(*id);
      line = caller.line_in_parent;
      id = caller.parent_id;
    }
    return stack;
  }

  void Trace(Block& block) {
    const auto next = freeing_calls_.lower_bound(block.address);
    const bool was_passed =
        next != freeing_calls_.end() && next->first - block.address < block.size;
    for (const auto& [frame_id, line] : StackOf(block)) {
      const Caller& caller = CallerAt(frame_id);
      const size_t layer = block.path.size() / 2;
      block.path.insert(block.path.end(), {caller.code_id, line.value_or(0)});
      if (!was_passed || block.given_to) continue;
      const std::optional<trace::Event> end = reader_.FindEvent(caller.return_event_id);
      if (!end || !end->payload.result) continue;
      const int64_t address = AddressIn(*end->payload.result).value_or(0);
      const auto call = freeing_calls_.find(address);
      if (call == freeing_calls_.end() || call->second < end->id || address < block.address ||
          address - block.address >= block.size) {
        continue;
      }
      block.given_to = call->second;
      block.given_layer = layer;
      size_t& lowest = lowest_layers_.try_emplace(block.path.front(), layer).first->second;
      lowest = std::min(lowest, layer);
    }
  }

  void Describe(const Block& block, bool is_given_back, Leak& leak) {
    leak.after_event_id = block.after_event_id;
    leak.is_freed_after_failure = block.is_freed_later;
    for (const auto& [frame_id, line] : StackOf(block)) {
      const trace::Code& code = reader_.CodeOf(CallerAt(frame_id).code_id);
      leak.stack.push_back({frame_id, recording_.language().FamilyName(code.qualname),
                            ShortPath(recording_, code.file), line});
    }
    if (const trace::Task* task = recording_.outline().FindTask(block.segment->task_id);
        task != nullptr && !task_id_)
      leak.task = task->name;
    if (const auto call = reader_.FindEvent(is_given_back ? block.given_to : std::nullopt))
      leak.given_to = absl::StrCat("e", call->id, " ", QualnameOf(reader_, *call));
  }

  static void KeepBestRank(Leaks& leaks) {
    const auto rank = [](const Leak& leak) {
      return std::tuple(!leak.is_named, leak.given_to.has_value(), leak.is_freed_after_failure);
    };
    std::vector<Leak>& found = leaks.found;
    std::ranges::sort(found, {}, [&](const Leak& leak) {
      return std::tuple(rank(leak), -leak.bytes, leak.after_event_id);
    });
    while (!found.empty() &&
           (found.size() > kMostLeaks || rank(found.back()) != rank(found.front()))) {
      leaks.other_blocks += found.back().blocks;
      found.pop_back();
    }
  }

  Recording& recording_;
  trace::Reader& reader_;
  const trace::OptionalInt task_id_;
  const trace::Failure& failure_;
  const NamedBlocks named_;
  std::vector<Block> blocks_;
  int64_t last_unseen_row_ = 0;
  std::map<int64_t, Caller> callers_;         // By frame.
  std::map<int64_t, int64_t> freeing_calls_;  // The last CALL, by the address that it was given.
  std::map<int64_t, size_t> lowest_layers_;   // By the function that called malloc.
};

}  // namespace

std::optional<Leaks> FindLeaks(Recording& recording, const FailedTest& test) {
  if (!recording.reader().CountsAllCalls()) return std::nullopt;
  const std::optional<LeakComplaint> complaint = FindLeakComplaint(recording, test);
  if (!complaint) return std::nullopt;
  Leaks leaks = LeakFinder(recording, test, *complaint).Find();
  leaks.heap_was_seen = recording.reader().edition() >= trace::Edition::kCpp1 &&
                        !recording.meta().HasLoss("heap_not_seen");
  const absl::StatusOr<Scope> scope = Scope::Select(
      recording, test.task ? std::optional(test.task->name) : std::nullopt, std::nullopt);
  const bool is_settled = !leaks.found.empty() && leaks.found.front().is_named;
  if (scope.ok() && !is_settled) leaks.shortfall = scope->FindShortfall();
  return leaks;
}

}  // namespace sensorium::query
