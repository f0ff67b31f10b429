#include "query/commands/diff/call_forest.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "absl/strings/ascii.h"

namespace sensorium::query {
namespace {

// Leaves out what no two runs share: addresses, the numbers of objects, and lines. Payloads with
// different hashes may still say the same.
size_t SteadyHash(std::string_view json) {
  static constexpr std::string_view kBeforeVarying[] = {
      R"("ptr":)", R"("oid":)", R"("at":)", "0x", R"("freed":)", R"("line":)", R"("frame":)"};
  size_t hash = 0;
  for (size_t at = 0; at < json.size(); ++at) {
    hash = (hash ^ static_cast<unsigned char>(json[at])) * 0x100000001b3;
    if ((json[at] != ':' && json[at] != 'x') || at + 1 == json.size() ||
        !absl::ascii_isxdigit(json[at + 1]))
      continue;
    const std::string_view before = json.substr(0, at + 1);
    if (std::ranges::none_of(kBeforeVarying,
                             [&](std::string_view key) { return before.ends_with(key); }))
      continue;
    // A short run of digits in a text is no address.
    const auto digits = static_cast<size_t>(
        std::ranges::find_if_not(json.substr(at + 1), absl::ascii_isxdigit) - before.end());
    if (json[at] == ':' || digits >= 12) at += digits;
  }
  return hash;
}

class ForestReader {
 public:
  ForestReader(const StreamView& view, size_t most_calls) : view_(view), most_calls_(most_calls) {}

  CallForest Read() && {
    for (const Stretch& stretch : view_.side.StretchesOf(view_.stream)) {
      if (forest_.is_whole && stretch.segment != nullptr) AddStretch(stretch);
    }
    return std::move(forest_);
  }

 private:
  void AddStretch(const Stretch& stretch) {
    trace::Reader& reader = view_.side.reader();
    int64_t last_event_id = stretch.last_event_id;
    for (const trace::GapRow& gap : reader.Gaps({.segment_id = stretch.segment->id})) {
      last_event_id = std::min(last_event_id, gap.after_event_id);
      forest_.is_whole = false;
    }
    if (last_event_id < stretch.first_event_id) return;
    FrameScan frame(reader, {.first_id = reader.FirstFrameFrom(stretch.first_event_id)});
    int64_t call_event_id = 0;
    using enum trace::EventKind;
    for (EventScan event(reader, {.first_id = stretch.first_event_id,
                                  .last_id = last_event_id,
                                  .kinds = {kCall, kReturn},
                                  .thread_id = stretch.segment->thread_id,
                                  .columns = EventFilter::kBrief});
         event.Next();) {
      if (event.kind() == kReturn) {
        if (const uint32_t node = NodeOf(event.frame_id()))
          forest_.nodes[node].result = HashOf(event);
        continue;
      }
      if (forest_.nodes.size() > most_calls_) {
        forest_.is_whole = false;
        return;
      }
      while (call_event_id < event.id())
        call_event_id = frame.Next() ? frame.call_event_id() : INT64_MAX;
      if (call_event_id == event.id() && !no_steps_.IsMarked(event)) AddCall(frame, HashOf(event));
    }
  }

  void AddCall(const FrameScan& frame, size_t arguments) {
    const auto key = view_.keys.find(frame.code_id());
    if (key == view_.keys.end()) return;
    std::vector<CallNode>& nodes = forest_.nodes;
    const auto index = static_cast<uint32_t>(nodes.size());
    CallNode& parent = nodes[NodeOf(frame.parent_id())];
    (parent.last_child == 0 ? parent.first_child : nodes[parent.last_child].next_sibling) = index;
    parent.last_child = index;
    nodes.push_back({frame.id(), key->second, arguments, std::nullopt, frame.closed_by()});
  }

  uint32_t NodeOf(trace::OptionalInt frame_id) const {
    const std::vector<CallNode>& nodes = forest_.nodes;
    const auto node =
        std::ranges::lower_bound(nodes, frame_id.value_or(0), {}, &CallNode::frame_id);
    return node != nodes.end() && node->frame_id == frame_id
               ? static_cast<uint32_t>(node - nodes.begin())
               : 0;
  }

  size_t HashOf(EventScan& event) {
    const std::string_view stored = event.stored_payload();
    if (!stored.starts_with('#')) return SteadyHash(stored);
    const auto [shared, is_new] = shared_hashes_.try_emplace(std::string(stored));
    if (is_new) shared->second = SteadyHash(event.Json());
    return shared->second;
  }

  const StreamView& view_;
  const size_t most_calls_;
  CallForest forest_;
  MarkFinder no_steps_ = MarkFinder({"apart", "inherited"});
  std::unordered_map<std::string, size_t> shared_hashes_;
};

}  // namespace

CallForest CallForest::Read(const StreamView& view, size_t most_calls) {
  return ForestReader(view, most_calls).Read();
}

}  // namespace sensorium::query
