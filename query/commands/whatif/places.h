// Reads the place and the value that `whatif` is given.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/commands/whatif/setup.h"

namespace sensorium::query {

struct WantedPlace {
  static absl::StatusOr<WantedPlace> Parse(const std::string& text);

  std::string file;  // The end of a path.
  int64_t line = 0;
  std::optional<int64_t> column;
};

// The one point of this kind that the case reached there. An error lists the candidates.
absl::StatusOr<const experiment::Visit*> FindVisit(const std::vector<experiment::Visit>& visits,
                                                   const WantedPlace& wanted, abi::PointKind kind,
                                                   const ExperimentSetup& setup);

// The shortest `--at` for which FindVisit finds this one.
std::string SpellPlace(const std::vector<experiment::Visit>& visits, const experiment::Visit& visit,
                       const ExperimentSetup& setup);

// Between a result as a user types it and the word that the runtime is given.
std::optional<uint64_t> ParseScalar(const std::string& text, abi::Scalar scalar);
std::string SpellScalar(uint64_t word, abi::Scalar scalar);

}  // namespace sensorium::query
