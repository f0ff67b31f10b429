// An unchanged run that went as the recorded one did, against which changed ones are judged.

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "query/base/enum_names.h"
#include "query/experiment/runner.h"

namespace sensorium::experiment {

enum class Verdict : uint8_t { kPasses, kFails, kInconclusive };
SENSORIUM_ENUM_NAMES(Verdict, {kPasses, "passes"}, {kFails, "fails"},
                     {kInconclusive, "inconclusive"});

struct Judgement {
  Verdict verdict = Verdict::kInconclusive;
  // Why it is inconclusive, or what failed. One that passes has this if something failed later.
  std::string detail = {};
};

class Baseline {
 public:
  Baseline(Subject subject, CaseRange cases, Report report)
      : subject_(std::move(subject)), cases_(cases), report_(std::move(report)) {}

  const Report& report() const { return report_; }
  CaseRange cases() const { return cases_; }

  // It gets a few times as long as the unchanged run took, since a changed loop often never ends.
  Trial TrialOf(const Change& change) const;
  Judgement Judge(const Report& changed) const;

 private:
  bool HasPassedFailedCheck(const Report& changed) const;

  Subject subject_;
  CaseRange cases_;
  Report report_;
};

// An unchanged run, with the time that the recorded one suggests.
Trial SurveyOf(const Subject& subject, CaseRange cases);

// How a run ended, in a few words: `the check at cart_test.cc:12 fails`.
std::string EndingOf(const Subject& subject, const Report& report);

}  // namespace sensorium::experiment
