// Ranks the suspects again, by the experiments that passed.

#pragma once

#include <string>
#include <vector>

#include "query/commands/explain/recurrence.h"
#include "query/commands/explain/search.h"

namespace sensorium::query {

// Every function that `diagnosed` ranks, and any other in which a change passed, best first.
// `whatif` is the start of each command: the run, and the options that select its case.
std::vector<RankedFunction> RankByCures(const DoctorAnswer& diagnosed, const Recurrence& recurrence,
                                        const SearchResult& found, const ExperimentSetup& setup,
                                        const Suggestion& whatif);

// A function that had a part in the wrong value moves up.
void AddValuePath(const lang::Language& language, const ValuePath& path,
                  std::vector<RankedFunction>& ranked);

}  // namespace sensorium::query
