// Watches one case of a test that is run as an experiment, and reports how it ends. Call these only
// if there is one.
#pragma once

#include <cstdint>

#include "rt/abi/experiment.h"
#include "rt/abi/probes.h"

namespace sensorium::rt {

extern abi::Experiment* g_experiment;  // Null in an ordinary recording.

// Looks for a plan in the spool's directory.
void OpenExperiment(const char* directory);
void NoteProcessStart(const char* program);

void NoteCaseBegin(const char* name, const abi::Case& begun);
void NoteCaseEnd(const abi::Case& ended);
// Whether the functions of the running case are to return at once.
bool SkipsRunningCase();

void NoteCheck(abi::Point& point);
void NoteFailure(const abi::FailureRecord& record, const char* file, const abi::Case& running);
void NoteSign(abi::SignRank rank, bool is_verdict, const abi::Frame& frame);
void NoteExit(int status);

inline bool IsWatching() { return g_experiment->report.stage == abi::Stage::kRunning; }
// The case has come to something new, so it is not going round in circles.
void NoteProgress();

// Each returns an offset in the report's text, or 0 if that is full.
uint32_t ReportText(const char* first, const char* second = "");
uint32_t ReportNames(abi::Site& site);

}  // namespace sensorium::rt
