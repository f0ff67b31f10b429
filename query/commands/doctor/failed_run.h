// Which of an invocation's runs to explain.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "query/model/failed_tests.h"
#include "query/trace/store/run_reference.h"

namespace sensorium::query {

// Another recorder's process may have failed though none of its tests did.
std::vector<FailedTest> FindFailures(Recording& recording);

// The traces recorded along with this one, itself among them.
std::vector<trace::InvocationMember> FamilyOf(const trace::Store& store,
                                              const trace::ResolvedRun& run);

// The newest run that has the case, or else that failed. A failed child is explained along with its
// parent. Null if there is none.
const trace::InvocationMember* ChooseFailedRun(const std::vector<trace::InvocationMember>& family,
                                               const std::optional<std::string>& task);

}  // namespace sensorium::query
