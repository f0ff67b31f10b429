#include "query/dap/breakpoints.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "query/base/escape.h"
#include "query/format/state_text.h"
#include "query/model/failed_tests.h"
#include "query/model/predicate/evaluator.h"

namespace sensorium::dap {

Json Breakpoints::Set(const Json& arguments, Numbering numbering) {
  numbering_ = numbering;
  std::optional<std::string> path;
  if (arguments.contains("source")) path = arguments.at("source").value("path", "");
  Json wanted = arguments.value("breakpoints", Json::array());
  if (!arguments.contains("breakpoints")) {
    for (const Json& line : arguments.value("lines", Json::array()))
      wanted.push_back({{"line", line}});
  }
  std::vector<Breakpoint> added;
  for (const Json& each : wanted) {
    Breakpoint& breakpoint = added.emplace_back(Breakpoint{++last_id_, path});
    if (path) {
      breakpoint.line = each.at("line").get<int32_t>() + 1 - numbering.first_line;
    } else {
      breakpoint.function = each.at("name");
    }
    if (const auto condition = each.find("condition");
        condition != each.end() && *condition != nullptr)
      breakpoint.condition = std::string(absl::StripAsciiWhitespace(condition->get<std::string>()));
  }
  std::erase_if(all_, [&](const Breakpoint& old) { return old.path == path; });
  Json described = Json::array();
  for (Breakpoint& breakpoint : added) {
    if (replay_ != nullptr) PlaceOne(breakpoint);
    described.push_back(Describe(breakpoint));
    all_.push_back(std::move(breakpoint));
  }
  return described;
}

Json Breakpoints::Place(Replay& replay) {
  replay_ = &replay;
  Json described = Json::array();
  for (Breakpoint& breakpoint : all_) {
    PlaceOne(breakpoint);
    described.push_back(Describe(breakpoint));
  }
  return described;
}

// `file` is empty if no function of it was called.
std::string Breakpoints::CommandThatRecords(const Breakpoint& breakpoint, const std::string& file) {
  if (std::string command = replay_->CommandForStatements(breakpoint.sites.code_ids);
      !command.empty())
    return command;
  const std::string short_path = file.empty()
                                     ? fs::path(breakpoint.path.value_or("")).filename().string()
                                     : query::ShortPath(*replay_->recording, file);
  return query::Suggestion("refocus", {replay_->recording->header().reference})
      .Flag("--focus", breakpoint.path ? short_path + ":" : breakpoint.function)
      .Text();
}

void Breakpoints::PlaceOne(Breakpoint& breakpoint) {
  query::Recording& recording = *replay_->recording;
  std::string file;
  if (const std::optional<std::string>& path = breakpoint.path) {
    file = replay_->sources.RecordedNameOf(*path);
    breakpoint.sites =
        query::SitesOfLine(recording, replay_->statements, replay_->stepper, file, breakpoint.line);
  } else {
    breakpoint.sites = query::SitesOfFunction(recording, replay_->stepper, breakpoint.function);
  }
  breakpoint.problem.clear();
  if (!breakpoint.sites.is_recorded) {
    breakpoint.problem = absl::StrCat(breakpoint.sites.code_ids.empty()
                                          ? "no traced function that was called is there; try: "
                                          : "nothing was recorded there; record it with: ",
                                      CommandThatRecords(breakpoint, file));
  }
  if (breakpoint.condition.empty()) return;
  absl::StatusOr<query::Predicate> predicate =
      query::Predicate::Parse(breakpoint.condition, query::Predicate::Grammar::kCpp);
  if (predicate.ok()) {
    breakpoint.predicate = *std::move(predicate);
  } else {
    breakpoint.problem = std::string(predicate.status().message());
  }
}

Json Breakpoints::Describe(const Breakpoint& breakpoint) const {
  Json described = {{"id", breakpoint.id}, {"verified", breakpoint.problem.empty()}};
  if (breakpoint.path)
    described["line"] =
        std::max(breakpoint.line, breakpoint.sites.line) - 1 + numbering_.first_line;
  if (!breakpoint.problem.empty()) described["message"] = text::Printable(breakpoint.problem);
  return described;
}

std::optional<Breakpoints::Hit> Breakpoints::Find(const query::Stop& from, query::Stop limit,
                                                  std::vector<std::string>& warnings) {
  using Outcome = query::Evaluation::Outcome;
  std::optional<Hit> nearest;
  for (const Breakpoint& breakpoint : all_) {
    if (!breakpoint.problem.empty()) continue;
    const query::Predicate* predicate = breakpoint.predicate ? &*breakpoint.predicate : nullptr;
    const query::Evaluator evaluator(*replay_->recording, predicate != nullptr
                                                              ? predicate->Names()
                                                              : std::vector<std::string>());
    int64_t undecided = 0;
    std::string why;
    const auto holds = [&](const query::Stop& stop) {
      if (predicate == nullptr) return true;
      const std::optional<query::Moment> moment = replay_->stepper.At(stop);
      if (!moment) return false;
      const query::Evaluation found =
          evaluator.Evaluate(predicate->root, replay_->variables.At(*moment));
      if (found.outcome > Outcome::kTrue && ++undecided == 1) {
        why = found.missing == nullptr ? found.error
                                       : absl::StrCat(found.missing->spelling, ": ",
                                                      query::WordsFor(found.absence).reason);
      }
      return found.outcome == Outcome::kTrue;
    };
    if (const auto stop = query::FindHit(breakpoint.sites.stops, from, limit, holds)) {
      nearest = {*stop, breakpoint.id, !breakpoint.path};
      limit = *stop;
    }
    if (undecided == 0) continue;
    warnings.push_back(absl::StrCat("the condition `", breakpoint.condition,
                                    "` could not be decided at ", undecided, " stop(s): ", why));
  }
  return nearest;
}

}  // namespace sensorium::dap
