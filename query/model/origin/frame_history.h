// Which of a frame's LINE rows touched which variable, for searching backwards.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "query/model/state/place.h"
#include "query/model/state/statements.h"
#include "query/model/tables/reader.h"

namespace sensorium::query {

// The steps by which `inner` goes on from `outer`; nothing if it does not lie within it. A pointer
// and what it points at count as one, as they do in a capture.
std::optional<std::vector<Place::Step>> StepsWithin(const Place& outer, const Place& inner);

// Makes `*p` and `p->x` comparable with `p[2]`. `value` is what `written` was given.
void SpellAlike(Place& written, const trace::Value& value, Place& wanted);

class FrameHistory {
 public:
  struct Row {
    int64_t event_id = 0;
    trace::OptionalInt site;
    int64_t line = 0;
    SideEffects side_effects = SideEffects::kCalls;
  };

  // A point in the frame's run.
  struct Moment {
    enum class Next : uint8_t {
      kNothing,  // It is right after a row.
      kRow,      // It is in the statement of the next row, which says what is in scope.
      kUnknown,  // It is in a statement that has no row.
    };

    size_t rows_before = 0;
    Next next = Next::kNothing;
  };

  struct Source {
    enum class Kind : uint8_t {
      kAssigned,
      kObserved,
      kKnown,
      kArgument,
      kGap,
      kNowhere,
      kShadowed,
      kUnwatched,  // It lies where a later statement, `row`, may have changed it unseen.
    };

    Kind kind = Kind::kNowhere;
    size_t row = 0;
    std::string written = {};  // The place as the row spells it.
    bool is_part = false;      // Only part of the place was written, or may have been.
    std::optional<trace::Value> value = {};
    std::optional<Absence> absence = {};  // Why the capture that should hold it does not.
  };

  FrameHistory(trace::Reader& reader, const Statements& statements, trace::Frame frame);

  const trace::Frame& frame() const { return frame_; }
  const std::vector<Row>& rows() const { return rows_; }
  // With a lambda's captures in place of its closure.
  const std::vector<trace::Value>& arguments() const { return arguments_; }

  size_t RowsBefore(int64_t event_id) const;
  bool FollowsGap(size_t row) const;
  std::vector<std::string> Names() const;

  // The last row before the moment to give the place a value.
  Source SourceOf(const Place& place, Moment moment) const;
  // The last value that was read of all of it, though parts may have been written since.
  std::optional<trace::Value> LastWholeReading(const Place& place, Moment moment) const;
  // Nothing if a change to the place would show in a row.
  std::optional<Absence> WhyUnwatched(const Place& place, size_t rows_before) const;

 private:
  struct Mention {
    enum class Kind : uint8_t { kUnbound, kShadows, kKnown, kAssigned, kObserved };

    size_t row = 0;
    Kind kind = Kind::kAssigned;
    std::string place;
  };

  void Add(const trace::Event& line, const SourceStatement* statement);
  std::span<const Mention> MentionsOf(const std::string& variable) const;
  Source LastMention(const Place& place, Moment moment) const;
  std::optional<trace::Value> ValueOf(const Mention& mention) const;
  std::optional<size_t> RowThatMayChange(const Place& place, size_t first, size_t end) const;
  std::optional<Source> Match(const Mention& mention, Place place) const;
  Source Argument(const Place& place) const;

  trace::Reader& reader_;
  trace::Frame frame_;
  std::vector<trace::Value> arguments_;
  std::vector<Row> rows_;
  std::vector<size_t> rows_after_gaps_;
  std::map<std::string, std::vector<Mention>, std::less<>> mentions_;  // By variable.
};

}  // namespace sensorium::query
