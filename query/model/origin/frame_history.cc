// A frame's LINE rows are read once, and each variable gets the list of rows that mention it. The
// source of a place is then the last mention that overlaps it, or else an argument. The search
// never crosses a gap in the rows, and passes over the mentions of an inner variable of the same
// name. The awkward case is a part that lies beyond what is read of its variable after each
// statement: any later statement with side effects may have changed it without leaving a mention.

#include "query/model/origin/frame_history.h"

#include <algorithm>
#include <utility>

#include "query/model/state/frame_state.h"
#include "query/model/tables/scans.h"

namespace sensorium::query {
namespace {

using trace::Value;
using Step = Place::Step;

std::vector<Step> WithoutPointees(std::vector<Step> steps) {
  std::erase(steps, Step{Step::Kind::kPointee});
  return steps;
}

// An index that was not spelled out may be any.
bool MayOverlap(const Place& written, const Place& wanted) {
  const std::vector<Step> left = WithoutPointees(written.steps);
  const std::vector<Step> right = WithoutPointees(wanted.steps);
  const auto [one, other] = std::ranges::mismatch(left, right, [](const Step& a, const Step& b) {
    return a == b || a.kind == Step::Kind::kExpression || b.kind == Step::Kind::kExpression;
  });
  return one == left.end() || other == right.end();
}

void TakePart(const Value& whole, Steps steps, FrameHistory::Source& source) {
  const Reached reached = Follow(whole, steps);
  if (reached.value != nullptr) {
    source.value = reached.Copy();
  } else {
    source.absence = reached.absence;
  }
}

bool AreSpelledAlike(const Place& one, const Place& other) {
  const auto [left, right] = std::ranges::mismatch(one.steps, other.steps);
  return left == one.steps.end() || right == other.steps.end() || left->kind == right->kind;
}

// Where `other` indexes a pointer that `place` goes through, `place` means its element 0.
void SpellAsElement(Place& place, const Place& other) {
  const auto [own, others] = std::ranges::mismatch(place.steps, other.steps);
  if (own == place.steps.end() || others == other.steps.end() ||
      (others->kind != Step::Kind::kIndex && others->kind != Step::Kind::kExpression))
    return;
  if (own->kind == Step::Kind::kPointee) {
    *own = {Step::Kind::kIndex, "0"};
  } else if (own->kind == Step::Kind::kField) {
    place.steps.insert(own, {Step::Kind::kIndex, "0"});
  }
}

}  // namespace

void SpellAlike(Place& written, const Value& value, Place& wanted) {
  // Behind a pointer to text or to a container, `*p` is the whole of which `p[3]` is a part.
  const bool is_whole = value.kind == Value::Kind::kText || value.kind == Value::Kind::kSequence ||
                        value.kind == Value::Kind::kMap;
  const auto ends_with = [](const Place& place, Step::Kind kind) {
    return !place.steps.empty() && place.steps.back().kind == kind;
  };
  if (!(is_whole && ends_with(written, Step::Kind::kPointee))) SpellAsElement(written, wanted);
  if (!(value.is_character && ends_with(wanted, Step::Kind::kPointee)))
    SpellAsElement(wanted, written);
}

std::optional<std::vector<Step>> StepsWithin(const Place& outer, const Place& inner) {
  const std::vector<Step> first = WithoutPointees(outer.steps);
  const std::vector<Step> all = WithoutPointees(inner.steps);
  const auto [unmatched, rest] = std::ranges::mismatch(first, all);
  if (outer.root != inner.root || unmatched != first.end()) return std::nullopt;
  return std::vector(rest, all.end());
}

FrameHistory::FrameHistory(trace::Reader& reader, const Statements& statements, trace::Frame frame)
    : reader_(reader), frame_(std::move(frame)) {
  if (auto call = reader.FindEvent(frame_.call_event_id)) arguments_ = call->payload.bindings;
  UnpackClosure(arguments_);
  for (EventScan rows(reader, {.inside_frame = frame_.id, .kinds = {trace::EventKind::kLine}});
       rows.Next();) {
    const trace::Event line = rows.Read();
    Add(line, statements.Find(line.payload.site));
  }
}

void FrameHistory::Add(const trace::Event& line, const SourceStatement* statement) {
  const trace::Payload& payload = line.payload;
  const auto mention = [&](Mention::Kind kind, const std::string& place) {
    mentions_[std::string(Place::RootOf(place))].push_back({rows_.size(), kind, place});
  };
  if (payload.after_gap) rows_after_gaps_.push_back(rows_.size());
  for (const std::string& name : payload.unbound) mention(Mention::Kind::kUnbound, name);
  for (const std::string& name : payload.shadows) mention(Mention::Kind::kShadows, name);
  for (const Value& known : payload.known) mention(Mention::Kind::kKnown, known.name);
  // Searched backwards, what the statement assigns comes before what was found changed with it.
  for (const std::string& place : payload.observed) mention(Mention::Kind::kObserved, place);
  for (const Value& delta : payload.deltas) {
    if (std::ranges::count(payload.observed, delta.name) == 0) {
      mention(Mention::Kind::kAssigned, delta.name);
    }
  }
  rows_.push_back({line.id, payload.site, line.line.value_or(0)});
  if (statement != nullptr) rows_.back().side_effects = statement->side_effects;
}

size_t FrameHistory::RowsBefore(int64_t event_id) const {
  return std::ranges::lower_bound(rows_, event_id, {}, &Row::event_id) - rows_.begin();
}

bool FrameHistory::FollowsGap(size_t row) const {
  return std::ranges::binary_search(rows_after_gaps_, row);
}

std::span<const FrameHistory::Mention> FrameHistory::MentionsOf(const std::string& variable) const {
  const auto found = mentions_.find(variable);
  return found == mentions_.end() ? std::span<const Mention>() : found->second;
}

std::vector<std::string> FrameHistory::Names() const {
  std::vector<std::string> names;
  names.reserve(arguments_.size() + mentions_.size());
  for (const Value& argument : arguments_) names.push_back(argument.name);
  for (const auto& [name, mentions] : mentions_) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

std::optional<Value> FrameHistory::ValueOf(const Mention& mention) const {
  std::optional<trace::Event> row = reader_.FindEvent(rows_[mention.row].event_id);
  if (!row) return std::nullopt;
  std::vector<Value>& values =
      mention.kind == Mention::Kind::kKnown ? row->payload.known : row->payload.deltas;
  const auto value = std::ranges::find(values, mention.place, &Value::name);
  return value == values.end() ? std::nullopt : std::optional(std::move(*value));
}

std::optional<FrameHistory::Source> FrameHistory::Match(const Mention& mention, Place place) const {
  std::optional<Place> written = Place::Parse(mention.place);
  if (!written) return std::nullopt;
  // Reading the row is what takes time, so only where the two spell one pointer differently.
  if (!AreSpelledAlike(*written, place))
    SpellAlike(*written, ValueOf(mention).value_or(Value()), place);
  if (!MayOverlap(*written, place)) return std::nullopt;
  Source source = {Source::Kind::kAssigned, mention.row, mention.place};
  if (mention.kind == Mention::Kind::kObserved) source.kind = Source::Kind::kObserved;
  if (mention.kind == Mention::Kind::kKnown) source.kind = Source::Kind::kKnown;
  const std::optional<std::vector<Step>> rest = StepsWithin(*written, place);
  source.is_part = !rest;
  const std::optional<Value> value = rest ? ValueOf(mention) : std::nullopt;
  if (!rest || !value) return source;
  // `*text = 'x'` leaves the rest of the text as it was.
  source.is_part = value->is_character && written->steps.size() > place.steps.size();
  if (!source.is_part) TakePart(*value, *rest, source);
  return source;
}

FrameHistory::Source FrameHistory::Argument(const Place& place) const {
  const auto argument = std::ranges::find(arguments_, place.root, &Value::name);
  if (argument == arguments_.end()) return {};
  Source source = {Source::Kind::kArgument};
  TakePart(*argument, place.steps, source);
  return source;
}

// A place is watched if the readings of its variable reach it. A value that was assigned to a part
// of the variable tells so only as far as that part is watched itself.
std::optional<Absence> FrameHistory::WhyUnwatched(const Place& place, size_t rows_before) const {
  const std::span<const Mention> all = MentionsOf(place.root);
  for (auto mention = std::ranges::lower_bound(all, rows_before, {}, &Mention::row);
       mention != all.begin();) {
    if ((--mention)->kind <= Mention::Kind::kShadows) continue;
    const std::optional<Place> written = Place::Parse(mention->place);
    const auto rest = written ? StepsWithin(*written, place) : std::nullopt;
    if (!written || !rest) continue;
    const bool is_part =
        mention->kind == Mention::Kind::kAssigned && !WithoutPointees(written->steps).empty();
    std::optional<Value> value = is_part && rest->empty() ? std::nullopt : ValueOf(*mention);
    if (!value) continue;
    if (is_part) CutToVariablesReach(*value, written->steps);
    const Reached reached = Follow(*value, *rest);
    if (reached.value == nullptr) return reached.absence;
    return is_part ? WhyUnwatched(*written, mention->row) : std::nullopt;
  }
  const auto argument = std::ranges::find(arguments_, place.root, &Value::name);
  if (argument == arguments_.end()) return Absence::kBeyondCapture;
  const Reached reached = Follow(*argument, place.steps);
  return reached.value == nullptr ? std::optional(reached.absence) : std::nullopt;
}

std::optional<size_t> FrameHistory::RowThatMayChange(const Place& place, size_t first,
                                                     size_t end) const {
  while (first < end && rows_[first].side_effects == SideEffects::kNone) ++first;
  const std::optional<Absence> unwatched = first < end ? WhyUnwatched(place, end) : std::nullopt;
  if (!unwatched || unwatched == Absence::kWithheld) return std::nullopt;
  const std::span<const Mention> mentions = MentionsOf(place.root);
  for (size_t row = first; row < end; ++row) {
    const SideEffects effects = rows_[row].side_effects;
    // A variable with no initialiser is watched after a call.
    if (unwatched == Absence::kUninitialised ? effects == SideEffects::kPointerWrite
                                             : effects > SideEffects::kShared)
      return row;
    if (effects == SideEffects::kShared && unwatched != Absence::kUninitialised &&
        !std::ranges::binary_search(mentions, row, {}, &Mention::row))
      return row;
  }
  return std::nullopt;
}

FrameHistory::Source FrameHistory::SourceOf(const Place& place, Moment moment) const {
  Source source = LastMention(place, moment);
  if (place.steps.empty() || source.is_part || source.kind > Source::Kind::kArgument) return source;
  // That its variable changed does not say that a part beyond the capture did.
  const bool is_vague =
      source.kind == Source::Kind::kObserved && source.absence == Absence::kBeyondCapture;
  const size_t first = source.kind == Source::Kind::kArgument ? 0 : source.row + 1;
  const std::optional<size_t> row =
      is_vague ? source.row : RowThatMayChange(place, first, moment.rows_before);
  if (!row || source.absence == Absence::kNoSuchField) return source;
  return {.kind = Source::Kind::kUnwatched, .row = *row};
}

std::optional<Value> FrameHistory::LastWholeReading(const Place& place, Moment moment) const {
  Source source = LastMention(place, moment);
  while (source.is_part) source = LastMention(place, {source.row});
  return source.value;
}

FrameHistory::Source FrameHistory::LastMention(const Place& place, Moment moment) const {
  const size_t end = moment.rows_before + (moment.next == Moment::Next::kRow ? 1 : 0);
  const auto gap = std::ranges::lower_bound(rows_after_gaps_, end);
  const size_t start = gap == rows_after_gaps_.begin() ? 0 : gap[-1];
  const std::span<const Mention> all = MentionsOf(place.root);
  const std::span<const Mention> mentions(std::ranges::lower_bound(all, start, {}, &Mention::row),
                                          std::ranges::lower_bound(all, end, {}, &Mention::row));
  if (moment.next == Moment::Next::kUnknown) {
    // Nothing says whether an inner variable of this name has left scope by now.
    const auto last = std::find_if(mentions.rbegin(), mentions.rend(), [](const Mention& mention) {
      return mention.kind <= Mention::Kind::kShadows;
    });
    if (last != mentions.rend() && last->kind == Mention::Kind::kShadows) {
      return {Source::Kind::kShadowed};
    }
  }
  int inner_variables = 0;
  for (size_t index = mentions.size(); index-- > 0;) {
    const Mention& mention = mentions[index];
    if (mention.kind == Mention::Kind::kUnbound) {
      ++inner_variables;
    } else if (mention.kind == Mention::Kind::kShadows) {
      inner_variables -= inner_variables > 0 ? 1 : 0;
    } else if (inner_variables == 0 &&
               (mention.row < moment.rows_before || mention.kind == Mention::Kind::kKnown)) {
      if (std::optional<Source> source = Match(mention, place)) return *std::move(source);
    }
  }
  if (gap != rows_after_gaps_.begin()) return {Source::Kind::kGap, start};
  return inner_variables > 0 ? Source() : Argument(place);
}

}  // namespace sensorium::query
