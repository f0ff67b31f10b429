#include "query/commands/tail/time_bound.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "query/model/tables/scans.h"
#include "re2/re2.h"

namespace sensorium::query {
namespace {

// Far beyond any run, and small enough to add to a clock's reading.
constexpr absl::Duration kLongest = absl::Hours(24 * 365 * 50);

int64_t Nanoseconds(absl::Duration duration) {
  return absl::ToInt64Nanoseconds(std::clamp(duration, -kLongest, kLongest));
}

}  // namespace

RunClock RunClock::Of(Recording& recording) {
  const auto time_of_event = [&](bool newest) {
    EventScan event(recording.reader(), {.newest_first = newest});
    return event.Next() ? event.ts_ns() : 0;
  };
  const trace::RunMeta& meta = recording.meta();
  RunClock clock = {.start_ts = meta.start_ts};
  clock.start_ns = meta.start_ns.value_or(time_of_event(false));
  clock.start_ns = std::clamp<int64_t>(clock.start_ns, 0, INT64_MAX / 2);
  clock.end_ns = std::max(clock.start_ns, time_of_event(true));
  if (const auto& end_ts = meta.end_ts; end_ts && clock.start_ts) {
    clock.end_ns = std::max(clock.end_ns,
                            clock.start_ns + Nanoseconds(absl::Seconds(*end_ts - *clock.start_ts)));
    clock.knows_end = !recording.header().incomplete || recording.header().snapshot_of;
  }
  return clock;
}

absl::StatusOr<TimeBound> TimeBound::Parse(const std::string& flag,
                                           const std::optional<std::string>& given) {
  if (!given) return TimeBound(Form::kNone, 0);
  const std::string& text = *given;
  static const RE2 kEvent(R"(e(\d+))");
  static const RE2 kSpan(R"(([-+]?)([\d.]+(?:[a-z]+[\d.]+)*)([a-z]*)( ago)?)");
  int64_t id = 0;
  if (RE2::FullMatch(text, kEvent, &id)) return TimeBound(Form::kEvent, id);

  std::string sign, amount, unit, ago;
  if (absl::Duration span; RE2::FullMatch(text, kSpan, &sign, &amount, &unit, &ago) &&
                           absl::ParseDuration(amount + (unit.empty() ? "s" : unit), &span)) {
    return TimeBound(sign == "-" || !ago.empty() ? Form::kBeforeEnd : Form::kAfterStart,
                     Nanoseconds(span));
  }
  absl::Time time;
  for (const char* format : {"%H:%M:%E*S", "%H:%M"}) {
    if (absl::ParseTime(format, text, &time, nullptr))
      return TimeBound(Form::kTimeOfDay, absl::ToUnixNanos(time));
  }
  for (const char* format : {absl::RFC3339_full, "%Y-%m-%d%ET%H:%M:%E*S", "%Y-%m-%d %H:%M:%E*S"}) {
    if (absl::ParseTime(format, text, absl::LocalTimeZone(), &time, nullptr))
      return TimeBound(Form::kDateAndTime, absl::ToUnixNanos(time));
  }
  return absl::InvalidArgumentError(absl::StrCat(
      flag, " '", text,
      "' is not a time; write one from the start (1.5s, 200ms, 2m), one before the end (-5s), an "
      "event (e120), or the clock's (14:30:05, 2026-03-01T14:30:05)"));
}

absl::StatusOr<trace::OptionalInt> TimeBound::TimeIn(const RunClock& clock) const {
  if (!IsTime()) return trace::OptionalInt();
  if (form_ == Form::kAfterStart) return trace::OptionalInt(clock.start_ns + value_);
  if (form_ == Form::kBeforeEnd) return trace::OptionalInt(clock.end_ns - value_);
  if (!clock.start_ts) {
    return absl::FailedPreconditionError(
        "this trace does not say when it started; give a time from the start, such as 1.5s");
  }
  const absl::Time start = absl::UnixEpoch() + absl::Seconds(*clock.start_ts);
  absl::Time time = absl::FromUnixNanos(value_);
  if (form_ == Form::kTimeOfDay) {
    // The last such time that is not long after the end: the run may have passed midnight.
    const absl::TimeZone zone = absl::LocalTimeZone();
    const absl::Time latest =
        start + absl::Nanoseconds(clock.end_ns - clock.start_ns) + absl::Hours(12);
    const absl::Duration of_day = absl::Nanoseconds(value_);
    const auto on = [&](absl::CivilDay day) {
      return absl::FromCivil(absl::CivilSecond(day) + absl::ToInt64Seconds(of_day), zone) +
             of_day % absl::Seconds(1);
    };
    const absl::CivilDay day = absl::ToCivilDay(latest, zone);
    time = on(day) <= latest ? on(day) : on(day - 1);
  }
  return trace::OptionalInt(clock.start_ns + Nanoseconds(time - start));
}

}  // namespace sensorium::query
