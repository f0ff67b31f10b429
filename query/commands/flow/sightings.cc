#include "query/commands/flow/sightings.h"

#include "absl/strings/str_cat.h"
#include "query/model/language/value_text.h"
#include "query/trace/payload_text.h"

namespace sensorium::query {
namespace {

using trace::EventKind;
using trace::Value;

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

  trace::CaptureCounts counts;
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

Sighting RowOf(Recording& recording, const Scope& scope, const SightingMatcher& matcher,
               const EventScan& scan) {
  Sighting row;
  row.event = recording.reader().FindEvent(scan.id()).value_or(trace::Event());
  row.qualname = QualnameOf(recording.reader(), row.event);
  row.other_thread = scope.OtherThread(row.event);
  CaptureSearch(recording.language(), matcher, &row.labels).Search(row.event.payload, scan.kind());
  return row;
}

}  // namespace

// Most events cannot hold what is sought, and their captures are counted without being decoded. The
// matcher sees the others from the start of the scope, since what it knows must not depend on
// --after. Labels are made only for the rows that are shown.
Sightings FindSightings(Recording& recording, const Scope& scope, SightingMatcher& matcher,
                        int64_t after, int64_t limit) {
  trace::Reader& reader = recording.reader();
  Sightings sightings;
  for (EventScan scan(reader, {.first_id = scope.first_event_id(),
                               .last_id = scope.last_event_id(),
                               .columns = EventFilter::kBrief});
       scan.Next();) {
    const EventKind kind = scan.kind();
    if (!TraitsOf(kind).has_values) continue;
    if (!scope.task_ids().empty() && !scope.HasEvent(scan.thread_id(), scan.id())) continue;
    const std::string_view json = scan.Json();
    std::optional<trace::CaptureCounts> counts;
    if (reader.HasCompactJson() && !matcher.MayConcern(scan, json))
      counts = trace::CountCaptures(json);
    if (!counts) {
      const trace::Payload payload = reader.ReadPayload(json, 'e', scan.id());
      CaptureSearch search(recording.language(), matcher, nullptr);
      search.Search(payload, kind);
      counts = search.counts;
      Sighting* row = nullptr;
      if (scan.id() <= after) {
        sightings.events_before += search.found > 0 ? 1 : 0;
      } else {
        sightings.partial_rows += trace::LacksValues(payload) ? 1 : 0;
        sightings.captures += search.found;
        if (search.found > 0 && ++sightings.events <= limit)
          row = &sightings.rows.emplace_back(RowOf(recording, scope, matcher, scan));
      }
      matcher.Observe(scan, payload, search.found > 0, row);
    }
    if (scan.id() <= after) continue;
    ++sightings.events_searched;
    sightings.captures_searched += counts->captures;
    sightings.captures_truncated += counts->truncated;
  }
  return sightings;
}

}  // namespace sensorium::query
