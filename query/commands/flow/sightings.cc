#include "query/commands/flow/sightings.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "query/model/language/dialect.h"
#include "query/model/language/value_text.h"
#include "query/trace/payload_text.h"

namespace sensorium::query {
namespace {

using trace::EventKind;
using trace::Value;

using Counts = trace::CaptureCounts;

// Goes through the captures of one event.
class CaptureSearch {
 public:
  CaptureSearch(const lang::Language& language, const SightingMatcher& matcher,
                std::vector<std::string>* labels)
      : language_(language), matcher_(matcher), labels_(labels) {}

  void Search(const trace::Payload& payload, EventKind kind) {
    for (const Value& bound : payload.bindings)
      Start(kind == EventKind::kCall ? "arg " : "out ", bound);
    if (payload.result) Start("return", *payload.result);
    for (const Value& delta : payload.deltas) Start("local ", delta);
    counts.captures += payload.condition_text ? 1 : 0;
    may_find_ = matcher_.CountsReadings();
    for (const Value& known : payload.known) Start("known ", known);
    for (const Value& operand : payload.operands) Start("operand ", operand);
  }

  Counts counts;
  int64_t found = 0;

 private:
  void Start(const char* origin, const Value& value) {
    if (labels_ != nullptr) label_ = origin + value.name;
    Visit(value);
  }

  void Visit(const Value& value) {
    ++counts.captures;
    counts.truncated += value.clipped || IsClippedText(value) ? 1 : 0;
    if (may_find_ && matcher_.Is(value)) {
      ++found;
      if (labels_ != nullptr) labels_->push_back(label_ + matcher_.Remark(value));
    }
    const size_t length = label_.size();
    for (size_t i = 0; i < value.parts.size(); ++i) {
      if (labels_ != nullptr) AppendStep(value, i);
      Visit(value.parts[i]);
      label_.resize(length);
    }
  }

  bool IsClippedText(const Value& value) const {
    if (value.kind != Value::Kind::kFormatted) return false;
    const std::optional<lang::Scalar> read = lang::DialectOf(language_).Read(value);
    return read && read->clipped;
  }

  void AppendStep(const Value& whole, size_t i) {
    if (whole.kind == Value::Kind::kObject) {
      absl::StrAppend(&label_, ".", whole.parts[i].name);
    } else if (whole.kind != Value::Kind::kMap) {
      absl::StrAppend(&label_, "[", i, "]");
    } else if (i % 2 == 0) {
      absl::StrAppend(&label_, "[key ", i / 2, "]");
    } else {
      label_ += '[';
      AppendValue(language_, whole.parts[i - 1], Detail::kBrief, label_);
      label_ += ']';
    }
  }

  const lang::Language& language_;
  const SightingMatcher& matcher_;
  std::vector<std::string>* labels_;  // Null if they are not wanted.
  std::string label_;
  bool may_find_ = true;
};

class Search {
 public:
  Search(Recording& recording, const Scope& scope, SightingMatcher& matcher, int64_t after,
         int64_t limit)
      : recording_(recording),
        scope_(scope),
        matcher_(matcher),
        after_(after),
        limit_(limit),
        scan_(recording.reader(), {.first_id = scope.first_event_id(),
                                   .last_id = scope.last_event_id(),
                                   .columns = EventFilter::kBrief}) {}

  Sightings Run() && {
    const bool can_skim = recording_.reader().HasCompactJson();
    while (scan_.Next()) {
      const EventKind kind = scan_.kind();
      if (kind != EventKind::kCall && kind != EventKind::kReturn && kind != EventKind::kLine)
        continue;
      if (!scope_.task_ids().empty() && !scope_.HasEvent(scan_.thread_id(), scan_.id())) continue;
      const std::string_view json = scan_.Json();
      const std::optional<Counts> counts =
          can_skim && !matcher_.MayConcern(scan_, json) ? trace::CountCaptures(json) : std::nullopt;
      Count(counts ? *counts : Decode(recording_.reader().ReadPayload(json, 'e', scan_.id())));
    }
    return std::move(sightings_);
  }

 private:
  void Count(const Counts& counts) {
    if (scan_.id() <= after_) return;
    ++sightings_.events_searched;
    sightings_.captures_searched += counts.captures;
    sightings_.captures_truncated += counts.truncated;
  }

  Counts Decode(const trace::Payload& payload) {
    CaptureSearch search(recording_.language(), matcher_, nullptr);
    search.Search(payload, scan_.kind());
    Sighting* row = nullptr;
    if (scan_.id() <= after_) {
      sightings_.events_before += search.found > 0 ? 1 : 0;
    } else {
      sightings_.partial_rows += trace::LacksValues(payload) ? 1 : 0;
      sightings_.captures += search.found;
      if (search.found > 0 && ++sightings_.events <= limit_) row = &AddRow();
    }
    matcher_.Observe(scan_, payload, search.found > 0, row);
    return search.counts;
  }

  Sighting& AddRow() {
    trace::Reader& reader = recording_.reader();
    Sighting& row = sightings_.page.emplace_back();
    row.event = reader.FindEvent(scan_.id()).value_or(trace::Event());
    row.qualname = QualnameOf(reader, row.event);
    row.other_thread = scope_.OtherThread(row.event);
    CaptureSearch(recording_.language(), matcher_, &row.labels)
        .Search(row.event.payload, scan_.kind());
    return row;
  }

  Recording& recording_;
  const Scope& scope_;
  SightingMatcher& matcher_;
  const int64_t after_;
  const int64_t limit_;
  EventScan scan_;
  Sightings sightings_;
};

}  // namespace

Sightings FindSightings(Recording& recording, const Scope& scope, SightingMatcher& matcher,
                        int64_t after, int64_t limit) {
  return Search(recording, scope, matcher, after, limit).Run();
}

}  // namespace sensorium::query
